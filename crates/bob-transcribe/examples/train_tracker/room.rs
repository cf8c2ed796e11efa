//! Simulation of rooms, microphones and background noise.

use std::f32::consts::TAU;

use bob_music::SeededRng;
use bob_transcribe::tracker::ANALYSIS_SAMPLE_RATE;
use rand::RngExt;
use realfft::RealFftPlanner;

use crate::signal::{
    SAMPLE_RATE, apply_gain, compute_rms, decibels_to_amplitude, sample_log_uniform, sample_normal,
};

/// The length of an impulse response: a second and a half.
const RESPONSE_SAMPLES: usize = 3 * ANALYSIS_SAMPLE_RATE / 2;

/// Returns `samples` after a delay of `delay_seconds`, a random room and a band-limited microphone.
pub fn simulate_room(samples: &[f32], delay_seconds: f32, rng: &mut SeededRng) -> Vec<f32> {
    let fft_size = (samples.len() + 2 * ANALYSIS_SAMPLE_RATE).next_multiple_of(1 << 15);
    let mut impulse_response = vec![0.0; fft_size];
    let delay_samples = (delay_seconds * SAMPLE_RATE) as usize;
    if rng.random_bool(0.75) {
        generate_reverberation(&mut impulse_response[delay_samples..][..RESPONSE_SAMPLES], rng);
    }
    impulse_response[delay_samples] = 1.0;

    let mut planner = RealFftPlanner::new();
    let forward_fft = planner.plan_fft_forward(fft_size);
    let compute_spectrum = |mut signal: Vec<f32>| {
        let mut spectrum = forward_fft.make_output_vec();
        signal.resize(fft_size, 0.0);
        forward_fft.process(&mut signal, &mut spectrum).expect("the buffers match the FFT size");
        spectrum
    };
    let mut spectrum = compute_spectrum(samples.to_vec());
    let frequency_response = compute_spectrum(impulse_response);
    let low_cutoff_hz = sample_log_uniform(rng, 15.0..250.0);
    let high_cutoff_hz = sample_log_uniform(rng, 3000.0..30_000.0);
    for (bin, (value, response)) in spectrum.iter_mut().zip(frequency_response).enumerate() {
        let frequency = (bin * ANALYSIS_SAMPLE_RATE) as f32 / fft_size as f32 + 1.0;
        let attenuation =
            1.0 + (low_cutoff_hz / frequency).powi(2) + (frequency / high_cutoff_hz).powi(4);
        *value *= response / attenuation / fft_size as f32;
    }
    let mut output = vec![0.0; fft_size];
    planner
        .plan_fft_inverse(fft_size)
        .process(&mut spectrum, &mut output)
        .expect("the DC and Nyquist bins are real");
    output.truncate(samples.len());
    output
}

/// Fills `response` with exponentially decaying low-pass noise and four early reflections.
fn generate_reverberation(response: &mut [f32], rng: &mut SeededRng) {
    let reverb_seconds = sample_log_uniform(rng, 0.2..2.2);
    let pre_delay_samples = rng.random_range(40..500);
    let smoothing = sample_log_uniform(rng, 0.25..1.0);
    let mut filtered_noise = 0.0;
    for (index, sample) in response.iter_mut().enumerate().skip(pre_delay_samples) {
        filtered_noise += smoothing * (sample_normal(rng) - filtered_noise);
        let decay_db = -60.0 * index as f32 / SAMPLE_RATE / reverb_seconds;
        *sample = filtered_noise * decibels_to_amplitude(decay_db);
    }
    let norm = compute_rms(response) * (response.len() as f32).sqrt();
    apply_gain(response, decibels_to_amplitude(rng.random_range(-18.0..3.0)) / norm);
    for _ in 0..4 {
        let reflection_gain = 0.15 * sample_normal(rng);
        let reflection_delay: usize = rng.random_range(16..400);
        response[reflection_delay] += reflection_gain;
    }
}

/// Adds random hiss or rumble, mains hum and noise bursts to `samples`, whose RMS should be about
/// 1.
pub fn add_background_noise(samples: &mut [f32], rng: &mut SeededRng) {
    if rng.random_bool(0.9) {
        let amplitude = decibels_to_amplitude(rng.random_range(-60.0..-14.0));
        add_coloured_noise(samples, amplitude, f32::INFINITY, rng);
    }
    if rng.random_bool(0.2) {
        add_mains_hum(samples, rng);
    }
    // The bursts imitate knocks and breaths.
    for _ in 0..rng.random_range(0..12) {
        let start = rng.random_range(0..samples.len() - ANALYSIS_SAMPLE_RATE);
        let decay_seconds = sample_log_uniform(rng, 0.003..0.15);
        let amplitude = decibels_to_amplitude(rng.random_range(-35.0..0.0) - 100.0 * decay_seconds);
        let burst = &mut samples[start..][..ANALYSIS_SAMPLE_RATE];
        add_coloured_noise(burst, amplitude, decay_seconds, rng);
    }
}

/// Adds five harmonics of 50 Hz or 60 Hz, with random amplitudes.
fn add_mains_hum(samples: &mut [f32], rng: &mut SeededRng) {
    let mains_hz = if rng.random() { 50.0 } else { 60.0 };
    let max_amplitude = decibels_to_amplitude(rng.random_range(-55.0..-25.0));
    for harmonic in 1..6 {
        let phase_step = TAU * mains_hz * harmonic as f32 / SAMPLE_RATE;
        let amplitude = max_amplitude * rng.random::<f32>().powi(2);
        // A tenth of a second is a whole number of periods at either frequency.
        let waveform: Vec<_> = (0..ANALYSIS_SAMPLE_RATE / 10)
            .map(|index| amplitude * (phase_step * index as f32).sin())
            .collect();
        for (sample, hum) in samples.iter_mut().zip(waveform.iter().cycle()) {
            *sample += hum;
        }
    }
}

/// Adds a random mix of white and low-pass noise, which decays with the time constant
/// `decay_seconds`.
fn add_coloured_noise(
    samples: &mut [f32],
    mut amplitude: f32,
    decay_seconds: f32,
    rng: &mut SeededRng,
) {
    let smoothing = sample_log_uniform(rng, 0.01..1.0);
    let white_weight = rng.random::<f32>().powi(2);
    let decay = (-1.0 / (decay_seconds * SAMPLE_RATE)).exp();
    let mut filtered_noise = 0.0;
    for sample in samples {
        let white_noise = rng.random_range(-1.7..1.7);
        filtered_noise += smoothing * (white_noise - filtered_noise);
        let low_pass_term = filtered_noise / smoothing.sqrt() * (1.0 - white_weight);
        *sample += amplitude * (low_pass_term + white_noise * white_weight);
        // The constant prevents a decay into subnormal numbers, which are slow.
        amplitude = amplitude * decay + 1e-12;
    }
}
