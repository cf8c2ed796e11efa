//! The reasons why a recording cannot be decoded.

use std::io;
use std::ops::RangeInclusive;

use symphonia::core::errors::Error as SymphoniaError;

/// A recording that cannot be decoded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AudioError {
    /// The source returned an I/O error.
    #[error("cannot read the recording: {reason}")]
    Io {
        /// The operating system's message.
        reason: String,
    },
    /// The file has no track with audio parameters.
    #[error("the file has no audio track")]
    NoTrack,
    /// The audio track has no samples.
    #[error("the audio track has no samples")]
    NoSamples,
    /// The container or the codec is not supported.
    #[error(
        "unsupported audio encoding ({reason}); expected PCM, FLAC, ALAC, MP3, AAC-LC, Vorbis or \
         Opus"
    )]
    Unsupported {
        /// The decoder's message.
        reason: String,
    },
    /// The header is damaged, or every packet is.
    #[error("malformed audio data: {reason}")]
    Malformed {
        /// The decoder's message.
        reason: String,
    },
    /// The sample rate is outside the caller's limits.
    #[error("unsupported sample rate {sample_rate} Hz: expected {} to {} Hz", supported.start(), supported.end())]
    UnsupportedSampleRate {
        /// The rate of the recording, in hertz.
        sample_rate: u32,
        /// The supported rates, in hertz.
        supported: RangeInclusive<u32>,
    },
    /// The duration exceeds the caller's limit.
    #[error("the recording is longer than the limit of {max_hours} hours")]
    TooLong {
        /// The limit.
        max_hours: u32,
    },
}

impl AudioError {
    pub(crate) fn from_io(error: io::Error) -> Self {
        Self::Io { reason: error.to_string() }
    }

    pub(crate) fn from_symphonia(error: SymphoniaError) -> Self {
        match error {
            SymphoniaError::IoError(error) if error.raw_os_error().is_some() => {
                Self::from_io(error)
            }
            SymphoniaError::Unsupported(reason) => Self::Unsupported { reason: reason.to_owned() },
            _ => Self::Malformed { reason: error.to_string() },
        }
    }

    pub(crate) fn from_opus(error: opus_pure::Error) -> Self {
        Self::Malformed { reason: format!("opus: {error}") }
    }
}
