//! The parameters of the classical method.

use std::ops::RangeInclusive;

use super::ppm::Ppm;

/// The parameters of the classical method. The default values are IDyOM's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClassicalConfig {
    /// The PPM variant of the long-term model.
    pub long_term: Ppm,
    /// The PPM variant of the short-term model.
    pub short_term: Ppm,
    /// The exponent of entropy weighting when the viewpoints are merged. Zero weights them equally,
    /// and a larger value favours the viewpoints with lower entropy.
    pub viewpoint_bias: f32,
    /// The exponent of entropy weighting when the long-term and short-term models are merged.
    pub memory_bias: f32,
}

impl ClassicalConfig {
    /// The valid values of `viewpoint_bias` and `memory_bias`.
    pub const BIAS_RANGE: RangeInclusive<f32> = 0.0..=1000.0;
}

impl Default for ClassicalConfig {
    fn default() -> Self {
        Self {
            long_term: Ppm::LONG_TERM,
            short_term: Ppm::SHORT_TERM,
            viewpoint_bias: 2.0,
            memory_bias: 7.0,
        }
    }
}
