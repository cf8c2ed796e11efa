//! Errors in saving or encoding a result.

use std::path::PathBuf;

/// A result that cannot be written as requested.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// The extension of the output is not one of the result's formats.
    #[error("{}: unsupported file extension; expected {expected}", path.display())]
    UnsupportedExtension {
        /// The output file.
        path: PathBuf,
        /// A list of the supported extensions.
        expected: String,
    },
    /// The requested format is not one of the result's formats.
    #[error("unsupported format .{extension}; expected {expected}")]
    UnsupportedFormat {
        /// The usual extension of the requested format.
        extension: &'static str,
        /// A list of the supported extensions.
        expected: String,
    },
    /// The format is a music format, but would lose what the command produces.
    #[error("{}: this format cannot hold {content}; expected {expected}", path.display())]
    UnsuitableFormat {
        /// The output file.
        path: PathBuf,
        /// What would be lost, such as `"chords"`.
        content: &'static str,
        /// A list of the suitable extensions.
        expected: String,
    },
    /// Several tunes were to be written in a format that holds one.
    #[error(
        "a .{extension} file holds one tune, but there are {tune_count}; put {{}} in the name to write a file for each"
    )]
    TooManyTunes {
        /// The usual extension of the format.
        extension: &'static str,
        /// The number of tunes.
        tune_count: usize,
    },
    /// The output is one of the files that were read.
    #[error("{}: the output is also an input; choose another name for it", path.display())]
    ReplacesInput {
        /// The output file.
        path: PathBuf,
    },
    /// A chord chart was to be rendered as audio.
    #[error("the tune has chords but no notes to render; bob jam plays a band on a chart")]
    NoNotesToRender,
    /// A melody without chord symbols was to be written as a text chart.
    #[error("a .txt chart holds only chords, but the tune has no chord symbols")]
    NoChordsToWrite,
    /// An encoder rejected the result.
    #[error("{reason}")]
    Encoding {
        /// The encoder's message.
        reason: String,
    },
}

impl OutputError {
    pub(crate) fn from_encoder(error: impl ToString) -> Self {
        Self::Encoding { reason: error.to_string() }
    }
}
