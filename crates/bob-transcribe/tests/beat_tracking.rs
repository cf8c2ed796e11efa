//! Beat tracking, count-in detection and latency estimation on synthetic input.

use bob_music::{Beats, PlayedBeats, Seconds, create_rng};
use bob_transcribe::{
    BeatConfidence, BeatEstimate, TempoHint, detect_count_in, detect_taps, estimate_latency,
    track_beats,
};
use rand::RngExt;

/// Returns the time of `beat` for a player who starts at 1.7 s and 140 bpm, and accelerates by 10%.
fn compute_accelerating_time(beat: f64) -> f64 {
    1.7 + 60.0 / 140.0 * (beat - beat * beat / 2000.0)
}

/// Returns the onsets in seconds of 100 beats of swung playing that accelerates.
fn generate_swung_onsets() -> Vec<f64> {
    const BEAT_PATTERNS: [&[f64]; 7] =
        [&[0.0, 0.62], &[0.0, 0.62], &[0.0, 0.33, 0.67], &[0.0, 0.62], &[0.0], &[], &[0.62]];
    let rng = &mut create_rng(1, 0);
    (0..100)
        .zip(BEAT_PATTERNS.iter().cycle())
        .flat_map(|(beat, phases)| phases.iter().map(move |phase| f64::from(beat) + phase))
        .map(|beat| compute_accelerating_time(beat) + 0.025 + rng.random_range(-0.015..0.015))
        .collect()
}

fn track_swung_beats(onset_seconds: &[f64], hint: TempoHint) -> BeatEstimate {
    let onsets: Vec<_> = onset_seconds.iter().copied().map(Seconds).collect();
    track_beats(&onsets, hint, Beats::QUARTER, true)
}

#[test]
fn track_beats_follows_acceleration_with_any_hint() {
    let count_in = TempoHint::CountIn { tempo: 142.0, start_seconds: Seconds(1.7) };
    for hint in [TempoHint::None, TempoHint::Approximate(135.0), count_in] {
        let estimate = track_swung_beats(&generate_swung_onsets(), hint);
        let compute_error = |beat: i32| {
            estimate.tempo_map.seconds_to_beats(Seconds(compute_accelerating_time(beat.into())))
                - PlayedBeats(beat.into())
        };
        let offset =
            if estimate.is_downbeat_known { PlayedBeats::ZERO } else { compute_error(0).round() };
        assert_eq!(estimate.confidence, BeatConfidence::High, "{hint:?}");
        assert!(
            (0..99).all(|beat| (compute_error(beat) - offset).abs() < PlayedBeats(0.1)),
            "{hint:?}"
        );
    }
}

#[test]
fn track_beats_aligns_straight_playing_over_a_swung_chart() {
    let rng = &mut create_rng(3, 0);
    let cases = [
        (168.0, ["xx", "xx", "xx", "x."]),
        (110.0, ["xx", "x.", "x.", ".."]),
        (96.0, ["x.", "x.", "x.", ".."]),
    ];
    for (tempo, beat_patterns) in cases {
        let pattern: String = (0..64).map(|_| beat_patterns[rng.random_range(0..4)]).collect();
        let to_seconds = |eighth: i32| 0.8 + 30.0 / tempo * f64::from(eighth);
        let onset_seconds: Vec<_> = (0..)
            .zip(pattern.chars())
            .filter(|&(_, symbol)| symbol == 'x')
            .map(|(eighth, _)| to_seconds(eighth) + rng.random_range(-0.015..0.015))
            .collect();
        let estimate = track_swung_beats(&onset_seconds, TempoHint::None);
        let [first, last] =
            [16, 96].map(|eighth| estimate.tempo_map.seconds_to_beats(Seconds(to_seconds(eighth))));
        assert_eq!(estimate.confidence, BeatConfidence::High, "tempo {tempo}");
        assert!(
            (last - first - PlayedBeats(40.0)).abs() < PlayedBeats(0.2),
            "tempo {tempo}: beats {first} and {last}"
        );
        assert!((first - first.round()).abs() < PlayedBeats(0.2), "tempo {tempo}: beat {first}");
    }
}

#[test]
fn track_beats_preserves_a_click_that_starts_with_the_recording() {
    let onset_seconds: Vec<_> = (8..60)
        .filter(|eighth| eighth % 7 != 0)
        .map(|eighth| f64::from(eighth) * 0.25 + 0.01)
        .collect();
    let estimate = track_swung_beats(&onset_seconds, TempoHint::Approximate(120.0));
    assert!(estimate.is_downbeat_known);
    assert_eq!(estimate.tempo_map.beats_to_seconds(PlayedBeats(16.0)), Seconds(8.0));
}

#[test]
fn track_beats_is_not_confident_about_random_onsets() {
    for seed in 0..4 {
        let rng = &mut create_rng(seed, 0);
        let mut time = 0.0;
        let mut onset_seconds = Vec::new();
        for _ in 0..80 {
            time += rng.random_range(0.12..0.9);
            onset_seconds.push(time);
        }
        let estimate = track_swung_beats(&onset_seconds, TempoHint::None);
        assert_ne!(estimate.confidence, BeatConfidence::High);
    }
}

/// Synthesises six seconds of noise with a clap at each of `clap_seconds`, and detects the claps.
fn detect_synthetic_claps(clap_seconds: &[f64]) -> Vec<Seconds> {
    const SAMPLE_RATE: u32 = 16_000;
    let rng = &mut create_rng(2, 0);
    let generate_sample = |index: u32| {
        let time = f64::from(index) / f64::from(SAMPLE_RATE);
        let ages = clap_seconds.iter().map(|clap| time - clap).filter(|&age| age >= 0.0);
        let envelope = 0.002 + ages.map(|age| 0.3 * (-age / 0.03).exp()).sum::<f64>();
        (envelope * rng.random_range(-1.0..1.0)) as f32
    };
    let samples: Vec<_> = (0..6 * SAMPLE_RATE).map(generate_sample).collect();
    detect_taps(&samples, SAMPLE_RATE)
}

#[test]
fn detect_count_in_ignores_an_earlier_tap() {
    let taps = detect_synthetic_claps(&[0.3, 1.2, 1.71, 2.19, 2.7, 3.5]);
    let Some((TempoHint::CountIn { tempo, start_seconds }, last_count)) =
        detect_count_in(&taps, 4, Beats::QUARTER)
    else {
        panic!("no count-in was detected in {taps:?}")
    };
    assert!((tempo - 120.0).abs() < 1.0, "{tempo}");
    assert!((start_seconds - Seconds(3.2)).abs() < Seconds(0.02), "{start_seconds}");
    assert!((last_count - Seconds(2.7)).abs() < Seconds(0.003), "{last_count}");
    assert_eq!(detect_count_in(&[0.0, 0.3, 1.5, 1.7, 3.9].map(Seconds), 4, Beats::QUARTER), None);
}

#[test]
fn estimate_latency_requires_a_majority_and_ignores_outliers() {
    let mut clap_seconds: Vec<_> =
        (1..8).map(|click| 0.5 + 0.6 * f64::from(click) + 0.137).collect();
    clap_seconds.push(0.9);
    let latency =
        estimate_latency(&detect_synthetic_claps(&clap_seconds), Seconds(0.5), Seconds(0.6), 8)
            .unwrap();
    assert!((latency - Seconds(0.137)).abs() < Seconds(0.002), "{latency}");
    assert_eq!(
        estimate_latency(&detect_synthetic_claps(&[1.0, 2.3]), Seconds(0.5), Seconds(0.6), 8),
        None
    );
}
