//! The Python object that holds the result of a library call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bob_api::{
    ClassificationResults, Column, Export, ExportOptions, Input, MusicSet, OptionName,
    OutputFormat, PatternResults, Player, PlayerReport, Predictions, Style, Table, TaskContext,
    TextRun, Transposition,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::errors::{build_value_error, to_exception};
use crate::task::run_task;

/// Any result that the package exposes.
pub enum AnyResult {
    Music(MusicSet),
    Player(Player),
    Style(Style),
    Predictions(Predictions),
    Classification(ClassificationResults),
    Patterns(PatternResults),
}

/// A result, which one of the package's public classes wraps. A method that does not apply to the kind
/// of result raises `TypeError`.
#[pyclass(frozen, module = "bob._native")]
pub struct CommandOutput {
    result: Arc<AnyResult>,
}

impl From<AnyResult> for CommandOutput {
    fn from(result: AnyResult) -> Self {
        Self { result: Arc::new(result) }
    }
}

impl CommandOutput {
    /// Returns the result as an input for another call, or `None` if it is a table.
    pub fn to_input(&self) -> Option<Input> {
        match &*self.result {
            AnyResult::Music(music) => Some(music.clone().into()),
            AnyResult::Player(player) => Some(player.clone().into()),
            AnyResult::Style(style) => Some(style.clone().into()),
            _ => None,
        }
    }

    fn as_music(&self) -> PyResult<&MusicSet> {
        match &*self.result {
            AnyResult::Music(music) => Ok(music),
            _ => Err(self.build_kind_error("a Music result")),
        }
    }

    fn as_style(&self) -> PyResult<&Style> {
        match &*self.result {
            AnyResult::Style(style) => Ok(style),
            _ => Err(self.build_kind_error("a Style result")),
        }
    }

    fn as_predictions(&self) -> PyResult<&Predictions> {
        match &*self.result {
            AnyResult::Predictions(predictions) => Ok(predictions),
            _ => Err(self.build_kind_error("a Predictions result")),
        }
    }

    fn build_kind_error(&self, expected: &str) -> PyErr {
        let actual = match &*self.result {
            AnyResult::Music(_) => "Music",
            AnyResult::Player(_) => "Player",
            AnyResult::Style(_) => "Style",
            AnyResult::Predictions(_) => "Predictions",
            AnyResult::Classification(_) => "Classification",
            AnyResult::Patterns(_) => "Patterns",
        };
        PyTypeError::new_err(format!("expected {expected}, got {actual}"))
    }
}

#[pymethods]
impl CommandOutput {
    /// The number of pieces or melodies.
    #[getter]
    fn piece_count(&self) -> PyResult<usize> {
        match &*self.result {
            AnyResult::Music(music) => Ok(music.pieces().len()),
            AnyResult::Predictions(predictions) => Ok(predictions.melodies().len()),
            AnyResult::Patterns(patterns) => Ok(patterns.melodies().len()),
            _ => Err(self.build_kind_error("a result with pieces")),
        }
    }

    /// The seed that reproduces the music, if any random choice was made.
    #[getter]
    fn seed(&self) -> PyResult<Option<u64>> {
        Ok(self.as_music()?.seed())
    }

    /// Returns what the command prints about the result.
    fn format_summary(&self, py: Python) -> String {
        py.detach(|| match &*self.result {
            AnyResult::Music(music) => music.format_summary(),
            AnyResult::Player(player) => player.format_summary(),
            AnyResult::Style(style) => style.format_summary(),
            AnyResult::Predictions(predictions) => predictions.format_summary(),
            AnyResult::Classification(results) => results.format_summary(),
            AnyResult::Patterns(patterns) => patterns.format_summary(),
        })
    }

    fn select_pieces(&self, indices: Vec<usize>) -> PyResult<Self> {
        let selected = match &*self.result {
            AnyResult::Music(music) => music.select_pieces(&indices).map(AnyResult::Music),
            AnyResult::Predictions(predictions) => {
                predictions.select_pieces(&indices).map(AnyResult::Predictions)
            }
            AnyResult::Patterns(patterns) => {
                patterns.select_pieces(&indices).map(AnyResult::Patterns)
            }
            _ => return Err(self.build_kind_error("a result with pieces")),
        };
        selected.map(Self::from).map_err(to_exception)
    }

    /// Renames the piece if the result is one piece of music, and otherwise returns the same result.
    fn with_piece_name(&self, name: String) -> Self {
        if let AnyResult::Music(music) = &*self.result
            && let Some(renamed) = music.with_piece_name(name)
        {
            return AnyResult::Music(renamed).into();
        }
        Self { result: self.result.clone() }
    }

    fn to_performances(&self, py: Python) -> PyResult<Self> {
        let music = self.as_music()?;
        Ok(AnyResult::Music(py.detach(|| music.to_performances())).into())
    }

    /// Returns the notes of music, or the table of predictions, classifications or patterns.
    fn to_table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let result = self.result.clone();
        let table = run_task(py, move |context| {
            Ok(match &*result {
                AnyResult::Music(music) => Some(music.to_note_table(context)?),
                AnyResult::Predictions(predictions) => Some(predictions.to_table()),
                AnyResult::Classification(results) => Some(results.to_table()),
                AnyResult::Patterns(patterns) => Some(patterns.to_table()),
                AnyResult::Player(_) | AnyResult::Style(_) => None,
            })
        })?;
        convert_table(py, table.ok_or_else(|| self.build_kind_error("a result with a table"))?)
    }

    fn to_chord_table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let music = self.as_music()?;
        convert_table(py, py.detach(|| music.to_chord_table()))
    }

    fn to_piece_table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        convert_table(py, self.as_music()?.to_piece_table())
    }

    fn list_melody_names(&self) -> PyResult<Vec<&str>> {
        Ok(self.as_style()?.melodies().iter().map(|melody| melody.name.as_str()).collect())
    }

    fn list_viewpoints(&self) -> PyResult<Vec<String>> {
        Ok(self.as_style()?.config().viewpoints.iter().map(ToString::to_string).collect())
    }

    fn average_over_notes(&self) -> PyResult<f64> {
        Ok(self.as_predictions()?.average_over_notes())
    }

    fn average_over_melodies(&self) -> PyResult<f64> {
        Ok(self.as_predictions()?.average_over_melodies())
    }

    /// Saves the result. A player is saved as its report if `path` has a report's extension.
    fn save_to(&self, py: Python, path: PathBuf, written_for: Option<&str>) -> PyResult<()> {
        let options = parse_export_options(written_for)?;
        let result = self.result.clone();
        run_task(py, move |context| match &*result {
            AnyResult::Player(player)
                if OutputFormat::from_path(&path, PlayerReport::FORMATS).is_ok() =>
            {
                let report = build_report(player, &path, options);
                report.save_to(&path, ExportOptions::default(), context)
            }
            AnyResult::Player(player) => player.save_to(&path, options, context),
            AnyResult::Music(music) => music.save_to(&path, options, context),
            AnyResult::Style(style) => style.save_to(&path, options, context),
            AnyResult::Predictions(predictions) => predictions.save_to(&path, options, context),
            AnyResult::Classification(results) => results.save_to(&path, options, context),
            AnyResult::Patterns(patterns) => patterns.save_to(&path, options, context),
        })
    }

    /// Returns the contents of a file called `name`. For a player, that is its report.
    fn encode_as(&self, py: Python, name: PathBuf, written_for: Option<&str>) -> PyResult<Vec<u8>> {
        let options = parse_export_options(written_for)?;
        let result = self.result.clone();
        run_task(py, move |context| match &*result {
            AnyResult::Player(player) => {
                let report = build_report(player, &name, options);
                encode_file(&report, &name, ExportOptions::default(), context)
            }
            AnyResult::Music(music) => encode_file(music, &name, options, context),
            AnyResult::Style(style) => encode_file(style, &name, options, context),
            AnyResult::Predictions(predictions) => {
                encode_file(predictions, &name, options, context)
            }
            AnyResult::Classification(results) => encode_file(results, &name, options, context),
            AnyResult::Patterns(patterns) => encode_file(patterns, &name, options, context),
        })
    }
}

fn parse_export_options(written_for: Option<&str>) -> PyResult<ExportOptions> {
    let Some(text) = written_for else { return Ok(ExportOptions::default()) };
    let transposition = text.parse().map_err(|_| {
        let names = Transposition::ALL.map(Transposition::name).join(", ");
        build_value_error(OptionName::Transposition, text, format!("one of {names}"))
    })?;
    Ok(ExportOptions { transposition })
}

/// Builds a report on `player` whose title is the stem of `path`.
fn build_report(player: &Player, path: &Path, options: ExportOptions) -> PlayerReport {
    let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    player.to_report(title, options.transposition)
}

/// Encodes `result` in the format of the extension of `name`.
fn encode_file<T: Export>(
    result: &T,
    name: &Path,
    options: ExportOptions,
    context: &TaskContext,
) -> bob_api::Result<Vec<u8>> {
    result.encode_as(OutputFormat::from_path(name, T::FORMATS)?, options, context)
}

/// Converts `table` to a dictionary of lists. The rows of a run of text share one string object.
fn convert_table(py: Python, table: Table) -> PyResult<Bound<PyDict>> {
    let dictionary = PyDict::new(py);
    for (name, column) in table.columns {
        let list = match column {
            Column::Integer(values) => PyList::new(py, values)?,
            Column::Float(values) => PyList::new(py, values)?,
            Column::Text(runs) => {
                let expand_run = |run: &TextRun| {
                    std::iter::repeat_n(PyString::new(py, &run.text), run.row_count)
                };
                PyList::new(py, runs.iter().flat_map(expand_run).collect::<Vec<_>>())?
            }
        };
        dictionary.set_item(name, list)?;
    }
    Ok(dictionary)
}
