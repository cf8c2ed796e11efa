//! The jam's state machine, which coordinates the player's input, the band and the answer
//! generator.

use std::ops::Range;
use std::sync::Arc;

use bob_band::{Groove, apply_phrasing, generate_count_in};
use bob_modes::{ObservedBar, PlayingModes};
use bob_music::{
    Bar, Beats, Chart, KeyEvent, Note, Part, Performance, PlayedBeats, PlayedNote, Role, TempoMap,
};

use crate::accompaniment::{Accompaniment, iter_count_in_bars, measure_recent_intensity};
use crate::answer::{AnswerContext, AnswerGenerator, AnswerTrack, create_generator};
use crate::arrangement::Arrangement;
use crate::call_tracker::CallTracker;
use crate::event_queue::KeyEventQueue;
use crate::free_trading::update_free_turns;
use crate::player_input::PlayerInput;
use crate::step_clock::{LOOKAHEAD_SECONDS, RngStream, StepClock};
use crate::tick_rounding::{round_event, round_note, round_time};
use crate::turns::{TurnLengths, TurnSchedule};
use crate::{
    Engine, Form, JamEvent, JamSettings, JazzControls, MIN_TRAINING_BARS, PlayerModel,
    PracticeSettings, Solo, TrainingSolo, Turn,
};

/// A deterministic state machine that accompanies a player and trades solos with them.
///
/// Pass the player's input to [`Self::handle_key_event`], and call [`Self::advance_to`] regularly.
/// The jam advances in *steps* of a quarter note, and each step reads only the input from before a
/// fixed time. Its output therefore depends on the seed and the input, and not on when it is
/// advanced.
#[derive(Debug, Clone)]
pub struct Jam {
    settings: JamSettings,
    practice: PracticeSettings,
    arrangement: Arrangement,
    clock: StepClock,
    input: PlayerInput,
    call_tracker: CallTracker,
    generator: Box<dyn AnswerGenerator>,
    answer_track: AnswerTrack,
    accompaniment: Accompaniment,
    event_queue: KeyEventQueue,
}

impl Jam {
    /// Creates a jam that starts with a count-in. If `player_model` is `None`, the thesis engine is
    /// silent until [`Self::set_player_model`] is called.
    pub fn new(form: Form, settings: JamSettings, player_model: Option<Arc<PlayerModel>>) -> Self {
        let turns = TurnSchedule {
            first_trading_bar: form.pickup_bar_count() + settings.warm_up_bars,
            bob_first: false,
            lengths: TurnLengths::Fixed(settings.turn_bars.max(1)),
        };
        let mut jam = Self {
            settings,
            practice: PracticeSettings::default(),
            clock: StepClock::new(settings.tempo),
            input: PlayerInput::new(&form, settings.tempo),
            call_tracker: CallTracker::default(),
            generator: create_generator(settings.engine, &form, settings.tempo),
            answer_track: AnswerTrack::default(),
            accompaniment: Accompaniment::default(),
            event_queue: KeyEventQueue::default(),
            arrangement: Arrangement { form, turns, total_bar_count: None },
        };
        if let Some(model) = player_model {
            jam.set_player_model(model);
        }
        let clicks = jam.iter_count_in_bars().flat_map(|bar| generate_count_in(&bar));
        for click in clicks.filter(|click| click.onset < PlayedBeats::ZERO) {
            jam.event_queue.push_note(Role::Drums, &click);
        }
        jam
    }

    /// Applies `practice` to a jam that has not started.
    pub fn with_practice(mut self, practice: PracticeSettings) -> Self {
        let Arrangement { form, turns, total_bar_count } = &mut self.arrangement;
        turns.bob_first = practice.bob_first && !practice.free_trading;
        if practice.free_trading {
            turns.lengths = TurnLengths::Free(Vec::new());
        }
        *total_bar_count = practice
            .chorus_count
            .map(|count| turns.first_trading_bar + count * form.chorus_bar_count());
        Self { practice, ..self }
    }

    /// Uses `solo` as the player's input, ignoring its notes in BoB's turns. The jam ends after the
    /// answer to its last call.
    pub fn with_replayed_solo(mut self, solo: &Solo) -> Self {
        self.input.load_solo(solo, &self.arrangement);
        self.arrangement.end_after_last_call(solo);
        self
    }

    /// Returns the form that the jam repeats.
    pub fn form(&self) -> &Form {
        &self.arrangement.form
    }

    /// Returns all tempos up to and including that of the next step.
    pub fn tempo_map(&self) -> &TempoMap {
        self.clock.tempo_map()
    }

    /// Returns the number of bars in the whole jam, or `None` until its end is known.
    pub fn total_bar_count(&self) -> Option<usize> {
        self.arrangement.total_bar_count
    }

    /// Returns whether turns have no fixed length.
    pub fn is_free_trading(&self) -> bool {
        self.arrangement.turns.is_free_trading()
    }

    /// Returns the configured engine, with its current controls.
    pub fn engine(&self) -> Engine {
        self.settings.engine
    }

    /// Returns the player's model, or `None` if none has been set.
    pub fn player_model(&self) -> Option<&PlayerModel> {
        self.call_tracker.player_model()
    }

    /// Returns the player's modes as updated during this jam, or `None` if there is no player
    /// model.
    pub fn playing_modes(&self) -> Option<&PlayingModes> {
        self.call_tracker.mode_model().map(|model| &model.modes)
    }

    /// Returns the quantised notes of BoB's answers, including those that are not yet emitted.
    pub fn answer_notes(&self) -> &[Note] {
        self.answer_track.written_notes()
    }

    /// Returns the soloist of bar `bar_index`.
    pub fn find_turn(&self, bar_index: usize) -> Turn {
        self.arrangement.turns.find_turn(bar_index)
    }

    /// Returns whether a note that starts at `onset` is in the player's turn or the warm-up, or
    /// anticipates one. In free trading every note is.
    pub fn is_in_player_turn(&self, onset: PlayedBeats) -> bool {
        self.arrangement.is_in_player_turn(onset)
    }

    /// Returns the bar indices of the turn that contains bar `bar_index`, up to the end of the jam.
    pub fn find_turn_bars(&self, bar_index: usize) -> Range<usize> {
        self.arrangement.find_turn_bars(bar_index)
    }

    /// Iterates over the bars of the count-in, which lasts at least 1.5 seconds. Any pickup
    /// overlaps the last of them.
    pub fn iter_count_in_bars(&self) -> impl Iterator<Item = Bar> + use<> {
        iter_count_in_bars(self.form(), self.tempo_map())
    }

    /// Records a key press or release by the player. Events must be passed in order of time.
    pub fn handle_key_event(&mut self, event: KeyEvent) {
        self.input.key_recorder.record_key_event(round_event(event));
    }

    /// Records a press (`is_down`) or release of the sustain pedal, in order of time with the key
    /// events.
    pub fn handle_pedal_event(&mut self, time: PlayedBeats, is_down: bool) {
        self.input.key_recorder.record_pedal_event(round_time(time), is_down);
    }

    /// Replaces the player's notes from `start_time` on with `notes`. A microphone's note tracker,
    /// which revises its recent notes, uses this instead of key events.
    pub fn replace_player_notes(&mut self, start_time: PlayedBeats, notes: &[PlayedNote]) {
        self.input
            .key_recorder
            .replace_notes_from(round_time(start_time), notes.iter().map(round_note));
    }

    /// Sets the jazz engine's controls for the next answer. It has no effect on the thesis engine.
    pub fn set_controls(&mut self, controls: JazzControls) {
        if let Engine::Jazz(current_controls) = &mut self.settings.engine {
            *current_controls = controls;
            self.generator.set_controls(controls);
        }
    }

    /// Sets the tempo from the first beat whose events have not been emitted.
    pub fn set_tempo(&mut self, tempo: f64) {
        self.clock.set_tempo(tempo);
    }

    /// Ends the tune after the current chorus or, if that chorus's last bar has started, after the
    /// next.
    pub fn request_ending(&mut self) {
        let first_unstarted_bar =
            self.clock.bar_index() + usize::from(self.has_current_bar_started());
        let end_bar = self.form().find_chorus_bars(first_unstarted_bar).end;
        self.arrangement.total_bar_count =
            Some(self.total_bar_count().map_or(end_bar, |count| count.min(end_bar)));
    }

    /// Sets the player's model. `model` is assumed to include this jam's warm-up, and is updated
    /// with the calls that have been played since.
    pub fn set_player_model(&mut self, model: Arc<PlayerModel>) {
        let warm_up_end = self.form().find_bar_start(self.arrangement.turns.first_trading_bar);
        self.generator.set_player_model(&model, warm_up_end.to_played());
        let options = self.settings.engine.to_thesis_options();
        self.call_tracker.set_player_model(
            model,
            options,
            &self.input,
            &self.arrangement,
            &self.clock,
        );
    }

    /// Runs every step that starts within [`LOOKAHEAD_SECONDS`] of `now`, and appends its output to
    /// `events`. `now` is in quarter notes, and is negative during the count-in.
    pub fn advance_to(&mut self, now: PlayedBeats, events: &mut Vec<JamEvent>) {
        let lookahead_end = now + self.clock.seconds_to_beats(LOOKAHEAD_SECONDS);
        self.emit_due_events(self.clock.step_start().to_played(), events);
        while self.clock.step_start().to_played() <= lookahead_end && !self.has_ended() {
            self.run_step(events);
        }
    }

    /// Returns the player's notes that sound in bar `bar_index` and their analysis, as transcribed
    /// so far.
    pub fn transcribe_bar(&self, bar_index: usize) -> (Vec<Note>, ObservedBar) {
        let line = self.input.transcribe_window(bar_index, &self.arrangement, &self.clock);
        let bar = self.form().resolve_bar(bar_index);
        (
            Note::slice_overlapping(&line, bar.start, bar.end()).to_vec(),
            ObservedBar::new(&line, &bar),
        )
    }

    /// Returns the live transcriptions of the player and of BoB in `bars`, a range of one to seven
    /// bars. BoB's includes notes that are not yet emitted.
    pub fn transcribe_lines(&self, bars: Range<usize>) -> [Vec<Note>; 2] {
        let start = self.form().find_bar_start(bars.start);
        let end = self.form().find_bar_start(bars.end);
        let player_line =
            self.input.transcribe_window(bars.end - 1, &self.arrangement, &self.clock);
        [&player_line, self.answer_notes()]
            .map(|line| Note::slice_overlapping(line, start, end).to_vec())
    }

    /// Transcribes the warm-up and all of the player's turns so far.
    pub fn transcribe_calls(&self) -> Vec<Note> {
        self.input.transcribe_all_turns(&self.arrangement, &self.clock)
    }

    /// Builds a performance of every note that started before `now`, with one part for each
    /// [`Role`] in the order of [`Role::ALL`]. It has no count-in.
    pub fn build_take(&self, now: PlayedBeats) -> Performance {
        // The offset excludes a bar that starts exactly at `now`.
        let bar_count = (self.form().find_bar_index(now - PlayedBeats(1e-3)) + 1)
            .min(self.total_bar_count().unwrap_or(usize::MAX));
        let chart = Chart {
            tempo_map: self.tempo_map().clone(),
            ..self.form().extract_first_bars(bar_count)
        };
        let [bass, piano, drums] = self.accompaniment.recorders();
        let recorders =
            [self.input.active_recorder(), &self.answer_track.recorder, bass, piano, drums];
        let parts = Role::ALL.into_iter().zip(recorders).map(|(role, recorder)| {
            Part::from_role(
                role,
                recorder.iter_notes_between(PlayedBeats::NEG_INFINITY, now).collect(),
            )
        });
        Performance { chart, parts: parts.collect() }
    }

    /// Returns the warm-up so far, for a jam that stops before [`JamEvent::TrainingRequested`].
    /// Returns `None` if the warm-up is complete or has fewer than [`MIN_TRAINING_BARS`]
    /// informative bars.
    pub fn extract_unfinished_warm_up(&self) -> Option<TrainingSolo> {
        if self.call_tracker.is_warm_up_complete(&self.arrangement) {
            return None;
        }
        let warm_up = self.input.extract_warm_up(&self.arrangement, &self.clock);
        (warm_up.iter_informative_bars().count() >= MIN_TRAINING_BARS).then_some(warm_up)
    }

    /// Runs the next step, and appends its output to `events`.
    fn run_step(&mut self, events: &mut Vec<JamEvent>) {
        let bar = self.form().resolve_bar(self.clock.bar_index());
        let step_end = self.clock.compute_step_end(&bar);
        if self.is_free_trading() {
            self.update_turns(events);
        }
        if self.clock.step_start() == bar.start {
            self.start_bar(&bar, events);
        }
        self.input.finalise_beats(&self.arrangement, &self.clock);
        self.call_tracker.report_transcribed_bars(
            &self.input,
            &self.arrangement,
            &self.clock,
            events,
        );
        let bar_index = self.clock.bar_index();
        if self.find_turn(bar_index) == Turn::Bob && !self.answer_track.is_bar_answered(bar_index) {
            self.generate_answer(step_end);
        }
        self.clock.advance_step(&bar);
        if self.has_ended() {
            if self.answer_track.is_bar_answered(self.clock.bar_index()) {
                self.answer_track.cancel_answer(&self.clock, &mut self.event_queue);
            }
            self.emit_due_events(PlayedBeats::INFINITY, events);
            events.push(JamEvent::End(step_end.to_played()));
        } else {
            self.emit_due_events(step_end.to_played(), events);
        }
    }

    /// In free trading, changes the soloist if the player has stopped or resumed.
    fn update_turns(&mut self, events: &mut Vec<JamEvent>) {
        let bar_index = self.clock.bar_index();
        let previous_turn = self.find_turn(bar_index);
        let is_interrupted =
            update_free_turns(&mut self.arrangement, &self.input.key_recorder, &self.clock);
        if is_interrupted {
            self.answer_track.cancel_answer(&self.clock, &mut self.event_queue);
        }
        if self.find_turn(bar_index) != previous_turn && self.has_current_bar_started() {
            events.push(JamEvent::TurnChanged(bar_index));
        }
    }

    /// Applies the changes that are due at the start of `bar`, which is the current bar, and queues
    /// its accompaniment and any replayed solo.
    fn start_bar(&mut self, bar: &Bar, events: &mut Vec<JamEvent>) {
        let bar_index = self.clock.bar_index();
        if bar_index == self.arrangement.turns.first_trading_bar && self.needs_longer_warm_up() {
            self.arrangement.extend_warm_up(self.practice.chorus_count.is_some());
            events.push(JamEvent::WarmUpExtended);
        }
        if let Some(ramp) = self.practice.tempo_ramp
            && self.form().chorus_layout().is_repeat_start(bar_index)
        {
            self.set_tempo(ramp.compute_next_tempo(self.clock.tempo()));
        }
        let intensity = measure_recent_intensity(
            &self.input,
            &self.answer_track.recorder,
            &self.arrangement,
            &self.clock,
        );
        let mut band_rng = self.clock.create_bar_rng(self.settings.seed, RngStream::Band);
        for (role, note) in
            self.accompaniment.play_bar(&self.arrangement, &self.clock, intensity, &mut band_rng)
        {
            self.event_queue.push_note(role, &note);
        }
        if let Some(line) = &self.input.written_solo {
            let notes = Note::slice_by_onset(line, bar.start, bar.end());
            let groove = Groove { tempo: self.clock.tempo(), feel: self.form().feel() };
            let mut replay_rng = self.clock.create_bar_rng(self.settings.seed, RngStream::Replay);
            for note in apply_phrasing(notes, bar, groove, &mut replay_rng) {
                self.event_queue.push_note(Role::Player, &note);
            }
        }
        events.push(JamEvent::BarStarting(bar_index));
    }

    /// Returns whether a player model must be trained, and the warm-up has too few bars for that.
    fn needs_longer_warm_up(&self) -> bool {
        self.player_model().is_none()
            && (self.settings.warm_up_bars > 0
                || self.settings.engine.requires_player_model(self.form()))
            && self
                .input
                .extract_warm_up(&self.arrangement, &self.clock)
                .iter_informative_bars()
                .count()
                < MIN_TRAINING_BARS
    }

    /// Runs the generator for the step that ends at `step_end`, and queues any answer that it
    /// returns.
    fn generate_answer(&mut self, step_end: Beats) {
        let context = AnswerContext {
            arrangement: &self.arrangement,
            clock: &self.clock,
            step_end,
            input: &self.input,
            player_model: self.call_tracker.player_model(),
            mode_model: self.call_tracker.mode_model(),
            previous_answers: self.answer_track.written_notes(),
        };
        let mut rng = self.clock.create_bar_rng(self.settings.seed, RngStream::Answer);
        if let Some(answer) = self.generator.generate_answer(&context, &mut rng) {
            self.answer_track.commit_answer(&answer, &mut self.event_queue);
        }
    }

    /// Records the queued key events before `end_time`, and appends them to `events`.
    fn emit_due_events(&mut self, end_time: PlayedBeats, events: &mut Vec<JamEvent>) {
        for (role, event) in self.event_queue.drain_before(end_time) {
            match role {
                Role::Player => self.input.replay_recorder.record_key_event(event),
                Role::Bob => self.answer_track.recorder.record_key_event(event),
                Role::Bass | Role::Piano | Role::Drums => {
                    self.accompaniment.record_key_event(role, event)
                }
            }
            events.push(JamEvent::Key(role, event));
        }
    }

    /// Returns whether at least one step of the current bar has run.
    fn has_current_bar_started(&self) -> bool {
        self.clock.step_start() > self.form().find_bar_start(self.clock.bar_index())
    }

    fn has_ended(&self) -> bool {
        self.total_bar_count() == Some(self.clock.bar_index())
    }
}
