//! What the page sends over a connection.

use bob_music::Seconds;
use serde::Deserialize;
use ts_rs::TS;

use super::settings::{AnswerControls, Mix, NotationOptions, Passage, PracticeOptions};

/// A text message from the page. The first on a connection must be one of the three `start`
/// messages, and no later one may be.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "type")]
pub enum ClientMessage {
    /// Starts a jam.
    #[serde(rename = "startJam")]
    StartJam(Box<JamOptions>),
    /// Starts the playback of a passage.
    #[serde(rename = "startPlayback")]
    StartPlayback(PlaybackOptions),
    /// Starts a soundcheck, which reports the pitch at the microphone and measures its latency.
    #[serde(rename = "startSoundcheck")]
    StartSoundcheck {
        /// The sample rate of the audio in both directions, in Hz.
        #[serde(rename = "sampleRate")]
        sample_rate: u32,
    },
    /// Requests the calibration clicks. Valid only in a soundcheck.
    #[serde(rename = "calibrate")]
    Calibrate,
    /// Reports the position of the page's audio clock, which drives a jam or a playback.
    #[serde(rename = "clock")]
    Clock {
        /// The seconds of audio that the browser has consumed.
        #[serde(rename = "rendered")]
        rendered: f64,
        /// The seconds of audio that have reached the loudspeakers.
        #[serde(rename = "heard")]
        heard: f64,
    },
    /// The musician pressed or released a key.
    #[serde(rename = "key")]
    Key {
        /// The time that was audible at the event.
        #[serde(rename = "time")]
        time: f64,
        /// The MIDI pitch.
        #[serde(rename = "pitch")]
        pitch: u8,
        /// The MIDI velocity, or 0 for a release.
        #[serde(rename = "velocity")]
        velocity: u8,
    },
    /// The musician pressed or released the sustain pedal.
    #[serde(rename = "pedal")]
    Pedal {
        /// The time that was audible at the event.
        #[serde(rename = "time")]
        time: f64,
        /// Whether the pedal is now down.
        #[serde(rename = "isDown")]
        is_down: bool,
    },
    /// Changes the controls for the following answers.
    #[serde(rename = "setControls")]
    SetControls(AnswerControls),
    /// Changes the mix of the audio that has not yet been rendered.
    #[serde(rename = "setMix")]
    SetMix(Mix),
    /// Ends the tune after the current chorus.
    #[serde(rename = "requestEnding")]
    RequestEnding,
    /// Stops the jam or the playback immediately.
    #[serde(rename = "stop")]
    Stop,
}

/// The parameters of a jam.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct JamOptions {
    /// The sample rate of the audio in both directions, in Hz.
    #[serde(rename = "sampleRate")]
    pub sample_rate: u32,
    /// The `id` of the tune. Ignored if `exampleIndex` is set.
    #[serde(rename = "tuneId")]
    pub tune_id: String,
    /// How the tune is practised. An example uses only the turn length.
    #[serde(rename = "practice")]
    pub practice: PracticeOptions,
    /// The index of an example solo that replaces the musician, over the blues.
    #[serde(rename = "exampleIndex")]
    pub example_index: Option<usize>,
    /// The round-trip latency in seconds, if notes come from the microphone instead of keys.
    #[serde(rename = "microphoneLatency")]
    pub microphone_latency: Option<f64>,
    /// The initial controls.
    #[serde(rename = "controls")]
    pub controls: AnswerControls,
    /// The initial mix.
    #[serde(rename = "mix")]
    pub mix: Mix,
    /// How the live notation is engraved.
    #[serde(rename = "notation")]
    pub notation: NotationOptions,
}

/// The parameters of a playback.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct PlaybackOptions {
    /// The sample rate of the audio, in Hz.
    #[serde(rename = "sampleRate")]
    pub sample_rate: u32,
    /// The initial mix.
    #[serde(rename = "mix")]
    pub mix: Mix,
    /// The bars to play.
    #[serde(rename = "passage")]
    pub passage: Passage,
    /// The tempo as a multiple of the original, from 0.25 to 2.
    #[serde(rename = "speed")]
    pub speed: f64,
    /// Whether the passage repeats until it is stopped.
    #[serde(rename = "isLooped")]
    pub is_looped: bool,
}

/// A binary message from the page: consecutive mono samples from the microphone.
#[derive(Debug, Clone)]
pub struct MicrophoneBlock {
    /// The time that the page was rendering at the first sample, or NaN if no audio is playing.
    pub time: Seconds,
    /// The samples, from -1 to 1.
    pub samples: Vec<f32>,
}

impl MicrophoneBlock {
    /// Decodes a little-endian `f64` time followed by little-endian `f32` samples.
    ///
    /// Returns `None` if `bytes` is too short to hold the time.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (time, samples) = bytes.split_first_chunk()?;
        let samples = samples.as_chunks().0.iter().map(|sample| f32::from_le_bytes(*sample));
        Some(Self { time: Seconds(f64::from_le_bytes(*time)), samples: samples.collect() })
    }
}
