//! `bob harmonize`: finds chords for melodies.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{
    Export, HarmonizationMethod, HarmonizeOptions, MusicContent, NamedChoice, TaskContext,
    check_music_output,
};
use bob_formats::text::format_count;

use crate::args::{ExportArgs, MelodyArgs, build_described_parser};
use crate::terminal::print_line;

const METHOD_DESCRIPTIONS: &[(HarmonizationMethod, &str)] = &[
    (HarmonizationMethod::Viterbi, "The likeliest sequences, in order"),
    (HarmonizationMethod::Sample, "Random sequences, each drawn with its probability"),
];

/// Find chords for a melody
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  bob train tunes/hymns.abc -o hymns.style
  bob harmonize tunes/cantus.abc --style hymns.style -o chart.txt
  bob harmonize tunes/cantus.abc --style hymns.style --method sample --count 3 -o "{}.musicxml""#)]
pub struct HarmonizeArgs {
    /// A melody, or a file or directory of them
    #[arg(value_name = "MELODY")]
    input: PathBuf,
    /// The .txt chart, or the .html, .svg, .musicxml, .mxl, .abc or .mid lead sheet, to write. {} in
    /// its name stands for each harmonisation's name
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// A style that was trained on melodies with chords
    #[arg(long = "style", value_name = "S.style")]
    style: PathBuf,
    /// How the chord sequences are chosen
    #[arg(long = "method", value_name = "METHOD", ignore_case = HarmonizationMethod::IGNORES_CASE)]
    #[arg(default_value = HarmonizationMethod::default().to_choice_name())]
    #[arg(value_parser = build_described_parser(METHOD_DESCRIPTIONS))]
    method: HarmonizationMethod,
    /// How many harmonisations to make of each melody
    #[arg(long = "count", alias = "best", value_name = "N")]
    #[arg(default_value_t = HarmonizeOptions::default().result_count)]
    result_count: usize,
    #[command(flatten)]
    melody: MelodyArgs,
}

pub fn run_harmonize(
    args: HarmonizeArgs,
    seed: Option<u64>,
    context: &mut TaskContext,
) -> Result<()> {
    let HarmonizeArgs { input, output, export, style, method, result_count, melody } = args;
    let options = HarmonizeOptions { melody: melody.into(), method, result_count, seed };
    options.validate()?;
    check_music_output(&output, MusicContent::Chords, result_count, export.into())?;
    context.set_output_paths(&[&output]);

    let music = bob_api::harmonize_melodies(&input.into(), &style.into(), &options, context)?;
    music.save_to(&output, export.into(), context)?;
    print_line(music.format_summary())?;
    let written = format_count(music.pieces().len(), "harmonisation");
    let seed_clause = music.seed().map_or_default(|seed| format!(" with seed {seed}"));
    print_line(format!("Wrote {written}{seed_clause}: {}", output.display()))
}
