//! Drives a session from native MIDI ports and the terminal, with no browser.

mod commands;
mod controller;
mod driver;
mod output;
mod unsaved_takes;

use anyhow::{Result, ensure};
use bob_midi_io::{ClockMode, ExternalPort, PortConfig, list_ports};
use bob_session::SessionConfig;
use bob_storage::DataDirectory;

use self::controller::MidiController;
use crate::terminal::print_line;

/// Runs one jam after another until the user quits, and then saves the last take.
pub fn run_jams(
    config: SessionConfig,
    directory: DataDirectory,
    port_config: &PortConfig,
) -> Result<()> {
    ensure!(
        port_config.clock_mode != ClockMode::Follow || config.practice.ramp_step_bpm == 0,
        "--ramp cannot be used with --clock follow, because the external clock sets the tempo"
    );
    let commands = commands::spawn_command_reader()?;
    let mut controller = MidiController::new(config, directory, port_config)?;
    let result = controller.run_event_loop(&commands);
    controller.shut_down().and(result)
}

/// Prints the ports that `--midi-in` and `--midi-out` can name.
pub fn print_ports() -> Result<()> {
    let [inputs, outputs] = list_ports()?.map(|ports| format_port_list(&ports));
    print_line(format!("For --midi-in:{inputs}\nFor --midi-out:{outputs}"))
}

fn format_port_list(ports: &[ExternalPort]) -> String {
    if ports.is_empty() {
        return "\n  (none)".to_owned();
    }
    ports.iter().map(|port| format!("\n  {port}")).collect()
}
