//! The clock follower on simulated clocks.

use bob_midi_io::{ClockFollower, PULSES_PER_QUARTER};
use bob_music::{Seconds, create_rng};
use rand::RngExt;

/// The absolute difference between a pulse's true time and the follower's prediction of it.
struct PredictionError {
    time: f64,
    error_ms: f64,
}

/// Runs a follower for `duration_seconds`, and returns its error for each pulse.
///
/// `get_tempo` maps a time to the true tempo, and `get_arrival_time` maps a pulse's true time to
/// the time at which it is received.
fn simulate_clock(
    duration_seconds: f64,
    get_tempo: impl Fn(f64) -> f64,
    mut get_arrival_time: impl FnMut(f64) -> f64,
) -> Vec<PredictionError> {
    let mut follower = ClockFollower::new(120.0);
    let mut time = 0.0;
    let mut errors = Vec::new();
    while time < duration_seconds {
        follower.record_pulse(Seconds(get_arrival_time(time)));
        time += 60.0 / PULSES_PER_QUARTER / get_tempo(time);
        let predicted_time =
            follower.last_pulse_time().to_f64() + 60.0 / PULSES_PER_QUARTER / follower.tempo();
        errors.push(PredictionError { time, error_ms: 1000.0 * (predicted_time - time).abs() });
    }
    errors
}

/// Returns the largest error after `start_time`, in milliseconds.
fn find_max_error(errors: &[PredictionError], start_time: f64) -> f64 {
    let later_errors = errors.iter().filter(|error| error.time > start_time);
    later_errors.map(|error| error.error_ms).max_by(f64::total_cmp).unwrap()
}

/// Returns a function that adds approximately normal noise of `deviation_ms` to a time.
fn create_jitter(seed: u64, deviation_ms: f64) -> impl FnMut(f64) -> f64 {
    let mut rng = create_rng(seed, 0);
    move |time| time + (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>() * deviation_ms / 1e3
}

#[test]
fn error_stays_below_5_ms_for_ten_minutes_of_drift_and_jitter() {
    for (seed, mean_tempo) in (0..20).zip([60.0, 120.0, 180.0, 300.0].into_iter().cycle()) {
        let get_tempo = |time: f64| mean_tempo * (1.0 + 0.03 * (time / 10.0).sin());
        let errors = simulate_clock(600.0, get_tempo, create_jitter(seed, 1.0));
        let max_error = find_max_error(&errors, 30.0 / mean_tempo);
        assert!(max_error < 5.0, "{max_error} ms at tempo {mean_tempo}");
    }
}

#[test]
fn follower_attenuates_jitter() {
    let errors = simulate_clock(60.0, |_| 140.0, create_jitter(1, 2.0));
    let squared_sum: f64 = errors.iter().map(|error| error.error_ms.powi(2)).sum();
    let rms_error = (squared_sum / errors.len() as f64).sqrt();
    assert!(rms_error < 0.8, "{rms_error} ms");
}

#[test]
fn follower_converges_within_one_beat_of_a_tempo_change() {
    for (seed, new_tempo) in (0..40).zip([60.0, 110.0, 123.0, 140.0, 240.0].into_iter().cycle()) {
        let get_tempo = |time| if time < 10.0 { 120.0 } else { new_tempo };
        let errors = simulate_clock(20.0, get_tempo, create_jitter(seed, 1.0));
        let max_error = find_max_error(&errors, 10.0 + 60.0 / new_tempo);
        assert!(max_error < 5.0, "{max_error} ms at tempo {new_tempo}");
    }
}

#[test]
fn follower_tracks_an_accelerando() {
    let errors = simulate_clock(60.0, |time| 100.0 + 2.0 * time, create_jitter(2, 1.0));
    assert!(find_max_error(&errors, 0.3) < 5.0);
}

#[test]
fn isolated_late_pulses_do_not_shift_the_phase() {
    let mut pulse_count = 0;
    let delay_every_50th = |time| {
        pulse_count += 1;
        time + if pulse_count % 50 == 0 { 0.015 } else { 0.0 }
    };
    assert!(find_max_error(&simulate_clock(30.0, |_| 120.0, delay_every_50th), 0.0) < 1.0);
}

#[test]
fn follower_smooths_pulses_quantised_to_audio_buffers() {
    let buffer_seconds = 256.0 / 48_000.0;
    for tempo in [97.0, 133.0, 210.0] {
        let round_to_buffer = |time: f64| (time / buffer_seconds).round() * buffer_seconds;
        let max_error = find_max_error(&simulate_clock(60.0, |_| tempo, round_to_buffer), 1.0);
        assert!(max_error < 2.0, "{max_error} ms at tempo {tempo}");
    }
}

#[test]
fn follower_recovers_from_a_burst_of_simultaneous_pulses() {
    let delay_into_burst = |time| if (5.0..5.2).contains(&time) { 5.2 } else { time };
    assert!(find_max_error(&simulate_clock(10.0, |_| 120.0, delay_into_burst), 6.0) < 1.0);
}
