//! Jams with a MIDI driver, which receives scheduled events instead of audio.

use bob_music::{KeyEvent, PlayedBeats, Role, Seconds};
use bob_session::protocol::PracticeOptions;
use bob_session::{
    ClientInput, ClientOutput, ConnectionId, MidiInput, MidiOutput, SaveOutcome, SessionConfig,
    TurnAnnouncement,
};

use crate::driver::{TestDriver, create_config};

const STEP_BEATS: PlayedBeats = PlayedBeats(0.125);

/// A simulated sequencer, connected to a jam on the blues at 120 beats per minute.
struct Sequencer {
    driver: TestDriver,
    connection: ConnectionId,
    beat: PlayedBeats,
}

impl Sequencer {
    fn start_jam(mut config: SessionConfig, song_position: Option<PlayedBeats>) -> Self {
        config.practice.tempo_bpm = Some(120.0);
        let mut driver = TestDriver::from_config(config, Default::default());
        let connection = driver.open_connection();
        let mut sequencer = Self { driver, connection, beat: PlayedBeats::ZERO };
        sequencer.send_input(MidiInput::Start { song_position });
        let Some(MidiOutput::Start { start_beat, .. }) = sequencer.collect_outputs().pop() else {
            panic!("expected Start after the first notes");
        };
        sequencer.beat = start_beat;
        sequencer
    }

    fn send_input(&mut self, input: MidiInput) {
        self.driver.send_input(self.connection, ClientInput::Midi(input));
    }

    fn advance_to(&mut self, end_beat: PlayedBeats) {
        while self.beat < end_beat {
            self.beat += STEP_BEATS;
            self.send_input(MidiInput::Position { beat: self.beat, clock_tempo_bpm: None });
            self.send_input(MidiInput::Advance);
        }
    }

    /// Returns every output so far, and asserts that none is meant for a page.
    fn collect_outputs(&self) -> Vec<MidiOutput> {
        let outputs = self.driver.get_outputs(self.connection).iter();
        let midi_outputs = outputs.filter_map(|output| match output {
            ClientOutput::Midi(output) => Some(output.clone()),
            ClientOutput::Close => None,
            other => panic!("expected a MIDI output, got {other:?}"),
        });
        midi_outputs.collect()
    }

    /// Returns the scheduled key presses of `role`.
    fn collect_presses(&self, role: Role) -> Vec<KeyEvent> {
        let events = self.collect_outputs().into_iter().filter_map(|output| match output {
            MidiOutput::Key { role: event_role, event } if event_role == role => Some(event),
            _ => None,
        });
        events.filter(|event| event.velocity > 0).collect()
    }
}

#[test]
fn jam_schedules_notes_announces_turns_and_compensates_latency() {
    let mut config = create_config();
    config.synth_settings.levels[Role::Piano as usize] = 0.0;
    let mut sequencer = Sequencer::start_jam(config, None);
    assert_eq!(sequencer.beat, PlayedBeats(-4.0));
    for (beat, velocity) in
        [(1.25, 80), (2.0, 0)].map(|(beat, velocity)| (PlayedBeats(beat), velocity))
    {
        sequencer.advance_to(beat);
        let event = KeyEvent { time: beat, pitch: 60, velocity };
        sequencer.send_input(MidiInput::Key { event, latency_seconds: Seconds(0.125) });
    }
    sequencer.advance_to(PlayedBeats(30.0));
    sequencer.send_input(MidiInput::Stop);

    assert!(!sequencer.collect_presses(Role::Bass).is_empty());
    assert!(sequencer.collect_presses(Role::Piano).is_empty());
    let mut outputs = sequencer.collect_outputs();
    let take = sequencer.driver.load_take();
    assert_eq!(take.find_notes(Role::Player)[0].onset, PlayedBeats(1.0));
    assert_eq!(outputs.pop(), Some(MidiOutput::Stopped(SaveOutcome::Saved(take.path))));
    outputs.retain(|output| matches!(output, MidiOutput::TurnStarting(_)));
    let expected_turns =
        [TurnAnnouncement::Player { bar_count: Some(4) }, TurnAnnouncement::Bob { bar_count: 4 }];
    assert_eq!(outputs, expected_turns.map(MidiOutput::TurnStarting));
}

#[test]
fn song_position_wraps_into_the_chorus_and_skips_earlier_notes() {
    let mut sequencer = Sequencer::start_jam(create_config(), Some(PlayedBeats(48.0 + 8.0)));
    assert_eq!(sequencer.beat, PlayedBeats(8.0));
    sequencer.advance_to(PlayedBeats(12.0));
    assert!(sequencer.collect_presses(Role::Bass)[0].time > PlayedBeats(7.9));
    sequencer.send_input(MidiInput::Stop);
    assert_eq!(sequencer.collect_outputs().pop(), Some(MidiOutput::Stopped(SaveOutcome::Empty)));
}

#[test]
fn ramp_and_ending_are_scheduled() {
    let mut config = create_config();
    config.practice = PracticeOptions {
        loop_bars: Some([1, 4]),
        ramp_step_bpm: 10,
        chorus_count: Some(2),
        ..PracticeOptions::default()
    };
    let mut sequencer = Sequencer::start_jam(config, None);
    sequencer.advance_to(PlayedBeats(40.0));
    let outputs = sequencer.collect_outputs();
    assert!(outputs.contains(&MidiOutput::Tempo { beat: PlayedBeats(16.0), tempo_bpm: 130.0 }));
    assert!(
        outputs
            .iter()
            .any(|output| matches!(output, MidiOutput::End { beat: PlayedBeats(32.0..) }))
    );
}
