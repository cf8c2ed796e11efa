//! Candidate pitches, and the pitch network's features for each.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use bob_nn::{LayoutRecorder, NullRecorder};

use super::front_end::SpectralFrame;
use super::spectrum::{
    ACTIVE_BIN_COUNT, BIN_COUNT, BINS_PER_SEMITONE, Magnitudes, Spectrum, bin_to_pitch,
    find_maximum, pitch_to_bin,
};

/// The lowest candidate, as a MIDI note number. It is just below the double bass's low E.
pub const MIN_CANDIDATE_PITCH: f32 = 27.0;
/// The bins that may be candidates. The highest is the violin's high E.
const CANDIDATE_BINS: Range<usize> = pitch_to_bin(MIN_CANDIDATE_PITCH)..pitch_to_bin(101.0);
const CANDIDATE_BIN_COUNT: usize = CANDIDATE_BINS.end - CANDIDATE_BINS.start;
/// The most candidates that are taken from the whole spectrum, and from its flux.
const MAX_SPECTRUM_PEAK_COUNT: usize = 4;
const MAX_FLUX_PEAK_COUNT: usize = 2;
/// A salience peak below this fraction of the highest is not a candidate.
const MIN_PEAK_RATIO: f32 = 0.3;
/// The magnitude that is 100 dB below full scale.
const SILENCE_LEVEL: f32 = 0.003;
const HISTORY_FRAME_COUNT: usize = 12;

/// The frequency ratios that are sampled for a pitch: its harmonics, then the harmonics of the
/// pitches that it is commonly confused with.
const PARTIAL_RATIOS: [f32; 20] = [
    1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 0.333, 0.667,
    1.333, 1.667,
];
/// The number of leading [`PARTIAL_RATIOS`] that are harmonics.
pub const HARMONIC_COUNT: usize = 10;
/// The offset of each of [`PARTIAL_RATIOS`] from the fundamental, in bins.
static PARTIAL_OFFSETS: LazyLock<[isize; PARTIAL_RATIOS.len()]> = LazyLock::new(|| {
    PARTIAL_RATIOS.map(|ratio| (12.0 * BINS_PER_SEMITONE * ratio.log2()).round() as isize)
});

/// The number of inputs of the pitch network.
pub const PITCH_FEATURE_COUNT: usize = 112;

/// A pitch that may be the soloist's.
pub struct PitchCandidate {
    /// A fractional MIDI note number.
    pub pitch: f32,
    pub features: [f32; PITCH_FEATURE_COUNT],
}

/// A candidate's harmonic salience in the spectrum and in its flux, with the maximum of each.
#[derive(Clone, Copy, Default)]
struct CandidateSalience {
    spectrum: f32,
    flux: f32,
    max_spectrum: f32,
    max_flux: f32,
}

/// The latest spectra, and longer-term statistics of their level.
pub struct SpectralHistory {
    /// The latest spectra, newest first.
    pub spectra: VecDeque<Box<Spectrum>>,
    /// The echo estimate that was subtracted from the newest spectrum.
    echo: Option<Box<Magnitudes>>,
    /// The largest magnitude in the newest spectrum.
    pub level: f32,
    /// The peak of `level` over about the last half second.
    pub short_term_peak: f32,
    /// The peak of `level` over the last several seconds.
    long_term_peak: f32,
    /// The recent minimum of `level`.
    noise_floor: f32,
    /// The stationary part of the spectrum, such as mains hum.
    background: Magnitudes,
}

impl Default for SpectralHistory {
    fn default() -> Self {
        Self {
            spectra: vec![Box::default(); HISTORY_FRAME_COUNT].into(),
            echo: None,
            level: SILENCE_LEVEL,
            short_term_peak: SILENCE_LEVEL,
            long_term_peak: SILENCE_LEVEL,
            noise_floor: 1.0,
            background: [0.0; BIN_COUNT],
        }
    }
}

impl SpectralHistory {
    pub fn push_frame(&mut self, SpectralFrame { spectrum, echo }: SpectralFrame) {
        self.echo = echo;
        let bins = CANDIDATE_BINS.start..ACTIVE_BIN_COUNT;
        let peak =
            find_maximum(&spectrum.long[bins.clone()]).max(find_maximum(&spectrum.short[bins]));
        self.level = peak.max(SILENCE_LEVEL);
        self.long_term_peak = (0.9997 * self.long_term_peak).max(self.level);
        self.short_term_peak = (0.99 * self.short_term_peak).max(self.level);
        self.noise_floor = (1.004 * self.noise_floor).min(self.level);
        for (background, &magnitude) in self.background.iter_mut().zip(&spectrum.long) {
            let rate = if magnitude < *background { 0.05 } else { 0.005 };
            *background += (magnitude + 1e-9 - *background) * rate;
        }
        self.spectra.pop_back();
        self.spectra.push_front(spectrum);
    }

    /// Returns the salience peaks of the newest frame with their features. There are none in
    /// silence.
    pub fn find_candidates(&self) -> Vec<PitchCandidate> {
        if self.level <= SILENCE_LEVEL {
            return Vec::new();
        }
        let [current, short_reference, long_reference] = [0, 4, 6].map(|lag| &self.spectra[lag]);
        let spectrum_salience =
            compute_salience(&std::array::from_fn(|bin| current.long[bin] + current.short[bin]));
        let flux_salience = compute_salience(&std::array::from_fn(|bin| {
            (current.long[bin] - long_reference.long[bin]).max(0.0)
                + (current.short[bin] - short_reference.short[bin]).max(0.0)
        }));
        let max_spectrum = find_maximum(&spectrum_salience);
        let max_flux = find_maximum(&flux_salience);

        let mut positions = Vec::with_capacity(MAX_SPECTRUM_PEAK_COUNT + MAX_FLUX_PEAK_COUNT);
        let spectrum_threshold = MIN_PEAK_RATIO * max_spectrum;
        append_peaks(
            &spectrum_salience,
            spectrum_threshold,
            MAX_SPECTRUM_PEAK_COUNT,
            &mut positions,
        );
        let flux_threshold =
            (2.0 * MIN_PEAK_RATIO * max_flux).max(MIN_PEAK_RATIO * MIN_PEAK_RATIO * max_spectrum);
        append_peaks(&flux_salience, flux_threshold, MAX_FLUX_PEAK_COUNT, &mut positions);

        let build_candidate = |position: f32| {
            let index = position.round() as usize;
            let salience = CandidateSalience {
                spectrum: spectrum_salience[index],
                flux: flux_salience[index],
                max_spectrum,
                max_flux,
            };
            let bin = CANDIDATE_BINS.start as f32 + position;
            let features = self.extract_features(bin.round() as usize, salience, &mut NullRecorder);
            PitchCandidate { pitch: bin_to_pitch(bin), features }
        };
        positions.into_iter().map(build_candidate).collect()
    }

    /// Reports the pitch network's input blocks to `recorder`, by extracting one candidate's
    /// features.
    pub fn record_layout(&self, recorder: &mut impl LayoutRecorder) {
        self.extract_features(CANDIDATE_BINS.start, CandidateSalience::default(), recorder);
    }

    /// Returns the features of the candidate at `bin`, and reports each block to `recorder`. No
    /// feature depends on the recording's gain.
    fn extract_features(
        &self,
        bin: usize,
        salience: CandidateSalience,
        recorder: &mut impl LayoutRecorder,
    ) -> [f32; PITCH_FEATURE_COUNT] {
        let spectra = &self.spectra;
        let mut features = [0.0; PITCH_FEATURE_COUNT];
        let mut partial_count = 0;
        let mut push_partials = |name: &str, magnitudes: &Magnitudes, bin: usize, count: usize| {
            recorder.record_input(name, count);
            let block = &mut features[partial_count..][..count];
            for (feature, partial) in block.iter_mut().zip(iter_partials(magnitudes, bin)) {
                *feature = partial;
            }
            partial_count += count;
        };
        push_partials("long[0]", &spectra[0].long, bin, 20);
        push_partials("short[0]", &spectra[0].short, bin, 16);
        push_partials("short[2]", &spectra[2].short, bin, 6);
        push_partials("short[4]", &spectra[4].short, bin, 13);
        push_partials("short[7]", &spectra[7].short, bin, 6);
        push_partials("long[5]", &spectra[5].long, bin, 6);
        push_partials("long[11]", &spectra[11].long, bin, 6);
        push_partials("long[0].below", &spectra[0].long, bin - 3, 5);
        push_partials("short[0].below", &spectra[0].short, bin - 3, 4);
        push_partials("long[0].above", &spectra[0].long, bin + 3, 5);
        push_partials("short[0].above", &spectra[0].short, bin + 3, 4);
        push_partials("background", &self.background, bin, 3);
        push_partials("echo", self.echo.as_deref().unwrap_or(&[0.0; BIN_COUNT]), bin, 5);
        let (partials, scalars) = features.split_at_mut(partial_count);
        let scale = 1.0 / self.level;
        for partial in partials {
            *partial = 3.0 * ((*partial * scale).min(3.0).sqrt() - 0.45);
        }

        // The register is in octaves above middle C.
        let register = (bin_to_pitch(bin as f32) - 60.0) / 12.0;
        let relative_salience = salience.spectrum / salience.max_spectrum.max(SILENCE_LEVEL);
        let echo_level = self.echo.as_deref().map_or(0.0, |echo| find_maximum(echo));
        let named_scalars = [
            ("salience", 0.25 * salience.spectrum * scale),
            ("flux_salience", 0.5 * salience.flux * scale),
            ("max_salience", 0.25 * salience.max_spectrum * scale),
            ("max_flux_salience", 0.5 * salience.max_flux * scale),
            ("relative_salience", 2.0 * relative_salience.max(-1.0)),
            ("register", 0.7 * register),
            ("low_register", (-register - 1.0).max(0.0)),
            ("high_register", (register - 1.5).max(0.0)),
            ("level/long_term_peak", 4.0 * (self.level / self.long_term_peak - 0.6)),
            ("level/short_term_peak", 4.0 * (self.level / self.short_term_peak - 0.7)),
            ("noise_floor/level", 3.0 * (self.noise_floor / self.level - 0.4)),
            ("noise_floor/long_term_peak", 3.0 * (self.noise_floor / self.long_term_peak - 0.3)),
            ("echo_level", (echo_level * scale).min(3.0)),
        ];
        assert_eq!(scalars.len(), named_scalars.len(), "the blocks must fill PITCH_FEATURE_COUNT");
        for (feature, &(name, value)) in scalars.iter_mut().zip(&named_scalars) {
            recorder.record_input(name, 1);
            *feature = value;
        }
        features
    }
}

/// Iterates over `magnitudes` at each of [`PARTIAL_RATIOS`] of the fundamental at `bin`.
pub fn iter_partials(magnitudes: &Magnitudes, bin: usize) -> impl Iterator<Item = f32> {
    PARTIAL_OFFSETS.iter().map(move |&offset| magnitudes[bin.saturating_add_signed(offset)])
}

/// Returns, for each candidate bin, the weighted sum of its harmonics minus the troughs between
/// them.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn compute_salience(magnitudes: &Magnitudes) -> [f32; CANDIDATE_BIN_COUNT] {
    const PARTIAL_WEIGHTS: [f32; 16] =
        [1.0, 0.75, 0.6, 0.5, 0.45, 0.4, 0.25, 0.2, 0.0, 0.0, -0.45, -0.7, -0.6, -0.5, -0.45, -0.4];
    let mut salience = [0.0; CANDIDATE_BIN_COUNT];
    let weighted_offsets = PARTIAL_OFFSETS.iter().zip(PARTIAL_WEIGHTS);
    for (&offset, weight) in weighted_offsets.filter(|(_, weight)| *weight != 0.0) {
        let start = CANDIDATE_BINS.start.saturating_add_signed(offset);
        for (sum, magnitude) in salience.iter_mut().zip(&magnitudes[start..][..CANDIDATE_BIN_COUNT])
        {
            *sum += weight * magnitude;
        }
    }
    salience
}

/// Appends to `positions` the fractional indices of up to `max_count` of the highest peaks above
/// `threshold`. A peak within half a semitone of an existing position is skipped.
fn append_peaks(
    salience: &[f32; CANDIDATE_BIN_COUNT],
    threshold: f32,
    max_count: usize,
    positions: &mut Vec<f32>,
) {
    let mut left_indices = [0; CANDIDATE_BIN_COUNT];
    let mut peak_count = 0;
    for (left_index, &[left, centre, right]) in (0..).zip(salience.array_windows()) {
        // A branch here would often be mispredicted, so every index is written.
        left_indices[peak_count] = left_index;
        peak_count += usize::from((centre > threshold) & (centre > left) & (centre >= right));
    }
    // Returns a peak's height, and its position by parabolic interpolation.
    let interpolate_peak = |&left_index: &u16| {
        let [left, centre, right] = [0, 1, 2].map(|step| salience[usize::from(left_index) + step]);
        (centre, f32::from(left_index) + 1.0 + 0.5 * (right - left) / (2.0 * centre - left - right))
    };
    let mut peaks: Vec<_> = left_indices[..peak_count].iter().map(interpolate_peak).collect();
    peaks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let max_length = positions.len() + max_count;
    for (_, position) in peaks {
        let is_distinct = |other: &f32| (other - position).abs() > BINS_PER_SEMITONE / 2.0;
        if positions.len() < max_length && positions.iter().all(is_distinct) {
            positions.push(position);
        }
    }
}
