//! The values that a call can take as input.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::find_music_files;
use crate::error::{Error, InputError, Result};
use crate::input_files::InputFiles;
use crate::output::export::Export;
use crate::results::music::MusicSet;
use crate::results::player::Player;
use crate::results::style::Style;

/// Something for a call to read: a path, or a value that is already in memory.
///
/// Paths, strings (which are paths) and results convert to it with [`From`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Input {
    /// A file, or a directory that is searched recursively for music.
    Path(PathBuf),
    /// The contents of a music file, in any format but audio.
    Bytes {
        /// The name that stands in for the file's name.
        name: String,
        /// The contents.
        bytes: Arc<[u8]>,
    },
    /// Music from an earlier call. Its pieces keep their names and their order.
    Music(MusicSet),
    /// A learned player.
    Player(Player),
    /// A trained style.
    Style(Style),
    /// Inputs that count as one, as the files of a directory do.
    Group {
        /// The name for messages, and for a class or a style in classification.
        name: String,
        /// The inputs in the group.
        members: Vec<Input>,
    },
}

impl Input {
    /// Creates an input from the contents of a music file.
    pub fn from_bytes(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes { name: name.into(), bytes: bytes.as_ref().into() }
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            _ => None,
        }
    }

    /// Lists this input, or for a group its members at every depth.
    pub(crate) fn flatten_groups(&self) -> Vec<&Self> {
        match self {
            Self::Group { members, .. } => members.iter().flat_map(Self::flatten_groups).collect(),
            _ => vec![self],
        }
    }

    /// Lists the files that reading this input may open, and those that it was computed from.
    pub(crate) fn list_files(&self) -> InputFiles {
        let mut files = InputFiles::default();
        for member in self.flatten_groups() {
            match member {
                Self::Path(path) => {
                    let found = find_music_files(path, true).unwrap_or_default();
                    files.add_files(&InputFiles::from_paths(found.iter().map(|file| &file.path)));
                }
                Self::Music(music) => files.add_files(music.input_files()),
                Self::Player(player) => files.add_files(player.input_files()),
                Self::Style(style) => files.add_files(style.input_files()),
                Self::Bytes { .. } | Self::Group { .. } => {}
            }
        }
        files
    }

    /// Returns the one player that this input holds or names.
    pub(crate) fn load_player(&self) -> Result<Player> {
        match self.flatten_groups()[..] {
            [Self::Path(path)] => Player::load_file(path),
            [Self::Player(player)] => Ok(player.clone()),
            _ => Err(self.build_kind_error("a player")),
        }
    }

    /// Returns the one style that this input holds or names.
    pub(crate) fn load_style(&self) -> Result<Style> {
        match self.flatten_groups()[..] {
            [Self::Path(path)] => Style::load_file(path),
            [Self::Style(style)] => Ok(style.clone()),
            _ => Err(self.build_kind_error("a style")),
        }
    }

    /// Builds the error for finding this input where the kind `expected` is needed.
    pub(crate) fn build_kind_error(&self, expected: &'static str) -> Error {
        let actual = match self.flatten_groups()[..] {
            [Self::Player(_)] => "a player",
            [Self::Style(_)] => "a style",
            [_] => "music",
            [] => "nothing",
            _ => "several inputs",
        };
        Error::with_location(InputError::WrongKind { expected, actual }, self)
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Bytes { name, .. } | Self::Group { name, .. } => name.fmt(formatter),
            Self::Music(music) => match music.pieces() {
                [piece] => piece.name().fmt(formatter),
                _ => "the music".fmt(formatter),
            },
            Self::Player(_) => "the player".fmt(formatter),
            Self::Style(_) => "the style".fmt(formatter),
        }
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self::Path(path)
    }
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        Self::Path(path.to_owned())
    }
}

impl From<&str> for Input {
    fn from(path: &str) -> Self {
        Self::Path(path.into())
    }
}

impl From<MusicSet> for Input {
    fn from(music: MusicSet) -> Self {
        Self::Music(music)
    }
}

impl From<Player> for Input {
    fn from(player: Player) -> Self {
        Self::Player(player)
    }
}

impl From<Style> for Input {
    fn from(style: Style) -> Self {
        Self::Style(style)
    }
}
