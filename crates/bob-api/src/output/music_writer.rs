//! Writing pieces of music to one file, or to a file for each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bob_storage::path::sanitize_file_name;
use bob_storage::{StorageError, StorageErrorKind, get_parent_directory, write_atomically_with};

use super::export::{ENGRAVED_FORMATS, ExportOptions};
use super::format::{OutputFormat, list_extensions};
use super::music_encoder::{
    EncodedPiece, MUSIC_FORMATS, MusicEncoder, check_has_notes, write_piece_wav,
};
use crate::context::TaskContext;
use crate::error::{Error, OutputError, Result};
use crate::input_files::InputFiles;
use crate::piece::MusicPiece;

/// In an output path, this stands for the name of each piece.
const NAME_PLACEHOLDER: &str = "{}";

/// What a music file must be able to hold for a command's result to survive in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MusicContent {
    /// Any music format will do.
    Any,
    /// Notes, which a chord chart lacks.
    Notes,
    /// Chord symbols, which a table and audio lack.
    Chords,
    /// The two lines of a trade, which a table and a chord chart do not distinguish.
    Trade,
}

impl MusicContent {
    fn check_format(self, path: &Path, format: OutputFormat) -> Result<()> {
        let (content, unsuitable): (_, &[_]) = match self {
            Self::Any => return Ok(()),
            Self::Notes => ("notes", &[OutputFormat::Text]),
            Self::Chords => ("chords", &[OutputFormat::Csv, OutputFormat::Wav]),
            Self::Trade => ("a trade", &[OutputFormat::Csv, OutputFormat::Text]),
        };
        if !unsuitable.contains(&format) {
            return Ok(());
        }
        let mut suitable = MUSIC_FORMATS.to_vec();
        suitable.retain(|format| !unsuitable.contains(format));
        let expected = list_extensions(&suitable);
        Err(OutputError::UnsuitableFormat { path: path.to_owned(), content, expected }.into())
    }
}

/// Checks that `piece_count` pieces with `content` could be saved to `path`. Call it before computing
/// the music, to reject a wrong name early.
///
/// # Errors
///
/// Fails if the format is unsupported or unsuitable, if it holds only one piece and `path` has no
/// `{}`, or if the directory of a path without `{}` does not exist.
pub fn check_music_output(
    path: &Path,
    content: MusicContent,
    piece_count: usize,
    options: ExportOptions,
) -> Result<()> {
    let writer = MusicWriter::new(path, options)?;
    content.check_format(path, writer.encoder.format)?;
    writer.check_capacity(piece_count)?;
    if writer.as_pattern().is_none() {
        get_parent_directory(path)?;
    }
    Ok(())
}

/// Writes all pieces to one file, or each to its own if the path contains [`NAME_PLACEHOLDER`].
pub(crate) struct MusicWriter<'a> {
    path: &'a Path,
    pub encoder: MusicEncoder,
}

impl<'a> MusicWriter<'a> {
    pub(crate) fn new(path: &'a Path, options: ExportOptions) -> Result<Self> {
        let format = OutputFormat::from_path(path, MUSIC_FORMATS)?;
        options.check_transposition(ENGRAVED_FORMATS.contains(&format))?;
        Ok(Self { path, encoder: MusicEncoder { format, transposition: options.transposition } })
    }

    /// Returns whether the output can hold several pieces.
    pub(crate) fn is_multi_piece(&self) -> bool {
        self.as_pattern().is_some() || self.encoder.is_multi_piece()
    }

    /// Encodes and writes `pieces`, skipping those that the format cannot hold.
    pub(crate) fn save_pieces(
        &self,
        pieces: &[Arc<MusicPiece>],
        input_files: &InputFiles,
        context: &TaskContext,
    ) -> Result<()> {
        // Audio is large, so a single piece is streamed to its file.
        if let ([piece], OutputFormat::Wav, None) = (pieces, self.encoder.format, self.as_pattern())
        {
            input_files.ensure_not_replaced(&[self.path])?;
            check_has_notes(piece)
                .map_err(|error| Error::with_location(error, &piece.tune.location))?;
            return Ok(write_atomically_with(self.path, |file| write_piece_wav(piece, file))?);
        }
        self.check_capacity(pieces.len())?;
        self.write_encoded(&self.encoder.encode_pieces(pieces, context)?, input_files)
    }

    /// Writes `pieces`. Nothing is written if any of the files would replace one of `input_files`.
    pub(crate) fn write_encoded(
        &self,
        pieces: &[EncodedPiece],
        input_files: &InputFiles,
    ) -> Result<()> {
        let Some(pattern) = self.as_pattern() else {
            input_files.ensure_not_replaced(&[self.path])?;
            return self.write_file(self.path, pieces);
        };
        let paths = expand_pattern(pattern, pieces);
        input_files.ensure_not_replaced(&paths)?;
        for (path, piece) in paths.iter().zip(pieces.chunks(1)) {
            if let Some(directory) = path.parent() {
                std::fs::create_dir_all(directory).map_err(|error| {
                    StorageError::new(directory, StorageErrorKind::CreateDirectory(error))
                })?;
            }
            self.write_file(path, piece)?;
        }
        Ok(())
    }

    fn write_file(&self, path: &Path, pieces: &[EncodedPiece]) -> Result<()> {
        Ok(write_atomically_with(path, |file| self.encoder.write_pieces(file, pieces))?)
    }

    fn check_capacity(&self, piece_count: usize) -> Result<()> {
        if self.as_pattern().is_some() {
            return Ok(());
        }
        let checked = self.encoder.check_capacity(piece_count);
        checked.map_err(|error| Error::with_location(error, self.path.display()))
    }

    fn as_pattern(&self) -> Option<&str> {
        self.path.to_str().filter(|path| path.contains(NAME_PLACEHOLDER))
    }
}

/// Returns a distinct path for each piece, even where two names sanitise to the same file name.
fn expand_pattern(pattern: &str, pieces: &[EncodedPiece]) -> Vec<PathBuf> {
    let mut used_names = HashSet::new();
    let mut paths = Vec::new();
    for piece in pieces {
        let base_name = sanitize_file_name(&piece.name);
        let mut name = base_name.clone();
        let mut copy_number = 1;
        while !used_names.insert(name.to_lowercase()) {
            copy_number += 1;
            name = format!("{base_name} ({copy_number})");
        }
        paths.push(pattern.replace(NAME_PLACEHOLDER, &name).into());
    }
    paths
}
