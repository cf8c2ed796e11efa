//! Converts a written solo line to a performance with swing, articulation and dynamics.

use bob_music::{Bar, Beats, Note, PlayedBeats, PlayedNote, SeededRng};
use rand::RngExt;

use crate::Groove;

/// The delay of a swing soloist behind the beat. A straight feel uses a third of it.
const SWING_LAG_MS: f64 = 24.0;
/// The soloist's swing as a fraction of the band's. Less swing offsets the lag, so that the
/// offbeats of both coincide.
const SOLOIST_SWING_FRACTION: f64 = 0.6;
/// The largest random delay of a note.
const MAX_ONSET_JITTER_MS: f64 = 7.0;
/// The silence between legato notes of different pitches.
const LEGATO_GAP_MS: f64 = 8.0;
const MIN_NOTE_BEATS: PlayedBeats = PlayedBeats(0.02);

/// Applies swing, articulation and dynamics to `notes`, which are the notes of a monophonic line
/// that start in `bar`.
///
/// No note starts before its written time. A note that ends at the bar line is held over it.
pub fn apply_phrasing(
    notes: &[Note],
    bar: &Bar,
    groove: Groove,
    rng: &mut SeededRng,
) -> Vec<PlayedNote> {
    let lag_beats = groove.milliseconds_to_beats(if groove.feel.is_swung() {
        SWING_LAG_MS
    } else {
        SWING_LAG_MS / 3.0
    });
    let swing_beats =
        SOLOIST_SWING_FRACTION * PlayedBeats(groove.compute_offbeat_phase(bar.meter) - 0.5);
    let to_played_time = |time: Beats| {
        time.to_played()
            + lag_beats
            + if is_swung_offbeat(time, notes, bar) { swing_beats } else { PlayedBeats::ZERO }
    };
    let mean_pitch =
        notes.iter().map(|note| f64::from(note.pitch)).sum::<f64>() / notes.len() as f64;

    let mut played_notes = Vec::with_capacity(notes.len());
    for (index, note) in notes.iter().enumerate() {
        let adjacent_next = notes.get(index + 1).filter(|next| next.onset == note.end());
        let onset = to_played_time(note.onset)
            + groove.milliseconds_to_beats(rng.random_range(0.0..MAX_ONSET_JITTER_MS));
        let full_duration = to_played_time(note.end()) - onset;
        let duration = match adjacent_next {
            _ if note.end() == bar.end() => full_duration,
            Some(next) if next.pitch == note.pitch => 0.75 * full_duration,
            Some(_) => {
                full_duration - groove.milliseconds_to_beats(LEGATO_GAP_MS).min(0.1 * full_duration)
            }
            None => full_duration - (0.25 * full_duration).min(PlayedBeats(0.25)),
        };
        // Swung offbeats and high notes are louder.
        let offbeat_accent =
            if is_swung_offbeat(note.onset, notes, bar) && swing_beats > PlayedBeats::ZERO {
                4.0
            } else {
                0.0
            };
        let register_accent =
            0.9 * (f64::from(note.pitch) - mean_pitch) + 0.3 * (mean_pitch - 66.0);
        let velocity = f64::from(note.velocity)
            + 6.0
            + compute_contour_accent(note, &notes[..index], adjacent_next)
            + compute_duration_accent(note)
            + offbeat_accent
            + register_accent
            + rng.random_range(-4.0..4.0);
        played_notes.push(PlayedNote::new(
            onset,
            duration.max(MIN_NOTE_BEATS),
            note.pitch,
            velocity.clamp(30.0, 124.0) as u8,
        ));
    }
    played_notes
}

/// Returns whether `time` is the second eighth note of a beat in `bar`, and `notes` divide that
/// beat no further. A beat that has shorter notes is played evenly.
fn is_swung_offbeat(time: Beats, notes: &[Note], bar: &Bar) -> bool {
    let compute_phase = |time: Beats| (time - bar.downbeat()).rem_euclid(Beats::QUARTER);
    let beat = time - Beats::EIGHTH..time + Beats::EIGHTH;
    compute_phase(time) == Beats::EIGHTH
        && notes.iter().all(|note| {
            !beat.contains(&note.onset) || compute_phase(note.onset).is_multiple_of(Beats::EIGHTH)
        })
}

/// Computes the velocity offset of `note` from the melodic contour. A local peak and an entry after
/// a rest are accented, and a short note at the bottom of a leap is ghosted.
fn compute_contour_accent(
    note: &Note,
    earlier_notes: &[Note],
    adjacent_next: Option<&Note>,
) -> f64 {
    let Some(previous) = earlier_notes.last() else { return 0.0 };
    if previous.end() != note.onset {
        return 4.0;
    }
    let Some(next) = adjacent_next else { return 0.0 };
    let compute_height_above = |other: &Note| i16::from(note.pitch) - i16::from(other.pitch);
    match (compute_height_above(previous), compute_height_above(next)) {
        (1.., 1..) => 9.0,
        (..-2, ..-1) if note.duration <= Beats::EIGHTH => -18.0,
        _ => 0.0,
    }
}

/// Computes the velocity offset of `note` from its duration. Longer notes are louder.
fn compute_duration_accent(note: &Note) -> f64 {
    if note.duration >= Beats::QUARTER {
        5.0
    } else if note.duration < Beats::EIGHTH {
        -4.0
    } else {
        0.0
    }
}
