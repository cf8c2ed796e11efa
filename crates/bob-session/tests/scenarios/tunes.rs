//! The list of tunes: the built-in ones, typed charts and imported files.

use bob_formats::{Music, read_pieces};
use bob_session::{Diagnostic, JobKind, Request, Response};
use bob_storage::Storage;
use serde_json::{Value, json};

use crate::driver::{TestDriver, create_config, parse_request, read_repository_file};
use crate::page::create_notation_options;

const CHART: &str = "Title: Vamp\n| Dm7 | G7 |\n";

fn list_imported_ids(driver: &mut TestDriver) -> Vec<Value> {
    let tunes = driver.call_api("listTunes", json!({})).unwrap();
    let imported = tunes.as_array().unwrap().iter().filter(|tune| tune["fileName"].is_string());
    imported.map(|tune| tune["id"].clone()).collect()
}

fn get_tune(driver: &mut TestDriver, id: &str, practice: Value) -> Result<Value, Value> {
    let notation = create_notation_options();
    driver.call_api("getTune", json!({ "tuneId": id, "practice": practice, "notation": notation }))
}

#[test]
fn each_example_fills_two_choruses_of_the_blues() {
    let chorus_bar_count = create_config().built_in_tunes.blues().chorus_bar_count();
    for piece in read_pieces(&read_repository_file("tunes/solos.abc")).unwrap() {
        let Ok(Music::Score(score)) = piece.music else { panic!("expected a score") };
        let bars = &score.chart.bars;
        assert_eq!(bars.len(), 2 * chorus_bar_count, "{}", piece.title);
        assert!(bars.iter().all(|bar| bar.length == bar.meter.length()), "{}", piece.title);
    }
}

#[test]
fn configured_tune_is_listed_first_unless_it_is_built_in() {
    let info = TestDriver::new().call_api("getSessionInfo", json!({})).unwrap();
    assert_eq!(info["tuneId"], "blues");
    assert_eq!(info["isTuneExplicit"], false);

    let mut config = create_config();
    config.tune = Some(config.built_in_tunes.blues().with_loop(0..2));
    let mut driver = TestDriver::from_config(config, Default::default());
    assert_eq!(driver.call_api("getSessionInfo", json!({})).unwrap()["tuneId"], "given");
    assert_eq!(driver.call_api("listTunes", json!({})).unwrap()[0]["id"], "given");
}

#[test]
fn tune_shows_the_whole_chorus_and_rejects_a_loop_outside_it() {
    let mut driver = TestDriver::new();
    let tune = get_tune(&mut driver, "blues", json!({ "bars": [9, 12] })).unwrap();
    assert_eq!(tune["chart"]["bars"].as_array().unwrap().len(), 12);
    assert_eq!(tune["rows"][0]["bars"][0]["barNumber"], 9);
    let error = get_tune(&mut driver, "blues", json!({ "bars": [9, 13] })).unwrap_err();
    assert_eq!(error["code"], "invalidPracticeOptions");
}

#[test]
fn chart_error_carries_its_line_and_token() {
    let mut driver = TestDriver::new();
    assert_eq!(driver.call_api("previewChart", json!({ "text": CHART })).unwrap()["tuneCount"], 1);
    let text = "Title: Vamp\n| Dm7 | G7 |\n| C | Xm7 |\n";
    let error = driver.call_api("previewChart", json!({ "text": text })).unwrap_err();
    assert_eq!(error["code"], "invalidChart");
    assert_eq!(error["line"], 3);
    assert_eq!(error["token"], "Xm7");
}

#[test]
fn edited_chart_is_overwritten_unless_its_title_changes() {
    let mut driver = TestDriver::new();
    let mut save_chart = |text: &str| {
        let fields = json!({ "text": text, "editedTuneId": "Vamp.txt/1" });
        driver.call_api("saveChart", fields).unwrap()["tuneIds"].take()
    };
    let edited_text = CHART.replace("G7", "Db7");
    assert_eq!(save_chart(CHART), json!(["Vamp.txt/1"]));
    assert_eq!(save_chart(&edited_text), json!(["Vamp.txt/1"]));
    assert_eq!(save_chart(&CHART.replace("Vamp", "Riff")), json!(["Riff.txt/1"]));
    assert_eq!(get_tune(&mut driver, "Vamp.txt/1", json!({})).unwrap()["text"], edited_text);
}

#[test]
fn imported_file_is_stored_once_survives_a_restart_and_can_be_removed() {
    let mut driver = TestDriver::new();
    for file_name in ["../vamp.txt", "copy.txt"] {
        let request = Request::ImportTunes { file_name: file_name.into(), bytes: CHART.into() };
        let Ok(Response::Api(response)) = driver.send_request(request) else {
            panic!("expected JSON")
        };
        assert_eq!(json!(response)["result"]["tuneIds"], json!(["_vamp.txt/1"]));
    }
    driver.storage.write(&driver.directory.tunes_directory().join("bad.txt"), b"| X |").unwrap();

    let mut driver = TestDriver::from_config(create_config(), driver.storage);
    assert!(matches!(driver.diagnostics[..], [Diagnostic::TuneFileSkipped { .. }]));
    assert_eq!(list_imported_ids(&mut driver), ["_vamp.txt/1"]);
    driver.call_api("removeTune", json!({ "tuneId": "_vamp.txt/1" })).unwrap();
    assert!(list_imported_ids(&mut driver).is_empty());
    let error = driver.call_api("removeTune", json!({ "tuneId": "blues" })).unwrap_err();
    assert_eq!(error["code"], "tuneNotRemovable");
}

#[test]
fn concurrent_saves_are_serialised_and_both_kept() {
    let mut driver = TestDriver::new();
    driver.held_kinds = vec![JobKind::Request];
    for text in [CHART.to_owned(), CHART.replace("Vamp", "Riff")] {
        driver.submit_request(parse_request("saveChart", json!({ "text": text })));
    }
    assert_eq!(driver.held_jobs.len(), 1);
    driver.release_jobs();
    assert_eq!(list_imported_ids(&mut driver), ["Vamp.txt/1", "Riff.txt/1"]);
}

#[test]
fn failed_write_leaves_the_list_unchanged() {
    let mut driver = TestDriver::new();
    driver.storage.set_full(true);
    let error = driver.call_api("saveChart", json!({ "text": CHART })).unwrap_err();
    assert_eq!(error["code"], "storageFailed");
    assert!(list_imported_ids(&mut driver).is_empty());
}

#[test]
fn import_warns_of_skipped_tunes_and_once_of_a_remark_on_the_file() {
    let bytes =
        b"X:1\nT:Caf\xE9\nK:C\n\"C\"C8|\n\nX:2\nT:B\nK:C\n\"F\"F8|\n\nX:3\nT:Air\nK:C\nC8|\n";
    let request = Request::ImportTunes { file_name: "book.abc".into(), bytes: bytes.into() };
    let Ok(Response::Api(response)) = TestDriver::new().send_request(request) else {
        panic!("expected JSON")
    };
    let expected = [
        "left out Air: expected a chart, but the tune has no chord symbols",
        "Café: line 2: the text is not UTF-8, and was read as windows-1252",
    ];
    assert_eq!(json!(response)["result"]["warnings"], json!(expected));
}

/// Each file in `tests/tunes`, with the bars of its last tune as release 0.2.1 read them.
const STORED_TUNES: [(&str, &str); 9] = [
    ("counts.txt", "C | F | C | F | C | F | G"),
    ("endings.txt", "C | F | G | C"),
    ("jump.txt", "C | Am | G | F"),
    ("labels.txt", "C | Am | F | G"),
    ("meters.txt", "C | F | G | C"),
    ("numeral-title.txt", "Dm7 | G7 | C | A7"),
    ("open-lines.txt", "G | D C | F | G | F | G | G"),
    ("playlist.txt", "C | A-7 | G7 | F"),
    ("typing-errors.txt", "C77 | Dmm7 G7) | A7(b9 | F | G"),
];

fn format_bars(tune: &Value) -> String {
    let bars = tune["chart"]["bars"].as_array().unwrap().iter().map(|bar| {
        let chords = bar.as_array().unwrap().iter();
        chords.map(|chord| chord["symbol"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    });
    bars.collect::<Vec<_>>().join(" | ")
}

#[test]
fn tunes_stored_by_an_earlier_release_open_with_their_files_unchanged() {
    for (file_name, expected_bars) in STORED_TUNES {
        let bytes = read_repository_file(&format!("tests/tunes/{file_name}"));
        let driver = TestDriver::new();
        let path = driver.directory.tunes_directory().join(file_name);
        driver.storage.write(&path, &bytes).unwrap();

        let mut driver = TestDriver::from_config(create_config(), driver.storage);
        let ids = list_imported_ids(&mut driver);
        assert_eq!(ids.len(), if file_name == "playlist.txt" { 2 } else { 1 }, "{file_name}");
        let tune = get_tune(&mut driver, ids.last().unwrap().as_str().unwrap(), json!({})).unwrap();
        assert_eq!(format_bars(&tune), expected_bars, "{file_name}");

        // A second import is strict, but removes no tune from the list.
        let request = Request::ImportTunes { file_name: file_name.into(), bytes: bytes.clone() };
        let has_valid_tune = matches!(file_name, "labels.txt" | "open-lines.txt" | "playlist.txt");
        assert_eq!(driver.send_request(request).is_ok(), has_valid_tune, "{file_name}");
        assert_eq!(list_imported_ids(&mut driver), ids);
        assert_eq!(driver.storage.read(&path).unwrap(), bytes);
    }
}

#[test]
fn preview_lists_remarks_and_the_error_of_a_later_tune() {
    let text = "Title: One\nCapo: 2\n| C | F |\nTitle: Two\n| G | C77 |\n";
    let preview = TestDriver::new().call_api("previewChart", json!({ "text": text })).unwrap();
    assert_eq!(preview["tuneCount"], 1);
    assert_eq!(preview["remarks"], json!(["One: line 2: ignored the header \"Capo: 2\""]));
    assert_eq!(preview["errors"][0]["line"], 5);
    assert_eq!(preview["errors"][0]["token"], "C77");
}
