//! The section that shows each mode as a histogram, with example bars.

use bob_engrave::Transposition;
use bob_jam::{BarLocation, PlayerModel};

use super::markup::{capitalise_first, concat_map, render_mode_badge};
use super::notation::{render_bar_notation, render_notation_legend};
use crate::analysis::get_display_title;
use crate::metrics::format_percent;
use crate::mode_summary::{ModeSummary, ViewSummary, rank_example_bars};
use crate::report::Report;

const VIEW_DESCRIPTIONS: [&str; 3] = [
    "Which notes a bar uses, whatever the octave. Each is named for the scale most like it. A bebop scale has one passing note added, and chromatic notes are those outside the scale.",
    "How far you move from note to note: 1 is the same note, m is minor, M is major and tt is a tritone.",
    "Which way the line goes: ↑ is one move up, ↑↑↑ a run of three or more, and → the same note.",
];
const EXAMPLES_PER_MODE: usize = 2;
const HISTOGRAM_HEIGHT_PX: f64 = 64.0;
/// A smaller probability would be displayed as 0%, so the tooltip omits it.
const MIN_LISTED_PROBABILITY: f64 = 0.005;

pub(super) fn render_modes(report: &Report, views: &[ViewSummary]) -> String {
    let Some(player) = &report.player else { return String::new() };
    format!(
        "<p>A mode is a kind of bar that you often play. BoB sorts your bars in three ways, and finds \
         more modes as it hears more of you. With each picture are the bars of yours that are most like it.</p>\n{}{}",
        render_notation_legend(),
        concat_map(views, |summary| render_view(player, summary, report.transposition))
    )
}

fn render_view(
    player: &PlayerModel,
    summary: &ViewSummary,
    transposition: Transposition,
) -> String {
    let render_example = |location: &BarLocation| {
        let solo = &player.training_solos()[location.solo_index];
        let caption = format!("{}, bar {}", get_display_title(solo), location.bar_index + 1);
        render_bar_notation(solo, location.bar_index, &caption, transposition)
    };
    let modes = summary.modes.iter().zip(rank_example_bars(player, summary.view));
    let cards = concat_map(modes.enumerate(), |(mode_index, (mode, examples))| {
        format!(
            "<div class=\"card mode\"><h4>{} <span>{}<small>{} of your bars</small></span></h4>{}{}</div>\n",
            render_mode_badge(mode_index),
            capitalise_first(&mode.name),
            format_percent(mode.weight),
            render_histogram(mode_index, mode, &summary.bin_labels),
            concat_map(examples.iter().take(EXAMPLES_PER_MODE), render_example)
        )
    });
    let description = VIEW_DESCRIPTIONS[summary.view as usize];
    format!(
        "<h3>{}</h3>\n<p>{description}</p>\n<div class=\"cards\">\n{cards}</div>\n",
        summary.title
    )
}

fn render_histogram(mode_index: usize, mode: &ModeSummary, bin_labels: &[String]) -> String {
    let tooltip_items: Vec<_> = bin_labels
        .iter()
        .zip(&mode.probabilities)
        .filter(|&(_, &probability)| probability >= MIN_LISTED_PROBABILITY)
        .map(|(label, &probability)| format!("{label} {}", format_percent(probability)))
        .collect();
    let columns = concat_map(mode.iter_relative_heights().zip(bin_labels), |(height, label)| {
        format!(
            "<span><i style=\"height:{:.0}px\"></i>{label}</span>",
            HISTOGRAM_HEIGHT_PX * height
        )
    });
    format!(
        "<div class=\"histogram m{}\" role=\"img\" title=\"{}\">{columns}</div>",
        mode_index + 1,
        tooltip_items.join(", ")
    )
}
