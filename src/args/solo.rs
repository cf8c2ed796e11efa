//! Arguments that select a solo and its chart, and describe how it kept time.

use std::path::PathBuf;

use bob_api::{BeatOptions, Input, SoloOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "The solo and its chart")]
pub struct SoloArgs {
    /// The chords that the solo was played over [default: its own]
    #[arg(long = "chart", value_name = "CHART")]
    chart: Option<PathBuf>,
    /// The title or number of the tune, in a file or a chart that has several
    #[arg(long = "piece", value_name = "NAME")]
    piece: Option<String>,
    /// The title or number of the chart's tune, when --piece is needed for the solo
    #[arg(long = "chart-piece", value_name = "NAME")]
    chart_piece: Option<String>,
    /// The name or number of the part with the solo [default: the top line]
    #[arg(long = "part", value_name = "NAME")]
    part: Option<String>,
    /// The solo's bar at which the chorus starts, after a count-in or a full bar that holds only a pickup
    #[arg(long = "first-bar", value_name = "N")]
    first_bar: Option<usize>,
    #[command(flatten)]
    beat: BeatArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Finding the beat")]
struct BeatArgs {
    /// The approximate tempo of a take with no click, in quarter notes a minute. Any other take is
    /// traded at this tempo
    #[arg(long = "tempo", value_name = "TEMPO")]
    tempo: Option<f64>,
    /// The take starts with this many claps, clicks or notes, one to a beat, before bar 1
    #[arg(long = "count-in", value_name = "BEATS")]
    count_in_beats: Option<usize>,
    /// The take keeps exactly to its tempo, from the very start of its file
    #[arg(long = "click")]
    has_click: bool,
    /// A MIDI take was played freely, so the beats in its file should be ignored
    #[arg(long = "no-click")]
    has_no_click: bool,
}

impl From<SoloArgs> for SoloOptions {
    fn from(args: SoloArgs) -> Self {
        let BeatArgs { tempo, count_in_beats, has_click, has_no_click } = args.beat;
        Self {
            chart: args.chart.map(Input::from),
            piece: args.piece,
            chart_piece: args.chart_piece,
            part: args.part,
            first_bar: args.first_bar,
            beat: BeatOptions { tempo, count_in_beats, has_click, has_no_click },
        }
    }
}
