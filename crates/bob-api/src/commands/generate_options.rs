//! The options for generating melodies, and their validation.

use std::ops::RangeInclusive;
use std::str::FromStr;

use bob_music::{Key, Meter};
use bob_viewpoints::ChainStart;

use crate::error::{Requirement, Result, UsageError, ValueError};
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::{
    RESULT_COUNT_RANGE, build_value_error, check_conflicts, check_dependency, check_range,
    reject_inapplicable,
};
use crate::options::choice::NamedChoice;
use crate::options::melody::MelodyOptions;
use crate::options::model::ModelOptions;
use crate::options::pins::PinOptions;

const BAR_COUNT_RANGE: RangeInclusive<usize> = 1..=2000;
const BEAM_WIDTH_RANGE: RangeInclusive<usize> = 1..=1_000_000;
const STEP_COUNT_RANGE: RangeInclusive<usize> = 0..=u32::MAX as usize;
const SURPRISE_RANGE_BITS: RangeInclusive<f64> = 0.0..=7.0;
const TEMPERATURE_RANGE: RangeInclusive<f64> = 0.01..=100.0;
const MIN_COPY_LENGTH_NOTES: usize = 4;

/// The sampler that generates melodies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GenerationMethod {
    /// Samples each note in turn.
    #[default]
    Walk,
    /// Searches for the best melodies.
    Viterbi,
    /// Resamples one note at a time, given all the others.
    Gibbs,
    /// Proposes one change at a time, and rejects more of them as it goes.
    Metropolis,
    /// Substitutes whole motifs, keeping the repeats of the source piece.
    Pattern,
}

impl NamedChoice for GenerationMethod {
    const CHOICES: &'static [(&'static str, Self)] = &[
        ("walk", Self::Walk),
        ("viterbi", Self::Viterbi),
        ("gibbs", Self::Gibbs),
        ("metropolis", Self::Metropolis),
        ("pattern", Self::Pattern),
    ];
    const IGNORES_CASE: bool = true;
}

/// The mean surprise that a generated melody should have. It parses from `typical`, `least` or a
/// number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SurpriseGoal {
    /// That of the style's own melodies.
    Typical,
    /// As little as possible, which gives the likeliest melody.
    Least,
    /// This many bits a note, from 0 to 7.
    Bits(f64),
}

impl FromStr for SurpriseGoal {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.to_lowercase().as_str() {
            "typical" => Ok(Self::Typical),
            "least" => Ok(Self::Least),
            _ => text
                .parse()
                .map(Self::Bits)
                .map_err(|_| ValueError::new("typical, least, or a number of bits")),
        }
    }
}

/// Options for [`generate_melodies`](crate::generate_melodies).
#[derive(Debug, Clone)]
pub struct GenerateOptions {
    /// The number of melodies, from 1 to 10,000. Viterbi search returns that many of the best.
    pub result_count: usize,
    /// A piece whose rhythm, key and chords are kept. It excludes `bar_count`, `key`, `meter` and
    /// `chart`.
    pub source_piece: Option<Input>,
    /// Which melody to read from `source_piece`.
    pub melody: MelodyOptions,
    /// The length, from 1 to 2000 bars. It defaults to the chart's, or to
    /// [`Self::DEFAULT_BAR_COUNT`].
    pub bar_count: Option<usize>,
    /// The key. It defaults to one of the style's.
    pub key: Option<Key>,
    /// The meter. It defaults to one of the style's.
    pub meter: Option<Meter>,
    /// Chords to follow. They supply the key and the meter, so this excludes `key` and `meter`.
    pub chart: Option<Input>,
    /// Constraints on the notes.
    pub pins: PinOptions,
    /// The sampler.
    pub method: GenerationMethod,
    /// The surprise to aim for. It defaults to [`SurpriseGoal::Typical`].
    pub surprise: Option<SurpriseGoal>,
    /// A fixed sampling temperature from 0.01 to 100, instead of `surprise`. At 1, the model's own
    /// distribution is sampled.
    pub temperature: Option<f64>,
    /// The most consecutive notes to share with a training melody. It is at least 4, or `usize::MAX`
    /// for no limit, and its default depends on the size of the corpus.
    pub max_copy_length: Option<usize>,
    /// The number of steps of the Gibbs, Metropolis or pattern sampler. It defaults to 2, 25 or 10
    /// for each note, respectively.
    pub step_count: Option<usize>,
    /// The initial state of the Gibbs or Metropolis sampler. It defaults to the source piece, or to
    /// a random walk.
    pub chain_start: Option<ChainStart>,
    /// The number of states that Viterbi search keeps at each note if it cannot keep them all. The
    /// default is 32.
    pub beam_width: usize,
    /// The most patterns that the pattern sampler keeps. By default, it keeps all.
    pub max_patterns: Option<usize>,
    /// Overrides for the style's model.
    pub model: ModelOptions,
    /// The seed. If it is `None`, one is generated, and
    /// [`MusicSet::seed`](crate::MusicSet::seed) returns it.
    pub seed: Option<u64>,
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            result_count: 1,
            source_piece: None,
            melody: MelodyOptions::default(),
            bar_count: None,
            key: None,
            meter: None,
            chart: None,
            pins: PinOptions::default(),
            method: GenerationMethod::default(),
            surprise: None,
            temperature: None,
            max_copy_length: None,
            step_count: None,
            chain_start: None,
            beam_width: 32,
            max_patterns: None,
            model: ModelOptions::default(),
            seed: None,
        }
    }
}

impl GenerateOptions {
    /// The length of a melody that has no source piece, chart or `bar_count`.
    pub const DEFAULT_BAR_COUNT: usize = 8;

    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        self.validate_ranges()?;
        self.pins.validate()?;
        self.model.validate()?;

        let source_piece = (OptionName::SourcePiece, self.source_piece.is_some());
        let chart = (OptionName::Chart, self.chart.is_some());
        let key = (OptionName::Key, self.key.is_some());
        let meter = (OptionName::Meter, self.meter.is_some());
        let bar_count = (OptionName::BarCount, self.bar_count.is_some());
        check_conflicts(source_piece, &[bar_count, key, meter, chart])?;
        check_conflicts(chart, &[key, meter])?;
        check_conflicts(
            (OptionName::Temperature, self.temperature.is_some()),
            &[(OptionName::Surprise, self.surprise.is_some())],
        )?;
        check_dependency((OptionName::KeptBars, !self.pins.kept_bars.is_empty()), source_piece)
    }

    fn validate_ranges(&self) -> Result<()> {
        check_range(OptionName::ResultCount, self.result_count, RESULT_COUNT_RANGE)?;
        check_range(OptionName::BarCount, self.bar_count, BAR_COUNT_RANGE)?;
        check_range(OptionName::Temperature, self.temperature, TEMPERATURE_RANGE)?;
        check_range(OptionName::StepCount, self.step_count, STEP_COUNT_RANGE)?;
        check_range(OptionName::BeamWidth, self.beam_width, BEAM_WIDTH_RANGE)?;
        if let Some(SurpriseGoal::Bits(bits)) = self.surprise {
            check_range(OptionName::Surprise, bits, SURPRISE_RANGE_BITS)?;
        }
        match self.max_copy_length {
            Some(length) if length < MIN_COPY_LENGTH_NOTES => Err(build_value_error(
                OptionName::MaxCopyLength,
                length,
                format!("at least {MIN_COPY_LENGTH_NOTES} notes, or none"),
            )),
            _ => Ok(()),
        }
    }

    /// Rejects options that need a source piece if there is none.
    pub(super) fn check_source_options(&self) -> Result<()> {
        if self.source_piece.is_some() {
            return Ok(());
        }
        let melody_options = [
            (OptionName::Piece, self.melody.piece.is_some()),
            (OptionName::Part, self.melody.part.is_some()),
            (OptionName::Unfold, self.melody.unfolds_repeats),
            (OptionName::Chords, self.melody.chords.is_some()),
        ];
        reject_inapplicable(&melody_options, OptionName::SourcePiece, &[])?;
        let (option, value) = if self.method == GenerationMethod::Pattern {
            (OptionName::Method, self.method.to_choice_name())
        } else if self.chain_start == Some(ChainStart::Piece) {
            (OptionName::ChainStart, ChainStart::Piece.to_choice_name())
        } else {
            return Ok(());
        };
        let requirement = Requirement { option: OptionName::SourcePiece, values: &[] };
        Err(UsageError::Inapplicable { option, value: Some(value), requirement }.into())
    }

    /// Rejects options that the chosen method does not use.
    pub(super) fn check_method_options(&self) -> Result<()> {
        let require_method = |option, is_set, methods: &'static [&'static str]| {
            if methods.contains(&self.method.to_choice_name()) {
                return Ok(());
            }
            reject_inapplicable(&[(option, is_set)], OptionName::Method, methods)
        };
        let has_start = self.chain_start.is_some();
        require_method(OptionName::ChainStart, has_start, &["gibbs", "metropolis"])?;
        require_method(OptionName::MaxPatterns, self.max_patterns.is_some(), &["pattern"])?;
        let chain_methods = &["gibbs", "metropolis", "pattern"];
        require_method(OptionName::StepCount, self.step_count.is_some(), chain_methods)?;
        let random_methods = &["walk", "gibbs", "metropolis", "pattern"];
        require_method(OptionName::Temperature, self.temperature.is_some(), random_methods)
    }
}
