//! Keys, modes, and the spelling of pitches in a key.

use std::fmt;
use std::str::FromStr;

use crate::{NoteName, ParseError, Pitch, PitchClassSet};

/// A diatonic mode. Its discriminant is the number of fifths from the tonic of the major key with
/// the same signature up to its own tonic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Major with a raised fourth.
    Lydian = -1,
    /// Major, or ionian.
    #[default]
    Major = 0,
    /// Major with a lowered seventh.
    Mixolydian = 1,
    /// Minor with a raised sixth.
    Dorian = 2,
    /// Natural minor, or aeolian.
    Minor = 3,
    /// Minor with a lowered second.
    Phrygian = 4,
    /// Minor with a lowered second and a lowered fifth.
    Locrian = 5,
}

impl Mode {
    /// Every mode, in order of discriminant.
    pub const ALL: [Self; 7] = [
        Self::Lydian,
        Self::Major,
        Self::Mixolydian,
        Self::Dorian,
        Self::Minor,
        Self::Phrygian,
        Self::Locrian,
    ];

    /// Returns the mode's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lydian => "lydian",
            Self::Major => "major",
            Self::Mixolydian => "mixolydian",
            Self::Dorian => "dorian",
            Self::Minor => "minor",
            Self::Phrygian => "phrygian",
            Self::Locrian => "locrian",
        }
    }

    /// Parses a mode's name, or a prefix of at least three letters, ignoring case.
    ///
    /// An empty `name` or `M` is major, and `m`, `mi` or `-` is minor. Returns `None` for any other
    /// text.
    pub fn from_name(name: &str) -> Option<Self> {
        let prefix = name.to_lowercase();
        let is_prefix_of = |full_name: &str| prefix.len() >= 3 && full_name.starts_with(&prefix);
        match name {
            "" | "M" => Some(Self::Major),
            "m" | "mi" | "-" => Some(Self::Minor),
            _ if is_prefix_of("ionian") => Some(Self::Major),
            _ if is_prefix_of("aeolian") => Some(Self::Minor),
            _ => Self::ALL.into_iter().find(|mode| is_prefix_of(mode.name())),
        }
    }
}

/// A tonic and a mode. The default is C major.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// The first note of the scale.
    pub tonic: NoteName,
    /// The mode of the scale.
    pub mode: Mode,
}

impl Key {
    /// Creates the key in `mode` whose signature has `sharp_count` sharps, or flats if negative.
    pub fn from_signature(sharp_count: i32, mode: Mode) -> Self {
        Self { tonic: NoteName::from_fifths(sharp_count + mode as i32), mode }
    }

    /// Returns the number of sharps in the key signature, or the negated number of flats.
    pub fn signature(self) -> i32 {
        self.tonic.fifths() - self.mode as i32
    }

    /// Returns the seven pitch classes of the scale.
    pub fn scale_pitch_classes(self) -> PitchClassSet {
        (-1..6)
            .map(|fifths| NoteName::from_fifths(self.signature() + fifths).pitch_class())
            .collect()
    }

    /// Returns whether the third degree of the scale is minor.
    pub fn is_minor(self) -> bool {
        self.mode as i32 >= Mode::Dorian as i32
    }

    /// Returns whether the scale contains the pitch class of `pitch`.
    pub fn contains_pitch(self, pitch: Pitch) -> bool {
        (7 * i32::from(pitch) - self.signature() + 1).rem_euclid(12) < 7
    }

    /// Computes the number of scale steps up to `pitch` from an origin that is fixed for this key.
    /// A chromatic pitch has the step of the letter with which it is usually spelled.
    pub fn compute_diatonic_step(self, pitch: i32) -> i32 {
        const STEP_BY_SEMITONE: [i32; 12] = [0, 0, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6];
        // Both values are relative to the tonic of the major key with the same signature.
        let semitones = pitch - 7 * self.signature();
        let is_raised_fifth = self.is_minor() && semitones.rem_euclid(12) == 8;
        7 * semitones.div_euclid(12) + STEP_BY_SEMITONE[semitones.rem_euclid(12) as usize]
            - i32::from(is_raised_fifth)
    }

    /// Returns the number of sharps that the signature applies to `letter`, negative for flats.
    pub fn count_sharps_on(self, letter: char) -> i8 {
        let natural = NoteName::new(letter, 0).unwrap_or_default();
        (self.signature() + 5 - natural.fifths()).div_euclid(7) as i8
    }

    /// Chooses a name for `pitch`: a note of the scale if possible, and otherwise the chromatic
    /// note that is nearest in fifths, avoiding double accidentals.
    pub fn spell_pitch(self, pitch: Pitch) -> NoteName {
        let min_fifths = self.signature() - if self.mode == Mode::Minor { 3 } else { 4 };
        self.simplify_spelling(NoteName::from_fifths_window(min_fifths, pitch))
    }

    /// Replaces C♭, F♭, E♯, B♯ or a double accidental by its enharmonic equivalent, unless `name`
    /// is a note of the scale.
    pub(crate) fn simplify_spelling(self, name: NoteName) -> NoteName {
        let is_in_scale = (-1..6).contains(&(name.fifths() - self.signature()));
        if is_in_scale || (-6..=10).contains(&name.fifths()) { name } else { name.to_enharmonic() }
    }
}

/// Formats the key as `Bb`, `Gm` or `D dorian`.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.tonic.fmt(formatter)?;
        match self.mode {
            Mode::Major => Ok(()),
            Mode::Minor => write!(formatter, "m"),
            mode => write!(formatter, " {}", mode.name()),
        }
    }
}

/// Parses a key such as `Bb`, `F#m`, `C-`, `B flat minor` or `D dorian`.
impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_key(text.trim())
            .ok_or_else(|| ParseError::new("key", text, "a key such as Bb, F#m or D dorian"))
    }
}

/// Parses a trimmed key name. Returns `None` if `text` is invalid.
fn parse_key(text: &str) -> Option<Key> {
    let normalised = text.replacen([' ', '-'], " ", 1).replace(" flat", "b").replace(" sharp", "#");
    let (tonic, mode_name) = NoteName::parse_prefix(&normalised)?;
    let mode = if text.ends_with('-') { Mode::Minor } else { Mode::from_name(mode_name.trim())? };
    Some(Key { tonic, mode })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_key_accepts_common_notations() {
        for text in ["Bbm", "B♭ minor", "Bb-", "Bb-min", "B flat minor", "B-flat minor", "bb min"]
        {
            assert_eq!(text.parse::<Key>().unwrap().to_string(), "Bbm", "{text}");
        }
        assert_eq!("D Dor".parse::<Key>().unwrap().signature(), 0);
        assert!("H".parse::<Key>().is_err());
    }

    #[test]
    fn spell_pitch_depends_on_key() {
        let spell_octave = |key_name: &str| {
            let key: Key = key_name.parse().unwrap();
            (60..72).map(|pitch| key.spell_pitch(pitch).to_string()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(spell_octave("Bb"), "C Db D Eb E F Gb G Ab A Bb B");
        assert_eq!(spell_octave("Am"), "C C# D Eb E F F# G G# A Bb B");
        assert_eq!(spell_octave("Gb"), "C Db D Eb E F Gb G Ab A Bb Cb");
    }
}
