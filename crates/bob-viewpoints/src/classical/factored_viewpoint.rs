//! A viewpoint factored into the terms that predict a target and those that are marginalised.

use bob_music::Beats;

use super::candidate_symbols::{CandidateSymbols, pack_halves, to_low_half};
use crate::alphabet::Candidates;
use crate::event::Event;
use crate::history::MelodyHistory;
use crate::melody::Melody;
use crate::symbol::{Symbol, UNDEFINED_SYMBOL, hash_pair};
use crate::target::Target;
use crate::viewpoint::{TermGroup, Viewpoint};
use crate::vocabulary::Vocabulary;

/// The note to predict, with its candidates and its context.
pub(crate) struct NoteQuery<'a> {
    pub history: &'a MelodyHistory,
    pub note: &'a Event,
    pub candidates: &'a Candidates<'a>,
    /// Supplies the bars and chords.
    pub melody: &'a Melody,
}

/// A viewpoint whose terms are divided according to one target.
#[derive(Debug, Clone)]
pub(super) struct FactoredViewpoint {
    /// The terms that measure the target.
    predicted: Viewpoint,
    /// The other terms, grouped by the attribute that they measure.
    marginalised: Vec<TermGroup>,
}

impl FactoredViewpoint {
    /// Factors `viewpoint` for predicting `target`.
    pub fn new(viewpoint: &Viewpoint, target: Target) -> Self {
        let mut groups = viewpoint.group_by_target();
        let predicted = match groups.iter().position(|group| group.target == Some(target)) {
            Some(index) => groups.remove(index).viewpoint,
            None => Viewpoint::default(),
        };
        Self { predicted, marginalised: groups }
    }

    /// Computes the symbol of `note`, or returns `None` if the viewpoint is undefined for it.
    pub fn compute_symbol(&self, note: &Event, history: &MelodyHistory) -> Option<Symbol> {
        let mut marginalised = 0;
        for group in &self.marginalised {
            let group_symbol = group.viewpoint.compute_symbol(note, history)?;
            marginalised = to_low_half(hash_pair(marginalised, group_symbol));
        }
        Some(pack_halves(marginalised, self.predicted.compute_symbol(note, history)?))
    }

    /// Sets `symbols` to every symbol that the queried note could have. Returns `false`, and leaves
    /// `symbols` unspecified, if the viewpoint is undefined at that note.
    pub fn fill_candidate_symbols(
        &self,
        query: &NoteQuery,
        vocabulary: &Vocabulary,
        symbols: &mut CandidateSymbols,
    ) -> bool {
        let CandidateSymbols { predicted, marginalised, half_buffer: halves } = symbols;
        if !self.predicted.compute_candidate_symbols(query.candidates, query.history, halves) {
            return false;
        }
        for half in halves.iter_mut() {
            *half = to_low_half(*half);
        }
        predicted.group_candidates(halves);

        // The marginalised halves are the Cartesian product of the groups' possible symbols.
        halves.clear();
        halves.push(0);
        for group in &self.marginalised {
            let Some(group_symbols) = query.enumerate_symbols(group, vocabulary) else {
                return false;
            };
            let extend_half = |&half: &Symbol| {
                group_symbols.iter().map(move |&symbol| to_low_half(hash_pair(half, symbol)))
            };
            *halves = halves.iter().flat_map(extend_half).collect();
        }
        marginalised.group_candidates(halves);
        true
    }
}

impl NoteQuery<'_> {
    /// Returns the distinct symbols that `group` takes as its attribute varies over `vocabulary`, or
    /// `None` if it is undefined for every value.
    fn enumerate_symbols(&self, group: &TermGroup, vocabulary: &Vocabulary) -> Option<Vec<Symbol>> {
        // With the actual note, whether a thread is defined could leak the note's onset.
        let note = self.candidates.placeholder_note();
        let previous = self.history.find_previous_note(self.note);
        let variants = match (group.target, previous) {
            (None, _) => Candidates::Notes(vocabulary.given_attribute_examples.clone()),
            // IDyOM treats the first onset as given.
            (Some(Target::Onset), None) => Candidates::Notes(vec![*self.note]),
            (Some(target), _) => {
                vocabulary.alphabet(target).build_candidates(note, previous, self.melody)
            }
        };
        let mut symbols = Vec::new();
        if !group.viewpoint.compute_candidate_symbols(&variants, self.history, &mut symbols) {
            return None;
        }
        // Only the first note of a voice can have an inter-onset interval of zero.
        if group.target == Some(Target::Onset)
            && let Some(previous) = previous
            && let Candidates::Notes(notes) = &variants
        {
            let simultaneous_count =
                notes.partition_point(|note| note.onset - previous.onset == Beats::ZERO);
            symbols.drain(..simultaneous_count);
        }
        symbols.retain(|&symbol| symbol != UNDEFINED_SYMBOL);
        symbols.sort_unstable();
        symbols.dedup();
        if symbols.is_empty() { None } else { Some(symbols) }
    }
}
