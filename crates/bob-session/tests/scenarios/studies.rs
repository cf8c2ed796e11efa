//! Listening studies: blinding, listeners, source material and stored files.

use std::path::PathBuf;

use bob_formats::{CsvTable, midi};
use bob_jam::{Engine, JamSettings, trade_with_take};
use bob_session::protocol::{ApiResponse, ClipRequest};
use bob_session::{JobKind, Request, Response};
use bob_storage::{Storage, Study};
use serde_json::{Value, json};

use crate::driver::{TestDriver, create_config, parse_request, read_repository_file};

/// The number of trials in a `mode` study, including its two practice trials.
const MODE_TRIAL_COUNT: usize = 27;

/// Creates a study of `kind` with seed 7, and returns its id.
fn create_study(driver: &mut TestDriver, kind: &str, player_id: &str) -> Result<String, Value> {
    let options = json!({
        "kind": kind,
        "playerId": player_id,
        "otherPlayerId": "examples/Down-home riffs",
        "seed": "7",
    });
    Ok(driver.call_api("createStudy", options)?.as_str().unwrap().to_owned())
}

/// Returns the fields of a request about one trial, with the answer 0.
fn create_trial_fields(study_id: &str, listener_name: &str, trial_index: usize) -> Value {
    json!({
        "studyId": study_id,
        "listenerName": listener_name,
        "trialIndex": trial_index,
        "answer": 0,
    })
}

fn submit_answer(
    driver: &mut TestDriver,
    study_id: &str,
    listener_name: &str,
    trial_index: usize,
) -> Result<Value, Value> {
    driver.call_api("submitAnswer", create_trial_fields(study_id, listener_name, trial_index))
}

fn render_clip(
    driver: &mut TestDriver,
    study_id: &str,
    trial_index: usize,
    clip_index: usize,
) -> Vec<u8> {
    let study_id = study_id.to_owned();
    driver.fetch_file(Request::RenderClip(ClipRequest { study_id, trial_index, clip_index }))
}

fn get_study_path(driver: &TestDriver, study_id: &str) -> PathBuf {
    driver.directory.studies_directory().join(format!("{study_id}.json"))
}

fn load_study(driver: &TestDriver, study_id: &str) -> Study {
    Study::load(&*driver.storage, &get_study_path(driver, study_id)).unwrap()
}

/// Stores `study` as `study_id`, and takes it as one listener. Returns every response up to and
/// including the last answer's, and the final CSV table.
fn record_responses(driver: &mut TestDriver, study_id: &str, study: &Study) -> (Vec<Value>, Value) {
    study.save(&*driver.storage, &get_study_path(driver, study_id)).unwrap();
    let last_index = study.design.trials.len() - 1;
    let mut responses: Vec<_> = (0..last_index)
        .map(|index| submit_answer(driver, study_id, "Ada", index).unwrap())
        .collect();
    let fields = create_trial_fields(study_id, "Ada", last_index);
    let request_types = [
        "listStudies",
        "getStudy",
        "joinStudy",
        "getClipDurations",
        "exportStudyCsv",
        "submitAnswer",
    ];
    for request_type in request_types {
        responses.push(driver.call_api(request_type, fields.clone()).unwrap());
    }
    (responses, driver.call_api("exportStudyCsv", fields).unwrap())
}

#[test]
fn responses_do_not_depend_on_scored_answers_until_a_listener_finishes() {
    for kind in ["mode", "model", "soloist"] {
        let mut driver = TestDriver::new();
        let id = create_study(&mut driver, kind, "examples").unwrap();
        let mut study = load_study(&driver, &id);
        let (responses, csv) = record_responses(&mut driver, &id, &study);
        for trial in &mut study.design.trials[study.design.practice_trial_count..] {
            trial.correct_answer = 1 - trial.correct_answer;
            trial.origins.reverse();
        }
        let (reversed_responses, reversed_csv) = record_responses(&mut driver, &id, &study);
        assert_eq!(responses, reversed_responses);
        assert_ne!(csv, reversed_csv);
    }
}

#[test]
fn clips_of_a_pair_have_equal_file_sizes() {
    let mut driver = TestDriver::new();
    for kind in ["model", "soloist"] {
        let id = create_study(&mut driver, kind, "examples").unwrap();
        let [first, second] = [1, 2].map(|clip_index| render_clip(&mut driver, &id, 2, clip_index));
        assert_eq!(first.len(), second.len());
        assert!(first != second);
    }
}

#[test]
fn listeners_are_pooled_under_one_seed_and_cannot_answer_twice() {
    let mut driver = TestDriver::new();
    let formula_name = "=HYPERLINK(\"../a\"), <b>";
    let id = create_study(&mut driver, "mode", "examples").unwrap();
    for index in 0..MODE_TRIAL_COUNT {
        submit_answer(&mut driver, &id, formula_name, index).unwrap();
    }
    assert_eq!(create_study(&mut driver, "mode", "examples").unwrap(), id);
    for index in 0..3 {
        submit_answer(&mut driver, &id, "Ada", index).unwrap();
    }
    for index in [2, 4] {
        let error = submit_answer(&mut driver, &id, "Ada", index).unwrap_err();
        assert_eq!(error["code"], "trialOutOfOrder");
        assert_eq!(error["expectedIndex"], 3);
    }
    let mut join_study = |name| driver.call_api("joinStudy", create_trial_fields(&id, name, 0));
    assert_eq!(join_study(" Ada ").unwrap(), 3);
    assert_eq!(join_study(formula_name).unwrap_err()["code"], "listenerFinished");
    assert_eq!(join_study(" ").unwrap_err()["code"], "invalidListenerName");

    let csv = driver.call_api("exportStudyCsv", json!({ "studyId": id })).unwrap();
    let table = CsvTable::parse_bytes(csv.as_str().unwrap().as_bytes()).unwrap();
    assert!(table.rows().all(|row| row.cell_text("listener") == format!("'{formula_name}")));
    assert_eq!(table.rows().count(), 25);
    assert_eq!(table.rows().filter(|row| row.cell_text("correct") == "1").count(), 13);
}

#[test]
fn concurrent_answers_are_serialised_and_both_kept() {
    let mut driver = TestDriver::new();
    let id = create_study(&mut driver, "mode", "examples").unwrap();
    driver.held_kinds = vec![JobKind::Request];
    for name in ["Ada", "Ben"] {
        driver.submit_request(parse_request("submitAnswer", create_trial_fields(&id, name, 0)));
    }
    assert_eq!(driver.held_jobs.len(), 1);
    driver.release_jobs();
    assert_eq!(load_study(&driver, &id).listeners.len(), 2);
}

#[test]
fn create_study_rejects_invalid_options() {
    let cases = [
        (json!({ "kind": "mode", "playerId": "examples", "seed": "-1" }), "invalidSeed"),
        (json!({ "kind": "mode", "playerId": "../player", "seed": "" }), "notFound"),
        (json!({ "kind": "model", "playerId": "examples", "seed": "" }), "secondPlayerRequired"),
    ];
    let mut driver = TestDriver::new();
    for (options, expected_code) in cases {
        assert_eq!(driver.call_api("createStudy", options).unwrap_err()["code"], expected_code);
    }
}

#[test]
fn soloist_study_from_takes_uses_bobs_turns_as_calls() {
    let mut driver = TestDriver::new();
    let tunes = create_config().built_in_tunes;
    let directory = driver.directory.clone();
    let store_take = |index: usize| {
        let example = &tunes.examples()[index % 2];
        let settings = JamSettings {
            seed: index as u64,
            tempo: example.tempo_bpm,
            turn_bars: 4,
            warm_up_bars: 0,
            engine: Engine::default(),
        };
        let trade = trade_with_take(&example.solo, tunes.blues().clone(), None, settings);
        let path = directory.takes_directory().join(format!("take_{index}.mid"));
        directory.storage().write(&path, &midi::write_performance(&trade.performance)).unwrap();
    };
    store_take(0);
    let error = create_study(&mut driver, "soloist", "takes").unwrap_err();
    assert_eq!(error["code"], "insufficientMaterial");
    assert!(error["message"].as_str().unwrap().ends_with(" 2"), "{error}");

    for index in 1..5 {
        store_take(index);
    }
    let id = create_study(&mut driver, "soloist", "takes").unwrap();
    let design = load_study(&driver, &id).design;
    assert!(!design.is_model_written);
    assert!(design.trials.iter().all(|trial| [5, 13].contains(&trial.bar_number)));
}

#[test]
fn player_file_is_imported_once_and_other_content_is_rejected() {
    let mut driver = TestDriver::new();
    let player_bytes = read_repository_file("tests/players/version-1.bob");
    let mut import_player = |file_name: &str, bytes: &[u8]| {
        driver.send_request(Request::ImportPlayer {
            file_name: file_name.into(),
            bytes: bytes.into(),
        })
    };
    let expected = Ok(Response::Api(ApiResponse::ImportPlayer("players/_me".to_owned())));
    assert_eq!(import_player("../me.bob", &player_bytes), expected);
    assert_eq!(import_player("again.bob", &player_bytes), expected);
    let error = import_player("notes.bob", b"CDE").unwrap_err();
    assert_eq!(error["code"], "invalidPlayerFile");
    assert!(error["message"].as_str().unwrap().contains("not a player file"), "{error}");
    assert_eq!(driver.storage.list_files(&driver.directory.players_directory()).len(), 1);
}

#[test]
fn version_1_study_opens_beside_a_truncated_one() {
    let mut driver = TestDriver::new();
    let bytes = read_repository_file("tests/studies/version-1.json");
    driver.storage.write(&get_study_path(&driver, "cut"), &bytes[..500]).unwrap();
    driver.storage.write(&get_study_path(&driver, "old"), &bytes).unwrap();

    let studies = &driver.call_api("listStudies", json!({})).unwrap()["studies"];
    assert_eq!(studies[0], json!({ "id": "cut", "summary": null }));
    assert_eq!(studies[1]["summary"]["trialCount"], MODE_TRIAL_COUNT);
    assert!(render_clip(&mut driver, "old", MODE_TRIAL_COUNT - 1, 1).starts_with(b"RIFF"));
    let details = driver.call_api("getStudy", json!({ "studyId": "old" })).unwrap();
    assert_eq!(details["results"][2]["scores"], json!([13]));
    let error = driver.call_api("getStudy", json!({ "studyId": "cut" })).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("damaged"), "{error}");

    driver.call_api("deleteStudy", json!({ "studyId": "cut" })).unwrap();
    assert!(!driver.storage.exists(&get_study_path(&driver, "cut")));
}
