//! The maximum-entropy chain, evaluated only through its sampled walks.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use bob_modes::{Histograms, PitchChain, StepConstraint, TransitionWeights, View, WalkConstraints};
use bob_music::{Pitch, PitchSet, create_rng};
use rand::RngExt;

/// Returns constraints for 1000 unclamped notes in `pitch_range`.
fn create_constraints(pitch_range: RangeInclusive<Pitch>) -> WalkConstraints {
    let step = StepConstraint { on_beat: true, may_repeat: true, allowed_pitches: PitchSet::ALL };
    WalkConstraints { previous_pitch: 66, pitch_range, max_interval: 16, steps: vec![step; 1000] }
}

/// Samples weights that are as skewed as those of fitted modes, with ratios of up to a hundred.
fn sample_weights(seed: u64) -> TransitionWeights {
    let rng = &mut create_rng(seed, 0);
    let mut sample_weight = |_| rng.random_range(0.1..1.0_f64).powi(2);
    TransitionWeights {
        pitch_classes: [std::array::from_fn(&mut sample_weight); 2],
        intervals: std::array::from_fn(|size| sample_weight(size) / (1.0 + size as f64)),
        directions: std::array::from_fn(&mut sample_weight),
    }
}

fn sample_walks(chain: &PitchChain) -> Vec<Vec<Pitch>> {
    let sample_walk = |stream| {
        let mut pitches = Vec::new();
        chain.sample_walk(&mut pitches, &mut create_rng(1, stream));
        pitches
    };
    (0..200).map(sample_walk).collect()
}

/// Returns the smoothed relative frequency of each bin of each view in `walks`.
fn compute_frequencies(walks: &[Vec<Pitch>]) -> [Vec<f64>; 3] {
    let histograms: Vec<_> =
        walks.iter().map(|walk| Histograms::from_pitches(None, walk.iter().copied())).collect();
    View::ALL.map(|view| {
        let total: usize = histograms.iter().map(|walk| walk[view].total_count()).sum();
        let sum_bin = |bin| histograms.iter().map(|walk| walk[view].count_at(bin)).sum::<u32>();
        (0..view.bin_count()).map(|bin| (f64::from(sum_bin(bin)) + 0.5) / total as f64).collect()
    })
}

fn compute_max_difference(first: &[Vec<f64>; 3], second: &[Vec<f64>; 3]) -> f64 {
    first.concat().iter().zip(second.concat()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// Returns the entropy in nats per note, conditioned on the last pitch and the direction history.
fn estimate_entropy(walks: &[Vec<Pitch>]) -> f64 {
    let mut counts_by_state = HashMap::<_, [f64; 128]>::new();
    for pitches in walks.iter().flat_map(|walk| walk.windows(5)) {
        let get_direction = |index: usize| pitches[index].cmp(&pitches[index + 1]);
        let direction = get_direction(2);
        let run_length =
            (0..3).rev().take_while(|&index| get_direction(index) == direction).count();
        let counts =
            counts_by_state.entry((pitches[3], direction, run_length)).or_insert([0.0; 128]);
        counts[usize::from(pitches[4])] += 1.0;
    }
    let compute_total_nats = |counts: &[f64; 128]| {
        let total: f64 = counts.iter().sum();
        counts
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count * (total / count).ln())
            .sum::<f64>()
    };
    let note_count: f64 = counts_by_state.values().flatten().sum();
    counts_by_state.values().map(compute_total_nats).sum::<f64>() / note_count
}

/// The target is feasible because it is measured from the walks of another chain.
#[test]
fn max_entropy_chain_matches_feasible_histograms_with_higher_entropy() {
    for (seed, pitch_range) in (0..).zip([60..=72, 58..=77, 55..=80, 49..=84]) {
        let constraints = create_constraints(pitch_range);
        let reference_walks =
            sample_walks(&PitchChain::new(sample_weights(seed), constraints.clone()).unwrap());
        let target = compute_frequencies(&reference_walks);
        let walks = sample_walks(&PitchChain::with_max_entropy(&target, constraints).unwrap());
        let max_difference = compute_max_difference(&compute_frequencies(&walks), &target);
        let entropy = estimate_entropy(&walks);
        let reference_entropy = estimate_entropy(&reference_walks);
        println!("difference {max_difference:.4}, entropy {entropy:.3} vs {reference_entropy:.3}");
        assert!(max_difference < 0.01);
        assert!(entropy > reference_entropy);
    }
}

#[test]
fn max_entropy_chain_is_closer_to_infeasible_histograms_than_the_practical_chain() {
    for seed in 0..3 {
        let weights = sample_weights(seed);
        let target =
            [&weights.pitch_classes[0][..], &weights.intervals, &weights.directions].map(|bins| {
                let total: f64 = bins.iter().sum();
                bins.iter().map(|weight| weight / total).collect::<Vec<_>>()
            });
        let measure_divergence = |chain: PitchChain| -> f64 {
            let frequencies = compute_frequencies(&sample_walks(&chain)).concat();
            let pairs = frequencies.iter().zip(target.concat());
            pairs.map(|(actual, expected)| actual * (actual / expected).ln()).sum()
        };
        let constraints = create_constraints(58..=77);
        let exact =
            measure_divergence(PitchChain::with_max_entropy(&target, constraints.clone()).unwrap());
        let practical = measure_divergence(PitchChain::new(weights, constraints).unwrap());
        assert!(exact < practical, "exact {exact}, practical {practical}");
    }
}
