//! The fixed-size blocks of samples in which all audio is processed.

/// The number of frames in a block. A key event takes effect at the nearest block boundary.
pub const BLOCK_FRAMES: usize = 32;

/// One block of samples of one channel, with full scale at 1.
pub type Block = [f32; BLOCK_FRAMES];

/// The blocks of the left and right channels.
pub type StereoBlock = [Block; 2];

/// Adds the first [`BLOCK_FRAMES`] of `samples`, multiplied by `gain`, to `output`.
#[inline]
pub fn add_scaled(output: &mut Block, gain: f32, samples: &[f32]) {
    for (sum, sample) in output.iter_mut().zip(&samples[..BLOCK_FRAMES]) {
        *sum += gain * sample;
    }
}
