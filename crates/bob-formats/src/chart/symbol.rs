//! Conversion of a chart's symbols to chords: English and German note names, Nashville numbers and
//! Roman numerals.

use bob_music::{Chord, Key, Mode, NoteName};
use memchr::memchr3;

use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::german_names::{ACCIDENTALS, has_german_name, has_plain_b, split_german_name};
use crate::remark::RemarkCollector;

const ROMAN_NUMERALS: [&str; 7] = ["i", "ii", "iii", "iv", "v", "vi", "vii"];
/// The position of each degree of the major scale on the line of fifths, relative to the tonic.
const MAJOR_SCALE_FIFTHS: [i32; 7] = [0, 2, 4, -1, 1, 3, 5];
const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// The conventions of one tune's symbols, which only all of its symbols together determine.
#[derive(Default)]
pub(super) struct Notation {
    /// Whether any note has a German name, so that B means B♭.
    is_german: bool,
    /// Whether any root is a capital letter, so that a lower-case root means minor.
    has_capital_root: bool,
    /// Whether any root is a letter. `b7` does not count, because it is also a Nashville number.
    has_letter_root: bool,
    has_digit_root: bool,
}

impl Notation {
    /// Returns whether the symbols in `text` could change the conventions. After one capital root
    /// only a German note name can, and each of those contains `H`, `h` or `s`.
    pub(super) fn may_change_with(&self, text: &str) -> bool {
        !self.has_capital_root || memchr3(b'H', b'h', b's', text.as_bytes()).is_some()
    }

    /// Updates the conventions with one `symbol` of the tune.
    pub(super) fn record_symbol(&mut self, symbol: &str) {
        if let Some(degree) = Degree::parse_prefix(symbol) {
            self.has_digit_root |= !degree.is_roman && !symbol.starts_with('b');
        } else if split_note_name(symbol, false).is_some() {
            self.has_letter_root = true;
            self.has_capital_root |= symbol.starts_with(char::is_uppercase);
            self.is_german |=
                symbol.split('/').any(has_german_name) && parse_letter_chord(symbol).is_some();
        }
    }

    /// Updates the conventions with the `value` of a key header.
    pub(super) fn record_key(&mut self, value: &str) {
        self.is_german |= has_german_name(value);
    }

    /// Returns whether the tune's chords are Nashville numbers.
    pub(super) fn is_nashville(&self) -> bool {
        self.has_digit_root && !self.has_letter_root
    }

    /// Parses the `value` of a key header, such as `Bb`, `Hm` or `Es-Dur`.
    pub(super) fn parse_key(&self, value: &str) -> Result<Key> {
        let lowercase_value = value.to_lowercase();
        let german_mode = [("dur", ""), ("moll", "m")]
            .into_iter()
            .find_map(|(name, mode)| Some((lowercase_value.strip_suffix(name)?, mode)));
        let (text, mode) = german_mode
            .map_or((value, ""), |(tonic, mode)| (tonic.trim_end_matches([' ', '-']), mode));
        // In `B flat` the accidental is a separate word.
        let is_german = (self.is_german || german_mode.is_some()) && !text.contains("flat");
        let (tonic, suffix) = split_note_name(text, is_german).unwrap_or((String::new(), text));
        format!("{tonic}{suffix}{mode}").parse().map_err(|_| {
            ReadError::from_invalid_text("key", value, "a key such as Bb, F#m or D dorian")
        })
    }

    /// Converts `symbol` to a chord whose own symbol has a capital English root, so that it means
    /// the same outside this tune. A guess is added to `remarks` at `location`.
    pub(super) fn parse_chord(
        &self,
        symbol: &str,
        key: Option<Key>,
        location: Location,
        remarks: &mut RemarkCollector,
    ) -> Result<Chord> {
        let degree =
            Degree::parse_prefix(symbol).filter(|degree| degree.is_roman || self.is_nashville());
        let chord = if let Some(degree) = degree {
            let chord = parse_degree_chord(symbol, key.unwrap_or_default());
            match key {
                None if chord.is_some() => {
                    return Err(ReadError::new_malformed(format!(
                        "scale degree {} has no key: expected an earlier header such as \"Key: C\"",
                        quote_excerpt(symbol)
                    ))
                    .with_token(symbol));
                }
                Some(key) if degree.is_ambiguous_in(key) => remarks.add(
                    location,
                    format_args!("counted the numbers along the scale of {key}, from its tonic"),
                ),
                _ => {}
            }
            chord
        } else {
            let is_minor = self.has_capital_root && symbol.starts_with(char::is_lowercase);
            if is_minor && split_note_name(symbol, false).is_some_and(|(_, s)| lacks_quality(s)) {
                remarks.add(location, "read a lower-case root as minor: other roots are capitals");
            }
            if self.is_german && symbol.split('/').any(has_plain_b) {
                remarks.add(location, "read B as B♭: the chart has German note names such as H");
            }
            respell_letter_chord(symbol, self.is_german, is_minor)
        };
        chord.ok_or_else(|| {
            let expected = "a symbol such as Bb7, F#m7b5 or Cmaj7/E";
            ReadError::from_invalid_text("chord symbol", symbol, expected)
        })
    }
}

/// Parses `symbol` if its root is a letter, without the conventions of any tune.
pub(super) fn parse_letter_chord(symbol: &str) -> Option<Chord> {
    respell_letter_chord(symbol, false, false)
}

/// Returns whether `symbol` is a chord on a Roman numeral or a Nashville number.
pub(super) fn is_degree_chord(symbol: &str) -> bool {
    parse_degree_chord(symbol, Key::default()).is_some()
}

/// Returns whether `word` is a chord in any notation, or "no chord".
pub(super) fn is_chord(word: &str) -> bool {
    parse_letter_chord(word).is_some() || is_degree_chord(word) || Chord::is_no_chord_symbol(word)
}

/// Returns whether `word` is a chord or is probably a mistyped one, as `Cmja7` and `Gx` are.
pub(super) fn resembles_chord(word: &str) -> bool {
    let has_chord_shape = word.len() <= 2
        || word.contains(['#', '♯', '♭'])
        || word.contains(|character: char| character.is_ascii_digit());
    is_chord(word) || (matches!(word.as_bytes(), [b'A'..=b'G', ..]) && has_chord_shape)
}

fn respell_letter_chord(symbol: &str, is_german: bool, is_minor: bool) -> Option<Chord> {
    // Most symbols need no respelling. In `C/h`, the parser would read `h` as half-diminished.
    if !is_german
        && matches!(symbol.as_bytes(), [b'A'..=b'G', ..])
        && !is_minor
        && !symbol.bytes().any(|byte| byte == b'h')
        && let Ok(chord) = Chord::parse_strict(symbol)
    {
        return Some(chord);
    }
    let (root, suffix) = split_note_name(symbol, is_german)?;
    if let Some((upper_suffix, bass_name)) = suffix.rsplit_once('/')
        && let Some((bass, remainder)) = split_note_name(bass_name, is_german)
        && remainder.trim_matches(ACCIDENTALS).is_empty()
    {
        let bass = bass + remainder;
        let bass = if bass.eq_ignore_ascii_case(bass_name) { bass_name } else { &bass };
        return build_chord(&root, is_minor, upper_suffix, &format!("/{bass}"));
    }
    build_chord(&root, is_minor, suffix, "")
}

/// Joins the parts of a symbol and parses it. `is_minor` applies if `suffix` states no quality.
fn build_chord(root: &str, is_minor: bool, suffix: &str, slash_bass: &str) -> Option<Chord> {
    let mut symbol = root.to_owned();
    if is_minor && lacks_quality(suffix) {
        symbol.push('m');
    }
    symbol.extend(suffix.chars().map(|character| {
        let digit = SUPERSCRIPT_DIGITS.iter().position(|&digit| digit == character);
        digit.map_or(character, |digit| char::from(b'0' + digit as u8))
    }));
    symbol += slash_bass;
    Chord::parse_strict(&symbol).ok()
}

/// Returns whether `suffix` leaves the third of its chord to the case of the root.
fn lacks_quality(suffix: &str) -> bool {
    let starts_with_extension = suffix.is_empty()
        || suffix.starts_with(['6', '7', '9', '1', '⁶', '⁷', '⁹', '¹', '(', '/'])
        || suffix.starts_with("add");
    starts_with_extension && !["sus", "alt"].iter().any(|word| suffix.contains(word))
}

/// Splits a note name from `text`, and returns it in English with a capital letter.
fn split_note_name(text: &str, is_german: bool) -> Option<(String, &str)> {
    split_german_name(text, is_german).or_else(|| {
        let (_, remainder) = NoteName::parse_prefix(text)?;
        let mut name = text[..text.len() - remainder.len()].to_owned();
        name[..1].make_ascii_uppercase();
        Some((name, remainder))
    })
}

/// Parses a chord on a scale degree of `key`. After a slash, a number is the bass note, as in
/// `1/3`, and a Roman numeral is the key of a secondary chord, as in `V7/ii`.
fn parse_degree_chord(symbol: &str, mut key: Key) -> Option<Chord> {
    let degree = Degree::parse_prefix(symbol)?;
    let (mut suffix, mut slash_bass) = (degree.suffix, String::new());
    if let Some((upper_suffix, lower_text)) = suffix.rsplit_once('/')
        && let Some(lower) = Degree::parse_prefix(lower_text).filter(|d| d.suffix.is_empty())
    {
        suffix = upper_suffix;
        let note = lower.find_note_in(key);
        if lower.is_roman {
            key = Key { tonic: note, mode: if lower.is_minor { Mode::Minor } else { Mode::Major } };
        } else {
            slash_bass = format!("/{note}");
        }
    }
    // Figured-bass inversions are not chord suffixes.
    if ["64", "6/4", "65", "6/5", "42", "4/2"].contains(&degree.suffix) {
        return None;
    }
    let root = degree.find_note_in(key).to_string();
    if suffix.starts_with(ACCIDENTALS) {
        return build_chord(&root, degree.is_minor, &format!("({suffix})"), &slash_bass);
    }
    build_chord(&root, degree.is_minor, suffix, &slash_bass)
}

/// A scale degree at the start of a symbol.
#[derive(Clone, Copy)]
struct Degree<'a> {
    /// The number of scale steps above the tonic, from 0 to 6.
    index: usize,
    /// The accidental before the degree, as a number of sharps from -1 to 1.
    sharp_count: i32,
    is_roman: bool,
    /// Whether the degree is a lower-case Roman numeral.
    is_minor: bool,
    /// The text after the degree.
    suffix: &'a str,
}

impl<'a> Degree<'a> {
    fn parse_prefix(symbol: &'a str) -> Option<Self> {
        if symbol.starts_with(|letter| matches!(letter, 'A'..='H')) {
            return None;
        }
        let (sharp_count, text) = [(-1, ['b', '♭']), (1, ['#', '♯'])]
            .into_iter()
            .find_map(|(count, signs)| Some((count, symbol.strip_prefix(signs)?)))
            .unwrap_or((0, symbol));
        if let [digit @ b'1'..=b'7', ..] = text.as_bytes() {
            let (index, suffix) = (usize::from(digit - b'1'), &text[1..]);
            return Some(Self { index, sharp_count, is_roman: false, is_minor: false, suffix });
        }
        let is_minor = text.starts_with(['i', 'v']);
        let suffix = text.trim_start_matches(if is_minor { ['i', 'v'] } else { ['I', 'V'] });
        let numeral = &text[..text.len() - suffix.len()];
        let index = ROMAN_NUMERALS.iter().position(|known| known.eq_ignore_ascii_case(numeral))?;
        Some(Self { index, sharp_count, is_roman: true, is_minor, suffix })
    }

    /// Returns the note of this degree in `key`. A flat lowers the degree of the major scale, so
    /// that `VI` and `bVI` agree in a minor key, where `vii` is the leading note.
    fn find_note_in(self, key: Key) -> NoteName {
        let major_fifths = key.tonic.fifths() + MAJOR_SCALE_FIFTHS[self.index];
        let lowest_fifths = key.signature() - 1;
        let scale_fifths = lowest_fifths + (major_fifths - lowest_fifths).rem_euclid(7);
        let is_leading_note = key.mode == Mode::Minor && self.index == 6 && self.is_minor;
        NoteName::from_fifths(match self.sharp_count {
            ..0 => major_fifths - 7,
            0 if is_leading_note => major_fifths,
            sharp_count => scale_fifths + 7 * sharp_count,
        })
    }

    /// Returns whether this is a Nashville number that some writers count in a major key instead.
    fn is_ambiguous_in(self, key: Key) -> bool {
        let major_key = Key { mode: Mode::Major, ..key };
        !self.is_roman && self.find_note_in(key) != self.find_note_in(major_key)
    }
}
