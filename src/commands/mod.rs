//! One module for each subcommand.
//!
//! Each converts its arguments to `bob_api` options, validates them and the output's name before any
//! slow work, calls the library, saves the result and prints a summary.

pub mod classify;
pub mod completions;
pub mod convert;
pub mod counterpoint;
pub mod generate;
pub mod harmonize;
pub mod jam;
pub mod learn;
pub mod patterns;
pub mod predict;
pub mod show;
pub mod thesis;
pub mod trade;
pub mod train;
pub mod transcribe;
pub mod viewpoints;
