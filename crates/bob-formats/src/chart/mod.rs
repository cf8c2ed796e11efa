//! Reader and writer for plain-text chord charts, such as `| Dm7 G7 | Cmaj7 |`.

mod bars;
mod detect;
mod header;
mod line;
mod read;
mod symbol;
mod token;
mod tunes;
mod write;

pub(crate) use detect::{has_chart_syntax, is_text_chart};
pub(crate) use read::{read_chart, read_charts};
pub use write::write_chart;
