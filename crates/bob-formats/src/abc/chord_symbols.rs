//! Conversion of the quoted text in an ABC tune to chords. It happens after the whole tune has been
//! parsed, because one symbol such as `H7` determines the note names of all the others.

use std::borrow::Cow;

use bob_music::{Beats, Chord};

use super::text_encoding::unescape_text;
use crate::error::quote_excerpt;
use crate::german_names::split_german_name;
use crate::remark::LineRemarks;

/// The prefixes that make quoted text an annotation, by giving its position.
const ANNOTATION_PREFIXES: [char; 5] = ['^', '_', '<', '>', '@'];
/// The length beyond which quoted text is not parsed as a chord.
const MAX_SYMBOL_BYTES: usize = 128;
/// The words that are expected in a chord symbol. A word precedes its own prefixes.
const QUALITY_WORDS: [&str; 14] = [
    "major", "minor", "moll", "maj", "min", "dim", "dom", "dur", "aug", "sus", "add", "alt", "is",
    "es",
];

const SOLFEGE_NAMES: [(&str, &str); 8] = [
    ("Do", "C"),
    ("Re", "D"),
    ("Ré", "D"),
    ("Mi", "E"),
    ("Fa", "F"),
    ("Sol", "G"),
    ("La", "A"),
    ("Si", "B"),
];

/// Quoted text that is not a direction.
pub(super) struct QuotedText {
    pub(super) text: String,
    pub(super) onset: Beats,
    pub(super) line_number: usize,
    /// The interval from written to sounding pitch, on the line of fifths.
    pub(super) transposition_fifths: i32,
}

/// A chord symbol at sounding pitch.
pub(super) struct ChordSymbol {
    pub(super) onset: Beats,
    /// The chord, or `None` for "no chord".
    pub(super) chord: Option<Chord>,
    pub(super) line_number: usize,
}

/// The names that a tune uses for roots and bass notes.
#[derive(Clone, Copy, PartialEq)]
enum NoteNaming {
    English,
    German,
    Solfege,
}

/// Converts the `texts` of one voice to chords. Text that resembles a chord but is not played gets
/// a remark.
pub(super) fn parse_chord_symbols(
    texts: &[QuotedText],
    remarks: &mut LineRemarks,
) -> Vec<ChordSymbol> {
    let naming = detect_note_naming(texts, remarks);
    let mut symbols = Vec::with_capacity(texts.len());
    let mut first_bass_note = None;
    for quoted in texts {
        remarks.line_number = quoted.line_number;
        if is_bass_note(&quoted.text) {
            let example = first_bass_note.get_or_insert_with(|| quote_excerpt(&quoted.text));
            remarks.add(format_args!(
                "ignored bass notes such as {example}: a chord's root is a capital"
            ));
        } else if let Some(chord) = parse_text(&quoted.text, naming, remarks) {
            symbols.push(ChordSymbol {
                onset: quoted.onset,
                chord: chord.map(|chord| chord.transpose_by_fifths(quoted.transposition_fifths)),
                line_number: quoted.line_number,
            });
        }
    }
    symbols
}

/// Returns whether `text` is a lower-case note name, other than the dynamic `f`.
fn is_bass_note(text: &str) -> bool {
    text != "f" && matches!(text.as_bytes(), [b'a'..=b'g'] | [b'a'..=b'g', b'#' | b'b'])
}

/// Returns the chords of the first voice that has any, in order of onset. A chord that is replaced,
/// is at or after `end_time`, or is contradicted in another voice gets a remark.
pub(super) fn select_chords(
    symbols_by_voice: Vec<Vec<ChordSymbol>>,
    end_time: Beats,
    remarks: &mut LineRemarks,
) -> Vec<(Beats, Option<Chord>)> {
    let mut add_remark = |symbol: &ChordSymbol, reason: &str| {
        let name = quote_excerpt(symbol.chord.as_ref().map_or("N.C.", |chord| &chord.symbol));
        remarks.add_at(symbol.line_number, format_args!("ignored the chord {name}, {reason}"));
    };
    let mut voices = symbols_by_voice.into_iter().filter(|symbols| !symbols.is_empty());
    let mut symbols = voices.next().unwrap_or_default();
    symbols.sort_by_key(|symbol| symbol.onset);
    for (index, symbol) in symbols.iter().enumerate() {
        let is_replaced =
            |next: &ChordSymbol| next.onset == symbol.onset && next.chord != symbol.chord;
        if symbol.onset >= end_time {
            add_remark(symbol, "which follows the last note");
        } else if symbols.get(index + 1).is_some_and(is_replaced) {
            add_remark(symbol, "because its note has a second chord");
        }
    }
    for other in voices.flatten() {
        let started = &symbols[..symbols.partition_point(|symbol| symbol.onset <= other.onset)];
        if started.last().is_none_or(|symbol| symbol.chord != other.chord) {
            add_remark(&other, "because the chords come from an earlier voice");
        }
    }
    symbols.into_iter().map(|symbol| (symbol.onset, symbol.chord)).collect()
}

/// Detects German names from a chord on H, and solfège from a chord such as `Sol7` in a tune that
/// has no English ones. A bare `H` or `La` can be a fermata or a lyric, so it needs a second chord.
fn detect_note_naming(texts: &[QuotedText], remarks: &mut LineRemarks) -> NoteNaming {
    let is_chord_in =
        |text: &str, naming| parse_symbol(split_alternative(text).0, naming).is_some();
    let find_evidence = |naming, is_candidate: fn(&str) -> bool| {
        let quoted = texts
            .iter()
            .find(|quoted| is_candidate(&quoted.text) && is_chord_in(&quoted.text, naming))?;
        let has_second_chord =
            texts.iter().any(|other| other.text != quoted.text && is_chord_in(&other.text, naming));
        (has_second_chord || quoted.text.contains(['7', 'm'])).then_some(quoted)
    };
    let is_english = |quoted: &QuotedText| {
        is_chord_in(&quoted.text, NoteNaming::English)
            && !is_chord_in(&quoted.text, NoteNaming::Solfege)
    };
    if let Some(quoted) = find_evidence(NoteNaming::German, |text| text.contains('H')) {
        remarks.add_at(
            quoted.line_number,
            format_args!(
                "read the chords as German because of {}: H is B, and B is Bb",
                quote_excerpt(&quoted.text)
            ),
        );
        NoteNaming::German
    } else if let Some(quoted) =
        find_evidence(NoteNaming::Solfege, |text| text.starts_with(['R', 'M', 'S', 'L']))
        && !texts.iter().any(is_english)
    {
        remarks.add_at(
            quoted.line_number,
            format_args!(
                "read the chords as solfège because of {}: Do is C",
                quote_excerpt(&quoted.text)
            ),
        );
        NoteNaming::Solfege
    } else {
        NoteNaming::English
    }
}

/// Returns the chord to play for `text`, which is `Some(None)` for "no chord", or `None` if `text`
/// does not change the chord.
fn parse_text(text: &str, naming: NoteNaming, remarks: &mut LineRemarks) -> Option<Option<Chord>> {
    // Most text is a plain symbol, which needs none of the slower tests.
    if naming == NoteNaming::English
        && !text.ends_with('+')
        && text.len() <= MAX_SYMBOL_BYTES
        && let Ok(chord) = Chord::parse_strict(text)
    {
        return Some(Some(chord));
    }
    let text = &*unescape_text(text);
    if let Some(annotation) = text.strip_prefix(ANNOTATION_PREFIXES) {
        let symbol = annotation.trim();
        if symbol.starts_with(char::is_uppercase) && parse_symbol(symbol, naming).is_some() {
            remarks.add(format_args!(
                "ignored {}, whose first character makes it an annotation and not a chord",
                quote_excerpt(text)
            ));
        }
        return None;
    }
    let (symbol, alternative) = split_alternative(text);
    let chord = match parse_symbol(symbol, naming) {
        Some(chord) => Some(Some(chord)),
        None if Chord::is_no_chord_symbol(symbol) => Some(None),
        None => None,
    };
    if let Some(Some(chord)) = &chord
        && Chord::parse_strict(&chord.symbol).is_err()
    {
        remarks.add(format_args!(
            "ignored the redundant characters in the chord {}",
            quote_excerpt(symbol)
        ));
    }
    if chord.is_none() && resembles_chord(symbol) {
        remarks.add(format_args!(
            "ignored {}, which is not a chord symbol such as Bb7, F#m7b5 or Cmaj7/E",
            quote_excerpt(text)
        ));
    } else if resembles_chord(alternative) {
        remarks.add(format_args!("ignored the alternative chord in {}", quote_excerpt(text)));
    }
    chord
}

/// Splits `text` into its first symbol and any alternative, as in `G(Em)`, `G;Em` or `G Em`. A
/// parenthesis that contains tensions, as in `C7(b9)`, belongs to the symbol.
fn split_alternative(text: &str) -> (&str, &str) {
    let text = text.trim();
    const SEPARATORS: [char; 6] = [';', '\\', '(', '[', ' ', ','];
    if text.len() > MAX_SYMBOL_BYTES || !text.contains(SEPARATORS) || text.parse::<Chord>().is_ok()
    {
        return (text, "");
    }
    let is_chord = |text: &str| {
        let word = text.split([' ', ')', ']', '(', ';']).next().unwrap_or_default();
        word.starts_with(char::is_uppercase)
            && (Chord::is_no_chord_symbol(word)
                || [NoteNaming::German, NoteNaming::Solfege]
                    .iter()
                    .any(|&naming| parse_symbol(word, naming).is_some()))
    };
    for (index, separator) in text.match_indices(SEPARATORS) {
        let (symbol, remainder) = (text[..index].trim_end(), text[index + 1..].trim_start());
        let is_end_of_symbol = match separator {
            ";" => true,
            "\\" if remainder.starts_with('n') => return (symbol, &remainder[1..]),
            "(" if text[..index].ends_with(' ') && is_chord(symbol) => true,
            "(" | "[" => index == 0 || is_chord(remainder),
            _ => is_chord(remainder),
        };
        if is_end_of_symbol {
            return (symbol, remainder);
        }
    }
    (text, "")
}

/// Parses one chord `symbol` whose root and bass note use `naming`.
fn parse_symbol(symbol: &str, naming: NoteNaming) -> Option<Chord> {
    if symbol.len() > MAX_SYMBOL_BYTES {
        return None;
    }
    // The Nottingham collection writes a sharp bass note with `+`.
    let symbol = match symbol.strip_suffix('+') {
        Some(prefix) if symbol.contains('/') => Cow::Owned(format!("{prefix}#")),
        _ => Cow::Borrowed(symbol),
    };
    let split_name = match naming {
        NoteNaming::English => return symbol.parse().ok(),
        NoteNaming::German => split_capital_german_name,
        NoteNaming::Solfege if split_solfege_name(&symbol).is_some() => split_solfege_name,
        NoteNaming::Solfege => return None,
    };
    let translate_name =
        |text| split_name(text).map_or_else(|| text.to_owned(), |(name, suffix)| name + suffix);
    symbol.split('/').map(translate_name).collect::<Vec<_>>().join("/").parse().ok()
}

/// Splits a German note name with a capital letter from `text`, and returns its English name. `His`
/// is excluded, because it is far more often the English word.
fn split_capital_german_name(text: &str) -> Option<(String, &str)> {
    let is_name = text.starts_with(char::is_uppercase) && !text.starts_with("His");
    split_german_name(text, true).filter(|_| is_name)
}

/// Splits a solfège note name from `text`, and returns its English name.
fn split_solfege_name(text: &str) -> Option<(String, &str)> {
    SOLFEGE_NAMES.iter().find_map(|&(name, english)| {
        text.strip_prefix(name).map(|suffix| (english.to_owned(), suffix))
    })
}

/// Returns whether the first word of `text` is a note name with few other letters. The dynamics `f`
/// and `ff`, and "A" as an article, do not count.
fn resembles_chord(text: &str) -> bool {
    let text = text.trim_start_matches(|character: char| !character.is_alphanumeric());
    let word = text.split_whitespace().next().unwrap_or_default();
    let solfege_suffix = SOLFEGE_NAMES.iter().find_map(|(name, _)| word.strip_prefix(name));
    let Some(suffix) =
        solfege_suffix.or(word.strip_prefix(|root| matches!(root, 'A'..='H' | 'a'..='h')))
    else {
        return false;
    };
    let is_ordinary_word = matches!(
        word.trim_end_matches(['.', ')']),
        "f" | "ff" | "fff" | "fp" | "fz" | "dim" | "End"
    ) || (word.eq_ignore_ascii_case("a")
        && text.split_whitespace().nth(1).is_some());
    let unknown_text =
        QUALITY_WORDS.iter().fold(suffix.to_lowercase(), |text, word| text.replace(word, ""));
    let letter_count = unknown_text.chars().filter(|letter| letter.is_alphabetic()).count();
    let max_letter_count = if text.split_whitespace().nth(1).is_some() {
        0
    } else if word.starts_with(char::is_uppercase) && solfege_suffix.is_none() {
        3
    } else {
        1
    };
    !is_ordinary_word
        && (letter_count <= max_letter_count
            || suffix.contains(|sign: char| sign.is_ascii_digit() || sign == '#'))
}
