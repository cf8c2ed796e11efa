//! The jam's position, tempo and random streams.
//!
//! A jam advances in *steps* of a quarter note. Each step runs [`LOOKAHEAD_SECONDS`] before its
//! start time and emits the key events of that beat. It reads only the player's notes from before
//! its *horizon*, which is a fixed time before the step. The music therefore depends on the seed
//! and the player's notes, and not on when or how often the caller advances the jam.

use bob_music::{Bar, Beats, PlayedBeats, Seconds, SeededRng, TempoMap, create_rng};

/// Every key event is emitted at least this many seconds before its time.
pub const LOOKAHEAD_SECONDS: Seconds = Seconds(0.2);
/// The time allowed for a player's note to reach the jam before a step reads it.
const INPUT_LATENCY_SECONDS: Seconds = Seconds(0.08);
/// The number of stream ids that are reserved for each bar.
const STREAMS_PER_BAR: u64 = 4;

/// A consumer of random numbers. Each has an independent stream in every bar.
#[derive(Clone, Copy)]
pub(crate) enum RngStream {
    Band,
    /// The phrasing of a written solo that is replayed as the player's part.
    Replay,
    Answer,
}

/// The position of the next step, and the tempos up to it.
#[derive(Debug, Clone)]
pub(crate) struct StepClock {
    bar_index: usize,
    step_start: Beats,
    tempo: f64,
    tempo_map: TempoMap,
}

impl StepClock {
    /// Creates a clock at the start of the first bar.
    pub(crate) fn new(tempo: f64) -> Self {
        Self {
            bar_index: 0,
            step_start: Beats::ZERO,
            tempo,
            tempo_map: TempoMap::from_tempo(tempo),
        }
    }

    /// Returns the index of the bar that contains the next step.
    pub(crate) fn bar_index(&self) -> usize {
        self.bar_index
    }

    /// Returns the start time of the next step.
    pub(crate) fn step_start(&self) -> Beats {
        self.step_start
    }

    /// Returns the tempo of the next step, in quarter notes per minute.
    pub(crate) fn tempo(&self) -> f64 {
        self.tempo
    }

    /// Returns all tempos up to and including that of the next step.
    pub(crate) fn tempo_map(&self) -> &TempoMap {
        &self.tempo_map
    }

    /// Sets the tempo from the next step on.
    pub(crate) fn set_tempo(&mut self, tempo: f64) {
        let changes = self.tempo_map.iter_changes().chain([(self.step_start.to_played(), tempo)]);
        self.tempo_map = TempoMap::new(changes.collect());
        self.tempo = tempo;
    }

    /// Computes the end of the next step, which is in `bar`. A step never crosses a bar line.
    pub(crate) fn compute_step_end(&self, bar: &Bar) -> Beats {
        (self.step_start + Beats::QUARTER).min(bar.end())
    }

    /// Moves past the next step, which is in `bar`.
    pub(crate) fn advance_step(&mut self, bar: &Bar) {
        self.step_start = self.compute_step_end(bar);
        if self.step_start == bar.end() {
            self.bar_index += 1;
        }
    }

    /// Computes the time before which the next step may read the player's notes.
    pub(crate) fn compute_horizon(&self) -> PlayedBeats {
        self.step_start.to_played()
            - self.seconds_to_beats(LOOKAHEAD_SECONDS + INPUT_LATENCY_SECONDS)
    }

    /// Converts a duration of `seconds` to quarter notes at the current tempo.
    pub(crate) fn seconds_to_beats(&self, seconds: Seconds) -> PlayedBeats {
        TempoMap::from_tempo(self.tempo).seconds_to_beats(seconds)
    }

    /// Creates the generator of `stream` for the current bar. Every step of a bar gets the same
    /// sequence.
    pub(crate) fn create_bar_rng(&self, seed: u64, stream: RngStream) -> SeededRng {
        create_rng(seed, STREAMS_PER_BAR * self.bar_index as u64 + stream as u64)
    }
}
