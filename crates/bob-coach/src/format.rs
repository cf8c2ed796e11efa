//! The output formats of a report.

use bob_engrave::{plot_curves, render_figures_svg};

use crate::curves::plot_mode_curves;
use crate::html::render_html;
use crate::json::render_json;
use crate::report::Report;
use crate::text::render_text;

/// An output format of a [`Report`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReportFormat {
    /// A self-contained page with no script.
    Html,
    /// All the statistics, for scripts.
    Json,
    /// A summary for a terminal.
    Text,
    /// Plots of hardness and instability against the number of modes.
    Svg,
}

impl ReportFormat {
    /// Each format with its file extension.
    pub const EXTENSIONS: [(&str, Self); 4] =
        [("html", Self::Html), ("json", Self::Json), ("txt", Self::Text), ("svg", Self::Svg)];
}

impl Report {
    /// Renders the report in `format`. `seed` starts the repeated fits that measure how stable the
    /// modes are, which the HTML format does not show.
    pub fn render(&self, format: ReportFormat, seed: u64) -> String {
        match format {
            ReportFormat::Html => render_html(self),
            ReportFormat::Json => render_json(self, seed),
            ReportFormat::Text => render_text(self, seed),
            ReportFormat::Svg => render_figures_svg(&[match &self.player {
                Some(player) => plot_mode_curves(&self.title, player, seed),
                None => plot_curves(&self.describe_player(), "", &[]),
            }]),
        }
    }
}
