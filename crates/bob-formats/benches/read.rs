//! Prints the minimum time in seconds, over several single-threaded runs, to read the files named
//! on the command line.

use std::hint::black_box;
use std::time::{Duration, Instant};

const RUN_COUNT: usize = 25;

/// Returns the time taken to load and parse every file in `paths`.
fn measure_read_time(paths: &[String]) -> Duration {
    let start = Instant::now();
    for path in paths {
        let bytes =
            std::fs::read(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
        black_box(&bob_formats::read_pieces(&bytes));
    }
    start.elapsed()
}

fn main() {
    let paths: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let min_time = (0..RUN_COUNT).map(|_| measure_read_time(&paths)).min().unwrap_or_default();
    println!("{}", min_time.as_secs_f64());
}
