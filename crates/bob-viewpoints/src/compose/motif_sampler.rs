//! Pattern-based sampling, which substitutes whole motifs and propagates each change to its repeats.

use bob_music::{Pitch, SeededRng};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::pitch_sequence::PitchSequenceModel;
use super::template::MelodyTemplate;
use crate::patterns::{MatchLevel, Pattern};
use crate::sampling::{McmcChain, SequenceModel, sample_softmax};

/// The maximum number of consecutive notes that one step resamples.
const MAX_MOTIF_NOTES: usize = 6;

/// The fraction of the unpinned notes that may keep their source pitch without penalty. Each further
/// unchanged note costs one nat.
const MAX_UNCHANGED_FRACTION: f64 = 0.35;

/// The number of notes at the start of an exact repeat that are still scored by the model, because
/// their context includes the notes before the repeat.
const REPEAT_BOUNDARY_NOTES: usize = 2;

/// A Metropolis proposal that preserves the patterns of a template's source piece.
pub struct MotifSampler<'a> {
    template: &'a MelodyTemplate,
    /// The constraints on each note.
    constraints: Vec<Vec<RepeatConstraint>>,
    /// The indices of the notes whose pitch is not determined by earlier notes.
    free_indices: Vec<usize>,
}

/// The requirement that a note match an earlier note.
#[derive(Clone, Copy, PartialEq)]
struct RepeatConstraint {
    earlier_index: usize,
    level: MatchLevel,
}

/// A proposed substitution.
struct MotifProposal {
    /// The pitch of every note after the substitution.
    pitches: Vec<Pitch>,
    /// The correction of the acceptance ratio for the proposal distribution.
    log_correction: f64,
}

impl<'a> MotifSampler<'a> {
    /// Creates a sampler that preserves `patterns`, which must have been found in `template`.
    pub fn new(patterns: &[Pattern], template: &'a MelodyTemplate) -> Self {
        let mut constraints = vec![Vec::new(); template.melody.notes.len()];
        for pattern in patterns.iter().filter(|pattern| pattern.level != MatchLevel::Rhythm) {
            let level = pattern.level;
            // Only an exact repeat constrains its first note. The other levels constrain intervals.
            let first_offset = if level == MatchLevel::Exact { 0 } else { 1 };
            for offset in first_offset..pattern.note_count {
                let earlier_index = pattern.starts[0] + offset;
                for start in &pattern.starts[1..] {
                    constraints[start + offset].push(RepeatConstraint { earlier_index, level });
                }
            }
        }
        let is_free = |&index: &usize| {
            constraints[index].iter().all(|constraint| constraint.level >= MatchLevel::Contour)
        };
        let free_indices = (0..constraints.len()).filter(is_free).collect();
        Self { template, constraints, free_indices }
    }

    /// Returns, for each note, whether it and the [`REPEAT_BOUNDARY_NOTES`] notes before it exactly
    /// repeat an earlier passage.
    pub fn find_repetitions(&self) -> Vec<bool> {
        let repeats_exactly = |index: usize, earlier_index: usize| {
            let constraint = RepeatConstraint { earlier_index, level: MatchLevel::Exact };
            self.constraints[index].contains(&constraint)
        };
        let is_repetition = |index: usize| {
            self.constraints[index].iter().any(|&RepeatConstraint { earlier_index, .. }| {
                earlier_index >= REPEAT_BOUNDARY_NOTES
                    && (0..=REPEAT_BOUNDARY_NOTES)
                        .all(|lag| repeats_exactly(index - lag, earlier_index - lag))
            })
        };
        (0..self.constraints.len()).map(is_repetition).collect()
    }

    /// Proposes one substitution to `chain`. The chain is unchanged if the proposal is rejected, or
    /// if no substitution at the chosen position satisfies the constraints.
    pub fn run_step(&self, chain: &mut McmcChain<PitchSequenceModel>, rng: &mut SeededRng) {
        let alphabet = chain.model.alphabet_pitches();
        let old_pitches: Vec<Pitch> =
            (0..self.constraints.len()).map(|index| alphabet[chain.choice_at(index)]).collect();
        let Some(proposal) = self.sample_proposal(chain, &old_pitches, rng) else { return };
        let new_pitches = &proposal.pitches;
        let changes: Vec<_> = (0..new_pitches.len())
            .filter(|&index| new_pitches[index] != old_pitches[index])
            .map(|index| (index, alphabet.partition_point(|&pitch| pitch < new_pitches[index])))
            .collect();
        let log_correction = proposal.log_correction
            + self.compute_similarity_penalty(&old_pitches)
            - self.compute_similarity_penalty(new_pitches);
        chain.propose_changes(&changes, log_correction, rng);
    }

    /// Resamples a random motif of `old_pitches`, and adjusts the later notes that repeat it. Returns
    /// `None` if some note has no pitch that satisfies its constraints.
    fn sample_proposal(
        &self,
        chain: &mut McmcChain<PitchSequenceModel>,
        old_pitches: &[Pitch],
        rng: &mut SeededRng,
    ) -> Option<MotifProposal> {
        let alphabet = chain.model.alphabet_pitches();
        let start = *self.free_indices.choose(rng)?;
        let end = old_pitches.len().min(start + rng.random_range(1..=MAX_MOTIF_NOTES));
        let mut pitches = old_pitches.to_vec();
        let mut state = chain.restore_state_before(start);
        let mut log_probabilities = Vec::new();
        let mut log_correction = 0.0;
        for index in start..end {
            chain.model.score_choices(&state, index, &mut log_probabilities);
            let score_event = |log_probability: f32| {
                chain.inverse_temperature * chain.objective.score_event(log_probability)
            };
            let scores =
                log_probabilities.iter().zip(alphabet).map(|(&log_probability, &pitch)| {
                    if self.satisfies_constraints(&pitches, index, pitch) {
                        score_event(log_probability)
                    } else {
                        f64::NEG_INFINITY
                    }
                });
            let choice = sample_softmax(scores, rng)?.index;
            // The motif is drawn from the model, so its own score is cancelled. Acceptance then
            // depends only on its repeats and on the notes that follow them.
            let score_difference = score_event(chain.log_probability_at(index))
                - score_event(log_probabilities[choice]);
            if score_difference.is_finite() {
                log_correction += score_difference;
            }
            pitches[index] = alphabet[choice];
            chain.model.advance_state(&mut state, index, choice);
        }
        // A later note that now violates a constraint moves to the nearest valid pitch, preferring
        // the pitches of the key.
        for (index, &old_pitch) in old_pitches.iter().enumerate().skip(end) {
            if !self.satisfies_constraints(&pitches, index, old_pitch) {
                let key = self.template.melody.notes[index].key;
                pitches[index] = alphabet
                    .iter()
                    .copied()
                    .filter(|&pitch| self.satisfies_constraints(&pitches, index, pitch))
                    .min_by_key(|&pitch| (!key.contains_pitch(pitch), pitch.abs_diff(old_pitch)))?;
            }
        }
        Some(MotifProposal { pitches, log_correction })
    }

    /// Returns whether `pitch` at `index` satisfies that note's constraints, given the earlier
    /// elements of `pitches`.
    fn satisfies_constraints(&self, pitches: &[Pitch], index: usize, pitch: Pitch) -> bool {
        let encode_note = |level: MatchLevel, index: usize, pitch| {
            let key = self.template.melody.notes[index].key;
            level.encode_pitch(pitches[index.saturating_sub(1)], pitch, key)
        };
        self.constraints[index].iter().all(|&RepeatConstraint { earlier_index, level }| {
            encode_note(level, index, pitch)
                == encode_note(level, earlier_index, pitches[earlier_index])
        })
    }

    /// Computes the penalty for the similarity of `pitches` to the source piece, in nats.
    fn compute_similarity_penalty(&self, pitches: &[Pitch]) -> f64 {
        let excess_unchanged_count: f64 = self
            .template
            .melody
            .notes
            .iter()
            .zip(pitches)
            .zip(&self.template.allowed_pitches)
            .filter(|(_, allowed)| !allowed.is_singleton())
            .map(|((note, &pitch), _)| f64::from(note.pitch == pitch) - MAX_UNCHANGED_FRACTION)
            .sum();
        excess_unchanged_count.max(0.0)
    }
}
