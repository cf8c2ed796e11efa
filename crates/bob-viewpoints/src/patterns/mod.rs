//! Discovery of the significant repeats within a melody.

mod discovery;
mod match_level;
mod maximal_repeats;
mod null_model;
mod pattern;

pub use match_level::MatchLevel;
pub use null_model::NullModel;
pub use pattern::Pattern;
