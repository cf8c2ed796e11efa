//! Drives the session on the calling thread, and runs each of its jobs on a new thread.

use std::sync::mpsc::{Receiver, Sender, channel};

use bob_api::generate_seed;
use bob_session::protocol::ServerMessage;
use bob_session::{
    ClientInput, ClientOutput, ConnectionId, Input, Job, JobResult, MidiInput, MidiOutput, Output,
    Session,
};
use bob_storage::DataDirectory;

/// An output of the session that concerns a MIDI jam.
pub enum SessionEvent {
    Midi(MidiOutput),
    /// The message of a background failure. The jam continues.
    Warning(String),
    /// The message of a failure that closed the jam's connection.
    Failure(String),
}

/// A session with one connection at a time. Dropping it saves a running jam's take.
pub struct SessionDriver {
    session: Session,
    directory: DataDirectory,
    /// The connection of the latest jam.
    connection: ConnectionId,
    result_sender: Sender<JobResult>,
    results: Receiver<JobResult>,
}

impl SessionDriver {
    pub fn new(session: Session, directory: DataDirectory) -> Self {
        let (result_sender, results) = channel();
        Self { session, directory, connection: ConnectionId(0), result_sender, results }
    }

    /// Opens a new connection, to which later inputs are sent.
    pub fn open_connection(&mut self) {
        self.connection.0 += 1;
        self.session.handle_input(Input::Connect {
            connection: self.connection,
            seed: generate_seed(),
            local_time: jiff::ZonedDateTime::now().datetime(),
        });
    }

    pub fn send_input(&mut self, input: MidiInput) {
        let input = ClientInput::Midi(input);
        self.session.handle_input(Input::Client { connection: self.connection, input });
    }

    /// Returns the next event, or `None` if there is none yet. It never blocks.
    pub fn poll_event(&mut self) -> Option<SessionEvent> {
        while let Ok(result) = self.results.try_recv() {
            self.session.handle_input(Input::JobFinished(result));
        }
        loop {
            match self.session.poll_output()? {
                Output::Job(job) => self.spawn_job(job),
                Output::Diagnostic(diagnostic) => {
                    return Some(SessionEvent::Warning(diagnostic.to_string()));
                }
                Output::Client { output: ClientOutput::Midi(output), .. } => {
                    return Some(SessionEvent::Midi(output));
                }
                Output::Client {
                    output: ClientOutput::Message(ServerMessage::Error { error }),
                    ..
                } => {
                    return Some(SessionEvent::Failure(error.message));
                }
                Output::Client { .. } | Output::Response { .. } => {}
            }
        }
    }

    /// Blocks until the next event. Returns `None` if the session is idle, so that none can come.
    ///
    /// It must not be called while a jam is playing, because that waits for inputs and not for jobs.
    pub fn wait_for_event(&mut self) -> Option<SessionEvent> {
        loop {
            if let Some(event) = self.poll_event() {
                return Some(event);
            }
            if self.session.is_idle() {
                return None;
            }
            self.session.handle_input(Input::JobFinished(self.results.recv().ok()?));
        }
    }

    fn spawn_job(&self, job: Job) {
        let directory = self.directory.clone();
        let sender = self.result_sender.clone();
        std::thread::spawn(move || sender.send(job.run(&directory)).is_ok());
    }
}

impl Drop for SessionDriver {
    fn drop(&mut self) {
        self.session.handle_input(Input::Shutdown);
        while self.wait_for_event().is_some() {}
    }
}
