//! The inputs and outputs of one connection.

use crate::midi::{MidiInput, MidiOutput};
use crate::protocol::{ClientMessage, MicrophoneBlock, ServerMessage};

/// Identifies a connection. The driver chooses it, and must not reuse it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// An event from the client of a connection.
#[derive(Debug, Clone)]
pub enum ClientInput {
    /// A text message from a page.
    Message(ClientMessage),
    /// A binary message from a page.
    Microphone(MicrophoneBlock),
    /// An event from a MIDI driver.
    Midi(MidiInput),
    /// A message that could not be decoded. It closes the connection.
    Malformed {
        /// The decoder's description of the error.
        reason: String,
    },
    /// The client has gone. A running jam stops, and its take is still saved.
    Disconnect,
}

impl ClientInput {
    /// Decodes a text message from a page.
    pub fn from_text(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(message) => Self::Message(message),
            Err(error) => Self::Malformed { reason: error.to_string() },
        }
    }

    /// Decodes a binary message from a page.
    pub fn from_binary(bytes: &[u8]) -> Self {
        match MicrophoneBlock::from_bytes(bytes) {
            Some(block) => Self::Microphone(block),
            None => Self::Malformed {
                reason: format!("microphone block of {} bytes: expected at least 8", bytes.len()),
            },
        }
    }
}

/// An event for the client of a connection.
#[derive(Debug, Clone, PartialEq)]
pub enum ClientOutput {
    /// A text message for a page. A MIDI driver receives only [`ServerMessage::Error`], when its
    /// connection fails.
    Message(ServerMessage),
    /// The next audio for a page, as interleaved 16-bit little-endian stereo.
    Audio(Vec<u8>),
    /// An event for a MIDI driver.
    Midi(MidiOutput),
    /// The connection's last output. Any later input for the connection is ignored.
    Close,
}
