//! Tests of the MIDI reader and writer.

mod common;

use bob_formats::midi::write_performance;
use bob_music::{
    Performance, PlayedBeats, PlayedNote, Seconds, extract_top_line, find_melody_part,
};
use common::*;

const TICKS_PER_BEAT: u16 = 10;
const END_OF_TRACK_EVENT: &[u8] = &[0, 0xFF, 0x2F, 0];
/// A quarter note on middle C.
const MIDDLE_C_EVENTS: &[u8] = &[0, 0x90, 60, 80, 10, 0x80, 60, 0];

fn build_chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_be_bytes(), body].concat()
}

/// Builds a MIDI file, appending an end-of-track event to each of `tracks`.
fn build_file(format: u16, division: u16, tracks: &[&[u8]]) -> Vec<u8> {
    let header_fields = [format, tracks.len() as u16, division].map(u16::to_be_bytes);
    let mut bytes = build_chunk(b"MThd", header_fields.as_flattened());
    for events in tracks {
        bytes.extend(build_chunk(b"MTrk", &[events, END_OF_TRACK_EVENT].concat()));
    }
    bytes
}

/// Reads `tracks` as a format 1 file, and returns each melody note's pitch, onset and duration.
fn read_melody(tracks: &[&[u8]]) -> Vec<(u8, f64, f64)> {
    let parts = read_performance(build_file(1, TICKS_PER_BEAT, tracks)).parts;
    let melody = extract_top_line(&parts[find_melody_part(&parts).unwrap()].notes);
    melody.iter().map(|note| (note.pitch, note.onset.to_f64(), note.duration.to_f64())).collect()
}

#[test]
fn unmatched_zero_velocity_and_late_note_offs_are_handled() {
    let unmatched_then_zero_velocity = [0, 0x80, 61, 0, 0, 0x90, 60, 80, 10, 60, 0];
    let note_on_before_note_off = [0, 0x90, 62, 80, 10, 62, 80, 0, 0x80, 62, 0, 10, 62, 0];
    let events = [&unmatched_then_zero_velocity[..], &note_on_before_note_off].concat();
    assert_eq!(read_melody(&[&events]), [(60, 0.0, 1.0), (62, 1.0, 1.0), (62, 2.0, 1.0)]);
}

#[test]
fn running_status_persists_across_meta_event() {
    let events = [0, 0x90, 60, 80, 10, 0xFF, 1, 1, b'x', 0, 60, 0, 0, 62, 80, 10, 62, 0];
    assert_eq!(read_melody(&[&events]), [(60, 0.0, 1.0), (62, 1.0, 1.0)]);
}

#[test]
fn riff_container_unknown_chunk_latin1_text_and_invalid_key_are_accepted() {
    let latin1_name = [0, 0xFF, 3, 4, b'C', b'a', b'f', 0xE9];
    let invalid_key = [0, 0xFF, 0x59, 2, 90, 255];
    let events = [&latin1_name[..], &invalid_key, MIDDLE_C_EVENTS].concat();
    let mut bytes = build_file(0, TICKS_PER_BEAT, &[&events]);
    bytes.splice(14..14, build_chunk(b"XFIH", b"junk"));
    let performance = read_performance([b"RIFF\0\0\0\0RMIDdata\0\0\0\0", &bytes[..]].concat());
    assert_eq!(performance.chart.title, "Café");
    assert_eq!(
        performance.parts[0].notes,
        [PlayedNote::new(PlayedBeats::ZERO, PlayedBeats(1.0), 60, 80)]
    );
}

#[test]
fn tempo_is_read_from_any_track() {
    let tempo_60_bpm = [0, 0xFF, 0x51, 3, 0x0F, 0x42, 0x40];
    let bytes = build_file(1, TICKS_PER_BEAT, &[MIDDLE_C_EVENTS, &tempo_60_bpm]);
    assert_eq!(
        read_performance(bytes).chart.tempo_map.beats_to_seconds(PlayedBeats(1.0)),
        Seconds(1.0)
    );
}

#[test]
fn division_with_top_bit_set_is_smpte_only_for_valid_frame_rate() {
    // The note lasts 55,440 ticks.
    let events = [0, 0x90, 60, 80, 0x83, 0xB1, 0x10, 60, 0];
    let read_duration =
        |division| read_performance(build_file(0, division, &[&events])).parts[0].notes[0].duration;
    assert_eq!(read_duration(55_440), PlayedBeats(1.0));
    // At 25 frames per second and 40 ticks per frame, that is 55.44 seconds, or 110.88 beats at the
    // default tempo of 120.
    assert!((read_duration(0xE728) - PlayedBeats(110.88)).abs() < PlayedBeats(1e-9));
}

#[test]
fn melody_extraction_handles_overlaps_pedal_and_left_hand_chords() {
    let events = [
        0, 0xB0, 64, 127, 0, 0x90, 48, 60, 0, 52, 60, 0, 72, 90, 10, 71, 90, 2, 72, 0, 6, 71, 0, 2,
        71, 90, 10, 71, 0, 0, 48, 0, 0, 52, 0,
    ];
    assert_eq!(read_melody(&[&events]), [(72, 0.0, 1.0), (71, 1.0, 0.8), (71, 2.0, 1.0)]);
}

#[test]
fn melody_selection_skips_bass_and_drum_tracks() {
    let bass = [0, 0x91, 40, 80, 10, 40, 0];
    let drums = [0, 0x99, 81, 80, 10, 81, 0];
    assert_eq!(read_melody(&[&bass, &drums, MIDDLE_C_EVENTS]), [(60, 0.0, 1.0)]);
    assert_eq!(
        read_error_message(build_file(1, TICKS_PER_BEAT, &[&drums])),
        "the piece has only percussion: expected pitched notes or chords"
    );
}

#[test]
fn format_2_file_has_one_piece_per_track() {
    let bytes = build_file(2, TICKS_PER_BEAT, &[MIDDLE_C_EVENTS, MIDDLE_C_EVENTS]);
    assert_eq!(bob_formats::read_pieces(&bytes).unwrap().len(), 2);
}

#[test]
fn file_truncated_at_any_length_is_rejected() {
    let bytes = build_file(1, TICKS_PER_BEAT, &[MIDDLE_C_EVENTS, MIDDLE_C_EVENTS]);
    assert!((0..bytes.len()).all(|length| read_first_piece(&bytes[..length]).is_err()));
    assert_eq!(
        read_error_message(&bytes[..bytes.len() - 1]),
        "track 2: truncated file: expected a complete track (the header declares 2)"
    );
}

#[test]
fn event_errors_name_track_tick_and_byte() {
    let read_message = |events| read_error_message(build_file(0, TICKS_PER_BEAT, &[events]));
    assert_eq!(
        read_message(&[5, 0x90, 60, 0x91]),
        "track 1: invalid data byte 0x91 at tick 5: expected a value from 0x00 to 0x7F"
    );
    assert!(
        read_message(&[5, 0x3C, 80]).starts_with("track 1: invalid status byte 0x3C at tick 5")
    );
}

#[test]
fn pedal_duration_is_separate_from_key_duration_and_round_trips() {
    let events = [
        0, 0x90, 60, 80, 2, 0xB0, 64, 127, 3, 0x90, 60, 0, 5, 62, 80, 5, 62, 0, 15, 0xB0, 64, 0, 0,
        0x90, 64, 80, 10, 64, 0,
    ];
    let original = read_performance(build_file(1, TICKS_PER_BEAT, &[&events]));
    let decoded = read_performance(write_performance(&original));
    for performance in [original, decoded] {
        let notes = &performance.parts[0].notes;
        let durations: Vec<_> = notes
            .iter()
            .map(|note| (note.duration.to_f64(), note.pedal_duration.to_f64()))
            .collect();
        assert_eq!(durations, [(0.5, 2.5), (0.5, 1.5), (1.0, 0.0)]);
    }
}

/// Returns the title and the remarks of a file that has `events` and then one note.
fn read_title_and_remarks(events: &[u8]) -> (String, Vec<String>) {
    let bytes = build_file(0, TICKS_PER_BEAT, &[&[events, MIDDLE_C_EVENTS].concat()]);
    let piece = bob_formats::read_pieces(&bytes).unwrap().remove(0);
    (piece.title, piece.remarks.iter().map(ToString::to_string).collect())
}

fn build_meta_event(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[0, 0xFF, kind, data.len() as u8], data].concat()
}

#[test]
fn track_name_is_read_as_utf8_or_in_a_detected_encoding() {
    for title in ["Água – Fé", "枯葉"] {
        let events = build_meta_event(3, title.as_bytes());
        assert_eq!(read_title_and_remarks(&events), (title.to_owned(), vec![]));
    }
    let events = build_meta_event(3, &encoding_rs::WINDOWS_1251.encode("Катюша").0);
    let remark = "track 1: the text is not UTF-8, and was read as windows-1251".to_owned();
    assert_eq!(read_title_and_remarks(&events), ("Катюша".to_owned(), vec![remark]));
}

#[test]
fn written_windows_1252_text_is_read_back_without_a_remark() {
    let titles = "Bourrée|Skål|Größe|Ça ira|À Paris|Água|Naïma|Øl|Þórður|¿Qué será?|½ time|Nº 5|ÉTÉ|\
                  Don’t|“Só” – João|Coração|Hääyö|Bø|Æ|é|Œuvre…|© 1959|Über|Mañana|Så rör på|Zoë|Blå";
    for title in titles.split('|') {
        let mut performance: Performance = read_score("X:1\nK:C\n\"Bø7\"C4 \"C°7\"D4|").into();
        performance.chart.title = title.to_owned();
        let piece = bob_formats::read_pieces(&write_performance(&performance)).unwrap().remove(0);
        assert_eq!((piece.title.as_str(), &piece.remarks[..]), (title, &[][..]));
        assert_eq!(piece.music.unwrap().chart().chords, performance.chart.chords);
    }
}

#[test]
fn ignored_events_and_unreleased_notes_get_a_remark() {
    for (events, expected) in [
        (
            build_meta_event(0x58, &[0, 2]),
            "ignored an invalid time signature with the bytes [00, 02]",
        ),
        (
            build_meta_event(0x59, &[9, 0]),
            "ignored an invalid key signature with the bytes [09, 00]",
        ),
        (build_meta_event(0x51, &[0; 3]), "ignored an invalid tempo with the bytes [00, 00, 00]"),
        (build_meta_event(1, b"chord: Q7"), "read the unknown chord \"Q7\" as N.C."),
        (build_meta_event(1, b"feel: odd"), "ignored the unknown feel \"odd\""),
        (vec![0, 0x90, 72, 80], "a note that has no note-off lasts until the end of its track"),
    ] {
        assert_eq!(read_title_and_remarks(&events).1, [format!("track 1: {expected}")]);
    }
    let silent_events = [build_meta_event(1, b"chord: N.C."), vec![0, 0x99, 36, 80]].concat();
    assert!(read_title_and_remarks(&silent_events).1.is_empty());
}
