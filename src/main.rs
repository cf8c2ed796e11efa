//! The `bob` executable.

use std::process::ExitCode;

/// With the system allocator, page faults take up to 40% of a command's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    band_out_of_a_box::run_cli(std::env::args_os()).into()
}
