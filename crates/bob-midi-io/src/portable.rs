//! The driver for the operating system's MIDI API, through `midir`.
//!
//! `midir` cannot schedule output, so a dedicated thread polls the sequencer and sends each message
//! when it is due.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use bob_music::Seconds;
use midir::{Ignore, MidiIO, MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection};

use crate::config::{CLIENT_NAME, ExternalPort, LocalPort};
use crate::error::MidiError;
use crate::message::MidiMessage;
use crate::sequencer::Sequencer;

/// The time for which the sequencer's thread sleeps when it is idle.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// The open output connections, indexed by [`LocalPort`].
type OutputConnections = [Option<MidiOutputConnection>; LocalPort::COUNT];

/// A message to the sequencer's thread.
enum ThreadMessage {
    /// Bytes arrived at an input.
    Input { port: LocalPort, arrival_time: Instant, bytes: Vec<u8> },
    /// Replaces an output's connection, or closes it if `connection` is `None`.
    SetOutput { port: LocalPort, connection: Option<MidiOutputConnection> },
}

/// A set of `midir` connections, and the channel to the sequencer's thread.
pub(crate) struct Driver {
    /// These two clients only list ports, because making a connection consumes a client.
    input_lister: MidiInput,
    output_lister: MidiOutput,
    sender: Sender<ThreadMessage>,
    /// `None` once the sequencer's thread has taken it.
    receiver: Option<Receiver<ThreadMessage>>,
    /// Indexed by [`LocalPort`].
    input_connections: [Option<MidiInputConnection<()>>; LocalPort::COUNT],
    /// The name of the external port that each local port is connected to.
    connected_names: [Option<String>; LocalPort::COUNT],
}

impl Driver {
    pub(crate) fn open() -> Result<Self, MidiError> {
        let (sender, receiver) = channel();
        Ok(Self {
            input_lister: create_input_client()?,
            output_lister: create_output_client()?,
            sender,
            receiver: Some(receiver),
            input_connections: Default::default(),
            connected_names: Default::default(),
        })
    }

    /// Creates a port for other programs to connect to if `is_virtual` is set. Any other port is
    /// created when it is connected.
    pub(crate) fn register_port(
        &mut self,
        port: LocalPort,
        is_virtual: bool,
    ) -> Result<(), MidiError> {
        if is_virtual { self.create_virtual_port(port) } else { Ok(()) }
    }

    #[cfg(unix)]
    fn create_virtual_port(&mut self, port: LocalPort) -> Result<(), MidiError> {
        use midir::os::unix::{VirtualInput, VirtualOutput};

        let name = self.get_port_name(port);
        let create_error = || MidiError::OperationFailed(format!("create the port \"{name}\""));
        if port.is_input() {
            let result =
                create_input_client()?.create_virtual(&name, self.create_input_callback(port), ());
            self.input_connections[port as usize] = Some(result.map_err(|_| create_error())?);
        } else {
            let result = create_output_client()?.create_virtual(&name);
            self.set_output(port, Some(result.map_err(|_| create_error())?));
        }
        Ok(())
    }

    #[cfg(not(unix))]
    fn create_virtual_port(&mut self, port: LocalPort) -> Result<(), MidiError> {
        Err(MidiError::PortNameRequired(port))
    }

    /// Moves `sequencer` to a new thread. Call it once, after registering the ports.
    pub(crate) fn start_sequencer(&mut self, sequencer: Sequencer) -> Result<(), MidiError> {
        if let Some(receiver) = self.receiver.take() {
            std::thread::spawn(move || run_sequencer(sequencer, &receiver));
        }
        Ok(())
    }

    /// Always succeeds, because this driver has no server.
    pub(crate) fn check_server(&self) -> Result<(), MidiError> {
        Ok(())
    }

    /// Returns the ports of other programs and devices that `port` could be connected to.
    pub(crate) fn list_external_ports(&self, port: LocalPort) -> Vec<ExternalPort> {
        let names = if port.is_input() {
            list_port_names(&self.input_lister)
        } else {
            list_port_names(&self.output_lister)
        };
        let own_names = [LocalPort::In, LocalPort::Out].map(|port| self.get_port_name(port));
        names
            .into_iter()
            .filter(|name| !own_names.contains(name))
            .map(|name| ExternalPort { name, aliases: Vec::new() })
            .collect()
    }

    /// Connects `port` to the port `external_name`, replacing any earlier connection.
    pub(crate) fn connect_port(
        &mut self,
        port: LocalPort,
        external_name: &str,
    ) -> Result<(), MidiError> {
        let create_error = || {
            MidiError::OperationFailed(format!(
                "open the port \"{external_name}\"; another program may be using it"
            ))
        };
        if port.is_input() {
            let client = create_input_client()?;
            let external = find_port(&client, external_name).ok_or_else(create_error)?;
            let result =
                client.connect(&external, port.name(), self.create_input_callback(port), ());
            self.input_connections[port as usize] = Some(result.map_err(|_| create_error())?);
        } else {
            let client = create_output_client()?;
            let external = find_port(&client, external_name).ok_or_else(create_error)?;
            let result = client.connect(&external, port.name());
            self.set_output(port, Some(result.map_err(|_| create_error())?));
        }
        self.connected_names[port as usize] = Some(external_name.to_owned());
        Ok(())
    }

    /// Returns the name of the port that `port` is connected to, if any. A connection whose
    /// external port has disappeared is closed, so that it can be reopened.
    pub(crate) fn list_connections(&mut self, port: LocalPort) -> Vec<String> {
        let available = self.list_external_ports(port);
        let is_missing =
            |name: &mut String| available.iter().all(|external| external.name != *name);
        if self.connected_names[port as usize].take_if(is_missing).is_some() {
            self.input_connections[port as usize] = None;
            self.set_output(port, None);
        }
        self.connected_names[port as usize].as_slice().to_vec()
    }

    pub(crate) fn get_port_name(&self, port: LocalPort) -> String {
        format!("{CLIENT_NAME} {}", port.name())
    }

    /// Returns zero, because the operating system does not report latency.
    pub(crate) fn round_trip_seconds(&self) -> Seconds {
        Seconds::ZERO
    }

    /// Returns a `midir` callback that forwards the input of `port` to the sequencer's thread.
    fn create_input_callback(
        &self,
        port: LocalPort,
    ) -> impl FnMut(u64, &[u8], &mut ()) + Send + use<> {
        let sender = self.sender.clone();
        move |_, bytes, ()| {
            let message =
                ThreadMessage::Input { port, arrival_time: Instant::now(), bytes: bytes.to_vec() };
            // Sending fails only if the thread has ended, and then the input is not needed.
            let _ = sender.send(message);
        }
    }

    fn set_output(&self, port: LocalPort, connection: Option<MidiOutputConnection>) {
        // Sending fails only if the thread has ended, and then the connection is not needed.
        let _ = self.sender.send(ThreadMessage::SetOutput { port, connection });
    }
}

/// Runs `sequencer` until the driver is dropped.
fn run_sequencer(mut sequencer: Sequencer, receiver: &Receiver<ThreadMessage>) {
    let mut outputs = OutputConnections::default();
    let start_time = Instant::now();
    let to_seconds = |time: Instant| Seconds::from(time.duration_since(start_time));
    loop {
        match receiver.try_recv() {
            Ok(ThreadMessage::SetOutput { port, connection }) => {
                outputs[port as usize] = connection
            }
            Ok(ThreadMessage::Input { port, arrival_time, bytes }) => {
                let mut sink = create_sink(&mut outputs);
                sequencer.process_input(port, to_seconds(arrival_time), &bytes, &mut sink);
            }
            Err(TryRecvError::Empty) => {
                let now = to_seconds(Instant::now());
                let mut sink = create_sink(&mut outputs);
                sequencer.process_commands(now, &mut sink);
                sequencer.play_until(now, &mut sink);
                std::thread::sleep(POLL_INTERVAL);
            }
            Err(TryRecvError::Disconnected) => return,
        }
    }
}

/// Returns a sink that sends each message to `outputs` immediately.
fn create_sink(outputs: &mut OutputConnections) -> impl FnMut(LocalPort, Seconds, MidiMessage) {
    |port, _, message| {
        if let Some(output) = &mut outputs[port as usize] {
            // A failure is ignored here, because `list_connections` detects a missing device.
            let _ = message.with_bytes(|bytes| output.send(bytes));
        }
    }
}

fn create_input_client() -> Result<MidiInput, MidiError> {
    let mut client = MidiInput::new(CLIENT_NAME)
        .map_err(|error| MidiError::OperationFailed(format!("initialise MIDI input: {error}")))?;
    client.ignore(Ignore::SysexAndActiveSense);
    Ok(client)
}

fn create_output_client() -> Result<MidiOutput, MidiError> {
    MidiOutput::new(CLIENT_NAME)
        .map_err(|error| MidiError::OperationFailed(format!("initialise MIDI output: {error}")))
}

fn list_port_names(client: &impl MidiIO) -> Vec<String> {
    client.ports().iter().filter_map(|port| client.port_name(port).ok()).collect()
}

/// Returns the port of `client` whose name is exactly `name`, or `None` if there is none.
fn find_port<Client: MidiIO>(client: &Client, name: &str) -> Option<Client::Port> {
    client
        .ports()
        .into_iter()
        .find(|port| client.port_name(port).is_ok_and(|actual| actual == name))
}
