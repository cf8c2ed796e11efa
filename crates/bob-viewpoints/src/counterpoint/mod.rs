//! First-species counterpoint.
//!
//! A corpus determines which motions are probable, rules determine which are allowed, and the Viterbi
//! algorithm finds the most probable line.

mod model;
mod rules;

pub use model::{CounterpointExercise, CounterpointModel};
pub use rules::CounterpointSide;
