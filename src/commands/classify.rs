//! `bob classify`: assigns melodies to styles.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{ClassificationResults, ClassifyOptions, Export, ExportOptions, Folds, TaskContext};

use crate::args::{MelodyArgs, ModelArgs, convert_paths};
use crate::terminal::print_line;

/// Say which style each piece is in, or that it is in none of them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob train tunes/solos.abc -o blues.style
  bob train tunes/hymns.abc -o hymns.style
  bob classify tunes/cantus.abc --style blues.style --style hymns.style
  bob classify tunes/solos.abc tunes/hymns.abc --folds loo")]
pub struct ClassifyArgs {
    /// The melodies to classify, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Write each piece's posteriors and bits to this .csv file
    #[arg(short = 'o', long = "output", value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// A style to choose among. Repeat the option for each
    #[arg(long = "style", value_name = "S.style")]
    styles: Vec<PathBuf>,
    /// Treat each FILE as a class, and cross-validate in this many folds, or loo to leave one out
    #[arg(long = "folds", value_name = "N")]
    folds: Option<Folds>,
    #[command(flatten)]
    melody: MelodyArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run_classify(
    args: ClassifyArgs,
    seed: Option<u64>,
    context: &mut TaskContext,
) -> Result<()> {
    let options = ClassifyOptions {
        melody: args.melody.into(),
        style: convert_paths(args.styles),
        folds: args.folds,
        model: args.model.into(),
        seed: seed.unwrap_or_default(),
    };
    options.validate()?;
    if let Some(path) = &args.output {
        ClassificationResults::check_output(path, ExportOptions::default())?;
    }
    context.set_output_paths(args.output.as_slice());

    let results = bob_api::classify_melodies(&convert_paths(args.inputs), &options, context)?;
    print_line(results.format_summary())?;
    if let Some(path) = &args.output {
        results.save_to(path, ExportOptions::default(), context)?;
        print_line(format!("Wrote {}", path.display()))?;
    }
    Ok(())
}
