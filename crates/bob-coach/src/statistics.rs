//! Summary statistics of a set of bars.

use bob_modes::{Perception, View};
use bob_music::NoteFunction;
use jiff::civil::Date;
use serde::Serialize;

use crate::analysis::{BarAnalysis, BarKind, SoloAnalysis};

/// The timing and on-beat statistics need at least this many notes.
const MIN_SAMPLE_COUNT: usize = 4;

/// A statistic is `None` if there were too few notes to measure it. The serialised names are those
/// of `bob show --json`.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct PlayingStatistics {
    /// The number of bars in which the player played.
    #[serde(rename = "bars")]
    pub bar_count: usize,
    #[serde(rename = "notes")]
    pub note_count: usize,
    /// The median delay of the notes that are notated on a beat.
    #[serde(rename = "lag_ms")]
    pub lag_ms: Option<f64>,
    /// The median absolute deviation of those delays.
    #[serde(rename = "spread_ms")]
    pub spread_ms: Option<f64>,
    /// The median ratio of the first eighth note of a beat to the second.
    #[serde(rename = "swing")]
    pub swing_ratio: Option<f64>,
    /// The fraction of notes that have each [`NoteFunction`].
    #[serde(rename = "functions")]
    pub function_fractions: Option<[f64; 4]>,
    #[serde(rename = "chord_tones_on_the_beat")]
    pub on_beat_chord_tone_fraction: Option<f64>,
    /// The mean over the classified bars.
    #[serde(rename = "surprise")]
    pub surprise_bits: Option<f64>,
    /// For each view, the number of bars in each mode, up to the last mode that was used.
    #[serde(rename = "modes")]
    pub mode_bar_counts: [Vec<usize>; 3],
}

/// The takes of one date, and their combined statistics.
pub(crate) struct DaySummary<'a> {
    pub date: Date,
    pub takes: &'a [SoloAnalysis],
    pub statistics: PlayingStatistics,
}

impl PlayingStatistics {
    pub(crate) fn from_solos(solos: &[SoloAnalysis]) -> Self {
        Self::from_bars(solos.iter().flat_map(|solo| &solo.bars))
    }

    pub(crate) fn from_bars<'a>(bars: impl IntoIterator<Item = &'a BarAnalysis>) -> Self {
        let bars: Vec<_> = bars.into_iter().collect();
        let sum_counts = |get_counts: fn(&BarAnalysis) -> [usize; 4]| {
            NoteFunction::ALL
                .map(|function| bars.iter().map(|bar| get_counts(bar)[function as usize]).sum())
        };
        let iter_lags = || bars.iter().flat_map(|bar| bar.lags_ms.iter().copied());
        let lag_ms = compute_median(iter_lags());
        let spread_ms =
            lag_ms.and_then(|median| compute_median(iter_lags().map(|lag| (lag - median).abs())));
        let on_beat_fractions =
            normalise_counts(sum_counts(|bar| bar.on_beat_function_counts), MIN_SAMPLE_COUNT);
        let perceptions: Vec<_> = bars.iter().filter_map(|bar| bar.perception).collect();
        let total_bits: f64 = perceptions.iter().map(|perception| perception.surprise_bits).sum();
        Self {
            bar_count: bars.iter().filter(|bar| bar.kind == BarKind::Player).count(),
            note_count: bars.iter().map(|bar| bar.note_count).sum(),
            lag_ms,
            spread_ms,
            swing_ratio: compute_median(bars.iter().flat_map(|bar| &bar.swing_ratios).copied()),
            function_fractions: normalise_counts(sum_counts(|bar| bar.function_counts), 1),
            on_beat_chord_tone_fraction: on_beat_fractions
                .map(|fractions| fractions[NoteFunction::ChordTone as usize]),
            surprise_bits: (!perceptions.is_empty()).then(|| total_bits / perceptions.len() as f64),
            mode_bar_counts: View::ALL.map(|view| count_bars_by_mode(&perceptions, view)),
        }
    }
}

fn count_bars_by_mode(perceptions: &[Perception], view: View) -> Vec<usize> {
    let mut counts = Vec::new();
    for perception in perceptions {
        let mode_index = perception.mode_indices[view as usize];
        counts.resize(counts.len().max(mode_index + 1), 0);
        counts[mode_index] += 1;
    }
    counts
}

/// Divides `counts` by their total. Returns `None` if that is less than `min_total`.
fn normalise_counts(counts: [usize; 4], min_total: usize) -> Option<[f64; 4]> {
    let total: usize = counts.iter().sum();
    (total >= min_total).then(|| counts.map(|count| count as f64 / total as f64))
}

/// Returns `None` if there are fewer than [`MIN_SAMPLE_COUNT`] values.
fn compute_median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let count = values.len();
    if count < MIN_SAMPLE_COUNT {
        return None;
    }
    values.sort_unstable_by(f64::total_cmp);
    Some(values[(count - 1) / 2].midpoint(values[count / 2]))
}
