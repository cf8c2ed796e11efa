//! The learned method: a log-linear mixture of the counts of many viewpoints and orders.
//!
//! A *predictor* counts the values of an *outcome* viewpoint. Its contexts consist of the recent
//! values of a *context* viewpoint and the current value of a *condition* viewpoint. Each order of
//! each predictor, in the long-term or the short-term model, is one *input* of the mixer. The
//! mixer's weights are fitted to the corpus.

mod count_table;
mod defaults;
mod layout;
mod mixer;
mod mixer_inputs;
mod model;
mod observation;
mod short_term;
mod training;

pub(crate) use layout::InputLayout;
pub(crate) use model::{MixtureBuffers, MixtureModel, MixtureState};
