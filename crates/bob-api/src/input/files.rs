//! Finding music files and parsing them.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use bob_audio::{AUDIO_EXTENSIONS, AUDIO_HEADER_BYTES, has_audio_header};
use bob_formats::{Format, Music, Piece, read_pieces, weimar};
use bob_music::Seconds;
use bob_storage::path::{get_extension, get_stem};
use bob_storage::{StorageError, read_file};
use walkdir::{DirEntry, WalkDir};

use super::audio::track_recording;
use crate::error::{Error, InputError, Result};

/// In a directory, a file with one of these extensions is an error unless it holds music.
const MUSIC_EXTENSIONS: [&str; 11] =
    ["musicxml", "mxl", "mid", "midi", "kar", "rmi", "smf", "abc", "krn", "kern", "rntxt"];

/// In a directory, a file with one of these extensions is ignored unless it holds music.
const AMBIGUOUS_EXTENSIONS: [&str; 5] = ["xml", "txt", "html", "htm", "csv"];

/// The extensions of MuseScore's own files. They are opened only to give advice, and only in a
/// directory that holds no other music.
const MUSESCORE_EXTENSIONS: [&str; 2] = ["mscz", "mscx"];

/// A file that may hold music.
pub(crate) struct MusicFile {
    pub path: PathBuf,
    /// Whether contents in an unknown format are ignored instead of being an error.
    is_optional: bool,
    accepts_audio: bool,
}

/// The pieces in one file.
#[derive(Default)]
pub(crate) struct FileContents {
    pub pieces: Vec<Piece>,
    /// For a recording, the times of its first percussive sounds.
    pub tap_seconds: Option<Vec<Seconds>>,
    /// The other files that were read for these pieces, which an output must not replace either.
    pub companion_paths: Vec<PathBuf>,
    /// Why the file was not parsed, if it is to be parsed only in the absence of other music.
    pub deferral: Option<Deferral>,
}

/// A kind of file that usually duplicates the other music in its directory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deferral {
    /// A table of notes, which may be the output of an earlier command on the same directory.
    NoteTable,
    /// A MuseScore file, from which the other music may have been exported.
    MuseScore,
}

impl FileContents {
    pub(crate) fn from_pieces(pieces: Vec<Piece>) -> Self {
        Self { pieces, ..Self::default() }
    }

    fn from_deferral(deferral: Deferral) -> Self {
        Self { deferral: Some(deferral), ..Self::default() }
    }
}

/// Lists `path` if it is a file, and otherwise the music files under it in order of name. Hidden
/// entries are ignored, and so are audio files unless `accepts_audio` is set.
pub(crate) fn find_music_files(path: &Path, accepts_audio: bool) -> Result<Vec<MusicFile>> {
    let metadata = path.metadata().map_err(|error| StorageError::from_read_error(path, error))?;
    if !metadata.is_dir() {
        return Ok(vec![MusicFile { path: path.to_owned(), is_optional: false, accepts_audio }]);
    }
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(is_visible) {
        let path = match entry {
            Ok(entry) if !entry.file_type().is_file() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link or an unreadable directory is tried as a file, so that it is reported.
            Err(error) => error.path().unwrap_or(path).to_owned(),
        };
        let extension = get_extension(&path);
        let is_optional = AMBIGUOUS_EXTENSIONS.contains(&extension.as_str())
            || MUSESCORE_EXTENSIONS.contains(&extension.as_str());
        let is_audio = accepts_audio && AUDIO_EXTENSIONS.contains(&extension.as_str());
        let is_music = MUSIC_EXTENSIONS.contains(&extension.as_str());
        if is_optional || is_audio || is_music || path.is_dir() {
            files.push(MusicFile { path, is_optional, accepts_audio });
        }
    }
    Ok(files)
}

/// Parses the deferred `files` of one directory if their `contents` have no other music, valid or not.
pub(crate) fn read_deferred_files(files: &[MusicFile], contents: &mut [Result<FileContents>]) {
    if contents.iter().all(|found| found.as_ref().is_ok_and(|found| found.pieces.is_empty())) {
        for (file, found) in files.iter().zip(contents) {
            if found.as_ref().is_ok_and(|found| found.deferral.is_some()) {
                *found = file.read_required_contents();
            }
        }
    }
}

impl MusicFile {
    /// Parses the file, or tracks its notes if it is a recording. Every error names the file.
    pub(crate) fn read_contents(&self) -> Result<FileContents> {
        let locate = |error: Error| Error::with_location(error, self.path.display());
        if self.is_optional && MUSESCORE_EXTENSIONS.contains(&get_extension(&self.path).as_str()) {
            return Ok(FileContents::from_deferral(Deferral::MuseScore));
        }
        if let Some(file) = self.open_if_audio() {
            return self.read_recording(file).map_err(locate);
        }
        let bytes = read_file(&self.path)?;
        let contents = match Format::detect_from_bytes(&bytes) {
            None if self.is_optional && !bytes.is_empty() => Ok(FileContents::default()),
            Some(Format::NoteTable) if self.is_optional => {
                Ok(FileContents::from_deferral(Deferral::NoteTable))
            }
            Some(Format::WeimarMelody) => read_weimar_solo(&self.path, &bytes),
            _ => read_pieces(&bytes).map(FileContents::from_pieces).map_err(Error::from),
        };
        contents.map_err(locate)
    }

    /// Parses the file as if it had been named as an input.
    fn read_required_contents(&self) -> Result<FileContents> {
        Self { path: self.path.clone(), is_optional: false, ..*self }.read_contents()
    }

    /// Opens the file if it has an audio header. Audio is streamed, so it has no limit on bytes.
    fn open_if_audio(&self) -> Option<File> {
        // Reading the header of a pipe would consume it.
        if !self.path.is_file() {
            return None;
        }
        let mut file = File::open(&self.path).ok()?;
        let mut header = [0; AUDIO_HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        file.rewind().ok()?;
        has_audio_header(&header).then_some(file)
    }

    fn read_recording(&self, file: File) -> Result<FileContents> {
        if !self.accepts_audio {
            return Err(InputError::UnexpectedRecording.into());
        }
        let recording = track_recording(file)?;
        let music = Ok(Music::Performance(recording.performance));
        let piece = Piece { number: 1, title: String::new(), music, remarks: recording.remarks };
        Ok(FileContents {
            tap_seconds: Some(recording.tap_seconds),
            ..FileContents::from_pieces(vec![piece])
        })
    }
}

/// Reads a Weimar Jazz Database solo from its `melody` table at `path`. Its other tables are beside
/// it, or in the database's own layout of sibling `melody` and `beats` directories.
fn read_weimar_solo(path: &Path, melody: &[u8]) -> Result<FileContents> {
    let find_table = |file_name: &str, sibling_directory: &str| {
        let in_sibling = path.with_file_name("..").join(sibling_directory).join(file_name);
        [path.with_file_name(file_name), in_sibling].into_iter().find(|path| path.is_file())
    };
    let id = get_stem(path);
    let file_name = format!("{id}_beattrack.csv");
    let Some(beats_path) = find_table(&file_name, "beats") else {
        return Err(InputError::MissingBeatTable { file_name }.into());
    };
    let catalogue_path = find_table("solos.csv", ".");
    let catalogue = catalogue_path.as_deref().map(read_file).transpose()?;
    let music = weimar::read_solo(weimar::SoloTables {
        id: &id,
        melody,
        beats: &read_file(&beats_path)?,
        catalogue: catalogue.as_deref(),
    })?;
    let piece = Piece {
        number: 1,
        title: music.chart().title.clone(),
        music: Ok(music),
        remarks: Vec::new(),
    };
    let companion_paths = std::iter::once(beats_path).chain(catalogue_path).collect();
    Ok(FileContents { companion_paths, ..FileContents::from_pieces(vec![piece]) })
}
