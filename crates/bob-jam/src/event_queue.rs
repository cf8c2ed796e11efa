//! The key events that have been generated but not yet emitted.

use bob_music::{KeyEvent, PlayedBeats, PlayedNote, Role};

use crate::tick_rounding::{round_event, round_note};

/// The pending presses and releases of all roles, with their times rounded to ticks.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeyEventQueue {
    events: Vec<(Role, KeyEvent)>,
}

impl KeyEventQueue {
    /// Queues the press and the release of `note` for `role`.
    pub(crate) fn push_note(&mut self, role: Role, note: &PlayedNote) {
        let note = round_note(note);
        self.events
            .extend([(role, note.to_press_event()), (role, round_event(note.to_release_event()))]);
    }

    /// Moves the pending release of `note.pitch` by `role` to the end of `note`, which ties `note`
    /// to the previous note. Returns `false` if no such release is pending.
    pub(crate) fn postpone_release(&mut self, role: Role, note: &PlayedNote) -> bool {
        let pending_release = self.events.iter_mut().find(|(event_role, event)| {
            *event_role == role && event.pitch == note.pitch && event.velocity == 0
        });
        let Some((_, release)) = pending_release else { return false };
        *release = round_event(note.to_release_event());
        true
    }

    /// Removes the notes of `role` that start at or after `time`, and ends its other notes by
    /// `time`.
    pub(crate) fn cancel_notes_from(&mut self, role: Role, time: PlayedBeats) {
        self.sort_events();
        // Once a press is removed, so is every later event of its pitch.
        let mut is_pitch_cancelled = [false; 128];
        self.events.retain_mut(|(event_role, event)| {
            if *event_role != role {
                return true;
            }
            let is_cancelled = &mut is_pitch_cancelled[usize::from(event.pitch)];
            *is_cancelled |= event.velocity > 0 && event.time >= time;
            event.time = event.time.min(time);
            !*is_cancelled
        });
    }

    /// Removes the events before `time`, and returns them in order of time.
    pub(crate) fn drain_before(
        &mut self,
        time: PlayedBeats,
    ) -> impl Iterator<Item = (Role, KeyEvent)> {
        self.sort_events();
        let due_count = self.events.partition_point(|(_, event)| event.time < time);
        self.events.drain(..due_count)
    }

    fn sort_events(&mut self) {
        self.events.sort_by(|(_, a), (_, b)| a.compare_by_time(b));
    }
}
