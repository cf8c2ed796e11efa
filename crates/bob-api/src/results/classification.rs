//! The style that each of some melodies was assigned to.

use bob_formats::note_table::escape_cell;
use bob_formats::text::{align_columns, format_count};
use bob_viewpoints::{Classification, Melody};

use crate::context::TaskContext;
use crate::error::Result;
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;
use crate::table::{Column, Table, widen_decimal};

/// The label of the class of melodies that fit none of the styles.
pub(crate) const NO_STYLE_LABEL: &str = "none";

/// The likeliest style of each of some melodies. It is written as CSV.
#[derive(Debug, Clone)]
pub struct ClassificationResults {
    pub(crate) style_names: Vec<String>,
    pub(crate) melodies: Vec<Melody>,
    pub(crate) classifications: Vec<Classification>,
    pub(crate) true_classes: Option<Vec<usize>>,
    pub(crate) input_files: InputFiles,
}

impl ClassificationResults {
    /// Returns the name of each style. A class index equal to their number means none of them.
    pub fn style_names(&self) -> &[String] {
        &self.style_names
    }

    /// Returns the melodies that were classified.
    pub fn melodies(&self) -> &[Melody] {
        &self.melodies
    }

    /// Returns the classification of each of [`Self::melodies`].
    pub fn classifications(&self) -> &[Classification] {
        &self.classifications
    }

    /// Returns each melody's true class index after cross-validation, and otherwise `None`.
    pub fn true_classes(&self) -> Option<&[usize]> {
        self.true_classes.as_deref()
    }

    /// Formats the confusion matrix after cross-validation, and otherwise each melody's posteriors.
    pub fn format_summary(&self) -> String {
        match &self.true_classes {
            Some(true_classes) => self.format_confusion_matrix(true_classes),
            None => self.format_posteriors(),
        }
    }

    /// Builds a table with a row for each melody, and the columns and values of the CSV file:
    /// `melody.id`, `melody.name`, `notes`, `class` after cross-validation, `style`, and then
    /// `posterior.NAME` and `bits.NAME` for each style and for `none`.
    pub fn to_table(&self) -> Table {
        let labels = self.list_labels();
        let mut table = Table::from_columns([
            ("melody.id", Column::from_counts(1..=self.melodies.len())),
            ("melody.name", Column::from_texts(self.melodies.iter().map(|melody| &melody.name))),
            ("notes", Column::from_counts(self.melodies.iter().map(|melody| melody.notes.len()))),
        ]);
        if let Some(classes) = &self.true_classes {
            let column = Column::from_texts(classes.iter().map(|&class| labels[class]));
            table.columns.push(("class".to_owned(), column));
        }
        let best_labels = self.classifications.iter().map(|row| labels[row.find_best_class()]);
        table.columns.push(("style".to_owned(), Column::from_texts(best_labels)));
        let rows: Vec<_> = self.classifications.iter().map(list_scores).collect();
        for (index, name) in self.list_score_columns().into_iter().enumerate() {
            let values = rows.iter().map(|scores| widen_decimal(scores[index]));
            table.columns.push((name, Column::from_floats(values)));
        }
        table
    }

    /// Returns the label of each class index.
    fn list_labels(&self) -> Vec<&str> {
        self.style_names.iter().map(String::as_str).chain([NO_STYLE_LABEL]).collect()
    }

    /// Returns the column names for the values of [`list_scores`].
    fn list_score_columns(&self) -> Vec<String> {
        let labels = self.list_labels();
        let name_columns = |prefix| labels.iter().map(move |label| format!("{prefix}.{label}"));
        name_columns("posterior").chain(name_columns("bits")).collect()
    }

    fn format_posteriors(&self) -> String {
        let header = ["melody", "style"].into_iter().chain(self.list_labels()).map(str::to_owned);
        let rows = self.melodies.iter().zip(&self.classifications).map(|(melody, result)| {
            let best_style = self.style_names.get(result.find_best_class());
            let best_style = best_style.map_or("none of these", String::as_str);
            let mut row = vec![melody.name.clone(), best_style.to_owned()];
            row.extend(result.compute_posteriors().iter().map(|value| format!("{value:.3}")));
            row
        });
        align_columns(header.collect(), rows, 2)
    }

    fn format_confusion_matrix(&self, true_classes: &[usize]) -> String {
        let class_count = self.style_names.len();
        let mut counts = vec![vec![0_usize; class_count + 1]; class_count];
        for (&class, result) in true_classes.iter().zip(&self.classifications) {
            counts[class][result.find_best_class()] += 1;
        }
        let correct_count: usize = (0..class_count).map(|class| counts[class][class]).sum();
        let header = ["class, taken for"].into_iter().chain(self.list_labels()).map(str::to_owned);
        let rows = self.style_names.iter().zip(&counts).map(|(name, counts)| {
            [name.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect()
        });
        format!(
            "{}\n\nAccuracy: {:.1}%, {correct_count} of {}",
            align_columns(header.collect(), rows, 1),
            100.0 * correct_count as f64 / true_classes.len() as f64,
            format_count(true_classes.len(), "melody")
        )
    }

    fn format_csv(&self) -> String {
        let labels = self.list_labels();
        let class_column = if self.true_classes.is_some() { ",class" } else { "" };
        let mut csv = format!("melody.id,melody.name,notes{class_column},style");
        for name in self.list_score_columns() {
            csv += &format!(",{}", escape_cell(&name));
        }
        for (index, (melody, result)) in self.melodies.iter().zip(&self.classifications).enumerate()
        {
            csv += &format!("\n{},{},{}", index + 1, escape_cell(&melody.name), melody.notes.len());
            if let Some(classes) = &self.true_classes {
                csv += &format!(",{}", escape_cell(labels[classes[index]]));
            }
            csv += &format!(",{}", escape_cell(labels[result.find_best_class()]));
            for score in list_scores(result) {
                csv += &format!(",{score:?}");
            }
        }
        csv + "\n"
    }
}

/// Lists the posterior of each class, and then the bits of each.
fn list_scores(classification: &Classification) -> Vec<f32> {
    let posteriors = classification.compute_posteriors();
    posteriors.iter().chain(&classification.surprise_bits).map(|&score| score as f32).collect()
}

impl Export for ClassificationResults {
    const FORMATS: &'static [OutputFormat] = &[OutputFormat::Csv];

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
        Ok(self.format_csv().into_bytes())
    }
}
