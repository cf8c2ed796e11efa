//! Phrase segmentation by Cambouropoulos's local boundary detection model (section 8.3).
//!
//! The published model normalises each measure by its maximum in the melody, which one long pause
//! distorts, and gives the most weight to inter-onset intervals. This version uses fixed maxima and
//! different weights, which were tuned on the `train` solos of the Weimar Jazz Database.

use bob_music::{PlayedBeats, TempoMap, TimedNote};

/// The minimum boundary strength of a peak that starts a phrase.
const BOUNDARY_THRESHOLD: f64 = 0.188;
/// The weights of the pitch interval, the inter-onset interval and the rest.
const MEASURE_WEIGHTS: [f64; 3] = [0.1, 0.1, 0.8];

/// Returns the indices of the notes of a monophonic `line` that start phrases. Index 0 is included
/// unless `line` is empty.
pub fn find_phrase_starts(line: &[impl TimedNote], tempo_map: &TempoMap) -> Vec<usize> {
    let measures: Vec<_> = line
        .array_windows()
        .map(|[note, next]| measure_transition(note, next, tempo_map))
        .collect();
    // The strength at index `n` is that of the boundary before note `n`.
    let boundary_strengths =
        (0..measures.len()).map(|index| compute_boundary_strength(&measures, index));
    let strengths: Vec<f64> = [0.0].into_iter().chain(boundary_strengths).collect();
    let is_peak = |index: usize| {
        strengths[index] >= BOUNDARY_THRESHOLD.max(strengths[index - 1])
            && strengths.get(index + 1).is_none_or(|&next| next < strengths[index])
    };
    (0..line.len()).filter(|&index| index == 0 || is_peak(index)).collect()
}

/// Returns the pitch interval, inter-onset interval and rest between two notes. Each is offset so
/// that it is never zero, and is a fraction of its fixed maximum.
fn measure_transition<N: TimedNote>(note: &N, next: &N, tempo_map: &TempoMap) -> [f64; 3] {
    let compute_seconds = |from: PlayedBeats, to: PlayedBeats| {
        (tempo_map.beats_to_seconds(to) - tempo_map.beats_to_seconds(from)).to_f64().max(0.0)
    };
    let interval = (f64::from(note.pitch().abs_diff(next.pitch())) + 1.0) / 13.0;
    let inter_onset = (compute_seconds(note.start(), next.start()) + 1e-3) / 2.0;
    let rest = compute_seconds(note.end(), next.start()) + 0.02;
    [interval, inter_onset, rest].map(|value| value.min(1.0))
}

/// Returns the weighted sum of each measure at `index` times its mean degree of change from its
/// neighbours.
fn compute_boundary_strength(measures: &[[f64; 3]], index: usize) -> f64 {
    let neighbour_indices = [index.saturating_sub(1), (index + 1).min(measures.len() - 1)];
    let compute_term = |(measure, weight): (usize, f64)| {
        let value = measures[index][measure];
        let changes = neighbour_indices.map(|neighbour_index| {
            let neighbour = measures[neighbour_index][measure];
            (value - neighbour).abs() / (value + neighbour)
        });
        weight * value * changes.iter().sum::<f64>() / 2.0
    };
    MEASURE_WEIGHTS.into_iter().enumerate().map(compute_term).sum()
}

#[cfg(test)]
mod tests {
    use bob_music::PlayedNote;

    use super::*;

    fn segment_eighth_notes(onsets: &[f64]) -> Vec<usize> {
        let line: Vec<_> = onsets
            .iter()
            .map(|&onset| PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.5), 60, 80))
            .collect();
        find_phrase_starts(&line, &TempoMap::from_tempo(120.0))
    }

    #[test]
    fn rest_between_legato_notes_starts_a_phrase() {
        assert_eq!(segment_eighth_notes(&[0.0, 0.5, 1.0, 3.0, 3.5, 4.0]), [0, 3]);
    }

    #[test]
    fn equal_rests_and_empty_lines_have_no_inner_boundaries() {
        assert_eq!(segment_eighth_notes(&[0.0, 2.0, 4.0, 6.0, 8.0]), [0]);
        assert!(segment_eighth_notes(&[]).is_empty());
    }
}
