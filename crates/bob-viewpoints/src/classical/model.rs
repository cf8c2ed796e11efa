//! One PPM model for each viewpoint and memory, merged by entropy weighting.

use rayon::prelude::*;

use super::candidate_symbols::CandidateSymbols;
use super::config::ClassicalConfig;
use super::factored_viewpoint::{FactoredViewpoint, NoteQuery};
use super::ppm::{Ppm, PpmEstimate};
use super::suffix_automaton::{SuffixAutomaton, SuffixCursor};
use crate::distribution::Distribution;
use crate::event::Event;
use crate::history::MelodyHistory;
use crate::melody::Melody;
use crate::memory_mode::{LONG_TERM, MemoryMode, SHORT_TERM};
use crate::symbol::{Symbol, hash_pair};
use crate::target::Target;
use crate::training::{ProgressCallback, count_notes};
use crate::viewpoint::Viewpoint;
use crate::vocabulary::Vocabulary;

/// The long-term models of the viewpoints that predict one target.
#[derive(Debug, Clone)]
pub(crate) struct ClassicalModel {
    config: ClassicalConfig,
    memory: MemoryMode,
    vocabulary: Vocabulary,
    /// The history before the first note of a melody.
    empty_history: MelodyHistory,
    viewpoints: Vec<FactoredViewpoint>,
    /// The counts of the corpus, for each viewpoint.
    long_term: Vec<SuffixAutomaton>,
}

/// The state of one viewpoint after a prefix of a melody.
#[derive(Debug, Clone, Default)]
pub(crate) struct ViewpointState {
    long_term_cursor: SuffixCursor,
    short_term_cursor: SuffixCursor,
    /// The counts of the prefix, or `None` if there is no short-term model.
    short_term: Option<SuffixAutomaton>,
}

/// Scratch buffers for [`ClassicalModel::predict_note`].
#[derive(Debug, Default)]
pub(crate) struct ClassicalBuffers {
    viewpoint: ViewpointBuffers,
    /// The distribution of each defined viewpoint, indexed first by [`LONG_TERM`] or [`SHORT_TERM`].
    viewpoint_distributions: [Vec<Distribution>; 2],
    /// The merged distributions of the long-term and short-term models.
    memory_distributions: [Distribution; 2],
}

/// Scratch buffers for estimating the distribution of one viewpoint.
#[derive(Debug, Default)]
struct ViewpointBuffers {
    symbols: CandidateSymbols,
    estimate: PpmEstimate,
    candidate_weights: Vec<f32>,
}

impl ClassicalModel {
    /// Creates a model of `target` that has counted nothing.
    pub fn new(
        config: ClassicalConfig,
        memory: MemoryMode,
        target: Target,
        viewpoints: &[Viewpoint],
        vocabulary: &Vocabulary,
    ) -> Self {
        let dependencies = viewpoints.iter().flat_map(Viewpoint::iter_dependencies);
        Self {
            config,
            memory,
            vocabulary: vocabulary.clone(),
            empty_history: MelodyHistory::new(dependencies),
            viewpoints: viewpoints
                .iter()
                .map(|viewpoint| FactoredViewpoint::new(viewpoint, target))
                .collect(),
            long_term: vec![SuffixAutomaton::default(); viewpoints.len()],
        }
    }

    /// Adds `melodies` to the long-term models, if the memory mode has any.
    pub fn learn_melodies(&mut self, melodies: &[&Melody], progress: ProgressCallback) {
        if !self.memory.has_long_term() {
            return;
        }
        self.long_term.par_iter_mut().zip(&self.viewpoints).for_each(|(automaton, viewpoint)| {
            automaton.reserve_symbols(count_notes(melodies));
            for melody in melodies {
                let mut history = self.empty_history.clone();
                automaton.learn_sequence(melody.notes.iter().filter_map(|note| {
                    let symbol = viewpoint.compute_symbol(note, &history);
                    history.push_note(note);
                    symbol
                }));
                progress(melody.notes.len() / self.viewpoints.len());
            }
        });
    }

    /// Creates the history before the first note of a melody.
    pub fn create_history(&self) -> MelodyHistory {
        self.empty_history.clone()
    }

    /// Creates the state of each viewpoint before the first note of a melody.
    pub fn create_states(&self) -> Vec<ViewpointState> {
        let short_term = self.memory.has_short_term().then(SuffixAutomaton::default);
        vec![ViewpointState { short_term, ..ViewpointState::default() }; self.viewpoints.len()]
    }

    /// Writes the distribution over the candidates of `query` to `result`. It is uniform if no
    /// viewpoint is defined at the note.
    pub fn predict_note(
        &self,
        query: &NoteQuery,
        states: &[ViewpointState],
        buffers: &mut ClassicalBuffers,
        result: &mut Distribution,
    ) {
        let ClassicalBuffers { viewpoint: scratch, viewpoint_distributions, memory_distributions } =
            buffers;
        for distributions in viewpoint_distributions.iter_mut() {
            distributions.resize_with(states.len(), Distribution::default);
        }
        let mut defined_count = 0;
        for ((viewpoint, long_term), state) in
            self.viewpoints.iter().zip(&self.long_term).zip(states)
        {
            if !viewpoint.fill_candidate_symbols(query, &self.vocabulary, &mut scratch.symbols) {
                continue;
            }
            if self.memory.has_long_term() {
                scratch.estimate_distribution(
                    &self.config.long_term,
                    long_term,
                    state.long_term_cursor,
                    &mut viewpoint_distributions[LONG_TERM][defined_count],
                );
            }
            if let Some(short_term) = &state.short_term {
                scratch.estimate_distribution(
                    &self.config.short_term,
                    short_term,
                    state.short_term_cursor,
                    &mut viewpoint_distributions[SHORT_TERM][defined_count],
                );
            }
            defined_count += 1;
        }
        if defined_count == 0 {
            result.set_weights(&vec![1.0; query.candidates.len()]);
            return;
        }
        let first_memory = if self.memory.has_long_term() { LONG_TERM } else { SHORT_TERM };
        let last_memory = if self.memory.has_short_term() { SHORT_TERM } else { LONG_TERM };
        for memory in first_memory..=last_memory {
            let components = &viewpoint_distributions[memory][..defined_count];
            memory_distributions[memory].set_geometric_mean(components, self.config.viewpoint_bias);
        }
        let components = &memory_distributions[first_memory..=last_memory];
        result.set_geometric_mean(components, self.config.memory_bias);
    }

    /// Advances `states` past `note`, without changing the long-term models.
    pub fn advance_states(
        &self,
        history: &MelodyHistory,
        states: &mut [ViewpointState],
        note: &Event,
    ) {
        for ((viewpoint, long_term), state) in
            self.viewpoints.iter().zip(&self.long_term).zip(states)
        {
            if let Some(symbol) = viewpoint.compute_symbol(note, history) {
                long_term.follow_symbol(&mut state.long_term_cursor, symbol);
                state.update_short_term(symbol);
            }
        }
    }

    /// Advances `states` past `note`, and adds it to the long-term models.
    pub fn learn_note(
        &mut self,
        history: &MelodyHistory,
        states: &mut [ViewpointState],
        note: &Event,
    ) {
        for ((viewpoint, long_term), state) in
            self.viewpoints.iter().zip(&mut self.long_term).zip(states)
        {
            if let Some(symbol) = viewpoint.compute_symbol(note, history) {
                long_term.learn_symbol(&mut state.long_term_cursor, symbol);
                state.update_short_term(symbol);
            }
        }
    }

    /// Records the end of a melody whose notes were passed to [`Self::learn_note`].
    pub fn mark_melody_end(&mut self, states: &[ViewpointState]) {
        for (long_term, state) in self.long_term.iter_mut().zip(states) {
            long_term.mark_end(state.long_term_cursor);
        }
    }

    /// Hashes the contexts of `states`, so that states with equal hashes give the same predictions.
    /// Returns `None` if there is a short-term model.
    pub fn hash_states(&self, states: &[ViewpointState]) -> Option<Symbol> {
        if self.memory.has_short_term() {
            return None;
        }
        let Ppm { order_bound, update_exclusion, .. } = self.config.long_term;
        // Update exclusion depends on whether a context longer than the bound exists.
        let max_order =
            order_bound.map_or(u32::MAX, |bound| bound.saturating_add(update_exclusion.into()));
        let contexts = self.long_term.iter().zip(states).map(|(long_term, state)| {
            long_term.truncate_context(state.long_term_cursor.context, max_order).to_symbol()
        });
        Some(contexts.fold(0, hash_pair))
    }
}

impl ViewpointState {
    /// Adds `symbol` to the short-term model, if there is one.
    fn update_short_term(&mut self, symbol: Symbol) {
        if let Some(short_term) = &mut self.short_term {
            short_term.learn_symbol(&mut self.short_term_cursor, symbol);
        }
    }
}

impl ViewpointBuffers {
    /// Writes the distribution over the candidates to `result`, given the context of `cursor` in
    /// `automaton`. A symbol's probability is divided equally among the candidates that have it.
    fn estimate_distribution(
        &mut self,
        ppm: &Ppm,
        automaton: &SuffixAutomaton,
        cursor: SuffixCursor,
        result: &mut Distribution,
    ) {
        ppm.estimate_weights(automaton, cursor.context, &self.symbols, &mut self.estimate);
        let class_weights = &self.estimate.weights;
        let classes = &self.symbols.predicted;
        // If every candidate has a distinct symbol, the classes are the candidates.
        if class_weights.len() == classes.candidate_classes.len() {
            result.set_weights(class_weights);
            return;
        }
        self.candidate_weights.clear();
        self.candidate_weights.extend(
            classes
                .candidate_classes
                .iter()
                .map(|&class| class_weights[class as usize] / classes.class_sizes[class as usize]),
        );
        result.set_weights(&self.candidate_weights);
    }
}
