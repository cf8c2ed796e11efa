//! A learned model of one musician.

use std::path::Path;
use std::sync::Arc;

use bob_coach::Report;
use bob_engrave::Transposition;
use bob_formats::text::format_count;
use bob_jam::PlayerModel;
use bob_storage::{FileStorage, encode_player, load_player, save_player};

use super::report::PlayerReport;
use crate::context::TaskContext;
use crate::error::Result;
use crate::input_files::InputFiles;
use crate::output::export::{Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;

/// How one musician improvises. It is saved as a `.bob` file. Cloning it shares the model.
#[derive(Debug, Clone)]
pub struct Player {
    pub(crate) model: Arc<PlayerModel>,
    pub(crate) input_files: InputFiles,
}

impl Player {
    /// Loads a `.bob` file.
    ///
    /// # Errors
    ///
    /// Fails if the file is unreadable, is not a player file, or is from a newer release.
    pub fn load_file(path: &Path) -> Result<Self> {
        let model = Arc::new(load_player(&FileStorage, path)?);
        Ok(Self { model, input_files: InputFiles::from_paths([path]) })
    }

    /// Returns the playing modes and the solos that they were learned from.
    pub fn model(&self) -> &Arc<PlayerModel> {
        &self.model
    }

    /// Describes the number of modes and the amount of training data.
    pub fn format_summary(&self) -> String {
        let [pitch_class, interval, direction] = self.model.playing_modes().mode_counts();
        let unit = self.model.training_options().segmentation.unit_name();
        format!(
            "{pitch_class} pitch-class, {interval} interval and {direction} direction modes from {}",
            format_count(self.model.segments().len(), unit)
        )
    }

    /// Builds a report on the solos that the player was learned from, with notes named under
    /// `transposition`. To include takes, use [`build_report`](crate::build_report).
    pub fn to_report(&self, title: String, transposition: Transposition) -> PlayerReport {
        let report = Report::from_player(title, PlayerModel::clone(&self.model));
        let report = report.with_transposition(transposition);
        PlayerReport { report, seed: 0, input_files: self.input_files.clone() }
    }
}

impl Export for Player {
    const FORMATS: &'static [OutputFormat] = &[OutputFormat::Player];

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
        Ok(encode_player(&self.model))
    }

    /// Saves the player. It may replace the file that it was loaded from, since nothing is lost.
    fn save_to(&self, path: &Path, options: ExportOptions, _context: &TaskContext) -> Result<()> {
        Self::check_output(path, options)?;
        Ok(save_player(&FileStorage, path, &self.model)?)
    }
}
