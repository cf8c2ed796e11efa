//! A note together with its metrical position, key and chord.

use bob_music::{Beats, Chord, Key, Meter, Note, Pitch, PitchClassSet};

/// One note of a [`Melody`](crate::Melody), with every attribute that a viewpoint can measure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Event {
    /// The start time, measured from the start of the piece.
    pub onset: Beats,
    /// The notated duration.
    pub duration: Beats,
    /// The MIDI pitch.
    pub pitch: Pitch,
    /// The voice number: 0 for the top voice, 1 for the bass, and 2 onwards for the inner voices
    /// from the top down.
    pub voice: u8,
    /// Whether the note is the first of a phrase in its voice.
    pub starts_phrase: bool,
    /// Whether the note is the last of a phrase in its voice.
    pub ends_phrase: bool,
    /// The notation from which `starts_phrase` and `ends_phrase` were derived.
    pub marks: PhraseMarks,
    /// The key at the onset.
    pub key: Key,
    /// The meter at the onset.
    pub meter: Meter,
    /// The number of full bars before the note's bar. A pickup is bar -1.
    pub bar: i32,
    /// The time from the bar's downbeat to the onset.
    pub offset_in_bar: Beats,
    /// The chord at the onset, or `None` if the chart has none there.
    pub chord: Option<EventChord>,
}

impl Event {
    /// Returns the time at which the note ends.
    pub fn end(&self) -> Beats {
        self.onset + self.duration
    }

    /// Computes the time since the onset of `previous`, or since the downbeat if `previous` is `None`.
    pub fn compute_inter_onset(&self, previous: Option<&Self>) -> Beats {
        previous.map_or(self.offset_in_bar, |previous| self.onset - previous.onset)
    }
}

/// The slur ends and the fermata of a note, which determine the phrase boundaries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PhraseMarks {
    opens_slur: bool,
    closes_slur: bool,
    has_fermata: bool,
}

impl PhraseMarks {
    /// Reads the marks of `note`.
    pub(crate) fn from_note(note: &Note) -> Self {
        Self {
            opens_slur: note.starts_phrase,
            closes_slur: note.ends_phrase,
            has_fermata: note.fermata,
        }
    }

    /// Returns whether the marks end a phrase. Both the end of a slur and a fermata do.
    pub(crate) fn is_phrase_end(self) -> bool {
        self.closes_slur || self.has_fermata
    }

    /// Returns `note` with its marks replaced by these.
    pub(crate) fn apply_to_note(self, note: Note) -> Note {
        Note {
            starts_phrase: self.opens_slur,
            ends_phrase: self.closes_slur,
            fermata: self.has_fermata,
            ..note
        }
    }
}

/// A chord reduced to the attributes that the models use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EventChord {
    /// The pitch class of the root.
    pub root: u8,
    /// The root, third, fifth and seventh, in semitones above the root.
    pub degrees: PitchClassSet,
}

impl From<&Chord> for EventChord {
    fn from(chord: &Chord) -> Self {
        Self { root: chord.root.pitch_class(), degrees: chord.chord_degrees() }
    }
}
