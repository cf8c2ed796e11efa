//! The predictors of a model, and the computation of their contexts at each note.

use super::defaults::{LONG_TERM_ORDERS, SHORT_TERM_ORDERS, select_default_predictors};
use super::observation::Observation;
use crate::config::ModelConfig;
use crate::event::Event;
use crate::history::MelodyHistory;
use crate::interning::find_or_insert;
use crate::memory_mode::SHORT_TERM;
use crate::symbol::{FIBONACCI_MULTIPLIER, Symbol, hash_pair};
use crate::target::Target;
use crate::viewpoint::{TermIndices, TermTable, TermValues, Viewpoint};

/// The maximum context length, in notes.
const MAX_ORDER: usize = 15;

/// The hashes of the last 0, 1, …, [`MAX_ORDER`] values of one context viewpoint.
type SuffixHashes = [u32; 1 + MAX_ORDER];

/// The [`SuffixHashes`] of every context viewpoint in every voice, indexed by
/// `voice * context_viewpoint_count + context_index`. It grows when a voice has its first note.
pub type ContextHashes = Vec<SuffixHashes>;

/// The hashes before the first note. Each order has a distinct context, which all melodies share.
const INITIAL_HASHES: SuffixHashes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The predictors of one target, which determine the inputs of the mixer and their order.
#[derive(Debug, Clone, Default)]
pub struct InputLayout {
    /// The distinct viewpoints that are predicted.
    pub outcomes: Vec<Viewpoint>,
    context_viewpoints: Vec<ContextViewpoint>,
    /// Sorted by `outcome_index`.
    pub predictors: Vec<Predictor>,
    /// The terms of the conditions, which are known before the note is predicted.
    condition_terms: TermTable,
    /// The terms of the outcomes and context viewpoints, which are known only afterwards.
    observed_terms: TermTable,
}

/// A viewpoint whose recent values form contexts.
#[derive(Debug, Clone)]
struct ContextViewpoint {
    viewpoint: Viewpoint,
    /// Indices into [`InputLayout::observed_terms`].
    terms: TermIndices,
    /// The highest order at which any predictor uses it.
    max_order: usize,
}

/// A combination of an outcome, a context viewpoint and a condition, counted at several orders.
#[derive(Debug, Clone)]
pub struct Predictor {
    /// An index into [`InputLayout::outcomes`].
    pub outcome_index: usize,
    /// An index into [`InputLayout::context_viewpoints`].
    context_index: usize,
    condition: Viewpoint,
    /// Indices into [`InputLayout::condition_terms`].
    condition_terms: TermIndices,
    /// Indices into [`InputLayout::observed_terms`].
    outcome_terms: TermIndices,
    /// The orders of the long-term model and of the short-term model, each in ascending order.
    pub orders: [Vec<u8>; 2],
}

/// The contexts of one predictor at one note.
#[derive(Clone, Copy)]
pub struct PredictorContexts<'a> {
    /// A hash of the condition's value and the predictor's index.
    salt: Symbol,
    hashes: &'a SuffixHashes,
}

impl PredictorContexts<'_> {
    /// Computes the key of the context of length `order` in a count table.
    pub fn hash_context(self, order: u8) -> u32 {
        hash_to_u32(hash_pair(self.salt, self.hashes[usize::from(order)].into()))
    }
}

impl InputLayout {
    /// Creates one predictor of `target` for each of `viewpoints`, or the default predictors if
    /// `viewpoints` is empty.
    ///
    /// An `order_bound` omits every higher order, and every default predictor that uses a thread or
    /// a long-range feature.
    pub fn new(
        target: Target,
        viewpoints: &[Viewpoint],
        config: &ModelConfig,
        order_bound: Option<u32>,
    ) -> Self {
        let filter_orders = |orders: &[u8], is_enabled: bool| -> Vec<u8> {
            let is_within_bound =
                |&order: &u8| order_bound.is_none_or(|bound| u32::from(order) <= bound);
            orders.iter().copied().filter(|order| is_enabled && is_within_bound(order)).collect()
        };
        let select_orders = |long_term: &[u8], short_term: &[u8]| {
            [
                filter_orders(long_term, config.memory.has_long_term()),
                filter_orders(short_term, config.memory.has_short_term()),
            ]
        };
        // With slices, every predictor is also conditioned on the voice.
        let voice = Viewpoint::from_literal(if config.uses_slices { "voice" } else { "" });
        let mut layout = Self::default();
        for viewpoint in viewpoints {
            let (outcome, condition) = viewpoint.split_at_target(target);
            let orders = select_orders(LONG_TERM_ORDERS, SHORT_TERM_ORDERS);
            layout.add_predictor(outcome, viewpoint.clone(), condition.link_with(&voice), orders);
        }
        if viewpoints.is_empty() {
            for spec in select_default_predictors(target, config.uses_slices) {
                let parsed =
                    [spec.outcome, spec.context, spec.condition].map(Viewpoint::from_literal);
                if order_bound.is_none() || parsed.iter().all(is_short_range) {
                    let [outcome, context, condition] = parsed;
                    let orders = select_orders(spec.long_term_orders, spec.short_term_orders);
                    layout.add_predictor(outcome, context, condition.link_with(&voice), orders);
                }
            }
        }
        layout.predictors.sort_by_key(|predictor| predictor.outcome_index);
        layout
    }

    /// Adds a predictor, unless `orders` is empty for both models.
    fn add_predictor(
        &mut self,
        outcome: Viewpoint,
        context: Viewpoint,
        condition: Viewpoint,
        orders: [Vec<u8>; 2],
    ) {
        let Some(&max_order) = orders.iter().flatten().max() else { return };
        let condition_terms = self.condition_terms.intern_viewpoint(&condition);
        let outcome_terms = self.observed_terms.intern_viewpoint(&outcome);
        let outcome_index = find_or_insert(&mut self.outcomes, outcome);
        let context_index = self.intern_context_viewpoint(context);
        let context = &mut self.context_viewpoints[context_index];
        context.max_order = context.max_order.max(max_order.into());
        self.predictors.push(Predictor {
            outcome_index,
            context_index,
            condition,
            condition_terms,
            outcome_terms,
            orders,
        });
    }

    /// Returns the index of `viewpoint` in `context_viewpoints`, appending it first if it is absent.
    fn intern_context_viewpoint(&mut self, viewpoint: Viewpoint) -> usize {
        let contexts = &mut self.context_viewpoints;
        if let Some(index) = contexts.iter().position(|context| context.viewpoint == viewpoint) {
            return index;
        }
        let terms = self.observed_terms.intern_viewpoint(&viewpoint);
        contexts.push(ContextViewpoint { viewpoint, terms, max_order: 0 });
        contexts.len() - 1
    }

    /// Returns the number of mixer inputs, which is the number of contexts looked up at each note.
    pub fn input_count(&self) -> usize {
        self.predictors.iter().flat_map(|predictor| &predictor.orders).map(Vec::len).sum()
    }

    /// Hashes the layout, so that stored weights are never applied to different inputs. The result
    /// is stored in files, so the hashed text must not change.
    pub fn compute_fingerprint(&self) -> Symbol {
        let format_predictor = |predictor: &Predictor| {
            let outcome = &self.outcomes[predictor.outcome_index];
            let context = &self.context_viewpoints[predictor.context_index].viewpoint;
            format!("{outcome} {context} {} {:?}", predictor.condition, predictor.orders)
        };
        let text: String = self.predictors.iter().map(format_predictor).collect();
        text.bytes().map(Symbol::from).fold(0, hash_pair)
    }

    /// Creates an empty history that retains what the predictors' viewpoints require.
    pub fn create_history(&self) -> MelodyHistory {
        let contexts = self.context_viewpoints.iter().map(|context| &context.viewpoint);
        let conditions = self.predictors.iter().map(|predictor| &predictor.condition);
        let viewpoints = self.outcomes.iter().chain(contexts).chain(conditions);
        MelodyHistory::new(viewpoints.flat_map(Viewpoint::iter_dependencies))
    }

    /// Hashes the part of `hashes` that can affect later contexts. Returns `None` if there is a
    /// short-term model.
    pub fn hash_state(&self, hashes: &ContextHashes) -> Option<Symbol> {
        if self.uses_memory(SHORT_TERM) {
            return None;
        }
        let used_hashes = hashes
            .iter()
            .zip(self.context_viewpoints.iter().cycle())
            .flat_map(|(suffix_hashes, context)| &suffix_hashes[1..=context.max_order]);
        Some(used_hashes.map(|&hash| hash.into()).fold(0, hash_pair))
    }

    /// Calls `visit` with the index of each predictor, the predictor, and its contexts at `note`.
    ///
    /// The contexts do not depend on the value of the target in `note`. They are `None` if the
    /// predictor's condition is undefined.
    #[inline]
    pub fn visit_contexts(
        &self,
        history: &MelodyHistory,
        hashes: &ContextHashes,
        note: &Event,
        mut visit: impl FnMut(usize, &Predictor, Option<PredictorContexts>),
    ) {
        let condition_values = self.condition_terms.measure_note(note, history);
        let voice_offset = self.voice_offset(note);
        for (index, predictor) in self.predictors.iter().enumerate() {
            let condition = condition_values.compute_symbol(&predictor.condition_terms);
            let contexts = condition.map(|condition| PredictorContexts {
                salt: hash_pair(condition, index as Symbol),
                hashes: hashes
                    .get(voice_offset + predictor.context_index)
                    .unwrap_or(&INITIAL_HASHES),
            });
            visit(index, predictor, contexts);
        }
    }

    /// Calls `on_observation` with each observation that `note` adds to one model, and the index of
    /// its predictor. Then advances `hashes` past `note`.
    ///
    /// `memory` is [`LONG_TERM`](crate::memory_mode::LONG_TERM) or [`SHORT_TERM`].
    #[inline]
    pub fn observe_note(
        &self,
        history: &MelodyHistory,
        hashes: &mut ContextHashes,
        note: &Event,
        memory: usize,
        mut on_observation: impl FnMut(usize, Observation),
    ) {
        let observed_values = self.observed_terms.measure_note(note, history);
        if self.uses_memory(memory) {
            self.visit_contexts(history, hashes, note, |index, predictor, contexts| {
                if let Some(contexts) = contexts
                    && let Some(outcome) = observed_values.compute_symbol(&predictor.outcome_terms)
                {
                    let value = hash_outcome(outcome);
                    for &order in &predictor.orders[memory] {
                        let context = contexts.hash_context(order);
                        on_observation(index, Observation::new(context, value));
                    }
                }
            });
        }
        self.advance_hashes(hashes, note, &observed_values);
    }

    /// Returns whether any predictor has an order in the model at index `memory`.
    fn uses_memory(&self, memory: usize) -> bool {
        self.predictors.iter().any(|predictor| !predictor.orders[memory].is_empty())
    }

    /// Appends the value of each context viewpoint that is defined at `note` to its hashes.
    fn advance_hashes(&self, hashes: &mut ContextHashes, note: &Event, values: &TermValues) {
        let voice_offset = self.voice_offset(note);
        let required_length = voice_offset + self.context_viewpoints.len();
        hashes.resize(hashes.len().max(required_length), INITIAL_HASHES);
        for (context, suffix_hashes) in
            self.context_viewpoints.iter().zip(&mut hashes[voice_offset..])
        {
            let Some(symbol) = values.compute_symbol(&context.terms) else { continue };
            for order in (0..context.max_order.min(MAX_ORDER)).rev() {
                suffix_hashes[order + 1] =
                    hash_to_u32(hash_pair(symbol, suffix_hashes[order].into()));
            }
        }
    }

    /// Returns the index in [`ContextHashes`] of the first context viewpoint of the voice of `note`.
    fn voice_offset(&self, note: &Event) -> usize {
        usize::from(note.voice) * self.context_viewpoints.len()
    }
}

/// Returns whether `viewpoint` has no thread and only short-range features.
fn is_short_range(viewpoint: &Viewpoint) -> bool {
    viewpoint
        .iter_dependencies()
        .all(|dependency| dependency.thread_test.is_none() && dependency.lookback.is_short_range())
}

/// Reduces the symbol of an outcome to the 16-bit value that is counted.
///
/// Nearby integers map to nearby values. They therefore never collide, and a table indexed by value
/// stays in the cache.
pub fn hash_outcome(symbol: Symbol) -> u16 {
    (symbol as u16).wrapping_add(((symbol >> 16) as u16).wrapping_mul(0x9E37))
}

/// Reduces `symbol` to 32 bits by Fibonacci hashing.
fn hash_to_u32(symbol: Symbol) -> u32 {
    (symbol.wrapping_mul(FIBONACCI_MULTIPLIER) >> 32) as u32
}
