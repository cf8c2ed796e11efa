//! The state and operations that rhythm sampling and pitch sampling share.

use std::ops::Range;

use bob_music::{PlayedBeats, Seconds, SeededRng, sample_weighted_index};
use bob_nn::softmax;

use crate::attribute::NoteAttribute;
use crate::features::{FeatureQuery, extract_features};
use crate::harmonic_context::HarmonicContext;
use crate::memory::PlayerMemory;
use crate::model::SoloModel;
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;

/// A candidate with this offset on its logit is sampled only if every candidate has it.
pub const MASKED_LOGIT: f32 = -60.0;
/// The logit bonus for following the motif, in nats.
pub const MOTIF_BONUS: f32 = 2.0;
/// No note starts this close to the end of the turn, so the line ends by the last beat and leaves
/// time for the player to enter.
const TURN_END_MARGIN_TICKS: i64 = 8;
const MIN_INTER_ONSET_SECONDS: Seconds = Seconds(0.045);

/// The inputs that are constant while one turn is sampled, with times in ticks.
pub struct TurnSampler<'a> {
    pub model: &'a SoloModel,
    /// The memory of observed notes only, without any that have been sampled.
    pub player_memory: &'a PlayerMemory,
    pub context: &'a HarmonicContext,
    /// The observed part of the call.
    pub call_ticks: Range<i64>,
    pub turn_ticks: Range<i64>,
}

impl TurnSampler<'_> {
    /// Returns the first tick at which no note may start.
    pub fn onset_limit_tick(&self) -> i64 {
        self.turn_ticks.end - TURN_END_MARGIN_TICKS
    }

    /// Returns whether the onset after `note` is too late to be part of the turn.
    pub fn is_last_note(&self, note: &NoteEvent) -> bool {
        note.next_onset_tick() >= self.onset_limit_tick()
    }

    /// Returns [`MIN_INTER_ONSET_SECONDS`] in quarter notes at the current tempo.
    pub fn min_inter_onset_beats(&self) -> PlayedBeats {
        MIN_INTER_ONSET_SECONDS.to_beats_at(self.context.tempo)
    }

    /// Returns the model's unbiased logit for each candidate value of `attribute`.
    pub fn compute_logits(
        &self,
        attribute: NoteAttribute,
        history: &NoteHistory,
        note: &NoteEvent,
    ) -> Vec<f32> {
        let query = FeatureQuery { attribute, history, note, context: self.context };
        self.model.compute_logits(attribute, &extract_features(query))
    }
}

/// Samples an index from the softmax of `logits`.
pub fn sample_from_logits(logits: Vec<f32>, rng: &mut SeededRng) -> usize {
    let probabilities: Vec<f64> = softmax(logits).into_iter().map(f64::from).collect();
    sample_weighted_index(&probabilities, rng).unwrap_or(0)
}
