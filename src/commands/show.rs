//! `bob show`: reports on a player.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, ExportOptions, PlayerReport, ReportOptions, TaskContext, Transposition};

use crate::terminal::print_line;

/// Report on a player: their modes, timing and notes, and how those change from day to day
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob show -o report.html
  bob learn tunes/solos.abc --chart tunes/blues.txt -o me.bob
  bob show me.bob")]
pub struct ShowArgs {
    /// A player file, from bob learn or a jam [default: player.bob in BoB's data directory]
    #[arg(value_name = "P.bob")]
    player_path: Option<PathBuf>,
    /// BoB's data directory, where takes are saved [default: "bob" in your application data]
    #[arg(long = "home", env = "BOB_HOME", value_name = "FOLDER")]
    data_directory: Option<PathBuf>,
    /// The take to report on [default: the latest]
    #[arg(long = "take", value_name = "TAKE.mid")]
    take_path: Option<PathBuf>,
    /// Name notes and scales as an instrument reads them: concert, bb, tenor, eb, baritone or bass
    #[arg(long = "written-for", value_name = "INSTRUMENT", default_value_t)]
    transposition: Transposition,
    /// Print JSON, with each bar's modes and surprise, and the statistics of each chorus and day
    #[arg(long = "json")]
    prints_json: bool,
    /// Write the report to an .html, .json or .txt file, or the hardness and instability curves to an
    /// .svg file
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run_show(args: ShowArgs, seed: Option<u64>, context: &TaskContext) -> Result<()> {
    let options = ReportOptions {
        player_path: args.player_path,
        data_directory: args.data_directory,
        take_path: args.take_path,
        transposition: args.transposition,
        seed: seed.unwrap_or_default(),
    };
    if let Some(path) = &args.output {
        PlayerReport::check_output(path, ExportOptions::default())?;
    }

    let report = bob_api::build_report(&options, context)?;
    if let Some(path) = &args.output {
        report.save_to(path, ExportOptions::default(), context)?;
    }
    match &args.output {
        _ if args.prints_json => print_line(report.format_json()),
        Some(path) => print_line(format!("Wrote {}", path.display())),
        None => print_line(report.format_summary()),
    }
}
