//! The declared character set of an ABC file, and the escape sequences in its text.

use std::borrow::Cow;

use unicode_normalization::char::compose;

/// The number of leading bytes that are searched for a declared character set.
const CHARSET_SEARCH_BYTES: usize = 4096;

/// The mnemonic of each accent, as in `\'e`, with its combining character.
const ACCENTS: [(char, char); 13] = [
    ('`', '\u{300}'),
    ('\'', '\u{301}'),
    ('^', '\u{302}'),
    ('~', '\u{303}'),
    ('=', '\u{304}'),
    ('u', '\u{306}'),
    ('.', '\u{307}'),
    ('"', '\u{308}'),
    ('H', '\u{30B}'),
    ('v', '\u{30C}'),
    ('c', '\u{327}'),
    (',', '\u{327}'),
    (';', '\u{328}'),
];

/// The other mnemonics, without their backslash. A mnemonic precedes its own prefixes.
const MNEMONICS: [(&str, char); 23] = [
    ("\\", '\\'),
    ("%", '%'),
    ("&", '&'),
    ("ss", 'ß'),
    ("AA", 'Å'),
    ("aa", 'å'),
    ("oA", 'Å'),
    ("oa", 'å'),
    ("AE", 'Æ'),
    ("ae", 'æ'),
    ("OE", 'Œ'),
    ("oe", 'œ'),
    ("/O", 'Ø'),
    ("/o", 'ø'),
    ("/L", 'Ł'),
    ("/l", 'ł'),
    ("DH", 'Ð'),
    ("dh", 'ð'),
    ("TH", 'Þ'),
    ("th", 'þ'),
    ("O", 'Ø'),
    ("o", 'ø'),
    ("\"", '"'),
];

/// Returns the label in a `%%abc-charset` or `I:abc-charset` line before the first tune's body.
pub(crate) fn find_declared_charset(bytes: &[u8]) -> Option<&str> {
    let prefix = &bytes[..bytes.len().min(CHARSET_SEARCH_BYTES)];
    let lines = prefix.split(|byte| matches!(byte, b'\n' | b'\r'));
    lines.take_while(|line| !line.starts_with(b"K:")).find_map(|line| {
        let directive = line.strip_prefix(b"%%").or(line.strip_prefix(b"I:"))?.trim_ascii_start();
        let value = directive.strip_prefix(b"abc-charset")?.trim_ascii_start();
        str::from_utf8(value.split(|byte| b" \t%".contains(byte)).next()?).ok()
    })
}

/// Decodes the mnemonics (`\'e`), code points (`\u00e9`) and HTML entities (`&eacute;`) in `text`.
/// An unknown escape sequence is unchanged.
pub(super) fn unescape_text(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return html_escape::decode_html_entities(text);
    }
    let mut output = String::new();
    let mut remainder = text;
    while let Some((mut before, escape)) = remainder.split_once('\\') {
        let (character, mut after) = split_escape(escape).unwrap_or(('\\', escape));
        // Text from TeX encloses the sequence in braces, as in `{\"o}`.
        if let (Some(opened), Some(closed)) = (before.strip_suffix('{'), after.strip_prefix('}')) {
            (before, after) = (opened, closed);
        }
        output += &html_escape::decode_html_entities(before);
        output.push(character);
        remainder = after;
    }
    Cow::Owned(output + &html_escape::decode_html_entities(remainder))
}

/// Decodes the escape sequence at the start of `text`, which follows a backslash, and also returns
/// the remaining text. Returns `None` if the sequence is unknown.
fn split_escape(text: &str) -> Option<(char, &str)> {
    let split_code_point = |prefix: &str, digit_count: usize, radix: u32| {
        let (digits, remainder) = text.strip_prefix(prefix)?.split_at_checked(digit_count)?;
        let character = char::from_u32(u32::from_str_radix(digits, radix).ok()?)?;
        (!character.is_control()).then_some((character, remainder))
    };
    split_code_point("u", 4, 16)
        .or_else(|| split_code_point("U", 8, 16))
        .or_else(|| split_code_point("", 3, 8))
        .or_else(|| split_accented_letter(text))
        .or_else(|| {
            MNEMONICS.iter().find_map(|&(name, letter)| Some((letter, text.strip_prefix(name)?)))
        })
}

/// Decodes an accent and a letter, such as `'e` or `c{c}`, and also returns the remaining text.
fn split_accented_letter(text: &str) -> Option<(char, &str)> {
    let (accent, operand) =
        ACCENTS.iter().find_map(|&(name, accent)| Some((accent, text.strip_prefix(name)?)))?;
    let (letter, remainder) = match operand.as_bytes() {
        [b'{', letter, b'}', ..] => (*letter, operand.get(3..)?),
        [letter, ..] => (*letter, operand.get(1..)?),
        [] => return None,
    };
    Some((compose(char::from(letter), accent)?, remainder))
}
