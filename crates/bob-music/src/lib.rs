//! The music data types that every other BoB crate uses.
//!
//! A [`Score`] is music as written, timed in exact [`Beats`]. A [`Performance`] is music as played,
//! timed in [`PlayedBeats`] that need not fall on any grid. Both have a [`Chart`], which holds the
//! bars, the chords and the [`TempoMap`] that converts beats to [`Seconds`]. A [`ChorusLayout`]
//! locates a bar in a chart that repeats.
//!
//! Unless an item says otherwise, a beat is a quarter note, a tempo is in quarter notes per minute,
//! and indices start at 0.

#![warn(missing_docs)]

mod anticipation;
mod beats;
mod chart;
mod chord;
mod chord_symbol;
mod chord_underlay;
mod chorus_detection;
mod chorus_layout;
mod feel;
mod key;
mod key_estimation;
mod melody;
mod meter;
pub mod notation;
mod note_function;
mod note_recorder;
mod parse_error;
mod performance;
mod pin;
mod pitch;
mod pitch_class_set;
mod pitch_set;
mod playing_order;
mod random;
mod repeat_signs;
mod rhythm_grid;
mod rhythm_tree;
mod role;
mod score;
mod spelling;
mod tempo_map;
mod time_units;
mod timed_note;
mod transpose;
mod unfold;
mod voices;

pub use beats::Beats;
pub use chart::{Bar, Chart, ChordChange, KeySource, TieContinuation};
pub use chord::{Chord, HarmonyClass};
pub use chorus_detection::find_choruses;
pub use chorus_layout::{ChorusLayout, ChorusPosition, ChorusTiming};
pub use feel::Feel;
pub use key::{Key, Mode};
pub use melody::{extract_top_line, find_melody_part};
pub use meter::Meter;
pub use note_function::{NoteFunction, classify_note_functions};
pub use note_recorder::NoteRecorder;
pub use parse_error::ParseError;
pub use performance::{KeyEvent, Performance, PlayedNote};
pub use pin::Pin;
pub use pitch::{NoteName, Pitch};
pub use pitch_class_set::PitchClassSet;
pub use pitch_set::PitchSet;
pub use random::{SeededRng, create_rng, sample_weighted_choice, sample_weighted_index};
pub use repeat_signs::{EndingPasses, Jump, RepeatSigns};
pub use rhythm_tree::{NoteSlot, RhythmLeaf, RhythmNode, RhythmTree};
pub use role::{Instrument, Role};
pub use score::{Note, Part, Score, merge_ties};
pub use spelling::spell_notes;
pub use tempo_map::{TEMPO_RANGE_BPM, TempoMap};
pub use time_units::{PlayedBeats, Seconds};
pub use timed_note::TimedNote;
pub use unfold::{LengthLimitError, MAX_BAR_COUNT, MAX_NOTE_COUNT};
pub use voices::extract_other_voices;
