//! Suppression of the loudspeakers' echo in the microphone signal.
//!
//! It subtracts magnitudes rather than waveforms, so it tolerates loudspeaker distortion and clock
//! drift.

use std::collections::VecDeque;

use super::analyser::SpectrumAnalyser;
use super::spectrum::{
    ACTIVE_BIN_COUNT, BIN_COUNT, Magnitudes, Spectrum, compute_spectral_flux, find_maximum,
};

/// The delay from playback output to microphone input is less than this.
const MAX_DELAY_FRAMES: usize = 50;
/// The decay of a magnitude over one frame, for a reverberation time of 0.6 s.
const REVERB_DECAY: f32 = 0.945;
/// The number of adjacent bins that share one gain.
const BINS_PER_BAND: usize = 20;
/// The gain tracks this quantile of the ratio of microphone to playback magnitude. It is low
/// because the player only adds to the microphone signal.
const GAIN_QUANTILE: f32 = 0.35;
/// The echo estimate is raised by this factor (8 dB), because a room's response varies within a
/// band.
const OVERSUBTRACTION_FACTOR: f32 = 1.6;
/// No magnitude is reduced below this fraction of its value (-24 dB).
const SPECTRAL_FLOOR: f32 = 0.25;

/// One frame of the playback signal.
#[derive(Clone)]
struct PlaybackFrame {
    spectrum: Box<Spectrum>,
    /// The spectral flux of the short window over the last two frames.
    flux: Magnitudes,
}

/// The estimated gain of the echo path in one band.
#[derive(Clone, Copy, Default)]
struct BandGain {
    log_gain: f32,
    measurement_count: f32,
}

/// Estimates the echo's delay and gains, and subtracts it from microphone spectra.
pub struct EchoSuppressor {
    playback_analyser: SpectrumAnalyser,
    /// The latest playback frames, newest first.
    playback_frames: VecDeque<PlaybackFrame>,
    /// The last two short-window microphone spectra, newest first.
    microphone_history: [Magnitudes; 2],
    /// For each delay, the running correlation between the flux of the microphone and of the
    /// playback.
    correlations: [f32; MAX_DELAY_FRAMES],
    /// The playback spectrum after the delay and reverberation, before the gains.
    reverberant_playback: Spectrum,
    band_gains: [BandGain; ACTIVE_BIN_COUNT / BINS_PER_BAND],
}

impl EchoSuppressor {
    pub fn new(sample_rate: u32) -> Self {
        let silent_frame = PlaybackFrame { spectrum: Box::default(), flux: [0.0; BIN_COUNT] };
        Self {
            playback_analyser: SpectrumAnalyser::new(sample_rate),
            playback_frames: vec![silent_frame; MAX_DELAY_FRAMES + 1].into(),
            microphone_history: [[0.0; BIN_COUNT]; 2],
            correlations: [0.0; MAX_DELAY_FRAMES],
            reverberant_playback: Spectrum::default(),
            band_gains: Default::default(),
        }
    }

    pub fn push_playback(&mut self, samples: &[f32]) {
        self.playback_analyser.push_samples(samples);
    }

    /// Subtracts the echo from the next `microphone` spectrum, and returns the estimate for the
    /// long window. Returns `None`, and changes nothing, if too few playback samples are queued.
    pub fn suppress_echo(&mut self, microphone: &mut Spectrum) -> Option<Box<Magnitudes>> {
        let spectrum = self.playback_analyser.compute_next_spectrum()?;
        let flux = compute_spectral_flux(&spectrum.short, &self.playback_frames[1].spectrum.short);
        self.playback_frames.pop_back();
        self.playback_frames.push_front(PlaybackFrame { spectrum, flux });
        let delay = self.update_delay(&microphone.short);
        self.update_reverberation(delay);
        self.update_gains(&microphone.long, delay);

        let long_echo = self.apply_gains(&self.reverberant_playback.long);
        let short_echo = self.apply_gains(&self.reverberant_playback.short);
        subtract_power(&mut microphone.long, &long_echo);
        subtract_power(&mut microphone.short, &short_echo);
        Some(Box::new(long_echo))
    }

    /// Updates the correlations with a short-window `microphone` spectrum, and returns the best
    /// delay in frames.
    fn update_delay(&mut self, microphone: &Magnitudes) -> usize {
        let flux = compute_spectral_flux(microphone, &self.microphone_history[1]);
        self.microphone_history = [*microphone, self.microphone_history[0]];
        for (correlation, playback) in self.correlations.iter_mut().zip(&self.playback_frames) {
            let chunk_pairs = flux.as_chunks::<8>().0.iter().zip(playback.flux.as_chunks::<8>().0);
            let lane_sums = chunk_pairs.fold([0.0; 8], |sums: [f32; 8], (a, b)| {
                std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
            });
            *correlation = 0.999 * *correlation + lane_sums.iter().sum::<f32>();
        }
        (0..MAX_DELAY_FRAMES)
            .max_by(|&a, &b| self.correlations[a].total_cmp(&self.correlations[b]))
            .unwrap_or(0)
    }

    /// Decays the reverberant playback, and raises it to the playback within one frame of `delay`.
    fn update_reverberation(&mut self, delay: usize) {
        let Spectrum { long, short } = &mut self.reverberant_playback;
        for magnitudes in [&mut *long, &mut *short] {
            for magnitude in magnitudes {
                // The constant prevents a decay into subnormal numbers, which are slow.
                *magnitude = *magnitude * REVERB_DECAY + 1e-9;
            }
        }
        for frame in self.playback_frames.range(delay.saturating_sub(1)..=delay + 1) {
            raise_to_maximum(long, &frame.spectrum.long);
            raise_to_maximum(short, &frame.spectrum.short);
        }
    }

    /// Moves the gain of each band that has direct playback towards [`GAIN_QUANTILE`].
    fn update_gains(&mut self, microphone: &Magnitudes, delay: usize) {
        let playback = &self.playback_frames[delay].spectrum.long;
        let reverberant = &self.reverberant_playback.long;
        let min_level = (0.2 * find_maximum(reverberant)).max(0.01);
        for (band, gain) in self.band_gains.iter_mut().enumerate() {
            let find_band_peak = |magnitudes: &Magnitudes| {
                find_maximum(&magnitudes[band * BINS_PER_BAND..][..BINS_PER_BAND])
            };
            let playback_peak = find_band_peak(playback);
            // A band with only reverberation would measure the room's decay time, not its gain.
            if playback_peak > min_level.max(0.85 * find_band_peak(reverberant)) {
                let is_overestimate =
                    find_band_peak(microphone) < gain.log_gain.exp() * playback_peak;
                gain.measurement_count += 1.0;
                let step_size = (6.0 / (gain.measurement_count + 10.0)).max(0.02);
                gain.log_gain += (GAIN_QUANTILE - f32::from(is_overestimate)) * step_size;
            }
        }
    }

    /// Returns the echo that `playback` produces at the microphone, with oversubtraction.
    fn apply_gains(&self, playback: &Magnitudes) -> Magnitudes {
        let mut echo = *playback;
        for (band, gain) in echo.chunks_mut(BINS_PER_BAND).zip(&self.band_gains) {
            let factor = OVERSUBTRACTION_FACTOR * gain.log_gain.exp();
            for magnitude in band {
                *magnitude *= factor;
            }
        }
        echo
    }
}

/// Sets each bin of `magnitudes` to the larger of itself and the same bin of `other`.
fn raise_to_maximum(magnitudes: &mut Magnitudes, other: &Magnitudes) {
    for (magnitude, &other) in magnitudes.iter_mut().zip(other) {
        *magnitude = magnitude.max(other);
    }
}

/// Subtracts `echo` from `magnitudes` in the power domain, down to [`SPECTRAL_FLOOR`].
fn subtract_power(magnitudes: &mut Magnitudes, echo: &Magnitudes) {
    for (magnitude, echo) in magnitudes.iter_mut().zip(echo) {
        let min_power = (SPECTRAL_FLOOR * *magnitude).powi(4);
        *magnitude = (magnitude.powi(4) - echo.powi(4)).max(min_power).sqrt().sqrt();
    }
}
