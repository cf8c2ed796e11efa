//! The model's time grid, and its classes of inter-onset intervals.

use bob_music::PlayedNote;

/// The ticks in a quarter note. This resolution is fine enough to represent swing and lag.
pub const TICKS_PER_BEAT: i64 = 12;
/// A note that is at most this many ticks before a beat belongs to that beat.
pub const ANTICIPATION_TICKS: i64 =
    (PlayedNote::ANTICIPATION_BEATS.to_f64() * TICKS_PER_BEAT as f64) as i64;
const _: () = assert!(ANTICIPATION_TICKS == 2, "retrain the weights for the new tolerance");
/// A longer inter-onset interval is shortened by whole beats.
pub const MAX_INTER_ONSET_TICKS: i64 = 8 * TICKS_PER_BEAT;
/// An inter-onset interval of at least this length ends a phrase.
pub const PHRASE_GAP_TICKS: i64 = 16;

/// The number of values of [`classify_inter_onset`].
pub const COARSE_CLASS_COUNT: usize = 10;
/// The number of values of [`classify_inter_onset_finely`].
pub const FINE_CLASS_COUNT: usize = 24;

/// Returns the offset of `tick` in its beat, counted from the earliest anticipation of the beat.
pub fn compute_beat_phase(tick: i64) -> i64 {
    (tick + ANTICIPATION_TICKS).rem_euclid(TICKS_PER_BEAT)
}

/// Returns whether `tick` is within [`ANTICIPATION_TICKS`] of a beat, on either side.
pub fn is_on_beat(tick: i64) -> bool {
    compute_beat_phase(tick) <= 2 * ANTICIPATION_TICKS
}

/// Returns the coarse class of an inter-onset interval: 0 for a grace note, then a sixteenth, a
/// triplet, an eighth, a quarter and so on.
pub fn classify_inter_onset(ticks: i64) -> i64 {
    const MAX_TICKS_BY_CLASS: [u8; COARSE_CLASS_COUNT - 1] = [2, 3, 4, 8, 14, 20, 27, 41, 60];
    static CLASS_BY_TICKS: [u8; 62] = {
        let mut classes = [0; _];
        let mut ticks = 1;
        while ticks < classes.len() {
            let previous_class = classes[ticks - 1];
            let starts_class = ticks > MAX_TICKS_BY_CLASS[previous_class as usize] as usize;
            classes[ticks] = previous_class + starts_class as u8;
            ticks += 1;
        }
        classes
    };
    CLASS_BY_TICKS[ticks.clamp(0, CLASS_BY_TICKS.len() as i64 - 1) as usize].into()
}

/// Returns the fine class of an inter-onset interval. Up to 18 ticks, each length has its own
/// class.
pub fn classify_inter_onset_finely(ticks: i64) -> i64 {
    if ticks <= 18 { ticks - 1 } else { classify_inter_onset(ticks) + 13 }
}
