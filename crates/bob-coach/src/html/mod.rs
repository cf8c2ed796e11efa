//! The report as one HTML page, which needs no script and no other file.

mod markup;
mod mode_map;
mod modes;
mod notation;
mod overview;
mod plots;
mod solos;
mod table;
mod trends;

use bob_modes::View;

use self::markup::{concat_map, escape_html};
use crate::mode_summary::ViewSummary;
use crate::report::{EMPTY_REPORT_TEXT, Report};

struct Section {
    id: &'static str,
    title: &'static str,
    body: String,
}

pub(crate) fn render_html(report: &Report) -> String {
    let sections = render_sections(report);
    let introduction = if report.is_empty() {
        format!("<p class=\"welcome\">{EMPTY_REPORT_TEXT}</p>")
    } else {
        let links = concat_map(&sections, |Section { id, title, .. }| {
            format!("<a href=\"#{id}\">{title}</a>")
        });
        format!("<p>{}</p>\n<nav aria-label=\"Sections\">{links}</nav>", report.describe_player())
    };
    let errors = concat_map(&report.skipped_takes, |error| {
        let message = error.to_string();
        format!("<p class=\"problem\">A take was left out. {}</p>\n", escape_html(&message))
    });
    let sections = concat_map(&sections, |Section { id, title, body }| {
        format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{body}</section>\n")
    });
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}: practice report</title>\n<style>\n{style}</style>\n<main>\n\
         <header>\n<p class=\"eyebrow\">BoB's practice report</p>\n<h1>{title}</h1>\n{introduction}\n</header>\n\
         {errors}{sections}</main>\n</html>\n",
        title = escape_html(&report.title),
        style = include_str!("report.css")
    )
}

/// Renders the non-empty sections. A selected take comes before the trends.
fn render_sections(report: &Report) -> Vec<Section> {
    let views = match &report.player {
        Some(player) => {
            View::ALL.map(|view| ViewSummary::new(player, view, report.transposition)).into()
        }
        None => Vec::new(),
    };
    let mut sections = vec![
        Section { id: "glance", title: "At a glance", body: overview::render_overview(report) },
        Section {
            id: "days",
            title: "From day to day",
            body: trends::render_trends(report, &views),
        },
        Section {
            id: "solos",
            title: "Chorus by chorus",
            body: solos::render_solos(report, &views),
        },
        Section { id: "modes", title: "Your modes", body: modes::render_modes(report, &views) },
    ];
    if report.selected_index.is_some() {
        sections.swap(1, 2);
    }
    sections.retain(|section| !section.body.is_empty());
    sections
}
