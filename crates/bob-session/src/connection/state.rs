//! The state machine of a connection: idle, starting, running, saving and finished.

use std::collections::VecDeque;
use std::mem;

use bob_jam::PlayerModel;
use bob_storage::path::get_stem;

use super::activity::{Activity, Transition};
use super::task::{ConnectionTask, ConnectionTaskOutcome};
use crate::client::{ClientInput, ClientOutput};
use crate::error::{Diagnostic, Result, SessionError};
use crate::live::{JamContext, Persistence, PersistenceOutcome};
use crate::midi::{MidiInput, MidiOutput, SaveOutcome};
use crate::protocol::{ClientMessage, ErrorInfo, ServerMessage};
use crate::stream::Soundcheck;
use crate::views::summarise_player;

/// An action that the session carries out for a connection.
pub(crate) enum Effect {
    Send(ClientOutput),
    Run(ConnectionTask),
    Log(Diagnostic),
}

enum State {
    /// Waiting for the input that selects an activity.
    Idle,
    /// A job is preparing the activity. Inputs are deferred until it has finished.
    Starting {
        is_jam: bool,
        deferred_inputs: Vec<ClientInput>,
    },
    Running(Activity),
    /// The jam has stopped, and jobs are still saving its take or training on its warm-up.
    Saving(Box<Persistence>),
    Finished,
}

/// One connection to a page or a MIDI driver.
pub(crate) struct Connection {
    context: JamContext,
    state: State,
    /// Whether the client is a MIDI driver, which does not speak the page's protocol.
    is_midi: bool,
    /// Whether [`ClientOutput::Close`] has been sent. Saving can continue after that.
    is_closed: bool,
    effects: VecDeque<Effect>,
}

impl Connection {
    pub fn new(context: JamContext) -> Self {
        Self {
            context,
            state: State::Idle,
            is_midi: false,
            is_closed: false,
            effects: VecDeque::new(),
        }
    }

    /// Returns whether a jam is starting or running. One that is only saving does not count.
    pub fn is_jamming(&self) -> bool {
        matches!(
            self.state,
            State::Starting { is_jam: true, .. }
                | State::Running(Activity::BrowserJam(_) | Activity::MidiJam(_))
        )
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished)
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// Applies `input`. If `is_jam_running`, a request to start a jam is rejected.
    pub fn handle_input(&mut self, input: ClientInput, is_jam_running: bool) {
        let result = match (&mut self.state, input) {
            (State::Saving(_) | State::Finished, _) => Ok(()),
            (State::Starting { deferred_inputs, .. }, input) => {
                deferred_inputs.push(input);
                Ok(())
            }
            (_, ClientInput::Malformed { reason }) => {
                Err(SessionError::MalformedMessage { reason })
            }
            (State::Idle, input) => self.start_activity(input, is_jam_running),
            (State::Running(activity), input) => {
                let transition = activity.handle_input(input);
                self.apply_transition(transition)
            }
        };
        if let Err(error) = result {
            self.close_with_error(&error);
        }
        self.collect_effects();
    }

    pub fn handle_task_outcome(&mut self, outcome: ConnectionTaskOutcome) {
        match outcome {
            ConnectionTaskOutcome::Started(Ok(activity)) => self.enter_running_state(activity),
            ConnectionTaskOutcome::ClicksRendered(Ok(audio)) => {
                if let State::Running(Activity::Soundcheck(soundcheck)) = &mut self.state {
                    soundcheck.is_rendering_clicks = false;
                }
                self.send_output(ClientOutput::Audio(audio));
            }
            ConnectionTaskOutcome::Started(Err(error))
            | ConnectionTaskOutcome::ClicksRendered(Err(error)) => self.close_with_error(&error),
            ConnectionTaskOutcome::Persisted(outcome) => self.handle_persistence_outcome(outcome),
        }
        self.collect_effects();
    }

    /// Starts the activity that `input`, the connection's first, selects.
    fn start_activity(&mut self, input: ClientInput, is_jam_running: bool) -> Result<()> {
        let context = self.context;
        let task = match input {
            ClientInput::Message(ClientMessage::StartJam(options)) => {
                ConnectionTask::StartBrowserJam { options, context }
            }
            ClientInput::Midi(MidiInput::Start { song_position }) => {
                self.is_midi = true;
                ConnectionTask::StartMidiJam { song_position, context }
            }
            ClientInput::Message(ClientMessage::StartPlayback(options)) => {
                ConnectionTask::StartPlayback(options)
            }
            ClientInput::Message(ClientMessage::StartSoundcheck { sample_rate }) => {
                let soundcheck = Box::new(Soundcheck::new(sample_rate)?);
                self.state = State::Running(Activity::Soundcheck(soundcheck));
                return Ok(());
            }
            ClientInput::Disconnect => {
                self.state = State::Finished;
                self.send_close();
                return Ok(());
            }
            _ => {
                let expected = "startJam, startPlayback or startSoundcheck";
                return Err(SessionError::UnexpectedMessage { expected });
            }
        };
        let is_jam = !matches!(task, ConnectionTask::StartPlayback(_));
        if is_jam && is_jam_running {
            return Err(SessionError::JamInProgress);
        }
        self.state = State::Starting { is_jam, deferred_inputs: Vec::new() };
        self.effects.push_back(Effect::Run(task));
        Ok(())
    }

    /// Runs the prepared `activity`, and applies the inputs that arrived during its preparation.
    fn enter_running_state(&mut self, activity: Activity) {
        let previous_state = mem::replace(&mut self.state, State::Running(activity));
        self.collect_effects();
        if let State::Starting { deferred_inputs, .. } = previous_state {
            for input in deferred_inputs {
                self.handle_input(input, false);
            }
        }
    }

    fn apply_transition(&mut self, transition: Transition) -> Result<()> {
        match transition {
            Transition::Continue => {}
            Transition::RenderClicks { sample_rate } => {
                self.effects.push_back(Effect::Run(ConnectionTask::RenderClicks { sample_rate }));
            }
            Transition::Stop => self.stop_activity(),
            Transition::Reject { expected } => {
                return Err(SessionError::UnexpectedMessage { expected });
            }
        }
        Ok(())
    }

    /// Stops the activity, if there is one. A recorded jam proceeds to its final save.
    fn stop_activity(&mut self) {
        let persistence = match mem::replace(&mut self.state, State::Finished) {
            State::Running(Activity::BrowserJam(jam)) => jam.live.stop_recording(),
            State::Running(Activity::MidiJam(jam)) => jam.stop_recording(),
            _ => None,
        };
        match persistence {
            Some(persistence) => self.state = State::Saving(Box::new(persistence)),
            None => self.finish_connection(SaveOutcome::Empty),
        }
    }

    fn close_with_error(&mut self, error: &SessionError) {
        self.send_error(error);
        self.send_close();
        self.stop_activity();
    }

    fn finish_connection(&mut self, outcome: SaveOutcome) {
        self.state = State::Finished;
        if self.is_midi {
            self.send_output(ClientOutput::Midi(MidiOutput::Stopped(outcome)));
        } else {
            let (take_name, unsaved_midi) = match outcome {
                SaveOutcome::Empty => (None, None),
                SaveOutcome::Saved(path) => (Some(get_stem(&path)), None),
                SaveOutcome::Unsaved(bytes) => (None, Some(bytes)),
            };
            let message = ServerMessage::Stopped { take_name, unsaved_midi };
            self.send_output(ClientOutput::Message(message));
        }
        self.send_close();
    }

    fn handle_persistence_outcome(&mut self, outcome: PersistenceOutcome) {
        let Some(persistence) = self.persistence_mut() else { return };
        match persistence.handle_outcome(outcome) {
            Ok(None) => {}
            Ok(Some(model)) => {
                self.send_player_trained(&model);
                if let State::Running(activity) = &mut self.state
                    && let Some(live) = activity.live_jam_mut()
                {
                    live.jam.set_player_model(model);
                }
            }
            Err(error) => {
                if !self.is_midi {
                    self.send_error(&error);
                }
                self.effects.push_back(Effect::Log(Diagnostic::JamTaskFailed(error)));
            }
        }
    }

    /// Converts the activity's queued outputs and the due persistence tasks into effects, and
    /// finishes the connection if its saving is complete.
    fn collect_effects(&mut self) {
        if let State::Running(activity) = &mut self.state {
            self.effects.extend(activity.drain_outputs().map(Effect::Send));
        }
        while let Some(task) = self.persistence_mut().and_then(Persistence::poll_task) {
            self.effects.push_back(Effect::Run(ConnectionTask::Persist(task)));
        }
        if let Some(outcome) = self.persistence_mut().and_then(Persistence::poll_save_outcome) {
            self.finish_connection(outcome);
        }
    }

    /// Returns `None` unless a recorded jam is running or saving.
    fn persistence_mut(&mut self) -> Option<&mut Persistence> {
        match &mut self.state {
            State::Running(activity) => activity.live_jam_mut()?.persistence.as_mut(),
            State::Saving(persistence) => Some(persistence),
            State::Idle | State::Starting { .. } | State::Finished => None,
        }
    }

    fn send_player_trained(&mut self, model: &PlayerModel) {
        self.send_output(if self.is_midi {
            ClientOutput::Midi(MidiOutput::PlayerTrained)
        } else {
            ClientOutput::Message(ServerMessage::PlayerTrained { player: summarise_player(model) })
        });
    }

    fn send_error(&mut self, error: &SessionError) {
        let error = ErrorInfo::from(error);
        self.send_output(ClientOutput::Message(ServerMessage::Error { error }));
    }

    fn send_close(&mut self) {
        self.send_output(ClientOutput::Close);
        self.is_closed = true;
    }

    fn send_output(&mut self, output: ClientOutput) {
        if !self.is_closed {
            self.effects.push_back(Effect::Send(output));
        }
    }
}
