//! Reads the musician's commands from standard input and from signals.

use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};

pub enum TerminalCommand {
    StartOrStop,
    RequestEnding,
    Quit,
}

/// Starts a thread that reads standard input, and installs a handler that maps Ctrl-C to
/// [`TerminalCommand::Quit`].
pub fn spawn_command_reader() -> Result<Receiver<TerminalCommand>> {
    let (sender, receiver) = channel();
    let signal_sender = sender.clone();
    ctrlc::set_handler(move || {
        // Sending fails only if the program is already quitting.
        let _ = signal_sender.send(TerminalCommand::Quit);
    })
    .context("cannot install the Ctrl-C handler")?;
    // End of input is not a command, so the pedal and the clock still work without a terminal.
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            if sender.send(parse_command(&line)).is_err() {
                break;
            }
        }
    });
    Ok(receiver)
}

fn parse_command(line: &str) -> TerminalCommand {
    match line.trim().to_lowercase().as_str() {
        "e" | "end" => TerminalCommand::RequestEnding,
        "q" | "quit" => TerminalCommand::Quit,
        _ => TerminalCommand::StartOrStop,
    }
}
