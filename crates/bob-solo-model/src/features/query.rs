//! The arguments of feature extraction.

use crate::attribute::NoteAttribute;
use crate::harmonic_context::HarmonicContext;
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;

/// One attribute to predict, and everything that it is conditioned on.
#[derive(Clone, Copy)]
pub struct FeatureQuery<'a> {
    pub attribute: NoteAttribute,
    /// The notes before `note`.
    pub history: &'a NoteHistory,
    /// The note to predict. Its onset and the attributes that precede `attribute` must be set.
    pub note: &'a NoteEvent,
    pub context: &'a HarmonicContext,
}
