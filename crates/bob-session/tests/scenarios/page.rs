//! A simulated page, which speaks the wire protocol and owns the audio clock.

use bob_session::{ClientInput, ClientOutput, ConnectionId};
use serde_json::{Value, json};

use crate::driver::{TAKE_NAME, TestDriver};

pub const SAMPLE_RATE: u32 = 22_050;
pub const TEMPO_BPM: f64 = 240.0;
/// The duration of a 4/4 bar at [`TEMPO_BPM`].
pub const BAR_SECONDS: f64 = 1.0;
/// The time of the first bar: the lead-in and a count-in of two bars.
pub const FIRST_BAR_TIME: f64 = 0.15 + 2.0 * BAR_SECONDS;
const TICK_SECONDS: f64 = 0.025;
/// The pitches that [`Page::play_bars`] cycles through.
const MELODY: [u8; 7] = [60, 63, 65, 66, 67, 70, 72];

pub struct Page {
    pub connection: ConnectionId,
    /// The position of the audio clock, in seconds.
    pub time: f64,
}

pub fn create_mix() -> Value {
    json!({ "instrument": "alto", "levels": [1, 1, 1, 1, 1] })
}

pub fn create_notation_options() -> Value {
    json!({ "writtenFor": "concert", "width": 1000 })
}

/// Returns a passage of the first recorded take.
pub fn create_passage(first_bar: usize, last_bar: usize) -> Value {
    json!({ "collection": "takes", "name": TAKE_NAME, "firstBar": first_bar, "lastBar": last_bar })
}

/// Returns a `startJam` message for the blues at [`TEMPO_BPM`], with the other `practice` options.
pub fn create_start_message(mut practice: Value) -> Value {
    practice["tempo"] = TEMPO_BPM.into();
    json!({
        "type": "startJam",
        "sampleRate": SAMPLE_RATE,
        "tuneId": "blues",
        "practice": practice,
        "controls": { "echo": 0, "outside": 0, "busy": 0 },
        "mix": create_mix(),
        "notation": create_notation_options(),
    })
}

/// Records a take in which the musician plays four bars and BoB answers with four.
pub fn record_take(driver: &mut TestDriver) -> Page {
    let mut page = Page::start_jam(driver, json!({}));
    page.play_bars(driver, 0..4);
    page.advance_clock(driver, FIRST_BAR_TIME + 7.9 * BAR_SECONDS);
    page.send_stop(driver);
    page
}

impl Page {
    /// Opens a connection, and sends `first_message` on it.
    pub fn open_connection(driver: &mut TestDriver, first_message: Value) -> Self {
        let page = Self { connection: driver.open_connection(), time: 0.0 };
        page.send_message(driver, first_message);
        page
    }

    /// See [`create_start_message`].
    pub fn start_jam(driver: &mut TestDriver, practice: Value) -> Self {
        Self::open_connection(driver, create_start_message(practice))
    }

    pub fn send_message(&self, driver: &mut TestDriver, message: Value) {
        driver.send_input(self.connection, ClientInput::from_text(&message.to_string()));
    }

    pub fn send_stop(&self, driver: &mut TestDriver) {
        self.send_message(driver, json!({ "type": "stop" }));
    }

    /// Sends clock messages at regular intervals until the clock reaches `end_time`.
    pub fn advance_clock(&mut self, driver: &mut TestDriver, end_time: f64) {
        while self.time < end_time {
            self.time = end_time.min(self.time + TICK_SECONDS);
            let time = self.time;
            self.send_message(driver, json!({ "type": "clock", "rendered": time, "heard": time }));
        }
    }

    /// Advances the clock through a note of `pitch` that starts at `start_time`.
    pub fn play_note(&mut self, driver: &mut TestDriver, start_time: f64, pitch: u8) {
        for (time, velocity) in [(start_time, 80), (start_time + 0.2, 0)] {
            self.advance_clock(driver, time);
            let key = json!({ "type": "key", "time": time, "pitch": pitch, "velocity": velocity });
            self.send_message(driver, key);
        }
    }

    /// Plays a note on every beat of the bars at `bar_indices`, and returns the pitches.
    pub fn play_bars(
        &mut self,
        driver: &mut TestDriver,
        bar_indices: std::ops::Range<usize>,
    ) -> Vec<u8> {
        let mut pitches = Vec::new();
        for beat in 4 * bar_indices.start..4 * bar_indices.end {
            let pitch = MELODY[beat % MELODY.len()];
            self.play_note(driver, FIRST_BAR_TIME + beat as f64 * BAR_SECONDS / 4.0, pitch);
            pitches.push(pitch);
        }
        pitches
    }

    /// Returns the wire form of every message of `message_type` received so far.
    pub fn find_messages(&self, driver: &TestDriver, message_type: &str) -> Vec<Value> {
        let messages =
            driver.get_outputs(self.connection).iter().filter_map(|output| match output {
                ClientOutput::Message(message) => Some(json!(message)),
                _ => None,
            });
        messages.filter(|message| message["type"] == message_type).collect()
    }

    /// Returns the only message of `message_type`.
    pub fn find_message(&self, driver: &TestDriver, message_type: &str) -> Value {
        let mut messages = self.find_messages(driver, message_type);
        assert_eq!(messages.len(), 1, "{message_type}: {messages:?}");
        messages.remove(0)
    }

    /// Returns the left channel of the audio received so far.
    pub fn decode_audio(&self, driver: &TestDriver) -> Vec<f32> {
        let mut samples = Vec::new();
        for output in driver.get_outputs(self.connection) {
            if let ClientOutput::Audio(bytes) = output {
                let left = bytes.as_chunks().0.iter().step_by(2);
                samples
                    .extend(left.map(|sample| f32::from(i16::from_le_bytes(*sample)) / 32_768.0));
            }
        }
        samples
    }

    pub fn is_closed(&self, driver: &TestDriver) -> bool {
        driver.get_outputs(self.connection).last() == Some(&ClientOutput::Close)
    }

    /// Asserts that the connection has failed, and returns its error.
    pub fn expect_fatal_error(&self, driver: &TestDriver) -> Value {
        assert!(self.is_closed(driver));
        self.find_message(driver, "error")["error"].take()
    }
}
