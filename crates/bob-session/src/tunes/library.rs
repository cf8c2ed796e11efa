//! The list of tunes, and the files in the data directory that back the musician's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bob_formats::Strictness;
use bob_jam::Form;
use bob_storage::DataDirectory;
use bob_storage::path::{get_extension, get_file_name, get_stem, sanitize_file_name};

use super::built_in::BuiltInTunes;
use super::tune::{ParsedTunes, Tune, UNTITLED, parse_tunes};
use crate::error::{Diagnostic, Result, SessionError, catch_panic};
use crate::protocol::{ImportedTunes, ItemKind, TuneSummary};

/// The id of the initial tune, if it is not a built-in one.
const CONFIGURED_TUNE_ID: &str = "given";

/// The tunes in the order in which they are listed. A clone shares the tunes themselves.
#[derive(Clone)]
pub(crate) struct TuneLibrary {
    tunes: Vec<Arc<Tune>>,
    initial_tune_id: &'static str,
}

impl TuneLibrary {
    /// Creates a library of the `built_in` tunes, preceded by `initial_tune` unless it is one of them.
    pub fn new(built_in: &BuiltInTunes, initial_tune: &Form) -> Self {
        let mut tunes: Vec<_> =
            built_in.iter_charts().map(|(id, form)| Arc::new(Tune::from_form(id, form))).collect();
        let initial_tune_id = match built_in.iter_charts().find(|(_, form)| *form == initial_tune) {
            Some((id, _)) => id,
            None => {
                tunes.insert(0, Arc::new(Tune::from_form(CONFIGURED_TUNE_ID, initial_tune)));
                CONFIGURED_TUNE_ID
            }
        };
        Self { tunes, initial_tune_id }
    }

    pub fn initial_tune_id(&self) -> &str {
        self.initial_tune_id
    }

    pub fn list_tunes(&self) -> Vec<TuneSummary> {
        self.tunes.iter().map(|tune| tune.to_summary()).collect()
    }

    pub fn find_tune(&self, id: &str) -> Result<&Tune> {
        let tune = self.tunes.iter().find(|tune| tune.id == id);
        tune.map(Arc::as_ref).ok_or_else(|| SessionError::not_found(ItemKind::Tune, id))
    }

    /// Adds the tunes in every file of the tunes directory that is not hidden. Returns a diagnostic
    /// for each file that was skipped. Errors that an earlier release accepted are tolerated.
    pub fn load_user_tunes(&mut self, directory: &DataDirectory) -> Vec<Diagnostic> {
        let storage = directory.storage();
        let mut diagnostics = Vec::new();
        for path in storage.list_files(&directory.tunes_directory()) {
            if get_file_name(&path).starts_with('.') {
                continue;
            }
            match catch_panic(|| parse_tunes(&path, &storage.read(&path)?, Strictness::Tolerant)) {
                Ok(parsed) => self.tunes.extend(parsed.tunes.into_iter().map(Arc::new)),
                Err(error) => diagnostics.push(Diagnostic::TuneFileSkipped { path, error }),
            }
        }
        diagnostics
    }

    /// Stores a copy of an uploaded file, unless an identical file is already stored.
    pub fn import_file(
        &mut self,
        directory: &DataDirectory,
        file_name: &str,
        bytes: &[u8],
    ) -> Result<ImportedTunes> {
        let file_name = PathBuf::from(sanitize_file_name(file_name));
        // Validate the content before reserving a name for it.
        parse_tunes(&file_name, bytes, Strictness::Strict)?;
        if let Some(path) = self.find_identical_file(directory, bytes) {
            // The list is unchanged, so it keeps the tunes whose errors were tolerated.
            return Ok(summarise_import(&parse_tunes(&path, bytes, Strictness::Strict)?));
        }
        let extension = get_extension(&file_name);
        let extension = if extension.is_empty() { "txt" } else { &extension };
        let stem = get_stem(&file_name);
        let path =
            directory.storage().reserve_path(&directory.tunes_directory(), &stem, extension)?;
        self.write_file(directory, &path, bytes)
    }

    /// Stores a typed chart or link. It overwrites the tune `edited_tune_id` if that is a stored
    /// text chart with the same title.
    pub fn save_chart(
        &mut self,
        directory: &DataDirectory,
        text: &str,
        edited_tune_id: Option<&str>,
    ) -> Result<ImportedTunes> {
        let edited_tune = edited_tune_id
            .and_then(|id| self.find_tune(id).ok())
            .filter(|tune| tune.source_text.is_some());
        let edited_path = edited_tune.and_then(|tune| tune.path.clone());
        let bytes = text.as_bytes();
        let path = edited_path.as_deref().unwrap_or(Path::new(UNTITLED));
        let tunes = parse_tunes(path, bytes, Strictness::Strict)?.tunes;
        let title = match &tunes[..] {
            [tune] => &tune.form.chart().title,
            _ => "Playlist",
        };
        let is_same_title = edited_tune.is_some_and(|tune| tune.form.chart().title == title);
        match edited_path {
            Some(path) if is_same_title => self.write_file(directory, &path, bytes),
            _ => self.import_file(directory, &format!("{}.txt", sanitize_file_name(title)), bytes),
        }
    }

    /// Deletes the stored file that holds the tune `id`, and so every tune in that file.
    pub fn remove_tune(&mut self, directory: &DataDirectory, id: &str) -> Result<()> {
        let Some(path) = self.find_tune(id)?.path.clone() else {
            return Err(SessionError::TuneNotRemovable { id: id.to_owned() });
        };
        directory.storage().remove(&path)?;
        self.remove_tunes_of_file(&path);
        Ok(())
    }

    /// Returns the path of a stored tune file whose content is `bytes`, if there is one.
    fn find_identical_file(&self, directory: &DataDirectory, bytes: &[u8]) -> Option<PathBuf> {
        let mut paths: Vec<_> = self.tunes.iter().filter_map(|tune| tune.path.as_ref()).collect();
        paths.dedup();
        let is_identical =
            |path: &&PathBuf| directory.storage().read(path).is_ok_and(|stored| stored == bytes);
        paths.into_iter().find(is_identical).cloned()
    }

    /// Writes `bytes` to `path`, and replaces that file's tunes in the list.
    fn write_file(
        &mut self,
        directory: &DataDirectory,
        path: &Path,
        bytes: &[u8],
    ) -> Result<ImportedTunes> {
        let parsed = parse_tunes(path, bytes, Strictness::Strict)?;
        directory.storage().write(path, bytes)?;
        let imported = summarise_import(&parsed);
        self.remove_tunes_of_file(path);
        self.tunes.extend(parsed.tunes.into_iter().map(Arc::new));
        Ok(imported)
    }

    fn remove_tunes_of_file(&mut self, path: &Path) {
        self.tunes.retain(|tune| tune.path.as_deref() != Some(path));
    }
}

/// Returns the ids of the `parsed` tunes, with a warning for each error and each remark.
fn summarise_import(parsed: &ParsedTunes) -> ImportedTunes {
    let errors = parsed.errors.iter().map(|error| format!("left out {error}"));
    ImportedTunes {
        tune_ids: parsed.tunes.iter().map(|tune| tune.id.clone()).collect(),
        warnings: errors.chain(parsed.remarks.iter().cloned()).collect(),
    }
}
