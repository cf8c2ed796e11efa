//! Prediction by the learned method: retrieving the counts for a note and mixing them.

use super::count_table::{CountTable, ValueCount};
use super::layout::{ContextHashes, InputLayout, hash_outcome};
use super::mixer::{Mixer, MixerBuffers};
use super::mixer_inputs::{ClassTable, MixerInputs};
use super::short_term::ShortTermCounts;
use crate::alphabet::Candidates;
use crate::distribution::Distribution;
use crate::event::Event;
use crate::history::MelodyHistory;
use crate::memory_mode::{LONG_TERM, SHORT_TERM};
use crate::symbol::Symbol;
use crate::training::MixerWeights;

/// The MIDI pitch at which the prior of a voice's first note peaks.
const FIRST_NOTE_PRIOR_PITCH: u8 = 66;

/// The change in the prior score of a first note for each semitone from [`FIRST_NOTE_PRIOR_PITCH`].
const FIRST_NOTE_PRIOR_SLOPE: f32 = -0.1;

/// The change in the prior score of any later note for each semitone from the previous pitch.
const INTERVAL_PRIOR_SLOPE: f32 = -0.25;

/// The distance beyond which the prior score is constant.
const MAX_PRIOR_SEMITONES: u8 = 36;

/// The long-term counts and the mixer of one target.
#[derive(Debug, Clone)]
pub(crate) struct MixtureModel {
    pub(super) layout: InputLayout,
    /// The counts of the corpus, for each predictor.
    pub(super) long_term: Vec<CountTable>,
    pub(super) mixer: Mixer,
}

/// The state of a [`MixtureModel`] after a prefix of a melody. The default precedes the first note.
#[derive(Debug, Clone, Default)]
pub(crate) struct MixtureState {
    hashes: ContextHashes,
    short_term: ShortTermCounts,
}

/// Scratch buffers for [`MixtureModel::predict_note`].
#[derive(Debug, Default)]
pub(crate) struct MixtureBuffers {
    symbols: Vec<Symbol>,
    class_table: ClassTable,
    /// The context of each input, or `None` where its predictor's condition is undefined.
    contexts: Vec<Option<u32>>,
    pub(super) inputs: MixerInputs,
    mixer: MixerBuffers,
}

impl MixtureModel {
    /// Returns a copy of the mixer's weights, with the fingerprint of the layout.
    pub fn export_weights(&self) -> MixerWeights {
        MixerWeights {
            fingerprint: self.layout.compute_fingerprint(),
            values: self.mixer.as_weights().to_vec(),
        }
    }

    /// Creates the history before the first note of a melody.
    pub fn create_history(&self) -> MelodyHistory {
        self.layout.create_history()
    }

    /// Writes the distribution over the `candidates` for `note` to `result`.
    pub fn predict_note(
        &self,
        history: &MelodyHistory,
        state: &MixtureState,
        note: &Event,
        candidates: &Candidates,
        buffers: &mut MixtureBuffers,
        result: &mut Distribution,
    ) {
        self.collect_inputs(history, state, note, candidates, buffers);
        self.mixer.compute_distribution(&buffers.inputs, &mut buffers.mixer, result);
    }

    /// Advances `state` past `note`, and adds `note` to the short-term counts.
    pub fn advance_state(&self, history: &MelodyHistory, state: &mut MixtureState, note: &Event) {
        let mut observations = Vec::with_capacity(self.layout.input_count());
        self.layout.observe_note(history, &mut state.hashes, note, SHORT_TERM, |_, observation| {
            observations.push(observation);
        });
        state.short_term.add_observations(&observations);
    }

    /// Hashes the contexts of `state`, or returns `None` if there is a short-term model.
    pub fn hash_state(&self, state: &MixtureState) -> Option<Symbol> {
        self.layout.hash_state(&state.hashes)
    }

    /// Looks up the counts of every input for `note`, and stores them in `buffers.inputs`.
    pub(super) fn collect_inputs(
        &self,
        history: &MelodyHistory,
        state: &MixtureState,
        note: &Event,
        candidates: &Candidates,
        buffers: &mut MixtureBuffers,
    ) {
        let MixtureBuffers { symbols, class_table, contexts, inputs, .. } = buffers;
        inputs.clear();
        inputs.has_chord = candidates.placeholder_note().chord.is_some();
        let previous = history.find_previous_note(note);
        compute_prior_scores(candidates, previous, &mut inputs.prior_scores);
        self.prefetch_contexts(history, state, note, contexts);

        let mut input_range = 0..0;
        let mut current_outcome = None;
        let mut is_outcome_defined = false;
        for (predictor, long_term) in self.layout.predictors.iter().zip(&self.long_term) {
            // The predictors are sorted by outcome, so each outcome is added only once.
            if current_outcome != Some(predictor.outcome_index) {
                current_outcome = Some(predictor.outcome_index);
                let outcome = &self.layout.outcomes[predictor.outcome_index];
                is_outcome_defined = outcome
                    .compute_candidate_symbols(candidates, history, symbols)
                    && inputs.add_outcome(symbols.iter().copied().map(hash_outcome), class_table);
            }
            for (memory, orders) in predictor.orders.iter().enumerate() {
                input_range = input_range.end..input_range.end + orders.len();
                if !is_outcome_defined {
                    continue;
                }
                let own_contexts = &contexts[input_range.clone()];
                inputs.lookup_counts[memory] += own_contexts.iter().flatten().count() as u16;
                let mut has_match = false;
                for (input_index, &context) in input_range.clone().zip(own_contexts) {
                    let Some(context) = context else { continue };
                    let add_input = |entries: &[ValueCount]| {
                        inputs.add_input(input_index, memory == SHORT_TERM, entries, class_table)
                    };
                    let is_match = match memory {
                        LONG_TERM => long_term.read_entries(context, add_input),
                        _ => state.short_term.read_entries(context, add_input),
                    };
                    // If a context has not occurred, no longer one has.
                    if !is_match {
                        break;
                    }
                    has_match = true;
                }
                if has_match {
                    inputs.mark_longest_match();
                }
            }
        }
    }

    /// Replaces `contexts` with the context of each input at `note`, and prefetches their counts.
    #[inline]
    fn prefetch_contexts(
        &self,
        history: &MelodyHistory,
        state: &MixtureState,
        note: &Event,
        contexts: &mut Vec<Option<u32>>,
    ) {
        contexts.clear();
        self.layout.visit_contexts(
            history,
            &state.hashes,
            note,
            |index, predictor, own_contexts| {
                let tables = [&self.long_term[index], state.short_term.base_table()];
                for (orders, table) in predictor.orders.iter().zip(tables) {
                    for &order in orders {
                        let context = own_contexts.map(|contexts| contexts.hash_context(order));
                        table.prefetch_slot(context.unwrap_or(0));
                        contexts.push(context);
                    }
                }
            },
        );
        let mut first_input = 0;
        for (predictor, table) in self.layout.predictors.iter().zip(&self.long_term) {
            let [long_term_count, short_term_count] = predictor.orders.each_ref().map(Vec::len);
            for &context in contexts[first_input..][..long_term_count].iter().flatten() {
                table.prefetch_list(context);
            }
            first_input += long_term_count + short_term_count;
        }
    }
}

/// Fills the empty vector `scores` with the prior score of each candidate. The prior favours small
/// intervals from `previous`, and is uniform for the targets other than pitch.
fn compute_prior_scores(candidates: &Candidates, previous: Option<&Event>, scores: &mut Vec<f32>) {
    let Candidates::Pitches(_, pitches) = candidates else {
        scores.resize(candidates.len(), 0.0);
        return;
    };
    let (centre, slope) = match previous {
        Some(previous) => (previous.pitch, INTERVAL_PRIOR_SLOPE),
        None => (FIRST_NOTE_PRIOR_PITCH, FIRST_NOTE_PRIOR_SLOPE),
    };
    scores.extend(
        pitches
            .iter()
            .map(|pitch| slope * f32::from(pitch.abs_diff(centre).min(MAX_PRIOR_SEMITONES))),
    );
}
