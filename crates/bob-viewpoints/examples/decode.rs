//! Reads a hidden Markov model from standard input, and prints the log posterior probability and the
//! states of its most probable path.
//!
//! The first line holds the initial log probability of each state. The second holds the row-major
//! matrix of log transition probabilities. Each further line holds the log likelihood of one
//! observation under each state. Numbers are separated by whitespace.

use std::error::Error;
use std::num::ParseFloatError;

use bob_viewpoints::{Hmm, HmmStep, SamplingObjective, ViterbiSearch};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let rows = text.lines().map(parse_row).collect::<Result<Vec<_>, _>>()?;
    let [initial, transitions, observations @ ..] = &rows[..] else {
        let line_count = rows.len();
        return Err(format!("expected at least 2 lines of input, got {line_count}").into());
    };
    let hmm = Hmm {
        initial_log_probabilities: initial.clone(),
        transition_tables: vec![transitions.clone()],
        steps: observations
            .iter()
            .map(|row| HmmStep { table_index: 0, log_emissions: row.clone() })
            .collect(),
    };
    let search = ViterbiSearch {
        objective: SamplingObjective::MaxProbability,
        path_count: 1,
        max_states: usize::MAX,
    };
    let result = search.find_paths(&mut hmm.compute_posterior());
    let best_path = &result.paths[0];
    println!("{} {:?}", best_path.log_probability, best_path.choices);
    Ok(())
}

/// Parses the whitespace-separated numbers in `line`.
fn parse_row(line: &str) -> Result<Vec<f32>, ParseFloatError> {
    line.split_whitespace().map(str::parse).collect()
}
