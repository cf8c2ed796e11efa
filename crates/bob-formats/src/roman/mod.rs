//! Reader for RomanText, which converts a Roman numeral analysis to a chord chart.

mod numeral;
mod read;

pub(crate) use read::{is_bar_line, read_analysis};
