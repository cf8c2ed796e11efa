//! Arguments that select the melodies to model.

use std::path::PathBuf;

use bob_api::{Input, MelodyOptions};

#[derive(clap::Args)]
pub struct MelodyArgs {
    /// Use only the tune with this title or number
    #[arg(long = "piece", value_name = "NAME")]
    piece: Option<String>,
    /// Use the part with this name or number [default: the top line]
    #[arg(long = "part", value_name = "NAME")]
    part: Option<String>,
    /// Write out repeats, endings and jumps first
    #[arg(long = "unfold")]
    unfolds_repeats: bool,
    /// Take chords from charts or RomanText analyses, or a directory of them, that have the melodies' names
    #[arg(long = "chords", value_name = "FILE")]
    chords: Option<PathBuf>,
}

impl From<MelodyArgs> for MelodyOptions {
    fn from(args: MelodyArgs) -> Self {
        Self {
            piece: args.piece,
            part: args.part,
            unfolds_repeats: args.unfolds_repeats,
            chords: args.chords.map(Input::from),
        }
    }
}

/// Converts each of `paths` to an input.
pub fn convert_paths(paths: Vec<PathBuf>) -> Vec<Input> {
    paths.into_iter().map(Input::from).collect()
}
