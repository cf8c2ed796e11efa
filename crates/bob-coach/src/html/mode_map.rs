//! The table of each bar's mode, with a row for each chorus (Thom, figure 7.1).

use std::ops::Range;

use bob_engrave::Transposition;
use bob_modes::View;
use bob_music::Chart;

use super::markup::{concat_map, escape_html, render_mode_legend};
use crate::analysis::{BarAnalysis, BarKind, SoloAnalysis};
use crate::mode_summary::ViewSummary;

/// A longer chorus is split into several tables.
const MAX_COLUMN_COUNT: usize = 16;
const MAX_CHORDS_PER_HEADING: usize = 2;
const LEGEND_ORDER: [BarKind; 4] =
    [BarKind::Bob, BarKind::Player, BarKind::Rest, BarKind::Excluded];

/// The appearance of a bar that has no mode.
struct Placeholder {
    class: &'static str,
    symbol: &'static str,
    description: &'static str,
}

impl Placeholder {
    fn from_kind(kind: BarKind) -> Self {
        let (class, symbol, description) = match kind {
            BarKind::Bob => ("bob", "BoB", "BoB's turn"),
            BarKind::Player => ("rest", "•", "A single note"),
            BarKind::Rest => ("rest", "–", "A rest"),
            BarKind::Excluded => ("rest", "×", "Not learned from"),
        };
        Self { class, symbol, description }
    }
}

pub(super) fn render_mode_map(
    analysis: &SoloAnalysis,
    summary: &ViewSummary,
    transposition: Transposition,
) -> String {
    let chorus_bar_count = analysis.layout.chorus_bar_count();
    let table_count = chorus_bar_count.div_ceil(MAX_COLUMN_COUNT);
    let column_count = chorus_bar_count.div_ceil(table_count).next_multiple_of(4);
    let chart = transposition.transpose_chart(&analysis.solo.chart);
    let tables = concat_map((0..chorus_bar_count).step_by(column_count), |first| {
        let columns = first..(first + column_count).min(chorus_bar_count);
        render_table(analysis, &chart, summary.view, columns, column_count)
    });

    let bars = &analysis.bars[analysis.layout.pickup_bar_count()..];
    let used_kinds = LEGEND_ORDER
        .into_iter()
        .filter(|&kind| bars.iter().any(|bar| bar.perception.is_none() && bar.kind == kind));
    let placeholders = concat_map(used_kinds, |kind| {
        let Placeholder { class, symbol, description } = Placeholder::from_kind(kind);
        format!("<li><b class=\"badge {class}\">{symbol}</b> {description}</li>")
    });
    tables + &render_mode_legend(summary, &placeholders)
}

/// Renders the bars whose indices within their chorus are `columns`, padded to `column_count`
/// columns. `chart` is the solo's chart at written pitch.
fn render_table(
    analysis: &SoloAnalysis,
    chart: &Chart,
    view: View,
    columns: Range<usize>,
    column_count: usize,
) -> String {
    let headings = concat_map(columns.clone(), |column| {
        let symbols = render_chord_symbols(chart, analysis.layout.pickup_bar_count() + column);
        format!("<th>{}{symbols}</th>", column + 1)
    });
    let padding = "<td></td>".repeat(column_count - columns.len());
    let mut rows = String::new();
    for (chorus_number, bar_indices) in (1..).zip(analysis.iter_choruses()) {
        let bars = analysis.bars[bar_indices].iter().take(columns.end).skip(columns.start);
        let cells = concat_map(bars, |bar| render_cell(bar, view));
        if !cells.is_empty() {
            rows += &format!("<tr><th scope=\"row\">Chorus {chorus_number}</th>{cells}</tr>\n");
        }
    }
    format!(
        "<table class=\"map\">\n<thead><tr><th>Bar</th>{headings}{padding}</tr></thead>\n{rows}</table>\n"
    )
}

fn render_chord_symbols(chart: &Chart, bar_index: usize) -> String {
    let Some(bar) = chart.bars.get(bar_index) else { return String::new() };
    let chords = chart.iter_bar_chords(bar).filter_map(|(_, chord)| chord);
    concat_map(chords.take(MAX_CHORDS_PER_HEADING), |chord| {
        format!("<span>{}</span>", escape_html(&chord.symbol))
    })
}

fn render_cell(bar: &BarAnalysis, view: View) -> String {
    match bar.perception {
        Some(perception) => {
            format!("<td class=\"m{0}\">{0}</td>", perception.mode_indices[view as usize] + 1)
        }
        None => {
            let Placeholder { class, symbol, .. } = Placeholder::from_kind(bar.kind);
            format!("<td class=\"{class}\">{symbol}</td>")
        }
    }
}
