//! The trained model of one musician's style.

use std::ops::RangeInclusive;

use bob_modes::{
    Mode, ModeCountRule, ObservedBar, Perception, PlayingModes, RepeatedFits, Segment, View,
};
use bob_music::Pitch;
use bob_solo_model::PlayerMemory;

use crate::bar_harmony::BarHarmony;
use crate::{Segmentation, TrainingOptions, TrainingSolo};

/// The number of informative bars, those with two or more notes, that training requires.
pub const MIN_TRAINING_BARS: usize = 4;

/// The reason why a [`PlayerModel`] could not be trained.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TrainingError {
    /// The solos have too few informative segments.
    #[error(
        "too little music to learn from: expected at least {required} {}s with two or more notes each, \
         found {found}",
        segmentation.unit_name()
    )]
    TooFewSegments {
        /// The number of informative segments.
        found: usize,
        /// The minimum number of informative segments.
        required: usize,
        /// The unit of `found` and `required`.
        segmentation: Segmentation,
    },
    /// A fixed number of modes exceeds the number of informative segments.
    #[error(
        "cannot learn {mode_count} modes: expected at least {mode_count} {}s with two or more \
         notes each, found {found}",
        segmentation.unit_name()
    )]
    TooManyModes {
        /// The largest number of modes that was requested for any view.
        mode_count: usize,
        /// The number of informative segments.
        found: usize,
        /// The unit of `found`.
        segmentation: Segmentation,
    },
}

/// One musician's playing modes and jazz-model memory, with the solos on which they were trained.
#[derive(Debug, Clone, PartialEq)]
pub struct PlayerModel {
    solos: Vec<TrainingSolo>,
    options: TrainingOptions,
    modes: PlayingModes,
    segments: Vec<Segment>,
    /// The informative bars of all solos.
    bars: Vec<ObservedBar>,
    /// The location of each of `bars`.
    bar_locations: Vec<BarLocation>,
    /// The harmony of every bar, indexed by solo and then by bar.
    harmonies: Vec<Vec<BarHarmony>>,
    pitch_range: RangeInclusive<Pitch>,
    memory: PlayerMemory,
}

/// The position of a bar in the training solos of a [`PlayerModel`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BarLocation {
    /// The index in [`PlayerModel::training_solos`].
    pub solo_index: usize,
    /// The index of the bar in that solo's chart.
    pub bar_index: usize,
}

impl BarLocation {
    /// Returns whether `next` is the following bar of the same solo.
    pub(crate) fn is_followed_by(self, next: Self) -> bool {
        next.solo_index == self.solo_index && next.bar_index == self.bar_index + 1
    }
}

impl PlayerModel {
    /// Trains a model on the selected bars of `solos`. `seed` determines the initialisation of the
    /// modes.
    ///
    /// # Errors
    ///
    /// Returns an error if `solos` have fewer than [`MIN_TRAINING_BARS`] informative bars or
    /// segments, or fewer segments than a fixed number of modes in `options`.
    pub fn train_from_solos(
        solos: Vec<TrainingSolo>,
        options: TrainingOptions,
        seed: u64,
    ) -> Result<Self, TrainingError> {
        Self::build_model(solos, options, MIN_TRAINING_BARS, |segments| {
            if let ModeCountRule::Fixed(mode_counts) = options.mode_count
                && let Some(mode_count) = mode_counts.into_iter().max()
                && mode_count > segments.len()
            {
                return Err(TrainingError::TooManyModes {
                    mode_count,
                    found: segments.len(),
                    segmentation: options.segmentation,
                });
            }
            Ok(PlayingModes::fit_segments(segments, options.tie_policy, options.mode_count, seed))
        })
    }

    /// Trains a model with the default options on the `take` that is to be answered. It accepts
    /// half of [`MIN_TRAINING_BARS`], because a take may be a single short call.
    ///
    /// # Errors
    ///
    /// Returns [`TrainingError::TooFewSegments`] if `take` has fewer informative bars than that.
    pub fn train_from_take(take: TrainingSolo, seed: u64) -> Result<Self, TrainingError> {
        let options = TrainingOptions::default();
        Self::build_model(vec![take], options, MIN_TRAINING_BARS / 2, |segments| {
            Ok(PlayingModes::fit_segments(segments, options.tie_policy, options.mode_count, seed))
        })
    }

    /// Restores a model from the `modes` of each view, which were trained on `solos` with
    /// `options`.
    ///
    /// # Errors
    ///
    /// Returns [`TrainingError::TooFewSegments`] if `solos` have no informative bar or segment.
    pub fn from_stored_modes(
        solos: Vec<TrainingSolo>,
        options: TrainingOptions,
        modes: [Vec<Mode>; 3],
    ) -> Result<Self, TrainingError> {
        Self::build_model(solos, options, 1, |segments| {
            Ok(PlayingModes::new(modes, segments, options.tie_policy))
        })
    }

    /// Segments `solos`, checks that there are `min_segment_count` informative segments and bars,
    /// and builds the model with the modes that `fit_modes` returns for those segments.
    fn build_model(
        solos: Vec<TrainingSolo>,
        options: TrainingOptions,
        min_segment_count: usize,
        fit_modes: impl FnOnce(&[Segment]) -> Result<PlayingModes, TrainingError>,
    ) -> Result<Self, TrainingError> {
        let mut bars = Vec::new();
        let mut bar_locations = Vec::new();
        for (solo_index, solo) in solos.iter().enumerate() {
            for (bar_index, bar) in solo.iter_informative_bars() {
                bars.push(bar);
                bar_locations.push(BarLocation { solo_index, bar_index });
            }
        }
        let build_bar_segments =
            || bars.iter().map(|bar| bar.to_segment(options.tie_policy)).collect::<Vec<_>>();
        let mut segments = match options.segmentation {
            Segmentation::Bars => build_bar_segments(),
            Segmentation::Phrases => {
                solos.iter().flat_map(|solo| solo.split_into_phrases(options.tie_policy)).collect()
            }
        };
        segments.retain(Segment::is_informative);
        for (found, segmentation) in
            [(segments.len(), options.segmentation), (bars.len(), Segmentation::Bars)]
        {
            if found < min_segment_count {
                return Err(TrainingError::TooFewSegments {
                    found,
                    required: min_segment_count,
                    segmentation,
                });
            }
        }
        let modes = match options.segmentation {
            Segmentation::Bars => fit_modes(&segments)?,
            // A jam classifies bars, even if the modes were fitted to phrases.
            Segmentation::Phrases => fit_modes(&segments)?.with_segments(&build_bar_segments()),
        };
        let harmonies = solos
            .iter()
            .map(|TrainingSolo { chart, .. }| {
                chart
                    .bars
                    .iter()
                    .map(|bar| BarHarmony::from_chords(chart.iter_bar_chords(bar)))
                    .collect()
            })
            .collect();
        let pitch_range = compute_pitch_range(&bars);
        let mut memory = PlayerMemory::default();
        for solo in &solos {
            solo.train_memory(&mut memory);
        }
        Ok(Self {
            solos,
            options,
            modes,
            segments,
            bars,
            bar_locations,
            harmonies,
            pitch_range,
            memory,
        })
    }

    /// Returns the solos on which the model was trained.
    pub fn training_solos(&self) -> &[TrainingSolo] {
        &self.solos
    }

    /// Returns the trained playing modes.
    pub fn playing_modes(&self) -> &PlayingModes {
        &self.modes
    }

    /// Returns the options with which the model was trained.
    pub fn training_options(&self) -> TrainingOptions {
        self.options
    }

    /// Returns the bars or phrases to which the modes were fitted.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Fits the same number of modes of `view` several more times, in order to measure their
    /// stability.
    pub fn relearn_view(&self, view: View, seed: u64) -> RepeatedFits {
        let histograms = PlayingModes::collect_histograms(&self.segments, view);
        RepeatedFits::from_histograms(
            &histograms,
            view,
            self.modes.mode_counts()[view as usize],
            seed,
        )
    }

    /// Returns the selected, informative bars of all training solos.
    pub fn training_bars(&self) -> &[ObservedBar] {
        &self.bars
    }

    /// Iterates over the location and the classification of each of [`Self::training_bars`].
    pub fn classify_training_bars(&self) -> impl Iterator<Item = (BarLocation, Perception)> {
        self.iter_located_bars().map(|(location, bar)| (location, self.modes.perceive_bar(bar)))
    }

    /// Returns the lowest and highest pitch of the training bars.
    pub fn pitch_range(&self) -> RangeInclusive<Pitch> {
        self.pitch_range.clone()
    }

    /// Returns the jazz model's memory of the training solos.
    pub(crate) fn memory(&self) -> &PlayerMemory {
        &self.memory
    }

    /// Iterates over each of [`Self::training_bars`] with its location.
    pub(crate) fn iter_located_bars(&self) -> impl Iterator<Item = (BarLocation, &ObservedBar)> {
        self.bar_locations.iter().copied().zip(&self.bars)
    }

    /// Returns the harmony of every bar of solo `solo_index`, including the unselected bars.
    pub(crate) fn bar_harmonies(&self, solo_index: usize) -> &[BarHarmony] {
        &self.harmonies[solo_index]
    }
}

/// Computes the lowest and highest pitch in `bars`.
fn compute_pitch_range(bars: &[ObservedBar]) -> RangeInclusive<Pitch> {
    let mut min_pitch = 127;
    let mut max_pitch = 0;
    for slot in bars.iter().flat_map(|bar| bar.tree.collect_slots()) {
        min_pitch = slot.pitch.min(min_pitch);
        max_pitch = slot.pitch.max(max_pitch);
    }
    min_pitch..=max_pitch
}
