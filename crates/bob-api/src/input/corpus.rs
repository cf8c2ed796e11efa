//! The tunes in a list of inputs: reading, naming and selecting them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

use bob_formats::text::format_count;
use bob_formats::{Piece, read_pieces};
use bob_music::Seconds;
use bob_storage::path::get_stem;

use super::files::{Deferral, FileContents, MusicFile, find_music_files, read_deferred_files};
use super::input_warnings::InputWarnings;
use super::parts::describe_part_choice;
use super::source::Input;
use crate::context::TaskContext;
use crate::error::{Error, InputError, OptionError, Result, UsageError};
use crate::input_files::InputFiles;
use crate::output::export::Export;
use crate::parallel::map_in_parallel;
use crate::piece::Tune;
use crate::warning::WarningKind;

/// The number of tunes that an error message lists.
const MAX_LISTED_TUNES: usize = 6;

/// The parsed tunes of some inputs, with the errors of any files that could not be parsed.
pub(crate) struct Corpus<'a> {
    entries: Vec<CorpusEntry>,
    file_errors: Vec<Error>,
    /// The paths of the tables of notes that were skipped in directories.
    skipped_tables: Vec<String>,
    /// Every file that was opened as music, and the files behind any in-memory music.
    pub input_files: InputFiles,
    /// Whether a file with one tune gives the tune its stem as a name, instead of the title.
    uses_file_stems: bool,
    /// Whether a skipped file or tune makes the call's result partial.
    pub requires_all_tunes: bool,
    /// Whether a warning names the melody part of each tune that has several parts.
    pub reports_part_choice: bool,
    /// The names of the only tunes whose remarks are reported, or `None` for all tunes.
    pub used_names: Option<HashSet<String>>,
    /// The name of the inputs, for messages.
    pub input_name: String,
    context: &'a TaskContext,
}

/// One piece of a file, which may have failed to parse.
struct CorpusEntry {
    file_name: OsString,
    file_stem: String,
    file_location: String,
    location: String,
    /// The number of leading remarks of `piece` that every piece of the file has.
    file_remark_count: usize,
    is_alone_in_file: bool,
    piece: Piece,
    tap_seconds: Option<Vec<Seconds>>,
}

/// One unit of parallel reading.
#[derive(Clone, Copy)]
enum TuneSource<'a> {
    File(&'a MusicFile),
    Bytes { name: &'a str, bytes: &'a [u8] },
    Memory(&'a Tune),
}

impl TuneSource<'_> {
    fn read_contents(self) -> Result<FileContents> {
        match self {
            Self::File(file) => file.read_contents(),
            Self::Bytes { name, bytes } => {
                let pieces =
                    read_pieces(bytes).map_err(|error| Error::with_location(error, name))?;
                Ok(FileContents::from_pieces(pieces))
            }
            Self::Memory(tune) => {
                let music = Ok(tune.music.clone());
                let piece =
                    Piece { number: 1, title: tune.name.clone(), music, remarks: Vec::new() };
                let tap_seconds = tune.tap_seconds.clone();
                Ok(FileContents { tap_seconds, ..FileContents::from_pieces(vec![piece]) })
            }
        }
    }
}

/// Returns [`OptionError::NoInputs`] if `inputs` is empty.
pub(crate) fn check_has_inputs(inputs: &[Input]) -> Result<()> {
    if inputs.is_empty() { Err(OptionError::NoInputs.into()) } else { Ok(()) }
}

impl<'a> Corpus<'a> {
    /// Reads `inputs` in parallel. A recording is an error.
    pub(crate) fn read_notes(inputs: &[Input], context: &'a TaskContext) -> Result<Self> {
        Self::read_inputs(inputs, false, context)
    }

    /// Reads `inputs` in parallel, and tracks the notes of any recordings.
    pub(crate) fn read_takes(inputs: &[Input], context: &'a TaskContext) -> Result<Self> {
        Self::read_inputs(inputs, true, context)
    }

    fn read_inputs(
        inputs: &[Input],
        accepts_audio: bool,
        context: &'a TaskContext,
    ) -> Result<Self> {
        check_has_inputs(inputs)?;
        let members: Vec<_> = inputs.iter().flat_map(Input::flatten_groups).collect();
        let mut files_by_member = Vec::new();
        for member in &members {
            files_by_member.push(match member.as_path() {
                Some(path) => find_music_files(path, accepts_audio)?,
                None => Vec::new(),
            });
        }
        let mut input_files = InputFiles::default();
        let mut sources = Vec::new();
        let mut member_offsets = Vec::new();
        for (member, files) in members.into_iter().zip(&files_by_member) {
            member_offsets.push(sources.len());
            match member {
                Input::Path(_) => sources.extend(files.iter().map(TuneSource::File)),
                Input::Bytes { name, bytes } => sources.push(TuneSource::Bytes { name, bytes }),
                Input::Music(music) => {
                    input_files.add_files(music.input_files());
                    let tunes = music.pieces().iter().map(|piece| &piece.tune);
                    sources.extend(tunes.map(TuneSource::Memory));
                }
                _ => return Err(member.build_kind_error("music")),
            }
        }
        let mut contents = map_in_parallel(sources.clone(), |source| {
            context.check_cancelled()?;
            source.read_contents()
        });
        for (offset, files) in member_offsets.into_iter().zip(&files_by_member) {
            read_deferred_files(files, &mut contents[offset..][..files.len()]);
        }
        context.check_cancelled()?;

        let is_musescore_file = |found: &Result<FileContents>| {
            found.as_ref().is_ok_and(|found| found.deferral == Some(Deferral::MuseScore))
        };
        let mut corpus = Self {
            entries: Vec::new(),
            file_errors: Vec::new(),
            skipped_tables: Vec::new(),
            input_files,
            uses_file_stems: contents.iter().filter(|found| !is_musescore_file(found)).count() > 1,
            requires_all_tunes: true,
            reports_part_choice: false,
            used_names: None,
            input_name: match inputs {
                [input] => input.to_string(),
                _ => "the input".to_owned(),
            },
            context,
        };
        let mut opened_paths = Vec::new();
        for (source, contents) in sources.into_iter().zip(contents) {
            match source {
                TuneSource::File(file) => {
                    match &contents {
                        Ok(found) if found.pieces.is_empty() => {}
                        Ok(found) => {
                            opened_paths.push(file.path.clone());
                            opened_paths.extend_from_slice(&found.companion_paths);
                        }
                        Err(_) => opened_paths.push(file.path.clone()),
                    }
                    corpus.add_file(&file.path, &get_stem(&file.path), contents);
                }
                TuneSource::Bytes { name, .. } => corpus.add_file(name.as_ref(), name, contents),
                TuneSource::Memory(tune) => corpus.add_memory_tune(tune, contents?),
            }
        }
        corpus.input_files.add_files(&InputFiles::from_paths(opened_paths));
        Ok(corpus)
    }

    fn add_file(&mut self, path: &Path, file_stem: &str, contents: Result<FileContents>) {
        let FileContents { pieces, tap_seconds, deferral, .. } = match contents {
            Ok(contents) => contents,
            Err(error) => return self.file_errors.push(error),
        };
        let file_location = path.display().to_string();
        if deferral == Some(Deferral::NoteTable) {
            self.skipped_tables.push(file_location.clone());
        }
        let is_alone_in_file = pieces.len() == 1;
        let file_remark_count =
            if is_alone_in_file { 0 } else { Piece::count_common_remarks(&pieces) };
        self.entries.extend(pieces.into_iter().map(|piece| CorpusEntry {
            file_name: path.file_name().unwrap_or_default().to_owned(),
            file_stem: file_stem.to_owned(),
            file_location: file_location.clone(),
            file_remark_count,
            location: if is_alone_in_file {
                file_location.clone()
            } else {
                format!("{file_location}, tune {} {:?}", piece.number, piece.title)
            },
            is_alone_in_file,
            piece,
            tap_seconds: tap_seconds.clone(),
        }));
    }

    /// Adds `tune` as if all in-memory tunes were in one file, so they keep their names and order.
    fn add_memory_tune(&mut self, tune: &Tune, mut contents: FileContents) {
        self.entries.push(CorpusEntry {
            file_name: OsString::new(),
            file_stem: tune.name.clone(),
            file_location: String::new(),
            file_remark_count: 0,
            location: tune.location.clone(),
            is_alone_in_file: !self.uses_file_stems,
            piece: Piece { number: self.entries.len() + 1, ..contents.pieces.remove(0) },
            tap_seconds: contents.tap_seconds,
        });
    }

    /// Sorts the tunes by file name, and names a file's only tune by the file's stem even if there
    /// is no other file.
    pub(crate) fn sort_by_file_name(mut self) -> Self {
        self.entries.sort_by(|a, b| a.file_name.cmp(&b.file_name));
        Self { uses_file_stems: true, ..self }
    }

    pub(crate) fn tune_count(&self) -> usize {
        self.entries.len()
    }

    /// Returns whether some file has more than one tune.
    pub(crate) fn has_collections(&self) -> bool {
        self.entries.iter().any(|entry| !entry.is_alone_in_file)
    }

    /// Keeps the one tune that `query` identifies, or every tune if `query` is `None`.
    ///
    /// The first of these rules that matches anything applies: the exact title, the tune's number,
    /// the normalised title or file stem, and a substring of the normalised title.
    pub(crate) fn select_piece(mut self, query: Option<&str>) -> Result<Self> {
        let Some(query) = query.filter(|_| !self.entries.is_empty()) else { return Ok(self) };
        let number = query.parse::<usize>().ok();
        let normalised = normalise_title(query);
        let rules: [&dyn Fn(&CorpusEntry) -> bool; 4] = [
            &|entry| entry.piece.title == query,
            &|entry| Some(entry.piece.number) == number,
            &|entry| {
                !normalised.is_empty()
                    && (normalise_title(&entry.piece.title) == normalised
                        || entry.is_alone_in_file
                            && normalise_title(&entry.file_stem) == normalised)
            },
            &|entry| {
                !normalised.is_empty()
                    && number.is_none()
                    && normalise_title(&entry.piece.title).contains(&normalised)
            },
        ];
        let matching_rule = rules.into_iter().find(|rule| self.entries.iter().any(rule));
        if let Some(rule) = matching_rule {
            self.entries.retain(rule);
            if self.entries.len() == 1 {
                return Ok(self);
            }
        }
        let listing = self.format_listing();
        let input = self.input_name;
        let query = query.to_owned();
        Err(match matching_rule {
            Some(_) => InputError::AmbiguousPiece { input, query, listing }.into(),
            None => InputError::PieceNotFound { input, query, listing }.into(),
        })
    }

    /// Formats the number of tunes, and the number and title of the first few.
    pub(crate) fn format_listing(&self) -> String {
        let format_entry = |entry: &CorpusEntry| {
            let uses_stem =
                entry.piece.title.is_empty() || (entry.is_alone_in_file && self.uses_file_stems);
            let title = if uses_stem { &entry.file_stem } else { &entry.piece.title };
            format!("{} {title:?}", entry.piece.number)
        };
        let titles: Vec<_> = self.entries.iter().take(MAX_LISTED_TUNES).map(format_entry).collect();
        let ellipsis = if self.entries.len() > MAX_LISTED_TUNES { ", …" } else { "" };
        format!("{}: {}{ellipsis}", format_count(self.entries.len(), "tune"), titles.join(", "))
    }

    /// Fails if there are several tunes. Other files that failed to parse are then not needed.
    pub(crate) fn require_single_tune(self) -> Result<Self> {
        if self.entries.len() > 1 {
            let listing = self.format_listing();
            return Err(UsageError::PieceRequired { input: self.input_name, listing }.into());
        }
        Ok(Self { requires_all_tunes: false, ..self })
    }

    /// Returns the only tune, or an error if there is not exactly one.
    pub(crate) fn into_single_tune(self) -> Result<Tune> {
        Ok(self.require_single_tune()?.map_tunes(Ok)?.remove(0))
    }

    /// Returns the name of each tune. No two are the same.
    pub(crate) fn list_names(&self) -> Vec<String> {
        let mut name_counts = HashMap::new();
        let names = self.entries.iter().map(|entry| entry.choose_name(self.uses_file_stems));
        names.map(|name| make_name_unique(name, &mut name_counts)).collect()
    }

    /// Reports the warnings about the readable tunes, which have `names`, and the skipped tables.
    fn report_warnings(&self, names: &[String]) {
        let mut warnings = InputWarnings::new(self.context);
        for (entry, name) in self.entries.iter().zip(names) {
            let is_used = self.used_names.as_ref().is_none_or(|names| names.contains(name));
            let (Ok(music), true) = (&entry.piece.music, is_used) else { continue };
            let (file_remarks, tune_remarks) =
                entry.piece.remarks.split_at(entry.file_remark_count);
            warnings.report_file_remarks(&entry.file_location, file_remarks);
            let part_choice =
                self.reports_part_choice.then(|| describe_part_choice(music)).flatten();
            let kinds = tune_remarks.iter().cloned().map(WarningKind::Remark).chain(part_choice);
            warnings.report_group(&entry.location, kinds);
        }
        for path in &self.skipped_tables {
            warnings.report_group(path, std::iter::once(WarningKind::NoteTableSkipped));
        }
        warnings.report_omitted_count(&self.input_name);
    }

    /// Reports the tunes' remarks, and applies `function` to each tune in parallel. Failed files and
    /// tunes are reported as skipped. The result is never empty: if nothing succeeds, the last error
    /// is returned.
    pub(crate) fn map_tunes<T: Send>(
        self,
        function: impl Fn(Tune) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let names = self.list_names();
        self.report_warnings(&names);
        let Self { entries, file_errors, context, .. } = self;
        if entries.is_empty() && file_errors.is_empty() {
            return Err(Error::with_location(InputError::NoMusicFiles, self.input_name));
        }
        let named_entries = names.into_iter().zip(entries);
        let tune_results = map_in_parallel(named_entries.collect(), |(name, entry)| {
            context.check_cancelled()?;
            let CorpusEntry { location, piece, tap_seconds, .. } = entry;
            let music = piece.music.map_err(|error| Error::with_location(error, &location))?;
            function(Tune { name, location: location.clone(), music, tap_seconds })
                .map_err(|error| Error::with_location(error, location))
        });
        let results: Vec<_> = file_errors.into_iter().map(Err).chain(tune_results).collect();
        if self.requires_all_tunes || results.iter().all(Result::is_err) {
            return context.collect_successes(results);
        }
        context.check_cancelled()?;
        let report_error =
            |result: Result<T>| result.map_err(|error| context.report_unneeded(error));
        Ok(results.into_iter().flat_map(report_error).collect())
    }
}

impl CorpusEntry {
    fn choose_name(&self, uses_file_stems: bool) -> String {
        let is_untitled = self.piece.title.is_empty();
        if self.is_alone_in_file && (is_untitled || uses_file_stems) {
            self.file_stem.clone()
        } else if is_untitled {
            format!("{} {}", self.file_stem, self.piece.number)
        } else {
            self.piece.title.clone()
        }
    }
}

/// Appends a copy number to `name` until it is not among the keys of `name_counts`, and records it.
/// Case is ignored, because names become file names and some file systems ignore it.
fn make_name_unique(mut name: String, name_counts: &mut HashMap<String, usize>) -> String {
    loop {
        let count = name_counts.entry(name.to_lowercase()).or_insert(0);
        *count += 1;
        if *count == 1 {
            return name;
        }
        name = format!("{name} ({count})");
    }
}

/// Removes case, punctuation and the article, since iReal Pro writes "Man I Love, The".
fn normalise_title(title: &str) -> String {
    title
        .to_lowercase()
        .trim_start_matches("the ")
        .trim_end_matches(", the")
        .replace(|character: char| !character.is_alphanumeric(), "")
}
