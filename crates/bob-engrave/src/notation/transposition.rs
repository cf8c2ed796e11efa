//! The transpositions from concert pitch to the written pitch of common instruments.

use std::fmt;
use std::str::FromStr;

use bob_music::{Chart, Note};

/// The maximum number of input characters that a [`ParseTranspositionError`] quotes.
const MAX_EXCERPT_CHARS: usize = 40;

/// The transposition in which an instrument's part is written. It affects notation only, and never
/// the sounding pitch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Transposition {
    /// Written as it sounds.
    #[default]
    Concert,
    /// Trumpet, clarinet and soprano saxophone, written a major second higher.
    BFlat,
    /// Tenor saxophone, written a major ninth higher.
    Tenor,
    /// Alto saxophone, written a major sixth higher.
    EFlat,
    /// Baritone saxophone, written an octave and a major sixth higher.
    Baritone,
    /// Written as it sounds, in the bass clef.
    Bass,
}

impl Transposition {
    /// Every transposition, in order of declaration.
    pub const ALL: [Self; 6] =
        [Self::Concert, Self::BFlat, Self::Tenor, Self::EFlat, Self::Baritone, Self::Bass];

    /// Returns the canonical name, which [`FromStr`] accepts and [`fmt::Display`] writes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Concert => "concert",
            Self::BFlat => "bb",
            Self::Tenor => "tenor",
            Self::EFlat => "eb",
            Self::Baritone => "baritone",
            Self::Bass => "bass",
        }
    }

    /// Returns the text that identifies the transposition in the heading of a part.
    pub fn caption(self) -> &'static str {
        match self {
            Self::Concert => "Concert pitch",
            Self::BFlat => "In B♭",
            Self::Tenor => "Tenor in B♭",
            Self::EFlat => "In E♭",
            Self::Baritone => "Baritone in E♭",
            Self::Bass => "Bass clef",
        }
    }

    /// Returns the interval from sounding pitch up to written pitch.
    pub fn semitones(self) -> i32 {
        match self {
            Self::Concert | Self::Bass => 0,
            Self::BFlat => 2,
            Self::Tenor => 14,
            Self::EFlat => 9,
            Self::Baritone => 21,
        }
    }

    /// Transposes `chart` from concert pitch to written pitch.
    pub fn transpose_chart(self, chart: &Chart) -> Chart {
        chart.transpose_by(self.semitones())
    }

    /// Transposes `notes` from concert pitch to written pitch, spelling them by the keys of
    /// `concert_chart`.
    pub(super) fn transpose_notes(self, notes: &[Note], concert_chart: &Chart) -> Vec<Note> {
        let transpose_note = |note: &Note| {
            note.transpose_in_key(concert_chart.find_key_at(note.onset), self.semitones())
        };
        notes.iter().map(transpose_note).collect()
    }
}

impl fmt::Display for Transposition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error from parsing text that does not name a [`Transposition`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown transposition {text:?}: expected concert, bb, tenor, eb, baritone or bass")]
pub struct ParseTranspositionError {
    text: String,
}

/// Parses a canonical name or an instrument's name, ignoring case and surrounding whitespace.
impl FromStr for Transposition {
    type Err = ParseTranspositionError;

    fn from_str(text: &str) -> Result<Self, ParseTranspositionError> {
        match text.trim().to_lowercase().replace('♭', "b").as_str() {
            "c" => Ok(Self::Concert),
            "trumpet" | "clarinet" | "soprano" => Ok(Self::BFlat),
            "alto" => Ok(Self::EFlat),
            name => {
                Self::ALL.into_iter().find(|candidate| candidate.name() == name).ok_or_else(|| {
                    ParseTranspositionError { text: text.chars().take(MAX_EXCERPT_CHARS).collect() }
                })
            }
        }
    }
}
