//! BoB's commands as a Rust library.
//!
//! BoB learns how a musician improvises and trades solos with them. It also models corpora of
//! melodies, to predict, classify and generate. The `bob` command and the Python package are thin
//! layers over this crate, and give the same results for the same seed.
//!
//! Each command is a function that takes its [`Input`]s, an options struct that implements
//! [`Default`], and a [`TaskContext`]. The context receives progress, warnings and skipped inputs, and
//! can cancel the call. Nothing is printed. Each result implements [`Export`], which encodes or saves
//! it, and most results convert to a [`Table`]. Calls run in parallel on the current `rayon` pool.
//!
//! | command | function | result |
//! |---|---|---|
//! | `convert` | [`read_music`], [`convert_music`] | [`MusicSet`] |
//! | `learn` | [`learn_player`] | [`Player`] |
//! | `trade` | [`trade_solos`] | [`MusicSet`] |
//! | `transcribe` | [`transcribe_takes`], [`transcribe_to_file`] | [`MusicSet`] |
//! | `show` | [`build_report`] | [`PlayerReport`] |
//! | `train` | [`train_style`] | [`Style`] |
//! | `predict` | [`predict_melodies`] | [`Predictions`] |
//! | `classify` | [`classify_melodies`] | [`ClassificationResults`] |
//! | `generate` | [`generate_melodies`] | [`MusicSet`] |
//! | `patterns` | [`find_patterns`] | [`PatternResults`] |
//! | `harmonize` | [`harmonize_melodies`] | [`MusicSet`] |
//! | `counterpoint` | [`compose_counterpoint`] | [`MusicSet`] |
//! | `thesis` | [`run_thesis_experiments`] | [`ThesisResults`] |
//! | `viewpoints` | [`list_viewpoints`] | a slice of [`Feature`] |
//!
//! # Learning a player and trading fours
//!
//! ```
//! use bob_api::{
//!     Export, ExportOptions, Input, LearnOptions, OutputFormat, SoloOptions, TaskContext,
//!     TradeOptions,
//! };
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! let context = TaskContext::new();
//! let solos = Input::from("tunes/solos.abc");
//! let over_blues = SoloOptions { chart: Some("tunes/blues.txt".into()), ..Default::default() };
//!
//! let options = LearnOptions { solo: over_blues.clone(), ..Default::default() };
//! let player = bob_api::learn_player(&[solos.clone()], &options, &context)?;
//!
//! let options = TradeOptions {
//!     player: Some(player.into()),
//!     solo: SoloOptions { piece: Some("Bebop lines".to_owned()), ..over_blues },
//!     seed: Some(1),
//!     ..Default::default()
//! };
//! let trade = bob_api::trade_solos(&solos, &options, &context)?;
//! let midi = trade.encode_as(OutputFormat::Midi, ExportOptions::default(), &context)?;
//! assert!(midi.starts_with(b"MThd"));
//! # Ok::<(), bob_api::Error>(())
//! ```
//!
//! # Training a style and predicting a melody
//!
//! ```
//! use bob_api::{Column, Input, PredictOptions, TaskContext, TrainOptions};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! let context = TaskContext::new();
//! let hymns = [Input::from("tunes/hymns.abc")];
//! let style = bob_api::train_style(&hymns, &TrainOptions::default(), &context)?;
//!
//! let melody = Input::from_bytes("scale", "X:1\nL:1/4\nK:G\nGABc|d^cBA|G4|]\n");
//! let options = PredictOptions { style: Some(style.into()), ..Default::default() };
//! let predictions = bob_api::predict_melodies(&[melody], &options, &context)?;
//!
//! // The column `ic` is each note's information content, or surprise, in bits.
//! let table = predictions.to_table();
//! let Some(Column::Float(surprise)) = table.find_column("ic") else { unreachable!() };
//! assert!(surprise[5] > predictions.average_over_notes(), "C sharp is outside the key");
//! # Ok::<(), bob_api::Error>(())
//! ```
//!
//! # Errors
//!
//! An [`Error`] or a [`Warning`] that concerns an option carries it as an [`OptionName`]. Its
//! `Display` text names the Rust field. To spell options differently, as the command line does, pass
//! an [`OptionSyntax`] to [`Error::format_message`].

#![warn(missing_docs)]

mod commands;
mod context;
mod error;
mod event;
mod experiments;
mod input;
mod input_files;
mod option_name;
mod options;
mod output;
mod parallel;
mod piece;
mod results;
mod seed;
mod table;
pub mod values;
mod warning;

// The types of other crates that appear in this crate's signatures.
pub use bob_audio::AudioError;
pub use bob_coach::ReportError;
pub use bob_engrave::Transposition;
pub use bob_formats::note_list::{NoteListMetadata, RawNote};
pub use bob_formats::{Location, Music, ReadError, Remark};
pub use bob_jam::{Ablation, Engine, Form, GoalSource, PlayerModel, Segmentation, TrainingError};
pub use bob_modes::{ChainKind, ModeCountRule, TiePolicy};
pub use bob_music::{
    Feel, Key, LengthLimitError, Meter, Note, Part, Performance, Pitch, PitchSet, PlayedBeats,
    Role, Score, Seconds,
};
pub use bob_storage::{StorageError, StorageErrorKind};
pub use bob_synth::{SOLO_INSTRUMENTS, SoloInstrument, SoundBankError, SynthSettings};
pub use bob_viewpoints::{
    ChainStart, Classification, EscapeMethod, Feature, Melody, MemoryMode, ModelConfig,
    ModelConfigError, Pattern, Prediction, RhythmError, SelectionStep, Target, Viewpoint,
};
pub use serde_json::Value as JsonValue;

pub use crate::commands::classify::{ClassifyOptions, classify_melodies};
pub use crate::commands::convert::{ReadOptions, convert_music, read_music};
pub use crate::commands::counterpoint::{CounterpointOptions, compose_counterpoint};
pub use crate::commands::generate::generate_melodies;
pub use crate::commands::generate_options::{GenerateOptions, GenerationMethod, SurpriseGoal};
pub use crate::commands::harmonize::{HarmonizationMethod, HarmonizeOptions, harmonize_melodies};
pub use crate::commands::learn::{LearnOptions, learn_player};
pub use crate::commands::patterns::{PatternOptions, find_patterns};
pub use crate::commands::predict::{PredictOptions, predict_melodies};
pub use crate::commands::show::{ReportOptions, build_report};
pub use crate::commands::thesis::{ThesisExperimentOptions, run_thesis_experiments};
pub use crate::commands::trade::{TradeOptions, trade_solos};
pub use crate::commands::train::{TrainOptions, train_style};
pub use crate::commands::transcribe::{TranscribeOptions, transcribe_takes, transcribe_to_file};
pub use crate::commands::viewpoints::list_viewpoints;
pub use crate::context::{CancellationToken, TaskContext};
pub use crate::error::{
    Error, InputError, OptionError, OutputError, Requirement, Result, UsageError, ValueError,
};
pub use crate::event::{SelectionEvent, Stage, TaskEvent};
pub use crate::input::solos::read_form;
pub use crate::input::source::Input;
pub use crate::input_files::InputFiles;
pub use crate::option_name::{FieldSyntax, OptionName, OptionSyntax};
pub use crate::options::beat::BeatOptions;
pub use crate::options::choice::NamedChoice;
pub use crate::options::engine::{EngineKind, EngineOptions};
pub use crate::options::folds::Folds;
pub use crate::options::melody::MelodyOptions;
pub use crate::options::model::{ModelOptions, OrderBound, PpmOptions, Preset};
pub use crate::options::pins::{Pin, PinOptions};
pub use crate::options::selection::SelectionOptions;
pub use crate::options::solo::SoloOptions;
pub use crate::options::sound::SoundOptions;
pub use crate::output::export::{Export, ExportOptions};
pub use crate::output::format::OutputFormat;
pub use crate::output::music_writer::{MusicContent, check_music_output};
pub use crate::piece::MusicPiece;
pub use crate::results::classification::ClassificationResults;
pub use crate::results::music::{MusicSet, NoteList};
pub use crate::results::patterns::PatternResults;
pub use crate::results::player::Player;
pub use crate::results::predictions::Predictions;
pub use crate::results::report::PlayerReport;
pub use crate::results::style::Style;
pub use crate::results::thesis::{ThesisResults, ThesisTable};
pub use crate::seed::generate_seed;
pub use crate::table::{Column, Table, TextRun};
pub use crate::warning::{Warning, WarningKind};
