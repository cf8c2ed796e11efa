//! A jam that is clocked by a MIDI sequencer, and schedules notes instead of rendering audio.

use bob_jam::{JamEvent, MIN_TRAINING_BARS, Turn};
use bob_music::{KeyEvent, PlayedBeats, PlayedNote, Seconds, TEMPO_RANGE_BPM};
use bob_storage::DataDirectory;

use super::live_jam::{JamContext, LiveJam};
use super::persistence::Persistence;
use crate::client::ClientOutput;
use crate::config::SessionConfig;
use crate::error::Result;
use crate::midi::{MidiOutput, TurnAnnouncement};

/// The jam adopts an external clock's tempo when the relative difference exceeds this.
const TEMPO_TOLERANCE: f64 = 0.005;

/// One jam on MIDI ports, from its count-in to its take.
pub(crate) struct MidiJam {
    pub live: LiveJam,
    pub outputs: Vec<ClientOutput>,
    /// The velocity factor of each role.
    levels: [f32; 5],
    start_beat: PlayedBeats,
    /// The sequencer's position, or `None` until its clock has started.
    position_beat: Option<PlayedBeats>,
    /// The tempo at which the sequencer will run after all scheduled changes.
    tempo_bpm: f64,
    last_scheduled_beat: PlayedBeats,
    /// The index of the latest bar to start.
    current_bar: Option<usize>,
    announced_turn: Option<Turn>,
}

impl MidiJam {
    /// Creates a jam on the configured tune, and queues its first notes and [`MidiOutput::Start`].
    ///
    /// The jam starts at `song_position` modulo the length of a chorus, or with a count-in if that
    /// is `None`.
    pub fn new(
        config: &SessionConfig,
        directory: &DataDirectory,
        song_position: Option<PlayedBeats>,
        context: JamContext,
    ) -> Result<Self> {
        let live =
            LiveJam::new(config, directory, config.initial_tune(), &config.practice, context)?;
        let chorus_timing = live.jam.form().compute_chorus_timing();
        let start_beat = match song_position {
            Some(position) => chorus_timing.map_to_first_chorus(position),
            None => live.find_count_in_start(),
        };
        let tempo_bpm = live.jam.tempo_map().find_tempo_at(PlayedBeats::ZERO);
        let mut jam = Self {
            live,
            outputs: Vec::new(),
            levels: config.synth_settings.levels,
            start_beat,
            position_beat: None,
            tempo_bpm,
            last_scheduled_beat: start_beat,
            current_bar: None,
            announced_turn: None,
        };
        jam.schedule_events(start_beat);
        jam.queue_output(MidiOutput::Start { start_beat, tempo_bpm, chorus_timing });
        Ok(jam)
    }

    pub fn handle_key_event(&mut self, event: KeyEvent, latency_seconds: Seconds) {
        let time = self.compensate_latency(event.time, latency_seconds);
        self.live.handle_key_event(KeyEvent { time, ..event });
    }

    pub fn handle_pedal_event(
        &mut self,
        beat: PlayedBeats,
        is_down: bool,
        latency_seconds: Seconds,
    ) {
        self.live.handle_pedal_event(self.compensate_latency(beat, latency_seconds), is_down);
    }

    /// Records the sequencer's position, and follows the tempo of an external clock.
    pub fn set_position(&mut self, beat: PlayedBeats, clock_tempo_bpm: Option<f64>) {
        self.position_beat = Some(beat);
        let Some(tempo_bpm) = clock_tempo_bpm else { return };
        let tempo_bpm = tempo_bpm.clamp(*TEMPO_RANGE_BPM.start(), *TEMPO_RANGE_BPM.end());
        if (tempo_bpm / self.tempo_bpm - 1.0).abs() > TEMPO_TOLERANCE {
            self.live.jam.set_tempo(tempo_bpm);
            self.tempo_bpm = tempo_bpm;
        }
    }

    /// Schedules the events that are due at the last reported position, if there is one.
    pub fn advance_to_position(&mut self) {
        if let Some(beat) = self.position_beat {
            self.schedule_events(beat);
            self.announce_new_turn();
        }
    }

    /// Ends the jam with its take extended to the last reported position.
    pub fn stop_recording(mut self) -> Option<Persistence> {
        if let Some(beat) = self.position_beat {
            // `start_beat` is in the past, so this generates no more music.
            self.live.advance_to(self.start_beat, beat);
        }
        self.live.stop_recording()
    }

    /// Returns the beat that was audible when an event that arrived at `beat` was played.
    fn compensate_latency(&self, beat: PlayedBeats, latency_seconds: Seconds) -> PlayedBeats {
        beat - latency_seconds.to_beats_at(self.tempo_bpm)
    }

    fn schedule_events(&mut self, clock_beat: PlayedBeats) {
        let events = self.live.advance_to(clock_beat, clock_beat);
        let last_tempo_change = self.live.jam.tempo_map().iter_changes().last();
        if let Some((beat, tempo_bpm)) = last_tempo_change
            && tempo_bpm != self.tempo_bpm
        {
            self.queue_output(MidiOutput::Tempo { beat, tempo_bpm });
            self.tempo_bpm = tempo_bpm;
        }
        for event in events {
            match event {
                JamEvent::Key(role, key)
                    if key.time > self.start_beat - PlayedNote::ANTICIPATION_BEATS =>
                {
                    let scaled_velocity = f32::from(key.velocity) * self.levels[role as usize];
                    let event =
                        KeyEvent { velocity: scaled_velocity.ceil().min(127.0) as u8, ..key };
                    self.queue_output(MidiOutput::Key { role, event });
                    self.last_scheduled_beat = self.last_scheduled_beat.max(key.time);
                }
                JamEvent::BarStarting(bar_index) | JamEvent::TurnChanged(bar_index) => {
                    self.current_bar = Some(bar_index);
                }
                JamEvent::End(beat) => {
                    self.queue_output(MidiOutput::End { beat: beat.max(self.last_scheduled_beat) });
                }
                JamEvent::WarmUpExtended => {
                    let required_bars = MIN_TRAINING_BARS;
                    self.queue_output(MidiOutput::WarmUpExtended { required_bars });
                }
                _ => {}
            }
        }
    }

    /// Queues an announcement if the current bar's turn differs from the one last announced.
    fn announce_new_turn(&mut self) {
        let Some(bar_index) = self.current_bar else { return };
        let jam = &self.live.jam;
        let turn = jam.find_turn(bar_index);
        if self.announced_turn.replace(turn) == Some(turn) {
            return;
        }
        let bar_count = jam.find_turn_bars(bar_index).end - bar_index;
        let announcement = match turn {
            Turn::WarmUp if bar_index < jam.form().pickup_bar_count() => TurnAnnouncement::Pickup,
            Turn::WarmUp => TurnAnnouncement::WarmUp { bar_count },
            Turn::Player if jam.is_free_trading() => TurnAnnouncement::Player { bar_count: None },
            Turn::Player => TurnAnnouncement::Player { bar_count: Some(bar_count) },
            Turn::Bob => TurnAnnouncement::Bob { bar_count },
        };
        self.queue_output(MidiOutput::TurnStarting(announcement));
    }

    fn queue_output(&mut self, output: MidiOutput) {
        self.outputs.push(ClientOutput::Midi(output));
    }
}
