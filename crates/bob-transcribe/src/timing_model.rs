//! A Kalman filter for the deviation of played onsets from notated ones.
//!
//! The state has four components: the player's lag behind the beat, a drift that decays within a
//! phrase, the delay of a swung eighth, and, without a click, the relative change in the beat
//! period. Times are in quarter notes unless a name gives another unit.

use bob_music::PlayedBeats;

use crate::beat_grid::BeatGrid;

// The indices of the state's components.
const LAG: usize = 0;
const DRIFT: usize = 1;
const SWING: usize = 2;
const PERIOD_CHANGE: usize = 3;

/// The typical lag of a soloist behind the band.
const TYPICAL_LAG_SECONDS: f64 = 0.025;
/// The bounds on the lag with a click. Without them, one error could shift every later note by an
/// eighth.
const MIN_LAG_BEATS: f64 = -0.12;
const MAX_LAG_BEATS: f64 = 0.22;
/// With a click the variance of the lag saturates here, since the player keeps the beat through a
/// rest.
const MAX_LAG_VARIANCE: f64 = 0.01;

/// The anchor penalty, in nats per quarter note, applies to delays outside these bounds. It
/// reflects that a transcriber hears each note against the band, however gradually the player
/// drifted.
const ANCHOR_PENALTY: f64 = 6.0;
const MIN_FREE_DELAY_BEATS: f64 = -0.05;
const MAX_FREE_DELAY_BEATS: f64 = 0.25;

/// The standard deviation of the drift has one term in seconds and one in quarter notes.
const DRIFT_DEVIATION_SECONDS: f64 = 0.015;
const DRIFT_DEVIATION_BEATS: f64 = 0.07;
/// The time in which the drift decays to a quarter of its value.
const DRIFT_DECAY_BEATS: f64 = 3.0;
/// The standard deviation of one onset has a term in seconds, one for a note that is a whole beat
/// from its neighbours, and one for a swung note.
const ONSET_DEVIATION_SECONDS: f64 = 0.012;
const ISOLATED_ONSET_DEVIATION_BEATS: f64 = 0.12;
const SWUNG_ONSET_DEVIATION_BEATS: f64 = 0.025;
/// The standard deviations of the process noise over one quarter note. The last two apply without a
/// click.
const SWING_NOISE: f64 = 0.002;
const CLICK_LAG_NOISE: f64 = 0.003;
const FREE_LAG_NOISE: f64 = 0.012;
const PERIOD_NOISE: f64 = 0.002;
/// Errors follow Student's t distribution, so an outlier has a limited cost and a small effect on
/// the state.
const DEGREES_OF_FREEDOM: f64 = 6.0;
/// The logarithm of the square root of 2π.
const LOG_SQRT_TAU: f64 = 0.919;

/// The filter's estimate of one player's timing.
#[derive(Debug, Clone, Copy)]
pub struct TimingModel {
    mean: [f64; 4],
    covariance: [[f64; 4]; 4],
    /// The notated time at which `mean` and `covariance` apply.
    time: PlayedBeats,
    /// The ratio of this player's onset variance to the typical one.
    variance_scale: f64,
    beats_per_second: f64,
    typical_swing_delay: f64,
    anchor_penalty: f64,
    pub has_click: bool,
}

impl TimingModel {
    /// Creates a model of a player who follows a click, starting at the first beat of `grid`.
    pub fn with_click(grid: &BeatGrid) -> Self {
        let beats_per_second = grid.tempo / 60.0;
        // The swing ratio decreases as the tempo rises.
        let swing_delay =
            if grid.is_swung { (0.17 - 0.022 * beats_per_second).clamp(0.03, 0.11) } else { 0.0 };
        let swing_deviation = if grid.is_swung { 0.045 } else { 0.02 };
        let deviations = [0.03 * beats_per_second.max(2.0), 0.04, swing_deviation, 0.0];
        let mut covariance = [[0.0; 4]; 4];
        for (index, deviation) in deviations.into_iter().enumerate() {
            covariance[index][index] = deviation.powi(2);
        }
        Self {
            mean: [TYPICAL_LAG_SECONDS * beats_per_second, 0.0, swing_delay, 0.0],
            covariance,
            time: grid.boundaries[0].to_played(),
            variance_scale: 1.0,
            beats_per_second,
            typical_swing_delay: swing_delay,
            anchor_penalty: ANCHOR_PENALTY,
            has_click: true,
        }
    }

    /// Converts to a model with no click. The player's first beat is `phase_offset` after the
    /// grid's, and the tempo has the relative standard deviation `tempo_deviation`.
    pub fn with_free_tempo(mut self, phase_offset: f64, tempo_deviation: f64) -> Self {
        self.mean[LAG] += phase_offset;
        self.covariance[PERIOD_CHANGE][PERIOD_CHANGE] = tempo_deviation * tempo_deviation;
        Self { has_click: false, ..self.without_anchor_penalty() }
    }

    /// Removes the anchor penalty, so that costs are true likelihoods and comparable across tempos.
    pub fn without_anchor_penalty(self) -> Self {
        Self { anchor_penalty: 0.0, ..self }
    }

    pub fn lag(&self) -> PlayedBeats {
        PlayedBeats(self.mean[LAG])
    }

    /// Returns the standard deviation of the lag estimate.
    pub fn lag_deviation(&self) -> PlayedBeats {
        PlayedBeats(self.covariance[LAG][LAG].sqrt())
    }

    pub fn swing_delay(&self) -> f64 {
        self.mean[SWING]
    }

    /// Applies the filter's prediction step up to the notated `time`. An earlier `time` only moves
    /// the model's clock.
    pub fn advance_to(&mut self, time: PlayedBeats) {
        let elapsed = (time - self.time).to_f64();
        self.time = time;
        if elapsed <= 0.0 {
            return;
        }
        let drift_decay = 1.0 / (1.0 + elapsed / DRIFT_DECAY_BEATS).powi(2);
        self.mean[LAG] += elapsed * self.mean[PERIOD_CHANGE];
        self.mean[DRIFT] *= drift_decay;

        let covariance = &mut self.covariance;
        for row in covariance.iter_mut() {
            row[LAG] += elapsed * row[PERIOD_CHANGE];
            row[DRIFT] *= drift_decay;
        }
        covariance[LAG] = std::array::from_fn(|column| {
            covariance[LAG][column] + elapsed * covariance[PERIOD_CHANGE][column]
        });
        covariance[DRIFT] = covariance[DRIFT].map(|entry| entry * drift_decay);

        let drift_variance = (DRIFT_DEVIATION_SECONDS * self.beats_per_second).powi(2)
            + DRIFT_DEVIATION_BEATS.powi(2);
        covariance[DRIFT][DRIFT] +=
            (1.0 - drift_decay * drift_decay) * drift_variance * self.variance_scale;
        covariance[SWING][SWING] += elapsed * SWING_NOISE.powi(2);
        if self.has_click {
            let headroom = 1.0 - covariance[LAG][LAG] / MAX_LAG_VARIANCE;
            covariance[LAG][LAG] +=
                (elapsed * CLICK_LAG_NOISE.powi(2)).min(MAX_LAG_VARIANCE) * headroom.max(0.0);
        } else {
            covariance[LAG][LAG] += elapsed * FREE_LAG_NOISE.powi(2);
            covariance[PERIOD_CHANGE][PERIOD_CHANGE] += elapsed * PERIOD_NOISE.powi(2);
        }
    }

    /// Returns the probability that a note at the `notated` time has not been played by `now`.
    pub fn compute_pending_probability(
        &self,
        notated: PlayedBeats,
        swing_weight: f64,
        now: PlayedBeats,
    ) -> f64 {
        let expected =
            notated.to_f64() + self.mean[LAG] + self.mean[DRIFT] + swing_weight * self.mean[SWING];
        1.0 / (1.0 + ((now.to_f64() - expected) / 0.05).exp())
    }

    /// Updates the state with a note at the `notated` time that started at the `played` time, and
    /// returns its cost in nats.
    ///
    /// `swing_weight` is the fraction of the swing delay that applies to the note, and
    /// `neighbour_distance` is the time to the nearest other note.
    pub fn observe_onset(
        &mut self,
        played: PlayedBeats,
        notated: PlayedBeats,
        swing_weight: f64,
        neighbour_distance: PlayedBeats,
    ) -> f64 {
        self.advance_to(notated);
        let project_state =
            |state: &[f64; 4]| state[LAG] + state[DRIFT] + swing_weight * state[SWING];
        let offset_beats = (played - notated).to_f64();
        let innovation = offset_beats - project_state(&self.mean);
        let cross_covariance = self.covariance.each_ref().map(project_state);
        let noise_variance = (ONSET_DEVIATION_SECONDS * self.beats_per_second).powi(2)
            + (ISOLATED_ONSET_DEVIATION_BEATS * neighbour_distance.to_f64().min(0.9).powi(2))
                .powi(2)
            + (SWUNG_ONSET_DEVIATION_BEATS * swing_weight).powi(2);
        let variance = project_state(&cross_covariance) + noise_variance * self.variance_scale;
        let squared_score = innovation * innovation / variance;
        let robust_weight =
            ((DEGREES_OF_FREEDOM + 1.0) / (DEGREES_OF_FREEDOM + squared_score)).min(1.0);
        let gains = cross_covariance.map(|entry| robust_weight * entry / variance);
        for ((mean, row), gain) in self.mean.iter_mut().zip(&mut self.covariance).zip(gains) {
            *mean += gain * innovation;
            for (entry, cross_entry) in row.iter_mut().zip(cross_covariance) {
                *entry -= gain * cross_entry;
            }
        }

        if self.has_click {
            self.mean[LAG] = self.mean[LAG].clamp(MIN_LAG_BEATS, MAX_LAG_BEATS);
        }
        // Without a click, beats and offbeats could be exchanged if the swing delay fell.
        let min_swing_delay = if self.has_click { 0.0 } else { 0.9 * self.typical_swing_delay };
        self.mean[SWING] = self.mean[SWING].max(min_swing_delay);
        let observed_scale =
            (DEGREES_OF_FREEDOM + 1.0) * squared_score / (DEGREES_OF_FREEDOM + squared_score);
        self.variance_scale =
            (self.variance_scale * (1.0 + 0.02 * (observed_scale - 1.0))).clamp(0.15, 3.0);

        let delay = offset_beats - swing_weight * self.typical_swing_delay;
        let excess_delay = (delay - delay.clamp(MIN_FREE_DELAY_BEATS, MAX_FREE_DELAY_BEATS)).abs();
        let tail_cost =
            (DEGREES_OF_FREEDOM + 1.0) * (1.0 + squared_score / DEGREES_OF_FREEDOM).ln();
        // The last two terms approximate the normalising constant of the t distribution.
        0.5 * (tail_cost + variance.ln())
            + self.anchor_penalty * excess_delay
            + LOG_SQRT_TAU
            + 0.25 / DEGREES_OF_FREEDOM
    }
}
