//! Retrains the stored player model with a new solo.

use std::path::Path;

use bob_jam::{PlayerModel, TrainingOptions, TrainingSolo};
use bob_storage::{DataDirectory, load_player_if_present};

use crate::error::Result;

/// Trains a model on the solos in the file at `player_path`, if it exists, and on the bars of
/// `solo` that the file does not already contain. The caller saves the result.
pub(crate) fn train_player(
    directory: &DataDirectory,
    player_path: &Path,
    mut solo: TrainingSolo,
    seed: u64,
) -> Result<PlayerModel> {
    let (mut solos, options) = match load_player_if_present(directory.storage(), player_path)? {
        Some(model) => (model.training_solos().to_vec(), model.training_options()),
        None => (Vec::new(), TrainingOptions::default()),
    };
    for stored_solo in &solos {
        solo.exclude_shared_bars(stored_solo);
    }
    if solo.iter_informative_bars().next().is_some() {
        solos.push(solo);
    }
    Ok(PlayerModel::train_from_solos(solos, options, seed)?)
}
