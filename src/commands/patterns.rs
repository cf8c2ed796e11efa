//! `bob patterns`: finds the significant repeats in melodies.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, Input, PatternOptions, PatternResults, TaskContext};

use crate::args::{ExportArgs, MelodyArgs, convert_paths};
use crate::terminal::print_line;

/// Find the significant repeats inside a melody
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob patterns tunes/solos.abc -o patterns.html
  bob patterns tunes/solos.abc --piece 2 --top 3 --json")]
pub struct PatternsArgs {
    /// The melodies to search, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Print JSON instead of text
    #[arg(long = "json")]
    prints_json: bool,
    /// Write a .html or .svg score, a .csv table of notes, or .json. Repeat the option for several
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    export: ExportArgs,
    /// The style that says how likely a repeat is by chance [default: the melody's own statistics]
    #[arg(long = "style", value_name = "S.style")]
    style: Option<PathBuf>,
    /// The most patterns to report for each melody
    #[arg(long = "top", value_name = "N", default_value_t = PatternOptions::default().max_patterns)]
    max_patterns: usize,
    #[command(flatten)]
    melody: MelodyArgs,
}

pub fn run_patterns(args: PatternsArgs, context: &mut TaskContext) -> Result<()> {
    let options = PatternOptions {
        melody: args.melody.into(),
        style: args.style.map(Input::from),
        max_patterns: args.max_patterns,
    };
    let export_options = PatternResults::check_outputs(&args.outputs, args.export.into())?;
    context.set_output_paths(&args.outputs);

    let results = bob_api::find_patterns(&convert_paths(args.inputs), &options, context)?;
    for (path, export_options) in args.outputs.iter().zip(export_options) {
        results.save_to(path, export_options, context)?;
    }
    if args.prints_json {
        return print_line(results.format_json());
    }
    print_line(results.format_summary())?;
    for path in &args.outputs {
        print_line(format!("Wrote {}", path.display()))?;
    }
    Ok(())
}
