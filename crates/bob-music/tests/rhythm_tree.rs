//! Tests of building rhythm trees from bars of melody.

use bob_music::{Bar, Beats, Note, RhythmLeaf, RhythmNode, RhythmTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Builds consecutive notes of rising pitch from the space-separated `lengths`, starting at time
/// zero. A negative length is a rest.
fn parse_line(lengths: &str) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut onset = Beats::ZERO;
    for (pitch, length) in (60..).zip(lengths.split(' ')) {
        let length: Beats = length.parse().unwrap();
        if length > Beats::ZERO {
            notes.push(Note::new(onset, length, pitch));
        }
        onset += length.max(-length);
    }
    notes
}

/// Formats `tree` with `x` for a note, `~` for a tied note, `r` for a rest and parentheses for a
/// branch.
fn format_tree(tree: &RhythmTree) -> String {
    match &tree.node {
        RhythmNode::Leaf(RhythmLeaf::Rest) => "r".into(),
        RhythmNode::Leaf(RhythmLeaf::Note { tied: true, .. }) => "~".into(),
        RhythmNode::Leaf(RhythmLeaf::Note { tied: false, .. }) => "x".into(),
        RhythmNode::Branch(children) => {
            format!("({})", children.iter().map(format_tree).collect::<String>())
        }
    }
}

/// Builds the tree of one bar of `meter` that contains the notes of [`parse_line`].
fn build_tree(meter: &str, lengths: &str) -> RhythmTree {
    RhythmTree::from_bar(&parse_line(lengths), &Bar::from_meter(meter.parse().unwrap()))
}

#[test]
fn from_bar_builds_smallest_tree() {
    assert_eq!(format_tree(&build_tree("4/4", "3/2 1/2 -2")), "((x(~x))r)");
    assert_eq!(format_tree(&build_tree("4/4", "4/3 4/3 4/3")), "(xxx)");
    assert_eq!(format_tree(&build_tree("4/4", "2/3 2/3 2/3 2/3 2/3 2/3")), "((xxx)(xxx))");
}

#[test]
fn tree_divisions_follow_meter_grouping() {
    assert_eq!(format_tree(&build_tree("3/4", "1 1/2 1/2 -1")), "(x(xx)r)");
    assert_eq!(format_tree(&build_tree("6/8", "1/2 1/2 1/2 3/2")), "((xxx)x)");
    assert_eq!(format_tree(&build_tree("9/8", "3/2 3/2 3/2")), "(xxx)");
    assert_eq!(format_tree(&build_tree("5/4", "1 1 1 2")), "((xxx)x)");
    assert_eq!(format_tree(&build_tree("7/8", "1 1 3/2")), "((xx)x)");
}

#[test]
fn note_held_over_bar_line_is_tied() {
    let bar = Bar { start: Beats::new(4, 1), ..Bar::from_meter("4/4".parse().unwrap()) };
    assert_eq!(format_tree(&RhythmTree::from_bar(&parse_line("3 3 2"), &bar)), "(~x)");
}

#[test]
fn quintuplet_is_quantised_to_five_nearby_onsets() {
    let slots = build_tree("4/4", "1/5 1/5 1/5 1/5 1/5 -3").collect_slots();
    let onsets: Vec<f64> =
        slots.iter().filter(|slot| !slot.tied).map(|slot| slot.offset.to_f64()).collect();
    assert_eq!(onsets.len(), 5);
    assert!(
        onsets.iter().enumerate().all(|(index, onset)| (onset - index as f64 / 5.0).abs() < 0.07),
        "{onsets:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_rhythm_in_any_meter_yields_minimal_tree_with_ordered_notes(
        numerator in 1..20u32,
        denominator in prop::sample::select(vec![2, 4, 8, 16, 3]),
        fractions in prop::collection::vec((-3..9i64, 1..14i64), 0..40),
    ) {
        let lengths: Vec<_> = fractions
            .iter()
            .map(|(numerator, denominator)| format!("{numerator}/{denominator}"))
            .chain(["1".into()])
            .collect();
        let tree = build_tree(&format!("{numerator}/{denominator}"), &lengths.join(" "));
        for [slot, next] in tree.collect_slots().array_windows() {
            prop_assert!(slot.offset + slot.duration <= next.offset);
            prop_assert_eq!(next.tied, slot.pitch == next.pitch);
            prop_assert!(slot.pitch <= next.pitch);
        }
        prop_assert_eq!(tree.to_minimal_tree().count_nodes(), tree.count_nodes());
    }
}
