//! Applies the chords of one chart to the melody of another.

use crate::{Beats, Chart, Note};

/// The fraction of a melody's on-beat notes that must be chord tones. Correctly aligned chords
/// contain most of those notes, and misaligned chords about half.
const MIN_CHORD_TONE_FRACTION: f64 = 0.65;

impl Chart {
    /// Returns this chart with the chords of `source`, aligned at the first full bar of each.
    ///
    /// Returns `None` if too few of the on-beat notes of `line` are tones of those chords.
    ///
    /// # Panics
    ///
    /// Panics if either chart has no bars.
    pub fn with_chords_of(&self, source: &Self, line: &[Note]) -> Option<Self> {
        let find_first_full_bar_start =
            |chart: &Self| chart.bars[usize::from(chart.has_pickup())].start;
        let offset = find_first_full_bar_start(self) - find_first_full_bar_start(source);
        let mut chart = Self { chords: Vec::new(), ..self.clone() };
        for change in source.chords.iter().filter(|change| change.onset + offset < self.length()) {
            chart.push_chord_change((change.onset + offset).max(Beats::ZERO), change.chord.clone());
        }
        let is_chord_tone = |note: &&Note| {
            chart
                .find_chord_at(note.onset)
                .is_some_and(|chord| chord.chord_tones().contains(note.pitch))
        };
        let on_beat_notes = line.iter().filter(|note| self.is_on_pulse(note.onset));
        let chord_tone_count = on_beat_notes.clone().filter(is_chord_tone).count();
        (chord_tone_count as f64 >= MIN_CHORD_TONE_FRACTION * on_beat_notes.count() as f64)
            .then_some(chart)
    }
}
