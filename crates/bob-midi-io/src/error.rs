//! Errors from opening and connecting MIDI ports.

use crate::config::{ExternalPort, LocalPort};

/// A failure of the MIDI system, or a port name that does not identify one port.
#[derive(Debug, thiserror::Error)]
pub enum MidiError {
    /// JACK's shared library is missing, or lacks a required function.
    #[error(
        "MIDI ports need JACK, and its library (libjack.so.0) cannot be loaded; install \
         pipewire-jack or jackd2"
    )]
    LibraryNotFound,
    /// No JACK server accepted the connection.
    #[error("no JACK server is running; start one, or under PipeWire run `pw-jack bob`")]
    ServerNotRunning,
    /// The JACK server shut down while the ports were open.
    #[error("the JACK server has stopped")]
    ServerStopped,
    /// An operation failed. The text describes it, and completes the phrase "failed to".
    #[error("the MIDI system failed to {0}")]
    OperationFailed(String),
    /// The platform has no virtual ports, so this local port needs an external port to connect to.
    #[error(
        "this system does not support virtual MIDI ports; specify the name of a MIDI {}",
        .0.direction_name()
    )]
    PortNameRequired(LocalPort),
    /// No external port matches the requested name.
    #[error(
        "no MIDI {} has \"{name}\" in its name. {}",
        .local_port.direction_name(),
        format_choices(.ports)
    )]
    PortNotFound {
        /// The port that was to be connected.
        local_port: LocalPort,
        /// The requested name.
        name: String,
        /// All ports that `local_port` could be connected to.
        ports: Vec<ExternalPort>,
    },
    /// More than one external port matches the requested name.
    #[error(
        "several MIDI {}s have \"{name}\" in their names. {}",
        .local_port.direction_name(),
        format_choices(.ports)
    )]
    AmbiguousPortName {
        /// The port that was to be connected.
        local_port: LocalPort,
        /// The requested name.
        name: String,
        /// The ports that match `name`.
        ports: Vec<ExternalPort>,
    },
}

/// Formats `ports` as an indented list, one to a line.
fn format_choices(ports: &[ExternalPort]) -> String {
    if ports.is_empty() {
        return "No ports are available.".to_owned();
    }
    let lines: Vec<_> = ports.iter().map(ExternalPort::to_string).collect();
    format!("Choose from:\n  {}", lines.join("\n  "))
}
