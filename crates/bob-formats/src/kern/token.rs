//! Parsing of individual tokens in a `**kern` spine.

use bob_music::{Beats, Key, Mode, Note, NoteName};

use crate::error::{ReadError, Result};
use crate::midi_values::validate_pitch;

const MAX_DOT_COUNT: u32 = 8;
/// The maximum number of repetitions of a note's letter that affect its octave.
const MAX_LETTER_COUNT: i32 = 16;
/// The number of leading bytes of a key signature that are examined.
const MAX_SIGNATURE_BYTES: usize = 28;

/// One note or rest. A chord consists of several tokens separated by spaces.
#[derive(Default)]
pub(super) struct NoteToken {
    /// The duration, which is zero for a grace note. The later notes of a chord may omit it.
    pub(super) duration: Option<Beats>,
    /// The note, without its onset and duration. It is `None` for a rest or a grace note.
    pub(super) note: Option<Note>,
    /// Whether the token has a duration but is neither a note nor a rest.
    pub(super) lacks_pitch: bool,
    pub(super) ends_tie: bool,
    pub(super) starts_slur: bool,
    pub(super) ends_slur: bool,
}

/// Parses a note or rest such as `4.cc#` or `8r`. Unknown signifiers are ignored.
pub(super) fn parse_note_token(text: &str) -> Result<NoteToken> {
    let mut token = NoteToken::default();
    let mut note = Note::new(Beats::ZERO, Beats::ZERO, 0);
    let mut letter = None;
    let mut letter_count = 0;
    let mut sharp_count = 0_i32;
    let mut dot_count = 0;
    let mut is_rest = false;
    let mut is_grace_note = false;
    for signifier in text.bytes() {
        match signifier {
            b'a'..=b'g' | b'A'..=b'G' => {
                if *letter.get_or_insert(signifier) != signifier {
                    let expected = "one pitch letter, repeated for the octave as in 4cc";
                    return Err(ReadError::from_invalid_text("note", text, expected));
                }
                letter_count += 1;
            }
            b'#' => sharp_count += 1,
            b'-' => sharp_count -= 1,
            b'.' => dot_count += 1,
            b'r' => is_rest = true,
            b'q' | b'Q' => is_grace_note = true,
            b'[' => note.open_tie = true,
            b'_' => (note.open_tie, token.ends_tie) = (true, true),
            b']' => token.ends_tie = true,
            b';' => note.fermata = true,
            b'{' => note.starts_phrase = true,
            b'}' => note.ends_phrase = true,
            b'(' => token.starts_slur = true,
            b')' => token.ends_slur = true,
            _ => {}
        }
    }
    if is_grace_note {
        return Ok(NoteToken { duration: Some(Beats::ZERO), ..token });
    }
    token.duration = parse_duration(text, dot_count.min(MAX_DOT_COUNT))?;
    if is_rest {
        return Ok(token);
    }
    let Some(letter) = letter.map(char::from) else {
        if token.duration.is_none() {
            let expected = "a note or a rest such as 4c or 8r";
            return Err(ReadError::from_invalid_text("token", text, expected));
        }
        return Ok(NoteToken { lacks_pitch: true, ..token });
    };
    let natural = NoteName::new(letter, 0).unwrap_or_default();
    let letter_count = letter_count.min(MAX_LETTER_COUNT);
    let octave = if letter.is_ascii_lowercase() { 3 + letter_count } else { 4 - letter_count };
    note.pitch = validate_pitch(natural.to_midi_number(octave) + sharp_count)?;
    note.spelling = Some(NoteName::from_fifths(natural.fifths() + 7 * sharp_count));
    Ok(NoteToken { note: Some(note), ..token })
}

/// Parses a duration and its dots, such as `4.`. Returns `Ok(None)` if `text` has no duration.
pub(super) fn parse_rhythm(text: &str) -> Result<Option<Beats>> {
    parse_duration(text, text.matches('.').take(MAX_DOT_COUNT as usize).count() as u32)
}

/// Parses the reciprocal duration in a token: `4` is a quarter note, `0` a breve, `00` a long, and
/// `3%2` two thirds of a whole note. Returns `Ok(None)` if `text` has no duration.
fn parse_duration(text: &str, dot_count: u32) -> Result<Option<Beats>> {
    let mut numeric_runs = text.split(|character| !matches!(character, '0'..='9' | '%'));
    let Some(reciprocal) = numeric_runs.find(|run| !run.is_empty()) else {
        return Ok(None);
    };
    let (denominator_text, numerator_text) =
        reciprocal.split_once('%').unwrap_or((reciprocal, "1"));
    let undotted = match (denominator_text.parse::<u32>(), numerator_text.parse::<u16>()) {
        (Ok(0), Ok(1)) if denominator_text.len() <= 12 => {
            Beats::new(4 << denominator_text.len(), 1)
        }
        (Ok(denominator @ 1..1_000_000), Ok(numerator @ 1..)) => {
            Beats::new(4 * i64::from(numerator), denominator.into())
        }
        _ => {
            let expected = "a note value such as 4, 0 or 3%2";
            return Err(ReadError::from_invalid_text("duration in", text, expected));
        }
    };
    Ok(Some(undotted.with_dots(dot_count as u8)))
}

/// Parses a key interpretation without its asterisk, such as `G:`, `b-:` or `d:dor`. Returns `None`
/// for any other `text`.
pub(super) fn parse_key(text: &str) -> Option<Key> {
    let (tonic_text, mode_name) = text.split_once(':')?;
    let letter = tonic_text.chars().next()?;
    let sharp_count = match tonic_text.get(1..)? {
        "" => 0,
        "#" => 1,
        "-" => -1,
        _ => return None,
    };
    let mode = match Mode::from_name(mode_name) {
        Some(mode) if !mode_name.is_empty() => mode,
        _ if letter.is_lowercase() => Mode::Minor,
        _ => Mode::Major,
    };
    Some(Key { tonic: NoteName::new(letter, sharp_count)?, mode })
}

/// Returns the number of sharps in a key signature such as `f#c#`, which is negative for flats.
pub(super) fn count_signature_sharps(text: &str) -> i32 {
    let signifiers = text.bytes().take(MAX_SIGNATURE_BYTES);
    signifiers.map(|signifier| i32::from(signifier == b'#') - i32::from(signifier == b'-')).sum()
}
