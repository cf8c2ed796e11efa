//! The microphone: latency calibration, pitch detection and notes in a jam.

use std::f32::consts::TAU;

use bob_session::{ClientInput, JobKind};
use serde_json::{Value, json};

use crate::driver::TestDriver;
use crate::page::{FIRST_BAR_TIME, Page, SAMPLE_RATE, create_start_message};

const BLOCK_SAMPLES: usize = 256;
/// The MIDI pitch of [`synthesise_tone`].
const TONE_PITCH: u8 = 69;

fn start_soundcheck(driver: &mut TestDriver) -> Page {
    Page::open_connection(driver, json!({ "type": "startSoundcheck", "sampleRate": SAMPLE_RATE }))
}

fn create_silence(seconds: f64) -> Vec<f32> {
    vec![0.0; (seconds * f64::from(SAMPLE_RATE)) as usize]
}

/// Returns half a second of a 440 Hz tone with five harmonics.
fn synthesise_tone() -> Vec<f32> {
    let compute_sample = |index: u32| {
        let phase = TAU * 440.0 * index as f32 / SAMPLE_RATE as f32;
        (1..=5u8).map(f32::from).map(|harmonic| 0.2 * (harmonic * phase).sin() / harmonic).sum()
    };
    (0..SAMPLE_RATE / 2).map(compute_sample).collect()
}

fn send_block(driver: &mut TestDriver, page: &Page, time: f64, samples: &[f32]) {
    let mut bytes = time.to_le_bytes().to_vec();
    bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    driver.send_input(page.connection, ClientInput::from_binary(&bytes));
}

fn compute_block_time(block_index: usize) -> f64 {
    (block_index * BLOCK_SAMPLES) as f64 / f64::from(SAMPLE_RATE)
}

/// Runs a calibration whose microphone signal is `simulate_room` applied to the clicks, and returns
/// the reported latency.
fn run_calibration(simulate_room: impl Fn(Vec<f32>) -> Vec<f32>) -> Value {
    let mut driver = TestDriver::new();
    let page = start_soundcheck(&mut driver);
    page.send_message(&mut driver, json!({ "type": "calibrate" }));
    let signal = simulate_room(page.decode_audio(&driver));
    for (index, block) in signal.chunks(BLOCK_SAMPLES).enumerate() {
        send_block(&mut driver, &page, compute_block_time(index), block);
    }
    page.find_message(&driver, "calibrated")["latency"].take()
}

#[test]
fn calibration_measures_the_delay_of_the_clicks() {
    let latency = run_calibration(|clicks| [create_silence(0.08), clicks].concat());
    assert!((latency.as_f64().unwrap() - 0.08).abs() < 0.01, "{latency}");
}

#[test]
fn calibration_in_silence_reports_no_latency() {
    assert_eq!(run_calibration(|clicks| vec![0.0; clicks.len()]), Value::Null);
}

#[test]
fn soundcheck_reports_the_pitch_of_a_tone() {
    let mut driver = TestDriver::new();
    let page = start_soundcheck(&mut driver);
    for block in [create_silence(0.3), synthesise_tone()].concat().chunks(BLOCK_SAMPLES) {
        send_block(&mut driver, &page, f64::NAN, block);
    }
    assert_eq!(page.find_messages(&driver, "pitchDetected").last().unwrap()["pitch"], TONE_PITCH);
}

#[test]
fn microphone_jam_records_tracked_notes_and_ignores_keys() {
    let mut driver = TestDriver::new();
    let mut message = create_start_message(json!({}));
    message["microphoneLatency"] = 0.0.into();
    let mut page = Page::open_connection(&mut driver, message);
    let signal = [create_silence(FIRST_BAR_TIME + 0.5), synthesise_tone(), create_silence(0.5)];
    for (index, block) in signal.concat().chunks(BLOCK_SAMPLES).enumerate() {
        page.advance_clock(&mut driver, compute_block_time(index));
        send_block(&mut driver, &page, compute_block_time(index), block);
    }
    page.play_note(&mut driver, page.time, 40);
    page.send_stop(&mut driver);
    assert_eq!(driver.load_player_pitches(), [TONE_PITCH]);
}

#[test]
fn repeated_calibration_requests_share_one_job() {
    let mut driver = TestDriver::new();
    let page = start_soundcheck(&mut driver);
    driver.held_kinds.push(JobKind::Prepare);
    for _ in 0..3 {
        page.send_message(&mut driver, json!({ "type": "calibrate" }));
    }
    assert_eq!(driver.held_jobs.len(), 1);
    driver.run_held_job();
    page.send_message(&mut driver, json!({ "type": "calibrate" }));
    assert_eq!(driver.held_jobs.len(), 1);
}
