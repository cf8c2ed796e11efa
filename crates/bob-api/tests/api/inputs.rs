//! Which files and parts a call reads, and what it reports about them.

use std::fs;
use std::sync::mpsc;

use bob_api::{
    Input, ModelOptions, PredictOptions, ReadOptions, TaskContext, TaskEvent, TranscribeOptions,
    read_music,
};
use bob_formats::midi::write_performance;
use bob_music::Performance;

use crate::fixtures::{MELODY_ABC, create_melody, read_input};

const NOTE_TABLE: &str = "piece,onset,duration,pitch\nA,0,1,60\nB,0,1,62\n";

fn take_messages(context: &TaskContext) -> Vec<String> {
    context.take_warnings().iter().map(ToString::to_string).collect()
}

/// Returns the names of the tunes that `piece` selects from `input`, and the warnings.
fn read_names_and_warnings(input: Input, piece: Option<&str>) -> (Vec<String>, Vec<String>) {
    let context = TaskContext::new();
    let options = ReadOptions { piece: piece.map(str::to_owned), ..Default::default() };
    let music = read_music(&[input], &options, &context).unwrap();
    (music.pieces().iter().map(|piece| piece.name().to_owned()).collect(), take_messages(&context))
}

fn convert_to_performance(abc: &str) -> Performance {
    (*read_input(Input::from_bytes("abc", abc)).pieces()[0]).clone().into_performance()
}

#[test]
fn remarks_are_limited_and_cover_only_the_selected_tunes() {
    let rows: String = (1..=100).map(|number| format!("Tune {number},0,0,60\n")).collect();
    let table = Input::from_bytes("book", format!("piece,onset,duration,pitch\n{rows}"));

    let (_, warnings) = read_names_and_warnings(table.clone(), None);
    assert_eq!(warnings.len(), 11);
    assert!(warnings[0].starts_with("book: the table has no bar lines"), "{warnings:?}");
    assert!(warnings[1].starts_with("book, tune 1 \"Tune 1\": line 2: "), "{warnings:?}");
    assert!(warnings[10].starts_with("book: 91 further warnings omitted"), "{warnings:?}");

    let (_, warnings) = read_names_and_warnings(table, Some("50"));
    assert_eq!(warnings.len(), 2);
    assert!(warnings[1].starts_with("book, tune 50 \"Tune 50\": line 51: "), "{warnings:?}");
}

#[test]
fn note_table_in_a_directory_is_read_only_without_other_music() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("notes.csv"), NOTE_TABLE).unwrap();
    fs::write(directory.path().join("folds.csv"), "name,fold\nA,1\n").unwrap();
    assert_eq!(read_names_and_warnings(directory.path().to_owned().into(), None).0, ["A", "B"]);

    fs::write(directory.path().join("air.abc"), MELODY_ABC).unwrap();
    let (names, warnings) = read_names_and_warnings(directory.path().to_owned().into(), None);
    assert_eq!(names, ["air"]);
    assert!(matches!(&warnings[..], [warning] if warning.contains("notes.csv: skipped")));
}

#[test]
fn musescore_file_in_a_directory_gets_advice_only_without_other_music() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("air.mscx"), "<museScore/>").unwrap();
    let input = Input::from(directory.path().to_owned());
    let result = read_music(std::slice::from_ref(&input), &Default::default(), &TaskContext::new());
    assert!(result.unwrap_err().to_string().contains("export it as MusicXML"));

    fs::write(directory.path().join("air.abc"), MELODY_ABC).unwrap();
    assert_eq!(read_names_and_warnings(input, None), (vec!["Melody".to_owned()], vec![]));
}

#[test]
fn broken_file_beside_the_only_needed_tune_is_reported_as_unneeded() {
    let (sender, receiver) = mpsc::channel();
    let context = TaskContext::new().with_event_handler(move |event| {
        sender.send(matches!(event, TaskEvent::SkippedUnneeded(_))).unwrap();
    });
    let members = vec![Input::from_bytes("empty", ""), Input::from_bytes("vamp", "| C | F |")];
    bob_api::read_form(&Input::Group { name: "charts".into(), members }, None, &context).unwrap();
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [true]);
}

#[test]
fn transcription_takes_and_names_the_soloist_below_the_piano() {
    let mut take = convert_to_performance(
        "X:1\nL:1/4\nK:C\nV:1\n[GBe]2[GBe]2|[Adf]4|\nV:2\nC,E,G,B,|A,F,E,D,|\n",
    );
    take.parts[0].name = "Piano".to_owned();
    take.parts[1].name = "Trombone".to_owned();
    let input = Input::from_bytes("take", write_performance(&take));
    let context = TaskContext::new();
    let music = bob_api::transcribe_takes(&input, &TranscribeOptions::default(), &context).unwrap();
    assert_eq!((*music.pieces()[0]).clone().into_performance().parts[0].notes.len(), 8);
    assert_eq!(
        take_messages(&context),
        ["take: took part 2 \"Trombone\" as the solo; set `part` to take another"]
    );
}

/// Predicts the slices of the ABC `bars` as a MIDI file, and returns the note count and the warnings.
fn predict_midi_slices(bars: &str) -> (usize, Vec<String>) {
    let take = convert_to_performance(&format!("X:1\nL:1/4\nK:C\n{bars}\n"));
    let options = PredictOptions {
        model: ModelOptions { uses_slices: true, ..Default::default() },
        pretraining: vec![create_melody()],
        ..Default::default()
    };
    let context = TaskContext::new();
    let inputs = [Input::from_bytes("take", write_performance(&take))];
    let predictions = bob_api::predict_melodies(&inputs, &options, &context).unwrap();
    (predictions.to_table().row_count(), take_messages(&context))
}

#[test]
fn slices_keep_every_note_of_block_chords_and_report_a_stray_note() {
    let first_bar = "[CGe][F,Ac][CGe][F,A,C]|";
    let expected = (24, vec![]);
    assert_eq!(predict_midi_slices(&format!("{first_bar}[CGe][G,Bd][F,Ac][CGe]|")), expected);
    let expected = (24, vec!["take: the slices omit 1 note outside the main voices".to_owned()]);
    assert_eq!(predict_midi_slices(&format!("{first_bar}[CGe][G,Bd][F,Ac][C,CGe]|")), expected);
}
