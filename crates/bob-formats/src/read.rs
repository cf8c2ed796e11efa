//! Dispatch from a file's detected format to its reader.

use crate::decoding::decode_text;
use crate::error::{ReadError, Result};
use crate::format::Format;
use crate::limits::{MAX_FILE_BYTES, MAX_FILE_MEGABYTES};
use crate::musescore::create_musescore_error;
use crate::piece::{Music, Piece};
use crate::remark::{RemarkCollector, Strictness};
use crate::{abc, chart, ireal, kern, midi, musicxml, note_table, roman};

/// Detects the format of `bytes` and reads every piece in the file. The result has at least one
/// piece.
///
/// # Errors
///
/// Fails if the file is empty, exceeds [`MAX_FILE_BYTES`], has an unsupported format, or is invalid
/// as a whole. In formats that hold several pieces (ABC, kern, iReal Pro, CSV and MIDI format 2),
/// an error in one piece is returned in its [`Piece::music`] instead.
pub fn read_pieces(bytes: &[u8]) -> Result<Vec<Piece>> {
    read_pieces_with_strictness(bytes, Strictness::Strict)
}

/// Reads `bytes` like [`read_pieces`]. A piece without errors is the same with any `strictness`.
///
/// # Errors
///
/// Fails where [`read_pieces`] does, except on the errors that `strictness` tolerates.
pub fn read_pieces_with_strictness(bytes: &[u8], strictness: Strictness) -> Result<Vec<Piece>> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ReadError::new_over_limit(format!(
            "file size of {} bytes exceeds the limit of {MAX_FILE_MEGABYTES} MB",
            bytes.len()
        )));
    }
    read_any_format(bytes, strictness)
        .map_err(|error| create_musescore_error(bytes).unwrap_or(error))
}

fn read_any_format(bytes: &[u8], strictness: Strictness) -> Result<Vec<Piece>> {
    let Some(format) = Format::detect_from_bytes(bytes).or_else(|| detect_doubtful_chart(bytes))
    else {
        return Err(create_unknown_format_error(bytes));
    };
    let mut file_remarks = RemarkCollector::from_strictness(strictness);
    let mut pieces = match format {
        Format::Midi => midi::read_sequences(bytes)?,
        Format::CompressedMusicXml => read_compressed_musicxml(bytes, &mut file_remarks)?,
        Format::MusicXml => read_musicxml(bytes, &mut file_remarks)?,
        Format::IReal => {
            ireal::read_links(&decode_text(bytes, None, &mut file_remarks), strictness)
        }
        Format::Kern => kern::read_segments(&decode_text(bytes, None, &mut file_remarks)),
        Format::Abc => read_abc(bytes, &mut file_remarks),
        Format::RomanText => read_roman_text(bytes, &mut file_remarks)?,
        Format::TextChart => {
            chart::read_charts(&decode_text(bytes, None, &mut file_remarks), strictness)?
        }
        Format::NoteTable => {
            let text = decode_text(bytes, None, &mut file_remarks);
            note_table::read_table(&text, &mut file_remarks)?
        }
        Format::WeimarMelody => {
            return Err(ReadError::new_unsupported(
                "missing beats table: a Weimar melody table cannot be read without its beats file",
            ));
        }
    };
    if pieces.is_empty() {
        return Err(ReadError::new_empty("the file contains no pieces: expected at least one"));
    }
    let file_remarks = file_remarks.into_remarks();
    for piece in &mut pieces {
        piece.remarks.splice(..0, file_remarks.iter().cloned());
    }
    Ok(pieces)
}

fn read_compressed_musicxml(bytes: &[u8], remarks: &mut RemarkCollector) -> Result<Vec<Piece>> {
    read_musicxml(&musicxml::extract_document(bytes, remarks)?, remarks)
}

fn read_musicxml(bytes: &[u8], remarks: &mut RemarkCollector) -> Result<Vec<Piece>> {
    Ok(wrap_single_piece(musicxml::read_score(bytes, remarks)?))
}

fn read_abc(bytes: &[u8], remarks: &mut RemarkCollector) -> Vec<Piece> {
    abc::read_tunes(&decode_text(bytes, abc::find_declared_charset(bytes), remarks))
}

fn read_roman_text(bytes: &[u8], remarks: &mut RemarkCollector) -> Result<Vec<Piece>> {
    let text = decode_text(bytes, None, remarks);
    Ok(wrap_single_piece(roman::read_analysis(&text, remarks)?))
}

/// Detects a text that is too faulty, or has too much prose, to count as a chart among other files.
fn detect_doubtful_chart(bytes: &[u8]) -> Option<Format> {
    let text = decode_text(bytes, None, &mut RemarkCollector::default());
    chart::has_chart_syntax(&text).then_some(Format::TextChart)
}

fn wrap_single_piece(music: Music) -> Vec<Piece> {
    vec![Piece::new(1, Ok(music))]
}

/// Creates the error for `bytes` that match no format, distinguishing a blank file.
fn create_unknown_format_error(bytes: &[u8]) -> ReadError {
    if decode_text(bytes, None, &mut RemarkCollector::default()).trim().is_empty() {
        ReadError::new_empty("the file is empty")
    } else {
        ReadError::new_unsupported(
            "unrecognised file format: expected MusicXML, MIDI, ABC, kern, iReal Pro, RomanText, \
             a Weimar solo, a CSV table with the columns onset, duration and pitch, or a text \
             chart with | between its bars",
        )
    }
}
