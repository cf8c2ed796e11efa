//! The tunes that a page can choose: the configured one, the built-in ones and the musician's own.

mod built_in;
mod library;
mod tune;

pub use built_in::{BuiltInTunes, ExampleSolo};
pub(crate) use library::TuneLibrary;
pub use tune::convert_ireal_symbols;
pub(crate) use tune::preview_chart;
