//! `bob predict`: measures the surprise of each note.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, ExportOptions, Folds, Input, PredictOptions, Predictions, TaskContext};

use crate::args::{MelodyArgs, ModelArgs, SelectionArgs, convert_paths};
use crate::terminal::print_line;

/// Measure how surprising each note is, under a style or by cross-validation
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob predict tunes/solos.abc -o notes.csv -o plots.html
  bob predict tunes/hymns.abc --preset idyom --viewpoints cpitch,cpint:dur --folds loo -o notes.csv
  bob train tunes/solos.abc -o blues.style
  bob predict tunes/hymns.abc --style blues.style -o surprise.svg")]
pub struct PredictArgs {
    /// The melodies to predict, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Write a .csv table of notes, a .json summary, or .html or .svg plots. Repeat the option for several
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Predict with this style instead of cross-validating. Model options override the style's own
    #[arg(long = "style", value_name = "S.style")]
    style: Option<PathBuf>,
    /// Predict each fold from the others. Give a number, loo to leave one out, or a CSV file of
    /// name,fold [default: 10]
    #[arg(long = "folds", value_name = "N")]
    folds: Option<Folds>,
    /// Add this file or directory to the training data of every fold. With --folds 1, it is all of that data
    #[arg(long = "pretrain", value_name = "FILE")]
    pretraining: Vec<PathBuf>,
    /// Add a column for the probability of every pitch
    #[arg(long = "distributions")]
    keeps_distributions: bool,
    #[command(flatten)]
    melody: MelodyArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run_predict(args: PredictArgs, seed: Option<u64>, context: &mut TaskContext) -> Result<()> {
    let options = PredictOptions {
        melody: args.melody.into(),
        style: args.style.map(Input::from),
        folds: args.folds,
        pretraining: convert_paths(args.pretraining),
        keeps_distributions: args.keeps_distributions,
        model: args.model.into(),
        selection: args.selection.into(),
        seed: seed.unwrap_or_default(),
    };
    options.validate()?;
    for path in &args.outputs {
        Predictions::check_output(path, ExportOptions::default())?;
    }
    context.set_output_paths(&args.outputs);

    let predictions = bob_api::predict_melodies(&convert_paths(args.inputs), &options, context)?;
    for path in &args.outputs {
        predictions.save_to(path, ExportOptions::default(), context)?;
    }
    print_line(predictions.format_summary())?;
    for path in &args.outputs {
        print_line(format!("Wrote {}", path.display()))?;
    }
    Ok(())
}
