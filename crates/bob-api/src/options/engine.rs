//! Options for the engine that generates BoB's answers.

use std::ops::RangeInclusive;

use bob_jam::{Ablation, Engine, GoalSource, JazzControls, ThesisOptions};
use bob_modes::ChainKind;
use bob_music::Pitch;
use bob_synth::SoloInstrument;

use super::checks::{check_pitch_range, check_range, reject_inapplicable};
use super::choice::NamedChoice;
use crate::error::{Requirement, Result, UsageError};
use crate::option_name::OptionName;

const CONTROL_RANGE: RangeInclusive<f32> = -1.0..=1.0;

/// The algorithm that generates answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum EngineKind {
    /// A model of recorded jazz solos, adapted to the player.
    #[default]
    Jazz,
    /// The algorithm of Belinda Thom's thesis.
    Thesis,
}

impl NamedChoice for EngineKind {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("jazz", Self::Jazz), ("thesis", Self::Thesis)];
}

/// Options for the engine that generates BoB's answers.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EngineOptions {
    /// The algorithm to use.
    pub engine: EngineKind,
    /// From -1, a contrast with the call, to 1, an imitation of it. Jazz engine only.
    pub echo: f32,
    /// From -1, inside the chords, to 1, outside them. Jazz engine only.
    pub outside: f32,
    /// From -1, sparse, to 1, busy. Jazz engine only.
    pub density: f32,
    /// The range of the answers. It defaults to the instrument's if one is chosen, and otherwise to
    /// slightly more than the player's. Jazz engine only.
    pub pitch_range: Option<RangeInclusive<Pitch>>,
    /// A component to disable. The thesis engine accepts only [`Ablation::ModeUpdating`].
    pub ablation: Option<Ablation>,
    /// The Markov chain that chooses pitches. Thesis engine only.
    pub chain_kind: Option<ChainKind>,
    /// The source of each bar's goal modes. Thesis engine only.
    pub goal_source: Option<GoalSource>,
}

impl EngineOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a value is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::Echo, self.echo, CONTROL_RANGE)?;
        check_range(OptionName::Outside, self.outside, CONTROL_RANGE)?;
        check_range(OptionName::Density, self.density, CONTROL_RANGE)?;
        check_pitch_range(self.pitch_range.as_ref())
    }

    /// Builds the engine. `instrument` supplies the pitch range unless `pitch_range` is set.
    ///
    /// # Errors
    ///
    /// Fails if a value is out of range, or if an option of the other engine is set.
    pub fn build_engine(&self, instrument: Option<&SoloInstrument>) -> Result<Engine> {
        self.validate()?;
        match self.engine {
            EngineKind::Jazz => self.build_jazz_controls(instrument).map(Engine::Jazz),
            EngineKind::Thesis => self.build_thesis_options().map(Engine::Thesis),
        }
    }

    fn build_jazz_controls(&self, instrument: Option<&SoloInstrument>) -> Result<JazzControls> {
        let thesis_options = [
            (OptionName::ChainKind, self.chain_kind.is_some()),
            (OptionName::GoalSource, self.goal_source.is_some()),
        ];
        reject_inapplicable(&thesis_options, OptionName::Engine, &["thesis"])?;
        let pitch_range = self.pitch_range.as_ref().map(|range| [*range.start(), *range.end()]);
        Ok(JazzControls {
            echo: self.echo,
            outside: self.outside,
            busy: self.density,
            pitch_range: pitch_range.or(instrument.map(|instrument| instrument.pitch_range)),
            ablation: self.ablation,
        })
    }

    fn build_thesis_options(&self) -> Result<ThesisOptions> {
        let freeze_modes = self.ablation == Some(Ablation::ModeUpdating);
        let jazz_options = [
            (OptionName::Echo, self.echo != 0.0),
            (OptionName::Outside, self.outside != 0.0),
            (OptionName::Density, self.density != 0.0),
            (OptionName::PitchRange, self.pitch_range.is_some()),
        ];
        reject_inapplicable(&jazz_options, OptionName::Engine, &["jazz"])?;
        if let Some(ablation) = self.ablation.filter(|_| !freeze_modes) {
            return Err(UsageError::Inapplicable {
                option: OptionName::Ablation,
                value: Some(ablation.to_choice_name()),
                requirement: Requirement { option: OptionName::Engine, values: &["jazz"] },
            }
            .into());
        }
        Ok(ThesisOptions {
            chain_kind: self.chain_kind.unwrap_or_default(),
            goal_source: self.goal_source.unwrap_or_default(),
            freeze_modes,
        })
    }
}
