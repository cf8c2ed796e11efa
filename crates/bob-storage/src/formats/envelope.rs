//! The `format` and `version` fields that open every stored file, and are checked before the rest.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{FileKind, FormatError};

/// A description of the field that makes a file invalid.
#[derive(Debug)]
pub(crate) struct InvalidField(pub String);

impl<E: std::error::Error> From<E> for InvalidField {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// Returns an [`InvalidField`] with the formatted message unless the condition holds.
macro_rules! ensure_valid {
    ($condition:expr, $($message:tt)+) => {
        let is_valid: bool = $condition;
        if !is_valid {
            return Err(InvalidField(format!($($message)+)));
        }
    };
}
pub(crate) use ensure_valid;

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "format")]
    format_name: String,
    #[serde(rename = "version")]
    version: u32,
}

/// Serialises as the header followed by the fields of `body`.
#[derive(Serialize)]
pub(crate) struct Envelope<'a, T> {
    #[serde(rename = "format")]
    format_name: &'static str,
    #[serde(rename = "version")]
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

impl<'a, T: Serialize> Envelope<'a, T> {
    pub(crate) fn new(kind: FileKind, body: &'a T) -> Self {
        Self { format_name: kind.format_name(), version: kind.version(), body }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("stored types have only string keys")
    }
}

/// Checks that `bytes` are a file of `kind` in a supported version, deserialises them, and converts
/// the result with `convert`.
pub(crate) fn decode_file<S: DeserializeOwned, T>(
    kind: FileKind,
    bytes: &[u8],
    convert: impl FnOnce(S) -> Result<T, InvalidField>,
) -> Result<T, FormatError> {
    if bytes.is_empty() {
        return Err(FormatError::Empty(kind));
    }
    let to_corrupt = |reason: String| FormatError::Corrupt { kind, reason };
    let header: Header = serde_json::from_slice(bytes).map_err(|error| {
        // A truncated file is not valid JSON, but can still be recognised by its first bytes.
        let prefix = format!("{{\"format\":\"{}", kind.format_name());
        if bytes.starts_with(prefix.as_bytes()) {
            to_corrupt(error.to_string())
        } else {
            FormatError::WrongKind(kind)
        }
    })?;
    if header.format_name != kind.format_name() {
        return Err(FormatError::WrongKind(kind));
    }
    if header.version != kind.version() {
        return Err(FormatError::UnsupportedVersion { kind, version: header.version });
    }
    let stored = serde_json::from_slice(bytes).map_err(|error| to_corrupt(error.to_string()))?;
    convert(stored).map_err(|InvalidField(reason)| to_corrupt(reason))
}
