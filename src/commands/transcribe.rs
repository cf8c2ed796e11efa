//! `bob transcribe`: converts a recording or a MIDI take to notation.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{TaskContext, TranscribeOptions};
use bob_formats::text::format_count;

use crate::args::{ExportArgs, SoloArgs};
use crate::terminal::print_line;

/// Write down a recording or a MIDI take
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  bob convert tunes/solos.abc --piece "First steps" -o solo.wav
  bob transcribe solo.wav --chart tunes/blues.txt -o solo.musicxml
  bob transcribe solo.wav --tempo 96 -o notes.csv"#)]
pub struct TranscribeArgs {
    /// A recording or a MIDI file of one soloist, or a directory of them
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// The .html, .svg, .musicxml, .mxl, .abc, .mid or .csv file to write. {} in its name stands for
    /// each take's name
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// Finalise the rhythm of each beat one beat after it ends, as a jam does
    #[arg(long = "live")]
    is_live: bool,
    #[command(flatten)]
    solo: SoloArgs,
}

pub fn run_transcribe(args: TranscribeArgs, context: &TaskContext) -> Result<()> {
    let TranscribeArgs { input, output, export, is_live, solo } = args;
    let options = TranscribeOptions { solo: solo.into(), is_live };
    let take_count =
        bob_api::transcribe_to_file(&input.into(), &output, &options, export.into(), context)?;
    print_line(format!("Transcribed {}: {}", format_count(take_count, "take"), output.display()))
}
