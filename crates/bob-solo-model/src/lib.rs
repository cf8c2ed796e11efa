//! A model of jazz solos as they are performed.
//!
//! For each note in turn, the [`SoloModel`] predicts the inter-onset interval to the next note,
//! then the pitch, the duration and the velocity. Each attribute has a small network, whose inputs
//! are the last few notes and the [`HarmonicContext`] of bars and chords. The networks also receive
//! counts, from a [`PlayerMemory`], of what this player did in similar contexts, and were trained
//! on real solos to weight those counts. The model therefore adapts to a player with no further
//! training.
//!
//! An [`Improviser`] samples answers from the model.

#![warn(missing_docs)]

mod attribute;
mod averages;
mod biases;
mod count_contexts;
mod feature_set;
mod features;
mod harmonic_context;
mod improviser;
mod memory;
mod model;
mod note_event;
mod note_history;
mod precedent;
mod ticks;

pub use biases::{Motif, SamplingBiases};
pub use harmonic_context::HarmonicContext;
pub use improviser::{AnswerCandidate, Improviser};
pub use memory::PlayerMemory;
pub use model::{SoloModel, TrainingSolo};
