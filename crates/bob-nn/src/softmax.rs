//! Conversion of logits to probabilities.

/// Returns the softmax of `logits`, reusing their allocation.
///
/// The maximum is subtracted before exponentiation, so large logits do not overflow.
pub fn softmax(mut logits: Vec<f32>) -> Vec<f32> {
    let max_logit = logits.iter().copied().fold(f32::MIN, f32::max);
    for value in &mut logits {
        *value = (*value - max_logit).exp();
    }
    let total: f32 = logits.iter().sum();
    for value in &mut logits {
        *value /= total;
    }
    logits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn softmax_does_not_overflow_on_large_logits() {
        assert_eq!(softmax(vec![1000.0, 1000.0, -1000.0]), [0.5, 0.5, 0.0]);
    }
}
