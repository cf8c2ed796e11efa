//! Reviewing a take: listing, engraving, playback, licks, training, exports and the report.

use bob_engrave::Transposition;
use bob_session::{Request, Response};
use serde_json::{Value, json};

use crate::driver::{TAKE_NAME, TestDriver};
use crate::page::{
    Page, SAMPLE_RATE, create_mix, create_notation_options, create_passage, record_take,
};

fn create_driver_with_take() -> TestDriver {
    let mut driver = TestDriver::new();
    record_take(&mut driver);
    driver
}

/// Starts the playback of bars 2 and 3, which last 2 seconds at their original speed.
fn start_playback(driver: &mut TestDriver, speed: f64, is_looped: bool) -> Page {
    let message = json!({
        "type": "startPlayback",
        "sampleRate": SAMPLE_RATE,
        "mix": create_mix(),
        "passage": create_passage(2, 3),
        "speed": speed,
        "isLooped": is_looped,
    });
    Page::open_connection(driver, message)
}

fn collect_bar_start_beats(page: &Page, driver: &TestDriver) -> Vec<Value> {
    page.find_messages(driver, "position").iter().map(|bar| bar["beats"][0].clone()).collect()
}

#[test]
fn take_is_listed_engraved_and_deleted() {
    let mut driver = create_driver_with_take();
    let summary = &driver.call_api("listTakes", json!({})).unwrap()["takes"][0];
    assert_eq!(summary["name"], TAKE_NAME);
    assert_eq!(summary["startTime"], "2027-01-02T10:00:00");
    assert_eq!(summary["barCount"], 8);

    let fields = json!({ "passage": create_passage(1, 1), "notation": create_notation_options() });
    let rows = driver.call_api("engraveTake", fields.clone()).unwrap();
    assert_eq!(rows[0]["bars"][0]["turn"], "player");
    assert_eq!(rows[1]["bars"][1]["turn"], "bob");

    driver.call_api("deleteTake", fields.clone()).unwrap();
    assert!(driver.list_take_paths().is_empty());
    assert_eq!(driver.call_api("engraveTake", fields).unwrap_err()["code"], "notFound");
}

#[test]
fn training_uses_only_the_musicians_bars_and_each_bar_once() {
    let mut driver = create_driver_with_take();
    let mut train_on_bars = |first_bar, last_bar| {
        driver.call_api("trainPlayer", json!({ "passage": create_passage(first_bar, last_bar) }))
    };
    assert_eq!(train_on_bars(5, 8).unwrap_err()["code"], "noSolo");
    assert_eq!(train_on_bars(1, 2).unwrap_err()["code"], "trainingFailed");
    assert_eq!(train_on_bars(1, 8).unwrap()["barCount"], 4);
    assert_eq!(train_on_bars(1, 4).unwrap()["barCount"], 4);

    let page = Page::start_jam(&mut driver, json!({}));
    assert_eq!(page.find_message(&driver, "jamStarted")["player"]["barCount"], 4);
}

#[test]
fn lick_keeps_its_title_under_a_sanitised_file_name() {
    let mut driver = create_driver_with_take();
    let fields = json!({ "passage": create_passage(2, 3), "title": "../a/b" });
    driver.call_api("saveLick", fields).unwrap();
    let lick = &driver.call_api("listTakes", json!({})).unwrap()["licks"][0];
    assert_eq!(lick["title"], "../a/b");
    assert_eq!(lick["name"], "_a_b");
    assert_eq!(lick["barCount"], 2);
}

#[test]
fn passage_name_is_not_a_path_and_its_bars_are_validated() {
    let mut driver = create_driver_with_take();
    let passage = json!({ "collection": "licks", "name": format!("../takes/{TAKE_NAME}") });
    let error = driver.call_api("deleteTake", json!({ "passage": passage })).unwrap_err();
    assert_eq!(error["code"], "notFound");
    assert_eq!(error["kind"], "take");

    for (first_bar, last_bar) in [(0, 1), (3, 2), (1, 9)] {
        let fields = json!({ "passage": create_passage(first_bar, last_bar) });
        let error = driver.call_api("trainPlayer", fields).unwrap_err();
        assert_eq!(error["code"], "invalidBarRange");
        assert_eq!(error["barCount"], 8);
    }
}

#[test]
fn export_encodes_each_format() {
    let mut driver = create_driver_with_take();
    let signatures = [
        ("html", "<!doctype"),
        ("svg", "<svg"),
        ("musicxml", "<?xml"),
        ("mid", "MThd"),
        ("wav", "RIFF"),
    ];
    for (format, signature) in signatures {
        let request = json!({
            "passage": create_passage(4, 5),
            "format": format,
            "mix": create_mix(),
            "notation": create_notation_options(),
        });
        let bytes = driver.fetch_file(Request::Export(serde_json::from_value(request).unwrap()));
        assert!(bytes.starts_with(signature.as_bytes()), "{format}");
    }
    assert!(driver.fetch_file(Request::RenderKeySample { pitch: 255 }).starts_with(b"RIFF"));
}

#[test]
fn report_shows_the_named_take() {
    let mut driver = create_driver_with_take();
    let mut render_report = |take_name: &str| {
        let take_name = take_name.to_owned();
        let request = Request::RenderReport { transposition: Transposition::Concert, take_name };
        let Ok(Response::Html(html)) = driver.send_request(request) else {
            panic!("expected HTML")
        };
        html
    };
    assert!(render_report(TAKE_NAME).contains("This take"));
    assert!(render_report("all").contains("1 take on"));
}

#[test]
fn playback_at_double_speed_plays_each_bar_once() {
    let mut driver = create_driver_with_take();
    let mut page = start_playback(&mut driver, 2.0, false);
    page.advance_clock(&mut driver, 3.0);
    assert_eq!(collect_bar_start_beats(&page, &driver), [4.0, 8.0]);
    let first_bar = &page.find_messages(&driver, "position")[0];
    let bar_seconds = first_bar["endTime"].as_f64().unwrap() - first_bar["time"].as_f64().unwrap();
    assert!((bar_seconds - 0.5).abs() < 1e-6);
    assert!(page.decode_audio(&driver).iter().any(|sample| sample.abs() > 0.01));
    page.find_message(&driver, "ending");

    page.send_stop(&mut driver);
    page.find_message(&driver, "stopped");
}

#[test]
fn looped_playback_repeats_and_does_not_block_a_jam() {
    let mut driver = create_driver_with_take();
    let mut page = start_playback(&mut driver, 1.0, true);
    page.advance_clock(&mut driver, 4.5);
    assert_eq!(collect_bar_start_beats(&page, &driver), [4.0, 8.0, 4.0, 8.0, 4.0]);
    assert!(page.find_messages(&driver, "ending").is_empty());
    Page::start_jam(&mut driver, json!({})).find_message(&driver, "jamStarted");
}

#[test]
fn playback_rejects_an_out_of_range_speed() {
    let mut driver = TestDriver::new();
    let page = start_playback(&mut driver, 3.0, false);
    assert_eq!(page.expect_fatal_error(&driver)["code"], "invalidSpeed");
}
