//! The symbols that context models count, and the hash function that combines them.

/// A value that a context model counts, such as the value of a viewpoint at one note.
pub type Symbol = u64;

/// The symbol of a candidate for which a viewpoint is undefined. It is never counted.
pub(crate) const UNDEFINED_SYMBOL: Symbol = Symbol::MAX;

/// The multiplier of Fibonacci hashing: 2^64 divided by the golden ratio.
pub(crate) const FIBONACCI_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Hashes two symbols into one. For a fixed `first`, distinct values of `second` never collide.
pub(crate) fn hash_pair(first: Symbol, second: Symbol) -> Symbol {
    let product = first.wrapping_add(1).wrapping_mul(FIBONACCI_MULTIPLIER);
    (product ^ (product >> 32)).wrapping_add(second)
}
