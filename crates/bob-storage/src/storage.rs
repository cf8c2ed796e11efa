//! The interface between stored formats and the backends that hold their bytes.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bob_formats::MAX_FILE_BYTES;

use crate::error::StorageError;
use crate::path::get_extension;

/// The properties of a stored file or directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileMetadata {
    /// The size of the contents.
    pub byte_count: u64,
    /// The time of the last write, or `None` if the backend does not record it.
    pub modified: Option<SystemTime>,
}

/// A backend that stores files under paths. Any method may block, so none may be called on a thread
/// that produces audio.
pub trait Storage: Debug + Send + Sync {
    /// Reads the whole file at `path`, and fails without reading it if it exceeds `max_bytes`.
    fn read_with_limit(&self, path: &Path, max_bytes: usize) -> Result<Vec<u8>, StorageError>;

    /// Replaces the file at `path` atomically: after a crash it holds either its old contents or
    /// `bytes`. The parent directory must exist.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), StorageError>;

    /// Writes data that can be computed again, with no guarantee of atomicity or durability.
    fn write_cache(&self, path: &Path, bytes: &[u8]) -> Result<(), StorageError> {
        self.write(path, bytes)
    }

    /// Creates an empty file at `path`, and any missing parent directories. Returns `false` and
    /// changes nothing if the file exists.
    fn create_new(&self, path: &Path) -> Result<bool, StorageError>;

    /// Deletes the file at `path`.
    fn remove(&self, path: &Path) -> Result<(), StorageError>;

    /// Returns the metadata of the file or directory at `path`, or `None` if it does not exist.
    fn read_metadata(&self, path: &Path) -> Result<Option<FileMetadata>, StorageError>;

    /// Lists the non-empty files in `directory`, sorted by name. A missing directory has none.
    /// Empty files are omitted because they are names that were reserved and not yet written.
    fn list_files(&self, directory: &Path) -> Vec<PathBuf>;

    /// Returns a path that is equal for all paths to the same file, whether or not the file exists.
    fn canonicalize(&self, path: &Path) -> PathBuf;

    /// Reads the whole file at `path`, up to [`MAX_FILE_BYTES`].
    fn read(&self, path: &Path) -> Result<Vec<u8>, StorageError> {
        self.read_with_limit(path, MAX_FILE_BYTES)
    }

    /// Returns whether `path` is known to exist.
    fn exists(&self, path: &Path) -> bool {
        matches!(self.read_metadata(path), Ok(Some(_)))
    }

    /// Like [`Self::list_files`], but lists only files with `extension`, which is in lower case.
    fn list_files_with_extension(&self, directory: &Path, extension: &str) -> Vec<PathBuf> {
        let mut paths = self.list_files(directory);
        paths.retain(|path| get_extension(path) == extension);
        paths
    }

    /// Reserves an unused name in `directory` by creating an empty file, so that two processes
    /// cannot choose the same one. If `stem` is in use, `_2`, `_3` and so on are appended to it.
    fn reserve_path(
        &self,
        directory: &Path,
        stem: &str,
        extension: &str,
    ) -> Result<PathBuf, StorageError> {
        let mut path = directory.join(format!("{stem}.{extension}"));
        let mut copy_number = 1;
        while !self.create_new(&path)? {
            copy_number += 1;
            path = directory.join(format!("{stem}_{copy_number}.{extension}"));
        }
        Ok(path)
    }
}
