//! Probability distributions over a few dozen candidates, computed in eight SIMD lanes.

use std::f32::consts::LOG2_E;

use wide::f32x8;

/// The number of values in one SIMD vector.
const LANE_COUNT: usize = 8;

/// The score that pads the last vector. Its exponential is negligible, and it is finite, so that its
/// product with zero is zero and not NaN.
const PADDING_SCORE: f32 = -1e4;

/// The lowest argument of the exponential function. It keeps every probability positive.
const MIN_EXPONENT: f32 = -80.0;

/// The lower bound on an entropy that is used as a divisor, in bits.
const MIN_ENTROPY_BITS: f32 = 1e-30;

/// A probability distribution over the candidates for one note, with its log probabilities.
#[derive(Debug, Clone, Default)]
pub struct Distribution {
    probabilities: Vec<f32x8>,
    log_probabilities: Vec<f32x8>,
    /// The number of lanes in use. The remaining lanes of the last vector are padding.
    candidate_count: usize,
}

impl Distribution {
    /// Makes the probabilities proportional to `weights`, which must be positive.
    pub(crate) fn set_weights(&mut self, weights: &[f32]) {
        self.candidate_count = weights.len();
        pack_lanes(weights, 0.0, &mut self.probabilities);
        let scale = f32x8::splat(sum_lanes(self.probabilities.iter().copied()).recip());
        self.log_probabilities.clear();
        for vector in &mut self.probabilities {
            *vector *= scale;
            self.log_probabilities.push(vector.fast_max(f32x8::splat(f32::MIN_POSITIVE)).ln());
        }
    }

    /// Sets the probabilities to the softmax of `scores`.
    pub(crate) fn set_scores(&mut self, scores: &[f32]) {
        self.candidate_count = scores.len();
        pack_lanes(scores, PADDING_SCORE, &mut self.log_probabilities);
        self.apply_softmax();
    }

    /// Sets the probabilities to the weighted geometric mean of `components`, which must not be empty.
    ///
    /// A component's weight is its entropy raised to the power `-bias`, so a larger `bias` favours
    /// the components with lower entropy.
    pub(crate) fn set_geometric_mean(&mut self, components: &[Self], bias: f32) {
        if let [only] = components {
            self.copy_from(only);
            return;
        }
        self.candidate_count = components[0].candidate_count;
        self.log_probabilities.clear();
        self.log_probabilities.resize(components[0].log_probabilities.len(), f32x8::ZERO);
        // Only the ratios of the weights matter. Giving the component with the lowest entropy a
        // weight of 1 prevents overflow.
        let entropies: Vec<f32> = components
            .iter()
            .map(|component| component.compute_entropy().max(MIN_ENTROPY_BITS))
            .collect();
        let min_entropy = entropies.iter().copied().fold(f32::INFINITY, f32::min);
        let mut total_weight = 0.0;
        for (component, entropy) in components.iter().zip(entropies) {
            let weight = (min_entropy / entropy).powf(bias);
            total_weight += weight;
            for (sum, term) in self.log_probabilities.iter_mut().zip(&component.log_probabilities) {
                *sum += *term * weight;
            }
        }
        for sum in &mut self.log_probabilities {
            *sum *= f32x8::splat(total_weight.recip());
        }
        self.apply_softmax();
    }

    /// Copies `other` into the existing buffers.
    fn copy_from(&mut self, other: &Self) {
        self.candidate_count = other.candidate_count;
        self.log_probabilities.clone_from(&other.log_probabilities);
        self.probabilities.clone_from(&other.probabilities);
    }

    /// Normalises the scores held in `log_probabilities`, and derives `probabilities` from them.
    fn apply_softmax(&mut self) {
        let lane_maxima = self
            .log_probabilities
            .iter()
            .fold(f32x8::splat(f32::MIN), |maxima, &scores| maxima.fast_max(scores));
        let max_score = lane_maxima.to_array().into_iter().fold(f32::MIN, f32::max);
        self.probabilities.clear();
        self.probabilities.extend(
            self.log_probabilities
                .iter()
                .map(|&scores| (scores - max_score).fast_max(f32x8::splat(MIN_EXPONENT)).exp()),
        );
        let total = sum_lanes(self.probabilities.iter().copied());
        let scale = f32x8::splat(total.recip());
        let log_total = f32x8::splat(total.ln());
        for vector in &mut self.probabilities {
            *vector *= scale;
        }
        for vector in &mut self.log_probabilities {
            *vector = *vector - max_score - log_total;
        }
    }

    /// Returns the probability of each candidate. The probabilities sum to one.
    pub fn probabilities(&self) -> &[f32] {
        &wide::bytemuck::cast_slice(&self.probabilities)[..self.candidate_count]
    }

    /// Returns the natural logarithm of each candidate's probability.
    pub fn log_probabilities(&self) -> &[f32] {
        &wide::bytemuck::cast_slice(&self.log_probabilities)[..self.candidate_count]
    }

    /// Returns the information content of the candidate at index `candidate`, in bits.
    pub fn surprise_bits(&self, candidate: usize) -> f32 {
        (-self.log_probabilities()[candidate] * LOG2_E).max(0.0)
    }

    /// Computes the Shannon entropy, in bits.
    pub fn compute_entropy(&self) -> f32 {
        let terms = self
            .probabilities
            .iter()
            .zip(&self.log_probabilities)
            .map(|(&probability, &log_probability)| probability * log_probability);
        (-sum_lanes(terms) * LOG2_E).max(0.0)
    }
}

/// Replaces the contents of `vectors` with `values`, and fills the unused lanes with `padding`.
fn pack_lanes(values: &[f32], padding: f32, vectors: &mut Vec<f32x8>) {
    vectors.clear();
    vectors.resize(values.len().div_ceil(LANE_COUNT), f32x8::splat(padding));
    wide::bytemuck::cast_slice_mut(vectors)[..values.len()].copy_from_slice(values);
}

/// Sums all lanes of `vectors` in a fixed order, so that the result is the same on every processor.
fn sum_lanes(vectors: impl Iterator<Item = f32x8>) -> f32 {
    vectors.fold(f32x8::ZERO, |sum, vector| sum + vector).to_array().iter().sum()
}
