//! Recognition of prose among the lines of an ABC tune, whose letters would be read as notes.

use bob_music::RepeatSigns;

use crate::directions::apply_direction_text;

/// Returns whether `symbol` is a lower-case letter that has no meaning in a music line unless a
/// `U:` field defines it. Many tunes use `k` for an accent without defining it.
pub(super) fn is_undefined_letter(symbol: char) -> bool {
    matches!(symbol, 'h'..='j' | 'l'..='t' | 'w')
}

/// Returns whether `line` is prose. A decoration must precede a note, so a word is evident from an
/// undefined letter that does not. If `is_after_section`, any letter that is unusual in music, a
/// year or a direction such as "D.C." is enough.
pub(super) fn is_prose(line: &str, is_after_section: bool) -> bool {
    let symbols = remove_delimited_text(line);
    let next_symbols = symbols.chars().skip(1).chain([' ']);
    let has_word = symbols.chars().zip(next_symbols).any(|(symbol, next_symbol)| {
        let is_before_note = matches!(next_symbol, 'a'..='g' | 'A'..='Z' | 'u' | 'v' | 'x' | 'z')
            || "^_=[({.~".contains(next_symbol);
        (is_undefined_letter(symbol) && (is_after_section || !is_before_note))
            || (matches!(symbol, 'k' | 'y') && next_symbol == ' ' && is_after_section)
            || (symbol.is_alphabetic() && !symbol.is_ascii())
    });
    has_word || has_upper_case_word(&symbols) || (is_after_section && is_caption(&symbols))
}

/// Splits a music `line` into its music and any prose that follows its last section.
pub(super) fn split_trailing_prose(line: &str) -> (&str, &str) {
    let Some(bar_index) = line.rfind('|') else { return (line, "") };
    let is_final_bar_line = line[bar_index..].starts_with("|]");
    let (music, remainder) = line.split_at(bar_index + 1 + usize::from(is_final_bar_line));
    let has_prose = ends_section(music)
        && remainder.starts_with(' ')
        && music.matches('"').count().is_multiple_of(2)
        && is_prose(remainder, is_final_bar_line);
    if has_prose { (music, remainder) } else { (line, "") }
}

/// Returns whether `music` ends with a double bar line or a repeat sign.
pub(super) fn ends_section(music: &str) -> bool {
    matches!(music.as_bytes(), [.., b'|', b']' | b'|'] | [.., b':', b'|'])
}

/// Returns whether a word of `symbols` ends with two capitals that are neither notes nor rests, or
/// has three in a row.
fn has_upper_case_word(symbols: &str) -> bool {
    let is_decoration = |byte: &u8| matches!(byte, b'H'..=b'W' | b'Y');
    symbols.split_whitespace().map(str::as_bytes).any(|word| {
        word.last_chunk::<2>().is_some_and(|letters| letters.iter().all(is_decoration))
            || word.windows(3).any(|letters| letters.iter().all(is_decoration))
    })
}

/// Returns whether `symbols` is a direction, contains a year, or is a horizontal rule.
fn is_caption(symbols: &str) -> bool {
    let mut signs = RepeatSigns::default();
    apply_direction_text(&mut signs, symbols);
    (signs.jump.is_some() && symbols.contains('.'))
        || symbols.as_bytes().windows(4).any(|digits| digits.iter().all(u8::is_ascii_digit))
        || symbols.starts_with(['=', '-']) && !symbols.contains(char::is_alphabetic)
}

/// Removes the quoted text, named decorations and inline fields from `line`.
fn remove_delimited_text(line: &str) -> String {
    let mut symbols = String::with_capacity(line.len());
    let mut characters = line.chars();
    while let Some(symbol) = characters.next() {
        let terminator = match (symbol, characters.as_str().as_bytes()) {
            ('"' | '!' | '+', _) => Some(symbol),
            ('[', [_, b':', ..]) => Some(']'),
            _ => None,
        };
        match terminator.and_then(|terminator| characters.as_str().split_once(terminator)) {
            Some((_, remainder)) => characters = remainder.chars(),
            None if terminator == Some(']') => break,
            None => symbols.push(symbol),
        }
    }
    symbols
}
