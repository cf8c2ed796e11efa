//! Beat tracking for playing that had no click.
//!
//! The quantiser's beam search runs at each candidate tempo, with a timing model that lets the
//! tempo drift. The confidence that there is a beat is the likelihood margin of the best tempo over
//! unrelated tempos near it.

use bob_music::{Beats, Seconds, TempoMap};
use rayon::prelude::*;

use crate::tempo_candidate::TempoCandidate;

/// The unconstrained search tries `TEMPO_COUNT` tempos in a geometric series from `MIN_TEMPO_BPM`.
const MIN_TEMPO_BPM: f64 = 55.0;
const TEMPO_STEP_RATIO: f64 = 1.05;
const TEMPO_COUNT: i32 = 37;
/// The centre of the tempo prior when there is no hint.
const TYPICAL_TEMPO_BPM: f64 = 160.0;
/// The tempo is selected from this many onsets at the start of the line.
const MAX_SAMPLE_NOTE_COUNT: usize = 120;
/// With fewer onsets, the confidence depends on the hint alone.
const MIN_NOTE_COUNT: usize = 8;
/// The relative standard deviation of the true tempo around a candidate.
const TEMPO_DEVIATION: f64 = 0.025;
/// The penalty, in nats, for a candidate with no click, and for one that contradicts the chart's
/// feel.
const ASSUMPTION_PENALTY: f64 = 3.0;
/// The ratios of the control tempos to the best one. None is a simple ratio.
const CONTROL_TEMPO_RATIOS: [f64; 6] = [0.71, 0.79, 0.87, 1.15, 1.27, 1.41];
/// The minimum margins over the control tempos, in nats divided by the square root of the note
/// count.
const HIGH_CONFIDENCE_MARGIN: f64 = 1.6;
const MEDIUM_CONFIDENCE_MARGIN: f64 = 0.0;

/// Prior knowledge of the beat. Tempos are in quarter notes per minute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TempoHint {
    /// Nothing is known.
    None,
    /// A tempo that the player may have ignored, such as a chart's.
    Suggested(f64),
    /// The approximate tempo. It may also be that of a click that started with the recording.
    Approximate(f64),
    /// The tempo of a click that started with the recording.
    Click(f64),
    /// The result of a count-in.
    CountIn {
        /// The tempo of the count-in.
        tempo: f64,
        /// The time at which the first bar starts.
        start_seconds: Seconds,
    },
}

/// The result of [`track_beats`].
#[derive(Debug, Clone, PartialEq)]
pub struct BeatEstimate {
    /// The time of each beat.
    pub tempo_map: TempoMap,
    /// Whether beat 0 of `tempo_map` starts the first bar, as it does after a count-in or with a
    /// click. Otherwise it is an arbitrary beat.
    pub is_downbeat_known: bool,
    /// How strongly the onsets support the estimate.
    pub confidence: BeatConfidence,
}

/// The strength of the evidence for a beat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BeatConfidence {
    /// The onsets do not support the beat.
    Low,
    /// The onsets are consistent with the hinted beat, but do not establish it.
    Medium,
    /// The onsets fit the beat much better than unrelated tempos.
    High,
}

/// Estimates the beat from the ascending `onset_seconds` of one line.
///
/// `beat_length` is the meter's beat, and `is_swung` is the chart's feel.
pub fn track_beats(
    onset_seconds: &[Seconds],
    hint: TempoHint,
    beat_length: Beats,
    is_swung: bool,
) -> BeatEstimate {
    let sample = &onset_seconds[..onset_seconds.len().min(MAX_SAMPLE_NOTE_COUNT)];
    let template = TempoCandidate {
        onset_seconds: sample,
        tempo: TYPICAL_TEMPO_BPM,
        start_seconds: None,
        tempo_deviation: TEMPO_DEVIATION,
        has_click: false,
        beat_length,
        is_swung,
    };
    let scored_candidates: Vec<_> = list_candidates(template, hint)
        .into_par_iter()
        .map(|candidate| (candidate, candidate.compute_cost()))
        .collect();
    let add_prior_cost = |(candidate, cost): &(TempoCandidate, f64)| {
        // A line fits half or twice its tempo almost equally well, however long it is, so this
        // penalty grows with the note count.
        let penalty_per_note = match hint {
            TempoHint::None => 0.2 * (candidate.tempo / TYPICAL_TEMPO_BPM).ln().powi(2),
            TempoHint::Suggested(tempo) => 0.4 * (candidate.tempo / tempo).ln().powi(2),
            _ => 0.0,
        };
        // A good fit to a click at exactly the hinted tempo is unlikely to be a coincidence.
        let assumption_count =
            u8::from(candidate.is_swung != is_swung) + u8::from(!candidate.has_click);
        cost + sample.len() as f64 * penalty_per_note
            + ASSUMPTION_PENALTY * f64::from(assumption_count)
    };
    let (best, best_cost) = scored_candidates
        .into_iter()
        .min_by(|a, b| add_prior_cost(a).total_cmp(&add_prior_cost(b)))
        .expect("every hint yields at least one tempo candidate");

    let margin = compute_control_cost(template, &best) - best_cost;
    let tempo_map = if best.has_click {
        TempoMap::from_tempo(best.tempo)
    } else {
        TempoCandidate { onset_seconds, ..best }.refine_tempo_map()
    };
    BeatEstimate {
        tempo_map,
        is_downbeat_known: best.start_seconds.is_some(),
        confidence: classify_confidence(margin, sample.len(), hint, best.tempo),
    }
}

/// Returns the variations of `template` that `hint` allows.
fn list_candidates(template: TempoCandidate, hint: TempoHint) -> Vec<TempoCandidate> {
    let with_free_tempo = |tempo| TempoCandidate { tempo, ..template };
    let with_click = |tempo| TempoCandidate {
        tempo,
        start_seconds: Some(Seconds::ZERO),
        has_click: true,
        ..template
    };
    let all_tempos =
        (0..TEMPO_COUNT).map(|step| with_free_tempo(MIN_TEMPO_BPM * TEMPO_STEP_RATIO.powi(step)));
    let candidates: Vec<_> = match hint {
        TempoHint::None => all_tempos.collect(),
        TempoHint::Suggested(tempo) => all_tempos.chain([with_click(tempo)]).collect(),
        TempoHint::Approximate(tempo) => vec![
            with_click(tempo),
            with_free_tempo(tempo),
            with_free_tempo(tempo / TEMPO_STEP_RATIO),
            with_free_tempo(tempo * TEMPO_STEP_RATIO),
        ],
        TempoHint::Click(tempo) => vec![with_click(tempo)],
        TempoHint::CountIn { tempo, start_seconds } => {
            vec![TempoCandidate { tempo, start_seconds: Some(start_seconds), ..template }]
        }
    };
    // The player may play straight even if the chart is swung.
    let straight_candidates = candidates
        .iter()
        .filter(|candidate| candidate.is_swung && !candidate.has_click)
        .map(|&candidate| TempoCandidate { is_swung: false, ..candidate });
    straight_candidates.chain(candidates.iter().copied()).collect()
}

/// Returns the lower median of the costs at the control tempos. Each is tried with the feel of
/// `best` and with that of `template`.
fn compute_control_cost(template: TempoCandidate, best: &TempoCandidate) -> f64 {
    let feels = [best.is_swung, template.is_swung];
    let distinct_feels = if feels[0] == feels[1] { &feels[..1] } else { &feels[..] };
    let compute_cost_at_ratio = |ratio: f64| {
        let tempo = ratio * best.tempo;
        distinct_feels
            .iter()
            .map(|&is_swung| TempoCandidate { tempo, is_swung, ..template }.compute_cost())
            .fold(f64::INFINITY, f64::min)
    };
    let mut costs: Vec<_> =
        CONTROL_TEMPO_RATIOS.into_par_iter().map(compute_cost_at_ratio).collect();
    costs.sort_by(f64::total_cmp);
    costs[(costs.len() - 1) / 2]
}

/// Classifies the `margin`, in nats over `note_count` notes, by which `best_tempo` beat its
/// controls.
fn classify_confidence(
    margin: f64,
    note_count: usize,
    hint: TempoHint,
    best_tempo: f64,
) -> BeatConfidence {
    // A file's own beats are favoured. The best of many tempos may fit by chance, so it is
    // penalised, and its confidence is either high or low.
    let bias = match hint {
        TempoHint::Click(_) => 0.2,
        TempoHint::None => -0.6,
        TempoHint::Suggested(tempo) if (best_tempo / tempo).ln().abs() > TEMPO_STEP_RATIO.ln() => {
            -0.6
        }
        _ => 0.0,
    };
    let is_hinted = bias >= 0.0;
    if note_count < MIN_NOTE_COUNT {
        return if is_hinted { BeatConfidence::Medium } else { BeatConfidence::Low };
    }
    match bias + margin / (note_count as f64).sqrt() {
        HIGH_CONFIDENCE_MARGIN.. => BeatConfidence::High,
        MEDIUM_CONFIDENCE_MARGIN.. if is_hinted => BeatConfidence::Medium,
        _ => BeatConfidence::Low,
    }
}
