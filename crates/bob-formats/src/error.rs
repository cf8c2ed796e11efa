//! The error type that every reader returns.

use std::fmt;

use bob_music::{LengthLimitError, ParseError};

/// The maximum number of input characters that an error message quotes.
const MAX_EXCERPT_CHARS: usize = 24;

/// An error from reading a file or one of its pieces.
///
/// It is displayed as `location` followed by `message`. The wording may change between releases, so
/// programs should match on `kind` and `location`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{location}{message}")]
pub struct ReadError {
    /// The category of the error.
    pub kind: ReadErrorKind,
    /// The position in the input at which the error was detected.
    pub location: Location,
    /// The cause, the offending value and the expected value, without `location`.
    pub message: String,
    /// The offending input text, for an editor to highlight, or `None` if the reader does not
    /// identify it.
    pub token: Option<String>,
}

/// The category of a [`ReadError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadErrorKind {
    /// The input violates the syntax or the constraints of its format.
    Malformed,
    /// The input may be valid, but uses a format or a feature that is not supported.
    Unsupported,
    /// The input exceeds a limit on size, length or nesting depth.
    OverLimit,
    /// The input contains neither pitched notes nor chords.
    Empty,
}

/// A position in the input. All numbers start at 1.
///
/// It is displayed as a message prefix such as `line 3: `, which is empty for
/// [`Location::Unknown`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    /// The position is unknown, or the error applies to the whole input.
    Unknown,
    /// A line number in a text format.
    Line(usize),
    /// A bar number, counted in written order.
    Bar(usize),
    /// A track number in a MIDI file.
    Track(usize),
}

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

impl ReadError {
    /// Returns the line number of the error, from 1, or `None` if `location` is not a line.
    pub fn line_number(&self) -> Option<usize> {
        match self.location {
            Location::Line(line_number) => Some(line_number),
            Location::Unknown | Location::Bar(_) | Location::Track(_) => None,
        }
    }

    fn new(kind: ReadErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, location: Location::Unknown, message: message.to_string(), token: None }
    }

    pub(crate) fn new_malformed(message: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Malformed, message)
    }

    pub(crate) fn new_unsupported(message: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Unsupported, message)
    }

    pub(crate) fn new_over_limit(message: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::OverLimit, message)
    }

    pub(crate) fn new_empty(message: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Empty, message)
    }

    /// Creates a [`ReadErrorKind::Malformed`] error with the message
    /// `invalid {item} "{text}": expected {expected}`.
    pub(crate) fn from_invalid_text(item: &str, text: &str, expected: &str) -> Self {
        Self::new_malformed(format!("invalid {item} {}: expected {expected}", quote_excerpt(text)))
            .with_token(text)
    }

    /// Sets the error's token to `text`, without its surrounding whitespace.
    pub(crate) fn with_token(self, text: &str) -> Self {
        Self { token: Some(text.trim().to_owned()), ..self }
    }

    /// Sets the error's location to `location`, unless it already has one.
    pub(crate) fn with_default_location(self, location: Location) -> Self {
        if self.location == Location::Unknown { Self { location, ..self } } else { self }
    }

    /// Prefixes the message with `in {context}, `. The kind and the location are unchanged.
    pub(crate) fn with_context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("in {context}, {}", self.message), ..self }
    }
}

impl From<ParseError> for ReadError {
    fn from(error: ParseError) -> Self {
        Self::new_malformed(error)
    }
}

impl From<LengthLimitError> for ReadError {
    fn from(error: LengthLimitError) -> Self {
        Self::new_over_limit(error)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown => Ok(()),
            Self::Line(line_number) => write!(formatter, "line {line_number}: "),
            Self::Bar(bar_number) => write!(formatter, "bar {bar_number}: "),
            Self::Track(track_number) => write!(formatter, "track {track_number}: "),
        }
    }
}

/// Returns the first [`MAX_EXCERPT_CHARS`] characters of `text`, trimmed, escaped and quoted for use
/// in an error message.
pub(crate) fn quote_excerpt(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(MAX_EXCERPT_CHARS).collect::<String>())
}
