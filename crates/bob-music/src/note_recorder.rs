//! Converts a keyboard's key and pedal events to notes.

use crate::{KeyEvent, Pitch, PlayedBeats, PlayedNote};

/// Pairs the presses of one keyboard with its releases.
///
/// An unmatched release is ignored. Pressing a key that is already down ends its current note.
#[derive(Debug, Clone, Default)]
pub struct NoteRecorder {
    /// The notes in order of onset. A note whose key is still down has an infinite `duration`.
    notes: Vec<PlayedNote>,
    pressed_keys: Vec<PressedKey>,
    /// The indices in `notes` that the sustain pedal holds, or `None` while the pedal is up. These
    /// notes have an infinite `pedal_duration`.
    sustained_notes: Option<Vec<usize>>,
}

/// A key that has been pressed and not yet released.
#[derive(Debug, Clone, Copy)]
struct PressedKey {
    pitch: Pitch,
    note_index: usize,
    /// Whether the key was already down at this press, so the previous release may still arrive.
    is_retriggered: bool,
}

impl NoteRecorder {
    /// Records a press or a release. Events must be recorded in order of time.
    #[inline]
    pub fn record_key_event(&mut self, event: KeyEvent) {
        let is_press = event.velocity > 0;
        let key_index = self.pressed_keys.iter().position(|key| key.pitch == event.pitch);
        if let Some(key_index) = key_index {
            let key = &mut self.pressed_keys[key_index];
            let note = &mut self.notes[key.note_index];
            if event.time <= note.onset {
                // Ignore a duplicate press, and the release of the note that this one replaced.
                if is_press {
                    return;
                }
                if key.is_retriggered {
                    key.is_retriggered = false;
                    return;
                }
            }
            note.duration = (event.time - note.onset).max(PlayedBeats::ZERO);
            let note_index = self.pressed_keys.swap_remove(key_index).note_index;
            if let Some(sustained_notes) = &mut self.sustained_notes {
                note.pedal_duration = PlayedBeats::INFINITY;
                sustained_notes.push(note_index);
            }
        }
        if is_press {
            self.pressed_keys.push(PressedKey {
                pitch: event.pitch,
                note_index: self.notes.len(),
                is_retriggered: key_index.is_some(),
            });
            self.notes.push(PlayedNote::new(
                event.time,
                PlayedBeats::INFINITY,
                event.pitch,
                event.velocity,
            ));
        }
    }

    /// Records that the sustain pedal was pressed (`is_down`) or released at `time`.
    pub fn record_pedal_event(&mut self, time: PlayedBeats, is_down: bool) {
        if is_down {
            self.sustained_notes.get_or_insert_default();
        } else if let Some(sustained_notes) = self.sustained_notes.take() {
            for note_index in sustained_notes {
                let note = &mut self.notes[note_index];
                note.pedal_duration = (time - note.to_release_event().time).max(PlayedBeats::ZERO);
            }
        }
    }

    /// Replaces the notes that start at or after `start` with `notes`. This is for a source that
    /// revises its recent output, such as a pitch tracker.
    pub fn replace_notes_from(
        &mut self,
        start: PlayedBeats,
        notes: impl IntoIterator<Item = PlayedNote>,
    ) {
        self.release_all_keys(start);
        self.notes.truncate(self.notes.partition_point(|note| note.onset < start));
        self.notes.extend(notes);
    }

    /// Releases the sustain pedal and every pressed key at `time`.
    pub fn release_all_keys(&mut self, time: PlayedBeats) {
        self.record_pedal_event(time, false);
        for key in self.pressed_keys.drain(..) {
            let note = &mut self.notes[key.note_index];
            note.duration = (time - note.onset).max(PlayedBeats::ZERO);
        }
    }

    /// Iterates over the notes whose onsets are in `start..end`, truncated at `end`.
    pub fn iter_notes_between(
        &self,
        start: PlayedBeats,
        end: PlayedBeats,
    ) -> impl Iterator<Item = PlayedNote> {
        let first_index = self.notes.partition_point(|note| note.onset < start);
        self.notes[first_index..].iter().take_while(move |note| note.onset < end).map(move |note| {
            let duration = note.duration.min(end - note.onset);
            let pedal_duration = note.pedal_duration.min(end - note.onset - duration);
            PlayedNote { duration, pedal_duration, ..*note }
        })
    }

    /// Returns whether some key has been pressed and not released.
    pub fn has_pressed_keys(&self) -> bool {
        !self.pressed_keys.is_empty()
    }

    /// Releases the sustain pedal and every pressed key at `end_time`, and returns all notes.
    pub fn into_notes(mut self, end_time: PlayedBeats) -> Vec<PlayedNote> {
        self.release_all_keys(end_time);
        self.notes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Records `(time, velocity)` events on one key until beat 9, and returns `(onset, duration)`
    /// for each note.
    fn record_spans(events: &[(f64, u8)]) -> Vec<(f64, f64)> {
        let mut recorder = NoteRecorder::default();
        for &(time, velocity) in events {
            recorder.record_key_event(KeyEvent { time: PlayedBeats(time), pitch: 60, velocity });
        }
        recorder
            .into_notes(PlayedBeats(9.0))
            .iter()
            .map(|note| (note.onset.to_f64(), note.duration.to_f64()))
            .collect()
    }

    #[test]
    fn repeated_note_is_recorded_for_either_order_of_simultaneous_events() {
        let expected = [(0.0, 1.0), (1.0, 1.0)];
        assert_eq!(record_spans(&[(0.0, 80), (1.0, 0), (1.0, 80), (2.0, 0)]), expected);
        assert_eq!(record_spans(&[(0.0, 80), (1.0, 80), (1.0, 0), (2.0, 0)]), expected);
    }

    #[test]
    fn unmatched_release_is_ignored_and_pressed_key_ends_with_recording() {
        assert_eq!(record_spans(&[(0.0, 0), (1.0, 80)]), [(1.0, 8.0)]);
    }
}
