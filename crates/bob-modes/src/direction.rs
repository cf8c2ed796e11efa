//! The direction of melodic motion, and the length of the current run in it (section 4.4.6).

use bob_music::Pitch;

/// The number of power iterations for a stationary distribution.
const STATIONARY_ITERATION_COUNT: usize = 64;

/// The sign of a melodic interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Level,
    Down,
}

impl Direction {
    pub(crate) const ALL: [Self; 3] = [Self::Up, Self::Level, Self::Down];

    pub(crate) fn from_pitches(from: Pitch, to: Pitch) -> Self {
        Self::ALL[(from.cmp(&to) as i8 + 1) as usize]
    }
}

/// The last direction and its run length, up to three. The indices 0 to 8 stand for
/// `+ ++ +++ o oo ooo - -- ---`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct DirectionHistory(pub(crate) usize);

impl DirectionHistory {
    pub(crate) const COUNT: usize = 9;

    pub(crate) fn iter_all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// Returns the history of a run of one interval in `direction`.
    pub(crate) fn from_direction(direction: Direction) -> Self {
        Self(3 * direction as usize)
    }

    /// Returns the history after a further interval in `direction`.
    pub(crate) fn append_direction(self, direction: Direction) -> Self {
        let new_run = Self::from_direction(direction).0;
        let continues_run = self.0 / 3 == direction as usize;
        Self(if continues_run { (self.0 + 1).min(new_run + 2) } else { new_run })
    }

    /// Returns the bin of the direction histogram that counts `direction` after this history.
    pub(crate) fn to_bin(self, direction: Direction) -> usize {
        3 * self.0 + direction as usize
    }

    /// Returns the long-run probability of each history, given a weight for each direction bin.
    pub(crate) fn compute_stationary_distribution(bin_weights: &[f64]) -> [f64; Self::COUNT] {
        let mut distribution = [1.0 / Self::COUNT as f64; Self::COUNT];
        for _ in 0..STATIONARY_ITERATION_COUNT {
            // Keeping half of the mass in place damps the oscillation of a line that always turns.
            let mut next = distribution.map(|probability| probability / 2.0);
            for history in Self::iter_all() {
                let weights =
                    Direction::ALL.map(|direction| bin_weights[history.to_bin(direction)]);
                let scale = distribution[history.0] / 2.0 / weights.iter().sum::<f64>();
                for direction in Direction::ALL {
                    next[history.append_direction(direction).0] +=
                        scale * weights[direction as usize];
                }
            }
            distribution = next;
        }
        distribution
    }
}
