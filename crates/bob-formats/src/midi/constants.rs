//! The byte values and text prefixes that the MIDI reader and writer share.

/// The prefix of a text event that holds a chord symbol.
pub(super) const CHORD_PREFIX: &str = "chord: ";
/// The prefix of a text event that holds the feel.
pub(super) const FEEL_PREFIX: &str = "feel: ";
/// The General MIDI percussion channel, counted from 0.
pub(super) const DRUM_CHANNEL: u8 = 9;
pub(super) const MICROSECONDS_PER_MINUTE: f64 = 6e7;

/// Status bytes. For a channel message, the low four bits hold the channel.
pub(super) mod status {
    pub const NOTE_OFF: u8 = 0x80;
    pub const NOTE_ON: u8 = 0x90;
    pub const CONTROL_CHANGE: u8 = 0xB0;
    pub const PROGRAM_CHANGE: u8 = 0xC0;
    pub const SYSEX: u8 = 0xF0;
    pub const SYSEX_ESCAPE: u8 = 0xF7;
    pub const META: u8 = 0xFF;
}

/// Controller numbers of control change messages.
pub(super) mod controller {
    pub const SUSTAIN_PEDAL: u8 = 64;
    pub const ALL_SOUND_OFF: u8 = 120;
    pub const ALL_NOTES_OFF: u8 = 123;
}

/// Type bytes of meta events.
pub(super) mod meta {
    pub const TEXT: u8 = 0x01;
    pub const TRACK_NAME: u8 = 0x03;
    pub const END_OF_TRACK: u8 = 0x2F;
    pub const TEMPO: u8 = 0x51;
    pub const TIME_SIGNATURE: u8 = 0x58;
    pub const KEY_SIGNATURE: u8 = 0x59;
}
