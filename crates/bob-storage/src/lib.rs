//! The files that BoB keeps for its users, and the backends that hold them.
//!
//! - [`Storage`] is the interface to a backend. [`FileStorage`] uses the file system, and
//!   [`MemoryStorage`] keeps everything in memory.
//! - [`DataDirectory`] knows where each kind of file belongs in a musician's data directory.
//! - There are four stored formats: a player ([`load_player`]), a [`StyleFile`], a [`Take`] and a
//!   [`Study`]. Each file names its format and version, and every later release must open it.

#![warn(missing_docs)]

mod data_directory;
mod error;
mod file_storage;
mod formats;
mod memory_storage;
pub mod path;
mod storage;

pub use data_directory::DataDirectory;
pub use error::{FileKind, FormatError, StorageError, StorageErrorKind};
pub use file_storage::{
    FileStorage, get_parent_directory, read_file, write_atomically, write_atomically_with,
};
pub use formats::player::{
    decode_player, encode_player, load_player, load_player_if_present, save_player,
};
pub use formats::study::{Clip, Listener, Study, StudyDesign, TestKind, Trial};
pub use formats::style::StyleFile;
pub use formats::take::{Take, TakeMetadata, format_take_name};
pub use memory_storage::MemoryStorage;
pub use storage::{FileMetadata, Storage};
