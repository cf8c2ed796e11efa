//! Slow work and storage access, as values that a driver runs on a thread of its choice.

use std::sync::Arc;

use bob_storage::DataDirectory;

use crate::client::ConnectionId;
use crate::config::SessionConfig;
use crate::connection::{ConnectionTask, ConnectionTaskOutcome};
use crate::error::{Diagnostic, SessionError, catch_panic};
use crate::live::PersistenceTask;
use crate::request::{Request, RequestHandler, RequestId, Response};
use crate::scheduler::{Access, Resource};
use crate::tunes::TuneLibrary;

/// A unit of work that may block. It owns everything that it needs apart from storage.
#[must_use = "the session waits for the result of every job"]
pub struct Job {
    task: Box<Task>,
    config: Arc<SessionConfig>,
    tunes: Arc<TuneLibrary>,
}

/// What a [`Job`] does, for a driver that prioritises or logs its jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobKind {
    /// Reads the tunes in the data directory.
    LoadUserTunes,
    /// Computes the response to a request.
    Request,
    /// Loads and prepares a jam, a playback or the calibration clicks.
    Prepare,
    /// Writes or closes the file of a take.
    SaveTake,
    /// Trains the player model on a warm-up.
    TrainPlayer,
    /// Writes the player model that was trained on a warm-up.
    SavePlayer,
}

/// The opaque result of a [`Job`], for [`Input::JobFinished`](crate::Input::JobFinished).
#[must_use = "the session waits for the result of every job"]
pub struct JobResult {
    pub(crate) access: Access,
    pub(crate) outcome: TaskOutcome,
}

/// A job that is waiting to be issued.
pub(crate) enum Task {
    LoadUserTunes,
    Request { id: RequestId, request: Request, seed: u64 },
    Connection { id: ConnectionId, task: ConnectionTask },
}

/// The result of a [`Task`].
pub(crate) enum TaskOutcome {
    UserTunesLoaded {
        tunes: Arc<TuneLibrary>,
        diagnostics: Vec<Diagnostic>,
    },
    Response {
        id: RequestId,
        result: Result<Response, SessionError>,
        /// The new library, if the request changed it.
        modified_tunes: Option<Arc<TuneLibrary>>,
    },
    Connection {
        id: ConnectionId,
        outcome: ConnectionTaskOutcome,
    },
}

impl Task {
    pub fn access(&self) -> Access {
        match self {
            Self::LoadUserTunes => Access::Write(Resource::Tunes),
            Self::Request { request, .. } => request.access(),
            Self::Connection { task, .. } => task.access(),
        }
    }
}

impl Job {
    pub(crate) fn new(task: Task, config: Arc<SessionConfig>, tunes: Arc<TuneLibrary>) -> Self {
        Self { task: Box::new(task), config, tunes }
    }

    /// Returns what the job does.
    pub fn kind(&self) -> JobKind {
        match &*self.task {
            Task::LoadUserTunes => JobKind::LoadUserTunes,
            Task::Request { .. } => JobKind::Request,
            Task::Connection { task: ConnectionTask::Persist(task), .. } => match task {
                PersistenceTask::WriteTake { .. } | PersistenceTask::CloseTake(_) => {
                    JobKind::SaveTake
                }
                PersistenceTask::TrainPlayer { .. } => JobKind::TrainPlayer,
                PersistenceTask::SavePlayer(_) => JobKind::SavePlayer,
            },
            Task::Connection { .. } => JobKind::Prepare,
        }
    }

    /// Runs the job against `directory`, blocking until it has finished.
    ///
    /// A failure is part of the result. So is a panic, which would otherwise leave the session
    /// waiting forever.
    pub fn run(self, directory: &DataDirectory) -> JobResult {
        let Self { task, config, mut tunes } = self;
        let access = task.access();
        let outcome = match *task {
            Task::LoadUserTunes => {
                let diagnostics = Arc::make_mut(&mut tunes).load_user_tunes(directory);
                TaskOutcome::UserTunesLoaded { tunes, diagnostics }
            }
            Task::Request { id, request, seed } => {
                let mut handler = RequestHandler { config: &config, directory, tunes, seed };
                let result = catch_panic(|| handler.handle_request(request));
                let is_modified = access == Access::Write(Resource::Tunes) && result.is_ok();
                let modified_tunes = is_modified.then_some(handler.tunes);
                TaskOutcome::Response { id, result, modified_tunes }
            }
            Task::Connection { id, task } => {
                TaskOutcome::Connection { id, outcome: task.run(&config, &tunes, directory) }
            }
        };
        JobResult { access, outcome }
    }
}
