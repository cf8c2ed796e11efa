//! A style: one model for each target, trained on the same corpus.

use rayon::prelude::*;

use crate::config::ModelConfig;
use crate::melody::Melody;
use crate::model::TargetModel;
use crate::prediction::{Prediction, PredictionOptions, TargetPrediction};
use crate::training::{MixerWeights, TrainingInput};
use crate::vocabulary::Vocabulary;

/// A [`TargetModel`] for each target of a [`ModelConfig`].
#[derive(Debug, Clone)]
pub struct StyleModel {
    /// Whether the long-term models learn each melody that they predict in sequence.
    is_incremental: bool,
    models: Vec<TargetModel>,
}

impl StyleModel {
    /// Trains the model of each target in parallel. `vocabulary` must cover every melody that will
    /// be learned or predicted.
    pub fn from_training(
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        training: TrainingInput,
    ) -> Self {
        // Every target's model counts every note, so each reports only its fraction.
        let report_progress = |note_count| (training.progress)(note_count / config.targets.len());
        let training = TrainingInput { progress: &report_progress, ..training };
        let models = config
            .targets
            .par_iter()
            .map(|&target| TargetModel::from_training(config, target, vocabulary, training))
            .collect();
        Self { is_incremental: config.memory.is_incremental(), models }
    }

    /// Creates a style that has counted `melodies` but has not fitted its weights. It is the
    /// starting point of [`Self::predict_held_out`].
    pub(crate) fn from_counts(
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        melodies: &[&Melody],
    ) -> Self {
        let mut style = Self::from_training(config, vocabulary, TrainingInput::new(&[]));
        style.learn_melodies(melodies);
        style
    }

    /// Returns the model of each target, in order of prediction.
    pub fn models(&self) -> &[TargetModel] {
        &self.models
    }

    /// Returns a copy of each model's weights. The result is empty under the classical method.
    pub fn export_weights(&self) -> Vec<MixerWeights> {
        self.models.iter().filter_map(TargetModel::export_weights).collect()
    }

    /// Predicts `melody` without adding it to the long-term models.
    pub fn predict_melody(&self, melody: &Melody, options: PredictionOptions) -> Prediction {
        let predict_target = |model: &TargetModel| {
            let mut prediction = TargetPrediction::default();
            model.predict_melody(melody, prediction.create_recorder(options));
            prediction
        };
        let targets = self.models.iter().map(predict_target).collect();
        (options.progress)(melody.notes.len());
        Prediction { targets }
    }

    /// Predicts `melodies` in order. If the memory mode is incremental, each melody is learned before
    /// the next one is predicted.
    pub fn predict_melodies(
        mut self,
        melodies: &[&Melody],
        options: PredictionOptions,
    ) -> Vec<Prediction> {
        self.predict_in_order(melodies, options)
    }

    /// Adds `melodies` to every long-term model, without refitting any weights.
    pub(crate) fn learn_melodies(&mut self, melodies: &[&Melody]) {
        self.models.par_iter_mut().for_each(|model| model.learn_melodies(melodies));
    }

    /// Predicts `held_out` exactly as a style trained only on `remaining` would.
    ///
    /// The style must use the learned method and must have counted both sets. Its counts are the
    /// same afterwards. The cost of counting is proportional to `held_out`, not to `remaining`.
    pub(crate) fn predict_held_out(
        &mut self,
        held_out: &[&Melody],
        remaining: &[&Melody],
        options: PredictionOptions,
    ) -> Vec<Prediction> {
        self.models.par_iter_mut().for_each(|model| model.hold_out_melodies(held_out, remaining));
        let predictions = self.predict_in_order(held_out, options);
        if !self.is_incremental {
            self.learn_melodies(held_out);
        }
        predictions
    }

    /// Predicts `melodies`: sequentially if the style is incremental, and in parallel otherwise.
    fn predict_in_order(
        &mut self,
        melodies: &[&Melody],
        options: PredictionOptions,
    ) -> Vec<Prediction> {
        if self.is_incremental {
            melodies.iter().map(|melody| self.predict_and_learn_melody(melody, options)).collect()
        } else {
            melodies.par_iter().map(|melody| self.predict_melody(melody, options)).collect()
        }
    }

    /// Predicts `melody` and adds it to the long-term models.
    fn predict_and_learn_melody(
        &mut self,
        melody: &Melody,
        options: PredictionOptions,
    ) -> Prediction {
        let predict_target = |model: &mut TargetModel| {
            let mut prediction = TargetPrediction::default();
            model.predict_and_learn_melody(melody, prediction.create_recorder(options));
            prediction
        };
        let targets = self.models.iter_mut().map(predict_target).collect();
        (options.progress)(melody.notes.len());
        Prediction { targets }
    }
}
