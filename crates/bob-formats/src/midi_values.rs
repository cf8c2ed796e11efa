//! Conversion of parsed values to MIDI pitches and velocities.

use bob_music::{Note, Pitch};

use crate::error::{ReadError, Result};

/// Converts `midi_number` to a [`Pitch`]. Fails if it is outside the range 0 to 127.
pub(crate) fn validate_pitch(midi_number: i32) -> Result<Pitch> {
    match Pitch::try_from(midi_number) {
        Ok(pitch @ ..128) => Ok(pitch),
        _ => Err(ReadError::new_malformed(format!(
            "pitch {midi_number} is out of range: expected a MIDI note number from 0 to 127"
        ))),
    }
}

/// Returns the MIDI velocity for a dynamic `marking` such as `mf`, or `None` for any other text.
pub(crate) fn parse_dynamic_marking(marking: &str) -> Option<u8> {
    match marking {
        "pppp" => Some(20),
        "ppp" => Some(28),
        "pp" => Some(38),
        "p" => Some(50),
        "mp" => Some(64),
        "mf" => Some(Note::MEZZO_FORTE),
        "f" => Some(96),
        "ff" => Some(110),
        "fff" => Some(120),
        "ffff" => Some(127),
        _ => None,
    }
}
