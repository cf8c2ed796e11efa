//! Statistical models of melody, after Darrell Conklin's *Music Generation from Statistical Models*.
//!
//! # Prediction
//!
//! A [`Viewpoint`] maps each note of a [`Melody`] to a [`Symbol`]. A [`TargetModel`] counts those
//! symbols and returns a [`Distribution`] over one [`Target`] of the next note. A [`ModelConfig`]
//! selects the method: either prediction by partial matching ([`Ppm`]) with entropy-weighted merging
//! ([`ClassicalConfig`]), or a log-linear mixture with learned weights. A [`StyleModel`] holds one
//! target model for each target, all trained on the same corpus.
//!
//! *Surprise* is the information content of a note: the negative base-2 logarithm of its
//! probability, in bits. A *log probability* is always a natural logarithm.
//!
//! # Evaluation and analysis
//!
//! [`CrossValidation`] predicts each melody of a corpus from the others, and [`ViewpointSelection`]
//! uses it to choose viewpoints. A [`Classifier`] assigns a piece to a style.
//! [`Pattern::find_significant`] finds the significant repeats within a melody.
//!
//! # Generation
//!
//! The samplers ([`sample_random_walk`], [`ViterbiSearch`] and [`McmcChain`]) generate sequences from
//! any [`SequenceModel`]. A [`Composer`], a [`Harmoniser`] and a [`CounterpointModel`] each provide
//! such a model.

#![warn(missing_docs)]

mod alphabet;
mod backoff;
mod classical;
mod classification;
mod compose;
mod config;
mod counterpoint;
mod distribution;
mod event;
mod feature;
mod feature_context;
mod feature_table;
mod harmony;
mod history;
mod interning;
mod learned;
mod melody;
mod memory_mode;
mod model;
mod patterns;
mod prediction;
mod sampling;
mod selection;
mod slice;
mod style;
mod symbol;
mod target;
mod training;
mod validation;
mod viewpoint;
mod vocabulary;

pub use alphabet::Alphabet;
pub use classical::{
    CandidateSymbols, ClassicalConfig, Continuation, EscapeMethod, Ppm, PpmEstimate,
    SuffixAutomaton, SuffixContext, SuffixCursor,
};
pub use classification::{Classification, Classifier, cross_validate_classes};
pub use compose::{
    ChainStart, Composer, Composition, GenerationOptions, MelodyTemplate, RhythmError, Sampler,
    TemplateOptions,
};
pub use config::{ModelConfig, ModelConfigError, ModelMethod};
pub use counterpoint::{CounterpointExercise, CounterpointModel, CounterpointSide};
pub use distribution::Distribution;
pub use event::{Event, EventChord, PhraseMarks};
pub use feature::Feature;
pub use feature_table::FEATURES;
pub use harmony::Harmoniser;
pub use melody::{Melody, MelodyEncoding};
pub use memory_mode::MemoryMode;
pub use model::{ModelState, PredictionBuffers, TargetModel};
pub use patterns::{MatchLevel, NullModel, Pattern};
pub use prediction::{Prediction, PredictionOptions, TargetPrediction};
pub use sampling::{
    ChainSchedule, FORBIDDEN_LOG_PROBABILITY, Hmm, HmmPosterior, HmmStep, McmcChain, SampledPath,
    SamplingObjective, SearchResult, SequenceModel, SurpriseEvaluator, ViterbiSearch,
    sample_particles, sample_random_walk,
};
pub use selection::{SelectionStep, ViewpointSelection};
pub use slice::{MAX_VOICES, TOP_VOICE};
pub use style::StyleModel;
pub use symbol::Symbol;
pub use target::Target;
pub use training::{MixerWeights, ProgressCallback, TrainingInput};
pub use validation::{CrossValidation, assign_folds};
pub use viewpoint::{ParseViewpointError, Viewpoint};
pub use vocabulary::Vocabulary;
