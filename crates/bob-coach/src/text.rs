//! The report as plain text for a terminal.

use bob_formats::text::format_count;
use bob_jam::PlayerModel;
use bob_modes::View;

use crate::metrics::METRICS;
use crate::mode_summary::ViewSummary;
use crate::report::{EMPTY_REPORT_TEXT, Report};

/// The characters for histogram heights from zero to eight eighths.
const BLOCK_CHARACTERS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(crate) fn render_text(report: &Report, seed: u64) -> String {
    if report.is_empty() {
        return EMPTY_REPORT_TEXT.to_owned();
    }
    let (caption, statistics) = report.compute_headline();
    let days = report.summarise_days();
    let mut text = format!("{}: {}\n\n{caption}\n", report.title, report.describe_player());
    for metric in &METRICS {
        let Some(value) = (metric.get_value)(&statistics) else { continue };
        text += &format!(
            "\n  {:<25}{:<14}Most soloists: {}.",
            metric.name,
            (metric.format_value)(value),
            metric.format_typical_range()
        );
        if report.selected_index.is_none()
            && let Some(change) = metric.describe_latest_change(&days)
        {
            text += &format!(" {change}");
        }
    }
    if let Some(player) = &report.player {
        for view in View::ALL {
            let summary = ViewSummary::new(player, view, report.transposition);
            text += &render_view(player, &summary, seed);
        }
    }
    text
}

fn render_view(player: &PlayerModel, summary: &ViewSummary, seed: u64) -> String {
    let mixture = player.playing_modes().mixture(summary.view);
    let mut text = format!(
        "\n\n{} ({}, hardness {:.2}, instability {:.2})",
        summary.title,
        format_count(mixture.observation_count(), "count"),
        mixture.estimate_hardness(),
        player.relearn_view(summary.view, seed).measure_instability().max
    );
    let labels: String = summary.bin_labels.iter().map(|label| format!("{label:<4}")).collect();
    let draw_column =
        |height: f64| format!("{0}{0}{0} ", BLOCK_CHARACTERS[(8.0 * height).round() as usize]);
    for mode in &summary.modes {
        let histogram: String = mode.iter_relative_heights().map(draw_column).collect();
        text += &format!(
            "\n\n{:>4.0}%  {}\n       {}\n       {}",
            100.0 * mode.weight,
            mode.name,
            histogram.trim_end(),
            labels.trim_end()
        );
    }
    text
}
