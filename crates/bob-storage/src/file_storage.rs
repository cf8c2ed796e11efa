//! The storage backend on the file system, and the file primitives that it is built from.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{StorageError, StorageErrorKind};
use crate::storage::{FileMetadata, Storage};

const WRITE_BUFFER_BYTES: usize = 1 << 16;

/// A [`Storage`] backend whose paths are those of the file system.
#[derive(Debug, Clone, Copy, Default)]
pub struct FileStorage;

impl Storage for FileStorage {
    fn read_with_limit(&self, path: &Path, max_bytes: usize) -> Result<Vec<u8>, StorageError> {
        let to_error = |error| StorageError::from_read_error(path, error);
        let too_large = || StorageError::new(path, StorageErrorKind::TooLarge { max_bytes });
        let file = File::open(path).map_err(to_error)?;
        let byte_count = file.metadata().map_or(0, |metadata| metadata.len());
        if byte_count > max_bytes as u64 {
            return Err(too_large());
        }
        // A pipe reports a size of zero, so the limit is also enforced while reading.
        let mut bytes = Vec::with_capacity(byte_count as usize + 1);
        file.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(to_error)?;
        if bytes.len() > max_bytes {
            return Err(too_large());
        }
        Ok(bytes)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), StorageError> {
        write_atomically(path, bytes)
    }

    fn write_cache(&self, path: &Path, bytes: &[u8]) -> Result<(), StorageError> {
        // Only the last directory is created, so that a cache never creates a data directory.
        if let Some(directory) = path.parent() {
            let _ = fs::create_dir(directory);
        }
        fs::write(path, bytes)
            .map_err(|error| StorageError::new(path, StorageErrorKind::Write(error)))
    }

    fn create_new(&self, path: &Path) -> Result<bool, StorageError> {
        if let Some(directory) = path.parent() {
            fs::create_dir_all(directory).map_err(|error| {
                StorageError::new(directory, StorageErrorKind::CreateDirectory(error))
            })?;
        }
        match File::create_new(path) {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(StorageError::new(path, StorageErrorKind::Write(error))),
        }
    }

    fn remove(&self, path: &Path) -> Result<(), StorageError> {
        fs::remove_file(path)
            .map_err(|error| StorageError::new(path, StorageErrorKind::Remove(error)))
    }

    fn read_metadata(&self, path: &Path) -> Result<Option<FileMetadata>, StorageError> {
        match path.metadata() {
            Ok(metadata) => Ok(Some(FileMetadata {
                byte_count: metadata.len(),
                modified: metadata.modified().ok(),
            })),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(StorageError::from_read_error(path, error)),
        }
    }

    fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(directory) else { return Vec::new() };
        let mut paths: Vec<_> = entries
            .filter_map(Result::ok)
            .filter(|entry| entry.metadata().is_ok_and(|metadata| metadata.len() > 0))
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        paths
    }

    fn canonicalize(&self, path: &Path) -> PathBuf {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let resolve_parent =
            || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        absolute.canonicalize().ok().or_else(resolve_parent).unwrap_or(absolute)
    }
}

/// Reads the whole file at `path`, up to [`bob_formats::MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>, StorageError> {
    FileStorage.read(path)
}

/// Returns the directory that contains `path`, or an error if that directory does not exist.
pub fn get_parent_directory(path: &Path) -> Result<&Path, StorageError> {
    let directory = match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    };
    if !directory.is_dir() {
        let kind = StorageErrorKind::MissingDirectory(directory.to_owned());
        return Err(StorageError::new(path, kind));
    }
    Ok(directory)
}

/// Replaces the file at `path` with `bytes`, as [`write_atomically_with`] does.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StorageError> {
    write_atomically_with(path, |writer| writer.write_all(bytes.as_ref()))
}

/// Calls `write` on a temporary file beside `path`, then renames that file to `path`, so that a
/// crash leaves either the old file or the new one. A symbolic link is followed, and an existing
/// file's permissions are kept.
pub fn write_atomically_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), StorageError> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let permissions = match target.metadata() {
        Ok(metadata) if metadata.is_file() => Some(metadata.permissions()),
        Ok(_) => return Err(StorageError::new(path, StorageErrorKind::NotRegularFile)),
        Err(_) => None,
    };
    let directory = get_parent_directory(&target)?;
    write_and_rename(directory, &target, permissions, write)
        .map_err(|error| StorageError::new(path, StorageErrorKind::Write(error)))
}

fn write_and_rename(
    directory: &Path,
    target: &Path,
    permissions: Option<Permissions>,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    // `make_in` gives the file the default permissions, where `tempfile_in` would make it private.
    let temporary = tempfile::Builder::new()
        .prefix(".bob-")
        .make_in(directory, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, temporary.as_file());
    write(&mut writer)?;
    writer.into_inner().map_err(IntoInnerError::into_error)?.sync_data()?;
    temporary.persist(target)?;
    Ok(())
}
