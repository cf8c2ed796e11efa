//! Drives the session on the server's runtime, and routes its outputs to sockets and requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bob_api::generate_seed;
use bob_session::{
    ClientInput, ClientOutput, ConnectionId, Diagnostic, Input, Job, Output, Request, RequestId,
    Response, Session, SessionError,
};
use bob_storage::DataDirectory;
use tokio::sync::{Notify, mpsc, oneshot};

use crate::terminal::print_note;

/// The session, shared by every handler. Its methods must be called on the runtime's one thread, so
/// its lock is never contended. Jobs run on the runtime's blocking pool.
pub struct SessionDriver {
    state: Mutex<DriverState>,
    directory: DataDirectory,
    job_finished: Notify,
}

struct DriverState {
    session: Session,
    last_id: u64,
    output_senders: HashMap<ConnectionId, mpsc::UnboundedSender<ClientOutput>>,
    response_senders: HashMap<RequestId, oneshot::Sender<Result<Response, SessionError>>>,
}

/// A socket's connection to the session. Dropping it disconnects, which saves a running jam's take.
pub struct ConnectionHandle {
    driver: Arc<SessionDriver>,
    id: ConnectionId,
    outputs: mpsc::UnboundedReceiver<ClientOutput>,
}

impl SessionDriver {
    /// Creates a driver for `session`, and starts loading the tunes in `directory`.
    pub fn new(session: Session, directory: DataDirectory) -> Arc<Self> {
        let state = DriverState {
            session,
            last_id: 0,
            output_senders: HashMap::new(),
            response_senders: HashMap::new(),
        };
        let driver =
            Arc::new(Self { state: Mutex::new(state), directory, job_finished: Notify::new() });
        driver.handle_input(Input::LoadUserTunes);
        driver
    }

    pub fn open_connection(self: &Arc<Self>) -> ConnectionHandle {
        let id = ConnectionId(self.allocate_id());
        let (sender, outputs) = mpsc::unbounded_channel();
        self.lock_state().output_senders.insert(id, sender);
        let local_time = jiff::ZonedDateTime::now().datetime();
        self.handle_input(Input::Connect { connection: id, seed: generate_seed(), local_time });
        ConnectionHandle { driver: self.clone(), id, outputs }
    }

    /// Submits `request`, and waits for its response.
    pub async fn send_request(
        self: &Arc<Self>,
        request: Request,
    ) -> Result<Response, SessionError> {
        let id = RequestId(self.allocate_id());
        let (sender, response) = oneshot::channel();
        self.lock_state().response_senders.insert(id, sender);
        self.handle_input(Input::Request { id, request, seed: generate_seed() });
        response.await.expect("the session responds to every request")
    }

    /// Closes every socket, and waits until all takes are saved and all jobs have finished.
    pub async fn shut_down(self: &Arc<Self>) {
        // The sockets close without a `stopped` message, which tells a page that BoB has quit.
        self.lock_state().output_senders.clear();
        self.handle_input(Input::Shutdown);
        while !self.lock_state().session.is_idle() {
            self.job_finished.notified().await;
        }
    }

    /// Passes `input` to the session, and dispatches all the resulting outputs.
    fn handle_input(self: &Arc<Self>, input: Input) {
        let mut state = self.lock_state();
        state.session.handle_input(input);
        // A send fails only if its client has gone, and then the output is not needed.
        while let Some(output) = state.session.poll_output() {
            match output {
                Output::Client { connection, output } => {
                    if let Some(sender) = state.output_senders.get(&connection) {
                        let _ = sender.send(output);
                    }
                }
                Output::Response { id, result } => {
                    if let Some(sender) = state.response_senders.remove(&id) {
                        let _ = sender.send(result);
                    }
                }
                Output::Job(job) => {
                    tokio::spawn(self.clone().run_job(job));
                }
                Output::Diagnostic(Diagnostic::JamTaskFailed(error)) => eprintln!("error: {error}"),
                Output::Diagnostic(diagnostic) => print_note(diagnostic.to_string()),
            }
        }
    }

    async fn run_job(self: Arc<Self>, job: Job) {
        let directory = self.directory.clone();
        // A job catches its own panics, so this fails only if the runtime is being dropped.
        if let Ok(result) = tokio::task::spawn_blocking(move || job.run(&directory)).await {
            self.handle_input(Input::JobFinished(result));
            self.job_finished.notify_one();
        }
    }

    fn allocate_id(&self) -> u64 {
        let mut state = self.lock_state();
        state.last_id += 1;
        state.last_id
    }

    /// Ignores poisoning, so that a take is still saved after a panic in its jam.
    fn lock_state(&self) -> MutexGuard<'_, DriverState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ConnectionHandle {
    pub fn send_input(&self, input: ClientInput) {
        self.driver.handle_input(Input::Client { connection: self.id, input });
    }

    /// Waits for the connection's next output. Returns `None` if the server is shutting down.
    pub async fn receive_output(&mut self) -> Option<ClientOutput> {
        self.outputs.recv().await
    }
}

impl Drop for ConnectionHandle {
    fn drop(&mut self) {
        self.driver.lock_state().output_senders.remove(&self.id);
        self.send_input(ClientInput::Disconnect);
    }
}
