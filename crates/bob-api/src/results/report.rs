//! A practice report on one player.

use std::fmt;

use bob_coach::{Report, ReportFormat};

use crate::context::TaskContext;
use crate::error::Result;
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;

/// A report on a player's playing modes, timing and notes, and on how those change from day to day.
///
/// It is written as HTML, JSON or text, or as an SVG of the hardness and instability curves. Its
/// transposition is chosen when it is built, and not by [`ExportOptions`].
pub struct PlayerReport {
    pub(crate) report: Report,
    /// The seed for the repeated fits that measure how stable the modes are.
    pub(crate) seed: u64,
    pub(crate) input_files: InputFiles,
}

impl PlayerReport {
    /// Formats the report as text.
    pub fn format_summary(&self) -> String {
        self.report.render(ReportFormat::Text, self.seed)
    }

    /// Formats the report as JSON, with each bar's modes and the statistics of each chorus and day.
    pub fn format_json(&self) -> String {
        self.report.render(ReportFormat::Json, self.seed)
    }
}

impl fmt::Debug for PlayerReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("PlayerReport").field("seed", &self.seed).finish_non_exhaustive()
    }
}

impl Export for PlayerReport {
    const FORMATS: &'static [OutputFormat] =
        &[OutputFormat::Html, OutputFormat::Json, OutputFormat::Text, OutputFormat::Svg];

    fn input_files(&self) -> &InputFiles {
        &self.input_files
    }

    fn encode_as(
        &self,
        format: OutputFormat,
        options: ExportOptions,
        _context: &TaskContext,
    ) -> Result<Vec<u8>> {
        check_format::<Self>(format, options)?;
        let report_format = match format {
            OutputFormat::Html => ReportFormat::Html,
            OutputFormat::Json => ReportFormat::Json,
            OutputFormat::Text => ReportFormat::Text,
            _ => ReportFormat::Svg,
        };
        Ok(self.report.render(report_format, self.seed).into_bytes())
    }
}
