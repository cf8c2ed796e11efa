//! Supervised training of the tracker's networks on labelled audio.

use std::ops::Range;

use bob_music::{SeededRng, create_rng};
use bob_nn::{ForwardPass, Network};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::candidates::{PITCH_FEATURE_COUNT, SpectralHistory};
use super::front_end::SpectralFrontEnd;
use super::model::{
    ONSET_LAG_COUNT, REJECTION_CLASS, TrackerModel, compute_class_probabilities,
    compute_onset_probabilities, record_layouts,
};
use super::onset_features::{
    AGE_CLASS_EDGES, FEATURES_PER_FRAME, OnsetFeatureExtractor, WINDOW_FRAME_COUNT,
};
use super::spectrum::{ANALYSIS_SAMPLE_RATE, FRAME_DELAY_HOPS, HOP_SAMPLES};

const PITCH_HIDDEN_SIZE: usize = 64;
const ONSET_HIDDEN_SIZE: usize = 96;
/// The initial learning rates, which fall linearly to zero.
const PITCH_LEARNING_RATE: f32 = 0.003;
const ONSET_LEARNING_RATE: f32 = 0.0015;
const EPOCH_COUNT: usize = 3;
/// The probability that a frame's candidates become examples for the pitch network.
const FRAME_SAMPLING_PROBABILITY: f64 = 0.3;
/// A candidate is correct if it is closer than this to the labelled pitch.
const PITCH_TOLERANCE_SEMITONES: f32 = 0.55;

/// Labelled audio at [`ANALYSIS_SAMPLE_RATE`].
pub struct TrainingClip {
    /// The microphone signal.
    pub microphone: Vec<f32>,
    /// The loudspeaker signal, if it is known.
    pub playback: Option<Vec<f32>>,
    /// The soloist's note in each hop, or `None` where the soloist is silent.
    pub labels: Vec<Option<FrameLabel>>,
}

/// The soloist's note in one hop.
#[derive(Debug, Clone, Copy)]
pub struct FrameLabel {
    /// A fractional MIDI note number, including bends and vibrato.
    pub pitch: f32,
    /// The number of hops since the note's onset.
    pub age_hops: usize,
}

/// The features of one candidate, and its age class or [`REJECTION_CLASS`].
struct PitchExample {
    features: [f32; PITCH_FEATURE_COUNT],
    target_class: usize,
}

impl TrackerModel {
    /// Trains each network on its own `clip_count` clips. `generate_clip` receives each index below
    /// `2 * clip_count`.
    pub fn train_on_clips(
        clip_count: u64,
        generate_clip: impl Fn(u64) -> TrainingClip + Sync,
    ) -> Self {
        let rng = &mut create_rng(0, 0);
        let [pitch_layout, onset_layout] = record_layouts();
        let mut model = Self {
            pitch_network: Network::new(&pitch_layout, PITCH_HIDDEN_SIZE, rng),
            onset_network: Network::new(&onset_layout, ONSET_HIDDEN_SIZE, rng),
        };

        let examples: Vec<_> = (0..clip_count)
            .into_par_iter()
            .flat_map_iter(|clip_index| {
                sample_pitch_examples(&generate_clip(clip_index), clip_index)
            })
            .collect();
        let evaluate_pitch_example = |network: &Network, index: usize| {
            let pass = network.evaluate_dense(&examples[index].features);
            let mut gradients = compute_class_probabilities(pass.outputs());
            gradients[examples[index].target_class] -= 1.0;
            (pass, gradients)
        };
        let indices = 0..examples.len();
        run_sgd(
            &mut model.pitch_network,
            PITCH_LEARNING_RATE,
            indices,
            rng,
            evaluate_pitch_example,
        );

        let frames: Vec<_> = (clip_count..2 * clip_count)
            .into_par_iter()
            .flat_map_iter(|clip_index| model.extract_onset_frames(&generate_clip(clip_index)))
            .collect();
        let (features, has_onset): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        let evaluate_onset_window = |network: &Network, last_index: usize| {
            let window = &features[last_index + 1 - WINDOW_FRAME_COUNT..=last_index];
            let pass = network.evaluate_dense(window.as_flattened());
            let probabilities = compute_onset_probabilities(pass.outputs());
            let gradients = (0..ONSET_LAG_COUNT)
                .map(|lag| probabilities[lag] - f32::from(has_onset[last_index - lag]))
                .collect();
            (pass, gradients)
        };
        let indices = WINDOW_FRAME_COUNT..features.len();
        run_sgd(&mut model.onset_network, ONSET_LEARNING_RATE, indices, rng, evaluate_onset_window);
        model
    }

    /// Returns the onset features of each frame of `clip`, and whether a note starts in that frame.
    fn extract_onset_frames(&self, clip: &TrainingClip) -> Vec<([f32; FEATURES_PER_FRAME], bool)> {
        let mut extractor = OnsetFeatureExtractor::default();
        let mut frames = Vec::new();
        clip.visit_frames(|history, labels| {
            extractor.push_frame(history, &self.estimate_pitches(history));
            let features = extractor.window().last_chunk().copied().unwrap_or_default();
            let label = labels.last().copied().flatten();
            frames.push((features, label.is_some_and(|label| label.age_hops == 0)));
        });
        frames
    }
}

impl TrainingClip {
    /// Calls `visit_frame` after each frame, with the spectral history and the labels up to that
    /// frame.
    fn visit_frames(&self, mut visit_frame: impl FnMut(&SpectralHistory, &[Option<FrameLabel>])) {
        let mut front_end = SpectralFrontEnd::new(ANALYSIS_SAMPLE_RATE as u32);
        // Leading silence pads the resampler's delay to exactly one hop.
        let delay_samples =
            front_end.delay_seconds().to_frames(ANALYSIS_SAMPLE_RATE as f64).round() as usize;
        let padding = vec![0.0; HOP_SAMPLES - delay_samples];
        front_end.push_samples(&padding, self.playback.as_ref().map(|_| &padding[..]));
        front_end.push_samples(&self.microphone, self.playback.as_deref());
        let mut history = SpectralHistory::default();
        let mut frame_index = 0_usize;
        while let Some(frame) = front_end.compute_next_frame() {
            history.push_frame(frame);
            let label_count = frame_index.saturating_sub(FRAME_DELAY_HOPS).min(self.labels.len());
            visit_frame(&history, &self.labels[..label_count]);
            frame_index += 1;
        }
    }
}

/// Returns an example for each candidate in a random sample of the frames of `clip`.
fn sample_pitch_examples(clip: &TrainingClip, clip_index: u64) -> Vec<PitchExample> {
    let mut rng = create_rng(1, clip_index);
    let mut examples = Vec::new();
    clip.visit_frames(|history, labels| {
        if !rng.random_bool(FRAME_SAMPLING_PROBABILITY) {
            return;
        }
        let current_label = labels.last().copied().flatten();
        // The analysis windows lag a bending pitch, so the note's two previous labels also match.
        let accepted_count = current_label.map_or(0, |label| label.age_hops.min(2) + 1);
        let accepted_labels = &labels[labels.len().saturating_sub(accepted_count)..];
        for candidate in history.find_candidates() {
            let is_correct = accepted_labels
                .iter()
                .flatten()
                .any(|label| (label.pitch - candidate.pitch).abs() < PITCH_TOLERANCE_SEMITONES);
            let target_class = match current_label {
                Some(label) if is_correct => {
                    AGE_CLASS_EDGES.partition_point(|&edge| edge <= label.age_hops)
                }
                _ => REJECTION_CLASS,
            };
            examples.push(PitchExample { features: candidate.features, target_class });
        }
    });
    examples
}

/// Trains `network` by stochastic gradient descent on `example_indices`, in random order.
///
/// `evaluate_example` returns an example's forward pass and the loss gradient at the outputs.
fn run_sgd(
    network: &mut Network,
    initial_learning_rate: f32,
    example_indices: Range<usize>,
    rng: &mut SeededRng,
    evaluate_example: impl Fn(&Network, usize) -> (ForwardPass, Vec<f32>),
) {
    let mut schedule: Vec<_> = (0..EPOCH_COUNT).flat_map(|_| example_indices.clone()).collect();
    schedule.shuffle(rng);
    for (step, &example_index) in schedule.iter().enumerate() {
        let (pass, gradients) = evaluate_example(network, example_index);
        let learning_rate = initial_learning_rate * (1.0 - step as f32 / schedule.len() as f32);
        network.apply_sgd_step(&pass, &gradients, learning_rate, 1.0);
    }
}
