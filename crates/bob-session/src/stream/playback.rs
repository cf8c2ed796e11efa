//! Plays a passage of a take to a page, at any speed, once or in a loop.

use std::ops::RangeInclusive;

use bob_jam::LOOKAHEAD_SECONDS;
use bob_music::{KeyEvent, Performance, PlayedBeats, Role, Seconds};
use bob_storage::DataDirectory;
use bob_synth::SynthSettings;

use super::output_stream::{LEAD_IN_SECONDS, OutputStream, RELEASE_TAIL_SECONDS};
use crate::error::{Result, SessionError};
use crate::protocol::{PlaybackOptions, ServerMessage};
use crate::takes::{LoadedPassage, identify_role};

const SPEED_RANGE: RangeInclusive<f64> = 0.25..=2.0;
/// A loop omits notes that start this close to its end.
const LOOP_END_MARGIN_BEATS: PlayedBeats = PlayedBeats(0.01);
/// The delay from the last event to the end of a playback that does not loop.
const ENDING_DELAY_SECONDS: Seconds = Seconds(0.5);

struct TimedEvent {
    /// Seconds from the start of the passage.
    offset_seconds: Seconds,
    kind: EventKind,
}

enum EventKind {
    Key(Role, KeyEvent),
    Bar {
        duration_seconds: Seconds,
        /// The bar's start and end within the whole take.
        beats: [PlayedBeats; 2],
    },
}

/// The state of a playback connection.
pub(crate) struct Playback {
    pub stream: OutputStream,
    /// The events of one pass, in order of time.
    events: Vec<TimedEvent>,
    pass_seconds: Seconds,
    is_looped: bool,
    /// The number of events scheduled so far, over all passes.
    scheduled_count: usize,
}

impl Playback {
    /// Creates a playback, and queues its first audio. It reads the take and loads the sound bank,
    /// so only a job may call it.
    pub fn new(
        settings: &SynthSettings,
        directory: &DataDirectory,
        options: &PlaybackOptions,
    ) -> Result<Self> {
        let &PlaybackOptions { sample_rate, speed, is_looped, .. } = options;
        if !SPEED_RANGE.contains(&speed) {
            return Err(SessionError::InvalidSpeed { speed, expected: SPEED_RANGE });
        }
        let passage = LoadedPassage::from_storage(directory, &options.passage)?;
        let start_beat = passage.take.performance.chart.bars[passage.bars.start].start.to_played();
        let excerpt = passage.extract_performance().apply_sustain_pedal();
        let events = collect_events(&excerpt, start_beat, speed, is_looped);

        let chart = &excerpt.chart;
        let pass_seconds = chart.tempo_map.beats_to_seconds(chart.length().to_played()) / speed;
        let feel = chart.feel.unwrap_or_default();
        let mut stream = OutputStream::new(sample_rate, settings, feel, &options.mix)?;
        if !is_looped {
            let last_event_seconds =
                events.last().map_or(Seconds::ZERO, |event| event.offset_seconds);
            let end_seconds =
                last_event_seconds.clamp(pass_seconds, pass_seconds + RELEASE_TAIL_SECONDS);
            let time = LEAD_IN_SECONDS + end_seconds + ENDING_DELAY_SECONDS;
            stream.queue_message(ServerMessage::Ending { time: time.to_f64() });
        }
        let mut playback = Self { stream, events, pass_seconds, is_looped, scheduled_count: 0 };
        playback.advance_clock(Seconds::ZERO);
        Ok(playback)
    }

    /// Queues the events and the audio up to the lookahead past `rendered_time`.
    pub fn advance_clock(&mut self, rendered_time: Seconds) {
        self.stream.set_clock(rendered_time);
        while self.is_looped || self.scheduled_count < self.events.len() {
            let pass_index = self.scheduled_count / self.events.len();
            let event = &self.events[self.scheduled_count % self.events.len()];
            let time =
                LEAD_IN_SECONDS + pass_index as f64 * self.pass_seconds + event.offset_seconds;
            if time > self.stream.clock_time() + LOOKAHEAD_SECONDS {
                break;
            }
            match event.kind {
                EventKind::Key(role, key) => self.stream.schedule_key_event(time, role, key),
                EventKind::Bar { duration_seconds, beats } => {
                    self.stream.queue_position(time..time + duration_seconds, beats);
                }
            }
            self.scheduled_count += 1;
        }
        self.stream.render_audio(|_| {});
    }
}

/// Returns the bars and key events of `excerpt`, which starts at `start_beat` of its take, in order
/// of time. If `is_looped`, every key is released by the end of the excerpt.
fn collect_events(
    excerpt: &Performance,
    start_beat: PlayedBeats,
    speed: f64,
    is_looped: bool,
) -> Vec<TimedEvent> {
    let chart = &excerpt.chart;
    let to_seconds = |beat: PlayedBeats| chart.tempo_map.beats_to_seconds(beat) / speed;
    let end_beat = if is_looped { chart.length().to_played() } else { PlayedBeats::INFINITY };

    let mut keys = Vec::new();
    for part in &excerpt.parts {
        let role = identify_role(part);
        for note in part.notes.iter().filter(|note| note.onset < end_beat - LOOP_END_MARGIN_BEATS) {
            for key in [note.to_press_event(), note.to_release_event()] {
                keys.push((role, KeyEvent { time: key.time.min(end_beat), ..key }));
            }
        }
    }
    keys.sort_by(|(_, left), (_, right)| left.compare_by_time(right));

    let bar_events = chart.bars.iter().map(|bar| {
        let start = bar.start.to_played();
        let end = bar.end().to_played();
        let duration_seconds = to_seconds(end) - to_seconds(start);
        let kind =
            EventKind::Bar { duration_seconds, beats: [start_beat + start, start_beat + end] };
        TimedEvent { offset_seconds: to_seconds(start), kind }
    });
    let key_events = keys.into_iter().map(|(role, key)| TimedEvent {
        offset_seconds: to_seconds(key.time),
        kind: EventKind::Key(role, key),
    });
    let mut events: Vec<_> = bar_events.chain(key_events).collect();
    // Sorting by whole microseconds preserves the order of times that differ by a rounding error.
    events.sort_by_key(|event| (event.offset_seconds.to_f64() * 1e6).round() as i64);
    events
}
