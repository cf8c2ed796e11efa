//! The state machine's entry point, which routes inputs to connections and schedules jobs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use jiff::civil::DateTime;

use crate::client::{ClientInput, ClientOutput, ConnectionId};
use crate::config::SessionConfig;
use crate::connection::{Connection, Effect};
use crate::error::{Diagnostic, SessionError};
use crate::job::{Job, JobResult, Task, TaskOutcome};
use crate::live::JamContext;
use crate::request::{Request, RequestId, Response};
use crate::scheduler::Scheduler;
use crate::tunes::TuneLibrary;

/// An event that a driver passes to a [`Session`].
pub enum Input {
    /// Adds the tunes in the data directory to the built-in ones. A driver that serves the page
    /// sends it once, first.
    LoadUserTunes,
    /// Opens a connection.
    Connect {
        /// The identifier of the new connection.
        connection: ConnectionId,
        /// The seed of the connection's jam, unless [`SessionConfig::seed`] overrides it.
        seed: u64,
        /// The local wall-clock time, from which the name of the jam's take is derived.
        local_time: DateTime,
    },
    /// An event from the client of a connection.
    Client {
        /// The connection. If it is closed or unknown, the event is ignored.
        connection: ConnectionId,
        /// The event.
        input: ClientInput,
    },
    /// A request, which results in one [`Output::Response`].
    Request {
        /// The identifier that the response will carry.
        id: RequestId,
        /// The request.
        request: Request,
        /// The seed for any training, unless [`SessionConfig::seed`] overrides it.
        seed: u64,
    },
    /// The result of an [`Output::Job`]. Results may arrive in any order.
    JobFinished(JobResult),
    /// Disconnects every client, including any that connects later. The driver then runs jobs until
    /// [`Session::is_idle`].
    Shutdown,
}

/// An event that a [`Session`] passes to its driver.
pub enum Output {
    /// An event for the client of a connection.
    Client {
        /// The connection.
        connection: ConnectionId,
        /// The event.
        output: ClientOutput,
    },
    /// The result of an [`Input::Request`].
    Response {
        /// The identifier of the request.
        id: RequestId,
        /// The response, or the reason that the request failed.
        result: Result<Response, SessionError>,
    },
    /// Work that the driver must run, and report with [`Input::JobFinished`].
    Job(Job),
    /// A failure that the driver should log.
    Diagnostic(Diagnostic),
}

/// The state of the practice room. See the [crate documentation](crate) for the run loop.
pub struct Session {
    config: Arc<SessionConfig>,
    /// The current tunes. Each job gets a snapshot, and one that changes them returns a new library.
    tunes: Arc<TuneLibrary>,
    connections: BTreeMap<ConnectionId, Connection>,
    scheduler: Scheduler<Task>,
    outputs: VecDeque<Output>,
    is_shut_down: bool,
}

impl Session {
    /// Creates a session that has no connections.
    pub fn new(config: SessionConfig) -> Self {
        Self {
            tunes: Arc::new(TuneLibrary::new(&config.built_in_tunes, config.initial_tune())),
            config: Arc::new(config),
            connections: BTreeMap::new(),
            scheduler: Scheduler::new(),
            outputs: VecDeque::new(),
            is_shut_down: false,
        }
    }

    /// Applies `input`, and queues the outputs that result from it. It never blocks.
    pub fn handle_input(&mut self, input: Input) {
        match input {
            Input::LoadUserTunes => self.submit_task(Task::LoadUserTunes),
            Input::Connect { connection, seed, local_time } => {
                let seed = self.config.seed.unwrap_or(seed);
                let context = JamContext { seed, start_time: local_time };
                self.connections.insert(connection, Connection::new(context));
                if self.is_shut_down {
                    self.handle_client_input(connection, ClientInput::Disconnect);
                }
            }
            Input::Client { connection, input } => self.handle_client_input(connection, input),
            Input::Request { id, request, seed } => {
                let seed = self.config.seed.unwrap_or(seed);
                self.submit_task(Task::Request { id, request, seed });
            }
            Input::JobFinished(result) => {
                // The lock is released last, so that a continuation is queued before any rival.
                self.handle_task_outcome(result.outcome);
                self.scheduler.finish_task(result.access);
            }
            Input::Shutdown => {
                self.is_shut_down = true;
                let ids: Vec<_> = self.connections.keys().copied().collect();
                for id in ids {
                    self.handle_client_input(id, ClientInput::Disconnect);
                }
            }
        }
    }

    /// Returns the next output, or `None` if there is none until the next input.
    pub fn poll_output(&mut self) -> Option<Output> {
        if let Some(output) = self.outputs.pop_front() {
            return Some(output);
        }
        let task = self.scheduler.start_next_task()?;
        Some(Output::Job(Job::new(task, self.config.clone(), self.tunes.clone())))
    }

    /// Returns whether there is no open connection, unfinished job or unpolled output, so that the
    /// session can be dropped without losing data.
    pub fn is_idle(&self) -> bool {
        self.connections.is_empty() && self.scheduler.is_idle() && self.outputs.is_empty()
    }

    fn handle_client_input(&mut self, id: ConnectionId, input: ClientInput) {
        let is_jam_running = self.connections.values().any(Connection::is_jamming);
        self.update_connection(id, |connection| connection.handle_input(input, is_jam_running));
    }

    fn handle_task_outcome(&mut self, outcome: TaskOutcome) {
        match outcome {
            TaskOutcome::UserTunesLoaded { tunes, diagnostics } => {
                self.tunes = tunes;
                self.outputs.extend(diagnostics.into_iter().map(Output::Diagnostic));
            }
            TaskOutcome::Response { id, result, modified_tunes } => {
                if let Some(tunes) = modified_tunes {
                    self.tunes = tunes;
                }
                self.outputs.push_back(Output::Response { id, result });
            }
            TaskOutcome::Connection { id, outcome } => {
                self.update_connection(id, |connection| connection.handle_task_outcome(outcome));
            }
        }
    }

    /// Applies `update` to the connection `id`, if it exists, and carries out the resulting effects.
    fn update_connection(&mut self, id: ConnectionId, update: impl FnOnce(&mut Connection)) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        update(connection);
        while let Some(effect) = connection.poll_effect() {
            match effect {
                Effect::Send(output) => {
                    self.outputs.push_back(Output::Client { connection: id, output });
                }
                Effect::Log(diagnostic) => self.outputs.push_back(Output::Diagnostic(diagnostic)),
                Effect::Run(task) => {
                    self.scheduler.submit_task(task.access(), Task::Connection { id, task });
                }
            }
        }
        if connection.is_finished() {
            self.connections.remove(&id);
        }
    }

    fn submit_task(&mut self, task: Task) {
        self.scheduler.submit_task(task.access(), task);
    }
}
