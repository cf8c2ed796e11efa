//! Checks that the sequencer does not allocate.
//!
//! The count covers the whole process, so this runs without the test harness, whose thread
//! allocates.

use std::alloc::System;

use bob_midi_io::{
    ClockMode, LocalPort, MidiMessage, PortConfig, ScheduledAction, Sequencer, SequencerCommand,
    StartSettings,
};
use bob_music::{ChorusTiming, PlayedBeats, Seconds};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const START_BYTES: [u8; 1] = [0xFA];
const PULSE_AND_NOTE_ON_BYTES: [u8; 4] = [0xF8, 0x90, 60, 80];

fn main() {
    for clock_mode in [ClockMode::Send, ClockMode::Follow] {
        assert_no_allocation_when_queues_overflow(clock_mode);
    }
}

fn assert_no_allocation_when_queues_overflow(clock_mode: ClockMode) {
    let config = PortConfig { clock_mode, thru: true, ..PortConfig::default() };
    let (mut sequencer, mut handle) = Sequencer::new(&config);
    let region = Region::new(ALLOCATOR);
    let mut key_count = 0;
    let mut sink = |_, _, message| {
        key_count += usize::from(matches!(message, MidiMessage::Key { channel: 2, .. }));
    };
    let settings = StartSettings {
        start_beat: PlayedBeats::ZERO,
        tempo: 120.0,
        chorus_timing: ChorusTiming {
            first_chorus_beat: PlayedBeats::ZERO,
            chorus_beats: PlayedBeats(48.0),
        },
    };
    handle.send_command(SequencerCommand::Start(settings));
    sequencer.process_input(LocalPort::In, Seconds::ZERO, &START_BYTES, &mut sink);
    let action = ScheduledAction::Send(MidiMessage::Key { channel: 2, pitch: 40, velocity: 90 });
    for pulse_index in 0..5000 {
        let time = f64::from(pulse_index) / 48.0;
        let beat = f64::from(pulse_index) / 24.0;
        // The distant actions are never due, so they fill the schedule. No event is ever polled.
        for lead_beats in [1.0, 900.0] {
            handle.send_command(SequencerCommand::Schedule(PlayedBeats(beat + lead_beats), action));
        }
        sequencer.process_commands(Seconds(time), &mut sink);
        sequencer.process_input(LocalPort::In, Seconds(time), &PULSE_AND_NOTE_ON_BYTES, &mut sink);
    }
    handle.send_command(SequencerCommand::Stop);
    sequencer.process_commands(Seconds(200.0), &mut sink);
    let statistics = region.change();
    assert_eq!(statistics.allocations, 0);
    assert_eq!(statistics.reallocations, 0);
    assert!(key_count > 4000);
}
