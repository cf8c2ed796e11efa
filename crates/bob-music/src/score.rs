//! Music as written, with exact times.

use crate::{Beats, Chart, Instrument, NoteName, Pitch, Role};

/// Limits the ties that [`merge_ties`] tracks at once, so that malformed input takes linear time.
const MAX_OPEN_TIES: usize = 128;
/// Limits the simultaneous notes that [`merge_ties`] searches for a unison, for the same reason.
const MAX_UNISON_SEARCH_NOTES: usize = 64;

/// A piece as it is written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Score {
    /// The bars, keys, chords and tempos.
    pub chart: Chart,
    /// One part for each staff or track. A chord chart has none.
    pub parts: Vec<Part<Note>>,
}

impl Score {
    /// Returns the time at which the last note ends, or zero if there are no notes.
    pub fn find_end_time(&self) -> Beats {
        self.parts.iter().flat_map(|part| &part.notes).map(Note::end).max().unwrap_or_default()
    }
}

/// One staff or track, with notes of type `N`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Part<N> {
    /// The name, which is empty if the source has none.
    pub name: String,
    /// The instrument that plays the part.
    pub instrument: Instrument,
    /// The notes in order of onset. They may overlap.
    pub notes: Vec<N>,
}

impl<N> Part<N> {
    /// Creates a part that has `notes`, and the name and default instrument of `role`.
    pub fn from_role(role: Role, notes: Vec<N>) -> Self {
        Self { name: role.name().to_owned(), instrument: role.default_instrument(), notes }
    }

    /// Creates a part that has `notes`, and the name and instrument of this part.
    pub fn with_notes<M>(&self, notes: Vec<M>) -> Part<M> {
        Part { name: self.name.clone(), instrument: self.instrument, notes }
    }
}

/// A written note. Tied note heads form a single note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Note {
    /// The time at which the note starts.
    pub onset: Beats,
    /// The total duration, including ties.
    pub duration: Beats,
    /// The MIDI note number, at sounding pitch.
    pub pitch: Pitch,
    /// The MIDI velocity.
    pub velocity: u8,
    /// The note's name at sounding pitch, if the source has one.
    pub spelling: Option<NoteName>,
    /// The index of the note's voice within its part.
    pub voice: u8,
    /// Whether the note has a fermata.
    pub fermata: bool,
    /// Whether the source marks the start of a phrase at this note.
    pub starts_phrase: bool,
    /// Whether the source marks the end of a phrase at this note.
    pub ends_phrase: bool,
    /// Whether a tie starts at this note and no written note continues it. A note may continue it
    /// once repeats are unfolded.
    pub open_tie: bool,
}

impl Note {
    /// The velocity of a note that has no dynamic marking.
    pub const MEZZO_FORTE: u8 = 80;

    /// Creates an unspelled note in the first voice, with velocity [`Self::MEZZO_FORTE`].
    pub fn new(onset: Beats, duration: Beats, pitch: Pitch) -> Self {
        Self { onset, duration, pitch, velocity: Self::MEZZO_FORTE, ..Self::default() }
    }

    /// Returns the time at which the note ends.
    pub fn end(&self) -> Beats {
        self.onset + self.duration
    }

    /// Returns the notes of the monophonic `line` that sound at any time in `start..end`.
    pub fn slice_overlapping(line: &[Self], start: Beats, end: Beats) -> &[Self] {
        let started = &line[..line.partition_point(|note| note.onset < end)];
        &started[started.partition_point(|note| note.end() <= start)..]
    }

    /// Returns the notes of the sorted `line` whose onsets are in `start..end`.
    pub fn slice_by_onset(line: &[Self], start: Beats, end: Beats) -> &[Self] {
        let started = &line[..line.partition_point(|note| note.onset < end)];
        &started[started.partition_point(|note| note.onset < start)..]
    }

    /// Sorts `notes` by onset, and truncates each at the onset of the next.
    pub fn make_monophonic(notes: &mut [Self]) {
        notes.sort_by_key(|note| note.onset);
        for index in 1..notes.len() {
            let inter_onset = notes[index].onset - notes[index - 1].onset;
            notes[index - 1].duration = notes[index - 1].duration.min(inter_onset);
        }
    }
}

/// Sorts `notes` by onset, and merges each note that has an open tie with the note of the same
/// pitch that starts where it ends.
pub fn merge_ties(notes: &mut Vec<Note>) {
    notes.sort_by_key(|note| note.onset);
    // The output is compacted in place into `notes[..output_count]`, which `open_ties` indexes.
    let mut output_count = 0;
    let mut open_ties: Vec<usize> = Vec::new();
    for index in 0..notes.len() {
        let note = notes[index];
        open_ties.retain(|&tie_index| {
            let tied = &notes[tie_index];
            tied.open_tie
                && tied.end().remove_rounding_error() >= note.onset.remove_rounding_error()
        });
        let has_unison_in_voice = |voice: u8| {
            notes[index..]
                .iter()
                .take(MAX_UNISON_SEARCH_NOTES)
                .take_while(|other| other.onset == note.onset)
                .any(|other| other.pitch == note.pitch && other.voice == voice)
        };
        // A tie may cross to another voice, unless its own voice continues it in unison.
        let tie_index = open_ties.iter().copied().find(|&tie_index| {
            let tied = &notes[tie_index];
            tied.pitch == note.pitch
                && tied.end().remove_rounding_error() == note.onset.remove_rounding_error()
                && (tied.voice == note.voice || !has_unison_in_voice(tied.voice))
        });
        if let Some(tie_index) = tie_index {
            let tied = &mut notes[tie_index];
            tied.duration = note.end() - tied.onset;
            tied.fermata |= note.fermata;
            tied.ends_phrase |= note.ends_phrase;
            tied.open_tie = note.open_tie;
        } else {
            notes[output_count] = note;
            if note.open_tie && open_ties.len() < MAX_OPEN_TIES {
                open_ties.push(output_count);
            }
            output_count += 1;
        }
    }
    notes.truncate(output_count);
}
