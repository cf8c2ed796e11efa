//! `bob thesis`: reruns the experiments of Belinda Thom's thesis.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, ExportOptions, TaskContext, ThesisExperimentOptions, ThesisResults};

use crate::args::convert_paths;
use crate::terminal::print_line;

/// Rerun the experiments of Belinda Thom's thesis: its tables 5.8, 5.9, 5.10, 6.8 and 6.9
#[derive(clap::Args)]
#[command(after_help = "Example:
  bob thesis tunes/solos.abc -o tables.json -o curves.svg")]
pub struct ThesisArgs {
    /// For each musician, a player file, or a file or directory of solos to learn from
    #[arg(value_name = "MUSICIAN", required_unless_present = "omnibook_directory")]
    musicians: Vec<PathBuf>,
    /// The directory with Mohawk_1.xml and Mohawk_2.xml, to use the thesis's own bars and modes of Parker's
    #[arg(long = "omnibook", value_name = "FOLDER")]
    omnibook_directory: Option<PathBuf>,
    /// Also write the tables to a .json file, or the hardness and instability curves to a .svg file
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
}

pub fn run_thesis(args: ThesisArgs, seed: Option<u64>, context: &mut TaskContext) -> Result<()> {
    let ThesisArgs { musicians, omnibook_directory, outputs } = args;
    let options = ThesisExperimentOptions { omnibook_directory, seed: seed.unwrap_or_default() };
    for path in &outputs {
        ThesisResults::check_output(path, ExportOptions::default())?;
    }
    context.set_output_paths(&outputs);

    let results = bob_api::run_thesis_experiments(&convert_paths(musicians), &options, context)?;
    print_line(results.format_summary())?;
    for path in &outputs {
        results.save_to(path, ExportOptions::default(), context)?;
    }
    Ok(())
}
