//! Classifying melodies by style.

use std::slice;

use bob_storage::path::get_stem;
use bob_viewpoints::{Classifier, Melody, ModelConfig, cross_validate_classes};
use rayon::prelude::*;

use crate::context::TaskContext;
use crate::error::{Error, InputError, OptionError, Result, UsageError};
use crate::event::Stage;
use crate::input::corpus::check_has_inputs;
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::check_conflicts;
use crate::options::folds::Folds;
use crate::options::melody::MelodyOptions;
use crate::options::model::ModelOptions;
use crate::results::classification::{ClassificationResults, NO_STYLE_LABEL};
use crate::results::style::{Style, count_notes};

/// Options for [`classify_melodies`]. Exactly one of `style` and `folds` must be set.
#[derive(Debug, Clone, Default)]
pub struct ClassifyOptions {
    /// Which melodies to read. `piece` cannot be used with `folds`.
    pub melody: MelodyOptions,
    /// The styles to choose among. A style is named by its file's stem or by its [`Input::Group`].
    pub style: Vec<Input>,
    /// If set, each input is a class, and the classes are cross-validated. It must be a
    /// [`Folds::Count`] of at least 2.
    pub folds: Option<Folds>,
    /// The model, or overrides for each style's own.
    pub model: ModelOptions,
    /// The seed for assigning melodies to folds.
    pub seed: u64,
}

impl ClassifyOptions {
    /// Returns an [`OptionError`] if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        self.model.validate()?;
        match &self.folds {
            Some(folds) => folds.validate()?,
            None if self.style.is_empty() => {
                let error = OptionError::MissingAlternative {
                    option: OptionName::Style,
                    other: OptionName::Folds,
                };
                return Err(error.into());
            }
            None => {}
        }
        check_conflicts(
            (OptionName::Folds, self.folds.is_some()),
            &[
                (OptionName::Style, !self.style.is_empty()),
                (OptionName::Piece, self.melody.piece.is_some()),
            ],
        )
    }

    fn build_config(&self, base: ModelConfig) -> Result<ModelConfig> {
        let config = self.model.override_config(base)?;
        config.validate_viewpoints()?;
        Ok(config)
    }

    fn load_style(&self, input: &Input) -> Result<Style> {
        let style = input.load_style()?;
        let config = self.build_config(style.config().clone())?;
        Ok(style.with_config(config))
    }
}

/// Finds the likeliest style of each melody in `inputs`, which may be none of the styles.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if the options are invalid, if no melody can
/// be read, or if the styles predict different targets.
pub fn classify_melodies(
    inputs: &[Input],
    options: &ClassifyOptions,
    context: &TaskContext,
) -> Result<ClassificationResults> {
    options.validate()?;
    check_has_inputs(inputs)?;
    match options.folds {
        None => classify_with_styles(inputs, options, context),
        Some(Folds::Count(fold_count @ 2..)) => {
            classify_with_folds(inputs, fold_count, options, context)
        }
        Some(_) => Err(UsageError::InvalidClassFolds.into()),
    }
}

fn classify_with_styles(
    inputs: &[Input],
    options: &ClassifyOptions,
    context: &TaskContext,
) -> Result<ClassificationResults> {
    let styles: Vec<_> =
        options.style.iter().map(|input| options.load_style(input)).collect::<Result<_>>()?;
    let first_config = styles[0].config();
    if styles.iter().any(|style| style.config().targets != first_config.targets) {
        return Err(UsageError::TargetMismatch.into());
    }
    let mut reader = MelodyReader::new(&options.melody, first_config.melody_encoding(), context);
    let melodies = reader.read_melodies(inputs)?;
    let mut input_files = reader.input_files;
    for style in &styles {
        input_files.add_files(&style.input_files);
    }

    let corpora: Vec<_> = styles.iter().map(|style| style.file.borrow_melodies()).collect();
    let training_note_count = count_notes(styles.iter().flat_map(Style::melodies));
    let classifier = context.run_stage(Stage::Counting, training_note_count, |progress| {
        let classes: Vec<_> = styles
            .iter()
            .zip(&corpora)
            .map(|(style, corpus)| {
                (style.config(), style.file.build_training_input(corpus, progress))
            })
            .collect();
        Classifier::from_training(&classes, &melodies.iter().collect::<Vec<_>>())
    })?;
    let classifications =
        context.run_stage(Stage::Classifying, count_notes(&melodies), |progress| {
            let classify_melody = |melody: &Melody| {
                progress(melody.notes.len());
                classifier.classify_piece(melody)
            };
            melodies.par_iter().map(classify_melody).collect()
        })?;
    Ok(ClassificationResults {
        style_names: name_classes(&options.style),
        melodies,
        classifications,
        true_classes: None,
        input_files,
    })
}

fn classify_with_folds(
    inputs: &[Input],
    fold_count: usize,
    options: &ClassifyOptions,
    context: &TaskContext,
) -> Result<ClassificationResults> {
    if inputs.len() < 2 {
        return Err(UsageError::TooFewClasses.into());
    }
    let config = options.build_config(ModelConfig::default())?;
    let mut reader = MelodyReader::new(&options.melody, config.melody_encoding(), context);
    let mut classes = Vec::new();
    let mut true_classes = Vec::new();
    for (class_index, input) in inputs.iter().enumerate() {
        let melodies = reader.read_melodies(slice::from_ref(input))?;
        if melodies.len() < 2 {
            return Err(Error::with_location(InputError::ClassTooSmall, input));
        }
        true_classes.extend(std::iter::repeat_n(class_index, melodies.len()));
        classes.push(melodies);
    }
    let note_count = count_notes(classes.iter().flatten());
    let classifications = context.run_stage(Stage::Classifying, note_count, |progress| {
        cross_validate_classes(&config, &classes, fold_count, options.seed, progress)
    })?;
    Ok(ClassificationResults {
        style_names: name_classes(inputs),
        melodies: classes.into_iter().flatten().collect(),
        classifications,
        true_classes: Some(true_classes),
        input_files: reader.input_files,
    })
}

/// Names each class by its input's stem. Where that is empty, shared or [`NO_STYLE_LABEL`], a file
/// goes by its whole path and any other input gets its number.
fn name_classes(inputs: &[Input]) -> Vec<String> {
    let stems: Vec<_> = inputs
        .iter()
        .map(|input| input.as_path().map_or_else(|| input.to_string(), get_stem))
        .collect();
    let names = inputs.iter().zip(&stems).enumerate().map(|(index, (input, stem))| {
        let is_unique = stems.iter().filter(|&other| other == stem).count() == 1;
        if is_unique && !stem.is_empty() && stem != NO_STYLE_LABEL {
            stem.clone()
        } else if let Some(path) = input.as_path() {
            path.display().to_string()
        } else {
            format!("{stem} {}", index + 1)
        }
    });
    names.collect()
}
