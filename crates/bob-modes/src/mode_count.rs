//! Selection of the number of modes (section 5.7.6).

use crate::em::TrainingSet;
use crate::histogram::{Histogram, View};
use crate::mixture::{MAX_MODE_COUNT, Mixture};
use crate::quality::{RepeatedFits, subsample_bars};

/// At most one mode is allowed for this many bars.
const MIN_BARS_PER_MODE: usize = 4;
/// The incremental search stops after this many consecutive mode counts with no improvement.
const MAX_STEPS_WITHOUT_IMPROVEMENT: usize = 3;

/// The largest acceptable fraction of bars on which two fits to the same data disagree.
pub const MAX_INSTABILITY: f64 = 0.10;
/// The largest acceptable result of [`Mixture::estimate_hardness`].
pub const MAX_HARDNESS: f64 = 0.25;

/// A method of choosing the number of modes in each view.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ModeCountRule {
    /// Adds modes one at a time, and takes the count that is best by Akaike's information
    /// criterion. The result does not depend on the seed.
    #[default]
    Incremental,
    /// Takes the largest count at which repeated fits agree. The result varies with the seed.
    Thesis,
    /// Uses these counts, in the order of [`View::ALL`].
    Fixed([usize; 3]),
}

impl ModeCountRule {
    /// Returns the number of modes for `bars`, which are non-empty and counted in `view`.
    ///
    /// Unless the rule is `Fixed`, every mode is assigned a bar and the hardness is at most
    /// [`MAX_HARDNESS`].
    pub fn select_mode_count(self, bars: &[Histogram], view: View, seed: u64) -> usize {
        let bars = &subsample_bars(bars);
        let max_count = MAX_MODE_COUNT.min(bars.len() / MIN_BARS_PER_MODE);
        match self {
            Self::Incremental => select_by_aic(bars, view, max_count),
            Self::Thesis => {
                (2..=max_count).rev().find(|&count| is_stable(bars, view, count, seed)).unwrap_or(1)
            }
            Self::Fixed(counts) => counts[view as usize],
        }
    }
}

/// Returns whether repeated fits with `mode_count` modes agree, use every mode and are not too
/// hard.
fn is_stable(bars: &[Histogram], view: View, mode_count: usize, seed: u64) -> bool {
    let has_failed = |fits: &RepeatedFits| {
        fits.measure_instability().max > MAX_INSTABILITY || !fits.uses_every_mode()
    };
    let fits = RepeatedFits::fit_until(bars, view, mode_count, seed, has_failed);
    !has_failed(&fits) && fits.estimate_hardness().mean <= MAX_HARDNESS
}

/// Returns the acceptable mode count, up to `max_count`, that is best by Akaike's information
/// criterion. A bin that is empty in every bar is not counted as a parameter.
fn select_by_aic(bars: &[Histogram], view: View, max_count: usize) -> usize {
    let training_set = TrainingSet::new(bars, view.bin_count());
    let used_bin_count =
        (0..view.bin_count()).filter(|&bin| bars.iter().any(|bar| bar.count_at(bin) > 0)).count();
    let compute_score = |mixture: &Mixture| {
        let parameter_count = mixture.modes().len() * used_bin_count;
        mixture.compute_log_likelihood(bars) * bars.len() as f64 - parameter_count as f64
    };
    let mut mixture = training_set.fit_with_added_mode(&[]);
    let mut best_count = 1;
    let mut best_score = compute_score(&mixture);
    for mode_count in 2..=max_count {
        if mode_count > best_count + MAX_STEPS_WITHOUT_IMPROVEMENT {
            break;
        }
        mixture = training_set.fit_with_added_mode(mixture.modes());
        let score = compute_score(&mixture);
        if score > best_score
            && mixture.has_every_mode_in(&mixture.classify_bars(bars))
            && mixture.estimate_hardness() <= MAX_HARDNESS
        {
            best_count = mode_count;
            best_score = score;
        }
    }
    best_count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::em::tests::generate_bars;

    #[test]
    fn selected_mode_count_is_close_to_the_true_count() {
        let select_count = |rule: ModeCountRule, weights| {
            rule.select_mode_count(&generate_bars(weights, 120), View::PitchClass, 1)
        };
        for (true_count, weights) in [(1, [1.0, 0.0, 0.0]), (2, [1.0, 1.0, 0.0]), (3, [1.0; 3])] {
            let count = select_count(ModeCountRule::Incremental, weights);
            assert!((true_count..=true_count + 1).contains(&count));
        }
        assert!((3..=6).contains(&select_count(ModeCountRule::Thesis, [1.0; 3])));
    }
}
