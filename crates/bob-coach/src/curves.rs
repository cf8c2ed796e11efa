//! The plots of hardness and instability against the number of modes (Thom, appendix D.4).

use bob_engrave::{Curve, CurvePanel, Figure, plot_curves};
use bob_jam::PlayerModel;
use bob_modes::{
    MAX_HARDNESS, MAX_INSTABILITY, PlayingModes, RepeatedFits, SummaryStatistics, View,
};

/// Fits each number of modes to the player's bars repeatedly, starting from `seed`, and plots the
/// results in one panel for each view.
pub fn plot_mode_curves(title: &str, player: &PlayerModel, seed: u64) -> Figure {
    plot_curves(title, "Number of modes", &View::ALL.map(|view| build_panel(player, view, seed)))
}

fn build_panel(player: &PlayerModel, view: View, seed: u64) -> CurvePanel {
    let histograms = PlayingModes::collect_histograms(player.segments(), view);
    let fits = RepeatedFits::fit_each_mode_count(&histograms, view, seed);
    let build_curve = |name, measure: fn(&RepeatedFits) -> SummaryStatistics, threshold| {
        let points = fits.iter().map(measure).map(|range| [range.min, range.mean, range.max]);
        Curve { name, points: points.collect(), threshold }
    };
    CurvePanel {
        title: format!("By {}", ["pitch class", "interval", "direction"][view as usize]),
        curves: [
            build_curve("Hardness", RepeatedFits::estimate_hardness, MAX_HARDNESS),
            build_curve("Instability", RepeatedFits::measure_instability, MAX_INSTABILITY),
        ],
        selected_count: player.playing_modes().mode_counts()[view as usize],
    }
}
