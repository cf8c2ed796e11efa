//! The microphone between jams: reporting the pitch that is played, and measuring the latency.

use bob_music::{Role, Seconds};
use bob_synth::Synthesiser;
use bob_transcribe::{detect_taps, estimate_latency};

use super::microphone::MicrophoneTracker;
use super::output_stream::{encode_pcm, validate_sample_rate};
use crate::client::ClientOutput;
use crate::error::Result;
use crate::protocol::{MicrophoneBlock, ServerMessage};

const CLICK_COUNT: usize = 8;
const FIRST_CLICK_SECONDS: Seconds = Seconds(0.5);
/// The clicks are evenly spaced, so that a musician who wears headphones can clap with them.
const CLICK_INTERVAL_SECONDS: Seconds = Seconds(0.6);
const RECORDING_SECONDS: Seconds =
    Seconds(FIRST_CLICK_SECONDS.to_f64() + CLICK_INTERVAL_SECONDS.to_f64() * CLICK_COUNT as f64);
/// The audio outlasts the recording, so that the page's clock keeps running until its end.
const TRAILING_SILENCE_SECONDS: Seconds = Seconds(0.5);
const SIDE_STICK_PITCH: u8 = 37;
const CLICK_VELOCITY: u8 = 127;

/// The state of a soundcheck connection.
pub(crate) struct Soundcheck {
    pub outputs: Vec<ClientOutput>,
    /// Whether the job that renders the calibration clicks has yet to finish.
    pub is_rendering_clicks: bool,
    microphone: MicrophoneTracker,
    sample_rate: u32,
    /// During a calibration, the microphone's samples from the first frame of the clicks' audio.
    recording: Option<Vec<f32>>,
    /// The duration of the samples tracked so far, which is the clock when no audio is playing.
    tracked_seconds: Seconds,
}

impl Soundcheck {
    /// Fails if `sample_rate` is unsupported.
    pub fn new(sample_rate: u32) -> Result<Self> {
        validate_sample_rate(sample_rate)?;
        Ok(Self {
            outputs: Vec::new(),
            is_rendering_clicks: false,
            microphone: MicrophoneTracker::new(sample_rate, Seconds::ZERO),
            sample_rate,
            recording: None,
            tracked_seconds: Seconds::ZERO,
        })
    }

    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Starts recording the blocks that are timed against [`render_calibration_clicks`].
    pub fn start_calibration(&mut self) {
        self.recording = Some(Vec::new());
        self.is_rendering_clicks = true;
    }

    /// Records `block` if the clicks are playing, and otherwise tracks its pitch.
    pub fn handle_microphone_block(&mut self, block: MicrophoneBlock) {
        let message = if self.recording.is_some() && block.time >= Seconds::ZERO {
            self.record_clicks(block)
        } else {
            self.track_pitch(block)
        };
        if let Some(message) = message {
            self.outputs.push(ClientOutput::Message(message));
        }
    }

    /// Returns `None` if the estimate has not changed.
    fn track_pitch(&mut self, block: MicrophoneBlock) -> Option<ServerMessage> {
        let block = MicrophoneBlock { time: self.tracked_seconds, ..block };
        self.tracked_seconds += Seconds::from_frames(block.samples.len() as f64, self.sample_rate);
        Some(self.microphone.process_block(&block)?.to_message())
    }

    /// Returns `None` until the recording is complete.
    fn record_clicks(&mut self, block: MicrophoneBlock) -> Option<ServerMessage> {
        let recording = self.recording.as_mut()?;
        let first_frame = block.time.min(RECORDING_SECONDS).to_frames(self.sample_rate).round();
        recording.resize(first_frame as usize, 0.0);
        recording.extend(block.samples);
        if block.time < RECORDING_SECONDS {
            return None;
        }
        let taps = detect_taps(&self.recording.take()?, self.sample_rate);
        let latency =
            estimate_latency(&taps, FIRST_CLICK_SECONDS, CLICK_INTERVAL_SECONDS, CLICK_COUNT);
        Some(ServerMessage::Calibrated { latency: latency.map(Seconds::to_f64) })
    }
}

/// Renders the calibration clicks as PCM. It loads the sound bank, so only a job may call it.
pub(crate) fn render_calibration_clicks(sample_rate: u32) -> Vec<u8> {
    let mut synthesiser = Synthesiser::new(sample_rate);
    for index in 0..CLICK_COUNT {
        let time = FIRST_CLICK_SECONDS + CLICK_INTERVAL_SECONDS * index as f64;
        synthesiser.schedule_key_event(time, Role::Drums, SIDE_STICK_PITCH, CLICK_VELOCITY);
    }
    let mut audio = Vec::new();
    synthesiser.render_until(RECORDING_SECONDS + TRAILING_SILENCE_SECONDS, |frames| {
        audio.extend(encode_pcm(frames));
    });
    audio
}
