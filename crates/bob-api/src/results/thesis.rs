//! The tables and curves of the thesis's experiments.

use std::fmt;

use bob_coach::plot_mode_curves;
use bob_engrave::render_figures_svg;
use bob_formats::text::align_columns;
use serde_json::{Map, Value};

use super::player::Player;
use crate::context::TaskContext;
use crate::error::Result;
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;

/// One subject of the experiments.
#[derive(Debug, Clone)]
pub(crate) struct Musician {
    pub name: String,
    pub player: Player,
}

/// One table of the thesis, recomputed. Its `Display` text is a title and aligned columns.
#[derive(Debug, Clone, PartialEq)]
pub struct ThesisTable {
    /// The table's number in the thesis, such as `"5.8"`.
    pub number: &'static str,
    /// What the table shows.
    pub title: &'static str,
    /// The heading of each column.
    pub column_names: &'static [&'static str],
    /// The cells of each row, which are strings or numbers.
    pub rows: Vec<Vec<Value>>,
}

impl ThesisTable {
    /// Converts the table to an array with one object for each row.
    fn to_json(&self) -> Value {
        let keys = || self.column_names.iter().map(|name| name.replace([' ', '-'], "_"));
        self.rows.iter().map(|row| keys().zip(row.iter().cloned()).collect::<Map<_, _>>()).collect()
    }
}

impl fmt::Display for ThesisTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let format_cell = |cell: &Value| match cell {
            Value::String(text) => text.clone(),
            _ if cell.is_f64() => format!("{:.3}", cell.as_f64().unwrap_or_default()),
            _ => cell.to_string(),
        };
        let header = self.column_names.iter().map(|&name| name.to_owned()).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(format_cell).collect());
        let first_row = self.rows.first().map_or(&[][..], Vec::as_slice);
        let text_column_count = first_row.iter().take_while(|cell| cell.is_string()).count();
        write!(formatter, "Table {}: {}", self.number, self.title)?;
        for line in align_columns(header, rows, text_column_count).lines() {
            write!(formatter, "\n  {line}")?;
        }
        Ok(())
    }
}

/// The results of the experiments in Belinda Thom's thesis.
///
/// They are written as JSON tables, or as an SVG of each musician's hardness and instability curves.
#[derive(Debug, Clone)]
pub struct ThesisResults {
    pub(crate) tables: Vec<ThesisTable>,
    pub(crate) musicians: Vec<Musician>,
    pub(crate) seed: u64,
    pub(crate) input_files: InputFiles,
}

impl ThesisResults {
    /// Returns tables 5.8, 5.9, 5.10, 6.8 and 6.9.
    pub fn tables(&self) -> &[ThesisTable] {
        &self.tables
    }

    /// Formats every table as text.
    pub fn format_summary(&self) -> String {
        self.tables.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n")
    }
}

impl Export for ThesisResults {
    const FORMATS: &'static [OutputFormat] = &[OutputFormat::Json, OutputFormat::Svg];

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
        let text = if format == OutputFormat::Json {
            let tables = self.tables.iter().map(|table| (table.number.to_owned(), table.to_json()));
            Value::from(tables.collect::<Map<_, _>>()).to_string()
        } else {
            let figures: Vec<_> = self
                .musicians
                .iter()
                .map(|musician| {
                    plot_mode_curves(&musician.name, musician.player.model(), self.seed)
                })
                .collect();
            render_figures_svg(&figures)
        };
        Ok(text.into_bytes())
    }
}
