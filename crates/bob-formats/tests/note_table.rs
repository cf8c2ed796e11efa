//! Tests of the reader of CSV tables of notes.

mod common;

use bob_formats::{Format, Music, ReadErrorKind, note_table, read_pieces};
use bob_music::Performance;
use common::*;
use proptest::prelude::*;

const TABLE: &str = "piece,note,onset,duration,seconds,pitch,velocity
\"'=Fé, 2\",1,0,1.125,0,60,80
\"'=Fé, 2\",2,1.125,0.333333,0.75,62,90
Rubato,1,1.013,0.5,5.5,70,64
Rubato,2,2,0.5,6,71,64
Rubato,3,3,0.5,7,72,64
";

/// Reads `file`, and writes its pieces as a table again.
fn rewrite_table(file: impl AsRef<[u8]>) -> String {
    let mut bytes = note_table::HEADER.as_bytes().to_vec();
    for piece in read_pieces(file.as_ref()).unwrap() {
        let Performance { chart, parts } = match piece.music.unwrap() {
            Music::Score(score) => score.into(),
            Music::Performance(performance) => performance,
        };
        let notes = parts[0].notes.iter();
        let rows = notes.map(|note| (*note, chart.tempo_map.beats_to_seconds(note.onset)));
        note_table::write_rows(&mut bytes, &piece.title, rows).unwrap();
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn written_table_is_read_back_with_its_titles_times_and_tempos() {
    assert_eq!(rewrite_table(TABLE), TABLE);
    let score = read_score(TABLE);
    assert_eq!(score.chart.title, "=Fé, 2");
    assert_eq!(format_melody(&score), "60@0+9/8 62@9/8+1/3");
    assert_eq!(score.chart.tempo_map, bob_music::TempoMap::from_tempo(90.0));
}

#[test]
fn table_is_read_as_a_spreadsheet_saves_it() {
    let saved = "sep=;\r\nMy notes, 2024;;;;;;\r\n;;;;;;\r\n\
                 Pitch;Velocity; Onset ;Duration;Seconds;Piece;\r\n\
                 62;90;1,125;0,333333;0,75;=Fé, 2;\r\n\
                 72;64;3;0,5;7;Rubato;\r\n;;\r\n\
                 60;80;0;1,125;0;'=Fé, 2\r\n\
                 70;64;1,013;0,5;5,5;Rubato;;\r\n\
                 71;64;2,00;0,5;6;Rubato;\r\n";
    assert_eq!(rewrite_table(saved), TABLE);
    assert_eq!(rewrite_table(encoding_rs::WINDOWS_1252.encode(saved).0), TABLE);
    assert_eq!(rewrite_table(encode_utf16(&TABLE.replace(',', "\t").replace("é\t", "é,"))), TABLE);
}

#[test]
fn only_onset_duration_and_pitch_are_required_and_parts_are_separated() {
    let score = read_score("onset,duration,pitch,part\n0,\"0,5\",72,Flute\n0,2,48,Cello\n");
    assert_eq!(format_melody(&score), "72@0+1/2");
    assert_eq!(score.parts[1].name, "Cello");
    assert!(!score.chart.tempo_map.is_stated());
}

#[test]
fn assumptions_get_a_remark() {
    let pieces = read_pieces(b"onset,duration,pitch,seconds\n0,0,60,2\n1,1,62,1\n").unwrap();
    let remarks: Vec<_> = pieces[0].remarks.iter().map(ToString::to_string).collect();
    assert!(remarks[0].contains("4/4"), "{remarks:?}");
    assert_eq!(
        remarks[1..],
        [
            "line 3: ignored the seconds column, which decreases as the onset increases",
            "line 2: lengthened a note to 0.001 quarter notes"
        ]
    );
}

#[test]
fn invalid_or_ambiguous_cell_is_an_error_with_its_line() {
    for (table, expected) in [
        ("Notes\nonset,duration,pitch\n\n0,1,C4", "line 4: invalid value \"C4\" in the pitch"),
        ("onset,duration,pitch\n0,1,60\n1,1,128", "line 3: in note 2, pitch 128 is out of range"),
        ("onset,duration,pitch\n\"1,250\",1,60", "line 2: invalid value \"1,250\" in the onset"),
        ("onset;duration;pitch\n0,5;1;60\n1.250;1;60", "line 3: invalid value \"1.250\""),
        ("onset,duration,pitch\n0,5,1,60", "line 2: wrong number of columns: found 4"),
        ("onset,duration,pitch,Pitch\n0,1,60,62", "line 1: duplicate column pitch"),
        ("piece,onset,duration,pitch\nA,0,1,60\n,1,1,60", "line 3: empty cell in the piece column"),
    ] {
        let message = read_error_message(table);
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn total_length_of_the_pieces_is_limited() {
    let rows: String = (0..10).map(|number| format!("{number},790000,1,60\n")).collect();
    let error = read_pieces(format!("piece,onset,duration,pitch\n{rows}").as_bytes()).unwrap_err();
    assert_eq!(error.kind, ReadErrorKind::OverLimit);
}

#[test]
fn other_tables_are_not_detected_as_notes() {
    for header in [
        "name,fold",
        "piece,pattern,level,bits,occurrence,note,onset,pitch",
        "melody.id,melody.name,note.id,cpitch,probability,ic,entropy,onset,duration",
    ] {
        assert_eq!(Format::detect_from_bytes(format!("{header}\n").as_bytes()), None, "{header}");
    }
}

proptest! {
    #[test]
    fn mutated_table_never_panics(
        edits in prop::collection::vec((0..TABLE.len(), prop::sample::select(&b"019,;.-e\"\n\r\xE9"[..])), 1..8)
    ) {
        let mut bytes = TABLE.as_bytes().to_vec();
        for (index, byte) in edits {
            bytes[index] = byte;
        }
        let _ = read_pieces(&bytes);
    }
}
