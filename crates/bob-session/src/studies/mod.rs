//! Listening studies: designing their trials, collecting answers and reporting results.
//!
//! No response depends on the correct answer of a scored trial until a listener has finished.

mod design;
mod material;
mod results;
mod statistics;
mod store;

pub(crate) use design::design_study;
pub(crate) use material::{import_player, list_study_players};
pub(crate) use store::{OpenStudy, create_study, delete_study, list_studies};
