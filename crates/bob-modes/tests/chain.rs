//! The practical chain, compared with an exhaustive enumeration of its walks.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use bob_modes::{PitchChain, StepConstraint, TransitionWeights, WalkConstraints};
use bob_music::{Pitch, PitchSet, create_rng};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

/// The probability of each walk.
type WalkDistribution = BTreeMap<Vec<Pitch>, f64>;

fn sample_weights(seed: u64) -> TransitionWeights {
    let rng = &mut create_rng(seed, 0);
    let mut sample_weight = |_| rng.random_range(0.02..1.0);
    TransitionWeights {
        pitch_classes: [
            std::array::from_fn(&mut sample_weight),
            std::array::from_fn(&mut sample_weight),
        ],
        intervals: std::array::from_fn(&mut sample_weight),
        directions: std::array::from_fn(&mut sample_weight),
    }
}

/// Returns the history after an interval in `direction`, which is 0, 1 or 2 for up, level or down.
/// A history is three times its direction, plus its run length minus one.
fn advance_history(history: usize, direction: usize) -> usize {
    3 * direction + if history / 3 == direction { (history % 3 + 1).min(2) } else { 0 }
}

/// Adds to `distribution` each valid completion of `prefix`, with its probability by equation 6.10.
fn enumerate_walks(
    weights: &TransitionWeights,
    constraints: &WalkConstraints,
    prefix: Vec<Pitch>,
    history: usize,
    probability: f64,
    distribution: &mut WalkDistribution,
) {
    let Some(step) = constraints.steps.get(prefix.len()) else {
        *distribution.entry(prefix).or_default() += probability;
        return;
    };
    let from = prefix.last().copied().unwrap_or(constraints.previous_pitch);
    let classify_direction = |to: Pitch| match to.cmp(&from) {
        Ordering::Greater => 0,
        Ordering::Equal => 1,
        Ordering::Less => 2,
    };
    let compute_weight = |to: Pitch| {
        weights.pitch_classes[usize::from(step.on_beat)][usize::from(to % 12)]
            * weights.intervals[usize::from(to.abs_diff(from))]
            * weights.directions[3 * history + classify_direction(to)]
    };
    let next_pitches = constraints.pitch_range.clone().filter(|&to| {
        to.abs_diff(from) <= constraints.max_interval && (step.may_repeat || to != from)
    });
    let total_weight: f64 = next_pitches.clone().map(compute_weight).sum();
    for to in next_pitches.filter(|&to| step.allowed_pitches.contains(to)) {
        enumerate_walks(
            weights,
            constraints,
            [&prefix[..], &[to]].concat(),
            advance_history(history, classify_direction(to)),
            probability * compute_weight(to) / total_weight,
            distribution,
        );
    }
}

/// Returns the distribution of the walks that satisfy `constraints`, by exhaustive enumeration.
fn compute_exact_distribution(
    weights: &TransitionWeights,
    constraints: &WalkConstraints,
) -> WalkDistribution {
    let mut history_probabilities = [1.0 / 9.0; 9];
    for _ in 0..500 {
        let mut next = [0.0; 9];
        for (bin, weight) in weights.directions.iter().enumerate() {
            let history = bin / 3;
            let total_weight: f64 = weights.directions[3 * history..][..3].iter().sum();
            next[advance_history(history, bin % 3)] +=
                history_probabilities[history] * weight / total_weight;
        }
        history_probabilities = next;
    }
    let mut distribution = WalkDistribution::new();
    for (history, probability) in history_probabilities.into_iter().enumerate() {
        enumerate_walks(weights, constraints, Vec::new(), history, probability, &mut distribution);
    }
    let total: f64 = distribution.values().sum();
    distribution.into_iter().map(|(walk, probability)| (walk, probability / total)).collect()
}

#[test]
fn constrained_walks_match_exact_enumeration() {
    const WALK_COUNT: usize = 200_000;
    let allowed_sets = [
        PitchSet::ALL,
        PitchSet::from_iter([60, 63]),
        PitchSet::ALL,
        PitchSet::from_pitch_class(2) | PitchSet::from_pitch_class(4),
    ];
    let steps = allowed_sets.iter().enumerate().map(|(index, &allowed_pitches)| StepConstraint {
        on_beat: index % 2 == 0,
        may_repeat: index != 1,
        allowed_pitches,
    });
    let constraints = WalkConstraints {
        previous_pitch: 59,
        pitch_range: 60..=64,
        max_interval: 3,
        steps: steps.collect(),
    };
    for seed in 0..3 {
        let mut residuals = compute_exact_distribution(&sample_weights(seed), &constraints);
        let chain = PitchChain::new(sample_weights(seed), constraints.clone()).unwrap();
        let rng = &mut create_rng(seed, 1);
        let mut walk = Vec::new();
        for _ in 0..WALK_COUNT {
            chain.sample_walk(&mut walk, rng);
            *residuals.get_mut(&walk).expect("the walk satisfies the constraints") -=
                1.0 / WALK_COUNT as f64;
        }
        let total_variation = residuals.values().map(|residual| residual.abs()).sum::<f64>() / 2.0;
        assert!(total_variation < 0.008, "{total_variation}");
    }
}

#[test]
fn thousand_clamped_notes_do_not_underflow() {
    let expected: Vec<Pitch> = (0..1000).map(|index| 50 + (index * 7 % 30) as Pitch).collect();
    let steps = expected.iter().map(|&pitch| StepConstraint {
        on_beat: true,
        may_repeat: true,
        allowed_pitches: PitchSet::from_iter([pitch]),
    });
    let constraints = WalkConstraints {
        previous_pitch: 60,
        pitch_range: 40..=90,
        max_interval: 30,
        steps: steps.collect(),
    };
    let chain = PitchChain::new(sample_weights(1), constraints).unwrap();
    let mut walk = Vec::new();
    chain.sample_walk(&mut walk, &mut create_rng(1, 1));
    assert_eq!(walk, expected);
}

/// Generates fewer than `count_limit` steps, of which about 30% are clamped to a few pitch classes.
fn generate_steps(count_limit: usize) -> impl Strategy<Value = Vec<StepConstraint>> {
    let pitch_classes = prop::option::weighted(0.3, prop::collection::vec(0..12u8, 1..5));
    let step = (any::<bool>(), any::<bool>(), pitch_classes).prop_map(
        |(on_beat, may_repeat, pitch_classes)| StepConstraint {
            on_beat,
            may_repeat,
            allowed_pitches: pitch_classes.map_or(PitchSet::ALL, |pitch_classes| {
                (0..128).filter(|pitch| pitch_classes.contains(&(pitch % 12))).collect()
            }),
        },
    );
    prop::collection::vec(step, 0..count_limit)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sampled_walk_satisfies_every_constraint(
        seed: u64,
        lowest_pitch in 0..100u8,
        range_width in 0..28u8,
        start_offset in 0..28u8,
        max_interval in 0..20u8,
        steps in generate_steps(20),
    ) {
        let constraints = WalkConstraints {
            previous_pitch: lowest_pitch + start_offset,
            pitch_range: lowest_pitch..=lowest_pitch + range_width,
            max_interval,
            steps,
        };
        if let Some(chain) = PitchChain::new(sample_weights(seed), constraints.clone()) {
            let mut walk = Vec::new();
            chain.sample_walk(&mut walk, &mut create_rng(seed, 1));
            prop_assert_eq!(walk.len(), constraints.steps.len());
            let mut from = constraints.previous_pitch;
            for (&to, step) in walk.iter().zip(&constraints.steps) {
                prop_assert!(constraints.pitch_range.contains(&to));
                prop_assert!(step.allowed_pitches.contains(to));
                prop_assert!(to.abs_diff(from) <= max_interval);
                prop_assert!(step.may_repeat || to != from);
                from = to;
            }
        }
    }

    #[test]
    fn chain_is_none_exactly_when_no_walk_exists(
        seed: u64,
        previous_pitch in 56..68u8,
        max_interval in 0..5u8,
        steps in generate_steps(5),
    ) {
        let constraints =
            WalkConstraints { previous_pitch, pitch_range: 60..=64, max_interval, steps };
        let has_walk = !compute_exact_distribution(&sample_weights(seed), &constraints).is_empty();
        prop_assert_eq!(PitchChain::new(sample_weights(seed), constraints).is_some(), has_walk);
    }
}
