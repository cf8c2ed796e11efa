//! The objectives of sampling, and the feedback control of the temperature that achieves them.

use std::f64::consts::LN_2;

/// An event whose surprise exceeds the target by more than this sounds like a wrong note.
const OUTLIER_MARGIN_NATS: f64 = 3.0;

/// The additional weight of the surprise beyond [`OUTLIER_MARGIN_NATS`], which thus counts threefold.
const OUTLIER_PENALTY_WEIGHT: f64 = 2.0;

/// The factor by which the controller's gain grows when the error keeps its sign.
const GAIN_GROWTH: f64 = 1.7;

/// The factor by which the controller's gain shrinks when the error changes sign.
const GAIN_DECAY: f64 = 0.5;

/// The offset that keeps the ratio of the measured surprise to the target stable near zero.
const RATIO_OFFSET_BITS: f64 = 0.3;

const MIN_INVERSE_TEMPERATURE: f64 = 0.1;
const MAX_INVERSE_TEMPERATURE: f64 = 3.0;

/// The property of a sequence that a sampler optimises.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SamplingObjective {
    /// The most probable sequence.
    MaxProbability,
    /// A draw from the model's distribution raised to the reciprocal of this temperature.
    Temperature(f64),
    /// A sequence with this mean surprise in bits per event, in which no event is far more surprising.
    Surprise(f64),
}

impl SamplingObjective {
    /// Returns the score of an event that has `log_probability`. It equals `log_probability`, except
    /// that [`Self::Surprise`] penalises outliers.
    pub fn score_event(self, log_probability: f32) -> f64 {
        let log_probability = f64::from(log_probability);
        match self {
            Self::Surprise(target_bits) => {
                let margin = log_probability + target_bits * LN_2 + OUTLIER_MARGIN_NATS;
                log_probability + OUTLIER_PENALTY_WEIGHT * margin.min(0.0)
            }
            Self::MaxProbability | Self::Temperature(_) => log_probability,
        }
    }

    /// Returns the power to which probabilities are raised at the start of sampling.
    pub fn initial_inverse_temperature(self) -> f64 {
        match self {
            Self::Temperature(temperature) => temperature.recip(),
            Self::MaxProbability | Self::Surprise(_) => 1.0,
        }
    }

    /// Computes the loss of a sequence whose mean surprise is `surprise_bits`. Lower is better.
    pub(super) fn compute_loss(self, surprise_bits: f64) -> f64 {
        match self {
            Self::MaxProbability => surprise_bits,
            Self::Temperature(_) => 0.0,
            Self::Surprise(target_bits) => (surprise_bits - target_bits).abs(),
        }
    }
}

/// A feedback controller that searches for the inverse temperature that gives a target surprise.
pub(super) struct TemperatureController {
    /// The exponent that is applied to the ratio of the measured surprise to the target.
    gain: f64,
    /// The greatest factor by which one update multiplies or divides the inverse temperature.
    max_step_factor: f64,
    /// Whether the previous measurement exceeded the target, or `None` before the first.
    was_above_target: Option<bool>,
}

impl TemperatureController {
    pub fn new(gain: f64, max_step_factor: f64) -> Self {
        Self { gain, max_step_factor, was_above_target: None }
    }

    /// Returns the inverse temperature to try next, after `inverse_temperature` gave a mean surprise
    /// of `measured_bits`. It is unchanged unless `objective` is [`SamplingObjective::Surprise`].
    pub fn adjust_inverse_temperature(
        &mut self,
        objective: SamplingObjective,
        inverse_temperature: f64,
        measured_bits: f64,
    ) -> f64 {
        let SamplingObjective::Surprise(target_bits) = objective else {
            return inverse_temperature;
        };
        let is_above_target = measured_bits > target_bits;
        if let Some(was_above_target) = self.was_above_target {
            self.gain *= if was_above_target == is_above_target { GAIN_GROWTH } else { GAIN_DECAY };
        }
        self.was_above_target = Some(is_above_target);
        let ratio = (measured_bits + RATIO_OFFSET_BITS) / (target_bits + RATIO_OFFSET_BITS);
        let factor =
            ratio.powf(self.gain).clamp(self.max_step_factor.recip(), self.max_step_factor);
        (inverse_temperature * factor).clamp(MIN_INVERSE_TEMPERATURE, MAX_INVERSE_TEMPERATURE)
    }
}
