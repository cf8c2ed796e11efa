//! The classical method: Conklin and Witten's multiple viewpoint system, as IDyOM computes it.

mod candidate_symbols;
mod config;
mod factored_viewpoint;
mod model;
mod ppm;
mod suffix_automaton;
mod symbol_classes;

pub use candidate_symbols::CandidateSymbols;
pub use config::ClassicalConfig;
pub(crate) use factored_viewpoint::NoteQuery;
pub(crate) use model::{ClassicalBuffers, ClassicalModel, ViewpointState};
pub use ppm::{EscapeMethod, Ppm, PpmEstimate};
pub use suffix_automaton::{Continuation, SuffixAutomaton, SuffixContext, SuffixCursor};
