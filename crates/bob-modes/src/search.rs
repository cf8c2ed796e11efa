//! The search for a walk that has the goal's modes and surprise (section 6.3.8).

use bob_music::{Pitch, SeededRng};

use crate::chain::PitchChain;
use crate::constraints::WalkConstraints;
use crate::histogram::Histograms;
use crate::playing_modes::{Goal, PlayingModes};

/// The method of building a [`PitchChain`] from a goal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ChainKind {
    /// Multiplies the three views' weights, with [`PitchChain::new`].
    #[default]
    Practical,
    /// Fits the three views' histograms, with [`PitchChain::with_max_entropy`].
    Exact,
}

impl ChainKind {
    /// Builds the chain for `goal`. Returns `None` if no walk satisfies `constraints`.
    pub fn build_chain(
        self,
        modes: &PlayingModes,
        goal: &Goal,
        constraints: WalkConstraints,
    ) -> Option<PitchChain> {
        match self {
            Self::Practical => PitchChain::new(modes.compute_transition_weights(goal), constraints),
            Self::Exact => {
                PitchChain::with_max_entropy(&modes.compute_goal_probabilities(goal), constraints)
            }
        }
    }
}

/// The result of [`search_walks`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WalkSearchResult {
    /// The pitches of the best walk.
    pub pitches: Vec<Pitch>,
    /// The number of walks that had the goal's mode in all three views.
    pub success_count: usize,
}

/// Samples `walk_count` walks of `chain`. Among those that match `goal` in the most views, the best
/// is the one whose surprise is closest to the goal's.
pub fn search_walks(
    chain: &PitchChain,
    modes: &PlayingModes,
    goal: &Goal,
    walk_count: usize,
    rng: &mut SeededRng,
) -> WalkSearchResult {
    let undo_transposition = |pitch: Pitch| pitch + 12 - goal.transposition;
    let mut result = WalkSearchResult::default();
    let mut best_match_count = 0;
    let mut best_distance = f64::INFINITY;
    let mut pitches = Vec::new();
    for _ in 0..walk_count {
        chain.sample_walk(&mut pitches, rng);
        let histograms = Histograms::from_pitches(
            Some(undo_transposition(chain.previous_pitch())),
            pitches.iter().copied().map(undo_transposition),
        );
        let mode_indices = modes.classify_histograms(&histograms);
        let match_count = mode_indices
            .iter()
            .zip(&goal.perception.mode_indices)
            .filter(|(actual, expected)| actual == expected)
            .count();
        result.success_count += usize::from(match_count == mode_indices.len());
        if match_count < best_match_count {
            continue;
        }
        let surprise = modes.compute_surprise(&histograms, mode_indices);
        let distance = (surprise - goal.perception.surprise_bits).abs();
        if match_count > best_match_count || distance < best_distance {
            best_match_count = match_count;
            best_distance = distance;
            result.pitches.clone_from(&pitches);
        }
    }
    result
}
