//! What a connection is running, and which inputs each activity accepts.

use bob_music::Seconds;

use crate::client::{ClientInput, ClientOutput};
use crate::live::{BrowserJam, LiveJam, MidiJam};
use crate::midi::MidiInput;
use crate::protocol::ClientMessage;
use crate::stream::{Playback, Soundcheck};

/// The activity of a connection that has started.
pub(crate) enum Activity {
    BrowserJam(Box<BrowserJam>),
    MidiJam(Box<MidiJam>),
    Playback(Box<Playback>),
    Soundcheck(Box<Soundcheck>),
}

/// What the connection must do after its activity has received an input.
pub(super) enum Transition {
    Continue,
    /// Render the calibration clicks, and continue.
    RenderClicks {
        sample_rate: u32,
    },
    Stop,
    /// Fail, because the input is invalid. `expected` describes the valid inputs.
    Reject {
        expected: &'static str,
    },
}

impl Activity {
    pub(super) fn handle_input(&mut self, input: ClientInput) -> Transition {
        match (self, input) {
            (_, ClientInput::Disconnect) => Transition::Stop,
            (Self::BrowserJam(jam), input) => handle_jam_input(jam, input),
            (Self::Playback(playback), input) => handle_playback_input(playback, input),
            (Self::Soundcheck(soundcheck), input) => handle_soundcheck_input(soundcheck, input),
            (Self::MidiJam(jam), input) => handle_midi_input(jam, input),
        }
    }

    /// Removes and returns the outputs that the activity has queued.
    pub(super) fn drain_outputs(&mut self) -> std::vec::Drain<'_, ClientOutput> {
        match self {
            Self::BrowserJam(jam) => jam.stream.outputs.drain(..),
            Self::MidiJam(jam) => jam.outputs.drain(..),
            Self::Playback(playback) => playback.stream.outputs.drain(..),
            Self::Soundcheck(soundcheck) => soundcheck.outputs.drain(..),
        }
    }

    /// Returns `None` unless the activity is a jam.
    pub(super) fn live_jam_mut(&mut self) -> Option<&mut LiveJam> {
        match self {
            Self::BrowserJam(jam) => Some(&mut jam.live),
            Self::MidiJam(jam) => Some(&mut jam.live),
            Self::Playback(_) | Self::Soundcheck(_) => None,
        }
    }
}

fn handle_jam_input(jam: &mut BrowserJam, input: ClientInput) -> Transition {
    use ClientInput::{Message, Microphone};
    match input {
        Message(ClientMessage::Clock { rendered, heard }) => {
            jam.advance_clock(Seconds(rendered), Seconds(heard))
        }
        Message(ClientMessage::Key { time, pitch, velocity }) => {
            jam.handle_key_event(Seconds(time), pitch, velocity);
        }
        Message(ClientMessage::Pedal { time, is_down }) => {
            jam.handle_pedal_event(Seconds(time), is_down)
        }
        Message(ClientMessage::SetControls(controls)) => jam.set_controls(controls),
        Message(ClientMessage::SetMix(mix)) => jam.stream.set_mix(&mix),
        Message(ClientMessage::RequestEnding) => jam.live.jam.request_ending(),
        Message(ClientMessage::Stop) => return Transition::Stop,
        Microphone(block) => jam.handle_microphone_block(&block),
        _ => return Transition::Reject { expected: "a message for the running jam" },
    }
    Transition::Continue
}

fn handle_playback_input(playback: &mut Playback, input: ClientInput) -> Transition {
    use ClientInput::Message;
    match input {
        Message(ClientMessage::Clock { rendered, .. }) => playback.advance_clock(Seconds(rendered)),
        Message(ClientMessage::SetMix(mix)) => playback.stream.set_mix(&mix),
        Message(ClientMessage::Stop) => return Transition::Stop,
        // The page also forwards keys and microphone blocks during a playback.
        _ => {}
    }
    Transition::Continue
}

fn handle_soundcheck_input(soundcheck: &mut Soundcheck, input: ClientInput) -> Transition {
    match input {
        ClientInput::Microphone(block) => {
            soundcheck.handle_microphone_block(block);
            Transition::Continue
        }
        // Ignoring a repeated request bounds the number of jobs and the audio that they queue.
        ClientInput::Message(ClientMessage::Calibrate) if soundcheck.is_rendering_clicks => {
            Transition::Continue
        }
        ClientInput::Message(ClientMessage::Calibrate) => {
            soundcheck.start_calibration();
            Transition::RenderClicks { sample_rate: soundcheck.sample_rate() }
        }
        _ => Transition::Reject { expected: "a microphone block or calibrate" },
    }
}

fn handle_midi_input(jam: &mut MidiJam, input: ClientInput) -> Transition {
    use ClientInput::Midi;
    match input {
        Midi(MidiInput::Key { event, latency_seconds }) => {
            jam.handle_key_event(event, latency_seconds);
        }
        Midi(MidiInput::Pedal { beat, is_down, latency_seconds }) => {
            jam.handle_pedal_event(beat, is_down, latency_seconds);
        }
        Midi(MidiInput::Position { beat, clock_tempo_bpm }) => {
            jam.set_position(beat, clock_tempo_bpm);
        }
        Midi(MidiInput::Advance) => jam.advance_to_position(),
        Midi(MidiInput::RequestEnding) => jam.live.jam.request_ending(),
        Midi(MidiInput::Stop) => return Transition::Stop,
        _ => return Transition::Reject { expected: "a MIDI event for the running jam" },
    }
    Transition::Continue
}
