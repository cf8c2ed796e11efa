//! Detection of claps, clicks and other transients, with a resolution of one millisecond.

use bob_music::{Beats, Seconds};

use crate::beat_tracking::TempoHint;

/// A tap's attack has more than this many times the mean power of the preceding background.
const MIN_POWER_RATIO: f32 = 8.0;
/// The lengths of the windows for the attack, the background and the tap's overall power.
const ATTACK_MS: usize = 4;
const BACKGROUND_MS: usize = 40;
const POWER_WINDOW_MS: usize = 20;
/// No further tap is detected for this long after one.
const REFRACTORY_MS: usize = 100;
/// The reference power is taken from this many taps at the start.
const REFERENCE_TAP_COUNT: usize = 12;
/// The allowed spacing of a count-in, in seconds, and the relative tolerance for each count.
const COUNT_PERIOD_SECONDS: std::ops::Range<Seconds> = Seconds(0.14)..Seconds(2.0);
const COUNT_TOLERANCE: f64 = 0.18;
/// A person who claps along may be this early.
const MAX_EARLY_SECONDS: Seconds = Seconds(0.05);
/// Latency measurements agree if they differ by less than this.
const LATENCY_TOLERANCE_SECONDS: Seconds = Seconds(0.03);

struct Tap {
    onset_seconds: Seconds,
    power: f32,
}

/// Returns the onset of each tap in `samples`, in seconds. Taps with less than a tenth of the
/// amplitude of the louder ones are omitted.
pub fn detect_taps(samples: &[f32], sample_rate: u32) -> Vec<Seconds> {
    let block_length = (sample_rate as usize / 1000).max(2);
    // First differences emphasise high frequencies, where a tap is louder than room rumble.
    let compute_block_power = |block: &[f32]| {
        block.array_windows().map(|[previous, next]| (next - previous).powi(2)).sum::<f32>()
            / block.len() as f32
    };
    let block_powers = samples.chunks(block_length).map(compute_block_power);
    let powers: Vec<_> = [0.0; BACKGROUND_MS].into_iter().chain(block_powers).collect();
    let compute_mean = |powers: &[f32]| powers.iter().sum::<f32>() / powers.len() as f32;

    let mut taps = Vec::new();
    let mut index = BACKGROUND_MS;
    while index + ATTACK_MS <= powers.len() {
        let threshold =
            MIN_POWER_RATIO * compute_mean(&powers[index - BACKGROUND_MS..index]) + 1e-10;
        if powers[index] > threshold && compute_mean(&powers[index..index + ATTACK_MS]) > threshold
        {
            let onset_sample = (index - BACKGROUND_MS) * block_length;
            taps.push(Tap {
                onset_seconds: Seconds::from_frames(onset_sample as f64, sample_rate),
                power: compute_mean(&powers[index..(index + POWER_WINDOW_MS).min(powers.len())]),
            });
            index += REFRACTORY_MS;
        }
        index += 1;
    }

    let mut reference_powers: Vec<_> =
        taps.iter().take(REFERENCE_TAP_COUNT).map(|tap| tap.power).collect();
    reference_powers.sort_by(f32::total_cmp);
    let min_power =
        reference_powers.get(reference_powers.len() * 2 / 3).map_or(0.0, |power| power / 100.0);
    taps.into_iter().filter(|tap| tap.power >= min_power).map(|tap| tap.onset_seconds).collect()
}

/// Finds the first `tap_count` evenly spaced entries near the start of the ascending
/// `onset_seconds`.
///
/// `tap_count` must be at least 2, and each count lasts `beat_length` quarter notes. Returns a
/// [`TempoHint::CountIn`] and the time of the last count, or `None` if there is no such sequence.
pub fn detect_count_in(
    onset_seconds: &[Seconds],
    tap_count: usize,
    beat_length: Beats,
) -> Option<(TempoHint, Seconds)> {
    let candidates = &onset_seconds[..onset_seconds.len().min(4 * tap_count + 4)];
    let counts = candidates
        .iter()
        .take(tap_count)
        .flat_map(|&first| candidates.iter().map(move |&second| [first, second]))
        .filter(|&[first, second]| COUNT_PERIOD_SECONDS.contains(&(second - first)))
        .find_map(|first_pair| extend_count_in(first_pair, candidates, tap_count))?;

    // Fit a line to the times by least squares.
    let mean_index = (tap_count - 1) as f64 / 2.0;
    let centred_indices = (0..counts.len()).map(|index| index as f64 - mean_index);
    let covariance: Seconds =
        centred_indices.clone().zip(&counts).map(|(index, &time)| index * time).sum();
    let variance: f64 = centred_indices.map(|index| index * index).sum();
    let period = covariance / variance;
    let start_seconds =
        counts.iter().copied().sum::<Seconds>() / tap_count as f64 + (mean_index + 1.0) * period;
    let hint =
        TempoHint::CountIn { tempo: 60.0 * beat_length.to_f64() / period.to_f64(), start_seconds };
    Some((hint, counts[tap_count - 1]))
}

/// Extends `first_pair` to `tap_count` evenly spaced `candidates`. Returns `None` if one is
/// missing.
fn extend_count_in(
    first_pair: [Seconds; 2],
    candidates: &[Seconds],
    tap_count: usize,
) -> Option<Vec<Seconds>> {
    let mut counts = first_pair.to_vec();
    for last_index in 1..tap_count.saturating_sub(1) {
        let last = counts[last_index];
        let period = (last - counts[0]) / last_index as f64;
        let is_next_count =
            |&time: &Seconds| (time - last - period).abs() < COUNT_TOLERANCE * period;
        counts.push(candidates.iter().copied().find(is_next_count)?);
    }
    Some(counts)
}

/// Returns the delay in seconds of `tap_seconds` behind `click_count` evenly spaced clicks, or
/// `None` unless two thirds of the clicks give consistent delays.
pub fn estimate_latency(
    tap_seconds: &[Seconds],
    first_click_seconds: Seconds,
    period_seconds: Seconds,
    click_count: usize,
) -> Option<Seconds> {
    let compute_delay = |&tap: &Seconds| {
        (tap - first_click_seconds + MAX_EARLY_SECONDS).rem_euclid(period_seconds)
            - MAX_EARLY_SECONDS
    };
    let delays: Vec<_> = tap_seconds
        .iter()
        .filter(|&&tap| tap > first_click_seconds - MAX_EARLY_SECONDS)
        .map(compute_delay)
        .collect();
    let collect_cluster = |&centre: &Seconds| -> Vec<Seconds> {
        let is_near = |&delay: &Seconds| (delay - centre).abs() < LATENCY_TOLERANCE_SECONDS;
        delays.iter().copied().filter(is_near).collect()
    };
    let mut cluster = delays.iter().map(collect_cluster).max_by_key(Vec::len)?;
    if 3 * cluster.len() < 2 * click_count {
        return None;
    }
    cluster.sort_by(Seconds::total_cmp);
    Some(cluster[cluster.len() / 2].max(Seconds::ZERO))
}
