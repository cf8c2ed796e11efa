//! The thesis engine, which answers one bar of the call at a time (Thom, section 6.4).

use std::ops::RangeInclusive;

use bob_band::{Groove, apply_phrasing};
use bob_modes::{
    ChainKind, Goal, ObservedBar, PlayingModes, StepConstraint, TiePolicy, View, WalkConstraints,
    search_walks,
};
use bob_music::{Bar, Note, NoteSlot, Pitch, PlayedBeats, SeededRng, sample_weighted_index};
use rand::seq::IndexedRandom;

use super::bar_rhythm::{resolve_opening_tie, vary_rhythm};
use super::generator::{Answer, AnswerContext, AnswerGenerator};
use super::tonal_goal::{choose_tonal_goal, find_matching_training_bar};
use crate::online_mode_model::OnlineModeModel;
use crate::{ModePredictor, PlayerModel, Turn};

/// The number of random walks from which each bar's pitches are selected.
const WALK_COUNT: usize = 100;
/// The distance by which an answer may exceed the call's range and its largest interval (table
/// 6.7).
const MARGIN_SEMITONES: u8 = 3;
/// The margin when the goal's interval mode differs from the call's, and so may need larger
/// intervals.
const WIDE_MARGIN_SEMITONES: u8 = 7;
const MIN_NOTE_BEATS: PlayedBeats = PlayedBeats(0.01);

/// Generates each bar by varying the rhythm of the call's corresponding bar, and then searching for
/// pitches in the goal's playing modes. It is silent without a player model.
#[derive(Debug, Clone)]
pub(super) struct ThesisGenerator {
    chain_kind: ChainKind,
}

/// The inputs of the search for one bar's pitches.
struct PitchSearch<'a> {
    /// The answer's rhythm, with offsets from the start of the jam.
    slots: &'a [NoteSlot],
    call: &'a ObservedBar,
    goal: &'a Goal,
    modes: &'a PlayingModes,
    pitch_range: RangeInclusive<Pitch>,
    /// The pitch from which the bar continues, if any.
    previous_pitch: Option<Pitch>,
}

impl ThesisGenerator {
    pub(super) fn new(chain_kind: ChainKind) -> Self {
        Self { chain_kind }
    }

    /// Assigns a pitch to each slot of `search`, from the random walk that best matches its goal.
    fn generate_notes(&self, search: PitchSearch, rng: &mut SeededRng) -> Vec<Note> {
        let PitchSearch { slots, call, goal, modes, pitch_range, previous_pitch } = search;
        if slots.is_empty() {
            return Vec::new();
        }
        let tie_policy = modes.tie_policy();
        let goal_interval_mode = goal.perception.mode_indices[View::Interval as usize];
        let call_interval_mode = modes.perceive_bar(call).mode_indices[View::Interval as usize];
        let margin = if goal_interval_mode == call_interval_mode {
            MARGIN_SEMITONES
        } else {
            WIDE_MARGIN_SEMITONES
        };
        let call_segment = call.to_segment(TiePolicy::AsRepeats);
        let constraints = WalkConstraints {
            steps: slots
                .iter()
                .filter(|slot| tie_policy.is_counted(slot))
                .map(|slot| StepConstraint::from_slot(slot, tie_policy))
                .collect(),
            ..WalkConstraints::from_call(
                &call_segment,
                previous_pitch,
                &pitch_range,
                margin,
                tie_policy,
            )
        };
        let chain = self
            .chain_kind
            .build_chain(modes, goal, constraints)
            .expect("constraints derived from a call always allow a walk");
        tie_policy.build_notes(slots, search_walks(&chain, modes, goal, WALK_COUNT, rng).pitches)
    }
}

impl AnswerGenerator for ThesisGenerator {
    fn generate_answer(&mut self, context: &AnswerContext, rng: &mut SeededRng) -> Option<Answer> {
        let AnswerContext { arrangement, clock, .. } = *context;
        let player_model = context.player_model?;
        let mode_model = context.mode_model?;
        let form = &arrangement.form;
        let bar = form.resolve_bar(clock.bar_index());
        let turn_bars = arrangement.find_turn_bars(clock.bar_index());
        let turn_start = form.find_bar_start(turn_bars.start);

        let call = select_call_bar(context, player_model, turn_bars.start, rng);
        let mut slots = vary_rhythm(&call.tree, &bar, clock.tempo(), rng);
        let is_call_incomplete = clock.compute_horizon() < turn_start.to_played();
        if is_call_incomplete && slots.first().is_none_or(|first| first.offset >= context.step_end)
        {
            return None;
        }

        let previous_note =
            context.previous_answers.last().copied().filter(|note| note.onset >= turn_start);
        let previous_pitch = previous_note
            .map(|note| note.pitch)
            .or_else(|| find_last_call_pitch(context, turn_bars.start));
        // If ties count as repeated notes, the walk decides whether to tie over the bar line.
        let is_tie_sampled = mode_model.modes.tie_policy() == TiePolicy::AsRepeats;
        let is_tie_fixed =
            resolve_opening_tie(&mut slots, if is_tie_sampled { None } else { previous_note });
        let goal = choose_goal(context, player_model, mode_model, &call, rng);
        let search = PitchSearch {
            slots: &slots,
            call: &call,
            goal: &goal,
            modes: &mode_model.modes,
            pitch_range: player_model.pitch_range(),
            previous_pitch,
        };
        let mut written_notes = self.generate_notes(search, rng);
        written_notes.retain(|note| note.onset >= clock.step_start());

        let turn_end = form.find_bar_start(turn_bars.end).to_played();
        let groove = Groove { tempo: clock.tempo(), feel: form.feel() };
        let mut played_notes = apply_phrasing(&written_notes, &bar, groove, rng);
        for note in &mut played_notes {
            note.duration = note.duration.min(turn_end - note.onset).max(MIN_NOTE_BEATS);
        }
        let starts_with_tie = (is_tie_fixed || is_tie_sampled)
            && previous_note.zip(written_notes.first()).is_some_and(|(previous, first)| {
                first.onset == bar.start
                    && previous.end() == first.onset
                    && previous.pitch == first.pitch
            });
        Some(Answer {
            played_notes,
            written_notes,
            starts_with_tie,
            end_bar: clock.bar_index() + 1,
        })
    }

    fn clone_boxed(&self) -> Box<dyn AnswerGenerator> {
        Box::new(self.clone())
    }
}

/// Returns the bar of the call that the current bar answers. If the player was silent in the turn
/// before bar `turn_start_bar`, one of the training bars of `player_model` is used instead.
fn select_call_bar(
    context: &AnswerContext,
    player_model: &PlayerModel,
    turn_start_bar: usize,
    rng: &mut SeededRng,
) -> ObservedBar {
    let AnswerContext { arrangement, clock, input, .. } = *context;
    let form = &arrangement.form;
    let call_start = form.find_bar_start(arrangement.turns.find_call_bar(turn_start_bar));
    if input.is_silent_during(call_start..form.find_bar_start(turn_start_bar), clock) {
        return find_matching_training_bar(player_model, form, clock.bar_index(), rng)
            .or_else(|| player_model.training_bars().choose(rng))
            .expect("a player model has at least one training bar")
            .clone();
    }
    // The call is read in the meter of the current bar, so that its rhythm fits this bar.
    let call_bar_index = arrangement.turns.find_call_bar(clock.bar_index());
    let call_bar =
        Bar { start: form.find_bar_start(call_bar_index), ..form.resolve_bar(clock.bar_index()) };
    ObservedBar::new(&input.transcribe_window(call_bar_index, arrangement, clock), &call_bar)
}

/// Returns the last pitch that the player played in the bars around the end of the call, if any.
fn find_last_call_pitch(context: &AnswerContext, turn_start_bar: usize) -> Option<Pitch> {
    let line = context.input.transcribe_window(
        turn_start_bar.checked_sub(1)?,
        context.arrangement,
        context.clock,
    );
    line.last().map(|note| note.pitch)
}

/// Chooses the goal of the current bar. It has the surprise of `call`, and either its modes or
/// predicted modes. If the bar has chords, they determine the pitch-class mode.
fn choose_goal(
    context: &AnswerContext,
    player_model: &PlayerModel,
    mode_model: &OnlineModeModel,
    call: &ObservedBar,
    rng: &mut SeededRng,
) -> Goal {
    let modes = &mode_model.modes;
    let mut goal = Goal { perception: modes.perceive_bar(call), transposition: 0 };
    if let Some(predictor) = &mode_model.predictor {
        let recent_modes = classify_recent_bars(context, modes);
        goal.perception.mode_indices = View::ALL.map(|view| {
            sample_weighted_index(&predictor.predict_modes(view, &recent_modes), rng).unwrap_or(0)
        });
    }
    let form = &context.arrangement.form;
    if let Some(tonal_goal) =
        choose_tonal_goal(player_model, modes, form, context.clock.bar_index(), rng)
    {
        goal.perception.mode_indices[View::PitchClass as usize] = tonal_goal.mode_index;
        goal.transposition = tonal_goal.transposition;
    }
    goal
}

/// Returns the mode indices of the informative bars, by either soloist, among the last
/// [`ModePredictor::CONTEXT_BARS`].
fn classify_recent_bars(context: &AnswerContext, modes: &PlayingModes) -> Vec<[usize; 3]> {
    let AnswerContext { arrangement, clock, input, previous_answers, .. } = *context;
    (clock.bar_index().saturating_sub(ModePredictor::CONTEXT_BARS)..clock.bar_index())
        .map(|bar_index| match arrangement.turns.find_turn(bar_index) {
            Turn::Bob => {
                ObservedBar::new(previous_answers, &arrangement.form.resolve_bar(bar_index))
            }
            Turn::WarmUp | Turn::Player => input.build_observed_bar(bar_index, arrangement, clock),
        })
        .filter(ObservedBar::is_informative)
        .map(|bar| modes.perceive_bar(&bar).mode_indices)
        .collect()
}
