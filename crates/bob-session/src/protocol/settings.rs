//! The musician's settings, and the selection of bars in a take.

use bob_engrave::Transposition;
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

/// How a tune is practised. Both the command line and the page supply one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct PracticeOptions {
    /// Quarter notes per minute. Defaults to the chart's tempo.
    #[serde(rename = "tempo")]
    pub tempo_bpm: Option<f64>,
    /// The name of a feel, such as `bossa`. Defaults to the chart's feel.
    #[serde(rename = "feel")]
    pub feel: Option<String>,
    /// The length of a turn: a number of bars, `chorus` or `free`. Defaults to 4 bars.
    #[serde(rename = "turn")]
    pub turn_length: Option<String>,
    /// The number of choruses that the musician plays alone before trading starts.
    #[serde(rename = "warmUp")]
    pub warm_up_choruses: u8,
    /// Whether BoB takes the first turn.
    #[serde(rename = "bobFirst")]
    pub bob_first: bool,
    /// The first and last bar of the loop, counted from 1. Defaults to the whole chorus.
    #[serde(rename = "bars")]
    pub loop_bars: Option<[usize; 2]>,
    /// The tempo change per chorus, in quarter notes per minute. 0 disables the ramp.
    #[serde(rename = "ramp")]
    pub ramp_step_bpm: u8,
    /// The tempo at which the ramp stops. Defaults to 300.
    #[serde(rename = "rampTo")]
    pub ramp_target_bpm: Option<f64>,
    /// The transposition of each chorus relative to the previous one, in semitones.
    #[serde(rename = "modulate")]
    pub modulation_semitones: i8,
    /// The number of choruses of trading before the ending. Defaults to no limit.
    #[serde(rename = "choruses")]
    pub chorus_count: Option<u16>,
}

/// The controls of the jazz engine. Amounts are clamped to the range from -1 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct AnswerControls {
    /// From -1, a contrast with the call, to 1, an echo of it.
    #[serde(rename = "echo")]
    pub echo: f32,
    /// From -1, inside the chords, to 1, outside them.
    #[serde(rename = "outside")]
    pub outside: f32,
    /// From -1, sparse, to 1, busy.
    #[serde(rename = "busy")]
    pub busy: f32,
    /// The lowest and highest MIDI pitch of an answer. An invalid range is ignored.
    #[serde(rename = "range")]
    pub pitch_range: Option<[u8; 2]>,
}

/// BoB's instrument and the level of each role.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Mix {
    /// The `name` of a solo instrument. An unknown name leaves the instrument unchanged.
    #[serde(rename = "instrument")]
    pub instrument: String,
    /// The gains of the player, BoB, bass, piano and drums.
    #[serde(rename = "levels")]
    pub levels: [f32; 5],
}

/// How notation is engraved.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
pub struct NotationOptions {
    /// The reader's instrument: `concert`, `bb`, `tenor`, `eb`, `baritone` or `bass`.
    #[serde(rename = "writtenFor", deserialize_with = "deserialize_transposition")]
    #[ts(type = "string")]
    pub transposition: Transposition,
    /// The width of a row, in units of which a staff is 40 high.
    #[serde(rename = "width")]
    pub width: f64,
}

fn deserialize_transposition<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Transposition, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

/// A directory of recorded MIDI files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum TakeCollection {
    /// The recordings of whole jams.
    #[serde(rename = "takes")]
    Takes,
    /// The excerpts that the musician saved from takes.
    #[serde(rename = "licks")]
    Licks,
}

/// A range of bars in a take or a lick.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct Passage {
    /// The collection that holds the file.
    #[serde(rename = "collection")]
    pub collection: TakeCollection,
    /// The file's name without its extension.
    #[serde(rename = "name")]
    pub name: String,
    /// The first bar, counted from 1. Defaults to 1.
    #[ts(optional = nullable)]
    #[serde(rename = "firstBar")]
    pub first_bar: Option<usize>,
    /// The last bar, inclusive. Defaults to the file's last bar.
    #[ts(optional = nullable)]
    #[serde(rename = "lastBar")]
    pub last_bar: Option<usize>,
}
