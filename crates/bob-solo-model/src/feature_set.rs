//! The network inputs for one prediction, and the mapping from network outputs to candidate logits.
//!
//! A candidate's logit is a sum of network outputs: one for each class that the candidate belongs
//! to, and one for each count of the candidate in the player's memory, times [`log_count`] of it.

use std::fmt::Display;
use std::sync::LazyLock;

use bob_nn::{LayoutRecorder, NullRecorder, SparseActivations};

/// The features of one prediction. Each `push_*` method appends a block of input or output units,
/// and reports its `name` and size to the recorder `R`.
#[derive(Debug, Clone)]
pub struct FeatureSet<R = NullRecorder> {
    pub inputs: SparseActivations,
    /// The index of the next unassigned input unit. Unit 0 is the bias.
    next_input_unit: u32,
    /// The number of output units assigned so far.
    output_count: usize,
    candidate_count: usize,
    /// For each classification of the candidates, the output unit of each candidate's class.
    class_outputs: Vec<u16>,
    count_terms: Vec<CountTerm>,
    pub recorder: R,
}

/// A non-zero count of one candidate, and the output unit that weights it.
#[derive(Debug, Clone, Copy, Default)]
struct CountTerm {
    output: u16,
    candidate: u16,
    count: u16,
}

impl<R: LayoutRecorder> FeatureSet<R> {
    /// Creates an empty feature set for a choice among `candidate_count` candidates.
    pub fn new(candidate_count: usize, recorder: R) -> Self {
        Self {
            inputs: Vec::with_capacity(128),
            next_input_unit: 1,
            output_count: 0,
            candidate_count,
            class_outputs: Vec::with_capacity(8 * candidate_count),
            count_terms: Vec::with_capacity(512),
            recorder,
        }
    }

    /// Encodes `value` as one of `value_count` inputs, or as one extra input if it is `None`.
    /// Values outside `0..value_count` are clamped.
    #[inline]
    pub fn push_one_hot(
        &mut self,
        name: impl Display,
        value_count: usize,
        value: Option<impl Into<i64>>,
    ) {
        let unknown_offset = value_count as i64;
        let offset =
            value.map_or(unknown_offset, |value| value.into().clamp(0, unknown_offset - 1));
        let first_unit = self.allocate_inputs(name, value_count + 1);
        self.inputs.push((first_unit + offset as u32, 1.0));
    }

    /// Encodes `value` by linear interpolation over `bin_count` evenly spaced inputs from `min` to
    /// `max`. Values outside that range are clamped.
    #[inline]
    pub fn push_interpolated(
        &mut self,
        name: impl Display,
        [min, max]: [f32; 2],
        bin_count: usize,
        value: f32,
    ) {
        let position = ((value - min) / (max - min)).clamp(0.0, 0.9999) * (bin_count - 1) as f32;
        let lower_unit = self.allocate_inputs(name, bin_count) + position as u32;
        self.inputs
            .extend([(lower_unit, 1.0 - position.fract()), (lower_unit + 1, position.fract())]);
    }

    /// Adds `class_count` outputs, each of which contributes to the logits of one class of
    /// candidates. Results of `classify_candidate` outside `0..class_count` are clamped.
    pub fn push_classes(
        &mut self,
        name: impl Display,
        class_count: usize,
        classify_candidate: impl Fn(usize) -> i64,
    ) {
        let first_output = self.allocate_outputs(name, class_count) as i64;
        self.class_outputs.extend((0..self.candidate_count).map(|candidate| {
            (first_output + classify_candidate(candidate).clamp(0, class_count as i64 - 1)) as u16
        }));
    }

    /// Adds one output that weights `counts`, which has a count for each candidate or is empty.
    pub fn push_counts(&mut self, name: impl Display, counts: impl ExactSizeIterator<Item = u16>) {
        let output = self.allocate_outputs(name, 1) as u16;
        let start = self.count_terms.len();
        self.count_terms.resize(start + counts.len(), CountTerm::default());
        let new_terms = &mut self.count_terms[start..];
        let mut nonzero_count = 0;
        for (candidate, count) in (0..).zip(counts) {
            // A branch on `count` would often be mispredicted, so every term is written.
            new_terms[nonzero_count] = CountTerm { output, candidate, count };
            nonzero_count += usize::from(count > 0);
        }
        self.count_terms.truncate(start + nonzero_count);
    }

    /// Assigns the next `size` input units to the block `name`, and returns the first.
    #[inline]
    fn allocate_inputs(&mut self, name: impl Display, size: usize) -> u32 {
        self.recorder.record_input(name, size);
        let first_unit = self.next_input_unit;
        self.next_input_unit += size as u32;
        first_unit
    }

    /// Assigns the next `size` output units to the block `name`, and returns the first.
    #[inline]
    fn allocate_outputs(&mut self, name: impl Display, size: usize) -> usize {
        self.recorder.record_output(name, size);
        let first_output = self.output_count;
        self.output_count += size;
        first_output
    }
}

impl FeatureSet {
    /// Returns the logit of each candidate, given the network's `outputs`.
    pub fn compute_logits(&self, outputs: &[f32]) -> Vec<f32> {
        let mut logits = vec![0.0; self.candidate_count];
        for class_outputs in self.class_outputs.chunks(self.candidate_count) {
            for (logit, &output) in logits.iter_mut().zip(class_outputs) {
                *logit += outputs[usize::from(output)];
            }
        }
        for &CountTerm { output, candidate, count } in &self.count_terms {
            logits[usize::from(candidate)] += outputs[usize::from(output)] * log_count(count);
        }
        logits
    }

    /// Backpropagates the gradient of the loss from the candidates' logits to the network's
    /// outputs.
    pub fn compute_output_gradients(&self, logit_gradients: &[f32]) -> Vec<f32> {
        let mut gradients = vec![0.0; self.output_count];
        for class_outputs in self.class_outputs.chunks(self.candidate_count) {
            for (logit_gradient, &output) in logit_gradients.iter().zip(class_outputs) {
                gradients[usize::from(output)] += logit_gradient;
            }
        }
        for &CountTerm { output, candidate, count } in &self.count_terms {
            gradients[usize::from(output)] +=
                logit_gradients[usize::from(candidate)] * log_count(count);
        }
        gradients
    }
}

/// Returns `ln(1 + count) / 2`, from a table for small counts.
pub fn log_count(count: u16) -> f32 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|count| (count as f32).ln_1p() / 2.0));
    TABLE.get(usize::from(count)).copied().unwrap_or_else(|| f32::from(count).ln_1p() / 2.0)
}
