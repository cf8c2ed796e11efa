//! The section that shows how the metrics change from day to day.

use bob_formats::text::format_count;

use super::markup::{concat_map, format_total_duration};
use super::plots::draw_trend;
use super::table::{TableRow, render_statistics_table};
use crate::metrics::{METRICS, Metric};
use crate::mode_summary::ViewSummary;
use crate::report::Report;
use crate::statistics::DaySummary;

/// The rows for earlier days are in a collapsed element.
const VISIBLE_DAY_COUNT: usize = 7;

pub(super) fn render_trends(report: &Report, views: &[ViewSummary]) -> String {
    let days = report.summarise_days();
    if days.is_empty() {
        return String::new();
    }
    if days.len() == 1 {
        return "<p>Play on another day, and this shows what has changed.</p>\n".to_owned();
    }
    let rows: Vec<_> = days.iter().rev().map(build_day_row).collect();
    let (latest_rows, earlier_rows) = rows.split_at(rows.len().min(VISIBLE_DAY_COUNT));
    let mut tables = render_statistics_table("The latest days", "Day", latest_rows, views.first());
    if !earlier_rows.is_empty() {
        tables += &format!(
            "<details><summary>{}</summary>\n{}</details>\n",
            format_count(earlier_rows.len(), "earlier day"),
            render_statistics_table("Earlier days", "Day", earlier_rows, views.first())
        );
    }
    let (_, takes) = report.split_solos();
    format!(
        "<p>{} on {}, lasting {}. The tune and its tempo move these figures too. The shaded band is again where most solos lie.</p>\n\
         <div class=\"cards\">\n{}</div>\n<div class=\"card\">\n{tables}</div>\n",
        format_count(takes.len(), "take"),
        format_count(days.len(), "day"),
        format_total_duration(takes),
        concat_map(&METRICS, |metric| render_trend_card(metric, &days))
    )
}

fn render_trend_card(metric: &Metric, days: &[DaySummary]) -> String {
    let Some(plot) = draw_trend(metric, days) else { return String::new() };
    let change = metric.describe_latest_change(days);
    format!(
        "<div class=\"card\"><h3 class=\"eyebrow\">{}</h3>{plot}<p>{}</p></div>\n",
        metric.name,
        change.as_deref().unwrap_or("Not measured on the last day.")
    )
}

fn build_day_row(day: &DaySummary) -> TableRow {
    let heading_html = format!(
        "{}<small>{}, {}</small>",
        day.date.strftime("%-d&nbsp;%b&nbsp;%Y"),
        format_count(day.takes.len(), "take"),
        format_total_duration(day.takes)
    );
    TableRow { heading_html, statistics: day.statistics.clone() }
}
