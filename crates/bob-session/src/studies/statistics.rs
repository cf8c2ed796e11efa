//! Tests whether listeners are more accurate than chance (Thom, section 7.7.4).

use statrs::distribution::{Beta, Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::protocol::{AccuracyEstimate, SignificanceTest};

const CHANCE_ACCURACY: f64 = 0.5;
/// The probability in each tail outside a 95% confidence interval.
const TAIL_PROBABILITY: f64 = 0.025;

/// Estimates the accuracy from `scores`, each listener's number of correct answers out of
/// `trial_count`. Returns `None` if `scores` is empty.
///
/// Student's t-test requires non-zero variance, so equal scores get the exact binomial test.
pub(super) fn estimate_accuracy(scores: &[usize], trial_count: usize) -> Option<AccuracyEstimate> {
    let first_score = scores.first()?;
    if scores.iter().all(|score| score == first_score) {
        let correct_count = scores.iter().sum::<usize>();
        return run_binomial_test(correct_count as u64, (scores.len() * trial_count) as u64);
    }
    let accuracies: Vec<_> =
        scores.iter().map(|&score| score as f64 / trial_count as f64).collect();
    run_t_test(&accuracies)
}

fn run_t_test(accuracies: &[f64]) -> Option<AccuracyEstimate> {
    let listener_count = accuracies.len() as f64;
    let mean = accuracies.mean();
    let standard_error = accuracies.std_dev() / listener_count.sqrt();
    let distribution = StudentsT::new(0.0, 1.0, listener_count - 1.0).ok()?;
    let margin = standard_error * distribution.inverse_cdf(1.0 - TAIL_PROBABILITY);
    Some(AccuracyEstimate {
        mean,
        interval: [mean - margin, mean + margin].map(|bound| bound.clamp(0.0, 1.0)),
        p_value: distribution.sf((mean - CHANCE_ACCURACY) / standard_error),
        method: SignificanceTest::Student,
    })
}

/// Runs the exact binomial test, with the Clopper-Pearson interval.
fn run_binomial_test(correct_count: u64, answer_count: u64) -> Option<AccuracyEstimate> {
    let compute_lower_bound = |success_count: u64| {
        let beta = Beta::new(success_count as f64, (answer_count - success_count + 1) as f64);
        // The distribution is undefined for no successes, where the bound is 0.
        beta.map_or(0.0, |beta| beta.inverse_cdf(TAIL_PROBABILITY))
    };
    let null_distribution = Binomial::new(CHANCE_ACCURACY, answer_count).ok()?;
    let lower_bound = compute_lower_bound(correct_count);
    let upper_bound = 1.0 - compute_lower_bound(answer_count - correct_count);
    Some(AccuracyEstimate {
        mean: correct_count as f64 / answer_count as f64,
        interval: [lower_bound, upper_bound],
        p_value: if correct_count == 0 { 1.0 } else { null_distribution.sf(correct_count - 1) },
        method: SignificanceTest::Binomial,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_test_of_two_listeners_matches_the_cauchy_distribution() {
        // The mean is one standard error above chance.
        let estimate = estimate_accuracy(&[5, 7], 10).unwrap();
        assert_eq!(estimate.method, SignificanceTest::Student);
        assert_eq!(estimate.interval, [0.0, 1.0]);
        assert!((estimate.mean - 0.6).abs() < 1e-12);
        assert!((estimate.p_value - 0.25).abs() < 1e-12);
    }

    #[test]
    fn equal_scores_use_the_exact_binomial_test() {
        let estimate = estimate_accuracy(&[4, 4], 4).unwrap();
        let [lower_bound, upper_bound] = estimate.interval;
        assert_eq!(estimate.method, SignificanceTest::Binomial);
        assert_eq!(upper_bound, 1.0);
        assert!((lower_bound.powi(8) - TAIL_PROBABILITY).abs() < 1e-12);
        assert!((estimate.p_value - 0.5f64.powi(8)).abs() < 1e-12);
    }

    #[test]
    fn zero_correct_answers_give_a_p_value_of_one() {
        let estimate = estimate_accuracy(&[0], 4).unwrap();
        assert_eq!(estimate.p_value, 1.0);
        assert_eq!(estimate.interval[0], 0.0);
    }

    #[test]
    fn empty_scores_give_no_estimate() {
        assert_eq!(estimate_accuracy(&[], 4), None);
    }
}
