//! A player's playing modes, updated with each of their bars during a jam (Thom, section 3.2.4).

use bob_modes::{ObservedBar, PlayingModes};

use crate::{BarLocation, GoalSource, ModePredictor, PlayerModel, ThesisOptions};

/// The [`BarLocation::solo_index`] of the current jam, which differs from that of any training
/// solo.
const CURRENT_JAM_SOLO_INDEX: usize = usize::MAX;

/// A copy of a [`PlayerModel`]'s playing modes that adapts during one jam.
#[derive(Debug, Clone)]
pub(crate) struct OnlineModeModel {
    pub(crate) modes: PlayingModes,
    /// The predictor, which exists only for [`GoalSource::Predicted`].
    pub(crate) predictor: Option<ModePredictor>,
    is_frozen: bool,
    /// The most recent bar. It updates `modes` only when the next bar arrives, so that no bar is
    /// classified by modes that were fitted to it.
    pending_bar: Option<ObservedBar>,
}

impl OnlineModeModel {
    pub(crate) fn new(model: &PlayerModel, options: ThesisOptions) -> Self {
        let predictor = match options.goal_source {
            GoalSource::Predicted => Some(ModePredictor::from_player_model(model)),
            GoalSource::Copied => None,
        };
        Self {
            modes: model.playing_modes().clone(),
            predictor,
            is_frozen: options.freeze_modes,
            pending_bar: None,
        }
    }

    /// Adds the player's `bar`, whose index in the jam is `bar_index`.
    pub(crate) fn observe_bar(&mut self, bar_index: usize, bar: ObservedBar) {
        if let Some(predictor) = &mut self.predictor
            && bar.is_informative()
        {
            let location = BarLocation { solo_index: CURRENT_JAM_SOLO_INDEX, bar_index };
            predictor.observe_bar(location, self.modes.perceive_bar(&bar).mode_indices);
        }
        if let Some(previous_bar) = self.pending_bar.replace(bar)
            && !self.is_frozen
        {
            self.modes.update_from_bar(&previous_bar);
        }
    }
}
