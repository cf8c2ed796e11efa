//! A backoff model: outcome counts under nested contexts, from the general to the specific.

use std::collections::HashMap;

use crate::symbol::{Symbol, hash_pair};

/// The total pseudo-count that is added to each context's counts. It is distributed according to
/// the estimate of the next more general context.
const PSEUDO_COUNT: f32 = 20.0;

/// A smoothed conditional distribution over a small, fixed number of outcomes.
///
/// A context is given as a list of conditions, and each prefix of that list is counted as a context
/// of its own. The most informative condition should therefore come first.
#[derive(Debug, Clone)]
pub struct BackoffModel {
    outcome_count: usize,
    /// The count of each outcome, keyed by the hash of a context.
    counts: HashMap<Symbol, Vec<f32>>,
}

impl BackoffModel {
    /// Creates an empty model of the outcomes `0..outcome_count`.
    pub fn new(outcome_count: usize) -> Self {
        Self { outcome_count, counts: HashMap::new() }
    }

    /// Counts one occurrence of `outcome` under every non-empty prefix of `conditions`.
    pub fn add_observation(&mut self, conditions: &[i32], outcome: usize) {
        for context in hash_prefixes(conditions) {
            let counts =
                self.counts.entry(context).or_insert_with(|| vec![0.0; self.outcome_count]);
            counts[outcome] += 1.0;
        }
    }

    /// Returns the probability of each outcome given `conditions`. Every probability is positive.
    pub fn estimate_probabilities(&self, conditions: &[i32]) -> Vec<f32> {
        let mut probabilities = vec![(self.outcome_count as f32).recip(); self.outcome_count];
        for counts in hash_prefixes(conditions).map_while(|context| self.counts.get(&context)) {
            let total = counts.iter().sum::<f32>() + PSEUDO_COUNT;
            for (probability, count) in probabilities.iter_mut().zip(counts) {
                *probability = (count + PSEUDO_COUNT * *probability) / total;
            }
        }
        probabilities
    }
}

/// Returns the hash of each non-empty prefix of `conditions`, shortest first.
fn hash_prefixes(conditions: &[i32]) -> impl Iterator<Item = Symbol> {
    conditions.iter().scan(0, |hash, &condition| {
        *hash = hash_pair(*hash, (condition as u32).into());
        Some(*hash)
    })
}
