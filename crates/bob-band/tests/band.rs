//! Tests of the band's accompaniment, its ending, and the phrasing of a solo line.

use std::collections::HashSet;
use std::ops::Range;

use bob_band::{
    Band, BarContext, FormBoundary, Groove, apply_phrasing, choose_final_chord, measure_intensity,
};
use bob_music::{
    Bar, Beats, Chart, Chord, Feel, Meter, Note, PlayedBeats, PlayedNote, Role, create_rng,
};

const MEDIUM_SWING: Groove = Groove { tempo: 140.0, feel: Feel::Swing };
const BLUES: &str = "F7|Bb7|F7|Cm7 F7|Bb7|Bdim7|F7/C|Am7b5 D7b9|Gm7|C7alt|F6 D7#9|Gm9 C13";
const CHORUS_BARS: usize = 12;

const KICK: u8 = 36;
const SIDE_STICK: u8 = 37;
const SNARE: u8 = 38;
const PEDAL_HI_HAT: u8 = 44;
const CRASH: u8 = 49;
const RIDE: u8 = 51;
const TOMS: [u8; 2] = [43, 48];

/// Builds a chart from `repeat_count` repetitions of the `|`-separated `bars`. Chords within a bar
/// are two beats apart.
fn build_chart(bars: &str, meter: &str, repeat_count: usize) -> Chart {
    let mut chart = Chart::default();
    for bar in std::iter::repeat_n(bars, repeat_count).flat_map(|bars| bars.split('|')) {
        let start = chart.length();
        chart.push_bar(Bar::from_meter(meter.parse().unwrap()));
        for (index, symbol) in bar.split(' ').enumerate() {
            chart.push_chord_change(start + Beats::new(2 * index as i64, 1), symbol.parse().ok());
        }
    }
    chart
}

/// Plays `chart` in twelve-bar choruses and returns the notes of `role`. `modify_context` is called
/// on each bar's context before the bar is played.
fn play_part_with<'a>(
    chart: &'a Chart,
    role: Role,
    groove: Groove,
    modify_context: impl Fn(&mut BarContext<'a>),
) -> Vec<PlayedNote> {
    let mut band = Band::default();
    let mut notes = Vec::new();
    for (index, bar) in chart.bars.iter().enumerate() {
        let mut context = BarContext {
            chords: chart.iter_bar_chords(bar).collect(),
            next_chord: chart.find_chord_at(bar.end()),
            ..BarContext::new(*bar, groove, index % CHORUS_BARS, CHORUS_BARS)
        };
        modify_context(&mut context);
        for (note_role, note) in band.play_bar(&context, &mut create_rng(5, index as u64)) {
            if note_role == role {
                notes.push(note);
            }
        }
    }
    notes
}

/// Returns the notes of `role` over `chart` in medium swing.
fn play_swing_part(chart: &Chart, role: Role) -> Vec<PlayedNote> {
    play_part_with(chart, role, MEDIUM_SWING, |_| {})
}

/// Returns the notes of `role` over `chart` in `feel`, at a tempo of 100.
fn play_part_in_feel(chart: &Chart, role: Role, feel: Feel) -> Vec<PlayedNote> {
    play_part_with(chart, role, Groove { tempo: 100.0, feel }, |_| {})
}

/// Returns the distinct onsets, in sixteenth notes from the start of `span`, of the `notes` that
/// start in `span` and satisfy `predicate`.
fn quantise_onsets(
    notes: &[PlayedNote],
    span: Range<f64>,
    predicate: impl Fn(&PlayedNote) -> bool,
) -> Vec<u8> {
    let mut onsets: Vec<u8> = notes
        .iter()
        .filter(|note| span.contains(&note.onset.to_f64()) && predicate(note))
        .map(|note| (4.0 * (note.onset.to_f64() - span.start)).round() as u8)
        .collect();
    onsets.sort_unstable();
    onsets.dedup();
    onsets
}

fn collect_on_beat_pitches(notes: &[PlayedNote]) -> Vec<u8> {
    notes.iter().filter(|note| note.onset.to_f64().fract() < 0.1).map(|note| note.pitch).collect()
}

#[test]
fn walking_bass_approaches_each_chord_by_step_or_fifth() {
    let chart = build_chart(BLUES, "4/4", 20);
    let pitches = collect_on_beat_pitches(&play_swing_part(&chart, Role::Bass));
    assert_eq!(pitches.len(), 4 * chart.bars.len());
    let mut approach_count = 0;
    for change in &chart.chords[1..] {
        let beat = change.onset.to_f64() as usize;
        assert_eq!(
            pitches[beat] % 12,
            change.chord.as_ref().unwrap().bass_pitch_class(),
            "beat {beat}"
        );
        approach_count +=
            usize::from(matches!(pitches[beat].abs_diff(pitches[beat - 1]), 1 | 2 | 5 | 7));
    }
    assert!(
        approach_count * 100 >= 95 * chart.chords.len(),
        "{approach_count} of {}",
        chart.chords.len()
    );
    let distinct_choruses: HashSet<_> = pitches.chunks(4 * CHORUS_BARS).collect();
    assert_eq!(distinct_choruses.len(), 20);
}

#[test]
fn piano_voices_every_chord_with_guide_tones_and_small_movement() {
    let chart = build_chart(BLUES, "4/4", 10);
    let notes = play_swing_part(&chart, Role::Piano);
    let hits: Vec<&[PlayedNote]> =
        notes.chunk_by(|a, b| (a.onset - b.onset).abs() < PlayedBeats(0.05)).collect();
    let mut played_changes = HashSet::new();
    for hit in &hits {
        let beat = hit[0].onset.round().to_written();
        let chord = chart.find_chord_at(beat).unwrap();
        for degree in [chord.third, chord.seventh].into_iter().flatten() {
            assert!(
                hit.iter().any(|note| chord.compute_degree(note.pitch) == degree),
                "{chord} {hit:?}"
            );
        }
        played_changes.insert(chart.chords.partition_point(|change| change.onset <= beat));
    }
    assert_eq!(played_changes.len(), chart.chords.len());

    let top_voice_movement: u32 = hits
        .array_windows()
        .map(|[hit, next]| {
            u32::from(hit.last().unwrap().pitch.abs_diff(next.last().unwrap().pitch))
        })
        .sum();
    assert!(f64::from(top_voice_movement) / (hits.len() as f64) < 2.0);

    let distinct_rhythms: HashSet<Vec<u8>> = hits
        .chunk_by(|a, b| (a[0].onset.to_f64() / 4.0).floor() == (b[0].onset.to_f64() / 4.0).floor())
        .map(|bar| bar.iter().map(|hit| (hit[0].onset.to_f64() % 4.0 * 2.0) as u8).collect())
        .collect();
    assert!(distinct_rhythms.len() >= 10);
}

#[test]
fn ride_swings_and_pedal_hi_hat_plays_beats_two_and_four() {
    let drums = play_swing_part(&build_chart("C7", "4/4", 8), Role::Drums);
    let iter_onsets =
        |drum| drums.iter().filter(move |note| note.pitch == drum).map(|note| note.onset);
    assert_eq!(
        iter_onsets(PEDAL_HI_HAT).map(|onset| onset.to_f64() as usize).collect::<Vec<_>>(),
        (1..32).step_by(2).collect::<Vec<_>>()
    );
    assert!(iter_onsets(RIDE).all(
        |onset| onset.to_f64().fract() < 0.03 || (0.65..0.7).contains(&onset.to_f64().fract())
    ));
}

#[test]
fn swing_ratio_decreases_with_tempo() {
    let chart = build_chart("C7", "4/4", 24);
    let ratios = [100.0, 160.0, 220.0, 300.0].map(|tempo| {
        let offbeat_phases: Vec<f64> =
            play_part_with(&chart, Role::Drums, Groove { tempo, ..MEDIUM_SWING }, |_| {})
                .iter()
                .filter(|note| note.pitch == RIDE)
                .map(|note| note.onset.to_f64().fract())
                .filter(|&phase| phase > 0.3)
                .collect();
        let mean_phase = offbeat_phases.iter().sum::<f64>() / offbeat_phases.len() as f64;
        mean_phase / (1.0 - mean_phase)
    });
    assert!(ratios.is_sorted_by(|a, b| a > b) && ratios[0] > 2.0 && ratios[3] < 1.5, "{ratios:?}");
}

#[test]
fn bossa_has_clave_and_root_fifth_bass() {
    let chart = build_chart("Dm7", "4/4", 3);
    let [bass, drums] =
        [Role::Bass, Role::Drums].map(|role| play_part_in_feel(&chart, role, Feel::Bossa));
    let clave = quantise_onsets(&drums, 0.1..8.1, |note| note.pitch == SIDE_STICK);
    assert_eq!(clave, [6, 12, 20, 26, 32]);
    let pitch_classes: Vec<u8> =
        collect_on_beat_pitches(&bass).iter().map(|pitch| pitch % 12).collect();
    assert_eq!(pitch_classes, [2, 9].repeat(3));
}

#[test]
fn funk_has_backbeat_ghost_notes_and_kick_doubling_syncopated_bass() {
    let chart = build_chart("E9", "4/4", 3);
    let [bass, drums] =
        [Role::Bass, Role::Drums].map(|role| play_part_in_feel(&chart, role, Feel::Funk));
    let backbeats =
        quantise_onsets(&drums, 0.0..8.0, |note| note.pitch == SNARE && note.velocity > 60);
    let ghost_notes =
        quantise_onsets(&drums, 0.0..8.0, |note| note.pitch == SNARE && note.velocity <= 60);
    assert_eq!(backbeats, [4, 12, 20, 28]);
    assert!(ghost_notes.len() >= 2);
    let bass_onsets = quantise_onsets(&bass, 0.0..8.0, |_| true);
    let kick_onsets = quantise_onsets(&drums, 0.0..8.0, |note| note.pitch == KICK);
    assert!(
        kick_onsets.len() >= 4 && kick_onsets.iter().all(|onset| bass_onsets.contains(onset)),
        "{kick_onsets:?} {bass_onsets:?}"
    );
    assert!(bass_onsets.iter().filter(|&onset| onset % 2 == 1).count() >= 2, "{bass_onsets:?}");
}

#[test]
fn ballad_has_two_feel_bass_and_held_spread_chords() {
    let chart = build_chart("Cmaj7|Am7|Dm7|G7", "4/4", 3);
    let [bass, piano] =
        [Role::Bass, Role::Piano].map(|role| play_part_in_feel(&chart, role, Feel::Ballad));
    assert!((24..30).contains(&collect_on_beat_pitches(&bass).len()));
    let chords: Vec<_> = piano.chunk_by(|a, b| a.pitch < b.pitch).collect();
    assert!(chords.iter().all(|chord| chord[chord.len() - 1].pitch - chord[0].pitch > 12));
    assert!(chords.iter().map(|chord| chord[0].duration.to_f64()).sum::<f64>() > 0.85 * 48.0);
}

#[test]
fn bass_groups_five_four_as_3_2_and_seven_eight_as_2_2_3() {
    for feel in Feel::ALL {
        for (meter, bar_beats, last_group_onset) in [("5/4", 5.0, 12), ("7/8", 3.5, 8)] {
            let bass = play_part_in_feel(&build_chart("Dm7", meter, 12), Role::Bass, feel);
            for start in (0..12).map(|bar_index| bar_beats * f64::from(bar_index)) {
                let onsets = quantise_onsets(&bass, start..start + bar_beats, |_| true);
                let may_anticipate = feel == Feel::Straight && meter == "7/8";
                assert!(
                    onsets[0] == 0 && (onsets.contains(&last_group_onset) || may_anticipate),
                    "{feel} in {meter}"
                );
            }
        }
    }
}

#[test]
fn drums_fill_before_new_turn_and_crash_at_chorus_start() {
    let chart = build_chart(BLUES, "4/4", 4);
    for feel in Feel::ALL {
        let drums =
            play_part_with(&chart, Role::Drums, Groove { feel, ..MEDIUM_SWING }, |context| {
                context.ends_turn = context.index_in_chorus == 5;
            });
        let find_bars_with = |pitches: &[u8]| {
            let strokes = drums.iter().filter(|note| pitches.contains(&note.pitch));
            strokes.map(|note| note.onset.to_f64() as usize / 4).collect::<Vec<_>>()
        };
        assert_eq!(find_bars_with(&[CRASH]), [0, 12, 24, 36], "{feel}");
        let fill_bars: HashSet<usize> =
            find_bars_with(&TOMS).iter().map(|bar_index| bar_index % CHORUS_BARS).collect();
        assert!(fill_bars.contains(&5) && fill_bars.contains(&11), "{feel}");
        assert!(fill_bars.is_subset(&[3, 5, 7, 11].into()), "{feel}");
    }
}

#[test]
fn velocity_and_density_increase_with_soloist_intensity() {
    let chart = build_chart("Dm7|Dm7|G7|G7", "4/4", 12);
    let compute_mean_velocity = |notes: &[PlayedNote]| {
        notes.iter().map(|note| f64::from(note.velocity)).sum::<f64>() / notes.len() as f64
    };
    for feel in Feel::ALL {
        for role in [Role::Piano, Role::Drums] {
            let [low_notes, high_notes] = [0.1, 0.9].map(|intensity| {
                play_part_with(&chart, role, Groove { tempo: 120.0, feel }, |context| {
                    context.intensity = intensity
                })
            });
            let velocity_ratio =
                compute_mean_velocity(&high_notes) / compute_mean_velocity(&low_notes);
            assert!(velocity_ratio > 1.15, "{feel} {role:?}: {velocity_ratio}");
            assert!(feel != Feel::Swing || high_notes.len() > low_notes.len(), "{role:?}");
        }
    }
}

#[test]
fn intensity_increases_with_density_velocity_and_register_and_counts_chord_once() {
    let measure_chords = |chord_count: u8, velocity, pitches: &[u8]| {
        let notes: Vec<_> = (0..chord_count)
            .map(|index| 8.0 * f64::from(index) / f64::from(chord_count))
            .flat_map(|onset| {
                pitches.iter().map(move |&pitch| {
                    PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.2), pitch, velocity)
                })
            })
            .collect();
        measure_intensity(&notes, PlayedBeats::ZERO..PlayedBeats(8.0), 120.0)
    };
    let baseline = measure_chords(8, 80, &[60]);
    assert!(measure_chords(16, 80, &[60]) > baseline);
    assert!(measure_chords(8, 110, &[60]) > baseline);
    assert!(measure_chords(8, 80, &[80]) > baseline);
    assert_eq!(measure_chords(8, 80, &[52, 55, 60]), baseline);
    assert_eq!(measure_chords(0, 80, &[60]), 0.0);
}

#[test]
fn final_chord_is_tonic_chord_of_chart() {
    for (symbols, key, expected) in [
        ("Bb7 Eb7 Bb7 F7", "Bb", "Bb7"),
        ("Cmaj7 C7 Fmaj7 Cmaj9/E A7 A7 A7", "C", "Cmaj7"),
        ("Dm7b5 G7alt Cm6 Ab7", "Cm", "Cm6"),
        ("Dm7 Dm7 Ebm7", "C", "Dm7"),
    ] {
        let chords: Vec<Chord> = symbols.split(' ').map(|symbol| symbol.parse().unwrap()).collect();
        let spans: Vec<_> = chords.iter().map(|chord| (chord, Beats::QUARTER)).collect();
        assert_eq!(choose_final_chord(&spans, key.parse().ok()).unwrap().symbol, expected);
    }
}

#[test]
fn bass_omits_turnaround_that_does_not_resolve_to_final_chord() {
    let chart = build_chart("Gm7b5 C7", "4/4", 1);
    let final_chord: Chord = "Abmaj7".parse().unwrap();
    let bass = play_part_with(&chart, Role::Bass, MEDIUM_SWING, |context| {
        context.end_boundary = FormBoundary::Tune;
        context.next_chord = Some(&final_chord);
    });
    assert!(quantise_onsets(&bass, 2.0..4.0, |_| true).is_empty());
    assert_eq!(bass.last().map(|note| (note.onset.to_f64() as u8, note.pitch % 12)), Some((4, 8)));
}

#[test]
fn every_feel_plays_and_ends_in_every_meter_at_any_tempo() {
    let final_chord: Chord = "C6".parse().unwrap();
    let meters =
        "4/4 3/4 2/4 1/4 5/4 6/4 7/4 13/4 2/2 3/2 1/8 3/8 4/8 5/8 6/8 7/8 9/8 11/8 12/8 7/16";
    let mut chart = Chart::default();
    chart.push_bar(Bar { length: Beats::new(3, 2), ..Bar::from_meter(Meter::default()) });
    for meter in meters.split(' ') {
        for symbol in ["Dm7", "G7/B", "NC", "C5", "C6"] {
            chart.push_chord_change(chart.length(), symbol.parse().ok());
            chart.push_bar(Bar::from_meter(meter.parse().unwrap()));
        }
    }
    let end = chart.length();
    for groove in Feel::ALL
        .into_iter()
        .flat_map(|feel| [20.0, 130.0, 500.0].map(|tempo| Groove { tempo, feel }))
    {
        let [bass, piano, drums] = [Role::Bass, Role::Piano, Role::Drums].map(|role| {
            play_part_with(&chart, role, groove, |context| {
                if context.bar.end() == end {
                    context.end_boundary = FormBoundary::Tune;
                    context.next_chord = Some(&final_chord);
                }
            })
        });
        for bar in &chart.bars[1..] {
            let is_in_bar = |note: &&PlayedNote| {
                (bar.start.to_played()..bar.end().to_played()).contains(&note.onset)
            };
            let expected_root = chart.find_chord_at(bar.start).map(Chord::bass_pitch_class);
            let first_pitch_class = bass.iter().find(is_in_bar).map(|note| note.pitch % 12);
            assert_eq!(first_pitch_class, expected_root, "{groove:?} in {}", bar.meter);
            assert!(drums.iter().any(|note| is_in_bar(&note)), "{groove:?} in {}", bar.meter);
        }
        assert!(bass.iter().all(|note| (28..=55).contains(&note.pitch)), "{groove:?}");
        for part in [&bass, &piano, &drums] {
            let last_release = part
                .iter()
                .map(|note| note.to_release_event().time)
                .fold(PlayedBeats::ZERO, PlayedBeats::max);
            assert!(part.iter().any(|note| note.onset >= end.to_played()), "{groove:?}");
            assert!(
                (last_release - end.to_played()) * 60.0 / groove.tempo <= PlayedBeats(2.5),
                "{groove:?}"
            );
        }
    }
}

#[test]
fn only_drums_play_without_chords() {
    let chart = build_chart("NC", "4/4", 4);
    assert_eq!(
        [Role::Bass, Role::Piano, Role::Drums].map(|role| play_swing_part(&chart, role).is_empty()),
        [true, true, false]
    );
}

#[test]
fn bass_walks_in_other_meters_at_high_intensity() {
    for (meter, pulse_count) in
        [("3/4", 3), ("5/4", 5), ("6/8", 2), ("7/8", 3), ("12/8", 4), ("1/8", 1)]
    {
        let chart = build_chart("Dm7|G7|Cmaj7|NC", meter, 2);
        let notes =
            play_part_with(&chart, Role::Bass, MEDIUM_SWING, |context| context.intensity = 0.9);
        assert_eq!(
            notes.iter().filter(|note| note.velocity > 80).count(),
            6 * pulse_count,
            "{meter}"
        );
    }
}

#[test]
fn apply_phrasing_adds_swing_lag_and_dynamics() {
    let line: Vec<Note> = (0..)
        .zip([60, 64, 67, 72, 62, 70, 69, 67])
        .map(|(index, pitch)| Note::new(Beats::EIGHTH * index, Beats::EIGHTH, pitch))
        .collect();
    let notes = apply_phrasing(
        &line,
        &Bar::from_meter(Meter::default()),
        MEDIUM_SWING,
        &mut create_rng(1, 0),
    );
    let swing_ratio = (notes[1].onset - notes[0].onset) / (notes[2].onset - notes[1].onset);
    assert!((1.25..1.7).contains(&swing_ratio) && notes[0].onset > PlayedBeats(0.04), "{notes:?}");
    assert!(
        notes[3].velocity > notes[4].velocity + 20,
        "expected an accented peak and a ghosted low note: {notes:?}"
    );
}
