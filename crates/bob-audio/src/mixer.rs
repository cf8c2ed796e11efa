//! Mixing channels to mono without cancelling those in antiphase.

/// The polarity of the channels is decided for blocks of this duration.
const BLOCK_SECONDS: usize = 2;

/// Similarity is measured on one frame in this many. It is prime, so that no pitch is favoured.
const ANALYSIS_STRIDE: usize = 13;

/// A block with fewer frames keeps the previous polarity.
const MIN_ANALYSIS_FRAMES: usize = 2048;

/// Channels below this variance, which is -80 dBFS, keep the previous polarity.
const MIN_VARIANCE: f32 = 1e-8;

/// Beyond this similarity, the wrong polarity would attenuate the mix by at least 10 dB.
const MIN_SIMILARITY: f32 = 0.8;

/// A channel is compared with at most this many of the first channels.
const MAX_REFERENCE_CHANNELS: usize = 8;

/// Collects the channels of a stream in blocks, and returns the mean of each block's channels.
pub(crate) struct Mixer {
    pub sample_rate: u32,
    channels: Vec<Vec<f32>>,
    /// For each channel, 1, or -1 if it is inverted.
    signs: Vec<f32>,
}

impl Mixer {
    /// Creates a mixer. `channel_count` must be positive.
    pub fn new(sample_rate: u32, channel_count: usize) -> Self {
        Self {
            sample_rate,
            channels: vec![Vec::new(); channel_count],
            signs: vec![1.0; channel_count],
        }
    }

    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// Returns the number of frames in the current block.
    pub fn frame_count(&self) -> usize {
        self.channels[0].len()
    }

    pub fn is_full(&self) -> bool {
        self.frame_count() >= BLOCK_SECONDS * self.sample_rate as usize
    }

    /// Returns the index of the first channel that was inverted in the last block.
    pub fn find_inverted_channel(&self) -> Option<usize> {
        self.signs.iter().position(|&sign| sign < 0.0)
    }

    /// Appends the frames of `channels` from index `first_frame`.
    pub fn push_frames(&mut self, channels: &[Vec<f32>], first_frame: usize) {
        for (block, samples) in self.channels.iter_mut().zip(channels) {
            block.extend_from_slice(&samples[first_frame..]);
        }
    }

    /// Passes the mix of the current block to `on_samples`, and starts another block.
    pub fn flush_block(&mut self, on_samples: impl FnOnce(&[f32])) {
        let channel_count = self.channel_count();
        if channel_count > 1 && self.frame_count() >= MIN_ANALYSIS_FRAMES {
            self.update_signs();
        }
        let (mix, other_channels) = self.channels.split_first_mut().expect("a mixer has a channel");
        for (samples, sign) in other_channels.iter_mut().zip(&self.signs[1..]) {
            mix.iter_mut().zip(&*samples).for_each(|(sum, sample)| *sum += sign * sample);
            samples.clear();
        }
        if channel_count > 1 {
            mix.iter_mut().for_each(|sum| *sum /= channel_count as f32);
        }
        on_samples(mix);
        mix.clear();
    }

    /// Aligns each channel's polarity with that of the first earlier channel that it resembles.
    fn update_signs(&mut self) {
        for (index, samples) in self.channels.iter().enumerate().skip(1) {
            for reference in 0..index.min(MAX_REFERENCE_CHANNELS) {
                let similarity = measure_similarity(&self.channels[reference], samples);
                let aligned_sign = self.signs[reference] * similarity.signum();
                // Restoring the original polarity needs less evidence than inverting it.
                let threshold = if aligned_sign > 0.0 { 0.1 } else { MIN_SIMILARITY };
                if similarity.abs() > threshold {
                    self.signs[index] = aligned_sign;
                    break;
                }
            }
        }
    }
}

/// Returns the covariance over the mean variance: 1 for equal channels, -1 for opposite ones, and 0
/// for unrelated or silent ones.
fn measure_similarity(first: &[f32], second: &[f32]) -> f32 {
    let (mut first_sum, mut second_sum, mut products, mut squares) = (0.0, 0.0, 0.0, 0.0);
    for (&first, &second) in first.iter().zip(second).step_by(ANALYSIS_STRIDE) {
        let (first, second) = (f64::from(first), f64::from(second));
        first_sum += first;
        second_sum += second;
        products += first * second;
        squares += first * first + second * second;
    }
    let count = first.len().div_ceil(ANALYSIS_STRIDE) as f64;
    let (first_mean, second_mean) = (first_sum / count, second_sum / count);
    let covariance = products / count - first_mean * second_mean;
    let variance = (squares / count - first_mean * first_mean - second_mean * second_mean) / 2.0;
    if variance > f64::from(MIN_VARIANCE) { (covariance / variance) as f32 } else { 0.0 }
}
