//! The commands and events that pass between the sequencer and the thread that plans the music.
//!
//! Beats are quarter notes from the start of the jam's first bar.

use bob_music::PlayedBeats;
use rtrb::{Consumer, Producer};

use crate::message::MidiMessage;
use crate::transport::{StartSettings, StopReason};

/// A request to the sequencer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SequencerCommand {
    /// Queues an action for this beat. It is dropped if the queue is full.
    Schedule(PlayedBeats, ScheduledAction),
    /// Sends a message to the output immediately.
    SendNow(MidiMessage),
    /// Starts playing the queue: immediately, or when a followed clock reaches the start position.
    Start(StartSettings),
    /// Stops playing, releases the jam's notes and clears the queue.
    Stop,
    /// Releases the player's keys and pedals, as when the keyboard has been disconnected.
    ReleaseKeyboard,
    /// Requests a [`SequencerEvent::Flushed`] once all earlier commands have been processed.
    Flush,
}

/// An action that takes place at a beat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ScheduledAction {
    /// Sends a message to the output.
    Send(MidiMessage),
    /// Changes the tempo, in quarter notes per minute. It is ignored while following a clock.
    SetTempo(f64),
    /// Stops the jam with [`StopReason::Finished`].
    End,
}

/// A notification from the sequencer. Those with a `beat` are sent only while a jam is playing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SequencerEvent {
    /// The player pressed or released a key.
    Key {
        /// The position at which the message arrived.
        beat: PlayedBeats,
        /// The MIDI note number.
        pitch: u8,
        /// The attack velocity, or 0 for a release.
        velocity: u8,
    },
    /// The player moved the sustain pedal.
    Sustain {
        /// The position at which the message arrived.
        beat: PlayedBeats,
        /// Whether the pedal is now down.
        is_down: bool,
    },
    /// The soft or sostenuto pedal went down.
    SwitchPedal,
    /// The current position, which is reported every few milliseconds.
    Position {
        /// The position of the jam.
        beat: PlayedBeats,
        /// The external clock's tempo in quarter notes per minute, or `None` until it is known.
        clock_tempo: Option<f64>,
    },
    /// The jam has stopped.
    Ended(StopReason),
    /// The reply to [`SequencerCommand::Flush`].
    Flushed,
}

/// The planning thread's end of the lock-free queues to and from a [`Sequencer`](crate::Sequencer).
pub struct SequencerHandle {
    pub(crate) commands: Producer<SequencerCommand>,
    pub(crate) events: Consumer<SequencerEvent>,
}

impl SequencerHandle {
    /// Queues `command`. Returns `false` if the queue is full, which happens only if the sequencer
    /// is not running.
    pub fn send_command(&mut self, command: SequencerCommand) -> bool {
        self.commands.push(command).is_ok()
    }

    /// Returns the next event, or `None` if there is none.
    pub fn poll_event(&mut self) -> Option<SequencerEvent> {
        self.events.pop().ok()
    }
}
