//! The choice between the long-term model, the short-term model and both.

/// Which of the long-term and short-term models make a prediction.
///
/// The long-term model is trained on the corpus. The short-term model is trained on the earlier
/// notes of the melody being predicted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoryMode {
    /// The short-term model only.
    Stm,
    /// The long-term model only.
    Ltm,
    /// The long-term model only, which also learns each melody that it predicts.
    LtmPlus,
    /// Both models.
    Both,
    /// Both models. The long-term model also learns each melody that it predicts.
    BothPlus,
}

impl MemoryMode {
    /// Every mode.
    pub const ALL: [Self; 5] = [Self::Stm, Self::Ltm, Self::LtmPlus, Self::Both, Self::BothPlus];

    /// Returns the name that identifies the mode in options and stored files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stm => "stm",
            Self::Ltm => "ltm",
            Self::LtmPlus => "ltm+",
            Self::Both => "both",
            Self::BothPlus => "both+",
        }
    }

    /// Returns the mode whose [`Self::name`] is `name`, or `None` if there is none.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }

    /// Returns whether the long-term model is used.
    pub fn has_long_term(self) -> bool {
        self != Self::Stm
    }

    /// Returns whether the short-term model is used.
    pub fn has_short_term(self) -> bool {
        !matches!(self, Self::Ltm | Self::LtmPlus)
    }

    /// Returns whether the long-term model learns each melody that it predicts.
    pub fn is_incremental(self) -> bool {
        matches!(self, Self::LtmPlus | Self::BothPlus)
    }
}

/// The index of the long-term model in an array that has one element for each model.
pub(crate) const LONG_TERM: usize = 0;

/// The index of the short-term model in an array that has one element for each model.
pub(crate) const SHORT_TERM: usize = 1;
