//! The take format: a MIDI file named after its start time, and a JSON file of metadata beside it.
//!
//! A lick is stored as a take with no metadata.

use std::path::{Path, PathBuf};

use bob_formats::{Music, read_pieces};
use bob_music::{ChorusLayout, Performance, PlayedNote, Role, find_choruses};
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, decode_file};
use crate::error::{FileKind, FormatError, StorageError};
use crate::storage::Storage;

const TIMESTAMP_FORMAT: &str = "%Y-%m-%d_%H-%M-%S";
const TIMESTAMP_LENGTH: usize = "2027-01-02_10-00-00".len();

/// A recorded jam, or a lick cut from one.
#[derive(Debug, Clone)]
pub struct Take {
    /// The path of the MIDI file.
    pub path: PathBuf,
    /// The notes, with a part for each [`Role`] that played.
    pub performance: Performance,
    /// The contents of the JSON file, or `None` if there is no such file.
    pub metadata: Option<TakeMetadata>,
}

/// The properties of a take that a MIDI file cannot hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TakeMetadata {
    /// The absolute path of the player file that the jam used.
    #[serde(rename = "player")]
    pub player_path: String,
    /// The number of bars before the first chorus.
    #[serde(rename = "pickup")]
    pub pickup_bar_count: usize,
    /// The number of bars in each chorus.
    #[serde(rename = "chorus")]
    pub chorus_bar_count: usize,
    /// The seed that replays the jam.
    #[serde(rename = "seed")]
    pub seed: u64,
}

/// Returns the file stem for a take that starts at the local time `start_time`.
pub fn format_take_name(start_time: DateTime) -> String {
    start_time.strftime(TIMESTAMP_FORMAT).to_string()
}

fn get_metadata_path(take_path: &Path) -> PathBuf {
    take_path.with_extension("json")
}

impl TakeMetadata {
    /// Writes the metadata beside the MIDI file at `take_path`.
    pub fn save(&self, storage: &dyn Storage, take_path: &Path) -> Result<(), StorageError> {
        let bytes = Envelope::new(FileKind::Take, self).to_bytes();
        storage.write(&get_metadata_path(take_path), &bytes)
    }

    /// Reads the metadata beside the MIDI file at `take_path`, or returns `None` if there is none.
    pub fn load(storage: &dyn Storage, take_path: &Path) -> Result<Option<Self>, StorageError> {
        let path = get_metadata_path(take_path);
        if !storage.exists(&path) {
            return Ok(None);
        }
        decode_file(FileKind::Take, &storage.read(&path)?, |metadata: Self| Ok(Some(metadata)))
            .map_err(|error| StorageError::new(&path, error))
    }
}

impl Take {
    /// Lists the takes in `directory`, sorted by name, which puts the oldest first.
    pub fn list_paths(storage: &dyn Storage, directory: &Path) -> Vec<PathBuf> {
        storage.list_files_with_extension(directory, "mid")
    }

    /// Reads the MIDI file at `path`, and its metadata.
    pub fn load(storage: &dyn Storage, path: &Path) -> Result<Self, StorageError> {
        let performance = decode_performance(&storage.read(path)?)
            .map_err(|error| StorageError::new(path, error))?;
        Ok(Self {
            path: path.to_owned(),
            performance,
            metadata: TakeMetadata::load(storage, path)?,
        })
    }

    /// Deletes the MIDI file at `path`, and its metadata.
    pub fn delete_files(storage: &dyn Storage, path: &Path) -> Result<(), StorageError> {
        let metadata_path = get_metadata_path(path);
        if storage.exists(&metadata_path) {
            storage.remove(&metadata_path)?;
        }
        storage.remove(path)
    }

    /// Parses the local start time from the file name. Returns `None` if the file was renamed.
    pub fn parse_start_time(&self) -> Option<DateTime> {
        let timestamp = self.path.file_name()?.to_str()?.get(..TIMESTAMP_LENGTH)?;
        DateTime::strptime(TIMESTAMP_FORMAT, timestamp).ok()
    }

    /// Returns the notes of the part named after `role`, which are empty if there is no such part.
    pub fn find_notes(&self, role: Role) -> &[PlayedNote] {
        let part = self.performance.parts.iter().find(|part| part.name == role.name());
        part.map_or(&[], |part| &part.notes)
    }

    /// Returns the layout in the take's metadata or, if it has none, infers one from its chords.
    pub fn find_chorus_layout(&self) -> ChorusLayout {
        match &self.metadata {
            Some(metadata) => {
                ChorusLayout::new(metadata.pickup_bar_count, metadata.chorus_bar_count)
            }
            None => find_choruses(&self.performance.chart, self.find_notes(Role::Player)),
        }
    }
}

fn decode_performance(bytes: &[u8]) -> Result<Performance, FormatError> {
    match read_pieces(bytes)?.swap_remove(0).music? {
        Music::Performance(performance) => Ok(performance),
        Music::Score(_) => Err(FormatError::NotMidi),
    }
}
