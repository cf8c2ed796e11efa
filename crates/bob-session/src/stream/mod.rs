//! Audio to and from a page: the synthesiser's output, the microphone, playback and the soundcheck.

mod microphone;
mod output_stream;
mod playback;
mod soundcheck;

pub(crate) use microphone::MicrophoneTracker;
pub(crate) use output_stream::{LEAD_IN_SECONDS, OutputStream, RELEASE_TAIL_SECONDS};
pub(crate) use playback::Playback;
pub(crate) use soundcheck::{Soundcheck, render_calibration_clicks};
