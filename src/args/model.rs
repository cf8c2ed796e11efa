//! Arguments that configure a viewpoint model and select its viewpoints.

use bob_api::values::{parse_escape_method, parse_memory_mode, parse_target, parse_viewpoints};
use bob_api::{
    EscapeMethod, MemoryMode, ModelOptions, NamedChoice, OrderBound, PpmOptions, Preset,
    SelectionOptions, Target, Viewpoint,
};
use clap::builder::BoolishValueParser;

use super::choice::build_choice_parser;

#[derive(clap::Args)]
#[command(next_help_heading = "Model options")]
pub struct ModelArgs {
    /// Use IDyOM's method and defaults instead of learned weights
    #[arg(long = "preset", value_name = "PRESET", ignore_case = Preset::IGNORES_CASE)]
    #[arg(value_parser = build_choice_parser::<Preset>())]
    preset: Option<Preset>,
    /// Which of the short-term and long-term models to use: stm, ltm, ltm+, both or both+
    /// [default: both, or both+ for idyom]
    #[arg(long = "models", value_name = "MODELS", value_parser = parse_memory_mode)]
    memory: Option<MemoryMode>,
    /// The viewpoints, such as cpitch,cpint:dur, where a colon links two. `bob viewpoints` lists them
    #[arg(long = "viewpoints", value_name = "LIST", value_parser = parse_viewpoints)]
    viewpoint_lists: Vec<Vec<Viewpoint>>,
    /// What to predict: any of cpitch, onset and dur [default: cpitch]
    #[arg(long = "target", alias = "targets", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = parse_target)]
    targets: Vec<Target>,
    /// The longest context, in notes, or none for no limit [default: none]
    #[arg(long = "order-bound", value_name = "N")]
    order_bound: Option<OrderBound>,
    /// Model all the voices, as a sequence of vertical slices
    #[arg(long = "slices")]
    uses_slices: bool,
    #[command(flatten)]
    classical: ClassicalArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of --preset idyom")]
struct ClassicalArgs {
    /// The long-term model's escape method: a, b, c, d or x [default: c]
    #[arg(long = "ltm-escape", value_name = "METHOD", value_parser = parse_escape_method)]
    long_term_escape: Option<EscapeMethod>,
    /// The same as --order-bound, for the long-term model alone
    #[arg(long = "ltm-order-bound", value_name = "N")]
    long_term_order_bound: Option<OrderBound>,
    /// Whether the long-term model mixes all orders instead of backing off [default: yes]
    #[arg(long = "ltm-mixtures", value_name = "YES|NO")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    long_term_mixing: Option<bool>,
    /// Whether the long-term model counts a note only down to the longest context in which it has
    /// occurred [default: no]
    #[arg(long = "ltm-update-exclusion", value_name = "YES|NO")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    long_term_update_exclusion: Option<bool>,
    /// The same as --ltm-escape, for the short-term model [default: x]
    #[arg(long = "stm-escape", value_name = "METHOD", value_parser = parse_escape_method)]
    short_term_escape: Option<EscapeMethod>,
    /// The same as --order-bound, for the short-term model alone
    #[arg(long = "stm-order-bound", value_name = "N")]
    short_term_order_bound: Option<OrderBound>,
    /// The same as --ltm-mixtures, for the short-term model [default: yes]
    #[arg(long = "stm-mixtures", value_name = "YES|NO")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    short_term_mixing: Option<bool>,
    /// The same as --ltm-update-exclusion, for the short-term model [default: yes]
    #[arg(long = "stm-update-exclusion", value_name = "YES|NO")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    short_term_update_exclusion: Option<bool>,
    /// How strongly the more certain viewpoints are favoured when they are merged [default: 2]
    #[arg(long = "viewpoint-bias", value_name = "N")]
    viewpoint_bias: Option<f32>,
    /// The same, for merging the long-term and short-term models [default: 7]
    #[arg(long = "ltm-stm-bias", value_name = "N")]
    memory_bias: Option<f32>,
}

impl From<ModelArgs> for ModelOptions {
    fn from(args: ModelArgs) -> Self {
        let classical = args.classical;
        Self {
            preset: args.preset,
            memory: args.memory,
            viewpoints: args.viewpoint_lists.concat(),
            targets: args.targets,
            order_bound: args.order_bound,
            uses_slices: args.uses_slices,
            long_term: PpmOptions {
                escape: classical.long_term_escape,
                order_bound: classical.long_term_order_bound,
                mixing: classical.long_term_mixing,
                update_exclusion: classical.long_term_update_exclusion,
            },
            short_term: PpmOptions {
                escape: classical.short_term_escape,
                order_bound: classical.short_term_order_bound,
                mixing: classical.short_term_mixing,
                update_exclusion: classical.short_term_update_exclusion,
            },
            viewpoint_bias: classical.viewpoint_bias,
            memory_bias: classical.memory_bias,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing viewpoints")]
pub struct SelectionArgs {
    /// Choose viewpoints step by step, from --viewpoints or a standard eleven, and from their links
    #[arg(long = "select")]
    is_enabled: bool,
    /// The most viewpoints in one link [default: 2]
    #[arg(long = "max-links", value_name = "N")]
    max_links: Option<usize>,
}

impl From<SelectionArgs> for SelectionOptions {
    fn from(args: SelectionArgs) -> Self {
        Self { is_enabled: args.is_enabled, max_links: args.max_links }
    }
}
