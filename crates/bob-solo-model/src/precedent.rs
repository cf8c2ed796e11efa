//! A search for the recent notes whose context is most similar to the current one.
//!
//! A soloist often repeats, exactly or approximately, what followed a similar context. That is how
//! riffs and sequences arise.

use crate::note_event::NoteEvent;
use crate::note_history::{NoteHistory, RECENT_NOTE_COUNT};
use crate::ticks::{ANTICIPATION_TICKS, TICKS_PER_BEAT, classify_inter_onset, is_on_beat};

/// The names of the similarity measures, in the order of the results of [`find_precedents`].
pub const SIMILARITY_NAMES: [&str; 3] = ["rhythm", "contour", "pitch"];
/// The number of preceding notes that are compared.
const CONTEXT_NOTE_COUNT: usize = 8;
/// The weight of each compared note, relative to the note after it.
const WEIGHT_DECAY: f32 = 0.75;
/// The similarity that a precedent loses for each note of its lag.
const LAG_PENALTY: f32 = 0.012;
/// The coarse inter-onset class of an eighth note.
const EIGHTH_NOTE_CLASS: i32 = 3;

/// A recent note that followed a context similar to the current one.
#[derive(Debug, Clone, Copy)]
pub struct Precedent {
    pub note: NoteEvent,
    /// The signed semitones from the preceding note to `note`.
    pub interval: i64,
    /// The number of notes ago that `note` was played. The last note has lag 1.
    pub lag: usize,
    pub similarity: f32,
}

/// Returns the best precedent for a note at `onset_tick` under each of [`SIMILARITY_NAMES`].
///
/// `inter_onset_ticks` is the new note's interval, if that has been chosen. Every result is `None`
/// if `history` has fewer than two notes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn find_precedents(
    history: &NoteHistory,
    onset_tick: i64,
    inter_onset_ticks: Option<i64>,
) -> [Option<Precedent>; 3] {
    let notes = history.recent_window();
    let transition_count = notes.len().saturating_sub(1);
    // One array for each property lets the comparisons below be vectorised.
    let [mut classes, mut intervals, mut pitches] = [[0; RECENT_NOTE_COUNT]; 3];
    let [mut rhythm_scores, mut contour_scores, mut pitch_scores] = [[0.0; RECENT_NOTE_COUNT]; 3];
    let tolerance = 2 * ANTICIPATION_TICKS;
    for (index, [previous, note]) in notes.array_windows().enumerate() {
        classes[index] = classify_inter_onset(note.inter_onset_ticks) as i32;
        pitches[index] = i32::from(note.pitch);
        intervals[index] = pitches[index] - i32::from(previous.pitch);
        let distance =
            onset_tick.saturating_sub(note.onset_tick).saturating_add(ANTICIPATION_TICKS);
        let metrical_score = 0.3
            * to_indicator(is_on_beat(onset_tick) == (note.beat_phase <= tolerance))
            + 0.4 * to_indicator(distance % (2 * TICKS_PER_BEAT) <= tolerance)
            + 0.4 * to_indicator(distance % (4 * TICKS_PER_BEAT) <= tolerance);
        let has_same_class =
            inter_onset_ticks.map(classify_inter_onset) == Some(classes[index].into());
        rhythm_scores[index] = metrical_score + to_indicator(has_same_class);
    }

    let mut weight = 1.0;
    for lag in 1..=CONTEXT_NOTE_COUNT.min(transition_count) {
        let [class, interval, pitch] =
            [&classes, &intervals, &pitches].map(|values| values[transition_count - lag]);
        // A matching long note is stronger evidence than a matching eighth note.
        let class_weight = if class > EIGHTH_NOTE_CLASS { 2.0 } else { 0.8 };
        for (score, &earlier) in rhythm_scores[lag..].iter_mut().zip(&classes) {
            *score += weight * to_indicator(earlier == class) * class_weight;
        }
        for (score, &earlier) in contour_scores[lag..].iter_mut().zip(&intervals) {
            *score += weight
                * (0.4 * to_indicator(earlier.signum() == interval.signum())
                    + 0.5 * to_indicator(earlier.abs_diff(interval) <= 1)
                    + 0.5 * to_indicator(earlier == interval));
        }
        for (score, &earlier) in pitch_scores[lag..].iter_mut().zip(&pitches) {
            *score += weight * 1.4 * to_indicator(earlier == pitch);
        }
        weight *= WEIGHT_DECAY;
    }

    let mut best_matches = [(f32::NEG_INFINITY, None); 3];
    for index in 0..transition_count {
        let similarities = [
            rhythm_scores[index] + 0.4 * contour_scores[index],
            contour_scores[index] + 0.4 * rhythm_scores[index],
            pitch_scores[index] + 0.3 * rhythm_scores[index],
        ];
        for (best_match, similarity) in best_matches.iter_mut().zip(similarities) {
            let similarity = similarity - LAG_PENALTY * (transition_count - index) as f32;
            if similarity > best_match.0 {
                *best_match = (similarity, Some(index));
            }
        }
    }
    best_matches.map(|(similarity, index)| {
        let index = index?;
        Some(Precedent {
            note: notes[index + 1],
            interval: intervals[index].into(),
            lag: transition_count - index,
            similarity,
        })
    })
}

/// Returns 1 if `condition` holds, and otherwise 0.
fn to_indicator(condition: bool) -> f32 {
    u8::from(condition).into()
}
