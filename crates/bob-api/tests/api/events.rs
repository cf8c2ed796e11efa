//! Warnings, skipped inputs and progress reach the caller through the context.

use std::sync::mpsc;

use bob_api::{
    Error, Input, MelodyOptions, ModelOptions, PredictOptions, Preset, ReadOptions, SelectionEvent,
    SelectionOptions, Stage, TaskContext, TaskEvent, TrainOptions, WarningKind, values,
};

use crate::fixtures::{create_melody, get_tune};

#[test]
fn unreadable_input_is_skipped_and_marks_the_result_partial() {
    let context = TaskContext::new();
    let inputs = [Input::from_bytes("letter", "Dear Sir"), create_melody()];
    let music = bob_api::read_music(&inputs, &ReadOptions::default(), &context).unwrap();
    assert_eq!(music.pieces().len(), 1);
    assert!(context.is_partial());
    let skipped = context.take_skipped_inputs();
    assert!(matches!(&skipped[..], [Error::Located { location, .. }] if location == "letter"));
    assert!(context.take_skipped_inputs().is_empty());
}

#[test]
fn last_error_is_returned_if_every_input_fails() {
    let context = TaskContext::new();
    let inputs = [Input::from_bytes("first", ""), Input::from_bytes("second", "")];
    let error = bob_api::read_music(&inputs, &ReadOptions::default(), &context).unwrap_err();
    assert!(matches!(error, Error::Located { location, .. } if location == "second"));
    assert_eq!(context.take_skipped_inputs().len(), 1);
}

#[test]
fn skipped_file_beside_a_single_tune_leaves_the_result_complete() {
    let context = TaskContext::new();
    let members = vec![Input::from_bytes("empty", ""), get_tune("blues.txt")];
    let charts = Input::Group { name: "charts".to_owned(), members };
    bob_api::read_form(&charts, None, &context).unwrap();
    assert_eq!(context.take_skipped_inputs().len(), 1);
    assert!(!context.is_partial());
}

#[test]
fn warning_is_both_emitted_and_stored() {
    let (sender, receiver) = mpsc::channel();
    let context = TaskContext::new().with_event_handler(move |event| {
        if let TaskEvent::Warning(warning) = event {
            sender.send(warning.clone()).unwrap();
        }
    });
    let melody = MelodyOptions { chords: Some(get_tune("blues.txt")), ..Default::default() };
    let options = TrainOptions { melody, ..Default::default() };
    bob_api::train_style(&[create_melody()], &options, &context).unwrap();

    let warnings = context.take_warnings();
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), warnings);
    assert_eq!(warnings.len(), 1);
    assert_eq!(warnings[0].kind, WarningKind::ChordsNotFound);
    assert!(warnings[0].to_string().contains("no chart in `chords`"), "{}", warnings[0]);
}

#[test]
fn prediction_progress_reaches_the_note_count() {
    let (sender, receiver) = mpsc::channel();
    let context = TaskContext::new().with_event_handler(move |event| {
        if let TaskEvent::Progress { stage: Stage::Predicting, completed, total } = event {
            sender.send((completed, total)).unwrap();
        }
    });
    let inputs = [get_tune("hymns.abc")];
    let predictions =
        bob_api::predict_melodies(&inputs, &PredictOptions::default(), &context).unwrap();
    let note_count = predictions.to_table().row_count();
    assert_eq!(receiver.try_iter().max(), Some((note_count, note_count)));
}

#[test]
fn selection_reports_the_viewpoints_of_the_style() {
    let (sender, receiver) = mpsc::channel();
    let context = TaskContext::new().with_event_handler(move |event| {
        if let TaskEvent::Selection(SelectionEvent::Finished(viewpoints)) = event {
            sender.send(viewpoints.to_vec()).unwrap();
        }
    });
    let options = TrainOptions {
        model: ModelOptions {
            preset: Some(Preset::Idyom),
            viewpoints: values::parse_viewpoints("cpitch,cpint").unwrap(),
            ..Default::default()
        },
        selection: SelectionOptions { is_enabled: true, max_links: None },
        ..Default::default()
    };
    let style = bob_api::train_style(&[get_tune("hymns.abc")], &options, &context).unwrap();
    assert_eq!(receiver.try_recv().unwrap(), style.config().viewpoints);
}
