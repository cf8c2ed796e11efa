//! Conversion of a Roman numeral in a key to a chord.

use bob_music::{Chord, Key, Mode, NoteName};

const NUMERALS: [&str; 7] = ["i", "ii", "iii", "iv", "v", "vi", "vii"];
/// The position of each degree of the major scale on the line of fifths, relative to the tonic.
const MAJOR_SCALE_FIFTHS: [i32; 7] = [0, 2, 4, -1, 1, 3, 5];

/// The cadential six-four and the augmented sixth chords, each with the numeral that replaces it.
const NAMED_CHORDS: [(&str, &str); 5] =
    [("Cad", "I64"), ("It", "bVI7"), ("Ger", "bVI7"), ("Fr", "bVI7"), ("Sw", "bVI7")];

/// Parses a numeral such as `V6/5/V` or `vii/o7` in `key`. Added and altered notes in square
/// brackets are ignored. Returns `None` if `text` is not a valid numeral.
pub(super) fn parse_numeral(text: &str, mut key: Key) -> Option<Chord> {
    let text = text.split('[').next()?.replace("/o", "ø").replace('N', "bII");
    // Each trailing `/numeral` tonicises a degree. The other slashes separate figures.
    let mut segments: Vec<_> = text.split('/').collect();
    while let [_, .., last_segment] = segments[..]
        && let Some((degree, _)) = ScaleDegree::parse_prefix(last_segment, key)
    {
        let mode = if degree.is_minor { Mode::Minor } else { Mode::Major };
        key = Key { tonic: degree.root, mode };
        segments.pop();
    }
    let numeral = segments.concat();
    let replacement = NAMED_CHORDS
        .iter()
        .find(|(name, _)| numeral.starts_with(name))
        .map(|&(_, replacement)| replacement);
    let (ScaleDegree { root, is_minor }, suffix) =
        ScaleDegree::parse_prefix(replacement.unwrap_or(&numeral), key)?;
    let is_minor = is_minor || (numeral.starts_with("Cad") && key.is_minor());
    let figures = suffix.trim_start_matches(|character: char| !character.is_ascii_digit());
    let quality = &suffix[..suffix.len() - figures.len()];
    let (inversion, has_seventh) = match figures {
        "" | "5" | "53" => (0, false),
        "6" | "63" => (1, false),
        "64" => (2, false),
        "7" | "9" | "11" | "13" => (0, true),
        "65" => (1, true),
        "43" => (2, true),
        "2" | "42" => (3, true),
        _ => return None,
    };
    let is_major_seventh_diatonic = root.fifths() <= key.signature() && replacement.is_none();
    // The offsets of the chord's fifth and seventh from its root are on the line of fifths.
    let (chord_suffix, fifth_offset, seventh_offset) = match (quality, is_minor, has_seventh) {
        ("o" | "°" | "ø", _, false) => ("dim", -6, 0),
        ("o" | "°", _, true) => ("dim7", -6, -9),
        ("ø", _, true) => ("m7b5", -6, -2),
        ("+", _, false) => ("+", 8, 0),
        ("+" | "+maj" | "+M", _, true) => ("maj7#5", 8, 5),
        ("", true, false) => ("m", 1, 0),
        ("", false, false) => ("", 1, 0),
        ("", true, true) => ("m7", 1, -2),
        ("maj" | "M", true, true) => ("mM7", 1, 5),
        ("maj" | "M", false, true) => ("maj7", 1, 5),
        ("", false, true) if is_major_seventh_diatonic => ("maj7", 1, 5),
        ("" | "d", false, true) => ("7", 1, -2),
        _ => return None,
    };
    let mut symbol = format!("{root}{chord_suffix}");
    if inversion > 0 {
        let third_offset = if is_minor || fifth_offset < 0 { -3 } else { 4 };
        let bass_offset = [third_offset, fifth_offset, seventh_offset][inversion - 1];
        symbol += &format!("/{}", NoteName::from_fifths(root.fifths() + bass_offset));
    }
    symbol.parse().ok()
}

/// Returns whether [`parse_numeral`] omits an added or altered note of the numeral `text`.
pub(super) fn has_omitted_tension(text: &str) -> bool {
    let mut segments = text.split('[');
    let numeral = segments.next().unwrap_or_default();
    numeral.contains(['9', '1']) || segments.any(|modifier| !modifier.starts_with("no"))
}

/// The root and the triad quality that a numeral denotes in a key.
struct ScaleDegree {
    root: NoteName,
    /// Whether the numeral is lowercase.
    is_minor: bool,
}

impl ScaleDegree {
    /// Parses the accidental and the numeral at the start of `text`, and also returns the remaining
    /// text. Returns `None` if `text` does not start with a numeral.
    fn parse_prefix(text: &str, key: Key) -> Option<(Self, &str)> {
        let after_accidental = text.trim_start_matches(['b', '#', '-']);
        let remainder = after_accidental.trim_start_matches(['I', 'V', 'i', 'v']);
        let numeral = &after_accidental[..after_accidental.len() - remainder.len()];
        let degree_index = NUMERALS.iter().position(|known| known.eq_ignore_ascii_case(numeral))?;
        let is_minor = numeral.starts_with(['i', 'v']);
        let accidental = match text.as_bytes() {
            [b'#', ..] => 1,
            [b'b' | b'-', ..] => -1,
            _ => 0,
        };
        // A minor key has both a natural and a raised sixth and seventh degree. Without an
        // accidental, a lowercase numeral denotes the raised one.
        let alteration = match degree_index {
            2 if key.is_minor() => accidental - 1,
            5 | 6 if key.is_minor() => -i32::from(accidental < 0 || (accidental == 0 && !is_minor)),
            _ => accidental,
        };
        let fifths = key.tonic.fifths() + MAJOR_SCALE_FIFTHS[degree_index] + 7 * alteration;
        Some((Self { root: NoteName::from_fifths(fifths), is_minor }, remainder))
    }
}
