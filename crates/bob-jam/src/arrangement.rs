//! The plan of a jam: its form, its turns and its end.

use std::ops::Range;

use bob_music::{PlayedBeats, PlayedNote, TimedNote};

use crate::turns::TurnSchedule;
use crate::{Form, Solo, Turn};

/// A syncopated note that starts at most this long before a turn belongs to that turn, provided that
/// it is held into the turn.
pub(crate) const HELD_ANTICIPATION_BEATS: PlayedBeats = PlayedBeats(0.75);

/// Determines the chords and the soloist of every bar of a jam.
#[derive(Debug, Clone)]
pub(crate) struct Arrangement {
    pub(crate) form: Form,
    pub(crate) turns: TurnSchedule,
    /// The number of bars in the whole jam, or `None` until its end is known.
    pub(crate) total_bar_count: Option<usize>,
}

impl Arrangement {
    /// Adds a chorus to the warm-up. If `delays_end`, any end of the jam also moves by one chorus.
    pub(crate) fn extend_warm_up(&mut self, delays_end: bool) {
        self.turns.first_trading_bar += self.form.chorus_bar_count();
        if delays_end && let Some(total_bar_count) = &mut self.total_bar_count {
            *total_bar_count += self.form.chorus_bar_count();
        }
    }

    /// Ends the jam after the answer to the last call in which `solo` has a note, or after the
    /// first two turns if there is no such call.
    pub(crate) fn end_after_last_call(&mut self, solo: &Solo) {
        let last_call_bar = solo
            .collect_note_spans()
            .into_iter()
            .map(|span| self.form.find_bar_index(span.start))
            .rfind(|&bar_index| self.turns.find_turn(bar_index) == Turn::Player)
            .unwrap_or(self.turns.first_trading_bar);
        let last_answer_start = self.turns.find_full_turn_bars(last_call_bar).end;
        self.total_bar_count = Some(self.turns.find_full_turn_bars(last_answer_start).end);
    }

    /// Returns the bar indices of the turn that contains bar `bar_index`, truncated at the end of
    /// the jam unless that bar is itself after the end.
    pub(crate) fn find_turn_bars(&self, bar_index: usize) -> Range<usize> {
        let bars = self.turns.find_full_turn_bars(bar_index);
        match self.total_bar_count {
            Some(total_bar_count) if total_bar_count > bar_index => {
                bars.start..bars.end.min(total_bar_count)
            }
            _ => bars,
        }
    }

    /// Returns whether a note that starts at `onset` is in the player's turn or the warm-up, or
    /// anticipates one. In free trading every note is.
    pub(crate) fn is_in_player_turn(&self, onset: PlayedBeats) -> bool {
        let is_player_time =
            |time: PlayedBeats| self.turns.find_turn(self.form.find_bar_index(time)) != Turn::Bob;
        self.turns.is_free_trading()
            || is_player_time(onset)
            || is_player_time(onset + PlayedNote::ANTICIPATION_BEATS)
    }

    /// Returns the part of the player's `note` that belongs to their turn, or `None` if no part
    /// does. A held anticipation is moved to the start of the turn.
    pub(crate) fn clip_to_player_turn(&self, note: PlayedNote) -> Option<PlayedNote> {
        if self.is_in_player_turn(note.onset) {
            return Some(note);
        }
        let answer_bars = self.turns.find_full_turn_bars(self.form.find_bar_index(note.onset));
        let turn_start = self.form.find_bar_start(answer_bars.end).to_played();
        let is_held_anticipation = note.onset + HELD_ANTICIPATION_BEATS >= turn_start
            && note.end() >= turn_start + PlayedNote::ANTICIPATION_BEATS;
        is_held_anticipation.then_some(PlayedNote {
            onset: turn_start,
            duration: note.end() - turn_start,
            ..note
        })
    }
}
