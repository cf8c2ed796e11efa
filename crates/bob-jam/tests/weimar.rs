//! Measures the extensions that the thesis proposes, on the `check` solos of the Weimar Jazz
//! Database.
//!
//! These tests need that data, so they are ignored by default. Run them with
//! `cargo test --test weimar -- --ignored --nocapture`.

use std::sync::LazyLock;

use bob_formats::Music;
use bob_formats::weimar::{self, SoloTables};
use bob_jam::{
    BarLocation, Form, ModePredictor, PlayerModel, Segmentation, Solo, TrainingOptions,
    TrainingSolo,
};
use bob_modes::{
    Goal, Histogram, Histograms, MAX_MODE_COUNT, ModeCountRule, ObservedBar, Perception,
    PitchChain, PlayingModes, Segment, StepConstraint, SummaryStatistics, TiePolicy, View,
    WalkConstraints, find_phrase_starts,
};
use bob_music::{PitchSet, Seconds, create_rng};

const DATA_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/weimar");
/// The threshold of the baseline phrase detector. It is the value that is best on the `train`
/// solos.
const MIN_PHRASE_REST_SECONDS: Seconds = Seconds(0.3);
/// The number of informative bars that each half of a split solo must have.
const MIN_HALF_BARS: usize = 24;

static SOLOS: LazyLock<Vec<TrainingSolo>> = LazyLock::new(|| {
    let catalogue = String::from_utf8(read_table("solos")).unwrap();
    catalogue.lines().filter(|row| row.ends_with("check")).map(load_solo).collect()
});
static DEFAULT_SPLITS: LazyLock<Vec<SplitSolo>> =
    LazyLock::new(|| split_solos(TrainingOptions::default()));

/// A model that is trained on the first half of a solo, and the second half for testing.
struct SplitSolo {
    model: PlayerModel,
    /// The informative bars of the second half, each with its index.
    test_bars: Vec<(usize, ObservedBar)>,
}

fn read_table(name: &str) -> Vec<u8> {
    std::fs::read(format!("{DATA_DIRECTORY}/{name}.csv")).unwrap()
}

/// Loads the solo whose id starts `catalogue_row`.
fn load_solo(catalogue_row: &str) -> TrainingSolo {
    let id = catalogue_row.trim_start_matches('"').split_inclusive("_FINAL").next().unwrap();
    let melody = &read_table(&format!("melody/{id}"));
    let beats = &read_table(&format!("beats/{id}_beattrack"));
    let Ok(Music::Performance(mut take)) =
        weimar::read_solo(SoloTables { id, melody, beats, catalogue: None })
    else {
        panic!("expected solo {id} to parse as a performance")
    };
    let notes = take.parts.remove(0).notes;
    let tempo_map = take.chart.tempo_map.clone();
    TrainingSolo::new(Solo::Played(notes), &Form::new(take.chart), tempo_map)
}

/// Splits each solo that is long enough, and trains its model with `options`.
fn split_solos(options: TrainingOptions) -> Vec<SplitSolo> {
    let mut splits = Vec::new();
    for solo in SOLOS.iter() {
        let mut bars: Vec<_> = solo.iter_informative_bars().collect();
        if bars.len() / 2 < MIN_HALF_BARS {
            continue;
        }
        let test_bars = bars.split_off(bars.len() / 2);
        let (first_test_index, _) = test_bars[0];
        let first_half =
            TrainingSolo { selected_bars: (0..first_test_index).collect(), ..solo.clone() };
        let model = PlayerModel::train_from_solos(vec![first_half], options, 0).unwrap();
        splits.push(SplitSolo { model, test_bars });
    }
    splits
}

fn compute_mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    SummaryStatistics::from_values(values.into_iter().map(Into::into)).mean
}

/// Prints the precision, recall and F1 score of `find_starts`, which returns the index of the first
/// note of each phrase, against the transcribers' marks. Returns the F1 score.
fn evaluate_phrase_detector(name: &str, find_starts: fn(&TrainingSolo) -> Vec<usize>) -> f64 {
    let mut correct_count = 0.0;
    let mut detected_count = 0.0;
    let mut marked_count = 0.0;
    for solo in SOLOS.iter() {
        // The first note is excluded, because it starts a phrase under any rule.
        let starts: Vec<_> = find_starts(solo).into_iter().filter(|&index| index > 0).collect();
        correct_count +=
            starts.iter().filter(|&&index| solo.played_notes[index].starts_phrase).count() as f64;
        detected_count += starts.len() as f64;
        marked_count +=
            solo.played_notes[1..].iter().filter(|note| note.starts_phrase).count() as f64;
    }
    let precision = correct_count / detected_count;
    let recall = correct_count / marked_count;
    let f1 = 2.0 * correct_count / (detected_count + marked_count);
    println!(
        "{name}: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3} of {marked_count} in {} solos",
        SOLOS.len()
    );
    f1
}

/// Returns the indices of the notes that follow a rest of at least [`MIN_PHRASE_REST_SECONDS`].
fn find_notes_after_rests(solo: &TrainingSolo) -> Vec<usize> {
    let notes = &solo.played_notes;
    let to_seconds = |beat| solo.chart.tempo_map.beats_to_seconds(beat);
    (1..notes.len())
        .filter(|&index| {
            let previous = &notes[index - 1];
            to_seconds(notes[index].onset) - to_seconds(previous.onset + previous.duration)
                >= MIN_PHRASE_REST_SECONDS
        })
        .collect()
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn phrase_detector_outperforms_rest_threshold() {
    let baseline_f1 = evaluate_phrase_detector("Rests", find_notes_after_rests);
    let detector_f1 = evaluate_phrase_detector("Boundaries", |solo| {
        find_phrase_starts(&solo.played_notes, &solo.chart.tempo_map)
    });
    assert!(detector_f1 > baseline_f1);
}

/// Prints and returns the mean number of runs, out of ten, in which `select_count` gives its most
/// frequent mode count. `select_count` receives a solo's histograms, the view and the index of the
/// run.
fn measure_count_agreement(
    name: &str,
    select_count: fn(&mut Vec<Histogram>, View, usize) -> usize,
) -> f64 {
    let mut agreements = Vec::new();
    for solo in SOLOS.iter().step_by(7).take(10) {
        for view in View::ALL {
            let histograms: Vec<_> = solo
                .iter_informative_bars()
                .map(|(_, bar)| bar.to_segment(TiePolicy::AsRepeats).histograms[view])
                .collect();
            let mut frequencies = [0_u8; MAX_MODE_COUNT + 1];
            for run_index in 0..10 {
                frequencies[select_count(&mut histograms.clone(), view, run_index)] += 1;
            }
            agreements.push(frequencies.into_iter().max().unwrap());
        }
    }
    let mean_agreement = compute_mean(agreements);
    println!("{name}: {mean_agreement:.1} runs of 10 agree");
    mean_agreement
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn default_mode_count_rule_is_more_stable_than_thesis_rule() {
    let thesis_agreement =
        measure_count_agreement("The thesis's rule", |histograms, view, run_index| {
            ModeCountRule::Thesis.select_mode_count(histograms, view, run_index as u64)
        });
    let default_agreement =
        measure_count_agreement("The default, less one bar", |histograms, view, run_index| {
            histograms.remove(run_index);
            ModeCountRule::Incremental.select_mode_count(histograms, view, 0)
        });
    assert!(default_agreement > thesis_agreement);
}

/// Computes the log likelihood of `segments` under the interval and direction modes of `model`.
/// Pitch classes are excluded, because they would identify the tune instead of the soloist.
fn compute_style_likelihood(model: &PlayerModel, segments: &[Segment]) -> f64 {
    [View::Interval, View::Direction]
        .into_iter()
        .map(|view| {
            model
                .playing_modes()
                .mixture(view)
                .compute_log_likelihood(&PlayingModes::collect_histograms(segments, view))
        })
        .sum()
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn modes_identify_soloist_of_four_bars_with_any_training_options() {
    let defaults = TrainingOptions::default();
    for options in [
        defaults,
        TrainingOptions { mode_count: ModeCountRule::Thesis, ..defaults },
        TrainingOptions { segmentation: Segmentation::Phrases, ..defaults },
        TrainingOptions { tie_policy: TiePolicy::Merged, ..defaults },
    ] {
        let splits = split_solos(options);
        let mut outcomes = Vec::new();
        let mut mode_counts = Vec::new();
        let mut hardnesses = Vec::new();
        for SplitSolo { model, test_bars } in &splits {
            let segments: Vec<Segment> =
                test_bars.iter().map(|(_, bar)| bar.to_segment(options.tie_policy)).collect();
            let (turns, _) = segments.as_chunks::<4>();
            for turn in turns {
                let own_likelihood = compute_style_likelihood(model, turn);
                outcomes.push(
                    splits.iter().all(|other| {
                        compute_style_likelihood(&other.model, turn) <= own_likelihood
                    }),
                );
            }
            for view in View::ALL {
                mode_counts.push(model.playing_modes().mixture(view).modes().len() as f64);
                hardnesses.push(model.relearn_view(view, 0).estimate_hardness().mean);
            }
        }
        let accuracy = compute_mean(outcomes.iter().copied());
        println!(
            "{options:?}: {accuracy:.3} of {} fours among {} solos; {:.1} modes a view, hardness {:.3}",
            outcomes.len(),
            splits.len(),
            compute_mean(mode_counts),
            compute_mean(hardnesses),
        );
        assert!(accuracy > 2.0 / splits.len() as f64);
    }
}

/// Measures the mean surprise, in bits per bar, of the first [`MIN_HALF_BARS`] of `test_bars`. If
/// `updates_modes`, each bar updates the modes after it is measured, as in a jam.
fn measure_mean_surprise(
    model: &PlayerModel,
    test_bars: &[(usize, ObservedBar)],
    updates_modes: bool,
) -> f64 {
    let mut modes = model.playing_modes().clone();
    let mut mean_bits = 0.0;
    for (_, bar) in &test_bars[..MIN_HALF_BARS] {
        mean_bits += modes.perceive_bar(bar).surprise_bits / MIN_HALF_BARS as f64;
        if updates_modes {
            modes.update_from_bar(bar);
        }
    }
    mean_bits
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn mode_updating_lowers_surprise_for_same_and_different_soloist() {
    let splits = &*DEFAULT_SPLITS;
    for (name, offset) in [("The same soloist", 0), ("Another soloist", splits.len() / 2)] {
        let [frozen_bits, updated_bits] = [false, true].map(|updates_modes| {
            let measure_split = |index: usize| {
                let test_bars = &splits[(index + offset) % splits.len()].test_bars;
                measure_mean_surprise(&splits[index].model, test_bars, updates_modes)
            };
            (0..splits.len()).map(measure_split).collect::<Vec<_>>()
        });
        let improved_count = updated_bits
            .iter()
            .zip(&frozen_bits)
            .filter(|(updated, frozen)| updated < frozen)
            .count();
        let frozen_mean = compute_mean(frozen_bits);
        let updated_mean = compute_mean(updated_bits);
        println!(
            "{name}: {frozen_mean:.1} bits a bar, and {updated_mean:.1} with updating; \
             lower in {improved_count} of {}",
            splits.len()
        );
        assert!(updated_mean < frozen_mean);
    }
}

/// The result of each way of predicting one bar's mode in one view.
struct PredictionOutcome {
    /// Whether the bar has the mode of the bar one turn earlier.
    is_copy_correct: bool,
    /// The probability that a mode sampled from the predictor is correct.
    sample_probability: f64,
    is_most_likely_correct: bool,
    /// Whether the bar has the mode with the largest mixture weight.
    is_heaviest_correct: bool,
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn most_likely_predicted_mode_is_more_accurate_than_copied_mode() {
    let mut outcomes = Vec::new();
    for SplitSolo { model, test_bars } in DEFAULT_SPLITS.iter() {
        let modes = model.playing_modes();
        let mut predictor = ModePredictor::from_player_model(model);
        let mut history: Vec<_> =
            model.classify_training_bars().map(|(_, perception)| perception.mode_indices).collect();
        for (bar_index, bar) in test_bars {
            let mode_indices = modes.perceive_bar(bar).mode_indices;
            for view in View::ALL.into_iter().filter(|&view| modes.mode_counts()[view as usize] > 1)
            {
                let probabilities = predictor.predict_modes(view, &history);
                let actual_mode = mode_indices[view as usize];
                outcomes.push(PredictionOutcome {
                    is_copy_correct: history[history.len() - 4][view as usize] == actual_mode,
                    sample_probability: probabilities[actual_mode],
                    is_most_likely_correct: probabilities
                        .iter()
                        .all(|&other| other <= probabilities[actual_mode]),
                    is_heaviest_correct: actual_mode == 0,
                });
            }
            predictor
                .observe_bar(BarLocation { solo_index: 0, bar_index: *bar_index }, mode_indices);
            history.push(mode_indices);
        }
    }
    let copy_accuracy = compute_mean(outcomes.iter().map(|outcome| outcome.is_copy_correct));
    let sample_accuracy = compute_mean(outcomes.iter().map(|outcome| outcome.sample_probability));
    let most_likely_accuracy =
        compute_mean(outcomes.iter().map(|outcome| outcome.is_most_likely_correct));
    let heaviest_accuracy =
        compute_mean(outcomes.iter().map(|outcome| outcome.is_heaviest_correct));
    println!(
        "Right: copied {copy_accuracy:.3}, drawn {sample_accuracy:.3}, likeliest \
         {most_likely_accuracy:.3}, heaviest {heaviest_accuracy:.3}, of {}",
        outcomes.len()
    );
    assert!(most_likely_accuracy > copy_accuracy);
}

const WALK_LENGTH: usize = 2000;
const WALK_COUNT: u64 = 100;

/// Estimates the probability of each bin of each view from [`WALK_COUNT`] walks of `chain`.
fn estimate_bin_probabilities(chain: &PitchChain) -> [Vec<f64>; 3] {
    let mut walk = Vec::new();
    let mut pitches = Vec::new();
    for stream_id in 0..WALK_COUNT {
        chain.sample_walk(&mut walk, &mut create_rng(0, stream_id));
        pitches.extend(&walk);
    }
    let histograms = Histograms::from_pitches(None, pitches);
    let step_count = WALK_LENGTH as f64 * WALK_COUNT as f64;
    View::ALL.map(|view| {
        (0..view.bin_count())
            .map(|bin| (f64::from(histograms[view].count_at(bin)) + 0.5) / step_count)
            .collect()
    })
}

/// Measures the largest difference in any bin between a target and the walks of its exact chain.
///
/// A trained mode is seldom feasible, so the target is the distribution of the practical chain's
/// walks for the first mode of `model`.
fn measure_exact_chain_error(model: &PlayerModel) -> f64 {
    let step = StepConstraint { on_beat: false, may_repeat: true, allowed_pitches: PitchSet::ALL };
    let pitch_range = model.pitch_range();
    let constraints = WalkConstraints {
        previous_pitch: pitch_range.start().midpoint(*pitch_range.end()),
        pitch_range,
        max_interval: 16,
        steps: vec![step; WALK_LENGTH],
    };
    let goal = Goal {
        perception: Perception { mode_indices: [0; 3], surprise_bits: 0.0 },
        transposition: 0,
    };
    let weights = model.playing_modes().compute_transition_weights(&goal);
    let expected =
        estimate_bin_probabilities(&PitchChain::new(weights, constraints.clone()).unwrap());
    let actual =
        estimate_bin_probabilities(&PitchChain::with_max_entropy(&expected, constraints).unwrap());
    actual.concat().iter().zip(expected.concat()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
#[ignore = "needs the Weimar Jazz Database"]
fn exact_chain_reproduces_histograms_of_feasible_modes() {
    let errors = SummaryStatistics::from_values(
        DEFAULT_SPLITS.iter().step_by(2).map(|split| measure_exact_chain_error(&split.model)),
    );
    println!(
        "The largest gap in any bin, over {} modes: {errors:.4?}",
        DEFAULT_SPLITS.len().div_ceil(2)
    );
    assert!(errors.max < 0.01);
}
