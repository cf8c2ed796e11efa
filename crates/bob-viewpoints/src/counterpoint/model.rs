//! The statistical model of note-against-note motion, and the search for the best lines.

use bob_music::{Key, Note, Pitch};

use super::rules::{CounterpointSide, LineState, OCTAVE_SEMITONES, SpeciesRules, compute_interval};
use crate::backoff::BackoffModel;
use crate::melody::Melody;
use crate::sampling::{
    FORBIDDEN_LOG_PROBABILITY, SampledPath, SamplingObjective, SequenceModel, ViterbiSearch,
};
use crate::slice::TOP_VOICE;

/// The widest melodic leap that is modelled.
const MAX_LEAP_SEMITONES: i32 = OCTAVE_SEMITONES;

/// The number of modelled motions: every interval up to the widest leap, in both directions.
const MOTION_COUNT: usize = 2 * MAX_LEAP_SEMITONES as usize + 1;

/// A model of how one voice moves against another, note against note.
pub struct CounterpointModel {
    /// A voice's motion, given the other voice's motion and the interval between them before it.
    harmonic_model: BackoffModel,
    /// A voice's motion, given its previous motion.
    melodic_model: BackoffModel,
}

/// A cantus firmus and a counterpoint to it.
#[derive(Debug, Clone, PartialEq)]
pub struct CounterpointExercise {
    /// The mode of the cantus.
    pub key: Key,
    /// The notes of the cantus, spelled in `key`.
    pub cantus: Vec<Note>,
    /// The notes of the counterpoint, one for each note of the cantus.
    pub line: Vec<Note>,
}

impl CounterpointModel {
    /// Trains on every pair of voices in `pieces`. Returns `None` if no two voices ever move together.
    pub fn from_corpus(pieces: &[&Melody]) -> Option<Self> {
        let mut model = Self {
            harmonic_model: BackoffModel::new(MOTION_COUNT),
            melodic_model: BackoffModel::new(MOTION_COUNT),
        };
        let mut observation_count = 0;
        for piece in pieces {
            let voices = piece.extract_all_voices();
            for (index, upper) in voices.iter().enumerate() {
                for lower in &voices[index + 1..] {
                    observation_count += model.count_motions(upper, lower, CounterpointSide::Above);
                    observation_count += model.count_motions(lower, upper, CounterpointSide::Below);
                }
            }
        }
        if observation_count == 0 { None } else { Some(model) }
    }

    /// Counts each motion of `line` that has no rest and coincides with a motion of `cantus`. Returns
    /// the number of motions counted.
    fn count_motions(&mut self, line: &[Note], cantus: &[Note], side: CounterpointSide) -> usize {
        let mut observation_count = 0;
        let mut previous_motion = 0;
        let mut cantus_steps = cantus.array_windows().peekable();
        for [from, to] in line.array_windows() {
            // Skip the steps of the cantus that start before this one.
            while cantus_steps.next_if(|[cantus_from, _]| cantus_from.onset < from.onset).is_some()
            {
            }
            let motion = compute_interval(from.pitch, to.pitch);
            if let Some([cantus_from, cantus_to]) = cantus_steps.peek()
                && cantus_from.onset == from.onset
                && cantus_to.onset == to.onset
                && from.end() == to.onset
                && let Some(outcome) = encode_motion(motion)
            {
                let harmonic_context =
                    build_harmonic_context(side, from.pitch, cantus_from.pitch, cantus_to.pitch);
                self.harmonic_model.add_observation(&harmonic_context, outcome);
                let melodic_context = build_melodic_context(side, previous_motion);
                self.melodic_model.add_observation(&melodic_context, outcome);
                observation_count += 1;
            }
            previous_motion = motion;
        }
        observation_count
    }

    /// Generates the `exercise_count` best counterpoints on `side` of the top voice of `cantus`, best
    /// first. There are fewer if the rules allow no more.
    pub fn generate_exercises(
        &self,
        cantus: &Melody,
        side: CounterpointSide,
        exercise_count: usize,
    ) -> Vec<CounterpointExercise> {
        let rules = SpeciesRules::new(cantus, side);
        let search = ViterbiSearch {
            objective: SamplingObjective::MaxProbability,
            path_count: exercise_count,
            max_states: usize::MAX,
        };
        let result = search.find_paths(&mut LineSequenceModel { model: self, rules: &rules });
        let cantus_notes = cantus.extract_voice(TOP_VOICE);
        let build_notes = |pitches: &[Pitch]| {
            let spell_note = |(note, &pitch): (&Note, _)| Note {
                pitch,
                spelling: Some(rules.spell_pitch(pitch)),
                ..*note
            };
            cantus_notes.iter().zip(pitches).map(spell_note).collect()
        };
        let build_exercise = |path: SampledPath| {
            let pitches: Vec<_> = path.choices.into_iter().map(|choice| choice as Pitch).collect();
            CounterpointExercise {
                key: rules.find_key(),
                cantus: build_notes(&rules.cantus),
                line: build_notes(&pitches),
            }
        };
        result.paths.into_iter().map(build_exercise).collect()
    }
}

/// The distribution of the counterpoints to one cantus. Its choices are MIDI pitches.
struct LineSequenceModel<'a> {
    model: &'a CounterpointModel,
    rules: &'a SpeciesRules,
}

impl LineSequenceModel<'_> {
    /// Estimates the probability of each motion from `state` to the note at `position`, which must
    /// not be the first. The result is indexed by [`encode_motion`].
    fn estimate_motions(&self, state: &LineState, position: usize) -> Vec<f32> {
        let SpeciesRules { cantus, side, .. } = self.rules;
        let CounterpointModel { harmonic_model, melodic_model } = self.model;
        let harmonic_context =
            build_harmonic_context(*side, state.pitch, cantus[position - 1], cantus[position]);
        let melodic_context = build_melodic_context(*side, state.motion);
        let harmonic = harmonic_model.estimate_probabilities(&harmonic_context);
        let melodic = melodic_model.estimate_probabilities(&melodic_context);
        // Both estimates include the marginal probability of a motion, which must count only once.
        let marginal = melodic_model.estimate_probabilities(&melodic_context[..1]);
        let weights: Vec<f32> = (0..MOTION_COUNT)
            .map(|index| harmonic[index] * melodic[index] / marginal[index])
            .collect();
        let total: f32 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }
}

impl SequenceModel for LineSequenceModel<'_> {
    type State = LineState;

    fn event_count(&self) -> usize {
        self.rules.cantus.len()
    }

    fn create_state(&self) -> LineState {
        LineState::default()
    }

    fn score_choices(
        &mut self,
        state: &LineState,
        position: usize,
        log_probabilities: &mut Vec<f32>,
    ) {
        let motion_probabilities =
            if position > 0 { Some(self.estimate_motions(state, position)) } else { None };
        let score_pitch = |pitch: Pitch| {
            let penalty = self.rules.compute_penalty(state, position, pitch)?;
            let Some(probabilities) = &motion_probabilities else { return Some(-penalty) };
            let outcome = encode_motion(compute_interval(state.pitch, pitch))?;
            Some(probabilities[outcome].ln() - penalty)
        };
        log_probabilities.clear();
        log_probabilities
            .extend((0..128).map(|pitch| score_pitch(pitch).unwrap_or(FORBIDDEN_LOG_PROBABILITY)));
    }

    fn advance_state(&self, state: &mut LineState, position: usize, choice: usize) {
        *state = self.rules.compute_next_state(state, position, choice as Pitch);
    }

    fn hash_state(&self, state: &LineState) -> Option<u64> {
        let bytes =
            [state.pitch, state.motion as u8, state.parallel_count, state.has_repeated_note.into()];
        Some(u32::from_le_bytes(bytes).into())
    }
}

/// Converts `motion`, in semitones, to an outcome of the backoff models. Returns `None` if it exceeds
/// [`MAX_LEAP_SEMITONES`].
fn encode_motion(motion: i32) -> Option<usize> {
    if motion.abs() > MAX_LEAP_SEMITONES {
        return None;
    }
    Some((motion + MAX_LEAP_SEMITONES) as usize)
}

/// Builds the conditions of the harmonic model for a voice that leaves `pitch` while the cantus moves
/// from `cantus_from` to `cantus_to`.
fn build_harmonic_context(
    side: CounterpointSide,
    pitch: Pitch,
    cantus_from: Pitch,
    cantus_to: Pitch,
) -> [i32; 4] {
    let cantus_motion = compute_interval(cantus_from, cantus_to);
    let harmonic_interval = compute_interval(cantus_from, pitch);
    [
        side.sign(),
        cantus_motion.signum(),
        OCTAVE_SEMITONES * cantus_motion + harmonic_interval.rem_euclid(OCTAVE_SEMITONES),
        harmonic_interval,
    ]
}

/// Builds the conditions of the melodic model: the side, `previous_motion` with all leaps in one
/// direction merged, and `previous_motion` exactly.
fn build_melodic_context(side: CounterpointSide, previous_motion: i32) -> [i32; 3] {
    [side.sign(), previous_motion.clamp(-3, 3), previous_motion]
}
