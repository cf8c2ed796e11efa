//! Bayesian classification of a piece by style, with a null model for "none of the styles".

use rayon::prelude::*;

use crate::alphabet::Alphabet;
use crate::config::{ModelConfig, ModelMethod};
use crate::melody::{Melody, MelodyEncoding};
use crate::prediction::PredictionOptions;
use crate::style::StyleModel;
use crate::training::{ProgressCallback, TrainingInput};
use crate::validation::{assign_folds, choose_worker_count, map_folds};
use crate::vocabulary::Vocabulary;

/// The approximate number of pitch ranges that the null model chooses among: the unordered pairs of
/// MIDI pitches.
const PITCH_RANGE_COUNT: f64 = 128.0 * 128.0 / 2.0;

/// The narrowest pitch range that the null model assumes.
const MIN_RANGE_SEMITONES: f64 = 12.0;

/// A set of styles with the same targets and alphabets, so that their likelihoods are comparable.
pub struct Classifier {
    classes: Vec<ClassModel>,
    /// Whether every style was trained with chords. If not, a piece's chords are ignored, because
    /// they would penalise the styles that have none.
    uses_chords: bool,
}

/// The style of one class, and the encoding that it requires.
struct ClassModel {
    style: StyleModel,
    encoding: MelodyEncoding,
}

/// The result of classifying one piece.
#[derive(Debug, Clone, PartialEq)]
pub struct Classification {
    /// The total surprise of the piece under each style, followed by that under the null model.
    pub surprise_bits: Vec<f64>,
}

impl Classifier {
    /// Trains one style for each of `classes`, which must be non-empty and have the same targets.
    /// `pieces` must include every piece that will be classified.
    pub fn from_training(classes: &[(&ModelConfig, TrainingInput)], pieces: &[&Melody]) -> Self {
        let training_melodies = classes.iter().flat_map(|(_, training)| training.melodies);
        let all_melodies: Vec<_> = training_melodies.chain(pieces).copied().collect();
        let mut vocabulary = Vocabulary::from_melodies(&all_melodies);
        if classes.iter().any(|(config, _)| matches!(config.method, ModelMethod::Learned { .. })) {
            vocabulary = vocabulary.with_every_pitch();
        }
        let uses_chords = classes
            .iter()
            .all(|(_, training)| training.melodies.iter().any(|melody| melody.chart.has_chords()));
        let classes = classes
            .par_iter()
            .map(|&(config, training)| ClassModel {
                style: StyleModel::from_training(config, &vocabulary, training),
                encoding: config.melody_encoding(),
            })
            .collect();
        Self { classes, uses_chords }
    }

    /// Computes the surprise of `piece` under each style and under the null model.
    pub fn classify_piece(&self, piece: &Melody) -> Classification {
        let piece = if self.uses_chords { piece } else { &piece.without_chords() };
        let style_bits = self.classes.iter().map(|class| {
            let encoded = piece.with_encoding(class.encoding);
            let prediction = class.style.predict_melody(&encoded, PredictionOptions::default());
            prediction.compute_total_surprise()
        });
        let null_bits = self.classes[0]
            .style
            .models()
            .iter()
            .map(|model| compute_null_surprise(model.alphabet(), piece))
            .sum();
        Classification { surprise_bits: style_bits.chain([null_bits]).collect() }
    }
}

/// Computes the surprise of `piece` under a uniform distribution over `alphabet`, in bits.
///
/// Even random notes would fit any style better than a uniform distribution over all MIDI pitches.
/// For pitch, the null model therefore first encodes a range of at least an octave, and is uniform
/// within that range.
fn compute_null_surprise(alphabet: &Alphabet, piece: &Melody) -> f64 {
    let note_count = piece.notes.len() as f64;
    let Alphabet::Pitches(_) = alphabet else {
        return note_count * (alphabet.to_values().len() as f64).log2();
    };
    let pitches = piece.notes.iter().map(|note| f64::from(note.pitch));
    let range = pitches.clone().fold(0.0, f64::max) - pitches.fold(127.0, f64::min);
    PITCH_RANGE_COUNT.log2() + note_count * (range.max(MIN_RANGE_SEMITONES) + 1.0).log2()
}

impl Classification {
    /// Computes the posterior probability of each element of `surprise_bits`, assuming equal priors. The last
    /// is the probability that the piece is in none of the styles.
    pub fn compute_posteriors(&self) -> Vec<f64> {
        let min_bits = self.surprise_bits[self.find_best_class()];
        let likelihoods: Vec<f64> =
            self.surprise_bits.iter().map(|bits| (min_bits - bits).exp2()).collect();
        let total: f64 = likelihoods.iter().sum();
        likelihoods.into_iter().map(|likelihood| likelihood / total).collect()
    }

    /// Returns the index of the lowest element of `surprise_bits`, which is the most probable class.
    pub fn find_best_class(&self) -> usize {
        (0..self.surprise_bits.len())
            .min_by(|&a, &b| self.surprise_bits[a].total_cmp(&self.surprise_bits[b]))
            .unwrap_or(0)
    }
}

/// Classifies every piece of `classes` with styles that were trained on the other folds, and returns
/// the results class by class.
///
/// The folds are stratified: each class is distributed evenly over `fold_count` folds, in a random
/// order that `seed` determines. `progress` receives the number of notes of each classified piece.
pub fn cross_validate_classes(
    config: &ModelConfig,
    classes: &[Vec<Melody>],
    fold_count: usize,
    seed: u64,
    progress: ProgressCallback,
) -> Vec<Classification> {
    let pieces: Vec<&Melody> = classes.iter().flatten().collect();
    let labels: Vec<usize> = classes
        .iter()
        .enumerate()
        .flat_map(|(label, class)| std::iter::repeat_n(label, class.len()))
        .collect();
    let folds: Vec<usize> =
        classes.iter().flat_map(|class| assign_folds(class.len(), fold_count, seed)).collect();
    let worker_count = choose_worker_count(config, &pieces);
    map_folds(&folds, vec![(); worker_count], |(), held_out, remaining| {
        let mut training_sets = vec![Vec::new(); classes.len()];
        for &index in remaining {
            training_sets[labels[index]].push(pieces[index]);
        }
        let class_inputs: Vec<_> =
            training_sets.iter().map(|melodies| (config, TrainingInput::new(melodies))).collect();
        let test_pieces: Vec<_> = held_out.iter().map(|&index| pieces[index]).collect();
        let classifier = Classifier::from_training(&class_inputs, &test_pieces);
        let classify_piece = |piece: &&Melody| {
            let classification = classifier.classify_piece(piece);
            progress(piece.notes.len());
            classification
        };
        test_pieces.par_iter().map(classify_piece).collect()
    })
}
