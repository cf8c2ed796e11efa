//! Processing of one recorded note: pitch measurement, looping, trimming and normalisation.

use std::ops::Range;

/// The sample rate of every recording.
pub const SAMPLE_RATE_HZ: f32 = 44_100.0;

/// The steady part of a note, in which its pitch is measured.
const PITCH_WINDOW_SECONDS: Range<f32> = 0.1..0.35;

/// The pitch is measured at a lag of whole periods that is at least this long, if that takes no more
/// than [`MAX_LAG_PERIODS`].
const MIN_LAG_FRAMES: f32 = 400.0;
const MAX_LAG_PERIODS: f32 = 10.0;

/// The lags that are searched, as multiples of the nominal lag.
const LAG_SEARCH_RATIOS: Range<f32> = 0.965..1.035;

/// The number of loop start positions that are compared.
const LOOP_SEARCH_FRAMES: usize = 1000;

/// The length of the start of a note over which its level is measured.
const LEVEL_WINDOW_SECONDS: f32 = 0.2;

/// The length of the fade at the end of a truncated recording.
const FADE_OUT_SECONDS: f32 = 0.05;

/// A mono recording of one note.
#[derive(Clone, PartialEq)]
pub struct Recording {
    /// The samples, with full scale at 1.
    pub samples: Vec<f32>,
    /// The sounding pitch, as a fractional MIDI number.
    pub pitch: f32,
    /// The frames that repeat while the note sounds, or `None` if it plays only once.
    pub loop_range: Option<Range<usize>>,
}

impl Recording {
    /// Decodes a 16-bit mono FLAC file. The pitch is initially middle C.
    pub fn from_flac(bytes: &[u8]) -> Self {
        let mut reader =
            claxon::FlacReader::new(bytes).expect("each recording must have a valid FLAC header");
        let samples = reader
            .samples()
            .map(|sample| sample.expect("each recording must decode completely") as f32 / 32768.0)
            .collect();
        Self { samples, pitch: 60.0, loop_range: None }
    }

    /// Sets the pitch to exactly `key`, so that this key plays the recording at its original speed.
    pub fn with_root_key(self, key: u8) -> Self {
        Self { pitch: key.into(), ..self }
    }

    /// Measures the pitch near `nominal_key` by autocorrelation. Some notes were recorded a third of
    /// a semitone out of tune.
    pub fn with_measured_pitch(self, nominal_key: u8) -> Self {
        let period_frames =
            SAMPLE_RATE_HZ / 440.0 / ((f32::from(nominal_key) - 69.0) / 12.0).exp2();
        let period_count = (MIN_LAG_FRAMES / period_frames).ceil().min(MAX_LAG_PERIODS);
        let nominal_lag = period_count * period_frames;
        let window = to_frames(PITCH_WINDOW_SECONDS.start)..to_frames(PITCH_WINDOW_SECONDS.end);
        let correlate_at_lag = |lag: usize| {
            let shifted = &self.samples[window.start + lag..window.end + lag];
            compute_correlation(&self.samples[window.clone()], shifted)
        };
        let min_lag = (nominal_lag * LAG_SEARCH_RATIOS.start) as usize;
        let max_lag = (nominal_lag * LAG_SEARCH_RATIOS.end) as usize;
        let best_lag = find_maximum(min_lag..max_lag, correlate_at_lag);
        // Parabolic interpolation locates the peak between frames.
        let [before, peak, after] = [best_lag - 1, best_lag, best_lag + 1].map(correlate_at_lag);
        let exact_lag = best_lag as f32 + 0.5 * (before - after) / (before - 2.0 * peak + after);
        Self { pitch: f32::from(nominal_key) + 12.0 * (nominal_lag / exact_lag).log2(), ..self }
    }

    /// Truncates the recording at the end of `region_seconds`, and makes a seamless loop of constant
    /// level within that region.
    pub fn with_loop(mut self, region_seconds: Range<f32>) -> Self {
        let end = to_frames(region_seconds.end);
        let region_frames = to_frames(region_seconds.end - region_seconds.start);
        let crossfade_frames = region_frames / 4;
        // The loop starts where the preceding samples best match those before the end.
        let tail = &self.samples[end - crossfade_frames..end];
        let earliest_start = end - region_frames + crossfade_frames;
        let start = find_maximum(earliest_start..earliest_start + LOOP_SEARCH_FRAMES, |start| {
            compute_correlation(&self.samples[start - crossfade_frames..start], tail)
        });
        let lead_in = self.samples[start - crossfade_frames..start].to_vec();
        // An exponential gain cancels the decay over the length of the loop.
        let end_gain = compute_rms(&lead_in) / compute_rms(tail);
        for (index, sample) in self.samples[start..end].iter_mut().enumerate() {
            *sample *= end_gain.powf(index as f32 / (end - start) as f32);
        }
        let crossfade = self.samples[end - crossfade_frames..end].iter_mut().zip(lead_in);
        for (index, (sample, lead_in_sample)) in crossfade.enumerate() {
            *sample += (lead_in_sample - *sample) * index as f32 / crossfade_frames as f32;
        }
        self.samples.truncate(end);
        Self { loop_range: Some(start..end), ..self }
    }

    /// Removes everything earlier than `attack_seconds` before the onset, so that the note sounds on
    /// time. The onset is the first sample that reaches `threshold_ratio` of the peak amplitude.
    pub fn with_trimmed_attack(mut self, threshold_ratio: f32, attack_seconds: f32) -> Self {
        let threshold = threshold_ratio * compute_peak(&self.samples);
        let onset = self.samples.iter().position(|sample| sample.abs() >= threshold).unwrap_or(0);
        let removed_frames = onset.saturating_sub(to_frames(attack_seconds));
        self.samples.drain(..removed_frames);
        apply_linear_ramp(self.samples.iter_mut(), (onset - removed_frames) / 2);
        let loop_range =
            self.loop_range.map(|range| range.start - removed_frames..range.end - removed_frames);
        Self { loop_range, ..self }
    }

    /// Scales the recording so that its start has an RMS amplitude of `target_rms`, which makes
    /// adjacent keys equally loud. The gain is limited so that no sample clips.
    pub fn with_normalised_level(mut self, target_rms: f32) -> Self {
        let rms = compute_rms(&self.samples[..to_frames(LEVEL_WINDOW_SECONDS)]);
        let gain = (target_rms / rms).min(1.0 / compute_peak(&self.samples));
        for sample in &mut self.samples {
            *sample *= gain;
        }
        self
    }

    /// Truncates the recording to at most `seconds`, and fades out its end.
    pub fn with_max_duration(mut self, seconds: f32) -> Self {
        self.samples.truncate(to_frames(seconds));
        apply_linear_ramp(self.samples.iter_mut().rev(), to_frames(FADE_OUT_SECONDS));
        self
    }
}

/// Converts `seconds` to a number of frames, rounding down.
fn to_frames(seconds: f32) -> usize {
    (seconds * SAMPLE_RATE_HZ) as usize
}

/// Computes the root mean square of `samples`.
fn compute_rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

/// Computes the greatest magnitude in `samples`.
fn compute_peak(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample.abs()).fold(0.0, f32::max)
}

/// Computes the normalised correlation of two signals of equal length, from -1 to 1.
fn compute_correlation(first: &[f32], second: &[f32]) -> f32 {
    let dot_product: f32 = first.iter().zip(second).map(|(a, b)| a * b).sum();
    dot_product / (compute_rms(first) * compute_rms(second) * first.len() as f32)
}

/// Returns the element of `candidates` at which `score` is highest. The last wins a tie.
fn find_maximum(candidates: Range<usize>, score: impl Fn(usize) -> f32) -> usize {
    let (best_candidate, _) = candidates
        .map(|candidate| (candidate, score(candidate)))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .expect("the search range must not be empty");
    best_candidate
}

/// Multiplies the first `ramp_frames` of `samples` by a gain that rises linearly from 0 to 1.
fn apply_linear_ramp<'a>(samples: impl Iterator<Item = &'a mut f32>, ramp_frames: usize) {
    for (index, sample) in samples.take(ramp_frames).enumerate() {
        *sample *= index as f32 / ramp_frames as f32;
    }
}
