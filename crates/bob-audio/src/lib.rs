//! Decodes a recording to a stream of mono samples.
//!
//! [`decode_mono`] reads WAV, RF64, AIFF, CAF, FLAC, MP3, AAC, MP4, Ogg and WebM. A sample's index
//! gives its time in the original signal: encoder delay is removed, and silence replaces damaged
//! data. Each repair is reported as an [`AudioRemark`].
//!
//! Symphonia's demuxers expect one intact stream with a correct header. The file is therefore first
//! divided into *segments* that meet that expectation, and these are decoded onto one timeline.

#![warn(missing_docs)]

mod codec;
mod container;
mod decode;
mod error;
mod mixer;
mod remark;
mod segment;
mod signature;
mod timeline;

pub use decode::decode_mono;
pub use error::AudioError;
pub use remark::AudioRemark;
pub use signature::{AUDIO_EXTENSIONS, AUDIO_HEADER_BYTES, has_audio_header};
pub use timeline::AudioLimits;
