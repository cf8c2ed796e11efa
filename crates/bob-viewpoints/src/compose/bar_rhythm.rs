//! The rhythm of one bar, and the segmentation of a melody into such rhythms.

use bob_music::{Beats, Meter};

use crate::event::PhraseMarks;
use crate::melody::Melody;

/// The rhythm of all voices in one bar.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct BarRhythm {
    /// For each voice, the time for which a note from the previous bar is tied into this one.
    pub incoming_ties: Vec<Beats>,
    /// The notes that start in the bar.
    pub notes: Vec<RhythmNote>,
}

/// A note of a [`BarRhythm`], which has no pitch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RhythmNote {
    pub offset_in_bar: Beats,
    pub duration: Beats,
    pub voice: u8,
    pub marks: PhraseMarks,
}

impl BarRhythm {
    /// Returns whether any note in the bar ends a phrase.
    pub fn has_phrase_end(&self) -> bool {
        self.notes.iter().any(|note| note.marks.is_phrase_end())
    }

    /// Computes the time for which each voice is tied into the next bar, given this `bar_length`.
    pub fn compute_outgoing_ties(&self, bar_length: Beats) -> Vec<Beats> {
        let mut voice_ends = self.incoming_ties.clone();
        for note in &self.notes {
            voice_ends[usize::from(note.voice)] = note.offset_in_bar + note.duration;
        }
        compute_ties(&voice_ends, bar_length)
    }
}

/// Returns whether the bars of one meter can be used in the other, as those of 2/2 can in 4/4.
pub fn are_meters_compatible(a: Meter, b: Meter) -> bool {
    a.length() == b.length() && a.pulse_length() == b.pulse_length()
}

/// Returns the rhythm of each bar of `melody`, from the end of any pickup to the first bar that is
/// incompatible with `meter`. A run of bars with no onsets becomes one empty bar.
pub fn extract_bar_rhythms(melody: &Melody, meter: Meter) -> Vec<BarRhythm> {
    let notes = &melody.notes[melody.notes.partition_point(|note| note.bar < 0)..];
    let compatible_count =
        notes.iter().take_while(|note| are_meters_compatible(meter, note.meter)).count();
    let mut rhythms = Vec::new();
    let mut voice_ends = vec![Beats::ZERO; melody.voice_count()];
    let mut previous_downbeat = None;
    for bar_notes in notes[..compatible_count]
        .chunk_by(|a, b| a.onset - a.offset_in_bar == b.onset - b.offset_in_bar)
    {
        let downbeat = bar_notes[0].onset - bar_notes[0].offset_in_bar;
        if previous_downbeat.is_some_and(|previous| downbeat - previous >= meter.length() * 2) {
            let incoming_ties = compute_ties(&voice_ends, downbeat - meter.length());
            rhythms.push(BarRhythm { incoming_ties, notes: Vec::new() });
        }
        previous_downbeat = Some(downbeat);
        let rhythm_notes = bar_notes.iter().map(|note| RhythmNote {
            offset_in_bar: note.offset_in_bar,
            duration: note.duration,
            voice: note.voice,
            marks: note.marks,
        });
        rhythms.push(BarRhythm {
            incoming_ties: compute_ties(&voice_ends, downbeat),
            notes: rhythm_notes.collect(),
        });
        for note in bar_notes {
            voice_ends[usize::from(note.voice)] = note.end();
        }
    }
    rhythms
}

/// Computes the time by which each of `voice_ends` exceeds `bar_line`, or zero where it does not.
fn compute_ties(voice_ends: &[Beats], bar_line: Beats) -> Vec<Beats> {
    voice_ends.iter().map(|&end| (end - bar_line).max(Beats::ZERO)).collect()
}
