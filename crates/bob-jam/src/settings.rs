//! The configuration of a jam.

use crate::Engine;

/// The settings that every jam requires.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct JamSettings {
    /// The seed of all random choices of the band and BoB.
    pub seed: u64,
    /// The initial tempo, in quarter notes per minute.
    pub tempo: f64,
    /// The number of bars in each turn. A value of 0 is treated as 1.
    pub turn_bars: usize,
    /// The number of bars that the player solos, after any pickup, before trading starts.
    pub warm_up_bars: usize,
    /// The algorithm that generates the answers.
    pub engine: Engine,
}

/// Optional settings for practising a tune. By default the player starts, turns have equal length,
/// the tempo is constant, and the jam continues until it is ended.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PracticeSettings {
    /// Whether BoB takes the first turn. It has no effect in free trading.
    pub bob_first: bool,
    /// Whether turns have no fixed length, and BoB answers whenever the player stops.
    pub free_trading: bool,
    /// The tempo change at the start of each chorus, if any.
    pub tempo_ramp: Option<TempoRamp>,
    /// The number of choruses of trading after which the tune ends, if any.
    pub chorus_count: Option<usize>,
}

/// A tempo change at the start of each chorus, until a target tempo is reached.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TempoRamp {
    /// The size of each change, in quarter notes per minute. It is positive even if the tempo
    /// falls.
    pub step_bpm: f64,
    /// The final tempo, in quarter notes per minute.
    pub target_bpm: f64,
}

impl TempoRamp {
    /// Computes the tempo of the chorus that follows a chorus at `tempo`.
    pub(crate) fn compute_next_tempo(self, tempo: f64) -> f64 {
        tempo + (self.target_bpm - tempo).clamp(-self.step_bpm, self.step_bpm)
    }
}
