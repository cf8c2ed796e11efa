//! Training of the learned method: counting a corpus, and fitting the weights to a sample of it.

use std::borrow::Cow;

use bob_music::{Pitch, create_rng};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::count_table::CountTable;
use super::layout::{ContextHashes, InputLayout};
use super::mixer::{Mixer, TrainingExample};
use super::model::{MixtureBuffers, MixtureModel, MixtureState};
use super::observation::{Observation, coalesce_observations};
use crate::alphabet::Alphabet;
use crate::melody::Melody;
use crate::memory_mode::LONG_TERM;
use crate::training::{ProgressCallback, TrainingInput, count_notes};

/// The approximate number of notes that the weights are fitted to. The whole corpus is counted.
const MAX_EXAMPLE_COUNT: usize = 40_000;

/// The maximum number of training examples from one melody.
const MAX_EXAMPLES_PER_MELODY: usize = MAX_EXAMPLE_COUNT / 4;

/// The approximate number of notes that are counted in one batch. It is large enough to amortise the
/// cost of loading each count table into the cache.
const BATCH_NOTE_COUNT: usize = 20_000;

/// One melody in this many is fitted without its chords, so that the model also works with none.
const CHORD_DROPOUT_PERIOD: usize = 5;

/// Fitting omits the pitches that are further than this outside a melody's range, because their
/// probability is negligible.
const RANGE_MARGIN_SEMITONES: Pitch = 9;

/// Counting is restricted to the queried contexts if the corpus has more than this many times as
/// many notes as the melodies that will be predicted.
const RESTRICTED_COUNTING_RATIO: usize = 3;

/// A melody that the weights are fitted to.
struct FittingMelody<'a> {
    /// The melody as it was counted.
    original: &'a Melody,
    /// The melody as it is predicted, which may lack the chords.
    query: Cow<'a, Melody>,
}

impl MixtureModel {
    /// Counts the corpus of `training`, and fits the weights unless it has stored ones for `layout`.
    pub fn from_training(
        layout: InputLayout,
        alphabet: &Alphabet,
        training: TrainingInput,
    ) -> Self {
        let TrainingInput { melodies, stored_weights, progress, test_melodies } = training;
        let stored_mixer = stored_weights
            .iter()
            .find(|weights| weights.fingerprint == layout.compute_fingerprint())
            .and_then(|weights| Mixer::from_weights(layout.input_count(), &weights.values));
        let mut model = Self {
            long_term: vec![CountTable::default(); layout.predictors.len()],
            mixer: Mixer::new(layout.input_count()),
            layout,
        };
        let fitting_melodies =
            if stored_mixer.is_some() { Vec::new() } else { sample_fitting_melodies(melodies) };
        let queries: Option<Vec<&Melody>> = test_melodies.map(|test_melodies| {
            let fitting_queries = fitting_melodies.iter().map(|melody| &*melody.query);
            test_melodies.iter().copied().chain(fitting_queries).collect()
        });
        // Most contexts occur once, so a few melodies query only a small part of a large corpus.
        if let Some(queries) = queries
            && RESTRICTED_COUNTING_RATIO * count_notes(&queries) < count_notes(melodies)
        {
            for melody in queries {
                model.insert_queried_contexts(melody);
            }
            model.update_counts(melodies, CountTable::add_if_present, progress);
        } else {
            model.update_counts(melodies, CountTable::add_observation, progress);
        }
        match stored_mixer {
            Some(mixer) => model.mixer = mixer,
            None => model.fit_weights(alphabet, melodies),
        }
        model
    }

    /// Adds `melodies` to the long-term counts.
    pub fn learn_melodies(&mut self, melodies: &[&Melody]) {
        self.update_counts(melodies, CountTable::add_observation, &|_| {});
    }

    /// Subtracts `melodies`, which must have been learned, from the long-term counts. The weights are
    /// unchanged.
    pub fn remove_melodies(&mut self, melodies: &[&Melody]) {
        self.update_counts(melodies, CountTable::remove_observation, &|_| {});
    }

    /// Resets the weights and fits them to a sample of `melodies`, which must have been learned.
    pub fn fit_weights(&mut self, alphabet: &Alphabet, melodies: &[&Melody]) {
        let mut examples = self.collect_examples(alphabet, melodies);
        self.mixer = Mixer::new(self.layout.input_count());
        self.mixer.fit_weights(&mut examples);
    }

    /// Applies `update` to the long-term counts for every observation in `melodies`.
    fn update_counts(
        &mut self,
        melodies: &[&Melody],
        update: impl Fn(&mut CountTable, Observation) + Sync,
        progress: ProgressCallback,
    ) {
        if let [melody] = melodies {
            self.apply_observations(&self.collect_observations(melody), update);
            progress(melody.notes.len());
            return;
        }
        let mut batch_note_count = 0;
        let completes_batch = |melody: &&Melody| {
            batch_note_count += melody.notes.len();
            let is_complete = batch_note_count >= BATCH_NOTE_COUNT;
            if is_complete {
                batch_note_count = 0;
            }
            is_complete
        };
        for batch in melodies.split_inclusive(completes_batch) {
            let observations_by_melody: Vec<_> =
                batch.par_iter().map(|melody| self.collect_observations(melody)).collect();
            self.long_term.par_iter_mut().enumerate().for_each(|(predictor_index, table)| {
                let lists = observations_by_melody.iter().map(|lists| &lists[predictor_index][..]);
                coalesce_observations(lists, |coalesced| table.apply_updates(coalesced, &update));
            });
            progress(count_notes(batch));
        }
    }

    /// Allocates a slot for every long-term context that predicting `melody` will look up.
    fn insert_queried_contexts(&mut self, melody: &Melody) {
        let mut history = self.layout.create_history();
        let mut hashes = ContextHashes::new();
        for note in &melody.notes {
            self.layout.visit_contexts(&history, &hashes, note, |index, predictor, contexts| {
                let Some(contexts) = contexts else { return };
                for &order in &predictor.orders[LONG_TERM] {
                    self.long_term[index].insert_context(contexts.hash_context(order));
                }
            });
            self.layout.observe_note(&history, &mut hashes, note, LONG_TERM, |_, _| {});
            history.push_note(note);
        }
    }

    /// Applies `update` to each predictor's table for that predictor's list in `observations`.
    fn apply_observations(
        &mut self,
        observations: &[Vec<Observation>],
        update: impl Fn(&mut CountTable, Observation),
    ) {
        for (table, list) in self.long_term.iter_mut().zip(observations) {
            table.apply_updates(list, &update);
        }
    }

    /// Returns the observations that `melody` adds to the long-term counts of each predictor.
    fn collect_observations(&self, melody: &Melody) -> Vec<Vec<Observation>> {
        let note_count = melody.notes.len();
        let mut observations: Vec<Vec<Observation>> = self
            .layout
            .predictors
            .iter()
            .map(|predictor| Vec::with_capacity(predictor.orders[LONG_TERM].len() * note_count))
            .collect();
        let mut history = self.layout.create_history();
        let mut hashes = ContextHashes::new();
        for note in &melody.notes {
            self.layout.observe_note(
                &history,
                &mut hashes,
                note,
                LONG_TERM,
                |index, observation| {
                    observations[index].push(observation);
                },
            );
            history.push_note(note);
        }
        observations
    }

    /// Builds leave-one-out examples from a sample of `melodies`. Each melody is subtracted from the
    /// counts while its examples are built, and is added back afterwards.
    fn collect_examples(
        &mut self,
        alphabet: &Alphabet,
        melodies: &[&Melody],
    ) -> Vec<TrainingExample> {
        let mut examples = Vec::new();
        let mut buffers = MixtureBuffers::default();
        for FittingMelody { original, query } in sample_fitting_melodies(melodies) {
            let observations = self.collect_observations(original);
            self.apply_observations(&observations, CountTable::remove_observation);
            let alphabet = restrict_to_range(alphabet, &query);
            let mut history = self.create_history();
            let mut state = MixtureState::default();
            for note in query.notes.iter().take(MAX_EXAMPLES_PER_MELODY) {
                let previous = history.find_previous_note(note);
                let candidates = alphabet.build_candidates(note, previous, &query);
                self.collect_inputs(&history, &state, note, &candidates, &mut buffers);
                if let Some(actual_index) = alphabet.find_index(note, previous) {
                    let inputs = buffers.inputs.clone_compact();
                    examples.push(TrainingExample { inputs, actual_index });
                }
                self.advance_state(&history, &mut state, note);
                history.push_note(note);
            }
            self.apply_observations(&observations, CountTable::add_observation);
        }
        examples
    }
}

/// Draws melodies with a fixed seed until they provide [`MAX_EXAMPLE_COUNT`] examples or none remain.
fn sample_fitting_melodies<'a>(melodies: &[&'a Melody]) -> Vec<FittingMelody<'a>> {
    let mut shuffled = melodies.to_vec();
    shuffled.shuffle(&mut create_rng(0, 0));
    let mut sample = Vec::new();
    let mut example_count = 0;
    for original in shuffled {
        if example_count >= MAX_EXAMPLE_COUNT {
            break;
        }
        example_count += original.notes.len().min(MAX_EXAMPLES_PER_MELODY);
        let query = if (sample.len() + 1).is_multiple_of(CHORD_DROPOUT_PERIOD) {
            Cow::Owned(original.without_chords())
        } else {
            Cow::Borrowed(original)
        };
        sample.push(FittingMelody { original, query });
    }
    sample
}

/// Returns the pitches of `alphabet` within [`RANGE_MARGIN_SEMITONES`] of the range of `melody`. An
/// alphabet of another target is returned unchanged.
fn restrict_to_range(alphabet: &Alphabet, melody: &Melody) -> Alphabet {
    let Alphabet::Pitches(pitches) = alphabet else { return alphabet.clone() };
    let melody_pitches = melody.notes.iter().map(|note| note.pitch);
    let lowest = melody_pitches.clone().min().unwrap_or(0).saturating_sub(RANGE_MARGIN_SEMITONES);
    let highest = melody_pitches.max().unwrap_or(0) + RANGE_MARGIN_SEMITONES;
    let range = lowest..=highest;
    Alphabet::Pitches(pitches.iter().copied().filter(|pitch| range.contains(pitch)).collect())
}
