//! Prediction by partial matching (PPM), which combines the counts of every order into one estimate.

use super::candidate_symbols::{CandidateSymbols, SymbolIndex};
use super::suffix_automaton::{SuffixAutomaton, SuffixContext};

/// The rule for the escape count: the weight that a context reserves for unseen symbols.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EscapeMethod {
    /// The escape count is 1.
    A,
    /// The escape count is the number of distinct symbols, and each symbol's count is reduced by 1.
    B,
    /// The escape count is the number of distinct symbols.
    C,
    /// The escape count is half the number of distinct symbols, and each symbol's count is reduced
    /// by one half.
    D,
    /// The escape count is 1 more than the number of symbols that occurred exactly once.
    X,
}

/// The parameters of a PPM variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ppm {
    /// The rule for the escape count.
    pub escape: EscapeMethod,
    /// The maximum context length. `None` selects PPM*, which starts from the shortest deterministic
    /// context, that is, the shortest with only one continuation.
    pub order_bound: Option<u32>,
    /// Whether a symbol receives weight from every order at which it occurred (interpolated
    /// smoothing), or only from the highest (backoff smoothing).
    pub mixing: bool,
    /// Whether an occurrence is counted in a context only if the symbol was new to every longer one.
    pub update_exclusion: bool,
}

/// The output of [`Ppm::estimate_weights`], with scratch buffers that later calls reuse.
#[derive(Debug, Clone, Default)]
pub struct PpmEstimate {
    /// The weight of each predicted symbol. The weights are not normalised.
    pub weights: Vec<f32>,
    /// For each predicted symbol, the number of its pairs that receive the uniform base weight.
    base_pair_counts: Vec<f32>,
    /// For each pair, whether it occurred at a higher order. All are `false` between estimates.
    is_excluded: Vec<bool>,
    /// The counts in the current context.
    counts: Vec<SymbolCount>,
}

/// The number of occurrences of one candidate symbol in one context.
#[derive(Debug, Clone, Copy)]
struct SymbolCount {
    index: SymbolIndex,
    count: f32,
}

impl Ppm {
    /// IDyOM's parameters for the long-term model.
    pub const LONG_TERM: Self =
        Self { escape: EscapeMethod::C, order_bound: None, mixing: true, update_exclusion: false };

    /// IDyOM's parameters for the short-term model.
    pub const SHORT_TERM: Self =
        Self { escape: EscapeMethod::X, update_exclusion: true, ..Self::LONG_TERM };

    /// Estimates the weight of each of `symbols` as the successor of `context` in `automaton`, and
    /// writes the weights to `estimate`. The counts of all other symbols are ignored.
    pub fn estimate_weights(
        &self,
        automaton: &SuffixAutomaton,
        context: SuffixContext,
        symbols: &CandidateSymbols,
        estimate: &mut PpmEstimate,
    ) {
        let PpmEstimate { weights, base_pair_counts, is_excluded, counts } = estimate;
        weights.clear();
        weights.resize(symbols.predicted.symbols.len(), 0.0);
        base_pair_counts.clear();
        base_pair_counts.resize(weights.len(), symbols.marginalised.symbols.len() as f32);
        is_excluded.resize(symbols.pair_count().max(is_excluded.len()), false);
        let longest_context = automaton
            .iter_suffixes(context)
            .find(|&suffix| automaton.branch_count(suffix) != 0)
            .unwrap_or_default();
        let start_context = self.select_start_context(automaton, longest_context);
        let discount = self.escape.discount();
        let mut escape_probability = 1.0;
        for context in automaton.iter_suffixes(start_context) {
            let uses_update_exclusion = self.update_exclusion
                && (context != start_context || start_context == longest_context);
            let mut total = 0.0;
            counts.clear();
            for continuation in automaton.iter_continuations(context) {
                if let Some(index) = symbols.find_symbol(continuation.symbol) {
                    let count =
                        automaton.continuation_count(context, continuation, uses_update_exclusion)
                            as f32;
                    total += f32::from(!is_excluded[index.pair]) * (count - discount);
                    counts.push(SymbolCount { index, count });
                }
            }
            let escape_count = self.escape.compute_escape_count(counts);
            let weight_per_count =
                if total > 0.0 { escape_probability / (total + escape_count) } else { 0.0 };
            for &SymbolCount { index, count } in &*counts {
                let was_excluded = std::mem::replace(&mut is_excluded[index.pair], true);
                if self.mixing {
                    weights[index.class] += weight_per_count * (count - discount);
                } else if !was_excluded && count > discount {
                    weights[index.class] += weight_per_count * (count - discount);
                    base_pair_counts[index.class] -= 1.0;
                }
            }
            if total > 0.0 {
                escape_probability = weight_per_count * escape_count;
            }
        }
        // `counts` now belongs to order 0, which contains every symbol of every higher order.
        for count in &*counts {
            is_excluded[count.index.pair] = false;
        }
        let base_weight = escape_probability / (symbols.pair_count() + 1 - counts.len()) as f32;
        for (weight, pair_count) in weights.iter_mut().zip(&*base_pair_counts) {
            *weight += base_weight * pair_count;
        }
    }

    /// Returns the suffix of `longest_context` at which estimation starts.
    fn select_start_context(
        &self,
        automaton: &SuffixAutomaton,
        longest_context: SuffixContext,
    ) -> SuffixContext {
        if let Some(bound) = self.order_bound {
            return automaton.truncate_context(longest_context, bound);
        }
        let is_deterministic =
            |context: &SuffixContext| context.order > 0 && automaton.branch_count(*context) == 1;
        match automaton.iter_suffixes(longest_context).take_while(is_deterministic).last() {
            Some(context) => automaton.find_shortest_equivalent(context),
            None => longest_context,
        }
    }
}

impl EscapeMethod {
    /// Every escape method.
    pub const ALL: [Self; 5] = [Self::A, Self::B, Self::C, Self::D, Self::X];

    /// Returns the name that identifies the method in options and stored files.
    pub fn name(self) -> &'static str {
        match self {
            Self::A => "a",
            Self::B => "b",
            Self::C => "c",
            Self::D => "d",
            Self::X => "x",
        }
    }

    /// Returns the method whose [`Self::name`] is `name`, or `None` if there is none.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|method| method.name() == name)
    }

    /// Returns the amount that is subtracted from each symbol's count.
    fn discount(self) -> f32 {
        match self {
            Self::B => 1.0,
            Self::D => 0.5,
            Self::A | Self::C | Self::X => 0.0,
        }
    }

    /// Computes the escape count of a context that has `counts`.
    fn compute_escape_count(self, counts: &[SymbolCount]) -> f32 {
        match self {
            Self::A => 1.0,
            Self::B | Self::C => counts.len() as f32,
            Self::D => counts.len() as f32 / 2.0,
            Self::X => 1.0 + counts.iter().filter(|symbol| symbol.count == 1.0).count() as f32,
        }
    }
}
