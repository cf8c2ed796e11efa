//! The thesis's experiments on learning (section 5.9.1) and on generation (section 6.5).

use std::ops::RangeInclusive;

use bob_music::{Pitch, PitchSet, create_rng};

use crate::chain::{PitchChain, TransitionWeights};
use crate::constraints::WalkConstraints;
use crate::histogram::{Histogram, View};
use crate::mixture::{Mixture, Mode};
use crate::mode_count::ModeCountRule;
use crate::playing_modes::{Goal, PlayingModes};
use crate::quality::compute_disagreement;
use crate::search::{ChainKind, WalkSearchResult, search_walks};
use crate::segment::Segment;

/// The number of walks that are sampled for each bar.
const WALK_COUNT: usize = 150;

/// Builds a mixture of seven equally likely modes over twelve bins, for bars of 3 to 15 counts.
///
/// Each mode gives `peak_probability` to four adjacent bins, three of which it shares with the next
/// mode.
pub fn build_overlapping_mixture(peak_probability: f64) -> Mixture {
    let background_probability = (1.0 - 4.0 * peak_probability) / 8.0;
    let build_mode = |first_bin: usize| {
        let mut probabilities = vec![background_probability; 12];
        probabilities[first_bin..][..4].fill(peak_probability);
        Mode { weight: 1.0 / 7.0, probabilities }
    };
    let bars_of_each_size: Vec<Histogram> =
        (3..=15).map(|size| std::iter::repeat_n(0, size).collect()).collect();
    Mixture::new((0..7).map(build_mode).collect(), &bars_of_each_size)
}

/// The conditions of one row of table 6.7.
#[derive(Debug, Clone, Copy)]
pub struct ImitationScenario {
    /// The chain to sample, or `None` for a uniform chain that has no information about the player.
    pub chain_kind: Option<ChainKind>,
    /// Whether each bar must end on the same pitch as the player's bar.
    pub clamps_last_pitch: bool,
}

/// An answer to each of a player's training segments in turn, with the same rhythms (section
/// 6.4.1).
pub struct Imitation {
    segments: Vec<Segment>,
    /// For each bar, the fraction of walks that had its mode in all three views.
    pub success_rates: Vec<f64>,
}

impl Imitation {
    /// Generates new pitches for each of `originals`, with that segment's own modes as the goal.
    pub fn generate_from_segments(
        originals: &[Segment],
        modes: &PlayingModes,
        instrument_range: &RangeInclusive<Pitch>,
        ImitationScenario { chain_kind, clamps_last_pitch }: ImitationScenario,
        seed: u64,
    ) -> Self {
        let get_last_pitch = |segment: &Segment| segment.slots.last().map(|slot| slot.pitch);
        let margin_semitones = if clamps_last_pitch { 12 } else { 3 };
        let tie_policy = modes.tie_policy();
        let mut segments = Vec::new();
        let mut success_rates = Vec::new();
        for (original, stream) in originals.iter().zip(0..) {
            let previous_pitch =
                segments.last().and_then(get_last_pitch).or(original.previous_pitch);
            let mut constraints = WalkConstraints::from_call(
                original,
                previous_pitch,
                instrument_range,
                margin_semitones,
                tie_policy,
            );
            if clamps_last_pitch
                && let Some(last_step) = constraints.steps.last_mut()
                && let Some(last_pitch) = get_last_pitch(original)
            {
                last_step.allowed_pitches = PitchSet::from_iter([last_pitch]);
            }
            let perception = modes.perceive_histograms(&original.histograms);
            let goal = Goal { perception, transposition: 0 };
            let chain = match chain_kind {
                Some(kind) => kind.build_chain(modes, &goal, constraints),
                None => PitchChain::new(TransitionWeights::UNIFORM, constraints),
            };
            // If the last pitch is unreachable, the bar has no successes and keeps its own pitches.
            let result = match chain {
                Some(chain) => {
                    search_walks(&chain, modes, &goal, WALK_COUNT, &mut create_rng(seed, stream))
                }
                None => WalkSearchResult::default(),
            };
            let mut slots = original.slots.clone();
            for (slot, pitch) in slots.iter_mut().zip(result.pitches) {
                slot.pitch = pitch;
            }
            segments.push(Segment::new(previous_pitch, slots, tie_policy));
            success_rates.push(result.success_count as f64 / WALK_COUNT as f64);
        }
        Self { segments, success_rates }
    }

    /// Fits the same numbers of modes to the imitation, and returns for each view the fraction of
    /// bars that they and `modes` classify differently. It is the mean over `originals` and the
    /// imitation (section 6.5.3).
    pub fn measure_disagreement(
        &self,
        originals: &[Segment],
        modes: &PlayingModes,
        seed: u64,
    ) -> [f64; 3] {
        let rule = ModeCountRule::Fixed(modes.mode_counts());
        let refitted = PlayingModes::fit_segments(&self.segments, modes.tie_policy(), rule, seed);
        View::ALL.map(|view| {
            let measure_segments = |segments: &[Segment]| {
                let bars = PlayingModes::collect_histograms(segments, view);
                let [original_labels, refitted_labels] =
                    [modes, &refitted].map(|modes| modes.mixture(view).classify_bars(&bars));
                compute_disagreement(&original_labels, &refitted_labels)
            };
            (measure_segments(originals) + measure_segments(&self.segments)) / 2.0
        })
    }
}
