//! Spectra on a logarithmic frequency axis, and vectorisable operations on them.

use std::ops::RangeInclusive;

/// The input sample rates that the tracker accepts, in hertz.
pub const SUPPORTED_SAMPLE_RATES: RangeInclusive<u32> = 4_000..=768_000;
/// The rate that all input is resampled to, in hertz.
pub const ANALYSIS_SAMPLE_RATE: usize = 16_000;
/// The samples between consecutive frames, at [`ANALYSIS_SAMPLE_RATE`].
pub const HOP_SAMPLES: usize = 160;
/// A frame is taken to describe the audio this many hops before its newest sample.
pub const FRAME_DELAY_HOPS: usize = 2;

pub const BINS_PER_SEMITONE: f32 = 4.0;
/// The pitch of bin 0, as a MIDI note number.
const LOWEST_BIN_PITCH: f32 = 8.0;
/// The number of bins below the Nyquist frequency.
pub const ACTIVE_BIN_COUNT: usize = 440;
/// The total number of bins. The inactive ones stay zero, so that any harmonic can be indexed.
pub const BIN_COUNT: usize = 544;

/// The square root of the amplitude in each bin, which approximates perceived loudness.
pub type Magnitudes = [f32; BIN_COUNT];

/// The magnitudes of one frame under two window lengths.
#[derive(Clone)]
pub struct Spectrum {
    /// The long window resolves the harmonics of low pitches.
    pub long: Magnitudes,
    /// The short window resolves fast notes.
    pub short: Magnitudes,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self { long: [0.0; BIN_COUNT], short: [0.0; BIN_COUNT] }
    }
}

/// Converts a fractional bin index to a fractional MIDI note number.
pub fn bin_to_pitch(bin: f32) -> f32 {
    LOWEST_BIN_PITCH + bin / BINS_PER_SEMITONE
}

/// Converts a fractional MIDI note number to the nearest bin index.
pub const fn pitch_to_bin(pitch: f32) -> usize {
    ((pitch - LOWEST_BIN_PITCH) * BINS_PER_SEMITONE + 0.5) as usize
}

/// Returns the largest of `values`, or zero if none is positive.
pub fn find_maximum(values: &[f32]) -> f32 {
    // Unlike `f32::max`, this comparison compiles to a single vector instruction.
    let select_larger = |a: f32, b: f32| if a > b { a } else { b };
    let (chunks, remainder) = values.as_chunks::<8>();
    let lane_maxima = chunks.iter().fold([0.0; 8], |maxima: [f32; 8], chunk| {
        std::array::from_fn(|lane| select_larger(maxima[lane], chunk[lane]))
    });
    lane_maxima.iter().chain(remainder).copied().fold(0.0, select_larger)
}

/// Sums `values` in eight lanes, in an order that is the same on every processor.
pub fn sum_in_lanes(values: &[f32]) -> f32 {
    let (chunks, remainder) = values.as_chunks::<8>();
    let add_chunk =
        |sums: [f32; 8], chunk: &[f32; 8]| std::array::from_fn(|lane| sums[lane] + chunk[lane]);
    chunks.iter().fold([0.0; 8], add_chunk).iter().chain(remainder).sum()
}

/// Returns the increase in each bin from `previous` to `current`, or zero where it decreased.
pub fn compute_spectral_flux(current: &Magnitudes, previous: &Magnitudes) -> Magnitudes {
    std::array::from_fn(|bin| (current[bin] - previous[bin]).max(0.0))
}
