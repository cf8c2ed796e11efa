//! A note as the model represents it.

use bob_music::{Pitch, PlayedBeats, PlayedNote};

use crate::harmonic_context::HarmonicContext;
use crate::ticks::{MAX_INTER_ONSET_TICKS, TICKS_PER_BEAT};

/// The number of attributes that the model predicts for each note.
pub const ATTRIBUTE_COUNT: usize = 4;
/// The largest number of count contexts that any attribute has.
pub const MAX_CONTEXT_COUNT: usize = 10;

/// The hash of a count context, and the value that a note had in it. A hash of 0 marks an unused
/// entry.
pub type ContextObservation = (u32, u8);

/// A note on the model's time grid.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct NoteEvent {
    pub onset_tick: i64,
    /// The beat phase of `onset_tick`. It remains valid after the memory's timing is reset.
    pub beat_phase: i64,
    /// The ticks from this onset to the next.
    pub inter_onset_ticks: i64,
    pub pitch: Pitch,
    /// The sounding duration divided by the inter-onset interval.
    pub duration_ratio: f32,
    pub velocity: f32,
    /// Whether the player played the note. It is `false` for a sampled note.
    pub is_observed: bool,
    /// The note's value in each count context of each attribute.
    pub observations: [[ContextObservation; MAX_CONTEXT_COUNT]; ATTRIBUTE_COUNT],
}

impl NoteEvent {
    /// Converts an observed `note`. The next onset followed after `inter_onset_ticks`, or after
    /// `inter_onset_beats` quarter notes before rounding.
    pub fn from_played_note(
        note: &PlayedNote,
        inter_onset_ticks: i64,
        inter_onset_beats: PlayedBeats,
        context: &HarmonicContext,
    ) -> Self {
        // Removing whole beats preserves the beat phase of the next onset.
        let max_ticks = MAX_INTER_ONSET_TICKS
            - (MAX_INTER_ONSET_TICKS - inter_onset_ticks).rem_euclid(TICKS_PER_BEAT);
        let max_beats = PlayedBeats((MAX_INTER_ONSET_TICKS / TICKS_PER_BEAT) as f64);
        Self {
            onset_tick: context.beat_to_tick(note.onset),
            inter_onset_ticks: inter_onset_ticks.min(max_ticks),
            pitch: note.pitch,
            duration_ratio: (note.duration / inter_onset_beats.min(max_beats)) as f32,
            velocity: note.velocity.into(),
            is_observed: true,
            ..Self::default()
        }
    }

    pub fn next_onset_tick(&self) -> i64 {
        self.onset_tick + self.inter_onset_ticks
    }

    /// Returns the class of `duration_ratio`, which is 0 for a fully legato note and grows as the
    /// note shortens. The resolution is finest near legato.
    pub fn classify_duration(&self) -> i64 {
        let ratio = self.duration_ratio.clamp(0.01, 1.0);
        ((-ratio.ln()).sqrt() * 10.0).round() as i64
    }

    /// Sets `duration_ratio` to the inverse of [`Self::classify_duration`] at a fractional `class`.
    pub fn set_duration_class(&mut self, class: f32) {
        self.duration_ratio = (-(class / 10.0).powi(2)).exp();
    }
}
