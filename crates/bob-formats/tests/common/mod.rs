//! Helpers that read test input and format the result for comparison.

#![allow(dead_code, reason = "each test file uses only some of these helpers")]

use bob_formats::{Music, ReadError};
use bob_music::{Chart, ChordChange, Note, Performance, Score, extract_top_line, find_melody_part};

pub fn read_first_piece(file: impl AsRef<[u8]>) -> Result<Music, ReadError> {
    bob_formats::read_pieces(file.as_ref())?.remove(0).music
}

pub fn read_score(file: impl AsRef<[u8]>) -> Score {
    match read_first_piece(file).unwrap() {
        Music::Score(score) => score,
        Music::Performance(_) => panic!("expected a score, got a performance"),
    }
}

pub fn read_performance(file: impl AsRef<[u8]>) -> Performance {
    match read_first_piece(file).unwrap() {
        Music::Performance(performance) => performance,
        Music::Score(_) => panic!("expected a performance, got a score"),
    }
}

/// Returns the message of the error from reading `file`. Panics if reading succeeds.
pub fn read_error_message(file: impl AsRef<[u8]>) -> String {
    read_first_piece(file).unwrap_err().to_string()
}

/// Returns the remarks on the first piece of `file`, as they are displayed.
pub fn read_remarks(file: impl AsRef<[u8]>) -> Vec<String> {
    let piece = bob_formats::read_pieces(file.as_ref()).unwrap().remove(0);
    piece.remarks.iter().map(ToString::to_string).collect()
}

pub fn extract_melody(score: &Score) -> Vec<Note> {
    extract_top_line(&score.parts[find_melody_part(&score.parts).unwrap()].notes)
}

pub fn extract_pitches(score: &Score) -> Vec<u8> {
    extract_melody(score).iter().map(|note| note.pitch).collect()
}

/// Formats each note of the melody as `pitch@onset+duration`.
pub fn format_melody(score: &Score) -> String {
    let format_note = |note: &Note| format!("{}@{}+{}", note.pitch, note.onset, note.duration);
    extract_melody(score).iter().map(format_note).collect::<Vec<_>>().join(" ")
}

/// Formats the melody, with its repeats unfolded, as one letter per note.
pub fn format_unfolded_letters(score: &Score) -> String {
    let melody = extract_melody(&score.unfold_repeats().unwrap());
    melody.iter().map(|note| note.spelling.unwrap().letter()).collect()
}

/// Formats each chord change as `symbol@onset`.
pub fn format_chords(chart: &Chart) -> String {
    let format_change = |change: &ChordChange| match &change.chord {
        Some(chord) => format!("{chord}@{}", change.onset),
        None => format!("NC@{}", change.onset),
    };
    chart.chords.iter().map(format_change).collect::<Vec<_>>().join(" ")
}

/// Encodes `text` as little-endian UTF-16 with a byte-order mark.
pub fn encode_utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}
