//! Compares the suffix automaton and PPM with a reference that counts every context by brute force.

use std::collections::{BTreeMap, BTreeSet};

use bob_viewpoints::{
    CandidateSymbols, EscapeMethod, Ppm, PpmEstimate, SuffixAutomaton, SuffixCursor,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SYMBOL_COUNT: u32 = 3;

/// The occurrences of one continuation in one context.
#[derive(Default)]
struct ContinuationCounts {
    total: f64,
    update_excluded: f64,
}

/// The counts of each continuation of each context. The continuation `None` is the end of a sequence.
type ContextCounts = BTreeMap<Vec<u32>, BTreeMap<Option<u32>, ContinuationCounts>>;

/// Counts the continuation of every substring of every sequence in `corpus`.
fn count_contexts(corpus: &[Vec<u32>]) -> ContextCounts {
    let mut contexts = ContextCounts::new();
    for sequence in corpus {
        for end in 0..=sequence.len() {
            let mut is_new_to_longer_contexts = true;
            for start in 0..=end {
                let continuations = contexts.entry(sequence[start..end].to_vec()).or_default();
                let counts = continuations.entry(sequence.get(end).copied()).or_default();
                if is_new_to_longer_contexts {
                    counts.update_excluded += 1.0;
                }
                is_new_to_longer_contexts &= counts.total == 0.0;
                counts.total += 1.0;
            }
        }
    }
    contexts
}

/// Computes the weight of each symbol after `history` directly from the definition of `ppm`.
fn compute_reference_weights(ppm: Ppm, contexts: &ContextCounts, history: &[u32]) -> Vec<f64> {
    // The continuations of each suffix of `history` that has occurred, indexed by order.
    let continuations: Vec<_> = (0..=history.len())
        .map_while(|order| contexts.get(&history[history.len() - order..]))
        .collect();
    let longest_order = continuations.len() - 1;
    let start_order = match ppm.order_bound {
        Some(bound) => longest_order.min(bound as usize),
        None => (1..=longest_order)
            .find(|&order| continuations[order].len() == 1)
            .unwrap_or(longest_order),
    };
    let discount = match ppm.escape {
        EscapeMethod::B => 1.0,
        EscapeMethod::D => 0.5,
        EscapeMethod::A | EscapeMethod::C | EscapeMethod::X => 0.0,
    };
    let mut weights = vec![0.0; SYMBOL_COUNT as usize];
    let mut escape_probability = 1.0;
    let mut excluded_symbols = BTreeSet::new();
    for order in (0..=start_order).rev() {
        let uses_update_exclusion =
            ppm.update_exclusion && (order < start_order || start_order == longest_order);
        let counts: BTreeMap<u32, f64> = continuations[order]
            .iter()
            .filter_map(|(&symbol, counts)| {
                let count =
                    if uses_update_exclusion { counts.update_excluded } else { counts.total };
                Some((symbol?, count))
            })
            .collect();
        let total: f64 = counts
            .iter()
            .filter(|(symbol, _)| !excluded_symbols.contains(*symbol))
            .map(|(_, count)| count - discount)
            .sum();
        let escape_count = match ppm.escape {
            EscapeMethod::A => 1.0,
            EscapeMethod::B | EscapeMethod::C => counts.len() as f64,
            EscapeMethod::D => counts.len() as f64 / 2.0,
            EscapeMethod::X => counts.values().filter(|&&count| count == 1.0).count() as f64 + 1.0,
        };
        if total > 0.0 {
            for (symbol, count) in &counts {
                if ppm.mixing || !excluded_symbols.contains(symbol) {
                    weights[*symbol as usize] +=
                        escape_probability * (count - discount) / (total + escape_count);
                }
            }
            escape_probability *= escape_count / (total + escape_count);
        }
        excluded_symbols = counts.into_keys().collect();
    }
    let base_weight =
        escape_probability / f64::from(SYMBOL_COUNT + 1 - excluded_symbols.len() as u32);
    for weight in &mut weights {
        if ppm.mixing || *weight == 0.0 {
            *weight += base_weight;
        }
    }
    weights
}

/// Computes the weight of each symbol after `history` with a suffix automaton of `corpus`.
fn compute_automaton_weights(ppm: Ppm, corpus: &[Vec<u32>], history: &[u32]) -> Vec<f32> {
    let mut automaton = SuffixAutomaton::default();
    for sequence in corpus {
        automaton.learn_sequence(sequence.iter().map(|&symbol| symbol.into()));
    }
    let mut cursor = SuffixCursor::default();
    for &symbol in history {
        automaton.follow_symbol(&mut cursor, symbol.into());
    }
    let symbols = CandidateSymbols::from_symbols(&Vec::from_iter(0..SYMBOL_COUNT));
    let mut estimate = PpmEstimate::default();
    ppm.estimate_weights(&automaton, cursor.context, &symbols, &mut estimate);
    estimate.weights
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_ppm_variant_matches_brute_force_reference(
        corpus in prop::collection::vec(prop::collection::vec(0..SYMBOL_COUNT, 1..25), 1..5),
        history in prop::collection::vec(0..SYMBOL_COUNT, 0..12),
        escape in prop::sample::select(&EscapeMethod::ALL[..]),
        order_bound in prop::option::of(0..5_u32),
        mixing in any::<bool>(),
        update_exclusion in any::<bool>(),
    ) {
        let ppm = Ppm { escape, order_bound, mixing, update_exclusion };
        let actual_weights = compute_automaton_weights(ppm, &corpus, &history);
        let expected_weights = compute_reference_weights(ppm, &count_contexts(&corpus), &history);
        for (actual, expected) in actual_weights.into_iter().zip(expected_weights) {
            let relative_error = (f64::from(actual) / expected - 1.0).abs();
            prop_assert!(relative_error < 1e-4, "expected weight {expected}, got {actual}");
        }
    }
}
