//! Builds a report from the training solos in a player's file and the takes in a data directory.

use std::path::{Path, PathBuf};

use bob_engrave::Transposition;
use bob_jam::{PlayerModel, TrainingOptions, TrainingSolo};
use bob_music::{PlayedBeats, PlayedNote};
use bob_storage::path::get_stem;
use bob_storage::{DataDirectory, Storage, Take, TakeMetadata, load_player_if_present};
use rayon::prelude::*;

use crate::analysis::SoloAnalysis;
use crate::error::ReportError;
use crate::report::Report;

/// With no player file, modes are learned from the latest takes that hold about this many notes.
const FALLBACK_TRAINING_NOTE_COUNT: usize = 4000;
/// Two MIDI ticks, which covers the rounding of an onset in a saved take.
const ONSET_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.002);

/// The files to report on.
#[derive(Debug, Clone, Copy)]
pub struct ReportSources<'a> {
    /// The backend in which all the paths are valid.
    pub storage: &'a dyn Storage,
    /// The player's file, which need not exist.
    pub player_path: &'a Path,
    /// The directory to search for the player's takes.
    pub data_directory: Option<&'a DataDirectory>,
    /// A take to show in detail instead of the latest ones. It may be in any directory.
    pub selected_take: Option<&'a Path>,
}

impl Report {
    /// Reports on the training solos of `player`, with no takes.
    pub fn from_player(title: String, player: PlayerModel) -> Self {
        let solos = analyse_training_solos(&player, &[]);
        Self::new(title, Some(player), solos)
    }

    /// Reads and analyses `sources`. `seed` is used only to learn modes when the player's file does
    /// not exist.
    ///
    /// It fails if the player's file or the selected take is invalid. Any other invalid take is
    /// listed in [`Self::skipped_takes`].
    pub fn load(sources: ReportSources, seed: u64) -> Result<Self, ReportError> {
        let ReportSources { storage, data_directory, .. } = sources;
        let stored_player = load_player_if_present(storage, sources.player_path)?;
        let player_path = storage.canonicalize(sources.player_path);
        let selected_path = sources.selected_take.map(|path| storage.canonicalize(path));
        let cache_directory = data_directory.map(DataDirectory::cache_directory);
        let load_take =
            |path: &PathBuf| SoloAnalysis::load_take(storage, path, cache_directory.as_deref());

        let mut takes = Vec::new();
        let mut paths =
            data_directory.map_or_default(|directory| find_player_takes(directory, &player_path));
        if let Some(selected_path) = &selected_path {
            takes.push(load_take(selected_path)?);
            paths.retain(|path| storage.canonicalize(path) != *selected_path);
        }
        let mut skipped_takes = Vec::new();
        for result in paths.par_iter().map(load_take).collect::<Vec<_>>() {
            match result {
                Ok(take) => takes.push(take),
                Err(error) => skipped_takes.push(error),
            }
        }
        takes.sort_by_key(|solo| solo.take.as_ref().map(|take| take.start_time));

        let mut solos =
            stored_player.as_ref().map_or_default(|player| analyse_training_solos(player, &takes));
        let player = stored_player.or_else(|| train_from_latest_takes(&takes, seed));
        solos.append(&mut takes);

        let is_default_player = data_directory.is_some_and(|directory| {
            storage.canonicalize(&directory.default_player_path()) == player_path
        });
        let title = if is_default_player {
            "Your playing".to_owned()
        } else {
            get_stem(sources.player_path)
        };
        let selected_index = solos.iter().position(|solo| {
            solo.take.as_ref().is_some_and(|take| Some(&take.path) == selected_path.as_ref())
        });
        Ok(Self { selected_index, skipped_takes, ..Self::new(title, player, solos) })
    }

    fn new(title: String, player: Option<PlayerModel>, mut solos: Vec<SoloAnalysis>) -> Self {
        if let Some(player) = &player {
            solos.par_iter_mut().for_each(|solo| solo.classify_bars(player.playing_modes()));
        }
        Self {
            title,
            player,
            solos,
            selected_index: None,
            skipped_takes: Vec::new(),
            transposition: Transposition::default(),
        }
    }
}

/// Analyses the training solos of `player`, except those that are the warm-up of one of `takes`.
fn analyse_training_solos(player: &PlayerModel, takes: &[SoloAnalysis]) -> Vec<SoloAnalysis> {
    player
        .training_solos()
        .par_iter()
        .filter(|solo| !solo.chart.bars.is_empty())
        .filter(|solo| !takes.iter().any(|take| is_warm_up_of(solo, &take.solo)))
        .map(SoloAnalysis::from_training_solo)
        .collect()
}

/// Lists the takes that belong to the player whose canonical path is `player_path`.
///
/// A take belongs to the default player unless its metadata names another. So does a take that names
/// a `player.bob` in a directory that no longer exists, because the data directory was then moved.
fn find_player_takes(directory: &DataDirectory, player_path: &Path) -> Vec<PathBuf> {
    let storage = directory.storage();
    let default_path = directory.default_player_path();
    let is_moved_default = |path: &Path| {
        path.file_name() == default_path.file_name()
            && !path.parent().is_some_and(|parent| storage.exists(parent))
    };
    let mut take_paths = Take::list_paths(storage, &directory.takes_directory());
    take_paths.retain(|take_path| {
        let metadata = TakeMetadata::load(storage, take_path).unwrap_or(None);
        let owner_path = match metadata.as_ref().map(|metadata| Path::new(&metadata.player_path)) {
            Some(path) if !is_moved_default(path) => path,
            _ => &default_path,
        };
        storage.canonicalize(owner_path) == player_path
    });
    take_paths
}

/// Returns whether `take` contains the played notes of `solo`. An eighth of them may be missing,
/// because the note tracker can revise notes after the warm-up is learned.
fn is_warm_up_of(solo: &TrainingSolo, take: &TrainingSolo) -> bool {
    let is_missing = |note: &&PlayedNote| {
        let onset = note.onset.max(PlayedBeats::ZERO);
        let first_index =
            take.played_notes.partition_point(|other| other.onset < onset - ONSET_TOLERANCE_BEATS);
        !take.played_notes[first_index..]
            .iter()
            .take_while(|other| other.onset < onset + ONSET_TOLERANCE_BEATS)
            .any(|other| other.pitch == note.pitch)
    };
    let max_missing_count = solo.played_notes.len() / 8;
    !solo.played_notes.is_empty()
        && solo.played_notes.iter().filter(is_missing).nth(max_missing_count).is_none()
}

/// Returns `None` if `takes` have too few bars to learn from.
fn train_from_latest_takes(takes: &[SoloAnalysis], seed: u64) -> Option<PlayerModel> {
    let mut solos = Vec::new();
    let mut note_count = 0;
    for take in takes.iter().rev() {
        solos.push(take.solo.clone());
        note_count += take.solo.written_notes.len();
        if note_count >= FALLBACK_TRAINING_NOTE_COUNT {
            break;
        }
    }
    PlayerModel::train_from_solos(solos, TrainingOptions::default(), seed).ok()
}
