//! The arguments of `bob jam`.

use std::path::PathBuf;

use bob_api::values::{parse_span, parse_tempo};
use bob_engrave::Transposition;
use bob_midi_io::{ClockMode, PortConfig};
use bob_session::protocol::PracticeOptions;

use crate::args::{EngineArgs, SoundArgs};

/// Play with BoB and the band, in your browser or on MIDI ports
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bob jam\n  bob jam tunes/bossa.txt --tempo 120 --player me.bob"
)]
pub struct JamArgs {
    /// The tune to play, in any format with chords [default: the page's last, or a blues]
    #[arg(id = "chart", value_name = "CHART")]
    pub(super) chart: Option<PathBuf>,
    /// The title or number of the tune, in a chart that has many
    #[arg(long = "piece", value_name = "NAME", requires = "chart")]
    pub(super) piece: Option<String>,
    /// The player to trade with and to add warm-ups to [default: player.bob in BoB's data directory]
    #[arg(long = "player", value_name = "P.bob")]
    pub(super) player: Option<PathBuf>,
    /// BoB's data directory, where takes are saved [default: "bob" in your application data]
    #[arg(long = "home", env = "BOB_HOME", value_name = "FOLDER")]
    pub(super) data_directory: Option<PathBuf>,
    /// The port on this computer, or 0 for any [default: 7312, or any if that is busy]
    #[arg(id = "port", long = "port", value_name = "N")]
    pub(super) port: Option<u16>,
    /// Print the page's address without opening a browser
    #[arg(id = "no_open", long = "no-open")]
    pub(super) no_open: bool,
    /// Who reads the page: concert, bb, tenor, eb, baritone or bass [default: as last time]
    #[arg(id = "written_for", long = "written-for", value_name = "INSTRUMENT")]
    pub(super) transposition: Option<Transposition>,
    #[command(flatten)]
    pub(super) practice: PracticeArgs,
    #[command(flatten)]
    pub(super) engine: EngineArgs,
    #[command(flatten)]
    pub(super) sound: SoundArgs,
    #[command(flatten)]
    pub(super) midi: MidiArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Practice")]
pub(super) struct PracticeArgs {
    /// Quarter notes a minute [default: the chart's]
    #[arg(long = "tempo", value_name = "TEMPO", value_parser = parse_tempo)]
    tempo_bpm: Option<f64>,
    /// swing, ballad, bossa, funk, waltz or straight [default: the chart's]
    #[arg(long = "feel", value_name = "FEEL")]
    feel: Option<String>,
    /// Bars in each turn, "chorus", or "free" to have BoB answer when you stop [default: 4]
    #[arg(long = "turn", value_name = "BARS")]
    turn_length: Option<String>,
    /// Choruses that you play alone first, for BoB to learn from
    #[arg(long = "warm-up", default_value_t = 0, value_name = "CHORUSES")]
    warm_up_choruses: u8,
    /// BoB takes the first turn
    #[arg(long = "bob-first")]
    bob_first: bool,
    /// Go round only these bars, such as 9-12
    #[arg(long = "loop", value_name = "FIRST-LAST", value_parser = parse_loop_bars)]
    loop_bars: Option<[usize; 2]>,
    /// Change the tempo by this much each chorus
    #[arg(id = "ramp", long = "ramp", default_value_t = 0, value_name = "BPM")]
    ramp_step_bpm: u8,
    /// The tempo at which the ramp stops [default: 300]
    #[arg(long = "ramp-to", value_name = "TEMPO", value_parser = parse_tempo, requires = "ramp")]
    ramp_target_bpm: Option<f64>,
    /// Play each chorus so many semitones higher: 5 goes round the cycle of fourths
    #[arg(
        long = "modulate",
        default_value_t = 0,
        value_name = "SEMITONES",
        allow_hyphen_values = true
    )]
    modulation_semitones: i8,
    /// End the tune after so many choruses of trading [default: never]
    #[arg(long = "choruses", value_name = "N")]
    chorus_count: Option<u16>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "MIDI ports, with no browser")]
#[group(conflicts_with_all = ["port", "no_open", "soundfont", "written_for"])]
pub(super) struct MidiArgs {
    /// The keyboard or program to listen to, by any part of its name
    #[arg(long = "midi-in", value_name = "NAME")]
    input_name: Option<String>,
    /// The synthesiser or program to play on, by any part of its name
    #[arg(long = "midi-out", value_name = "NAME")]
    output_name: Option<String>,
    /// Use MIDI ports, and leave those that are not named for a DAW or a patchbay to connect
    #[arg(long = "midi")]
    use_midi: bool,
    /// Pass your keys on to the output, if they make no sound of their own
    #[arg(long = "thru")]
    thru: bool,
    /// Send MIDI clock, or follow another's
    #[arg(id = "clock", long = "clock", value_name = "CLOCK", value_enum)]
    clock_direction: Option<ClockDirection>,
    /// Where the clock goes or comes from [default: with the notes]
    #[arg(long = "clock-port", value_name = "NAME", requires = "clock")]
    clock_port_name: Option<String>,
    /// List the ports that can be named
    #[arg(long = "list-ports")]
    pub list_ports: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ClockDirection {
    #[value(name = "send")]
    Send,
    #[value(name = "follow")]
    Follow,
}

impl From<PracticeArgs> for PracticeOptions {
    fn from(args: PracticeArgs) -> Self {
        Self {
            tempo_bpm: args.tempo_bpm,
            feel: args.feel,
            turn_length: args.turn_length,
            warm_up_choruses: args.warm_up_choruses,
            bob_first: args.bob_first,
            loop_bars: args.loop_bars,
            ramp_step_bpm: args.ramp_step_bpm,
            ramp_target_bpm: args.ramp_target_bpm,
            modulation_semitones: args.modulation_semitones,
            chorus_count: args.chorus_count,
        }
    }
}

impl MidiArgs {
    /// Returns `None` if no argument selects MIDI ports.
    pub fn into_port_config(self) -> Option<PortConfig> {
        let has_named_port = self.input_name.is_some() || self.output_name.is_some();
        if !(self.use_midi || self.thru || has_named_port || self.clock_direction.is_some()) {
            return None;
        }
        Some(PortConfig {
            input_name: self.input_name,
            output_name: self.output_name,
            clock_mode: match self.clock_direction {
                None => ClockMode::Internal,
                Some(ClockDirection::Send) => ClockMode::Send,
                Some(ClockDirection::Follow) => ClockMode::Follow,
            },
            clock_port_name: self.clock_port_name,
            thru: self.thru,
        })
    }
}

/// Parses `text` as the first and last bar of a loop.
fn parse_loop_bars(text: &str) -> Result<[usize; 2], &'static str> {
    let bars = parse_span(text)
        .map_err(|_| "expected FIRST-LAST with 1 <= FIRST <= LAST, such as 9-12")?;
    Ok([*bars.start(), *bars.end()])
}
