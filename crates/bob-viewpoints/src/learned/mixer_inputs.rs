//! The counts that were retrieved for one note, in the form that the mixer consumes.

use std::hint::select_unpredictable;

use super::count_table::ValueCount;
use crate::memory_mode::{LONG_TERM, SHORT_TERM};

/// The bit of a confidence bucket that marks the longest matching context of a predictor.
const LONGEST_MATCH_BIT: u8 = 1;
/// The bit of a confidence bucket that marks an input of the short-term model.
const SHORT_TERM_BIT: u8 = 2;
/// The bit of a confidence bucket that marks a context in which only one class has occurred.
const DETERMINISTIC_BIT: u8 = 4;
/// The multiplier of the magnitude in a confidence bucket.
const MAGNITUDE_UNIT: u8 = 8;

/// The magnitude of a context's total count, indexed by the total's base-2 logarithm.
const MAGNITUDE_BY_LOG2: [u8; 10] = [0, 1, 2, 3, 4, 5, 5, 6, 6, 7];

/// The number of distinct values of [`ActiveInput::confidence_bucket`]: three flags and eight
/// magnitudes.
pub const CONFIDENCE_BUCKET_COUNT: usize = 2 * 2 * 2 * 8;

/// The thresholds that quantise the fraction of lookups that matched in the long-term model.
const LONG_TERM_HIT_RATE_THRESHOLDS: [f32; 4] = [0.55, 0.7, 0.82, 0.93];
/// The thresholds that quantise the fraction of lookups that matched in the short-term model.
const SHORT_TERM_HIT_RATE_THRESHOLDS: [f32; 3] = [0.35, 0.6, 0.85];

/// The number of distinct results of [`MixerInputs::compute_hit_rate_bucket`].
pub const HIT_RATE_BUCKET_COUNT: usize =
    (LONG_TERM_HIT_RATE_THRESHOLDS.len() + 1) * (SHORT_TERM_HIT_RATE_THRESHOLDS.len() + 1);

/// A context's counts are halved until all are below this limit. Only the ratios of such large
/// counts matter.
pub const COUNT_LIMIT: u32 = 1 << 15;

/// The number of distinct outcome values.
const VALUE_COUNT: usize = 1 << u16::BITS;

/// The number of extra elements by which [`MixerInputs::counts`] grows when it is full.
const SPARE_CAPACITY: usize = 1024;

/// The inputs of the mixer at one note.
///
/// A *class* is the set of candidates that have the same value of one outcome viewpoint. Classes are
/// numbered consecutively across all outcomes.
#[derive(Debug, Clone, Default)]
pub struct MixerInputs {
    /// The score of each candidate before any count is added.
    pub prior_scores: Vec<f32>,
    /// A row-major matrix of classes, with a row for each outcome and a column for each candidate.
    pub candidate_classes: Vec<u16>,
    pub class_count: usize,
    active_inputs: Vec<ActiveInput>,
    /// The counts of all active inputs, concatenated. A short-term input's most recent class is first.
    counts: Vec<ClassCount>,
    /// The number of elements of `counts` in use. The remainder is spare capacity.
    used_count_length: usize,
    /// The number of contexts that were looked up, in the long-term and short-term models.
    pub lookup_counts: [u16; 2],
    /// The number of those lookups that found a count for some candidate.
    hit_counts: [u16; 2],
    pub has_chord: bool,
}

/// An input whose context has occurred before with the value of some candidate.
#[derive(Debug, Clone, Copy)]
pub struct ActiveInput {
    /// The index among all inputs of the layout.
    pub index: u16,
    pub is_short_term: bool,
    /// The magnitude of the total count, combined with three flag bits.
    pub confidence_bucket: u8,
    /// The number of elements that it has in [`MixerInputs::counts`].
    class_count: u16,
    /// The reciprocal of the sum of its counts.
    pub inverse_total: f32,
}

impl ActiveInput {
    /// Returns the confidence bucket without [`SHORT_TERM_BIT`], which is constant for one input. The
    /// result is less than half of [`CONFIDENCE_BUCKET_COUNT`].
    pub fn compact_bucket(&self) -> usize {
        usize::from(
            ((self.confidence_bucket >> 2) << 1) | (self.confidence_bucket & LONGEST_MATCH_BIT),
        )
    }
}

/// The number of occurrences of one class in a context.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClassCount {
    pub class: u16,
    pub count: u16,
}

/// A lookup table from the values of the most recently added outcome to their classes.
#[derive(Debug, Default)]
pub struct ClassTable {
    /// For each value, its class plus 1, or zero if no candidate has that value.
    class_by_value: Vec<u16>,
    /// The value of each candidate. It identifies the elements of `class_by_value` to reset.
    candidate_values: Vec<u16>,
}

impl MixerInputs {
    /// Removes all inputs and outcomes, and keeps the allocations.
    pub fn clear(&mut self) {
        self.prior_scores.clear();
        self.candidate_classes.clear();
        self.active_inputs.clear();
        self.used_count_length = 0;
        self.class_count = 0;
        self.lookup_counts = [0; 2];
        self.hit_counts = [0; 2];
    }

    /// Iterates over the active inputs, each with its counts.
    pub fn iter_active_inputs(&self) -> impl Iterator<Item = (&ActiveInput, &[ClassCount])> {
        let mut remaining = &self.counts[..];
        self.active_inputs.iter().map(move |input| {
            let (counts, tail) = remaining.split_at(input.class_count.into());
            remaining = tail;
            (input, counts)
        })
    }

    /// Returns a clone that has no spare capacity, for storage as a training example.
    pub fn clone_compact(&mut self) -> Self {
        self.counts.truncate(self.used_count_length);
        self.clone()
    }

    /// Adds an outcome whose value for each candidate is in `values`, and records its classes in
    /// `table`. Returns `false`, and adds nothing, if the class numbers could overflow.
    pub fn add_outcome(
        &mut self,
        values: impl ExactSizeIterator<Item = u16>,
        table: &mut ClassTable,
    ) -> bool {
        if self.class_count + values.len() > usize::from(u16::MAX) {
            return false;
        }
        table.class_by_value.resize(VALUE_COUNT, 0);
        let class_by_value = &mut table.class_by_value[..VALUE_COUNT];
        for &value in &table.candidate_values {
            class_by_value[usize::from(value)] = 0;
        }
        table.candidate_values.resize(values.len(), 0);
        let row_start = self.candidate_classes.len();
        self.candidate_classes.resize(row_start + values.len(), 0);
        let mut class_count = self.class_count as u16;
        for ((value, stored_value), candidate_class) in
            values.zip(&mut table.candidate_values).zip(&mut self.candidate_classes[row_start..])
        {
            let entry = &mut class_by_value[usize::from(value)];
            let is_new_class = *entry == 0;
            class_count += u16::from(is_new_class);
            *entry = select_unpredictable(is_new_class, class_count, *entry);
            *stored_value = value;
            *candidate_class = *entry - 1;
        }
        self.class_count = class_count.into();
        true
    }

    /// Adds the input at `index`, whose context has `entries` for the most recently added outcome.
    /// Returns `false`, and adds nothing, if no candidate has a positive count.
    pub fn add_input(
        &mut self,
        index: usize,
        is_short_term: bool,
        entries: &[ValueCount],
        table: &ClassTable,
    ) -> bool {
        let start = self.used_count_length;
        let class_by_value = &table.class_by_value[..VALUE_COUNT];
        if self.counts.len() < start + entries.len() {
            self.counts.resize(start + entries.len() + SPARE_CAPACITY, ClassCount::default());
        }
        let output = &mut self.counts[start..][..entries.len()];
        let mut shift = 0;
        let (class_count, total) = loop {
            let mut class_count = 0;
            let mut total = 0;
            let mut count_bits = 0;
            // Every entry is written, but only a relevant one advances the output. This avoids an
            // unpredictable branch.
            for &ValueCount { value, count } in entries {
                let table_entry = class_by_value[usize::from(value)];
                let scaled_count = (count >> shift).max(1);
                let is_relevant = (table_entry > 0) & (count > 0);
                output[class_count] =
                    ClassCount { class: table_entry.wrapping_sub(1), count: scaled_count as u16 };
                class_count += usize::from(is_relevant);
                total += u32::from(is_relevant) * scaled_count;
                count_bits |= scaled_count;
            }
            if count_bits < COUNT_LIMIT {
                break (class_count, total);
            }
            shift += 1;
        };
        self.used_count_length += class_count;
        let Some(log2_total) = total.checked_ilog2() else { return false };
        let magnitude = MAGNITUDE_BY_LOG2[(log2_total as usize).min(MAGNITUDE_BY_LOG2.len() - 1)];
        self.hit_counts[usize::from(is_short_term)] += 1;
        self.active_inputs.push(ActiveInput {
            index: index as u16,
            is_short_term,
            confidence_bucket: MAGNITUDE_UNIT * magnitude
                + DETERMINISTIC_BIT * u8::from(class_count == 1)
                + SHORT_TERM_BIT * u8::from(is_short_term),
            class_count: class_count as u16,
            inverse_total: (total as f32).recip(),
        });
        true
    }

    /// Marks the most recently added input as the longest matching context of its predictor.
    pub fn mark_longest_match(&mut self) {
        if let Some(input) = self.active_inputs.last_mut() {
            input.confidence_bucket |= LONGEST_MATCH_BIT;
        }
    }

    /// Quantises the fractions of lookups that matched in the two models. The result measures how
    /// closely the context resembles the corpus and the melody so far.
    pub fn compute_hit_rate_bucket(&self) -> usize {
        let quantise_hit_rate = |memory: usize, thresholds: &[f32]| {
            let hit_rate =
                f32::from(self.hit_counts[memory]) / f32::from(self.lookup_counts[memory].max(1));
            thresholds.iter().filter(|&&threshold| hit_rate > threshold).count()
        };
        let long_term_level = quantise_hit_rate(LONG_TERM, &LONG_TERM_HIT_RATE_THRESHOLDS);
        let short_term_level = quantise_hit_rate(SHORT_TERM, &SHORT_TERM_HIT_RATE_THRESHOLDS);
        (SHORT_TERM_HIT_RATE_THRESHOLDS.len() + 1) * long_term_level + short_term_level
    }
}
