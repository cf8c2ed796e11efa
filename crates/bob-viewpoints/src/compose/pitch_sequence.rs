//! The adapter that presents a pitch model and a template to the samplers.

use std::collections::HashMap;

use bob_music::{Pitch, PitchSet};
use rayon::prelude::*;

use super::copy_detector::{CopyDetector, CopyMatch};
use super::template::MelodyTemplate;
use crate::alphabet::Alphabet;
use crate::event::Event;
use crate::model::{ModelState, PredictionBuffers, TargetModel};
use crate::sampling::{FORBIDDEN_LOG_PROBABILITY, SequenceModel};
use crate::symbol::hash_pair;

/// The number of entries at which the prediction cache is cleared.
const MAX_CACHE_ENTRIES: usize = 1 << 15;

/// The minimum number of states that justifies the overhead of another thread.
const MIN_STATES_PER_THREAD: usize = 4;

/// The distribution of the pitches of a template's notes, under the template's constraints and the
/// copy limit. Its choices are indices into `alphabet`.
pub struct PitchSequenceModel<'a> {
    model: &'a TargetModel,
    template: &'a MelodyTemplate,
    alphabet: &'a Alphabet,
    /// `None` if the copy limit is not enforced.
    copy_detector: Option<&'a CopyDetector>,
    /// For each note, whether it only repeats an earlier one and so has no surprise. It is empty if
    /// no note does.
    pub is_repetition: Vec<bool>,
    /// The scratch buffers of each thread.
    buffers: Vec<PredictionBuffers>,
    /// The model's log probabilities, keyed by position and state hash. The model's context is
    /// shorter than a copy match, so different sampler states often need the same prediction.
    prediction_cache: HashMap<(usize, u64), Vec<f32>>,
}

/// The state of a [`PitchSequenceModel`] after a prefix of the template's notes.
#[derive(Clone)]
pub struct PitchSequenceState {
    model_state: ModelState,
    /// The copy match of each voice. It is empty if the copy limit is not enforced.
    copy_matches: Vec<CopyMatch>,
}

impl<'a> PitchSequenceModel<'a> {
    /// Creates a model of the pitches of `template`. `alphabet` must be an alphabet of pitches.
    pub fn new(
        model: &'a TargetModel,
        template: &'a MelodyTemplate,
        alphabet: &'a Alphabet,
        copy_detector: Option<&'a CopyDetector>,
    ) -> Self {
        let buffers =
            (0..rayon::current_num_threads()).map(|_| PredictionBuffers::default()).collect();
        Self {
            model,
            template,
            alphabet,
            copy_detector,
            is_repetition: Vec::new(),
            buffers,
            prediction_cache: HashMap::new(),
        }
    }

    /// Returns a model of the same template that does not enforce the copy limit.
    pub fn without_copy_limit(&self) -> Self {
        Self::new(self.model, self.template, self.alphabet, None)
    }

    /// Returns the pitch of each choice, in ascending order.
    pub fn alphabet_pitches(&self) -> &'a [Pitch] {
        self.alphabet.pitches()
    }

    /// Returns the choices that reproduce the template's source piece.
    pub fn encode_source_pitches(&self) -> Vec<usize> {
        let notes = &self.template.melody.notes;
        notes.iter().filter_map(|note| self.alphabet.find_index(note, None)).collect()
    }

    /// Returns whether `choices` satisfy the template's constraints and the copy limit.
    pub fn is_allowed(&self, choices: &[usize]) -> bool {
        let mut state = self.create_state();
        for (position, &choice) in choices.iter().enumerate() {
            let pitch = self.alphabet.pitches()[choice];
            if !self.find_allowed_pitches(&state, position).contains(pitch) {
                return false;
            }
            self.advance_state(&mut state, position, choice);
        }
        true
    }

    fn is_repetition_at(&self, position: usize) -> bool {
        self.is_repetition.get(position) == Some(&true)
    }

    /// Replaces `log_probabilities` with the unconstrained prediction at `position`. They are all zero
    /// for a repetition.
    fn predict_pitches(
        &self,
        state: &PitchSequenceState,
        position: usize,
        buffers: &mut PredictionBuffers,
        log_probabilities: &mut Vec<f32>,
    ) {
        log_probabilities.clear();
        if self.is_repetition_at(position) {
            log_probabilities.resize(self.alphabet.pitches().len(), 0.0);
            return;
        }
        let melody = &self.template.melody;
        let note = &melody.notes[position];
        let distribution =
            self.model.predict_note(&state.model_state, note, melody, self.alphabet, buffers);
        log_probabilities.extend(distribution.log_probabilities());
    }

    /// Returns the key of the prediction at `position` in the cache, or `None` if it is not cached.
    fn compute_cache_key(
        &self,
        state: &PitchSequenceState,
        position: usize,
    ) -> Option<(usize, u64)> {
        if self.copy_detector.is_none() || self.is_repetition_at(position) {
            return None;
        }
        Some((position, self.model.hash_state(&state.model_state)?))
    }

    /// Sets the log probability of each pitch that is not allowed at `position` to
    /// [`FORBIDDEN_LOG_PROBABILITY`].
    fn mask_forbidden_pitches(
        &self,
        state: &PitchSequenceState,
        position: usize,
        log_probabilities: &mut [f32],
    ) {
        let allowed = self.find_allowed_pitches(state, position);
        for (log_probability, &pitch) in log_probabilities.iter_mut().zip(self.alphabet.pitches()) {
            if !allowed.contains(pitch) {
                *log_probability = FORBIDDEN_LOG_PROBABILITY;
            }
        }
    }

    /// Returns the pitches that the template allows at `position` and that respect the copy limit.
    /// The copy limit is ignored if it would exclude them all.
    fn find_allowed_pitches(&self, state: &PitchSequenceState, position: usize) -> PitchSet {
        let allowed = self.template.allowed_pitches[position];
        let Some(detector) = self.copy_detector else { return allowed };
        let notes = &self.template.melody.notes;
        // The last note is effectively pinned, so the one before it must stop short of the limit.
        let reserved_note_count = usize::from(position + 2 == notes.len());
        let copy_match = &state.copy_matches[usize::from(notes[position].voice)];
        let forbidden = detector.find_forbidden_pitches(copy_match, reserved_note_count);
        allowed.without_pitches(forbidden).or_if_empty(allowed)
    }
}

impl SequenceModel for PitchSequenceModel<'_> {
    type State = PitchSequenceState;

    fn event_count(&self) -> usize {
        self.template.melody.notes.len()
    }

    fn create_state(&self) -> PitchSequenceState {
        let match_count =
            if self.copy_detector.is_some() { self.template.melody.voice_count() } else { 0 };
        PitchSequenceState {
            model_state: self.model.create_state(),
            copy_matches: vec![CopyMatch::default(); match_count],
        }
    }

    fn score_choices(
        &mut self,
        state: &PitchSequenceState,
        position: usize,
        log_probabilities: &mut Vec<f32>,
    ) {
        let cache_key = self.compute_cache_key(state, position);
        if let Some(cached) = cache_key.and_then(|key| self.prediction_cache.get(&key)) {
            log_probabilities.clone_from(cached);
        } else {
            let mut buffers = std::mem::take(&mut self.buffers);
            self.predict_pitches(state, position, &mut buffers[0], log_probabilities);
            self.buffers = buffers;
            if self.prediction_cache.len() == MAX_CACHE_ENTRIES {
                self.prediction_cache.clear();
            }
            if let Some(key) = cache_key {
                self.prediction_cache.insert(key, log_probabilities.clone());
            }
        }
        self.mask_forbidden_pitches(state, position, log_probabilities);
    }

    fn score_choices_batch(
        &mut self,
        states: &[&PitchSequenceState],
        position: usize,
        outputs: &mut [Vec<f32>],
    ) {
        // If the model can hash its states, the cache saves more time than threads would.
        if states.first().is_none_or(|state| self.model.hash_state(&state.model_state).is_some()) {
            for (state, log_probabilities) in states.iter().zip(outputs) {
                self.score_choices(state, position, log_probabilities);
            }
            return;
        }
        let mut buffers = std::mem::take(&mut self.buffers);
        let chunk_size = states.len().div_ceil(buffers.len()).max(MIN_STATES_PER_THREAD);
        let jobs =
            (states.par_chunks(chunk_size), outputs.par_chunks_mut(chunk_size), &mut buffers);
        jobs.into_par_iter().for_each(|(states, outputs, thread_buffers)| {
            for (state, log_probabilities) in states.iter().zip(outputs) {
                self.predict_pitches(state, position, thread_buffers, log_probabilities);
                self.mask_forbidden_pitches(state, position, log_probabilities);
            }
        });
        self.buffers = buffers;
    }

    fn advance_state(&self, state: &mut PitchSequenceState, position: usize, choice: usize) {
        let pitch = self.alphabet.pitches()[choice];
        let note = Event { pitch, ..self.template.melody.notes[position] };
        self.model.advance_state(&mut state.model_state, &note);
        if let Some(detector) = self.copy_detector {
            detector.advance_match(&mut state.copy_matches[usize::from(note.voice)], pitch);
        }
    }

    fn hash_state(&self, state: &PitchSequenceState) -> Option<u64> {
        let model_hash = self.model.hash_state(&state.model_state)?;
        Some(state.copy_matches.iter().map(CopyMatch::hash_state).fold(model_hash, hash_pair))
    }
}

/// Converts `choices`, which are indices into the pitches of `alphabet`, to pitches.
pub fn decode_pitches(alphabet: &Alphabet, choices: &[usize]) -> Vec<Pitch> {
    choices.iter().map(|&choice| alphabet.pitches()[choice]).collect()
}
