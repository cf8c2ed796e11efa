//! Samplers that generate a sequence from any [`SequenceModel`].

mod chain;
mod hmm;
mod objective;
mod search;
mod sequence_model;
mod softmax;
mod walk;

pub use chain::{ChainSchedule, McmcChain, SurpriseEvaluator};
pub use hmm::{Hmm, HmmPosterior, HmmStep};
pub use objective::SamplingObjective;
pub use search::{SearchResult, ViterbiSearch};
pub use sequence_model::{FORBIDDEN_LOG_PROBABILITY, SampledPath, SequenceModel};
pub(crate) use softmax::sample_softmax;
pub use walk::{sample_particles, sample_random_walk};
