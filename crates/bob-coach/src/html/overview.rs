//! The section that shows each headline metric beside its typical range.

use super::plots::draw_gauge;
use crate::metrics::{METRICS, Metric};
use crate::report::Report;

pub(super) fn render_overview(report: &Report) -> String {
    if report.is_empty() {
        return String::new();
    }
    let (caption, statistics) = report.compute_headline();
    let mut cards = String::new();
    let mut missing = String::new();
    for metric in &METRICS {
        let Metric { name, requirement, .. } = metric;
        match (metric.get_value)(&statistics) {
            Some(value) => cards += &render_metric_card(metric, value),
            None => {
                missing +=
                    &format!("<li>{name}: not measured, since that needs {requirement}.</li>")
            }
        }
    }
    format!(
        "<p>{caption}. The shaded band shows where most recorded jazz solos lie. It is a \
         guide and not a target.</p>\n<div class=\"cards\">\n{cards}</div>\n<ul class=\"missing\">{missing}</ul>\n"
    )
}

fn render_metric_card(metric: &Metric, value: f64) -> String {
    format!(
        "<div class=\"card\"><h3 class=\"eyebrow\">{}</h3><p class=\"figure\">{}</p>{}<p>{}</p><small>{}</small></div>\n",
        metric.name,
        (metric.format_value)(value),
        draw_gauge(metric, value),
        metric.assess_value(value),
        metric.description
    )
}
