//! Estimates the chorus length of a solo from its chords, for files that do not state it.

use std::ops::RangeInclusive;

use crate::{Bar, Chart, ChorusLayout, PlayedBeats, TimedNote};

/// The chorus lengths that are considered.
const CHORUS_LENGTH_BARS: RangeInclusive<usize> = 8..=128;
/// The fraction of bars that must have the same chord root as the bar one chorus later. It is well
/// below 1 because transcribers vary the changes between choruses.
const MIN_AGREEMENT: f64 = 0.6;
/// A shorter chorus is preferred if its agreement is within this margin of the best.
const AGREEMENT_MARGIN: f64 = 0.1;
/// Subtracted from the agreement of a length that is not a multiple of four bars, because most
/// choruses consist of four-bar phrases.
const IRREGULAR_LENGTH_PENALTY: f64 = 0.2;
/// The largest number of leading bars without a chord that count as a pickup.
const MAX_PICKUP_BARS: usize = 4;

/// Estimates the choruses of `solo` from the period of the chord roots in `chart`.
///
/// If the chords do not repeat, all bars after the pickup form one chorus.
pub fn find_choruses(chart: &Chart, solo: &[impl TimedNote]) -> ChorusLayout {
    let find_root =
        |bar: &Bar| chart.find_chord_at(bar.start).map(|chord| chord.root.pitch_class());
    let roots: Vec<_> = chart.bars.iter().map(find_root).collect();
    let chordless_bar_count =
        roots.iter().position(Option::is_some).filter(|&count| count <= MAX_PICKUP_BARS);
    let pickup_bar_count = chordless_bar_count.unwrap_or(0).max(chart.has_pickup().into());
    let roots = &roots[pickup_bar_count..];
    let chorus_bar_count = find_period(roots).unwrap_or(roots.len()).max(1);

    // A pickup is often written as a full bar. That leaves one extra bar at the end, or two if the
    // last note has a bar of its own.
    let half_bar_beats =
        chart.bars.first().map_or(PlayedBeats::ZERO, |bar| bar.length.to_played() / 2.0);
    let starts_in_second_half = solo
        .first()
        .is_some_and(|note| (half_bar_beats..2.0 * half_bar_beats).contains(&note.start()));
    let has_full_bar_pickup =
        starts_in_second_half && (1..=2).contains(&(roots.len() % chorus_bar_count));
    ChorusLayout::new(pickup_bar_count.max(has_full_bar_pickup.into()), chorus_bar_count)
}

/// Returns the shortest number of bars after which `roots` approximately repeat, if there is one.
fn find_period(roots: &[Option<u8>]) -> Option<usize> {
    let measure_agreement = |length: usize| {
        let matches =
            roots.iter().zip(&roots[length..]).filter(|(root, later_root)| root == later_root);
        matches.count() as f64 / (roots.len() - length) as f64
            - IRREGULAR_LENGTH_PENALTY * f64::from(!length.is_multiple_of(4))
    };
    // At least half a chorus must repeat, so that the last A of a single AABA chorus is not taken
    // for a second chorus.
    let mut lengths = CHORUS_LENGTH_BARS.filter(|length| 3 * length <= 2 * roots.len());
    let best_agreement = lengths.clone().map(measure_agreement).fold(0.0, f64::max);
    let threshold = MIN_AGREEMENT.max(best_agreement - AGREEMENT_MARGIN);
    lengths.find(|&length| measure_agreement(length) >= threshold)
}
