//! The MIDI messages that BoB uses, and their encoding as bytes.

/// The General MIDI percussion channel. Channels are numbered from 0 here, so musicians call it 10.
pub const DRUM_CHANNEL: u8 = 9;
pub(crate) const CHANNEL_COUNT: usize = 16;

/// Control change numbers.
pub(crate) mod controller {
    pub const SUSTAIN: u8 = 64;
    pub const SOSTENUTO: u8 = 66;
    pub const SOFT: u8 = 67;
    pub const ALL_SOUND_OFF: u8 = 120;
    pub const ALL_NOTES_OFF: u8 = 123;
}

/// Status bytes. Those of channel messages have the channel in their low four bits.
mod status {
    pub const NOTE_OFF: u8 = 0x80;
    pub const NOTE_ON: u8 = 0x90;
    pub const CONTROL_CHANGE: u8 = 0xB0;
    pub const PROGRAM_CHANGE: u8 = 0xC0;
    pub const SONG_POSITION: u8 = 0xF2;
    pub const CLOCK_PULSE: u8 = 0xF8;
    pub const START: u8 = 0xFA;
    pub const CONTINUE: u8 = 0xFB;
    pub const STOP: u8 = 0xFC;
}

/// The release velocity that MIDI specifies for a device that does not measure one.
const DEFAULT_RELEASE_VELOCITY: u8 = 64;

/// A MIDI 1.0 message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MidiMessage {
    /// A note on, or a note off if `velocity` is 0.
    Key {
        /// The channel, from 0 to 15.
        channel: u8,
        /// The MIDI note number.
        pitch: u8,
        /// The attack velocity, from 1 to 127, or 0 for a release.
        velocity: u8,
    },
    /// A change of a pedal or another controller.
    ControlChange {
        /// The channel, from 0 to 15.
        channel: u8,
        /// The controller number.
        controller: u8,
        /// The new value, from 0 to 127.
        value: u8,
    },
    /// A change of instrument.
    ProgramChange {
        /// The channel, from 0 to 15.
        channel: u8,
        /// The program number, from 0 to 127.
        program: u8,
    },
    /// A song position pointer, in sixteenth notes from the start of the song.
    SongPosition(u16),
    /// A timing clock pulse. There are 24 in a quarter note.
    ClockPulse,
    /// Starts the song from its beginning, at the next pulse.
    Start,
    /// Resumes the song from its current position, at the next pulse.
    Continue,
    /// Stops the song.
    Stop,
}

impl MidiMessage {
    /// Calls `use_bytes` with the message's encoding, without allocating, and returns its result.
    pub fn with_bytes<T>(self, use_bytes: impl FnOnce(&[u8]) -> T) -> T {
        match self {
            Self::Key { channel, pitch, velocity: 0 } => {
                use_bytes(&[status::NOTE_OFF | channel, pitch, DEFAULT_RELEASE_VELOCITY])
            }
            Self::Key { channel, pitch, velocity } => {
                use_bytes(&[status::NOTE_ON | channel, pitch, velocity])
            }
            Self::ControlChange { channel, controller, value } => {
                use_bytes(&[status::CONTROL_CHANGE | channel, controller, value])
            }
            Self::ProgramChange { channel, program } => {
                use_bytes(&[status::PROGRAM_CHANGE | channel, program])
            }
            Self::SongPosition(position) => use_bytes(&[
                status::SONG_POSITION,
                position as u8 & 0x7F,
                (position >> 7) as u8 & 0x7F,
            ]),
            Self::ClockPulse => use_bytes(&[status::CLOCK_PULSE]),
            Self::Start => use_bytes(&[status::START]),
            Self::Continue => use_bytes(&[status::CONTINUE]),
            Self::Stop => use_bytes(&[status::STOP]),
        }
    }
}

/// Decodes a raw MIDI byte stream, which may use running status and have real-time bytes inside
/// other messages. Messages that [`MidiMessage`] cannot represent are skipped.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StreamDecoder {
    running_status: u8,
    /// The first data byte of an incomplete message.
    first_data_byte: Option<u8>,
}

impl StreamDecoder {
    /// Returns the message that `byte` completes, if any.
    pub fn decode_byte(&mut self, byte: u8) -> Option<MidiMessage> {
        match byte {
            status::CLOCK_PULSE => Some(MidiMessage::ClockPulse),
            status::START => Some(MidiMessage::Start),
            status::CONTINUE => Some(MidiMessage::Continue),
            status::STOP => Some(MidiMessage::Stop),
            // The other real-time bytes do not affect the running status.
            0xF9 | 0xFD.. => None,
            0x80.. => {
                *self = Self { running_status: byte, first_data_byte: None };
                None
            }
            _ => self.decode_data_byte(byte),
        }
    }

    fn decode_data_byte(&mut self, byte: u8) -> Option<MidiMessage> {
        let message_type = self.running_status & 0xF0;
        let channel = self.running_status & 0x0F;
        if message_type == status::PROGRAM_CHANGE {
            return Some(MidiMessage::ProgramChange { channel, program: byte });
        }
        let Some(first_byte) = self.first_data_byte.take() else {
            self.first_data_byte = Some(byte);
            return None;
        };
        match message_type {
            status::NOTE_OFF => Some(MidiMessage::Key { channel, pitch: first_byte, velocity: 0 }),
            status::NOTE_ON => {
                Some(MidiMessage::Key { channel, pitch: first_byte, velocity: byte })
            }
            status::CONTROL_CHANGE => {
                Some(MidiMessage::ControlChange { channel, controller: first_byte, value: byte })
            }
            _ if self.running_status == status::SONG_POSITION => {
                // System common messages have no running status.
                self.running_status = 0;
                Some(MidiMessage::SongPosition(u16::from(byte) << 7 | u16::from(first_byte)))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode_stream(bytes: &[u8]) -> Vec<MidiMessage> {
        let mut decoder = StreamDecoder::default();
        bytes.iter().filter_map(|&byte| decoder.decode_byte(byte)).collect()
    }

    fn create_key(velocity: u8) -> MidiMessage {
        MidiMessage::Key { channel: 2, pitch: 60, velocity }
    }

    #[test]
    fn running_status_persists_across_clock_and_active_sensing() {
        let bytes = [0x92, 60, 0xF8, 90, 0xFE, 60, 0, 0x82, 60, 33];
        let expected = [MidiMessage::ClockPulse, create_key(90), create_key(0), create_key(0)];
        assert_eq!(decode_stream(&bytes), expected);
    }

    #[test]
    fn decoder_skips_orphan_data_system_exclusive_and_truncated_messages() {
        let bytes = [60, 90, 0x92, 61, 0xF0, 1, 2, 3, 0xF7, 60, 90, 0xD2, 5, 0x92, 60, 90];
        assert_eq!(decode_stream(&bytes), [create_key(90)]);
    }

    #[test]
    fn messages_round_trip_through_bytes() {
        for message in [
            create_key(0),
            create_key(1),
            MidiMessage::ControlChange { channel: 15, controller: 64, value: 127 },
            MidiMessage::ProgramChange { channel: 1, program: 65 },
            MidiMessage::SongPosition(1000),
        ] {
            assert_eq!(message.with_bytes(decode_stream), [message]);
        }
    }
}
