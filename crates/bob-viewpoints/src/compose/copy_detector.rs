//! Detection of long passages that are copied from the corpus, in any key or rhythm.

use bob_music::{Pitch, PitchSet};

use crate::classical::{SuffixAutomaton, SuffixCursor};
use crate::melody::Melody;
use crate::slice::TOP_VOICE;
use crate::symbol::Symbol;
use crate::training::count_notes;

/// The number of MIDI pitches. It is added to an interval to make its symbol positive.
const PITCH_COUNT: Symbol = 128;

/// The lower bound of the default copy limit, in notes.
const MIN_DEFAULT_COPY_LENGTH: usize = 8;

/// The increase in the default copy limit for each doubling of the corpus, in notes.
const COPY_LENGTH_PER_DOUBLING: f64 = 0.8;

/// A melody is a duplicate if more than one in this many of its notes exceed the copy limit.
const DUPLICATE_NOTE_RATIO: usize = 10;

/// An index of the interval sequences of a corpus.
pub struct CopyDetector {
    intervals: SuffixAutomaton,
    /// The maximum number of consecutive notes that may match the corpus.
    max_copy_length: usize,
}

/// The longest suffix of one voice that matches the corpus, up to the copy limit.
#[derive(Debug, Clone, Copy, Default)]
pub struct CopyMatch {
    previous_pitch: Option<Pitch>,
    cursor: SuffixCursor,
}

impl CopyDetector {
    /// Creates an empty detector. If `max_copy_length` is `None`, the limit is chosen from the size
    /// of `corpus`, because the length of chance matches grows with the logarithm of that size.
    pub fn new(corpus: &[&Melody], max_copy_length: Option<usize>) -> Self {
        let chance_length = COPY_LENGTH_PER_DOUBLING * (count_notes(corpus) as f64).log2();
        let default_length = MIN_DEFAULT_COPY_LENGTH.max(chance_length.round() as usize);
        Self {
            intervals: SuffixAutomaton::default(),
            max_copy_length: max_copy_length.unwrap_or(default_length),
        }
    }

    /// Adds every modelled voice of `melody` to the index.
    pub fn add_melody(&mut self, melody: &Melody) {
        for voice in melody.extract_modelled_voices() {
            let symbols =
                voice.array_windows().map(|[from, to]| encode_interval(from.pitch, to.pitch));
            self.intervals.learn_sequence(symbols);
        }
    }

    /// Returns whether a substantial part of the top voice of `melody` exceeds the copy limit, as it
    /// does in a second setting of an indexed tune.
    pub fn is_duplicate(&self, melody: &Melody) -> bool {
        let notes = melody.extract_voice(TOP_VOICE);
        let mut copy_match = CopyMatch::default();
        let mut copied_count = 0;
        for note in &notes {
            if self.find_forbidden_pitches(&copy_match, 0).contains(note.pitch) {
                copied_count += 1;
            }
            self.advance_match(&mut copy_match, note.pitch);
        }
        DUPLICATE_NOTE_RATIO * copied_count > notes.len()
    }

    /// Advances `copy_match` past a note of `pitch`.
    pub fn advance_match(&self, copy_match: &mut CopyMatch, pitch: Pitch) {
        if let Some(previous_pitch) = copy_match.previous_pitch {
            let cursor = &mut copy_match.cursor;
            self.intervals.follow_symbol(cursor, encode_interval(previous_pitch, pitch));
            cursor.context =
                self.intervals.truncate_context(cursor.context, self.max_interval_count(0));
        }
        copy_match.previous_pitch = Some(pitch);
    }

    /// Returns the pitches that would extend `copy_match` beyond the copy limit, after that limit is
    /// lowered by `reserved_note_count`.
    pub fn find_forbidden_pitches(
        &self,
        copy_match: &CopyMatch,
        reserved_note_count: usize,
    ) -> PitchSet {
        let max_order = self.max_interval_count(reserved_note_count);
        let context = self.intervals.truncate_context(copy_match.cursor.context, max_order);
        let Some(previous_pitch) = copy_match.previous_pitch else { return PitchSet::default() };
        if context.order < max_order {
            return PitchSet::default();
        }
        self.intervals
            .iter_continuations(context)
            .map(|interval| {
                (Symbol::from(previous_pitch) + interval.symbol).wrapping_sub(PITCH_COUNT)
            })
            .filter(|&pitch| pitch < PITCH_COUNT)
            .map(|pitch| pitch as Pitch)
            .collect()
    }

    /// Returns the number of intervals in a match that is `reserved_note_count` notes below the limit.
    fn max_interval_count(&self, reserved_note_count: usize) -> u32 {
        let interval_count = self.max_copy_length.saturating_sub(1 + reserved_note_count);
        u32::try_from(interval_count).unwrap_or(u32::MAX)
    }
}

impl CopyMatch {
    /// Combines the matched context and the 7-bit previous pitch into one hash.
    pub fn hash_state(&self) -> Symbol {
        (self.cursor.context.to_symbol() << 7) ^ Symbol::from(self.previous_pitch.unwrap_or(0))
    }
}

/// Encodes the interval between two pitches as a positive symbol.
fn encode_interval(from: Pitch, to: Pitch) -> Symbol {
    Symbol::from(to) + PITCH_COUNT - Symbol::from(from)
}
