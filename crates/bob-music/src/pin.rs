//! Pins: constraints that a chart puts on a soloist's pitches in one bar.

use std::fmt;
use std::str::FromStr;

use crate::{Key, NoteName, ParseError, Pitch, PitchClassSet};

/// A constraint on a soloist's pitches in one bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    /// The soloist must play this pitch on the downbeat.
    Note(Pitch),
    /// The soloist may play only these pitch classes.
    Scale(PitchClassSet),
}

/// The scales that are not diatonic modes, in semitones above their root.
const NAMED_SCALES: [(&str, &[u8]); 9] = [
    ("blues", &[0, 3, 5, 6, 7, 10]),
    ("pentatonic", &[0, 2, 4, 7, 9]),
    ("major pentatonic", &[0, 2, 4, 7, 9]),
    ("minor pentatonic", &[0, 3, 5, 7, 10]),
    ("harmonic minor", &[0, 2, 3, 5, 7, 8, 11]),
    ("melodic minor", &[0, 2, 3, 5, 7, 9, 11]),
    ("whole tone", &[0, 2, 4, 6, 8, 10]),
    ("diminished", &[0, 2, 3, 5, 6, 8, 9, 11]),
    ("altered", &[0, 1, 3, 4, 6, 8, 10]),
];

/// Parses a note (`G4`), a list of pitch classes (`C E G`) or a scale (`D dorian`).
impl FromStr for Pin {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_pin(text).ok_or_else(|| {
            ParseError::new(
                "pin",
                text,
                "a note such as G4, notes such as C E G, or a scale such as D dorian",
            )
        })
    }
}

/// Parses a pin. Returns `None` if `text` is invalid or its note is outside the MIDI range.
fn parse_pin(text: &str) -> Option<Pin> {
    let (root, remainder) = NoteName::parse_prefix(text.trim())?;
    if let Ok(octave) = remainder.parse::<i8>() {
        let pitch = Pitch::try_from(root.to_midi_number(octave.into())).ok()?;
        return (pitch < 128).then_some(Pin::Note(pitch));
    }
    parse_pitch_class_list(text)
        .or_else(|| find_named_scale(root, remainder))
        .or_else(|| text.parse().ok().map(Key::scale_pitch_classes))
        .map(Pin::Scale)
}

/// Parses note names separated by spaces or commas. Returns `None` if any item is not a note name.
fn parse_pitch_class_list(text: &str) -> Option<PitchClassSet> {
    text.split([' ', ','])
        .filter(|item| !item.is_empty())
        .map(|item| match NoteName::parse_prefix(item)? {
            (name, "") => Some(name.pitch_class()),
            _ => None,
        })
        .collect()
}

/// Returns the scale on `root` that [`NAMED_SCALES`] lists as `scale_name`, if there is one.
fn find_named_scale(root: NoteName, scale_name: &str) -> Option<PitchClassSet> {
    let scale_name = scale_name.trim().replace('-', " ");
    let (_, degrees) =
        NAMED_SCALES.iter().find(|(name, _)| scale_name.eq_ignore_ascii_case(name))?;
    Some(PitchClassSet::from_pitches(degrees).transpose_by(root.pitch_class()))
}

/// Formats a note as `G4`, and a scale as a list of pitch classes such as `C E G`.
impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Note(pitch) => {
                let name = NoteName::from_pitch(pitch);
                write!(formatter, "{name}{}", name.compute_octave(pitch))
            }
            Self::Scale(scale) => {
                let names: Vec<_> = scale
                    .iter()
                    .map(|pitch_class| NoteName::from_pitch(pitch_class).to_string())
                    .collect();
                formatter.write_str(&names.join(" "))
            }
        }
    }
}
