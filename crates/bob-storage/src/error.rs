//! The errors of storage backends and stored formats.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use bob_formats::ReadError;

/// A failure to read, write or decode a file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct StorageError {
    /// The file or directory that the operation was applied to.
    pub path: PathBuf,
    /// The cause of the failure.
    pub kind: StorageErrorKind,
}

/// The cause of a [`StorageError`].
#[derive(Debug, thiserror::Error)]
pub enum StorageErrorKind {
    /// The file does not exist.
    #[error("no such file")]
    NotFound,
    /// The path to read names a directory.
    #[error("expected a file, found a directory")]
    IsDirectory,
    /// The path to write names a directory, a device or a pipe.
    #[error("cannot replace it, because it is not a regular file")]
    NotRegularFile,
    /// The given parent directory of the file to write does not exist.
    #[error("the directory {} does not exist", .0.display())]
    MissingDirectory(PathBuf),
    /// The file is larger than the reader accepts.
    #[error("the file is larger than the limit of {} MB", max_bytes >> 20)]
    TooLarge {
        /// The largest accepted size.
        max_bytes: usize,
    },
    /// The backend failed to read the file.
    #[error("cannot read the file: {0}")]
    Read(io::Error),
    /// The backend failed to write the file.
    #[error("cannot write the file: {0}")]
    Write(io::Error),
    /// The backend failed to delete the file.
    #[error("cannot delete the file: {0}")]
    Remove(io::Error),
    /// The backend failed to create the directory.
    #[error("cannot create the directory: {0}")]
    CreateDirectory(io::Error),
    /// The file was read, but its contents are invalid.
    #[error(transparent)]
    Format(#[from] FormatError),
}

/// The reason that some bytes are not a valid stored file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// There are no bytes where a file of the given kind was expected.
    #[error("expected a {0} file, but the file is empty")]
    Empty(FileKind),
    /// The bytes are not a file of the given kind.
    #[error("not a {0} file; create one with {command}", command = .0.creating_command())]
    WrongKind(FileKind),
    /// The file was written by a release that this one cannot read.
    #[error(
        "unsupported version {version} of the {kind} format: this BoB reads version {}; upgrade BoB",
        kind.version()
    )]
    UnsupportedVersion {
        /// The format of the file.
        kind: FileKind,
        /// The version that the file states.
        version: u32,
    },
    /// The file has the expected format and version, but breaks the format's rules.
    #[error("the {kind} file is damaged: {reason}")]
    Corrupt {
        /// The format of the file.
        kind: FileKind,
        /// The invalid field and its value.
        reason: String,
    },
    /// A take's MIDI file could not be parsed.
    #[error(transparent)]
    Music(#[from] ReadError),
    /// A take's file holds music in a format other than MIDI.
    #[error("expected a MIDI file, found a score or a chart")]
    NotMidi,
}

/// One of BoB's stored formats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// A `.bob` file.
    Player,
    /// A `.style` file.
    Style,
    /// The JSON file beside a take's MIDI file.
    Take,
    /// A listening study.
    Study,
}

impl StorageError {
    /// Creates an error of `kind` about `path`.
    pub fn new(path: &Path, kind: impl Into<StorageErrorKind>) -> Self {
        Self { path: path.to_owned(), kind: kind.into() }
    }

    /// Classifies an `error` that occurred while opening or reading `path`.
    pub fn from_read_error(path: &Path, error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => StorageErrorKind::NotFound,
            io::ErrorKind::IsADirectory => StorageErrorKind::IsDirectory,
            _ => StorageErrorKind::Read(error),
        };
        Self::new(path, kind)
    }
}

impl FileKind {
    /// The version of the format that this release writes.
    pub fn version(self) -> u32 {
        match self {
            Self::Player | Self::Style | Self::Take | Self::Study => 1,
        }
    }

    /// The value of the `format` field in a file of this kind.
    pub fn format_name(self) -> &'static str {
        match self {
            Self::Player => "bob-player",
            Self::Style => "bob-style",
            Self::Take => "bob-take",
            Self::Study => "bob-study",
        }
    }

    fn creating_command(self) -> &'static str {
        match self {
            Self::Player => "bob learn",
            Self::Style => "bob train",
            Self::Take | Self::Study => "bob jam",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.format_name().trim_start_matches("bob-"))
    }
}
