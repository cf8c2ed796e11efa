//! Identifiers of options, so that each interface can spell an option in its own syntax.

/// Declares [`OptionName`] from rows of variant, external name and Rust field name.
macro_rules! declare_option_names {
    ($($variant:ident $external_name:literal $field_name:literal,)*) => {
        /// An option that an error or a warning refers to.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OptionName {
            $(
                #[doc = concat!("The field `", $field_name, "`, with the external name `", $external_name, "`.")]
                $variant,
            )*
        }

        impl OptionName {
            /// Returns the stable, hyphenated name from which the command line's flag and Python's
            /// keyword are formed, such as `first-bar`.
            pub fn external_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $external_name,)*
                }
            }

            /// Returns the name of the option's field in its options struct.
            pub fn field_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $field_name,)*
                }
            }
        }
    };
}

declare_option_names! {
    Ablation "without" "ablation",
    BarCount "bars" "bar_count",
    BarRanges "bars" "bar_ranges",
    BeamWidth "beam" "beam_width",
    Below "below" "is_below",
    ChainKind "chain" "chain_kind",
    ChainStart "start" "chain_start",
    Chart "chart" "chart",
    ChartPiece "chart-piece" "chart_piece",
    Chords "chords" "chords",
    Click "click" "has_click",
    CountIn "count-in" "count_in_beats",
    DataDirectory "home" "data_directory",
    Density "busy" "density",
    Distributions "distributions" "keeps_distributions",
    Echo "echo" "echo",
    Engine "engine" "engine",
    Feel "feel" "feel",
    FinalPitches "final" "final_pitches",
    FirstBar "first-bar" "first_bar",
    Folds "folds" "folds",
    GoalSource "goals" "goal_source",
    Instrument "instrument" "instrument",
    KeptBars "keep-bars" "kept_bars",
    Key "key" "key",
    Levels "mix" "levels",
    Live "live" "is_live",
    LongTermEscape "ltm-escape" "long_term.escape",
    LongTermMixing "ltm-mixtures" "long_term.mixing",
    LongTermOrderBound "ltm-order-bound" "long_term.order_bound",
    LongTermUpdateExclusion "ltm-update-exclusion" "long_term.update_exclusion",
    MaxCopyLength "longest-copy" "max_copy_length",
    MaxLinks "max-links" "max_links",
    MaxPatterns "top" "max_patterns",
    Memory "models" "memory",
    MemoryBias "ltm-stm-bias" "memory_bias",
    Meter "meter" "meter",
    Method "method" "method",
    ModeCount "modes" "mode_count",
    NoClick "no-click" "has_no_click",
    OrderBound "order-bound" "order_bound",
    Outside "outside" "outside",
    Part "part" "part",
    Pickup "pickup" "pickup_beats",
    Piece "piece" "piece",
    Pins "pin" "pins",
    PitchRange "range" "pitch_range",
    Player "player" "player",
    Preset "preset" "preset",
    Pretraining "pretrain" "pretraining",
    ResultCount "count" "result_count",
    Seed "seed" "seed",
    Segmentation "segments" "segmentation",
    Select "select" "is_enabled",
    ShortTermEscape "stm-escape" "short_term.escape",
    ShortTermMixing "stm-mixtures" "short_term.mixing",
    ShortTermOrderBound "stm-order-bound" "short_term.order_bound",
    ShortTermUpdateExclusion "stm-update-exclusion" "short_term.update_exclusion",
    Slices "slices" "uses_slices",
    SoundFont "soundfont" "soundfont",
    SourcePiece "from" "source_piece",
    StepCount "steps" "step_count",
    Style "style" "style",
    Surprise "surprise" "surprise",
    Targets "target" "targets",
    Temperature "temperature" "temperature",
    Tempo "tempo" "tempo",
    TiePolicy "ties" "tie_policy",
    Transposition "written-for" "transposition",
    TurnBars "turn" "turn_bars",
    Unfold "unfold" "unfolds_repeats",
    ViewpointBias "viewpoint-bias" "viewpoint_bias",
    Viewpoints "viewpoints" "viewpoints",
    WarmUpBars "warm-up" "warm_up_bars",
}

/// How an interface spells options in the messages of errors and warnings.
pub trait OptionSyntax {
    /// Formats `option` alone, such as `--first-bar`.
    fn format_name(&self, option: OptionName) -> String;

    /// Formats `option` set to the choice named `value`, such as `--engine thesis`.
    fn format_setting(&self, option: OptionName, value: &str) -> String;
}

/// Spells each option as its Rust field. The `Display` implementations of this crate use it.
#[derive(Debug, Clone, Copy, Default)]
pub struct FieldSyntax;

impl OptionSyntax for FieldSyntax {
    fn format_name(&self, option: OptionName) -> String {
        format!("`{}`", option.field_name())
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("`{}` = {value}", option.field_name())
    }
}
