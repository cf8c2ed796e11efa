//! Numerically stable operations on scores in the log domain.

use bob_music::{SeededRng, sample_weighted_index};

/// The result of [`sample_softmax`].
pub struct SoftmaxSample {
    /// The index of the score that was drawn.
    pub index: usize,
    /// The logarithm of the sum of the exponentials of all scores.
    pub log_normaliser: f64,
}

/// Draws an index with probability proportional to the exponential of its score. Returns `None` if
/// no score is finite.
pub fn sample_softmax(
    scores: impl Iterator<Item = f64>,
    rng: &mut SeededRng,
) -> Option<SoftmaxSample> {
    let mut weights: Vec<f64> = scores.collect();
    let max_score = weights.iter().copied().filter(|score| score.is_finite()).reduce(f64::max)?;
    for weight in &mut weights {
        *weight = (*weight - max_score).exp();
    }
    Some(SoftmaxSample {
        index: sample_weighted_index(&weights, rng)?,
        log_normaliser: max_score + weights.iter().sum::<f64>().ln(),
    })
}

/// Computes the logarithm of the sum of the exponentials of `scores`, without overflow.
pub fn compute_log_sum_exp(scores: impl Iterator<Item = f64> + Clone) -> f64 {
    let max_score = scores.clone().fold(f64::MIN, f64::max);
    max_score + scores.map(|score| (score - max_score).exp()).sum::<f64>().ln()
}
