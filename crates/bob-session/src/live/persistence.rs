//! Sequences the background work of a recorded jam: saving its take and training on its warm-up.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use bob_jam::{PlayerModel, TrainingSolo};
use bob_music::Performance;
use bob_storage::{DataDirectory, save_player};

use super::take_file::TakeFile;
use crate::error::{Result, catch_panic};
use crate::midi::SaveOutcome;
use crate::player::train_player;
use crate::scheduler::{Access, Resource};

/// One step of a jam's background work.
pub(crate) enum PersistenceTask {
    WriteTake {
        file: Box<TakeFile>,
        take: Box<Performance>,
    },
    CloseTake(Box<TakeFile>),
    TrainPlayer {
        solo: Box<TrainingSolo>,
        seed: u64,
    },
    /// Separate from training, so that the jam gets the model even if storage is slow or full.
    SavePlayer(Arc<PlayerModel>),
}

/// The result of a [`PersistenceTask`].
pub(crate) enum PersistenceOutcome {
    TakeWritten { file: Box<TakeFile>, result: Result<()> },
    TakeClosed(SaveOutcome),
    PlayerTrained(Result<Arc<PlayerModel>>),
    PlayerSaved(Result<()>),
}

impl PersistenceTask {
    pub fn access(&self) -> Access {
        match self {
            Self::WriteTake { .. } | Self::CloseTake(_) => Access::None,
            Self::TrainPlayer { .. } => Access::Write(Resource::PlayerFile),
            Self::SavePlayer(_) => Access::ContinueWrite(Resource::PlayerFile),
        }
    }

    pub fn run(self, player_path: &Path, directory: &DataDirectory) -> PersistenceOutcome {
        match self {
            Self::WriteTake { mut file, take } => {
                let result = catch_panic(|| file.write_take(directory, &take));
                PersistenceOutcome::TakeWritten { file, result }
            }
            Self::CloseTake(file) => PersistenceOutcome::TakeClosed(file.close_file(directory)),
            Self::TrainPlayer { solo, seed } => {
                let result = catch_panic(|| train_player(directory, player_path, *solo, seed));
                PersistenceOutcome::PlayerTrained(result.map(Arc::new))
            }
            Self::SavePlayer(model) => {
                let result =
                    catch_panic(|| Ok(save_player(directory.storage(), player_path, &model)?));
                PersistenceOutcome::PlayerSaved(result)
            }
        }
    }
}

/// The state of a jam's background work.
pub(crate) struct Persistence {
    seed: u64,
    /// `None` while a task owns the file, which ensures that writes never overlap.
    take_file: Option<Box<TakeFile>>,
    /// The newest snapshot of the take that has not been passed to a task.
    pending_take: Option<Box<Performance>>,
    pending_player_tasks: VecDeque<PersistenceTask>,
    /// The number of warm-ups whose training or saving has not finished.
    unfinished_training_count: usize,
    is_closing: bool,
    /// Set when the take's file has been closed.
    save_outcome: Option<SaveOutcome>,
}

impl Persistence {
    pub(super) fn new(take_file: TakeFile, seed: u64) -> Self {
        Self {
            seed,
            take_file: Some(Box::new(take_file)),
            pending_take: None,
            pending_player_tasks: VecDeque::new(),
            unfinished_training_count: 0,
            is_closing: false,
            save_outcome: None,
        }
    }

    /// Queues `take` for writing, replacing any snapshot that is still waiting.
    pub fn request_save(&mut self, take: Performance) {
        self.pending_take = Some(Box::new(take));
    }

    /// Queues `solo` to be added to the player file.
    pub fn request_training(&mut self, solo: Box<TrainingSolo>) {
        self.unfinished_training_count += 1;
        self.pending_player_tasks.push_back(PersistenceTask::TrainPlayer { solo, seed: self.seed });
    }

    /// Closes the take's file after the last snapshot has been written.
    pub fn request_close(&mut self) {
        self.is_closing = true;
    }

    /// Returns the next task to run, or `None` if no task is due.
    pub fn poll_task(&mut self) -> Option<PersistenceTask> {
        if let Some(task) = self.pending_player_tasks.pop_front() {
            return Some(task);
        }
        if self.pending_take.is_none() && !self.is_closing {
            return None;
        }
        let file = self.take_file.take()?;
        Some(match self.pending_take.take() {
            Some(take) => PersistenceTask::WriteTake { file, take },
            None => PersistenceTask::CloseTake(file),
        })
    }

    /// Records the result of a task. Returns the new player model if the task trained one, or the
    /// error to report if it failed.
    pub fn handle_outcome(
        &mut self,
        outcome: PersistenceOutcome,
    ) -> Result<Option<Arc<PlayerModel>>> {
        match outcome {
            PersistenceOutcome::TakeWritten { file, result } => {
                self.take_file = Some(file);
                result?;
            }
            PersistenceOutcome::TakeClosed(outcome) => self.save_outcome = Some(outcome),
            PersistenceOutcome::PlayerTrained(Ok(model)) => {
                self.pending_player_tasks.push_back(PersistenceTask::SavePlayer(model.clone()));
                return Ok(Some(model));
            }
            PersistenceOutcome::PlayerTrained(Err(error)) => {
                self.unfinished_training_count -= 1;
                return Err(error);
            }
            PersistenceOutcome::PlayerSaved(result) => {
                self.unfinished_training_count -= 1;
                result?;
            }
        }
        Ok(None)
    }

    /// Returns the result of saving the take once the file is closed and all training has
    /// finished, and `None` until then.
    pub fn poll_save_outcome(&mut self) -> Option<SaveOutcome> {
        self.save_outcome.take_if(|_| self.unfinished_training_count == 0)
    }
}
