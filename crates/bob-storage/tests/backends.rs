//! Both backends must satisfy the contract of `Storage`.

use std::io::{self, Write};
use std::path::Path;

use bob_storage::path::sanitize_file_name;
use bob_storage::{
    FileStorage, MemoryStorage, Storage, StorageErrorKind, write_atomically, write_atomically_with,
};
use tempfile::TempDir;

/// Runs `test` on each backend, with a directory that does not exist yet.
fn run_on_each_backend(test: impl Fn(&dyn Storage, &Path)) {
    test(&MemoryStorage::default(), Path::new("data/takes"));
    test(&FileStorage, &TempDir::new().unwrap().path().join("takes"));
}

#[test]
fn reserve_path_never_returns_a_name_twice() {
    run_on_each_backend(|storage, directory| {
        let paths = [(); 3].map(|()| storage.reserve_path(directory, "take", "mid").unwrap());
        assert_eq!(
            paths,
            ["take.mid", "take_2.mid", "take_3.mid"].map(|name| directory.join(name))
        );
    });
}

#[test]
fn list_files_is_sorted_and_omits_reserved_names() {
    run_on_each_backend(|storage, directory| {
        assert!(storage.list_files(directory).is_empty());
        storage.reserve_path(directory, "reserved", "mid").unwrap();
        for name in ["b.MID", "a.mid", "a.json"] {
            storage.write(&directory.join(name), b"contents").unwrap();
        }
        let listed = storage.list_files_with_extension(directory, "mid");
        assert_eq!(listed, [directory.join("a.mid"), directory.join("b.MID")]);
    });
}

#[test]
fn read_enforces_its_limit_and_reports_a_removed_file() {
    run_on_each_backend(|storage, directory| {
        let path = storage.reserve_path(directory, "take", "mid").unwrap();
        storage.write(&path, b"1234").unwrap();
        assert_eq!(storage.read_with_limit(&path, 4).unwrap(), b"1234");
        let error = storage.read_with_limit(&path, 3).unwrap_err();
        assert!(matches!(error.kind, StorageErrorKind::TooLarge { max_bytes: 3 }));
        assert!(storage.exists(&path) && storage.exists(directory));

        storage.remove(&path).unwrap();
        assert!(!storage.exists(&path));
        assert!(matches!(storage.read(&path).unwrap_err().kind, StorageErrorKind::NotFound));
    });
}

#[test]
fn failed_atomic_write_keeps_the_old_file_and_leaves_no_other() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("player.bob");
    write_atomically(&path, "old").unwrap();
    let result = write_atomically_with(&path, |writer| {
        writer.write_all(b"new")?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(matches!(result.unwrap_err().kind, StorageErrorKind::Write(_)));
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn sanitize_file_name_returns_one_visible_path_component() {
    for (title, expected) in [
        ("Now's the Time", "Now's the Time"),
        ("../me", "_me"),
        ("A/B: \"C\"?", "A_B_ _C__"),
        ("-o name. ", "o name"),
        ("a\u{7f}b\nc", "a_b_c"),
        ("...", "untitled"),
        ("", "untitled"),
    ] {
        assert_eq!(sanitize_file_name(title), expected);
    }
    assert_eq!(sanitize_file_name(&"é".repeat(200)), "é".repeat(90));
}
