//! `bob._native`, which binds `bob_api` to Python. The package in `python/bob` is its public interface.

mod commands;
mod errors;
mod inputs;
mod keywords;
mod options;
mod output;
mod task;

use pyo3::prelude::*;

/// With the system allocator, page faults take up to 40% of a command's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::commands::{
        classify_melodies, compose_counterpoint, create_music, find_patterns, generate_melodies,
        get_defaults, harmonize_melodies, learn_player, load_player, load_style, parse_music,
        predict_melodies, read_music, trade_solos, train_style, transcribe_takes,
    };
    #[pymodule_export]
    use crate::output::CommandOutput;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The exit status of a Rust program that panics.
    const EXIT_PANIC: u8 = 101;

    /// Runs the command line, and returns the exit status that the executable would have.
    #[pyfunction]
    fn run_cli(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| {
            std::panic::catch_unwind(|| band_out_of_a_box::run_cli(arguments)).unwrap_or(EXIT_PANIC)
        })
    }
}
