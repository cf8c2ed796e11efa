//! Errors carry their cause and their option as data.

use bob_api::{
    BeatOptions, ClassifyOptions, EngineKind, EngineOptions, Error, Folds, GenerateOptions,
    GenerationMethod, Input, InputError, LearnOptions, MelodyOptions, OptionError, OptionName,
    OptionSyntax, PredictOptions, ReadOptions, SelectionOptions, SoloOptions, StorageErrorKind,
    TaskContext, TradeOptions, UsageError,
};

use crate::fixtures::{create_melody, get_tune, read_input};

/// Spells an option as its external name in angle brackets.
struct BracketSyntax;

impl OptionSyntax for BracketSyntax {
    fn format_name(&self, option: OptionName) -> String {
        format!("<{}>", option.external_name())
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("<{}={value}>", option.external_name())
    }
}

#[test]
fn out_of_range_value_is_rejected_before_any_input_is_read() {
    let options = TradeOptions { turn_bars: 0, ..Default::default() };
    let error =
        bob_api::trade_solos(&"missing.mid".into(), &options, &TaskContext::new()).unwrap_err();
    assert!(matches!(error, Error::Option(OptionError::InvalidValue { .. })));
    assert_eq!(error.option_name(), Some(OptionName::TurnBars));
    let expected = "expected a number from 1 to 1024";
    assert_eq!(error.to_string(), format!("invalid value '0' for `turn_bars`: {expected}"));
    assert_eq!(
        error.format_message(&BracketSyntax),
        format!("invalid value '0' for <turn>: {expected}")
    );
}

#[test]
fn nan_is_out_of_range() {
    let options = EngineOptions { echo: f32::NAN, ..Default::default() };
    assert_eq!(options.validate().unwrap_err().option_name(), Some(OptionName::Echo));
}

#[test]
fn bar_range_from_zero_is_rejected() {
    let options = LearnOptions { bar_ranges: vec![0..=4, 6..=8], ..Default::default() };
    assert_eq!(options.validate().unwrap_err().option_name(), Some(OptionName::BarRanges));
}

#[test]
fn conflicts_and_dependencies_name_both_options() {
    let conflict = BeatOptions { has_click: true, has_no_click: true, ..Default::default() };
    let dependency = SelectionOptions { is_enabled: false, max_links: Some(3) };
    for (result, expected) in [
        (conflict.validate(), "<click> cannot be used with <no-click>"),
        (dependency.validate(), "<max-links> requires <select>"),
        (ClassifyOptions::default().validate(), "either <style> or <folds> is required"),
    ] {
        assert_eq!(result.unwrap_err().format_message(&BracketSyntax), expected);
    }
}

#[test]
fn inapplicable_option_names_the_required_setting() {
    let options = EngineOptions { engine: EngineKind::Thesis, density: 0.5, ..Default::default() };
    let error = options.build_engine(None).unwrap_err();
    assert_eq!(error.format_message(&BracketSyntax), "<busy> requires <engine=jazz>");

    let options = GenerateOptions { method: GenerationMethod::Pattern, ..Default::default() };
    let error = bob_api::generate_melodies(&"missing.style".into(), &options, &TaskContext::new());
    let message = error.unwrap_err().format_message(&BracketSyntax);
    assert_eq!(message, "<method=pattern> requires <from>");
}

#[test]
fn error_in_a_tune_keeps_its_option_under_its_location() {
    let solo = SoloOptions { first_bar: Some(9), ..Default::default() };
    let options = TradeOptions { solo, ..Default::default() };
    let error = bob_api::trade_solos(&create_melody(), &options, &TaskContext::new()).unwrap_err();
    assert_eq!(error.option_name(), Some(OptionName::FirstBar));
    assert!(matches!(
        error.root_cause(),
        Error::Usage(UsageError::PastEnd { number: 9, available: 4, .. })
    ));
    assert_eq!(
        error.format_message(&BracketSyntax),
        "melody: <first-bar> refers to bar 9, but the music has only 4 bars"
    );
}

#[test]
fn missing_file_is_a_storage_error() {
    let inputs = [Input::from("missing.mid")];
    let result = bob_api::read_music(&inputs, &ReadOptions::default(), &TaskContext::new());
    let Err(Error::Storage(error)) = result else { panic!("unexpected result {result:?}") };
    assert!(matches!(error.kind, StorageErrorKind::NotFound));
}

#[test]
fn empty_input_list_is_an_option_error() {
    let result = bob_api::predict_melodies(&[], &PredictOptions::default(), &TaskContext::new());
    assert!(matches!(result, Err(Error::Option(OptionError::NoInputs))));
}

#[test]
fn music_is_rejected_as_a_style() {
    let style = Some(read_input(create_melody()).into());
    let options = PredictOptions { style, ..Default::default() };
    let error =
        bob_api::predict_melodies(&[create_melody()], &options, &TaskContext::new()).unwrap_err();
    assert!(matches!(
        error.root_cause(),
        Error::Input(InputError::WrongKind { expected: "a style", actual: "music" })
    ));
}

#[test]
fn unknown_piece_lists_the_tunes() {
    let melody = MelodyOptions { piece: Some("Midnight".to_owned()), ..Default::default() };
    let options = PredictOptions { melody, ..Default::default() };
    let result = bob_api::predict_melodies(&[get_tune("hymns.abc")], &options, &TaskContext::new());
    let Err(Error::Input(InputError::PieceNotFound { listing, .. })) = result else {
        panic!("unexpected result {result:?}")
    };
    assert!(listing.starts_with("4 tunes: 1 \"Morning\""), "{listing}");
}

#[test]
fn fold_labels_must_cover_every_melody() {
    let labels = [("Morning", "a"), ("Noon", "b"), ("Evening", "a")];
    let folds = Folds::Labels(labels.map(|(name, label)| (name.into(), label.into())).into());
    let options = PredictOptions { folds: Some(folds), ..Default::default() };
    let result = bob_api::predict_melodies(&[get_tune("hymns.abc")], &options, &TaskContext::new());
    assert!(
        matches!(result, Err(Error::Input(InputError::MissingFold { name })) if name == "Night")
    );
}
