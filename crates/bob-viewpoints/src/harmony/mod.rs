//! Harmonisation with a hidden Markov model.
//!
//! The model has one step for each beat. Its states are chords, and its observations are the notes of
//! the melody.

mod harmoniser;
mod observation;

pub use harmoniser::Harmoniser;
