//! `bob generate`: composes melodies in a style.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use bob_api::values::{parse_copy_length, parse_pitch_range, parse_pitch_set, parse_span};
use bob_api::{
    ChainStart, Export, GenerateOptions, GenerationMethod, Input, Key, Meter, MusicContent,
    NamedChoice, Pin, PinOptions, Pitch, PitchSet, SurpriseGoal, TaskContext, check_music_output,
    generate_seed,
};
use bob_formats::text::format_count;

use crate::args::{ExportArgs, MelodyArgs, ModelArgs, build_choice_parser, build_described_parser};
use crate::terminal::print_line;

const METHOD_DESCRIPTIONS: &[(GenerationMethod, &str)] = &[
    (GenerationMethod::Walk, "Sample each note in turn"),
    (GenerationMethod::Viterbi, "Search for the best melodies"),
    (GenerationMethod::Gibbs, "Resample one note at a time, given all the others"),
    (GenerationMethod::Metropolis, "Propose one change at a time, rejecting more as it goes"),
    (GenerationMethod::Pattern, "Substitute whole motifs, keeping the repeats of the --from piece"),
];

/// Compose new melodies in a style
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bob train tunes/hymns.abc -o hymns.style
  bob generate --style hymns.style --bars 16 --key D -o tune.musicxml
  bob generate --style hymns.style --from tunes/hymns.abc --piece 1 --method pattern --count 5 -o new.abc
  bob generate --style hymns.style --from tunes/cantus.abc --keep-bars 1-2 --final G4 -o tune.mid")]
pub struct GenerateArgs {
    /// The .mid, .html, .svg, .musicxml, .mxl, .abc, .csv or .wav file to write. {} in its name stands
    /// for each melody's name
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// The style to compose in, from `bob train`
    #[arg(long = "style", value_name = "S.style")]
    style: PathBuf,
    /// How many melodies to compose. The viterbi method gives that many of the best
    #[arg(long = "count", alias = "best", value_name = "N")]
    #[arg(default_value_t = GenerateOptions::default().result_count)]
    result_count: usize,
    /// Keep the rhythm, key and chords of this piece
    #[arg(long = "from", value_name = "PIECE")]
    source_piece: Option<PathBuf>,
    #[command(flatten)]
    melody: MelodyArgs,
    /// How many bars to compose without --from [default: 8, or the chart's]
    #[arg(long = "bars", value_name = "N")]
    bar_count: Option<usize>,
    /// The key, such as G or Dm [default: one of the style's]
    #[arg(long = "key", value_name = "KEY")]
    key: Option<Key>,
    /// The meter, such as 6/8 [default: one of the style's]
    #[arg(long = "meter", alias = "time", value_name = "METER")]
    meter: Option<Meter>,
    /// Follow the chords, key and meter of this chart
    #[arg(long = "chart", value_name = "CHART")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    pins: PinArgs,
    #[command(flatten)]
    sampler: SamplerArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pins")]
struct PinArgs {
    /// Fix the pitches of some notes, counted from 1, as in 1=G4,9=D. A bare 5-8 keeps those notes of
    /// the --from piece
    #[arg(long = "pin", value_name = "LIST", value_delimiter = ',')]
    pins: Vec<Pin>,
    /// Keep these bars of the --from piece, counted from 1, as in 1-2,8
    #[arg(long = "keep-bars", value_name = "LIST", value_delimiter = ',', value_parser = parse_span)]
    kept_bars: Vec<RangeInclusive<usize>>,
    /// The range, such as C4-G5 or 60-79 [default: about that of the piece, or of one in the style]
    #[arg(long = "range", value_name = "LOW-HIGH", value_parser = parse_pitch_range)]
    pitch_range: Option<RangeInclusive<Pitch>>,
    /// The last note, such as G4, G or any [default: the piece's, in any octave, or else the tonic]
    #[arg(long = "final", value_name = "PITCH", value_parser = parse_pitch_set)]
    final_pitches: Option<PitchSet>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct SamplerArgs {
    /// How the notes are chosen
    #[arg(long = "method", value_name = "METHOD", ignore_case = GenerationMethod::IGNORES_CASE)]
    #[arg(default_value = GenerationMethod::default().to_choice_name())]
    #[arg(value_parser = build_described_parser(METHOD_DESCRIPTIONS))]
    method: GenerationMethod,
    /// The surprise to aim for: typical, least for the likeliest melody, or a number of bits a note
    /// [default: typical]
    #[arg(long = "surprise", value_name = "AIM")]
    surprise: Option<SurpriseGoal>,
    /// Sample at this fixed temperature instead of aiming for a surprise. At 1, the model's own
    /// distribution is sampled
    #[arg(long = "temperature", value_name = "T")]
    temperature: Option<f64>,
    /// The most consecutive notes to share with a training melody, or none for no limit
    /// [default: by the corpus's size]
    #[arg(long = "longest-copy", value_name = "N", value_parser = parse_copy_length)]
    max_copy_length: Option<usize>,
    /// The number of steps for gibbs, metropolis or pattern [default: 2, 25 or 10 for each note]
    #[arg(long = "steps", value_name = "N")]
    step_count: Option<usize>,
    /// The melody that gibbs or metropolis starts from [default: the --from piece, or else a walk]
    #[arg(long = "start", value_name = "START", value_parser = build_choice_parser::<ChainStart>())]
    chain_start: Option<ChainStart>,
    /// How many states viterbi keeps at each note, if it cannot keep them all
    #[arg(long = "beam", value_name = "N", default_value_t = GenerateOptions::default().beam_width)]
    beam_width: usize,
    /// The most patterns to keep, in the order of `bob patterns --style` [default: all]
    #[arg(long = "top", value_name = "N")]
    max_patterns: Option<usize>,
}

pub fn run_generate(
    args: GenerateArgs,
    seed: Option<u64>,
    context: &mut TaskContext,
) -> Result<()> {
    let GenerateArgs { output, export, style, sampler, .. } = args;
    let PinArgs { pins, kept_bars, pitch_range, final_pitches } = args.pins;
    let seed = seed.unwrap_or_else(generate_seed);
    let options = GenerateOptions {
        result_count: args.result_count,
        source_piece: args.source_piece.map(Input::from),
        melody: args.melody.into(),
        bar_count: args.bar_count,
        key: args.key,
        meter: args.meter,
        chart: args.chart.map(Input::from),
        pins: PinOptions { pins, kept_bars, pitch_range, final_pitches },
        method: sampler.method,
        surprise: sampler.surprise,
        temperature: sampler.temperature,
        max_copy_length: sampler.max_copy_length,
        step_count: sampler.step_count,
        chain_start: sampler.chain_start,
        beam_width: sampler.beam_width,
        max_patterns: sampler.max_patterns,
        model: args.model.into(),
        seed: Some(seed),
    };
    options.validate()?;
    check_music_output(&output, MusicContent::Any, options.result_count, export.into())?;
    context.set_output_paths(&[&output]);

    let music = bob_api::generate_melodies(&style.into(), &options, context)?;
    music.save_to(&output, export.into(), context)?;
    print_line(music.format_summary())?;
    let written = format_count(music.pieces().len(), "melody");
    print_line(format!("Wrote {written} with seed {seed}: {}", output.display()))
}
