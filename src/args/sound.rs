//! Arguments for the instruments and levels of BoB and the band.

use std::path::PathBuf;

use bob_api::values::{parse_instrument, parse_level};
use bob_api::{Role, SOLO_INSTRUMENTS, SoloInstrument, SoundOptions};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
#[command(next_help_heading = "Sound")]
pub struct SoundArgs {
    /// A General MIDI bank to use instead of the built-in sounds
    #[arg(long = "soundfont", value_name = "FILE.sf2")]
    soundfont: Option<PathBuf>,
    /// BoB's instrument, which also sets its range. Some need a --soundfont [default: alto]
    #[arg(long = "instrument", value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = build_instrument_parser())]
    instrument: Option<&'static SoloInstrument>,
    /// Levels from 0 to 1.5 for player, bob, bass, piano and drums, such as piano=0,bass=1.2
    #[arg(long = "mix", value_name = "PART=LEVEL", value_delimiter = ',', value_parser = parse_level)]
    levels: Vec<(Role, f32)>,
}

impl From<SoundArgs> for SoundOptions {
    fn from(args: SoundArgs) -> Self {
        Self { soundfont: args.soundfont, instrument: args.instrument, levels: args.levels }
    }
}

fn build_instrument_parser() -> impl TypedValueParser<Value = &'static SoloInstrument> {
    let names = SOLO_INSTRUMENTS.map(|instrument| instrument.name);
    PossibleValuesParser::new(names).try_map(|name| parse_instrument(&name))
}
