//! Variation of a rhythm by growing and collapsing the fringe of its tree (section 6.2).

use bob_music::{Beats, RhythmLeaf, RhythmNode, RhythmTree, SeededRng, sample_weighted_index};

/// The relative probabilities of the operations on each fringe node (table 6.3).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RhythmTweak {
    /// The weight of subdividing the node further.
    pub embellish_weight: f64,
    /// The weight of replacing the node with fewer leaves.
    pub simplify_weight: f64,
    /// The weight of leaving the node unchanged.
    pub keep_weight: f64,
    /// Embellishment creates no leaf shorter than this, so that the line stays playable.
    pub min_leaf_duration: Beats,
}

impl RhythmTweak {
    /// Returns a minimal tree whose rhythm is a random variation of `tree`. Its pitches are
    /// placeholders.
    pub fn tweak_tree(&self, tree: &RhythmTree, rng: &mut SeededRng) -> RhythmTree {
        let mut tweaked = tree.clone();
        self.tweak_fringe(&mut tweaked, rng);
        // A change at the fringe can allow a smaller tree higher up.
        tweaked.to_minimal_tree()
    }

    /// Applies a random operation to each branch whose children are all leaves, and to each other
    /// leaf.
    fn tweak_fringe(&self, tree: &mut RhythmTree, rng: &mut SeededRng) {
        let RhythmNode::Branch(children) = &mut tree.node else {
            self.embellish_leaf(tree, rng);
            return;
        };
        let Some(leaves) = children.iter().map(RhythmTree::as_leaf).collect::<Option<Vec<_>>>()
        else {
            for child in children {
                self.tweak_fringe(child, rng);
            }
            return;
        };
        // Every replacement keeps a note, so that no branch is left with only rests.
        let Some(&note) = leaves.iter().find(|&&leaf| leaf != RhythmLeaf::Rest) else { return };
        let last_leaf = leaves[leaves.len() - 1];
        let Self {
            embellish_weight: embellish, simplify_weight: simplify, keep_weight: keep, ..
        } = *self;
        // The operations are to collapse the branch, to regroup it between two and three leaves, to
        // embellish each leaf, and to keep it.
        let (operation_weights, regrouped_leaves) = match leaves.len() {
            2 => (
                [simplify, embellish / 2.0, embellish / 2.0, keep],
                &[leaves[0], note, last_leaf][..],
            ),
            _ => ([simplify / 2.0, simplify / 2.0, embellish, keep], &[note, last_leaf][..]),
        };
        match sample_weighted_index(&operation_weights, rng) {
            Some(0) => self.replace_subtree(tree, &[note]),
            Some(1) => self.replace_subtree(tree, regrouped_leaves),
            Some(2) => {
                for child in children {
                    self.embellish_leaf(child, rng);
                }
            }
            _ => {}
        }
    }

    /// Randomly splits a note in two or three, or keeps it. A rest is not changed.
    fn embellish_leaf(&self, tree: &mut RhythmTree, rng: &mut SeededRng) {
        let Some(note @ RhythmLeaf::Note { pitch, .. }) = tree.as_leaf() else { return };
        // The XOR gives each added note a distinct placeholder pitch within the MIDI range.
        let create_note = |mask: u8| RhythmLeaf::Note { pitch: pitch ^ mask, tied: false };
        let split_weight = self.embellish_weight / 2.0;
        match sample_weighted_index(&[split_weight, split_weight, self.keep_weight], rng) {
            Some(0) => self.replace_subtree(tree, &[note, create_note(1)]),
            Some(1) => self.replace_subtree(tree, &[note, create_note(1), create_note(2)]),
            _ => {}
        }
    }

    /// Replaces `tree` with equal `leaves`, unless that division is invalid or embellishes past
    /// `min_leaf_duration`.
    fn replace_subtree(&self, tree: &mut RhythmTree, leaves: &[RhythmLeaf]) {
        let is_simplification = leaves.len() < tree.count_nodes() - 1;
        let is_playable =
            is_simplification || tree.duration() >= self.min_leaf_duration * leaves.len() as i64;
        if is_playable && let Some(replacement) = tree.with_leaves(leaves) {
            *tree = replacement;
        }
    }
}
