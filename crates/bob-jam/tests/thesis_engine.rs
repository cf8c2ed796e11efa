//! Tests of the jam's state machine with the thesis engine.

mod common;

use std::sync::Arc;

use bob_jam::{
    Form, Jam, JamEvent, JamSettings, PlayerModel, Solo, TrainingOptions, Turn, trade_with_take,
};
use bob_music::{Bar, Beats, Meter, Note, PlayedBeats, PlayedNote, Role};
use common::{
    BLUES, THESIS_SETTINGS, build_form, generate_solo, is_chord_tone, run_jam, to_key_events,
    train_model,
};

/// Trains a model on 72 generated bars over `form`.
fn train_default_model(form: &Form) -> Arc<PlayerModel> {
    train_model(Solo::Played(generate_solo(form, 0..72, 9)), form, TrainingOptions::default())
}

/// Returns the indices of the bars in which any of `notes` starts.
fn find_occupied_bars(notes: &[Note], form: &Form) -> Vec<usize> {
    let mut bars: Vec<usize> =
        notes.iter().map(|note| form.find_bar_index(note.onset.to_played())).collect();
    bars.dedup();
    bars
}

/// Trades with `calls`, and returns BoB's quantised notes.
fn generate_answers(
    form: &Form,
    model: Arc<PlayerModel>,
    calls: Vec<PlayedNote>,
    settings: JamSettings,
) -> Vec<Note> {
    trade_with_take(&Solo::Played(calls), form.clone(), Some(model), settings)
        .score
        .parts
        .remove(Role::Bob as usize)
        .notes
}

fn measure_chord_tone_fraction(notes: &[Note], form: &Form) -> f64 {
    notes.iter().filter(|note| is_chord_tone(form, note.onset.to_played(), note.pitch)).count()
        as f64
        / notes.len() as f64
}

#[test]
fn jam_trains_on_warm_up_and_answers_only_in_bob_turns() {
    let form = build_form(BLUES, "4/4");
    let mut jam = Jam::new(form.clone(), JamSettings { warm_up_bars: 12, ..THESIS_SETTINGS }, None);
    let mut bass_beats = Vec::new();
    run_jam(
        &mut jam,
        &to_key_events(&generate_solo(&form, 0..28, 1)),
        -9.0..111.0,
        0.05,
        |_, event| {
            if let JamEvent::Key(Role::Bass, key) = event
                && key.velocity > 80
            {
                bass_beats.push(key.time.to_f64() as usize);
            }
        },
    );
    assert_eq!(find_occupied_bars(jam.answer_notes(), &form), [16, 17, 18, 19, 24, 25, 26, 27]);
    assert_eq!(bass_beats, (0..112).collect::<Vec<_>>(), "expected a bass note on every beat");
}

#[test]
fn warm_up_with_too_few_bars_is_extended_by_one_chorus() {
    let form = build_form(BLUES, "4/4");
    let mut jam = Jam::new(form.clone(), JamSettings { warm_up_bars: 12, ..THESIS_SETTINGS }, None);
    let mut extension_count = 0;
    run_jam(
        &mut jam,
        &to_key_events(&generate_solo(&form, 10..28, 1)),
        -9.0..127.0,
        0.05,
        |_, event| {
            extension_count += usize::from(event == JamEvent::WarmUpExtended);
        },
    );
    assert_eq!(extension_count, 1);
    assert_eq!([23, 24].map(|bar_index| jam.find_turn(bar_index)), [Turn::WarmUp, Turn::Player]);
    assert_eq!(find_occupied_bars(jam.answer_notes(), &form), [28, 29, 30, 31]);
}

#[test]
fn live_jam_matches_offline_trade_for_any_tick_length() {
    let form = build_form(BLUES, "4/4");
    let model = train_default_model(&form);
    let calls = generate_solo(&form, 0..24, 2);
    let offline = trade_with_take(
        &Solo::Played(calls.clone()),
        form.clone(),
        Some(model.clone()),
        THESIS_SETTINGS,
    );
    for tick_beats in [0.013, 0.7] {
        let mut jam = Jam::new(form.clone(), THESIS_SETTINGS, Some(model.clone()));
        run_jam(&mut jam, &to_key_events(&calls), -9.0..96.0, tick_beats, |_, _| {});
        assert_eq!(
            jam.build_take(PlayedBeats(96.0)).parts[Role::Bob as usize],
            offline.performance.parts[Role::Bob as usize]
        );
    }
    assert_ne!(
        generate_answers(&form, model, calls, JamSettings { seed: 2, ..THESIS_SETTINGS }),
        offline.score.parts[Role::Bob as usize].notes
    );
}

#[test]
fn future_notes_do_not_affect_earlier_answers() {
    let form = build_form(BLUES, "4/4");
    let model = train_default_model(&form);
    let calls = generate_solo(&form, 0..12, 3);
    let modified_calls = calls
        .iter()
        .map(|note| PlayedNote {
            pitch: note.pitch + if note.onset > PlayedBeats(15.4) { 5 } else { 0 },
            ..*note
        })
        .collect();
    let [answers, modified_answers] = [calls, modified_calls]
        .map(|calls| generate_answers(&form, model.clone(), calls, THESIS_SETTINGS));
    let extract_first_bar = |notes: &[Note]| {
        let first_bar = Note::slice_overlapping(notes, Beats::ZERO, Beats::new(20, 1));
        first_bar.iter().map(|note| (note.onset, note.pitch)).collect::<Vec<_>>()
    };
    assert_eq!(extract_first_bar(&answers), extract_first_bar(&modified_answers));
    assert_ne!(answers, modified_answers);
}

#[test]
fn answer_that_starts_late_continues_from_last_call_pitch() {
    let form = build_form("NC", "4/4");
    let model = train_default_model(&form);
    let compute_mean_first_pitch = |last_pitch: u8| {
        let call = [(2.0, 60), (3.0, 62), (4.0, 64), (8.0, 62), (15.5, last_pitch)]
            .map(|(onset, pitch)| PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.4), pitch, 80));
        let first_pitches = (0..20).map(|seed| {
            let answers = generate_answers(
                &form,
                model.clone(),
                call.to_vec(),
                JamSettings { seed, ..THESIS_SETTINGS },
            );
            u32::from(answers[0].pitch)
        });
        first_pitches.sum::<u32>() / 20
    };
    assert!(compute_mean_first_pitch(69) >= compute_mean_first_pitch(55) + 3);
}

#[test]
fn answer_pitches_follow_position_in_chorus() {
    let form = build_form("C7 C7 C7 C7 F#7 F#7 F#7 F#7", "4/4");
    let answers = generate_answers(
        &form,
        train_default_model(&form),
        generate_solo(&form, 0..64, 4),
        THESIS_SETTINGS,
    );
    assert!(measure_chord_tone_fraction(&answers, &form) > 0.9);
}

#[test]
fn mode_is_transposed_to_fit_unseen_chords() {
    let model = train_default_model(&build_form(BLUES, "4/4"));
    let form = build_form("A7 D7 E7 A7", "4/4");
    let answers = generate_answers(&form, model, generate_solo(&form, 0..64, 4), THESIS_SETTINGS);
    let chord_tone_fraction = measure_chord_tone_fraction(&answers, &form);
    assert!(chord_tone_fraction > 0.7, "{chord_tone_fraction}");
}

#[test]
fn answers_fill_turn_for_any_meter_turn_length_and_chords() {
    for (symbols, meter, turn_bars) in [
        ("NC", "4/4", 2),
        (BLUES, "3/4", 8),
        ("Dm7", "5/4", 1),
        (BLUES, "6/8", 12),
        ("NC", "7/8", 4),
    ] {
        let form = build_form(symbols, meter);
        let call = generate_solo(&form, 0..turn_bars, 5);
        let answers = generate_answers(
            &form,
            train_default_model(&form),
            call,
            JamSettings { turn_bars, ..THESIS_SETTINGS },
        );
        assert_eq!(
            find_occupied_bars(&answers, &form),
            (turn_bars..2 * turn_bars).collect::<Vec<_>>(),
            "{meter}"
        );
    }
}

#[test]
fn silent_call_is_answered() {
    let form = build_form(BLUES, "4/4");
    let answers = generate_answers(
        &form,
        train_default_model(&form),
        generate_solo(&form, 8..12, 5),
        THESIS_SETTINGS,
    );
    assert_eq!(find_occupied_bars(&answers, &form), [4, 5, 6, 7, 12, 13, 14, 15]);
}

#[test]
fn held_anticipation_is_transcribed_in_player_turn() {
    let form = build_form(BLUES, "4/4");
    let mut jam = Jam::new(form.clone(), THESIS_SETTINGS, Some(train_default_model(&form)));
    let notes = [
        PlayedNote::new(PlayedBeats(30.0), PlayedBeats(0.5), 70, 80),
        PlayedNote::new(PlayedBeats(31.63), PlayedBeats(2.3), 72, 80),
    ];
    run_jam(&mut jam, &to_key_events(&notes), -9.0..38.0, 0.1, |_, _| {});
    let (transcribed_notes, _) = jam.transcribe_bar(8);
    assert_eq!(transcribed_notes, [Note::new(Beats::new(32, 1), Beats::new(2, 1), 72)]);
}

#[test]
fn unfinished_warm_up_is_extracted_despite_stuck_key() {
    let form = build_form("NC", "4/4");
    let settings = JamSettings { warm_up_bars: 2 * form.chorus_bar_count(), ..THESIS_SETTINGS };
    let mut jam = Jam::new(form.clone(), settings, None);
    let stuck_note = PlayedNote::new(PlayedBeats::ZERO, PlayedBeats(999.0), 100, 80);
    let notes = [vec![stuck_note], generate_solo(&form, 0..8, 1)].concat();
    run_jam(&mut jam, &to_key_events(&notes), -9.0..34.0, 0.1, |_, _| {});
    assert_eq!(jam.extract_unfinished_warm_up().unwrap().iter_informative_bars().count(), 6);
}

#[test]
fn call_at_extreme_pitches_is_answered() {
    let form = build_form(BLUES, "4/4");
    let call: Vec<_> = (0..64_u8)
        .map(|index| {
            PlayedNote::new(
                PlayedBeats(f64::from(index) / 4.0),
                PlayedBeats(0.2),
                [0, 127, 127, 0][usize::from(index) / 16],
                80,
            )
        })
        .collect();
    let answers = generate_answers(&form, train_default_model(&form), call, THESIS_SETTINGS);
    assert_eq!(find_occupied_bars(&answers, &form), [4, 5, 6, 7]);
}

#[test]
fn pickup_is_played_once_and_precedes_first_turn() {
    let blues = build_form(BLUES, "4/4");
    let form = blues
        .with_pickup_bars(&[Bar { length: Beats::QUARTER, ..Bar::from_meter(Meter::default()) }]);
    assert_eq!(form.resolve_bar(13).start, Beats::new(49, 1));
    assert_eq!(form.map_to_first_chorus(13), 1);
    let line = (0..17)
        .map(|beat| Note::new(Beats::new(beat, 1), Beats::QUARTER, 60 + beat as u8))
        .collect();
    let output = trade_with_take(
        &Solo::Written(line),
        form.clone(),
        Some(train_default_model(&blues)),
        THESIS_SETTINGS,
    );
    assert_eq!(output.score.parts[Role::Player as usize].notes.len(), 17);
    assert_eq!(
        find_occupied_bars(&output.score.parts[Role::Bob as usize].notes, &form),
        [5, 6, 7, 8]
    );
}
