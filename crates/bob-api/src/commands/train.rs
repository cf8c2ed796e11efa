//! Training a style on a corpus of melodies.

use std::sync::Arc;

use bob_storage::StyleFile;
use bob_viewpoints::{
    CrossValidation, MixerWeights, ModelConfig, ModelMethod, ProgressCallback, StyleModel,
};

use crate::context::TaskContext;
use crate::error::{Result, UsageError};
use crate::event::Stage;
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::check_dependency;
use crate::options::folds::Folds;
use crate::options::melody::MelodyOptions;
use crate::options::model::ModelOptions;
use crate::options::selection::SelectionOptions;
use crate::results::style::{Style, count_notes};

/// Options for [`train_style`].
#[derive(Debug, Clone, Default)]
pub struct TrainOptions {
    /// Which melodies to read.
    pub melody: MelodyOptions,
    /// The model to train.
    pub model: ModelOptions,
    /// Whether and how to select viewpoints.
    pub selection: SelectionOptions,
    /// The folds by which viewpoints are selected. It requires selection, and defaults to 10 folds.
    pub folds: Option<Folds>,
    /// The seed for assigning melodies to folds.
    pub seed: u64,
}

impl TrainOptions {
    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        self.model.validate()?;
        self.selection.validate()?;
        if let Some(folds) = &self.folds {
            folds.validate()?;
        }
        check_dependency(
            (OptionName::Folds, self.folds.is_some()),
            (OptionName::Select, self.selection.is_enabled),
        )
    }
}

/// Trains a style on the melodies in `corpus`.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if the options are invalid or no melody can
/// be read.
pub fn train_style(
    corpus: &[Input],
    options: &TrainOptions,
    context: &TaskContext,
) -> Result<Style> {
    options.validate()?;
    let mut config = options.model.override_config(ModelConfig::default())?;
    options.selection.validate_viewpoints(&config)?;
    // The other voices are stored even if this model ignores them, because counterpoint needs them.
    let mut reader =
        MelodyReader::new(&options.melody, config.melody_encoding(), context).with_other_voices();
    let melodies = reader.read_melodies(corpus)?;

    if options.selection.is_enabled {
        let folds = options.folds.clone().unwrap_or_default();
        let folds = folds.assign_melodies(&melodies, options.seed)?;
        if folds.iter().all(|&fold| fold == folds[0]) {
            return Err(UsageError::SelectionNeedsFolds.into());
        }
        let validation = CrossValidation { melodies: &melodies, folds: &folds, pretraining: &[] };
        config = options.selection.select_viewpoints(&config, validation, context)?;
    }
    let mut file = StyleFile { config, melodies, weights: Vec::new() };
    if let ModelMethod::Learned { .. } = file.config.method {
        file.weights = fit_weights(&file, context)?;
    }
    Ok(Style { file: Arc::new(file), input_files: reader.input_files })
}

/// Fits the weights of the style's own model, and those of its local pitch model, which generation
/// and pattern discovery would otherwise fit on every call.
fn fit_weights(file: &StyleFile, context: &TaskContext) -> Result<Vec<MixerWeights>> {
    let melodies = file.borrow_melodies();
    let vocabulary = file.config.build_vocabulary(&melodies);
    let fit_model = |config, progress: ProgressCallback| {
        let training = file.build_training_input(&melodies, progress).with_test_melodies(&[]);
        StyleModel::from_training(config, &vocabulary, training).export_weights()
    };
    let local_config = file.config.to_pitch_only().to_local();
    let (own_weights, local_weights) =
        context.run_stage(Stage::Learning, count_notes(&file.melodies), |progress| {
            rayon::join(|| fit_model(&file.config, progress), || fit_model(&local_config, &|_| {}))
        })?;
    Ok([own_weights, local_weights].concat())
}
