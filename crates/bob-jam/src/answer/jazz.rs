//! The jazz engine, which generates a whole turn at once.
//!
//! The solo model samples several candidate lines, adapted to the player and starting with a motif
//! from the call. One of them is then sampled, with a preference for the call's playing modes.

use std::ops::{Range, RangeInclusive};

use bob_music::{
    Note, Pitch, PlayedBeats, PlayedNote, SeededRng, create_rng, sample_weighted_index,
};
use bob_solo_model::{HarmonicContext, Improviser, PlayerMemory, SamplingBiases, SoloModel};
use bob_transcribe::quantise_line;
use rand::RngExt;

use super::candidate_score::CandidateScorer;
use super::generator::{Answer, AnswerContext, AnswerGenerator};
use super::motif::DevelopmentPool;
use crate::{Ablation, JazzControls, PlayerModel};

/// The number of candidates for a turn of up to [`REFERENCE_TURN_BEATS`]. A longer turn has
/// proportionally fewer, so that the sampling time stays constant.
const MAX_CANDIDATE_COUNT: f64 = 10.0;
const REFERENCE_TURN_BEATS: PlayedBeats = PlayedBeats(16.0);
/// The number of BoB's most recent notes that an answer avoids repeating.
const REPETITION_WINDOW_NOTES: usize = 400;
/// The bias towards the call's figures when [`JazzControls::echo`] is 0.
const DEFAULT_CALL_IMITATION: f32 = 0.9;
/// An answer has no motif unless [`JazzControls::echo`] is above this value.
const MIN_MOTIF_ECHO: f32 = -0.5;
/// The player's assumed range until one has been observed.
const DEFAULT_PITCH_RANGE: [Pitch; 2] = [58, 77];
/// The smallest distance by which an answer may exceed each end of the player's range.
const MIN_RANGE_MARGIN_SEMITONES: u8 = 3;
/// The margin of a narrow range is increased, so that the range spans about this many semitones.
const MIN_RANGE_SEMITONES: u8 = 14;

/// Generates answers with the model of recorded jazz solos.
#[derive(Debug, Clone)]
pub(super) struct JazzGenerator {
    harmonic_context: HarmonicContext,
    controls: JazzControls,
    state: AdaptiveState,
}

/// The state that each answer updates. An answer is generated from a copy, which is discarded if
/// the answer is deferred.
#[derive(Debug, Clone)]
struct AdaptiveState {
    memory: PlayerMemory,
    /// `memory` contains the player's notes from before this time.
    observed_until: PlayedBeats,
    developments: DevelopmentPool,
}

impl JazzGenerator {
    pub(super) fn new(harmonic_context: HarmonicContext, controls: JazzControls) -> Self {
        // Observation starts before the first bar, in case the player anticipates it.
        let state = AdaptiveState {
            memory: PlayerMemory::default(),
            observed_until: PlayedBeats(-1.0),
            developments: DevelopmentPool::default(),
        };
        Self { harmonic_context, controls, state }
    }

    /// Adds the player's unobserved notes to the memory in `state`. Those from `call_notes_start`
    /// on are the current call.
    fn observe_new_notes(
        &self,
        state: &mut AdaptiveState,
        call_notes_start: PlayedBeats,
        context: &AnswerContext,
    ) {
        if self.controls.ablation == Some(Ablation::PlayerMemory) {
            state.memory = PlayerMemory::default();
            state.observed_until = call_notes_start;
        }
        let new_notes = context.input.extract_line_since(
            state.observed_until,
            context.arrangement,
            context.clock,
        );
        let (earlier_notes, call_notes) =
            new_notes.split_at(new_notes.partition_point(|note| note.onset < call_notes_start));
        for note in earlier_notes {
            state.memory.observe_note(note, &self.harmonic_context);
        }
        if !call_notes.is_empty() {
            state.memory.discard_pending_note();
        }
        for note in call_notes {
            state.memory.observe_note(note, &self.harmonic_context);
        }
        state.observed_until = context.clock.compute_horizon();
    }

    /// Samples candidate lines for `answer_span`, and performs one that is sampled by its score.
    /// `call` is the player's line in `call_span`.
    fn sample_line(
        &self,
        state: &mut AdaptiveState,
        call: &[PlayedNote],
        call_span: Range<PlayedBeats>,
        answer_span: Range<PlayedBeats>,
        context: &AnswerContext,
        rng: &mut SeededRng,
    ) -> Vec<PlayedNote> {
        let controls = self.controls;
        let motif = state.developments.draw_development(rng).build_motif(call, rng);
        let uses_motif =
            controls.echo > MIN_MOTIF_ECHO && controls.ablation != Some(Ablation::Motif);
        let recent_start = context.previous_answers.len().saturating_sub(REPETITION_WINDOW_NOTES);
        let biases = SamplingBiases {
            call_imitation: DEFAULT_CALL_IMITATION + 1.5 * controls.echo,
            chord_tone_penalty: 2.0 * controls.outside,
            note_density: controls.busy,
            pitch_range: select_pitch_range(controls, &state.memory),
            previous_answer_pitches: context.previous_answers[recent_start..]
                .iter()
                .map(|note| note.pitch)
                .collect(),
            motif: if uses_motif { motif } else { None },
        };
        let answer_beats = answer_span.end - answer_span.start;
        let matches_modes = controls.ablation != Some(Ablation::ModeMatching);
        let scorer = CandidateScorer {
            call_pitches: call.iter().map(|note| note.pitch).collect(),
            call_beats: call_span.end - call_span.start,
            answer_beats,
            modes: context.mode_model.filter(|_| matches_modes).map(|model| &model.modes),
            controls,
            has_limited_scale: state.memory.detect_limited_scale().is_some(),
        };
        let improviser = Improviser {
            model: SoloModel::built_in(),
            memory: &state.memory,
            context: &self.harmonic_context,
            call_span,
            turn_span: answer_span,
        };
        let candidate_count = (MAX_CANDIDATE_COUNT * REFERENCE_TURN_BEATS
            / answer_beats.max(REFERENCE_TURN_BEATS))
        .ceil() as usize;
        let mut candidates: Vec<_> =
            (0..candidate_count).map(|_| improviser.sample_candidate(&biases, rng)).collect();
        let scores: Vec<_> = candidates
            .iter()
            .map(|candidate| scorer.score_candidate(&candidate.pitches()))
            .collect();
        improviser.realise_candidate(candidates.swap_remove(sample_softmax_index(&scores, rng)))
    }
}

impl AnswerGenerator for JazzGenerator {
    fn generate_answer(&mut self, context: &AnswerContext, rng: &mut SeededRng) -> Option<Answer> {
        let AnswerContext { arrangement, clock, input, .. } = *context;
        let form = &arrangement.form;
        let turn_bars = arrangement.find_turn_bars(clock.bar_index());
        let call_start =
            form.find_bar_start(arrangement.turns.find_call_bar(turn_bars.start)).to_played();
        let turn_start = form.find_bar_start(turn_bars.start).to_played();
        let turn_end = form.find_bar_start(turn_bars.end).to_played();
        let step_start = clock.step_start().to_played();
        let horizon = clock.compute_horizon();
        self.harmonic_context.tempo = clock.tempo();

        let mut state = self.state.clone();
        let call_notes_start = call_start - PlayedNote::ANTICIPATION_BEATS;
        self.observe_new_notes(&mut state, call_notes_start, context);
        let call = input.extract_line_since(call_notes_start, arrangement, clock);
        let call_span = call_start..if step_start > turn_start { step_start } else { horizon };
        // Mix the call's pitches into the seed, so that different calls use different random
        // sequences under one `JamSettings::seed`.
        let seed = call
            .iter()
            .fold(rng.random(), |seed: u64, note| seed.rotate_left(7) ^ u64::from(note.pitch));
        let played_notes = self.sample_line(
            &mut state,
            &call,
            call_span,
            step_start..turn_end,
            context,
            &mut create_rng(seed, 0),
        );

        let step_end = context.step_end.to_played();
        let is_call_incomplete = horizon < turn_start;
        let can_defer =
            step_end < turn_end && played_notes.first().is_none_or(|first| first.onset >= step_end);
        if is_call_incomplete && can_defer {
            return None;
        }
        self.state = state;
        Some(Answer {
            written_notes: quantise_answer(&played_notes, turn_bars.clone(), context),
            played_notes,
            starts_with_tie: false,
            end_bar: turn_bars.end,
        })
    }

    fn set_player_model(&mut self, model: &PlayerModel, warm_up_end: PlayedBeats) {
        self.state.memory = model.memory().clone();
        self.state.observed_until = warm_up_end;
    }

    fn set_controls(&mut self, controls: JazzControls) {
        self.controls = controls;
    }

    fn clone_boxed(&self) -> Box<dyn AnswerGenerator> {
        Box::new(self.clone())
    }
}

/// Returns the range in `controls` if it has one, and otherwise the range in `memory` with a
/// margin.
fn select_pitch_range(controls: JazzControls, memory: &PlayerMemory) -> RangeInclusive<Pitch> {
    if let Some([min_pitch, max_pitch]) = controls.pitch_range {
        return min_pitch..=max_pitch;
    }
    let [min_pitch, max_pitch] = memory.pitch_range().unwrap_or(DEFAULT_PITCH_RANGE);
    let margin = MIN_RANGE_MARGIN_SEMITONES
        .max(MIN_RANGE_SEMITONES.saturating_sub(max_pitch - min_pitch) / 2);
    min_pitch.saturating_sub(margin)..=(max_pitch + margin).min(127)
}

/// Samples an index with a probability proportional to the exponential of its entry in `scores`.
fn sample_softmax_index(scores: &[f64], rng: &mut SeededRng) -> usize {
    let max_score = scores.iter().copied().fold(f64::MIN, f64::max);
    let weights: Vec<_> = scores.iter().map(|score| (score - max_score).exp()).collect();
    sample_weighted_index(&weights, rng).unwrap_or(0)
}

/// Quantises `played_notes` for notation, and clips the result to `turn_bars`.
fn quantise_answer(
    played_notes: &[PlayedNote],
    turn_bars: Range<usize>,
    context: &AnswerContext,
) -> Vec<Note> {
    let form = &context.arrangement.form;
    let turn_span = form.find_bar_start(turn_bars.start)..form.find_bar_start(turn_bars.end);
    quantise_line(played_notes, &form.build_beat_grid(turn_bars, context.clock.tempo()))
        .into_iter()
        .filter(|note| turn_span.contains(&note.onset))
        .map(|note| Note { duration: note.duration.min(turn_span.end - note.onset), ..note })
        .collect()
}
