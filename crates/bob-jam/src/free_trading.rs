//! Free trading: BoB's turn starts when the player stops, and ends early if the player resumes.

use bob_music::{Bar, NoteRecorder, PlayedBeats, PlayedNote, TimedNote};

use crate::Turn;
use crate::arrangement::Arrangement;
use crate::step_clock::StepClock;

/// A silence of this length ends a call. It is longer than a typical rest between phrases.
const CALL_END_SILENCE_BEATS: PlayedBeats = PlayedBeats(1.5);
/// An answer has the length of its call, clamped to these limits.
const MIN_ANSWER_BARS: usize = 2;
const MAX_ANSWER_BARS: usize = 8;
/// The number of notes that a call or an interruption requires. A single note may be accidental.
const MIN_NOTE_COUNT: usize = 2;

/// Updates the turns of `arrangement` from the player's notes in `key_recorder`, before a step.
///
/// Returns `true` if the player has interrupted BoB, in which case the caller must cancel the
/// answer.
#[must_use]
pub(crate) fn update_free_turns(
    arrangement: &mut Arrangement,
    key_recorder: &NoteRecorder,
    clock: &StepClock,
) -> bool {
    let bar_index = clock.bar_index();
    let horizon = clock.compute_horizon();
    let turn_start =
        arrangement.form.find_bar_start(arrangement.find_turn_bars(bar_index).start).to_played();
    let notes: Vec<_> = key_recorder
        .iter_notes_between(turn_start - PlayedNote::ANTICIPATION_BEATS, horizon)
        .collect();
    if notes.len() < MIN_NOTE_COUNT {
        return false;
    }
    match arrangement.turns.find_turn(bar_index) {
        Turn::WarmUp => false,
        Turn::Player => {
            let bar = arrangement.form.resolve_bar(bar_index);
            if let Some(answer_bar_count) = compute_answer_length(&notes, &bar, horizon) {
                arrangement.turns.schedule_changes(&[bar_index, bar_index + answer_bar_count]);
            }
            false
        }
        Turn::Bob => {
            let interrupted_bar =
                arrangement.form.find_bar_index(notes[0].onset + PlayedNote::ANTICIPATION_BEATS);
            arrangement.turns.schedule_changes(&[interrupted_bar]);
            true
        }
    }
}

/// Computes the number of bars of an answer that starts in `bar`. Returns `None` if `call` has not
/// ended by `horizon`, or if it has a note that starts in `bar`.
fn compute_answer_length(call: &[PlayedNote], bar: &Bar, horizon: PlayedBeats) -> Option<usize> {
    let call_end =
        call.iter().map(TimedNote::end).fold(PlayedBeats::NEG_INFINITY, PlayedBeats::max);
    let has_ended = call_end + CALL_END_SILENCE_BEATS <= horizon;
    let is_bar_empty =
        call.iter().all(|note| note.onset + PlayedNote::ANTICIPATION_BEATS < bar.start.to_played());
    if !has_ended || !is_bar_empty {
        return None;
    }
    let call_bar_count = ((call_end - call[0].onset) / bar.length.to_played()).round() as usize;
    Some(call_bar_count.clamp(MIN_ANSWER_BARS, MAX_ANSWER_BARS))
}
