//! Reporting on a player and their takes.

use std::path::PathBuf;

use bob_coach::{Report, ReportSources};
use bob_engrave::Transposition;
use bob_storage::{DataDirectory, FileStorage, read_file};

use crate::context::TaskContext;
use crate::error::{InputError, Result, UsageError};
use crate::input_files::InputFiles;
use crate::results::report::PlayerReport;

/// Options for [`build_report`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReportOptions {
    /// The player file. It defaults to `player.bob` in the data directory.
    pub player_path: Option<PathBuf>,
    /// The directory in which jams save their takes. It defaults to `bob` in the user's data
    /// directory.
    pub data_directory: Option<PathBuf>,
    /// The take to show in detail. It defaults to the latest.
    pub take_path: Option<PathBuf>,
    /// The instrument in whose key notes and scales are named.
    pub transposition: Transposition,
    /// The seed for fitting modes.
    pub seed: u64,
}

/// Builds a report on a player, from their player file and their takes in the data directory.
///
/// # Errors
///
/// An unreadable take in the data directory is skipped. The call fails if the player file or
/// `take_path` is invalid, or if `player_path` names a player that has neither a file nor a take.
pub fn build_report(options: &ReportOptions, context: &TaskContext) -> Result<PlayerReport> {
    let data_directory = DataDirectory::find_on_disk(options.data_directory.clone());
    let player_path = match (&options.player_path, &data_directory) {
        (Some(path), _) => path.clone(),
        (None, Some(directory)) => directory.default_player_path(),
        (None, None) => return Err(UsageError::NoDataDirectory.into()),
    };
    let sources = ReportSources {
        storage: &FileStorage,
        player_path: &player_path,
        data_directory: data_directory.as_ref(),
        selected_take: options.take_path.as_deref(),
    };
    let report = Report::load(sources, options.seed)?.with_transposition(options.transposition);
    if report.is_empty() && options.player_path.is_some() {
        // A name with neither a file nor a take is a typing error, which reading it reports.
        read_file(&player_path)?;
    }
    for error in report.skipped_takes() {
        context.report_skipped(InputError::UnreadableTake { reason: error.to_string() }.into());
        context.mark_partial();
    }
    let input_files = InputFiles::from_paths([player_path]);
    Ok(PlayerReport { report, seed: options.seed, input_files })
}
