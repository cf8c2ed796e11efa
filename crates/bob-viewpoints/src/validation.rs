//! K-fold cross-validation: predicting each melody of a corpus from the other folds.

use std::collections::BTreeSet;
use std::iter::repeat_n;
use std::sync::atomic::{AtomicUsize, Ordering};

use bob_music::create_rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::config::{ModelConfig, ModelMethod};
use crate::melody::Melody;
use crate::prediction::{Prediction, PredictionOptions};
use crate::style::StyleModel;
use crate::training::{TrainingInput, count_notes};
use crate::vocabulary::Vocabulary;

/// The memory that the counts of all concurrent workers may occupy together.
const MEMORY_BUDGET_BYTES: usize = 2 << 30;

/// A corpus divided into folds. Each fold is predicted by a style that was not trained on it.
#[derive(Debug, Clone, Copy)]
pub struct CrossValidation<'a> {
    /// The melodies to predict.
    pub melodies: &'a [Melody],
    /// The fold number of each of `melodies`.
    pub folds: &'a [usize],
    /// Melodies that are in the training set of every fold, and are never predicted.
    pub pretraining: &'a [Melody],
}

/// Assigns each of `melody_count` melodies to one of `fold_count` folds, in a random order that
/// `seed` determines. The sizes of the folds differ by at most one.
pub fn assign_folds(melody_count: usize, fold_count: usize, seed: u64) -> Vec<usize> {
    let mut folds: Vec<usize> = (0..melody_count).map(|index| index % fold_count).collect();
    folds.shuffle(&mut create_rng(seed, 0));
    folds
}

impl CrossValidation<'_> {
    /// Builds the vocabulary of all melodies, including those for pretraining.
    pub fn build_vocabulary(&self, config: &ModelConfig) -> Vocabulary {
        config.build_vocabulary(&self.collect_corpus())
    }

    /// Predicts every fold, and returns the prediction of each melody in the order of `melodies`.
    pub fn predict_folds(
        &self,
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        options: PredictionOptions,
    ) -> Vec<Prediction> {
        let corpus = self.collect_corpus();
        let worker_count = choose_worker_count(config, &corpus);
        if let ModelMethod::Classical(_) = config.method {
            return self.predict_fold_groups(config, vocabulary, worker_count, options);
        }
        let style = StyleModel::from_counts(config, vocabulary, &corpus);
        map_folds(self.folds, vec![style; worker_count], |style, held_out, remaining| {
            let held_out = self.select_melodies(held_out);
            style.predict_held_out(&held_out, &self.build_training_set(remaining), options)
        })
    }

    /// Cross-validates the classical method, which cannot remove a fold from its counts.
    ///
    /// The folds are divided into groups. The melodies outside a group are counted once, and each
    /// fold then adds only the other folds of its group to a copy of those counts.
    fn predict_fold_groups(
        &self,
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        worker_count: usize,
        options: PredictionOptions,
    ) -> Vec<Prediction> {
        let distinct_folds = list_distinct_folds(self.folds);
        let group_count = distinct_folds.len().isqrt().max(1).next_multiple_of(worker_count);
        let groups: Vec<usize> = self
            .folds
            .iter()
            .map(|&fold| distinct_folds.partition_point(|&other| other < fold) % group_count)
            .collect();
        map_folds(&groups, vec![(); worker_count], |(), members, non_members| {
            let training_set = self.build_training_set(non_members);
            let shared_style =
                StyleModel::from_training(config, vocabulary, TrainingInput::new(&training_set));
            let member_folds: Vec<usize> = members.iter().map(|&index| self.folds[index]).collect();
            let select_members = |indices: &[usize]| -> Vec<&Melody> {
                indices.iter().map(|&index| &self.melodies[members[index]]).collect()
            };
            // `repeat_n` moves the style into the last fold, which saves one clone.
            let styles = repeat_n(shared_style, list_distinct_folds(&member_folds).len());
            map_folds(&member_folds, vec![styles], |styles, held_out, remaining| {
                let mut style = styles.next().expect("there is one style for each fold");
                style.learn_melodies(&select_members(remaining));
                style.predict_melodies(&select_members(held_out), options)
            })
        })
    }

    /// Returns the pretraining melodies followed by all the others.
    fn collect_corpus(&self) -> Vec<&Melody> {
        self.pretraining.iter().chain(self.melodies).collect()
    }

    /// Returns the melodies at `indices`.
    fn select_melodies(&self, indices: &[usize]) -> Vec<&Melody> {
        indices.iter().map(|&index| &self.melodies[index]).collect()
    }

    /// Returns the pretraining melodies followed by the melodies at `indices`.
    fn build_training_set(&self, indices: &[usize]) -> Vec<&Melody> {
        self.pretraining.iter().chain(self.select_melodies(indices)).collect()
    }
}

/// Chooses how many folds to process concurrently. Each worker has its own counts of `corpus`, so
/// the number is limited by [`MEMORY_BUDGET_BYTES`] as well as by the number of threads.
pub(crate) fn choose_worker_count(config: &ModelConfig, corpus: &[&Melody]) -> usize {
    let target_count = config.targets.len();
    // These are rough estimates for music with little repetition.
    let bytes_per_note = match (config.method, config.viewpoints.len()) {
        (ModelMethod::Learned { .. }, 0) => 500 * target_count,
        (ModelMethod::Learned { .. }, viewpoint_count) => 100 * viewpoint_count.max(target_count),
        // Each worker holds the counts of a group, and one fold's copy of them.
        (ModelMethod::Classical(_), viewpoint_count) => 200 * viewpoint_count.max(target_count),
    };
    let affordable_count = MEMORY_BUDGET_BYTES / bytes_per_note / count_notes(corpus).max(1);
    affordable_count.clamp(1, rayon::current_num_threads())
}

/// Evaluates every fold in parallel, and returns one result for each element of `folds`, in order.
///
/// `folds` holds the fold number of each item. `evaluate_fold` receives one of `worker_states`, the
/// indices of the items in a fold and the indices of all other items. It must return one result for
/// each item in the fold.
pub(crate) fn map_folds<State: Send, T: Send>(
    folds: &[usize],
    worker_states: Vec<State>,
    evaluate_fold: impl Fn(&mut State, &[usize], &[usize]) -> Vec<T> + Sync,
) -> Vec<T> {
    let distinct_folds = list_distinct_folds(folds);
    let next_fold = AtomicUsize::new(0);
    let run_worker = |mut state: State| {
        let mut results = Vec::new();
        while let Some(&fold) = distinct_folds.get(next_fold.fetch_add(1, Ordering::Relaxed)) {
            let (held_out, remaining): (Vec<_>, Vec<_>) =
                (0..folds.len()).partition(|&index| folds[index] == fold);
            let fold_results = evaluate_fold(&mut state, &held_out, &remaining);
            results.extend(held_out.into_iter().zip(fold_results));
        }
        results
    };
    let mut results: Vec<_> =
        worker_states.into_par_iter().with_max_len(1).flat_map_iter(run_worker).collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Returns the distinct fold numbers in `folds`, in ascending order.
fn list_distinct_folds(folds: &[usize]) -> Vec<usize> {
    folds.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}
