//! The roles in a jam and their General MIDI instruments.

use crate::Feel;

// General MIDI programs, numbered from 0.
const GRAND_PIANO_PROGRAM: u8 = 0;
const BRIGHT_PIANO_PROGRAM: u8 = 1;
const ACOUSTIC_BASS_PROGRAM: u8 = 32;
const ELECTRIC_BASS_PROGRAM: u8 = 33;
const ALTO_SAX_PROGRAM: u8 = 65;
const STANDARD_KIT_PROGRAM: u8 = 0;

/// A General MIDI instrument. The default is the grand piano.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Instrument {
    /// The program number, from 0 to 127.
    pub program: u8,
    /// Whether each pitch selects a drum instead of a note.
    pub is_drum_kit: bool,
}

/// A participant in a jam.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// The human soloist.
    Player,
    /// The generated soloist.
    Bob,
    /// The band's bass.
    Bass,
    /// The band's piano.
    Piano,
    /// The band's drums.
    Drums,
}

impl Role {
    /// Every role, in declaration order, which is also the order of the parts in a take.
    pub const ALL: [Self; 5] = [Self::Player, Self::Bob, Self::Bass, Self::Piano, Self::Drums];

    /// Returns the name of this role's part or MIDI track.
    pub fn name(self) -> &'static str {
        match self {
            Self::Player => "Player",
            Self::Bob => "BoB",
            Self::Bass => "Bass",
            Self::Piano => "Piano",
            Self::Drums => "Drums",
        }
    }

    /// Returns this role's instrument when the feel is not known.
    pub fn default_instrument(self) -> Instrument {
        let program = match self {
            Self::Player => BRIGHT_PIANO_PROGRAM,
            Self::Bob => ALTO_SAX_PROGRAM,
            Self::Bass => ACOUSTIC_BASS_PROGRAM,
            Self::Piano => GRAND_PIANO_PROGRAM,
            Self::Drums => STANDARD_KIT_PROGRAM,
        };
        Instrument { program, is_drum_kit: self == Self::Drums }
    }

    /// Selects this role's instrument for `feel`. It is the default, except that funk has an
    /// electric bass.
    pub fn select_instrument(self, feel: Feel) -> Instrument {
        match (self, feel) {
            (Self::Bass, Feel::Funk) => {
                Instrument { program: ELECTRIC_BASS_PROGRAM, is_drum_kit: false }
            }
            _ => self.default_instrument(),
        }
    }
}
