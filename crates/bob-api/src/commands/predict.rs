//! Predicting the notes of melodies, under a style or by cross-validation.

use std::collections::HashSet;

use bob_formats::text::format_count;
use bob_viewpoints::{CrossValidation, ModelConfig, PredictionOptions, StyleModel};

use crate::context::TaskContext;
use crate::error::{Result, UsageError};
use crate::event::Stage;
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::check_conflicts;
use crate::options::folds::Folds;
use crate::options::melody::MelodyOptions;
use crate::options::model::ModelOptions;
use crate::options::selection::SelectionOptions;
use crate::results::predictions::Predictions;
use crate::results::style::{Style, count_notes};

/// Options for [`predict_melodies`].
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// Which melodies to read.
    pub melody: MelodyOptions,
    /// The style to predict with. Without one, the melodies are cross-validated. It excludes `folds`,
    /// `pretraining` and selection.
    pub style: Option<Input>,
    /// The folds for cross-validation. The default is 10 folds.
    pub folds: Option<Folds>,
    /// Melodies that are added to the training data of every fold.
    pub pretraining: Vec<Input>,
    /// Whether to keep the probability of every possible value of each note.
    pub keeps_distributions: bool,
    /// The model, or overrides for the style's own.
    pub model: ModelOptions,
    /// Whether and how to select viewpoints.
    pub selection: SelectionOptions,
    /// The seed for assigning melodies to folds.
    pub seed: u64,
}

impl PredictOptions {
    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        self.model.validate()?;
        self.selection.validate()?;
        if let Some(folds) = &self.folds {
            folds.validate()?;
        }
        check_conflicts(
            (OptionName::Style, self.style.is_some()),
            &[
                (OptionName::Folds, self.folds.is_some()),
                (OptionName::Pretraining, !self.pretraining.is_empty()),
                (OptionName::Select, self.selection.is_enabled),
            ],
        )
    }
}

/// Measures how surprising each note of the melodies in `inputs` is.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if the options are invalid, if no melody can
/// be read, or if a long-term model would have no training data.
pub fn predict_melodies(
    inputs: &[Input],
    options: &PredictOptions,
    context: &TaskContext,
) -> Result<Predictions> {
    options.validate()?;
    match &options.style {
        Some(style) => predict_with_style(inputs, style.load_style()?, options, context),
        None => predict_with_folds(inputs, options, context),
    }
}

fn predict_with_style(
    inputs: &[Input],
    style: Style,
    options: &PredictOptions,
    context: &TaskContext,
) -> Result<Predictions> {
    let config = options.model.override_config(style.config().clone())?;
    config.validate_viewpoints()?;
    let Style { file, mut input_files } = style.with_config(config);
    let mut reader = MelodyReader::new(&options.melody, file.config.melody_encoding(), context);
    let melodies = reader.read_melodies(inputs)?;
    input_files.add_files(&reader.input_files);

    let training_melodies = file.borrow_melodies();
    let test_melodies: Vec<_> = melodies.iter().collect();
    let vocabulary =
        file.config.build_vocabulary(&[&training_melodies[..], &test_melodies].concat());
    let model = context.run_stage(Stage::Counting, count_notes(&file.melodies), |progress| {
        let training = file.build_training_input(&training_melodies, progress);
        let training = training.with_test_melodies(&test_melodies);
        StyleModel::from_training(&file.config, &vocabulary, training)
    })?;
    let keeps_distributions = options.keeps_distributions;
    let melody_predictions =
        context.run_stage(Stage::Predicting, count_notes(&melodies), |progress| {
            model.predict_melodies(
                &test_melodies,
                PredictionOptions { keeps_distributions, progress },
            )
        })?;
    let style_size = format_count(training_melodies.len(), "melody");
    Ok(Predictions {
        melodies,
        melody_predictions,
        alphabets: vocabulary.select_alphabets(&file.config.targets),
        method_description: format!("by a style of {style_size}"),
        input_files,
    })
}

fn predict_with_folds(
    inputs: &[Input],
    options: &PredictOptions,
    context: &TaskContext,
) -> Result<Predictions> {
    let folds = options.folds.clone().unwrap_or_default();
    let mut input_files = folds.list_files();
    input_files.ensure_not_replaced(context.output_paths())?;
    let mut config = options.model.override_config(ModelConfig::default())?;
    options.selection.validate_viewpoints(&config)?;

    let mut reader = MelodyReader::new(&options.melody, config.melody_encoding(), context);
    let melodies = reader.read_melodies(inputs)?;
    let pretraining = match &options.pretraining[..] {
        [] => Vec::new(),
        pretraining => reader.read_all_melodies(pretraining)?,
    };
    input_files.add_files(&reader.input_files);

    let folds = folds.assign_melodies(&melodies, options.seed)?;
    let fold_count = folds.iter().collect::<HashSet<_>>().len();
    let has_training_data = fold_count > 1 || !pretraining.is_empty();
    // An incremental model may start empty, but only if the caller chose the folds.
    let may_start_empty = options.folds.is_some() && config.memory.is_incremental();
    if config.memory.has_long_term() && !has_training_data && !may_start_empty {
        return Err(UsageError::NoTrainingData { melody_count: melodies.len() }.into());
    }

    let validation =
        CrossValidation { melodies: &melodies, folds: &folds, pretraining: &pretraining };
    let mut method_description = format!("in {}", format_count(fold_count, "fold"));
    if options.selection.is_enabled {
        config = options.selection.select_viewpoints(&config, validation, context)?;
        method_description += ", which also chose the viewpoints and so flatter them";
    }
    let vocabulary = validation.build_vocabulary(&config);
    let keeps_distributions = options.keeps_distributions;
    let melody_predictions =
        context.run_stage(Stage::Predicting, count_notes(&melodies), |progress| {
            let prediction_options = PredictionOptions { keeps_distributions, progress };
            validation.predict_folds(&config, &vocabulary, prediction_options)
        })?;
    let alphabets = vocabulary.select_alphabets(&config.targets);
    Ok(Predictions { melodies, melody_predictions, alphabets, method_description, input_files })
}
