//! The sequencer on simulated time.

use std::ops::Range;

use bob_midi_io::{
    ClockMode, LocalPort, MidiMessage, PortConfig, ScheduledAction, Sequencer, SequencerCommand,
    SequencerEvent, SequencerHandle, StartSettings, StopReason,
};
use bob_music::{ChorusTiming, PlayedBeats, Seconds};

const CYCLE_SECONDS: f64 = 0.01;
const TWELVE_BAR_SETTINGS: StartSettings = StartSettings {
    start_beat: PlayedBeats::ZERO,
    tempo: 120.0,
    chorus_timing: ChorusTiming {
        first_chorus_beat: PlayedBeats::ZERO,
        chorus_beats: PlayedBeats(48.0),
    },
};

/// A simulated driver, which records the sequencer's output. Times are in seconds.
struct MockDriver {
    sequencer: Sequencer,
    handle: SequencerHandle,
    now: f64,
    /// The input that has not been delivered yet, in order of time.
    pending_input: Vec<(f64, Vec<u8>)>,
    /// The output, with times rounded to 0.1 ms.
    sent_messages: Vec<(f64, MidiMessage)>,
    /// Every event except positions.
    events: Vec<SequencerEvent>,
}

impl MockDriver {
    fn new(clock_mode: ClockMode, thru: bool) -> Self {
        let (sequencer, handle) =
            Sequencer::new(&PortConfig { clock_mode, thru, ..PortConfig::default() });
        Self {
            sequencer,
            handle,
            now: 0.0,
            pending_input: Vec::new(),
            sent_messages: Vec::new(),
            events: Vec::new(),
        }
    }

    fn send_command(&mut self, command: SequencerCommand) {
        assert!(self.handle.send_command(command));
    }

    fn schedule_key(&mut self, beat: f64, pitch: u8, velocity: u8) {
        let action = ScheduledAction::Send(create_key(pitch, velocity));
        self.send_command(SequencerCommand::Schedule(PlayedBeats(beat), action));
    }

    /// Starts a jam with one note on each of `beats`. Each note's pitch equals its beat.
    fn start_jam(&mut self, settings: StartSettings, beats: Range<u8>) {
        for beat in beats {
            self.schedule_key(beat.into(), beat, 90);
            self.schedule_key(f64::from(beat) + 0.9, beat, 0);
        }
        self.send_command(SequencerCommand::Start(settings));
    }

    fn queue_input(&mut self, time: f64, message: MidiMessage) {
        self.pending_input.push((time, message.with_bytes(<[u8]>::to_vec)));
    }

    fn queue_clock_pulses(&mut self, start_time: f64, tempo: f64, beat_count: u32) {
        let period = 2.5 / tempo;
        for index in 0..24 * beat_count {
            self.queue_input(start_time + f64::from(index) * period, MidiMessage::ClockPulse);
        }
    }

    fn run_until(&mut self, end_time: f64) {
        let mut sink = |_, time: Seconds, message| {
            self.sent_messages.push(((time.to_f64() * 1e4).round() / 1e4, message))
        };
        while self.now < end_time - 1e-9 {
            self.sequencer.process_commands(Seconds(self.now), &mut sink);
            self.now += CYCLE_SECONDS;
            for (time, bytes) in self.pending_input.extract_if(.., |(time, _)| *time < self.now) {
                self.sequencer.process_input(LocalPort::In, Seconds(time), &bytes, &mut sink);
            }
            self.sequencer.play_until(Seconds(self.now), &mut sink);
            while let Some(event) = self.handle.poll_event() {
                if !matches!(event, SequencerEvent::Position { .. }) {
                    self.events.push(event);
                }
            }
        }
    }

    /// Returns the time and pitch of each note on that was sent.
    fn collect_note_ons(&self) -> Vec<(f64, u8)> {
        let to_note_on = |&(time, message)| match message {
            MidiMessage::Key { pitch, velocity: 1.., .. } => Some((time, pitch)),
            _ => None,
        };
        self.sent_messages.iter().filter_map(to_note_on).collect()
    }

    fn find_send_times(&self, expected: MidiMessage) -> Vec<f64> {
        let matches = self.sent_messages.iter().filter(|(_, message)| *message == expected);
        matches.map(|&(time, _)| time).collect()
    }
}

fn create_key(pitch: u8, velocity: u8) -> MidiMessage {
    MidiMessage::Key { channel: 1, pitch, velocity }
}

fn create_control_change(controller: u8, value: u8) -> MidiMessage {
    MidiMessage::ControlChange { channel: 0, controller, value }
}

#[test]
fn sent_clock_starts_at_the_first_bar_follows_tempo_changes_and_stops_at_the_end() {
    let mut driver = MockDriver::new(ClockMode::Send, false);
    driver.send_command(SequencerCommand::Schedule(
        PlayedBeats(1.0),
        ScheduledAction::SetTempo(60.0),
    ));
    driver.send_command(SequencerCommand::Schedule(PlayedBeats(2.5), ScheduledAction::End));
    driver.start_jam(StartSettings { start_beat: PlayedBeats(-4.0), ..TWELVE_BAR_SETTINGS }, 0..4);
    driver.run_until(6.0);
    assert_eq!(driver.collect_note_ons(), [(2.0, 0), (2.5, 1), (3.5, 2)]);
    assert_eq!(
        driver.sent_messages[96..99],
        [(2.0, MidiMessage::Start), (2.0, MidiMessage::ClockPulse), (2.0, create_key(0, 90))]
    );
    assert_eq!(driver.find_send_times(MidiMessage::ClockPulse)[6 * 24], 3.5);
    assert_eq!(driver.find_send_times(MidiMessage::Stop), [4.0]);
    assert_eq!(driver.find_send_times(create_key(2, 0)), [4.0]);
    assert_eq!(driver.events, [SequencerEvent::Ended(StopReason::Finished)]);
}

#[test]
fn note_scheduled_far_in_the_past_is_dropped() {
    let mut driver = MockDriver::new(ClockMode::Internal, false);
    driver.start_jam(TWELVE_BAR_SETTINGS, 0..0);
    driver.run_until(1.0);
    driver.schedule_key(1.0, 1, 90);
    driver.schedule_key(1.96, 2, 90);
    driver.run_until(2.0);
    assert_eq!(driver.collect_note_ons(), [(1.0, 2)]);
}

#[test]
fn followed_clock_starts_playback_at_the_first_pulse_after_start() {
    let mut driver = MockDriver::new(ClockMode::Follow, false);
    driver.start_jam(TWELVE_BAR_SETTINGS, 0..3);
    driver.queue_clock_pulses(0.0, 100.0, 1);
    driver.queue_input(0.603, MidiMessage::Start);
    driver.queue_clock_pulses(0.607, 100.0, 3);
    driver.run_until(2.4);
    assert_eq!(driver.collect_note_ons(), [(0.607, 0), (1.207, 1), (1.807, 2)]);
}

#[test]
fn clock_stop_or_timeout_ends_the_jam_and_releases_its_notes() {
    for (sends_stop, expected_reason) in
        [(true, StopReason::ClockStopped), (false, StopReason::ClockTimedOut)]
    {
        let mut driver = MockDriver::new(ClockMode::Follow, false);
        driver.start_jam(TWELVE_BAR_SETTINGS, 0..9);
        driver.queue_input(0.0, MidiMessage::Start);
        driver.queue_clock_pulses(0.0, 120.0, 1);
        driver.queue_input(0.5, MidiMessage::ClockPulse);
        if sends_stop {
            driver.queue_input(0.51, MidiMessage::Stop);
        }
        driver.run_until(3.0);
        assert_eq!(driver.collect_note_ons(), [(0.0, 0), (0.5, 1)]);
        assert_eq!(driver.find_send_times(create_key(1, 0)).len(), 1);
        assert_eq!(driver.events, [SequencerEvent::Ended(expected_reason)]);
    }
}

#[test]
fn clock_loop_of_whole_choruses_does_not_interrupt_the_jam() {
    let mut driver = MockDriver::new(ClockMode::Follow, false);
    let chorus_timing =
        ChorusTiming { first_chorus_beat: PlayedBeats::ZERO, chorus_beats: PlayedBeats(2.0) };
    driver.start_jam(StartSettings { chorus_timing, ..TWELVE_BAR_SETTINGS }, 0..4);
    driver.queue_input(0.0, MidiMessage::Start);
    driver.queue_clock_pulses(0.0, 120.0, 2);
    for message in [MidiMessage::Stop, MidiMessage::SongPosition(0), MidiMessage::Continue] {
        driver.queue_input(0.999, message);
    }
    driver.queue_clock_pulses(1.0, 120.0, 2);
    driver.run_until(2.0);
    assert_eq!(driver.collect_note_ons(), [(0.0, 0), (0.5, 1), (1.0, 2), (1.5, 3)]);
    assert_eq!(driver.events, []);
}

#[test]
fn song_position_reports_a_relocation_and_allows_a_restart_there() {
    let mut driver = MockDriver::new(ClockMode::Follow, false);
    driver.start_jam(TWELVE_BAR_SETTINGS, 0..1);
    driver.queue_input(0.1, MidiMessage::SongPosition(4 * 56));
    driver.run_until(0.2);
    assert_eq!(
        driver.events,
        [SequencerEvent::Ended(StopReason::ClockRelocated(PlayedBeats(56.0)))]
    );
    driver.start_jam(StartSettings { start_beat: PlayedBeats(8.0), ..TWELVE_BAR_SETTINGS }, 8..10);
    driver.queue_input(1.0, MidiMessage::Continue);
    driver.queue_clock_pulses(1.001, 120.0, 2);
    driver.run_until(2.0);
    assert_eq!(driver.collect_note_ons(), [(1.001, 8), (1.501, 9)]);
}

#[test]
fn release_keyboard_releases_keys_and_pedal_in_events_and_output() {
    let pedal_down = create_control_change(64, 127);
    let pedal_up = create_control_change(64, 0);
    let mut driver = MockDriver::new(ClockMode::Internal, true);
    driver.start_jam(TWELVE_BAR_SETTINGS, 0..0);
    driver.queue_input(0.25, create_key(60, 80));
    driver.queue_input(0.25, MidiMessage::Key { channel: 9, pitch: 38, velocity: 80 });
    driver.queue_input(0.25, pedal_down);
    driver.run_until(0.5);
    driver.send_command(SequencerCommand::ReleaseKeyboard);
    driver.run_until(1.0);
    let [key_down, key_up] =
        [80, 0].map(|velocity| MidiMessage::Key { channel: 0, pitch: 60, velocity });
    assert_eq!(
        driver.sent_messages,
        [(0.25, key_down), (0.25, pedal_down), (0.5, key_up), (0.5, pedal_up)]
    );
    std::assert_matches!(
        driver.events[..],
        [
            SequencerEvent::Key { beat: PlayedBeats(0.5), pitch: 60, velocity: 80 },
            SequencerEvent::Sustain { is_down: true, .. },
            SequencerEvent::Key { pitch: 60, velocity: 0, .. },
            SequencerEvent::Sustain { is_down: false, .. }
        ]
    );
}

#[test]
fn continuous_pedal_emits_one_switch_event_per_press() {
    let mut driver = MockDriver::new(ClockMode::Internal, false);
    for (controller, value) in
        [(67, 30), (67, 70), (67, 127), (67, 70), (67, 0), (66, 127), (66, 0)]
    {
        driver.queue_input(0.0, create_control_change(controller, value));
    }
    driver.run_until(0.1);
    assert_eq!(driver.events, [SequencerEvent::SwitchPedal; 2]);
}

#[test]
fn looped_back_output_is_not_reported_as_player_input() {
    let mut driver = MockDriver::new(ClockMode::Internal, true);
    driver.start_jam(TWELVE_BAR_SETTINGS, 0..2);
    driver.queue_input(0.25, create_key(60, 80));
    let mut looped_count = 0;
    for cycle in 1..100 {
        driver.run_until(f64::from(cycle) * CYCLE_SECONDS);
        for index in looped_count..driver.sent_messages.len() {
            let (time, message) = driver.sent_messages[index];
            driver.queue_input(time + 2.0 * CYCLE_SECONDS, message);
        }
        looped_count = driver.sent_messages.len();
    }
    assert_eq!(driver.collect_note_ons(), [(0.0, 0), (0.25, 60), (0.5, 1)]);
    assert_eq!(
        driver.events,
        [SequencerEvent::Key { beat: PlayedBeats(0.5), pitch: 60, velocity: 80 }]
    );
}
