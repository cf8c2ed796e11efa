//! The `.bob` format: JSON that holds a player's modes and every note that they were learned from.

use std::ops::{Not, RangeInclusive};
use std::path::Path;

use bob_jam::{PlayerModel, Segmentation, TrainingOptions, TrainingSolo};
use bob_modes::{MAX_MODE_COUNT, Mode, TiePolicy, View};
use bob_music::{Note, PlayedBeats, PlayedNote};
use serde::{Deserialize, Serialize};

use super::chart::{StoredChart, validate_monophonic};
use super::envelope::{Envelope, InvalidField, decode_file, ensure_valid};
use crate::error::{FileKind, FormatError, StorageError};
use crate::storage::Storage;

/// Zero is excluded because the model takes logarithms.
const PROBABILITY_RANGE: RangeInclusive<f64> = 1e-30..=1.0;

#[derive(Serialize, Deserialize)]
struct StoredPlayer {
    /// The modes of each view, in the order of [`View::ALL`].
    #[serde(rename = "modes")]
    modes: [Vec<StoredMode>; 3],
    #[serde(rename = "lessons")]
    solos: Vec<StoredSolo>,
    /// Whether the modes were learned from phrases rather than bars.
    #[serde(rename = "phrases", default, skip_serializing_if = "Not::not")]
    uses_phrases: bool,
    /// Whether a tied note counts once.
    #[serde(rename = "ties_apart", default, skip_serializing_if = "Not::not")]
    merges_ties: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredMode {
    #[serde(rename = "weight")]
    weight: f64,
    #[serde(rename = "probabilities")]
    probabilities: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredSolo {
    #[serde(flatten)]
    chart: StoredChart,
    /// The onset, duration, pitch and velocity of each note. Times are fractions such as "7/2".
    #[serde(rename = "line")]
    written_notes: Vec<(String, String, u8, u8)>,
    /// The same fields as performed, with times in quarter notes.
    #[serde(rename = "played")]
    played_notes: Vec<(f64, f64, u8, u8)>,
    /// The index of each played note that the sustain pedal prolonged, and the added duration.
    #[serde(rename = "pedalled", default, skip_serializing_if = "Vec::is_empty")]
    pedal_durations: Vec<(usize, f64)>,
    /// Indices into the chart's bars.
    #[serde(rename = "learned_bars")]
    selected_bars: Vec<usize>,
}

/// Encodes `player` as the contents of a `.bob` file.
pub fn encode_player(player: &PlayerModel) -> Vec<u8> {
    Envelope::new(FileKind::Player, &StoredPlayer::from_player(player)).to_bytes()
}

/// Decodes the contents of a `.bob` file.
pub fn decode_player(bytes: &[u8]) -> Result<PlayerModel, FormatError> {
    decode_file(FileKind::Player, bytes, StoredPlayer::into_player)
}

/// Writes `player` to `path` atomically.
pub fn save_player(
    storage: &dyn Storage,
    path: &Path,
    player: &PlayerModel,
) -> Result<(), StorageError> {
    storage.write(path, &encode_player(player))
}

/// Reads the player file at `path`.
pub fn load_player(storage: &dyn Storage, path: &Path) -> Result<PlayerModel, StorageError> {
    decode_player(&storage.read(path)?).map_err(|error| StorageError::new(path, error))
}

/// Like [`load_player`], but returns `None` if the file does not exist.
pub fn load_player_if_present(
    storage: &dyn Storage,
    path: &Path,
) -> Result<Option<PlayerModel>, StorageError> {
    match storage.read_metadata(path)? {
        Some(_) => load_player(storage, path).map(Some),
        None => Ok(None),
    }
}

impl StoredPlayer {
    fn from_player(player: &PlayerModel) -> Self {
        let encode_mode = |mode: &Mode| StoredMode {
            weight: mode.weight,
            probabilities: mode.probabilities.clone(),
        };
        let encode_view =
            |view| player.playing_modes().mixture(view).modes().iter().map(encode_mode).collect();
        let options = player.training_options();
        Self {
            modes: View::ALL.map(encode_view),
            solos: player.training_solos().iter().map(StoredSolo::from_solo).collect(),
            uses_phrases: options.segmentation == Segmentation::Phrases,
            merges_ties: options.tie_policy == TiePolicy::Merged,
        }
    }

    fn into_player(self) -> Result<PlayerModel, InvalidField> {
        for (view_index, (modes, view)) in self.modes.iter().zip(View::ALL).enumerate() {
            validate_modes(modes, view_index, view.bin_count())?;
        }
        let decode_mode = |StoredMode { weight, probabilities }| Mode { weight, probabilities };
        let modes = self.modes.map(|modes| modes.into_iter().map(decode_mode).collect());
        let options = TrainingOptions {
            segmentation: if self.uses_phrases {
                Segmentation::Phrases
            } else {
                Segmentation::Bars
            },
            tie_policy: if self.merges_ties { TiePolicy::Merged } else { TiePolicy::AsRepeats },
            ..TrainingOptions::default()
        };
        let solos = self.solos.into_iter().map(StoredSolo::into_solo).collect::<Result<_, _>>()?;
        Ok(PlayerModel::from_stored_modes(solos, options, modes)?)
    }
}

fn validate_modes(
    modes: &[StoredMode],
    view_index: usize,
    bin_count: usize,
) -> Result<(), InvalidField> {
    ensure_valid!(
        (1..=MAX_MODE_COUNT).contains(&modes.len()),
        "modes[{view_index}] has {} modes; expected 1 to {MAX_MODE_COUNT}",
        modes.len()
    );
    for mode in modes {
        ensure_valid!(
            mode.probabilities.len() == bin_count,
            "a mode in modes[{view_index}] has {} probabilities; expected {bin_count}",
            mode.probabilities.len()
        );
        for value in mode.probabilities.iter().chain([&mode.weight]) {
            ensure_valid!(
                PROBABILITY_RANGE.contains(value),
                "a mode in modes[{view_index}] has probability {value}; expected more than 0 and at most 1"
            );
        }
    }
    Ok(())
}

impl StoredSolo {
    fn from_solo(solo: &TrainingSolo) -> Self {
        let encode_written = |note: &Note| {
            (note.onset.to_string(), note.duration.to_string(), note.pitch, note.velocity)
        };
        let encode_played = |note: &PlayedNote| {
            (note.onset.to_f64(), note.duration.to_f64(), note.pitch, note.velocity)
        };
        let pedal_durations =
            solo.played_notes.iter().map(|note| note.pedal_duration.to_f64()).enumerate();
        Self {
            chart: StoredChart::from_chart(&solo.chart),
            written_notes: solo.written_notes.iter().map(encode_written).collect(),
            played_notes: solo.played_notes.iter().map(encode_played).collect(),
            pedal_durations: pedal_durations.filter(|(_, duration)| *duration > 0.0).collect(),
            selected_bars: solo.selected_bars.clone(),
        }
    }

    fn into_solo(self) -> Result<TrainingSolo, InvalidField> {
        let chart = self.chart.into_chart()?;
        let mut written_notes = Vec::with_capacity(self.written_notes.len());
        for (onset, duration, pitch, velocity) in self.written_notes {
            let note = Note::new(onset.parse()?, duration.parse()?, pitch);
            written_notes.push(Note { velocity, ..note });
        }
        validate_monophonic(&written_notes)?;

        let decode_played = |(onset, duration, pitch, velocity)| {
            PlayedNote::new(PlayedBeats(onset), PlayedBeats(duration), pitch, velocity)
        };
        let mut played_notes: Vec<_> = self.played_notes.into_iter().map(decode_played).collect();
        for (index, duration) in self.pedal_durations {
            ensure_valid!(
                index < played_notes.len(),
                "pedalled refers to note index {index}, but played has {} notes",
                played_notes.len()
            );
            played_notes[index].pedal_duration = PlayedBeats(duration.max(0.0));
        }
        Ok(TrainingSolo { chart, written_notes, played_notes, selected_bars: self.selected_bars })
    }
}
