//! The storage backend in memory.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{StorageError, StorageErrorKind};
use crate::storage::{FileMetadata, Storage};

/// A [`Storage`] backend that keeps files in memory. Directories are implicit: one exists while it
/// contains a file.
#[derive(Debug, Default)]
pub struct MemoryStorage {
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    is_full: AtomicBool,
}

impl MemoryStorage {
    /// Simulates a full disk. While `is_full` is set, writes fail, but empty files can be created.
    pub fn set_full(&self, is_full: bool) {
        self.is_full.store(is_full, Ordering::Relaxed);
    }

    fn lock_files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for MemoryStorage {
    fn read_with_limit(&self, path: &Path, max_bytes: usize) -> Result<Vec<u8>, StorageError> {
        match self.lock_files().get(path) {
            None => Err(StorageError::new(path, StorageErrorKind::NotFound)),
            Some(bytes) if bytes.len() > max_bytes => {
                Err(StorageError::new(path, StorageErrorKind::TooLarge { max_bytes }))
            }
            Some(bytes) => Ok(bytes.clone()),
        }
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), StorageError> {
        if self.is_full.load(Ordering::Relaxed) {
            let kind = StorageErrorKind::Write(ErrorKind::StorageFull.into());
            return Err(StorageError::new(path, kind));
        }
        self.lock_files().insert(path.to_owned(), bytes.to_vec());
        Ok(())
    }

    fn create_new(&self, path: &Path) -> Result<bool, StorageError> {
        let mut files = self.lock_files();
        if files.contains_key(path) {
            return Ok(false);
        }
        files.insert(path.to_owned(), Vec::new());
        Ok(true)
    }

    fn remove(&self, path: &Path) -> Result<(), StorageError> {
        match self.lock_files().remove(path) {
            Some(_) => Ok(()),
            None => Err(StorageError::new(path, StorageErrorKind::NotFound)),
        }
    }

    fn read_metadata(&self, path: &Path) -> Result<Option<FileMetadata>, StorageError> {
        let files = self.lock_files();
        let byte_count = match files.get(path) {
            Some(bytes) => bytes.len() as u64,
            None if files.keys().any(|file| file.starts_with(path)) => 0,
            None => return Ok(None),
        };
        Ok(Some(FileMetadata { byte_count, modified: None }))
    }

    fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        self.lock_files()
            .iter()
            .filter(|(path, bytes)| path.parent() == Some(directory) && !bytes.is_empty())
            .map(|(path, _)| path.clone())
            .collect()
    }

    fn canonicalize(&self, path: &Path) -> PathBuf {
        path.components().collect()
    }
}
