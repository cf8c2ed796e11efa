//! Random distributions and elementary signal operations.

use std::f32::consts::TAU;
use std::ops::Range;

use bob_music::SeededRng;
use bob_transcribe::tracker::ANALYSIS_SAMPLE_RATE;
use rand::RngExt;

/// The sample rate of the clips, in hertz.
pub const SAMPLE_RATE: f32 = ANALYSIS_SAMPLE_RATE as f32;
/// The natural logarithm of the amplitude ratio of one decibel.
pub const NEPERS_PER_DECIBEL: f32 = 0.115_13;

/// Samples a value from `range` whose logarithm is uniformly distributed.
pub fn sample_log_uniform(rng: &mut SeededRng, range: Range<f32>) -> f32 {
    rng.random_range(range.start.ln()..range.end.ln()).exp()
}

/// Samples an approximately standard normal value, as a sum of three uniform ones.
pub fn sample_normal(rng: &mut SeededRng) -> f32 {
    (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

pub fn decibels_to_amplitude(decibels: f32) -> f32 {
    (decibels * NEPERS_PER_DECIBEL).exp()
}

/// Returns a cubic transition from 0 to 1 as `progress` goes from 0 to 1, and is constant outside.
pub fn apply_smoothstep(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

/// Returns the root mean square of `samples`, with a small positive lower bound.
pub fn compute_rms(samples: &[f32]) -> f32 {
    let energy: f32 = samples.iter().map(|sample| sample * sample).sum();
    (energy / samples.len() as f32).sqrt().max(1e-9)
}

pub fn apply_gain(samples: &mut [f32], gain: f32) {
    for sample in samples {
        *sample *= gain;
    }
}

/// Scales `samples` so that their root mean square is `target_rms`.
pub fn normalise_rms(mut samples: Vec<f32>, target_rms: f32) -> Vec<f32> {
    let gain = target_rms / compute_rms(&samples);
    apply_gain(&mut samples, gain);
    samples
}

/// Adds `source` to `destination`, over the length of the shorter.
pub fn mix_signal(destination: &mut [f32], source: &[f32]) {
    for (sample, source_sample) in destination.iter_mut().zip(source) {
        *sample += source_sample;
    }
}

/// The frequency and phase of a periodic modulation.
pub struct Oscillator {
    angular_frequency: f32,
    initial_phase: f32,
}

impl Oscillator {
    /// Samples a random phase, and a frequency from `frequency_range` in cycles per unit of time.
    pub fn with_random_frequency(rng: &mut SeededRng, frequency_range: Range<f32>) -> Self {
        let angular_frequency = TAU * sample_log_uniform(rng, frequency_range);
        Self { angular_frequency, initial_phase: rng.random_range(0.0..TAU) }
    }

    /// Returns the phase at `time`, in radians.
    pub fn compute_phase(&self, time: f32) -> f32 {
        self.angular_frequency * time + self.initial_phase
    }
}

/// A smooth random function with approximately unit variance: a sum of three sinusoids.
pub struct SmoothNoise([Oscillator; 3]);

impl SmoothNoise {
    pub fn new(rng: &mut SeededRng, frequency_range: Range<f32>) -> Self {
        Self(std::array::from_fn(|_| {
            Oscillator::with_random_frequency(rng, frequency_range.clone())
        }))
    }

    pub fn evaluate_at(&self, time: f32) -> f32 {
        self.0.iter().map(|oscillator| 0.8 * oscillator.compute_phase(time).sin()).sum()
    }
}
