//! The tracker's two networks and their weights file.

use std::sync::LazyLock;

use bob_nn::{
    FeatureLayout, LayoutRecorder, Network, WeightsError, decode_weights, encode_weights, softmax,
};

use super::candidates::{PitchCandidate, SpectralHistory};
use super::onset_features::{
    AGE_CLASS_COUNT, AGE_CLASS_EDGES, OnsetFeatureExtractor, PitchEstimate,
};

/// The onset network outputs an onset probability for each of this many latest frames.
pub const ONSET_LAG_COUNT: usize = 16;
/// The class of a candidate that is not the soloist's note. It follows the age classes.
pub const REJECTION_CLASS: usize = AGE_CLASS_COUNT;
/// This is subtracted from each onset logit. Onsets are rare, so it speeds up early training.
const ONSET_LOGIT_OFFSET: f32 = 3.5;

/// The pitch network and the onset network.
#[derive(Debug, Clone)]
pub struct TrackerModel {
    pub(super) pitch_network: Network,
    pub(super) onset_network: Network,
}

static BUILT_IN_MODEL: LazyLock<TrackerModel> = LazyLock::new(|| {
    TrackerModel::from_bytes(include_bytes!("../../tracker.weights"))
        .unwrap_or_else(|error| panic!("cannot load the built-in tracker.weights: {error}"))
});

impl TrackerModel {
    pub(super) fn built_in() -> &'static Self {
        &BUILT_IN_MODEL
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let [pitch_network, onset_network] = decode_weights(bytes, &record_layouts())?;
        Ok(Self { pitch_network, onset_network })
    }

    /// Encodes the model as a weights file, with the current feature layout in its header.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode_weights(&record_layouts(), [&self.pitch_network, &self.onset_network])
    }

    /// Runs the pitch network on each candidate in the newest frame of `history`.
    pub(super) fn estimate_pitches(&self, history: &SpectralHistory) -> Vec<PitchEstimate> {
        let evaluate_candidate = |candidate: PitchCandidate| {
            let pass = self.pitch_network.evaluate_dense(&candidate.features);
            let probabilities = compute_class_probabilities(pass.outputs());
            let age_probabilities = std::array::from_fn(|class| probabilities[class]);
            PitchEstimate { pitch: candidate.pitch, age_probabilities }
        };
        history.find_candidates().into_iter().map(evaluate_candidate).collect()
    }

    /// Returns the probability of an onset in each of the latest frames of `window`, newest first.
    pub(super) fn estimate_onsets(&self, window: &[f32]) -> [f32; ONSET_LAG_COUNT] {
        compute_onset_probabilities(self.onset_network.evaluate_dense(window).outputs())
    }
}

/// Returns the feature layouts of the pitch network and the onset network, by running their
/// extractors on silence.
pub fn record_layouts() -> [FeatureLayout; 2] {
    let history = SpectralHistory::default();
    let mut pitch_layout = FeatureLayout::new("pitch");
    history.record_layout(&mut pitch_layout);
    pitch_layout.record_output(format_args!("age_class{AGE_CLASS_EDGES:?}"), AGE_CLASS_COUNT);
    pitch_layout.record_output("rejection", 1);

    let mut onset_layout = FeatureLayout::new("onset");
    OnsetFeatureExtractor::default().record_layout(&history, &mut onset_layout);
    onset_layout.record_output("onset_by_lag", ONSET_LAG_COUNT);
    [pitch_layout, onset_layout]
}

/// Converts the pitch network's `outputs` to probabilities of the age classes and
/// [`REJECTION_CLASS`].
pub fn compute_class_probabilities(outputs: &[f32]) -> Vec<f32> {
    softmax(outputs[..=REJECTION_CLASS].to_vec())
}

/// Converts the onset network's `outputs` to probabilities with the logistic function.
pub fn compute_onset_probabilities(outputs: &[f32]) -> [f32; ONSET_LAG_COUNT] {
    std::array::from_fn(|lag| 1.0 / (1.0 + (ONSET_LOGIT_OFFSET - outputs[lag]).exp()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_weights_match_the_feature_layout() {
        TrackerModel::from_bytes(&TrackerModel::built_in().to_bytes()).unwrap();
    }

    /// Each pair of adjacent blocks must differ in name or size for the exchange to be detected.
    #[test]
    fn from_bytes_rejects_weights_for_reordered_features() {
        let TrackerModel { pitch_network, onset_network } = TrackerModel::built_in();
        for (network_index, layout) in record_layouts().iter().enumerate() {
            for block_index in 1..layout.inputs.len() {
                let mut layouts = record_layouts();
                layouts[network_index].inputs.swap(block_index - 1, block_index);
                let bytes = encode_weights(&layouts, [pitch_network, onset_network]);
                std::assert_matches!(
                    TrackerModel::from_bytes(&bytes).map(|_| ()),
                    Err(WeightsError::LayoutMismatch { index, .. }) if index == block_index - 1
                );
            }
        }
    }
}
