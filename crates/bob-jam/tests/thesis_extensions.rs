//! Tests of the extensions that the thesis proposes: mode updating, phrase segmentation, merged
//! ties, predicted goals and the exact chain.

mod common;

use std::sync::Arc;

use bob_jam::{
    Ablation, Engine, GoalSource, Jam, JamEvent, JamSettings, JazzControls, ModePredictor,
    PlayerModel, Segmentation, Solo, ThesisOptions, TradeOutput, TrainingOptions, trade_with_take,
};
use bob_modes::{ChainKind, ModeCountRule, TiePolicy, View};
use bob_music::{Beats, Note, PlayedBeats, Role};
use common::{
    BLUES, THESIS_SETTINGS, build_form, generate_solo, run_jam, to_key_events, train_model,
};

const STEPWISE_PITCHES: [u8; 8] = [60, 61, 62, 63, 64, 63, 62, 61];
const LEAPING_PITCHES: [u8; 8] = [60, 67, 60, 69, 62, 69, 60, 67];

fn train_blues_model(solo: Solo, options: TrainingOptions) -> Arc<PlayerModel> {
    train_model(solo, &build_form(BLUES, "4/4"), options)
}

/// Trades fours with `solo` over the blues, using the thesis engine with `options`.
fn trade_over_blues(solo: &Solo, model: Arc<PlayerModel>, options: ThesisOptions) -> TradeOutput {
    let settings = JamSettings { engine: Engine::Thesis(options), ..THESIS_SETTINGS };
    trade_with_take(solo, build_form(BLUES, "4/4"), Some(model), settings)
}

/// Builds `bar_count` bars of eighth notes. `select_pitches` returns the pitches for a bar index.
fn build_eighth_notes(bar_count: usize, select_pitches: impl Fn(usize) -> [u8; 8]) -> Vec<Note> {
    (0..8 * bar_count)
        .map(|index| {
            Note::new(
                Beats::EIGHTH * index as i64,
                Beats::EIGHTH,
                select_pitches(index / 8)[index % 8],
            )
        })
        .collect()
}

/// Counts the intervals between consecutive `pitches` that are larger than a whole tone.
fn count_leaps(pitches: impl Iterator<Item = u8>) -> usize {
    pitches
        .collect::<Vec<_>>()
        .array_windows()
        .filter(|[pitch, next]| pitch.abs_diff(*next) > 2)
        .count()
}

#[test]
fn mode_updating_lowers_surprise_after_style_change() {
    let form = build_form(BLUES, "4/4");
    let model =
        train_blues_model(Solo::Played(generate_solo(&form, 0..72, 9)), TrainingOptions::default());
    let mut notes = generate_solo(&form, 0..48, 2);
    for (index, note) in
        notes.iter_mut().enumerate().filter(|(_, note)| note.onset > PlayedBeats(64.0))
    {
        note.pitch = STEPWISE_PITCHES[index % 8];
    }
    let key_events = to_key_events(&notes);
    for uses_jazz_engine in [false, true] {
        let [frozen_bits, updated_bits] = [true, false].map(|freeze_modes| {
            let engine = if uses_jazz_engine {
                let ablation = freeze_modes.then_some(Ablation::ModeUpdating);
                Engine::Jazz(JazzControls { ablation, ..JazzControls::default() })
            } else {
                Engine::Thesis(ThesisOptions { freeze_modes, ..ThesisOptions::default() })
            };
            let mut jam = Jam::new(
                form.clone(),
                JamSettings { engine, ..THESIS_SETTINGS },
                Some(model.clone()),
            );
            let mut surprises = Vec::new();
            for beat in (0..184).map(f64::from) {
                let mut transcribed_bar = None;
                run_jam(&mut jam, &key_events, beat..beat + 1.0, 1.0, |_, event| {
                    if let JamEvent::BarTranscribed(bar_index @ 24..) = event {
                        transcribed_bar = Some(bar_index);
                    }
                });
                if let Some(bar_index) = transcribed_bar {
                    let (_, bar) = jam.transcribe_bar(bar_index);
                    surprises.push(jam.playing_modes().unwrap().perceive_bar(&bar).surprise_bits);
                }
            }
            assert_eq!(surprises.len(), 12);
            assert_eq!(jam.playing_modes() == Some(model.playing_modes()), freeze_modes);
            surprises.iter().sum::<f64>()
        });
        assert!(
            updated_bits < 0.75 * frozen_bits,
            "{updated_bits} bits updated, {frozen_bits} frozen"
        );
    }
}

#[test]
fn phrase_segments_span_bar_lines_between_rests() {
    let mut line = build_eighth_notes(12, |_| STEPWISE_PITCHES);
    line.retain(|note| !(9.0..12.0).contains(&((note.onset.to_f64() + 10.0) % 12.0)));
    let options =
        TrainingOptions { segmentation: Segmentation::Phrases, ..TrainingOptions::default() };
    let model = train_blues_model(Solo::Written(line), options);
    let slot_counts: Vec<_> = model.segments().iter().map(|phrase| phrase.slots.len()).collect();
    assert_eq!(slot_counts, [18, 18, 18, 18]);
}

#[test]
fn merged_ties_are_not_unisons_and_are_preserved_in_answer() {
    // Each bar has a note that is tied over its middle, and ends with a repeated note.
    let bar_notes = [(0.0, 1.5, 60), (1.5, 1.5, 64), (3.0, 0.5, 67), (3.5, 0.5, 67)];
    let line = (0..12).flat_map(|bar_index| {
        bar_notes.map(|(offset, duration, pitch)| {
            Note::new(
                Beats::from_f64(4.0 * f64::from(bar_index) + offset),
                Beats::from_f64(duration),
                pitch,
            )
        })
    });
    let solo = Solo::Written(line.collect());
    let [repeat_model, merged_model] =
        [TiePolicy::AsRepeats, TiePolicy::Merged].map(|tie_policy| {
            train_blues_model(
                solo.clone(),
                TrainingOptions { tie_policy, ..TrainingOptions::default() },
            )
        });
    let count_unisons =
        |model: &PlayerModel| model.segments()[1].histograms[View::Interval].count_at(0);
    assert_eq!(count_unisons(&repeat_model), 3);
    assert_eq!(count_unisons(&merged_model), 1);

    let output = trade_over_blues(&solo, merged_model, ThesisOptions::default());
    let is_tied_over_middle =
        |note: &&Note| note.onset.to_f64() % 4.0 == 1.5 && note.duration.to_f64() > 0.5;
    let tied_count =
        output.score.parts[Role::Bob as usize].notes.iter().filter(is_tied_over_middle).count();
    assert!(tied_count >= 6, "{tied_count} of eight bars");
}

#[test]
fn merged_ties_cross_bar_lines_only_where_call_does() {
    let count_bar_line_ties = |first_onset: f64, select_pitch: fn(u8) -> u8| {
        let build_half_note = |index: u8| {
            let onset = Beats::from_f64(first_onset + 2.0 * f64::from(index));
            Note::new(onset, Beats::new(2, 1), select_pitch(index))
        };
        let solo = Solo::Written((0..23).map(build_half_note).collect());
        let options =
            TrainingOptions { tie_policy: TiePolicy::Merged, ..TrainingOptions::default() };
        let output = trade_over_blues(
            &solo,
            train_blues_model(solo.clone(), options),
            ThesisOptions::default(),
        );
        let crosses_bar_line =
            |note: &&Note| note.onset.to_f64() % 4.0 + note.duration.to_f64() > 4.01;
        output.score.parts[Role::Bob as usize].notes.iter().filter(crosses_bar_line).count()
    };
    assert_eq!(count_bar_line_ties(0.0, |_| 60), 0);
    let tied_count = count_bar_line_ties(1.0, |index| STEPWISE_PITCHES[usize::from(index % 8)]);
    assert!(tied_count >= 5, "{tied_count} of six bar lines");
}

#[test]
fn predicted_goals_continue_pattern_that_copied_goals_do_not() {
    // The period is six bars, so a bar often differs from the bar one turn earlier.
    let select_pitches =
        |bar_index: usize| if bar_index % 6 < 3 { STEPWISE_PITCHES } else { LEAPING_PITCHES };
    let options = TrainingOptions {
        mode_count: ModeCountRule::Fixed([2, 2, 1]),
        ..TrainingOptions::default()
    };
    let model = train_blues_model(Solo::Written(build_eighth_notes(96, select_pitches)), options);
    let bar_modes: Vec<_> =
        model.classify_training_bars().map(|(_, perception)| perception.mode_indices).collect();
    let probabilities =
        ModePredictor::from_player_model(&model).predict_modes(View::Interval, &bar_modes[..4]);
    assert!(probabilities[bar_modes[4][View::Interval as usize]] > 0.9, "{probabilities:?}");

    // The call's first bar is stepwise, and its last bar starts the leaping part of the period.
    let call = Solo::Written(build_eighth_notes(4, select_pitches));
    let count_opening_leaps = |goal_source| {
        let output = trade_over_blues(
            &call,
            model.clone(),
            ThesisOptions { goal_source, ..ThesisOptions::default() },
        );
        count_leaps(output.score.parts[Role::Bob as usize].notes[..6].iter().map(|note| note.pitch))
    };
    assert!(count_opening_leaps(GoalSource::Copied) <= 1);
    assert!(count_opening_leaps(GoalSource::Predicted) >= 4);
}

#[test]
fn exact_chain_answers_each_bar_in_mode_of_call() {
    let select_pitches = |bar_index: usize| {
        if bar_index.is_multiple_of(2) { STEPWISE_PITCHES } else { LEAPING_PITCHES }
    };
    let options = TrainingOptions {
        mode_count: ModeCountRule::Fixed([2, 2, 2]),
        ..TrainingOptions::default()
    };
    let model = train_blues_model(Solo::Written(build_eighth_notes(48, select_pitches)), options);
    let call = Solo::Written(build_eighth_notes(4, select_pitches));
    let output = trade_over_blues(
        &call,
        model,
        ThesisOptions { chain_kind: ChainKind::Exact, ..ThesisOptions::default() },
    );
    let count_bar_leaps = |bar_index: usize| {
        let notes = output.performance.parts[Role::Bob as usize].notes.iter();
        count_leaps(
            notes
                .filter(|note| (note.onset.to_f64() / 4.0) as usize == bar_index)
                .map(|note| note.pitch),
        )
    };
    assert!(count_bar_leaps(4) + count_bar_leaps(6) <= 2);
    assert!(count_bar_leaps(5) + count_bar_leaps(7) >= 10);
}
