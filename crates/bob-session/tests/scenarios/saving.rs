//! Saving a take: its timing and ordering, full storage, and every way that a jam can end.

use bob_session::{ClientInput, Input, JobKind};
use bob_storage::Storage;
use serde_json::{Value, json};

use crate::driver::{TAKE_NAME, TestDriver};
use crate::page::{BAR_SECONDS, FIRST_BAR_TIME, Page, create_start_message, record_take};

#[test]
fn take_is_saved_at_each_bar_line() {
    let mut driver = TestDriver::new();
    let mut page = Page::start_jam(&mut driver, json!({}));
    let mut pitches = Vec::new();
    for bar_index in 0..3 {
        pitches.extend(page.play_bars(&mut driver, bar_index..bar_index + 1));
        let bar_end_time = FIRST_BAR_TIME + (bar_index + 1) as f64 * BAR_SECONDS;
        page.advance_clock(&mut driver, bar_end_time + 0.01);
        assert_eq!(driver.load_player_pitches(), pitches);
    }
}

#[test]
fn note_in_a_long_bar_is_saved_within_a_second() {
    let mut driver = TestDriver::new();
    let mut message = create_start_message(json!({}));
    // A bar lasts 4 seconds, and the count-in is one bar.
    message["practice"]["tempo"] = 60.into();
    let mut page = Page::open_connection(&mut driver, message);
    page.play_note(&mut driver, 4.5, 64);
    page.advance_clock(&mut driver, 5.5);
    assert_eq!(driver.load_player_pitches(), [64]);
}

#[test]
fn slow_storage_gets_one_write_at_a_time_and_only_the_newest_snapshot() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::SaveTake];
    let mut page = Page::start_jam(&mut driver, json!({}));
    let pitches = page.play_bars(&mut driver, 0..4);
    page.send_stop(&mut driver);
    assert_eq!(driver.held_jobs.len(), 1);

    driver.run_held_job();
    assert_eq!(driver.load_player_pitches(), pitches[..4]);
    driver.run_held_job();
    assert_eq!(driver.load_player_pitches(), pitches);
    assert!(!page.is_closed(&driver));
    driver.run_held_job();
    assert!(page.is_closed(&driver) && driver.session.is_idle());
}

#[test]
fn full_storage_is_reported_once_and_the_midi_bytes_are_offered() {
    let mut driver = TestDriver::new();
    driver.storage.set_full(true);
    let page = record_take(&mut driver);
    assert_eq!(page.find_message(&driver, "error")["error"]["code"], "takeNotSaved");
    assert_eq!(driver.diagnostics.len(), 1);
    let reserved_path = driver.directory.takes_directory().join(format!("{TAKE_NAME}.mid"));
    assert!(!driver.storage.exists(&reserved_path));
    let stopped = page.find_message(&driver, "stopped");
    assert_eq!(stopped["takeName"], Value::Null);

    driver.storage.set_full(false);
    record_take(&mut driver);
    assert_eq!(stopped["unsavedMidi"], json!(driver.storage.read(&reserved_path).unwrap()));
}

#[test]
fn saving_resumes_when_storage_has_space_again() {
    let mut driver = TestDriver::new();
    driver.storage.set_full(true);
    let mut page = Page::start_jam(&mut driver, json!({}));
    let mut pitches = page.play_bars(&mut driver, 0..3);
    driver.storage.set_full(false);
    pitches.extend(page.play_bars(&mut driver, 3..4));
    page.send_stop(&mut driver);
    assert_eq!(page.find_message(&driver, "stopped")["takeName"], TAKE_NAME);
    assert_eq!(driver.load_player_pitches(), pitches);
    assert!(driver.load_take().metadata.is_some());
}

#[test]
fn take_is_saved_however_the_connection_ends() {
    let endings: [fn(&mut TestDriver, &Page); 4] = [
        |driver, page| driver.send_input(page.connection, ClientInput::Disconnect),
        |driver, _| driver.handle_input(Input::Shutdown),
        |driver, page| driver.send_input(page.connection, ClientInput::from_binary(&[0])),
        |driver, page| page.send_message(driver, json!({ "type": "calibrate" })),
    ];
    for end_connection in endings {
        let mut driver = TestDriver::new();
        driver.held_kinds = vec![JobKind::SaveTake];
        let mut page = Page::start_jam(&mut driver, json!({}));
        page.play_note(&mut driver, FIRST_BAR_TIME, 62);
        end_connection(&mut driver, &page);
        assert!(!driver.session.is_idle());
        driver.release_jobs();
        assert!(page.is_closed(&driver) && driver.session.is_idle());
        assert_eq!(driver.load_player_pitches(), [62]);
    }
}

#[test]
fn takes_that_start_in_the_same_second_get_different_names() {
    let mut driver = TestDriver::new();
    for expected_name in [TAKE_NAME.to_owned(), format!("{TAKE_NAME}_2")] {
        let mut page = Page::start_jam(&mut driver, json!({}));
        page.play_note(&mut driver, FIRST_BAR_TIME, 62);
        page.send_stop(&mut driver);
        assert_eq!(page.find_message(&driver, "stopped")["takeName"], expected_name);
    }
}
