//! Writing: from results to bytes and files.

pub(crate) mod export;
pub(crate) mod format;
pub(crate) mod music_encoder;
pub(crate) mod music_writer;
