//! What the session sends over a connection.

use serde::Serialize;
use ts_rs::TS;

use super::failure::{ErrorInfo, NoticeInfo};
use super::views::{BarAnalysis, ChartView, NotationRow, PlayerSummary, TurnKind};

/// A text message to the page. One that has a `time` is sent early, and takes effect when that
/// time is audible.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type")]
pub enum ServerMessage {
    /// The jam has started.
    #[serde(rename = "jamStarted")]
    JamStarted {
        /// The player model in use, if there is one. An example has its own.
        #[serde(rename = "player")]
        player: Option<PlayerSummary>,
    },
    /// The instruments have been set.
    #[serde(rename = "programs")]
    Programs {
        /// The General MIDI programs of the player, BoB, bass, piano and drums.
        #[serde(rename = "programs")]
        programs: [u8; 5],
    },
    /// A click of the count-in.
    #[serde(rename = "countIn")]
    CountIn {
        /// The time of the click.
        #[serde(rename = "time")]
        time: f64,
        /// The beat within the bar, counted from 1.
        #[serde(rename = "beatNumber")]
        beat_number: usize,
    },
    /// A chorus starts. Its key and tempo may differ from the previous one's.
    #[serde(rename = "chorus")]
    Chorus {
        /// The time of the first bar.
        #[serde(rename = "time")]
        time: f64,
        /// The chorus as the musician reads it.
        #[serde(rename = "chart")]
        chart: Box<ChartView>,
    },
    /// The extent of a bar, for the cursor.
    #[serde(rename = "position")]
    Position {
        /// The time at which the bar starts.
        #[serde(rename = "time")]
        time: f64,
        /// The time at which the bar ends.
        #[serde(rename = "endTime")]
        end_time: f64,
        /// The beats at which the bar starts and ends.
        #[serde(rename = "beats")]
        beats: [f64; 2],
    },
    /// A bar of a jam starts, or its turn has changed.
    #[serde(rename = "bar")]
    Bar {
        /// The time at which the bar starts.
        #[serde(rename = "time")]
        time: f64,
        /// The index of the bar in the chorus. Null for a pickup.
        #[serde(rename = "indexInChorus")]
        index_in_chorus: Option<usize>,
        /// The bar's number in the chart, counted from 1, or 0 for a pickup.
        #[serde(rename = "barNumber")]
        bar_number: usize,
        /// The number of the chorus, counted from 1.
        #[serde(rename = "chorusNumber")]
        chorus_number: usize,
        /// The turn that contains the bar.
        #[serde(rename = "turn")]
        turn: TurnKind,
        /// The bars left in the turn, including this one. Null if the turn is open-ended.
        #[serde(rename = "remainingBars")]
        remaining_bars: Option<usize>,
        /// The following turn. Null in the last turn.
        #[serde(rename = "nextTurn")]
        next_turn: Option<TurnKind>,
        /// The turn of each bar of this chorus.
        #[serde(rename = "chorusTurns")]
        chorus_turns: Vec<TurnKind>,
    },
    /// A key event of the synthesiser. The live musician's keys are not echoed.
    #[serde(rename = "key")]
    Key {
        /// The time of the event.
        #[serde(rename = "time")]
        time: f64,
        /// The index of the role: player, BoB, bass, piano or drums.
        #[serde(rename = "role")]
        role: usize,
        /// The MIDI pitch.
        #[serde(rename = "pitch")]
        pitch: u8,
        /// The MIDI velocity, or 0 for a release.
        #[serde(rename = "velocity")]
        velocity: u8,
    },
    /// One of the two rows of live notation has changed.
    #[serde(rename = "notation")]
    Notation {
        /// The row to replace: 0 or 1.
        #[serde(rename = "slot")]
        slot: usize,
        /// The new content of the row.
        #[serde(rename = "row")]
        row: NotationRow,
    },
    /// One of the musician's bars has been transcribed.
    #[serde(rename = "barAnalysed")]
    BarAnalysed {
        /// The bar's number in the chart, counted from 1.
        #[serde(rename = "barNumber")]
        bar_number: usize,
        /// Null if there is no player model yet, or if the bar has too few notes.
        #[serde(rename = "analysis")]
        analysis: Option<BarAnalysis>,
    },
    /// The note tracker's estimate has changed.
    #[serde(rename = "pitchDetected")]
    PitchDetected {
        /// The MIDI pitch that is sounding. Null in silence.
        #[serde(rename = "pitch")]
        pitch: Option<u8>,
        /// The instrument's offset from concert pitch, in cents.
        #[serde(rename = "tuningCents")]
        tuning_cents: i8,
    },
    /// The calibration has finished.
    #[serde(rename = "calibrated")]
    Calibrated {
        /// The round-trip latency in seconds. Null if the clicks were not detected.
        #[serde(rename = "latency")]
        latency: Option<f64>,
    },
    /// A player model has been trained from the warm-up.
    #[serde(rename = "playerTrained")]
    PlayerTrained {
        /// The new model.
        #[serde(rename = "player")]
        player: PlayerSummary,
    },
    /// Information for the musician that is not an error.
    #[serde(rename = "notice")]
    Notice {
        /// The code and the text of the notice.
        #[serde(rename = "notice")]
        notice: NoticeInfo,
    },
    /// An operation failed. If the failure is fatal, the connection closes next.
    #[serde(rename = "error")]
    Error {
        /// The code and the text of the error.
        #[serde(rename = "error")]
        error: ErrorInfo,
    },
    /// The music ends by itself. The page replies with `stop`.
    #[serde(rename = "ending")]
    Ending {
        /// The time at which the last sound has decayed.
        #[serde(rename = "time")]
        time: f64,
    },
    /// The jam or the playback has stopped, and all saving has finished. This is the last message.
    #[serde(rename = "stopped")]
    Stopped {
        /// The name of the saved take. Null if the musician did not play, or if saving failed.
        #[serde(rename = "takeName")]
        take_name: Option<String>,
        /// The take as a MIDI file, if saving failed.
        #[serde(rename = "unsavedMidi")]
        unsaved_midi: Option<Vec<u8>>,
    },
}
