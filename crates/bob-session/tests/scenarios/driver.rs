//! A single-threaded driver that records a session's outputs and controls when its jobs run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bob_jam::Engine;
use bob_music::Role;
use bob_session::protocol::{ApiFailure, PracticeOptions};
use bob_session::{
    BuiltInTunes, ClientInput, ClientOutput, ConnectionId, Diagnostic, Input, Job, JobKind, Output,
    Request, RequestId, Response, Session, SessionConfig, SessionError,
};
use bob_storage::{DataDirectory, MemoryStorage, Storage, Take};
use bob_synth::SynthSettings;
use serde_json::{Value, json};

/// The name of the first take that a [`TestDriver`] records.
pub const TAKE_NAME: &str = "2027-01-02_10-00-00";
pub const PLAYER_PATH: &str = "/bob/player.bob";

pub struct TestDriver {
    pub session: Session,
    pub storage: Arc<MemoryStorage>,
    pub directory: DataDirectory,
    /// The seed that is supplied with each connection and request.
    pub seed: u64,
    /// Jobs of these kinds wait in `held_jobs`. All others run immediately.
    pub held_kinds: Vec<JobKind>,
    pub held_jobs: Vec<Job>,
    pub diagnostics: Vec<Diagnostic>,
    outputs: BTreeMap<ConnectionId, Vec<ClientOutput>>,
    responses: BTreeMap<RequestId, Result<Response, SessionError>>,
    last_id: u64,
}

/// Reads the file at `path`, which is relative to the repository's root.
pub fn read_repository_file(path: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

pub fn create_config() -> SessionConfig {
    let read_tune = |name: &str| Some(read_repository_file(&format!("tunes/{name}")));
    SessionConfig {
        built_in_tunes: BuiltInTunes::from_files(read_tune),
        tune: None,
        practice: PracticeOptions::default(),
        player_path: PLAYER_PATH.into(),
        absolute_player_path: PLAYER_PATH.into(),
        seed: None,
        engine: Engine::default(),
        synth_settings: SynthSettings::default(),
        transposition: None,
    }
}

impl TestDriver {
    pub fn new() -> Self {
        Self::from_config(create_config(), Arc::default())
    }

    pub fn from_config(config: SessionConfig, storage: Arc<MemoryStorage>) -> Self {
        let mut driver = Self {
            session: Session::new(config),
            directory: DataDirectory::new(storage.clone(), "/bob"),
            storage,
            seed: 7,
            held_kinds: Vec::new(),
            held_jobs: Vec::new(),
            diagnostics: Vec::new(),
            outputs: BTreeMap::new(),
            responses: BTreeMap::new(),
            last_id: 0,
        };
        driver.handle_input(Input::LoadUserTunes);
        driver
    }

    pub fn handle_input(&mut self, input: Input) {
        self.session.handle_input(input);
        while let Some(output) = self.session.poll_output() {
            match output {
                Output::Client { connection, output } => {
                    self.outputs.entry(connection).or_default().push(output);
                }
                Output::Response { id, result } => {
                    assert!(self.responses.insert(id, result).is_none());
                }
                Output::Job(job) if self.held_kinds.contains(&job.kind()) => {
                    self.held_jobs.push(job)
                }
                Output::Job(job) => {
                    self.session.handle_input(Input::JobFinished(job.run(&self.directory)));
                }
                Output::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic),
            }
        }
    }

    /// Runs the oldest held job. Any job that results from it may be held in turn.
    pub fn run_held_job(&mut self) {
        let result = self.held_jobs.remove(0).run(&self.directory);
        self.handle_input(Input::JobFinished(result));
    }

    /// Stops holding jobs, and runs those that are held.
    pub fn release_jobs(&mut self) {
        self.held_kinds.clear();
        while !self.held_jobs.is_empty() {
            self.run_held_job();
        }
    }

    pub fn list_held_kinds(&self) -> Vec<JobKind> {
        self.held_jobs.iter().map(Job::kind).collect()
    }

    pub fn open_connection(&mut self) -> ConnectionId {
        self.last_id += 1;
        let connection = ConnectionId(self.last_id);
        let local_time = jiff::civil::date(2027, 1, 2).at(10, 0, 0, 0);
        self.handle_input(Input::Connect { connection, seed: self.seed, local_time });
        connection
    }

    pub fn send_input(&mut self, connection: ConnectionId, input: ClientInput) {
        self.handle_input(Input::Client { connection, input });
    }

    /// Returns every output of `connection` so far.
    pub fn get_outputs(&self, connection: ConnectionId) -> &[ClientOutput] {
        self.outputs.get(&connection).map_or(&[], Vec::as_slice)
    }

    pub fn submit_request(&mut self, request: Request) -> RequestId {
        self.last_id += 1;
        let id = RequestId(self.last_id);
        self.handle_input(Input::Request { id, request, seed: self.seed });
        id
    }

    /// Removes the response to `id`. An error is returned in its wire form.
    pub fn take_response(&mut self, id: RequestId) -> Result<Response, Value> {
        let result = self.responses.remove(&id).expect("the request has finished");
        result.map_err(|error| json!(ApiFailure { error: (&error).into() })["error"].take())
    }

    pub fn send_request(&mut self, request: Request) -> Result<Response, Value> {
        let id = self.submit_request(request);
        self.take_response(id)
    }

    /// Sends a request whose response is a file, and returns the file's content.
    pub fn fetch_file(&mut self, request: Request) -> Vec<u8> {
        match self.send_request(request) {
            Ok(Response::File(bytes)) => bytes,
            other => panic!("expected a file, got {other:?}"),
        }
    }

    /// Sends the API request `request_type` with `fields`, and returns its result or its error.
    pub fn call_api(&mut self, request_type: &str, fields: Value) -> Result<Value, Value> {
        let Response::Api(response) = self.send_request(parse_request(request_type, fields))?
        else {
            panic!("expected a JSON response to {request_type}");
        };
        let mut response = json!(response);
        assert_eq!(response["type"], request_type);
        Ok(response["result"].take())
    }

    pub fn list_take_paths(&self) -> Vec<PathBuf> {
        Take::list_paths(&*self.storage, &self.directory.takes_directory())
    }

    /// Loads the only stored take.
    pub fn load_take(&self) -> Take {
        let paths = self.list_take_paths();
        assert_eq!(paths.len(), 1);
        Take::load(&*self.storage, &paths[0]).unwrap()
    }

    /// Returns the pitches of the musician's notes in the only stored take.
    pub fn load_player_pitches(&self) -> Vec<u8> {
        self.load_take().find_notes(Role::Player).iter().map(|note| note.pitch).collect()
    }

    pub fn has_player_file(&self) -> bool {
        self.storage.exists(Path::new(PLAYER_PATH))
    }
}

/// Decodes the API request `request_type` with `fields` from its wire form.
pub fn parse_request(request_type: &str, mut fields: Value) -> Request {
    fields["type"] = request_type.into();
    Request::Api(serde_json::from_value(fields).unwrap())
}
