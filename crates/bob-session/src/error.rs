//! The errors of a session, and their codes in the protocol.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use bob_formats::ReadError;
use bob_jam::TrainingError;
use bob_jam::listening::TrialError;
use bob_music::{ParseError, TEMPO_RANGE_BPM};
use bob_storage::{FormatError, StorageError};
use bob_synth::{SAMPLE_RATE_RANGE, WavError};

use crate::protocol::{ErrorCode, ErrorInfo, ItemKind};

pub(crate) type Result<T> = std::result::Result<T, SessionError>;

/// The reason that a request, a connection or a background task failed.
#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    /// A message could not be decoded.
    #[error("malformed message: {reason}")]
    MalformedMessage {
        /// The decoder's description of the error.
        reason: String,
    },
    /// A message is not valid in the connection's current state.
    #[error("unexpected message: expected {expected}")]
    UnexpectedMessage {
        /// A description of the valid messages.
        expected: &'static str,
    },
    /// Another connection is running a jam.
    #[error("BoB is already playing in another window; stop it there first")]
    JamInProgress,
    /// The synthesiser does not support the device's sample rate.
    #[error(
        "unsupported audio sample rate {sample_rate} Hz: expected {} to {} Hz",
        SAMPLE_RATE_RANGE.start(), SAMPLE_RATE_RANGE.end()
    )]
    UnsupportedSampleRate {
        /// The requested rate, in Hz.
        sample_rate: u32,
    },
    /// The practice options are invalid.
    #[error(transparent)]
    Practice(#[from] PracticeError),
    /// A named or numbered item does not exist.
    #[error("{} {name:?} was not found", describe_item_kind(*kind))]
    NotFound {
        /// The kind of item.
        kind: ItemKind,
        /// The name, id or index that was requested.
        name: String,
    },
    /// A tune file or a typed chart could not be parsed.
    #[error(transparent)]
    UnreadableChart(ReadError),
    /// One tune in a file could not be parsed.
    #[error("{title}: {error}")]
    UnreadableTune {
        /// The tune's title.
        title: String,
        /// The parser's error.
        error: ReadError,
    },
    /// A tune has no chords for the band to play.
    #[error("{title}: expected a chart, but the tune has no chord symbols")]
    MissingChords {
        /// The tune's title.
        title: String,
    },
    /// The tune is not one of the musician's files.
    #[error("cannot remove the tune {id:?}: only your own tunes can be removed")]
    TuneNotRemovable {
        /// The tune's id.
        id: String,
    },
    /// A passage is empty or extends past the end of its take.
    #[error("invalid bar range {first}-{last}: expected 1 <= first <= last <= {bar_count}")]
    InvalidBarRange {
        /// The requested first bar, counted from 1.
        first: usize,
        /// The requested last bar.
        last: usize,
        /// The number of bars in the take.
        bar_count: usize,
    },
    /// The playback speed is out of range.
    #[error("invalid playback speed {speed}: expected {} to {}", expected.start(), expected.end())]
    InvalidSpeed {
        /// The requested multiple of the original tempo.
        speed: f64,
        /// The valid range.
        expected: RangeInclusive<f64>,
    },
    /// A passage to save as a lick has no solo notes.
    #[error("cannot save an empty lick: neither you nor BoB plays in the selected bars")]
    EmptyLick,
    /// A passage to train on has no solo by the musician.
    #[error("nothing to learn from: you have no solo in the selected bars")]
    NoPlayerSolo,
    /// A passage is too long to export as audio.
    #[error(
        "the passage lasts {minutes:.1} minutes, and the limit for audio is {max_minutes}; choose fewer bars"
    )]
    ExportTooLong {
        /// The duration of the passage.
        minutes: f64,
        /// The longest duration that can be exported.
        max_minutes: f64,
    },
    /// Audio could not be encoded.
    #[error(transparent)]
    Wav(#[from] WavError),
    /// A player model could not be trained.
    #[error(transparent)]
    Training(#[from] TrainingError),
    /// Writing the current take failed.
    #[error("The take is not being saved: {0}")]
    TakeNotSaved(StorageError),
    /// A stored file could not be read, written or decoded.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// An uploaded file is not a valid player file.
    #[error("{file_name}: {error}")]
    InvalidPlayerFile {
        /// The name of the uploaded file.
        file_name: String,
        /// The decoder's error.
        error: FormatError,
    },
    /// The seed of a study is invalid.
    #[error("invalid seed {text:?}: expected a non-negative whole number")]
    InvalidSeed {
        /// The seed as it was typed.
        text: String,
    },
    /// A study that compares two models was given only one, or the same one twice.
    #[error("this test needs a second player: choose two players whose models differ")]
    SecondPlayerRequired,
    /// The takes have too few bars to train a study's player model on.
    #[error("your takes have too little material for a test: play some more bars")]
    InsufficientTakes,
    /// A player has too little material for a study's trials.
    #[error("{material}: too little material for this test: {error}")]
    InsufficientMaterial {
        /// A description of the player's music.
        material: String,
        /// What is missing.
        error: TrialError,
    },
    /// A listener's name is empty or too long.
    #[error("invalid listener name of {length} characters: expected 1 to {max_length}")]
    InvalidListenerName {
        /// The number of characters after trimming.
        length: usize,
        /// The largest valid number of characters.
        max_length: usize,
    },
    /// A listener has already answered every trial.
    #[error("{name} has finished this test; a new listener needs a new name")]
    ListenerFinished {
        /// The listener's name.
        name: String,
    },
    /// An answer is not for the listener's next trial.
    #[error(
        "received an answer to trial index {index}, expected {expected_index}; reload the page to continue"
    )]
    TrialOutOfOrder {
        /// The index of the trial that was answered.
        index: usize,
        /// The index of the listener's next trial.
        expected_index: usize,
    },
    /// An answer is out of range.
    #[error("invalid answer {answer}: expected 0 or 1")]
    InvalidAnswer {
        /// The submitted answer.
        answer: usize,
    },
    /// A job panicked.
    #[error("internal error: a background job panicked")]
    JobPanicked,
}

/// The reason that [`PracticeOptions`](crate::protocol::PracticeOptions) are invalid.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PracticeError {
    /// The loop is empty or extends past the chorus.
    #[error("invalid loop {first}-{last}: expected 1 <= first <= last <= {bar_count}")]
    InvalidLoop {
        /// The first bar of the loop, counted from 1.
        first: usize,
        /// The last bar of the loop.
        last: usize,
        /// The number of bars in the chorus.
        bar_count: usize,
    },
    /// The name of the feel is unknown.
    #[error(transparent)]
    UnknownFeel(#[from] ParseError),
    /// The tempo or the ramp's target is out of range.
    #[error(
        "invalid tempo {tempo_bpm}: expected a number from {} to {}",
        TEMPO_RANGE_BPM.start(), TEMPO_RANGE_BPM.end()
    )]
    InvalidTempo {
        /// The requested quarter notes per minute.
        tempo_bpm: f64,
    },
    /// The turn length is neither a valid number of bars nor a keyword.
    #[error("invalid turn length {text:?}: expected 1 to 255 bars, \"chorus\" or \"free\"")]
    InvalidTurnLength {
        /// The requested length.
        text: String,
    },
    /// The tune would end before its first chorus.
    #[error("invalid chorus count 0: expected at least 1")]
    ZeroChoruses,
    /// BoB was told to start in a mode where it only answers.
    #[error("BoB cannot take the first turn in free trading, where it waits for your call")]
    BobFirstInFreeTrading,
}

/// A failure that does not stop the session, for the driver's log.
#[derive(Debug, thiserror::Error)]
pub enum Diagnostic {
    /// A file in the directory of tunes could not be loaded.
    #[error("skipped {}: {error}", path.display())]
    TuneFileSkipped {
        /// The path of the file.
        path: PathBuf,
        /// The reason.
        error: SessionError,
    },
    /// Saving a jam's take, or training on its warm-up, failed. A page is also told directly.
    #[error(transparent)]
    JamTaskFailed(SessionError),
}

impl SessionError {
    pub(crate) fn not_found(kind: ItemKind, name: impl fmt::Display) -> Self {
        Self::NotFound { kind, name: name.to_string() }
    }

    /// Returns the code that identifies this error in the protocol.
    pub fn to_code(&self) -> ErrorCode {
        match self {
            Self::MalformedMessage { .. } => ErrorCode::MalformedMessage,
            Self::UnexpectedMessage { .. } => ErrorCode::UnexpectedMessage,
            Self::JamInProgress => ErrorCode::JamInProgress,
            &Self::UnsupportedSampleRate { sample_rate } => {
                ErrorCode::UnsupportedSampleRate { sample_rate }
            }
            Self::Practice(_) => ErrorCode::InvalidPracticeOptions,
            Self::NotFound { kind, name } => {
                ErrorCode::NotFound { kind: *kind, name: name.clone() }
            }
            Self::UnreadableChart(error) | Self::UnreadableTune { error, .. } => {
                ErrorCode::InvalidChart { line: error.line_number(), token: error.token.clone() }
            }
            Self::MissingChords { .. } => ErrorCode::InvalidChart { line: None, token: None },
            Self::TuneNotRemovable { .. } => ErrorCode::TuneNotRemovable,
            &Self::InvalidBarRange { first, last, bar_count } => {
                ErrorCode::InvalidBarRange { first_bar: first, last_bar: last, bar_count }
            }
            Self::InvalidSpeed { .. } => ErrorCode::InvalidSpeed,
            Self::EmptyLick | Self::NoPlayerSolo => ErrorCode::NoSolo,
            Self::ExportTooLong { .. } | Self::Wav(_) => ErrorCode::ExportFailed,
            Self::Training(_) => ErrorCode::TrainingFailed,
            Self::TakeNotSaved(_) => ErrorCode::TakeNotSaved,
            Self::Storage(_) => ErrorCode::StorageFailed,
            Self::InvalidPlayerFile { .. } => ErrorCode::InvalidPlayerFile,
            Self::InvalidSeed { .. } => ErrorCode::InvalidSeed,
            Self::SecondPlayerRequired => ErrorCode::SecondPlayerRequired,
            Self::InsufficientTakes | Self::InsufficientMaterial { .. } => {
                ErrorCode::InsufficientMaterial
            }
            Self::InvalidListenerName { .. } => ErrorCode::InvalidListenerName,
            Self::ListenerFinished { .. } => ErrorCode::ListenerFinished,
            &Self::TrialOutOfOrder { expected_index, .. } => {
                ErrorCode::TrialOutOfOrder { expected_index }
            }
            Self::InvalidAnswer { .. } => ErrorCode::InvalidAnswer,
            Self::JobPanicked => ErrorCode::Internal,
        }
    }
}

impl From<&SessionError> for ErrorInfo {
    fn from(error: &SessionError) -> Self {
        Self { code: error.to_code(), message: error.to_string() }
    }
}

fn describe_item_kind(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::Tune => "the tune",
        ItemKind::Example => "the example at index",
        ItemKind::Take => "the take or lick",
        ItemKind::Study => "the listening test",
        ItemKind::Player => "the player",
        ItemKind::Trial => "the trial at index",
        ItemKind::Clip => "the clip at index",
    }
}

/// Runs `operation`, and converts a panic into [`SessionError::JobPanicked`].
pub(crate) fn catch_panic<T>(operation: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or(Err(SessionError::JobPanicked))
}
