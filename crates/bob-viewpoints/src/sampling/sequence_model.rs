//! The interface between a model and the samplers.

use std::f64::consts::LN_2;

/// The log probability that a [`SequenceModel`] assigns to a choice that violates a constraint.
pub const FORBIDDEN_LOG_PROBABILITY: f32 = f32::NEG_INFINITY;

/// A distribution over sequences of a fixed length, factored into one distribution for each event.
///
/// An event is identified by its *position* in the sequence, and its value is the index of a *choice*.
pub trait SequenceModel {
    /// The information about the earlier events that later ones depend on. Samplers clone it often.
    type State: Clone;

    /// Returns the number of events in a sequence.
    fn event_count(&self) -> usize;

    /// Creates the state before the first event.
    fn create_state(&self) -> Self::State;

    /// Replaces the contents of `log_probabilities` with the log probability of each choice at
    /// `position`, given `state`.
    ///
    /// If some choices are [`FORBIDDEN_LOG_PROBABILITY`], the probabilities of the others need not
    /// sum to one.
    fn score_choices(
        &mut self,
        state: &Self::State,
        position: usize,
        log_probabilities: &mut Vec<f32>,
    );

    /// Does the same as [`Self::score_choices`] for each of `states`, writing to the corresponding
    /// element of `outputs`. An expensive model can override it to use several threads.
    fn score_choices_batch(
        &mut self,
        states: &[&Self::State],
        position: usize,
        outputs: &mut [Vec<f32>],
    ) {
        for (state, log_probabilities) in states.iter().zip(outputs) {
            self.score_choices(state, position, log_probabilities);
        }
    }

    /// Advances `state` past the event at `position`, whose value is `choice`.
    fn advance_state(&self, state: &mut Self::State, position: usize, choice: usize);

    /// Hashes `state`. Two states at the same position that have the same hash must assign the same
    /// probability to every continuation.
    ///
    /// A model with unbounded memory returns `None`. A search then cannot merge paths, and a chain
    /// rescores every change to the end of the sequence.
    fn hash_state(&self, state: &Self::State) -> Option<u64>;
}

/// A complete sequence and its log probability.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SampledPath {
    /// The choice at each position.
    pub choices: Vec<usize>,
    /// The sum of the log probabilities of the choices.
    pub log_probability: f64,
}

impl SampledPath {
    /// Returns the mean surprise, in bits per event.
    pub fn mean_surprise_bits(&self) -> f64 {
        -self.log_probability / LN_2 / self.choices.len() as f64
    }
}
