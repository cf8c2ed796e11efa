//! `bob convert`: reads music in one format and writes it in another.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{ReadOptions, TaskContext};
use bob_formats::text::format_count;

use crate::args::{ExportArgs, convert_paths};
use crate::terminal::print_line;

/// Read music in any format, and write it in another
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  bob convert tunes/hymns.abc --piece "Evening" -o chart.txt
  bob convert tunes/solos.abc -o notes.csv
  bob convert tunes/solos.abc --unfold -o "{}.mid""#)]
pub struct ConvertArgs {
    /// MusicXML, MIDI, ABC, kern, iReal Pro, Weimar or chart files, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The .csv, .abc, .mid, .html, .svg, .musicxml, .mxl, .wav or .txt file to write. {} in its name
    /// stands for each tune's name
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// Convert only the tune with this title or number
    #[arg(long = "piece", value_name = "NAME")]
    piece: Option<String>,
    /// Convert the part with this name or number, or "all" [default: the top line for .csv, else all]
    #[arg(long = "part", value_name = "NAME")]
    part: Option<String>,
    /// Write out repeats, endings and jumps
    #[arg(long = "unfold")]
    unfolds_repeats: bool,
}

pub fn run_convert(args: ConvertArgs, context: &TaskContext) -> Result<()> {
    let ConvertArgs { inputs, output, export, piece, part, unfolds_repeats } = args;
    let options = ReadOptions { piece, part, unfolds_repeats };
    let tune_count =
        bob_api::convert_music(&convert_paths(inputs), &output, &options, export.into(), context)?;
    print_line(format!("Wrote {}: {}", format_count(tune_count, "tune"), output.display()))
}
