//! The sources of music that a study can be built from.

use std::path::{Path, PathBuf};

use bob_jam::{Form, PlayerModel, TrainingOptions, TrainingSolo};
use bob_modes::ModeCountRule;
use bob_music::{Chart, Note, TempoMap};
use bob_storage::path::{get_file_name, get_stem, sanitize_file_name};
use bob_storage::{DataDirectory, Take, decode_player, load_player};

use crate::config::SessionConfig;
use crate::error::{Result, SessionError};
use crate::protocol::{ItemKind, StudyPlayer};
use crate::takes::{LoadedPassage, transcribe_solo_parts};
use crate::tunes::ExampleSolo;

/// The number of modes in each view. The examples are too short to select it from the data.
const EXAMPLE_MODE_COUNTS: [usize; 3] = [3, 3, 2];
/// Only this many of the most recent takes are used.
const MAX_TAKE_COUNT: usize = 20;

/// A named source of music.
pub(super) struct Material<'a> {
    id: String,
    pub title: String,
    source: MaterialSource<'a>,
}

enum MaterialSource<'a> {
    PlayerFile(PathBuf),
    Takes,
    Examples(&'a [ExampleSolo]),
}

impl Material<'_> {
    pub fn is_model_written(&self) -> bool {
        matches!(self.source, MaterialSource::Examples(_))
    }

    /// Loads the material's player model, or trains one with `seed`.
    pub fn load_model(
        &self,
        config: &SessionConfig,
        directory: &DataDirectory,
        seed: u64,
    ) -> Result<PlayerModel> {
        match &self.source {
            MaterialSource::PlayerFile(path) => Ok(load_player(directory.storage(), path)?),
            MaterialSource::Takes => {
                let paths = Take::list_paths(directory.storage(), &directory.takes_directory());
                let solos = paths
                    .iter()
                    .rev()
                    .filter_map(|path| load_traded_solo(directory, path).ok())
                    .take(MAX_TAKE_COUNT)
                    .collect();
                PlayerModel::train_from_solos(solos, TrainingOptions::default(), seed)
                    .map_err(|_| SessionError::InsufficientTakes)
            }
            MaterialSource::Examples(examples) => {
                let blues = config.built_in_tunes.blues();
                let solos =
                    examples.iter().map(|example| convert_example(example, blues)).collect();
                let options = TrainingOptions {
                    mode_count: ModeCountRule::Fixed(EXAMPLE_MODE_COUNTS),
                    ..TrainingOptions::default()
                };
                Ok(PlayerModel::train_from_solos(solos, options, seed)?)
            }
        }
    }
}

pub(crate) fn list_study_players(
    config: &SessionConfig,
    directory: &DataDirectory,
) -> Vec<StudyPlayer> {
    let materials = list_materials(config, directory).into_iter();
    materials.map(|Material { id, title, .. }| StudyPlayer { id, title }).collect()
}

pub(super) fn find_material<'a>(
    config: &'a SessionConfig,
    directory: &DataDirectory,
    id: &str,
) -> Result<Material<'a>> {
    let material = list_materials(config, directory).into_iter().find(|material| material.id == id);
    material.ok_or_else(|| SessionError::not_found(ItemKind::Player, id))
}

/// Stores a copy of an uploaded player file, unless an identical one is stored, and returns its id.
pub(crate) fn import_player(
    directory: &DataDirectory,
    file_name: &str,
    bytes: &[u8],
) -> Result<String> {
    let storage = directory.storage();
    let is_identical = |path: &PathBuf| storage.read(path).is_ok_and(|stored| stored == bytes);
    if let Some(path) = list_imported_players(directory).into_iter().find(is_identical) {
        return Ok(format_imported_id(&path));
    }
    if let Err(error) = decode_player(bytes) {
        return Err(SessionError::InvalidPlayerFile { file_name: file_name.to_owned(), error });
    }
    let stem = get_stem(Path::new(&sanitize_file_name(file_name)));
    let path = storage.reserve_path(&directory.players_directory(), &stem, "bob")?;
    if let Err(error) = storage.write(&path, bytes) {
        storage.remove(&path)?;
        return Err(error.into());
    }
    Ok(format_imported_id(&path))
}

/// Lists the imported players, the session's player, the takes and the examples, in that order.
fn list_materials<'a>(config: &'a SessionConfig, directory: &DataDirectory) -> Vec<Material<'a>> {
    let storage = directory.storage();
    let mut materials = Vec::new();
    let mut add_material = |id: &str, title: &str, source| {
        materials.push(Material { id: id.to_owned(), title: title.to_owned(), source });
    };
    for path in list_imported_players(directory) {
        let source = MaterialSource::PlayerFile(path.clone());
        add_material(&format_imported_id(&path), &get_file_name(&path), source);
    }
    if storage.exists(&config.player_path) {
        let title = format!("{} (this jam’s player)", get_file_name(&config.player_path));
        add_material("player", &title, MaterialSource::PlayerFile(config.player_path.clone()));
    }
    if !Take::list_paths(storage, &directory.takes_directory()).is_empty() {
        add_material("takes", "Your takes", MaterialSource::Takes);
    }
    let examples = config.built_in_tunes.examples();
    add_material(
        "examples",
        "All the examples (model-written)",
        MaterialSource::Examples(examples),
    );
    for example in examples {
        let title = &example.title;
        let source = MaterialSource::Examples(std::slice::from_ref(example));
        add_material(&format!("examples/{title}"), &format!("{title} (model-written)"), source);
    }
    materials
}

fn list_imported_players(directory: &DataDirectory) -> Vec<PathBuf> {
    directory.storage().list_files_with_extension(&directory.players_directory(), "bob")
}

fn format_imported_id(path: &Path) -> String {
    format!("players/{}", get_stem(path))
}

/// Converts `example` to a training solo of whole choruses of `blues`, including any final rests.
fn convert_example(example: &ExampleSolo, blues: &Form) -> TrainingSolo {
    let tempo_map = TempoMap::from_tempo(example.tempo_bpm);
    let mut solo = TrainingSolo::new(example.solo.clone(), blues, tempo_map.clone());
    let bar_count = solo.selected_bars.len().next_multiple_of(blues.chorus_bar_count());
    let title = example.title.clone();
    solo.chart = Chart { title, tempo_map, ..blues.extract_first_bars(bar_count) };
    solo.selected_bars = (0..bar_count).collect();
    solo
}

/// Loads the musician's bars of the take at `path`. The written line also has BoB's turns, which
/// are the calls that the musician answered.
fn load_traded_solo(directory: &DataDirectory, path: &Path) -> Result<TrainingSolo> {
    let take = Take::load(directory.storage(), path)?;
    let passage = LoadedPassage { bars: 0..take.performance.chart.bars.len(), take };
    let mut solo = passage.extract_training_solo()?;
    let [_, bob_part] = transcribe_solo_parts(&passage.take.performance);
    let TrainingSolo { chart, written_notes, selected_bars, .. } = &mut solo;
    let is_in_player_bar = |note: &Note| selected_bars.contains(&chart.find_bar_index(note.onset));
    written_notes.retain(is_in_player_bar);
    written_notes.extend(bob_part.notes.iter().filter(|note| !is_in_player_bar(note)));
    Note::make_monophonic(written_notes);
    chart.title = get_stem(path);
    Ok(solo)
}
