//! The external names of enumerated option values.

use bob_jam::{Ablation, GoalSource, Segmentation};
use bob_modes::{ChainKind, TiePolicy};
use bob_viewpoints::ChainStart;

use crate::error::ValueError;

/// An enum whose values have stable external names.
pub trait NamedChoice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value and its name.
    const CHOICES: &'static [(&'static str, Self)];
    /// Alternative names that are accepted but not listed.
    const ALIASES: &'static [(&'static str, Self)] = &[];
    /// Whether names match in any letter case.
    const IGNORES_CASE: bool = false;

    /// Parses a name or an alias. The error lists the names.
    fn from_choice_name(text: &str) -> Result<Self, ValueError> {
        let is_match =
            |name: &str| name == text || (Self::IGNORES_CASE && name.eq_ignore_ascii_case(text));
        let found = Self::CHOICES.iter().chain(Self::ALIASES).find(|(name, _)| is_match(name));
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = Self::CHOICES.iter().map(|(name, _)| *name).collect();
            ValueError::new(format!("one of {}", names.join(", ")))
        })
    }

    /// Returns the name of this value.
    fn to_choice_name(self) -> &'static str {
        let found = Self::CHOICES.iter().find(|(_, value)| *value == self);
        found.expect("CHOICES lists every value").0
    }
}

impl NamedChoice for Ablation {
    const CHOICES: &'static [(&'static str, Self)] = &[
        ("modes", Self::ModeMatching),
        ("player", Self::PlayerMemory),
        ("motif", Self::Motif),
        ("updating", Self::ModeUpdating),
    ];
}

impl NamedChoice for ChainKind {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("practical", Self::Practical), ("exact", Self::Exact)];
}

impl NamedChoice for GoalSource {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("copy", Self::Copied), ("predict", Self::Predicted)];
}

impl NamedChoice for Segmentation {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("bars", Self::Bars), ("phrases", Self::Phrases)];
}

impl NamedChoice for TiePolicy {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("repeats", Self::AsRepeats), ("apart", Self::Merged)];
}

impl NamedChoice for ChainStart {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("piece", Self::Piece), ("walk", Self::Walk), ("random", Self::Random)];
}
