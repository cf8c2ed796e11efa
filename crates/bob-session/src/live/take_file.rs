//! The file of the take that is being recorded. Only jobs call these methods.

use std::mem;
use std::path::PathBuf;

use bob_formats::midi;
use bob_music::Performance;
use bob_storage::{DataDirectory, StorageError, TakeMetadata, format_take_name};
use jiff::civil::DateTime;

use crate::error::{Result, SessionError};
use crate::midi::SaveOutcome;

/// A take's MIDI file and metadata, which are created by the first write.
pub(crate) struct TakeFile {
    start_time: DateTime,
    metadata: TakeMetadata,
    reserved_path: Option<PathBuf>,
    /// The result of the latest write.
    outcome: SaveOutcome,
}

impl TakeFile {
    pub fn new(start_time: DateTime, metadata: TakeMetadata) -> Self {
        Self { start_time, metadata, reserved_path: None, outcome: SaveOutcome::Empty }
    }

    /// Replaces the file's content with `take`.
    ///
    /// Only the first of several consecutive failures returns an error, so that a full disk is
    /// reported once although every later write retries.
    pub fn write_take(&mut self, directory: &DataDirectory, take: &Performance) -> Result<()> {
        let bytes = midi::write_performance(take);
        match self.write_files(directory, &bytes) {
            Ok(path) => {
                self.outcome = SaveOutcome::Saved(path);
                Ok(())
            }
            Err(error) => match mem::replace(&mut self.outcome, SaveOutcome::Unsaved(bytes)) {
                SaveOutcome::Unsaved(_) => Ok(()),
                SaveOutcome::Empty | SaveOutcome::Saved(_) => {
                    Err(SessionError::TakeNotSaved(error))
                }
            },
        }
    }

    /// Returns the result of the latest write, and releases a name that was reserved but never
    /// written.
    pub fn close_file(self, directory: &DataDirectory) -> SaveOutcome {
        let storage = directory.storage();
        if let Some(path) = &self.reserved_path
            && let Ok(Some(metadata)) = storage.read_metadata(path)
            && metadata.byte_count == 0
        {
            // Listings ignore empty files, so a failure to remove this one is harmless.
            let _ = storage.remove(path);
        }
        self.outcome
    }

    fn write_files(
        &mut self,
        directory: &DataDirectory,
        midi_bytes: &[u8],
    ) -> std::result::Result<PathBuf, StorageError> {
        let storage = directory.storage();
        let path = match &self.reserved_path {
            Some(path) => path.clone(),
            None => {
                let stem = format_take_name(self.start_time);
                storage.reserve_path(&directory.takes_directory(), &stem, "mid")?
            }
        };
        self.reserved_path = Some(path.clone());
        storage.write(&path, midi_bytes)?;
        // The metadata never changes, so one successful write is enough.
        if !matches!(self.outcome, SaveOutcome::Saved(_)) {
            self.metadata.save(storage, &path)?;
        }
        Ok(path)
    }
}
