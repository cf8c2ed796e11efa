//! One SoundFont player, and the MIDI channel of each role.

use std::sync::Arc;

use bob_music::{Instrument, Pitch, Role};
use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

use crate::block::{BLOCK_FRAMES, Block, StereoBlock, add_scaled};
use crate::general_midi::{
    CONTROL_CHANGE, DEFAULT_EXPRESSION, EXPRESSION_LSB_CONTROLLER, EXPRESSION_MSB_CONTROLLER,
    PAN_CONTROLLER, PROGRAM_CHANGE, REVERB_SEND_CONTROLLER, VOLUME_CONTROLLER, has_preset,
};

/// The number of consecutive silent blocks after which a dedicated engine stops rendering until its
/// next note.
const IDLE_TIMEOUT_BLOCKS: u32 = 256;

/// The fixed mixer settings of one role.
struct ChannelConfig {
    /// The MIDI channel, counted from 0.
    channel: i32,
    /// The MIDI volume, from 0 to 127.
    volume: i32,
    /// The MIDI pan, from 0 on the left to 127 on the right.
    pan: i32,
    /// The MIDI reverb send, from 0 to 127. It applies only to a shared engine.
    midi_reverb_send: i32,
    /// The gain from a dedicated engine to the synthesiser's reverb.
    reverb_send_gain: f32,
}

impl ChannelConfig {
    #[rustfmt::skip]
    fn from_role(role: Role) -> Self {
        match role {
            Role::Player => Self { channel: 0, volume: 116, pan: 56, midi_reverb_send: 40, reverb_send_gain: 0.312 },
            Role::Bob => Self { channel: 1, volume: 127, pan: 74, midi_reverb_send: 50, reverb_send_gain: 0.394 },
            Role::Bass => Self { channel: 2, volume: 112, pan: 64, midi_reverb_send: 8, reverb_send_gain: 0.0 },
            Role::Piano => Self { channel: 3, volume: 92, pan: 40, midi_reverb_send: 45, reverb_send_gain: 0.312 },
            Role::Drums => Self { channel: 9, volume: 110, pan: 64, midi_reverb_send: 30, reverb_send_gain: 0.191 },
        }
    }
}

/// A player of one SoundFont.
///
/// The built-in SoundFont has a *dedicated* engine for each role, whose output is also sent to the
/// synthesiser's reverb. A custom SoundFont has one *shared* engine for all roles, which applies the
/// reverb and chorus that the SoundFont specifies.
pub struct SampleEngine {
    player: Synthesizer,
    /// The role of a dedicated engine, or `None` for a shared one.
    dedicated_role: Option<Role>,
    /// The number of consecutive blocks in which a dedicated engine's output was silent.
    silent_block_count: u32,
}

impl SampleEngine {
    /// Creates an engine for `font`. It is shared if `dedicated_role` is `None`.
    ///
    /// # Panics
    ///
    /// Panics if `sample_rate` is outside [`SAMPLE_RATE_RANGE`](crate::SAMPLE_RATE_RANGE).
    pub fn new(font: &Arc<SoundFont>, dedicated_role: Option<Role>, sample_rate: u32) -> Self {
        let mut settings = SynthesizerSettings::new(sample_rate as i32);
        settings.block_size = BLOCK_FRAMES;
        settings.enable_reverb_and_chorus = dedicated_role.is_none();
        let mut player = Synthesizer::new(font, &settings)
            .unwrap_or_else(|error| panic!("unsupported sample rate {sample_rate} Hz: {error}"));
        player.set_master_volume(1.0);
        let mut engine = Self { player, dedicated_role, silent_block_count: 0 };
        for role in Role::ALL {
            let config = ChannelConfig::from_role(role);
            engine.set_controller(role, VOLUME_CONTROLLER, config.volume);
            engine.set_controller(role, PAN_CONTROLLER, config.pan);
            engine.set_controller(role, REVERB_SEND_CONTROLLER, config.midi_reverb_send);
        }
        engine
    }

    /// Returns whether the engine serves `role` and has a preset for `instrument`.
    pub fn can_play(&self, role: Role, instrument: Instrument) -> bool {
        self.dedicated_role.is_none_or(|dedicated_role| dedicated_role == role)
            && has_preset(self.player.get_sound_font(), instrument)
    }

    /// Selects the General MIDI `program` for the later notes of `role`.
    pub fn set_program(&mut self, role: Role, program: u8) {
        let channel = ChannelConfig::from_role(role).channel;
        self.player.process_midi_message(channel, PROGRAM_CHANGE, program.into(), 0);
    }

    /// Sets the gain that applies to all roles.
    pub fn set_master_gain(&mut self, gain: f32) {
        self.player.set_master_volume(gain);
    }

    /// Sets the gain of `role` relative to the master gain. `gain` must be from 0 to 1.
    pub fn set_channel_gain(&mut self, role: Role, gain: f32) {
        // The amplitude is proportional to the square of the expression.
        let expression = (DEFAULT_EXPRESSION * gain.sqrt()) as i32;
        self.set_controller(role, EXPRESSION_MSB_CONTROLLER, expression >> 7);
        self.set_controller(role, EXPRESSION_LSB_CONTROLLER, expression & 0x7F);
    }

    /// Starts a note of `role`, and resumes rendering if the engine was idle.
    pub fn start_note(&mut self, role: Role, pitch: Pitch, velocity: u8) {
        self.player.note_on(ChannelConfig::from_role(role).channel, pitch.into(), velocity.into());
        self.silent_block_count = 0;
    }

    /// Releases the note of `role` at `pitch`, if it is sounding in this engine.
    pub fn release_note(&mut self, role: Role, pitch: Pitch) {
        self.player.note_off(ChannelConfig::from_role(role).channel, pitch.into());
    }

    /// Renders the next block, and adds it to `mix` and, scaled by the send gain, to `reverb_input`.
    pub fn render_block(&mut self, mix: &mut StereoBlock, reverb_input: &mut Block) {
        if self.silent_block_count == IDLE_TIMEOUT_BLOCKS {
            return;
        }
        let mut left = [0.0; BLOCK_FRAMES];
        let mut right = [0.0; BLOCK_FRAMES];
        self.player.render(&mut left, &mut right);
        let send_gain =
            self.dedicated_role.map_or(0.0, |role| ChannelConfig::from_role(role).reverb_send_gain);
        for (mix_channel, samples) in mix.iter_mut().zip([&left, &right]) {
            add_scaled(mix_channel, 1.0, samples);
            add_scaled(reverb_input, send_gain, samples);
        }
        let is_silent =
            self.dedicated_role.is_some() && left == [0.0; BLOCK_FRAMES] && right == left;
        self.silent_block_count = if is_silent { self.silent_block_count + 1 } else { 0 };
    }

    fn set_controller(&mut self, role: Role, controller: i32, value: i32) {
        let channel = ChannelConfig::from_role(role).channel;
        self.player.process_midi_message(channel, CONTROL_CHANGE, controller, value);
    }
}
