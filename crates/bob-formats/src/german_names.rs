//! Translation of German note names, such as H, Fis and Es, to English ones.

/// The signs that alter a note in English.
pub(crate) const ACCIDENTALS: [char; 5] = ['b', '♭', '#', '♯', '♮'];

/// Splits a note name whose German meaning is not its English one from `text`, and returns it in
/// English with a capital letter. B means B♭ only if `is_german`.
pub(crate) fn split_german_name(text: &str, is_german: bool) -> Option<(String, &str)> {
    if is_german && has_plain_b(text) {
        return Some(("Bb".to_owned(), &text[1..]));
    }
    let (letter, remainder) = text.split_at_checked(1)?;
    let letter = letter.chars().next()?.to_ascii_uppercase();
    let (accidental, length) = match (letter, remainder.as_bytes()) {
        ('A' | 'C'..='H', [b'i', b's', ..]) => ("#", 2),
        ('C' | 'D' | 'F'..='H', [b'e', b's', ..]) => ("b", 2),
        ('A' | 'E', [b's', ..]) if !remainder.starts_with("sus") => ("b", 1),
        ('H', [b'b', ..]) => ("b", 1),
        ('H', _) => ("", 0),
        _ => return None,
    };
    let letter = if letter == 'H' { 'B' } else { letter };
    Some((format!("{letter}{accidental}"), &remainder[length..]))
}

/// Returns whether `text` starts with a German note name that English lacks.
pub(crate) fn has_german_name(text: &str) -> bool {
    split_german_name(text, false).is_some()
}

/// Returns whether `text` starts with a B that has no accidental.
pub(crate) fn has_plain_b(text: &str) -> bool {
    text.strip_prefix(['B', 'b']).is_some_and(|remainder| !remainder.starts_with(ACCIDENTALS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn german_names_are_translated() {
        for (text, name, suffix) in
            [("H7", "B", "7"), ("fism", "F#", "m"), ("Es", "Eb", ""), ("B7", "Bb", "7")]
        {
            assert_eq!(split_german_name(text, true), Some((name.to_owned(), suffix)));
        }
    }

    #[test]
    fn english_names_are_not_translated() {
        for text in ["", "C7", "Bb", "B♭", "Esus4", "Asus"] {
            assert_eq!(split_german_name(text, true), None, "{text}");
        }
        assert_eq!(split_german_name("B7", false), None);
    }
}
