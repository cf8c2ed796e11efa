//! BoB's answers: the [`AnswerGenerator`] trait, its two implementations, and their output.

mod bar_rhythm;
mod candidate_score;
mod generator;
mod jazz;
mod motif;
mod thesis;
mod tonal_goal;
mod track;

pub(crate) use generator::{AnswerContext, AnswerGenerator};
pub(crate) use track::AnswerTrack;

use crate::{Engine, Form};
use jazz::JazzGenerator;
use thesis::ThesisGenerator;

/// Creates the generator for `engine`. If the jazz engine does not support the meters of `form`,
/// the result is the thesis generator.
pub(crate) fn create_generator(
    engine: Engine,
    form: &Form,
    tempo: f64,
) -> Box<dyn AnswerGenerator> {
    if let Engine::Jazz(controls) = engine
        && let Some(harmonic_context) = form.build_harmonic_context(tempo)
    {
        Box::new(JazzGenerator::new(harmonic_context, controls))
    } else {
        Box::new(ThesisGenerator::new(engine.to_thesis_options().chain_kind))
    }
}
