//! Detection of a file's format from its contents. The file name is never used.

use crate::csv_table::find_header_line;
use crate::decoding::{decode_text, iter_numbered_lines};
use crate::remark::RemarkCollector;
use crate::{chart, note_table, roman, weimar};

/// The number of leading bytes that are searched for the markers of a text format.
const DETECTION_PREFIX_BYTES: usize = 1 << 16;

/// A supported input format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A standard MIDI file, optionally in a RIFF container.
    Midi,
    /// MusicXML in a zip archive (`.mxl`).
    CompressedMusicXml,
    /// Uncompressed MusicXML, partwise or timewise.
    MusicXml,
    /// iReal Pro links, alone or in an exported HTML playlist.
    IReal,
    /// A Humdrum file with `**kern` spines.
    Kern,
    /// ABC notation.
    Abc,
    /// The melody table of a Weimar Jazz Database solo. Its beats are in a second file, so it must
    /// be read with [`crate::weimar::read_solo`].
    WeimarMelody,
    /// A CSV table of notes, such as [`crate::note_table::write_rows`] writes.
    NoteTable,
    /// A harmonic analysis in RomanText.
    RomanText,
    /// A plain-text chord chart.
    TextChart,
}

impl Format {
    /// Detects the format of a file from its first 64 KiB. Returns `None` if no format matches.
    pub fn detect_from_bytes(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'M', b'T', b'h', b'd', ..]
            | [b'R', b'I', b'F', b'F', _, _, _, _, b'R', b'M', b'I', b'D', ..] => Some(Self::Midi),
            [b'P', b'K', 3, 4, ..] => Some(Self::CompressedMusicXml),
            _ => {
                let prefix = &bytes[..bytes.len().min(DETECTION_PREFIX_BYTES)];
                Self::detect_from_text(&decode_text(prefix, None, &mut RemarkCollector::default()))
            }
        }
    }

    /// Detects a text format. The order of the tests matters, because later ones are less specific.
    fn detect_from_text(text: &str) -> Option<Self> {
        let is_markup = text.trim_start().starts_with('<');
        if is_markup && text.contains("<score-") {
            Some(Self::MusicXml)
        } else if find_header_line(text, &weimar::MELODY_COLUMNS).is_some() {
            Some(Self::WeimarMelody)
        } else if find_header_line(text, &note_table::REQUIRED_COLUMNS).is_some() {
            Some(Self::NoteTable)
        } else if has_line_with_prefix(text, &["**"]) && text.contains("**kern") {
            Some(Self::Kern)
        } else if !is_markup && has_line_with_prefix(text, &["X:", "K:", "%abc"]) {
            Some(Self::Abc)
        } else if text.contains("irealb://") || text.contains("irealbook://") {
            Some(Self::IReal)
        } else if is_markup || text.contains('\0') {
            None
        } else if has_line_with_prefix(text, &["**"]) && has_line_with_prefix(text, &["*-"]) {
            Some(Self::Kern)
        } else if iter_numbered_lines(text)
            .any(|(_, line)| roman::is_bar_line(line) && line.contains(':'))
        {
            Some(Self::RomanText)
        } else if chart::is_text_chart(text) {
            Some(Self::TextChart)
        } else {
            None
        }
    }
}

/// Returns whether any line of `text` starts with one of `prefixes`, ignoring indentation.
fn has_line_with_prefix(text: &str, prefixes: &[&str]) -> bool {
    // A substring search is much faster than splitting into lines, and usually fails.
    prefixes.iter().any(|prefix| text.contains(prefix))
        && iter_numbered_lines(text)
            .any(|(_, line)| prefixes.iter().any(|prefix| line.trim_start().starts_with(prefix)))
}
