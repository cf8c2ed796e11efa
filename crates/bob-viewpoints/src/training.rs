//! The inputs of training.

use crate::melody::Melody;

/// A callback that receives the number of notes processed since its previous call. It may be called
/// from several threads.
pub type ProgressCallback<'a> = &'a (dyn Fn(usize) + Sync);

/// The fitted weights of one target's model under the learned method. Storing them avoids fitting
/// them again.
#[derive(Debug, Clone, PartialEq)]
pub struct MixerWeights {
    /// A hash of the layout of the inputs that the weights were fitted to.
    pub fingerprint: u64,
    /// The weights, in an order that depends on that layout.
    pub values: Vec<f32>,
}

/// A training corpus, with optional information that makes training faster.
#[derive(Clone, Copy)]
pub struct TrainingInput<'a> {
    /// The corpus.
    pub melodies: &'a [&'a Melody],
    /// Weights that were fitted earlier to the same corpus. A model skips fitting if one of them has
    /// its fingerprint.
    pub stored_weights: &'a [MixerWeights],
    /// Receives the number of notes counted.
    pub progress: ProgressCallback<'a>,
    /// Every melody that the model will predict, if that is known. The model may then count only the
    /// contexts that occur in those melodies, and its predictions of any other melody are invalid.
    pub test_melodies: Option<&'a [&'a Melody]>,
}

impl<'a> TrainingInput<'a> {
    /// Creates an input for `melodies`, with no stored weights and no progress reporting.
    pub fn new(melodies: &'a [&'a Melody]) -> Self {
        Self { melodies, stored_weights: &[], progress: &|_| {}, test_melodies: None }
    }

    /// Declares that the model will predict only `test_melodies`.
    pub fn with_test_melodies(self, test_melodies: &'a [&'a Melody]) -> Self {
        Self { test_melodies: Some(test_melodies), ..self }
    }
}

/// Returns the total number of notes in `melodies`.
pub(crate) fn count_notes(melodies: &[&Melody]) -> usize {
    melodies.iter().map(|melody| melody.notes.len()).sum()
}
