//! Arguments for the engine that generates BoB's answers.

use std::ops::RangeInclusive;

use bob_api::values::parse_pitch_range;
use bob_api::{Ablation, ChainKind, EngineKind, EngineOptions, GoalSource, NamedChoice, Pitch};

use super::choice::{build_choice_parser, build_described_parser};

const ENGINE_DESCRIPTIONS: &[(EngineKind, &str)] = &[
    (EngineKind::Jazz, "A model of real jazz solos, adapted to you"),
    (EngineKind::Thesis, "The algorithm of Belinda Thom's thesis"),
];

#[derive(clap::Args)]
#[command(next_help_heading = "How BoB answers")]
pub struct EngineArgs {
    /// The algorithm that generates the answers
    #[arg(long = "engine", value_name = "ENGINE", default_value = EngineKind::default().to_choice_name())]
    #[arg(value_parser = build_described_parser(ENGINE_DESCRIPTIONS))]
    engine: EngineKind,
    /// How closely an answer follows your call, from -1 (a contrast) to 1 (an echo)
    #[arg(long = "echo", value_name = "AMOUNT", allow_hyphen_values = true)]
    #[arg(default_value_t = EngineOptions::default().echo)]
    echo: f32,
    /// How far an answer leaves the chords, from -1 (inside) to 1 (outside)
    #[arg(long = "outside", value_name = "AMOUNT", allow_hyphen_values = true)]
    #[arg(default_value_t = EngineOptions::default().outside)]
    outside: f32,
    /// How many notes an answer has, from -1 (sparse) to 1 (busy)
    #[arg(long = "busy", value_name = "AMOUNT", allow_hyphen_values = true)]
    #[arg(default_value_t = EngineOptions::default().density)]
    density: f32,
    /// The range of BoB's instrument, such as Db3-Ab5 [default: a little beyond your own range]
    #[arg(long = "range", value_name = "LOW-HIGH", value_parser = parse_pitch_range)]
    pitch_range: Option<RangeInclusive<Pitch>>,
    /// Disable one component of the engine, to hear what it contributes
    #[arg(long = "without", value_name = "PART", value_parser = build_choice_parser::<Ablation>())]
    ablation: Option<Ablation>,
    /// The Markov chain that chooses the thesis engine's pitches [default: practical]
    #[arg(long = "chain", value_name = "CHAIN", value_parser = build_choice_parser::<ChainKind>())]
    chain_kind: Option<ChainKind>,
    /// Whether the thesis engine copies each bar's modes from the call or predicts them [default: copy]
    #[arg(long = "goals", value_name = "GOALS", value_parser = build_choice_parser::<GoalSource>())]
    goal_source: Option<GoalSource>,
}

impl From<EngineArgs> for EngineOptions {
    fn from(args: EngineArgs) -> Self {
        Self {
            engine: args.engine,
            echo: args.echo,
            outside: args.outside,
            density: args.density,
            pitch_range: args.pitch_range,
            ablation: args.ablation,
            chain_kind: args.chain_kind,
            goal_source: args.goal_source,
        }
    }
}
