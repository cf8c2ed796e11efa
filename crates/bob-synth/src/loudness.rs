//! Loudness matching of a custom SoundFont to the built-in one, which keeps the mix balanced.

use std::sync::Arc;

use bob_music::{Feel, Instrument, Role};
use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

use crate::general_midi::{PROGRAM_CHANGE, has_preset};
use crate::solo_instrument::SOLO_INSTRUMENTS;

const MEASUREMENT_SAMPLE_RATE_HZ: usize = 22_050;
/// The length of each measured note: a quarter of a second.
const MEASUREMENT_FRAMES: usize = MEASUREMENT_SAMPLE_RATE_HZ / 4;
const MEASUREMENT_VELOCITY: i32 = 80;

/// The ride cymbal twice, because it is played most often, then the bass drum and the closed hi-hat.
const DRUM_KEYS: [i32; 4] = [51, 51, 36, 42];
const BASS_KEYS: [i32; 4] = [31, 36, 41, 46];
const MID_RANGE_KEYS: [i32; 4] = [57, 62, 67, 72];

const MIN_TRIM_GAIN: f32 = 0.25;
const MAX_TRIM_GAIN: f32 = 4.0;

/// Computes the gain that matches each usable instrument of `font` to its loudness in
/// `reference_font`.
///
/// An instrument that `reference_font` lacks is matched to the default instrument of its role, which
/// for a solo is the alto saxophone. An instrument that is silent in either font is omitted.
pub fn compute_trim_gains(
    font: &Arc<SoundFont>,
    reference_font: &Arc<SoundFont>,
) -> Vec<(Instrument, f32)> {
    let mut parts = Role::ALL.map(|role| (role, role.default_instrument())).to_vec();
    parts.push((Role::Bass, Role::Bass.select_instrument(Feel::Funk)));
    parts.extend(SOLO_INSTRUMENTS.iter().map(|solo| (Role::Bob, solo.instrument())));
    let compute_gain = |(role, instrument): (Role, Instrument)| {
        let reference_instrument = if has_preset(reference_font, instrument) {
            instrument
        } else {
            role.default_instrument()
        };
        let reference_loudness = measure_loudness(reference_font, role, reference_instrument)?;
        let gain = reference_loudness / measure_loudness(font, role, instrument)?;
        Some((instrument, gain.clamp(MIN_TRIM_GAIN, MAX_TRIM_GAIN)))
    };
    parts
        .into_iter()
        .filter(|&(_, instrument)| has_preset(font, instrument))
        .filter_map(compute_gain)
        .collect()
}

/// Renders four notes that are typical of `role` on `instrument`, and returns the geometric mean of
/// the square roots of their energies. Silent notes are ignored. Returns `None` if all are silent.
fn measure_loudness(font: &Arc<SoundFont>, role: Role, instrument: Instrument) -> Option<f32> {
    let mut settings = SynthesizerSettings::new(MEASUREMENT_SAMPLE_RATE_HZ as i32);
    settings.enable_reverb_and_chorus = false;
    let mut player =
        Synthesizer::new(font, &settings).expect("the measurement sample rate must be supported");
    let (channel, keys) = match role {
        Role::Drums => (Synthesizer::PERCUSSION_CHANNEL as i32, DRUM_KEYS),
        Role::Bass => (0, BASS_KEYS),
        _ => (0, MID_RANGE_KEYS),
    };
    player.process_midi_message(channel, PROGRAM_CHANGE, instrument.program.into(), 0);
    let mut left = vec![0.0; MEASUREMENT_FRAMES];
    let mut right = vec![0.0; MEASUREMENT_FRAMES];
    let mut log_energies = Vec::new();
    for key in keys {
        player.note_off_all(true);
        player.note_on(channel, key, MEASUREMENT_VELOCITY);
        player.render(&mut left, &mut right);
        let log_energy = left.iter().chain(&right).map(|sample| sample * sample).sum::<f32>().ln();
        if log_energy.is_finite() {
            log_energies.push(log_energy);
        }
    }
    if log_energies.is_empty() {
        return None;
    }
    Some((0.5 * log_energies.iter().sum::<f32>() / log_energies.len() as f32).exp())
}
