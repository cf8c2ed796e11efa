//! Tables of notes in CSV, for spreadsheets and scripts.

mod read;
mod write;

pub(crate) use read::{REQUIRED_COLUMNS, read_table};
pub use write::{HEADER, escape_cell, strip_formula_guard, write_rows};
