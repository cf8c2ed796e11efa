//! Saving and encoding results, and converting them to tables.

use std::fs;

use bob_api::{
    ClassifyOptions, Column, Error, Export, ExportOptions, Folds, GenerateOptions, OutputError,
    OutputFormat, PatternOptions, PredictOptions, ReadOptions, Style, Table, TaskContext,
    TrainOptions, Transposition, UsageError,
};

use crate::fixtures::{MELODY_ABC, create_melody, get_tune, get_tune_path, read_input};

/// Asserts that `table` has the header and the values of the CSV file of `result`.
fn assert_table_matches_csv(table: &Table, result: &impl Export) {
    let csv = result.encode_as(OutputFormat::Csv, ExportOptions::default(), &TaskContext::new());
    let csv = String::from_utf8(csv.unwrap()).unwrap();
    let rows: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(table.columns.len(), rows[0].len());
    assert!(table.row_count() > 0);
    for (index, (name, column)) in table.columns.iter().enumerate() {
        assert_eq!(name, rows[0][index]);
        let cells = rows[1..].iter().map(|row| row[index]);
        let is_equal = match column {
            Column::Text(runs) => {
                cells.eq(runs.iter().flat_map(|run| vec![run.text.as_str(); run.row_count]))
            }
            Column::Integer(values) => {
                cells.map(|cell| cell.parse::<i64>().unwrap()).eq(values.iter().copied())
            }
            Column::Float(values) => {
                cells.map(|cell| cell.parse::<f64>().unwrap()).eq(values.iter().copied())
            }
        };
        assert!(is_equal, "column {name} differs");
    }
}

#[test]
fn tables_have_the_values_of_the_csv_files() {
    let context = TaskContext::new();
    let inputs = [get_tune("hymns.abc"), get_tune("solos.abc")];

    let options = PredictOptions { keeps_distributions: true, ..Default::default() };
    let predictions = bob_api::predict_melodies(&inputs, &options, &context).unwrap();
    assert_table_matches_csv(&predictions.to_table(), &predictions);

    let options = ClassifyOptions { folds: Some(Folds::Count(2)), ..Default::default() };
    let classes = bob_api::classify_melodies(&inputs, &options, &context).unwrap();
    assert_table_matches_csv(&classes.to_table(), &classes);

    let patterns = bob_api::find_patterns(&inputs, &PatternOptions::default(), &context).unwrap();
    assert_table_matches_csv(&patterns.to_table(), &patterns);
}

#[test]
fn result_never_replaces_a_file_that_it_was_derived_from() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("corpus.abc");
    fs::copy(get_tune_path("hymns.abc"), &path).unwrap();
    let context = TaskContext::new();
    let corpus = read_input(path.clone().into());
    let style = bob_api::train_style(&[corpus.into()], &TrainOptions::default(), &context).unwrap();
    let options = GenerateOptions { seed: Some(1), ..Default::default() };
    let melody = bob_api::generate_melodies(&style.into(), &options, &context).unwrap();

    let result = melody.save_to(&path, ExportOptions::default(), &context);
    assert!(matches!(result, Err(Error::Output(OutputError::ReplacesInput { .. }))));
    assert_eq!(fs::read(path).unwrap(), fs::read(get_tune_path("hymns.abc")).unwrap());
}

#[test]
fn declared_output_that_is_an_input_fails_before_any_stage() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("melody.abc");
    fs::write(&path, MELODY_ABC).unwrap();
    let mut context =
        TaskContext::new().with_event_handler(|event| panic!("unexpected event {event:?}"));
    context.set_output_paths(&[&path]);
    let result = bob_api::train_style(&[path.into()], &TrainOptions::default(), &context);
    assert!(matches!(result, Err(Error::Output(OutputError::ReplacesInput { .. }))));
}

#[test]
fn loaded_style_can_be_saved_to_its_own_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("melody.style");
    let context = TaskContext::new();
    let style =
        bob_api::train_style(&[create_melody()], &TrainOptions::default(), &context).unwrap();
    style.save_to(&path, ExportOptions::default(), &context).unwrap();
    Style::load_file(&path).unwrap().save_to(&path, ExportOptions::default(), &context).unwrap();
    let encoded = style.encode_as(OutputFormat::Style, ExportOptions::default(), &context).unwrap();
    assert_eq!(fs::read(path).unwrap(), encoded);
}

#[test]
fn streaming_conversion_matches_saving_the_read_music() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("hymns.abc");
    let context = TaskContext::new();
    let export_options = ExportOptions::default();
    let inputs = [get_tune("hymns.abc")];
    let tune_count =
        bob_api::convert_music(&inputs, &path, &ReadOptions::default(), export_options, &context);
    assert_eq!(tune_count.unwrap(), 4);
    let encoded =
        read_input(get_tune("hymns.abc")).encode_as(OutputFormat::Abc, export_options, &context);
    assert_eq!(fs::read(path).unwrap(), encoded.unwrap());
}

#[test]
fn encoding_rejects_unsupported_formats_and_options() {
    let context = TaskContext::new();
    let hymns = read_input(get_tune("hymns.abc"));
    let encode_hymns =
        |format, transposition| hymns.encode_as(format, ExportOptions { transposition }, &context);
    assert!(matches!(
        encode_hymns(OutputFormat::Json, Transposition::Concert),
        Err(Error::Output(OutputError::UnsupportedFormat { extension: "json", .. }))
    ));
    assert!(matches!(
        encode_hymns(OutputFormat::Midi, Transposition::Concert),
        Err(Error::Output(OutputError::TooManyTunes { tune_count: 4, .. }))
    ));
    assert!(matches!(
        encode_hymns(OutputFormat::Abc, Transposition::BFlat),
        Err(Error::Usage(UsageError::TranspositionUnsupported))
    ));
}

#[test]
fn save_to_refuses_to_replace_the_companion_tables_of_a_weimar_solo() {
    let directory = tempfile::tempdir().unwrap();
    let files = [
        ("solo.csv", "pitch,onset,duration,tatum,phrase_begin\n60,10,0.25,1,1\n62,10.5,0.5,1,0\n"),
        (
            "solo_beattrack.csv",
            "onset,bar,beat,period,signature,chord\n10,1,1,4,'4/4',C7\n10.5,1,2,4,'4/4',C7\n11,1,3,4,'4/4',F7\n",
        ),
        ("solos.csv", "id,title\nsolo,Title\n"),
    ];
    for (name, contents) in files {
        fs::write(directory.path().join(name), contents).unwrap();
    }
    let context = TaskContext::new();
    let inputs = [directory.path().join("solo.csv").into()];
    let music = bob_api::read_music(&inputs, &ReadOptions::default(), &context).unwrap();
    for (name, contents) in files {
        let path = directory.path().join(name);
        let error = music.save_to(&path, ExportOptions::default(), &context).unwrap_err();
        assert!(matches!(error, Error::Output(OutputError::ReplacesInput { .. })), "{error}");
        assert_eq!(fs::read_to_string(path).unwrap(), contents);
    }
}
