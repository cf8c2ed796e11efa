//! Converts the session's MIDI outputs into sequencer commands and lines on the terminal.

use anyhow::Result;
use bob_formats::text::format_count;
use bob_midi_io::{
    DRUM_CHANNEL, MidiMessage, MidiPorts, ScheduledAction, SequencerCommand, StartSettings,
};
use bob_music::{KeyEvent, Role};
use bob_session::{MidiOutput, TurnAnnouncement};

use crate::terminal::print_line;

/// Returns the MIDI channel of `role`, counted from 0.
pub fn get_channel(role: Role) -> u8 {
    if role.default_instrument().is_drum_kit { DRUM_CHANNEL } else { role as u8 }
}

/// Sends `output` to `ports`, or prints it. The caller handles [`MidiOutput::Stopped`].
pub fn apply_output(ports: &mut MidiPorts, output: MidiOutput) -> Result<()> {
    let command = match output {
        MidiOutput::Start { start_beat, tempo_bpm, chorus_timing } => {
            SequencerCommand::Start(StartSettings { start_beat, tempo: tempo_bpm, chorus_timing })
        }
        MidiOutput::Key { role, event: KeyEvent { time, pitch, velocity } } => {
            let message = MidiMessage::Key { channel: get_channel(role), pitch, velocity };
            SequencerCommand::Schedule(time, ScheduledAction::Send(message))
        }
        MidiOutput::Tempo { beat, tempo_bpm } => {
            SequencerCommand::Schedule(beat, ScheduledAction::SetTempo(tempo_bpm))
        }
        MidiOutput::End { beat } => SequencerCommand::Schedule(beat, ScheduledAction::End),
        MidiOutput::TurnStarting(announcement) => return print_line(describe_turn(announcement)),
        MidiOutput::WarmUpExtended { required_bars } => {
            return print_line(format!(
                "BoB needs {required_bars} bars of two or more notes, so the warm-up goes round again."
            ));
        }
        MidiOutput::PlayerTrained => return print_line("BoB has learned from your warm-up."),
        MidiOutput::Stopped(_) => return Ok(()),
    };
    ports.send_command(command);
    Ok(())
}

fn describe_turn(announcement: TurnAnnouncement) -> String {
    let format_bars = |bar_count| format_count(bar_count, "bar");
    match announcement {
        TurnAnnouncement::Pickup => "Pickup".to_owned(),
        TurnAnnouncement::WarmUp { bar_count } => {
            format!("Warm-up: play anything for {}", format_bars(bar_count))
        }
        TurnAnnouncement::Player { bar_count: None } => "Your turn".to_owned(),
        TurnAnnouncement::Player { bar_count: Some(bar_count) } => {
            format!("Your turn: {}", format_bars(bar_count))
        }
        TurnAnnouncement::Bob { bar_count } => format!("BoB's turn: {}", format_bars(bar_count)),
    }
}
