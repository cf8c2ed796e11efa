//! A Markov chain over pitch and direction history, sampled under constraints (sections 6.3.5–7).

use bob_music::{Pitch, SeededRng, sample_weighted_index};

use crate::constraints::WalkConstraints;
use crate::direction::{Direction, DirectionHistory};
use crate::max_entropy::MaxEntropyChain;
use crate::transition_matrix::TransitionMatrix;

/// The factors of a transition's weight, one for each view. They must be positive, and need not sum
/// to one.
#[derive(Debug, Clone, PartialEq)]
pub struct TransitionWeights {
    /// The weight of each pitch class off the beat, and on the beat.
    pub pitch_classes: [[f64; 12]; 2],
    /// The weight of each interval size in semitones. The last covers an octave or more.
    pub intervals: [f64; 13],
    /// The weight of each bin of the direction view.
    pub directions: [f64; 27],
}

impl TransitionWeights {
    /// Equal weights, which contain no information about a player.
    pub const UNIFORM: Self =
        Self { pitch_classes: [[1.0; 12]; 2], intervals: [1.0; 13], directions: [1.0; 27] };

    /// Returns a weight for each interval up to `max_interval`. Intervals of an octave or more
    /// divide the last bin's weight in proportion to the weights of their simple intervals.
    fn expand_intervals(&self, max_interval: usize) -> Vec<f64> {
        let compound_total: f64 = (12..=max_interval).map(|size| self.intervals[size % 12]).sum();
        let compute_weight = |size: usize| {
            let compound_factor = if size < 12 { 1.0 } else { self.intervals[12] / compound_total };
            self.intervals[size % 12] * compound_factor
        };
        (0..=max_interval).map(compute_weight).collect()
    }
}

/// A Markov chain over pitches, conditioned on a set of [`WalkConstraints`].
pub struct PitchChain {
    /// The transition weights off the beat, and on the beat.
    matrices: [TransitionMatrix; 2],
    constraints: WalkConstraints,
    /// For each step and each state after it, the probability of satisfying all remaining clamps,
    /// up to a factor for the step.
    backward_messages: Vec<Vec<f64>>,
    /// The weight of each direction history before the first note.
    initial_weights: [f64; DirectionHistory::COUNT],
}

impl PitchChain {
    /// Builds the practical chain, which multiplies the three factors of `weights` (equation 6.10).
    ///
    /// Returns `None` if no walk satisfies `constraints`. The time taken is proportional to the
    /// number of steps times the square of the pitch range.
    pub fn new(weights: TransitionWeights, constraints: WalkConstraints) -> Option<Self> {
        let interval_weights = weights.expand_intervals(constraints.max_interval.into());
        let matrices = weights.pitch_classes.map(|pitch_class_weights| {
            TransitionMatrix::new(constraints.state_pitch_range(), |history, from, to| {
                pitch_class_weights[usize::from(to % 12)]
                    * interval_weights.get(usize::from(from.abs_diff(to))).unwrap_or(&0.0)
                    * weights.directions[history.to_bin(Direction::from_pitches(from, to))]
            })
        });
        let initial_weights =
            DirectionHistory::compute_stationary_distribution(&weights.directions);
        Self::apply_constraints(matrices, initial_weights, constraints)
    }

    /// Builds the exact chain: the chain of maximum entropy whose long-run histograms are closest
    /// to `probabilities`, which has a distribution for each view. It ignores the beat.
    ///
    /// Returns `None` if no walk satisfies `constraints`.
    pub fn with_max_entropy(
        probabilities: &[Vec<f64>; 3],
        constraints: WalkConstraints,
    ) -> Option<Self> {
        let MaxEntropyChain { matrix, stationary_distribution, .. } =
            MaxEntropyChain::fit_histograms(
                probabilities,
                constraints.state_pitch_range(),
                constraints.max_interval,
            );
        let initial_weights = std::array::from_fn(|index| {
            let state = matrix.to_state(DirectionHistory(index), constraints.previous_pitch);
            stationary_distribution[state] + f64::EPSILON
        });
        Self::apply_constraints([matrix.clone(), matrix], initial_weights, constraints)
    }

    /// Runs the backward pass of section 6.3.7. Returns `None` if no walk satisfies `constraints`.
    fn apply_constraints(
        mut matrices: [TransitionMatrix; 2],
        mut initial_weights: [f64; DirectionHistory::COUNT],
        constraints: WalkConstraints,
    ) -> Option<Self> {
        for matrix in &mut matrices {
            matrix.restrict_targets(&constraints.pitch_range);
        }
        // Both matrices number their states identically.
        let states = &matrices[0];
        let ones = vec![1.0; states.state_count()];
        let mut success_probabilities = ones.clone();
        let mut backward_messages = Vec::new();
        for step in constraints.steps.iter().rev() {
            for (state, probability) in success_probabilities.iter_mut().enumerate() {
                *probability *= f64::from(step.allowed_pitches.contains(states.to_pitch(state)));
            }
            // Rescaling prevents underflow over a long sequence of clamps.
            let scale = success_probabilities.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let messages: Vec<f64> =
                success_probabilities.iter().map(|probability| probability / scale).collect();
            let matrix = &matrices[usize::from(step.on_beat)];
            for (state, probability) in success_probabilities.iter_mut().enumerate() {
                let mut success_weight = 0.0;
                let mut total_weight = 0.0;
                for group in &matrix.group_transitions(state) {
                    if step.allows_direction(group.direction) {
                        success_weight += matrix.compute_weighted_sum(group, &messages);
                        total_weight += matrix.compute_weighted_sum(group, &ones);
                    }
                }
                *probability = if total_weight > 0.0 { success_weight / total_weight } else { 0.0 };
            }
            backward_messages.push(messages);
        }
        backward_messages.reverse();

        for (history, weight) in DirectionHistory::iter_all().zip(&mut initial_weights) {
            *weight *= success_probabilities[states.to_state(history, constraints.previous_pitch)];
        }
        let is_feasible = initial_weights.iter().any(|&weight| weight > 0.0);
        is_feasible.then_some(Self { matrices, constraints, backward_messages, initial_weights })
    }

    /// Returns the pitch before the first note of every walk.
    pub fn previous_pitch(&self) -> Pitch {
        self.constraints.previous_pitch
    }

    /// Replaces the contents of `pitches` with one walk, sampled from the chain conditioned on its
    /// constraints.
    pub fn sample_walk(&self, pitches: &mut Vec<Pitch>, rng: &mut SeededRng) {
        let mut sample_index = |weights: &[f64]| {
            sample_weighted_index(weights, rng)
                .expect("the backward messages exclude every state with no feasible successor")
        };
        pitches.clear();
        let mut history = DirectionHistory(sample_index(&self.initial_weights));
        let mut previous_pitch = self.constraints.previous_pitch;
        let mut weights = Vec::with_capacity(self.matrices[0].pitch_count);
        for (step, messages) in self.constraints.steps.iter().zip(&self.backward_messages) {
            let matrix = &self.matrices[usize::from(step.on_beat)];
            weights.clear();
            for group in matrix.group_transitions(matrix.to_state(history, previous_pitch)) {
                let mask = f64::from(step.allows_direction(group.direction));
                let terms =
                    matrix.weights[group.weight_indices].iter().zip(&messages[group.target_states]);
                weights.extend(terms.map(|(weight, message)| mask * weight * message));
            }
            let pitch = matrix.lowest_pitch + sample_index(&weights) as Pitch;
            history = history.append_direction(Direction::from_pitches(previous_pitch, pitch));
            pitches.push(pitch);
            previous_pitch = pitch;
        }
    }
}
