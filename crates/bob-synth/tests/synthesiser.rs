//! Tests of the tuning, timing and level of the rendered audio, and of SoundFont validation.

use std::ops::Range;

use bob_music::{Pitch, Role, Seconds};
use bob_synth::{SoundBank, SoundBankError, Synthesiser};

const SAMPLE_RATE_HZ: u32 = 48_000;

/// The time at which [`render_note`] presses the key.
const NOTE_ONSET_SECONDS: f64 = 0.1;

const PIANO_PROGRAM: u8 = 0;
const DOUBLE_BASS_PROGRAM: u8 = 32;
const ELECTRIC_BASS_PROGRAM: u8 = 33;
const ALTO_PROGRAM: u8 = 65;

/// Renders the left channel of one note that is held for `held_seconds`, up to `end_seconds`.
fn render_note(
    role: Role,
    program: u8,
    pitch: Pitch,
    held_seconds: f64,
    end_seconds: f64,
) -> Vec<f64> {
    let mut synthesiser = Synthesiser::new(SAMPLE_RATE_HZ);
    synthesiser.set_instrument(role, program);
    // The release is scheduled first, to exercise the sorting of events.
    synthesiser.schedule_key_event(Seconds(NOTE_ONSET_SECONDS + held_seconds), role, pitch, 0);
    synthesiser.schedule_key_event(Seconds(NOTE_ONSET_SECONDS), role, pitch, 90);
    render_left_channel(&mut synthesiser, end_seconds)
}

/// Renders up to `end_seconds`, and returns the left channel with full scale at 1.
fn render_left_channel(synthesiser: &mut Synthesiser, end_seconds: f64) -> Vec<f64> {
    let mut samples = Vec::new();
    synthesiser.render_until(Seconds(end_seconds), |frames| {
        samples.extend(frames.iter().map(|frame| f64::from(frame[0]) / 32768.0));
    });
    samples
}

/// Returns the part of `samples` within the time range `seconds`.
fn slice_by_time(samples: &[f64], seconds: Range<f64>) -> &[f64] {
    let to_index = |seconds: f64| (seconds * f64::from(SAMPLE_RATE_HZ)) as usize;
    &samples[to_index(seconds.start)..to_index(seconds.end)]
}

/// Measures the root mean square of `samples` within the time range `seconds`.
fn measure_rms(samples: &[f64], seconds: Range<f64>) -> f64 {
    let window = slice_by_time(samples, seconds);
    (window.iter().map(|sample| sample * sample).sum::<f64>() / window.len() as f64).sqrt()
}

/// Measures the power of `samples` at `frequency_hz` with the Goertzel algorithm.
fn measure_power(samples: &[f64], frequency_hz: f64) -> f64 {
    let coefficient =
        2.0 * (std::f64::consts::TAU * frequency_hz / f64::from(SAMPLE_RATE_HZ)).cos();
    let mut current = 0.0;
    let mut previous = 0.0;
    for sample in samples {
        let next = sample + coefficient * current - previous;
        previous = current;
        current = next;
    }
    current * current + previous * previous - coefficient * current * previous
}

/// Returns the offset from `pitch`, in cents, at which the first three harmonics have the most power.
fn measure_tuning_error(samples: &[f64], pitch: Pitch) -> i32 {
    let window = slice_by_time(samples, 0.18..0.48);
    let sum_harmonic_power = |cents: i32| -> f64 {
        let semitones_from_a4 = f64::from(pitch) - 69.0 + f64::from(cents) / 100.0;
        let fundamental_hz = 440.0 * (semitones_from_a4 / 12.0).exp2();
        (1..=3).map(|harmonic| measure_power(window, f64::from(harmonic) * fundamental_hz)).sum()
    };
    let (best_cents, _) = (-60..=60)
        .step_by(2)
        .map(|cents| (cents, sum_harmonic_power(cents)))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .unwrap();
    best_cents
}

#[test]
fn every_instrument_has_accurate_pitch_and_onset() {
    let mut cases = vec![
        (Role::Bass, DOUBLE_BASS_PROGRAM, [28, 55]),
        (Role::Bass, ELECTRIC_BASS_PROGRAM, [28, 55]),
        (Role::Piano, PIANO_PROGRAM, [48, 84]),
        (Role::Bob, ALTO_PROGRAM, [44, 88]),
    ];
    for solo in SoundBank::default().iter_solo_instruments() {
        cases.push((Role::Bob, solo.program, solo.pitch_range));
    }
    for (role, program, [lowest, highest]) in cases {
        for pitch in (lowest..=highest).step_by(3) {
            let samples = render_note(role, program, pitch, 0.5, 0.5);
            let cents = measure_tuning_error(&samples, pitch);
            assert!(cents.abs() <= 12, "program {program}, pitch {pitch}: error of {cents} cents");
            assert_eq!(measure_rms(&samples, 0.0..0.099), 0.0);
            assert!(
                measure_rms(&samples, 0.11..0.14) > 0.3 * measure_rms(&samples, 0.2..0.3),
                "program {program}, pitch {pitch}: the attack is late"
            );
        }
    }
}

#[test]
fn saxophone_sustains_constant_level_until_release() {
    let samples = render_note(Role::Bob, ALTO_PROGRAM, 67, 3.0, 5.0);
    let levels: Vec<f64> = (20..30)
        .map(|tenth| measure_rms(&samples, f64::from(tenth) / 10.0..f64::from(tenth + 1) / 10.0))
        .collect();
    assert!(
        levels.iter().all(|&level| level > 0.02 && (level / levels[0] - 1.0).abs() < 0.35),
        "RMS levels: {levels:?}"
    );
    assert!(measure_rms(&samples, 4.5..4.9) < 0.001);
}

#[test]
fn bass_keeps_pitch_and_level_in_long_note() {
    for program in [DOUBLE_BASS_PROGRAM, ELECTRIC_BASS_PROGRAM] {
        for pitch in [29, 34, 41, 50] {
            let samples = render_note(Role::Bass, program, pitch, 2.0, 2.0);
            let cents = measure_tuning_error(&samples[SAMPLE_RATE_HZ as usize..], pitch);
            assert!(cents.abs() <= 12, "program {program}, pitch {pitch}: drift of {cents} cents");
            assert!(
                measure_rms(&samples, 1.3..1.6) > 0.1 * measure_rms(&samples, 0.1..0.4),
                "program {program}, pitch {pitch}: the note decays too fast"
            );
        }
    }
}

#[test]
fn limiter_prevents_clipping_of_loud_cluster() {
    let mut synthesiser = Synthesiser::new(44_100);
    for pitch in 40..90 {
        synthesiser.schedule_key_event(Seconds::ZERO, Role::Player, pitch, 127);
    }
    let mut peak = 0;
    synthesiser.render_until(Seconds(0.5), |frames| {
        for sample in frames.as_flattened() {
            peak = sample.unsigned_abs().max(peak);
        }
    });
    assert!((25_000..32_600).contains(&peak), "peak amplitude: {peak}");
}

#[test]
fn every_solo_instrument_is_within_3_db_of_alto() {
    let measure_decibels = |program| {
        let total_rms: f64 = (55..75)
            .step_by(3)
            .map(|pitch| measure_rms(&render_note(Role::Bob, program, pitch, 0.25, 0.4), 0.1..0.35))
            .sum();
        20.0 * total_rms.log10()
    };
    let bank = SoundBank::default();
    assert!(bank.iter_solo_instruments().count() >= 7);
    let alto_decibels = measure_decibels(ALTO_PROGRAM);
    for solo in bank.iter_solo_instruments() {
        let difference = measure_decibels(solo.program) - alto_decibels;
        assert!(difference.abs() < 3.0, "{} differs by {difference:.1} dB", solo.name);
    }
}

#[test]
fn set_level_scales_only_its_role_without_discontinuity() {
    let render_bass_with_change = |role, level| {
        let mut synthesiser = Synthesiser::new(SAMPLE_RATE_HZ);
        synthesiser.schedule_key_event(Seconds::ZERO, Role::Bass, 34, 90);
        let mut samples = render_left_channel(&mut synthesiser, 0.2);
        synthesiser.set_level(role, level);
        samples.extend(render_left_channel(&mut synthesiser, 0.5));
        samples
    };
    let measure_max_slope = |samples: &[f64]| {
        slice_by_time(samples, 0.19..0.3)
            .array_windows()
            .map(|[sample, next]| (next - sample).abs())
            .fold(0.0, f64::max)
    };
    let reference = render_bass_with_change(Role::Bass, 1.0);
    for (role, level, expected_gain) in [
        (Role::Bass, 0.0, 0.0),
        (Role::Bass, 0.5, 0.5),
        (Role::Bass, 9.0, 1.5),
        (Role::Bass, f32::NAN, 0.0),
        (Role::Piano, 1.5, 1.0),
    ] {
        let samples = render_bass_with_change(role, level);
        let gain = measure_rms(&samples, 0.3..0.45) / measure_rms(&reference, 0.3..0.45);
        assert!(
            (gain - expected_gain).abs() < 0.03,
            "{role:?} at level {level}: expected a gain of {expected_gain}, got {gain}"
        );
        assert!(
            measure_max_slope(&samples) < 2.0 * measure_max_slope(&reference),
            "{role:?} at level {level}: the waveform is discontinuous"
        );
    }
}

#[test]
fn reverb_decays_to_zero_and_idle_engine_resumes() {
    let mut synthesiser = Synthesiser::new(SAMPLE_RATE_HZ);
    for onset_seconds in [0.0, 8.0].map(Seconds) {
        synthesiser.schedule_key_event(onset_seconds, Role::Bob, 65, 100);
        synthesiser.schedule_key_event(onset_seconds + Seconds(0.2), Role::Bob, 65, 0);
    }
    let samples = render_left_channel(&mut synthesiser, 9.0);
    let note_rms = measure_rms(&samples, 0.05..0.2);
    let tail_rms = measure_rms(&samples, 0.5..0.6);
    assert!(
        (0.005..0.2).contains(&(tail_rms / note_rms)),
        "RMS of the note: {note_rms}, of the reverb tail: {tail_rms}"
    );
    assert_eq!(measure_rms(&samples, 6.0..7.9), 0.0);
    assert!((measure_rms(&samples, 8.05..8.2) / note_rms - 1.0).abs() < 0.01);
}

#[test]
fn from_sf2_bytes_rejects_invalid_files_with_cause() {
    let valid_bytes = include_bytes!(concat!(env!("OUT_DIR"), "/bank.sf2"));
    let parse_expecting_error = |bytes: &[u8]| SoundBank::from_sf2_bytes(bytes).unwrap_err();
    assert!(SoundBank::from_sf2_bytes(valid_bytes).is_ok());
    assert_eq!(parse_expecting_error(b"RIFF....WAVE"), SoundBankError::NotSoundFont);
    for length in [12, 40, 1000, valid_bytes.len() - 100] {
        let error = parse_expecting_error(&valid_bytes[..length]);
        assert!(matches!(error, SoundBankError::Malformed(_)), "length {length}: {error}");
    }
    // The offsets are those of the high bytes of the second zone's generator index and of the first
    // sample's rate.
    for (chunk_id, offset, cause) in
        [(b"ibag", 13, "generator index"), (b"shdr", 47, "sample rate")]
    {
        let chunk_start = valid_bytes.windows(4).rposition(|id| id == chunk_id).unwrap();
        let mut corrupt_bytes = valid_bytes.to_vec();
        corrupt_bytes[chunk_start + offset] = 0xF0;
        let error = parse_expecting_error(&corrupt_bytes);
        assert!(
            matches!(&error, SoundBankError::Malformed(text) if text.contains(cause)),
            "{error}"
        );
    }
    const MAJOR_VERSION_OFFSET: usize = 32;
    let mut sf3_bytes = valid_bytes[..100].to_vec();
    sf3_bytes[MAJOR_VERSION_OFFSET] = 3;
    assert_eq!(parse_expecting_error(&sf3_bytes), SoundBankError::Compressed);
}
