//! A temporary working directory in which tests run the `bob` binary.
//!
//! This file imports no workspace crate, so that the snapshot tests can run against any release.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// The commands that choose a new seed on every run unless they are given `--seed`.
const RANDOMISED_COMMANDS: [&str; 3] = ["generate", "trade", "harmonize"];

/// A temporary directory that holds copies of the built-in `blues.txt` and `solos.abc`.
///
/// File names are relative to the directory. Its subdirectory `home` is the data directory.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        directory.copy_from_repository("tunes/blues.txt", "blues.txt");
        directory.copy_from_repository("tunes/solos.abc", "solos.abc");
        directory
    }

    /// Returns the absolute path of the file `name`.
    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes `contents` to the file `name`, and creates its parent directories.
    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.resolve_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Copies `source`, a path relative to the repository root, to the file `name`.
    pub fn copy_from_repository(&self, source: &str, name: &str) {
        let source_path = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        self.write_file(name, fs::read(source_path).unwrap());
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.resolve_path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read_bytes(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read_bytes(name)).unwrap()
    }

    /// Builds a `bob` command from the whitespace-separated `arguments`.
    ///
    /// The binary is the one that the environment variable `BOB` names, or else the one that Cargo
    /// built. A randomised command with no `--seed` gets `--seed 1`, so that tests are deterministic.
    pub fn build_command(&self, arguments: &str) -> Command {
        let binary_path = match std::env::var_os("BOB") {
            Some(binary_path) => path::absolute(binary_path).unwrap(),
            None => env!("CARGO_BIN_EXE_bob").into(),
        };
        let mut command = Command::new(binary_path);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("BOB_HOME", self.resolve_path("home"));
        let is_randomised = RANDOMISED_COMMANDS.iter().any(|name| arguments.starts_with(name));
        if is_randomised && !arguments.contains("--seed") {
            command.args(["--seed", "1"]);
        }
        command
    }

    /// Runs `bob` with `arguments`, and asserts that it exits with `expected_status`.
    #[track_caller]
    pub fn run_expecting_status(&self, arguments: &str, expected_status: i32) -> Output {
        let output = self.build_command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(expected_status), "bob {arguments}: {stderr}");
        output
    }

    /// Runs `bob` with `arguments`, asserts that it succeeds, and returns its standard output.
    #[track_caller]
    pub fn run_bob(&self, arguments: &str) -> String {
        String::from_utf8(self.run_expecting_status(arguments, 0).stdout).unwrap()
    }

    /// Runs `bob` with `arguments`, asserts that it succeeds, and returns its standard error.
    #[track_caller]
    pub fn collect_warnings(&self, arguments: &str) -> String {
        String::from_utf8(self.run_expecting_status(arguments, 0).stderr).unwrap()
    }

    /// Asserts that `bob` exits with status 1 and prints one line, which contains every one of
    /// `expected_fragments`.
    ///
    /// The fragments are the paths, flags and values that the message must name, not its wording.
    #[track_caller]
    pub fn assert_error_names(&self, arguments: &str, expected_fragments: &[&str]) {
        let message = String::from_utf8(self.run_expecting_status(arguments, 1).stderr).unwrap();
        assert_eq!(message.lines().count(), 1, "bob {arguments}: {message}");
        for fragment in expected_fragments {
            assert!(message.contains(fragment), "bob {arguments}: no {fragment:?} in {message}");
        }
    }

    /// Returns the output of `bob show --json` with the further `arguments`.
    #[track_caller]
    pub fn get_json_report(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run_bob(&format!("show {arguments} --json"))).unwrap()
    }
}
