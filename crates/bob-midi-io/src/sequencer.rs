//! The real-time sequencer. After construction, it neither allocates nor locks.
//!
//! The driver supplies the time, in seconds on its own clock. The sequencer's time never decreases.

use std::collections::VecDeque;

use bob_music::{PlayedBeats, Seconds};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::active_notes::ActiveNotes;
use crate::clock_follower::PULSES_PER_QUARTER;
use crate::config::{ClockMode, LocalPort, PortConfig};
use crate::keyboard::{KeyboardInput, KeyboardState, PEDAL_DOWN_THRESHOLD};
use crate::loopback::LoopbackFilter;
use crate::message::{MidiMessage, StreamDecoder};
use crate::protocol::{ScheduledAction, SequencerCommand, SequencerEvent, SequencerHandle};
use crate::transport::{StartSettings, StopReason, Transport};

/// The capacity of each queue. One beat of the band is a few dozen messages.
const QUEUE_CAPACITY: usize = 4096;
/// The minimum time between position events.
const POSITION_INTERVAL_SECONDS: Seconds = Seconds(0.005);
/// A note that would start later than this is dropped.
const MAX_LATENESS_SECONDS: Seconds = Seconds(0.06);

/// Receives each outgoing message, with its port and its time in seconds.
pub trait MessageSink: FnMut(LocalPort, Seconds, MidiMessage) {}
impl<F: FnMut(LocalPort, Seconds, MidiMessage)> MessageSink for F {}

/// Sends scheduled messages on time, timestamps the player's input, and sends or follows a MIDI
/// clock.
///
/// All of its methods except [`Self::new`] are safe to call on a real-time thread.
pub struct Sequencer {
    commands: Consumer<SequencerCommand>,
    events: Producer<SequencerEvent>,
    clock_mode: ClockMode,
    clock_port: LocalPort,
    is_thru_enabled: bool,
    input_decoder: StreamDecoder,
    /// The decoder for a separate clock input.
    clock_decoder: StreamDecoder,
    keyboard: KeyboardState,
    transport: Transport,
    /// The pending actions with their beats, in order of beat.
    schedule: VecDeque<(PlayedBeats, ScheduledAction)>,
    /// The jam's notes that are sounding on the output.
    active_notes: ActiveNotes,
    loopback_filter: LoopbackFilter,
    /// While a clock is being sent, the index of its next pulse. Pulse 0 starts the first bar.
    next_pulse_index: Option<i64>,
    now: Seconds,
    last_position_time: Seconds,
}

impl Sequencer {
    /// Creates a stopped sequencer, and the handle that controls it from another thread.
    pub fn new(config: &PortConfig) -> (Self, SequencerHandle) {
        let (command_producer, command_consumer) = RingBuffer::new(QUEUE_CAPACITY);
        let (event_producer, event_consumer) = RingBuffer::new(QUEUE_CAPACITY);
        let sequencer = Self {
            commands: command_consumer,
            events: event_producer,
            clock_mode: config.clock_mode,
            clock_port: config.clock_port(),
            is_thru_enabled: config.thru,
            input_decoder: StreamDecoder::default(),
            clock_decoder: StreamDecoder::default(),
            keyboard: KeyboardState::default(),
            transport: Transport::new(),
            schedule: VecDeque::with_capacity(QUEUE_CAPACITY),
            active_notes: ActiveNotes::default(),
            loopback_filter: LoopbackFilter::new(),
            next_pulse_index: None,
            now: Seconds::ZERO,
            last_position_time: Seconds::ZERO,
        };
        (sequencer, SequencerHandle { commands: command_producer, events: event_consumer })
    }

    /// Advances to `time`, and processes every queued command. Call it at the start of each cycle.
    pub fn process_commands(&mut self, time: Seconds, sink: &mut impl MessageSink) {
        self.now = self.now.max(time);
        while let Ok(command) = self.commands.pop() {
            match command {
                SequencerCommand::Schedule(beat, action) => self.schedule_action(beat, action),
                SequencerCommand::SendNow(message) => self.send_message(message, sink),
                SequencerCommand::Start(settings) => self.start_playback(settings),
                SequencerCommand::Stop => self.stop_playback(StopReason::Requested, sink),
                SequencerCommand::ReleaseKeyboard => self.release_keyboard(sink),
                SequencerCommand::Flush => self.emit_event(SequencerEvent::Flushed),
            }
        }
    }

    /// Plays everything that is due before `time`, then processes the `bytes` that arrived at
    /// `port` then.
    pub fn process_input(
        &mut self,
        port: LocalPort,
        time: Seconds,
        bytes: &[u8],
        sink: &mut impl MessageSink,
    ) {
        self.play_until(time, sink);
        let is_keyboard = port == LocalPort::In;
        for &byte in bytes {
            let decoder =
                if is_keyboard { &mut self.input_decoder } else { &mut self.clock_decoder };
            let Some(message) = decoder.decode_byte(byte) else { continue };
            if is_keyboard && !self.loopback_filter.consume_match(self.now, message) {
                self.handle_keyboard_message(message, sink);
            }
            if port == self.clock_port
                && let Some(reason) = self.transport.handle_clock_message(self.now, message)
            {
                self.stop_playback(reason, sink);
            }
        }
    }

    /// Sends the actions and clock pulses that are due before `time`, in order.
    pub fn play_until(&mut self, time: Seconds, sink: &mut impl MessageSink) {
        while let Some(segment) = self.transport.tempo_segment() {
            let pulse_beat = self.next_pulse_index.map(|index| {
                self.transport.first_bar_beat() + PlayedBeats(index as f64 / PULSES_PER_QUARTER)
            });
            let action_beat =
                self.schedule.front().map_or(PlayedBeats::INFINITY, |&(beat, _)| beat);
            let beat = pulse_beat.map_or(action_beat, |pulse_beat| pulse_beat.min(action_beat));
            let due_time = segment.beat_to_time(beat);
            if due_time >= time || beat > self.transport.max_playable_beat() {
                break;
            }
            self.now = self.now.max(due_time);
            if pulse_beat == Some(beat) {
                self.send_clock_pulse(sink);
            } else if let Some((_, action)) = self.schedule.pop_front() {
                self.perform_action(beat, action, self.now - due_time > MAX_LATENESS_SECONDS, sink);
            }
        }
        self.now = self.now.max(time);
        if let Some(reason) = self.transport.check_clock_timeout(self.now) {
            self.stop_playback(reason, sink);
        }
        // Positions use at most half of the queue, so keys are not lost however long it goes
        // unread.
        if self.now >= self.last_position_time + POSITION_INTERVAL_SECONDS
            && self.events.slots() > QUEUE_CAPACITY / 2
            && let Some(beat) = self.compute_current_beat()
        {
            self.last_position_time = self.now;
            self.emit_event(SequencerEvent::Position {
                beat,
                clock_tempo: self.transport.clock_tempo(),
            });
        }
    }

    /// Inserts `action` after any others at `beat`. It is dropped if the schedule would have to
    /// grow.
    fn schedule_action(&mut self, beat: PlayedBeats, action: ScheduledAction) {
        if self.schedule.len() < QUEUE_CAPACITY {
            let index = self.schedule.partition_point(|&(other_beat, _)| other_beat <= beat);
            self.schedule.insert(index, (beat, action));
        }
    }

    fn start_playback(&mut self, settings: StartSettings) {
        if self.clock_mode == ClockMode::Follow {
            self.transport.wait_for_clock(settings);
            return;
        }
        self.transport.start_internal_clock(settings, self.now);
        // Pulses during the count-in give the receiver the tempo before the Start message.
        let start_offset = settings.start_beat - settings.chorus_timing.first_chorus_beat;
        let first_pulse_index = (start_offset.to_f64() * PULSES_PER_QUARTER).ceil() as i64;
        self.next_pulse_index = (self.clock_mode == ClockMode::Send).then_some(first_pulse_index);
    }

    fn stop_playback(&mut self, reason: StopReason, sink: &mut impl MessageSink) {
        let has_sent_start = self.next_pulse_index.take().is_some_and(|index| index > 0);
        if has_sent_start {
            sink(self.clock_port, self.now, MidiMessage::Stop);
        }
        for release in self.active_notes.into_release_messages() {
            self.send_message(release, sink);
        }
        self.transport.stop_playback();
        self.schedule.clear();
        self.emit_event(SequencerEvent::Ended(reason));
    }

    fn perform_action(
        &mut self,
        beat: PlayedBeats,
        action: ScheduledAction,
        is_too_late: bool,
        sink: &mut impl MessageSink,
    ) {
        match action {
            ScheduledAction::Send(MidiMessage::Key { velocity: 1.., .. }) if is_too_late => {}
            ScheduledAction::Send(message) => self.send_message(message, sink),
            ScheduledAction::SetTempo(tempo) => self.transport.set_tempo(beat, tempo),
            ScheduledAction::End => self.stop_playback(StopReason::Finished, sink),
        }
    }

    fn send_clock_pulse(&mut self, sink: &mut impl MessageSink) {
        if self.next_pulse_index == Some(0) {
            sink(self.clock_port, self.now, MidiMessage::Start);
        }
        sink(self.clock_port, self.now, MidiMessage::ClockPulse);
        self.next_pulse_index = self.next_pulse_index.map(|index| index + 1);
    }

    /// Sends one of the jam's messages to the output.
    fn send_message(&mut self, message: MidiMessage, sink: &mut impl MessageSink) {
        self.active_notes.forward_message(message, |message| {
            self.loopback_filter.record_sent(self.now, message);
            sink(LocalPort::Out, self.now, message);
        });
    }

    fn handle_keyboard_message(&mut self, message: MidiMessage, sink: &mut impl MessageSink) {
        match self.keyboard.interpret_message(message) {
            Some(KeyboardInput::Performance(message)) => self.forward_player_message(message, sink),
            Some(KeyboardInput::SwitchPedal) => self.emit_event(SequencerEvent::SwitchPedal),
            Some(KeyboardInput::ReleaseAll) => self.release_keyboard(sink),
            None => {}
        }
    }

    fn release_keyboard(&mut self, sink: &mut impl MessageSink) {
        for release in self.keyboard.active_notes.into_release_messages() {
            self.forward_player_message(release, sink);
        }
        self.keyboard = KeyboardState::default();
    }

    /// Sends a key or sustain message to the output if thru is enabled, and reports it if a jam is
    /// playing.
    fn forward_player_message(&mut self, message: MidiMessage, sink: &mut impl MessageSink) {
        self.keyboard.active_notes.forward_message(message, |message| {
            if self.is_thru_enabled {
                self.loopback_filter.record_sent(self.now, message);
                sink(LocalPort::Out, self.now, message);
            }
        });
        let Some(beat) = self.compute_current_beat() else { return };
        match message {
            MidiMessage::Key { pitch, velocity, .. } => {
                self.emit_event(SequencerEvent::Key { beat, pitch, velocity });
            }
            MidiMessage::ControlChange { value, .. } => {
                self.emit_event(SequencerEvent::Sustain {
                    beat,
                    is_down: value >= PEDAL_DOWN_THRESHOLD,
                });
            }
            _ => {}
        }
    }

    /// Returns the jam's position, or `None` if it is not playing.
    fn compute_current_beat(&self) -> Option<PlayedBeats> {
        let beat = self.transport.tempo_segment()?.time_to_beat(self.now);
        Some(beat.min(self.transport.max_playable_beat()))
    }

    fn emit_event(&mut self, event: SequencerEvent) {
        // The queue is full only if nothing is reading it, so the event can be dropped.
        let _ = self.events.push(event);
    }
}
