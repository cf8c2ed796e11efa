//! Splitting of the text between two bar lines into tokens.

use std::borrow::Cow;

use bob_music::{Chord, EndingPasses};

use super::symbol::{is_chord, is_degree_chord, parse_letter_chord};
use crate::directions::parse_repeat_count;
use crate::error::{ReadError, Result, quote_excerpt};

/// The quotation marks that keyboards and word processors produce: six double and two single.
const QUOTATION_MARKS: [char; 8] = ['"', '“', '”', '„', '«', '»', '‘', '’'];
/// The abbreviations whose full stop is not a beat.
const ABBREVIATIONS: [&str; 8] = ["maj.", "min.", "dim.", "aug.", "sus.", "alt.", "dom.", "add."];

/// An element of a bar.
#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A word that must be a chord symbol, unless its context gives it another meaning.
    Symbol(Cow<'a, str>),
    /// A slash or a dot, which extends the previous chord by one beat.
    Beat,
    /// A dash, which may be a beat, a separator or a minor sign.
    Dash(&'a str),
    /// The sign that repeats this number of previous bars, with its text.
    BarRepeat(usize, &'a str),
    /// The number of times that a passage is played, with its text.
    RepeatCount(u8, &'a str),
    /// The number of an ending, with its text.
    Ending(EndingPasses, &'a str),
    /// The text in quotation marks.
    Quoted(&'a str),
    /// The text in parentheses.
    Parenthesised(&'a str),
    /// The text in braces.
    Pin(&'a str),
}

/// Splits `text` into tokens. Fails if a quotation mark, parenthesis or brace is not closed.
pub(super) fn split_tokens(mut text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut is_at_bar_start = true;
    loop {
        text = text.trim_start_matches(is_separator);
        let Some(first_character) = text.chars().next() else { return Ok(tokens) };
        let after_first = &text[first_character.len_utf8()..];
        is_at_bar_start &= matches!(tokens.last(), None | Some(Token::Quoted(_) | Token::Pin(_)));
        if is_at_bar_start && let Some((passes, remainder)) = split_ending(text) {
            tokens.push(Token::Ending(passes, &text[..text.len() - remainder.len()]));
            text = remainder;
        } else if QUOTATION_MARKS.contains(&first_character) {
            // In double quotation marks, ’ is an apostrophe.
            let (double_marks, single_marks) = QUOTATION_MARKS.split_at(6);
            let closing_marks =
                if single_marks.contains(&first_character) { single_marks } else { double_marks };
            let (quoted, remainder) = after_first
                .split_once(closing_marks)
                .ok_or_else(|| create_unclosed_error(text, "quotation mark"))?;
            tokens.push(Token::Quoted(quoted));
            text = remainder;
        } else if first_character == '{' {
            let (pin, remainder) =
                after_first.split_once('}').ok_or_else(|| create_unclosed_error(text, "brace"))?;
            tokens.push(Token::Pin(pin));
            text = remainder;
        } else {
            let word;
            (word, text) = split_word(text)?;
            push_word(&mut tokens, word);
        }
    }
}

/// Splits a `text` that has an unclosed quotation mark or parenthesis, which extends to its end.
/// Returns `None` if there is another error.
pub(super) fn split_unclosed_tokens(text: &str) -> Option<Vec<Token<'_>>> {
    /// Bounds the time that is spent on a long run of delimiters.
    const MAX_ATTEMPT_COUNT: usize = 16;
    let mut delimiters = text.rmatch_indices(['(', '"']).take(MAX_ATTEMPT_COUNT);
    let (mut tokens, (before, unclosed)) = delimiters
        .find_map(|(index, _)| Some((split_tokens(&text[..index]).ok()?, text.split_at(index))))?;
    if let Some(quoted) = unclosed.strip_prefix('"') {
        tokens.push(Token::Quoted(quoted));
    } else if let Some(Token::Symbol(symbol)) = tokens.last_mut()
        && !before.ends_with(is_separator)
    {
        symbol.to_mut().push_str(unclosed);
    }
    Some(tokens)
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

fn create_unclosed_error(text: &str, delimiter: &str) -> ReadError {
    let word = text.split_whitespace().next().unwrap_or(text);
    ReadError::new_malformed(format!(
        "unclosed {delimiter} in {}: expected a closing {delimiter} in the same bar",
        quote_excerpt(word)
    ))
    .with_token(word)
}

/// Splits an ending such as `1.`, `2)`, `1, 2.` or `1-3.` from the start of `text`.
fn split_ending(text: &str) -> Option<(EndingPasses, &str)> {
    if !text.starts_with(|digit: char| digit.is_ascii_digit()) {
        return None;
    }
    let mut remainder = text;
    loop {
        let after_digits = remainder.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let pass: u8 = remainder[..remainder.len() - after_digits.len()].parse().ok()?;
        if !EndingPasses::parse_list(&pass.to_string()).contains(pass) {
            return None;
        }
        let next_item = after_digits
            .strip_prefix(", ")
            .or_else(|| after_digits.strip_prefix([',', '+', '-', '.']))
            .filter(|item| item.starts_with(|digit: char| digit.is_ascii_digit()));
        if let Some(item) = next_item {
            remainder = item;
            continue;
        }
        let after_ending = after_digits.strip_prefix(['.', ')'])?;
        let passes = EndingPasses::parse_list(&text[..text.len() - after_digits.len()]);
        let is_ending = !passes.is_empty() && !after_ending.starts_with('.');
        return is_ending.then_some((passes, after_ending));
    }
}

/// Splits the first word from `text`. Separators in parentheses, as in `C7(b9, #11)`, are part of
/// the word.
fn split_word(text: &str) -> Result<(&str, &str)> {
    let mut depth = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            'A'..='Z' | 'a'..='z' | '0'..='9' => {}
            '(' => depth += 1,
            ')' if depth == 1 && text.starts_with('(') => return Ok(text.split_at(index + 1)),
            ')' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            _ if is_separator(character)
                || character == '{'
                || QUOTATION_MARKS.contains(&character) =>
            {
                return Ok(text.split_at(index));
            }
            _ => {}
        }
    }
    if depth > 0 { Err(create_unclosed_error(text, "parenthesis")) } else { Ok((text, "")) }
}

/// Appends the tokens of `word`, or joins it to the previous symbol if it is that chord's suffix.
fn push_word<'a>(tokens: &mut Vec<Token<'a>>, word: &'a str) {
    if !matches!(word.as_bytes(), [b'A'..=b'H', ..])
        && let Some(count) = parse_repeat_count(word)
    {
        return tokens.push(Token::RepeatCount(count, word));
    }
    if let Some(Token::Symbol(symbol)) = tokens.last_mut()
        && is_detached_suffix(symbol, word)
    {
        return symbol.to_mut().push_str(word);
    }
    match word {
        "%" | "./." | "𝄎" => tokens.push(Token::BarRepeat(1, word)),
        "%%" => tokens.push(Token::BarRepeat(2, word)),
        "-" | "–" | "—" => tokens.push(Token::Dash(word)),
        "𝄋" => tokens.push(Token::Quoted("Segno")),
        "𝄌" => tokens.push(Token::Quoted("Coda")),
        _ if word.starts_with('(') => tokens.push(Token::Parenthesised(&word[1..word.len() - 1])),
        _ if !word.bytes().any(|byte| matches!(byte, b'-' | b'/' | b'.'))
            || Chord::is_no_chord_symbol(word) =>
        {
            tokens.push(Token::Symbol(word.into()))
        }
        _ if is_dashed_list(word) => {
            let symbols =
                word.split('-').flat_map(|symbol| [Token::Dash("-"), Token::Symbol(symbol.into())]);
            tokens.extend(symbols.skip(1));
        }
        _ => push_symbols_and_beats(tokens, word),
    }
}

/// Returns whether `word` is three or more chords joined by hyphens, as `C-Am-F` is.
fn is_dashed_list(word: &str) -> bool {
    word.matches('-').count() >= 2 && !is_chord(word) && word.split('-').all(is_chord)
}

/// Returns whether `word` continues the chord `symbol` after a space, as in `C maj7` or `G7 b9`.
fn is_detached_suffix(symbol: &str, word: &str) -> bool {
    /// Bounds the time that is spent on a long run of suffixes.
    const MAX_SYMBOL_BYTES: usize = 32;
    let is_suffix = match word.as_bytes() {
        [b'A', b'd' | b'D' | b'u' | b'U' | b'l', ..] | [b'D', b'i' | b'I', ..] => !is_chord(word),
        [b'A'..=b'H', ..] | [b'-' | b'/' | b'.'] | [b'/', b'/', ..] | [.., b'/' | b'.'] => false,
        // After a Nashville number, another number is the next chord.
        _ if symbol.trim_start_matches(['b', '#', '♭', '♯']).starts_with(char::is_numeric) => {
            word.starts_with(char::is_alphabetic) && !is_chord(word)
        }
        [b'6' | b'7' | b'9', ..] | [b'1', b'1' | b'3', ..] => true,
        [b'0'..=b'9', ..] => false,
        [b'b', b'5' | b'9'] | [b'b', b'1', b'3'] => symbol.ends_with(char::is_numeric),
        [b'(', ..] => !word.contains('/') && !word.starts_with("(b7"),
        _ => word != "–" && parse_letter_chord(word).is_none(),
    };
    is_suffix && symbol.len() < MAX_SYMBOL_BYTES && {
        // `add` is complete only with the number that follows it.
        let joined_symbol = format!("{symbol}{word}{}", if word == "add" { "9" } else { "" });
        parse_letter_chord(&joined_symbol).is_some()
            || (is_degree_chord(&joined_symbol) && !word.starts_with(['I', 'V', 'i', 'v', '(']))
    }
}

/// Appends the symbols and beats of a `word` such as `C`, `F//G` or `C.G.`. A single slash inside a
/// word introduces a bass note.
fn push_symbols_and_beats<'a>(tokens: &mut Vec<Token<'a>>, word: &'a str) {
    let has_beat_slashes = word.contains("//");
    let has_beat_dots =
        word.contains('.') && !ABBREVIATIONS.iter().any(|abbreviation| word.contains(abbreviation));
    let is_beat = |character| character == '/' || (has_beat_dots && character == '.');
    let pieces = word
        .split_inclusive(|character| is_beat(character) && (has_beat_slashes || character == '.'));
    // `D.S.` is reported whole, and `D.C.` is not two chords.
    let is_one_word = has_beat_dots
        && (word == "D.C." || word.split(is_beat).any(|part| !part.is_empty() && !is_chord(part)));
    if is_one_word {
        return tokens.push(Token::Symbol(word.into()));
    }
    for piece in pieces {
        let symbol = piece.trim_end_matches(is_beat);
        if !symbol.is_empty() {
            tokens.push(Token::Symbol(symbol.into()));
        }
        tokens.extend((symbol.len()..piece.len()).map(|_| Token::Beat));
    }
}
