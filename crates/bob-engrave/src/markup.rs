//! Escaping and appending of SVG and HTML text.

use std::fmt::{Display, Write};

/// Appends `markup` to `output`, without allocating an intermediate string.
pub(crate) fn append_markup(output: &mut String, markup: impl Display) {
    write!(output, "{markup}").expect("writing to a String cannot fail");
}

/// Escapes `text` for use as element content. Control characters other than a line feed become
/// spaces, because XML cannot represent most of them.
pub(crate) fn escape_text(text: &str) -> String {
    let is_illegal = |character: char| {
        (character.is_control() && character != '\n')
            || matches!(character, '\u{FFFE}' | '\u{FFFF}')
    };
    html_escape::encode_text(&text.replace(is_illegal, " ")).into_owned()
}

/// Escapes `text` for use as a double-quoted attribute value.
pub(crate) fn escape_attribute(text: &str) -> String {
    escape_text(text).replace('"', "&quot;")
}
