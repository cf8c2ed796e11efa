//! Tests of the jazz engine's answers, for a range of calls, charts and controls.

mod common;

use std::collections::HashSet;
use std::sync::Arc;

use bob_jam::{
    Ablation, Engine, Form, Jam, JamSettings, JazzControls, PlayerModel, Solo, TrainingOptions,
    TrainingSolo, trade_with_take,
};
use bob_modes::ModeCountRule;
use bob_music::{Feel, PitchClassSet, PlayedBeats, PlayedNote, Role, TempoMap};
use common::{
    BLUES, THESIS_ENGINE, build_form, generate_solo, is_chord_tone, run_jam, to_key_events,
    train_model,
};

/// The number of seeds over which a statistic is averaged.
const SEED_COUNT: u64 = 12;

/// Builds settings for four-bar turns with the jazz engine and no warm-up.
fn build_settings(seed: u64, tempo: f64, controls: JazzControls) -> JamSettings {
    JamSettings { seed, tempo, turn_bars: 4, warm_up_bars: 0, engine: Engine::Jazz(controls) }
}

/// Trades with `calls` and no player model, and returns BoB's played notes.
fn generate_answer(form: &Form, calls: &[PlayedNote], settings: JamSettings) -> Vec<PlayedNote> {
    let mut output = trade_with_take(&Solo::Played(calls.to_vec()), form.clone(), None, settings);
    output.performance.parts.remove(Role::Bob as usize).notes
}

/// Generates one answer to `call` for each of [`SEED_COUNT`] seeds.
fn sample_answers(
    form: &Form,
    call: &[PlayedNote],
    tempo: f64,
    controls: JazzControls,
) -> Vec<Vec<PlayedNote>> {
    (0..SEED_COUNT)
        .map(|seed| generate_answer(form, call, build_settings(seed, tempo, controls)))
        .collect()
}

/// Computes the mean of `statistic` over `answers`.
fn compute_mean(answers: &[Vec<PlayedNote>], statistic: impl Fn(&[PlayedNote]) -> f64) -> f64 {
    answers.iter().map(|answer| statistic(answer)).sum::<f64>() / answers.len() as f64
}

/// Measures the fraction of `notes` that satisfy `predicate`, or 0 if there are none.
fn measure_fraction(notes: &[PlayedNote], predicate: impl Fn(&PlayedNote) -> bool) -> f64 {
    notes.iter().filter(|note| predicate(note)).count() as f64 / notes.len().max(1) as f64
}

fn count_notes(notes: &[PlayedNote]) -> f64 {
    notes.len() as f64
}

/// Returns whether `note` is a tone of its bar's chord. A slightly early note belongs to the next
/// bar.
fn is_note_in_chord(form: &Form, note: &PlayedNote) -> bool {
    is_chord_tone(form, note.onset + PlayedBeats(0.2), note.pitch)
}

/// Collects every sequence of three consecutive intervals in `notes`.
fn collect_interval_trigrams(notes: &[PlayedNote]) -> Vec<[u8; 3]> {
    notes
        .windows(4)
        .map(|window| {
            [1, 2, 3].map(|index| window[index].pitch.wrapping_sub(window[index - 1].pitch))
        })
        .collect()
}

#[test]
fn slow_pentatonic_call_gets_sparse_consonant_answer() {
    let form = build_form(BLUES, "4/4");
    let scale = PitchClassSet::from_pitches(&[10, 1, 3, 5, 8]);
    let call = [(0, 58), (1, 61), (2, 63), (4, 65), (6, 63), (8, 61), (9, 63), (10, 61), (12, 58)]
        .map(|(beat, pitch)| {
            PlayedNote::new(PlayedBeats(beat.into()), PlayedBeats(0.9), pitch, 80)
        });
    let answers = sample_answers(&form, &call, 90.0, JazzControls::default());
    let note_count = compute_mean(&answers, count_notes);
    let consonant_fraction = compute_mean(&answers, |answer| {
        measure_fraction(answer, |note| scale.contains(note.pitch) || is_note_in_chord(&form, note))
    });
    assert!((5.0..14.0).contains(&note_count), "{note_count} notes");
    assert!(consonant_fraction > 0.8, "{consonant_fraction}");
}

#[test]
fn empty_single_note_and_very_dense_calls_get_playable_answers() {
    let form = build_form(BLUES, "4/4");
    let dense_call: Vec<_> = (0..1600)
        .map(|index| {
            PlayedNote::new(
                PlayedBeats(f64::from(index) / 100.0),
                PlayedBeats(0.01),
                30 + (index * 37 % 70) as u8,
                127,
            )
        })
        .collect();
    for (call, expected_count) in [
        (&[][..], 4.0..45.0),
        (&[PlayedNote::new(PlayedBeats(2.0), PlayedBeats(4.0), 65, 70)], 3.0..25.0),
        (&dense_call, 12.0..110.0),
    ] {
        let answers = sample_answers(&form, call, 150.0, JazzControls::default());
        for answer in &answers {
            assert!(answer.iter().all(|note| note.onset >= PlayedBeats(16.0)
                && note.onset + note.duration <= PlayedBeats(32.001)));
            assert!(
                answer
                    .array_windows()
                    .all(|[note, next]| next.onset - note.onset > PlayedBeats(0.09))
            );
        }
        let note_count = compute_mean(&answers, count_notes);
        assert!(
            expected_count.contains(&note_count),
            "{note_count} notes after a call of {}",
            call.len()
        );
    }
}

#[test]
fn answers_match_key_and_density_in_waltz_bossa_ballad_and_chordless_forms() {
    for (symbols, meter, feel, tempo) in [
        ("F Bb C7 F", "3/4", Feel::Waltz, 170.0),
        ("Cm7 Fm7 G7 Cm7", "4/4", Feel::Bossa, 130.0),
        ("Ebmaj7 Cm7 Fm7 Bb7", "4/4", Feel::Ballad, 60.0),
        ("NC", "4/4", Feel::Straight, 100.0),
    ] {
        let form = build_form(symbols, meter).with_feel(feel);
        let call = generate_solo(&form, 0..4, 1);
        let call_pitch_classes: PitchClassSet = call.iter().map(|note| note.pitch).collect();
        let answers = sample_answers(&form, &call, tempo, JazzControls::default());
        let density_ratio = compute_mean(&answers, count_notes) / count_notes(&call);
        let in_key_fraction = compute_mean(&answers, |answer| {
            measure_fraction(answer, |note| call_pitch_classes.contains(note.pitch))
        });
        assert!((0.6..1.4).contains(&density_ratio), "{symbols}: {density_ratio}");
        assert!(in_key_fraction > 0.7, "{symbols}: {in_key_fraction}");
    }
}

#[test]
fn each_control_increases_its_statistic() {
    let form = build_form(BLUES, "4/4");
    let call = generate_solo(&form, 0..4, 2);
    let assert_increasing = |build_controls: fn(f32) -> JazzControls,
                             statistic: &dyn Fn(&[PlayedNote]) -> f64| {
        let means = [-1.0, 0.0, 1.0].map(|value| {
            compute_mean(&sample_answers(&form, &call, 150.0, build_controls(value)), statistic)
        });
        println!("{:?}: {means:.2?}", build_controls(1.0));
        assert!(means.is_sorted_by(|a, b| a < b), "{means:?}");
    };
    let call_trigrams = collect_interval_trigrams(&call);
    let measure_imitation = |answer: &[PlayedNote]| {
        let trigrams = collect_interval_trigrams(answer);
        trigrams.iter().filter(|trigram| call_trigrams.contains(trigram)).count() as f64
            / count_notes(answer)
    };
    let measure_dissonance =
        |answer: &[PlayedNote]| measure_fraction(answer, |note| !is_note_in_chord(&form, note));
    assert_increasing(|echo| JazzControls { echo, ..JazzControls::default() }, &measure_imitation);
    assert_increasing(
        |outside| JazzControls { outside, ..JazzControls::default() },
        &measure_dissonance,
    );
    assert_increasing(|busy| JazzControls { busy, ..JazzControls::default() }, &count_notes);

    let low_range = JazzControls { pitch_range: Some([30, 42]), ..JazzControls::default() };
    for answer in sample_answers(&form, &call, 150.0, low_range) {
        assert_eq!(measure_fraction(&answer, |note| (30..=42).contains(&note.pitch)), 1.0);
    }
}

#[test]
fn answers_start_with_call_motif_or_its_inversion() {
    let form = build_form(BLUES, "4/4");
    let motif = [(0.0, 58), (0.6, 65), (1.0, 62), (2.0, 67), (2.6, 63)];
    let call: Vec<_> = [0.0, 8.0]
        .iter()
        .flat_map(|start| {
            motif.map(|(offset, pitch)| {
                PlayedNote::new(PlayedBeats(start + offset), PlayedBeats(0.4), pitch, 80)
            })
        })
        .collect();
    let count_motif_openings = |ablation| {
        let starts_with_motif = |&seed: &u64| {
            let controls = JazzControls { ablation, ..JazzControls::default() };
            let answer = generate_answer(&form, &call, build_settings(seed, 140.0, controls));
            let intervals =
                answer.array_windows().map(|[note, next]| note.pitch.abs_diff(next.pitch));
            intervals.zip([7, 3]).all(|(interval, expected)| interval.abs_diff(expected) <= 1)
        };
        (0..60).filter(starts_with_motif).count()
    };
    let default_count = count_motif_openings(None);
    let ablated_count = count_motif_openings(Some(Ablation::Motif));
    assert!(
        default_count >= 12 && default_count >= 2 * ablated_count,
        "{default_count} and {ablated_count} of 60"
    );
}

#[test]
fn answers_obey_pinned_notes_and_scales() {
    let mut chart = build_form(BLUES, "4/4").chart().clone();
    for (bar_index, pin) in [(4, "G5"), (5, "E whole tone"), (7, "B3")] {
        chart.bars[bar_index].pin = Some(pin.parse().unwrap());
    }
    let form = Form::new(chart);
    for seed in 0..20 {
        let call = generate_solo(&form, 0..4, seed);
        let answer =
            generate_answer(&form, &call, build_settings(seed, 150.0, JazzControls::default()));
        let find_pitch_at = |time: f64| {
            answer
                .iter()
                .find(|note| (time - 0.05..time + 0.15).contains(&note.onset.to_f64()))
                .map(|note| note.pitch)
        };
        assert_eq!([16.0, 28.0].map(find_pitch_at), [Some(79), Some(59)]);
        let mut whole_tone_bar =
            answer.iter().filter(|note| (19.9..23.7).contains(&note.onset.to_f64()));
        assert!(whole_tone_bar.all(|note| note.pitch % 2 == 0));
    }
}

#[test]
fn future_notes_do_not_affect_earlier_answers() {
    let form = build_form(BLUES, "4/4");
    let calls = generate_solo(&form, 0..20, 3);
    for change_time in [15.4, 33.0, 47.5].map(PlayedBeats) {
        let modified_calls: Vec<_> = calls
            .iter()
            .map(|note| PlayedNote {
                pitch: note.pitch + if note.onset > change_time { 5 } else { 0 },
                ..*note
            })
            .collect();
        let collect_earlier_notes = |notes: &[PlayedNote]| {
            notes
                .iter()
                .copied()
                .filter(|note| note.onset < change_time + PlayedBeats(1.4))
                .collect::<Vec<_>>()
        };
        for seed in 0..5 {
            let settings = build_settings(seed, 150.0, JazzControls::default());
            let answers = generate_answer(&form, &calls, settings);
            let modified_answers = generate_answer(&form, &modified_calls, settings);
            assert_eq!(collect_earlier_notes(&answers), collect_earlier_notes(&modified_answers));
            assert_ne!(answers, modified_answers);
        }
    }
}

#[test]
fn live_jam_matches_offline_trade_for_any_tick_length() {
    let form = build_form(BLUES, "4/4");
    let settings = build_settings(1, 150.0, JazzControls::default());
    let calls = generate_solo(&form, 0..24, 2);
    let expected = generate_answer(&form, &calls, settings);
    for tick_beats in [0.013, 0.7] {
        let mut jam = Jam::new(form.clone(), settings, None);
        run_jam(&mut jam, &to_key_events(&calls), -9.0..96.1, tick_beats, |_, _| {});
        assert_eq!(jam.build_take(PlayedBeats(96.1)).parts[Role::Bob as usize].notes, expected);
    }
}

#[test]
fn repeated_call_gets_distinct_answers() {
    let form = build_form("F7", "4/4");
    let lick = generate_solo(&form, 0..4, 4);
    let calls: Vec<_> = (0..12)
        .flat_map(|turn_index| {
            lick.iter().map(move |note| PlayedNote {
                onset: note.onset + PlayedBeats(32.0) * f64::from(turn_index),
                ..*note
            })
        })
        .collect();
    let notes = generate_answer(&form, &calls, build_settings(1, 150.0, JazzControls::default()));
    // Duplicates are removed within each answer, because a riff may repeat there.
    let collect_pitch_ngrams = |answer: &[PlayedNote]| -> HashSet<Vec<u8>> {
        answer.windows(12).map(|window| window.iter().map(|note| note.pitch).collect()).collect()
    };
    let ngrams: Vec<_> = notes
        .chunk_by(|note, next| next.onset - note.onset < PlayedBeats(15.0))
        .flat_map(collect_pitch_ngrams)
        .collect();
    let distinct_count = ngrams.iter().collect::<HashSet<_>>().len();
    assert!(
        ngrams.len() > 150 && distinct_count == ngrams.len(),
        "{distinct_count} of {}",
        ngrams.len()
    );
}

/// The timing, articulation, dynamics and interval size of a synthetic player.
struct PlayerStyle {
    lag_beats: PlayedBeats,
    duration_beats: PlayedBeats,
    velocity: u8,
    interval_semitones: u8,
}

/// Trains a model on a blues in `style`, and returns BoB's answers to silence over different
/// chords.
fn generate_answers_in_style(style: PlayerStyle) -> Vec<PlayedNote> {
    let build_note = |eighth: u32| {
        let pitch = 60 + (eighth / 2 * 5 % 7) as u8 + style.interval_semitones * (eighth % 2) as u8;
        PlayedNote::new(
            PlayedBeats(f64::from(eighth) / 2.0) + style.lag_beats,
            style.duration_beats,
            pitch,
            style.velocity,
        )
    };
    let warm_up = (0..600).filter(|eighth| eighth % 16 < 12).map(build_note).collect();
    let solo = TrainingSolo::new(
        Solo::Played(warm_up),
        &build_form(BLUES, "4/4"),
        TempoMap::from_tempo(150.0),
    );
    let options =
        TrainingOptions { mode_count: ModeCountRule::Fixed([1; 3]), ..TrainingOptions::default() };
    let model = Arc::new(PlayerModel::train_from_solos(vec![solo], options, 0).unwrap());
    let form = build_form("Em7 A7 Dmaj7 Dmaj7", "4/4");
    (0..SEED_COUNT)
        .flat_map(|seed| {
            let settings = build_settings(seed, 150.0, JazzControls::default());
            let mut output = trade_with_take(
                &Solo::Played(Vec::new()),
                form.clone(),
                Some(model.clone()),
                settings,
            );
            output.performance.parts.remove(Role::Bob as usize).notes
        })
        .collect()
}

#[test]
fn player_style_transfers_to_another_tune_and_key() {
    let [staccato_notes, legato_notes] = [
        PlayerStyle {
            lag_beats: PlayedBeats::ZERO,
            duration_beats: PlayedBeats(0.15),
            velocity: 50,
            interval_semitones: 1,
        },
        PlayerStyle {
            lag_beats: PlayedBeats(0.15),
            duration_beats: PlayedBeats(0.48),
            velocity: 105,
            interval_semitones: 9,
        },
    ]
    .map(generate_answers_in_style);
    let assert_mean_difference =
        |name: &str, min_difference: f64, sum_statistic: fn(&[PlayedNote]) -> f64| {
            let [staccato, legato] = [&staccato_notes, &legato_notes]
                .map(|notes| sum_statistic(notes) / count_notes(notes));
            assert!(legato - staccato > min_difference, "{name}: {staccato} and {legato}");
        };
    assert_mean_difference("lag", 0.05, |notes| {
        notes.iter().map(|note| (note.onset.to_f64() + 0.15) % 0.5).sum()
    });
    assert_mean_difference("duration", 0.15, |notes| {
        notes.iter().map(|note| note.duration.to_f64()).sum()
    });
    assert_mean_difference("velocity", 35.0, |notes| {
        notes.iter().map(|note| f64::from(note.velocity)).sum()
    });
    assert_mean_difference("interval", 1.5, |notes| {
        notes.array_windows().map(|[note, next]| f64::from(note.pitch.abs_diff(next.pitch))).sum()
    });
}

#[test]
fn unsupported_meter_falls_back_to_thesis_engine() {
    let form = build_form(BLUES, "6/8");
    let model = train_model(
        Solo::Played(generate_solo(&form, 0..24, 1)),
        &form,
        TrainingOptions::default(),
    );
    let call = Solo::Played(generate_solo(&form, 0..4, 2));
    let jazz_settings = build_settings(1, 150.0, JazzControls::default());
    let [jazz_output, thesis_output] =
        [jazz_settings, JamSettings { engine: THESIS_ENGINE, ..jazz_settings }]
            .map(|settings| trade_with_take(&call, form.clone(), Some(model.clone()), settings));
    assert!(jazz_settings.engine.requires_player_model(&form));
    assert!(jazz_output == thesis_output);
}

#[test]
fn answers_resolve_by_last_beat_and_have_no_extreme_leaps() {
    let form = build_form(BLUES, "4/4");
    let call = generate_solo(&form, 0..4, 3);
    let answers: Vec<_> = (0..40)
        .map(|seed| {
            generate_answer(&form, &call, build_settings(seed, 180.0, JazzControls::default()))
        })
        .collect();
    let last_notes: Vec<_> = answers.iter().map(|answer| *answer.last().unwrap()).collect();
    assert!(last_notes.iter().all(|note| note.onset < PlayedBeats(31.5)));
    assert!(measure_fraction(&last_notes, |note| is_note_in_chord(&form, note)) >= 0.8);
    for answer in &answers {
        assert!(answer.array_windows().all(|[note, next]| note.pitch.abs_diff(next.pitch) <= 17));
    }
}
