//! `bob learn`: learns a player from solos.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use bob_api::values::{parse_mode_count, parse_span};
use bob_api::{
    Export, ExportOptions, LearnOptions, ModeCountRule, NamedChoice, Player, Segmentation,
    TaskContext, TiePolicy,
};

use crate::args::{SoloArgs, build_choice_parser, convert_paths};
use crate::terminal::print_line;

/// Learn a player's style from their solos
#[derive(clap::Args)]
#[command(after_help = "Example:
  bob learn tunes/solos.abc --chart tunes/blues.txt -o me.bob")]
pub struct LearnArgs {
    /// Recordings, MIDI takes or scores of solos, or directories of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The player file to write
    #[arg(short = 'o', long = "output", value_name = "P.bob")]
    output: PathBuf,
    /// Learn only from these bars of each file, counted from 1, such as 2-13,26-73
    #[arg(long = "bars", value_name = "BARS", value_delimiter = ',', value_parser = parse_span)]
    bar_ranges: Vec<RangeInclusive<usize>>,
    /// How many pitch-class, interval and direction modes to learn, such as 5,4,3, or "thesis" to
    /// choose by the thesis's rule [default: BoB chooses]
    #[arg(long = "modes", value_name = "MODES", value_parser = parse_mode_count)]
    mode_count: Option<ModeCountRule>,
    /// Whether each mode describes a kind of bar or a kind of phrase
    #[arg(long = "segments", value_name = "SEGMENTS")]
    #[arg(default_value = LearnOptions::default().segmentation.to_choice_name())]
    #[arg(value_parser = build_choice_parser::<Segmentation>())]
    segmentation: Segmentation,
    /// Whether a tied note counts as repeats of itself, as in the thesis, or is told apart from them
    #[arg(long = "ties", value_name = "TIES")]
    #[arg(default_value = LearnOptions::default().tie_policy.to_choice_name())]
    #[arg(value_parser = build_choice_parser::<TiePolicy>())]
    tie_policy: TiePolicy,
    #[command(flatten)]
    solo: SoloArgs,
}

pub fn run_learn(args: LearnArgs, seed: Option<u64>, context: &TaskContext) -> Result<()> {
    let options = LearnOptions {
        solo: args.solo.into(),
        bar_ranges: args.bar_ranges,
        mode_count: args.mode_count.unwrap_or_default(),
        segmentation: args.segmentation,
        tie_policy: args.tie_policy,
        seed: seed.unwrap_or_default(),
    };
    options.validate()?;
    Player::check_output(&args.output, ExportOptions::default())?;

    let player = bob_api::learn_player(&convert_paths(args.inputs), &options, context)?;
    player.save_to(&args.output, ExportOptions::default(), context)?;
    print_line(format!("Learned {}: {}", player.format_summary(), args.output.display()))
}
