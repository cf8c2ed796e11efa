//! Reader and writer for standard MIDI files.
//!
//! The format has no events for chords or a feel, so they are stored in text events such as
//! `chord: Bb7` and `feel: swing`.

mod constants;
mod events;
mod read;
mod write;

pub(crate) use read::read_sequences;
pub use write::write_performance;
