//! The maximum-entropy chain whose long-run histograms are closest to a mode's (section 6.3.4).
//!
//! Each bin of the three histograms has a factor, and a transition's weight is the product of its
//! three factors. Scaling that matrix by its Perron vector gives the chain with the highest entropy
//! among all chains with the same histograms. The factors are found iteratively: each moves by the
//! log ratio of the mode's bin to the chain's, which minimises the chain's relative entropy from
//! the mode.

use std::ops::RangeInclusive;

use bob_music::Pitch;

use crate::histogram::MAX_BIN_COUNT;
use crate::transition_matrix::{TransitionGroup, TransitionMatrix};

/// A value for each bin of each view.
type BinValues = [[f64; MAX_BIN_COUNT]; 3];
const ZERO_BINS: BinValues = [[0.0; MAX_BIN_COUNT]; 3];

const MAX_GRADIENT_STEPS: usize = 400;
const INITIAL_STEP_SIZE: f64 = 0.3;
/// The fit ends when a step of size 1 would change no bin's probability by this much.
const GRADIENT_TOLERANCE: f64 = 3e-4;
/// The fit also ends when a step smaller than this fails, since only rounding error then remains.
const MIN_STEP_SIZE: f64 = 0.01;
/// The limit on one step of the logarithm of a factor.
const MAX_LOG_STEP: f64 = 2.0;
const MAX_POWER_ITERATIONS: usize = 400;
/// Power iteration ends when the L1 change in the normalised vector is below this.
const POWER_TOLERANCE: f64 = 1e-5;

/// A chain with its long-run statistics.
#[derive(Clone)]
pub(crate) struct MaxEntropyChain {
    /// The transition probabilities. Each row sums to one.
    pub(crate) matrix: TransitionMatrix,
    /// The long-run probability of each state.
    pub(crate) stationary_distribution: Vec<f64>,
    /// The long-run probability of each bin.
    histograms: BinValues,
}

impl MaxEntropyChain {
    /// Fits a chain over `pitch_range` to `target`, which has a positive probability for each bin
    /// of each view. At least one transition must be possible within `max_interval`.
    pub(crate) fn fit_histograms(
        target: &[Vec<f64>; 3],
        pitch_range: RangeInclusive<Pitch>,
        max_interval: u8,
    ) -> Self {
        let matrix = TransitionMatrix::new(pitch_range, |_, from, to| {
            f64::from(from.abs_diff(to) <= max_interval)
        });
        let state_count = matrix.state_count();
        let groups: Vec<_> =
            (0..state_count).map(|state| matrix.group_transitions(state)).collect();
        let stationary_distribution = vec![1.0 / state_count as f64; state_count];
        let unnormalised = Self { matrix, stationary_distribution, histograms: ZERO_BINS };
        let mut chain = unnormalised.apply_step(&ZERO_BINS, &groups);

        let mut step_size = INITIAL_STEP_SIZE;
        let mut velocity = ZERO_BINS;
        let mut accepted_count = 0.0;
        for _ in 0..MAX_GRADIENT_STEPS {
            // Nesterov's momentum schedule is restarted after each overshoot.
            let momentum = accepted_count / (accepted_count + 3.0);
            let log_ratios = chain.compute_log_ratios(target);
            for (step, ratio) in
                velocity.as_flattened_mut().iter_mut().zip(log_ratios.as_flattened())
            {
                *step = (momentum * *step + step_size * ratio).clamp(-MAX_LOG_STEP, MAX_LOG_STEP);
            }
            let next = chain.apply_step(&velocity, &groups);
            if next.compute_divergence(target) < chain.compute_divergence(target) {
                let pairs =
                    next.histograms.as_flattened().iter().zip(chain.histograms.as_flattened());
                let max_change = pairs.map(|(new, old)| (new - old).abs()).fold(0.0, f64::max);
                chain = next;
                accepted_count += 1.0;
                step_size *= 1.05;
                if max_change < GRADIENT_TOLERANCE * step_size {
                    break;
                }
            } else if step_size < MIN_STEP_SIZE {
                break;
            } else {
                step_size *= if accepted_count == 0.0 { 0.5 } else { 0.8 };
                accepted_count = 0.0;
            }
        }
        chain
    }

    /// Returns the logarithm of each bin's `target` probability over its current one, or zero for a
    /// bin that no transition reaches.
    fn compute_log_ratios(&self, target: &[Vec<f64>; 3]) -> BinValues {
        let compute_ratio = |view: usize, bin: usize| match self.histograms[view][bin] {
            0.0 => 0.0,
            probability => (target[view][bin] / probability).ln(),
        };
        std::array::from_fn(|view| std::array::from_fn(|bin| compute_ratio(view, bin)))
    }

    /// Returns the relative entropy of the chain's histograms from `target`, summed over the views.
    fn compute_divergence(&self, target: &[Vec<f64>; 3]) -> f64 {
        let log_ratios = self.compute_log_ratios(target);
        let pairs = self.histograms.as_flattened().iter().zip(log_ratios.as_flattened());
        -pairs.map(|(probability, ratio)| probability * ratio).sum::<f64>()
    }

    /// Returns the chain after each bin's factor is multiplied by the exponential of its
    /// `log_step`.
    fn apply_step(&self, log_step: &BinValues, groups: &[[TransitionGroup; 3]]) -> Self {
        let factors = log_step.map(|view| view.map(f64::exp));
        let mut next = self.clone();
        next.visit_transitions(groups, |weight, _, bins| {
            *weight *= factors[0][bins[0]] * factors[1][bins[1]] * factors[2][bins[2]];
        });
        next.normalise_rows(groups);
        next.update_stationary_distribution(groups);
        let mut histograms = ZERO_BINS;
        next.visit_transitions(groups, |probability, source_probability, bins| {
            for (histogram, bin) in histograms.iter_mut().zip(bins) {
                histogram[bin] += source_probability * *probability;
            }
        });
        Self { histograms, ..next }
    }

    /// Calls `visit` with each transition's weight, the stationary probability of its source state,
    /// and its bin in each view.
    fn visit_transitions(
        &mut self,
        groups: &[[TransitionGroup; 3]],
        mut visit: impl FnMut(&mut f64, f64, [usize; 3]),
    ) {
        for (state, state_groups) in groups.iter().enumerate() {
            let source_pitch = self.matrix.to_pitch(state);
            let history = self.matrix.to_history(state);
            let mut target_pitch = self.matrix.lowest_pitch;
            for group in state_groups {
                for weight in &mut self.matrix.weights[group.weight_indices.clone()] {
                    let bins = [
                        usize::from(target_pitch % 12),
                        usize::from(target_pitch.abs_diff(source_pitch).min(12)),
                        history.to_bin(group.direction),
                    ];
                    visit(weight, self.stationary_distribution[state], bins);
                    target_pitch += 1;
                }
            }
        }
    }

    /// Converts the weights to probabilities with the Perron vector. This is the only normalisation
    /// under which a long walk's probability stays proportional to the product of its weights.
    fn normalise_rows(&mut self, groups: &[[TransitionGroup; 3]]) {
        let matrix = &mut self.matrix;
        let sum_row = |matrix: &TransitionMatrix, groups: &[TransitionGroup; 3], values: &[f64]| {
            groups.iter().map(|group| matrix.compute_weighted_sum(group, values)).sum::<f64>()
        };
        let mut perron_vector = vec![1.0; groups.len()];
        run_power_iteration(&mut perron_vector, |input, output| {
            for (value, state_groups) in output.iter_mut().zip(groups) {
                *value = sum_row(matrix, state_groups, input);
            }
        });
        for state_groups in groups {
            let row_total = sum_row(matrix, state_groups, &perron_vector);
            for group in state_groups {
                let weights = matrix.weights[group.weight_indices.clone()].iter_mut();
                for (weight, component) in weights.zip(&perron_vector[group.target_states.clone()])
                {
                    *weight *= component / row_total;
                }
            }
        }
    }

    fn update_stationary_distribution(&mut self, groups: &[[TransitionGroup; 3]]) {
        run_power_iteration(&mut self.stationary_distribution, |input, output| {
            output.fill(0.0);
            for (source_probability, state_groups) in input.iter().zip(groups) {
                for group in state_groups {
                    let probabilities = &self.matrix.weights[group.weight_indices.clone()];
                    let targets = output[group.target_states.clone()].iter_mut();
                    for (target, probability) in targets.zip(probabilities) {
                        *target += source_probability * probability;
                    }
                }
            }
        });
    }
}

/// Replaces `vector` with the leading eigenvector of `apply_map`, scaled to sum to one.
fn run_power_iteration(vector: &mut [f64], apply_map: impl Fn(&[f64], &mut [f64])) {
    let mut image = vec![0.0; vector.len()];
    for _ in 0..MAX_POWER_ITERATIONS {
        apply_map(vector, &mut image);
        let vector_total: f64 = vector.iter().sum();
        let image_total: f64 = image.iter().sum();
        let mut change = 0.0;
        for (value, mapped) in vector.iter_mut().zip(&image) {
            change += (mapped / image_total - *value / vector_total).abs();
            // Keeping part of the old vector damps the oscillation of a line that always turns.
            *value = 0.2 * *value / vector_total + 0.8 * mapped / image_total;
        }
        if change < POWER_TOLERANCE {
            break;
        }
    }
}
