//! Belinda Thom's model of an improviser, from *BoB: An Improvisational Music Companion* (2001).
//! Section, table and equation numbers in this crate refer to that thesis.
//!
//! Each bar is summarised as three [`Histograms`]. A [`Mixture`] that is fitted for each [`View`]
//! classifies bars into the player's [`PlayingModes`]. To answer a bar, a [`RhythmTweak`] varies
//! its rhythm, and [`search_walks`] samples a [`PitchChain`] for pitches that have the call's modes
//! and approximately its surprise.

#![warn(missing_docs)]

mod chain;
mod constraints;
mod description;
mod direction;
mod em;
mod experiment;
mod histogram;
mod max_entropy;
mod mixture;
mod mode_count;
mod phrases;
mod playing_modes;
mod quality;
mod search;
mod segment;
mod transition_matrix;
mod tweak;

pub use chain::{PitchChain, TransitionWeights};
pub use constraints::{StepConstraint, WalkConstraints};
pub use description::{describe_mode, format_bin_label};
pub use experiment::{Imitation, ImitationScenario, build_overlapping_mixture};
pub use histogram::{Histogram, Histograms, View};
pub use mixture::{MAX_MODE_COUNT, Mixture, Mode};
pub use mode_count::{MAX_HARDNESS, MAX_INSTABILITY, ModeCountRule};
pub use phrases::find_phrase_starts;
pub use playing_modes::{Goal, Perception, PlayingModes};
pub use quality::{RepeatedFits, SimulationMetrics, SummaryStatistics};
pub use search::{ChainKind, WalkSearchResult, search_walks};
pub use segment::{ObservedBar, Segment, TiePolicy};
pub use tweak::RhythmTweak;
