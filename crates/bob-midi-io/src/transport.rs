//! The jam's position, from an internal clock or an external MIDI clock.
//!
//! Beats are quarter notes, and times are seconds. A song beat is a position in the external
//! clock's song.

use std::ops::Range;

use bob_music::{ChorusTiming, PlayedBeats, Seconds};

use crate::clock_follower::{ClockFollower, PULSES_PER_QUARTER};
use crate::message::MidiMessage;

/// The jam runs at most this far past the next expected pulse.
const MAX_EXTRAPOLATION_BEATS: PlayedBeats = PlayedBeats(0.25);
/// A shorter stop does not end the jam, because a looping DAW sends Stop and Continue together.
const RESUME_TIMEOUT_SECONDS: Seconds = Seconds(0.1);
/// A waiting jam joins a clock whose position is ahead of its own by an amount in this range.
const JOIN_WINDOW_BEATS: Range<PlayedBeats> = PlayedBeats(-0.3)..PlayedBeats(2.0);
/// A song position pointer counts sixteenth notes.
const PULSES_PER_SIXTEENTH: u64 = 6;

/// The initial position and tempo of a jam. Beats are in quarter notes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StartSettings {
    /// The position at which playback starts.
    pub start_beat: PlayedBeats,
    /// The tempo of the internal clock, in quarter notes per minute.
    pub tempo: f64,
    /// The choruses. The start of the first corresponds to the start of an external clock's song.
    pub chorus_timing: ChorusTiming,
}

/// The reason that a jam stopped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StopReason {
    /// The sequencer received a stop command.
    Requested,
    /// The scheduled end of the music was reached.
    Finished,
    /// The external clock stopped, and did not resume.
    ClockStopped,
    /// The external clock's pulses ceased without a Stop message.
    ClockTimedOut,
    /// The external clock moved to a different position in the form: this many quarter notes into
    /// its song.
    ClockRelocated(PlayedBeats),
}

/// A constant tempo that passes through `beat` at `time`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TempoSegment {
    beat: PlayedBeats,
    time: Seconds,
    tempo: f64,
}

impl TempoSegment {
    pub(crate) fn beat_to_time(self, beat: PlayedBeats) -> Seconds {
        self.time + (beat - self.beat).to_seconds_at(self.tempo)
    }

    pub(crate) fn time_to_beat(self, time: Seconds) -> PlayedBeats {
        self.beat + (time - self.time).to_beats_at(self.tempo)
    }
}

/// The source of the jam's position.
#[derive(Debug, Clone, Copy)]
enum PlaybackState {
    Stopped,
    Internal(TempoSegment),
    /// The jam is waiting, until the time `deadline`, for the external clock to reach `beat`.
    Waiting {
        beat: PlayedBeats,
        deadline: Seconds,
    },
    /// The jam's beat is the song beat plus `beat_offset`.
    Following {
        beat_offset: PlayedBeats,
    },
}

/// The state of the external clock's song.
#[derive(Debug, Clone, Copy, PartialEq)]
enum SongState {
    Stopped,
    /// Start or Continue has been received, and the song plays from the next pulse.
    Starting,
    Playing,
}

/// Maps time to the jam's beats, and tracks the external clock's song.
pub(crate) struct Transport {
    state: PlaybackState,
    settings: StartSettings,
    follower: ClockFollower,
    song_state: SongState,
    /// The index of the external clock's next pulse, from the start of its song.
    next_pulse_index: u64,
}

impl Transport {
    pub(crate) fn new() -> Self {
        let settings = StartSettings {
            start_beat: PlayedBeats::ZERO,
            tempo: 120.0,
            chorus_timing: ChorusTiming {
                first_chorus_beat: PlayedBeats::ZERO,
                chorus_beats: PlayedBeats(4.0),
            },
        };
        Self {
            state: PlaybackState::Stopped,
            settings,
            follower: ClockFollower::new(settings.tempo),
            song_state: SongState::Stopped,
            next_pulse_index: 0,
        }
    }

    pub(crate) fn start_internal_clock(&mut self, settings: StartSettings, time: Seconds) {
        self.settings = settings;
        let segment = TempoSegment { beat: settings.start_beat, time, tempo: settings.tempo };
        self.state = PlaybackState::Internal(segment);
    }

    /// Waits indefinitely for the external clock to reach the start position of `settings`.
    pub(crate) fn wait_for_clock(&mut self, settings: StartSettings) {
        self.settings = settings;
        self.state =
            PlaybackState::Waiting { beat: settings.start_beat, deadline: Seconds::INFINITY };
    }

    pub(crate) fn stop_playback(&mut self) {
        self.state = PlaybackState::Stopped;
    }

    /// Changes the internal clock's tempo from `beat` on. It has no effect in any other state.
    pub(crate) fn set_tempo(&mut self, beat: PlayedBeats, tempo: f64) {
        if let PlaybackState::Internal(segment) = &mut self.state {
            *segment = TempoSegment { beat, time: segment.beat_to_time(beat), tempo };
        }
    }

    pub(crate) fn first_bar_beat(&self) -> PlayedBeats {
        self.settings.chorus_timing.first_chorus_beat
    }

    /// Returns the current mapping between beats and time, or `None` if the jam is not playing.
    pub(crate) fn tempo_segment(&self) -> Option<TempoSegment> {
        match self.state {
            PlaybackState::Internal(segment) => Some(segment),
            PlaybackState::Following { beat_offset } => Some(TempoSegment {
                beat: self.next_song_beat() + beat_offset - PlayedBeats(1.0 / PULSES_PER_QUARTER),
                time: self.follower.last_pulse_time(),
                tempo: self.follower.tempo(),
            }),
            PlaybackState::Stopped | PlaybackState::Waiting { .. } => None,
        }
    }

    /// Returns the last beat that may be played before another pulse arrives.
    pub(crate) fn max_playable_beat(&self) -> PlayedBeats {
        match self.state {
            PlaybackState::Following { beat_offset } => {
                self.next_song_beat() + beat_offset + MAX_EXTRAPOLATION_BEATS
            }
            _ => PlayedBeats::INFINITY,
        }
    }

    /// Returns the external clock's tempo, or `None` until enough pulses have arrived.
    pub(crate) fn clock_tempo(&self) -> Option<f64> {
        self.follower.has_stable_tempo().then_some(self.follower.tempo())
    }

    /// Processes a message from the external clock. Returns a reason if the jam must stop.
    pub(crate) fn handle_clock_message(
        &mut self,
        time: Seconds,
        message: MidiMessage,
    ) -> Option<StopReason> {
        match message {
            MidiMessage::ClockPulse => return self.handle_pulse(time),
            MidiMessage::Start => {
                self.suspend_following(time);
                self.song_state = SongState::Starting;
                self.next_pulse_index = 0;
            }
            MidiMessage::Continue if self.song_state == SongState::Stopped => {
                self.song_state = SongState::Starting;
            }
            MidiMessage::Stop => {
                self.suspend_following(time);
                self.song_state = SongState::Stopped;
            }
            MidiMessage::SongPosition(sixteenths) => {
                self.suspend_following(time);
                self.next_pulse_index = PULSES_PER_SIXTEENTH * u64::from(sixteenths);
                // Reporting a relocation now, not at the next pulse, leaves time to plan the first
                // note.
                if let PlaybackState::Waiting { beat, .. } = self.state {
                    return self.align_with_song(beat, false).err();
                }
            }
            _ => {}
        }
        None
    }

    /// Returns a reason to stop if the external clock has timed out by `time`.
    pub(crate) fn check_clock_timeout(&mut self, time: Seconds) -> Option<StopReason> {
        if self.song_state == SongState::Playing && time > self.follower.timeout_time() {
            self.song_state = SongState::Stopped;
        }
        match self.state {
            PlaybackState::Following { .. } if self.song_state == SongState::Stopped => {
                Some(StopReason::ClockTimedOut)
            }
            PlaybackState::Waiting { deadline, .. } if time > deadline => {
                Some(StopReason::ClockStopped)
            }
            _ => None,
        }
    }

    /// Advances the song by one pulse, and starts a waiting jam. Returns a reason if it cannot
    /// start.
    fn handle_pulse(&mut self, time: Seconds) -> Option<StopReason> {
        match self.song_state {
            SongState::Starting => self.follower.record_first_pulse(time),
            _ => self.follower.record_pulse(time),
        }
        if self.song_state == SongState::Stopped {
            return None;
        }
        let mut stop_reason = None;
        if let PlaybackState::Waiting { beat, .. } = self.state {
            match self.align_with_song(beat, self.song_state == SongState::Playing) {
                Ok(beat_offset) => self.state = PlaybackState::Following { beat_offset },
                Err(reason) => stop_reason = Some(reason),
            }
        }
        self.song_state = SongState::Playing;
        self.next_pulse_index += 1;
        stop_reason
    }

    /// Makes a following jam wait at its current position, for up to [`RESUME_TIMEOUT_SECONDS`].
    fn suspend_following(&mut self, time: Seconds) {
        if let PlaybackState::Following { beat_offset } = self.state {
            let beat = self.next_song_beat() + beat_offset;
            self.state = PlaybackState::Waiting { beat, deadline: time + RESUME_TIMEOUT_SECONDS };
        }
    }

    /// Returns the beat offset, in whole choruses from the first bar, that brings the song's next
    /// pulse closest to `waiting_beat`. Fails if the result is outside [`JOIN_WINDOW_BEATS`].
    ///
    /// If `is_song_running`, any distance ahead is accepted, or the jam might never catch up.
    fn align_with_song(
        &self,
        waiting_beat: PlayedBeats,
        is_song_running: bool,
    ) -> Result<PlayedBeats, StopReason> {
        let song_beat = self.next_song_beat();
        let beat_offset = self.settings.chorus_timing.find_song_origin(waiting_beat, song_beat);
        let lead_beats = song_beat + beat_offset - waiting_beat;
        if JOIN_WINDOW_BEATS.contains(&lead_beats)
            || (is_song_running && lead_beats > PlayedBeats::ZERO)
        {
            Ok(beat_offset)
        } else {
            Err(StopReason::ClockRelocated(song_beat))
        }
    }

    /// Returns the song beat of the external clock's next pulse.
    fn next_song_beat(&self) -> PlayedBeats {
        PlayedBeats(self.next_pulse_index as f64 / PULSES_PER_QUARTER)
    }
}
