//! Descriptions of ports, and the configuration of their connections.

use std::fmt;

/// The client name that a patchbay shows for BoB.
pub(crate) const CLIENT_NAME: &str = "BoB";

/// The use of MIDI clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClockMode {
    /// Uses BoB's own tempo, and sends no clock.
    #[default]
    Internal,
    /// Uses BoB's own tempo, and sends it as a clock.
    Send,
    /// Follows another program's clock.
    Follow,
}

/// One of BoB's own ports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LocalPort {
    /// The input for the player's keyboard.
    In,
    /// The output for the band and the answers.
    Out,
    /// A separate input for a followed clock.
    ClockIn,
    /// A separate output for a sent clock.
    ClockOut,
}

impl LocalPort {
    /// The number of variants, for arrays that are indexed by port.
    pub(crate) const COUNT: usize = 4;

    /// Returns the port's name, without the client name.
    pub fn name(self) -> &'static str {
        match self {
            Self::In => "in",
            Self::Out => "out",
            Self::ClockIn => "clock-in",
            Self::ClockOut => "clock-out",
        }
    }

    /// Returns whether BoB receives on this port.
    pub fn is_input(self) -> bool {
        matches!(self, Self::In | Self::ClockIn)
    }

    /// Returns `"input"` or `"output"`.
    pub fn direction_name(self) -> &'static str {
        if self.is_input() { "input" } else { "output" }
    }
}

/// The connections to make. Each name may be any part of an external port's name or alias.
#[derive(Debug, Clone, Default)]
pub struct PortConfig {
    /// The port to connect the input to, or `None` to leave it for other programs to connect.
    pub input_name: Option<String>,
    /// The port to connect the output to, or `None` to leave it for other programs to connect.
    pub output_name: Option<String>,
    /// Whether to send or follow a clock.
    pub clock_mode: ClockMode,
    /// A separate port for the clock, or `None` to share the input or the output.
    pub clock_port_name: Option<String>,
    /// Whether the player's keys are forwarded to the output.
    pub thru: bool,
}

impl PortConfig {
    /// Returns the local port that carries the clock.
    pub(crate) fn clock_port(&self) -> LocalPort {
        match (self.clock_mode, &self.clock_port_name) {
            (ClockMode::Follow, None) => LocalPort::In,
            (ClockMode::Follow, Some(_)) => LocalPort::ClockIn,
            (_, None) => LocalPort::Out,
            (_, Some(_)) => LocalPort::ClockOut,
        }
    }

    /// Returns each local port to create, with the name to connect it to, if any.
    pub(crate) fn list_local_ports(&self) -> Vec<(LocalPort, Option<String>)> {
        let mut ports = vec![
            (LocalPort::In, self.input_name.clone()),
            (LocalPort::Out, self.output_name.clone()),
        ];
        if self.clock_port_name.is_some() {
            ports.push((self.clock_port(), self.clock_port_name.clone()));
        }
        ports
    }
}

/// A port of a device or of another program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExternalPort {
    /// The port's full name.
    pub name: String,
    /// Other names for the port. JACK numbers its hardware ports, and gives the device's name only
    /// here.
    pub aliases: Vec<String>,
}

/// Formats the name and its aliases, separated by ` = `.
impl fmt::Display for ExternalPort {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.name)?;
        for alias in &self.aliases {
            write!(formatter, " = {alias}")?;
        }
        Ok(())
    }
}
