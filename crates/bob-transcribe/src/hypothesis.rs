//! The state of one candidate quantisation in the beam search.

use std::ptr;

use bob_music::PlayedBeats;

use crate::rhythm::{Rhythm, SIMPLE_BEAT_RHYTHMS};
use crate::timing_model::TimingModel;

/// The number of recent non-empty rhythms in the cache model.
const CACHE_SIZE: usize = 12;
/// The mixture weight of the cache: its initial value, its bounds and its rate of adaptation.
const INITIAL_CACHE_WEIGHT: f64 = 0.15;
const MIN_CACHE_WEIGHT: f64 = 0.08;
const MAX_CACHE_WEIGHT: f64 = 0.9;
const CACHE_ADAPTATION_RATE: f64 = 0.15;
/// Hypotheses are merged only if their lags differ by less than this.
const MERGE_LAG_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.08);

/// A quantisation of the beats so far, with its own timing model and cache of the player's rhythms.
#[derive(Debug, Clone, Copy)]
pub struct Hypothesis {
    /// The negative log-likelihood plus penalties, in nats.
    pub cost: f64,
    pub timing: TimingModel,
    /// The number of onsets that have been placed or omitted.
    pub consumed_count: usize,
    pub last_rhythm: &'static Rhythm,
    /// The latest non-empty rhythms, newest first.
    cache: [Option<&'static Rhythm>; CACHE_SIZE],
    /// The weight of the cache in its mixture with the prior. It rises while the cache predicts
    /// better.
    cache_weight: f64,
}

/// The probability of a rhythm under the mixture of the prior and the cache.
pub struct RhythmPrediction {
    pub probability: f64,
    /// The posterior probability that the rhythm came from the cache.
    pub cache_responsibility: f64,
}

impl From<TimingModel> for Hypothesis {
    fn from(timing: TimingModel) -> Self {
        Self {
            cost: 0.0,
            timing,
            consumed_count: 0,
            last_rhythm: &SIMPLE_BEAT_RHYTHMS.rhythms[0],
            cache: [None; CACHE_SIZE],
            cache_weight: INITIAL_CACHE_WEIGHT,
        }
    }
}

impl Hypothesis {
    /// Mixes the `prior_probability` of `rhythm` with its frequency in the cache.
    ///
    /// `nonempty_probability` is the prior probability that the beat has any notes.
    #[inline]
    pub fn predict_rhythm(
        &self,
        rhythm: &Rhythm,
        prior_probability: f64,
        nonempty_probability: f64,
    ) -> RhythmPrediction {
        if rhythm.onset_ticks.is_empty() || self.cache[0].is_none() {
            let cache_responsibility = self.cache_weight;
            return RhythmPrediction { probability: prior_probability, cache_responsibility };
        }
        let prior_term = (1.0 - self.cache_weight) * prior_probability;
        // Every rhythm is an entry of a static table, so equal rhythms have equal addresses.
        let to_address = |entry: &Option<&Rhythm>| entry.map_or(ptr::null(), ptr::from_ref);
        let hit_count =
            self.cache.iter().filter(|entry| ptr::eq(to_address(entry), rhythm)).count();
        if hit_count == 0 {
            return RhythmPrediction { probability: prior_term, cache_responsibility: 0.0 };
        }
        let entry_count = self.cache.iter().flatten().count();
        let cache_term =
            self.cache_weight * nonempty_probability * hit_count as f64 / entry_count as f64;
        let probability = cache_term + prior_term;
        RhythmPrediction { probability, cache_responsibility: cache_term / probability }
    }

    /// Records `rhythm` as the latest beat, and moves the cache weight towards
    /// `cache_responsibility`.
    #[inline]
    pub fn record_rhythm(&mut self, rhythm: &'static Rhythm, cache_responsibility: f64) {
        self.last_rhythm = rhythm;
        if !rhythm.onset_ticks.is_empty() {
            self.cache.rotate_right(1);
            self.cache[0] = Some(rhythm);
            let change = CACHE_ADAPTATION_RATE * (cache_responsibility - self.cache_weight);
            self.cache_weight =
                (self.cache_weight + change).clamp(MIN_CACHE_WEIGHT, MAX_CACHE_WEIGHT);
        }
    }

    /// Returns whether the two hypotheses predict later onsets similarly enough to be merged.
    #[inline]
    pub fn is_mergeable_with(&self, other: &Self) -> bool {
        self.consumed_count == other.consumed_count
            && ptr::eq(self.last_rhythm, other.last_rhythm)
            && (self.timing.lag() - other.timing.lag()).abs() < MERGE_LAG_TOLERANCE_BEATS
    }
}
