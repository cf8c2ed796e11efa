//! Files that release 0.2.1 wrote, which every later release must open with the same results.
//!
//! A reader that ignored a field, because it was renamed for example, would still open these files.
//! So each optional field is also removed or changed in turn, which must change the output.

use serde_json::{Value, json};

use crate::directory::TestDirectory;
use crate::transcript::Transcript;

const SHOW_PLAYER: &str = "show player.bob --json";
const TRADE_WITH_PLAYER: &str =
    "trade solos.abc --piece 3 --chart blues.txt --player player.bob --seed 1 -o out.mid";
const PREDICT_WITH_STYLE: &str = "predict hymns.abc repeats.abc --style stored.style -o out.csv";
const GENERATE_WITH_STYLE: &str = "generate --style stored.style --bars 2 --seed 1 -o out.abc";
const TAKE_METADATA: &str = "home/takes/2027-01-03_10-00-00.json";

/// A change to one field of a JSON file, which is identified by a JSON pointer.
enum FieldEdit {
    Remove(&'static str),
    Replace(&'static str, Value),
}

use FieldEdit::{Remove, Replace};

/// Asserts that each of `edits` to the JSON file `name` changes the result of `run_command`.
#[track_caller]
fn assert_edits_change_output<T: PartialEq>(
    directory: &TestDirectory,
    name: &str,
    edits: impl IntoIterator<Item = FieldEdit>,
    run_command: impl Fn() -> T,
) {
    let original = directory.read_json(name);
    // Writing the file again reorders its keys. The baseline includes that, so only the edits differ.
    directory.write_file(name, original.to_string());
    let baseline = run_command();
    let mut ignored_fields = Vec::new();
    for edit in edits {
        let mut edited = original.clone();
        let pointer = match edit {
            Remove(pointer) => {
                let (parent, key) = pointer.rsplit_once('/').unwrap();
                let object = edited.pointer_mut(parent).and_then(Value::as_object_mut);
                object.and_then(|object| object.remove(key)).expect(pointer);
                pointer
            }
            Replace(pointer, value) => {
                *edited.pointer_mut(pointer).expect(pointer) = value;
                pointer
            }
        };
        directory.write_file(name, edited.to_string());
        if run_command() == baseline {
            ignored_fields.push(pointer);
        }
    }
    directory.write_file(name, original.to_string());
    assert!(ignored_fields.is_empty(), "{name}: no effect from editing {ignored_fields:?}");
}

/// Runs `bob` with `arguments`, and returns the contents of the file that its last argument names.
fn run_and_read_output(directory: &TestDirectory, arguments: &str) -> Vec<u8> {
    directory.run_bob(arguments);
    directory.read_bytes(arguments.rsplit(' ').next().unwrap())
}

/// Creates a transcript whose directory also holds `tests/{fixture}`, as the file `name`.
fn create_transcript_with_fixture(fixture: &str, name: &str) -> Transcript {
    let transcript = Transcript::new();
    transcript.directory.copy_from_repository(&format!("tests/{fixture}"), name);
    transcript
}

/// Creates a transcript whose data directory holds a take with a metadata file and one without.
fn create_transcript_with_takes() -> Transcript {
    let transcript = Transcript::new();
    for name in ["2027-01-02_10-00-00.mid", "2027-01-03_10-00-00.mid", "2027-01-03_10-00-00.json"] {
        transcript
            .directory
            .copy_from_repository(&format!("tests/takes/{name}"), &format!("home/takes/{name}"));
    }
    transcript
}

#[test]
fn stored_players_give_the_same_results() {
    for (fixture, snapshot_name) in [
        ("players/version-1.bob", "stored_player"),
        ("players/version-1-all-fields.bob", "stored_player_all_fields"),
    ] {
        let mut transcript = create_transcript_with_fixture(fixture, "player.bob");
        for arguments in
            ["show player.bob", SHOW_PLAYER, "show player.bob -o out.html", TRADE_WITH_PLAYER]
        {
            transcript.record_command(arguments);
        }
        transcript.assert_matches_snapshot(snapshot_name);
    }
}

#[test]
fn optional_player_fields_change_the_output() {
    let transcript =
        create_transcript_with_fixture("players/version-1-all-fields.bob", "player.bob");
    let directory = &transcript.directory;
    let edits =
        [Remove("/phrases"), Remove("/ties_apart"), Replace("/lessons/0/chords/3/1", json!("B7"))];
    assert_edits_change_output(directory, "player.bob", edits, || directory.run_bob(SHOW_PLAYER));
    let edits = [Remove("/lessons/0/pedalled"), Remove("/lessons/2/feel")];
    assert_edits_change_output(directory, "player.bob", edits, || {
        run_and_read_output(directory, TRADE_WITH_PLAYER)
    });
}

#[test]
fn stored_styles_give_the_same_results() {
    for (fixture, snapshot_name) in [
        ("styles/version-1.style", "stored_style"),
        ("styles/version-1-classical.style", "stored_style_classical"),
        ("styles/version-1-learned.style", "stored_style_learned"),
    ] {
        let mut transcript = create_transcript_with_fixture(fixture, "stored.style");
        for arguments in [
            PREDICT_WITH_STYLE,
            GENERATE_WITH_STYLE,
            "harmonize cantus.abc --style stored.style -o out.txt",
            "counterpoint cantus.abc --style stored.style -o out.abc",
        ] {
            transcript.record_command(arguments);
        }
        transcript.assert_matches_snapshot(snapshot_name);
    }
}

#[test]
fn classical_style_fields_change_the_output() {
    let transcript =
        create_transcript_with_fixture("styles/version-1-classical.style", "stored.style");
    let directory = &transcript.directory;
    let edits = [
        Replace("/options/slices", json!(false)),
        Replace("/options/models", json!("both+")),
        Remove("/options/method/classical/ltm/order_bound"),
        Replace("/options/method/classical/ltm/escape", json!("c")),
        Replace("/options/method/classical/ltm/mixtures", json!(true)),
        Replace("/options/method/classical/ltm/update_exclusion", json!(false)),
        Remove("/options/method/classical/stm/order_bound"),
        Replace("/options/method/classical/viewpoint_bias", json!(2)),
        Replace("/options/method/classical/ltm_stm_bias", json!(7)),
        Remove("/melodies/3/signature"),
    ];
    assert_edits_change_output(directory, "stored.style", edits, || {
        run_and_read_output(directory, PREDICT_WITH_STYLE)
    });
}

#[test]
fn learned_style_fields_change_the_output() {
    let transcript =
        create_transcript_with_fixture("styles/version-1-learned.style", "stored.style");
    let directory = &transcript.directory;
    let edits = [
        Remove("/options/method/learned/order_bound"),
        // Stored weights are used only if their fingerprint is the one that this release computes.
        Replace("/weights/0/values/28", json!(5)),
        Replace("/melodies/1/key_is_judged", json!(false)),
        Replace("/melodies/2/voices/0/phrase_starts", json!([])),
        Replace("/melodies/2/voices/0/phrase_ends", json!([])),
        Replace("/melodies/4/voices/0/fermatas", json!([])),
    ];
    assert_edits_change_output(directory, "stored.style", edits, || {
        run_and_read_output(directory, PREDICT_WITH_STYLE)
    });
}

#[test]
fn stored_takes_give_the_same_results() {
    let mut transcript = create_transcript_with_takes();
    for arguments in [
        "show",
        "show --json",
        "show -o out.html",
        "transcribe home/takes -o out.abc",
        "learn home/takes --segments phrases --ties apart -o out.bob",
        "trade home/takes/2027-01-03_10-00-00.mid --turn 6 --seed 7 -o out.mid",
    ] {
        transcript.record_command(arguments);
    }
    transcript.assert_matches_snapshot("stored_takes");
}

#[test]
fn take_metadata_fields_change_the_output() {
    let transcript = create_transcript_with_takes();
    let directory = &transcript.directory;
    let edits = [
        Replace("/player", json!(directory.resolve_path("another.bob"))),
        Replace("/pickup", json!(0)),
        Replace("/chorus", json!(3)),
    ];
    assert_edits_change_output(directory, TAKE_METADATA, edits, || {
        directory.run_bob("show --json")
    });
}
