//! The options that select and configure the answer generator.

use bob_modes::ChainKind;
use bob_music::Pitch;

use crate::Form;

/// The algorithm that generates BoB's answers, with its options. The default is the jazz engine.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Engine {
    /// A model of recorded jazz solos, adapted to the player. It requires a quarter-note pulse; in
    /// any other meter, the thesis engine is used instead.
    Jazz(JazzControls),
    /// The algorithm of Belinda Thom's thesis.
    Thesis(ThesisOptions),
}

/// The options of the thesis engine, which include extensions that the thesis proposes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ThesisOptions {
    /// The Markov chain whose random walks generate the pitches.
    pub chain_kind: ChainKind,
    /// How the playing modes of each answer bar are chosen.
    pub goal_source: GoalSource,
    /// Whether the playing modes stay as they were trained, instead of being updated during the
    /// jam.
    pub freeze_modes: bool,
}

/// The source of the playing modes that an answer bar targets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GoalSource {
    /// The modes of the bar one turn earlier.
    #[default]
    Copied,
    /// Modes sampled from a [`ModePredictor`](crate::ModePredictor), given the preceding bars.
    Predicted,
}

/// The options of the jazz engine. Each continuous control ranges from -1 to 1, and 0 is neutral.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct JazzControls {
    /// Similarity to the call, from contrast (-1) to imitation (1).
    pub echo: f32,
    /// Dissonance, from inside the chords (-1) to outside them (1).
    pub outside: f32,
    /// Note density, from sparse (-1) to dense (1).
    pub busy: f32,
    /// The lowest and highest pitch of an answer. `None` selects a range slightly wider than the
    /// player's.
    pub pitch_range: Option<[Pitch; 2]>,
    /// The component to disable, if any.
    pub ablation: Option<Ablation>,
}

/// A component of the jazz engine that can be disabled, in order to measure its effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ablation {
    /// The preference for answers in the call's playing modes.
    ModeMatching,
    /// The memory of everything that the player played before the current call.
    PlayerMemory,
    /// The development of a motif from the call.
    Motif,
    /// The update of the playing modes after each of the player's bars.
    ModeUpdating,
}

impl Engine {
    /// Returns the controls of the jazz engine, or `None` for the thesis engine.
    pub fn jazz_controls(self) -> Option<JazzControls> {
        match self {
            Self::Jazz(controls) => Some(controls),
            Self::Thesis(_) => None,
        }
    }

    /// Returns the options of the thesis engine. For the jazz engine, these are the options of its
    /// fallback and of its mode updates.
    pub(crate) fn to_thesis_options(self) -> ThesisOptions {
        match self {
            Self::Jazz(controls) => ThesisOptions {
                freeze_modes: controls.ablation == Some(Ablation::ModeUpdating),
                ..ThesisOptions::default()
            },
            Self::Thesis(options) => options,
        }
    }

    /// Returns whether this engine cannot answer over `form` without a
    /// [`PlayerModel`](crate::PlayerModel).
    pub fn requires_player_model(self, form: &Form) -> bool {
        // Whether a form has a harmonic context does not depend on the tempo.
        matches!(self, Self::Thesis(_)) || form.build_harmonic_context(120.0).is_none()
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::Jazz(JazzControls::default())
    }
}
