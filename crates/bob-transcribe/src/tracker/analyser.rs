//! Resampling and short-time Fourier analysis.

use std::f32::consts::PI;
use std::sync::Arc;

use bob_music::Seconds;
use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

use super::spectrum::{
    ACTIVE_BIN_COUNT, ANALYSIS_SAMPLE_RATE, HOP_SAMPLES, Magnitudes, Spectrum, bin_to_pitch,
};

/// An asymmetric Hann window. A short fall keeps the latency low.
#[derive(Clone, Copy)]
struct WindowShape {
    rise_samples: usize,
    fall_samples: usize,
}

impl WindowShape {
    const fn sample_count(self) -> usize {
        self.rise_samples + self.fall_samples
    }
}

const LONG_WINDOW: WindowShape = WindowShape { rise_samples: 960, fall_samples: 320 };
const SHORT_WINDOW: WindowShape = WindowShape { rise_samples: 320, fall_samples: 192 };
/// Samples of this magnitude or more, and NaNs, are replaced by zero.
const MAX_SAMPLE_MAGNITUDE: f32 = 1e6;

/// Converts a stream of samples to one [`Spectrum`] per hop.
pub struct SpectrumAnalyser {
    sample_rate: u32,
    resampler: Fft<f32>,
    /// Input samples. The first `consumed_count` have been resampled.
    input: Vec<f32>,
    consumed_count: usize,
    /// Samples at [`ANALYSIS_SAMPLE_RATE`], from the start of the next long window.
    resampled: Vec<f32>,
    /// A slow moving average, which is subtracted to remove DC offset and rumble.
    dc_offset: f32,
    long_transform: WindowedTransform,
    short_transform: WindowedTransform,
}

impl SpectrumAnalyser {
    pub fn new(sample_rate: u32) -> Self {
        let input_rate = sample_rate as usize;
        let resampler =
            Fft::new(input_rate, ANALYSIS_SAMPLE_RATE, input_rate / 100, 1, FixedSync::Both)
                .expect("a supported sample rate gives a non-zero chunk size");
        Self {
            sample_rate,
            resampler,
            input: Vec::new(),
            consumed_count: 0,
            resampled: vec![0.0; LONG_WINDOW.sample_count()],
            dc_offset: 0.0,
            long_transform: WindowedTransform::new(LONG_WINDOW),
            short_transform: WindowedTransform::new(SHORT_WINDOW),
        }
    }

    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Returns the delay that the resampler adds.
    pub fn delay_seconds(&self) -> Seconds {
        Seconds::from_frames(self.resampler.output_delay() as f64, ANALYSIS_SAMPLE_RATE as f64)
    }

    pub fn push_samples(&mut self, samples: &[f32]) {
        self.input.drain(..self.consumed_count);
        self.consumed_count = 0;
        // A single NaN would otherwise corrupt every moving average permanently.
        let sanitise_sample =
            |&sample: &f32| if sample.abs() < MAX_SAMPLE_MAGNITUDE { sample } else { 0.0 };
        self.input.extend(samples.iter().map(sanitise_sample));
    }

    /// Returns the next spectrum, or `None` if too few samples are queued. The windows of the first
    /// spectrum end at the first sample.
    pub fn compute_next_spectrum(&mut self) -> Option<Box<Spectrum>> {
        while self.resampled.len() < LONG_WINDOW.sample_count() {
            self.resample_chunk()?;
        }
        let samples = &self.resampled[..LONG_WINDOW.sample_count()];
        let mut spectrum = Box::<Spectrum>::default();
        self.long_transform.compute_magnitudes(samples, &mut spectrum.long);
        self.short_transform.compute_magnitudes(samples, &mut spectrum.short);
        self.resampled.drain(..HOP_SAMPLES);
        Some(spectrum)
    }

    /// Resamples one chunk of input and removes its DC offset. Returns `None` if no whole chunk is
    /// queued.
    fn resample_chunk(&mut self) -> Option<()> {
        let input_count = self.resampler.input_frames_next();
        let output_count = self.resampler.output_frames_next();
        let chunk = self.input.get(self.consumed_count..self.consumed_count + input_count)?;
        let input = InterleavedSlice::new(chunk, 1, input_count).ok()?;
        let start = self.resampled.len();
        self.resampled.resize(start + output_count, 0.0);
        let mut output =
            InterleavedSlice::new_mut(&mut self.resampled[start..], 1, output_count).ok()?;
        self.resampler.process_into_buffer(&input, &mut output, None).ok()?;
        self.consumed_count += input_count;
        for sample in &mut self.resampled[start..] {
            // The constant prevents long silence from decaying into subnormal numbers, which are
            // slow.
            self.dc_offset = 0.99 * self.dc_offset + (0.01 * *sample + 1e-12);
            *sample -= self.dc_offset;
        }
        Some(())
    }
}

/// A windowed FFT with its buffers, and the mapping from its linear bins to pitch bins.
struct WindowedTransform {
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    input: Vec<f32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
    powers: Vec<f32>,
    /// For each pitch bin narrower than an FFT bin, the FFT bin below it and the interpolation
    /// weight.
    interpolated_bins: Vec<(usize, f32)>,
    /// For each wider pitch bin, the start and end of the FFT bins that it takes the maximum of.
    pooled_bins: Vec<(usize, usize)>,
}

impl WindowedTransform {
    fn new(shape: WindowShape) -> Self {
        let fft_size = (3 * shape.sample_count() / 2).next_power_of_two();
        let generate_ramp = |length: usize| {
            (0..length)
                .map(move |index| (PI / 2.0 * (index as f32 + 0.5) / length as f32).sin().powi(2))
        };
        let scale = 4.0 / shape.sample_count() as f32;
        let window = generate_ramp(shape.rise_samples)
            .chain(generate_ramp(shape.fall_samples).rev())
            .map(|value| scale * value)
            .collect();

        let to_fft_bin = |bin: f32| {
            let frequency = 440.0 * ((bin_to_pitch(bin) - 69.0) / 12.0).exp2();
            frequency * fft_size as f32 / ANALYSIS_SAMPLE_RATE as f32
        };
        let to_nearest_fft_bin = |bin: f32| to_fft_bin(bin).round() as usize;
        let is_narrow = |bin: &f32| to_fft_bin(bin + 0.5) - to_fft_bin(bin - 0.5) < 1.0;
        let bins = (0..ACTIVE_BIN_COUNT).map(|bin| bin as f32);
        let interpolated_bins = bins
            .clone()
            .filter(is_narrow)
            .map(|bin| (to_fft_bin(bin) as usize, to_fft_bin(bin).fract()))
            .collect();
        let pooled_bins = bins
            .skip_while(is_narrow)
            .map(|bin| (to_nearest_fft_bin(bin - 0.5), to_nearest_fft_bin(bin + 0.5)))
            .collect();

        let fft = RealFftPlanner::new().plan_fft_forward(fft_size);
        Self {
            window,
            input: fft.make_input_vec(),
            output: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            powers: vec![0.0; fft_size / 2 + 1],
            interpolated_bins,
            pooled_bins,
            fft,
        }
    }

    /// Sets `magnitudes` to the spectrum of the window that ends at the last of `samples`.
    fn compute_magnitudes(&mut self, samples: &[f32], magnitudes: &mut Magnitudes) {
        let (windowed, padding) = self.input.split_at_mut(self.window.len());
        let latest = &samples[samples.len() - self.window.len()..];
        for ((input, sample), weight) in windowed.iter_mut().zip(latest).zip(&self.window) {
            *input = sample * weight;
        }
        padding.fill(0.0);
        self.fft
            .process_with_scratch(&mut self.input, &mut self.output, &mut self.scratch)
            .expect("the buffers were sized by the FFT plan");
        map_to_pitch_bins(self, magnitudes);
    }
}

/// Converts the FFT output of `transform` to `magnitudes`.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn map_to_pitch_bins(transform: &mut WindowedTransform, magnitudes: &mut Magnitudes) {
    let WindowedTransform { output, powers, interpolated_bins, pooled_bins, .. } = transform;
    for (power, coefficient) in powers.iter_mut().zip(output) {
        *power = coefficient.norm_sqr();
    }
    let powers = &powers[..];
    let (narrow_bins, wide_bins) = magnitudes.split_at_mut(interpolated_bins.len());
    for (value, &(below, weight)) in narrow_bins.iter_mut().zip(&*interpolated_bins) {
        *value = powers[below] + weight * (powers[below + 1] - powers[below]);
    }
    for (value, &(start, end)) in wide_bins.iter_mut().zip(&*pooled_bins) {
        *value = powers[start..end]
            .iter()
            .fold(0.0, |max, &power| if power > max { power } else { max });
    }
    for value in &mut magnitudes[..ACTIVE_BIN_COUNT] {
        *value = value.sqrt().sqrt();
    }
}
