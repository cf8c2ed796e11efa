//! Trades solos with a musician.
//!
//! A [`Jam`] is a state machine that repeats a [`Form`]. Its inputs are the time and the musician's
//! key events, and its outputs are [`JamEvent`]s. It does no I/O and reads no clock, so a live
//! session, [`trade_with_take`] and the tests all drive the same code.
//!
//! The musician (the *player*) and BoB alternate *turns*. The notes of the player's turn are the
//! *call*, and those of BoB's turn are the *answer*. An [`Engine`] selects how answers are
//! generated. A [`PlayerModel`], trained on [`TrainingSolo`]s, adapts them to the player's style.
//!
//! Unless an item says otherwise, a time is in quarter notes from the start of the first bar, a
//! tempo is in quarter notes per minute, and a bar index counts from 0 through every chorus.
//! Section numbers refer to Belinda Thom's thesis.

#![warn(missing_docs)]

mod accompaniment;
mod answer;
mod arrangement;
mod bar_harmony;
mod call_tracker;
mod engine;
mod event_queue;
mod form;
mod free_trading;
mod jam;
mod jam_event;
pub mod listening;
mod mode_predictor;
mod online_mode_model;
mod phrase_segmentation;
mod player_input;
mod player_model;
mod settings;
mod step_clock;
mod tick_rounding;
mod trade;
mod training_options;
mod training_solo;
mod turns;

pub use engine::{Ablation, Engine, GoalSource, JazzControls, ThesisOptions};
pub use form::Form;
pub use jam::Jam;
pub use jam_event::JamEvent;
pub use mode_predictor::ModePredictor;
pub use player_model::{BarLocation, MIN_TRAINING_BARS, PlayerModel, TrainingError};
pub use settings::{JamSettings, PracticeSettings, TempoRamp};
pub use step_clock::LOOKAHEAD_SECONDS;
pub use trade::{TradeOutput, trade_with_take};
pub use training_options::{Segmentation, TrainingOptions};
pub use training_solo::{Solo, TrainingSolo};
pub use turns::Turn;
