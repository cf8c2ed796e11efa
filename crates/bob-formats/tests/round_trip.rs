//! Property tests that reading a writer's output reproduces the original music.

mod common;

use std::collections::BTreeSet;

use bob_formats::{abc, chart, midi, musicxml};
use bob_music::{
    Bar, Beats, Chart, EndingPasses, Feel, Jump, Key, Meter, Mode, Note, Part, Performance,
    PlayedBeats, PlayedNote, Score, TempoMap, merge_ties,
};
use common::*;
use proptest::collection::{btree_set, vec};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const METERS: &[&str] = &["4/4", "3/4", "6/8", "5/4", "7/8", "2/2"];
const MODES: &[Mode] = &[Mode::Minor, Mode::Dorian, Mode::Mixolydian];
const CHORD_SYMBOLS: &[&str] = &[
    "C",
    "Bb7",
    "F#m7b5",
    "EbΔ7",
    "D-7",
    "G7(b9,#11)",
    "Ab6/9",
    "A7alt/C#",
    "Csus",
    "Bo7",
    "E13",
    "Gm(maj7)",
    "D5",
    "N.C.",
];
/// Matches titles that contain the characters that the formats must escape.
const TITLE_PATTERN: &str = "[a-zé♭<&%\\\\\"=,][a-z <&%\\\\\"]{0,8}[a-z]";

/// The generated contents of one bar. A meter or key of `None` keeps the previous one.
#[derive(Debug)]
struct BarSpec {
    meter: Option<Meter>,
    key: Option<Key>,
    /// Each chord symbol with its offset in eighth notes.
    chords: Vec<(i64, &'static str)>,
}

/// A generated note or chord. Its lengths are in steps of the part's grid.
#[derive(Debug)]
struct EventSpec {
    preceding_rest_steps: usize,
    duration_steps: usize,
    pitches: BTreeSet<u8>,
    has_fermata: bool,
}

/// The repeat structure of a generated chart.
#[derive(Debug, Clone, Copy)]
enum RepeatForm {
    NoRepeats,
    ThreePasses,
    Endings,
    DalSegnoAlCoda,
    DaCapoAlFine,
}

fn generate_bar() -> impl Strategy<Value = BarSpec> {
    let meter = select(METERS).prop_map(|text| text.parse::<Meter>().unwrap());
    let key = (-6..7, select(MODES)).prop_map(|(sharps, mode)| Key::from_signature(sharps, mode));
    let chords = vec((0..4_i64, select(CHORD_SYMBOLS)), 0..3);
    (weighted(0.2, meter), weighted(0.2, key), chords).prop_map(|(meter, key, chords)| BarSpec {
        meter,
        key,
        chords,
    })
}

fn generate_chart() -> impl Strategy<Value = Chart> {
    let form = select(&[
        RepeatForm::NoRepeats,
        RepeatForm::ThreePasses,
        RepeatForm::Endings,
        RepeatForm::DalSegnoAlCoda,
        RepeatForm::DaCapoAlFine,
    ]);
    (vec(generate_bar(), 6..10), any::<bool>(), form, TITLE_PATTERN, 40..300_u32).prop_map(
        |(bar_specs, has_pickup, form, title, tempo)| {
            let mut chart = Chart {
                title: title.split_whitespace().collect::<Vec<_>>().join(" "),
                feel: Some(Feel::Bossa),
                tempo_map: TempoMap::from_tempo(tempo.into()),
                ..Chart::default()
            };
            append_bars(&mut chart, bar_specs, has_pickup);
            apply_repeat_form(&mut chart.bars, form);
            chart
        },
    )
}

/// Appends the bars and chords of `bar_specs` to `chart`, starting in G minor and 4/4.
fn append_bars(chart: &mut Chart, bar_specs: Vec<BarSpec>, has_pickup: bool) {
    let mut bar = Bar { key: Some("Gm".parse().unwrap()), ..Bar::from_meter(Meter::default()) };
    chart.push_chord_change(Beats::ZERO, "Gm".parse().ok());
    if has_pickup {
        chart.push_bar(Bar { length: Beats::QUARTER, ..bar });
    }
    for mut spec in bar_specs {
        // An early change of meter would be indistinguishable from a pickup in MIDI.
        let meter = spec.meter.filter(|_| chart.bars.len() > 1).unwrap_or(bar.meter);
        bar = Bar { key: spec.key.or(bar.key), ..Bar::from_meter(meter) };
        spec.chords.sort();
        for (offset_eighths, symbol) in spec.chords {
            let onset = chart.length() + Beats::EIGHTH * offset_eighths;
            chart.push_chord_change(onset, symbol.parse().ok());
        }
        chart.push_bar(bar);
    }
}

/// Sets the signs of `form` on `bars`, of which there must be at least six.
fn apply_repeat_form(bars: &mut [Bar], form: RepeatForm) {
    match form {
        RepeatForm::NoRepeats => {}
        RepeatForm::ThreePasses => {
            bars[1].signs.repeat_start = true;
            bars[3].signs.repeat_end = Some(3);
        }
        RepeatForm::Endings => {
            bars[1].signs.repeat_start = true;
            bars[2].signs.ending = EndingPasses::parse_list("1,2");
            bars[2].signs.repeat_end = Some(2);
            bars[3].signs.ending = EndingPasses::parse_list("3");
        }
        RepeatForm::DalSegnoAlCoda => {
            bars[1].signs.segno = true;
            bars[2].signs.to_coda = true;
            bars[4].signs.jump = Some(Jump { to_segno: true, al_coda: true, ..Jump::default() });
            bars[5].signs.coda = true;
        }
        RepeatForm::DaCapoAlFine => {
            bars[2].signs.fine = true;
            bars[5].signs.jump = Some(Jump { al_fine: true, ..Jump::default() });
        }
    }
}

fn generate_event() -> impl Strategy<Value = EventSpec> {
    (0..2_usize, 1..7_usize, btree_set(30..100_u8, 1..3), any::<bool>()).prop_map(
        |(preceding_rest_steps, duration_steps, pitches, has_fermata)| EventSpec {
            preceding_rest_steps,
            duration_steps,
            pitches,
            has_fermata,
        },
    )
}

/// Generates a part on a grid in which each beat has its own subdivision.
fn generate_part() -> impl Strategy<Value = Part<Note>> {
    let subdivisions = vec(select(&[1, 2, 2, 2, 3, 4, 5, 6, 7, 8]), 18);
    (subdivisions, vec(generate_event(), 1..25))
        .prop_map(|(subdivisions, events)| build_part(&subdivisions, events))
}

/// Places `events` consecutively on the grid of `subdivisions`, omitting those beyond its end.
fn build_part(subdivisions: &[i64], events: Vec<EventSpec>) -> Part<Note> {
    let mut grid = Vec::new();
    for (beat, &step_count) in (0..).zip(subdivisions) {
        grid.extend((0..step_count).map(|step| Beats::new(beat * step_count + step, step_count)));
    }
    let mut part = Part { name: "Flute".into(), ..Part::default() };
    let mut end_index = 0;
    for event in events {
        let onset_index = end_index + event.preceding_rest_steps;
        end_index = onset_index + event.duration_steps;
        let Some(&end) = grid.get(end_index) else { break };
        let onset = grid[onset_index];
        for pitch in event.pitches {
            let note = Note::new(onset, end - onset, pitch);
            part.notes.push(Note { fermata: event.has_fermata, ..note });
        }
    }
    merge_ties(&mut part.notes);
    part
}

fn generate_score() -> impl Strategy<Value = Score> {
    (generate_chart(), vec(generate_part(), 1..3)).prop_map(|(chart, parts)| Score { chart, parts })
}

/// Returns the notes of each part with only their onset, duration, pitch and fermata.
fn extract_comparable_notes(score: &Score) -> Vec<Vec<Note>> {
    let simplify_note = |note: &Note| Note {
        fermata: note.fermata,
        ..Note::new(note.onset, note.duration, note.pitch)
    };
    score.parts.iter().map(|part| part.notes.iter().map(simplify_note).collect()).collect()
}

fn collect_played_notes(performance: &Performance) -> Vec<&PlayedNote> {
    performance.parts.iter().flat_map(|part| &part.notes).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn score_round_trips_through_musicxml_and_abc(original in generate_score()) {
        let document = musicxml::write_score(&original);
        let archive = musicxml::compress_document(&document).unwrap();
        let tune = abc::format_reference_line(1) + &abc::write_tune(&original);
        let expected_notes = extract_comparable_notes(&original);
        for file in [document.into_bytes(), archive, tune.into_bytes()] {
            let decoded = read_score(&file);
            let text = String::from_utf8_lossy(&file);
            prop_assert_eq!(&extract_comparable_notes(&decoded), &expected_notes, "{}", text);
            prop_assert_eq!(&decoded.chart, &original.chart, "{}", text);
        }
    }

    #[test]
    fn performance_round_trips_through_midi(score in generate_score()) {
        let original = Performance::from(score);
        let decoded = read_performance(midi::write_performance(&original));
        let expected_notes = collect_played_notes(&original);
        let actual_notes = collect_played_notes(&decoded);
        prop_assert_eq!(actual_notes.len(), expected_notes.len());
        for (actual, expected) in actual_notes.into_iter().zip(expected_notes) {
            let onset_error = (actual.onset - expected.onset).abs();
            let duration_error = (actual.duration - expected.duration).abs();
            prop_assert!(onset_error < PlayedBeats(1e-6) && duration_error < PlayedBeats(1e-6), "{actual:?} {expected:?}");
            prop_assert_eq!(actual.pitch, expected.pitch);
            prop_assert_eq!(actual.velocity, expected.velocity);
        }
        prop_assert_eq!(&decoded.chart.title, &original.chart.title);
        prop_assert_eq!(decoded.chart.feel, original.chart.feel);
        prop_assert_eq!(format_chords(&decoded.chart), format_chords(&original.chart));
        prop_assert_eq!(decoded.chart.bars.len(), original.chart.bars.len());
        for (actual, expected) in decoded.chart.bars.iter().zip(&original.chart.bars) {
            prop_assert_eq!(actual.length, expected.length);
            prop_assert_eq!(actual.meter, expected.meter);
            prop_assert_eq!(actual.key.unwrap().signature(), expected.key.unwrap().signature());
        }
    }

    #[test]
    fn chart_round_trips_through_text(original in generate_chart()) {
        let text = chart::write_chart(&original);
        let decoded = read_score(&text).chart;
        prop_assert_eq!(&decoded.title, &original.title, "{}", text);
        prop_assert_eq!(decoded.feel, original.feel, "{}", text);
        prop_assert_eq!(&decoded.tempo_map, &original.tempo_map, "{}", text);
        prop_assert_eq!(format_chords(&decoded), format_chords(&original), "{}", text);
        prop_assert_eq!(decoded.bars.len(), original.bars.len(), "{}", text);
        for (actual, expected) in decoded.bars.iter().zip(&original.bars) {
            prop_assert_eq!(actual.length, expected.length, "{}", text);
            prop_assert_eq!(actual.key, expected.key, "{}", text);
            prop_assert_eq!(actual.signs, expected.signs, "{}", text);
        }
    }
}
