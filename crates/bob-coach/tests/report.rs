//! Reports on takes in an in-memory data directory.

use std::path::Path;
use std::sync::Arc;

use bob_coach::{Report, ReportError, ReportFormat, ReportSources};
use bob_storage::{DataDirectory, MemoryStorage, TakeMetadata};
use serde_json::Value;

const TAKE_MIDI: &[u8] = include_bytes!("../../../tests/takes/2027-01-02_10-00-00.mid");

fn create_directory(takes: &[(&str, &[u8])]) -> DataDirectory {
    let directory = DataDirectory::new(Arc::new(MemoryStorage::default()), "data");
    for (name, bytes) in takes {
        directory.storage().write(&directory.takes_directory().join(name), bytes).unwrap();
    }
    directory
}

fn load_report(directory: &DataDirectory, player_path: &Path) -> Report {
    let sources = ReportSources {
        storage: directory.storage(),
        player_path,
        data_directory: Some(directory),
        selected_take: None,
    };
    Report::load(sources, 0).unwrap()
}

fn render_default_report(directory: &DataDirectory) -> String {
    load_report(directory, &directory.default_player_path()).render(ReportFormat::Json, 0)
}

#[test]
fn report_groups_takes_by_date() {
    let names = ["2027-01-02_10-00-00.mid", "2027-01-02_11-00-00.mid", "2027-01-05_10-00-00.mid"];
    let directory = create_directory(&names.map(|name| (name, TAKE_MIDI)));
    let report: Value = serde_json::from_str(&render_default_report(&directory)).unwrap();
    let days = report["days"].as_array().unwrap();
    let dates_and_counts: Vec<_> =
        days.iter().map(|day| (day["date"].as_str().unwrap(), &day["takes"])).collect();
    assert_eq!(dates_and_counts, [("2027-01-02", &2.into()), ("2027-01-05", &1.into())]);
}

#[test]
fn unreadable_take_is_listed_and_skipped() {
    let directory = create_directory(&[("good.mid", TAKE_MIDI), ("bad.mid", &TAKE_MIDI[..10])]);
    let report = load_report(&directory, &directory.default_player_path());
    assert!(!report.is_empty());
    let [ReportError::Storage(error)] = report.skipped_takes() else {
        panic!("expected one error")
    };
    assert!(error.path.ends_with("bad.mid"));
}

#[test]
fn take_belongs_to_the_player_in_its_metadata() {
    let directory = create_directory(&[("take.mid", TAKE_MIDI)]);
    let player_path = "data/other.bob".to_owned();
    let metadata = TakeMetadata { player_path, pickup_bar_count: 0, chorus_bar_count: 12, seed: 1 };
    metadata.save(directory.storage(), &directory.takes_directory().join("take.mid")).unwrap();
    assert!(load_report(&directory, &directory.default_player_path()).is_empty());
    assert!(!load_report(&directory, Path::new("data/other.bob")).is_empty());
}

#[test]
fn report_is_the_same_with_a_valid_or_corrupt_cache() {
    let directory = create_directory(&[("take.mid", TAKE_MIDI)]);
    let uncached = render_default_report(&directory);
    let cache_path = directory.cache_directory().join("take.json");
    assert!(directory.storage().exists(&cache_path));
    assert_eq!(render_default_report(&directory), uncached);
    directory.storage().write(&cache_path, b"[1,").unwrap();
    assert_eq!(render_default_report(&directory), uncached);
}
