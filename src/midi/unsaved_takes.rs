//! Takes that could not be saved in the data directory, and the fallback locations for them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bob_storage::{FileStorage, Storage, format_take_name};

use crate::terminal::print_line;

/// The MIDI files of takes that are held in memory until a directory accepts them.
pub struct UnsavedTakes {
    takes: Vec<Vec<u8>>,
    /// In order of preference.
    directories: [PathBuf; 3],
}

impl UnsavedTakes {
    pub fn new(takes_directory: PathBuf) -> Self {
        let directories = [takes_directory, PathBuf::from("."), std::env::temp_dir()];
        Self { takes: Vec::new(), directories }
    }

    pub fn is_empty(&self) -> bool {
        self.takes.is_empty()
    }

    pub fn add_take(&mut self, midi_bytes: Vec<u8>) {
        self.takes.push(midi_bytes);
    }

    /// Writes each take to the first directory that accepts it, and prints its path. Stops at the
    /// first take that no directory accepts.
    pub fn save_to_fallback_directories(&mut self) -> Result<()> {
        while let Some(take) = self.takes.last()
            && let Some(path) = self.directories.iter().find_map(|path| write_take(path, take))
        {
            self.takes.pop();
            print_line(format!("Saved {}", path.display()))?;
        }
        Ok(())
    }
}

/// Writes `midi_bytes` to a new file in `directory`, and returns its path, or `None` on failure.
fn write_take(directory: &Path, midi_bytes: &[u8]) -> Option<PathBuf> {
    let stem = format_take_name(jiff::ZonedDateTime::now().datetime());
    let path = FileStorage.reserve_path(directory, &stem, "mid").ok()?;
    if FileStorage.write(&path, midi_bytes).is_err() {
        FileStorage.remove(&path).ok()?;
        return None;
    }
    Some(path)
}
