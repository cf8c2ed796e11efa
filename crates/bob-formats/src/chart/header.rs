//! The names of a chart's headers, and the parsing of their values.

use bob_music::{Feel, Key, Meter, TEMPO_RANGE_BPM};

use crate::error::{ReadError, Result};

/// The meaning of a header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Title,
    Composer,
    Key,
    Meter,
    Tempo,
    Feel,
    /// A genre, which sets the feel if it names one.
    Style,
    /// A description that has no effect on the music.
    Description,
    /// An instruction that BoB does not apply, or an unknown header.
    Unsupported,
}

/// The names of each field, in lower case.
const FIELD_NAMES: [(Field, &[&str]); 9] = [
    (Field::Title, &["title", "song", "tune"]),
    (Field::Composer, &["composer", "author", "music", "music by", "by"]),
    (Field::Key, &["key", "key signature"]),
    (Field::Meter, &["time", "time signature", "meter", "metre"]),
    (Field::Tempo, &["tempo", "bpm"]),
    (Field::Feel, &["feel"]),
    (Field::Style, &["style", "groove"]),
    (Field::Description, &["artist", "source", "comment", "note", "form", "subtitle", "lyricist"]),
    (Field::Unsupported, &["capo", "tuning", "transpose"]),
];

/// The words that describe a tempo without a number.
const TEMPO_WORDS: &str = "slow slowly medium med mid moderate moderately fast up uptempo tempo \
    bright easy very rubato largo lento adagio andante moderato allegretto allegro vivace presto";
/// The words that can make up a line that names only a feel.
const FEEL_WORDS: &str = "swing ballad waltz straight bossa nova funk latin samba rock pop jazz \
    shuffle blues bebop even eighths 8ths feel";
/// Each note that can be the unit of a tempo, with its length in quarter notes.
const TEMPO_UNITS: [(&[&str], f64); 4] = [
    (&["♩", "𝅘𝅥", "q", "quarter", "crotchet", "1/4"], 1.0),
    (&["♩.", "𝅘𝅥.", "q.", "3/8"], 1.5),
    (&["𝅗𝅥", "h", "half", "minim", "1/2"], 2.0),
    (&["♪", "e", "eighth", "quaver", "1/8"], 0.5),
];

impl Field {
    /// Returns the field called `name`, ignoring case, or `None` if the name is unknown.
    pub(super) fn from_name(name: &str) -> Option<Self> {
        let name = name.trim();
        let is_match = |known_name: &&str| known_name.eq_ignore_ascii_case(name);
        FIELD_NAMES.iter().find(|(_, names)| names.iter().any(is_match)).map(|(field, _)| *field)
    }
}

/// Returns whether `word` is one of the space-separated `words`, ignoring case.
pub(super) fn contains_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|known_word| known_word.eq_ignore_ascii_case(word))
}

/// Recognises a header that has no colon, such as `Tempo 160`, `Key of G`, `3/4` or `♩ = 120`.
/// Returns its field and value.
pub(super) fn split_bare_header(line: &str) -> Option<(Field, &str)> {
    let (name, value) = line.split_once([' ', '\t', '=']).unwrap_or((line, ""));
    let value = value.trim_start_matches([' ', '\t', '=']);
    let starts_with_digit = value.starts_with(|character: char| character.is_ascii_digit());
    match Field::from_name(name) {
        Some(Field::Key) => {
            let value = value.strip_prefix("of ").unwrap_or(value);
            value.parse::<Key>().is_ok().then_some((Field::Key, value))
        }
        Some(field @ (Field::Meter | Field::Tempo)) if starts_with_digit => Some((field, value)),
        Some(Field::Unsupported) => Some((Field::Unsupported, line)),
        _ if line.contains('/') && parse_meter(line).is_ok() => Some((Field::Meter, line)),
        _ => {
            let has_unit = line.contains(['=', '♩']) || line.to_lowercase().contains("bpm");
            // A title may mention its tempo, as `Etude (120 bpm)` does.
            let is_tempo_word = |word: &str| {
                word.len() < 4
                    || [TEMPO_WORDS, FEEL_WORDS, "dotted quarter half"]
                        .iter()
                        .any(|words| contains_word(words, word))
            };
            let has_tempo = has_unit
                && line.split(|c: char| !c.is_ascii_alphabetic()).all(is_tempo_word)
                && parse_tempo(line).is_ok_and(|tempo| tempo.bpm.is_some());
            has_tempo.then_some((Field::Tempo, line))
        }
    }
}

/// Returns whether `line` only describes a tempo or a feel, as `Medium swing` does.
pub(super) fn is_tempo_description(line: &str) -> bool {
    let is_tempo_word = |word| contains_word(TEMPO_WORDS, word) || contains_word(FEEL_WORDS, word);
    let mut words = line.split([' ', '-', ',', '(', ')']).filter(|word| !word.is_empty());
    words.clone().any(is_tempo_word)
        && words.all(|word| is_tempo_word(word) || word.parse::<u16>().is_ok())
}

/// Parses a time signature. Fails unless its lower number is a note value.
pub(super) fn parse_meter(text: &str) -> Result<Meter> {
    let signature = match text.to_lowercase().as_str() {
        "common time" | "common" => "C",
        "cut time" | "cut" | "alla breve" | "¢" => "C|",
        _ => text,
    };
    let meter = signature.parse::<Meter>().ok();
    meter.filter(|meter| meter.denominator().is_power_of_two()).ok_or_else(|| {
        let expected = "a meter such as 4/4 or 6/8, whose lower number is a power of two";
        ReadError::from_invalid_text("time signature", text, expected)
    })
}

/// The contents of a tempo header.
pub(super) struct Tempo {
    /// The tempo in quarter notes per minute, if the header has a number.
    pub bpm: Option<f64>,
    /// The feel that the header's words name, if any.
    pub feel: Option<Feel>,
}

/// Parses a tempo such as `160`, `160 bpm`, `♩. = 60` or `Medium swing (ca. 132)`. Fails if a
/// number is malformed, if there are several, or if the tempo is outside [`TEMPO_RANGE_BPM`].
pub(super) fn parse_tempo(text: &str) -> Result<Tempo> {
    // Most headers are only a number, which needs no search for words.
    if let Some(bpm) = text.parse().ok().filter(|bpm| TEMPO_RANGE_BPM.contains(bpm)) {
        return Ok(Tempo { bpm: Some(bpm), feel: None });
    }
    let create_error = || {
        let (min_bpm, max_bpm) = TEMPO_RANGE_BPM.into_inner();
        let expected = format!("a number from {min_bpm} to {max_bpm}");
        ReadError::from_invalid_text("tempo", text, &expected)
    };
    let words = text.to_lowercase().replace("bpm", " ");
    let (mut number, mut unit_beats) = (None, 1.0);
    for word in words.split(|c: char| c.is_whitespace() || "=(),~≈".contains(c)) {
        if let Some((_, beats)) = TEMPO_UNITS.iter().find(|(names, _)| names.contains(&word)) {
            unit_beats *= beats;
        } else if word == "dotted" {
            unit_beats *= 1.5;
        } else if let Ok(value) = word.trim_start_matches(['♩', 'q']).parse::<f64>() {
            if number.replace(value).is_some() {
                return Err(create_error());
            }
        } else if word.contains(char::is_numeric) && word != "8ths" {
            return Err(create_error());
        }
    }
    match number.map(|number| number * unit_beats) {
        Some(bpm) if !TEMPO_RANGE_BPM.contains(&bpm) => Err(create_error()),
        bpm => Ok(Tempo { bpm, feel: text.parse().ok() }),
    }
}
