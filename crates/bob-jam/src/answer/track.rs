//! The answers that BoB has committed to during a jam.

use bob_music::{Note, NoteRecorder, Role};

use super::generator::Answer;
use crate::event_queue::KeyEventQueue;
use crate::step_clock::StepClock;

/// BoB's part, both quantised and as performed.
#[derive(Debug, Clone, Default)]
pub(crate) struct AnswerTrack {
    /// The key events that have been emitted.
    pub(crate) recorder: NoteRecorder,
    written_notes: Vec<Note>,
    /// The index of the first bar after the latest answer.
    first_unanswered_bar: usize,
}

impl AnswerTrack {
    /// Returns the quantised notes of all answers, including those that are not yet emitted.
    pub(crate) fn written_notes(&self) -> &[Note] {
        &self.written_notes
    }

    /// Returns whether bar `bar_index` is before the end of the latest answer.
    pub(crate) fn is_bar_answered(&self, bar_index: usize) -> bool {
        bar_index < self.first_unanswered_bar
    }

    /// Appends `answer` and adds its key events to `queue`. If the previous note has already been
    /// released, a tied first note is played as a new note.
    pub(crate) fn commit_answer(&mut self, answer: &Answer, queue: &mut KeyEventQueue) {
        let mut first_new_index = 0;
        if answer.starts_with_tie
            && let Some(previous_note) = self.written_notes.last_mut()
            && queue.postpone_release(Role::Bob, &answer.played_notes[0])
        {
            previous_note.duration += answer.written_notes[0].duration;
            first_new_index = 1;
        }
        for note in &answer.played_notes[first_new_index..] {
            queue.push_note(Role::Bob, note);
        }
        self.written_notes.extend(&answer.written_notes[first_new_index..]);
        self.first_unanswered_bar = answer.end_bar;
    }

    /// Removes BoB's notes from the next step of `clock` on, here and in `queue`, and ends any note
    /// that is sounding at that step.
    pub(crate) fn cancel_answer(&mut self, clock: &StepClock, queue: &mut KeyEventQueue) {
        let cancel_time = clock.step_start();
        queue.cancel_notes_from(Role::Bob, cancel_time.to_played());
        self.written_notes
            .truncate(self.written_notes.partition_point(|note| note.onset < cancel_time));
        if let Some(last_note) = self.written_notes.last_mut() {
            last_note.duration = last_note.duration.min(cancel_time - last_note.onset);
        }
        self.first_unanswered_bar = clock.bar_index();
    }
}
