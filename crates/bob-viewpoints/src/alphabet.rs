//! The values that a target can take, and the candidate notes that they produce.

use std::collections::BTreeSet;

use bob_music::{Beats, Pitch};

use crate::event::Event;
use crate::melody::Melody;
use crate::target::Target;

/// The possible values of one [`Target`], in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Alphabet {
    /// The times from one onset to the next, for [`Target::Onset`].
    InterOnsets(Vec<Beats>),
    /// The durations, for [`Target::Duration`].
    Durations(Vec<Beats>),
    /// The MIDI pitches, for [`Target::Pitch`].
    Pitches(Vec<Pitch>),
}

/// The variants of the note being predicted, one for each value of an alphabet.
pub(crate) enum Candidates<'a> {
    /// One note, to be combined with each of the pitches.
    Pitches(Event, &'a [Pitch]),
    /// A complete note for each candidate.
    Notes(Vec<Event>),
}

impl Alphabet {
    /// Returns the target that the values belong to.
    pub fn target(&self) -> Target {
        match self {
            Self::InterOnsets(_) => Target::Onset,
            Self::Durations(_) => Target::Duration,
            Self::Pitches(_) => Target::Pitch,
        }
    }

    /// Returns a copy that also contains every value that occurs in `melody`.
    pub fn with_melody_values(&self, melody: &Melody) -> Self {
        let notes = melody.notes.iter();
        match self {
            Self::InterOnsets(intervals) => {
                let previous_notes = std::iter::once(None).chain(melody.notes.iter().map(Some));
                let melody_intervals = notes
                    .zip(previous_notes)
                    .map(|(note, previous)| note.compute_inter_onset(previous));
                Self::InterOnsets(merge_values(intervals, melody_intervals))
            }
            Self::Durations(durations) => {
                Self::Durations(merge_values(durations, notes.map(|note| note.duration)))
            }
            Self::Pitches(pitches) => {
                Self::Pitches(merge_values(pitches, notes.map(|note| note.pitch)))
            }
        }
    }

    /// Returns the pitches, or an empty slice if the target is not pitch.
    pub fn pitches(&self) -> &[Pitch] {
        if let Self::Pitches(pitches) = self { pitches } else { &[] }
    }

    /// Returns the values as numbers: MIDI pitches, or times in quarter notes.
    pub fn to_values(&self) -> Vec<f64> {
        match self {
            Self::InterOnsets(lengths) | Self::Durations(lengths) => {
                lengths.iter().map(|length| length.to_f64()).collect()
            }
            Self::Pitches(pitches) => pitches.iter().map(|&pitch| pitch.into()).collect(),
        }
    }

    /// Returns the index of the value that `note` has, or `None` if the alphabet lacks that value.
    /// `previous` is the preceding note in the same voice.
    pub fn find_index(&self, note: &Event, previous: Option<&Event>) -> Option<usize> {
        let result = match self {
            Self::InterOnsets(intervals) => {
                intervals.binary_search(&note.compute_inter_onset(previous))
            }
            Self::Durations(durations) => durations.binary_search(&note.duration),
            Self::Pitches(pitches) => pitches.binary_search(&note.pitch),
        };
        result.ok()
    }

    /// Builds a variant of `note` for each value. `previous` is the preceding note in the same voice,
    /// and `melody` supplies the bar and the chord at each candidate onset.
    pub(crate) fn build_candidates(
        &self,
        note: &Event,
        previous: Option<&Event>,
        melody: &Melody,
    ) -> Candidates<'_> {
        match self {
            Self::InterOnsets(intervals) => {
                let origin = note.onset - note.compute_inter_onset(previous);
                let move_note = |&interval| melody.move_event(*note, origin + interval);
                Candidates::Notes(intervals.iter().map(move_note).collect())
            }
            Self::Durations(durations) => Candidates::Notes(
                durations.iter().map(|&duration| Event { duration, ..*note }).collect(),
            ),
            Self::Pitches(pitches) => Candidates::Pitches(*note, pitches),
        }
    }
}

impl Candidates<'_> {
    /// Returns a note from which the features of other attributes can be measured without leaking
    /// the true value of the target.
    pub fn placeholder_note(&self) -> &Event {
        match self {
            Self::Pitches(note, _) => note,
            Self::Notes(notes) => &notes[notes.len() - 1],
        }
    }

    /// Returns the number of candidates.
    pub fn len(&self) -> usize {
        match self {
            Self::Pitches(_, pitches) => pitches.len(),
            Self::Notes(notes) => notes.len(),
        }
    }
}

/// Returns the union of `existing` and `additional`, in ascending order.
fn merge_values<T: Ord + Copy>(existing: &[T], additional: impl Iterator<Item = T>) -> Vec<T> {
    let union: BTreeSet<T> = existing.iter().copied().chain(additional).collect();
    union.into_iter().collect()
}
