//! Requests outside a connection, and their responses.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::failure::ErrorInfo;
use super::settings::{Mix, NotationOptions, Passage, PracticeOptions};
use super::study::{AnswerFeedback, StudyDetails, StudyListing, StudyOptions};
use super::views::{
    ChartPreview, ImportedTunes, NotationRow, PlayerSummary, SessionInfo, TakeListing, TuneDetails,
    TuneSummary,
};

/// A request whose response is JSON.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "type")]
pub enum ApiRequest {
    /// Gets the session's configuration.
    #[serde(rename = "getSessionInfo")]
    GetSessionInfo,
    /// Lists the tunes.
    #[serde(rename = "listTunes")]
    ListTunes,
    /// Gets a tune as it would be played.
    #[serde(rename = "getTune")]
    GetTune {
        /// The tune's `id`.
        #[serde(rename = "tuneId")]
        tune_id: String,
        /// The options to apply to the tune.
        #[serde(rename = "practice")]
        practice: PracticeOptions,
        /// How the chart and the rows are engraved.
        #[serde(rename = "notation")]
        notation: NotationOptions,
    },
    /// Parses a text without storing it.
    #[serde(rename = "previewChart")]
    PreviewChart {
        /// A text chart or an iReal Pro link.
        #[serde(rename = "text")]
        text: String,
    },
    /// Stores a text as a tune file.
    #[serde(rename = "saveChart")]
    SaveChart {
        /// A text chart or an iReal Pro link.
        #[serde(rename = "text")]
        text: String,
        /// The tune that was edited. If it is a stored text chart and its title is unchanged, its
        /// file is overwritten.
        #[ts(optional = nullable)]
        #[serde(rename = "editedTuneId")]
        edited_tune_id: Option<String>,
    },
    /// Deletes the imported file that holds a tune, and so every tune in that file.
    #[serde(rename = "removeTune")]
    RemoveTune {
        /// The tune's `id`.
        #[serde(rename = "tuneId")]
        tune_id: String,
    },
    /// Lists the takes and the licks.
    #[serde(rename = "listTakes")]
    ListTakes,
    /// Engraves the whole take that contains a passage.
    #[serde(rename = "engraveTake")]
    EngraveTake {
        /// A passage of the take.
        #[serde(rename = "passage")]
        passage: Passage,
        /// How the rows are engraved.
        #[serde(rename = "notation")]
        notation: NotationOptions,
    },
    /// Saves a passage as a lick.
    #[serde(rename = "saveLick")]
    SaveLick {
        /// The bars to save.
        #[serde(rename = "passage")]
        passage: Passage,
        /// The lick's title, from which its file name is derived.
        #[serde(rename = "title")]
        title: String,
    },
    /// Adds the musician's bars in a passage to the player file, and retrains the model.
    #[serde(rename = "trainPlayer")]
    TrainPlayer {
        /// The bars to train on.
        #[serde(rename = "passage")]
        passage: Passage,
    },
    /// Deletes the whole take or lick that contains a passage.
    #[serde(rename = "deleteTake")]
    DeleteTake {
        /// A passage of the take.
        #[serde(rename = "passage")]
        passage: Passage,
    },
    /// Lists the studies and the players available for a new one.
    #[serde(rename = "listStudies")]
    ListStudies,
    /// Creates a study, or finds the stored study that has identical trials.
    #[serde(rename = "createStudy")]
    CreateStudy(StudyOptions),
    /// Gets a study and its results.
    #[serde(rename = "getStudy")]
    GetStudy {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
    },
    /// Registers a new listener, or resumes one who has not finished.
    #[serde(rename = "joinStudy")]
    JoinStudy {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
        /// The listener's name. Surrounding whitespace is ignored.
        #[serde(rename = "listenerName")]
        listener_name: String,
    },
    /// Gets the durations of a trial's clips.
    #[serde(rename = "getClipDurations")]
    GetClipDurations {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
        /// The index of the trial, including the practice trials.
        #[serde(rename = "trialIndex")]
        trial_index: usize,
    },
    /// Records a listener's answer to their next trial.
    #[serde(rename = "submitAnswer")]
    SubmitAnswer {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
        /// The listener's name.
        #[serde(rename = "listenerName")]
        listener_name: String,
        /// The index of the trial, including the practice trials.
        #[serde(rename = "trialIndex")]
        trial_index: usize,
        /// 0 for "same" or "first", and 1 for "different" or "second".
        #[serde(rename = "answer")]
        answer: usize,
    },
    /// Exports the scored answers of the listeners who have finished.
    #[serde(rename = "exportStudyCsv")]
    ExportStudyCsv {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
    },
    /// Deletes a study with all its answers.
    #[serde(rename = "deleteStudy")]
    DeleteStudy {
        /// The study's `id`.
        #[serde(rename = "studyId")]
        study_id: String,
    },
}

/// The response to a successful request or upload. Its `type` is the request's.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "result")]
pub enum ApiResponse {
    /// The session's configuration.
    #[serde(rename = "getSessionInfo")]
    GetSessionInfo(Box<SessionInfo>),
    /// The command line's tune, the built-in tunes, and then the imported ones.
    #[serde(rename = "listTunes")]
    ListTunes(Vec<TuneSummary>),
    /// The requested tune.
    #[serde(rename = "getTune")]
    GetTune(Box<TuneDetails>),
    /// The parsed text.
    #[serde(rename = "previewChart")]
    PreviewChart(Box<ChartPreview>),
    /// The tunes in the stored text.
    #[serde(rename = "saveChart")]
    SaveChart(ImportedTunes),
    /// The tune's file was deleted.
    #[serde(rename = "removeTune")]
    RemoveTune(()),
    /// The takes and the licks.
    #[serde(rename = "listTakes")]
    ListTakes(TakeListing),
    /// Every row of the take.
    #[serde(rename = "engraveTake")]
    EngraveTake(Vec<NotationRow>),
    /// The lick was saved.
    #[serde(rename = "saveLick")]
    SaveLick(()),
    /// The retrained model.
    #[serde(rename = "trainPlayer")]
    TrainPlayer(PlayerSummary),
    /// The take was deleted.
    #[serde(rename = "deleteTake")]
    DeleteTake(()),
    /// The studies and the players.
    #[serde(rename = "listStudies")]
    ListStudies(StudyListing),
    /// The study's `id`.
    #[serde(rename = "createStudy")]
    CreateStudy(String),
    /// The requested study.
    #[serde(rename = "getStudy")]
    GetStudy(StudyDetails),
    /// The index of the listener's next trial.
    #[serde(rename = "joinStudy")]
    JoinStudy(usize),
    /// The duration of each clip, in seconds.
    #[serde(rename = "getClipDurations")]
    GetClipDurations(Vec<f64>),
    /// The feedback on the answer.
    #[serde(rename = "submitAnswer")]
    SubmitAnswer(AnswerFeedback),
    /// The CSV text.
    #[serde(rename = "exportStudyCsv")]
    ExportStudyCsv(String),
    /// The study was deleted.
    #[serde(rename = "deleteStudy")]
    DeleteStudy(()),
    /// The tunes in an uploaded file.
    #[serde(rename = "importTunes")]
    ImportTunes(ImportedTunes),
    /// The player `id` of an uploaded player file.
    #[serde(rename = "importPlayer")]
    ImportPlayer(String),
}

/// The response to any request that failed.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ApiFailure {
    /// The code and the text of the error.
    #[serde(rename = "error")]
    pub error: ErrorInfo,
}

/// A request for a passage as a file.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct ExportRequest {
    /// The bars to export.
    #[serde(rename = "passage")]
    pub passage: Passage,
    /// The file format.
    #[serde(rename = "format")]
    pub format: ExportFormat,
    /// The mix of a WAV file.
    #[serde(rename = "mix")]
    pub mix: Mix,
    /// The transposition of an HTML or SVG file. The width is ignored.
    #[serde(rename = "notation")]
    pub notation: NotationOptions,
}

/// A file format, named by its extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
pub enum ExportFormat {
    /// The two solo lines as a printable page.
    #[serde(rename = "html")]
    Html,
    /// The two solo lines as an image.
    #[serde(rename = "svg")]
    Svg,
    /// The two solo lines as MusicXML.
    #[serde(rename = "musicxml")]
    MusicXml,
    /// Every part as a Standard MIDI File.
    #[serde(rename = "mid")]
    Midi,
    /// Every part as audio.
    #[serde(rename = "wav")]
    Wav,
}
