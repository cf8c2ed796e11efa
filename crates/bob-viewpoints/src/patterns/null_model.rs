//! The null hypothesis of pattern discovery: the surprise of each note if nothing is repeated.

use super::match_level::{LEVEL_COUNT, MatchLevel};
use crate::classical::{ClassicalConfig, Ppm};
use crate::config::{ModelConfig, ModelMethod};
use crate::melody::Melody;
use crate::memory_mode::MemoryMode;
use crate::model::TargetModel;
use crate::target::Target;
use crate::training::TrainingInput;
use crate::viewpoint::Viewpoint;
use crate::vocabulary::Vocabulary;

/// Models of pitch and onset whose order is too low to learn a pattern.
pub struct NullModel {
    /// The style's local model, if the null model was created from a style.
    pub(crate) pitch_model: TargetModel,
    onset_model: TargetModel,
}

impl NullModel {
    /// Trains the null model on the corpus of a style that has the configuration `config`.
    pub fn from_style(config: &ModelConfig, training: TrainingInput) -> Self {
        let local_config = config.to_pitch_only().to_local();
        let vocabulary = local_config.build_vocabulary(training.melodies);
        let (pitch_model, onset_model) = rayon::join(
            || TargetModel::from_training(&local_config, Target::Pitch, &vocabulary, training),
            || train_bounded_ppm(Target::Onset, &["bioi"], 3, &vocabulary, training),
        );
        Self { pitch_model, onset_model }
    }

    /// Trains the null model on `melody` itself, for use when there is no style.
    pub fn from_melody(melody: &Melody) -> Self {
        let corpus = [melody];
        let vocabulary = Vocabulary::from_melodies(&corpus);
        let training = TrainingInput::new(&corpus);
        let pitch_viewpoints = ["cpint", "cpitch"];
        Self {
            pitch_model: train_bounded_ppm(
                Target::Pitch,
                &pitch_viewpoints,
                1,
                &vocabulary,
                training,
            ),
            onset_model: train_bounded_ppm(Target::Onset, &["bioi"], 2, &vocabulary, training),
        }
    }

    /// Computes, for each note of `melody` and each match level, the surprise of the note's onset
    /// plus that of its pitch as the level encodes it, in bits.
    pub(super) fn compute_surprises(&self, melody: &Melody) -> Vec<[f64; LEVEL_COUNT]> {
        let mut surprises = Vec::new();
        let onset_alphabet = self.onset_model.alphabet().with_melody_values(melody);
        self.onset_model.predict_melody_over(
            &onset_alphabet,
            melody,
            |distribution, actual_index| {
                surprises.push([f64::from(distribution.surprise_bits(actual_index)); LEVEL_COUNT]);
            },
        );
        let pitch_alphabet = self.pitch_model.alphabet().with_melody_values(melody);
        let mut remaining_notes = melody.notes.iter().zip(&mut surprises);
        let mut previous_pitch = 0;
        self.pitch_model.predict_melody_over(&pitch_alphabet, melody, |distribution, _| {
            let Some((note, note_surprises)) = remaining_notes.next() else { return };
            for level in MatchLevel::ALL {
                let encode_pitch = |pitch| level.encode_pitch(previous_pitch, pitch, note.key);
                let match_probability: f64 = pitch_alphabet
                    .pitches()
                    .iter()
                    .zip(distribution.probabilities())
                    .filter(|(pitch, _)| encode_pitch(**pitch) == encode_pitch(note.pitch))
                    .map(|(_, &probability)| f64::from(probability))
                    .sum();
                note_surprises[level as usize] -= match_probability.min(1.0).log2();
            }
            previous_pitch = note.pitch;
        });
        surprises
    }
}

/// Trains a classical long-term model of `target` whose context length is at most `order_bound`.
fn train_bounded_ppm(
    target: Target,
    viewpoint_names: &[&str],
    order_bound: u32,
    vocabulary: &Vocabulary,
    training: TrainingInput,
) -> TargetModel {
    let long_term = Ppm { order_bound: Some(order_bound), ..Ppm::LONG_TERM };
    let config = ModelConfig {
        targets: vec![target],
        viewpoints: viewpoint_names.iter().copied().map(Viewpoint::from_literal).collect(),
        memory: MemoryMode::Ltm,
        method: ModelMethod::Classical(ClassicalConfig { long_term, ..ClassicalConfig::default() }),
        uses_slices: false,
    };
    TargetModel::from_training(&config, target, vocabulary, training)
}
