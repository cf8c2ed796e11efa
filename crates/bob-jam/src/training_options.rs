//! The options for training a player's playing modes.

use bob_modes::{ModeCountRule, TiePolicy};

/// The unit into which solos are divided. Each segment is assigned to one mode in each view.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Segmentation {
    /// Each bar is a segment, as in the thesis.
    #[default]
    Bars,
    /// Each detected phrase is a segment.
    Phrases,
}

impl Segmentation {
    /// Returns the singular name of a segment: `bar` or `phrase`.
    pub fn unit_name(self) -> &'static str {
        match self {
            Self::Bars => "bar",
            Self::Phrases => "phrase",
        }
    }
}

/// The options that determine how playing modes are fitted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TrainingOptions {
    /// The rule that selects the number of modes in each view.
    pub mode_count: ModeCountRule,
    /// The unit into which solos are divided.
    pub segmentation: Segmentation,
    /// Whether a tied note counts as a repeated note.
    pub tie_policy: TiePolicy,
}
