//! Builders of the library's options from keyword arguments.

use std::str::FromStr;

use bob_api::values::{
    parse_copy_length, parse_escape_method, parse_instrument, parse_level, parse_memory_mode,
    parse_mode_count, parse_pitch_range, parse_pitch_set, parse_span, parse_target,
    parse_viewpoints,
};
use bob_api::{
    BeatOptions, ClassifyOptions, CounterpointOptions, EngineOptions, GenerateOptions,
    HarmonizeOptions, LearnOptions, MelodyOptions, ModelOptions, NoteListMetadata, OptionName,
    OrderBound, PatternOptions, Pin, PinOptions, PlayedBeats, PpmOptions, PredictOptions,
    ReadOptions, SelectionOptions, SoloOptions, SoundOptions, SurpriseGoal, TradeOptions,
    TrainOptions, TranscribeOptions,
};
use pyo3::prelude::*;

use crate::keywords::Keywords;

const KEY_DESCRIPTION: &str = "a key such as G or Dm";
const METER_DESCRIPTION: &str = "a meter such as 4/4 or 6/8";
const FEEL_DESCRIPTION: &str = "swing, ballad, waltz, straight, bossa or funk";

/// Options that can be read from keyword arguments. A missing argument takes the library's default.
pub trait FromKeywords: Sized {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self>;
}

/// Takes `seed` for a command that makes no random choice. Every function accepts one, as every
/// command does.
fn discard_seed(keywords: &Keywords) -> PyResult<()> {
    keywords.take_seed()?;
    Ok(())
}

impl FromKeywords for ReadOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        discard_seed(keywords)?;
        Ok(Self {
            piece: keywords.take_text(OptionName::Piece)?,
            part: keywords.take_text(OptionName::Part)?,
            unfolds_repeats: keywords.take_switch(OptionName::Unfold)?,
        })
    }
}

impl FromKeywords for LearnOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let defaults = Self::default();
        Ok(Self {
            solo: SoloOptions::from_keywords(keywords)?,
            bar_ranges: keywords.take_list(OptionName::BarRanges, parse_span)?,
            mode_count: keywords
                .take_parsed(OptionName::ModeCount, parse_mode_count)?
                .unwrap_or(defaults.mode_count),
            segmentation: keywords
                .take_choice(OptionName::Segmentation)?
                .unwrap_or(defaults.segmentation),
            tie_policy: keywords.take_choice(OptionName::TiePolicy)?.unwrap_or(defaults.tie_policy),
            seed: keywords.take_seed()?.unwrap_or(defaults.seed),
        })
    }
}

impl FromKeywords for TradeOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let defaults = Self::default();
        Ok(Self {
            player: keywords.take_input(OptionName::Player)?,
            turn_bars: keywords.take_count(OptionName::TurnBars)?.unwrap_or(defaults.turn_bars),
            warm_up_bars: keywords
                .take_count(OptionName::WarmUpBars)?
                .unwrap_or(defaults.warm_up_bars),
            feel: keywords.take_named(OptionName::Feel, FEEL_DESCRIPTION)?,
            engine: EngineOptions::from_keywords(keywords)?,
            solo: SoloOptions::from_keywords(keywords)?,
            sound: SoundOptions::from_keywords(keywords)?,
            seed: keywords.take_seed()?,
        })
    }
}

impl FromKeywords for TranscribeOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        discard_seed(keywords)?;
        let solo = SoloOptions::from_keywords(keywords)?;
        Ok(Self { solo, is_live: keywords.take_switch(OptionName::Live)? })
    }
}

impl FromKeywords for TrainOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            model: ModelOptions::from_keywords(keywords)?,
            selection: SelectionOptions::from_keywords(keywords)?,
            folds: keywords.take_folds()?,
            seed: keywords.take_seed()?.unwrap_or(Self::default().seed),
        })
    }
}

impl FromKeywords for PredictOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            style: keywords.take_input(OptionName::Style)?,
            folds: keywords.take_folds()?,
            pretraining: keywords.take_inputs(OptionName::Pretraining)?,
            keeps_distributions: keywords.take_switch(OptionName::Distributions)?,
            model: ModelOptions::from_keywords(keywords)?,
            selection: SelectionOptions::from_keywords(keywords)?,
            seed: keywords.take_seed()?.unwrap_or(Self::default().seed),
        })
    }
}

impl FromKeywords for ClassifyOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            style: keywords.take_inputs(OptionName::Style)?,
            folds: keywords.take_folds()?,
            model: ModelOptions::from_keywords(keywords)?,
            seed: keywords.take_seed()?.unwrap_or(Self::default().seed),
        })
    }
}

impl FromKeywords for GenerateOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let defaults = Self::default();
        Ok(Self {
            result_count: keywords
                .take_count(OptionName::ResultCount)?
                .unwrap_or(defaults.result_count),
            source_piece: keywords.take_input(OptionName::SourcePiece)?,
            melody: MelodyOptions::from_keywords(keywords)?,
            bar_count: keywords.take_count(OptionName::BarCount)?,
            key: keywords.take_named(OptionName::Key, KEY_DESCRIPTION)?,
            meter: keywords.take_named(OptionName::Meter, METER_DESCRIPTION)?,
            chart: keywords.take_input(OptionName::Chart)?,
            pins: PinOptions::from_keywords(keywords)?,
            method: keywords.take_choice(OptionName::Method)?.unwrap_or(defaults.method),
            surprise: keywords.take_parsed(OptionName::Surprise, SurpriseGoal::from_str)?,
            temperature: keywords.take_f64(OptionName::Temperature)?,
            max_copy_length: keywords.take_parsed(OptionName::MaxCopyLength, parse_copy_length)?,
            step_count: keywords.take_count(OptionName::StepCount)?,
            chain_start: keywords.take_choice(OptionName::ChainStart)?,
            beam_width: keywords.take_count(OptionName::BeamWidth)?.unwrap_or(defaults.beam_width),
            max_patterns: keywords.take_count(OptionName::MaxPatterns)?,
            model: ModelOptions::from_keywords(keywords)?,
            seed: keywords.take_seed()?,
        })
    }
}

impl FromKeywords for PatternOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        discard_seed(keywords)?;
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            style: keywords.take_input(OptionName::Style)?,
            max_patterns: keywords
                .take_count(OptionName::MaxPatterns)?
                .unwrap_or(Self::default().max_patterns),
        })
    }
}

impl FromKeywords for HarmonizeOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let defaults = Self::default();
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            method: keywords.take_choice(OptionName::Method)?.unwrap_or(defaults.method),
            result_count: keywords
                .take_count(OptionName::ResultCount)?
                .unwrap_or(defaults.result_count),
            seed: keywords.take_seed()?,
        })
    }
}

impl FromKeywords for CounterpointOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        discard_seed(keywords)?;
        Ok(Self {
            melody: MelodyOptions::from_keywords(keywords)?,
            is_below: keywords.take_switch(OptionName::Below)?,
            result_count: keywords
                .take_count(OptionName::ResultCount)?
                .unwrap_or(Self::default().result_count),
        })
    }
}

/// The title is left empty, because each piece has its own.
impl FromKeywords for NoteListMetadata {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            title: String::new(),
            key: keywords.take_named(OptionName::Key, KEY_DESCRIPTION)?,
            meter: keywords.take_named(OptionName::Meter, METER_DESCRIPTION)?.unwrap_or_default(),
            tempo: keywords.take_f64(OptionName::Tempo)?,
            pickup_beats: keywords.take_f64(OptionName::Pickup)?.map_or_default(PlayedBeats),
            chart_text: keywords.take_text(OptionName::Chords)?,
        })
    }
}

impl FromKeywords for SoloOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            chart: keywords.take_input(OptionName::Chart)?,
            piece: keywords.take_text(OptionName::Piece)?,
            chart_piece: keywords.take_text(OptionName::ChartPiece)?,
            part: keywords.take_text(OptionName::Part)?,
            first_bar: keywords.take_count(OptionName::FirstBar)?,
            beat: BeatOptions {
                tempo: keywords.take_f64(OptionName::Tempo)?,
                count_in_beats: keywords.take_count(OptionName::CountIn)?,
                has_click: keywords.take_switch(OptionName::Click)?,
                has_no_click: keywords.take_switch(OptionName::NoClick)?,
            },
        })
    }
}

impl FromKeywords for EngineOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let defaults = Self::default();
        Ok(Self {
            engine: keywords.take_choice(OptionName::Engine)?.unwrap_or(defaults.engine),
            echo: keywords.take_f32(OptionName::Echo)?.unwrap_or(defaults.echo),
            outside: keywords.take_f32(OptionName::Outside)?.unwrap_or(defaults.outside),
            density: keywords.take_f32(OptionName::Density)?.unwrap_or(defaults.density),
            pitch_range: keywords.take_parsed(OptionName::PitchRange, parse_pitch_range)?,
            ablation: keywords.take_choice(OptionName::Ablation)?,
            chain_kind: keywords.take_choice(OptionName::ChainKind)?,
            goal_source: keywords.take_choice(OptionName::GoalSource)?,
        })
    }
}

impl FromKeywords for SoundOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            soundfont: keywords.take_path(OptionName::SoundFont)?,
            instrument: keywords.take_parsed(OptionName::Instrument, parse_instrument)?,
            levels: keywords.take_list(OptionName::Levels, parse_level)?,
        })
    }
}

impl FromKeywords for MelodyOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            piece: keywords.take_text(OptionName::Piece)?,
            part: keywords.take_text(OptionName::Part)?,
            unfolds_repeats: keywords.take_switch(OptionName::Unfold)?,
            chords: keywords.take_input(OptionName::Chords)?,
        })
    }
}

impl FromKeywords for ModelOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let take_escape = |option| keywords.take_parsed(option, parse_escape_method);
        let take_order_bound = |option| keywords.take_parsed(option, OrderBound::from_str);
        Ok(Self {
            preset: keywords.take_choice(OptionName::Preset)?,
            memory: keywords.take_parsed(OptionName::Memory, parse_memory_mode)?,
            viewpoints: keywords
                .take_parsed(OptionName::Viewpoints, parse_viewpoints)?
                .unwrap_or_default(),
            targets: keywords.take_list(OptionName::Targets, parse_target)?,
            order_bound: take_order_bound(OptionName::OrderBound)?,
            uses_slices: keywords.take_switch(OptionName::Slices)?,
            long_term: PpmOptions {
                escape: take_escape(OptionName::LongTermEscape)?,
                order_bound: take_order_bound(OptionName::LongTermOrderBound)?,
                mixing: keywords.take_yes_no(OptionName::LongTermMixing)?,
                update_exclusion: keywords.take_yes_no(OptionName::LongTermUpdateExclusion)?,
            },
            short_term: PpmOptions {
                escape: take_escape(OptionName::ShortTermEscape)?,
                order_bound: take_order_bound(OptionName::ShortTermOrderBound)?,
                mixing: keywords.take_yes_no(OptionName::ShortTermMixing)?,
                update_exclusion: keywords.take_yes_no(OptionName::ShortTermUpdateExclusion)?,
            },
            viewpoint_bias: keywords.take_f32(OptionName::ViewpointBias)?,
            memory_bias: keywords.take_f32(OptionName::MemoryBias)?,
        })
    }
}

impl FromKeywords for SelectionOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let is_enabled = keywords.take_switch(OptionName::Select)?;
        // Python passes the default even if the caller did not, so it must not require `select`.
        let max_links = keywords.take_count(OptionName::MaxLinks)?;
        Ok(Self { is_enabled, max_links: max_links.filter(|&n| n != Self::DEFAULT_MAX_LINKS) })
    }
}

impl FromKeywords for PinOptions {
    fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self {
            pins: keywords.take_list(OptionName::Pins, Pin::from_str)?,
            kept_bars: keywords.take_list(OptionName::KeptBars, parse_span)?,
            pitch_range: keywords.take_parsed(OptionName::PitchRange, parse_pitch_range)?,
            final_pitches: keywords.take_parsed(OptionName::FinalPitches, parse_pitch_set)?,
        })
    }
}
