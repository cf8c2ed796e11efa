//! Predicts a bar's playing modes from those of the preceding bars (Thom, sections 6.4.3 and
//! 8.5.2).

use bob_modes::View;
use bob_viewpoints::{CandidateSymbols, Ppm, PpmEstimate, SuffixAutomaton, SuffixCursor, Symbol};

use crate::{BarLocation, PlayerModel};

const PPM_CONFIG: Ppm =
    Ppm { order_bound: Some(ModePredictor::CONTEXT_BARS as u32), ..Ppm::LONG_TERM };

/// A PPM (prediction by partial matching) model of a player's sequence of modes, for each [`View`].
#[derive(Debug, Clone, Default)]
pub struct ModePredictor {
    sequences_by_view: [ModeSequences; 3],
    mode_counts: [usize; 3],
    last_location: Option<BarLocation>,
}

/// The observed mode sequences of one view.
#[derive(Debug, Clone, Default)]
struct ModeSequences {
    automaton: SuffixAutomaton,
    /// The end of the sequence that is being observed.
    cursor: SuffixCursor,
}

impl ModePredictor {
    /// The maximum number of preceding bars that a prediction uses. A warm-up is too short to give
    /// evidence for longer contexts.
    pub const CONTEXT_BARS: usize = 2;

    /// Creates a predictor that has observed every training bar of `model`.
    pub fn from_player_model(model: &PlayerModel) -> Self {
        let mut predictor =
            Self { mode_counts: model.playing_modes().mode_counts(), ..Self::default() };
        for (location, perception) in model.classify_training_bars() {
            predictor.observe_bar(location, perception.mode_indices);
        }
        predictor
    }

    /// Adds a bar that has `mode_indices`, one for each view. It starts a new sequence unless
    /// `location` directly follows the previously observed bar in the same solo.
    pub fn observe_bar(&mut self, location: BarLocation, mode_indices: [usize; 3]) {
        let continues_sequence =
            self.last_location.is_some_and(|last| last.is_followed_by(location));
        self.last_location = Some(location);
        for (sequences, mode_index) in self.sequences_by_view.iter_mut().zip(mode_indices) {
            if !continues_sequence {
                sequences.cursor = SuffixCursor::default();
            }
            sequences.automaton.learn_symbol(&mut sequences.cursor, mode_index as Symbol);
        }
    }

    /// Returns the probability of each mode of `view` in the next bar, given the mode indices of
    /// the `preceding_bars`.
    pub fn predict_modes(&self, view: View, preceding_bars: &[[usize; 3]]) -> Vec<f64> {
        let automaton = &self.sequences_by_view[view as usize].automaton;
        let mut cursor = SuffixCursor::default();
        for mode_indices in preceding_bars {
            automaton.follow_symbol(&mut cursor, mode_indices[view as usize] as Symbol);
        }
        let symbols: Vec<u32> = (0..self.mode_counts[view as usize] as u32).collect();
        let mut estimate = PpmEstimate::default();
        PPM_CONFIG.estimate_weights(
            automaton,
            cursor.context,
            &CandidateSymbols::from_symbols(&symbols),
            &mut estimate,
        );
        let total_weight: f32 = estimate.weights.iter().sum();
        estimate.weights.iter().map(|weight| f64::from(weight / total_weight)).collect()
    }
}
