//! The surprise and uncertainty of each note of some melodies.

use std::io::{self, Write};
use std::path::Path;

use bob_engrave::{Figure, SurprisePlot, render_figures_html, render_figures_svg};
use bob_music::Note;
use bob_storage::write_atomically_with;
use bob_viewpoints::{Alphabet, Melody, Prediction};
use rayon::prelude::*;
use serde_json::json;

use super::piece_indices::clone_at_indices;
use super::prediction_table::PredictionRows;
use super::style::{count_notes, format_corpus_size};
use crate::context::TaskContext;
use crate::error::{OutputError, Result};
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;
use crate::table::Table;

/// The surprise and uncertainty of each note of some melodies.
///
/// It is written as a CSV table of notes, a JSON summary, or plots in HTML or SVG.
#[derive(Debug, Clone)]
pub struct Predictions {
    pub(crate) melodies: Vec<Melody>,
    pub(crate) melody_predictions: Vec<Prediction>,
    /// The possible values of each target.
    pub(crate) alphabets: Vec<Alphabet>,
    /// How the melodies were predicted, such as "in 10 folds".
    pub(crate) method_description: String,
    pub(crate) input_files: InputFiles,
}

impl Predictions {
    /// Returns the melodies that were predicted. There is at least one.
    pub fn melodies(&self) -> &[Melody] {
        &self.melodies
    }

    /// Returns the prediction for each of [`Self::melodies`].
    pub fn melody_predictions(&self) -> &[Prediction] {
        &self.melody_predictions
    }

    /// Returns the mean surprise of all notes, in bits a note.
    pub fn average_over_notes(&self) -> f64 {
        Prediction::average_over_notes(&self.melody_predictions)
    }

    /// Returns the mean of each melody's mean surprise, in bits a note. This is IDyOM's figure.
    pub fn average_over_melodies(&self) -> f64 {
        Prediction::average_over_melodies(&self.melody_predictions)
    }

    /// Describes the corpus and its mean surprise, in several lines.
    pub fn format_summary(&self) -> String {
        let mut summary = format!(
            "{}, predicted {}\nMean of melodies: {:.4} bits a note\nMean of notes:    {:.4} bits a note",
            format_corpus_size(&self.melodies),
            self.method_description,
            self.average_over_melodies(),
            self.average_over_notes(),
        );
        if self.as_rows().uses_slices() {
            let slice_count: usize =
                self.melodies.iter().map(|melody| melody.iter_slices().count()).sum();
            let total_bits: f64 =
                self.melody_predictions.iter().map(Prediction::compute_total_surprise).sum();
            let mean_bits = total_bits / slice_count as f64;
            summary += &format!("\nMean of slices:   {mean_bits:.4} bits a slice");
        }
        summary
    }

    /// Builds a table with a row for each note, and the columns and values of the CSV file.
    pub fn to_table(&self) -> Table {
        self.as_rows().to_table()
    }

    /// Returns the predictions of the melodies at `indices`, in that order.
    ///
    /// # Errors
    ///
    /// Fails if `indices` is empty or has an index past the last melody.
    pub fn select_pieces(&self, indices: &[usize]) -> Result<Self> {
        Ok(Self {
            melodies: clone_at_indices(&self.melodies, indices)?,
            melody_predictions: clone_at_indices(&self.melody_predictions, indices)?,
            alphabets: self.alphabets.clone(),
            method_description: self.method_description.clone(),
            input_files: self.input_files.clone(),
        })
    }

    fn as_rows(&self) -> PredictionRows<'_> {
        PredictionRows {
            melodies: &self.melodies,
            predictions: &self.melody_predictions,
            alphabets: &self.alphabets,
        }
    }

    /// Writes `format`, which must be one of [`Self::FORMATS`].
    fn write_format(&self, writer: &mut impl Write, format: OutputFormat) -> io::Result<()> {
        let text = match format {
            OutputFormat::Csv => return self.as_rows().write_csv(writer),
            OutputFormat::Json => self.format_json(),
            OutputFormat::Html => {
                render_figures_html("Surprise", &self.format_summary(), &self.draw_plots())
            }
            _ => render_figures_svg(&self.draw_plots()),
        };
        writer.write_all(text.as_bytes())
    }

    fn format_json(&self) -> String {
        let pairs = self.melodies.iter().zip(&self.melody_predictions);
        let melodies = (1..).zip(pairs).map(|(id, (melody, prediction))| {
            json!({
                "id": id,
                "name": melody.name,
                "notes": prediction.note_count(),
                "mean": prediction.compute_mean_surprise(),
            })
        });
        let summary = json!({
            "notes": count_notes(&self.melodies),
            "mean_of_melodies": self.average_over_melodies(),
            "mean_of_notes": self.average_over_notes(),
            "melodies": melodies.collect::<Vec<_>>(),
        });
        format!("{summary:#}\n")
    }

    fn draw_plots(&self) -> Vec<Figure> {
        let pairs = self.melodies.par_iter().zip(&self.melody_predictions);
        pairs.map(|(melody, prediction)| draw_surprise_plot(melody, prediction)).collect()
    }
}

fn draw_surprise_plot(melody: &Melody, prediction: &Prediction) -> Figure {
    let notes: Vec<_> =
        melody.notes.iter().map(|note| Note::new(note.onset, note.duration, note.pitch)).collect();
    let indices = || 0..prediction.note_count();
    let surprise_bits: Vec<_> = indices().map(|note| prediction.sum_note_surprise(note)).collect();
    let entropy_bits: Vec<_> = indices().map(|note| prediction.sum_note_entropy(note)).collect();
    let plot = SurprisePlot {
        title: &melody.name,
        chart: &melody.chart,
        notes: &notes,
        surprise_bits: &surprise_bits,
        entropy_bits: &entropy_bits,
    };
    plot.draw_figure()
}

impl Export for Predictions {
    const FORMATS: &'static [OutputFormat] =
        &[OutputFormat::Csv, OutputFormat::Json, OutputFormat::Html, OutputFormat::Svg];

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
        let mut bytes = Vec::new();
        self.write_format(&mut bytes, format).map_err(OutputError::from_encoder)?;
        Ok(bytes)
    }

    /// Saves the predictions. A CSV file can be very large, so it is streamed.
    fn save_to(&self, path: &Path, options: ExportOptions, _context: &TaskContext) -> Result<()> {
        let format = Self::check_output(path, options)?;
        self.input_files.ensure_not_replaced(&[path])?;
        Ok(write_atomically_with(path, |file| self.write_format(file, format))?)
    }
}
