//! Records the player's notes and transcribes them as the jam advances.

use std::ops::Range;

use bob_modes::ObservedBar;
use bob_music::{Beats, Note, NoteRecorder, PlayedBeats, PlayedNote};
use bob_transcribe::{OnlineQuantiser, extract_solo_line, quantise_line};

use crate::arrangement::{Arrangement, HELD_ANTICIPATION_BEATS};
use crate::step_clock::StepClock;
use crate::tick_rounding::round_note;
use crate::{Form, Solo, TrainingSolo, Turn};

/// The number of preceding bars that are transcribed with each bar. They give the context that
/// separates the solo line from the player's left hand.
const CONTEXT_BARS: usize = 6;

/// The player's part, which is either key events or a written solo that the jam replays.
///
/// Unless a method says otherwise, it reads only the notes before the horizon of its `clock`.
#[derive(Debug, Clone)]
pub(crate) struct PlayerInput {
    /// Every key that the player has pressed, in any turn.
    pub(crate) key_recorder: NoteRecorder,
    /// The written solo that is used instead of `key_recorder`, if any.
    pub(crate) written_solo: Option<Vec<Note>>,
    /// The jam's own performance of `written_solo`.
    pub(crate) replay_recorder: NoteRecorder,
    quantiser: OnlineQuantiser,
}

impl PlayerInput {
    pub(crate) fn new(form: &Form, tempo: f64) -> Self {
        Self {
            key_recorder: NoteRecorder::default(),
            written_solo: None,
            replay_recorder: NoteRecorder::default(),
            quantiser: OnlineQuantiser::new(&form.build_beat_grid(0..1, tempo)),
        }
    }

    /// Uses `solo` as the player's part. Only its notes in the player's turns are transcribed.
    pub(crate) fn load_solo(&mut self, solo: &Solo, arrangement: &Arrangement) {
        let Arrangement { form, turns, .. } = arrangement;
        match solo {
            Solo::Written(line) => {
                let clip_to_player_turn = |note: &Note| {
                    let bar_index = form.find_bar_index(note.onset.to_played());
                    if turns.find_turn(bar_index) == Turn::Bob {
                        return None;
                    }
                    // A note in the warm-up may be held into the first turn.
                    let turn_bars =
                        turns.find_full_turn_bars(bar_index.max(turns.first_trading_bar));
                    let max_duration = form.find_bar_start(turn_bars.end) - note.onset;
                    Some(Note { duration: note.duration.min(max_duration), ..*note })
                };
                self.written_solo = Some(line.iter().filter_map(clip_to_player_turn).collect());
            }
            Solo::Played(notes) => self
                .key_recorder
                .replace_notes_from(PlayedBeats::NEG_INFINITY, notes.iter().map(round_note)),
        }
    }

    /// Finalises the quantisation of all beats up to one beat before the horizon.
    pub(crate) fn finalise_beats(&mut self, arrangement: &Arrangement, clock: &StepClock) {
        if self.written_solo.is_some() {
            return;
        }
        let horizon = clock.compute_horizon();
        let bars = compute_context_window(arrangement.form.find_bar_index(horizon));
        let line =
            extract_solo_line(&self.collect_played_notes(bars.clone(), horizon, arrangement));
        self.quantiser.finalise_beats(
            &line,
            &arrangement.form.build_beat_grid(bars, clock.tempo()),
            horizon,
        );
    }

    /// Returns the recorder of the replayed written solo if there is one, and otherwise that of the
    /// keys.
    pub(crate) fn active_recorder(&self) -> &NoteRecorder {
        if self.written_solo.is_some() { &self.replay_recorder } else { &self.key_recorder }
    }

    /// Collects the notes that the player started before `end_time`, in their own turns among
    /// `bars`.
    pub(crate) fn collect_played_notes(
        &self,
        bars: Range<usize>,
        end_time: PlayedBeats,
        arrangement: &Arrangement,
    ) -> Vec<PlayedNote> {
        let bars_start = arrangement.form.find_bar_start(bars.start).to_played();
        let bars_end = arrangement.form.find_bar_start(bars.end).to_played();
        self.active_recorder()
            .iter_notes_between(bars_start - HELD_ANTICIPATION_BEATS, end_time)
            .take_while(|note| note.onset < bars_end)
            .filter_map(|note| arrangement.clip_to_player_turn(note))
            .collect()
    }

    /// Builds a training solo from the player's notes in the warm-up.
    pub(crate) fn extract_warm_up(
        &self,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) -> TrainingSolo {
        let bars = 0..arrangement.turns.first_trading_bar;
        let notes = self.collect_played_notes(bars, clock.compute_horizon(), arrangement);
        TrainingSolo::new(Solo::Played(notes), &arrangement.form, clock.tempo_map().clone())
    }

    /// Returns the unquantised solo line from `start_time` to the horizon.
    pub(crate) fn extract_line_since(
        &self,
        start_time: PlayedBeats,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) -> Vec<PlayedNote> {
        let bars = arrangement.form.find_bar_index(start_time)..clock.bar_index() + 1;
        let mut line = extract_solo_line(&self.collect_played_notes(
            bars,
            clock.compute_horizon(),
            arrangement,
        ));
        line.retain(|note| note.onset >= start_time);
        line
    }

    /// Returns whether the player played at most one note in `span`. A single note may be
    /// accidental.
    pub(crate) fn is_silent_during(&self, span: Range<Beats>, clock: &StepClock) -> bool {
        let end_time = clock.compute_horizon().min(span.end.to_played());
        match &self.written_solo {
            Some(line) => {
                Note::slice_overlapping(line, span.start, end_time.to_written()).len() <= 1
            }
            None => {
                let start_time = span.start.to_played() - PlayedNote::ANTICIPATION_BEATS;
                self.key_recorder.iter_notes_between(start_time, end_time).nth(1).is_none()
            }
        }
    }

    /// Returns the live transcription of bar `bar_index`, the next bar and the [`CONTEXT_BARS`]
    /// before.
    pub(crate) fn transcribe_window(
        &self,
        bar_index: usize,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) -> Vec<Note> {
        let bars = compute_context_window(bar_index);
        let horizon = clock.compute_horizon();
        if let Some(line) = &self.written_solo {
            return clip_written_line(line, bars, horizon, &arrangement.form);
        }
        let line =
            extract_solo_line(&self.collect_played_notes(bars.clone(), horizon, arrangement));
        let grid = arrangement.form.build_beat_grid(bars, clock.tempo());
        self.quantiser.quantise_line(&line, &grid).into_iter().map(|(_, note)| note).collect()
    }

    /// Builds the rhythm tree and histograms of bar `bar_index` from its live transcription.
    pub(crate) fn build_observed_bar(
        &self,
        bar_index: usize,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) -> ObservedBar {
        let line = self.transcribe_window(bar_index, arrangement, clock);
        ObservedBar::new(&line, &arrangement.form.resolve_bar(bar_index))
    }

    /// Transcribes every note before the next step, including those after the horizon. Unlike the
    /// live transcription, each beat is quantised with the later notes as context.
    pub(crate) fn transcribe_all_turns(
        &self,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) -> Vec<Note> {
        let bars = 0..clock.bar_index() + 1;
        let end_time = clock.step_start().to_played();
        if let Some(line) = &self.written_solo {
            return clip_written_line(line, bars, end_time, &arrangement.form);
        }
        let line =
            extract_solo_line(&self.collect_played_notes(bars.clone(), end_time, arrangement));
        quantise_line(&line, &arrangement.form.build_beat_grid(bars, clock.tempo()))
    }
}

/// Returns the notes of `line` that sound in `bars` before `end_time`, truncated at the earlier of
/// the two ends.
fn clip_written_line(
    line: &[Note],
    bars: Range<usize>,
    end_time: PlayedBeats,
    form: &Form,
) -> Vec<Note> {
    let end = end_time.to_written().min(form.find_bar_start(bars.end));
    Note::slice_overlapping(line, form.find_bar_start(bars.start), end)
        .iter()
        .map(|note| Note { duration: note.duration.min(end - note.onset), ..*note })
        .collect()
}

/// Computes the bars that are transcribed together with bar `bar_index`.
fn compute_context_window(bar_index: usize) -> Range<usize> {
    bar_index.saturating_sub(CONTEXT_BARS)..bar_index + 2
}
