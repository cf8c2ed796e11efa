//! Options that configure a viewpoint model.

use std::str::FromStr;

use bob_viewpoints::{
    ClassicalConfig, EscapeMethod, MemoryMode, ModelConfig, ModelMethod, Ppm, Target, Viewpoint,
};

use super::checks::{check_range, reject_inapplicable};
use super::choice::NamedChoice;
use crate::error::{Result, ValueError};
use crate::option_name::OptionName;

/// A named model configuration.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Preset {
    /// IDyOM's method and defaults: PPM with entropy-weighted merging instead of learned weights.
    Idyom,
}

impl NamedChoice for Preset {
    const CHOICES: &'static [(&'static str, Self)] = &[("idyom", Self::Idyom)];
    const IGNORES_CASE: bool = true;
}

/// The maximum length of a context. It parses from a number or `none`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OrderBound {
    /// Contexts of any length are used.
    Unbounded,
    /// Contexts have at most this many notes.
    Notes(u32),
}

impl OrderBound {
    fn to_note_count(self) -> Option<u32> {
        match self {
            Self::Unbounded => None,
            Self::Notes(note_count) => Some(note_count),
        }
    }
}

impl FromStr for OrderBound {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        if text == "none" {
            return Ok(Self::Unbounded);
        }
        text.parse().map(Self::Notes).map_err(|_| ValueError::new("a whole number from 0, or none"))
    }
}

/// Overrides for one PPM model of the classical method. `None` keeps the configured value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PpmOptions {
    /// The escape method.
    pub escape: Option<EscapeMethod>,
    /// The order bound. It takes precedence over [`ModelOptions::order_bound`].
    pub order_bound: Option<OrderBound>,
    /// Whether to mix all orders instead of backing off.
    pub mixing: Option<bool>,
    /// Whether to count a note only down to the longest context in which it has occurred.
    pub update_exclusion: Option<bool>,
}

impl PpmOptions {
    fn override_ppm(&self, base: Ppm, shared_bound: Option<OrderBound>) -> Ppm {
        let order_bound = self.order_bound.or(shared_bound);
        Ppm {
            escape: self.escape.unwrap_or(base.escape),
            order_bound: order_bound.map_or(base.order_bound, OrderBound::to_note_count),
            mixing: self.mixing.unwrap_or(base.mixing),
            update_exclusion: self.update_exclusion.unwrap_or(base.update_exclusion),
        }
    }
}

/// Overrides for the configuration of a viewpoint model.
///
/// An unset or empty field keeps the value of the preset, of the style, or of the default model, in
/// that order. The PPM options and the biases require the classical method, which
/// [`Preset::Idyom`] selects.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelOptions {
    /// The configuration to start from.
    pub preset: Option<Preset>,
    /// Which of the long-term and short-term models to use.
    pub memory: Option<MemoryMode>,
    /// The viewpoints to predict with.
    pub viewpoints: Vec<Viewpoint>,
    /// The attributes of each note to predict.
    pub targets: Vec<Target>,
    /// The maximum length of a context.
    pub order_bound: Option<OrderBound>,
    /// Whether to model all voices, as a sequence of vertical slices.
    pub uses_slices: bool,
    /// Overrides for the long-term PPM model.
    pub long_term: PpmOptions,
    /// Overrides for the short-term PPM model.
    pub short_term: PpmOptions,
    /// The exponent that favours low-entropy viewpoints when they are merged.
    pub viewpoint_bias: Option<f32>,
    /// The same exponent for merging the long-term and short-term models.
    pub memory_bias: Option<f32>,
}

impl ModelOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a bias is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::ViewpointBias, self.viewpoint_bias, ClassicalConfig::BIAS_RANGE)?;
        check_range(OptionName::MemoryBias, self.memory_bias, ClassicalConfig::BIAS_RANGE)
    }

    /// Returns `base`, or the preset if there is one, with these overrides applied.
    pub(crate) fn override_config(&self, base: ModelConfig) -> Result<ModelConfig> {
        let mut config = match self.preset {
            Some(Preset::Idyom) => {
                ModelConfig { uses_slices: base.uses_slices, ..ModelConfig::idyom_preset() }
            }
            None => base,
        };
        config.uses_slices |= self.uses_slices;
        config.memory = self.memory.unwrap_or(config.memory);
        if !self.viewpoints.is_empty() {
            config.viewpoints = self.viewpoints.clone();
        }
        if !self.targets.is_empty() {
            config.targets =
                Target::ALL.into_iter().filter(|target| self.targets.contains(target)).collect();
        }
        config.method = match config.method {
            ModelMethod::Classical(classical) => {
                ModelMethod::Classical(self.override_classical(classical))
            }
            ModelMethod::Learned { order_bound } => {
                self.reject_classical_options()?;
                let order_bound = self.order_bound.map_or(order_bound, OrderBound::to_note_count);
                ModelMethod::Learned { order_bound }
            }
        };
        Ok(config)
    }

    /// Returns whether the caller chose the memory mode or the long-term order bound.
    pub(crate) fn has_memory_override(&self) -> bool {
        self.memory.is_some() || self.order_bound.or(self.long_term.order_bound).is_some()
    }

    fn override_classical(&self, base: ClassicalConfig) -> ClassicalConfig {
        ClassicalConfig {
            long_term: self.long_term.override_ppm(base.long_term, self.order_bound),
            short_term: self.short_term.override_ppm(base.short_term, self.order_bound),
            viewpoint_bias: self.viewpoint_bias.unwrap_or(base.viewpoint_bias),
            memory_bias: self.memory_bias.unwrap_or(base.memory_bias),
        }
    }

    fn reject_classical_options(&self) -> Result<()> {
        let Self { long_term, short_term, .. } = self;
        let classical_options = [
            (OptionName::LongTermEscape, long_term.escape.is_some()),
            (OptionName::LongTermOrderBound, long_term.order_bound.is_some()),
            (OptionName::LongTermMixing, long_term.mixing.is_some()),
            (OptionName::LongTermUpdateExclusion, long_term.update_exclusion.is_some()),
            (OptionName::ShortTermEscape, short_term.escape.is_some()),
            (OptionName::ShortTermOrderBound, short_term.order_bound.is_some()),
            (OptionName::ShortTermMixing, short_term.mixing.is_some()),
            (OptionName::ShortTermUpdateExclusion, short_term.update_exclusion.is_some()),
            (OptionName::ViewpointBias, self.viewpoint_bias.is_some()),
            (OptionName::MemoryBias, self.memory_bias.is_some()),
        ];
        reject_inapplicable(&classical_options, OptionName::Preset, &["idyom"])
    }
}
