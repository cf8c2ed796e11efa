//! A mixture of multinomials over histograms of varying size (section 5.7).

use std::f64::consts::LN_2;

use bob_music::{SeededRng, create_rng, sample_weighted_index};

use crate::histogram::Histogram;

/// The largest number of modes that a view may have.
pub const MAX_MODE_COUNT: usize = 10;
/// The number of bars that are simulated to estimate hardness. The standard error is about 0.006.
const HARDNESS_SAMPLE_COUNT: usize = 4000;
/// The size prior divides one pseudo-count among this many histogram sizes.
const SIZE_PRIOR_SUPPORT: f64 = 32.0;
/// An online update weights all earlier data as at most this many bars.
const MAX_EFFECTIVE_BAR_COUNT: f64 = 32.0;

/// One component of a mixture: a multinomial distribution over a view's bins.
#[derive(Debug, Clone, PartialEq)]
pub struct Mode {
    /// The prior probability that a bar is in this mode.
    pub weight: f64,
    /// The probability of each bin.
    pub probabilities: Vec<f64>,
}

/// The natural logarithms of a [`Mode`]'s parameters.
#[derive(Debug, Clone, PartialEq)]
struct LogMode {
    log_weight: f64,
    log_probabilities: Vec<f64>,
}

impl LogMode {
    fn from_mode(mode: &Mode) -> Self {
        let log_probabilities =
            mode.probabilities.iter().map(|probability| probability.ln()).collect();
        Self { log_weight: mode.weight.ln(), log_probabilities }
    }
}

/// The modes of one view, and the distribution of histogram sizes.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    modes: Vec<Mode>,
    /// The number of training bars with each total count.
    size_counts: Vec<f64>,
    log_modes: Vec<LogMode>,
}

impl Mixture {
    /// Creates a mixture of `modes`, with the size distribution of the training `bars`.
    pub fn new(modes: Vec<Mode>, bars: &[Histogram]) -> Self {
        let max_size = bars.iter().map(Histogram::total_count).max().unwrap_or(0);
        let mut size_counts = vec![0.0; max_size + 1];
        for bar in bars {
            size_counts[bar.total_count()] += 1.0;
        }
        Self { log_modes: modes.iter().map(LogMode::from_mode).collect(), modes, size_counts }
    }

    /// Returns the modes. They were in descending order of weight when the mixture was fitted.
    pub fn modes(&self) -> &[Mode] {
        &self.modes
    }

    /// Returns the sum of the counts in all training bars.
    pub fn observation_count(&self) -> usize {
        let totals = self.size_counts.iter().enumerate().map(|(size, count)| size as f64 * count);
        totals.sum::<f64>() as usize
    }

    /// Returns the index of the most probable mode for `bar`. A tie goes to the lower index.
    pub fn classify_bar(&self, bar: &Histogram) -> usize {
        self.compute_log_joints(bar)
            .enumerate()
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map_or(0, |(index, _)| index)
    }

    /// Returns the index of the most probable mode for each of `bars`.
    pub fn classify_bars(&self, bars: &[Histogram]) -> Vec<usize> {
        bars.iter().map(|bar| self.classify_bar(bar)).collect()
    }

    pub(crate) fn has_every_mode_in(&self, labels: &[usize]) -> bool {
        (0..self.modes.len()).all(|mode| labels.contains(&mode))
    }

    /// Returns, for each mode, the log probability of that mode and one ordering of the counts of
    /// `bar`.
    fn compute_log_joints(&self, bar: &Histogram) -> impl Iterator<Item = f64> {
        self.log_modes
            .iter()
            .map(|mode| mode.log_weight + bar.compute_weighted_sum(&mode.log_probabilities))
    }

    /// Returns the log probability of one ordering of the counts of `bar`, summed over the modes.
    fn compute_log_evidence(&self, bar: &Histogram) -> f64 {
        let log_add_exp = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
        self.compute_log_joints(bar).reduce(log_add_exp).unwrap_or(0.0)
    }

    /// Returns the mean log-likelihood of `bars` given their sizes, in nats per bar (equation 5.8).
    pub fn compute_log_likelihood(&self, bars: &[Histogram]) -> f64 {
        let compute_for_bar = |bar| compute_log_multinomial(bar) + self.compute_log_evidence(bar);
        bars.iter().map(compute_for_bar).sum::<f64>() / bars.len() as f64
    }

    /// Returns the negative log probability, in bits, of the size and counts of `bar` given the
    /// mode at `mode_index` (equation 5.10).
    pub fn compute_surprise(&self, bar: &Histogram, mode_index: usize) -> f64 {
        let size_count = self.size_counts.get(bar.total_count()).unwrap_or(&0.0);
        let size_probability =
            (size_count + 1.0 / SIZE_PRIOR_SUPPORT) / (self.size_counts.iter().sum::<f64>() + 1.0);
        let log_probability = size_probability.ln()
            + compute_log_multinomial(bar)
            + bar.compute_weighted_sum(&self.log_modes[mode_index].log_probabilities);
        -log_probability / LN_2
    }

    /// Samples a mode, and returns its index with a bar sampled from it.
    pub(crate) fn sample_bar(&self, rng: &mut SeededRng) -> (usize, Histogram) {
        let mode_weights: Vec<f64> = self.modes.iter().map(|mode| mode.weight).collect();
        let mut sample_index = |weights: &[f64]| sample_weighted_index(weights, rng).unwrap_or(0);
        let mode_index = sample_index(&mode_weights);
        let size = sample_index(&self.size_counts);
        let bar = (0..size).map(|_| sample_index(&self.modes[mode_index].probabilities)).collect();
        (mode_index, bar)
    }

    /// Returns the fraction of bars sampled from the mixture that it misclassifies (section 5.7.5).
    /// The estimate uses a fixed seed.
    pub fn estimate_hardness(&self) -> f64 {
        let rng = &mut create_rng(0, 0);
        let error_count = (0..HARDNESS_SAMPLE_COUNT)
            .map(|_| self.sample_bar(rng))
            .filter(|(mode_index, bar)| self.classify_bar(bar) != *mode_index)
            .count();
        error_count as f64 / HARDNESS_SAMPLE_COUNT as f64
    }

    /// Applies one step of online expectation-maximisation with `bar`.
    ///
    /// Earlier data is first scaled down to at most [`MAX_EFFECTIVE_BAR_COUNT`] bars, and that
    /// decay factor is returned. The priors do not decay.
    pub(crate) fn update_from_bar(&mut self, bar: &Histogram) -> f64 {
        let bar_count: f64 = self.size_counts.iter().sum();
        let observation_count = self.observation_count() as f64;
        let decay = (MAX_EFFECTIVE_BAR_COUNT / bar_count).min(1.0);
        let log_evidence = self.compute_log_evidence(bar);
        let responsibilities: Vec<f64> = self
            .compute_log_joints(bar)
            .map(|log_joint| (log_joint - log_evidence).exp())
            .collect();
        let size = bar.total_count();
        // The terms in `1.0 - decay` restore the part of each prior that the decay removes.
        let weight_prior = (1.0 - decay) / self.modes.len() as f64;
        for (mode, responsibility) in self.modes.iter_mut().zip(responsibilities) {
            let bin_prior = (1.0 - decay) / mode.probabilities.len() as f64;
            let old_total = decay * (mode.weight * observation_count + 1.0);
            let new_total = old_total + 1.0 - decay + responsibility * size as f64;
            for (bin, probability) in mode.probabilities.iter_mut().enumerate() {
                let added_count = bin_prior + responsibility * f64::from(bar.count_at(bin));
                *probability = (old_total * *probability + added_count) / new_total;
            }
            mode.weight = (decay * (bar_count + 1.0) * mode.weight + weight_prior + responsibility)
                / (decay * bar_count + 2.0);
        }
        for count in &mut self.size_counts {
            *count *= decay;
        }
        self.size_counts.resize(self.size_counts.len().max(size + 1), 0.0);
        self.size_counts[size] += 1.0;
        self.log_modes = self.modes.iter().map(LogMode::from_mode).collect();
        decay
    }
}

/// Returns the logarithm of the multinomial coefficient: the number of orderings of the counts of
/// `bar`.
fn compute_log_multinomial(bar: &Histogram) -> f64 {
    let log_factorial = |count: usize| (2..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
    log_factorial(bar.total_count())
        - bar.nonzero_bins().map(|(_, count)| log_factorial(count as usize)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Creates an even mixture of two Bernoulli modes, trained on one bar of one count.
    fn create_bernoulli_mixture() -> Mixture {
        let modes = [0.8, 0.2].map(|p| Mode { weight: 0.5, probabilities: vec![p, 1.0 - p] });
        Mixture::new(modes.to_vec(), &[Histogram::from_iter([0])])
    }

    #[test]
    fn hardness_equals_the_bayes_error_rate() {
        assert!((create_bernoulli_mixture().estimate_hardness() - 0.2).abs() < 0.02);
    }

    #[test]
    fn surprise_is_the_negative_log_multinomial_probability_in_bits() {
        let bar = Histogram::from_iter([0, 0, 1]);
        let expected_probability: f64 = 3.0 * 0.8 * 0.8 * 0.2 / 64.0;
        let surprise = create_bernoulli_mixture().compute_surprise(&bar, 0);
        assert!((surprise + expected_probability.log2()).abs() < 1e-9);
    }
}
