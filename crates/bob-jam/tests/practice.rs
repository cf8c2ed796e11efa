//! Tests of loops, tempo ramps, modulation, endings and free trading, on simulated time.

mod common;

use bob_jam::{
    Engine, Form, Jam, JamEvent, JamSettings, PracticeSettings, Solo, TempoRamp, TrainingSolo, Turn,
};
use bob_music::{PlayedBeats, PlayedNote, Role, TempoMap, TimedNote};
use common::{
    BLUES, THESIS_ENGINE, THESIS_SETTINGS, build_form, find_bar_chord, generate_solo,
    is_chord_tone, run_jam, to_key_events,
};

/// Creates a jam of four-bar turns with the jazz engine and `practice`.
fn create_jam(form: Form, practice: PracticeSettings) -> Jam {
    Jam::new(form, JamSettings { engine: Engine::default(), ..THESIS_SETTINGS }, None)
        .with_practice(practice)
}

/// Runs `jam` with the player's `notes` until `end_time`, and returns its events. If the jam ends,
/// this asserts that every key has been released.
fn run_until(jam: &mut Jam, notes: &[PlayedNote], end_time: f64) -> Vec<JamEvent> {
    let mut events = Vec::new();
    let mut pressed_key_count = 0;
    run_jam(jam, &to_key_events(notes), -10.0..end_time, 0.05, |_, event| {
        match event {
            JamEvent::Key(_, key) => pressed_key_count += if key.velocity > 0 { 1 } else { -1 },
            JamEvent::End(_) => assert_eq!(pressed_key_count, 0),
            _ => {}
        }
        events.push(event);
    });
    events
}

/// Returns the notes that `role` started before `end_time`.
fn extract_part(jam: &Jam, role: Role, end_time: f64) -> Vec<PlayedNote> {
    jam.build_take(PlayedBeats(end_time)).parts.swap_remove(role as usize).notes
}

fn format_bar_chord(form: &Form, bar_index: usize) -> String {
    find_bar_chord(form, bar_index).unwrap().to_string()
}

#[test]
fn loop_repeats_selected_bars_with_original_numbers() {
    let form = build_form(BLUES, "4/4").with_loop(8..11);
    let symbols: Vec<_> = (0..7).map(|bar_index| format_bar_chord(&form, bar_index)).collect();
    assert_eq!(symbols, ["Cm7", "F7", "Bb7", "Cm7", "F7", "Bb7", "Cm7"]);
    assert_eq!([0, 2, 3].map(|bar_index| form.compute_bar_number(bar_index)), [9, 11, 9]);
}

#[test]
fn bass_and_answers_follow_modulation_through_all_keys() {
    let form = build_form("C7 C7 C7 C7 C7 C7 C7 C7", "4/4").with_modulation(5);
    assert_eq!(
        [0, 8, 16, 88, 96].map(|bar_index| format_bar_chord(&form, bar_index)),
        ["C7", "F7", "Bb7", "G7", "C7"]
    );
    let mut jam = create_jam(form.clone(), PracticeSettings::default());
    run_until(&mut jam, &generate_solo(&form, 0..96, 1), 384.0);
    for (role, min_fraction) in [(Role::Bass, 0.6), (Role::Bob, 0.5)] {
        let notes = extract_part(&jam, role, 384.0);
        let chord_tone_count =
            notes.iter().filter(|note| is_chord_tone(&form, note.onset, note.pitch)).count();
        assert!(chord_tone_count as f64 > min_fraction * notes.len() as f64, "{role:?}");
    }
}

#[test]
fn tempo_ramp_changes_at_each_chorus_until_target() {
    for (target_bpm, expected) in [(175.0, [160.0, 170.0, 175.0]), (128.0, [140.0, 130.0, 128.0])] {
        let tempo_ramp = Some(TempoRamp { step_bpm: 10.0, target_bpm });
        let mut jam = create_jam(
            build_form(BLUES, "4/4"),
            PracticeSettings { tempo_ramp, ..PracticeSettings::default() },
        );
        run_until(&mut jam, &[], 250.0);
        let changes: Vec<_> =
            jam.build_take(PlayedBeats(250.0)).chart.tempo_map.iter_changes().collect();
        assert_eq!(
            changes,
            [(0.0, 150.0), (48.0, expected[0]), (96.0, expected[1]), (144.0, expected[2])]
                .map(|(beat, tempo)| (PlayedBeats(beat), tempo))
        );
    }
}

#[test]
fn bob_takes_first_turn_with_either_engine() {
    let form = build_form(BLUES, "4/4");
    for (engine, warm_up_bars) in [(Engine::default(), 0), (THESIS_ENGINE, 12)] {
        let mut jam =
            Jam::new(form.clone(), JamSettings { engine, warm_up_bars, ..THESIS_SETTINGS }, None)
                .with_practice(PracticeSettings { bob_first: true, ..PracticeSettings::default() });
        let turn_start = 4.0 * warm_up_bars as f64;
        run_until(&mut jam, &generate_solo(&form, 0..warm_up_bars, 1), turn_start + 30.0);
        let notes = extract_part(&jam, Role::Bob, turn_start + 30.0);
        assert!(notes.len() >= 4, "{engine:?}");
        assert!(
            notes.iter().all(|note| (turn_start..turn_start + 16.0).contains(&note.onset.to_f64()))
        );
    }
}

#[test]
fn jam_ends_after_configured_chorus_count() {
    let practice = PracticeSettings { chorus_count: Some(2), ..PracticeSettings::default() };
    let mut jam = create_jam(build_form(BLUES, "4/4"), practice);
    assert_eq!(run_until(&mut jam, &[], 200.0).last(), Some(&JamEvent::End(PlayedBeats(96.0))));
}

#[test]
fn request_ending_ends_at_chorus_boundary_and_truncates_answer() {
    // In the first case, BoB has already generated a turn that extends past the end.
    for (request_time, expected_end) in
        [(PlayedBeats(42.0), PlayedBeats(48.0)), (PlayedBeats(46.0), PlayedBeats(96.0))]
    {
        let settings = JamSettings { turn_bars: 5, engine: Engine::default(), ..THESIS_SETTINGS };
        let mut jam = Jam::new(build_form(BLUES, "4/4"), settings, None)
            .with_practice(PracticeSettings { bob_first: true, ..PracticeSettings::default() });
        let mut events = Vec::new();
        jam.advance_to(request_time, &mut events);
        jam.request_ending();
        jam.advance_to(PlayedBeats(200.0), &mut events);
        assert_eq!(events.last(), Some(&JamEvent::End(expected_end)));
        assert!(extract_part(&jam, Role::Bob, 200.0).iter().all(|note| note.end() <= expected_end));
        assert!(jam.answer_notes().iter().all(|note| note.end().to_played() <= expected_end));
    }
}

#[test]
fn free_trading_ignores_short_rests_and_matches_call_length() {
    let form = build_form(BLUES, "4/4");
    let mut jam = create_jam(
        form.clone(),
        PracticeSettings { free_trading: true, ..PracticeSettings::default() },
    );
    let calls = [generate_solo(&form, 2..8, 1), generate_solo(&form, 20..23, 2)].concat();
    run_until(&mut jam, &calls, 140.0);
    let turns: String = (0..30)
        .map(|bar_index| if jam.find_turn(bar_index) == Turn::Bob { 'b' } else { '.' })
        .collect();
    assert_eq!(turns, "........bbbbbb.........bbb....");
    let answers = extract_part(&jam, Role::Bob, 140.0);
    assert!((32.0..37.0).contains(&answers[0].onset.to_f64()));
    assert!(answers.iter().all(|note| jam.find_turn(form.find_bar_index(note.onset)) == Turn::Bob));
}

#[test]
fn free_trading_cancels_answer_when_player_resumes() {
    let form = build_form(BLUES, "4/4");
    let practice = PracticeSettings {
        free_trading: true,
        chorus_count: Some(2),
        ..PracticeSettings::default()
    };
    let mut jam = create_jam(form.clone(), practice);
    let calls = [generate_solo(&form, 0..8, 1), generate_solo(&form, 10..16, 2)].concat();
    let events = run_until(&mut jam, &calls, 100.0);
    assert!(events.contains(&JamEvent::TurnChanged(10)));
    let answers = extract_part(&jam, Role::Bob, 100.0);
    let has_notes_between = |start, end| {
        answers.iter().any(|note| note.end() > PlayedBeats(start) && note.onset < PlayedBeats(end))
    };
    assert!(has_notes_between(32.0, 40.0));
    assert!(!has_notes_between(42.0, 64.0));
    assert!(has_notes_between(64.0, 96.0));
}

#[test]
fn exclude_shared_bars_removes_only_bars_of_same_performance() {
    let form = build_form(BLUES, "4/4");
    let build_solo = |bar_count, seed| {
        TrainingSolo::new(
            Solo::Played(generate_solo(&form, 0..bar_count, seed)),
            &form,
            TempoMap::from_tempo(150.0),
        )
    };
    let mut take = build_solo(16, 1);
    take.exclude_shared_bars(&build_solo(12, 2));
    assert_eq!(take.selected_bars.len(), 16);
    take.exclude_shared_bars(&build_solo(12, 1));
    assert_eq!(take.selected_bars, [12, 13, 14, 15]);
}
