//! The offline and online quantisers, on simulated performances of known rhythms.

use bob_music::{
    Bar, Beats, Chart, Note, Part, Performance, PlayedBeats, PlayedNote, TempoMap, create_rng,
};
use bob_transcribe::{BeatGrid, OnlineQuantiser, quantise_line, transcribe_performance};
use rand::RngExt;

const BEBOP_PATTERNS: [&str; 9] = ["xx", "xx", "xxx", "xx", ".x", "xxxx", "xx", "x", "."];

/// The timing of a simulated player, in quarter notes.
#[derive(Debug, Clone, Copy)]
struct PlayerTiming {
    lag: f64,
    /// The position of an offbeat eighth in its beat.
    offbeat_phase: f64,
    /// The largest random error of an onset.
    max_jitter: f64,
}

const EXACT_TIMING: PlayerTiming = PlayerTiming { lag: 0.0, offbeat_phase: 0.5, max_jitter: 0.0 };

fn create_chart(meter: &str, tempo: f64) -> Chart {
    let mut chart = Chart { tempo_map: TempoMap::from_tempo(tempo), ..Chart::default() };
    for _ in 0..40 {
        chart.push_bar(Bar::from_meter(meter.parse().unwrap()));
    }
    chart
}

fn create_grid(meter: &str, tempo: f64) -> BeatGrid {
    BeatGrid::from_chart(&create_chart(meter, tempo))
}

/// Returns the onsets of `beat_count` beats that cycle through `patterns`. A pattern divides its
/// beat evenly, and `x` marks an onset.
fn expand_patterns(patterns: &[&str], beat_length: Beats, beat_count: i64) -> Vec<Beats> {
    let mut onsets = Vec::new();
    for (beat_index, pattern) in (0..beat_count).zip(patterns.iter().cycle()) {
        for (slot, _) in pattern.match_indices('x') {
            let offset = beat_length.scale_by(slot as i64, pattern.len() as i64);
            onsets.push(beat_length * beat_index + offset);
        }
    }
    onsets
}

fn simulate_performance(onsets: &[Beats], timing: PlayerTiming) -> Vec<PlayedNote> {
    let rng = &mut create_rng(3, 0);
    let perform_note = |&onset: &Beats| {
        let is_swung = onset.rem_euclid(Beats::QUARTER) == Beats::EIGHTH
            && !onsets.contains(&(onset + Beats::new(1, 4)));
        let swing_delay = if is_swung { timing.offbeat_phase - 0.5 } else { 0.0 };
        let jitter = timing.max_jitter * rng.random_range(-1.0..1.0);
        PlayedNote::new(
            PlayedBeats(onset.to_f64() + timing.lag + jitter + swing_delay),
            PlayedBeats(0.15),
            60,
            80,
        )
    };
    onsets.iter().map(perform_note).collect()
}

fn quantise_online(line: &[PlayedNote], grid: &BeatGrid) -> Vec<Note> {
    let mut quantiser = OnlineQuantiser::new(grid);
    quantiser.finalise_beats(line, grid, PlayedBeats::INFINITY);
    quantiser.quantise_line(line, grid).into_iter().map(|(_, note)| note).collect()
}

/// Returns the fraction of `expected_onsets` that `notes` has, and asserts that no notes overlap.
fn compute_accuracy(notes: &[Note], expected_onsets: &[Beats]) -> f64 {
    assert!(notes.array_windows().all(|[note, next]| note.end() <= next.onset));
    let correct_count = notes.iter().filter(|note| expected_onsets.contains(&note.onset)).count();
    correct_count as f64 / expected_onsets.len() as f64
}

/// Returns the lower of the offline and online accuracies on a simulated performance of `onsets`.
fn measure_worst_accuracy(onsets: &[Beats], grid: &BeatGrid, timing: PlayerTiming) -> f64 {
    let line = simulate_performance(onsets, timing);
    let offline_accuracy = compute_accuracy(&quantise_line(&line, grid), onsets);
    offline_accuracy.min(compute_accuracy(&quantise_online(&line, grid), onsets))
}

#[test]
fn swung_eighths_and_triplets_are_recovered_at_any_lag() {
    let onsets = expand_patterns(&BEBOP_PATTERNS, Beats::QUARTER, 72);
    for (lag, offbeat_phase) in [(0.0, 0.5), (0.08, 0.57), (0.16, 0.6), (-0.05, 0.67), (0.05, 0.7)]
    {
        let timing = PlayerTiming { lag, offbeat_phase, max_jitter: 0.05 };
        let accuracy = measure_worst_accuracy(&onsets, &create_grid("4/4", 150.0), timing);
        assert!(accuracy >= 0.97, "accuracy {accuracy} with {timing:?}");
    }
}

#[test]
fn sequenced_onsets_are_unchanged() {
    let patterns = ["xx", "x.x", "x..x", "xxxxx", "x.xxxxxx", "xxx"];
    let onsets = expand_patterns(&patterns, Beats::QUARTER, 24);
    let line = simulate_performance(&onsets, EXACT_TIMING);
    assert_eq!(compute_accuracy(&quantise_line(&line, &create_grid("4/4", 120.0)), &onsets), 1.0);
}

#[test]
fn straight_sixteenths_are_recovered() {
    let undotted = ["xxxx", "x.xx", "xxxx", "xxx.", "xxxx", ".xxx", "xx", "x"];
    // On a swung grid a dotted eighth and a sixteenth become two eighths, so that case is omitted.
    let dotted = ["xxxx", "x..x", "xxx.", "x..x", "x", "xx.x", "xx", "x"];
    for (patterns, is_swung) in [(undotted, true), (undotted, false), (dotted, false)] {
        let onsets = expand_patterns(&patterns, Beats::QUARTER, 64);
        for (tempo, max_jitter) in [(90.0, 0.04), (130.0, 0.04), (110.0, 0.0)] {
            let grid = BeatGrid::new(&create_chart("4/4", tempo).bars, tempo, is_swung);
            let timing = PlayerTiming { max_jitter, ..EXACT_TIMING };
            let accuracy = measure_worst_accuracy(&onsets, &grid, timing);
            assert!(accuracy >= 0.97, "accuracy {accuracy} for {patterns:?} at tempo {tempo}");
        }
    }
}

#[test]
fn online_quantiser_finalises_each_beat_one_beat_after_it_ends() {
    let grid = create_grid("4/4", 160.0);
    let onsets = expand_patterns(&BEBOP_PATTERNS, Beats::QUARTER, 60);
    let timing = PlayerTiming { lag: 0.1, offbeat_phase: 0.6, max_jitter: 0.13 };
    let line = simulate_performance(&onsets, timing);
    let final_notes = quantise_online(&line, &grid);
    let mut quantiser = OnlineQuantiser::new(&grid);
    for now in (2..60).map(|beat| PlayedBeats(beat.into())) {
        let prefix = &line[..line.partition_point(|note| note.onset < now)];
        quantiser.finalise_beats(prefix, &grid, now);
        let actual = quantiser.quantise_line(prefix, &grid).into_iter().map(|(_, note)| note.onset);
        let expected = final_notes.iter().map(|note| note.onset);
        let is_final = |onset: &Beats| onset.to_played() < now - PlayedBeats(1.0);
        assert!(actual.filter(is_final).eq(expected.filter(is_final)), "at beat {now}");
    }
}

#[test]
fn sequenced_shuffle_is_notated_as_eighths() {
    let onsets = expand_patterns(&["xx", "xx", ".x", "xxx"], Beats::QUARTER, 16);
    let timing = PlayerTiming { offbeat_phase: 2.0 / 3.0, ..EXACT_TIMING };
    assert_eq!(measure_worst_accuracy(&onsets, &create_grid("4/4", 120.0), timing), 1.0);
}

#[test]
fn quarter_notes_with_large_jitter_are_recovered() {
    let onsets = expand_patterns(&["x"], Beats::QUARTER, 96);
    for (tempo, max_jitter, min_accuracy) in
        [(100.0, 0.1, 1.0), (70.0, 0.12, 0.98), (120.0, 0.2, 0.95)]
    {
        let timing = PlayerTiming { max_jitter, ..EXACT_TIMING };
        let accuracy = measure_worst_accuracy(&onsets, &create_grid("4/4", tempo), timing);
        assert!(accuracy >= min_accuracy, "accuracy {accuracy} at tempo {tempo}");
    }
}

#[test]
fn compound_meter_divides_beats_in_three() {
    let onsets = expand_patterns(&["xxx", "x.x", "xxx", "x"], Beats::new(3, 2), 32);
    let timing = PlayerTiming { lag: 0.04, offbeat_phase: 0.5, max_jitter: 0.06 };
    assert_eq!(measure_worst_accuracy(&onsets, &create_grid("6/8", 160.0), timing), 1.0);
}

#[test]
fn short_silences_are_closed_and_rests_are_kept() {
    let line = [(0.03, 0.7), (1.05, 0.4), (1.63, 0.3), (4.02, 1.8)].map(|(onset, duration)| {
        PlayedNote::new(PlayedBeats(onset), PlayedBeats(duration), 60, 80)
    });
    let notes = quantise_line(&line, &create_grid("4/4", 120.0));
    let ends: Vec<f64> = notes.iter().map(|note| note.end().to_f64()).collect();
    assert_eq!(ends, [1.0, 1.5, 2.0, 6.0]);
}

#[test]
fn legato_line_over_a_held_note_remains_monophonic() {
    let line = (0..8).map(|index| {
        PlayedNote::new(
            PlayedBeats(f64::from(index) / 2.0 + 0.021),
            PlayedBeats(0.73),
            70 + index,
            80,
        )
    });
    let notes = [PlayedNote::new(PlayedBeats(0.02), PlayedBeats(3.9), 48, 80)]
        .into_iter()
        .chain(line)
        .collect();
    let mut chart = Chart::default();
    chart.extend_to_length(Beats::QUARTER);
    let performance = Performance { chart, parts: vec![Part { notes, ..Part::default() }] };
    let score = transcribe_performance(&performance);
    let durations: Vec<f64> =
        score.parts[0].notes.iter().map(|note| note.duration.to_f64()).collect();
    assert_eq!(durations[..8], [4.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]);
}

#[test]
fn notes_beyond_the_maximum_density_are_omitted() {
    let line: Vec<_> = (0..200)
        .map(|index| {
            PlayedNote::new(PlayedBeats(f64::from(index) * 0.037), PlayedBeats(0.03), 60, 80)
        })
        .collect();
    let notes = quantise_line(&line, &create_grid("4/4", 120.0));
    assert!((20..=62).contains(&notes.len()), "{} notes", notes.len());
}
