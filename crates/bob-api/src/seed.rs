//! Seeds for calls that are given none.

use std::hash::{BuildHasher, RandomState};

/// Generated seeds have at most six digits, so that they are easy to type again.
const SEED_LIMIT: u64 = 1_000_000;

/// Returns a random seed below one million.
pub fn generate_seed() -> u64 {
    RandomState::new().hash_one(()) % SEED_LIMIT
}
