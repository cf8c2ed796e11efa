//! The note tracker, on tones that are simpler than its training data, and on BoB's own band.

use std::f64::consts::TAU;

use bob_music::{Pitch, Role, Seconds, create_rng};
use bob_synth::Synthesiser;
use bob_transcribe::tracker::{DetectedNote, NoteTracker};
use rand::RngExt;

const MELODY: [Pitch; 12] = [60, 62, 63, 67, 67, 67, 70, 69, 65, 55, 58, 60];
/// The silence before and after the melody.
const PADDING_SECONDS: f64 = 0.5;
const SAMPLE_RATE: u32 = 16_000;

/// Synthesises [`MELODY`] as a band-limited sawtooth in faint noise.
///
/// `compute_bend` maps a note's age in seconds to semitones, and `get_amplitude` maps its index to
/// its amplitude.
fn synthesise_melody(
    sample_rate: u32,
    note_seconds: f64,
    compute_bend: impl Fn(f64) -> f64,
    get_amplitude: impl Fn(usize) -> f64,
) -> Vec<f32> {
    let sample_rate = f64::from(sample_rate);
    let rng = &mut create_rng(1, 0);
    let mut phase = 0.0;
    let total_seconds = PADDING_SECONDS + note_seconds * MELODY.len() as f64 + PADDING_SECONDS;
    let generate_sample = |sample_index| {
        let time = sample_index as f64 / sample_rate - PADDING_SECONDS;
        let note_index = (time / note_seconds) as usize;
        let age = time % note_seconds;
        let noise = rng.random_range(-0.002..0.002);
        if time < 0.0 || note_index >= MELODY.len() {
            return noise as f32;
        }
        let pitch = f64::from(MELODY[note_index]) + compute_bend(age);
        phase += TAU * 440.0 * ((pitch - 69.0) / 12.0).exp2() / sample_rate;
        let envelope = (age / 0.02).min((note_seconds - age) / 0.03).min(1.0);
        let tone: f64 =
            (1..8).map(f64::from).map(|harmonic| (harmonic * phase).sin() / harmonic).sum();
        (noise + get_amplitude(note_index) * envelope * tone) as f32
    };
    (0..(sample_rate * total_seconds) as usize).map(generate_sample).collect()
}

fn track_notes(samples: &[f32], sample_rate: u32) -> Vec<DetectedNote> {
    let mut tracker = NoteTracker::new(sample_rate);
    tracker.process_samples(samples, None);
    tracker.into_remaining_notes()
}

fn collect_pitches(notes: &[DetectedNote]) -> Vec<Pitch> {
    notes.iter().map(|note| note.pitch).collect()
}

fn assert_matches_melody(notes: &[DetectedNote], note_seconds: f64) {
    assert_eq!(collect_pitches(notes), MELODY);
    for (index, note) in (0..).zip(notes) {
        let expected_start = PADDING_SECONDS + note_seconds * f64::from(index);
        assert!((note.start_seconds - Seconds(expected_start)).abs() < Seconds(0.04), "{note:?}");
        assert!(
            (note.end_seconds - Seconds(expected_start) - Seconds(note_seconds)).abs()
                < Seconds(0.08),
            "{note:?}"
        );
    }
}

#[test]
fn detection_is_independent_of_sample_rate_and_gain() {
    for (sample_rate, gain) in [
        (8_000, 1.0),
        (11_025, 0.1),
        (22_050, 4.0),
        (44_100, 0.01),
        (48_000, 1.0),
        (96_000, 1.0),
        (44_056, 1.0),
    ] {
        let samples = synthesise_melody(sample_rate, 0.25, |_| 0.0, |_| 0.1);
        let scaled_samples: Vec<_> = samples.iter().map(|sample| sample * gain).collect();
        assert_matches_melody(&track_notes(&scaled_samples, sample_rate), 0.25);
    }
}

#[test]
fn vibrato_and_scoops_do_not_split_notes() {
    let compute_vibrato = |age: f64| 0.6 * (TAU * 5.5 * age).sin() * (age / 0.3).min(1.0);
    let samples = synthesise_melody(SAMPLE_RATE, 1.0, compute_vibrato, |_| 0.1);
    assert_matches_melody(&track_notes(&samples, SAMPLE_RATE), 1.0);
    let compute_scoop = |age: f64| -1.2 * (1.0 - age / 0.09).max(0.0);
    let samples = synthesise_melody(SAMPLE_RATE, 0.5, compute_scoop, |_| 0.1);
    assert_matches_melody(&track_notes(&samples, SAMPLE_RATE), 0.5);
}

#[test]
fn tracker_adapts_to_a_tuning_offset_of_thirty_cents() {
    for offset in [-0.3, 0.3] {
        let mut samples = synthesise_melody(SAMPLE_RATE, 0.3, |_| offset, |_| 0.1);
        // At concert pitch, these four notes would round to the wrong semitone.
        let get_amplitude = |index| if index < 4 { 0.1 } else { 0.0 };
        samples.extend(synthesise_melody(SAMPLE_RATE, 0.3, |_| 1.9 * offset, get_amplitude));
        let expected = [&MELODY[..], &MELODY[..4]].concat();
        assert_eq!(collect_pitches(&track_notes(&samples, SAMPLE_RATE)), expected);
    }
}

#[test]
fn louder_notes_have_higher_velocities() {
    let samples = synthesise_melody(SAMPLE_RATE, 0.3, |_| 0.0, |index| [0.2, 0.05][index % 2]);
    let notes = track_notes(&samples, SAMPLE_RATE);
    assert_matches_melody(&notes, 0.3);
    assert!(notes.chunks(2).skip(1).all(|pair| pair[0].velocity > pair[1].velocity + 20));
}

#[test]
fn silence_noise_nan_and_empty_input_yield_no_notes() {
    let rng = &mut create_rng(2, 0);
    let generate_noise_and_hum = |index: u32| {
        let hum = (TAU * 50.0 * f64::from(index) / f64::from(SAMPLE_RATE)).sin() as f32;
        rng.random_range(-0.01..0.01) + 0.01 * hum
    };
    let noise = (0..160_000).map(generate_noise_and_hum).collect();
    for samples in [vec![0.0; 80_000], noise, vec![f32::NAN; 8_000], Vec::new()] {
        assert_eq!(track_notes(&samples, SAMPLE_RATE), []);
    }
}

#[test]
fn block_size_and_provisional_decoding_do_not_affect_final_notes() {
    let samples = synthesise_melody(48_000, 0.2, |_| 0.0, |_| 0.1);
    let mut tracker = NoteTracker::new(48_000);
    let mut notes = Vec::new();
    for block in samples.chunks(97) {
        tracker.process_samples(block, None);
        notes.extend(tracker.take_final_notes());
        for provisional in tracker.decode_provisional_notes() {
            assert!(notes.last().is_none_or(|last| last.start_seconds < provisional.start_seconds));
        }
    }
    notes.extend(tracker.into_remaining_notes());
    assert_eq!(notes, track_notes(&samples, 48_000));
}

/// Renders 15 seconds of a count-in and the band, with a solo by BoB that ends before 9 seconds.
fn render_band_playback() -> Vec<f32> {
    let mut synthesiser = Synthesiser::new(SAMPLE_RATE);
    let mut schedule_note = |start: f64, duration: f64, role, pitch| {
        synthesiser.schedule_key_event(Seconds(start), role, pitch, 90);
        synthesiser.schedule_key_event(Seconds(start + duration), role, pitch, 0);
    };
    for beat in 0..36_u8 {
        let start = 0.4 * f64::from(beat);
        schedule_note(start, 0.1, Role::Drums, if beat < 4 { 37 } else { 51 });
        if beat < 4 {
            continue;
        }
        schedule_note(start, 0.35, Role::Bass, 36 + beat * 5 % 12);
        if beat % 3 == 0 {
            for pitch in [52, 58, 62] {
                schedule_note(start, 0.3, Role::Piano, pitch);
            }
        }
        if beat < 22 {
            schedule_note(start, 0.3, Role::Bob, 62 + beat * 7 % 13);
        }
    }
    let mut playback = Vec::new();
    synthesiser.render_until(Seconds(15.0), |frames| {
        playback.extend(frames.iter().map(|&[left, _]| f32::from(left) / 32_768.0));
    });
    playback
}

#[test]
fn echo_suppression_removes_loudspeaker_notes() {
    let playback = render_band_playback();
    // The echo is 120 ms late, has two reflections, and is as loud as the player who follows BoB.
    let get_delayed = |index: usize, delay| index.checked_sub(delay).map_or(0.0, |i| playback[i]);
    let mut microphone: Vec<_> = (0..playback.len())
        .map(|index| {
            0.5 * get_delayed(index, 1920) + 0.2 * get_delayed(index, 2101)
                - 0.1 * get_delayed(index, 2777)
        })
        .collect();
    let melody = synthesise_melody(SAMPLE_RATE, 0.3, |_| 0.0, |_| 0.1);
    for (sample, melody_sample) in microphone[150_000..].iter_mut().zip(melody) {
        *sample += melody_sample;
    }

    let mut tracker = NoteTracker::new(SAMPLE_RATE);
    tracker.process_samples(&microphone, Some(&playback));
    assert_eq!(collect_pitches(&tracker.into_remaining_notes()), MELODY);
    assert!(
        track_notes(&microphone, SAMPLE_RATE).len() > MELODY.len() + 10,
        "without the playback signal, the echo should be detected as notes"
    );
}
