//! A player's modes in all three views (section 5.5).

use rayon::prelude::*;

use crate::chain::TransitionWeights;
use crate::em::TrainingSet;
use crate::histogram::{Histogram, Histograms, View};
use crate::mixture::{Mixture, Mode};
use crate::mode_count::ModeCountRule;
use crate::segment::{ObservedBar, Segment, TiePolicy};

/// The product of restarts and segments in the final fit. A small training set has more local
/// optima, and so gets more restarts.
const RESTART_BUDGET: usize = 16_000;
const MIN_RESTART_COUNT: usize = 16;
const MAX_RESTART_COUNT: usize = 512;

/// A bar's mode in each view, and its surprise under those modes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Perception {
    /// The index of the most probable mode, in the order of [`View::ALL`].
    pub mode_indices: [usize; 3],
    /// The negative log probability of the bar's histograms given those modes.
    pub surprise_bits: f64,
}

/// The target for a generated bar.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Goal {
    /// The modes and surprise that the bar should have.
    pub perception: Perception,
    /// The semitones by which the pitch-class mode is transposed up, to fit chords that it was not
    /// trained over.
    pub transposition: u8,
}

/// One player's mixture for each view.
#[derive(Debug, Clone, PartialEq)]
pub struct PlayingModes {
    mixtures: [Mixture; 3],
    /// For each pitch-class mode, the counts of pitch classes off the beat and on it (section
    /// 6.3.5).
    pitch_class_counts: Vec<[[f64; 12]; 2]>,
    tie_policy: TiePolicy,
}

impl PlayingModes {
    /// Fits a mixture for each view to `segments`, which were built with `tie_policy`.
    ///
    /// # Panics
    /// Panics if `segments` is empty.
    pub fn fit_segments(
        segments: &[Segment],
        tie_policy: TiePolicy,
        count_rule: ModeCountRule,
        seed: u64,
    ) -> Self {
        let restart_count =
            (RESTART_BUDGET / segments.len()).clamp(MIN_RESTART_COUNT, MAX_RESTART_COUNT);
        let fit_view = |view: View| {
            let histograms = Self::collect_histograms(segments, view);
            let mode_count = count_rule.select_mode_count(&histograms, view, seed);
            let training_set = TrainingSet::new(&histograms, view.bin_count());
            training_set.fit_mixture(mode_count, restart_count, seed).modes().to_vec()
        };
        let modes: Vec<_> = View::ALL.into_par_iter().map(fit_view).collect();
        Self::new(modes.try_into().expect("View::ALL has 3 entries"), segments, tie_policy)
    }

    /// Reconstructs a model from each view's `modes` and the `segments` that they were fitted to.
    pub fn new(modes: [Vec<Mode>; 3], segments: &[Segment], tie_policy: TiePolicy) -> Self {
        let mixtures = View::ALL.map(|view| {
            Mixture::new(modes[view as usize].clone(), &Self::collect_histograms(segments, view))
        });
        // Each distribution starts with one pseudo-count, divided evenly.
        let pitch_class_counts =
            vec![[[1.0 / 12.0; 12]; 2]; modes[View::PitchClass as usize].len()];
        let mut playing_modes = Self { mixtures, pitch_class_counts, tie_policy };
        for segment in segments {
            playing_modes.count_pitch_classes(segment);
        }
        playing_modes
    }

    /// Returns the same modes with the statistics of `segments`. This matters for segments of a
    /// different length, because a segment's note count contributes to its surprise.
    pub fn with_segments(&self, segments: &[Segment]) -> Self {
        let modes = self.mixtures.each_ref().map(|mixture| mixture.modes().to_vec());
        Self::new(modes, segments, self.tie_policy)
    }

    /// Adds the notes of `segment` to the counts of its pitch-class mode.
    fn count_pitch_classes(&mut self, segment: &Segment) {
        let view = View::PitchClass;
        let mode_index = self.mixture(view).classify_bar(&segment.histograms[view]);
        let counts = &mut self.pitch_class_counts[mode_index];
        for slot in &segment.slots {
            counts[usize::from(slot.on_beat)][usize::from(slot.pitch % 12)] += 1.0;
        }
    }

    /// Moves the modes towards a newly played `bar`, and decays earlier data (section 3.2.4).
    ///
    /// Mode indices do not change. A bar with fewer than two notes is ignored.
    pub fn update_from_bar(&mut self, bar: &ObservedBar) {
        let segment = bar.to_segment(self.tie_policy);
        if !segment.is_informative() {
            return;
        }
        let decays = View::ALL
            .map(|view| self.mixtures[view as usize].update_from_bar(&segment.histograms[view]));
        let decay = decays[View::PitchClass as usize];
        for count in self.pitch_class_counts.as_flattened_mut().as_flattened_mut() {
            *count = decay * *count + (1.0 - decay) / 12.0;
        }
        self.count_pitch_classes(&segment);
    }

    /// Returns the histogram of each of `segments` in `view`.
    pub fn collect_histograms(segments: &[Segment], view: View) -> Vec<Histogram> {
        segments.iter().map(|segment| segment.histograms[view]).collect()
    }

    /// Returns the policy with which the training segments were built.
    pub fn tie_policy(&self) -> TiePolicy {
        self.tie_policy
    }

    /// Returns the mixture for `view`.
    pub fn mixture(&self, view: View) -> &Mixture {
        &self.mixtures[view as usize]
    }

    /// Returns the number of modes in each view.
    pub fn mode_counts(&self) -> [usize; 3] {
        self.mixtures.each_ref().map(|mixture| mixture.modes().len())
    }

    /// Returns the index of the most probable mode in each view.
    pub fn classify_histograms(&self, histograms: &Histograms) -> [usize; 3] {
        View::ALL.map(|view| self.mixture(view).classify_bar(&histograms[view]))
    }

    /// Returns the surprise of `histograms` given `mode_indices`, in bits. The views are assumed to
    /// be independent, so their surprises are summed.
    pub fn compute_surprise(&self, histograms: &Histograms, mode_indices: [usize; 3]) -> f64 {
        let compute_for_view = |&view: &View| {
            self.mixture(view).compute_surprise(&histograms[view], mode_indices[view as usize])
        };
        View::ALL.iter().map(compute_for_view).sum()
    }

    /// Classifies `bar` in each view, and computes its surprise.
    pub fn perceive_bar(&self, bar: &ObservedBar) -> Perception {
        self.perceive_histograms(&bar.to_segment(self.tie_policy).histograms)
    }

    pub(crate) fn perceive_histograms(&self, histograms: &Histograms) -> Perception {
        let mode_indices = self.classify_histograms(histograms);
        Perception { mode_indices, surprise_bits: self.compute_surprise(histograms, mode_indices) }
    }

    /// Returns the bin probabilities of the mode of `goal` in each view, with its transposition
    /// applied.
    pub fn compute_goal_probabilities(&self, goal: &Goal) -> [Vec<f64>; 3] {
        let mut probabilities = View::ALL.map(|view| {
            let mode_index = goal.perception.mode_indices[view as usize];
            self.mixture(view).modes()[mode_index].probabilities.clone()
        });
        probabilities[View::PitchClass as usize].rotate_right(usize::from(goal.transposition % 12));
        probabilities
    }

    /// Returns the weights with which the practical chain aims at `goal`.
    pub fn compute_transition_weights(&self, goal: &Goal) -> TransitionWeights {
        let [_, intervals, directions] = self.compute_goal_probabilities(goal);
        let mode_index = goal.perception.mode_indices[View::PitchClass as usize];
        let mut pitch_classes = self.pitch_class_counts[mode_index];
        for counts in &mut pitch_classes {
            counts.rotate_right(usize::from(goal.transposition % 12));
        }
        TransitionWeights {
            pitch_classes,
            intervals: std::array::from_fn(|bin| intervals[bin]),
            directions: std::array::from_fn(|bin| directions[bin]),
        }
    }
}
