//! Small SVG plots, which take their colours from the page's style sheet.

use super::markup::{concat_map, escape_html};
use crate::analysis::SoloAnalysis;
use crate::metrics::Metric;
use crate::statistics::DaySummary;

/// The width of a plot that fills a third of the page.
const NARROW_WIDTH: f64 = 310.0;
/// The width of a plot that fills half of the page.
const WIDE_WIDTH: f64 = 480.0;
/// With more days than this, a trend marks only its last point.
const MAX_MARKER_COUNT: usize = 40;
const PHASE_BINS_PER_BEAT: f64 = 36.0;
const MAX_CHORUS_LABEL_COUNT: usize = 12;

/// Returns the linear map that takes `min` to `start` and `max` to `end`.
fn create_scale([min, max]: [f64; 2], [start, end]: [f64; 2]) -> impl Fn(f64) -> f64 + Copy {
    move |value| start + (end - start) * (value - min) / (max - min)
}

fn wrap_in_svg([width, height]: [f64; 2], description: &str, shapes: &[String]) -> String {
    format!(
        "<svg class=\"plot\" viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\">{}</svg>",
        escape_html(description),
        shapes.concat()
    )
}

fn draw_rectangle(class: &str, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> String {
    format!(
        "<rect class=\"{class}\" x=\"{left:.1}\" y=\"{top:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"1.5\"/>",
        right - left,
        bottom - top
    )
}

fn draw_polyline(class: &str, points: &[[f64; 2]]) -> String {
    let points = concat_map(points, |[x, y]| format!("{x:.1},{y:.1} "));
    format!("<polyline class=\"{class}\" points=\"{}\"/>", points.trim_end())
}

fn draw_marker([x, y]: [f64; 2], radius: f64) -> String {
    format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\"/>")
}

fn draw_label(anchor: &str, [x, y]: [f64; 2], text: &str) -> String {
    format!("<text text-anchor=\"{anchor}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>")
}

/// Plots `value` against the metric's typical range. A value outside the axis is clamped to it.
pub(super) fn draw_gauge(metric: &Metric, value: f64) -> String {
    let [min, max] = metric.typical_range;
    let to_x = create_scale([2.0 * min - max, 2.0 * max - min], [8.0, NARROW_WIDTH - 8.0]);
    let caption = format!("Most soloists: {}", metric.format_typical_range());
    let shapes = [
        draw_polyline("rule", &[[0.0, 11.0], [NARROW_WIDTH, 11.0]]),
        draw_rectangle("usual", metric.typical_range.map(to_x), [3.0, 19.0]),
        draw_marker([to_x(value).clamp(8.0, NARROW_WIDTH - 8.0), 11.0], 7.0),
        draw_label("middle", [NARROW_WIDTH / 2.0, 34.0], &caption),
    ];
    wrap_in_svg([NARROW_WIDTH, 38.0], &caption, &shapes)
}

/// Plots the metric against the date, over its typical range. Returns `None` unless at least two of
/// `days` have a value.
pub(super) fn draw_trend(metric: &Metric, days: &[DaySummary]) -> Option<String> {
    let samples: Vec<_> = days
        .iter()
        .filter_map(|day| Some((day.date, (metric.get_value)(&day.statistics)?)))
        .collect();
    let [(first_date, first_value), .., (last_date, last_value)] = samples[..] else { return None };
    let values = samples.iter().map(|(_, value)| *value).chain(metric.typical_range);
    let extent = [values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max)];
    let to_elapsed_seconds = |date| first_date.duration_until(date).as_secs_f64();
    let to_x = create_scale([0.0, to_elapsed_seconds(last_date)], [102.0, NARROW_WIDTH - 8.0]);
    let to_y = create_scale(extent, [100.0, 10.0]);
    let points: Vec<_> = samples
        .iter()
        .map(|&(date, value)| [to_x(to_elapsed_seconds(date)), to_y(value)])
        .collect();
    let is_dense = points.len() > MAX_MARKER_COUNT;
    let marked_points = if is_dense { &points[points.len() - 1..] } else { &points };
    let date_format = if first_date.year() == last_date.year() { "%-d %b" } else { "%-d %b %Y" };
    let first_label = first_date.strftime(date_format).to_string();
    let last_label = last_date.strftime(date_format).to_string();
    let [typical_min, typical_max] = metric.typical_range;
    let shapes = [
        draw_rectangle("usual", [96.0, NARROW_WIDTH], [to_y(typical_max), to_y(typical_min)]),
        concat_map(extent, |value| {
            draw_label("end", [90.0, to_y(value) + 4.0], &(metric.format_value)(value))
        }),
        draw_polyline(if is_dense { "trace thin" } else { "trace" }, &points),
        concat_map(marked_points, |point| draw_marker(*point, 3.5)),
        draw_label("start", [96.0, 120.0], &first_label),
        draw_label("end", [NARROW_WIDTH, 120.0], &last_label),
    ];
    let description = format!(
        "{}: from {} on {first_label} to {} on {last_label}",
        metric.name,
        (metric.format_value)(first_value),
        (metric.format_value)(last_value)
    );
    Some(wrap_in_svg([NARROW_WIDTH, 124.0], &description, &shapes))
}

/// Plots a histogram of the phase within the beat of the solo's eighth notes. The reference marks
/// for even and triplet eighths are offset by `lag_beats`.
pub(super) fn draw_phase_histogram(
    analysis: &SoloAnalysis,
    lag_beats: f64,
    description: &str,
) -> String {
    let phases = analysis.bars.iter().flat_map(|bar| &bar.beat_phases);
    let note_bins = phases.map(|phase| (phase * PHASE_BINS_PER_BEAT).round() as i32);
    let bins = (-0.25 * PHASE_BINS_PER_BEAT) as i32 + 1..(1.25 * PHASE_BINS_PER_BEAT) as i32;
    let counts: Vec<_> = bins
        .map(|bin| (bin, note_bins.clone().filter(|&other| other == bin).count()))
        .filter(|&(_, count)| count > 0)
        .collect();
    let max_count = counts.iter().map(|&(_, count)| count).max().unwrap_or(1);
    let to_x = create_scale([-0.25, 1.25], [0.0, WIDE_WIDTH]);
    let to_y = create_scale([0.0, max_count as f64], [120.0, 8.0]);
    let marks = [(0.0, "the beat"), (lag_beats + 0.5, "even"), (lag_beats + 2.0 / 3.0, "triplet")];
    let shapes = [
        concat_map(counts, |(bin, count)| {
            let edges =
                [-0.42, 0.42].map(|edge| to_x((f64::from(bin) + edge) / PHASE_BINS_PER_BEAT));
            draw_rectangle("column", edges, [to_y(count as f64), 120.0])
        }),
        draw_polyline("rule", &[[0.0, 120.0], [WIDE_WIDTH, 120.0]]),
        concat_map(marks, |(phase, name)| {
            let x = to_x(phase);
            draw_polyline("mark", &[[x, 2.0], [x, 125.0]]) + &draw_label("middle", [x, 138.0], name)
        }),
        draw_label("end", [WIDE_WIDTH, 138.0], "later →"),
    ];
    wrap_in_svg([WIDE_WIDTH, 142.0], description, &shapes)
}

/// Plots each bar's surprise, with ticks at the choruses and a marker on the bar at `peak_index`,
/// whose surprise is the maximum, `peak_bits`.
pub(super) fn draw_surprise_plot(
    analysis: &SoloAnalysis,
    peak_index: usize,
    peak_bits: f64,
    description: &str,
) -> String {
    let to_x = create_scale([0.0, analysis.bars.len() as f64], [50.0, WIDE_WIDTH]);
    let to_y = create_scale([0.0, peak_bits.max(1.0)], [120.0, 16.0]);
    let columns = analysis.bars.iter().enumerate().filter_map(|(index, bar)| {
        let edges = [0.1, 0.9].map(|edge| to_x(index as f64 + edge));
        Some(draw_rectangle("column", edges, [to_y(bar.perception?.surprise_bits), 120.0]))
    });
    let label_step = analysis.iter_choruses().count().div_ceil(MAX_CHORUS_LABEL_COUNT).max(1);
    let shapes = [
        columns.collect(),
        draw_marker([to_x(peak_index as f64 + 0.5).min(WIDE_WIDTH - 4.0), 7.0], 4.0),
        draw_polyline("rule", &[[50.0, 120.0], [WIDE_WIDTH, 120.0]]),
        draw_label("end", [44.0, 20.0], &format!("{peak_bits:.0} bits")),
        draw_label("end", [44.0, 138.0], "chorus"),
        concat_map((1..).zip(analysis.iter_choruses()).step_by(label_step), |(number, bars)| {
            let x = to_x(bars.start as f64);
            let label_x = (x + 4.0).min(WIDE_WIDTH - 14.0);
            draw_polyline("rule", &[[x, 120.0], [x, 138.0]])
                + &draw_label("start", [label_x, 138.0], &format!("{number}"))
        }),
    ];
    wrap_in_svg([WIDE_WIDTH, 142.0], description, &shapes)
}
