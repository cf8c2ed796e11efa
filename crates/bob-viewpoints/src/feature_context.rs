//! The information about earlier notes that is available to a feature.

use std::collections::VecDeque;
use std::ops::Deref;

use bob_music::{Beats, Pitch};

use crate::event::Event;
use crate::slice::VerticalSlice;
use crate::symbol::{Symbol, hash_pair};

/// The earlier pitches that a feature depends on. The short-range dependencies are declared first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookback {
    /// No earlier pitch.
    None,
    /// The previous note.
    PreviousNote,
    /// The previous two notes.
    PreviousTwoNotes,
    /// The first note.
    FirstNote,
    /// The latest two notes of every voice.
    OtherVoices,
    /// The latest note on a downbeat.
    Downbeat,
    /// The first note of the phrase.
    PhraseStart,
    /// The lowest and highest notes so far.
    PitchRange,
    /// Every note of the last several bars.
    RecentBars,
}

impl Lookback {
    /// Returns whether changing one note, other than the first, affects only the next few notes.
    pub fn is_short_range(self) -> bool {
        self <= Self::OtherVoices
    }
}

/// The most recent notes of one voice or thread, and a summary of the earlier ones.
#[derive(Debug, Clone, Default)]
pub struct NoteHistory {
    /// The retained notes, oldest first.
    recent_notes: VecDeque<Event>,
    pub first_note: Option<Event>,
    /// The pitch of the latest note that started on a downbeat.
    pub downbeat_pitch: Option<Pitch>,
    /// The first note of the latest phrase.
    pub phrase_start: Option<Event>,
    /// The number of phrases that have started.
    pub phrase_count: u32,
    pub lowest_pitch: Option<Pitch>,
    pub highest_pitch: Option<Pitch>,
}

/// The history of a voice that has had no notes.
pub static EMPTY_HISTORY: NoteHistory = NoteHistory {
    recent_notes: VecDeque::new(),
    first_note: None,
    downbeat_pitch: None,
    phrase_start: None,
    phrase_count: 0,
    lowest_pitch: None,
    highest_pitch: None,
};

impl NoteHistory {
    /// Returns the latest note, or `None` if there has been none.
    pub fn previous_note(&self) -> Option<&Event> {
        self.recent_notes.back()
    }

    /// Returns the note before [`Self::previous_note`], or `None` if there have been fewer than two.
    pub fn second_previous_note(&self) -> Option<&Event> {
        self.recent_notes.get(self.recent_notes.len().checked_sub(2)?)
    }

    /// Returns the latest retained note whose onset is at or before `time`, or `None` if there is
    /// none. A feature that calls this must declare [`Lookback::RecentBars`].
    pub fn find_note_at(&self, time: Beats) -> Option<&Event> {
        let started_count = self.recent_notes.partition_point(|note| note.onset <= time);
        self.recent_notes.get(started_count.checked_sub(1)?)
    }

    /// Appends `note`, and discards the notes that are not needed to look back `retained_bar_count`
    /// bars. The latest two notes are always retained.
    pub fn push_note(&mut self, note: &Event, retained_bar_count: i64) {
        let cutoff = if retained_bar_count > 0 {
            note.onset - note.meter.length() * retained_bar_count
        } else {
            note.onset
        };
        while self.recent_notes.get(1).is_some_and(|next| next.onset <= cutoff) {
            self.recent_notes.pop_front();
        }
        self.recent_notes.push_back(*note);
        self.first_note.get_or_insert(*note);
        if note.offset_in_bar == Beats::ZERO {
            self.downbeat_pitch = Some(note.pitch);
        }
        if note.starts_phrase {
            self.phrase_start = Some(*note);
            self.phrase_count += 1;
        }
        self.lowest_pitch =
            Some(self.lowest_pitch.map_or(note.pitch, |lowest| lowest.min(note.pitch)));
        self.highest_pitch = self.highest_pitch.max(Some(note.pitch));
    }

    /// Hashes the pitches in this history that `lookback` refers to.
    pub fn hash_pitches(&self, lookback: Lookback) -> Symbol {
        let to_pitch = |note: Option<&Event>| note.map(|note| note.pitch);
        let pitches = match lookback {
            Lookback::None | Lookback::OtherVoices => [None, None],
            Lookback::PreviousNote => [to_pitch(self.previous_note()), None],
            Lookback::PreviousTwoNotes => {
                [to_pitch(self.previous_note()), to_pitch(self.second_previous_note())]
            }
            Lookback::FirstNote => [to_pitch(self.first_note.as_ref()), None],
            Lookback::Downbeat => [self.downbeat_pitch, None],
            Lookback::PhraseStart => [to_pitch(self.phrase_start.as_ref()), None],
            Lookback::PitchRange => [self.lowest_pitch, self.highest_pitch],
            Lookback::RecentBars => {
                return self.recent_notes.iter().map(|note| note.pitch.into()).fold(0, hash_pair);
            }
        };
        pitches.into_iter().flatten().map(Symbol::from).fold(0, hash_pair)
    }
}

/// The input of a feature besides the note itself. It dereferences to `history`.
#[derive(Clone, Copy)]
pub struct FeatureContext<'a> {
    /// The earlier notes of the note's own voice or thread.
    pub history: &'a NoteHistory,
    /// The latest notes of all voices.
    pub slice: &'a VerticalSlice,
}

impl Deref for FeatureContext<'_> {
    type Target = NoteHistory;

    fn deref(&self) -> &NoteHistory {
        self.history
    }
}
