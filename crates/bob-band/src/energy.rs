//! The band's response to the soloist's intensity, which persists across bars.

use bob_music::SeededRng;
use rand::RngExt;

use crate::intensity::MEDIUM_INTENSITY;
use crate::{BarContext, FormBoundary};

/// The weight of the latest bar in the moving average of the intensity.
const SMOOTHING_FACTOR: f64 = 0.5;
/// The level above which the band switches to its high-energy patterns.
const HIGH_ENERGY_ENTRY_LEVEL: f64 = 0.58;
/// The level at which it switches back. The gap between the two levels prevents oscillation.
const HIGH_ENERGY_EXIT_LEVEL: f64 = 0.45;

/// The state that all three instruments share, so that they change together.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EnergyState {
    /// The exponential moving average of the soloist's intensity, from 0 to 1.
    pub(crate) level: f64,
    /// Whether the bass walks in a waltz, and the drummer plays the ride instead of the hi-hat.
    pub(crate) is_high: bool,
    /// A value in `0.0..1.0` that changes with each section and selects that section's patterns.
    pub(crate) section_variation: f64,
}

impl Default for EnergyState {
    fn default() -> Self {
        Self { level: MEDIUM_INTENSITY, is_high: false, section_variation: 0.0 }
    }
}

impl EnergyState {
    /// Updates the state at the start of a bar. `is_high` changes only between phrases.
    pub(crate) fn update_for_bar(&mut self, context: &BarContext, rng: &mut SeededRng) {
        self.level += SMOOTHING_FACTOR * (context.intensity.clamp(0.0, 1.0) - self.level);
        if context.start_boundary >= FormBoundary::Phrase {
            let threshold =
                if self.is_high { HIGH_ENERGY_EXIT_LEVEL } else { HIGH_ENERGY_ENTRY_LEVEL };
            self.is_high = self.level > threshold;
        }
        if context.start_boundary >= FormBoundary::Section {
            self.section_variation =
                (self.section_variation + rng.random_range(0.25..0.75)).fract();
        }
    }
}
