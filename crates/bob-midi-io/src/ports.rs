//! A running sequencer, and the maintenance of its connections.

use std::time::{Duration, Instant};

use bob_music::Seconds;

use crate::Driver;
use crate::config::{ExternalPort, LocalPort, PortConfig};
use crate::error::MidiError;
use crate::message::controller::{ALL_NOTES_OFF, SUSTAIN};
use crate::message::{CHANNEL_COUNT, MidiMessage};
use crate::port_selection::select_port;
use crate::protocol::{SequencerCommand, SequencerEvent, SequencerHandle};
use crate::sequencer::Sequencer;

/// A sequencer that does not acknowledge a flush within this time is assumed to have stopped.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);
const FLUSH_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A change in the connections of a local port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ConnectionChange {
    /// The external port with this name is now connected.
    Connected(LocalPort, String),
    /// The external port with this name is no longer connected.
    Disconnected(LocalPort, String),
}

/// The external port that a local port should stay connected to.
struct ConnectionTarget {
    /// The name, or part of one, that the user gave.
    requested_name: String,
    /// The full name that `requested_name` last matched.
    resolved_name: String,
}

/// The connection state of one local port.
struct PortMonitor {
    port: LocalPort,
    /// `None` if the port is left for other programs to connect to.
    target: Option<ConnectionTarget>,
    /// The names of the connected ports at the last refresh.
    connected_names: Vec<String>,
}

/// Open MIDI ports with a running [`Sequencer`]. Dropping it releases every note.
pub struct MidiPorts {
    driver: Driver,
    handle: SequencerHandle,
    monitors: Vec<PortMonitor>,
    /// The program of each channel that is in use.
    programs: [Option<u8>; CHANNEL_COUNT],
}

/// Returns the external ports that BoB's input could be connected to, and those for its output.
///
/// # Errors
/// Fails if the MIDI system is unavailable.
pub fn list_ports() -> Result<[Vec<ExternalPort>; 2], MidiError> {
    let driver = Driver::open()?;
    Ok([LocalPort::In, LocalPort::Out].map(|port| driver.list_external_ports(port)))
}

impl MidiPorts {
    /// Creates and connects the ports of `config`, and starts the sequencer.
    ///
    /// # Errors
    /// Fails if the MIDI system is unavailable or rejects an operation, or if a name in `config`
    /// does not match exactly one port.
    pub fn open(config: &PortConfig) -> Result<Self, MidiError> {
        let mut driver = Driver::open()?;
        let mut monitors = Vec::new();
        for (port, requested_name) in config.list_local_ports() {
            let mut target = None;
            if let Some(requested_name) = requested_name {
                let selected =
                    select_port(port, &requested_name, driver.list_external_ports(port))?;
                target = Some(ConnectionTarget { requested_name, resolved_name: selected.name });
            }
            driver.register_port(port, target.is_none())?;
            monitors.push(PortMonitor { port, target, connected_names: Vec::new() });
        }
        let (sequencer, handle) = Sequencer::new(config);
        driver.start_sequencer(sequencer)?;
        for monitor in &monitors {
            if let Some(target) = &monitor.target {
                driver.connect_port(monitor.port, &target.resolved_name)?;
            }
        }
        Ok(Self { driver, handle, monitors, programs: [None; _] })
    }

    /// Returns the name under which other programs see `port`.
    pub fn port_name(&self, port: LocalPort) -> String {
        self.driver.get_port_name(port)
    }

    /// Queues `command` for the sequencer, without blocking.
    pub fn send_command(&mut self, command: SequencerCommand) {
        // The queue is full only if the driver has stopped, which `refresh_connections` reports.
        self.handle.send_command(command);
    }

    /// Returns the sequencer's next event, or `None` if there is none.
    pub fn poll_event(&mut self) -> Option<SequencerEvent> {
        self.handle.poll_event()
    }

    /// Blocks until the sequencer has processed every earlier command, and returns its events up to
    /// then. It gives up if the driver stops, or after five seconds.
    pub fn flush_commands(&mut self) -> Vec<SequencerEvent> {
        self.send_command(SequencerCommand::Flush);
        let start_time = Instant::now();
        let mut events = Vec::new();
        loop {
            match self.poll_event() {
                Some(SequencerEvent::Flushed) => return events,
                Some(event) => events.push(event),
                None if self.driver.check_server().is_err()
                    || start_time.elapsed() > FLUSH_TIMEOUT =>
                {
                    return events;
                }
                None => std::thread::sleep(FLUSH_POLL_INTERVAL),
            }
        }
    }

    /// Sets the program of `channel` now, and on every device that is connected later.
    pub fn set_program(&mut self, channel: u8, program: u8) {
        if self.programs[usize::from(channel)].replace(program) != Some(program) {
            self.send_message(MidiMessage::ProgramChange { channel, program });
        }
    }

    /// Returns the time from sending a note to receiving a key that is pressed when that note is
    /// heard.
    pub fn round_trip_seconds(&self) -> Seconds {
        self.driver.round_trip_seconds()
    }

    /// Returns the connection changes since the last call, and reconnects the requested ports. Call
    /// it a few times a second.
    ///
    /// # Errors
    /// Fails if the JACK server has stopped.
    pub fn refresh_connections(&mut self) -> Result<Vec<ConnectionChange>, MidiError> {
        self.driver.check_server()?;
        let changes: Vec<_> = self
            .monitors
            .iter_mut()
            .flat_map(|monitor| monitor.poll_changes(&mut self.driver))
            .collect();
        for change in &changes {
            match change {
                ConnectionChange::Disconnected(LocalPort::In, _) => {
                    self.send_command(SequencerCommand::ReleaseKeyboard);
                }
                ConnectionChange::Connected(LocalPort::Out, _) => self.reset_output_device(),
                _ => {}
            }
        }
        Ok(changes)
    }

    /// Silences each channel in use and resends its program. A reconnected synthesiser may still be
    /// holding notes, or may have lost its programs.
    fn reset_output_device(&mut self) {
        for (channel, program) in (0..).zip(self.programs) {
            let Some(program) = program else { continue };
            for controller in [SUSTAIN, ALL_NOTES_OFF] {
                self.send_message(MidiMessage::ControlChange { channel, controller, value: 0 });
            }
            self.send_message(MidiMessage::ProgramChange { channel, program });
        }
    }

    fn send_message(&mut self, message: MidiMessage) {
        self.send_command(SequencerCommand::SendNow(message));
    }
}

impl PortMonitor {
    /// Returns the changes since the last call, and tries to reconnect a missing target. A
    /// successful reconnection is reported by the next call.
    fn poll_changes(&mut self, driver: &mut Driver) -> Vec<ConnectionChange> {
        let port = self.port;
        let current_names = driver.list_connections(port);
        if let Some(target) = &mut self.target
            && !current_names.contains(&target.resolved_name)
        {
            target.try_reconnect(port, driver);
        }
        let disconnections = self
            .connected_names
            .iter()
            .filter(|name| !current_names.contains(name))
            .map(|name| ConnectionChange::Disconnected(port, name.clone()));
        let connections = current_names
            .iter()
            .filter(|name| !self.connected_names.contains(name))
            .map(|name| ConnectionChange::Connected(port, name.clone()));
        let changes = disconnections.chain(connections).collect();
        self.connected_names = current_names;
        changes
    }
}

impl ConnectionTarget {
    /// Connects `port` to the previously resolved port if it exists. Otherwise any unique match is
    /// used, because a device can return under a different number.
    fn try_reconnect(&mut self, port: LocalPort, driver: &mut Driver) {
        let available = driver.list_external_ports(port);
        let previous = available
            .iter()
            .filter(|external| external.name == self.resolved_name)
            .cloned()
            .collect();
        let selection = select_port(port, &self.requested_name, previous)
            .or_else(|_| select_port(port, &self.requested_name, available));
        if let Ok(external) = selection
            && driver.connect_port(port, &external.name).is_ok()
        {
            self.resolved_name = external.name;
        }
    }
}

impl Drop for MidiPorts {
    fn drop(&mut self) {
        self.send_command(SequencerCommand::Stop);
        self.send_command(SequencerCommand::ReleaseKeyboard);
        // A program that also feeds BoB's input reads the releases one cycle late, so flush twice.
        self.flush_commands();
        self.flush_commands();
    }
}
