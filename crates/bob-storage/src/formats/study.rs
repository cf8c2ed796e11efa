//! The study format: the trials of one listening test, and each listener's answers.
//!
//! A study holds every note of its trials, so they stay the same when a player or BoB changes.

use std::path::Path;

use bob_music::{Part, Performance, PlayedBeats, PlayedNote, Role, Seconds};
use serde::{Deserialize, Serialize};

use super::chart::StoredChart;
use super::envelope::{Envelope, InvalidField, decode_file, ensure_valid};
use crate::error::{FileKind, FormatError, StorageError};
use crate::storage::Storage;

/// Bounds the memory needed to render a clip.
const MAX_CLIP_SECONDS: Seconds = Seconds(600.0);

/// A listening test and the answers given to it so far.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The trials, and how they were generated.
    #[serde(flatten)]
    pub design: StudyDesign,
    /// Everyone who has started the test.
    #[serde(rename = "listeners")]
    pub listeners: Vec<Listener>,
}

/// The part of a study that is fixed when it is created.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StudyDesign {
    /// The question that each trial asks.
    #[serde(rename = "test")]
    pub test: TestKind,
    /// The seed that generated the trials.
    #[serde(rename = "seed")]
    pub seed: u64,
    /// A description of the music that the trials were generated from.
    #[serde(rename = "material")]
    pub material: String,
    /// Whether that music is the built-in examples, which no soloist played.
    #[serde(rename = "model_written")]
    pub is_model_written: bool,
    /// The number of initial trials that are not scored.
    #[serde(rename = "practice")]
    pub practice_trial_count: usize,
    /// The practice trials, followed by the scored ones.
    #[serde(rename = "trials")]
    pub trials: Vec<Trial>,
}

/// The question that a listening test asks about each pair of clips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestKind {
    /// Whether both clips were generated from the same playing mode.
    #[serde(rename = "mode")]
    Mode,
    /// Whether both clips were generated from the same player's model.
    #[serde(rename = "model")]
    Model,
    /// Which clip the soloist played, and which BoB.
    #[serde(rename = "soloist")]
    Soloist,
}

/// One question of a listening test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The title of the solo that the trial is based on.
    #[serde(rename = "solo")]
    pub solo_title: String,
    /// The bar of that solo, counted from 1.
    #[serde(rename = "bar")]
    pub bar_number: usize,
    /// A description of what generated each clip of the pair.
    #[serde(rename = "origins")]
    pub origins: [String; 2],
    /// The correct answer, 0 or 1.
    #[serde(rename = "key")]
    pub correct_answer: usize,
    /// The call, if there is one, followed by the pair.
    #[serde(rename = "clips")]
    pub clips: Vec<Clip>,
}

/// The notes of a short performance that a listener hears.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    #[serde(rename = "chart")]
    chart: StoredChart,
    #[serde(rename = "parts")]
    parts: Vec<StoredPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct StoredPart {
    #[serde(rename = "role")]
    role_name: String,
    /// The onset, duration, pitch and velocity of each note.
    #[serde(rename = "notes")]
    notes: Vec<(f64, f64, u8, u8)>,
}

/// A participant in a study.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listener {
    /// A name that is unique within the study.
    #[serde(rename = "name")]
    pub name: String,
    /// The answer, 0 or 1, to each trial so far, including the practice trials.
    #[serde(rename = "answers")]
    pub answers: Vec<usize>,
}

impl Study {
    /// Reads the study file at `path`.
    pub fn load(storage: &dyn Storage, path: &Path) -> Result<Self, StorageError> {
        decode_file(FileKind::Study, &storage.read(path)?, Self::into_validated)
            .map_err(|error| StorageError::new(path, error))
    }

    /// Writes the study to `path` atomically.
    pub fn save(&self, storage: &dyn Storage, path: &Path) -> Result<(), StorageError> {
        storage.write(path, &Envelope::new(FileKind::Study, self).to_bytes())
    }

    /// Iterates over the listeners who have answered every trial.
    pub fn iter_finished_listeners(&self) -> impl Iterator<Item = &Listener> {
        let trial_count = self.design.trials.len();
        self.listeners.iter().filter(move |listener| listener.answers.len() == trial_count)
    }

    fn into_validated(self) -> Result<Self, InvalidField> {
        let trials = &self.design.trials;
        for (index, trial) in trials.iter().enumerate() {
            ensure_valid!(
                trial.correct_answer < 2 && (2..=3).contains(&trial.clips.len()),
                "trials[{index}] has key {} and {} clips; expected key 0 or 1, and 2 or 3 clips",
                trial.correct_answer,
                trial.clips.len()
            );
        }
        let scored_trials = trials.get(self.design.practice_trial_count..).unwrap_or_default();
        for answer in [0, 1] {
            ensure_valid!(
                scored_trials.iter().any(|trial| trial.correct_answer == answer),
                "no scored trial has key {answer}"
            );
        }
        for Listener { name, answers } in &self.listeners {
            ensure_valid!(
                answers.len() <= trials.len() && answers.iter().all(|&answer| answer < 2),
                "listener {name:?} has invalid answers; expected at most {}, each 0 or 1",
                trials.len()
            );
        }
        Ok(self)
    }
}

impl Clip {
    /// Stores `performance`, whose parts must be named after their [`Role`]s.
    pub fn from_performance(performance: &Performance) -> Self {
        let encode_note = |note: &PlayedNote| {
            (note.onset.to_f64(), note.duration.to_f64(), note.pitch, note.velocity)
        };
        let encode_part = |part: &Part<PlayedNote>| StoredPart {
            role_name: part.name.clone(),
            notes: part.notes.iter().map(encode_note).collect(),
        };
        Self {
            chart: StoredChart::from_chart(&performance.chart),
            parts: performance.parts.iter().map(encode_part).collect(),
        }
    }

    /// Decodes and validates the clip. [`Study::load`] does not, because most uses of a study need
    /// no clips.
    pub fn into_performance(self) -> Result<Performance, FormatError> {
        self.decode_performance()
            .map_err(|InvalidField(reason)| FormatError::Corrupt { kind: FileKind::Study, reason })
    }

    fn decode_performance(self) -> Result<Performance, InvalidField> {
        let chart = self.chart.into_chart()?;
        let is_within_limit = |beats| chart.tempo_map.beats_to_seconds(beats) <= MAX_CLIP_SECONDS;
        ensure_valid!(
            is_within_limit(chart.length().to_played()),
            "a clip is longer than the limit of {MAX_CLIP_SECONDS} seconds"
        );
        let mut parts = Vec::new();
        for StoredPart { role_name, notes } in self.parts {
            let Some(role) = Role::ALL.into_iter().find(|role| role.name() == role_name) else {
                return Err(InvalidField(format!("a clip has the unknown role {role_name:?}")));
            };
            let mut played_notes = Vec::new();
            for (onset, duration, pitch, velocity) in notes {
                ensure_valid!(
                    is_within_limit(PlayedBeats(onset + duration)) && pitch < 128 && velocity < 128,
                    "a clip has the invalid note [{onset}, {duration}, {pitch}, {velocity}]"
                );
                played_notes.push(PlayedNote::new(
                    PlayedBeats(onset),
                    PlayedBeats(duration),
                    pitch,
                    velocity,
                ));
            }
            parts.push(Part::from_role(role, played_notes));
        }
        Ok(Performance { chart, parts })
    }
}
