//! Seeded random number generation and weighted sampling.

use rand::{Rng, RngExt, SeedableRng};

/// A random number generator whose sequence is the same on every platform.
pub type SeededRng = rand::rngs::Xoshiro256PlusPlus;

/// Creates the generator for the independent stream `stream_id` of `seed`.
///
/// Giving each bar or restart its own stream makes results independent of the order in which tasks
/// run and of the number of threads.
pub fn create_rng(seed: u64, stream_id: u64) -> SeededRng {
    let scrambled_seed = SeededRng::seed_from_u64(seed).next_u64();
    SeededRng::seed_from_u64(scrambled_seed ^ stream_id)
}

/// Samples an index with a probability proportional to its entry in `weights`, without allocating.
/// Returns `None` if no weight is positive.
pub fn sample_weighted_index(weights: &[f64], rng: &mut SeededRng) -> Option<usize> {
    let mut remaining = rng.random::<f64>() * weights.iter().sum::<f64>();
    for (index, weight) in weights.iter().enumerate() {
        remaining -= weight;
        if remaining < 0.0 {
            return Some(index);
        }
    }
    // Rounding error can leave a non-negative remainder after the last weight.
    weights.iter().rposition(|&weight| weight > 0.0)
}

/// Samples a value from the `(value, weight)` pairs in `choices`, with a probability proportional
/// to its weight. Returns the first value if no weight is positive.
///
/// # Panics
///
/// Panics if `choices` is empty.
pub fn sample_weighted_choice<T: Copy>(choices: &[(T, f64)], rng: &mut SeededRng) -> T {
    let weights: Vec<f64> = choices.iter().map(|&(_, weight)| weight).collect();
    let (value, _) = choices[sample_weighted_index(&weights, rng).unwrap_or(0)];
    value
}
