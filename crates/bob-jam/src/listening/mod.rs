//! Builds the trials of three listening tests: Thom's two (section 7.7 and appendix G), and
//! "soloist or BoB".
//!
//! In each trial the listener compares a pair of clips. The music for both possible correct answers
//! is generated before the correct answer is read, so that only the notes of the pair depend on it.

mod backing;
mod passage;
mod soloist_or_bob;
mod trial;
mod trial_order;
mod variation;

pub use soloist_or_bob::build_soloist_or_bob_trials;
pub use trial::{ClipOrigin, Trial, TrialError, TrialSet};
pub use variation::{build_same_mode_trials, build_same_model_trials};
