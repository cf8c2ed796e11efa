//! Jams with a page: trading, training on a warm-up, determinism and connection errors.

use bob_music::Role;
use bob_session::{ClientInput, Input, JobKind};
use bob_storage::Storage;
use serde_json::json;

use crate::driver::{TAKE_NAME, TestDriver, create_config, parse_request};
use crate::page::{
    BAR_SECONDS, FIRST_BAR_TIME, Page, SAMPLE_RATE, create_passage, create_start_message,
    record_take,
};

/// Starts a jam whose warm-up is one chorus of four bars.
fn start_warm_up(driver: &mut TestDriver) -> Page {
    Page::start_jam(driver, json!({ "warmUp": 1, "bars": [1, 4] }))
}

#[test]
fn jam_streams_audio_alternates_turns_and_saves_the_take() {
    let mut driver = TestDriver::new();
    let page = record_take(&mut driver);

    assert_eq!(page.find_message(&driver, "jamStarted")["player"], json!(null));
    assert_eq!(page.find_messages(&driver, "countIn").len(), 8);
    let bars = page.find_messages(&driver, "bar");
    assert!((bars[0]["time"].as_f64().unwrap() - FIRST_BAR_TIME).abs() < 1e-9);
    assert!(bars[..4].iter().all(|bar| bar["turn"] == "player"));
    assert!(bars[4..8].iter().all(|bar| bar["turn"] == "bob"));
    assert!(!page.find_messages(&driver, "notation").is_empty());

    let audio = page.decode_audio(&driver);
    assert!(audio.len() as f64 > page.time * f64::from(SAMPLE_RATE));
    assert!(audio.iter().any(|sample| sample.abs() > 0.01));

    assert_eq!(page.find_message(&driver, "stopped")["takeName"], TAKE_NAME);
    assert!(page.is_closed(&driver) && driver.session.is_idle());
    let take = driver.load_take();
    assert_eq!(take.find_notes(Role::Player).len(), 16);
    assert!(!take.find_notes(Role::Bob).is_empty());
    assert_eq!(take.metadata.unwrap().seed, driver.seed);
}

#[test]
fn same_seed_and_inputs_reproduce_the_outputs_and_the_take() {
    let run_jam = |configured_seed, supplied_seed| {
        let mut config = create_config();
        config.seed = configured_seed;
        let mut driver = TestDriver::from_config(config, Default::default());
        driver.seed = supplied_seed;
        let page = record_take(&mut driver);
        let take_bytes = driver.storage.read(&driver.load_take().path).unwrap();
        (driver.get_outputs(page.connection).to_vec(), take_bytes)
    };
    let original = run_jam(None, 1);
    assert!(original == run_jam(Some(1), 2), "the configured seed overrides the supplied one");
    assert!(original != run_jam(None, 2));
}

#[test]
fn warm_up_trains_the_model_before_the_player_file_is_written() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::TrainPlayer, JobKind::SavePlayer];
    let mut page = start_warm_up(&mut driver);
    page.play_bars(&mut driver, 0..6);
    assert_eq!(driver.list_held_kinds(), [JobKind::TrainPlayer]);
    let audio_seconds = page.decode_audio(&driver).len() as f64 / f64::from(SAMPLE_RATE);
    assert!(audio_seconds > page.time, "the audio continues during training");

    driver.run_held_job();
    assert_eq!(page.find_message(&driver, "playerTrained")["player"]["barCount"], 4);
    assert!(!driver.has_player_file());
    page.play_bars(&mut driver, 6..8);
    assert!(page.find_messages(&driver, "barAnalysed").last().unwrap()["analysis"].is_object());

    page.send_stop(&mut driver);
    assert!(!page.is_closed(&driver), "the connection waits for the player file");
    driver.release_jobs();
    assert!(page.is_closed(&driver) && driver.has_player_file());
}

#[test]
fn training_request_waits_until_the_warm_up_is_in_the_player_file() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::TrainPlayer, JobKind::SavePlayer, JobKind::Request];
    let mut page = start_warm_up(&mut driver);
    page.play_bars(&mut driver, 0..8);
    page.send_stop(&mut driver);
    let request = parse_request("trainPlayer", json!({ "passage": create_passage(5, 8) }));
    driver.submit_request(request);

    for kind in [JobKind::TrainPlayer, JobKind::SavePlayer, JobKind::Request] {
        assert_eq!(driver.list_held_kinds(), [kind]);
        driver.run_held_job();
    }
    driver.release_jobs();
    assert_eq!(driver.call_api("getSessionInfo", json!({})).unwrap()["player"]["barCount"], 8);
}

#[test]
fn unfinished_warm_up_is_trained_on_at_stop() {
    let mut driver = TestDriver::new();
    let mut page = Page::start_jam(&mut driver, json!({ "warmUp": 1 }));
    page.play_bars(&mut driver, 0..6);
    page.send_stop(&mut driver);
    page.find_message(&driver, "playerTrained");
    assert!(driver.has_player_file());
}

#[test]
fn silent_warm_up_is_extended_and_saves_no_take() {
    let mut driver = TestDriver::new();
    let mut page = start_warm_up(&mut driver);
    page.advance_clock(&mut driver, FIRST_BAR_TIME + 5.0 * BAR_SECONDS);
    let notice = &page.find_message(&driver, "notice")["notice"];
    assert_eq!(notice["code"], "warmUpExtended");
    assert_eq!(notice["requiredBars"], 4);

    page.send_stop(&mut driver);
    assert_eq!(page.find_message(&driver, "stopped")["takeName"], json!(null));
    assert!(driver.list_take_paths().is_empty());
}

#[test]
fn requested_ending_follows_the_current_chorus() {
    let mut driver = TestDriver::new();
    let mut page = Page::start_jam(&mut driver, json!({ "bars": [1, 4] }));
    page.advance_clock(&mut driver, FIRST_BAR_TIME);
    page.send_message(&mut driver, json!({ "type": "requestEnding" }));
    page.advance_clock(&mut driver, FIRST_BAR_TIME + 6.0 * BAR_SECONDS);
    page.find_message(&driver, "ending");
    assert_eq!(page.find_messages(&driver, "bar").len(), 4);
}

#[test]
fn example_has_its_own_player_and_is_not_recorded() {
    let mut driver = TestDriver::new();
    let mut message = create_start_message(json!({}));
    message["exampleIndex"] = 0.into();
    let mut page = Page::open_connection(&mut driver, message);
    page.play_bars(&mut driver, 0..2);
    page.send_stop(&mut driver);
    assert!(page.find_message(&driver, "jamStarted")["player"].is_object());
    assert!(page.is_closed(&driver) && driver.list_take_paths().is_empty());
}

#[test]
fn second_jam_is_rejected_until_the_first_stops() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::Prepare];
    let first_page = Page::start_jam(&mut driver, json!({}));
    let during_start = Page::start_jam(&mut driver, json!({}));
    driver.release_jobs();
    let during_jam = Page::start_jam(&mut driver, json!({}));
    for page in [during_start, during_jam] {
        assert_eq!(page.expect_fatal_error(&driver)["code"], "jamInProgress");
    }
    first_page.send_stop(&mut driver);
    Page::start_jam(&mut driver, json!({})).find_message(&driver, "jamStarted");
}

#[test]
fn stop_during_preparation_is_applied_afterwards() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::Prepare];
    let page = Page::start_jam(&mut driver, json!({}));
    page.send_stop(&mut driver);
    driver.release_jobs();
    page.find_message(&driver, "stopped");
    assert!(driver.session.is_idle());
}

#[test]
fn invalid_first_message_closes_the_connection_with_a_code() {
    let modify_start = |field: &str, value| {
        let mut message = create_start_message(json!({}));
        message[field] = value;
        message
    };
    let cases = [
        (json!({ "type": "unknown" }), "malformedMessage"),
        (json!({ "type": "stop" }), "unexpectedMessage"),
        (json!({ "type": "startSoundcheck", "sampleRate": 1 }), "unsupportedSampleRate"),
        (modify_start("sampleRate", json!(1)), "unsupportedSampleRate"),
        (modify_start("tuneId", json!("missing")), "notFound"),
        (modify_start("exampleIndex", json!(99)), "notFound"),
        (modify_start("practice", json!({ "tempo": 1 })), "invalidPracticeOptions"),
        (modify_start("practice", json!({ "turn": "0" })), "invalidPracticeOptions"),
        (modify_start("practice", json!({ "choruses": 0 })), "invalidPracticeOptions"),
        (modify_start("practice", json!({ "feel": "unknown" })), "invalidPracticeOptions"),
        (
            modify_start("practice", json!({ "turn": "free", "bobFirst": true })),
            "invalidPracticeOptions",
        ),
    ];
    let mut driver = TestDriver::new();
    for (message, expected_code) in cases {
        let page = Page::open_connection(&mut driver, message.clone());
        assert_eq!(page.expect_fatal_error(&driver)["code"], expected_code, "{message}");
    }
    assert!(driver.session.is_idle());
}

#[test]
fn clock_jump_renders_a_bounded_amount_of_audio() {
    let mut driver = TestDriver::new();
    let page = Page::start_jam(&mut driver, json!({}));
    page.send_message(&mut driver, json!({ "type": "clock", "rendered": 1e9, "heard": 1e9 }));
    assert!(page.decode_audio(&driver).len() < 2 * SAMPLE_RATE as usize);
}

#[test]
fn connection_after_shutdown_is_closed_immediately() {
    let mut driver = TestDriver::new();
    driver.handle_input(Input::Shutdown);
    let page = Page::start_jam(&mut driver, json!({}));
    driver.send_input(page.connection, ClientInput::Disconnect);
    assert_eq!(driver.get_outputs(page.connection).len(), 1);
    assert!(page.is_closed(&driver) && driver.session.is_idle());
}
