//! The error type of this crate.

use std::path::PathBuf;

use bob_storage::StorageError;

/// The reason that a player or a take could not be included in a report.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// The file could not be read or decoded.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// The MIDI file at the given path has nothing that the musician played.
    #[error("{}: expected notes in a track named Player, found none", .0.display())]
    NoPlayerNotes(PathBuf),
}
