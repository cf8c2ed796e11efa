//! Classification of a chart's lines, each without reference to the others.

use std::borrow::Cow;

use super::header::{Field, contains_word, split_bare_header};
use super::symbol::{is_chord, is_degree_chord, resembles_chord};
use super::token::{Token, split_tokens};
use crate::decoding::iter_numbered_lines;
use crate::directions::parse_repeat_count;
use crate::error::{ReadError, Result};

/// The maximum number of lines and parts of lines in a file, which bounds the memory that they use.
const MAX_LINE_COUNT: usize = 1_000_000;
/// The words that name a section.
const SECTION_WORDS: &str = "intro introduction verse pre-chorus prechorus chorus refrain bridge \
    interlude instrumental solo solos head break vamp tag turnaround ending outro coda part \
    section hook middle strophe";
/// The names of headers that name a section if only bars, or nothing, follow them.
const SECTION_HEADER_NAMES: &str = "song tune music groove";
/// The words of lyrics and titles that are also chord symbols.
const CHORD_HOMOGRAPHS: &str = "do go ah eh ho as es des ash dish fish ebb emo";

/// A line of a chart, or one of the parts of a line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Line<'a> {
    Blank,
    /// A header and its value. The value of [`Field::Unsupported`] is the whole header.
    Header(Field, &'a str),
    /// The name of the section that starts here, optionally followed by a repeat count.
    Section(&'a str),
    /// Bars that are separated by `|`.
    Bars(&'a str),
    /// Chords without bar lines.
    Chords(&'a str),
    /// Any other text, such as a title or lyrics.
    Text(&'a str),
}

/// A [`Line`] with its line number, from 1.
pub(super) type NumberedLine<'a> = (usize, Line<'a>);

impl Line<'_> {
    pub(super) fn is_music(self) -> bool {
        matches!(self, Self::Bars(_) | Self::Chords(_))
    }
}

/// Classifies the lines of `text`. Comments and horizontal rules are omitted. Fails if there are
/// more than [`MAX_LINE_COUNT`].
pub(super) fn classify_lines(text: &str) -> Result<Vec<NumberedLine<'_>>> {
    let mut lines = Vec::new();
    for (line_number, line) in iter_numbered_lines(text) {
        classify_line(line.trim(), &mut |line| lines.push((line_number, line)));
        if lines.len() > MAX_LINE_COUNT {
            return Err(ReadError::new_over_limit(format!(
                "the chart exceeds the limit of {MAX_LINE_COUNT} lines"
            )));
        }
    }
    Ok(lines)
}

/// Passes each part of the trimmed `line` to `emit`.
fn classify_line<'a>(line: &'a str, emit: &mut impl FnMut(Line<'a>)) {
    if line.starts_with("//") || is_hash_comment(line) {
        return;
    }
    if line.trim_matches(['-', '=', '_', '*', '~', '—']).is_empty() {
        return emit(Line::Blank);
    }
    if !line.contains('|')
        && let Some(directive) = line.strip_prefix('{').and_then(|line| line.strip_suffix('}'))
    {
        return classify_directive(directive.trim()).into_iter().for_each(emit);
    }
    if let Some((name, value)) = line.split_once(':')
        && let Some(field) = Field::from_name(name)
    {
        let starts_with_bar_line = value.trim_start().starts_with('|');
        // The letters of `Form: |: A :| B |` are not chords.
        if starts_with_bar_line && field == Field::Description {
            return emit(Line::Header(Field::Unsupported, line));
        }
        let is_section = (value.is_empty() || value.bytes().any(|byte| byte == b'|'))
            && contains_word(SECTION_HEADER_NAMES, name.trim())
            && collect_symbols(value).iter().all(|symbol| is_chord(symbol));
        if !starts_with_bar_line && !is_section {
            return emit_headers(field, value, line, emit);
        }
    }
    match split_section_label(line) {
        Some((label, "")) => emit(Line::Section(label)),
        Some((_, remainder)) if parse_repeat_count(remainder).is_some() => {
            emit(Line::Section(line));
        }
        Some((label, remainder)) if let Some(music) = classify_music(remainder) => {
            emit(Line::Section(label));
            emit(music);
        }
        Some((label, remainder)) if is_section_name(label) => {
            emit(Line::Section(label));
            emit(Line::Text(remainder));
        }
        Some(_) if !line.starts_with('[') => emit(Line::Header(Field::Unsupported, line)),
        _ if !line.contains('|')
            && let Some((field, value)) = split_bare_header(line) =>
        {
            emit(Line::Header(field, value));
        }
        _ if !line.contains('|') && is_section_name(line) => emit(Line::Section(line)),
        _ => emit(classify_music(line).unwrap_or(Line::Text(line))),
    }
}

/// Returns whether `line` starts with a `#` that is not the sharp of a degree, as in `#iv° | V |`.
fn is_hash_comment(line: &str) -> bool {
    line.starts_with('#') && {
        let symbols = collect_symbols(line);
        symbols.len() < 2 || !symbols.iter().all(|symbol| is_degree_chord(symbol))
    }
}

/// Emits the header of `field`, and any that follow it on its `line`, as in `Key: G  Time: 3/4`.
fn emit_headers<'a>(
    mut field: Field,
    mut value: &'a str,
    line: &'a str,
    emit: &mut impl FnMut(Line<'a>),
) {
    while matches!(field, Field::Key | Field::Meter | Field::Tempo | Field::Feel | Field::Style)
        && let Some((before_colon, next_value)) = value.split_once(':')
        && let Some((first_value, name)) = before_colon.rsplit_once(char::is_whitespace)
        && let Some(next_field) = Field::from_name(name)
    {
        let first_value = first_value.trim().trim_end_matches([',', ';']);
        emit(Line::Header(field, first_value.strip_suffix(" |").unwrap_or(first_value).trim()));
        (field, value) = (next_field, next_value);
    }
    emit(Line::Header(field, if field == Field::Unsupported { line } else { value.trim() }));
}

/// Classifies the text of a ChordPro directive. Returns `None` if it only delimits an environment.
fn classify_directive(directive: &str) -> Option<Line<'_>> {
    let (name, value) = directive.split_once([':', ' ']).unwrap_or((directive, ""));
    let value = value.trim_start_matches([':', ' ']);
    let label = match value.split_once("label=\"") {
        Some((_, label)) => label.split('"').next().unwrap_or(label),
        None if value.contains('=') => "",
        None => value,
    };
    let name = name.to_lowercase();
    Some(match name.as_str() {
        "t" => Line::Header(Field::Title, value),
        "st" => Line::Header(Field::Description, value),
        "c" | "comment" if is_section_name(value.trim_end_matches(':')) => Line::Section(value),
        "c" => Line::Header(Field::Description, value),
        "ns" | "new_song" => Line::Header(Field::Title, ""),
        "eog" | "eov" | "eoc" | "eob" => return None,
        _ if name.starts_with("end_of_") => return None,
        _ if name.starts_with("start_of_") || contains_word("sog sov soc sob", &name) => {
            // A grid's value may be its shape, such as `4x4`.
            return label.starts_with(char::is_alphabetic).then_some(Line::Section(label));
        }
        _ => match Field::from_name(&name) {
            None | Some(Field::Unsupported) => Line::Header(Field::Unsupported, directive),
            Some(field) => Line::Header(field, value),
        },
    })
}

/// Splits `line` into a label, written `[A]` or `Bridge:`, and the trimmed text after it.
fn split_section_label(line: &str) -> Option<(&str, &str)> {
    let (label, remainder) = match line.strip_prefix('[') {
        Some(after_bracket) => after_bracket.split_once(']')?,
        None => line.split_once(':')?,
    };
    // In `C F :|` the colon belongs to a repeat sign.
    let is_repeat_sign =
        remainder.starts_with('|') && !line.starts_with('[') && !is_label_text(label);
    let is_label = !label.trim().is_empty() && !label.contains(['|', '[']) && !is_repeat_sign;
    is_label.then_some((label.trim(), remainder.trim()))
}

/// Classifies `text` if it has bar lines, or if most of its words resemble chords.
fn classify_music(text: &str) -> Option<Line<'_>> {
    if text.contains('|') {
        return Some(Line::Bars(text));
    }
    let words = collect_symbols(text);
    let is_homograph = |word: &Cow<str>| contains_word(CHORD_HOMOGRAPHS, word);
    let is_prose = match &words[..] {
        [word] if is_degree_chord(word) => true,
        // Among words that are not numerals, `I` is the pronoun.
        _ if words.iter().any(|word| word == "I") => {
            let mut others = words.iter().filter(|word| *word != "I").peekable();
            others.peek().is_some() && !others.any(|word| is_degree_chord(word))
        }
        _ => words.iter().any(is_homograph) && words.iter().all(|w| is_homograph(w) || w == "A"),
    };
    let chord_count = words.iter().filter(|word| resembles_chord(word)).count();
    (!is_prose && 2 * chord_count > words.len()).then_some(Line::Chords(text))
}

/// Returns the words of `text` that are in the position of a chord symbol.
pub(super) fn collect_symbols(text: &str) -> Vec<Cow<'_, str>> {
    let mut symbols = Vec::new();
    for cell in text.split('|').map(trim_cell).filter(|cell| !cell.is_empty()) {
        match split_tokens(cell) {
            Ok(tokens) => symbols.extend(tokens.into_iter().filter_map(|token| match token {
                Token::Symbol(symbol) => Some(symbol),
                _ => None,
            })),
            Err(_) => symbols.extend(cell.split_whitespace().map(Cow::Borrowed)),
        }
    }
    symbols
}

/// Removes the parts of the adjacent bar lines, such as the dots of a repeat sign, from `cell`.
pub(super) fn trim_cell(cell: &str) -> &str {
    let text = cell.trim_ascii();
    let is_plain = |byte: Option<u8>| byte.is_none_or(|byte| byte.is_ascii_alphanumeric());
    if is_plain(text.bytes().next()) && is_plain(text.bytes().next_back()) {
        return text;
    }
    text.trim().trim_matches([':', '[', ']']).trim()
}

/// Splits a trailing repeat count from a section's `label`, and removes its brackets and colon.
pub(super) fn split_section_count(label: &str) -> (&str, Option<u8>) {
    let split = label.rsplit_once([' ', ']', ':']);
    match split.and_then(|(name, count)| Some((name, parse_repeat_count(count)?))) {
        Some((name, count)) => (trim_cell(name), Some(count)),
        None => (trim_cell(label), None),
    }
}

/// Returns whether `text` is a rehearsal letter, such as `A`, `B2` or `A'`.
pub(super) fn is_rehearsal_letter(text: &str) -> bool {
    let letter = text.trim_end_matches(['\'', '’', '′']);
    matches!(letter.as_bytes(), [b'A'..=b'H'] | [b'A'..=b'H', b'1'..=b'4'])
}

/// Returns whether `text` is a conventional section name, such as `Verse 2` or `Chorus x2`.
fn is_section_name(text: &str) -> bool {
    let is_section_word = |word: &str| {
        contains_word(SECTION_WORDS, word.trim_end_matches(|digit: char| digit.is_ascii_digit()))
    };
    let is_qualifier = |word: &str| {
        is_rehearsal_letter(word)
            || word.parse::<u8>().is_ok()
            || contains_word("pre one two three first second last final 1st 2nd i ii iii", word)
    };
    let mut words = split_section_count(text).0.trim_matches(['(', ')', '*']).split_whitespace();
    words.clone().any(is_section_word)
        && words.all(|word| is_section_word(word) || is_qualifier(word))
}

/// Returns whether `text`, which precedes a line's first bar line, can only be a section name.
pub(super) fn is_label_text(text: &str) -> bool {
    let text = text.trim();
    let is_name_word = |word: &str| {
        word.chars().count() > 3 && word.chars().all(char::is_alphabetic) && !is_chord(word)
    };
    let is_free_name = text.split_whitespace().next().is_some_and(|word| {
        is_name_word(word) && !word.starts_with(['A', 'B', 'C', 'D', 'E', 'F', 'G'])
    }) && !text.split_whitespace().any(|word| word.len() > 1 && is_chord(word));
    is_free_name || is_section_name(text) || (is_rehearsal_letter(text) && !is_chord(text))
}
