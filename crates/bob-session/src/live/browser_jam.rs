//! A jam that is clocked by a page's audio, and streams synthesised audio and notation to it.

use bob_engrave::Transposition;
use bob_jam::{JamEvent, JazzControls, MIN_TRAINING_BARS, Turn};
use bob_modes::{View, describe_mode};
use bob_music::{Beats, KeyEvent, PlayedBeats, Seconds, TempoMap};
use bob_storage::DataDirectory;

use super::live_jam::{JamContext, LiveJam};
use crate::config::SessionConfig;
use crate::error::{Result, SessionError};
use crate::notation::LiveNotation;
use crate::protocol::{
    AnswerControls, BarAnalysis, ItemKind, JamOptions, MicrophoneBlock, NoticeCode, NoticeInfo,
    ServerMessage,
};
use crate::stream::{LEAD_IN_SECONDS, MicrophoneTracker, OutputStream, RELEASE_TAIL_SECONDS};
use crate::tunes::TuneLibrary;
use crate::views::{build_chart_view, summarise_player};

/// One jam with a page. A `time` is in seconds from the first frame of the audio.
pub(crate) struct BrowserJam {
    pub live: LiveJam,
    pub stream: OutputStream,
    notation: LiveNotation,
    transposition: Transposition,
    /// Converts between the jam's beats and the audio's seconds.
    tempo_map: TempoMap,
    /// If there is one, key and pedal events are ignored.
    microphone: Option<MicrophoneTracker>,
}

impl BrowserJam {
    /// Creates a jam, and queues its opening messages and first audio. It reads the player file and
    /// loads the sound bank, so only a job may call it.
    pub fn new(
        config: &SessionConfig,
        tunes: &TuneLibrary,
        directory: &DataDirectory,
        options: &JamOptions,
        context: JamContext,
    ) -> Result<Self> {
        let mut microphone_latency = options.microphone_latency;
        let live = if let Some(index) = options.example_index {
            microphone_latency = None;
            let example = config.built_in_tunes.examples().get(index);
            let example =
                example.ok_or_else(|| SessionError::not_found(ItemKind::Example, index))?;
            LiveJam::from_example(config, example, &options.practice, context.seed)?
        } else {
            let tune = tunes.find_tune(&options.tune_id)?;
            LiveJam::new(config, directory, &tune.form, &options.practice, context)?
        };
        let feel = live.jam.form().feel();
        let stream =
            OutputStream::new(options.sample_rate, &config.synth_settings, feel, &options.mix)?;
        let tempo_map = live.jam.tempo_map().clone();
        let first_bar_time =
            LEAD_IN_SECONDS - tempo_map.beats_to_seconds(live.find_count_in_start());
        let mut jam = Self {
            live,
            stream,
            notation: LiveNotation::new(options.notation),
            transposition: options.notation.transposition,
            tempo_map: tempo_map.with_start_seconds(first_bar_time),
            microphone: microphone_latency
                .map(|latency| MicrophoneTracker::new(options.sample_rate, Seconds(latency))),
        };
        let player = jam.live.jam.player_model().map(summarise_player);
        jam.stream.queue_message(ServerMessage::JamStarted { player });
        jam.queue_count_in();
        jam.set_controls(options.controls);
        jam.queue_chorus(0, Seconds::ZERO);
        jam.advance_clock(Seconds::ZERO, Seconds::ZERO);
        Ok(jam)
    }

    pub fn handle_key_event(&mut self, time: Seconds, pitch: u8, velocity: u8) {
        if self.microphone.is_none() {
            let time = self.convert_client_time(time);
            self.live.handle_key_event(KeyEvent { time, pitch, velocity });
        }
    }

    pub fn handle_pedal_event(&mut self, time: Seconds, is_down: bool) {
        if self.microphone.is_none() {
            self.live.handle_pedal_event(self.convert_client_time(time), is_down);
        }
    }

    /// Tracks the notes in `block`. A block whose time is negative or in the future is ignored.
    pub fn handle_microphone_block(&mut self, block: &MicrophoneBlock) {
        if (Seconds::ZERO..self.stream.max_client_time()).contains(&block.time)
            && let Some(microphone) = &mut self.microphone
            && let Some(update) = microphone.process_block(block)
        {
            let notes = update.notes.iter().map(|note| note.to_played_note(&self.tempo_map));
            self.live.replace_notes(self.tempo_map.seconds_to_beats(update.from_time), notes);
            self.stream.queue_message(update.to_message());
        }
    }

    /// Applies `controls` to BoB's following answers, after clamping them to their ranges.
    pub fn set_controls(&mut self, controls: AnswerControls) {
        let jam = &mut self.live.jam;
        let is_valid_range = |[lowest, highest]: &[u8; 2]| lowest <= highest && *highest < 128;
        jam.set_controls(JazzControls {
            echo: controls.echo.clamp(-1.0, 1.0),
            outside: controls.outside.clamp(-1.0, 1.0),
            busy: controls.busy.clamp(-1.0, 1.0),
            pitch_range: controls.pitch_range.filter(is_valid_range),
            ..jam.engine().jazz_controls().unwrap_or_default()
        });
    }

    /// Queues the audio up to the lookahead past `rendered_time`, and then the notation up to
    /// `heard_time`.
    pub fn advance_clock(&mut self, rendered_time: Seconds, heard_time: Seconds) {
        self.stream.set_clock(rendered_time);
        let clock_time = self.stream.clock_time();
        let clock_beat = self.tempo_map.seconds_to_beats(clock_time);
        let heard_beat = self.tempo_map.seconds_to_beats(heard_time.min(clock_time));
        let events = self.live.advance_to(clock_beat, heard_beat);
        // A ramp may have added a tempo change.
        let first_bar_time = self.tempo_map.beats_to_seconds(PlayedBeats::ZERO);
        self.tempo_map = self.live.jam.tempo_map().clone().with_start_seconds(first_bar_time);
        for event in events {
            self.handle_jam_event(event);
        }
        self.stream.render_audio(|frames| {
            if let Some(microphone) = &mut self.microphone {
                microphone.push_reference_audio(frames);
            }
        });
        for (slot, row) in self.notation.engrave_changed_rows(&self.live.jam, heard_beat) {
            self.stream.queue_message(ServerMessage::Notation { slot, row });
        }
    }

    /// Converts the `time` of a page's event to a beat, clamping a time that is in the future.
    fn convert_client_time(&self, time: Seconds) -> PlayedBeats {
        self.tempo_map.seconds_to_beats(time.min(self.stream.max_client_time()))
    }

    fn handle_jam_event(&mut self, event: JamEvent) {
        match event {
            JamEvent::Key(role, key) => {
                self.stream.schedule_key_event(
                    self.tempo_map.beats_to_seconds(key.time),
                    role,
                    key,
                );
            }
            JamEvent::BarStarting(bar_index) | JamEvent::TurnChanged(bar_index) => {
                self.queue_bar(bar_index);
            }
            JamEvent::BarTranscribed(bar_index) => {
                let bar_number = self.live.jam.form().compute_bar_number(bar_index);
                let analysis = self.analyse_bar(bar_index);
                self.stream.queue_message(ServerMessage::BarAnalysed { bar_number, analysis });
            }
            JamEvent::WarmUpExtended => {
                let notice = NoticeInfo {
                    code: NoticeCode::WarmUpExtended { required_bars: MIN_TRAINING_BARS },
                    message: format!(
                        "BoB needs {MIN_TRAINING_BARS} bars with two or more notes each to learn \
                         from, so the warm-up goes round again."
                    ),
                };
                self.stream.queue_message(ServerMessage::Notice { notice });
            }
            JamEvent::End(beat) => {
                let time = self.tempo_map.beats_to_seconds(beat) + RELEASE_TAIL_SECONDS;
                self.stream.queue_message(ServerMessage::Ending { time: time.to_f64() });
            }
            // `LiveJam` consumes this event.
            JamEvent::TrainingRequested(_) => {}
        }
    }

    fn queue_count_in(&mut self) {
        for bar in self.live.jam.iter_count_in_bars() {
            for (beat_number, pulse) in (1..).zip(bar.iter_pulses()) {
                if pulse < Beats::ZERO {
                    let time = self.tempo_map.beats_to_seconds(pulse.to_played());
                    self.stream
                        .queue_message(ServerMessage::CountIn { time: time.to_f64(), beat_number });
                }
            }
        }
    }

    /// Queues the chart of the chorus that contains `bar_index`. Each chorus is sent separately,
    /// because its key and tempo may change.
    fn queue_chorus(&mut self, bar_index: usize, time: Seconds) {
        let form = self.live.jam.form();
        let tempo = self.tempo_map.find_tempo_at(form.resolve_bar(bar_index).start.to_played());
        let chart = Box::new(build_chart_view(form, bar_index, tempo, self.transposition));
        self.stream.queue_message(ServerMessage::Chorus { time: time.to_f64(), chart });
    }

    /// Queues the position and the turn of the bar at `bar_index`, preceded by the chart if the bar
    /// starts a later chorus.
    fn queue_bar(&mut self, bar_index: usize) {
        let jam = &self.live.jam;
        let form = jam.form();
        let layout = form.chorus_layout();
        let turn_bars = jam.find_turn_bars(bar_index.max(layout.pickup_bar_count()));
        let chorus_bars = form.find_chorus_bars(bar_index);
        let bar = form.resolve_bar(bar_index);
        let beats = [bar.start.to_played(), bar.end().to_played()];
        let [time, end_time] = beats.map(|beat| self.tempo_map.beats_to_seconds(beat));
        let is_open_ended = jam.is_free_trading() && jam.find_turn(bar_index) == Turn::Player;
        let is_last_turn = jam.total_bar_count() == Some(turn_bars.end);
        let bar_message = ServerMessage::Bar {
            time: time.to_f64(),
            index_in_chorus: bar_index.checked_sub(chorus_bars.start),
            bar_number: form.compute_bar_number(bar_index),
            chorus_number: layout.find_chorus_index(bar_index) + 1,
            turn: jam.find_turn(bar_index.max(chorus_bars.start)).into(),
            remaining_bars: (is_last_turn || !is_open_ended).then_some(turn_bars.end - bar_index),
            next_turn: (!is_last_turn).then(|| jam.find_turn(turn_bars.end).into()),
            chorus_turns: chorus_bars.clone().map(|index| jam.find_turn(index).into()).collect(),
        };
        if layout.is_repeat_start(bar_index) {
            self.queue_chorus(bar_index, time);
        }
        self.stream.queue_position(time..end_time, beats);
        self.stream.queue_message(bar_message);
    }

    /// Classifies the musician's bar at `bar_index`. Returns `None` if there is no player model, or
    /// if the bar has too few notes.
    fn analyse_bar(&self, bar_index: usize) -> Option<BarAnalysis> {
        let modes = self.live.jam.playing_modes()?;
        let (_, observed_bar) = self.live.jam.transcribe_bar(bar_index);
        if !observed_bar.is_informative() {
            return None;
        }
        let perception = modes.perceive_bar(&observed_bar);
        let mode_names = View::ALL.map(|view| {
            let mode = &modes.mixture(view).modes()[perception.mode_indices[view as usize]];
            describe_mode(view, &mode.probabilities)
        });
        Some(BarAnalysis { mode_names, surprise_bits: perception.surprise_bits })
    }
}
