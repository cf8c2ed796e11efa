//! `bob counterpoint`: composes a second line against a cantus firmus.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{CounterpointOptions, Export, MusicContent, TaskContext, check_music_output};
use bob_formats::text::format_count;

use crate::args::{ExportArgs, MelodyArgs};
use crate::terminal::print_line;

/// Write a first-species counterpoint to a cantus firmus
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob train tunes/hymns.abc -o hymns.style
  bob counterpoint tunes/cantus.abc --style hymns.style --below -o exercise.musicxml")]
pub struct CounterpointArgs {
    /// The given line
    #[arg(value_name = "CANTUS")]
    cantus: PathBuf,
    /// The .html, .svg, .musicxml, .mxl, .abc, .mid, .csv or .wav file to write. {} in its name stands
    /// for each exercise's name
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// A style that was trained on music in two or more voices
    #[arg(long = "style", value_name = "S.style")]
    style: PathBuf,
    /// Write the new line below the cantus instead of above it
    #[arg(long = "below")]
    is_below: bool,
    /// How many of the likeliest lines to write
    #[arg(long = "count", alias = "best", value_name = "N")]
    #[arg(default_value_t = CounterpointOptions::default().result_count)]
    result_count: usize,
    #[command(flatten)]
    melody: MelodyArgs,
}

pub fn run_counterpoint(args: CounterpointArgs, context: &mut TaskContext) -> Result<()> {
    let CounterpointArgs { cantus, output, export, style, is_below, result_count, melody } = args;
    let options = CounterpointOptions { melody: melody.into(), is_below, result_count };
    options.validate()?;
    check_music_output(&output, MusicContent::Any, result_count, export.into())?;
    context.set_output_paths(&[&output]);

    let music = bob_api::compose_counterpoint(&cantus.into(), &style.into(), &options, context)?;
    music.save_to(&output, export.into(), context)?;
    let written = format_count(music.pieces().len(), "counterpoint");
    print_line(format!("Wrote {written}: {}", output.display()))
}
