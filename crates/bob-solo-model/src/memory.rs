//! The state that adapts the model to one player.

use bob_music::{Pitch, PitchClassSet, PlayedNote};

use crate::attribute::NoteAttribute;
use crate::count_contexts::compute_observations;
use crate::harmonic_context::HarmonicContext;
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;

/// A limited scale has at most this many pitch classes, and is detected from at least this many
/// notes.
const MAX_LIMITED_SCALE_SIZE: usize = 7;
const MIN_SCALE_NOTE_COUNT: usize = 4;

/// One player's recent notes, long-term counts and moving averages.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlayerMemory {
    pub(crate) history: NoteHistory,
    pitch_range: Option<[Pitch; 2]>,
    /// The last observed note, whose inter-onset interval is not yet known.
    pub(crate) pending_note: Option<PlayedNote>,
}

impl PlayerMemory {
    /// Records `note` as the next note of a monophonic line.
    pub fn observe_note(&mut self, note: &PlayedNote, context: &HarmonicContext) {
        self.observe_note_with_callback(note, context, |_, _| {});
    }

    /// Records `note`, which completes the previous note unless both fall on the same tick.
    ///
    /// `on_completed` receives the completed note and the history that preceded it.
    pub(crate) fn observe_note_with_callback(
        &mut self,
        note: &PlayedNote,
        context: &HarmonicContext,
        mut on_completed: impl FnMut(&NoteHistory, &NoteEvent),
    ) {
        let [lowest, highest] = self.pitch_range.unwrap_or([note.pitch; 2]);
        self.pitch_range = Some([lowest.min(note.pitch), highest.max(note.pitch)]);
        let Some(previous) = self.pending_note.replace(*note) else { return };
        let ticks = context.beat_to_tick(note.onset) - context.beat_to_tick(previous.onset);
        if ticks > 0 {
            let beats = note.onset - previous.onset;
            let completed = NoteEvent::from_played_note(&previous, ticks, beats, context);
            on_completed(&self.history, &completed);
            self.push_note(completed, context);
            self.history.evict_old_notes();
        }
    }

    /// Returns the lowest and highest observed pitch, or `None` if no note has been observed.
    pub fn pitch_range(&self) -> Option<[Pitch; 2]> {
        self.pitch_range
    }

    /// Returns the pitch classes of the recent notes, or `None` if there are more than seven pitch
    /// classes or fewer than four notes.
    pub fn detect_limited_scale(&self) -> Option<PitchClassSet> {
        let notes = &self.history.recent_notes;
        let scale: PitchClassSet = notes.iter().map(|note| note.pitch).collect();
        let is_limited = scale.iter().count() <= MAX_LIMITED_SCALE_SIZE;
        (notes.len() >= MIN_SCALE_NOTE_COUNT && is_limited).then_some(scale)
    }

    /// Discards the last note. Call it when the jam interrupts the player, so that the following
    /// rest is not learned as part of their style.
    pub fn discard_pending_note(&mut self) {
        self.pending_note = None;
    }

    /// Invalidates the onset times of all stored notes. Call it between two solos.
    pub fn reset_timing(&mut self) {
        for note in &mut self.history.recent_notes {
            note.onset_tick = i64::MIN;
        }
        self.discard_pending_note();
    }

    /// Appends a complete `note` to the history, with its value in every count context.
    pub(crate) fn push_note(&mut self, mut note: NoteEvent, context: &HarmonicContext) {
        note.observations = NoteAttribute::ALL
            .map(|attribute| compute_observations(attribute, &self.history, &note, context));
        self.history.push_note(note);
    }
}
