//! The configuration of a model.

use crate::classical::ClassicalConfig;
use crate::melody::{Melody, MelodyEncoding};
use crate::memory_mode::MemoryMode;
use crate::target::Target;
use crate::viewpoint::Viewpoint;
use crate::vocabulary::Vocabulary;

/// The order bound of a local model. See [`ModelConfig::to_local`].
const LOCAL_ORDER_BOUND: u32 = 3;

/// What a model predicts, and by which method. The default predicts pitch by the learned method.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelConfig {
    /// The predicted attributes, in their order of prediction.
    pub targets: Vec<Target>,
    /// The viewpoints. If there are none, each target uses the method's default viewpoints.
    pub viewpoints: Vec<Viewpoint>,
    /// Which of the long-term and short-term models are used.
    pub memory: MemoryMode,
    /// How the counts are combined into a distribution.
    pub method: ModelMethod,
    /// Whether every voice is modelled, and not only the melody.
    pub uses_slices: bool,
}

/// A method of combining the counts of several viewpoints and orders into one distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ModelMethod {
    /// A log-linear mixture whose weights are fitted to the corpus.
    Learned {
        /// The maximum context length in notes, or `None` for no limit beyond the default orders.
        order_bound: Option<u32>,
    },
    /// Prediction by partial matching with entropy-weighted merging, as in IDyOM.
    Classical(ClassicalConfig),
}

/// An inconsistency between the viewpoints and the targets of a [`ModelConfig`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelConfigError {
    /// A viewpoint predicts none of the targets.
    #[error(
        "the viewpoint {viewpoint} does not predict {targets}; link it to one that does, or remove it"
    )]
    UnusedViewpoint {
        /// The text form of the viewpoint.
        viewpoint: String,
        /// The names of the targets, joined with "or".
        targets: String,
    },
    /// No viewpoint predicts the target with the given name.
    #[error("no viewpoint predicts the target {0}; add one that does, such as {0}")]
    UnpredictedTarget(&'static str),
    /// Slices are enabled with a target other than pitch.
    #[error("invalid target {targets} for slices: expected cpitch only")]
    NonPitchSliceTarget {
        /// The names of the targets, joined with commas.
        targets: String,
    },
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            targets: vec![Target::Pitch],
            viewpoints: Vec::new(),
            memory: MemoryMode::Both,
            method: ModelMethod::Learned { order_bound: None },
            uses_slices: false,
        }
    }
}

impl ModelConfig {
    /// Returns IDyOM's default configuration.
    pub fn idyom_preset() -> Self {
        let method = ModelMethod::Classical(ClassicalConfig::default());
        Self { memory: MemoryMode::BothPlus, method, ..Self::default() }
    }

    /// Returns a copy that has pitch as its only target, and only the viewpoints that predict pitch.
    pub fn to_pitch_only(&self) -> Self {
        Self {
            targets: vec![Target::Pitch],
            viewpoints: self.filter_viewpoints(Target::Pitch),
            ..self.clone()
        }
    }

    /// Returns the configuration of the *local model*: a long-term model whose order is at most 3,
    /// so that changing one note affects the probabilities of few others.
    pub fn to_local(&self) -> Self {
        let mut config = Self { memory: MemoryMode::Ltm, ..self.clone() };
        let order_bound = match &mut config.method {
            ModelMethod::Learned { order_bound } => order_bound,
            ModelMethod::Classical(classical) => &mut classical.long_term.order_bound,
        };
        *order_bound =
            Some(order_bound.map_or(LOCAL_ORDER_BOUND, |bound| bound.min(LOCAL_ORDER_BOUND)));
        config
    }

    /// Checks that the viewpoints are consistent with the targets.
    ///
    /// # Errors
    ///
    /// Returns an error if slices are combined with a target other than pitch, if a viewpoint
    /// predicts no target, or if there are viewpoints and none of them predicts some target.
    pub fn validate_viewpoints(&self) -> Result<(), ModelConfigError> {
        if self.uses_slices && self.targets != [Target::Pitch] {
            return Err(ModelConfigError::NonPitchSliceTarget {
                targets: self.join_target_names(","),
            });
        }
        if let Some(unused) =
            self.viewpoints.iter().find(|viewpoint| !self.uses_viewpoint(viewpoint))
        {
            return Err(ModelConfigError::UnusedViewpoint {
                viewpoint: unused.to_string(),
                targets: self.join_target_names(" or "),
            });
        }
        if !self.viewpoints.is_empty()
            && let Some(target) =
                self.targets.iter().find(|&&target| self.filter_viewpoints(target).is_empty())
        {
            return Err(ModelConfigError::UnpredictedTarget(target.name()));
        }
        Ok(())
    }

    /// Returns whether `viewpoint` predicts any of the targets.
    pub fn uses_viewpoint(&self, viewpoint: &Viewpoint) -> bool {
        self.targets.iter().any(|&target| self.is_predictor(viewpoint, target))
    }

    /// Returns whether `viewpoint` is used to predict `target`.
    ///
    /// The classical method predicts each target independently. The learned method predicts them in
    /// sequence, so a linked viewpoint predicts only the last of its targets, given the others.
    fn is_predictor(&self, viewpoint: &Viewpoint, target: Target) -> bool {
        match self.method {
            ModelMethod::Learned { .. } => {
                viewpoint.find_last_target(&self.targets) == Some(target)
            }
            ModelMethod::Classical(_) => viewpoint.measures_target(target),
        }
    }

    /// Returns the viewpoints that are used to predict `target`.
    pub(crate) fn filter_viewpoints(&self, target: Target) -> Vec<Viewpoint> {
        self.viewpoints
            .iter()
            .filter(|viewpoint| self.is_predictor(viewpoint, target))
            .cloned()
            .collect()
    }

    fn join_target_names(&self, separator: &str) -> String {
        self.targets.iter().map(|target| target.name()).collect::<Vec<_>>().join(separator)
    }

    /// Returns the encoding that the melodies must have for this configuration.
    pub fn melody_encoding(&self) -> MelodyEncoding {
        MelodyEncoding {
            follows_idyom: matches!(self.method, ModelMethod::Classical(_)),
            uses_slices: self.uses_slices,
        }
    }

    /// Builds the alphabets from `melodies`, which must include every melody that will be learned or
    /// predicted.
    ///
    /// The learned method allows every MIDI pitch, so that no prediction depends on which pitches
    /// occur later.
    pub fn build_vocabulary(&self, melodies: &[&Melody]) -> Vocabulary {
        let vocabulary = Vocabulary::from_melodies(melodies);
        match self.method {
            ModelMethod::Learned { .. } => vocabulary.with_every_pitch(),
            ModelMethod::Classical(_) => vocabulary,
        }
    }
}
