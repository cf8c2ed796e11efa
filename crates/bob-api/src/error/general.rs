//! The error type that every function of this crate returns.

use std::fmt::Display;

use bob_coach::ReportError;
use bob_formats::ReadError;
use bob_jam::TrainingError;
use bob_music::LengthLimitError;
use bob_storage::StorageError;
use bob_synth::SoundBankError;
use bob_viewpoints::{ModelConfigError, RhythmError};

use super::input::InputError;
use super::option::OptionError;
use super::output::OutputError;
use super::usage::UsageError;
use crate::option_name::{OptionName, OptionSyntax};

/// A result whose error is an [`Error`] unless stated otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason that a call failed, or that one of its inputs was skipped.
///
/// The `Display` text is one complete line, which includes the text of any underlying error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is invalid whatever the input is. No input has been read.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// The call can succeed only with different options.
    #[error(transparent)]
    Usage(#[from] UsageError),
    /// An input does not hold what the call needs.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A result cannot be written as requested.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// A music file is malformed or unsupported.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A piece exceeds the limit on bars or notes.
    #[error(transparent)]
    LengthLimit(#[from] LengthLimitError),
    /// A file cannot be read or written, or a player file or style file is invalid.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// A player or a take cannot be reported on.
    #[error(transparent)]
    Report(#[from] ReportError),
    /// A SoundFont is invalid.
    #[error(transparent)]
    SoundBank(#[from] SoundBankError),
    /// The solos are too short to learn a player from.
    #[error(transparent)]
    Training(#[from] TrainingError),
    /// The viewpoints and targets of a model do not fit together.
    #[error(transparent)]
    ModelConfig(#[from] ModelConfigError),
    /// A style cannot supply the rhythm of a new melody.
    #[error(transparent)]
    Rhythm(#[from] RhythmError),
    /// The call was cancelled through its [`TaskContext`](crate::TaskContext).
    #[error("the task was cancelled")]
    Cancelled,
    /// Another error occurred in a particular file or tune.
    #[error("{location}: {error}")]
    Located {
        /// The path of the file, followed by the tune's number and title if the file has several.
        location: String,
        /// The error that occurred there.
        error: Box<Error>,
    },
}

impl Error {
    /// Formats the message with each option spelled in `syntax`.
    pub fn format_message(&self, syntax: &dyn OptionSyntax) -> String {
        match self {
            Self::Option(error) => error.format_message(syntax),
            Self::Usage(error) => error.format_message(syntax),
            Self::Located { location, error } => {
                format!("{location}: {}", error.format_message(syntax))
            }
            _ => self.to_string(),
        }
    }

    /// Returns the option to change, or `None` if the error is not about an option.
    pub fn option_name(&self) -> Option<OptionName> {
        match self.root_cause() {
            Self::Option(error) => error.option_name(),
            Self::Usage(error) => Some(error.option_name()),
            _ => None,
        }
    }

    /// Returns the error inside any [`Error::Located`] wrappers.
    pub fn root_cause(&self) -> &Self {
        match self {
            Self::Located { error, .. } => error.root_cause(),
            _ => self,
        }
    }

    /// Wraps `error` in [`Error::Located`]. A cancellation has no location and is returned as it is.
    pub(crate) fn with_location(error: impl Into<Self>, location: impl Display) -> Self {
        match error.into() {
            Self::Cancelled => Self::Cancelled,
            error => Self::Located { location: location.to_string(), error: Box::new(error) },
        }
    }
}
