//! The rhythmic feel of a tune.

use std::fmt;
use std::str::FromStr;

use crate::ParseError;

/// A rhythmic style, which determines the accompaniment and whether eighth notes swing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Feel {
    /// Medium or fast swing.
    #[default]
    Swing,
    /// A slow jazz ballad.
    Ballad,
    /// A jazz waltz.
    Waltz,
    /// Even eighth notes, as in rock, pop and folk.
    Straight,
    /// Bossa nova, which also represents other Latin styles.
    Bossa,
    /// Funk, with a sixteenth-note subdivision.
    Funk,
}

/// The keywords that identify each feel in a style description, starting with the feel's own name.
/// The first feel with a matching keyword is selected.
const FEEL_KEYWORDS: [(Feel, &[&str]); 6] = [
    (
        Feel::Bossa,
        &["bossa", "latin", "samba", "afro", "brazil", "cuba", "calypso", "bolero", "choro"],
    ),
    (Feel::Funk, &["funk", "soul", "rnb", "disco"]),
    (
        Feel::Straight,
        &["straight", "even", "rock", "pop", "country", "folk", "tango", "reggae", "bluegrass"],
    ),
    (Feel::Waltz, &["waltz"]),
    (Feel::Ballad, &["ballad"]),
    (Feel::Swing, &["swing", "swung", "jazz", "bop", "blues", "shuffle"]),
];

impl Feel {
    /// Every feel, in declaration order.
    pub const ALL: [Self; 6] =
        [Self::Swing, Self::Ballad, Self::Waltz, Self::Straight, Self::Bossa, Self::Funk];

    /// Returns the feel that has a keyword among the lower-case `words`. Unlike [`str::parse`], it
    /// does not match part of a word.
    pub fn find_in_words(words: &[&str]) -> Option<Self> {
        FEEL_KEYWORDS
            .iter()
            .find(|(_, keywords)| keywords.iter().any(|keyword| words.contains(keyword)))
            .map(|(feel, _)| *feel)
    }

    /// Returns whether eighth notes swing in this feel.
    pub fn is_swung(self) -> bool {
        matches!(self, Self::Swing | Self::Ballad | Self::Waltz)
    }
}

/// Formats the feel's name in lower case.
impl fmt::Display for Feel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (_, keywords) = FEEL_KEYWORDS
            .iter()
            .find(|(feel, _)| feel == self)
            .expect("FEEL_KEYWORDS has an entry for every feel");
        formatter.write_str(keywords[0])
    }
}

/// Parses a feel's name, or a style description such as `Medium Up Swing` or `Bossa Nova`.
impl FromStr for Feel {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let style = text.to_lowercase();
        FEEL_KEYWORDS
            .iter()
            .find(|(_, keywords)| keywords.iter().any(|keyword| style.contains(keyword)))
            .map(|(feel, _)| *feel)
            .ok_or_else(|| {
                ParseError::new("feel", text, "swing, straight, ballad, bossa, funk or waltz")
            })
    }
}
