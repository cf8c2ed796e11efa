//! The audio that is streamed to a page, interleaved with the messages that accompany it.

use std::ops::Range;

use bob_jam::LOOKAHEAD_SECONDS;
use bob_music::{Feel, KeyEvent, PlayedBeats, Role, Seconds};
use bob_synth::{SAMPLE_RATE_RANGE, StereoFrame, SynthSettings, Synthesiser};

use crate::client::ClientOutput;
use crate::error::{Result, SessionError};
use crate::protocol::{Mix, ServerMessage};
use crate::views::apply_mix;

/// The silence before the first sound.
pub(crate) const LEAD_IN_SECONDS: Seconds = Seconds(0.15);
/// The time for the last chord to decay.
pub(crate) const RELEASE_TAIL_SECONDS: Seconds = Seconds(3.5);
/// The largest accepted step of the page's clock. A correct clock cannot pass the audio that has
/// been sent, so the limit only bounds the work that one invalid message can cause.
const MAX_CLOCK_STEP_SECONDS: Seconds = Seconds(1.0);

/// A synthesiser that renders slightly ahead of a page's clock.
pub(crate) struct OutputStream {
    pub outputs: Vec<ClientOutput>,
    synthesiser: Synthesiser,
    settings: SynthSettings,
    feel: Feel,
    /// The seconds of audio that the page has consumed.
    clock_time: Seconds,
}

impl OutputStream {
    /// Creates a stream for a tune in `feel`. Fails if `sample_rate` is unsupported.
    pub fn new(sample_rate: u32, settings: &SynthSettings, feel: Feel, mix: &Mix) -> Result<Self> {
        validate_sample_rate(sample_rate)?;
        let mut stream = Self {
            outputs: Vec::new(),
            synthesiser: settings.create_synthesiser(sample_rate, feel),
            settings: settings.clone(),
            feel,
            clock_time: Seconds::ZERO,
        };
        stream.set_mix(mix);
        Ok(stream)
    }

    pub fn clock_time(&self) -> Seconds {
        self.clock_time
    }

    /// Returns the latest time that is accepted from the page.
    pub fn max_client_time(&self) -> Seconds {
        self.clock_time + MAX_CLOCK_STEP_SECONDS
    }

    /// Moves the clock to `rendered_time`, but never backwards or past [`Self::max_client_time`].
    pub fn set_clock(&mut self, rendered_time: Seconds) {
        self.clock_time = rendered_time.clamp(self.clock_time, self.max_client_time());
    }

    /// Applies `mix` to the synthesiser, and reports the resulting programs to the page.
    pub fn set_mix(&mut self, mix: &Mix) {
        self.settings = apply_mix(&self.settings, mix);
        let programs =
            Role::ALL.map(|role| self.settings.select_instrument(role, self.feel).program);
        for role in Role::ALL {
            self.synthesiser.set_level(role, self.settings.levels[role as usize]);
            self.synthesiser.set_instrument(role, programs[role as usize]);
        }
        self.queue_message(ServerMessage::Programs { programs });
    }

    /// Schedules `event` at `time` in seconds, ignoring the event's own time in beats.
    pub fn schedule_key_event(&mut self, time: Seconds, role: Role, event: KeyEvent) {
        let KeyEvent { pitch, velocity, .. } = event;
        self.synthesiser.schedule_key_event(time, role, pitch, velocity);
        self.queue_message(ServerMessage::Key {
            time: time.to_f64(),
            role: role as usize,
            pitch,
            velocity,
        });
    }

    /// Queues the audio up to [`LOOKAHEAD_SECONDS`] past the clock, and passes it to `on_frames`.
    pub fn render_audio(&mut self, mut on_frames: impl FnMut(&[StereoFrame])) {
        let mut audio = Vec::new();
        self.synthesiser.render_until(self.clock_time + LOOKAHEAD_SECONDS, |frames| {
            audio.extend(encode_pcm(frames));
            on_frames(frames);
        });
        if !audio.is_empty() {
            self.outputs.push(ClientOutput::Audio(audio));
        }
    }

    /// Queues the position of a bar that sounds during `times`. `beats` holds its start and end.
    pub fn queue_position(&mut self, times: Range<Seconds>, beats: [PlayedBeats; 2]) {
        self.queue_message(ServerMessage::Position {
            time: times.start.to_f64(),
            end_time: times.end.to_f64(),
            beats: beats.map(PlayedBeats::to_f64),
        });
    }

    pub fn queue_message(&mut self, message: ServerMessage) {
        self.outputs.push(ClientOutput::Message(message));
    }
}

/// Encodes `frames` as interleaved 16-bit little-endian samples.
pub(super) fn encode_pcm(frames: &[StereoFrame]) -> impl Iterator<Item = u8> {
    frames.as_flattened().iter().flat_map(|sample| sample.to_le_bytes())
}

pub(super) fn validate_sample_rate(sample_rate: u32) -> Result<()> {
    if SAMPLE_RATE_RANGE.contains(&sample_rate) {
        Ok(())
    } else {
        Err(SessionError::UnsupportedSampleRate { sample_rate })
    }
}
