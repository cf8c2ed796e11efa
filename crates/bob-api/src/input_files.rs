//! The files that a result was computed from, which saving must not replace.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{OutputError, Result};

/// The absolute paths of the files that a result was computed from.
///
/// The paths are kept in shared batches, so that each piece of a large corpus can refer to all of
/// the corpus's files cheaply.
#[derive(Debug, Clone, Default)]
pub struct InputFiles {
    batches: Vec<Arc<[PathBuf]>>,
}

impl InputFiles {
    /// Makes `paths` absolute, because the working directory may change before a result is saved.
    pub(crate) fn from_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_none() {
            return Self::default();
        }
        let working_directory = std::env::current_dir().unwrap_or_default();
        Self { batches: vec![paths.map(|path| working_directory.join(path)).collect()] }
    }

    /// Iterates over the paths. A path may occur more than once.
    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        self.batches.iter().flat_map(|batch| batch.iter().map(PathBuf::as_path))
    }

    /// Adds the files of `other`, except for batches that are already present.
    pub(crate) fn add_files(&mut self, other: &Self) {
        for batch in &other.batches {
            if let Err(index) = self.batches.binary_search_by_key(&batch.as_ptr(), |b| b.as_ptr()) {
                self.batches.insert(index, batch.clone());
            }
        }
    }

    /// Returns [`OutputError::ReplacesInput`] if one of `outputs` is one of these files, under any
    /// spelling of its path.
    pub(crate) fn ensure_not_replaced(&self, outputs: &[impl AsRef<Path>]) -> Result<()> {
        let existing_outputs: HashMap<PathBuf, &Path> = outputs
            .iter()
            .filter_map(|path| Some((path.as_ref().canonicalize().ok()?, path.as_ref())))
            .collect();
        if existing_outputs.is_empty() {
            return Ok(());
        }
        // Sizes are compared first: a size costs one system call, and a canonical path costs one for
        // each of its components.
        let mut output_sizes: Vec<_> = existing_outputs.keys().map(|p| read_size(p)).collect();
        output_sizes.sort_unstable();
        for input in self.iter() {
            if output_sizes.binary_search(&read_size(input)).is_ok()
                && let Ok(canonical_input) = input.canonicalize()
                && let Some(output) = existing_outputs.get(&canonical_input)
            {
                return Err(OutputError::ReplacesInput { path: output.to_path_buf() }.into());
            }
        }
        Ok(())
    }
}

/// Returns the size of a file in bytes, or `None` if its metadata cannot be read.
fn read_size(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}
