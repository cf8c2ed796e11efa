//! A record of command lines, with the standard output and the files that each one produces.

use std::collections::BTreeSet;
use std::fs;

use crate::directory::TestDirectory;
use crate::snapshot::assert_snapshot;

/// Whether this is the platform on which the transcripts were recorded.
///
/// Functions such as `exp` and `ln` come from the system's maths library, whose last bit differs
/// between platforms. One such difference can change a sampled note, and so a whole output. Other
/// platforms therefore run the commands and check only their exit statuses.
const IS_REFERENCE_PLATFORM: bool =
    cfg!(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"));

/// Text that exceeds either of these limits is recorded as a digest.
const MAX_TEXT_BYTES: usize = 2500;
const MAX_LINE_BYTES: usize = 200;

/// The repository files that every transcript's directory holds, under their own file names.
const INPUT_PATHS: [&str; 12] = [
    "tunes/bossa.txt",
    "tunes/cantus.abc",
    "tunes/hymns.abc",
    "tunes/rhythm-changes.txt",
    "tunes/seven-eight.txt",
    "tunes/waltz.txt",
    "tests/inputs/ireal-link.txt",
    "tests/inputs/minuet-analysis.txt",
    "tests/inputs/minuet.krn",
    "tests/inputs/played.csv",
    "tests/inputs/played_beattrack.csv",
    "tests/inputs/repeats.abc",
];

/// The commands that have run in one directory, and their results as text.
///
/// A file whose name starts with `out` is deleted once it is recorded, so that the next command can
/// use the name again. Any other file stays, as an input for later commands.
pub struct Transcript {
    pub directory: TestDirectory,
    text: String,
}

impl Transcript {
    pub fn new() -> Self {
        let directory = TestDirectory::new();
        for path in INPUT_PATHS {
            let (_, file_name) = path.rsplit_once('/').unwrap();
            directory.copy_from_repository(path, file_name);
        }
        Self { directory, text: String::new() }
    }

    /// Runs `bob` with `arguments`, asserts that it succeeds, and records its results.
    #[track_caller]
    pub fn record_command(&mut self, arguments: &str) {
        self.record_with_status(arguments, 0);
    }

    /// Runs `bob` with `arguments`, asserts that it exits with `expected_status`, and records its
    /// standard output and every file that it creates.
    #[track_caller]
    pub fn record_with_status(&mut self, arguments: &str, expected_status: i32) {
        let existing_files = list_files(&self.directory, "");
        let output = self.directory.run_expecting_status(arguments, expected_status);
        self.text += &format!("$ bob {arguments}\n");
        if expected_status != 0 {
            self.text += &format!("[exit status {expected_status}]\n");
        }
        if !output.stdout.is_empty() {
            self.text +=
                &describe_contents("stdout", self.redact_directory(output.stdout).as_bytes());
        }
        for name in list_files(&self.directory, "").difference(&existing_files) {
            self.text += &describe_contents(name, &self.directory.read_bytes(name));
            if name.starts_with("out") {
                fs::remove_file(self.directory.resolve_path(name)).unwrap();
            }
        }
        self.text.push('\n');
    }

    /// Replaces the path of the temporary directory, which `bob show --json` prints, in `stdout`.
    fn redact_directory(&self, stdout: Vec<u8>) -> String {
        let directory_path = self.directory.resolve_path("").canonicalize().unwrap();
        String::from_utf8(stdout).unwrap().replace(directory_path.to_str().unwrap(), "[directory]")
    }

    /// Asserts that the transcript equals the snapshot `name`, on the reference platform.
    pub fn assert_matches_snapshot(self, name: &str) {
        if IS_REFERENCE_PLATFORM {
            assert_snapshot(name, &self.text);
        }
    }
}

/// Lists the files whose names start with `prefix`, which is empty or ends in a slash.
///
/// The report cache is excluded, because its contents depend on the version number.
fn list_files(directory: &TestDirectory, prefix: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(directory.resolve_path(prefix)).unwrap() {
        let entry = entry.unwrap();
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type().unwrap().is_file() {
            names.insert(name);
        } else if name != "home/cache" {
            names.extend(list_files(directory, &format!("{name}/")));
        }
    }
    names
}

/// Formats `contents` as a digest, followed by the text itself if that is short.
fn describe_contents(label: &str, contents: &[u8]) -> String {
    let mut description =
        format!("[{label}: {} bytes, {:016x}]\n", contents.len(), hash_fnv1a(contents));
    if let Ok(text) = str::from_utf8(contents)
        && text.len() <= MAX_TEXT_BYTES
        && text.lines().all(|line| line.len() <= MAX_LINE_BYTES && !line.contains('\0'))
    {
        for line in text.lines() {
            description += format!("  {line}").trim_end();
            description.push('\n');
        }
    }
    description
}

/// Computes the 64-bit FNV-1a hash, which unlike `DefaultHasher` is the same in every Rust release.
fn hash_fnv1a(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    bytes.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}
