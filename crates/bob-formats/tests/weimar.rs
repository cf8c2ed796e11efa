//! Tests of the Weimar Jazz Database reader.

mod common;

use bob_formats::weimar::{SoloTables, read_solo};
use bob_formats::{Music, ReadError};
use bob_music::Seconds;
use common::format_chords;

const MELODY_CSV: &str = "\
pitch,onset,duration,tatum,phrase_begin
60,9.75,0.25,1,1
62,10.75,0.5,1,0
";
const BEATS_CSV: &str = "\
onset,bar,beat,period,signature,chord
10,0,3,4,'4/4',Bbj7911#
10.5,0,4,4,'4/4',C-7
11,1,1,4,'4/4',F79b/A
12,1,2,4,'4/4',NC
";
const CATALOGUE_CSV: &str = "\
id,performer,title,key,rhythmfeel
x,A Player,A Tune,Bb-maj,LATIN
";

fn read_tables(melody_csv: &str, beats_csv: &str) -> Result<Music, ReadError> {
    read_solo(SoloTables {
        id: "x",
        melody: melody_csv.as_bytes(),
        beats: beats_csv.as_bytes(),
        catalogue: Some(CATALOGUE_CSV.as_bytes()),
    })
}

#[test]
fn note_times_are_converted_to_beats_of_beats_table() {
    let Ok(Music::Performance(solo)) = read_tables(MELODY_CSV, BEATS_CSV) else {
        panic!("expected a performance");
    };
    let chart = &solo.chart;
    let notes = &solo.parts[0].notes;
    let spans: Vec<_> =
        notes.iter().map(|note| (note.onset.to_f64(), note.duration.to_f64())).collect();
    assert_eq!(spans, [(1.5, 0.5), (3.5, 0.75)]);
    assert_eq!(chart.tempo_map.beats_to_seconds(notes[0].onset), Seconds(9.75));
    assert_eq!(chart.tempo_map.beats_to_seconds(notes[1].onset), Seconds(10.75));
    assert!(notes[0].starts_phrase && !notes[1].starts_phrase);
    assert_eq!(format_chords(chart), "Bbmaj9#11@2 Cm7@3 F7b9/A@4 NC@5");
    assert_eq!(chart.title, "A Tune (A Player)");
    assert_eq!(chart.initial_key().to_string(), "Bb");
    assert!(!chart.feel.unwrap().is_swung());
}

#[test]
fn byte_order_mark_semicolons_crlf_and_blank_rows_do_not_affect_result() {
    let rows = MELODY_CSV.replace(',', ";").replace('\n', "\r\n");
    let spreadsheet_csv = format!("\u{FEFF}{rows};;;;\r\n");
    assert_eq!(read_tables(&spreadsheet_csv, BEATS_CSV), read_tables(MELODY_CSV, BEATS_CSV));
}

#[test]
fn errors_name_line_value_and_expectation() {
    let error = read_tables(&MELODY_CSV.replace("62", "D4"), BEATS_CSV).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 3: invalid value \"D4\" in the pitch column: expected a number such as 1.5"
    );
    let error = read_tables(MELODY_CSV, &BEATS_CSV.replace("12,", "9,")).unwrap_err();
    assert_eq!(error.line_number(), Some(5));
    assert_eq!(
        error.message,
        "in the beats table, beat onset 9 is out of order: expected at least 0.001 seconds after \
         the previous onset, 11"
    );
}
