//! The drivers of the `bob` program: its command line, the jam's HTTP server and its MIDI event loop.
//!
//! [`run_cli`] is the whole program. To call the commands from Rust, use the `bob-api` crate instead.

#![warn(missing_docs)]

mod args;
mod cli;
mod commands;
mod midi;
mod server;
mod terminal;

pub use cli::run_cli;

/// Runs the manual's Rust example, whose paths are relative to this package.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct ManualExample;
