//! A trained model of one target, by either method.

use std::ops::Range;

use crate::alphabet::Alphabet;
use crate::classical::{ClassicalBuffers, ClassicalModel, NoteQuery, ViewpointState};
use crate::config::{ModelConfig, ModelMethod};
use crate::distribution::Distribution;
use crate::event::Event;
use crate::history::MelodyHistory;
use crate::learned::{InputLayout, MixtureBuffers, MixtureModel, MixtureState};
use crate::melody::Melody;
use crate::symbol::{Symbol, hash_pair};
use crate::target::Target;
use crate::training::{MixerWeights, TrainingInput};
use crate::viewpoint::Viewpoint;
use crate::vocabulary::Vocabulary;

/// The panic message for a [`ModelState`] that is passed to a model of the other method.
const STATE_MISMATCH_MESSAGE: &str = "a ModelState must be used with the model that created it";

/// The percentage of a melody's notes that the first thread predicts in
/// [`TargetModel::compute_mean_surprise`]. It exceeds half, because the second thread must also
/// advance its state through those notes.
const FIRST_THREAD_PERCENT: usize = 55;

/// A trained model that predicts one [`Target`] of each note.
#[derive(Debug, Clone)]
pub struct TargetModel {
    alphabet: Alphabet,
    backend: ModelBackend,
}

/// The part of a [`TargetModel`] that depends on the [`ModelMethod`].
#[derive(Debug, Clone)]
enum ModelBackend {
    Classical(Box<ClassicalModel>),
    Learned(MixtureModel),
}

/// The state of a [`TargetModel`] after a prefix of one melody, including any short-term model.
///
/// A state must be used only with the model that created it.
#[derive(Debug, Clone)]
pub struct ModelState {
    history: MelodyHistory,
    backend: BackendState,
}

/// The part of a [`ModelState`] that depends on the [`ModelMethod`].
#[derive(Debug, Clone)]
enum BackendState {
    Classical(Vec<ViewpointState>),
    Learned(MixtureState),
}

/// Scratch buffers for [`TargetModel::predict_note`]. Reusing them between notes avoids allocations.
#[derive(Debug, Default)]
pub struct PredictionBuffers {
    classical: ClassicalBuffers,
    learned: MixtureBuffers,
    result: Distribution,
}

impl TargetModel {
    /// Trains a model of `target`. `vocabulary` must cover every melody that the model will learn or
    /// predict.
    pub fn from_training(
        config: &ModelConfig,
        target: Target,
        vocabulary: &Vocabulary,
        training: TrainingInput,
    ) -> Self {
        let alphabet = vocabulary.alphabet(target).clone();
        let mut viewpoints = config.filter_viewpoints(target);
        let backend = match config.method {
            ModelMethod::Classical(classical) => {
                if viewpoints.is_empty() {
                    viewpoints.push(Viewpoint::from_target(target));
                }
                let mut model =
                    ClassicalModel::new(classical, config.memory, target, &viewpoints, vocabulary);
                model.learn_melodies(training.melodies, training.progress);
                ModelBackend::Classical(Box::new(model))
            }
            ModelMethod::Learned { order_bound } => {
                let layout = InputLayout::new(target, &viewpoints, config, order_bound);
                ModelBackend::Learned(MixtureModel::from_training(layout, &alphabet, training))
            }
        };
        Self { alphabet, backend }
    }

    /// Adds `melodies` to the long-term model. The weights of the learned method are not refitted.
    pub fn learn_melodies(&mut self, melodies: &[&Melody]) {
        match &mut self.backend {
            ModelBackend::Classical(model) => model.learn_melodies(melodies, &|_| {}),
            ModelBackend::Learned(model) => model.learn_melodies(melodies),
        }
    }

    /// Removes `held_out` from the long-term counts, and refits the weights to `remaining`. It has
    /// no effect under the classical method, which cannot remove counts.
    pub(crate) fn hold_out_melodies(&mut self, held_out: &[&Melody], remaining: &[&Melody]) {
        if let ModelBackend::Learned(model) = &mut self.backend {
            model.remove_melodies(held_out);
            model.fit_weights(&self.alphabet, remaining);
        }
    }

    /// Returns the values that the model predicts among.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// Returns a copy of the fitted weights, or `None` under the classical method, which has none.
    pub fn export_weights(&self) -> Option<MixerWeights> {
        match &self.backend {
            ModelBackend::Classical(_) => None,
            ModelBackend::Learned(model) => Some(model.export_weights()),
        }
    }

    /// Creates the state before the first note of a melody.
    pub fn create_state(&self) -> ModelState {
        match &self.backend {
            ModelBackend::Classical(model) => ModelState {
                history: model.create_history(),
                backend: BackendState::Classical(model.create_states()),
            },
            ModelBackend::Learned(model) => ModelState {
                history: model.create_history(),
                backend: BackendState::Learned(MixtureState::default()),
            },
        }
    }

    /// Predicts the distribution over `alphabet` for `note`, which follows the notes in `state`.
    ///
    /// The result does not depend on the value of the target in `note`. `melody` supplies only the
    /// bars and chords.
    pub fn predict_note<'a>(
        &self,
        state: &ModelState,
        note: &Event,
        melody: &Melody,
        alphabet: &Alphabet,
        buffers: &'a mut PredictionBuffers,
    ) -> &'a Distribution {
        let history = &state.history;
        let PredictionBuffers { classical, learned, result } = buffers;
        let candidates = alphabet.build_candidates(note, history.find_previous_note(note), melody);
        match (&self.backend, &state.backend) {
            (ModelBackend::Classical(model), BackendState::Classical(states)) => {
                let query = NoteQuery { history, note, candidates: &candidates, melody };
                model.predict_note(&query, states, classical, result);
            }
            (ModelBackend::Learned(model), BackendState::Learned(state)) => {
                model.predict_note(history, state, note, &candidates, learned, result);
            }
            _ => unreachable!("{STATE_MISMATCH_MESSAGE}"),
        }
        result
    }

    /// Advances `state` past `note`. The long-term model is unchanged.
    pub fn advance_state(&self, state: &mut ModelState, note: &Event) {
        let ModelState { history, backend } = state;
        match (&self.backend, backend) {
            (ModelBackend::Classical(model), BackendState::Classical(states)) => {
                model.advance_states(history, states, note);
            }
            (ModelBackend::Learned(model), BackendState::Learned(state)) => {
                model.advance_state(history, state, note);
            }
            _ => unreachable!("{STATE_MISMATCH_MESSAGE}"),
        }
        history.push_note(note);
    }

    /// Hashes `state`. Two states of the same rhythm that have the same hash give the same
    /// predictions for every continuation.
    ///
    /// Returns `None` if there is a short-term model, because that depends on every earlier note.
    pub fn hash_state(&self, state: &ModelState) -> Option<Symbol> {
        let context_hash = match (&self.backend, &state.backend) {
            (ModelBackend::Classical(model), BackendState::Classical(states)) => {
                model.hash_states(states)
            }
            (ModelBackend::Learned(model), BackendState::Learned(state)) => model.hash_state(state),
            _ => unreachable!("{STATE_MISMATCH_MESSAGE}"),
        };
        Some(hash_pair(context_hash?, state.history.hash_state()))
    }

    /// Predicts each note of `melody` in order, and calls `on_note` with the distribution and the
    /// index of the note's actual value.
    ///
    /// # Panics
    ///
    /// Panics if the model's alphabet lacks the value of a note.
    pub fn predict_melody(&self, melody: &Melody, on_note: impl FnMut(&Distribution, usize)) {
        self.predict_melody_over(&self.alphabet, melody, on_note);
    }

    /// Does the same as [`Self::predict_melody`], over `alphabet` in place of the model's own.
    pub fn predict_melody_over(
        &self,
        alphabet: &Alphabet,
        melody: &Melody,
        on_note: impl FnMut(&Distribution, usize),
    ) {
        self.predict_range(0..melody.notes.len(), alphabet, melody, on_note);
    }

    /// Computes the mean surprise of the notes of `melody` over `alphabet`, in bits.
    pub fn compute_mean_surprise(&self, alphabet: &Alphabet, melody: &Melody) -> f64 {
        let sum_surprise = |note_range| {
            let mut total = 0.0;
            self.predict_range(note_range, alphabet, melody, |distribution, actual_index| {
                total += f64::from(distribution.surprise_bits(actual_index));
            });
            total
        };
        // Advancing a state is much faster than predicting, so a second thread can start midway.
        let note_count = melody.notes.len();
        let split = note_count * FIRST_THREAD_PERCENT / 100;
        let (first_total, second_total) =
            rayon::join(|| sum_surprise(0..split), || sum_surprise(split..note_count));
        (first_total + second_total) / note_count as f64
    }

    /// Predicts the notes of `melody` in `note_range`, given all the notes before them.
    fn predict_range(
        &self,
        note_range: Range<usize>,
        alphabet: &Alphabet,
        melody: &Melody,
        mut on_note: impl FnMut(&Distribution, usize),
    ) {
        let mut state = self.create_state();
        let mut buffers = PredictionBuffers::default();
        for note in &melody.notes[..note_range.start] {
            self.advance_state(&mut state, note);
        }
        for note in &melody.notes[note_range] {
            let distribution = self.predict_note(&state, note, melody, alphabet, &mut buffers);
            on_note(distribution, state.find_actual_index(note, alphabet));
            self.advance_state(&mut state, note);
        }
    }

    /// Does the same as [`Self::predict_melody`], and also adds `melody` to the long-term model.
    ///
    /// The classical method adds each note as soon as it is predicted. The learned method adds all
    /// notes at the end, because its weights were fitted under that assumption.
    pub fn predict_and_learn_melody(
        &mut self,
        melody: &Melody,
        mut on_note: impl FnMut(&Distribution, usize),
    ) {
        if let ModelBackend::Learned(_) = self.backend {
            self.predict_melody(melody, on_note);
            self.learn_melodies(&[melody]);
            return;
        }
        let mut state = self.create_state();
        let mut buffers = PredictionBuffers::default();
        for (index, note) in melody.notes.iter().enumerate() {
            let distribution =
                self.predict_note(&state, note, melody, &self.alphabet, &mut buffers);
            on_note(distribution, state.find_actual_index(note, &self.alphabet));
            let (ModelBackend::Classical(model), BackendState::Classical(states)) =
                (&mut self.backend, &mut state.backend)
            else {
                unreachable!("{STATE_MISMATCH_MESSAGE}")
            };
            model.learn_note(&state.history, states, note);
            state.history.push_note(note);
            if index + 1 == melody.notes.len() {
                model.mark_melody_end(states);
            }
        }
    }
}

impl ModelState {
    /// Returns the index in `alphabet` of the value of `note`, which follows the notes in this state.
    fn find_actual_index(&self, note: &Event, alphabet: &Alphabet) -> usize {
        alphabet
            .find_index(note, self.history.find_previous_note(note))
            .expect("the alphabet must contain the value of every predicted note")
    }
}
