//! Assignment of onsets to chord symbols. MusicXML attaches a symbol to the next note, so several
//! symbols over one note can have the same position.

use bob_music::{Beats, Chord};

use super::bar_remarks::BarRemarks;

/// A chord, or `None` for "no chord", with its onset relative to the start of its measure.
pub(super) type TimedChord = (Beats, Option<Chord>);

/// A chord symbol at the position that the file states.
pub(super) struct ChordSymbol {
    pub(super) chord: Option<Chord>,
    /// The position, including any `<offset>`.
    pub(super) time: Beats,
    pub(super) has_offset: bool,
    pub(super) staff_number: u8,
}

/// The chords of one measure of one part.
#[derive(Default)]
pub(super) struct MeasureChords {
    /// The chords in order of onset, after [`Self::finish`].
    pub(super) chords: Vec<TimedChord>,
    /// The symbols whose note has not been read yet.
    pending_symbols: Vec<ChordSymbol>,
    /// The number of last `chords` that follow the measure's last note, and so are on the bar line.
    trailing_count: usize,
    last_note_onset: Beats,
}

impl MeasureChords {
    /// Adds a `symbol` that belongs to the next note.
    pub(super) fn push_symbol(&mut self, symbol: ChordSymbol) {
        self.pending_symbols.push(symbol);
    }

    /// Attaches the pending symbols to a note, rest or `<forward>` from `start` to `end`.
    pub(super) fn attach_to_note(&mut self, start: Beats, end: Beats, remarks: &mut BarRemarks) {
        self.last_note_onset = start;
        if !self.pending_symbols.is_empty() {
            self.distribute_symbols(end, remarks);
        }
    }

    /// Attaches the symbols that no note follows, and sorts the chords. The measure ends at `end`.
    pub(super) fn finish(&mut self, end: Beats, remarks: &mut BarRemarks) {
        let is_trailing = |symbol: &mut ChordSymbol| {
            !symbol.has_offset && symbol.time.remove_rounding_error() == end
        };
        let trailing_symbols: Vec<_> = self.pending_symbols.extract_if(.., is_trailing).collect();
        self.distribute_symbols(end, remarks);
        self.chords.sort_by_key(|(onset, _)| *onset);
        self.trailing_count = trailing_symbols.len();
        self.chords.extend(trailing_symbols.into_iter().map(|symbol| (end, symbol.chord)));
    }

    /// Moves the chords that follow the last note onto that note, if they would otherwise be lost.
    /// A single one stays on the bar line unless `is_bar_line_taken` by another chord or the end.
    pub(super) fn resolve_trailing_chords(
        &mut self,
        is_bar_line_taken: impl FnOnce(&Option<Chord>) -> bool,
        remarks: &mut BarRemarks,
    ) {
        let first_index = self.chords.len() - self.trailing_count;
        let (earlier_chords, trailing_chords) = self.chords.split_at_mut(first_index);
        let end = match &*trailing_chords {
            [] => return,
            [(_, chord)] if !is_bar_line_taken(chord) => return,
            [(end, _), ..] => *end,
        };
        let previous_onset = earlier_chords.last().map_or(Beats::ZERO, |(onset, _)| *onset);
        let start = self.last_note_onset.max(previous_onset).min(end);
        let share_count = trailing_chords.len() as i64 + 1;
        for (share_index, (onset, _)) in (1..).zip(trailing_chords) {
            *onset = start + (end - start).scale_by(share_index, share_count);
        }
        remarks.add("a chord after the bar's last note was given a share of that note's length");
    }

    /// Converts the pending symbols to chords. Those at one position on one staff share the time
    /// until the next symbol or `end` equally.
    fn distribute_symbols(&mut self, end: Beats, remarks: &mut BarRemarks) {
        let mut symbols = std::mem::take(&mut self.pending_symbols);
        symbols.sort_by_key(|symbol| (symbol.staff_number, symbol.time));
        let mut stacks = symbols
            .chunk_by_mut(|a, b| (a.staff_number, a.time) == (b.staff_number, b.time))
            .peekable();
        while let Some(stack) = stacks.next() {
            let start = stack[0].time;
            let next_time = stacks.peek().map(|next| next[0].time).filter(|&time| time > start);
            let length = (next_time.map_or(end, |time| time.min(end)) - start).max(Beats::ZERO);
            if length > Beats::ZERO && stack.iter().any(|symbol| symbol.chord != stack[0].chord) {
                remarks.add("chords on the same note were given equal shares of its length");
            }
            let share_count = stack.len() as i64;
            for (share_index, symbol) in (0..).zip(stack) {
                let onset = start + length.scale_by(share_index, share_count);
                self.chords.push((onset.remove_rounding_error(), symbol.chord.take()));
            }
        }
    }
}
