//! Inputs that the tests share.

use std::path::{Path, PathBuf};

use bob_api::{Input, MusicSet, ReadOptions, TaskContext, read_music};

/// Four bars in G major, without chords.
pub const MELODY_ABC: &str = "X:1\nT:Melody\nM:4/4\nL:1/4\nK:G\nGABG|cBAF|GABG|cBAG|]\n";

/// Returns the path of one of the repository's tunes.
pub fn get_tune_path(file_name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tunes").join(file_name)
}

/// Returns one of the repository's tunes as an input.
pub fn get_tune(file_name: &str) -> Input {
    get_tune_path(file_name).into()
}

pub fn create_melody() -> Input {
    Input::from_bytes("melody", MELODY_ABC)
}

/// Reads `input` with the default options.
pub fn read_input(input: Input) -> MusicSet {
    read_music(&[input], &ReadOptions::default(), &TaskContext::new()).unwrap()
}
