//! Tracking of the keys and pedals that are down, so that no note is left hanging.

use crate::message::controller::SUSTAIN;
use crate::message::{CHANNEL_COUNT, MidiMessage};

/// The keys and sustain pedals that are down on each channel.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ActiveNotes {
    /// For each channel, one bit for each pitch.
    key_masks: [u128; CHANNEL_COUNT],
    is_sustained: [bool; CHANNEL_COUNT],
}

impl ActiveNotes {
    /// Passes `message` to `send`, such that each note on has exactly one note off.
    ///
    /// A key that is already down is released first, and a release of a key that is up is dropped.
    pub(crate) fn forward_message(
        &mut self,
        message: MidiMessage,
        mut send: impl FnMut(MidiMessage),
    ) {
        match message {
            MidiMessage::Key { channel, pitch, velocity } => {
                let key_mask = &mut self.key_masks[usize::from(channel & 0x0F)];
                let key_bit = 1 << (pitch & 0x7F);
                if *key_mask & key_bit != 0 {
                    send(MidiMessage::Key { channel, pitch, velocity: 0 });
                }
                *key_mask &= !key_bit;
                if velocity > 0 {
                    *key_mask |= key_bit;
                    send(message);
                }
            }
            MidiMessage::ControlChange { channel, controller: SUSTAIN, value } => {
                self.is_sustained[usize::from(channel & 0x0F)] = value > 0;
                send(message);
            }
            _ => send(message),
        }
    }

    /// Returns the messages that release every key and pedal.
    pub(crate) fn into_release_messages(self) -> impl Iterator<Item = MidiMessage> {
        (0..CHANNEL_COUNT as u8).flat_map(move |channel| {
            let key_mask = self.key_masks[usize::from(channel)];
            let key_releases = (0..128)
                .filter(move |pitch| key_mask >> pitch & 1 == 1)
                .map(move |pitch| MidiMessage::Key { channel, pitch, velocity: 0 });
            let pedal_release =
                MidiMessage::ControlChange { channel, controller: SUSTAIN, value: 0 };
            let pedal_release_count = usize::from(self.is_sustained[usize::from(channel)]);
            key_releases.chain(std::iter::repeat_n(pedal_release, pedal_release_count))
        })
    }
}
