//! Estimation of the tempo and phase of a MIDI clock from the arrival times of its pulses.
//!
//! A line is fitted to the recent pulses by recursive least squares. A long window smooths jitter,
//! and the error of an outlier is clamped. Several consecutive outliers with the same sign indicate
//! a tempo change, and the fit restarts from them. This module neither allocates nor reads a clock,
//! and its times are in seconds.

use bob_music::Seconds;

/// The number of MIDI clock pulses in a quarter note.
pub const PULSES_PER_QUARTER: f64 = 24.0;
/// A clock has stopped if it sends no pulse for this long. At 20 bpm, pulses are 0.125 s apart.
const CLOCK_TIMEOUT_SECONDS: Seconds = Seconds(0.5);

/// The effective number of pulses in the fit.
const WINDOW_PULSE_COUNT: f64 = 36.0;
/// This many consecutive outliers indicate a tempo change.
const TEMPO_CHANGE_OUTLIER_COUNT: i32 = 3;
/// A pulse is an outlier if its error exceeds this many standard deviations of the jitter.
const OUTLIER_DEVIATIONS: f64 = 3.0;
/// The initial jitter estimate, which is typical of a USB connection, and its lower bound.
const INITIAL_JITTER_SECONDS: Seconds = Seconds(0.001);
const MIN_JITTER_SECONDS: Seconds = Seconds(0.0001);
/// The lower bound on the pulse period, which corresponds to 1,000 quarter notes per minute.
const MIN_PERIOD_SECONDS: Seconds = Seconds(0.0025);

/// Tracks an external MIDI clock.
#[derive(Debug, Clone, Copy)]
pub struct ClockFollower {
    /// The fitted time of the last pulse.
    pulse_time: Seconds,
    /// The fitted time between pulses.
    period: Seconds,
    /// The arrival times of the last two pulses, newest first.
    arrival_times: [Seconds; 2],
    /// The number of pulses in the fit, up to [`WINDOW_PULSE_COUNT`].
    pulse_count: f64,
    /// The standard deviation of a pulse's arrival time.
    jitter: Seconds,
    /// The number of consecutive late outliers, or the negated number of early ones.
    outlier_run: i32,
}

impl ClockFollower {
    /// Creates a follower that reports `tempo`, in quarter notes per minute, until it has two
    /// pulses.
    pub fn new(tempo: f64) -> Self {
        Self {
            pulse_time: Seconds::NEG_INFINITY,
            period: Seconds(60.0 / PULSES_PER_QUARTER / tempo),
            arrival_times: [Seconds::NEG_INFINITY; 2],
            pulse_count: 0.0,
            jitter: INITIAL_JITTER_SECONDS,
            outlier_run: 0,
        }
    }

    /// Updates the fit with a pulse that arrived at `time` seconds.
    pub fn record_pulse(&mut self, time: Seconds) {
        let [last_time, second_last_time] = self.arrival_times;
        self.arrival_times = [time, last_time];
        if time - last_time > CLOCK_TIMEOUT_SECONDS {
            self.pulse_time = time;
            self.pulse_count = 1.0;
            self.outlier_run = 0;
            return;
        }
        let error = self.compute_prediction_error(time);
        let threshold = self.outlier_threshold();
        if self.pulse_count >= 2.0 {
            self.update_jitter(time - 2.0 * last_time + second_last_time);
        }
        self.outlier_run = if error > threshold {
            self.outlier_run.max(0) + 1
        } else if error < -threshold {
            self.outlier_run.min(0) - 1
        } else {
            0
        };
        if self.outlier_run.abs() >= TEMPO_CHANGE_OUTLIER_COUNT {
            self.period = (time - second_last_time) / 2.0;
            self.pulse_time = (time + last_time + second_last_time) / 3.0 + self.period;
            self.pulse_count = 3.0;
            self.outlier_run = 0;
        } else {
            // A fit of only a few pulses is too uncertain to identify an outlier.
            let is_new_fit = self.pulse_count < PULSES_PER_QUARTER / 3.0;
            let error = if is_new_fit { error } else { error.clamp(-threshold, threshold) };
            self.pulse_count = (self.pulse_count + 1.0).min(WINDOW_PULSE_COUNT);
            let scaled_error = error / (self.pulse_count * (self.pulse_count + 1.0));
            self.pulse_time += self.period + (4.0 * self.pulse_count - 2.0) * scaled_error;
            self.period += 6.0 * scaled_error;
        }
        self.period = self.period.clamp(MIN_PERIOD_SECONDS, CLOCK_TIMEOUT_SECONDS);
    }

    /// Records the first pulse after Start or Continue. If it is out of phase with the earlier
    /// pulses, the phase is reset and the tempo is kept.
    pub fn record_first_pulse(&mut self, time: Seconds) {
        let is_in_phase = self.compute_prediction_error(time).abs() <= self.outlier_threshold();
        if is_in_phase || time >= self.timeout_time() {
            self.record_pulse(time);
        } else {
            self.pulse_time = time;
            self.arrival_times = [time, time - self.period];
            self.outlier_run = 0;
        }
    }

    /// Returns the estimated tempo in quarter notes per minute.
    pub fn tempo(&self) -> f64 {
        60.0 / PULSES_PER_QUARTER / self.period.to_f64()
    }

    /// Returns the time in seconds at which the last pulse would have arrived without jitter.
    pub fn last_pulse_time(&self) -> Seconds {
        self.pulse_time
    }

    /// Returns whether the fit has enough pulses for its tempo to be recorded.
    pub(crate) fn has_stable_tempo(&self) -> bool {
        self.pulse_count >= PULSES_PER_QUARTER / 2.0
    }

    /// Returns the time after which the clock counts as stopped if no further pulse arrives.
    pub(crate) fn timeout_time(&self) -> Seconds {
        self.arrival_times[0] + CLOCK_TIMEOUT_SECONDS
    }

    /// Returns how much later `time` is than the predicted time of the next pulse.
    fn compute_prediction_error(&self, time: Seconds) -> Seconds {
        time - self.pulse_time - self.period
    }

    fn outlier_threshold(&self) -> Seconds {
        OUTLIER_DEVIATIONS * self.jitter
    }

    /// Updates the jitter from the `second_difference` of the arrival times, which a tempo change
    /// disturbs only once.
    fn update_jitter(&mut self, second_difference: Seconds) {
        // For normally distributed jitter, its mean magnitude is 1.95 standard deviations.
        let sample = (second_difference.abs() / 1.95).min(2.0 * self.outlier_threshold());
        self.jitter =
            (self.jitter + (sample - self.jitter) / WINDOW_PULSE_COUNT).max(MIN_JITTER_SECONDS);
    }
}
