//! A jam that records its take and trains on its warm-up. Beats are quarter notes.

use std::sync::Arc;

use bob_jam::{Form, Jam, JamEvent, JamSettings, PlayerModel, TrainingOptions, TrainingSolo};
use bob_music::{KeyEvent, PlayedBeats, PlayedNote, Seconds, TempoMap};
use bob_storage::{DataDirectory, TakeMetadata, load_player_if_present};
use jiff::civil::DateTime;

use super::persistence::Persistence;
use super::take_file::TakeFile;
use crate::config::SessionConfig;
use crate::error::Result;
use crate::practice::DEFAULT_TURN_BARS;
use crate::protocol::PracticeOptions;
use crate::tunes::ExampleSolo;

/// The longest time for which a new note stays unsaved. The take is also saved at each bar line.
const SAVE_INTERVAL_SECONDS: Seconds = Seconds(1.0);
/// A saved take extends at least this far past the last key event.
const TAKE_MARGIN_BEATS: PlayedBeats = PlayedBeats(0.1);
const MAX_MIDI_VALUE: u8 = 127;

/// The nondeterministic inputs of a jam.
#[derive(Debug, Clone, Copy)]
pub(crate) struct JamContext {
    pub seed: u64,
    /// The local wall-clock time, which names the take.
    pub start_time: DateTime,
}

/// A [`Jam`] with the policy for saving its take.
pub(crate) struct LiveJam {
    pub jam: Jam,
    /// `None` while an example plays, because an example is not recorded.
    pub persistence: Option<Persistence>,
    /// The latest beat that the musician has heard.
    heard_beat: PlayedBeats,
    /// The value of `heard_beat` at the last save.
    saved_beat: PlayedBeats,
    /// `None` until the musician has played.
    last_key_beat: Option<PlayedBeats>,
}

impl LiveJam {
    /// Creates a recorded jam on `tune`. It reads the player file, so only a job may call it.
    pub fn new(
        config: &SessionConfig,
        directory: &DataDirectory,
        tune: &Form,
        options: &PracticeOptions,
        context: JamContext,
    ) -> Result<Self> {
        let form = options.arrange_form(tune)?;
        let player = load_player_if_present(directory.storage(), &config.player_path)?;
        let practice = options.resolve_settings(&form)?;
        let requires_warm_up = player.is_none() && config.engine.requires_player_model(&form);
        let warm_up_choruses = options.warm_up_choruses.max(requires_warm_up.into());
        let settings = JamSettings {
            seed: context.seed,
            tempo: options.resolve_tempo(tune)?,
            turn_bars: options.resolve_turn_bars(&form)?,
            warm_up_bars: form.chorus_bar_count() * usize::from(warm_up_choruses),
            engine: config.engine,
        };
        let metadata = TakeMetadata {
            player_path: config.absolute_player_path.to_string_lossy().into_owned(),
            pickup_bar_count: form.pickup_bar_count(),
            chorus_bar_count: form.chorus_bar_count(),
            seed: context.seed,
        };
        let take_file = TakeFile::new(context.start_time, metadata);
        let jam = Jam::new(form, settings, player.map(Arc::new)).with_practice(practice);
        Ok(Self::from_jam(jam, Some(Persistence::new(take_file, context.seed))))
    }

    /// Creates a jam on the blues in which `example` replaces the musician. Only the turn length
    /// of `options` is used. It trains a model, so only a job may call it.
    pub fn from_example(
        config: &SessionConfig,
        example: &ExampleSolo,
        options: &PracticeOptions,
        seed: u64,
    ) -> Result<Self> {
        let form = config.built_in_tunes.blues().clone();
        let turn_bars = if options.resolve_settings(&form)?.free_trading {
            DEFAULT_TURN_BARS
        } else {
            options.resolve_turn_bars(&form)?
        };
        let tempo = example.tempo_bpm;
        let solo = TrainingSolo::new(example.solo.clone(), &form, TempoMap::from_tempo(tempo));
        let player = PlayerModel::train_from_solos(vec![solo], TrainingOptions::default(), seed)?;
        let settings =
            JamSettings { seed, tempo, turn_bars, warm_up_bars: 0, engine: config.engine };
        let jam = Jam::new(form, settings, Some(Arc::new(player)));
        Ok(Self::from_jam(jam.with_replayed_solo(&example.solo), None))
    }

    fn from_jam(jam: Jam, persistence: Option<Persistence>) -> Self {
        Self {
            jam,
            persistence,
            heard_beat: PlayedBeats::ZERO,
            saved_beat: PlayedBeats::ZERO,
            last_key_beat: None,
        }
    }

    /// Returns the beat of the count-in's first bar, or 0 if there is no count-in.
    pub fn find_count_in_start(&self) -> PlayedBeats {
        self.jam.iter_count_in_bars().next().map_or(PlayedBeats::ZERO, |bar| bar.start.to_played())
    }

    /// Records one of the musician's key events. It is ignored during an example, during the
    /// count-in, or if its pitch is out of range.
    pub fn handle_key_event(&mut self, event: KeyEvent) {
        let is_valid =
            event.pitch <= MAX_MIDI_VALUE && event.time > -PlayedNote::ANTICIPATION_BEATS;
        if self.persistence.is_some() && is_valid {
            let time = self.clamp_to_last_key(event.time);
            self.last_key_beat = Some(time);
            let velocity = event.velocity.min(MAX_MIDI_VALUE);
            self.jam.handle_key_event(KeyEvent { time, velocity, ..event });
        }
    }

    pub fn handle_pedal_event(&mut self, beat: PlayedBeats, is_down: bool) {
        self.jam.handle_pedal_event(self.clamp_to_last_key(beat), is_down);
    }

    /// Delays `beat` to the last key event if necessary, because [`Jam`] requires ordered events.
    fn clamp_to_last_key(&self, beat: PlayedBeats) -> PlayedBeats {
        beat.max(self.last_key_beat.unwrap_or(PlayedBeats::ZERO))
    }

    /// Replaces the musician's notes from `from_beat` on with `notes`, the note tracker's latest
    /// estimate.
    pub fn replace_notes(
        &mut self,
        from_beat: PlayedBeats,
        notes: impl Iterator<Item = PlayedNote>,
    ) {
        let clip_to_first_bar = |note: PlayedNote| {
            let onset = note.onset.max(PlayedBeats::ZERO);
            PlayedNote { onset, duration: note.duration + note.onset - onset, ..note }
        };
        let notes: Vec<_> = notes
            .filter(|note| note.onset > -PlayedNote::ANTICIPATION_BEATS)
            .map(clip_to_first_bar)
            .collect();
        if let Some(last_note) = notes.last() {
            self.last_key_beat = Some(last_note.to_release_event().time);
        }
        self.jam.replace_player_notes(from_beat, &notes);
    }

    /// Advances the jam to `clock_beat` and returns its events, apart from training requests, which
    /// are queued. If a save is due, the take is saved up to `heard_beat`.
    pub fn advance_to(
        &mut self,
        clock_beat: PlayedBeats,
        heard_beat: PlayedBeats,
    ) -> Vec<JamEvent> {
        let mut events = Vec::new();
        self.jam.advance_to(clock_beat, &mut events);
        for event in events.extract_if(.., |event| matches!(event, JamEvent::TrainingRequested(_)))
        {
            if let JamEvent::TrainingRequested(solo) = event
                && let Some(persistence) = &mut self.persistence
            {
                persistence.request_training(solo);
            }
        }
        self.heard_beat = self.heard_beat.max(heard_beat);
        if self.is_save_due() {
            self.request_save();
        }
        events
    }

    /// Ends the jam, and queues the final save and the training on an unfinished warm-up.
    /// Returns `None` for an example, which has nothing to save.
    pub fn stop_recording(mut self) -> Option<Persistence> {
        self.request_save();
        let mut persistence = self.persistence?;
        if let Some(solo) = self.jam.extract_unfinished_warm_up() {
            persistence.request_training(Box::new(solo));
        }
        persistence.request_close();
        Some(persistence)
    }

    fn is_save_due(&self) -> bool {
        let form = self.jam.form();
        if form.find_bar_index(self.heard_beat) > form.find_bar_index(self.saved_beat) {
            return true;
        }
        let tempo_map = self.jam.tempo_map();
        let deadline = tempo_map.beats_to_seconds(self.saved_beat) + SAVE_INTERVAL_SECONDS;
        let has_unsaved_keys = self.last_key_beat.is_some_and(|beat| beat >= self.saved_beat);
        has_unsaved_keys && tempo_map.beats_to_seconds(self.heard_beat) > deadline
    }

    fn request_save(&mut self) {
        self.saved_beat = self.heard_beat;
        if let Some(persistence) = &mut self.persistence
            && let Some(last_key_beat) = self.last_key_beat
        {
            let end_beat = self.heard_beat.max(last_key_beat + TAKE_MARGIN_BEATS);
            persistence.request_save(self.jam.build_take(end_beat));
        }
    }
}
