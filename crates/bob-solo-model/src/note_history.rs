//! The data that features are computed from: recent notes, long-term counts and moving averages.

use std::collections::HashMap;
use std::sync::Arc;

use crate::averages::MovingAverages;
use crate::note_event::NoteEvent;
use crate::ticks::compute_beat_phase;

/// The number of notes that are kept whole. Older notes are kept only as counts.
pub const RECENT_NOTE_COUNT: usize = 56;
/// The time constants of the short-term and long-term averages, in notes.
const SHORT_TERM_NOTE_COUNT: u32 = 24;
const LONG_TERM_NOTE_COUNT: u32 = 300;

/// The number of occurrences of each value below 128.
pub type ValueCounts = [u16; 128];

/// The notes that precede the one being predicted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NoteHistory {
    /// The latest notes, oldest first. Sampled notes may extend it past [`RECENT_NOTE_COUNT`].
    pub recent_notes: Vec<NoteEvent>,
    /// The counts of older notes, by context hash. They are shared, so that a clone is cheap.
    long_term_counts: Arc<HashMap<u32, ValueCounts>>,
    /// The averages over the last few bars.
    pub short_term: MovingAverages,
    /// The averages over many bars.
    pub long_term: MovingAverages,
    /// The number of notes ever pushed.
    pub total_note_count: u32,
}

impl NoteHistory {
    /// Appends `note`, whose `observations` are already set, and updates the averages.
    #[inline]
    pub fn push_note(&mut self, mut note: NoteEvent) {
        note.beat_phase = compute_beat_phase(note.onset_tick);
        let previous_note = self.recent_notes.last().unwrap_or(&note);
        self.total_note_count += 1;
        for (averages, time_constant) in [
            (&mut self.short_term, SHORT_TERM_NOTE_COUNT),
            (&mut self.long_term, LONG_TERM_NOTE_COUNT),
        ] {
            if self.total_note_count == 1 {
                averages.pitch = note.pitch.into();
                averages.velocity = note.velocity;
            }
            let rate = 1.0 / self.total_note_count.saturating_add(2).min(time_constant) as f32;
            averages.update_from_note(&note, previous_note, rate);
        }
        self.recent_notes.push(note);
    }

    /// Moves all but the last [`RECENT_NOTE_COUNT`] notes into the long-term counts.
    pub fn evict_old_notes(&mut self) {
        let excess_count = self.recent_notes.len().saturating_sub(RECENT_NOTE_COUNT);
        for note in self.recent_notes.drain(..excess_count) {
            let long_term_counts = Arc::make_mut(&mut self.long_term_counts);
            for &(context_hash, value) in note.observations.as_flattened() {
                if context_hash != 0 {
                    let counts = long_term_counts.entry(context_hash).or_insert([0; _]);
                    let count = &mut counts[usize::from(value)];
                    *count = count.saturating_add(1);
                }
            }
        }
    }

    /// Returns the counts of evicted notes in a context, which are all zero for an unseen context.
    pub fn get_long_term_counts(&self, context_hash: u32) -> &ValueCounts {
        self.long_term_counts.get(&context_hash).unwrap_or(&[0; _])
    }

    /// Returns the last [`RECENT_NOTE_COUNT`] notes, or all of them if there are fewer.
    pub fn recent_window(&self) -> &[NoteEvent] {
        &self.recent_notes[self.recent_notes.len().saturating_sub(RECENT_NOTE_COUNT)..]
    }

    /// Returns the note `lag` notes ago, where the last note has lag 1, or `None` if there is none.
    pub fn get_note(&self, lag: usize) -> Option<&NoteEvent> {
        self.recent_notes.get(self.recent_notes.len().checked_sub(lag)?)
    }

    /// Returns the signed semitones that led to the note at `lag`, or `None` if no note precedes
    /// it.
    pub fn compute_interval(&self, lag: usize) -> Option<i64> {
        Some(i64::from(self.get_note(lag)?.pitch) - i64::from(self.get_note(lag + 1)?.pitch))
    }

    /// Returns the pitch of the last note, or the short-term mean pitch if there are no notes.
    pub fn last_pitch(&self) -> i64 {
        self.get_note(1).map_or(self.short_term.pitch as i64, |note| note.pitch.into())
    }
}
