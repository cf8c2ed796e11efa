//! Notes to audio. One synthesiser renders both files and the stream that the page plays.

mod bank;
mod damage;
mod engine;
mod reverb;
mod soloist;
mod sound;
mod synthesiser;
mod trim;
mod wav;

pub use bank::{SoundBank, SoundBankError};
pub use soloist::{SOLO_INSTRUMENTS, SoloInstrument};
pub use sound::SynthSettings;
pub use synthesiser::{LEVEL_RANGE, SAMPLE_RATE_RANGE, StereoFrame, Synthesiser};
pub use wav::{WavError, render_key_wav, write_wav};
