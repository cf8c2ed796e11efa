//! The MIDI event loop, which starts and stops jams on commands, pedals and clock events.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use bob_midi_io::{
    ClockMode, ConnectionChange, LocalPort, MidiPorts, PortConfig, SequencerCommand,
    SequencerEvent, StopReason,
};
use bob_music::{KeyEvent, PlayedBeats, Role, Seconds};
use bob_session::{MidiInput, MidiOutput, SaveOutcome, Session, SessionConfig};
use bob_storage::DataDirectory;

use super::commands::TerminalCommand;
use super::driver::{SessionDriver, SessionEvent};
use super::output::{apply_output, get_channel};
use super::unsaved_takes::UnsavedTakes;
use crate::terminal::print_line;

const POLL_INTERVAL: Duration = Duration::from_millis(3);
const CONNECTION_REFRESH_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
enum JamState {
    Stopped,
    /// The jam has started, but the sequencer has not reported a position yet.
    WaitingForClock,
    Playing,
}

/// Connects the MIDI ports and the terminal to a session.
pub struct MidiController {
    driver: SessionDriver,
    ports: MidiPorts,
    follows_clock: bool,
    jam_state: JamState,
    round_trip_seconds: Seconds,
    unsaved_takes: UnsavedTakes,
}

impl MidiController {
    /// Opens the ports of `port_config`, and sets the program of each role's channel.
    pub fn new(
        config: SessionConfig,
        directory: DataDirectory,
        port_config: &PortConfig,
    ) -> Result<Self> {
        let mut ports = MidiPorts::open(port_config)?;
        let feel = config.practice.arrange_form(config.initial_tune())?.feel();
        // The musician's channel keeps its own program unless BoB passes their keys through.
        for role in Role::ALL.into_iter().filter(|&role| role != Role::Player || port_config.thru) {
            let instrument = config.synth_settings.select_instrument(role, feel);
            ports.set_program(get_channel(role), instrument.program);
        }
        if port_config.input_name.is_none() {
            print_line(format!("Connect a keyboard to {}.", ports.port_name(LocalPort::In)))?;
        }
        if port_config.output_name.is_none() {
            print_line(format!("Connect a synthesiser to {}.", ports.port_name(LocalPort::Out)))?;
        }
        Ok(Self {
            unsaved_takes: UnsavedTakes::new(directory.takes_directory()),
            driver: SessionDriver::new(Session::new(config), directory),
            ports,
            follows_clock: port_config.clock_mode == ClockMode::Follow,
            jam_state: JamState::Stopped,
            round_trip_seconds: Seconds::ZERO,
        })
    }

    /// Handles `commands` and the ports' events until [`TerminalCommand::Quit`] or an error.
    pub fn run_event_loop(&mut self, commands: &Receiver<TerminalCommand>) -> Result<()> {
        self.refresh_connections()?;
        print_line(
            "Enter, or the soft or middle pedal, starts and stops. \
             E then Enter ends with the chorus, and Ctrl-C quits.",
        )?;
        if self.follows_clock {
            self.toggle_jam()?;
        }
        let mut last_refresh = Instant::now();
        loop {
            match commands.recv_timeout(POLL_INTERVAL) {
                Ok(TerminalCommand::StartOrStop) => self.toggle_jam()?,
                Ok(TerminalCommand::RequestEnding) => self.request_ending()?,
                Ok(TerminalCommand::Quit) => return Ok(()),
                Err(_) => {}
            }
            self.poll_ports()?;
            if last_refresh.elapsed() > CONNECTION_REFRESH_INTERVAL {
                self.refresh_connections()?;
                last_refresh = Instant::now();
            }
        }
    }

    /// Stops any running jam. Fails if a take cannot be saved in any directory.
    pub fn shut_down(mut self) -> Result<()> {
        if self.jam_state != JamState::Stopped {
            self.stop_jam()?;
        }
        self.unsaved_takes.save_to_fallback_directories()?;
        ensure!(
            self.unsaved_takes.is_empty(),
            "cannot save the take in the takes directory, the current one or the temporary one"
        );
        Ok(())
    }

    /// Handles the sequencer's pending events, and then schedules the notes that are due.
    fn poll_ports(&mut self) -> Result<()> {
        while let Some(event) = self.ports.poll_event() {
            match event {
                SequencerEvent::SwitchPedal => self.toggle_jam()?,
                SequencerEvent::Ended(reason) => self.handle_sequencer_stop(reason)?,
                _ => self.forward_event(event),
            }
        }
        self.driver.send_input(MidiInput::Advance);
        while let Some(event) = self.driver.poll_event() {
            self.handle_session_event(event)?;
        }
        Ok(())
    }

    /// Passes a key, pedal or position `event` to the jam, if there is one.
    fn forward_event(&mut self, event: SequencerEvent) {
        if self.jam_state == JamState::Stopped {
            return;
        }
        let latency_seconds = self.round_trip_seconds;
        self.driver.send_input(match event {
            SequencerEvent::Key { beat, pitch, velocity } => {
                MidiInput::Key { event: KeyEvent { time: beat, pitch, velocity }, latency_seconds }
            }
            SequencerEvent::Sustain { beat, is_down } => {
                MidiInput::Pedal { beat, is_down, latency_seconds }
            }
            SequencerEvent::Position { beat, clock_tempo } => {
                self.jam_state = JamState::Playing;
                MidiInput::Position { beat, clock_tempo_bpm: clock_tempo }
            }
            _ => return,
        });
    }

    fn handle_session_event(&mut self, event: SessionEvent) -> Result<()> {
        match event {
            SessionEvent::Midi(MidiOutput::Stopped(outcome)) => self.report_save_outcome(outcome),
            SessionEvent::Midi(output) => apply_output(&mut self.ports, output),
            SessionEvent::Warning(message) => print_line(message),
            SessionEvent::Failure(message) => bail!(message),
        }
    }

    fn toggle_jam(&mut self) -> Result<()> {
        if self.jam_state != JamState::Stopped {
            print_line("Stopped.")?;
            self.stop_jam()
        } else if self.follows_clock {
            self.start_jam(Some(PlayedBeats::ZERO))?;
            print_line("Waiting for the clock.")
        } else {
            self.start_jam(None)?;
            print_line("Counting in.")
        }
    }

    /// Starts a jam, and blocks until the sequencer has been told to start. See
    /// [`MidiInput::Start`] for `song_position`.
    fn start_jam(&mut self, song_position: Option<PlayedBeats>) -> Result<()> {
        self.driver.open_connection();
        self.driver.send_input(MidiInput::Start { song_position });
        while self.jam_state == JamState::Stopped
            && let Some(event) = self.driver.wait_for_event()
        {
            if matches!(event, SessionEvent::Midi(MidiOutput::Start { .. })) {
                self.jam_state = JamState::WaitingForClock;
            }
            self.handle_session_event(event)?;
        }
        Ok(())
    }

    fn request_ending(&mut self) -> Result<()> {
        if self.jam_state == JamState::Playing {
            self.driver.send_input(MidiInput::RequestEnding);
            print_line("Ending with the chorus.")?;
        }
        Ok(())
    }

    /// Stops the sequencer, records the events that were still in its queue, and saves the take.
    fn stop_jam(&mut self) -> Result<()> {
        self.ports.send_command(SequencerCommand::Stop);
        for event in self.ports.flush_commands() {
            self.forward_event(event);
        }
        self.save_take()
    }

    /// Saves the take of a jam whose sequencer stopped by itself. If an external clock caused the
    /// stop, starts another jam that waits for it.
    fn handle_sequencer_stop(&mut self, reason: StopReason) -> Result<()> {
        let (message, next_song_position) = match reason {
            _ if self.jam_state == JamState::Stopped => return Ok(()),
            StopReason::Requested => return Ok(()),
            StopReason::Finished => ("The tune is over.", None),
            StopReason::ClockStopped => ("The clock has stopped.", Some(PlayedBeats::ZERO)),
            StopReason::ClockTimedOut => {
                ("The clock has gone silent, so the jam stops.", Some(PlayedBeats::ZERO))
            }
            StopReason::ClockRelocated(position) => {
                ("The clock has moved, so a new take begins.", Some(position))
            }
        };
        // Discard any notes that were scheduled after the sequencer stopped.
        self.ports.send_command(SequencerCommand::Stop);
        if self.jam_state == JamState::Playing {
            print_line(message)?;
        }
        self.save_take()?;
        if next_song_position.is_some() {
            self.start_jam(next_song_position)?;
        }
        Ok(())
    }

    /// Ends the jam in the session, and blocks until all saving has finished.
    fn save_take(&mut self) -> Result<()> {
        self.jam_state = JamState::Stopped;
        self.driver.send_input(MidiInput::Stop);
        while let Some(event) = self.driver.wait_for_event() {
            self.handle_session_event(event)?;
        }
        Ok(())
    }

    fn report_save_outcome(&mut self, outcome: SaveOutcome) -> Result<()> {
        match outcome {
            SaveOutcome::Empty => {}
            SaveOutcome::Saved(path) => print_line(format!("Saved {}", path.display()))?,
            SaveOutcome::Unsaved(midi_bytes) => {
                self.unsaved_takes.add_take(midi_bytes);
                self.unsaved_takes.save_to_fallback_directories()?;
                if !self.unsaved_takes.is_empty() {
                    print_line(
                        "No disk has room for the take. Free some, and it is saved when you quit.",
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Reconnects the named ports, prints each change, and updates the round-trip latency.
    fn refresh_connections(&mut self) -> Result<()> {
        use ConnectionChange::{Connected, Disconnected};
        for change in self.ports.refresh_connections()? {
            print_line(match change {
                Connected(LocalPort::In, name) => format!("Listening to {name}"),
                Connected(LocalPort::Out, name) => format!("Playing on {name}"),
                Connected(LocalPort::ClockIn, name) => format!("Following {name}"),
                Connected(LocalPort::ClockOut, name) => format!("Sending the clock to {name}"),
                Disconnected(_, name) => format!("{name} has gone."),
            })?;
        }
        self.round_trip_seconds = self.ports.round_trip_seconds();
        Ok(())
    }
}
