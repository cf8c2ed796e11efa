//! The four networks, their weights file and their training.

use std::sync::LazyLock;

use bob_music::{PlayedNote, create_rng};
use bob_nn::{Network, WeightsError, decode_weights, encode_weights, softmax};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::attribute::NoteAttribute;
use crate::feature_set::FeatureSet;
use crate::features::{FeatureQuery, extract_features, record_layouts};
use crate::harmonic_context::HarmonicContext;
use crate::memory::PlayerMemory;
use crate::note_event::ATTRIBUTE_COUNT;

/// The size of each hidden layer, by attribute.
const HIDDEN_SIZES: [usize; ATTRIBUTE_COUNT] = [160, 192, 64, 64];
/// The number of passes over the training examples, by attribute.
const EPOCH_COUNTS: [usize; ATTRIBUTE_COUNT] = [10, 10, 8, 6];
/// The learning rate falls linearly from this value to zero.
const INITIAL_LEARNING_RATE: f32 = 0.006;
/// The probability that dropout keeps a unit.
const KEEP_PROBABILITY: f32 = 0.85;
/// The fraction by which the weights shrink in each step, as a multiple of the learning rate.
const WEIGHT_DECAY: f32 = 1e-3;
/// Weight decay is accumulated and applied once in this many steps.
const DECAY_INTERVAL_STEPS: usize = 1000;

/// A network for each attribute of a note: inter-onset interval, pitch, duration and velocity.
#[derive(Debug, Clone)]
pub struct SoloModel {
    networks: [Network; ATTRIBUTE_COUNT],
}

/// A performed solo to train or evaluate on.
pub struct TrainingSolo {
    /// A monophonic line, in order of onset.
    pub notes: Vec<PlayedNote>,
    /// The bars and chords that `notes` were played over.
    pub context: HarmonicContext,
}

/// The features of one prediction, and the index of the candidate that the soloist played.
struct TrainingExample {
    features: FeatureSet,
    target: usize,
}

static BUILT_IN_MODEL: LazyLock<SoloModel> = LazyLock::new(|| {
    SoloModel::from_bytes(include_bytes!("../weimar.weights"))
        .unwrap_or_else(|error| panic!("cannot load the built-in weimar.weights: {error}"))
});

impl SoloModel {
    /// Returns the model that was trained on the Weimar Jazz Database.
    pub fn built_in() -> &'static Self {
        &BUILT_IN_MODEL
    }

    /// Decodes a weights file that [`Self::to_bytes`] wrote.
    ///
    /// # Errors
    /// Fails if `bytes` is malformed, or has a different format version or feature layout.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        Ok(Self { networks: decode_weights(bytes, &record_layouts())? })
    }

    /// Encodes the model as a weights file, with the current feature layout in its header.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode_weights(&record_layouts(), self.networks.each_ref())
    }

    /// Trains a model on `solos`. The result is deterministic.
    ///
    /// # Panics
    /// Panics if no solo has two notes.
    pub fn train_on_solos(solos: &[TrainingSolo]) -> Self {
        let train_attribute =
            |attribute| train_network(attribute, build_examples(attribute, solos));
        // The pitch network is the largest, so it has a thread of its own.
        let (pitch, [inter_onset, duration, velocity]) = rayon::join(
            || train_attribute(NoteAttribute::Pitch),
            || {
                [NoteAttribute::InterOnset, NoteAttribute::Duration, NoteAttribute::Velocity]
                    .map(train_attribute)
            },
        );
        Self { networks: [inter_onset, pitch, duration, velocity] }
    }

    /// Returns the cross-entropy on `solos`, in bits per note, of the inter-onset interval, the
    /// pitch, the duration and the velocity.
    pub fn compute_cross_entropy(&self, solos: &[TrainingSolo]) -> [f64; 4] {
        NoteAttribute::ALL.map(|attribute| {
            let examples = build_examples(attribute, solos);
            let compute_bits = |example: &TrainingExample| {
                let probabilities = softmax(self.compute_logits(attribute, &example.features));
                -f64::from(probabilities[example.target]).log2()
            };
            examples.iter().map(compute_bits).sum::<f64>() / examples.len() as f64
        })
    }

    /// Returns the logit of each candidate value of `attribute`.
    pub(crate) fn compute_logits(
        &self,
        attribute: NoteAttribute,
        features: &FeatureSet,
    ) -> Vec<f32> {
        let pass = self.networks[attribute as usize].evaluate_sparse(&features.inputs);
        features.compute_logits(pass.outputs())
    }
}

/// Builds an example for each note, with a memory that holds only the earlier notes of its solo.
fn build_examples(attribute: NoteAttribute, solos: &[TrainingSolo]) -> Vec<TrainingExample> {
    let build_solo_examples = |TrainingSolo { notes, context }: &TrainingSolo| {
        let mut memory = PlayerMemory::default();
        let mut examples = Vec::new();
        for note in notes {
            memory.observe_note_with_callback(note, context, |history, note| {
                examples.push(TrainingExample {
                    features: extract_features(FeatureQuery { attribute, history, note, context }),
                    target: attribute.encode_value(history, note),
                });
            });
        }
        examples
    };
    solos.par_iter().flat_map_iter(build_solo_examples).collect()
}

/// Trains the network for `attribute` by stochastic gradient descent on the cross-entropy.
fn train_network(attribute: NoteAttribute, mut examples: Vec<TrainingExample>) -> Network {
    assert!(!examples.is_empty(), "no training examples: expected a solo with at least 2 notes");
    let index = attribute as usize;
    let mut rng = create_rng(0, attribute as u64);
    let mut network = Network::new(&record_layouts()[index], HIDDEN_SIZES[index], &mut rng);
    let epoch_count = EPOCH_COUNTS[index];
    let step_count = epoch_count * examples.len();
    let mut step = 0;
    for epoch in 1..=epoch_count {
        // The last epoch has no dropout, because a network trained only with dropout is
        // overconfident without it.
        let keep_probability = if epoch < epoch_count { KEEP_PROBABILITY } else { 1.0 };
        examples.shuffle(&mut rng);
        for TrainingExample { features, target } in &examples {
            let learning_rate = INITIAL_LEARNING_RATE * (1.0 - step as f32 / step_count as f32);
            let pass = network.evaluate_with_dropout(&features.inputs, || {
                if rng.random::<f32>() < keep_probability { 1.0 / keep_probability } else { 0.0 }
            });
            let mut logit_gradients = softmax(features.compute_logits(pass.outputs()));
            logit_gradients[*target] -= 1.0;
            let output_gradients = features.compute_output_gradients(&logit_gradients);
            network.apply_sgd_step(&pass, &output_gradients, learning_rate, keep_probability);
            step += 1;
            if step % DECAY_INTERVAL_STEPS == 0 {
                let decay = DECAY_INTERVAL_STEPS as f32 * WEIGHT_DECAY * learning_rate;
                network.scale_weights(1.0 - decay);
            }
        }
    }
    network
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_weights_match_the_feature_layout() {
        SoloModel::from_bytes(&SoloModel::built_in().to_bytes()).unwrap();
    }

    #[test]
    fn from_bytes_rejects_weights_for_reordered_features() {
        let mut layouts = record_layouts();
        layouts[NoteAttribute::Pitch as usize].inputs.swap(1, 2);
        let bytes = encode_weights(&layouts, SoloModel::built_in().networks.each_ref());
        std::assert_matches!(
            SoloModel::from_bytes(&bytes).map(|_| ()),
            Err(WeightsError::LayoutMismatch { index: 1, .. })
        );
    }
}
