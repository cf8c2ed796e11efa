//! Writing of notes as CSV.

use std::fmt;
use std::io::{self, Write};

use bob_music::{PlayedNote, Seconds};

/// The header line of the rows that [`write_rows`] writes, including its line feed.
pub const HEADER: &str = "piece,note,onset,duration,seconds,pitch,velocity\n";

/// Escapes `text` as one CSV cell. Text that a spreadsheet would evaluate as a formula is prefixed
/// with an apostrophe.
pub fn escape_cell(text: &str) -> String {
    let guard = if has_formula_prefix(text) { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// Removes the apostrophe that [`escape_cell`] may have added from an already unquoted `cell`.
pub fn strip_formula_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| has_formula_prefix(text)).unwrap_or(cell)
}

fn has_formula_prefix(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r'])
}

/// Writes one row to `writer` for each of `notes`, numbered from 1. Each note is paired with its
/// onset in seconds.
///
/// # Errors
///
/// Returns any error from `writer`.
pub fn write_rows(
    writer: &mut impl Write,
    piece_name: &str,
    notes: impl IntoIterator<Item = (PlayedNote, Seconds)>,
) -> io::Result<()> {
    let piece_cell = escape_cell(piece_name);
    for (note_number, (note, onset_seconds)) in (1..).zip(notes) {
        writeln!(
            writer,
            "{piece_cell},{note_number},{},{},{},{},{}",
            TrimmedDecimal(note.onset.to_f64()),
            TrimmedDecimal(note.duration.to_f64()),
            TrimmedDecimal(onset_seconds.to_f64()),
            note.pitch,
            note.velocity
        )?;
    }
    Ok(())
}

/// Displays a number rounded to six decimal places, without trailing zeros.
struct TrimmedDecimal(f64);

impl fmt::Display for TrimmedDecimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let millionths = (self.0 * 1e6).round() as i64;
        let sign = if millionths < 0 { "-" } else { "" };
        let integer_part = millionths.unsigned_abs() / 1_000_000;
        let mut fraction = millionths.unsigned_abs() % 1_000_000;
        let mut digit_count = 6;
        while digit_count > 0 && fraction.is_multiple_of(10) {
            fraction /= 10;
            digit_count -= 1;
        }
        if digit_count == 0 {
            write!(formatter, "{sign}{integer_part}")
        } else {
            write!(formatter, "{sign}{integer_part}.{fraction:0digit_count$}")
        }
    }
}
