//! Reader and writer for ABC notation, following version 2.1 of the standard.

mod chord_symbols;
mod fields;
mod free_text;
mod lexer;
mod music_line;
mod read;
mod settings;
mod text_encoding;
mod tune;
mod voice;
mod write;

pub(crate) use read::read_tunes;
pub(crate) use text_encoding::find_declared_charset;
pub use write::{format_reference_line, write_tune};
