//! Snapshots of the external behaviour of `bob`: its flags, seeded outputs and stored formats.
//!
//! The tests run only the binary, so setting the environment variable `BOB` to another build checks
//! that build against the same snapshots. Messages on standard error and the version number are not
//! recorded. After an intended change, run `INSTA_UPDATE=always cargo test --test snapshots` and
//! review the diff of `tests/snapshots/expected`.

mod composition;
mod conversion;
#[allow(dead_code, reason = "the other test binaries use the remaining methods")]
#[path = "../common/directory.rs"]
mod directory;
mod flags;
mod players;
mod snapshot;
mod stored_files;
mod styles;
mod transcript;
mod transcription;
