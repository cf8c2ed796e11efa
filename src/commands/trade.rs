//! `bob trade`: answers a recorded or written solo.

use std::path::PathBuf;

use anyhow::Result;
use bob_api::{Export, Feel, Input, MusicContent, TaskContext, TradeOptions, check_music_output};

use crate::args::{EngineArgs, ExportArgs, SoloArgs, SoundArgs};
use crate::terminal::print_line;

/// Have BoB answer a recorded or written solo, over the band
#[derive(clap::Args)]
#[command(after_help = "Example:
  bob trade tunes/solos.abc --piece 1 --chart tunes/blues.txt -o fours.wav")]
pub struct TradeArgs {
    /// A recording, MIDI take or score, whose first, third, fifth… turns are the calls
    #[arg(value_name = "TAKE")]
    take: PathBuf,
    /// The file to write: .mid or .wav with the band, or .html, .svg, .musicxml, .mxl or .abc with the
    /// two solo lines
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
    /// The player whose style BoB plays in [default: picked up from the calls]
    #[arg(long = "player", value_name = "P.bob")]
    player: Option<PathBuf>,
    /// The number of bars in each turn
    #[arg(long = "turn", value_name = "TURN", default_value_t = TradeOptions::default().turn_bars)]
    turn_bars: usize,
    /// The number of bars that the take plays alone before trading starts
    #[arg(long = "warm-up", value_name = "BARS")]
    #[arg(default_value_t = TradeOptions::default().warm_up_bars)]
    warm_up_bars: usize,
    /// The band's style: swing, ballad, waltz, straight, bossa or funk [default: the chart's]
    #[arg(long = "feel", value_name = "FEEL")]
    feel: Option<Feel>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    solo: SoloArgs,
    #[command(flatten)]
    sound: SoundArgs,
}

pub fn run_trade(args: TradeArgs, seed: Option<u64>, context: &mut TaskContext) -> Result<()> {
    let TradeArgs { take, output, export, .. } = args;
    let options = TradeOptions {
        player: args.player.map(Input::from),
        turn_bars: args.turn_bars,
        warm_up_bars: args.warm_up_bars,
        feel: args.feel,
        engine: args.engine.into(),
        solo: args.solo.into(),
        sound: args.sound.into(),
        seed,
    };
    options.validate()?;
    check_music_output(&output, MusicContent::Trade, 1, export.into())?;
    context.set_output_paths(&[&output]);

    let music = bob_api::trade_solos(&take.into(), &options, context)?;
    music.save_to(&output, export.into(), context)?;
    print_line(format!("{}: {}", music.format_summary(), output.display()))
}
