//! The options of melody generation.

use crate::sampling::SamplingObjective;

/// The algorithm that chooses the pitches.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sampler {
    /// A random walk from the first note to the last.
    Walk,
    /// A search for the best melodies.
    Viterbi {
        /// The number of melodies to find.
        piece_count: usize,
        /// The number of states to keep at each note if an exact search is infeasible.
        beam_width: usize,
    },
    /// Gibbs sampling of one note at a time.
    Gibbs,
    /// Metropolis sampling of one note at a time.
    Metropolis,
    /// Metropolis sampling of whole motifs, which preserves the patterns of the source piece.
    Pattern {
        /// The maximum number of patterns to preserve.
        max_patterns: usize,
    },
}

/// The initial melody of a Markov chain sampler.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ChainStart {
    /// The template's source piece if it has one, and otherwise a random walk.
    Piece,
    /// A random walk.
    Walk,
    /// A uniformly random allowed pitch at each note.
    Random,
}

/// The options of a [`Composer`](crate::Composer).
#[derive(Debug, Clone, Copy)]
pub struct GenerationOptions {
    /// The algorithm that chooses the pitches.
    pub sampler: Sampler,
    /// The objective. `None` targets the style's typical surprise, measured on held-out melodies.
    pub objective: Option<SamplingObjective>,
    /// Whether the templates will have chords. Chords lower the typical surprise.
    pub has_chords: bool,
    /// The maximum number of consecutive notes that may match a training melody, in any key. `None`
    /// selects a limit that grows with the size of the corpus.
    pub max_copy_length: Option<usize>,
    /// The number of steps of a Markov chain sampler. `None` selects a number proportional to the
    /// number of notes.
    pub step_count: Option<usize>,
    /// The initial melody of a Markov chain sampler.
    pub chain_start: ChainStart,
    /// Whether a Markov chain sampler uses the style's full model, which is much slower, in place of
    /// its local model (see [`ModelConfig::to_local`](crate::ModelConfig::to_local)).
    pub uses_full_model: bool,
}
