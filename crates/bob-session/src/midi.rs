//! The inputs and outputs of a jam on MIDI ports. Beats are quarter notes from the first bar.

use std::path::PathBuf;

use bob_music::{ChorusTiming, KeyEvent, PlayedBeats, Role, Seconds};

/// An event from a MIDI driver, whose sequencer is the jam's clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MidiInput {
    /// Starts a jam on the configured tune. It must be the connection's first input.
    Start {
        /// The position of an external clock, in beats from the start of a chorus. If it is
        /// `None`, the jam starts with a count-in.
        song_position: Option<PlayedBeats>,
    },
    /// The musician pressed or released a key.
    Key {
        /// The event, timed at the beat at which it arrived.
        event: KeyEvent,
        /// The round-trip latency of the ports, by which the event is moved earlier.
        latency_seconds: Seconds,
    },
    /// The musician pressed or released the sustain pedal.
    Pedal {
        /// The beat at which the event arrived.
        beat: PlayedBeats,
        /// Whether the pedal is now down.
        is_down: bool,
        /// The round-trip latency of the ports, by which the event is moved earlier.
        latency_seconds: Seconds,
    },
    /// Reports the sequencer's position.
    Position {
        /// The current beat.
        beat: PlayedBeats,
        /// The measured tempo of an external clock, in quarter notes per minute.
        clock_tempo_bpm: Option<f64>,
    },
    /// Advances the jam to the last reported position. Send it after each batch of events.
    Advance,
    /// Ends the tune after the current chorus.
    RequestEnding,
    /// Stops the jam. [`MidiOutput::Stopped`] follows when all saving has finished.
    Stop,
}

/// An event for a MIDI driver.
#[derive(Debug, Clone, PartialEq)]
pub enum MidiOutput {
    /// The sequencer should start. The first notes have already been scheduled.
    Start {
        /// The beat to start from, which is negative in a count-in.
        start_beat: PlayedBeats,
        /// The initial tempo, in quarter notes per minute.
        tempo_bpm: f64,
        /// The start of the first chorus, and the length of each.
        chorus_timing: ChorusTiming,
    },
    /// Schedules a key event.
    Key {
        /// The part that plays it.
        role: Role,
        /// The event. Its velocity has been scaled by the role's level.
        event: KeyEvent,
    },
    /// Schedules a tempo change.
    Tempo {
        /// The beat of the change.
        beat: PlayedBeats,
        /// The new tempo, in quarter notes per minute.
        tempo_bpm: f64,
    },
    /// Schedules the end of the tune.
    End {
        /// The beat of the end, which no key event follows.
        beat: PlayedBeats,
    },
    /// A turn is about to start.
    TurnStarting(TurnAnnouncement),
    /// The warm-up had too few notes to train on, so it repeats.
    WarmUpExtended {
        /// The number of bars with two or more notes that training requires.
        required_bars: usize,
    },
    /// A player model has been trained from the warm-up.
    PlayerTrained,
    /// The jam has stopped, and all saving has finished.
    Stopped(SaveOutcome),
}

/// The kind and the remaining length of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TurnAnnouncement {
    /// The bars before the first chorus.
    Pickup,
    /// The warm-up.
    WarmUp {
        /// The length of the warm-up.
        bar_count: usize,
    },
    /// The musician's turn.
    Player {
        /// The length of the turn, or `None` in free trading.
        bar_count: Option<usize>,
    },
    /// BoB's turn.
    Bob {
        /// The length of the turn.
        bar_count: usize,
    },
}

/// The result of saving a take.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SaveOutcome {
    /// The musician played no notes, so there is no take.
    Empty,
    /// The take was written to this path.
    Saved(PathBuf),
    /// Writing the take failed. Holds the encoded MIDI bytes, so that the client can store them
    /// elsewhere.
    Unsaved(Vec<u8>),
}
