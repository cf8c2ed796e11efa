//! Errors and notices, as a stable code with fields and a message for display.

use serde::Serialize;
use ts_rs::TS;

/// An error as the page receives it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ErrorInfo {
    /// The code and its fields.
    #[serde(flatten)]
    pub code: ErrorCode,
    /// The text to display. Its wording may change, so it must not be parsed.
    #[serde(rename = "message")]
    pub message: String,
}

/// The cause of an error.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "code")]
pub enum ErrorCode {
    /// A message could not be decoded.
    #[serde(rename = "malformedMessage")]
    MalformedMessage,
    /// A message is not valid in the connection's current state.
    #[serde(rename = "unexpectedMessage")]
    UnexpectedMessage,
    /// Another connection is running a jam.
    #[serde(rename = "jamInProgress")]
    JamInProgress,
    /// The synthesiser does not support the device's sample rate.
    #[serde(rename = "unsupportedSampleRate")]
    UnsupportedSampleRate {
        /// The requested rate, in Hz.
        #[serde(rename = "sampleRate")]
        sample_rate: u32,
    },
    /// The practice options are out of range, contradict each other or do not fit the tune.
    #[serde(rename = "invalidPracticeOptions")]
    InvalidPracticeOptions,
    /// A named or numbered item does not exist.
    #[serde(rename = "notFound")]
    NotFound {
        /// The kind of item.
        #[serde(rename = "kind")]
        kind: ItemKind,
        /// The name, id or index that was requested.
        #[serde(rename = "name")]
        name: String,
    },
    /// A text or a file contains no playable tune.
    #[serde(rename = "invalidChart")]
    InvalidChart {
        /// The line of the error, counted from 1, if it is known.
        #[serde(rename = "line")]
        line: Option<usize>,
        /// The offending text on that line, if it is known.
        #[serde(rename = "token")]
        token: Option<String>,
    },
    /// The tune is not one of the musician's files, so it cannot be removed.
    #[serde(rename = "tuneNotRemovable")]
    TuneNotRemovable,
    /// A passage is empty or extends past the end of its take.
    #[serde(rename = "invalidBarRange")]
    InvalidBarRange {
        /// The requested first bar.
        #[serde(rename = "firstBar")]
        first_bar: usize,
        /// The requested last bar.
        #[serde(rename = "lastBar")]
        last_bar: usize,
        /// The number of bars in the take.
        #[serde(rename = "barCount")]
        bar_count: usize,
    },
    /// The playback speed is out of range.
    #[serde(rename = "invalidSpeed")]
    InvalidSpeed,
    /// A passage has no solo notes to save or to train on.
    #[serde(rename = "noSolo")]
    NoSolo,
    /// A passage could not be encoded in the requested format, or is too long for it.
    #[serde(rename = "exportFailed")]
    ExportFailed,
    /// There is too little material to train a player model.
    #[serde(rename = "trainingFailed")]
    TrainingFailed,
    /// Writing the current take failed. The jam continues, and every later save retries.
    #[serde(rename = "takeNotSaved")]
    TakeNotSaved,
    /// A file could not be read or written, or its content is invalid.
    #[serde(rename = "storageFailed")]
    StorageFailed,
    /// An uploaded file is not a valid player file.
    #[serde(rename = "invalidPlayerFile")]
    InvalidPlayerFile,
    /// The seed of a study is not a non-negative integer.
    #[serde(rename = "invalidSeed")]
    InvalidSeed,
    /// The study needs a second player whose model differs from the first's.
    #[serde(rename = "secondPlayerRequired")]
    SecondPlayerRequired,
    /// The player has too little material for the study.
    #[serde(rename = "insufficientMaterial")]
    InsufficientMaterial,
    /// The listener's name is empty or too long.
    #[serde(rename = "invalidListenerName")]
    InvalidListenerName,
    /// The listener has already answered every trial.
    #[serde(rename = "listenerFinished")]
    ListenerFinished,
    /// The answer is not for the listener's next trial.
    #[serde(rename = "trialOutOfOrder")]
    TrialOutOfOrder {
        /// The index of the listener's next trial.
        #[serde(rename = "expectedIndex")]
        expected_index: usize,
    },
    /// The answer is neither 0 nor 1.
    #[serde(rename = "invalidAnswer")]
    InvalidAnswer,
    /// A background job panicked.
    #[serde(rename = "internal")]
    Internal,
}

/// A kind of item that a request can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub enum ItemKind {
    /// A tune.
    #[serde(rename = "tune")]
    Tune,
    /// An example solo.
    #[serde(rename = "example")]
    Example,
    /// A take or a lick.
    #[serde(rename = "take")]
    Take,
    /// A listening study.
    #[serde(rename = "study")]
    Study,
    /// A player that a study can be built from.
    #[serde(rename = "player")]
    Player,
    /// A trial of a study.
    #[serde(rename = "trial")]
    Trial,
    /// A clip of a trial.
    #[serde(rename = "clip")]
    Clip,
}

/// A notice as the page receives it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct NoticeInfo {
    /// The code and its fields.
    #[serde(flatten)]
    pub code: NoticeCode,
    /// The text to display. Its wording may change, so it must not be parsed.
    #[serde(rename = "message")]
    pub message: String,
}

/// The subject of a notice.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "code")]
pub enum NoticeCode {
    /// The warm-up had too few notes to train on, so it repeats.
    #[serde(rename = "warmUpExtended")]
    WarmUpExtended {
        /// The number of bars with two or more notes that training requires.
        #[serde(rename = "requiredBars")]
        required_bars: usize,
    },
}
