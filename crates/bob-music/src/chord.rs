//! Chords, their tones and their scales.

use std::fmt;

use crate::{NoteName, Pitch, PitchClassSet};

/// The basic harmony of a chord: its root's pitch class, its [`Chord::third`], and whether it is a
/// dominant.
pub type HarmonyClass = (u8, Option<u8>, bool);

/// A chord symbol and the notes that it specifies. A degree is a number of semitones above the
/// root.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Chord {
    /// The symbol as it was typed.
    pub symbol: String,
    /// The root note.
    pub root: NoteName,
    /// The bass note of a slash chord.
    pub bass: Option<NoteName>,
    /// The degree of the third: 3 or 4, or 2 or 5 in a suspended chord. `None` if it is omitted.
    pub third: Option<u8>,
    /// The degree of the fifth: 6, 7 or 8. `None` if it is omitted.
    pub fifth: Option<u8>,
    /// The degree of the seventh: 10 or 11, or 9 for a sixth or a diminished seventh. `None` in a
    /// triad.
    pub seventh: Option<u8>,
    /// The degrees of the ninths, elevenths, thirteenths and added notes.
    pub tensions: PitchClassSet,
}

impl Chord {
    /// Returns the pitch classes of the root, third, fifth and seventh.
    pub fn chord_tones(&self) -> PitchClassSet {
        self.chord_degrees().transpose_by(self.root.pitch_class())
    }

    /// Returns the root, third, fifth and seventh as semitones above the root.
    pub fn chord_degrees(&self) -> PitchClassSet {
        [Some(0), self.third, self.fifth, self.seventh].into_iter().flatten().collect()
    }

    /// Computes the interval from the root up to the pitch class of `pitch`, from 0 to 11
    /// semitones.
    pub fn compute_degree(&self, pitch: Pitch) -> u8 {
        (pitch % 12 + 12 - self.root.pitch_class()) % 12
    }

    /// Returns the pitch class of the bass note of a slash chord, and otherwise that of the root.
    pub fn bass_pitch_class(&self) -> u8 {
        self.bass.unwrap_or(self.root).pitch_class()
    }

    /// Returns the part of `symbol` between the root and any slash bass note, such as `m7b5`.
    pub fn suffix(&self) -> &str {
        let after_root =
            NoteName::parse_prefix(&self.symbol).map_or("", |(_, remainder)| remainder);
        match after_root.rsplit_once('/') {
            Some((suffix, _)) if self.bass.is_some() => suffix,
            _ => after_root,
        }
    }

    /// Returns whether the chord has a minor seventh and no minor third.
    pub fn is_dominant(&self) -> bool {
        self.seventh == Some(10) && self.third != Some(3)
    }

    /// Returns a value that is equal for chords with the same basic harmony, regardless of their
    /// spelling, tensions and bass note.
    pub fn harmony_class(&self) -> HarmonyClass {
        (self.root.pitch_class(), self.third, self.is_dominant())
    }

    /// Selects the scale that jazz players conventionally use over this chord, as pitch classes.
    pub fn select_scale(&self) -> PitchClassSet {
        let has_tension = |degree| self.tensions.contains(degree);
        let added_degrees: &[u8] = match (self.third, self.fifth, self.seventh) {
            // Locrian.
            (Some(3), Some(6), Some(10)) => &[1, 5, 8],
            // Whole-half diminished.
            (Some(3), Some(6), _) => &[2, 5, 8, 9, 11],
            // Melodic minor.
            (Some(3), _, Some(9 | 11)) => &[2, 5, 9, 11],
            // Aeolian.
            (Some(3), ..) if has_tension(8) => &[2, 5, 10],
            // Dorian.
            (Some(3), ..) => &[2, 5, 9, 10],
            // Half-whole diminished.
            (_, _, Some(10)) if (has_tension(1) || has_tension(3)) && has_tension(9) => &[1, 3, 6],
            // Phrygian dominant, with both altered ninths.
            (_, Some(7), Some(10)) if has_tension(1) || has_tension(3) => &[1, 3, 5, 8],
            // Altered.
            (_, _, Some(10)) if has_tension(1) || has_tension(3) => &[1, 3, 6, 8],
            // Whole tone.
            (_, Some(6 | 8), Some(10)) => &[2, 6, 8],
            // Lydian augmented.
            (_, Some(8), _) => &[2, 6, 9, 11],
            // Major or mixolydian, with any raised fourth or lowered sixth that the symbol
            // specifies.
            (_, fifth, seventh) => &[
                2,
                if has_tension(6) || fifth == Some(6) { 6 } else { 5 },
                if has_tension(8) { 8 } else { 9 },
                if seventh == Some(10) { 10 } else { 11 },
            ],
        };
        (self.chord_degrees() | self.tensions | PitchClassSet::from_pitches(added_degrees))
            .transpose_by(self.root.pitch_class())
    }
}

/// Formats the symbol as it was typed.
impl fmt::Display for Chord {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.symbol)
    }
}
