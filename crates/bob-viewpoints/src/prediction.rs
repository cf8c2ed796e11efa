//! The result of predicting a melody, and its summary statistics.

use crate::distribution::Distribution;
use crate::training::ProgressCallback;

/// Options for predicting melodies. The default keeps no distributions and reports no progress.
#[derive(Clone, Copy)]
pub struct PredictionOptions<'a> {
    /// Whether to fill [`TargetPrediction::distributions`].
    pub keeps_distributions: bool,
    /// Receives the number of notes of each melody once it has been predicted.
    pub progress: ProgressCallback<'a>,
}

impl Default for PredictionOptions<'_> {
    fn default() -> Self {
        Self { keeps_distributions: false, progress: &|_| {} }
    }
}

/// The predictions of every target for one melody.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prediction {
    /// One element for each target, in order of prediction.
    pub targets: Vec<TargetPrediction>,
}

/// The predictions of one target for each note of a melody.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TargetPrediction {
    /// The information content of each note, in bits.
    pub surprise_bits: Vec<f32>,
    /// The entropy of the distribution at each note, in bits.
    pub entropy_bits: Vec<f32>,
    /// A row-major matrix of probabilities, with a row for each note and a column for each value of
    /// the alphabet. It is empty unless [`PredictionOptions::keeps_distributions`] was set.
    pub distributions: Vec<f32>,
}

impl TargetPrediction {
    /// Returns a callback that appends one note's results, given its distribution and the index of
    /// its actual value.
    pub(crate) fn create_recorder(
        &mut self,
        options: PredictionOptions,
    ) -> impl FnMut(&Distribution, usize) {
        move |distribution, actual_index| {
            self.surprise_bits.push(distribution.surprise_bits(actual_index));
            self.entropy_bits.push(distribution.compute_entropy());
            if options.keeps_distributions {
                self.distributions.extend(distribution.probabilities());
            }
        }
    }
}

impl Prediction {
    /// Returns the number of predicted notes.
    pub fn note_count(&self) -> usize {
        self.targets[0].surprise_bits.len()
    }

    /// Sums the surprise of the note at `note_index` over all targets, in bits.
    pub fn sum_note_surprise(&self, note_index: usize) -> f64 {
        self.targets.iter().map(|target| f64::from(target.surprise_bits[note_index])).sum()
    }

    /// Sums the entropy at the note at `note_index` over all targets, in bits.
    pub fn sum_note_entropy(&self, note_index: usize) -> f64 {
        self.targets.iter().map(|target| f64::from(target.entropy_bits[note_index])).sum()
    }

    /// Computes the surprise of the whole melody, in bits.
    pub fn compute_total_surprise(&self) -> f64 {
        (0..self.note_count()).map(|note_index| self.sum_note_surprise(note_index)).sum()
    }

    /// Computes the mean surprise of the melody, in bits per note.
    pub fn compute_mean_surprise(&self) -> f64 {
        self.compute_total_surprise() / self.note_count() as f64
    }

    /// Averages the mean surprise of each of `predictions`, in bits per note. This is the statistic
    /// that IDyOM reports, in which a short melody has the same weight as a long one.
    pub fn average_over_melodies(predictions: &[Self]) -> f64 {
        predictions.iter().map(Self::compute_mean_surprise).sum::<f64>() / predictions.len() as f64
    }

    /// Averages the surprise of all notes of `predictions`, in bits per note.
    pub fn average_over_notes(predictions: &[Self]) -> f64 {
        let total_surprise: f64 = predictions.iter().map(Self::compute_total_surprise).sum();
        let note_count: usize = predictions.iter().map(Self::note_count).sum();
        total_surprise / note_count as f64
    }
}
