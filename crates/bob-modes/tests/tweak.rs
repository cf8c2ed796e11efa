//! Properties of rhythm tweaking. A tick is 1/24 of a quarter note.

use bob_modes::RhythmTweak;
use bob_music::{Bar, Beats, Note, RhythmLeaf, RhythmNode, RhythmTree, create_rng};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The node durations of figure 4.2.
const VALID_DURATION_TICKS: [i64; 10] = [96, 48, 24, 12, 6, 3, 32, 16, 8, 4];

/// A note or a rest in a generated rhythm.
#[derive(Debug, Clone, Copy)]
struct RhythmEvent {
    is_note: bool,
    duration_ticks: i64,
}

fn to_ticks(time: Beats) -> i64 {
    time.count_steps(Beats::new(1, 24))
}

/// Returns whether every node has a valid duration, and every branch has two or three equal
/// children.
fn is_valid_tree(tree: &RhythmTree) -> bool {
    let ticks = to_ticks(tree.duration());
    VALID_DURATION_TICKS.contains(&ticks)
        && match &tree.node {
            RhythmNode::Leaf(_) => true,
            RhythmNode::Branch(children) => {
                matches!(children.len(), 2 | 3)
                    && children.iter().all(|child| {
                        to_ticks(child.duration()) * children.len() as i64 == ticks
                            && is_valid_tree(child)
                    })
            }
        }
}

/// Returns the fewest nodes in a tree over `ticks` from `start` that has a leaf boundary at each of
/// `boundaries`, by exhaustive search. Returns `None` if there is no such tree.
fn find_min_node_count(boundaries: &[i64], start: i64, ticks: i64) -> Option<usize> {
    if !boundaries.iter().any(|&boundary| start < boundary && boundary < start + ticks) {
        return Some(1);
    }
    let count_child_nodes = |child_count: i64| {
        let child_ticks = ticks / child_count;
        (0..child_count)
            .map(|index| find_min_node_count(boundaries, start + index * child_ticks, child_ticks))
            .sum::<Option<usize>>()
    };
    [2, 3]
        .into_iter()
        .filter(|count| ticks % count == 0 && VALID_DURATION_TICKS.contains(&(ticks / count)))
        .filter_map(count_child_nodes)
        .min()
        .map(|child_node_count| child_node_count + 1)
}

fn build_tree(rhythm: &[RhythmEvent], meter: &str) -> RhythmTree {
    let mut line = Vec::new();
    let mut onset = Beats::ZERO;
    for event in rhythm {
        let duration = Beats::new(event.duration_ticks, 24);
        if event.is_note {
            line.push(Note::new(onset, duration, 60 + line.len() as u8));
        }
        onset += duration;
    }
    RhythmTree::from_bar(&line, &Bar::from_meter(meter.parse().unwrap()))
}

fn create_tweak(embellish_weight: f64, simplify_weight: f64, keep_weight: f64) -> RhythmTweak {
    RhythmTweak { embellish_weight, simplify_weight, keep_weight, min_leaf_duration: Beats::ZERO }
}

fn generate_rhythm() -> impl Strategy<Value = Vec<RhythmEvent>> {
    let durations = prop::sample::select(vec![3, 4, 6, 8, 12, 12, 12, 16, 24, 36, 48]);
    let event = (prop::bool::weighted(0.8), durations)
        .prop_map(|(is_note, duration_ticks)| RhythmEvent { is_note, duration_ticks });
    prop::collection::vec(event, 0..16)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tweaked_tree_is_valid_and_minimal(
        rhythm in generate_rhythm(),
        seed: u64,
        embellish_weight in 0.0..1.0,
        simplify_weight in 0.0..1.0,
    ) {
        let tweak = create_tweak(embellish_weight, simplify_weight, 0.5);
        let mut tree = build_tree(&rhythm, "4/4");
        let has_notes = !tree.collect_slots().is_empty();
        for stream in 0..3 {
            tree = tweak.tweak_tree(&tree, &mut create_rng(seed, stream));
            let boundaries: Vec<i64> = tree
                .collect_slots()
                .iter()
                .flat_map(|slot| [to_ticks(slot.offset), to_ticks(slot.offset + slot.duration)])
                .collect();
            prop_assert!(is_valid_tree(&tree));
            prop_assert_eq!(Some(tree.count_nodes()), find_min_node_count(&boundaries, 0, 96));
            prop_assert_eq!(tree.as_leaf() != Some(RhythmLeaf::Rest), has_notes);
        }
    }

    #[test]
    fn tweak_preserves_bar_duration_in_any_meter(
        rhythm in generate_rhythm(),
        seed: u64,
        meter in prop::sample::select(vec!["3/4", "6/8", "5/4", "7/8", "12/8", "5/16"]),
    ) {
        let tree = build_tree(&rhythm, meter);
        let tweaked = create_tweak(1.0, 1.0, 1.0).tweak_tree(&tree, &mut create_rng(seed, 0));
        prop_assert_eq!(tweaked.duration(), tree.duration());
        prop_assert_eq!(&tweaked.to_minimal_tree(), &tweaked);
    }

    #[test]
    fn each_weight_selects_its_own_operation(rhythm in generate_rhythm(), seed: u64) {
        let tree = build_tree(&rhythm, "4/4");
        let apply_tweak = |tweak: RhythmTweak| tweak.tweak_tree(&tree, &mut create_rng(seed, 0));
        let embellished = apply_tweak(create_tweak(1.0, 0.0, 0.0));
        prop_assert!(embellished.collect_slots().len() >= tree.collect_slots().len());
        let simplified = apply_tweak(create_tweak(0.0, 1.0, 0.0));
        prop_assert!(simplified.count_nodes() <= tree.count_nodes());
        prop_assert_eq!(apply_tweak(create_tweak(0.0, 0.0, 1.0)), tree);
    }
}
