//! Rounds times to the resolution of a take's MIDI file, so that a saved take replays exactly.

use bob_music::{KeyEvent, PlayedBeats, PlayedNote};

const TICKS_PER_QUARTER: f64 = 960.0;

/// Rounds `time`, in quarter notes, to the nearest tick.
pub(crate) fn round_time(time: PlayedBeats) -> PlayedBeats {
    PlayedBeats((time.to_f64() * TICKS_PER_QUARTER).round() / TICKS_PER_QUARTER)
}

/// Rounds the time of `event` to the nearest tick.
pub(crate) fn round_event(event: KeyEvent) -> KeyEvent {
    KeyEvent { time: round_time(event.time), ..event }
}

/// Rounds the onset, release and pedal release of `note` to ticks, and clears its phrase mark. The
/// result lasts at least one tick.
pub(crate) fn round_note(note: &PlayedNote) -> PlayedNote {
    let onset = round_time(note.onset);
    let release_time = note.to_release_event().time;
    let min_release_time = onset + PlayedBeats(1.0 / TICKS_PER_QUARTER);
    let duration = round_time(release_time).max(min_release_time) - onset;
    let pedal_duration = if note.pedal_duration > PlayedBeats::ZERO {
        round_time(release_time + note.pedal_duration) - (onset + duration)
    } else {
        PlayedBeats::ZERO
    };
    PlayedNote {
        onset,
        duration,
        pedal_duration: pedal_duration.max(PlayedBeats::ZERO),
        starts_phrase: false,
        ..*note
    }
}
