//! Repairs and omissions that do not stop decoding.

use std::fmt;

use bob_music::Seconds;

/// Something that the decoder repaired or left out. Times are from the start of the recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum AudioRemark {
    /// Silence replaced damaged or missing data.
    Damaged {
        /// The start of the first damaged section.
        start: Seconds,
        /// The total duration of the damaged sections.
        duration: Seconds,
        /// The number of damaged sections.
        section_count: usize,
    },
    /// The rest of a stream is missing or cannot be decoded, and its duration is unknown.
    Truncated {
        /// The end of the decoded part of the first such stream.
        end: Seconds,
        /// The number of such streams.
        stream_count: usize,
    },
    /// A header declares the wrong length, so the data determined it.
    WrongLength {
        /// The duration in the first such header.
        declared: Seconds,
        /// The duration that was decoded.
        actual: Seconds,
    },
    /// A channel was inverted, because it would have cancelled another in the mix.
    Antiphase {
        /// The index of the first such channel.
        channel_index: usize,
        /// The time from which it was first inverted.
        start: Seconds,
    },
}

impl fmt::Display for AudioRemark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged { start, duration, section_count: 1 } => write!(
                formatter,
                "the audio is damaged at {start:.2} s; {duration:.2} s were replaced with silence"
            ),
            Self::Damaged { start, duration, section_count } => write!(
                formatter,
                "the audio has {section_count} damaged sections, the first at {start:.2} s; \
                 {duration:.2} s were replaced with silence"
            ),
            Self::Truncated { end, stream_count: 1 } => write!(
                formatter,
                "the audio stream is truncated or undecodable after {end:.2} s; the rest of it \
                 was skipped"
            ),
            Self::Truncated { end, stream_count } => write!(
                formatter,
                "{stream_count} audio streams are truncated or undecodable, the first after \
                 {end:.2} s; the rest of each was skipped"
            ),
            Self::WrongLength { declared, actual } => write!(
                formatter,
                "the header declares {declared:.2} s of audio, but {actual:.2} s were found and read"
            ),
            Self::Antiphase { channel_index, start } => write!(
                formatter,
                "channel {} is in antiphase from {start:.2} s, so it was inverted before mixing",
                channel_index + 1
            ),
        }
    }
}
