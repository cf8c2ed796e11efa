//! `bob jam`: configures a session, and drives it from the browser or from MIDI ports.

mod args;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bob_api::{EngineOptions, SoundOptions, TaskContext, read_form};
use bob_formats::Format;
use bob_jam::Form;
use bob_session::protocol::PracticeOptions;
use bob_session::{BuiltInTunes, SessionConfig, convert_ireal_symbols};
use bob_storage::path::get_extension;
use bob_storage::{DataDirectory, get_parent_directory, load_player_if_present, read_file};

pub use self::args::JamArgs;
use crate::{midi, server};

#[derive(rust_embed::Embed)]
#[folder = "tunes"]
struct TuneFiles;

/// Validates `args`, and runs a session until the user quits.
pub fn run_jam(args: JamArgs, seed: Option<u64>, context: &TaskContext) -> Result<()> {
    let engine_options = EngineOptions::from(args.engine);
    let sound_options = SoundOptions::from(args.sound);
    engine_options.validate()?;
    sound_options.validate()?;
    if args.midi.list_ports {
        return midi::print_ports();
    }
    let tune = match &args.chart {
        Some(path) => Some(read_tune(path, args.piece.as_deref(), context)?),
        None => None,
    };
    let directory = open_data_directory(args.data_directory.as_deref())?;
    let player_path = args.player.unwrap_or_else(|| directory.default_player_path());
    validate_player_path(&player_path)?;

    let built_in_tunes = BuiltInTunes::from_files(|name| Some(TuneFiles::get(name)?.data));
    let practice = PracticeOptions::from(args.practice);
    practice.validate_for_tune(tune.as_ref().unwrap_or(built_in_tunes.blues()))?;
    let engine = engine_options.build_engine(sound_options.instrument)?;
    let port_config = args.midi.into_port_config();
    // An external synthesiser has its own sounds, so a MIDI jam never loads the bank.
    let synth_settings = if port_config.is_some() {
        sound_options.to_settings()
    } else {
        sound_options.load_settings()?
    };
    // Report an unreadable player file now, instead of at the start of the first jam.
    load_player_if_present(directory.storage(), &player_path)?;

    let config = SessionConfig {
        built_in_tunes,
        tune,
        practice,
        absolute_player_path: std::path::absolute(&player_path)?,
        player_path,
        seed,
        engine,
        synth_settings,
        transposition: args.transposition,
    };
    match port_config {
        Some(port_config) => midi::run_jams(config, directory, &port_config),
        None => server::serve_page(config, directory, args.port, !args.no_open),
    }
}

/// Reads the tune `piece` from the chart at `path`.
fn read_tune(path: &Path, piece: Option<&str>, context: &TaskContext) -> Result<Form> {
    let form = read_form(&path.into(), piece, context)?;
    let is_ireal =
        path.is_file() && Format::detect_from_bytes(&read_file(path)?) == Some(Format::IReal);
    Ok(if is_ireal { convert_ireal_symbols(&form) } else { form })
}

/// Returns the data directory at `root` or at the default location, after creating its directory
/// of takes.
fn open_data_directory(root: Option<&Path>) -> Result<DataDirectory> {
    let directory = DataDirectory::find_on_disk(root.map(Path::to_owned))
        .context("cannot find a home directory in which to save takes; specify one with --home")?;
    let takes_directory = directory.takes_directory();
    std::fs::create_dir_all(&takes_directory).with_context(|| {
        format!("{}: cannot create the directory for takes", takes_directory.display())
    })?;
    Ok(directory)
}

fn validate_player_path(path: &Path) -> Result<()> {
    ensure!(
        get_extension(path) == "bob",
        "{}: expected a file name that ends in .bob",
        path.display()
    );
    get_parent_directory(path)?;
    Ok(())
}
