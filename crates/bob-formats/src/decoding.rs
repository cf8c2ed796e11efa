//! Decoding of text files and splitting into lines, shared by the readers.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr_iter, memchr2};

use crate::error::{Location, quote_excerpt};
use crate::remark::RemarkCollector;

/// The number of bytes, from the first one that is not UTF-8, from which an encoding is guessed.
const GUESS_SAMPLE_BYTES: usize = 1 << 16;

/// A top-level domain that makes the detector prefer Windows-1252 when the evidence is weak, as it
/// is in `Bø` or `Cº7`.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// Decodes `bytes` in the encoding of their byte-order mark, or else of `declared_label`, or else
/// in the one that `chardetng` detects. Valid UTF-8 is borrowed.
///
/// `declared_label` is a WHATWG label, such as `iso-8859-1`, that the file itself declares. An
/// unknown label, a guessed encoding and any U+FFFD in the result are added to `remarks`.
pub(crate) fn decode_text<'a>(
    bytes: &'a [u8],
    declared_label: Option<&str>,
    remarks: &mut RemarkCollector,
) -> Cow<'a, str> {
    let encoding = Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(|| find_declared_encoding(declared_label?, remarks))
        .unwrap_or_else(|| detect_encoding(bytes, remarks));
    let (text, _) = encoding.decode_with_bom_removal(bytes);
    if let Some(offset) = find_replacement_character(&text) {
        let line_number = iter_numbered_lines(&text[..text.ceil_char_boundary(offset + 1)]).count();
        let name = encoding.name();
        remarks.add(
            Location::Line(line_number),
            format_args!(
                "the {name} text has invalid or lost characters, which are read as U+FFFD"
            ),
        );
    }
    text
}

/// Returns the offset of the first U+FFFD in `text`. A vectorised search for its first byte is
/// several times faster than [`str::find`].
fn find_replacement_character(text: &str) -> Option<usize> {
    memchr_iter("\u{fffd}".as_bytes()[0], text.as_bytes())
        .find(|&offset| text[offset..].starts_with(char::REPLACEMENT_CHARACTER))
}

/// Returns the encoding that `label` names. A label that was legible as ASCII cannot be in UTF-16
/// text, so UTF-16 is read as UTF-8, as in HTML.
fn find_declared_encoding(label: &str, remarks: &mut RemarkCollector) -> Option<&'static Encoding> {
    let encoding = Encoding::for_label_no_replacement(label.as_bytes());
    if encoding.is_none() {
        let label = quote_excerpt(label);
        remarks.add(Location::Unknown, format_args!("ignored the unknown encoding {label}"));
    }
    encoding.map(Encoding::output_encoding)
}

/// Returns the encoding that `chardetng` detects. Valid UTF-8, for which that is always UTF-8,
/// bypasses the much slower detector.
fn detect_encoding(bytes: &[u8], remarks: &mut RemarkCollector) -> &'static Encoding {
    let valid_length = Encoding::utf8_valid_up_to(bytes);
    if valid_length == bytes.len() {
        return UTF_8;
    }
    let sample = &bytes[..bytes.len().min(valid_length + GUESS_SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
    let valid_text = String::from_utf8_lossy(&bytes[..=valid_length]);
    remarks.add(
        Location::Line(iter_numbered_lines(&valid_text).count()),
        format_args!("the text is not UTF-8, and was read as {}", encoding.name()),
    );
    encoding
}

/// Iterates over the lines of `text` with their line numbers, from 1. A line ends with LF, CRLF or
/// CR.
pub(crate) fn iter_numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut unread_text = Some(text).filter(|text| !text.is_empty());
    (1..).zip(std::iter::from_fn(move || {
        let text = unread_text.take()?;
        let Some(length) = memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        let (line, remainder) = text.split_at(length);
        unread_text = match remainder {
            "\n" | "\r\n" => None,
            _ => Some(remainder.strip_prefix("\r\n").unwrap_or_else(|| &remainder[1..])),
        };
        Some(line)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode_with_remarks(bytes: &[u8], label: Option<&str>) -> (String, Vec<String>) {
        let mut remarks = RemarkCollector::default();
        let text = decode_text(bytes, label, &mut remarks).into_owned();
        (text, remarks.into_remarks().iter().map(ToString::to_string).collect())
    }

    #[test]
    fn lines_end_with_lf_crlf_or_cr() {
        for text in ["", "a", "\n", "a\n\n", "a\r", "a\r\n", "a\r\r\nø\n\rb\r\n\r\nc"] {
            let expected = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
            assert!(iter_numbered_lines(text).eq(expected), "{text:?}");
        }
    }

    #[test]
    fn valid_utf8_is_borrowed() {
        let text = decode_text("\u{feff}Bø7".as_bytes(), None, &mut RemarkCollector::default());
        assert!(matches!(text, Cow::Borrowed("Bø7")));
    }

    #[test]
    fn byte_order_mark_overrides_label_which_overrides_detection() {
        assert_eq!(
            decode_with_remarks(b"\xff\xfeB\0\xf8\0", Some("latin2")),
            ("Bø".into(), vec![])
        );
        assert_eq!(decode_with_remarks(b"B\xf8", Some("ISO-8859-2")), ("Bř".into(), vec![]));
        assert_eq!(decode_with_remarks("Bø".as_bytes(), Some("UTF-16")), ("Bø".into(), vec![]));
    }

    #[test]
    fn legacy_encodings_are_detected_with_a_remark() {
        let western = ["| Bø | E7 |", "| Cº7 |", "| AØ7 |", "Naïma", "“Don’t” – ×2", "Água"];
        let cases = western.map(|text| (text, encoding_rs::WINDOWS_1252));
        for (line, encoding) in
            [&cases[..], &[("Подмосковные", encoding_rs::WINDOWS_1251)]].concat()
        {
            let text = format!("Key: C\r\n{line}");
            let remark =
                format!("line 2: the text is not UTF-8, and was read as {}", encoding.name());
            assert_eq!(decode_with_remarks(&encoding.encode(&text).0, None), (text, vec![remark]));
        }
    }

    #[test]
    fn replacement_characters_and_unknown_labels_get_a_remark() {
        let expected =
            "line 2: the UTF-8 text has invalid or lost characters, which are read as U+FFFD";
        assert_eq!(decode_with_remarks(b"a\n\xe9", Some("utf-8")).1, [expected]);
        assert_eq!(decode_with_remarks("a\n\u{fffd}".as_bytes(), None).1, [expected]);
        assert_eq!(decode_with_remarks(b"a", Some("x")).1, ["ignored the unknown encoding \"x\""]);
    }
}
