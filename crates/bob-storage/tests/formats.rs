//! Files written by each release must decode, and must encode again without losing a field.

use std::path::{Path, PathBuf};

use bob_jam::Segmentation;
use bob_modes::TiePolicy;
use bob_music::Role;
use bob_storage::{
    FileKind, FileStorage, FormatError, MemoryStorage, Storage, StorageErrorKind, Study, StyleFile,
    Take, TakeMetadata, decode_player, encode_player, format_take_name,
};
use serde_json::{Value, json};

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)
}

fn read_fixture(name: &str) -> Vec<u8> {
    std::fs::read(get_fixture_path(name)).unwrap()
}

fn list_fixtures(directory: &str, extension: &str) -> Vec<PathBuf> {
    let paths = FileStorage.list_files_with_extension(&get_fixture_path(directory), extension);
    assert!(!paths.is_empty(), "no .{extension} fixtures in {directory}");
    paths
}

#[track_caller]
fn assert_same_bytes(encoded: &[u8], fixture_path: &Path) {
    let expected = std::fs::read(fixture_path).unwrap();
    assert!(encoded == expected.trim_ascii_end(), "{} changed", fixture_path.display());
}

/// Returns the fixture `name` with the value at the JSON `pointer` replaced.
fn modify_fixture(name: &str, pointer: &str, value: Value) -> Vec<u8> {
    let mut document: Value = serde_json::from_slice(&read_fixture(name)).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    serde_json::to_vec(&document).unwrap()
}

#[test]
fn player_fixtures_round_trip_byte_for_byte() {
    for path in list_fixtures("players", "bob") {
        let player = decode_player(&std::fs::read(&path).unwrap()).unwrap();
        assert_same_bytes(&encode_player(&player), &path);
    }
}

#[test]
fn decode_player_restores_optional_fields() {
    let player = decode_player(&read_fixture("players/version-1-all-fields.bob")).unwrap();
    assert_eq!(player.training_options().segmentation, Segmentation::Phrases);
    assert_eq!(player.training_options().tie_policy, TiePolicy::Merged);
    let notes = &player.training_solos()[0].played_notes;
    assert_eq!(notes.iter().filter(|note| note.pedal_duration > Default::default()).count(), 4);
}

#[test]
fn style_fixtures_round_trip_byte_for_byte() {
    for path in list_fixtures("styles", "style") {
        let mut encoded = Vec::new();
        StyleFile::load(&FileStorage, &path).unwrap().write_json(&mut encoded).unwrap();
        assert_same_bytes(&encoded, &path);
    }
}

#[test]
fn study_fixtures_round_trip_byte_for_byte() {
    let storage = MemoryStorage::default();
    for path in list_fixtures("studies", "json") {
        let study = Study::load(&FileStorage, &path).unwrap();
        study.save(&storage, &path).unwrap();
        assert_same_bytes(&storage.read(&path).unwrap(), &path);
        for clip in study.design.trials.into_iter().flat_map(|trial| trial.clips) {
            assert!(!clip.into_performance().unwrap().parts.is_empty());
        }
    }
}

#[test]
fn take_fixture_round_trips_its_metadata_and_start_time() {
    let path = get_fixture_path("takes/2027-01-03_10-00-00.mid");
    let take = Take::load(&FileStorage, &path).unwrap();
    assert!(!take.find_notes(Role::Player).is_empty() && !take.find_notes(Role::Bob).is_empty());
    assert_eq!(format_take_name(take.parse_start_time().unwrap()), "2027-01-03_10-00-00");

    let metadata = take.metadata.unwrap();
    assert_eq!((metadata.pickup_bar_count, metadata.chorus_bar_count, metadata.seed), (1, 6, 7));
    let storage = MemoryStorage::default();
    metadata.save(&storage, &path).unwrap();
    let metadata_path = path.with_extension("json");
    assert_same_bytes(&storage.read(&metadata_path).unwrap(), &metadata_path);
}

#[test]
fn take_opens_without_metadata() {
    let path = get_fixture_path("takes/2027-01-02_10-00-00.mid");
    assert_eq!(TakeMetadata::load(&FileStorage, &path).unwrap(), None);
    assert!(!Take::load(&FileStorage, &path).unwrap().find_notes(Role::Player).is_empty());
}

#[test]
fn decode_player_distinguishes_empty_foreign_newer_and_truncated_files() {
    let kind = FileKind::Player;
    let decode_error = |bytes: &[u8]| decode_player(bytes).err().unwrap();
    assert_eq!(decode_error(b""), FormatError::Empty(kind));
    assert_eq!(decode_error(b"CDE"), FormatError::WrongKind(kind));
    assert_eq!(decode_error(&read_fixture("styles/version-1.style")), FormatError::WrongKind(kind));
    let newer = modify_fixture("players/version-1.bob", "/version", json!(9));
    assert_eq!(decode_error(&newer), FormatError::UnsupportedVersion { kind, version: 9 });
    let truncated = &read_fixture("players/version-1.bob")[..200];
    assert!(matches!(decode_error(truncated), FormatError::Corrupt { .. }));
}

#[test]
fn corrupt_file_errors_name_the_invalid_value() {
    for (pointer, value, expected) in [
        ("/modes/0/0/weight", json!(1.5), "1.5"),
        ("/lessons/0/pedalled/0/0", json!(9999), "9999"),
        ("/lessons/0/line/0/2", json!(200), "200"),
        ("/lessons/0/bars/0/1", json!("0"), "bar 1"),
    ] {
        let bytes = modify_fixture("players/version-1-all-fields.bob", pointer, value);
        let message = decode_player(&bytes).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let bytes = modify_fixture("styles/version-1.style", "/options/models", json!("neither"));
    let message = StyleFile::from_bytes(&bytes).err().unwrap().to_string();
    assert!(message.contains("\"neither\" for options.models"), "{message}");
}

#[test]
fn load_take_rejects_a_file_that_is_not_midi() {
    let storage = MemoryStorage::default();
    storage.write(Path::new("take.mid"), b"| C | F | G | C |").unwrap();
    let error = Take::load(&storage, Path::new("take.mid")).unwrap_err();
    assert!(matches!(error.kind, StorageErrorKind::Format(FormatError::NotMidi)), "{error}");
}
