//! Native MIDI input and output: JACK on Linux, and the operating system's own API elsewhere.
//!
//! The [`Sequencer`] runs on the driver's real-time thread. It receives events well in advance,
//! timed in beats, and converts beats to seconds only when they are due. The thread that plans the
//! music therefore has no hard deadline, and events that are already queued still follow an
//! external clock.
//!
//! [`MidiPorts`] opens the ports and runs a sequencer on them.

#![warn(missing_docs)]

mod active_notes;
mod clock_follower;
mod config;
mod error;
mod keyboard;
mod loopback;
mod message;
mod port_selection;
mod ports;
mod protocol;
mod sequencer;
mod transport;

cfg_select! {
    target_os = "linux" => {
        #[allow(unsafe_code)]
        mod jack;
        use jack::Driver;
    }
    _ => {
        mod portable;
        use portable::Driver;
    }
}

pub use clock_follower::{ClockFollower, PULSES_PER_QUARTER};
pub use config::{ClockMode, ExternalPort, LocalPort, PortConfig};
pub use error::MidiError;
pub use message::{DRUM_CHANNEL, MidiMessage};
pub use ports::{ConnectionChange, MidiPorts, list_ports};
pub use protocol::{ScheduledAction, SequencerCommand, SequencerEvent, SequencerHandle};
pub use sequencer::{MessageSink, Sequencer};
pub use transport::{StartSettings, StopReason};
