//! A reduction of one bar's chords, for comparing positions in different charts.

use bob_music::{Beats, Chord, HarmonyClass};

/// The distinct consecutive harmony classes of one bar, which determine its scale.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct BarHarmony {
    classes: Vec<HarmonyClass>,
}

impl BarHarmony {
    /// Reduces the `(onset, chord)` pairs of one bar.
    pub(crate) fn from_chords<'a>(
        chords: impl Iterator<Item = (Beats, Option<&'a Chord>)>,
    ) -> Self {
        let mut classes: Vec<_> =
            chords.filter_map(|(_, chord)| Some(chord?.harmony_class())).collect();
        classes.dedup();
        Self { classes }
    }

    /// Returns the class of the first chord, or `None` if the bar has no chord.
    pub(crate) fn first_class(&self) -> Option<HarmonyClass> {
        self.classes.first().copied()
    }

    /// Returns 0 for equal bars, 1 if only later chords differ, and 3 if the first chords differ.
    pub(crate) fn compute_distance(&self, other: &Self) -> u32 {
        u32::from(self != other) + 2 * u32::from(self.first_class() != other.first_class())
    }
}
