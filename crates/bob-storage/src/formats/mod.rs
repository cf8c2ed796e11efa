//! The stored formats.
//!
//! The serialised types in these modules are the formats, so every field has an explicit name.
//! They change only with a new version and a migration from the previous one.

mod chart;
mod envelope;
mod model_config;
pub(crate) mod player;
pub(crate) mod study;
pub(crate) mod style;
pub(crate) mod take;
