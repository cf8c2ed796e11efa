//! Additive synthesis of notes on a [`SyntheticInstrument`].

use std::f32::consts::TAU;

use bob_music::SeededRng;
use bob_transcribe::tracker::HOP_SAMPLES;
use rand::RngExt;
use wide::f32x8;

use crate::articulation::{ArticulatedNote, ClipNote, compute_consonant_closure, evaluate_contour};
use crate::instrument::{
    HARMONIC_COUNT, InstrumentFamily, RESPONSE_POINT_COUNT, SyntheticInstrument,
};
use crate::signal::{
    NEPERS_PER_DECIBEL, Oscillator, SAMPLE_RATE, SmoothNoise, decibels_to_amplitude,
    sample_log_uniform, sample_normal,
};

/// Pitch and timbre are updated once in this many samples.
const BLOCK_SAMPLES: usize = 32;
const VECTOR_COUNT: usize = HARMONIC_COUNT / 8;

/// One value for each harmonic, in SIMD vectors.
type HarmonicVectors = [f32x8; VECTOR_COUNT];

/// Adds `notes` to `samples`, and writes their instantaneous pitch in each hop to `hop_pitches`.
pub fn render_notes(
    instrument: &SyntheticInstrument,
    notes: &[ClipNote],
    samples: &mut [f32],
    hop_pitches: &mut [f32],
    rng: &mut SeededRng,
) {
    let is_slurred = |first: &ClipNote, second: &ClipNote| {
        // A plucked string must be struck again to repeat a pitch.
        let can_slur = (first.pitch - second.pitch).abs() > 0.5
            || instrument.family != InstrumentFamily::Plucked;
        can_slur
            && (-0.001..0.03).contains(&(second.start_seconds - first.end_seconds))
            && rng.random::<f32>() < instrument.slur_probability
    };
    let slurs: Vec<_> = notes.chunk_by(is_slurred).collect();
    for slur in slurs {
        let articulated_notes: Vec<_> = (0..slur.len())
            .map(|index| ArticulatedNote::new(instrument, slur, index, rng))
            .collect();
        render_slur(instrument, &articulated_notes, samples, hop_pitches, rng);
    }
}

/// The random variation of an instrument's parameters for one slur.
struct SlurParameters {
    attack_seconds: f32,
    release_seconds: f32,
    pitch_jitter: SmoothNoise,
    level_jitter: SmoothNoise,
    /// Selects the blend of the instrument's body responses.
    vowel: SmoothNoise,
    level_jitter_db: f32,
    /// The change in level that accompanies one semitone of vibrato.
    tremolo_db_per_semitone: f32,
    vibrato_radians_per_second: f32,
    vibrato_onset_seconds: f32,
    shimmer_oscillators: [Oscillator; HARMONIC_COUNT],
    harmonic_levels_db: [f32; HARMONIC_COUNT],
    /// The extra spectral slope at the start of the attack, in decibels per octave.
    attack_tilt: f32,
    consonant_attenuation_db: f32,
    attack_noise: f32,
    attack_noise_seconds: f32,
}

impl SlurParameters {
    fn new(instrument: &SyntheticInstrument, rng: &mut SeededRng) -> Self {
        let is_plucked = instrument.family == InstrumentFamily::Plucked;
        Self {
            attack_seconds: instrument.attack_seconds * sample_log_uniform(rng, 0.6..1.6),
            release_seconds: instrument.release_seconds * sample_log_uniform(rng, 0.6..1.6),
            pitch_jitter: SmoothNoise::new(rng, 0.7..9.0),
            level_jitter: SmoothNoise::new(rng, 1.0..12.0),
            vowel: SmoothNoise::new(rng, 0.3..2.5),
            level_jitter_db: sample_log_uniform(rng, 0.1..1.8),
            tremolo_db_per_semitone: rng.random_range(0.0..5.0),
            vibrato_radians_per_second: TAU
                * instrument.vibrato_hz
                * sample_log_uniform(rng, 0.9..1.1),
            vibrato_onset_seconds: sample_log_uniform(rng, 0.03..0.35),
            shimmer_oscillators: std::array::from_fn(|_| {
                Oscillator::with_random_frequency(rng, 0.5..9.0)
            }),
            harmonic_levels_db: instrument
                .harmonic_levels_db
                .map(|level| level + 1.5 * sample_normal(rng)),
            attack_tilt: if is_plucked { 0.0 } else { rng.random_range(0.0..5.5) },
            consonant_attenuation_db: rng.random_range(2.0..14.0),
            attack_noise: instrument.attack_noise * sample_log_uniform(rng, 0.3..2.0),
            attack_noise_seconds: sample_log_uniform(rng, 0.004..0.03),
        }
    }

    /// Returns the level of each harmonic at `time`, modulated by up to `shimmer_db`.
    fn compute_harmonic_levels(&self, shimmer_db: f32, time: f32) -> [f32; HARMONIC_COUNT] {
        std::array::from_fn(|index| {
            // A triangle wave is sufficient here, and is cheaper than a sine.
            let cycle = (self.shimmer_oscillators[index].compute_phase(time) / TAU).fract();
            self.harmonic_levels_db[index] + shimmer_db * (4.0 * (cycle - 0.5).abs() - 1.0)
        })
    }
}

/// Renders `slur` as one continuous oscillation.
fn render_slur(
    instrument: &SyntheticInstrument,
    slur: &[ArticulatedNote],
    samples: &mut [f32],
    hop_pitches: &mut [f32],
    rng: &mut SeededRng,
) {
    let start = (slur[0].note.start_seconds - slur[0].consonant_seconds).max(0.0);
    let end = slur[slur.len() - 1].note.end_seconds;
    let parameters = SlurParameters::new(instrument, rng);
    let mut phases: HarmonicVectors = std::array::from_fn(|_| {
        f32x8::from_array(std::array::from_fn(|_| rng.random_range(0.0..TAU)))
    });
    let noise_smoothing = sample_log_uniform(rng, 0.15..1.0);
    let mut filtered_noise = 0.0;
    let mut previous_amplitudes = [f32x8::ZERO; VECTOR_COUNT];

    let first_sample = (start * SAMPLE_RATE) as usize;
    let end_sample = ((end + parameters.release_seconds) * SAMPLE_RATE) as usize;
    let sample_range = first_sample.min(samples.len())..end_sample.min(samples.len());
    for (block_index, block) in samples[sample_range].chunks_mut(BLOCK_SAMPLES).enumerate() {
        let time = start + ((block_index + 1) * BLOCK_SAMPLES) as f32 / SAMPLE_RATE;
        let age = time - start;
        let contour = evaluate_contour(slur, time, parameters.vibrato_onset_seconds);
        let vibrato =
            contour.vibrato_semitones * (parameters.vibrato_radians_per_second * age).sin();
        let jitter = instrument.jitter_semitones * parameters.pitch_jitter.evaluate_at(time);
        let pitch = contour.pitch + (vibrato + jitter);
        let hop_index = (first_sample + block_index * BLOCK_SAMPLES) / HOP_SAMPLES;
        if time < end + 0.03 && hop_index < hop_pitches.len() {
            hop_pitches[hop_index] = pitch;
        }

        let closure = compute_consonant_closure(slur, time);
        let attack_progress = (age / parameters.attack_seconds).min(1.0);
        let modulation_db = parameters.tremolo_db_per_semitone * vibrato
            + parameters.level_jitter_db * parameters.level_jitter.evaluate_at(time)
            - instrument.decay_db_per_second * age
            - 50.0 * (time - end).max(0.0) / parameters.release_seconds;
        let level_db =
            contour.level_db - parameters.consonant_attenuation_db * closure + modulation_db;
        let tilt = (-level_db).clamp(-6.0, 30.0) * instrument.tilt_per_db
            + parameters.attack_tilt * (1.0 - attack_progress)
            + 8.0 * closure
            + 0.2 * instrument.decay_db_per_second * age;

        let frequency = 440.0 * ((pitch - 69.0) / 12.0).exp2();
        let levels_db = parameters.compute_harmonic_levels(instrument.shimmer_db, time);
        let vowel = parameters.vowel.evaluate_at(time);
        let partials = compute_partials(instrument, frequency, &levels_db, tilt, vowel);
        let gain = decibels_to_amplitude(level_db) * attack_progress;
        let amplitudes = partials.amplitudes.map(|amplitude| amplitude * gain);
        let audible_vector_count =
            ((SAMPLE_RATE / 2.0 / frequency) as usize).div_ceil(8).min(VECTOR_COUNT);
        let noise_gain = instrument.breath_noise * gain
            + decibels_to_amplitude(slur[0].note.level_db)
                * parameters.attack_noise
                * (-age / parameters.attack_noise_seconds).exp();

        for (offset, sample) in block.iter_mut().enumerate() {
            let progress = offset as f32 / BLOCK_SAMPLES as f32;
            let mut sum = f32x8::ZERO;
            for vector in 0..audible_vector_count {
                let previous = previous_amplitudes[vector];
                let amplitude = previous + (amplitudes[vector] - previous) * progress;
                sum += amplitude
                    * (phases[vector] + partials.phase_steps[vector] * offset as f32).sin();
            }
            filtered_noise += noise_smoothing * (rng.random_range(-1.0..1.0) - filtered_noise);
            *sample += sum.reduce_add() + noise_gain * filtered_noise / noise_smoothing.sqrt();
        }
        for (phase, step) in phases.iter_mut().zip(partials.phase_steps) {
            *phase += step * BLOCK_SAMPLES as f32;
            *phase -= (*phase / TAU).floor() * TAU;
        }
        previous_amplitudes = amplitudes;
    }
}

/// The frequency and amplitude of each harmonic in one block.
struct Partials {
    /// The frequencies in radians per sample.
    phase_steps: HarmonicVectors,
    /// The amplitudes, whose squares sum to one.
    amplitudes: HarmonicVectors,
}

/// Filters `levels_db` by the body response for `vowel`, and by `tilt` decibels per octave.
fn compute_partials(
    instrument: &SyntheticInstrument,
    frequency: f32,
    levels_db: &[f32; HARMONIC_COUNT],
    tilt: f32,
    vowel: f32,
) -> Partials {
    let blend = vowel.clamp(-1.0, 1.0).abs();
    let base_response = &instrument.body_responses[0];
    let vowel_response = &instrument.body_responses[if vowel > 0.0 { 1 } else { 2 }];
    let mut phase_steps = [f32x8::ZERO; VECTOR_COUNT];
    let mut amplitudes = [f32x8::ZERO; VECTOR_COUNT];
    let mut power = f32x8::ZERO;
    for vector in 0..VECTOR_COUNT {
        let harmonics =
            f32x8::from_array(std::array::from_fn(|lane| (8 * vector + lane + 1) as f32));
        let frequencies =
            harmonics * frequency * (harmonics * harmonics * instrument.inharmonicity + 1.0).sqrt();
        let response_points = ((frequencies / 20.0).log2() * 48.0).to_array();
        let filtered_db = f32x8::from_array(std::array::from_fn(|lane| {
            let point = (response_points[lane] as usize).min(RESPONSE_POINT_COUNT - 1);
            let response =
                base_response[point] + blend * (vowel_response[point] - base_response[point]);
            let is_below_nyquist = frequencies.as_array()[lane] < 0.49 * SAMPLE_RATE;
            if is_below_nyquist { levels_db[8 * vector + lane] + response } else { -200.0 }
        }));
        amplitudes[vector] = ((filtered_db - harmonics.log2() * tilt) * NEPERS_PER_DECIBEL).exp();
        phase_steps[vector] = frequencies * (TAU / SAMPLE_RATE);
        power += amplitudes[vector] * amplitudes[vector];
    }
    let norm = power.reduce_add().sqrt().max(1e-9);
    Partials { phase_steps, amplitudes: amplitudes.map(|amplitude| amplitude / norm) }
}
