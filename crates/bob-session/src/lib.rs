//! BoB's practice room as a sans-I/O state machine: live jams, playback, the microphone's
//! soundcheck, tunes, takes and listening studies.
//!
//! A [`Session`] has no threads, clock, sockets or source of randomness, and never calls storage.
//! A *driver* supplies those. It passes each event to [`Session::handle_input`], and then calls
//! [`Session::poll_output`] until that returns `None`. Work that is slow or needs storage comes out
//! as a [`Job`], which the driver runs on any thread, and whose result it passes back in. The
//! session itself therefore never blocks the audio, and the same inputs in the same order produce
//! the same outputs.
//!
//! # Run loop
//!
//! ```
//! use bob_session::{ClientOutput, Input, Output, Session};
//! use bob_storage::DataDirectory;
//!
//! fn process_input(session: &mut Session, directory: &DataDirectory, input: Input) {
//!     session.handle_input(input);
//!     while let Some(output) = session.poll_output() {
//!         match output {
//!             // A real-time driver runs the job on another thread instead.
//!             Output::Job(job) => session.handle_input(Input::JobFinished(job.run(directory))),
//!             Output::Client { output: ClientOutput::Audio(_pcm), .. } => { /* Play it. */ }
//!             Output::Client { .. } => { /* Forward it to the page or the MIDI ports. */ }
//!             Output::Response { .. } => { /* Complete the request. */ }
//!             Output::Diagnostic(diagnostic) => eprintln!("{diagnostic}"),
//!         }
//!     }
//! }
//! ```
//!
//! # Connections and requests
//!
//! A connection runs one jam, playback or soundcheck. It is opened with [`Input::Connect`] and
//! ends with [`ClientOutput::Close`]. A page speaks the [`protocol`] over it, and receives audio. A
//! MIDI driver sends [`MidiInput`]s, and receives scheduled [`MidiOutput`]s instead of audio.
//! Everything else is a [`Request`], which gets exactly one [`Response`] or error.
//!
//! # Guarantees
//!
//! - At most one jam runs at a time.
//! - A take is saved at every bar line, and within a second of a new note. Writes are ordered, and
//!   a write that is still waiting is replaced by a newer one.
//! - A take is saved however its connection ends, provided that the driver keeps running jobs
//!   until [`Session::is_idle`].
//! - Jobs that modify the player file, the studies or the tunes are issued one at a time, so a
//!   driver may run all the jobs that it receives concurrently.
//! - The name of a take, study, player or tune is matched against a listing, and is never
//!   converted to a path.

#![warn(missing_docs)]

mod client;
mod config;
mod connection;
mod error;
mod job;
mod live;
mod midi;
mod notation;
mod player;
mod practice;
pub mod protocol;
mod request;
mod scheduler;
mod session;
mod stream;
mod studies;
mod takes;
mod tunes;
mod views;

pub use client::{ClientInput, ClientOutput, ConnectionId};
pub use config::SessionConfig;
pub use error::{Diagnostic, PracticeError, SessionError};
pub use job::{Job, JobKind, JobResult};
pub use midi::{MidiInput, MidiOutput, SaveOutcome, TurnAnnouncement};
pub use request::{Request, RequestId, Response};
pub use session::{Input, Output, Session};
pub use tunes::{BuiltInTunes, ExampleSolo, convert_ireal_symbols};
