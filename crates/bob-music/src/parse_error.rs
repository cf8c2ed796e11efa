//! The error of this crate's `FromStr` implementations.

/// The number of characters of the invalid text that an error message quotes.
const MAX_QUOTED_CHARS: usize = 40;

/// Text that could not be parsed as a chord, key, meter, feel, pin or length.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("invalid {kind} \"{text}\": expected {expected}")]
pub struct ParseError {
    kind: &'static str,
    text: String,
    expected: &'static str,
}

impl ParseError {
    /// Creates the error for `text`. `kind` names the type of value that was being parsed, and
    /// `expected` describes its valid forms.
    pub(crate) fn new(kind: &'static str, text: &str, expected: &'static str) -> Self {
        Self { kind, text: text.chars().take(MAX_QUOTED_CHARS).collect(), expected }
    }
}
