//! Charts, notation, players and lists, in the form that the page displays.

use serde::Serialize;
use ts_rs::TS;

use super::failure::ErrorInfo;
use super::settings::{AnswerControls, Mix, PracticeOptions, TakeCollection};

/// Who has the solo in a bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub enum TurnKind {
    /// The musician plays alone, before trading starts.
    #[serde(rename = "warmUp")]
    WarmUp,
    /// The musician's turn.
    #[serde(rename = "player")]
    Player,
    /// BoB's turn.
    #[serde(rename = "bob")]
    Bob,
}

/// One chorus of a chart, transposed for the reader.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChartView {
    /// The tune's title.
    #[serde(rename = "title")]
    pub title: String,
    /// The key, meter and feel, as one line of text.
    #[serde(rename = "description")]
    pub description: String,
    /// Quarter notes per minute.
    #[serde(rename = "tempo")]
    pub tempo: f64,
    /// The number of the meter's pulses in a quarter note, for converting a tapped tempo.
    #[serde(rename = "pulsesPerQuarter")]
    pub pulses_per_quarter: f64,
    /// The chords of each bar.
    #[serde(rename = "bars")]
    pub bars: Vec<Vec<ChordView>>,
    /// The number of each bar in the whole tune, counted from 1.
    #[serde(rename = "barNumbers")]
    pub bar_numbers: Vec<usize>,
    /// The written name of each sounding pitch class, starting at C.
    #[serde(rename = "noteNames")]
    pub note_names: [String; 12],
}

/// A chord within a bar.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChordView {
    /// The chord symbol, or `N.C.`.
    #[serde(rename = "symbol")]
    pub symbol: String,
    /// The chord's duration as a fraction of the bar.
    #[serde(rename = "barFraction")]
    pub bar_fraction: f64,
}

/// An engraved row of notation. Every x coordinate is a fraction of the row's width.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct NotationRow {
    /// The SVG markup, in which all text is escaped.
    #[serde(rename = "svg")]
    pub svg: String,
    /// Pairs of a beat and its x coordinate, in order of time.
    #[serde(rename = "cursorPositions")]
    pub cursor_positions: Vec<(f64, f64)>,
    /// The bars of the row.
    #[serde(rename = "bars")]
    pub bars: Vec<BarExtent>,
}

/// The horizontal extent of a bar in a row of notation.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BarExtent {
    /// The bar's number, counted from 1, or 0 for a pickup.
    #[serde(rename = "barNumber")]
    pub bar_number: usize,
    /// The x coordinate of the left edge.
    #[serde(rename = "left")]
    pub left: f64,
    /// The x coordinate of the right edge.
    #[serde(rename = "right")]
    pub right: f64,
    /// Who has the solo, if anyone does.
    #[serde(rename = "turn")]
    pub turn: Option<TurnKind>,
}

/// The player model's classification of a bar.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BarAnalysis {
    /// The names of the bar's pitch-class, interval and direction modes.
    #[serde(rename = "modeNames")]
    pub mode_names: [String; 3],
    /// The bar's surprise under the model, in bits.
    #[serde(rename = "surpriseBits")]
    pub surprise_bits: f64,
}

/// A summary of a player model.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PlayerSummary {
    /// The number of bars that the model was trained on.
    #[serde(rename = "barCount")]
    pub bar_count: usize,
    /// The model's pitch-class modes.
    #[serde(rename = "scales")]
    pub scales: Vec<ScaleSummary>,
}

/// A pitch-class mode of a player model.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ScaleSummary {
    /// The name of the mode, at concert pitch.
    #[serde(rename = "name")]
    pub name: String,
    /// The mode's mixture weight, from 0 to 1.
    #[serde(rename = "weight")]
    pub weight: f64,
}

/// The session's configuration and the choices that it offers.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SessionInfo {
    /// The `id` of the initial tune.
    #[serde(rename = "tuneId")]
    pub tune_id: String,
    /// Whether the command line named that tune. If not, the page may restore its last one.
    #[serde(rename = "isTuneExplicit")]
    pub is_tune_explicit: bool,
    /// The command line's practice options.
    #[serde(rename = "practice")]
    pub practice: PracticeOptions,
    /// The command line's transposition, if it gave one.
    #[serde(rename = "writtenFor")]
    pub written_for: Option<String>,
    /// The minimum and maximum tempo, in quarter notes per minute.
    #[serde(rename = "tempoRange")]
    pub tempo_range: [f64; 2],
    /// The stored player model, if there is one.
    #[serde(rename = "player")]
    pub player: Option<PlayerSummary>,
    /// The name of the player file, without its directory.
    #[serde(rename = "playerFileName")]
    pub player_file_name: String,
    /// The titles of the example solos.
    #[serde(rename = "exampleTitles")]
    pub example_titles: Vec<String>,
    /// The initial controls. Null for the thesis's engine, which has none.
    #[serde(rename = "controls")]
    pub controls: Option<AnswerControls>,
    /// The initial mix.
    #[serde(rename = "mix")]
    pub mix: Mix,
    /// The solo instruments that the sound bank can play.
    #[serde(rename = "playableInstruments")]
    pub playable_instruments: Vec<InstrumentInfo>,
    /// Every solo instrument, for choosing a pitch range.
    #[serde(rename = "allInstruments")]
    pub all_instruments: Vec<InstrumentInfo>,
}

/// A solo instrument.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct InstrumentInfo {
    /// The identifier that a mix uses.
    #[serde(rename = "name")]
    pub name: String,
    /// The name to display.
    #[serde(rename = "title")]
    pub title: String,
    /// The lowest and highest MIDI pitch.
    #[serde(rename = "pitchRange")]
    pub pitch_range: [u8; 2],
}

/// An entry in the list of tunes.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TuneSummary {
    /// The identifier, which is stable between runs.
    #[serde(rename = "id")]
    pub id: String,
    /// The tune's title.
    #[serde(rename = "title")]
    pub title: String,
    /// The key, meter and feel, as one line of text.
    #[serde(rename = "description")]
    pub description: String,
    /// The name of the file that holds the tune, if the musician imported it.
    #[serde(rename = "fileName")]
    pub file_name: Option<String>,
}

/// A tune as it would be played under some practice options.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TuneDetails {
    /// The whole chorus, ignoring the loop and the modulation.
    #[serde(rename = "chart")]
    pub chart: ChartView,
    /// The first two rows of notation, with no notes.
    #[serde(rename = "rows")]
    pub rows: [NotationRow; 2],
    /// Whether a jam on this tune requires a player model, and so a warm-up if there is none.
    #[serde(rename = "requiresPlayerModel")]
    pub requires_player_model: bool,
    /// The tune as a text chart, for the editor.
    #[serde(rename = "text")]
    pub text: String,
}

/// The result of parsing the editor's text.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChartPreview {
    /// The first playable tune in the text, at concert pitch.
    #[serde(rename = "chart")]
    pub chart: ChartView,
    /// The number of playable tunes in the text.
    #[serde(rename = "tuneCount")]
    pub tune_count: usize,
    /// The error of each tune that is not playable.
    #[serde(rename = "errors")]
    pub errors: Vec<ErrorInfo>,
    /// Each remark on a playable tune, after the title of that tune.
    #[serde(rename = "remarks")]
    pub remarks: Vec<String>,
}

/// The result of importing a file or a text.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ImportedTunes {
    /// The ids of the imported tunes. There is at least one.
    #[serde(rename = "tuneIds")]
    pub tune_ids: Vec<String>,
    /// Each skipped tune with the reason, and then each remark on an imported tune.
    #[serde(rename = "warnings")]
    pub warnings: Vec<String>,
}

/// The contents of both collections.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TakeListing {
    /// The takes, newest first.
    #[serde(rename = "takes")]
    pub takes: Vec<TakeSummary>,
    /// The licks, in order of name.
    #[serde(rename = "licks")]
    pub licks: Vec<TakeSummary>,
}

/// An entry in a list of takes or licks.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TakeSummary {
    /// The collection that holds the file.
    #[serde(rename = "collection")]
    pub collection: TakeCollection,
    /// The file's name without its extension.
    #[serde(rename = "name")]
    pub name: String,
    /// The title of the tune or the lick, or a placeholder if the file is unreadable.
    #[serde(rename = "title")]
    pub title: String,
    /// The local start time in ISO 8601 format, if the file's name contains it.
    #[serde(rename = "startTime")]
    pub start_time: Option<String>,
    /// The number of bars, or 0 if the file is unreadable.
    #[serde(rename = "barCount")]
    pub bar_count: usize,
}
