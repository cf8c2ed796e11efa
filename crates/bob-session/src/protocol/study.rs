//! The requests and results of listening studies.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The question that a study asks its listeners.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum StudyKind {
    /// Are two bars in the same playing mode?
    #[serde(rename = "mode")]
    Mode,
    /// Do two answers come from the same player model?
    #[serde(rename = "model")]
    Model,
    /// Which of two answers is the soloist's, and which is BoB's?
    #[serde(rename = "soloist")]
    Soloist,
}

/// The parameters of a new study.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct StudyOptions {
    /// The question to ask.
    #[serde(rename = "kind")]
    pub kind: StudyKind,
    /// The `id` of the player whose music is used.
    #[serde(rename = "playerId")]
    pub player_id: String,
    /// The `id` of the second player. Only a `model` study uses it.
    #[serde(rename = "otherPlayerId")]
    pub other_player_id: Option<String>,
    /// The seed as it was typed. If it is blank, the session's seed is used.
    #[serde(rename = "seed")]
    pub seed: String,
}

/// Identifies one audio clip of a study.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct ClipRequest {
    /// The study's `id`.
    #[serde(rename = "studyId")]
    pub study_id: String,
    /// The index of the trial, including the practice trials.
    #[serde(rename = "trialIndex")]
    pub trial_index: usize,
    /// The index of the clip: the call, if there is one, and then the pair.
    #[serde(rename = "clipIndex")]
    pub clip_index: usize,
}

/// The stored studies, and the players that a new one can use.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudyListing {
    /// The studies, in order of `id`.
    #[serde(rename = "studies")]
    pub studies: Vec<StudyEntry>,
    /// The available players.
    #[serde(rename = "players")]
    pub players: Vec<StudyPlayer>,
}

/// An entry in the list of studies.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudyEntry {
    /// The study's identifier.
    #[serde(rename = "id")]
    pub id: String,
    /// Null if the study's file is unreadable.
    #[serde(rename = "summary")]
    pub summary: Option<StudySummary>,
}

/// A source of music for a study.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudyPlayer {
    /// The player's identifier.
    #[serde(rename = "id")]
    pub id: String,
    /// The name to display.
    #[serde(rename = "title")]
    pub title: String,
}

/// A study's design and progress. Nothing in it depends on the correct answers.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudySummary {
    /// The study's identifier.
    #[serde(rename = "id")]
    pub id: String,
    /// The question that it asks.
    #[serde(rename = "kind")]
    pub kind: StudyKind,
    /// The seed in decimal, because a JavaScript number cannot hold every 64-bit integer.
    #[serde(rename = "seed")]
    pub seed: String,
    /// A description of the music that it uses.
    #[serde(rename = "material")]
    pub material: String,
    /// Whether that music is the built-in examples, which no soloist played.
    #[serde(rename = "isModelWritten")]
    pub is_model_written: bool,
    /// The number of initial trials that are not scored.
    #[serde(rename = "practiceTrialCount")]
    pub practice_trial_count: usize,
    /// The number of trials, including the practice trials.
    #[serde(rename = "trialCount")]
    pub trial_count: usize,
    /// Every listener who has joined.
    #[serde(rename = "listeners")]
    pub listeners: Vec<ListenerProgress>,
}

/// How far a listener has got.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ListenerProgress {
    /// The listener's name.
    #[serde(rename = "name")]
    pub name: String,
    /// The number of trials answered, including the practice trials.
    #[serde(rename = "answerCount")]
    pub answer_count: usize,
}

/// A study with its results.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StudyDetails {
    /// The design and progress.
    #[serde(rename = "summary")]
    pub summary: StudySummary,
    /// A row for the trials whose correct answer is 0, one for those where it is 1, and one for
    /// all. Empty until a listener has finished.
    #[serde(rename = "results")]
    pub results: Vec<ResultRow>,
}

/// The results of a subset of the scored trials.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ResultRow {
    /// The number of trials in the subset.
    #[serde(rename = "trialCount")]
    pub trial_count: usize,
    /// The number of correct answers of each listener who has finished.
    #[serde(rename = "scores")]
    pub scores: Vec<usize>,
    /// The accuracy over those listeners.
    #[serde(rename = "estimate")]
    pub estimate: AccuracyEstimate,
}

/// An estimate of the listeners' accuracy.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AccuracyEstimate {
    /// The proportion of correct answers.
    #[serde(rename = "mean")]
    pub mean: f64,
    /// The 95% confidence interval of `mean`.
    #[serde(rename = "interval")]
    pub interval: [f64; 2],
    /// The one-sided p-value for the hypothesis that the accuracy exceeds one half.
    #[serde(rename = "pValue")]
    pub p_value: f64,
    /// The test that produced the interval and the p-value.
    #[serde(rename = "method")]
    pub method: SignificanceTest,
}

/// A statistical test of accuracy against chance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub enum SignificanceTest {
    /// Student's t-test over the listeners' scores.
    #[serde(rename = "student")]
    Student,
    /// The exact binomial test over the pooled answers.
    #[serde(rename = "binomial")]
    Binomial,
}

/// The response to a listener's answer.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AnswerFeedback {
    /// The correct answer of a practice trial. Null for a scored trial.
    #[serde(rename = "correctAnswer")]
    pub correct_answer: Option<usize>,
}
