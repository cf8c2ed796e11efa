//! Tables of statistics, with a row for each chorus, day or solo.

use bob_modes::View;
use bob_music::NoteFunction;

use super::markup::{FUNCTION_LABELS, concat_map, escape_html, render_mode_legend};
use crate::metrics::{METRICS, format_percent};
use crate::mode_summary::ViewSummary;
use crate::statistics::PlayingStatistics;

pub(super) struct TableRow {
    pub heading_html: String,
    pub statistics: PlayingStatistics,
}

/// One part of a stacked bar chart.
struct StackSegment {
    name: String,
    class: String,
    label: String,
    fraction: f64,
}

/// Renders `rows`, omitting any column that has no value. `scales` is the pitch-class view, and adds
/// a column for the use of its modes.
pub(super) fn render_statistics_table(
    caption: &str,
    first_heading: &str,
    rows: &[TableRow],
    scales: Option<&ViewSummary>,
) -> String {
    let metrics: Vec<_> = METRICS
        .iter()
        .filter(|metric| rows.iter().any(|row| (metric.get_value)(&row.statistics).is_some()))
        .collect();
    let has_functions = rows.iter().any(|row| row.statistics.function_fractions.is_some());

    let mut headings = format!("<th>{first_heading}</th>");
    let mut legends = String::new();
    if has_functions {
        headings += "<th class=\"wide\">Notes against the chords</th>";
        legends += &render_function_legend();
    }
    if let Some(scales) = scales {
        headings += "<th class=\"wide\">Scales</th>";
        legends += &render_mode_legend(scales, "");
    }
    headings += &concat_map(&metrics, |metric| format!("<th>{}</th>", metric.name));

    let body = concat_map(rows, |TableRow { heading_html, statistics }| {
        let mut cells = Vec::new();
        if has_functions {
            cells.push(render_function_stack(statistics));
        }
        if scales.is_some() {
            cells.push(render_mode_stack(statistics));
        }
        for metric in &metrics {
            cells.push((metric.get_value)(statistics).map_or("–".to_owned(), metric.format_value));
        }
        let cells = concat_map(cells, |cell| format!("<td>{cell}</td>"));
        format!("<tr><th scope=\"row\">{heading_html}</th>{cells}</tr>\n")
    });
    format!(
        "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"{}\"><table class=\"figures\">\n\
         <thead><tr>{headings}</tr></thead>\n{body}</table></div>\n{legends}",
        escape_html(caption)
    )
}

fn render_function_legend() -> String {
    let items = concat_map(NoteFunction::ALL, |function| {
        let (name, description) = FUNCTION_LABELS[function as usize];
        format!(
            "<li><i class=\"{}\"></i> {name} <small>{description}</small></li>",
            function.name()
        )
    });
    format!("<ul class=\"key\">{items}</ul>\n")
}

fn render_function_stack(statistics: &PlayingStatistics) -> String {
    let fractions = statistics.function_fractions.unwrap_or_default();
    render_stack(NoteFunction::ALL.into_iter().zip(fractions).map(|(function, fraction)| {
        StackSegment {
            name: FUNCTION_LABELS[function as usize].0.to_owned(),
            class: function.name().to_owned(),
            label: format_percent(fraction),
            fraction,
        }
    }))
}

fn render_mode_stack(statistics: &PlayingStatistics) -> String {
    let counts = &statistics.mode_bar_counts[View::PitchClass as usize];
    let total = counts.iter().sum::<usize>() as f64;
    render_stack((1..).zip(counts).map(|(number, &count)| StackSegment {
        name: format!("Scale {number}"),
        class: format!("m{number}"),
        label: format!("{number}"),
        fraction: count as f64 / total,
    }))
}

/// Renders a horizontal stacked bar chart, or a dash if every segment is empty.
fn render_stack(segments: impl Iterator<Item = StackSegment>) -> String {
    let segments: Vec<_> = segments.filter(|segment| segment.fraction > 0.0).collect();
    if segments.is_empty() {
        return "–".to_owned();
    }
    let tooltip_items: Vec<_> = segments
        .iter()
        .map(|segment| format!("{} {}", segment.name, format_percent(segment.fraction)))
        .collect();
    let elements = concat_map(&segments, |StackSegment { class, label, fraction, .. }| {
        format!("<i class=\"{class}\" style=\"flex:{:.1}\">{label}</i>", 100.0 * fraction)
    });
    format!(
        "<div class=\"strip\" role=\"img\" title=\"{}\">{elements}</div>",
        tooltip_items.join(", ")
    )
}
