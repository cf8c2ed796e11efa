//! The interface between the jam and an algorithm that generates answers.

use std::fmt::Debug;

use bob_music::{Beats, Note, PlayedBeats, PlayedNote, SeededRng};

use crate::arrangement::Arrangement;
use crate::online_mode_model::OnlineModeModel;
use crate::player_input::PlayerInput;
use crate::step_clock::StepClock;
use crate::{JazzControls, PlayerModel};

/// An algorithm that generates BoB's notes.
pub(crate) trait AnswerGenerator: Debug + Send + Sync {
    /// Generates an answer for one or more bars, starting with the current bar. The jam calls this
    /// in each step of BoB's turn whose bar has no answer yet.
    ///
    /// Returns `None` to be called again in the next step. A generator does so to read more of the
    /// call when its first note is not yet due, and must then leave its own state unchanged. `rng`
    /// has the same sequence in every step of a bar.
    fn generate_answer(&mut self, context: &AnswerContext, rng: &mut SeededRng) -> Option<Answer>;

    /// Resets any state that is derived from the player's notes to that of `model`, which already
    /// includes the notes before `warm_up_end`. The default implementation does nothing.
    fn set_player_model(&mut self, _model: &PlayerModel, _warm_up_end: PlayedBeats) {}

    /// Applies `controls` to later answers. The default implementation ignores them.
    fn set_controls(&mut self, _controls: JazzControls) {}

    /// Clones the generator into a new box, so that a jam can be cloned.
    fn clone_boxed(&self) -> Box<dyn AnswerGenerator>;
}

impl Clone for Box<dyn AnswerGenerator> {
    fn clone(&self) -> Self {
        self.clone_boxed()
    }
}

/// The state of the jam that a generator may read during one step.
pub(crate) struct AnswerContext<'a> {
    pub(crate) arrangement: &'a Arrangement,
    pub(crate) clock: &'a StepClock,
    /// The end of the current step. A note before this time cannot be deferred to a later step.
    pub(crate) step_end: Beats,
    pub(crate) input: &'a PlayerInput,
    pub(crate) player_model: Option<&'a PlayerModel>,
    pub(crate) mode_model: Option<&'a OnlineModeModel>,
    /// The quantised notes of all earlier answers.
    pub(crate) previous_answers: &'a [Note],
}

/// BoB's notes for one or more consecutive bars.
pub(crate) struct Answer {
    /// The notes with their expressive timing and dynamics.
    pub(crate) played_notes: Vec<PlayedNote>,
    /// The same line, quantised for notation.
    pub(crate) written_notes: Vec<Note>,
    /// Whether the first note of both lists is tied to the last note of the previous answer.
    pub(crate) starts_with_tie: bool,
    /// The index of the first bar after the answer.
    pub(crate) end_bar: usize,
}
