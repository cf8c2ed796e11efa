//! The notated end of a played note.
//!
//! Players release notes early, and conventional notation omits the short silences that result.

use bob_music::{Beats, PlayedBeats, PlayedNote, TimedNote};

/// The quarter notes that are added to a played duration to compensate for an early release.
const EARLY_RELEASE_BEATS: PlayedBeats = PlayedBeats(0.08);
/// A shorter silence is not notated as a rest.
const MIN_REST_BEATS: PlayedBeats = PlayedBeats(0.3);
/// A note of at least this duration fills an inter-onset interval of up to a quarter note.
const MIN_FULL_BEAT_DURATION: PlayedBeats = PlayedBeats(0.45);

/// Returns the notated end of `note`, whose notated onset is `onset`.
///
/// `next` is the following note with its notated onset, if there is one.
pub(crate) fn quantise_note_end(
    note: &PlayedNote,
    onset: Beats,
    next: Option<(&PlayedNote, Beats)>,
) -> Beats {
    let release = onset + (note.duration + EARLY_RELEASE_BEATS).to_written();
    let earliest_end = (onset + Beats::new(1, 6)).round_up_to_multiple(Beats::EIGHTH);
    let rounded_end = release.round_to_multiple(Beats::EIGHTH).max(earliest_end);
    let Some((next_note, next_onset)) = next else { return rounded_end };
    let inter_onset = next_onset - onset;
    let is_legato = inter_onset < Beats::new(3, 4)
        || next_note.onset - note.end() < MIN_REST_BEATS
        || (inter_onset <= Beats::QUARTER && note.duration >= MIN_FULL_BEAT_DURATION);
    if is_legato { next_onset } else { rounded_end.min(next_onset) }
}
