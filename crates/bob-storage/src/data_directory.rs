//! The layout of a musician's data directory.

use std::path::PathBuf;
use std::sync::Arc;

use directories::ProjectDirs;

use crate::file_storage::FileStorage;
use crate::storage::Storage;

/// The directory that holds a musician's player, takes, licks, tunes and studies, with the backend
/// that stores it. Cloning it shares the backend.
#[derive(Debug, Clone)]
pub struct DataDirectory {
    storage: Arc<dyn Storage>,
    root: PathBuf,
}

impl DataDirectory {
    /// Creates a handle to the directory `root` in `storage`. Nothing is read or written.
    pub fn new(storage: Arc<dyn Storage>, root: impl Into<PathBuf>) -> Self {
        Self { storage, root: root.into() }
    }

    /// Returns the directory `root` on the file system or, if `root` is `None`, `bob` in the user's
    /// data directory. The result is `None` if that is needed and the user has no home directory.
    pub fn find_on_disk(root: Option<PathBuf>) -> Option<Self> {
        let root = match root {
            Some(root) => root,
            None => ProjectDirs::from("", "", "bob")?.data_dir().to_owned(),
        };
        Some(Self::new(Arc::new(FileStorage), root))
    }

    /// The backend in which this directory's paths are valid.
    pub fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    /// The player file that a jam uses unless another is specified.
    pub fn default_player_path(&self) -> PathBuf {
        self.root.join("player.bob")
    }

    /// The directory of results that can be computed again, and so can be deleted at any time.
    pub fn cache_directory(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// The directory of recorded takes.
    pub fn takes_directory(&self) -> PathBuf {
        self.root.join("takes")
    }

    /// The directory of licks, which are excerpts of takes.
    pub fn licks_directory(&self) -> PathBuf {
        self.root.join("licks")
    }

    /// The directory of tunes that the musician imported or typed.
    pub fn tunes_directory(&self) -> PathBuf {
        self.root.join("tunes")
    }

    /// The directory of listening studies.
    pub fn studies_directory(&self) -> PathBuf {
        self.root.join("listening")
    }

    /// The directory of player files that were imported for listening studies.
    pub fn players_directory(&self) -> PathBuf {
        self.root.join("players")
    }
}
