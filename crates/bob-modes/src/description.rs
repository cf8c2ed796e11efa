//! Descriptions of modes and bins in musical terms.

use std::ops::Range;

use bob_music::NoteName;

use crate::direction::Direction;
use crate::histogram::View;

/// The weights that a scale template gives to a pitch class outside it and to a stable degree. Its
/// other degrees have weight 1.
const OUT_OF_SCALE_WEIGHT: f64 = 0.03;
const STABLE_DEGREE_WEIGHT: f64 = 1.15;
/// The tonic has this much more weight than the other stable degrees.
const TONIC_BONUS: f64 = 0.1;
/// A mode with less probability than this inside its scale is described as having chromatic notes.
const MIN_IN_SCALE_PROBABILITY: f64 = 0.85;

/// A scale that a pitch-class mode can be named after. Degrees are semitones above the tonic.
struct ScaleTemplate {
    name: &'static str,
    degrees: &'static [u8],
    /// The degrees that a line tends to emphasise.
    stable_degrees: &'static [u8],
}

impl ScaleTemplate {
    const fn new(
        name: &'static str,
        degrees: &'static [u8],
        stable_degrees: &'static [u8],
    ) -> Self {
        Self { name, degrees, stable_degrees }
    }

    fn compute_weight(&self, degree: u8) -> f64 {
        if !self.degrees.contains(&degree) {
            OUT_OF_SCALE_WEIGHT
        } else if !self.stable_degrees.contains(&degree) {
            1.0
        } else if degree == 0 {
            STABLE_DEGREE_WEIGHT + TONIC_BONUS
        } else {
            STABLE_DEGREE_WEIGHT
        }
    }
}

const SCALE_TEMPLATES: [ScaleTemplate; 18] = [
    ScaleTemplate::new("major", &[0, 2, 4, 5, 7, 9, 11], &[0, 4, 7]),
    ScaleTemplate::new("mixolydian", &[0, 2, 4, 5, 7, 9, 10], &[0, 4, 7, 10]),
    ScaleTemplate::new("dorian", &[0, 2, 3, 5, 7, 9, 10], &[0, 3, 7, 10]),
    ScaleTemplate::new("minor", &[0, 2, 3, 5, 7, 8, 10], &[0, 3, 7]),
    ScaleTemplate::new("harmonic minor", &[0, 2, 3, 5, 7, 8, 11], &[0, 3, 7]),
    ScaleTemplate::new("melodic minor", &[0, 2, 3, 5, 7, 9, 11], &[0, 3, 7]),
    ScaleTemplate::new("bebop-7", &[0, 2, 4, 5, 7, 9, 10, 11], &[0, 4, 7, 10]),
    ScaleTemplate::new("major bebop", &[0, 2, 4, 5, 7, 8, 9, 11], &[0, 4, 7, 9]),
    ScaleTemplate::new("blues", &[0, 3, 5, 6, 7, 10], &[0, 3, 7]),
    ScaleTemplate::new("major blues", &[0, 2, 3, 4, 7, 9], &[0, 4, 7]),
    ScaleTemplate::new("major pentatonic", &[0, 2, 4, 7, 9], &[0, 4, 7]),
    ScaleTemplate::new("minor pentatonic", &[0, 3, 5, 7, 10], &[0, 3, 7]),
    ScaleTemplate::new("whole-tone", &[0, 2, 4, 6, 8, 10], &[0, 4]),
    ScaleTemplate::new("diminished", &[0, 2, 3, 5, 6, 8, 9, 11], &[0, 3, 6, 9]),
    ScaleTemplate::new("major triad", &[0, 4, 7], &[0]),
    ScaleTemplate::new("minor triad", &[0, 3, 7], &[0]),
    ScaleTemplate::new("dominant arpeggio", &[0, 4, 7, 10], &[0]),
    ScaleTemplate::new("minor-7 arpeggio", &[0, 3, 7, 10], &[0]),
];

/// Returns a short description of a mode of `view`, such as "E♭ bebop-7" or "mostly falling runs".
pub fn describe_mode(view: View, probabilities: &[f64]) -> String {
    match view {
        View::PitchClass => describe_scale(probabilities),
        View::Interval => describe_intervals(probabilities),
        View::Direction => describe_contour(probabilities),
    }
}

/// Returns the label of `bin` in `view`. A direction label shows the history, then the next
/// direction.
pub fn format_bin_label(view: View, bin: usize) -> String {
    const INTERVAL_LABELS: [&str; 13] =
        ["1", "m2", "M2", "m3", "M3", "4", "tt", "5", "m6", "M6", "m7", "M7", "8+"];
    const ARROWS: [&str; 3] = ["↑", "→", "↓"];
    match view {
        View::PitchClass => format!("{:#}", NoteName::from_pitch(bin as u8)),
        View::Interval => INTERVAL_LABELS[bin].to_owned(),
        View::Direction => {
            let run_length = bin / 3 % 3 + 1;
            format!("{} {}", ARROWS[bin / 9].repeat(run_length), ARROWS[bin % 3])
        }
    }
}

/// Names the scale and tonic under which the pitch-class `probabilities` have the highest
/// likelihood.
fn describe_scale(probabilities: &[f64]) -> String {
    let mut best_description = String::new();
    let mut best_log_likelihood = f64::NEG_INFINITY;
    for scale in &SCALE_TEMPLATES {
        let total_weight: f64 = (0..12).map(|degree| scale.compute_weight(degree)).sum();
        for tonic in 0..12 {
            let get_probability = |degree: u8| probabilities[usize::from((tonic + degree) % 12)];
            let log_likelihood: f64 = (0..12)
                .map(|degree| {
                    get_probability(degree) * (scale.compute_weight(degree) / total_weight).ln()
                })
                .sum();
            if log_likelihood > best_log_likelihood {
                let in_scale: f64 = scale.degrees.iter().copied().map(get_probability).sum();
                let suffix =
                    if in_scale < MIN_IN_SCALE_PROBABILITY { " with chromatic notes" } else { "" };
                let tonic_name = NoteName::from_fifths_window(-6, tonic);
                best_description = format!("{tonic_name:#} {}{suffix}", scale.name);
                best_log_likelihood = log_likelihood;
            }
        }
    }
    best_description
}

fn describe_intervals(probabilities: &[f64]) -> String {
    let sum_bins = |bins: Range<usize>| probabilities[bins].iter().sum::<f64>();
    let step_label = if probabilities[1] > 1.3 * probabilities[2] {
        "half steps"
    } else if probabilities[2] > 1.3 * probabilities[1] {
        "whole steps"
    } else {
        "steps"
    };
    describe_largest_categories(&mut [
        ("held or repeated notes", sum_bins(0..1)),
        (step_label, sum_bins(1..3)),
        ("thirds", sum_bins(3..5)),
        ("fourths and fifths", sum_bins(5..8)),
        ("wide leaps", sum_bins(8..13)),
    ])
}

fn describe_contour(probabilities: &[f64]) -> String {
    let sum_run_lengths = |from: Direction, to: Direction| {
        (0..3).map(|run| probabilities[9 * from as usize + 3 * run + to as usize]).sum::<f64>()
    };
    let rising = sum_run_lengths(Direction::Up, Direction::Up);
    let falling = sum_run_lengths(Direction::Down, Direction::Down);
    let turning = sum_run_lengths(Direction::Up, Direction::Down)
        + sum_run_lengths(Direction::Down, Direction::Up);
    let level = 1.0 - rising - falling - turning;
    // Turns are discounted because every run ends in one. Level intervals are discounted because
    // each is counted twice, on entry and on exit.
    describe_largest_categories(&mut [
        ("rising runs", rising),
        ("falling runs", falling),
        ("zigzags", 0.6 * turning),
        ("held or repeated notes", 0.6 * level),
    ])
}

/// Names the category with the largest weight, and the second if its weight is comparable.
fn describe_largest_categories(categories: &mut [(&str, f64)]) -> String {
    categories.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (first, first_weight) = categories[0];
    let (second, second_weight) = categories[1];
    match second_weight / first_weight {
        ..0.4 => format!("mostly {first}"),
        ..0.7 => format!("mostly {first}, some {second}"),
        _ => format!("{first} mixed with {second}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::histogram::Histograms;

    fn describe_line(view: View, pitches: &[u8]) -> String {
        let histogram = Histograms::from_pitches(None, pitches.iter().copied())[view];
        let probabilities: Vec<_> = (0..view.bin_count())
            .map(|bin| f64::from(histogram.count_at(bin)) / histogram.total_count() as f64)
            .collect();
        describe_mode(view, &probabilities)
    }

    #[test]
    fn describe_mode_names_scales_intervals_and_contours() {
        let bebop_run = [75, 74, 73, 72, 70, 68, 67, 65, 63];
        assert_eq!(describe_line(View::PitchClass, &bebop_run), "E♭ bebop-7");
        assert_eq!(describe_line(View::Interval, &bebop_run), "mostly steps");
        assert_eq!(describe_line(View::Direction, &bebop_run), "mostly falling runs");
        assert_eq!(describe_line(View::PitchClass, &[60, 63, 65, 66, 67, 70, 72]), "C blues");
        assert_eq!(describe_line(View::Direction, &[60, 67, 62, 69, 64]), "mostly zigzags");
    }
}
