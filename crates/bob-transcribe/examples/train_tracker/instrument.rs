//! Randomly generated parameters of additive-synthesis instruments.

use std::ops::Range;

use bob_music::SeededRng;
use rand::RngExt;

use crate::signal::{SmoothNoise, decibels_to_amplitude, sample_log_uniform, sample_normal};

pub const HARMONIC_COUNT: usize = 48;
/// The number of points in a frequency response. They are a quarter of a semitone apart, from 20
/// Hz.
pub const RESPONSE_POINT_COUNT: usize = 512;

/// A frequency response in decibels.
type FrequencyResponse = [f32; RESPONSE_POINT_COUNT];

/// The kind of instrument, which determines the ranges of its parameters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InstrumentFamily {
    Wind,
    Bowed,
    Voice,
    Plucked,
    /// Each note is a separate sample, with a slow attack and a release that overlaps the next
    /// note.
    Sampler,
}

/// The timbre and articulation of one synthetic instrument.
pub struct SyntheticInstrument {
    pub family: InstrumentFamily,
    /// The timbre moves from the first response towards the other two: fully for a voice's vowels,
    /// and slightly for other families.
    pub body_responses: [FrequencyResponse; 3],
    pub harmonic_levels_db: [f32; HARMONIC_COUNT],
    /// The probability that adjacent notes are played in one breath or bow.
    pub slur_probability: f32,
    /// The duration of the pitch transition in a slur.
    pub glide_seconds: f32,
    pub attack_seconds: f32,
    pub release_seconds: f32,
    pub decay_db_per_second: f32,
    pub vibrato_semitones: f32,
    pub vibrato_hz: f32,
    pub scoop_probability: f64,
    /// The depth of random pitch modulation.
    pub jitter_semitones: f32,
    /// The depth of each harmonic's independent amplitude modulation.
    pub shimmer_db: f32,
    /// The extra spectral slope, in decibels per octave, for each decibel below the nominal level.
    pub tilt_per_db: f32,
    /// The coefficient by which string stiffness raises the upper partials.
    pub inharmonicity: f32,
    /// The amplitudes of the continuous noise and of the noise burst at an attack, relative to the
    /// tone.
    pub breath_noise: f32,
    pub attack_noise: f32,
}

impl SyntheticInstrument {
    /// Samples an instrument of `family`.
    pub fn new(family: InstrumentFamily, rng: &mut SeededRng) -> Self {
        use InstrumentFamily::{Bowed, Plucked, Sampler, Voice, Wind};

        // A range whose ends are equal is a constant.
        let ranges = match family {
            Wind => [0.15..0.9, 0.008..0.04, 0.008..0.06, 0.015..0.09, 0.01..0.4, 0.015..0.09],
            Bowed => [0.15..0.8, 0.01..0.07, 0.02..0.12, 0.04..0.25, 0.06..0.5, 0.015..0.07],
            Voice => [0.4..0.9, 0.04..0.13, 0.015..0.07, 0.02..0.1, 0.08..0.9, 0.06..0.22],
            Plucked => [0.01..0.2, 0.004..0.02, 0.002..0.012, 0.02..0.3, 0.003..0.15, 0.01..0.01],
            Sampler => [0.0..0.0, 0.01..0.01, 0.008..0.3, 0.06..0.9, 0.01..0.4, 0.005..0.06],
        };
        let [
            slur_probability,
            glide_seconds,
            attack_seconds,
            release_seconds,
            vibrato_semitones,
            jitter_semitones,
        ] = ranges.map(
            |range| if range.is_empty() { range.start } else { sample_log_uniform(rng, range) },
        );
        let harmonic_levels_db = sample_harmonic_levels(rng);
        let body_responses = sample_body_responses(family, rng);
        let is_plucked = family == Plucked;
        let max_shimmer_db = if matches!(family, Bowed | Sampler) { 8.0 } else { 3.0 };
        let max_breath_db = if is_plucked { -55.0 } else { -20.0 };
        Self {
            family,
            body_responses,
            harmonic_levels_db,
            slur_probability,
            glide_seconds,
            attack_seconds,
            release_seconds,
            decay_db_per_second: if is_plucked { sample_log_uniform(rng, 5.0..45.0) } else { 0.0 },
            vibrato_semitones,
            vibrato_hz: rng.random_range(4.3..7.2),
            scoop_probability: match family {
                Voice => rng.random_range(0.15..0.7),
                Wind => rng.random_range(0.0..0.3),
                _ => rng.random_range(0.0..0.08),
            },
            jitter_semitones,
            shimmer_db: sample_log_uniform(rng, 0.3..max_shimmer_db),
            tilt_per_db: rng.random_range(0.0..0.22),
            inharmonicity: if is_plucked { sample_log_uniform(rng, 1e-5..3e-4) } else { 0.0 },
            breath_noise: decibels_to_amplitude(rng.random_range(-60.0..max_breath_db)),
            attack_noise: decibels_to_amplitude(rng.random_range(-40.0..-8.0)),
        }
    }
}

/// Samples the level of each harmonic in decibels: a slope with random deviations, and sometimes
/// attenuated even harmonics, odd harmonics or fundamental.
fn sample_harmonic_levels(rng: &mut SeededRng) -> [f32; HARMONIC_COUNT] {
    let slope_db_per_octave: f32 = rng.random_range(1.5..12.0);
    let deviation_db: f32 = rng.random_range(0.5..5.0);
    let mut sample_attenuation = |probability: f64, range_db: Range<f32>| {
        if rng.random_bool(probability) { rng.random_range(range_db) } else { 0.0 }
    };
    let even_attenuation = sample_attenuation(0.2, 8.0..28.0);
    let fundamental_attenuation = sample_attenuation(0.35, 0.0..24.0);
    let odd_attenuation = sample_attenuation(0.12, 2.0..10.0);
    std::array::from_fn(|index| {
        let is_even_harmonic = index % 2 == 1;
        let parity_attenuation = if is_even_harmonic {
            even_attenuation / (1.0 + index as f32 / 6.0)
        } else {
            odd_attenuation
        };
        deviation_db * sample_normal(rng)
            - slope_db_per_octave * (index as f32 + 1.0).log2()
            - parity_attenuation
            - if index == 0 { fundamental_attenuation } else { 0.0 }
    })
}

/// Samples three responses that each mix a shared response with an individual one.
fn sample_body_responses(family: InstrumentFamily, rng: &mut SeededRng) -> [FrequencyResponse; 3] {
    let max_ripple_db = if family == InstrumentFamily::Bowed { 6.0 } else { 2.5 };
    let ripple_db = max_ripple_db * rng.random::<f32>();
    let shared = sample_response(rng, ripple_db);
    let individual_weight = if family == InstrumentFamily::Voice { 1.0 } else { 0.3 };
    std::array::from_fn(|_| {
        let individual = sample_response(rng, 0.0);
        std::array::from_fn(|point| {
            (1.2 - individual_weight) * shared[point] + individual_weight * individual[point]
        })
    })
}

/// A broad resonance. Its centre and width are in response points.
struct Formant {
    centre: f32,
    width: f32,
    gain_db: f32,
}

/// Samples a response with three formants, a roll-off above a cutoff, and narrow ripples of
/// `ripple_db`.
fn sample_response(rng: &mut SeededRng, ripple_db: f32) -> FrequencyResponse {
    let formants: [_; 3] = std::array::from_fn(|_| Formant {
        centre: rng.random_range(170.0..370.0),
        width: rng.random_range(8.0..45.0),
        gain_db: rng.random_range(0.0..16.0),
    });
    let cutoff: f32 = rng.random_range(260.0..420.0);
    let roll_off_db: f32 = rng.random_range(0.1..0.5);
    let ripple = SmoothNoise::new(rng, 0.03..0.15);
    std::array::from_fn(|point| {
        let point = point as f32;
        let evaluate_formant = |formant: &Formant| {
            formant.gain_db / (1.0 + ((point - formant.centre) / formant.width).powi(2))
        };
        formants.iter().map(evaluate_formant).sum::<f32>() - roll_off_db * (point - cutoff).max(0.0)
            + ripple_db * ripple.evaluate_at(point)
    })
}
