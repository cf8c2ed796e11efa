//! The onset network's features, computed from the pitch network's estimates.

use bob_nn::{LayoutRecorder, NullRecorder};

use super::candidates::{HARMONIC_COUNT, MIN_CANDIDATE_PITCH, SpectralHistory, iter_partials};
use super::spectrum::{
    ACTIVE_BIN_COUNT, Magnitudes, compute_spectral_flux, pitch_to_bin, sum_in_lanes,
};

/// The frames since its onset at which a note enters its next age class.
pub const AGE_CLASS_EDGES: [usize; 3] = [3, 6, 10];
pub const AGE_CLASS_COUNT: usize = AGE_CLASS_EDGES.len() + 1;
/// The onset network reads this many features from each of this many frames.
pub const FEATURES_PER_FRAME: usize = 14;
pub const WINDOW_FRAME_COUNT: usize = 32;
/// The number of frames, a tenth of a second, that a new pitch is compared with.
const RECENT_FRAME_COUNT: usize = 10;

/// The pitch network's output for one candidate.
pub struct PitchEstimate {
    /// A fractional MIDI note number.
    pub pitch: f32,
    /// For each age class, the probability that this is the soloist's note and is of that age.
    pub age_probabilities: [f32; AGE_CLASS_COUNT],
}

impl PitchEstimate {
    /// Returns the probability that this is the soloist's note, of any age.
    pub fn total_probability(&self) -> f32 {
        self.age_probabilities.iter().sum()
    }
}

/// The most probable pitch of one frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct FrameSummary {
    /// A fractional MIDI note number.
    pub pitch: f32,
    /// The probability that the soloist is playing `pitch`.
    pub confidence: f32,
    /// The square root of the amplitude of its harmonics.
    pub magnitude: f32,
}

/// Maintains the sliding window of features that the onset network reads.
#[derive(Default)]
pub struct OnsetFeatureExtractor {
    /// The latest summaries, oldest first.
    recent_frames: [FrameSummary; RECENT_FRAME_COUNT],
    /// A moving average of the pitch, over about one cycle of vibrato.
    mean_pitch: f32,
    window: Vec<f32>,
}

impl OnsetFeatureExtractor {
    /// Appends the features of the newest frame of `history` to the window, and returns its
    /// summary.
    pub fn push_frame(
        &mut self,
        history: &SpectralHistory,
        estimates: &[PitchEstimate],
    ) -> FrameSummary {
        let (features, summary) = self.extract_features(history, estimates, &mut NullRecorder);
        self.window.resize(FEATURES_PER_FRAME * WINDOW_FRAME_COUNT, 0.0);
        self.window.drain(..FEATURES_PER_FRAME);
        self.window.extend(features);
        let deviation = summary.pitch - self.mean_pitch;
        let rate = if deviation.abs() > 2.5 { 0.6 } else { 0.1 };
        self.mean_pitch += summary.confidence * deviation * rate;
        self.recent_frames.rotate_left(1);
        self.recent_frames[RECENT_FRAME_COUNT - 1] = summary;
        summary
    }

    /// Returns the features of the latest frames, oldest first. It is empty before the first frame.
    pub fn window(&self) -> &[f32] {
        &self.window
    }

    /// Reports the onset network's input blocks to `recorder`, by extracting one frame's features.
    pub fn record_layout(&self, history: &SpectralHistory, recorder: &mut impl LayoutRecorder) {
        self.extract_features(history, &[], recorder);
    }

    /// Returns the features and summary of the newest frame. Each feature is reported to `recorder`
    /// as one block, which has a unit in every frame of the window.
    fn extract_features(
        &self,
        history: &SpectralHistory,
        estimates: &[PitchEstimate],
        recorder: &mut impl LayoutRecorder,
    ) -> ([f32; FEATURES_PER_FRAME], FrameSummary) {
        let previous_frame = self.recent_frames[RECENT_FRAME_COUNT - 1];
        let best =
            estimates.iter().max_by(|a, b| a.total_probability().total_cmp(&b.total_probability()));
        let pitch = best.map_or(previous_frame.pitch, |best| best.pitch);
        let confidence = best.map_or(0.0, PitchEstimate::total_probability);
        let find_max_at_age = |age_class: usize| {
            estimates
                .iter()
                .map(|estimate| estimate.age_probabilities[age_class])
                .fold(0.0, f32::max)
        };

        let pitch_step = pitch - previous_frame.pitch;
        let step_confidence = confidence.min(previous_frame.confidence);
        let pitch_glide = if pitch_step.abs() < 1.5 {
            step_confidence * (3.0 * pitch_step).clamp(-1.5, 1.5)
        } else {
            0.0
        };
        let compute_pitch_distance = |frame: &FrameSummary| {
            ((frame.pitch - pitch).abs() - 0.3).clamp(0.0, 0.5) * frame.confidence
        };
        let pitch_novelty: f32 = self.recent_frames.iter().map(compute_pitch_distance).sum();

        let [current, previous] = [0, 1].map(|lag| &history.spectra[lag].short);
        let [low, high] = measure_harmonics(current, pitch);
        let [previous_low, previous_high] = measure_harmonics(previous, pitch);
        let compute_change = |current: f32, previous: f32| {
            (8.0 * (current - previous) / (current + previous + 0.05 * history.level))
                .clamp(-2.0, 2.0)
        };
        let noise_change = compute_change(measure_noise(current), measure_noise(previous));
        let flux = sum_in_lanes(&compute_spectral_flux(current, previous));
        let peak = history.short_term_peak;

        let named_features: [(&str, f32); FEATURES_PER_FRAME] = [
            ("confidence", confidence - 0.5),
            ("age_class_0", 2.0 * find_max_at_age(0)),
            ("age_class_1", 1.5 * find_max_at_age(1)),
            ("age_class_2", find_max_at_age(2)),
            ("pitch_glide", pitch_glide),
            ("pitch_jump", step_confidence * (pitch_step.abs() - 0.4).clamp(0.0, 1.0)),
            ("pitch_novelty", confidence * pitch_novelty / 4.0),
            ("pitch_deviation", confidence * (pitch - self.mean_pitch).clamp(-2.0, 2.0) * 0.6),
            ("low_harmonics", 2.0 * (low / peak - 0.7)),
            ("high_harmonics", 2.0 * high / peak - 0.5),
            ("low_harmonics_change", compute_change(low, previous_low)),
            ("high_harmonics_change", compute_change(high, previous_high) * 0.6),
            ("noise_change", noise_change * 0.6),
            ("spectral_flux", (0.2 * flux / peak).min(2.0) - 0.3),
        ];
        let features = named_features.map(|(name, value)| {
            recorder.record_input(name, WINDOW_FRAME_COUNT);
            value
        });
        (features, FrameSummary { pitch, confidence, magnitude: low.max(high) })
    }
}

/// Returns the combined magnitude of the first three harmonics of `pitch`, and of the higher ones.
fn measure_harmonics(magnitudes: &Magnitudes, pitch: f32) -> [f32; 2] {
    let bin = pitch_to_bin(pitch.max(MIN_CANDIDATE_PITCH));
    let mut powers =
        iter_partials(magnitudes, bin).take(HARMONIC_COUNT).map(|magnitude| magnitude.powi(4));
    let low_power: f32 = powers.by_ref().take(3).sum();
    let high_power: f32 = powers.sum();
    [low_power, high_power].map(|power| power.sqrt().sqrt())
}

/// Returns the mean magnitude of the 60 bins above about 3 kHz, where breath and attack noise lie.
fn measure_noise(magnitudes: &Magnitudes) -> f32 {
    sum_in_lanes(&magnitudes[pitch_to_bin(103.0)..ACTIVE_BIN_COUNT]) / 60.0
}
