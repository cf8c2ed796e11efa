//! Scores the jazz engine's candidate answers by their similarity to the call.

use bob_modes::{Histograms, PlayingModes, View};
use bob_music::{Pitch, PlayedBeats};

use crate::JazzControls;

/// The score of each playing mode that a candidate shares with the call.
const SHARED_MODE_NATS: f64 = 0.6;
/// The weight of the density mismatch for a player who uses a limited scale. Such a player is
/// probably a beginner, and should not get an answer that is much faster than the call.
const LIMITED_SCALE_DENSITY_WEIGHT: f64 = 8.0;
/// A line with fewer notes has no interval, and is not compared with another line.
const MIN_COMPARED_NOTES: usize = 2;
/// A candidate is penalised for each note by which it falls short of this count.
const MIN_ANSWER_NOTES: usize = 4;
const MISSING_NOTE_PENALTY_NATS: f64 = 2.0;

/// The properties of a call against which candidate answers are scored.
pub(super) struct CandidateScorer<'a> {
    pub(super) call_pitches: Vec<Pitch>,
    pub(super) call_beats: PlayedBeats,
    pub(super) answer_beats: PlayedBeats,
    /// The modes in which lines are classified, or `None` to ignore playing modes.
    pub(super) modes: Option<&'a PlayingModes>,
    pub(super) controls: JazzControls,
    /// Whether the player has used only a few pitch classes, such as a pentatonic scale.
    pub(super) has_limited_scale: bool,
}

impl CandidateScorer<'_> {
    /// Computes the unnormalised log probability, in nats, of choosing the candidate that has
    /// `pitches`.
    pub(super) fn score_candidate(&self, pitches: &[Pitch]) -> f64 {
        let has_call = self.call_pitches.len() >= MIN_COMPARED_NOTES;
        let mode_similarity = match self.modes {
            Some(modes) if has_call && pitches.len() >= MIN_COMPARED_NOTES => {
                // Pitch classes are not compared, because they must follow the chords.
                measure_mode_similarity(modes, View::Interval, &self.call_pitches, pitches)
                    + measure_mode_similarity(modes, View::Direction, &self.call_pitches, pitches)
            }
            _ => 0.0,
        };
        let density_mismatch = compute_log_density(pitches.len(), self.answer_beats)
            - compute_log_density(self.call_pitches.len(), self.call_beats)
            - 0.7 * f64::from(self.controls.busy);
        let density_weight =
            if self.has_limited_scale { LIMITED_SCALE_DENSITY_WEIGHT } else { 1.0 };
        let density_penalty =
            if has_call { density_weight * density_mismatch.powi(2) } else { 0.0 };

        SHARED_MODE_NATS * (1.0 + 2.0 * f64::from(self.controls.echo)) * mode_similarity
            - density_penalty
            - MISSING_NOTE_PENALTY_NATS * MIN_ANSWER_NOTES.saturating_sub(pitches.len()) as f64
    }
}

/// Computes the logarithm of the notes per beat, smoothed so that an empty or short line is finite.
fn compute_log_density(note_count: usize, duration: PlayedBeats) -> f64 {
    ((note_count + 2) as f64 / duration.to_f64().max(1.0)).ln()
}

/// Returns 1 if `call` and `answer` are in the same mode of `view` and otherwise 0, minus the
/// difference between their surprises under their own modes, in bits per note.
fn measure_mode_similarity(
    modes: &PlayingModes,
    view: View,
    call: &[Pitch],
    answer: &[Pitch],
) -> f64 {
    let mixture = modes.mixture(view);
    let classify_line = |line: &[Pitch]| {
        let histograms = Histograms::from_pitches(None, line.iter().copied());
        let mode_index = mixture.classify_bar(&histograms[view]);
        (mode_index, mixture.compute_surprise(&histograms[view], mode_index) / line.len() as f64)
    };
    let (call_mode, call_surprise) = classify_line(call);
    let (answer_mode, answer_surprise) = classify_line(answer);
    f64::from(answer_mode == call_mode) - (answer_surprise - call_surprise).abs()
}
