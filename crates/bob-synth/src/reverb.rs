//! The reverb of the built-in instruments.
//!
//! It is a Schroeder–Moorer reverberator with the tunings of Jezar's Freeverb. Every delay is longer
//! than a block, and the damping filter is not recursive, so the samples of a block are independent
//! and can be vectorised. That makes it several times faster than the reverb in `rustysynth`.

use std::array::from_fn;

use crate::block::{BLOCK_FRAMES, Block, StereoBlock, add_scaled};

/// The sample rate at which the delays below are specified.
const TUNING_SAMPLE_RATE_HZ: f64 = 44_100.0;
const COMB_DELAY_FRAMES: [usize; 8] = [1116, 1188, 1277, 1356, 1422, 1491, 1557, 1617];
const ALL_PASS_DELAY_FRAMES: [usize; 4] = [556, 441, 341, 225];
/// The additional length of each delay in the right channel.
const STEREO_SPREAD_FRAMES: usize = 23;

const INPUT_GAIN: f32 = 0.015;
const COMB_FEEDBACK: f32 = 0.84;
const ALL_PASS_FEEDBACK: f32 = 0.5;

/// The coefficients of the low-pass FIR filter in each comb's feedback path, oldest sample first.
const DAMPING_COEFFICIENTS: [f32; 4] = [0.008, 0.032, 0.16, 0.8];

/// The number of earlier samples that the damping filter reads.
const DAMPING_HISTORY_FRAMES: usize = DAMPING_COEFFICIENTS.len() - 1;

/// A sample of smaller magnitude is flushed to zero, because subnormal numbers are slow.
const FLUSH_THRESHOLD: f32 = 1e-7;

/// The size of a delay line's buffer, as a multiple of the delay.
const DELAY_BUFFER_FACTOR: usize = 3;

/// A reverberator with a mono input and a stereo output.
pub struct Reverb {
    channels: [ReverbChannel; 2],
}

/// The filters of one output channel: parallel combs, followed by all-pass filters in series.
struct ReverbChannel {
    combs: [DelayLine; COMB_DELAY_FRAMES.len()],
    all_passes: [DelayLine; ALL_PASS_DELAY_FRAMES.len()],
}

/// A delay line whose contents slide along a larger buffer. Unlike a ring buffer, it is always
/// contiguous.
struct DelayLine {
    buffer: Vec<f32>,
    /// The index of the oldest sample.
    start: usize,
    /// The delay, in frames.
    length: usize,
}

impl Reverb {
    /// Creates a silent reverb whose delays are scaled to `sample_rate`.
    pub fn new(sample_rate: u32) -> Self {
        let create_channel = |spread_frames: usize| {
            let scale_delay = |frames: usize| {
                let frames = (frames + spread_frames) as f64;
                (frames * f64::from(sample_rate) / TUNING_SAMPLE_RATE_HZ).round() as usize
            };
            ReverbChannel {
                combs: COMB_DELAY_FRAMES
                    .map(|frames| DelayLine::new(scale_delay(frames) + DAMPING_HISTORY_FRAMES)),
                all_passes: ALL_PASS_DELAY_FRAMES.map(|frames| DelayLine::new(scale_delay(frames))),
            }
        };
        Self { channels: [0, STEREO_SPREAD_FRAMES].map(create_channel) }
    }

    /// Processes one block of `input`, and adds the reverberation to `mix`.
    pub fn process_block(&mut self, input: &Block, mix: &mut StereoBlock) {
        for (channel, mix_channel) in self.channels.iter_mut().zip(mix) {
            let mut wet = [0.0; BLOCK_FRAMES];
            for comb in &mut channel.combs {
                let delayed = comb.oldest_samples::<{ BLOCK_FRAMES + DAMPING_HISTORY_FRAMES }>();
                let taps = DAMPING_COEFFICIENTS.map(|coefficient| COMB_FEEDBACK * coefficient);
                let mut comb_input = [0.0; BLOCK_FRAMES];
                for frame in 0..BLOCK_FRAMES {
                    let older_sum = taps[0] * delayed[frame] + taps[1] * delayed[frame + 1];
                    let newer_sum = taps[2] * delayed[frame + 2] + taps[3] * delayed[frame + 3];
                    comb_input[frame] = INPUT_GAIN * input[frame] + (older_sum + newer_sum);
                }
                add_scaled(&mut wet, 1.0, &delayed[DAMPING_HISTORY_FRAMES..]);
                comb.push_block(&comb_input);
            }
            for all_pass in &mut channel.all_passes {
                let delayed = *all_pass.oldest_samples::<BLOCK_FRAMES>();
                all_pass
                    .push_block(&from_fn(|frame| wet[frame] + ALL_PASS_FEEDBACK * delayed[frame]));
                wet = from_fn(|frame| delayed[frame] - wet[frame]);
            }
            add_scaled(mix_channel, 1.0, &wet);
        }
    }
}

impl DelayLine {
    /// Creates a silent delay line of `length` frames.
    fn new(length: usize) -> Self {
        Self { buffer: vec![0.0; DELAY_BUFFER_FACTOR * length], start: 0, length }
    }

    /// Returns the `COUNT` oldest samples. `COUNT` must not exceed the delay.
    fn oldest_samples<const COUNT: usize>(&self) -> &[f32; COUNT] {
        self.buffer[self.start..].first_chunk().expect("every delay must be longer than a block")
    }

    /// Appends `block`, and discards the oldest block.
    #[inline]
    fn push_block(&mut self, block: &Block) {
        if self.start + self.length + BLOCK_FRAMES > self.buffer.len() {
            self.buffer.copy_within(self.start..self.start + self.length, 0);
            self.start = 0;
        }
        let destination = &mut self.buffer[self.start + self.length..][..BLOCK_FRAMES];
        for (stored, &sample) in destination.iter_mut().zip(block) {
            *stored = if sample.abs() < FLUSH_THRESHOLD { 0.0 } else { sample };
        }
        self.start += BLOCK_FRAMES;
    }
}
