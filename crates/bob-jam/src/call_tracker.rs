//! Reports the player's completed bars, and adapts the player's model to them.

use std::sync::Arc;

use bob_music::PlayedBeats;

use crate::arrangement::Arrangement;
use crate::online_mode_model::OnlineModeModel;
use crate::player_input::PlayerInput;
use crate::step_clock::StepClock;
use crate::{JamEvent, PlayerModel, ThesisOptions, Turn};

/// The quantisation of a beat is final once the horizon is this far past its end.
const TRANSCRIPTION_DELAY_BEATS: PlayedBeats = PlayedBeats(1.0);

/// The player's model, and the progress through the bars that update it.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallTracker {
    player_model: Option<Arc<PlayerModel>>,
    /// It is `Some` exactly when `player_model` is.
    mode_model: Option<OnlineModeModel>,
    /// The index of the first bar whose transcription is not yet final.
    first_pending_bar: usize,
}

impl CallTracker {
    pub(crate) fn player_model(&self) -> Option<&PlayerModel> {
        self.player_model.as_deref()
    }

    pub(crate) fn mode_model(&self) -> Option<&OnlineModeModel> {
        self.mode_model.as_ref()
    }

    /// Returns whether the transcription of every bar of the warm-up is final.
    pub(crate) fn is_warm_up_complete(&self, arrangement: &Arrangement) -> bool {
        self.first_pending_bar >= arrangement.turns.first_trading_bar
    }

    /// Replaces the model, and updates its modes with the calls that are already transcribed.
    pub(crate) fn set_player_model(
        &mut self,
        model: Arc<PlayerModel>,
        options: ThesisOptions,
        input: &PlayerInput,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) {
        self.mode_model = Some(OnlineModeModel::new(&model, options));
        self.player_model = Some(model);
        for bar_index in arrangement.turns.first_trading_bar..self.first_pending_bar {
            self.update_modes(bar_index, input, arrangement, clock);
        }
    }

    /// Appends an event to `events` for each of the player's bars whose transcription has become
    /// final, and requests training after the last bar of the warm-up.
    pub(crate) fn report_transcribed_bars(
        &mut self,
        input: &PlayerInput,
        arrangement: &Arrangement,
        clock: &StepClock,
        events: &mut Vec<JamEvent>,
    ) {
        let Arrangement { form, turns, .. } = arrangement;
        let horizon = clock.compute_horizon();
        while form.resolve_bar(self.first_pending_bar).end().to_played() + TRANSCRIPTION_DELAY_BEATS
            <= horizon
        {
            let bar_index = self.first_pending_bar;
            self.first_pending_bar += 1;
            if turns.find_turn(bar_index) != Turn::Bob {
                self.update_modes(bar_index, input, arrangement, clock);
                events.push(JamEvent::BarTranscribed(bar_index));
            }
            let has_warm_up = turns.first_trading_bar > form.pickup_bar_count();
            if has_warm_up && bar_index + 1 == turns.first_trading_bar {
                let warm_up = input.extract_warm_up(arrangement, clock);
                if warm_up.iter_informative_bars().next().is_some() {
                    events.push(JamEvent::TrainingRequested(Box::new(warm_up)));
                }
            }
        }
    }

    /// Updates the playing modes with bar `bar_index`, if it is part of a call.
    fn update_modes(
        &mut self,
        bar_index: usize,
        input: &PlayerInput,
        arrangement: &Arrangement,
        clock: &StepClock,
    ) {
        if let Some(mode_model) = &mut self.mode_model
            && arrangement.turns.find_turn(bar_index) == Turn::Player
        {
            mode_model
                .observe_bar(bar_index, input.build_observed_bar(bar_index, arrangement, clock));
        }
    }
}
