//! A player's modes, prepared for display.

use std::ops::RangeInclusive;

use bob_engrave::Transposition;
use bob_jam::{BarLocation, PlayerModel};
use bob_modes::{View, describe_mode, format_bin_label};

/// An example bar is preferred if its number of notes is in this range, which is enough to show a
/// mode and few enough to read quickly.
const PREFERRED_NOTE_COUNTS: RangeInclusive<usize> = 4..=10;

/// The modes of one view.
pub(crate) struct ViewSummary {
    pub view: View,
    pub title: &'static str,
    pub bin_labels: Vec<String>,
    pub modes: Vec<ModeSummary>,
}

pub(crate) struct ModeSummary {
    pub name: String,
    pub weight: f64,
    /// One probability for each of the view's `bin_labels`.
    pub probabilities: Vec<f64>,
}

impl ViewSummary {
    /// Summarises `view`, naming pitch classes as they are written under `transposition`.
    pub(crate) fn new(player: &PlayerModel, view: View, transposition: Transposition) -> Self {
        // The 27 direction bins are too many to read, so they are grouped by their 9 initial runs.
        let group_size = if view == View::Direction { 3 } else { 1 };
        let rotation =
            if view == View::PitchClass { transposition.semitones() as usize % 12 } else { 0 };
        let modes = player.playing_modes().mixture(view).modes().iter().map(|mode| {
            let mut written = mode.probabilities.clone();
            written.rotate_right(rotation);
            ModeSummary {
                name: describe_mode(view, &written),
                weight: mode.weight,
                probabilities: written.chunks(group_size).map(|group| group.iter().sum()).collect(),
            }
        });
        let format_group_label =
            |bin| format_bin_label(view, bin).split(' ').next().unwrap_or_default().to_owned();
        Self {
            view,
            title: ["Scales", "Intervals", "Contours"][view as usize],
            bin_labels: (0..view.bin_count()).step_by(group_size).map(format_group_label).collect(),
            modes: modes.collect(),
        }
    }
}

impl ModeSummary {
    /// Iterates over the probabilities, each divided by the largest.
    pub(crate) fn iter_relative_heights(&self) -> impl Iterator<Item = f64> {
        let max = self.probabilities.iter().copied().fold(0.0, f64::max);
        self.probabilities.iter().map(move |probability| probability / max)
    }
}

/// Returns, for each mode of `view`, the training bars in that mode from the best example to the
/// worst. Bars with equal scores are assumed to be repeats, and only one is kept.
pub(crate) fn rank_example_bars(player: &PlayerModel, view: View) -> Vec<Vec<BarLocation>> {
    let playing_modes = player.playing_modes();
    let modes = playing_modes.mixture(view).modes();
    let mut scored_bars = vec![Vec::new(); modes.len()];
    for ((location, perception), bar) in player.classify_training_bars().zip(player.training_bars())
    {
        let segment = bar.to_segment(playing_modes.tie_policy());
        let histogram = &segment.histograms[view];
        let mode_index = perception.mode_indices[view as usize];
        let probabilities = &modes[mode_index].probabilities;
        let total = histogram.total_count() as f64;
        // The Bhattacharyya coefficient of the bar's histogram and the mode's distribution.
        let similarity: f64 = histogram
            .nonzero_bins()
            .map(|(bin, count)| (probabilities[bin] * f64::from(count) / total).sqrt())
            .sum();
        let length_bonus = f64::from(PREFERRED_NOTE_COUNTS.contains(&segment.slots.len()));
        scored_bars[mode_index].push((length_bonus + similarity, location));
    }
    let rank_bars = |mut bars: Vec<(f64, BarLocation)>| {
        bars.sort_by(|a, b| b.0.total_cmp(&a.0));
        bars.dedup_by_key(|(score, _)| *score);
        bars.into_iter().map(|(_, location)| location).collect()
    };
    scored_bars.into_iter().map(rank_bars).collect()
}
