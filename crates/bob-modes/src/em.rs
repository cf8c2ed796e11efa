//! Fitting of a mixture by expectation-maximisation (EM) with random restarts (section 5.7.4).
//!
//! Eight restarts run at once, one in each SIMD lane.

use bob_music::create_rng;
use rand::seq::index;
use rayon::prelude::*;
use wide::f32x8;

use crate::histogram::Histogram;
use crate::mixture::{Mixture, Mode};

const LANE_COUNT: usize = 8;
/// The number of initial positions that are tried for an added mode.
const ADDED_MODE_RESTART_COUNT: usize = 16;
/// The number of iterations between convergence checks.
const CHECK_INTERVAL: usize = 10;
/// The thesis's limit on the iterations of each restart.
const MAX_RESTART_ITERATIONS: usize = 60;
/// The limit on the further iterations that take the best batch to convergence.
const MAX_FINAL_ITERATIONS: usize = 1000;
/// EM stops when every lane's log posterior gains less than this, per bar, between checks.
const CONVERGENCE_TOLERANCE: f32 = 1e-5;
/// The lower bound on a log responsibility before normalisation. It keeps subnormal numbers, which
/// are slow, out of the sums.
const MIN_LOG_RESPONSIBILITY: f32 = -30.0;

/// Histograms, with the sparse form that the inner loop reads.
pub(crate) struct TrainingSet<'a> {
    bars: &'a [Histogram],
    bin_count: usize,
    /// For each bar, the index and count of each non-zero bin.
    sparse_bars: Vec<Vec<(usize, f32)>>,
}

impl<'a> TrainingSet<'a> {
    /// Prepares `bars`, which must not be empty.
    pub(crate) fn new(bars: &'a [Histogram], bin_count: usize) -> Self {
        let to_sparse =
            |bar: &Histogram| bar.nonzero_bins().map(|(bin, count)| (bin, count as f32)).collect();
        Self { bars, bin_count, sparse_bars: bars.iter().map(to_sparse).collect() }
    }

    /// Returns the best mixture from `restart_count` restarts, rounded up to a multiple of 8. Each
    /// restart initialises its modes from randomly chosen bars.
    pub(crate) fn fit_mixture(
        &self,
        mode_count: usize,
        restart_count: usize,
        seed: u64,
    ) -> Mixture {
        self.run_restarts(restart_count.div_ceil(LANE_COUNT), |batch_index| {
            let rng = &mut create_rng(seed, batch_index as u64);
            let weight = 1.0 / mode_count as f64;
            EmRestartBatch::from_modes(std::array::from_fn(|_| {
                let sample_size = mode_count.min(self.bars.len());
                let mut bar_indices = index::sample(rng, self.bars.len(), sample_size).into_vec();
                bar_indices.resize(mode_count, 0);
                bar_indices.into_iter().map(|index| self.initialise_mode(index, weight)).collect()
            }))
        })
    }

    /// Returns the best mixture that starts from `modes` and one new mode. The restarts initialise
    /// the new mode from evenly spaced bars.
    pub(crate) fn fit_with_added_mode(&self, modes: &[Mode]) -> Mixture {
        let weight = 1.0 / modes.len().max(1) as f64;
        self.run_restarts(ADDED_MODE_RESTART_COUNT / LANE_COUNT, |batch_index| {
            EmRestartBatch::from_modes(std::array::from_fn(|lane| {
                let restart_index = batch_index * LANE_COUNT + lane;
                let bar_index = restart_index * self.bars.len() / ADDED_MODE_RESTART_COUNT;
                [modes, &[self.initialise_mode(bar_index, weight)]].concat()
            }))
        })
    }

    /// Returns a mode whose probabilities are one bar's counts with add-one smoothing.
    fn initialise_mode(&self, bar_index: usize, weight: f64) -> Mode {
        let bar = &self.bars[bar_index];
        let total = (bar.total_count() + self.bin_count) as f64;
        let probabilities =
            (0..self.bin_count).map(|bin| f64::from(bar.count_at(bin) + 1) / total).collect();
        Mode { weight, probabilities }
    }

    /// Runs `batch_count` batches in parallel, and returns the best mixture, heaviest mode first.
    fn run_restarts(
        &self,
        batch_count: usize,
        create_batch: impl Fn(usize) -> EmRestartBatch + Sync,
    ) -> Mixture {
        let run_batch = |batch_index| {
            let mut batch = create_batch(batch_index);
            batch.run_iterations(self, MAX_RESTART_ITERATIONS);
            batch
        };
        let batches: Vec<_> = (0..batch_count).into_par_iter().map(run_batch).collect();
        let mut best_batch = batches
            .into_iter()
            .max_by(|a, b| a.find_best_lane().1.total_cmp(&b.find_best_lane().1))
            .expect("batch_count is at least 1");
        best_batch.run_iterations(self, MAX_FINAL_ITERATIONS);
        let mut modes = best_batch.extract_modes(best_batch.find_best_lane().0);
        modes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Mixture::new(modes, self.bars)
    }
}

/// The parameters of eight EM restarts, one in each lane.
struct EmRestartBatch {
    mode_weights: Vec<f32x8>,
    /// Indexed by `bin * mode_count + mode`.
    probabilities: Vec<f32x8>,
    /// The log-likelihood of the bars plus the log prior, at the last convergence check.
    log_posterior: f32x8,
}

impl EmRestartBatch {
    fn from_modes(lanes: [Vec<Mode>; LANE_COUNT]) -> Self {
        let mode_count = lanes[0].len();
        let bin_count = lanes[0][0].probabilities.len();
        let gather_weight = |mode: usize| lanes.each_ref().map(|modes| modes[mode].weight as f32);
        let gather_probability = |index: usize| {
            lanes
                .each_ref()
                .map(|modes| modes[index % mode_count].probabilities[index / mode_count] as f32)
        };
        Self {
            mode_weights: (0..mode_count).map(gather_weight).map(f32x8::from).collect(),
            probabilities: (0..bin_count * mode_count)
                .map(gather_probability)
                .map(f32x8::from)
                .collect(),
            log_posterior: f32x8::splat(f32::MIN),
        }
    }

    /// Returns the modes in `lane`, renormalised in double precision.
    fn extract_modes(&self, lane: usize) -> Vec<Mode> {
        let mode_count = self.mode_weights.len();
        let extract_distribution = |vectors: &[f32x8], stride: usize| -> Vec<f64> {
            let values =
                vectors.iter().step_by(stride).map(|vector| f64::from(vector.to_array()[lane]));
            let total: f64 = values.clone().sum();
            values.map(|value| value / total).collect()
        };
        let build_mode = |(mode, weight)| Mode {
            weight,
            probabilities: extract_distribution(&self.probabilities[mode..], mode_count),
        };
        extract_distribution(&self.mode_weights, 1)
            .into_iter()
            .enumerate()
            .map(build_mode)
            .collect()
    }

    /// Returns the lane with the highest log posterior, and that value.
    fn find_best_lane(&self) -> (usize, f32) {
        let lanes = self.log_posterior.to_array().into_iter().enumerate();
        lanes.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a vector has 8 lanes")
    }

    /// Iterates until every lane has converged, or for `max_iterations`.
    fn run_iterations(&mut self, training_set: &TrainingSet, max_iterations: usize) {
        let min_gain = CONVERGENCE_TOLERANCE * training_set.bars.len() as f32;
        for _ in 0..max_iterations / CHECK_INTERVAL {
            let previous_log_posterior = self.log_posterior;
            for iteration in 1..=CHECK_INTERVAL {
                self.run_iteration(training_set, iteration == CHECK_INTERVAL);
            }
            let gains = (self.log_posterior - previous_log_posterior).to_array();
            if gains.iter().all(|&gain| gain < min_gain) {
                break;
            }
        }
    }

    /// Runs one E step and one M step (equations 5.12 and 5.13). Each prior is one pseudo-count,
    /// divided evenly. The log posterior is computed only if `updates_posterior` is set.
    fn run_iteration(&mut self, training_set: &TrainingSet, updates_posterior: bool) {
        let mode_count = self.mode_weights.len();
        let weight_prior = f32x8::splat(1.0 / mode_count as f32);
        let bin_prior = f32x8::splat(1.0 / training_set.bin_count as f32);
        let log_weights: Vec<_> = self.mode_weights.iter().map(|weight| weight.ln()).collect();
        let log_probabilities: Vec<_> =
            self.probabilities.iter().map(|probability| probability.ln()).collect();
        let mut log_posterior =
            sum_vectors(&log_weights) * weight_prior + sum_vectors(&log_probabilities) * bin_prior;

        // The parameters now accumulate expected counts, starting from the priors.
        self.mode_weights.fill(weight_prior);
        self.probabilities.fill(bin_prior);
        let mut responsibilities = log_weights.clone();
        for bar in &training_set.sparse_bars {
            responsibilities.copy_from_slice(&log_weights);
            for &(bin, count) in bar {
                add_scaled_vectors(
                    &mut responsibilities,
                    &log_probabilities[bin * mode_count..],
                    count,
                );
            }
            let max_log = responsibilities
                .iter()
                .fold(responsibilities[0], |max, &value| max.fast_max(value));
            for value in &mut responsibilities {
                *value = (*value - max_log).fast_max(f32x8::splat(MIN_LOG_RESPONSIBILITY)).exp();
            }
            let total = sum_vectors(&responsibilities);
            if updates_posterior {
                log_posterior += max_log + total.ln();
            }
            let scale = f32x8::ONE / total;
            for value in &mut responsibilities {
                *value *= scale;
            }
            add_scaled_vectors(&mut self.mode_weights, &responsibilities, 1.0);
            for &(bin, count) in bar {
                add_scaled_vectors(
                    &mut self.probabilities[bin * mode_count..],
                    &responsibilities,
                    count,
                );
            }
        }

        for mode in 0..mode_count {
            self.mode_weights[mode] /= f32x8::splat(1.0 + training_set.bars.len() as f32);
            let total = sum_vectors(self.probabilities[mode..].iter().step_by(mode_count));
            for probability in self.probabilities[mode..].iter_mut().step_by(mode_count) {
                *probability /= total;
            }
        }
        if updates_posterior {
            self.log_posterior = log_posterior;
        }
    }
}

#[inline]
fn sum_vectors<'a>(vectors: impl IntoIterator<Item = &'a f32x8>) -> f32x8 {
    vectors.into_iter().fold(f32x8::ZERO, |sum, &vector| sum + vector)
}

/// Adds `factor` times each of `values` to `sums`, over the length of the shorter.
#[inline]
fn add_scaled_vectors(sums: &mut [f32x8], values: &[f32x8], factor: f32) {
    let factor = f32x8::splat(factor);
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += value * factor;
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use bob_music::sample_weighted_index;

    use super::*;

    /// Samples bars of twelve counts from three modes, each of which favours a different third of
    /// the bins.
    pub(crate) fn generate_bars(mode_weights: [f64; 3], bar_count: usize) -> Vec<Histogram> {
        let rng = &mut create_rng(7, 0);
        let sample_bar = |_| {
            let mode = sample_weighted_index(&mode_weights, rng).unwrap();
            let bin_weights: Vec<f64> =
                (0..12).map(|bin| if bin / 4 == mode { 8.0 } else { 1.0 }).collect();
            (0..12).map(|_| sample_weighted_index(&bin_weights, rng).unwrap()).collect()
        };
        (0..bar_count).map(sample_bar).collect()
    }

    #[test]
    fn fit_mixture_recovers_the_generating_modes() {
        let expected_weights = [0.5, 0.3, 0.2];
        let bars = generate_bars(expected_weights, 1000);
        let mixture = TrainingSet::new(&bars, 12).fit_mixture(3, 16, 1);
        for (index, (mode, expected)) in mixture.modes().iter().zip(expected_weights).enumerate() {
            assert!((mode.weight - expected).abs() < 0.04, "{mode:?}");
            let favoured_probability: f64 = mode.probabilities[4 * index..][..4].iter().sum();
            assert!((favoured_probability - 0.8).abs() < 0.03, "{mode:?}");
        }
    }

    #[test]
    fn prior_divides_one_pseudo_count_among_the_bins() {
        let bars = [Histogram::from_iter([0, 0, 0])];
        let mixture = TrainingSet::new(&bars, 4).fit_mixture(1, 1, 1);
        assert!((mixture.modes()[0].probabilities[1] - 0.25 / 4.0).abs() < 1e-6);
    }
}
