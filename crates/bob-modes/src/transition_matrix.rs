//! The transition weights of a chain over pitch and direction history (section 6.3.4).

use std::ops::{Range, RangeInclusive};

use bob_music::Pitch;

use crate::direction::{Direction, DirectionHistory};

/// A weight for each state and next pitch. The next pitch determines the next history.
///
/// A state's index is `history * pitch_count + (pitch - lowest_pitch)`.
#[derive(Debug, Clone)]
pub(crate) struct TransitionMatrix {
    pub(crate) lowest_pitch: Pitch,
    pub(crate) pitch_count: usize,
    /// One row for each state, with a weight for each next pitch.
    pub(crate) weights: Vec<f64>,
}

/// The transitions from one state that have the same direction. Their target states are
/// consecutive.
pub(crate) struct TransitionGroup {
    pub(crate) direction: Direction,
    /// The indices into [`TransitionMatrix::weights`].
    pub(crate) weight_indices: Range<usize>,
    pub(crate) target_states: Range<usize>,
}

impl TransitionMatrix {
    /// Tabulates `compute_weight(history, from, to)` for every pair of pitches in `pitch_range`.
    pub(crate) fn new(
        pitch_range: RangeInclusive<Pitch>,
        compute_weight: impl Fn(DirectionHistory, Pitch, Pitch) -> f64,
    ) -> Self {
        let pitch_count = pitch_range.len();
        let mut weights = Vec::with_capacity(DirectionHistory::COUNT * pitch_count * pitch_count);
        for history in DirectionHistory::iter_all() {
            for from in pitch_range.clone() {
                weights.extend(pitch_range.clone().map(|to| compute_weight(history, from, to)));
            }
        }
        Self { lowest_pitch: *pitch_range.start(), pitch_count, weights }
    }

    pub(crate) fn state_count(&self) -> usize {
        DirectionHistory::COUNT * self.pitch_count
    }

    pub(crate) fn to_state(&self, history: DirectionHistory, pitch: Pitch) -> usize {
        history.0 * self.pitch_count + usize::from(pitch - self.lowest_pitch)
    }

    pub(crate) fn to_pitch(&self, state: usize) -> Pitch {
        self.lowest_pitch + (state % self.pitch_count) as Pitch
    }

    pub(crate) fn to_history(&self, state: usize) -> DirectionHistory {
        DirectionHistory(state / self.pitch_count)
    }

    /// Sets the weight of every transition to a pitch outside `pitch_range` to zero.
    pub(crate) fn restrict_targets(&mut self, pitch_range: &RangeInclusive<Pitch>) {
        for row in self.weights.chunks_mut(self.pitch_count) {
            for (weight, pitch) in row.iter_mut().zip(self.lowest_pitch..) {
                if !pitch_range.contains(&pitch) {
                    *weight = 0.0;
                }
            }
        }
    }

    /// Returns the transitions from `state` that go down, stay level and go up, in order of pitch.
    pub(crate) fn group_transitions(&self, state: usize) -> [TransitionGroup; 3] {
        let history = self.to_history(state);
        let pitch_index = state % self.pitch_count;
        let row_start = state * self.pitch_count;
        let build_group = |direction, start: usize, end: usize| {
            let first_state = history.append_direction(direction).0 * self.pitch_count;
            TransitionGroup {
                direction,
                weight_indices: row_start + start..row_start + end,
                target_states: first_state + start..first_state + end,
            }
        };
        [
            build_group(Direction::Down, 0, pitch_index),
            build_group(Direction::Level, pitch_index, pitch_index + 1),
            build_group(Direction::Up, pitch_index + 1, self.pitch_count),
        ]
    }

    /// Returns the sum over `group` of each transition's weight times its target's entry in
    /// `state_values`.
    pub(crate) fn compute_weighted_sum(
        &self,
        group: &TransitionGroup,
        state_values: &[f64],
    ) -> f64 {
        let weights = self.weights[group.weight_indices.clone()].iter();
        weights
            .zip(&state_values[group.target_states.clone()])
            .map(|(weight, value)| weight * value)
            .sum()
    }
}
