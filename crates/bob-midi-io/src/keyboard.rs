//! Interpretation of the player's keys and pedals.

use crate::active_notes::ActiveNotes;
use crate::message::controller::{ALL_NOTES_OFF, ALL_SOUND_OFF, SOFT, SOSTENUTO, SUSTAIN};
use crate::message::{DRUM_CHANNEL, MidiMessage};

/// All of the player's input is mapped to this channel.
const PLAYER_CHANNEL: u8 = 0;
/// A pedal is down at this controller value and above.
pub(crate) const PEDAL_DOWN_THRESHOLD: u8 = 64;

/// The meaning of a message from the keyboard.
pub(crate) enum KeyboardInput {
    /// A key or the sustain pedal, mapped to the player's channel.
    Performance(MidiMessage),
    /// The sostenuto or soft pedal went down.
    SwitchPedal,
    /// All keys and pedals must be released.
    ReleaseAll,
}

/// The keys and pedals that the player is holding.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct KeyboardState {
    pub active_notes: ActiveNotes,
    is_sostenuto_down: bool,
    is_soft_down: bool,
}

impl KeyboardState {
    /// Returns the meaning of `message`, or `None` if it should be ignored, as the drum channel is.
    pub fn interpret_message(&mut self, message: MidiMessage) -> Option<KeyboardInput> {
        let channel = PLAYER_CHANNEL;
        match message {
            MidiMessage::Key { channel: DRUM_CHANNEL, .. }
            | MidiMessage::ControlChange { channel: DRUM_CHANNEL, .. } => None,
            MidiMessage::Key { pitch, velocity, .. } => {
                Some(KeyboardInput::Performance(MidiMessage::Key { channel, pitch, velocity }))
            }
            MidiMessage::ControlChange { controller: controller @ SUSTAIN, value, .. } => {
                Some(KeyboardInput::Performance(MidiMessage::ControlChange {
                    channel,
                    controller,
                    value,
                }))
            }
            MidiMessage::ControlChange {
                controller: pedal @ (SOSTENUTO | SOFT), value, ..
            } => {
                // Some pedals send every intermediate value, so only the transition to down counts.
                let is_down = if pedal == SOFT {
                    &mut self.is_soft_down
                } else {
                    &mut self.is_sostenuto_down
                };
                let was_down = std::mem::replace(is_down, value >= PEDAL_DOWN_THRESHOLD);
                (*is_down && !was_down).then_some(KeyboardInput::SwitchPedal)
            }
            MidiMessage::ControlChange { controller: ALL_SOUND_OFF | ALL_NOTES_OFF, .. } => {
                Some(KeyboardInput::ReleaseAll)
            }
            _ => None,
        }
    }
}
