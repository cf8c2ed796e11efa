//! Tests of building the trials of the three listening tests.

mod common;

use std::collections::HashSet;
use std::sync::LazyLock;

use bob_jam::listening::{
    ClipOrigin, Trial, TrialError, TrialSet, build_same_mode_trials, build_same_model_trials,
    build_soloist_or_bob_trials,
};
use bob_jam::{Engine, PlayerModel, Solo, TrainingOptions, TrainingSolo};
use bob_modes::{ModeCountRule, ObservedBar, TiePolicy, View};
use bob_music::{Note, Performance, TempoMap};
use common::{BLUES, build_form, generate_solo};

// The indices of the tests in `TRIAL_SETS`.
const SAME_MODE: usize = 0;
const SAME_MODEL: usize = 1;
const SOLOIST_OR_BOB: usize = 2;

static BLUES_MODEL: LazyLock<PlayerModel> =
    LazyLock::new(|| train_fixed_model(BLUES, 72, [3, 2, 2]));
// The next two models have no pitch class in common.
static C_MAJOR_MODEL: LazyLock<PlayerModel> =
    LazyLock::new(|| train_fixed_model("C6 C6 C6 C6", 24, [1, 2, 2]));
static D_FLAT_MODEL: LazyLock<PlayerModel> =
    LazyLock::new(|| train_fixed_model("Db6 Db6 Db6 Db6", 24, [1, 2, 2]));
static TRIAL_SETS: LazyLock<[TrialSet; 3]> = LazyLock::new(|| build_trial_sets(1));

/// Trains a model with `mode_counts` modes on `bar_count` generated bars over the chord `symbols`.
fn train_fixed_model(symbols: &str, bar_count: usize, mode_counts: [usize; 3]) -> PlayerModel {
    let form = build_form(symbols, "4/4");
    let solo = TrainingSolo::new(
        Solo::Played(generate_solo(&form, 0..bar_count, 1)),
        &form,
        TempoMap::from_tempo(160.0),
    );
    let options = TrainingOptions {
        mode_count: ModeCountRule::Fixed(mode_counts),
        ..TrainingOptions::default()
    };
    PlayerModel::train_from_solos(vec![solo], options, 1).unwrap()
}

fn build_trial_sets(seed: u64) -> [TrialSet; 3] {
    [
        build_same_mode_trials(&BLUES_MODEL, seed),
        build_same_model_trials(&C_MAJOR_MODEL, &D_FLAT_MODEL, seed),
        build_soloist_or_bob_trials(&BLUES_MODEL, Engine::default(), seed),
    ]
    .map(Result::unwrap)
}

fn collect_correct_answers(trials: &[Trial]) -> Vec<usize> {
    trials.iter().map(Trial::correct_answer).collect()
}

/// Collects the pitches of the solo part of `clip`.
fn collect_pitches(clip: &Performance) -> Vec<u8> {
    clip.parts[0].notes.iter().map(|note| note.pitch).collect()
}

#[test]
fn same_seed_gives_same_trials_and_other_seed_gives_other_order() {
    assert!(*TRIAL_SETS == build_trial_sets(1));
    for (trial_set, other_set) in TRIAL_SETS.iter().zip(build_trial_sets(2)) {
        assert_ne!(
            collect_correct_answers(&trial_set.scored),
            collect_correct_answers(&other_set.scored)
        );
    }
}

#[test]
fn correct_answers_are_balanced_as_in_thesis() {
    let count_answers = |trials: &[Trial]| {
        [0, 1].map(|answer| trials.iter().filter(|trial| trial.correct_answer() == answer).count())
    };
    assert_eq!(
        TRIAL_SETS.each_ref().map(|trial_set| count_answers(&trial_set.scored)),
        [[13, 12], [8, 7], [4, 4]]
    );
    assert_eq!(
        [SAME_MODE, SAME_MODEL].map(|index| count_answers(&TRIAL_SETS[index].practice)),
        [[1, 1]; 2]
    );
}

#[test]
fn same_mode_pairs_are_classified_according_to_correct_answer() {
    let solo = &BLUES_MODEL.training_solos()[0];
    for trial in &TRIAL_SETS[SAME_MODE].scored {
        let bar = solo.chart.bars[trial.location.bar_index];
        let [first_modes, second_modes] = trial.pair.each_ref().map(|clip| {
            let preceding_notes = solo
                .written_notes
                .iter()
                .filter(|note| note.onset < bar.start)
                .map(|note| Note { duration: note.duration.min(bar.start - note.onset), ..*note });
            let clip_notes = clip.parts[0].notes.iter().map(|note| {
                Note::new(
                    bar.start + note.onset.to_written(),
                    note.duration.to_written(),
                    note.pitch,
                )
            });
            let line: Vec<_> = preceding_notes.chain(clip_notes).collect();
            BLUES_MODEL.playing_modes().perceive_bar(&ObservedBar::new(&line, &bar)).mode_indices
        });
        let differing_view_count =
            first_modes.iter().zip(&second_modes).filter(|(a, b)| a != b).count();
        assert_eq!(differing_view_count, 3 * trial.correct_answer());
    }
}

#[test]
fn pairs_share_onsets_with_merged_ties() {
    let options = TrainingOptions {
        mode_count: ModeCountRule::Fixed([3, 2, 2]),
        tie_policy: TiePolicy::Merged,
        ..TrainingOptions::default()
    };
    let model =
        PlayerModel::train_from_solos(BLUES_MODEL.training_solos().to_vec(), options, 1).unwrap();
    let collect_onsets =
        |clip: &Performance| clip.parts[0].notes.iter().map(|note| note.onset).collect::<Vec<_>>();
    for Trial { pair: [first, second], .. } in build_same_mode_trials(&model, 1).unwrap().scored {
        assert_eq!(collect_onsets(&first), collect_onsets(&second));
    }
}

#[test]
fn only_second_clip_of_different_pair_uses_other_model() {
    let is_in_c_major = |clip: &Performance| {
        let pitches = collect_pitches(clip);
        2 * pitches.iter().filter(|&pitch| [0, 4, 7, 9].contains(&(pitch % 12))).count()
            > pitches.len()
    };
    for trial in &TRIAL_SETS[SAME_MODEL].scored {
        assert_eq!(trial.pair.each_ref().map(is_in_c_major), [true, trial.correct_answer() == 0]);
    }
}

#[test]
fn clips_of_pair_differ_only_in_solo_line() {
    for trial in TRIAL_SETS.iter().flat_map(|trial_set| &trial_set.scored) {
        let [first, second] = &trial.pair;
        assert_eq!(first.chart, second.chart);
        assert_eq!(first.parts[0].instrument, second.parts[0].instrument);
        assert_eq!(first.parts[1..], second.parts[1..]);
        assert_ne!(first.parts[0], second.parts[0]);
    }
    for Trial { pair, .. } in
        TRIAL_SETS[SAME_MODE].scored.iter().chain(&TRIAL_SETS[SAME_MODEL].scored)
    {
        let [first, second] = pair.each_ref().map(|clip| &clip.parts[0].notes);
        assert_eq!(first[0].onset, second[0].onset);
        assert_eq!(collect_pitches(&pair[0]).last(), collect_pitches(&pair[1]).last());
        assert!(first.iter().chain(second).all(|note| note.velocity == Note::MEZZO_FORTE));
    }
}

#[test]
fn soloist_clip_is_real_continuation_and_no_bar_is_reused() {
    let line = &BLUES_MODEL.training_solos()[0].written_notes;
    let TrialSet { practice, scored } = &TRIAL_SETS[SOLOIST_OR_BOB];
    let mut used_bars = HashSet::new();
    for trial in practice.iter().chain(scored) {
        let call_bar = trial.location.bar_index;
        let soloist_index = trial.correct_answer();
        let answer_start = 4.0 * (call_bar + 4) as f64;
        let expected_pitches: Vec<_> = line
            .iter()
            .filter(|note| (answer_start..answer_start + 16.0).contains(&note.onset.to_f64()))
            .map(|note| note.pitch)
            .collect();
        assert_eq!(trial.origins[soloist_index], ClipOrigin::Soloist);
        assert_eq!(collect_pitches(&trial.pair[soloist_index]), expected_pitches);
        assert!(collect_pitches(&trial.pair[1 - soloist_index]).len() >= 4);
        assert!((call_bar..call_bar + 8).all(|bar_index| used_bars.insert(bar_index)));
    }
}

#[test]
fn bob_clip_ignores_real_continuation_and_soloist_clip_ignores_dynamics() {
    let trial = &TRIAL_SETS[SOLOIST_OR_BOB].scored[0];
    let call_bar = trial.location.bar_index;
    let answer_span = 4.0 * (call_bar + 4) as f64..4.0 * (call_bar + 8) as f64;
    // `modify_note` receives the pitch and velocity of each note of the real continuation.
    let rebuild_pair = |modify_note: fn(&mut u8, &mut u8)| {
        let mut solo = BLUES_MODEL.training_solos()[0].clone();
        for note in
            solo.played_notes.iter_mut().filter(|note| answer_span.contains(&note.onset.to_f64()))
        {
            modify_note(&mut note.pitch, &mut note.velocity);
        }
        for note in
            solo.written_notes.iter_mut().filter(|note| answer_span.contains(&note.onset.to_f64()))
        {
            modify_note(&mut note.pitch, &mut note.velocity);
        }
        let modes =
            View::ALL.map(|view| BLUES_MODEL.playing_modes().mixture(view).modes().to_vec());
        let model =
            PlayerModel::from_stored_modes(vec![solo], BLUES_MODEL.training_options(), modes)
                .unwrap();
        build_soloist_or_bob_trials(&model, Engine::default(), 1).unwrap().scored.remove(0).pair
    };
    assert!(rebuild_pair(|_, velocity| *velocity = 20) == trial.pair);
    let transposed_pair = rebuild_pair(|pitch, _| *pitch += 1);
    let soloist_index = trial.correct_answer();
    assert!(transposed_pair[1 - soloist_index] == trial.pair[1 - soloist_index]);
    assert!(transposed_pair[soloist_index] != trial.pair[soloist_index]);
}

#[test]
fn insufficient_material_returns_specific_errors() {
    let short_model = train_fixed_model(BLUES, 6, [1, 1, 1]);
    assert_eq!(build_same_mode_trials(&short_model, 1), Err(TrialError::NoContrastingModes));
    assert_eq!(
        build_same_model_trials(&C_MAJOR_MODEL, &C_MAJOR_MODEL, 1),
        Err(TrialError::IdenticalModels)
    );
    assert!(matches!(
        build_same_model_trials(&short_model, &C_MAJOR_MODEL, 1),
        Err(TrialError::TooFewPassages { found: 2, .. })
    ));
    let message =
        build_soloist_or_bob_trials(&C_MAJOR_MODEL, Engine::default(), 1).unwrap_err().to_string();
    assert!(message.contains("expected at least 9 eight-bar passages"), "{message}");
    assert!(message.ends_with("found 3"), "{message}");
}
