//! Detection of BoB's own messages when a DAW or a cable loop returns them to the input.

use bob_music::Seconds;

use crate::message::MidiMessage;

/// A looped-back message arrives within this time, which is too short for a player to repeat a key.
const MAX_LOOPBACK_SECONDS: Seconds = Seconds(0.06);
const HISTORY_LENGTH: usize = 64;

/// A ring buffer of the latest sent messages, each with its time in seconds.
pub(crate) struct LoopbackFilter {
    sent_messages: [Option<(Seconds, MidiMessage)>; HISTORY_LENGTH],
    write_index: usize,
}

impl LoopbackFilter {
    pub(crate) fn new() -> Self {
        Self { sent_messages: [None; _], write_index: 0 }
    }

    pub(crate) fn record_sent(&mut self, time: Seconds, message: MidiMessage) {
        self.sent_messages[self.write_index] = Some((time, message));
        self.write_index = (self.write_index + 1) % HISTORY_LENGTH;
    }

    /// Returns whether `message`, received at `time`, equals a recently sent one. The match is
    /// removed, so each sent message filters at most one received message.
    pub(crate) fn consume_match(&mut self, time: Seconds, message: MidiMessage) -> bool {
        let is_match = |(sent_time, sent): &mut (Seconds, MidiMessage)| {
            *sent == message && time - *sent_time < MAX_LOOPBACK_SECONDS
        };
        self.sent_messages.iter_mut().any(|entry| entry.take_if(is_match).is_some())
    }
}
