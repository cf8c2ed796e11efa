//! The "soloist or BoB" test, which compares what a player played after four bars with BoB's answer
//! to those bars.
//!
//! Only the choice of notes may distinguish the two clips. Both lines are quantised, lose their
//! dynamics, and are performed with the same phrasing and instrument, over a band that reacts to
//! neither.

use std::sync::Arc;

use bob_modes::View;
use bob_music::{Beats, Chart, Note, PlayedBeats, Role, SeededRng, TEMPO_RANGE_BPM, TempoMap};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::backing::BackingTrack;
use super::trial::{ClipOrigin, Trial, TrialError, TrialSet, check_passage_count};
use super::trial_order::{TrialCounts, build_trial_set, create_material_rng};
use crate::{
    BarLocation, Engine, Form, JamSettings, PlayerModel, Solo, TrainingSolo, trade_with_take,
};

const TURN_BARS: usize = 4;
const PRACTICE_TRIAL_COUNT: usize = 1;
const MAX_SCORED_TRIALS: usize = 16;
/// With fewer trials, a listener who makes one error could never score significantly above chance.
const MIN_SCORED_TRIALS: usize = 8;
/// The number of notes that a turn must have before its last bar.
const MIN_TURN_NOTES: usize = 4;
/// A call ends a phrase if its last onset is at least this long before its end.
const PHRASE_GAP_BEATS: PlayedBeats = PlayedBeats(1.5);

/// Builds the trials of the "soloist or BoB" test from the training solos of `model`, with answers
/// by `engine`.
///
/// # Errors
///
/// Returns [`TrialError::TooFewPassages`] if the solos have fewer than nine suitable passages of
/// eight bars.
pub fn build_soloist_or_bob_trials(
    model: &PlayerModel,
    engine: Engine,
    seed: u64,
) -> Result<TrialSet, TrialError> {
    let mut call_locations = Vec::new();
    for (solo_index, solo) in model.training_solos().iter().enumerate() {
        call_locations.extend(
            find_call_starts(solo)
                .into_iter()
                .map(|bar_index| BarLocation { solo_index, bar_index }),
        );
    }
    check_passage_count(
        call_locations.len(),
        PRACTICE_TRIAL_COUNT + MIN_SCORED_TRIALS,
        "eight-bar passages (a four-bar call and the player's next four bars)",
    )?;
    // An even count balances the correct answers.
    let scored_count = (call_locations.len() - PRACTICE_TRIAL_COUNT).min(MAX_SCORED_TRIALS) / 2 * 2;

    // Prefer calls that end a phrase, because the real continuation of any other call is easy to
    // identify.
    let mut rng = create_material_rng(seed);
    call_locations.shuffle(&mut rng);
    call_locations.sort_by_key(|location| {
        !has_phrase_gap_before(
            &model.training_solos()[location.solo_index],
            location.bar_index + TURN_BARS,
        )
    });
    call_locations[..PRACTICE_TRIAL_COUNT + scored_count].shuffle(&mut rng);
    let counts = TrialCounts { practice: PRACTICE_TRIAL_COUNT, scored: scored_count };
    build_trial_set(counts, seed, |index, correct_answer, rng| {
        Ok(build_trial(model, call_locations[index], engine, correct_answer, rng))
    })
}

/// Returns the index of the first bar of each usable call in `solo`. No bar is used twice, so that
/// a listener cannot recognise a turn from another trial.
fn find_call_starts(solo: &TrainingSolo) -> Vec<usize> {
    let bars = &solo.chart.bars;
    let is_usable_turn = |first_index: usize| {
        let turn = &bars[first_index..first_index + TURN_BARS];
        let notes =
            Note::slice_overlapping(&solo.written_notes, turn[0].start, turn[TURN_BARS - 1].start);
        notes.len() >= MIN_TURN_NOTES && !turn.iter().any(|bar| bar.is_short())
    };
    let is_selected_turn = |first_index: usize| {
        (first_index..first_index + TURN_BARS).all(|index| solo.is_bar_selected(index))
    };
    // Turns are aligned with the first full bar that is selected.
    let first_full_bar = solo
        .selected_bars
        .iter()
        .find(|&&index| bars.get(index).is_some_and(|bar| !bar.is_short()));
    let mut call_start = first_full_bar.map_or(0, |index| index % TURN_BARS);
    let mut call_starts = Vec::new();
    while call_start + 2 * TURN_BARS <= bars.len() {
        let answer_start = call_start + TURN_BARS;
        if is_usable_turn(call_start)
            && is_usable_turn(answer_start)
            && is_selected_turn(answer_start)
        {
            call_starts.push(call_start);
            call_start += 2 * TURN_BARS;
        } else {
            call_start += TURN_BARS;
        }
    }
    call_starts
}

/// Returns whether no note of `solo` starts shortly before bar `bar_index`.
///
/// The bar itself must not be examined. That would favour turns in which the soloist enters late,
/// with no such bias in BoB's turns.
fn has_phrase_gap_before(solo: &TrainingSolo, bar_index: usize) -> bool {
    let bar_start = solo.chart.bars[bar_index].start;
    let earlier_notes = Note::slice_overlapping(&solo.written_notes, Beats::ZERO, bar_start);
    earlier_notes.last().is_none_or(|last| (bar_start - last.onset).to_played() >= PHRASE_GAP_BEATS)
}

/// Builds the trial for the call at `location`. The soloist's clip has the index `correct_answer`.
fn build_trial(
    model: &PlayerModel,
    location: BarLocation,
    engine: Engine,
    correct_answer: usize,
    rng: &mut SeededRng,
) -> Trial {
    let solo = &model.training_solos()[location.solo_index];
    let end_bar = solo.chart.bars.len().min(location.bar_index + 3 * TURN_BARS);
    let chart = solo.chart.select_bars(location.bar_index..end_bar);
    let tempo =
        chart.compute_mean_tempo().round().clamp(*TEMPO_RANGE_BPM.start(), *TEMPO_RANGE_BPM.end());
    let form = Form::new(Chart { tempo_map: TempoMap::from_tempo(tempo), ..chart });
    let call_backing = BackingTrack::new(&form, 0..TURN_BARS, tempo, rng);
    let answer_backing = BackingTrack::new(&form, TURN_BARS..2 * TURN_BARS, tempo, rng);
    let call_start = solo.chart.bars[location.bar_index].start;
    let call_length = call_backing.length();
    let answer_length = answer_backing.length();

    let call_line = extract_excerpt(&solo.written_notes, call_start, call_length);
    let settings =
        JamSettings { seed: rng.random(), tempo, turn_bars: TURN_BARS, warm_up_bars: 0, engine };
    let held_out_model = build_held_out_model(model, location).map(Arc::new);
    let output = trade_with_take(&Solo::Written(call_line.clone()), form, held_out_model, settings);
    let bob_line =
        extract_excerpt(&output.score.parts[Role::Bob as usize].notes, call_length, answer_length);
    let mut soloist_line =
        extract_excerpt(&solo.written_notes, call_start + call_length, answer_length);
    if solo.played_notes.is_empty() {
        soloist_line = extract_excerpt(
            &answer_backing.requantise_line(&soloist_line),
            Beats::ZERO,
            answer_length,
        );
    }

    let mut answers = [(ClipOrigin::Soloist, soloist_line), (ClipOrigin::Bob, bob_line)];
    answers.rotate_left(correct_answer);
    Trial {
        location,
        call: Some(call_backing.build_clip(Role::Player, &call_line)),
        pair: answers.each_ref().map(|(_, line)| answer_backing.build_clip(Role::Bob, line)),
        origins: answers.map(|(origin, _)| origin),
    }
}

/// Rebuilds `model` without the call at `location` and its real continuation, keeping its modes.
/// Returns `None` if no informative bar remains.
fn build_held_out_model(model: &PlayerModel, location: BarLocation) -> Option<PlayerModel> {
    let held_out_bars = location.bar_index..location.bar_index + 2 * TURN_BARS;
    let mut solos = model.training_solos().to_vec();
    solos[location.solo_index].selected_bars.retain(|bar_index| !held_out_bars.contains(bar_index));
    let modes = View::ALL.map(|view| model.playing_modes().mixture(view).modes().to_vec());
    PlayerModel::from_stored_modes(solos, model.training_options(), modes).ok()
}

/// Returns the notes of `line` that start within `length` after `start`, shifted to time zero and
/// clipped to `length`. Only their pitch and rhythm are kept.
fn extract_excerpt(line: &[Note], start: Beats, length: Beats) -> Vec<Note> {
    Note::slice_by_onset(line, start, start + length)
        .iter()
        .map(|note| {
            let onset = note.onset - start;
            Note::new(onset, note.duration.min(length - onset), note.pitch)
        })
        .collect()
}
