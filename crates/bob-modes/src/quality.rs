//! Measures of the reliability of a fitted mixture (section 5.7.5 and appendix D.3).

use bob_music::create_rng;
use pathfinding::prelude::{Matrix, kuhn_munkres};
use rand::RngExt;
use rayon::prelude::*;

use crate::em::TrainingSet;
use crate::histogram::{Histogram, View};
use crate::mixture::{MAX_MODE_COUNT, Mixture};

/// Repeated fits and simulations use at most this many bars.
const MAX_SAMPLE_SIZE: usize = 500;
/// The number of independent fits that are compared, and the restarts in each.
const FIT_COUNT: usize = 5;
const RESTARTS_PER_FIT: usize = 8;
/// The number of trials that a simulation averages, and the restarts in each.
const TRIAL_COUNT: u64 = 25;
const RESTARTS_PER_TRIAL: usize = 16;

/// The results of refitting a mixture to bars that were sampled from it (table 5.5).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SimulationMetrics {
    /// The fraction of test bars that the true mixture misclassifies.
    pub hardness: f64,
    /// The additional fraction that the refitted mixture misclassifies.
    pub learning_cost: f64,
    /// The true log-likelihood minus the refitted one on the training bars, in nats per bar.
    pub over_learning: f64,
    /// The true log-likelihood minus the refitted one on the test bars, in nats per bar.
    pub under_generalising: f64,
}

impl SimulationMetrics {
    /// Returns the means over several trials. Each trains on `bar_count` bars from `true_mixture`,
    /// up to 500, and tests on as many more.
    pub fn from_mixture(true_mixture: &Mixture, bar_count: usize, seed: u64) -> Self {
        let trials: Vec<Self> = (0..TRIAL_COUNT)
            .into_par_iter()
            .map(|stream| {
                Self::run_trial(true_mixture, bar_count.min(MAX_SAMPLE_SIZE), seed, stream)
            })
            .collect();
        let compute_mean = |get_metric: fn(&Self) -> f64| {
            trials.iter().map(get_metric).sum::<f64>() / trials.len() as f64
        };
        Self {
            hardness: compute_mean(|trial| trial.hardness),
            learning_cost: compute_mean(|trial| trial.learning_cost),
            over_learning: compute_mean(|trial| trial.over_learning),
            under_generalising: compute_mean(|trial| trial.under_generalising),
        }
    }

    fn run_trial(true_mixture: &Mixture, bar_count: usize, seed: u64, stream: u64) -> Self {
        let rng = &mut create_rng(seed, stream);
        let training_bars: Vec<_> =
            (0..bar_count).map(|_| true_mixture.sample_bar(rng).1).collect();
        let (test_labels, test_bars): (Vec<_>, Vec<_>) =
            (0..bar_count).map(|_| true_mixture.sample_bar(rng)).unzip();
        let true_modes = true_mixture.modes();
        let training_set = TrainingSet::new(&training_bars, true_modes[0].probabilities.len());
        let refitted = training_set.fit_mixture(true_modes.len(), RESTARTS_PER_TRIAL, rng.random());

        let error_count = test_bars
            .iter()
            .zip(&test_labels)
            .filter(|&(bar, &label)| true_mixture.classify_bar(bar) != label)
            .count();
        let hardness = error_count as f64 / bar_count as f64;
        let total_error = compute_disagreement(&test_labels, &refitted.classify_bars(&test_bars));
        let compute_likelihood_gap = |bars: &[Histogram]| {
            true_mixture.compute_log_likelihood(bars) - refitted.compute_log_likelihood(bars)
        };
        Self {
            hardness,
            learning_cost: total_error - hardness,
            over_learning: compute_likelihood_gap(&training_bars),
            under_generalising: compute_likelihood_gap(&test_bars),
        }
    }

    /// Returns the fraction of test bars that the refitted mixture misclassifies.
    pub fn total_error(&self) -> f64 {
        self.hardness + self.learning_cost
    }
}

/// The minimum, mean and maximum of a set of values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SummaryStatistics {
    /// The smallest value.
    pub min: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The largest value.
    pub max: f64,
}

impl SummaryStatistics {
    /// Summarises `values`. Every field is zero if there are none.
    pub fn from_values(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        Self {
            min: values.iter().copied().reduce(f64::min).unwrap_or(0.0),
            mean: values.iter().sum::<f64>() / values.len().max(1) as f64,
            max: values.iter().copied().reduce(f64::max).unwrap_or(0.0),
        }
    }

    /// Returns `max - min`.
    pub fn range_width(&self) -> f64 {
        self.max - self.min
    }
}

/// One fitted mixture, and its results on the training bars.
#[derive(Debug, Clone)]
struct FitResult {
    mixture: Mixture,
    /// The mode index of each bar.
    labels: Vec<usize>,
    log_likelihood: f64,
}

/// Several independent fits to the same bars (table 5.6).
#[derive(Debug, Clone)]
pub struct RepeatedFits {
    fits: Vec<FitResult>,
}

impl RepeatedFits {
    /// Fits `mode_count` modes five times to `bars`, which are non-empty and counted in `view`.
    pub fn from_histograms(bars: &[Histogram], view: View, mode_count: usize, seed: u64) -> Self {
        Self::fit_until(bars, view, mode_count, seed, |_| false)
    }

    /// Fits as [`Self::from_histograms`] does, but stops early once `should_stop` holds for the
    /// fits so far.
    pub(crate) fn fit_until(
        bars: &[Histogram],
        view: View,
        mode_count: usize,
        seed: u64,
        should_stop: impl Fn(&Self) -> bool,
    ) -> Self {
        let bars = &subsample_bars(bars);
        let training_set = TrainingSet::new(bars, view.bin_count());
        let mut seed_rng = create_rng(seed, mode_count as u64);
        let mut result = Self { fits: Vec::new() };
        while result.fits.len() < FIT_COUNT && !should_stop(&result) {
            let mixture = training_set.fit_mixture(mode_count, RESTARTS_PER_FIT, seed_rng.random());
            let labels = mixture.classify_bars(bars);
            let log_likelihood = mixture.compute_log_likelihood(bars);
            result.fits.push(FitResult { mixture, labels, log_likelihood });
        }
        result
    }

    /// Returns repeated fits for each mode count from 1 to [`MAX_MODE_COUNT`], or to the number of
    /// `bars` if that is smaller.
    pub fn fit_each_mode_count(bars: &[Histogram], view: View, seed: u64) -> Vec<Self> {
        let mode_counts = (1..=MAX_MODE_COUNT.min(bars.len())).into_par_iter();
        mode_counts.map(|mode_count| Self::from_histograms(bars, view, mode_count, seed)).collect()
    }

    /// Summarises, over every pair of fits, the fraction of bars that the two classify differently.
    pub fn measure_instability(&self) -> SummaryStatistics {
        SummaryStatistics::from_values(self.fits.iter().enumerate().flat_map(|(index, fit)| {
            self.fits[..index]
                .iter()
                .map(|earlier| compute_disagreement(&earlier.labels, &fit.labels))
        }))
    }

    /// Summarises [`Mixture::estimate_hardness`] over the fits.
    pub fn estimate_hardness(&self) -> SummaryStatistics {
        SummaryStatistics::from_values(self.fits.iter().map(|fit| fit.mixture.estimate_hardness()))
    }

    /// Summarises the log-likelihoods of the fits, in nats per bar.
    pub fn summarise_log_likelihoods(&self) -> SummaryStatistics {
        SummaryStatistics::from_values(self.fits.iter().map(|fit| fit.log_likelihood))
    }

    /// Returns whether every fit assigns at least one bar to each of its modes.
    pub(crate) fn uses_every_mode(&self) -> bool {
        self.fits.iter().all(|fit| fit.mixture.has_every_mode_in(&fit.labels))
    }
}

/// Returns at most [`MAX_SAMPLE_SIZE`] evenly spaced entries of `bars`, which must not be empty.
pub(crate) fn subsample_bars(bars: &[Histogram]) -> Vec<Histogram> {
    bars.iter().copied().step_by(bars.len().div_ceil(MAX_SAMPLE_SIZE)).collect()
}

/// Returns the fraction of labels that differ under the best one-to-one matching of mode indices.
pub(crate) fn compute_disagreement(first_labels: &[usize], second_labels: &[usize]) -> f64 {
    let mut confusion_matrix = Matrix::new(MAX_MODE_COUNT, MAX_MODE_COUNT, 0_i32);
    for (&row, &column) in first_labels.iter().zip(second_labels) {
        confusion_matrix[(row, column)] += 1;
    }
    let (agreement_count, _) = kuhn_munkres(&confusion_matrix);
    1.0 - f64::from(agreement_count) / first_labels.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::em::tests::generate_bars;

    #[test]
    fn disagreement_is_invariant_under_label_permutation() {
        assert_eq!(compute_disagreement(&[0, 0, 1, 2], &[2, 2, 0, 1]), 0.0);
        assert_eq!(compute_disagreement(&[0, 0, 1, 1], &[1, 1, 1, 0]), 0.25);
    }

    #[test]
    fn fits_are_stable_at_the_true_mode_count_and_unstable_far_above_it() {
        let fits =
            RepeatedFits::fit_each_mode_count(&generate_bars([1.0; 3], 120), View::PitchClass, 1);
        let [three_modes, nine_modes] = [&fits[2], &fits[8]];
        assert!(three_modes.measure_instability().max < 0.02);
        assert!(nine_modes.measure_instability().max > 0.1);
        assert!(three_modes.summarise_log_likelihoods().range_width() < 1e-4);
        assert!(nine_modes.summarise_log_likelihoods().range_width() > 1e-3);
    }

    /// By Wilks's theorem, a fit gains half a nat for each free parameter on its training bars, and
    /// loses as much on test bars.
    #[test]
    fn over_learning_is_half_a_nat_per_parameter() {
        let true_mixture =
            TrainingSet::new(&generate_bars([1.0; 3], 1000), 12).fit_mixture(3, 16, 1);
        let metrics = SimulationMetrics::from_mixture(&true_mixture, 400, 1);
        let expected = 35.0 / 2.0 / 400.0;
        assert!((metrics.over_learning / -expected - 1.0).abs() < 0.25, "{metrics:?}");
        assert!((metrics.under_generalising / expected - 1.0).abs() < 0.25, "{metrics:?}");
        assert!(metrics.learning_cost.abs() < 0.005);
    }
}
