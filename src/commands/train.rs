//! `bob train`: trains a style on a corpus of melodies.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, ExportOptions, Folds, Style, TaskContext, TrainOptions};

use crate::args::{MelodyArgs, ModelArgs, SelectionArgs, convert_paths};
use crate::terminal::print_line;

/// Learn a style from a corpus of melodies
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob train tunes/solos.abc -o blues.style
  bob train tunes/hymns.abc --preset idyom --viewpoints cpint:dur,cpintfref -o hymns.style")]
pub struct TrainArgs {
    /// The melodies to learn from, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The style file to write
    #[arg(short = 'o', long = "output", value_name = "S.style")]
    output: PathBuf,
    #[command(flatten)]
    melody: MelodyArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The folds by which --select compares viewpoints: a number, loo to leave one out, or a CSV file
    /// of name,fold [default: 10]
    #[arg(long = "folds", value_name = "N")]
    folds: Option<Folds>,
}

pub fn run_train(args: TrainArgs, seed: Option<u64>, context: &mut TaskContext) -> Result<()> {
    let options = TrainOptions {
        melody: args.melody.into(),
        model: args.model.into(),
        selection: args.selection.into(),
        folds: args.folds,
        seed: seed.unwrap_or_default(),
    };
    options.validate()?;
    Style::check_output(&args.output, ExportOptions::default())?;
    context.set_output_paths(&[&args.output]);

    let style = bob_api::train_style(&convert_paths(args.inputs), &options, context)?;
    style.save_to(&args.output, ExportOptions::default(), context)?;
    print_line(format!("Learned from {}: {}", style.format_summary(), args.output.display()))
}
