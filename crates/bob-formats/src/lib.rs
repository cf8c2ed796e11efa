//! Readers and writers of music file formats. The crate converts bytes in memory and does no I/O.
//!
//! [`read_pieces`] detects the [`Format`] of a file from its contents and parses it. A failure is a
//! [`ReadError`], whose kind and location are data that a caller can match on. Input that a
//! reader drops, guesses or skips is reported as a [`Remark`] on its [`Piece`].
//!
//! | format | reader | writer |
//! |---|---|---|
//! | ABC | [`read_pieces`] | [`abc::write_tune`] |
//! | MusicXML | [`read_pieces`] | [`musicxml::write_score`] |
//! | Standard MIDI file | [`read_pieces`] | [`midi::write_performance`] |
//! | Text chord chart | [`read_pieces`] | [`chart::write_chart`] |
//! | Humdrum `**kern`, iReal Pro, RomanText | [`read_pieces`] | |
//! | Weimar Jazz Database | [`weimar::read_solo`] | |
//! | Notes in memory | [`note_list::read_note_list`] | |
//! | CSV table of notes | [`read_pieces`] | [`note_table::write_rows`] |
//! | Any other CSV table | [`CsvTable`] | |

#![warn(missing_docs)]

pub mod abc;
pub mod chart;
mod chart_editing;
mod csv_table;
mod decoding;
mod directions;
mod error;
mod format;
mod german_names;
mod ireal;
mod kern;
mod limits;
mod macros;
pub mod midi;
mod midi_values;
mod musescore;
pub mod musicxml;
pub mod note_list;
pub mod note_table;
mod piece;
mod read;
mod remark;
mod roman;
pub mod text;
pub mod weimar;

pub use csv_table::{CsvRow, CsvTable};
pub use error::{Location, ReadError, ReadErrorKind};
pub use format::Format;
pub use limits::MAX_FILE_BYTES;
pub use piece::{Music, Piece};
pub use read::{read_pieces, read_pieces_with_strictness};
pub use remark::{Remark, Strictness};
