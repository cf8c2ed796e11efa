//! A log-linear mixture of counts, whose weights depend on the confidence of each context.
//!
//! A count adds to the score of every candidate in its class. The addend is a weighted sum of four
//! features: the constant 1, the count's logarithm, its relative frequency in the context, and
//! whether its class is the most recent one. An input's four weights are the sum of several weight
//! vectors, from the general to the specific, so that a small corpus mostly trains the general ones.

use std::sync::LazyLock;

use bob_music::create_rng;
use rand::seq::SliceRandom;
use wide::f32x4;

use super::mixer_inputs::{
    ActiveInput, CONFIDENCE_BUCKET_COUNT, COUNT_LIMIT, ClassCount, HIT_RATE_BUCKET_COUNT,
    MixerInputs,
};
use crate::distribution::Distribution;

/// The offset, among an input's own vectors, of the two that the presence of a chord selects from.
const CHORD_OFFSET: usize = 1;
/// The offset of the vectors that the confidence bucket selects from.
const CONFIDENCE_OFFSET: usize = CHORD_OFFSET + 2;
/// The offset of the vectors that the hit rate bucket selects from.
const HIT_RATE_OFFSET: usize = CONFIDENCE_OFFSET + CONFIDENCE_BUCKET_COUNT / 2;
/// The number of weight vectors that belong to each input.
const VECTORS_PER_INPUT: usize = HIT_RATE_OFFSET + HIT_RATE_BUCKET_COUNT;

/// The weights of the four features before fitting, and before scaling by the number of inputs.
const INITIAL_WEIGHTS: [f32; 4] = [0.2, 0.3, 1.0, 0.0];

/// AdaGrad's learning rate for each vector that [`select_weight_indices`] returns.
const LEARNING_RATES: [f32; 5] = [0.008, 0.03, 0.015, 0.012, 0.016];

/// The initial value of AdaGrad's sum of squared gradients.
const INITIAL_ACCUMULATOR: f32 = 3.0;

const EPOCH_COUNT: u64 = 2;

/// The logarithm feature of each count: one third of its natural logarithm.
static LOG_COUNTS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..COUNT_LIMIT).map(|count| (count as f32).ln() / 3.0).collect());

/// The weights that convert [`MixerInputs`] to a distribution.
#[derive(Debug, Clone)]
pub struct Mixer {
    /// One shared vector for each confidence bucket, followed by each input's own vectors.
    weights: Vec<f32x4>,
}

/// Scratch buffers for [`Mixer::compute_distribution`].
#[derive(Debug, Default)]
pub struct MixerBuffers {
    class_scores: Vec<f32>,
    candidate_scores: Vec<f32>,
}

/// The inputs at one training note, and the index of the candidate that actually occurred.
pub struct TrainingExample {
    pub inputs: MixerInputs,
    pub actual_index: usize,
}

impl Mixer {
    /// Creates a mixer of `input_count` inputs, with initial weights that are usable without fitting.
    pub fn new(input_count: usize) -> Self {
        let mut weights =
            vec![f32x4::ZERO; CONFIDENCE_BUCKET_COUNT + input_count * VECTORS_PER_INPUT];
        let scale = 1.0 / (input_count as f32 + 4.0).sqrt();
        weights[..CONFIDENCE_BUCKET_COUNT].fill(f32x4::from_array(INITIAL_WEIGHTS) * scale);
        Self { weights }
    }

    /// Creates a mixer from the result of [`Self::as_weights`]. Returns `None` if the length of
    /// `weights` does not match `input_count`.
    pub fn from_weights(input_count: usize, weights: &[f32]) -> Option<Self> {
        let mut mixer = Self::new(input_count);
        if weights.len() != mixer.as_weights().len() {
            return None;
        }
        wide::bytemuck::cast_slice_mut(&mut mixer.weights).copy_from_slice(weights);
        Some(mixer)
    }

    /// Returns all weights as a flat slice.
    pub fn as_weights(&self) -> &[f32] {
        wide::bytemuck::cast_slice(&self.weights)
    }

    /// Scores every candidate from `inputs`, and writes the softmax of the scores to `result`.
    pub fn compute_distribution(
        &self,
        inputs: &MixerInputs,
        buffers: &mut MixerBuffers,
        result: &mut Distribution,
    ) {
        let MixerBuffers { class_scores, candidate_scores } = buffers;
        class_scores.clear();
        class_scores.resize(inputs.class_count, 0.0);
        let hit_rate_bucket = inputs.compute_hit_rate_bucket();
        let log_counts = &LOG_COUNTS[..];
        for (input, counts) in inputs.iter_active_inputs() {
            let indices = select_weight_indices(input, hit_rate_bucket, inputs.has_chord);
            let weights: f32x4 = indices.iter().map(|&index| self.weights[index]).sum();
            let [bias, log_weight, frequency_weight, recency_weight] = weights.to_array();
            for &ClassCount { class, count } in counts {
                class_scores[usize::from(class)] += bias
                    + log_weight * log_counts[usize::from(count)]
                    + frequency_weight * input.inverse_total * f32::from(count);
            }
            class_scores[usize::from(counts[0].class)] += recency_weight;
        }
        candidate_scores.clone_from(&inputs.prior_scores);
        for classes in inputs.candidate_classes.chunks(candidate_scores.len()) {
            for (score, &class) in candidate_scores.iter_mut().zip(classes) {
                *score += class_scores[usize::from(class)];
            }
        }
        result.set_scores(candidate_scores);
    }

    /// Minimises the cross-entropy of `examples` by AdaGrad, with a learning rate that decays linearly
    /// to zero. It shuffles `examples` with a fixed seed.
    pub fn fit_weights(&mut self, examples: &mut [TrainingExample]) {
        let mut accumulators = vec![f32x4::splat(INITIAL_ACCUMULATOR); self.weights.len()];
        let mut buffers = MixerBuffers::default();
        let mut predicted = Distribution::default();
        let log_counts = &LOG_COUNTS[..];
        let step_count = EPOCH_COUNT as f32 * examples.len() as f32;
        let mut step = 0.0;
        for epoch in 0..EPOCH_COUNT {
            examples.shuffle(&mut create_rng(0, epoch));
            for example in &*examples {
                let inputs = &example.inputs;
                let decay = 1.0 - step / step_count;
                step += 1.0;
                self.compute_distribution(inputs, &mut buffers, &mut predicted);
                let class_gradients = &mut buffers.class_scores;
                compute_class_gradients(example, &predicted, class_gradients);
                let hit_rate_bucket = inputs.compute_hit_rate_bucket();
                for (input, counts) in inputs.iter_active_inputs() {
                    let gradient =
                        compute_weight_gradient(input, counts, class_gradients, log_counts);
                    let indices = select_weight_indices(input, hit_rate_bucket, inputs.has_chord);
                    for (index, rate) in indices.into_iter().zip(LEARNING_RATES) {
                        accumulators[index] += gradient * gradient;
                        self.weights[index] -=
                            gradient * (rate * decay) / accumulators[index].sqrt();
                    }
                }
            }
        }
    }
}

/// Writes the derivative of the cross-entropy with respect to each class's score to `gradients`.
#[inline]
fn compute_class_gradients(
    example: &TrainingExample,
    predicted: &Distribution,
    gradients: &mut [f32],
) {
    gradients.fill(0.0);
    let inputs = &example.inputs;
    for classes in inputs.candidate_classes.chunks(inputs.prior_scores.len()) {
        gradients[usize::from(classes[example.actual_index])] -= 1.0;
        for (&class, probability) in classes.iter().zip(predicted.probabilities()) {
            gradients[usize::from(class)] += probability;
        }
    }
}

/// Computes the derivative of the cross-entropy with respect to the four weights of `input`.
#[inline]
fn compute_weight_gradient(
    input: &ActiveInput,
    counts: &[ClassCount],
    class_gradients: &[f32],
    log_counts: &[f32],
) -> f32x4 {
    let mut bias_gradient = 0.0;
    let mut log_gradient = 0.0;
    let mut count_gradient = 0.0;
    for &ClassCount { class, count } in counts {
        let class_gradient = class_gradients[usize::from(class)];
        bias_gradient += class_gradient;
        log_gradient += class_gradient * log_counts[usize::from(count)];
        count_gradient += class_gradient * f32::from(count);
    }
    // The long-term model has no recency feature, because the order of a corpus is arbitrary.
    let recency_gradient =
        if input.is_short_term { class_gradients[usize::from(counts[0].class)] } else { 0.0 };
    let frequency_gradient = count_gradient * input.inverse_total;
    f32x4::from_array([bias_gradient, log_gradient, frequency_gradient, recency_gradient])
}

/// Returns the indices of the weight vectors whose sum applies to `input`.
///
/// They are selected by the confidence bucket alone, by the input alone, and by the input together
/// with `has_chord`, with the confidence bucket and with `hit_rate_bucket`.
fn select_weight_indices(
    input: &ActiveInput,
    hit_rate_bucket: usize,
    has_chord: bool,
) -> [usize; 5] {
    let input_start = CONFIDENCE_BUCKET_COUNT + usize::from(input.index) * VECTORS_PER_INPUT;
    [
        usize::from(input.confidence_bucket),
        input_start,
        input_start + CHORD_OFFSET + usize::from(has_chord),
        input_start + CONFIDENCE_OFFSET + input.compact_bucket(),
        input_start + HIT_RATE_OFFSET + hit_rate_bucket,
    ]
}
