//! Measures a soloist's intensity from note density, velocity and register.

use std::ops::Range;

use bob_music::{PlayedBeats, PlayedNote, Seconds};

/// The intensity of moderately loud eighth notes with some rests, at a medium tempo and in the
/// middle of an alto saxophone's range.
pub(crate) const MEDIUM_INTENSITY: f64 = 0.5;
/// Notes whose onsets differ by less than this form a chord, which counts as one note.
const CHORD_TOLERANCE_SECONDS: Seconds = Seconds(0.04);

/// Measures the intensity of the `notes` that start in `span`, from 0 (silent) to 1 (fast, loud and
/// high). An empty `span` gives 0.5.
///
/// `span` is in quarter notes, and `tempo` in quarter notes per minute.
pub fn measure_intensity(notes: &[PlayedNote], span: Range<PlayedBeats>, tempo: f64) -> f64 {
    if span.is_empty() {
        return MEDIUM_INTENSITY;
    }
    let mut notes: Vec<_> = notes.iter().filter(|note| span.contains(&note.onset)).collect();
    notes.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    let top_notes: Vec<&PlayedNote> = notes
        .chunk_by(|a, b| (b.onset - a.onset).to_seconds_at(tempo) < CHORD_TOLERANCE_SECONDS)
        .filter_map(|chord| chord.iter().copied().max_by_key(|note| note.pitch))
        .collect();
    if top_notes.is_empty() {
        return 0.0;
    }
    let compute_mean = |attribute: fn(&PlayedNote) -> u8| {
        top_notes.iter().map(|note| f64::from(attribute(note))).sum::<f64>()
            / top_notes.len() as f64
    };
    let duration = (span.end - span.start).to_seconds_at(tempo);
    let notes_per_second = top_notes.len() as f64 / duration.to_f64();
    0.5 * normalise_value(notes_per_second, 0.5, 6.0)
        + 0.35 * normalise_value(compute_mean(|note| note.velocity), 50.0, 118.0)
        + 0.15 * normalise_value(compute_mean(|note| note.pitch), 52.0, 82.0)
}

/// Maps `value` linearly from `min..=max` to `0.0..=1.0`. Values outside that range are clamped.
fn normalise_value(value: f64, min: f64, max: f64) -> f64 {
    ((value - min) / (max - min)).clamp(0.0, 1.0)
}
