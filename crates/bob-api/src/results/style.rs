//! A trained model of a corpus of melodies.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bob_formats::text::format_count;
use bob_storage::{FileStorage, StyleFile, write_atomically_with};
use bob_viewpoints::{Melody, ModelConfig};

use crate::context::TaskContext;
use crate::error::{OutputError, Result};
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;

/// A model of a corpus of melodies. It is saved as a `.style` file. Cloning it shares the data.
#[derive(Clone)]
pub struct Style {
    pub(crate) file: Arc<StyleFile>,
    pub(crate) input_files: InputFiles,
}

impl Style {
    /// Loads a `.style` file.
    ///
    /// # Errors
    ///
    /// Fails if the file is unreadable, is not a style file, or is from a newer release.
    pub fn load_file(path: &Path) -> Result<Self> {
        let file = Arc::new(StyleFile::load(&FileStorage, path)?);
        Ok(Self { file, input_files: InputFiles::from_paths([path]) })
    }

    /// Returns the targets, viewpoints and method of the model.
    pub fn config(&self) -> &ModelConfig {
        &self.file.config
    }

    /// Returns the melodies that the style was trained on.
    pub fn melodies(&self) -> &[Melody] {
        &self.file.melodies
    }

    /// Describes the amount of training data.
    pub fn format_summary(&self) -> String {
        format_corpus_size(self.melodies())
    }

    /// Returns the same melodies under `config`.
    pub(crate) fn with_config(self, config: ModelConfig) -> Self {
        Self { file: self.file.with_config(config), ..self }
    }
}

impl fmt::Debug for Style {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Style")
            .field("config", self.config())
            .field("melody_count", &self.melodies().len())
            .finish_non_exhaustive()
    }
}

impl Export for Style {
    const FORMATS: &'static [OutputFormat] = &[OutputFormat::Style];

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
        self.file.write_json(&mut bytes).map_err(OutputError::from_encoder)?;
        Ok(bytes)
    }

    /// Saves the style. It may replace the file that it was loaded from, since nothing is lost.
    fn save_to(&self, path: &Path, options: ExportOptions, _context: &TaskContext) -> Result<()> {
        Self::check_output(path, options)?;
        Ok(write_atomically_with(path, |file| self.file.write_json(file))?)
    }
}

pub(crate) fn count_notes<'a>(melodies: impl IntoIterator<Item = &'a Melody>) -> usize {
    melodies.into_iter().map(|melody| melody.notes.len()).sum()
}

/// Formats the size of a corpus, as in "4 melodies and 120 notes".
pub(crate) fn format_corpus_size(melodies: &[Melody]) -> String {
    let notes = format_count(count_notes(melodies), "note");
    format!("{} and {notes}", format_count(melodies.len(), "melody"))
}
