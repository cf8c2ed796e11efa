//! Transcription: from audio to a performance, and from a performance to a score.
//!
//! - [`tracker::NoteTracker`] detects notes in audio.
//! - [`extract_solo_line`] separates a solo from a keyboard player's accompaniment.
//! - [`track_beats`] finds the beat in playing that had no click.
//! - [`quantise_line`], [`transcribe_performance`] and [`OnlineQuantiser`] put notes on a
//!   [`BeatGrid`].

#![warn(missing_docs)]

mod beam_search;
mod beat_grid;
mod beat_tracking;
mod hypothesis;
mod note_end;
mod note_timing;
mod online_quantiser;
mod prior_training;
mod quantise;
mod rhythm;
mod rhythm_prior;
mod solo_line;
mod taps;
mod tempo_candidate;
mod timing_model;
pub mod tracker;

pub use beat_grid::BeatGrid;
pub use beat_tracking::{BeatConfidence, BeatEstimate, TempoHint, track_beats};
pub use note_timing::{NoteTiming, measure_note_timings};
pub use online_quantiser::OnlineQuantiser;
pub use quantise::{is_sequenced, quantise_line, quantise_with_sources, transcribe_performance};
pub use rhythm_prior::RhythmPrior;
pub use solo_line::extract_solo_line;
pub use taps::{detect_count_in, detect_taps, estimate_latency};
