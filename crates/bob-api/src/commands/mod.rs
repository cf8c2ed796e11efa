//! One module for each command, with its options and its function.

pub(crate) mod classify;
pub(crate) mod convert;
pub(crate) mod counterpoint;
pub(crate) mod generate;
pub(crate) mod generate_options;
pub(crate) mod harmonize;
pub(crate) mod learn;
pub(crate) mod patterns;
pub(crate) mod predict;
pub(crate) mod show;
pub(crate) mod thesis;
pub(crate) mod trade;
pub(crate) mod train;
pub(crate) mod transcribe;
pub(crate) mod viewpoints;
