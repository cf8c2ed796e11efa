//! Rhythm trees: a bar of melody as nested binary and ternary divisions (Thom, section 4.3).

use crate::rhythm_grid::{TICKS_PER_QUARTER, quantise_to_grid, ticks_to_beats};
use crate::{Bar, Beats, Note, Pitch};

/// A span of time that is one note, one rest, or two or three shorter trees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RhythmTree {
    /// The duration, in 24ths of a quarter note.
    span_ticks: i64,
    /// The contents of the span.
    pub node: RhythmNode,
}

/// The contents of a [`RhythmTree`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RhythmNode {
    /// One note or rest that fills the span.
    Leaf(RhythmLeaf),
    /// Two or three subtrees that divide the span, in order of time.
    Branch(Vec<RhythmTree>),
}

/// A note or a rest in a [`RhythmTree`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RhythmLeaf {
    /// A rest.
    Rest,
    /// A note, or the tied continuation of one.
    Note {
        /// The MIDI note number.
        pitch: Pitch,
        /// Whether it continues the previous leaf, which may be in the previous bar.
        tied: bool,
    },
}

/// A note leaf of a [`RhythmTree`], with its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NoteSlot {
    /// The time from the downbeat to the leaf.
    pub offset: Beats,
    /// The duration of the leaf.
    pub duration: Beats,
    /// The MIDI note number.
    pub pitch: Pitch,
    /// Whether the leaf continues the previous one.
    pub tied: bool,
    /// Whether the leaf starts on a quarter note or is the first of its siblings.
    pub on_beat: bool,
    /// Whether the leaf is the last of siblings that are all notes. Tying all of them would make
    /// their branch redundant.
    pub closes_branch: bool,
}

/// The tick at which a note or a rest starts. It lasts until the next event.
#[derive(Clone, Copy)]
struct LeafEvent {
    tick: i64,
    leaf: RhythmLeaf,
}

/// A leaf and its context, as passed to the visitor of [`RhythmTree::visit_leaves`].
struct VisitedLeaf<'a> {
    leaf: RhythmLeaf,
    start_tick: i64,
    span_ticks: i64,
    /// All children of the leaf's parent. It is empty if the leaf is the root.
    siblings: &'a [RhythmTree],
    sibling_index: usize,
}

impl RhythmTree {
    /// Builds the smallest tree for the part of the monophonic `line` that sounds in `bar`. A
    /// rhythm that no tree encodes is quantised to the nearest encodable one.
    pub fn from_bar(line: &[Note], bar: &Bar) -> Self {
        let length = bar
            .meter
            .length()
            .max(bar.missing_length + bar.length)
            .round_up_to_multiple(ticks_to_beats(3));
        let mut notes = Note::slice_overlapping(line, bar.start, bar.end()).to_vec();
        let tied_pitch =
            notes.first().filter(|first| first.onset < bar.start).map(|first| first.pitch);
        for note in &mut notes {
            let end = note.end().min(bar.end());
            note.onset = note.onset.max(bar.start);
            note.duration = end - note.onset;
        }
        let to_tick = |time: Beats| (time - bar.downbeat()).count_steps(ticks_to_beats(1));
        let mut events = vec![LeafEvent { tick: 0, leaf: RhythmLeaf::Rest }];
        for (index, note) in quantise_to_grid(&notes, bar.downbeat(), length).iter().enumerate() {
            let tick = to_tick(note.onset);
            let tied = index == 0 && tied_pitch == Some(note.pitch);
            events.pop_if(|last| last.tick == tick);
            events.push(LeafEvent { tick, leaf: RhythmLeaf::Note { pitch: note.pitch, tied } });
            events.push(LeafEvent { tick: to_tick(note.end()), leaf: RhythmLeaf::Rest });
        }
        Self::build_smallest_tree(&events, 0, length.count_steps(ticks_to_beats(1)))
            .expect("every rhythm on the grid is encodable")
    }

    /// Returns the smallest tree that has the same rests, and a note at the start of each note
    /// leaf.
    pub fn to_minimal_tree(&self) -> Self {
        let mut events: Vec<LeafEvent> = Vec::new();
        self.visit_leaves(0, &[], 0, &mut |visited| {
            events.push(LeafEvent { tick: visited.start_tick, leaf: visited.leaf });
        });
        events.dedup_by(|event, previous| {
            event.leaf == RhythmLeaf::Rest && previous.leaf == RhythmLeaf::Rest
        });
        Self::build_smallest_tree(&events, 0, self.span_ticks)
            .expect("the rhythm of an existing tree is encodable")
    }

    /// Builds the tree with the fewest nodes that encodes `events` for `span_ticks` from
    /// `start_tick`, or returns `None` if no tree does. `events` must be sorted, and start by
    /// `start_tick`.
    fn build_smallest_tree(events: &[LeafEvent], start_tick: i64, span_ticks: i64) -> Option<Self> {
        let first_index = events.partition_point(|event| event.tick <= start_tick) - 1;
        let end_index = events.partition_point(|event| event.tick < start_tick + span_ticks);
        let events = &events[first_index..end_index];
        if let [event] = *events {
            let leaf = match event.leaf {
                RhythmLeaf::Note { pitch, tied } => {
                    RhythmLeaf::Note { pitch, tied: tied || event.tick < start_tick }
                }
                RhythmLeaf::Rest => RhythmLeaf::Rest,
            };
            return Some(Self { span_ticks, node: RhythmNode::Leaf(leaf) });
        }
        let build_branch = |child_count| {
            let mut child_start = start_tick;
            let children = divide_span(span_ticks, child_count)?.map(|child_span| {
                let child = Self::build_smallest_tree(events, child_start, child_span);
                child_start += child_span;
                child
            });
            Some(Self { span_ticks, node: RhythmNode::Branch(children.collect::<Option<_>>()?) })
        };
        [2, 3].into_iter().filter_map(build_branch).min_by_key(Self::count_nodes)
    }

    /// Returns the duration of the whole tree.
    pub fn duration(&self) -> Beats {
        ticks_to_beats(self.span_ticks)
    }

    /// Counts the branches and leaves, including the root.
    pub fn count_nodes(&self) -> usize {
        match &self.node {
            RhythmNode::Leaf(_) => 1,
            RhythmNode::Branch(children) => {
                1 + children.iter().map(Self::count_nodes).sum::<usize>()
            }
        }
    }

    /// Returns a tree of the same duration that consists of one, two or three `leaves`, or `None`
    /// if the duration cannot be divided into that many parts.
    pub fn with_leaves(&self, leaves: &[RhythmLeaf]) -> Option<Self> {
        let node = match leaves {
            [leaf] => RhythmNode::Leaf(*leaf),
            _ => RhythmNode::Branch(
                divide_span(self.span_ticks, leaves.len())?
                    .zip(leaves)
                    .map(|(span_ticks, leaf)| Self { span_ticks, node: RhythmNode::Leaf(*leaf) })
                    .collect(),
            ),
        };
        Some(Self { span_ticks: self.span_ticks, node })
    }

    /// Returns the root if it is a leaf, or `None` if it is a branch.
    pub fn as_leaf(&self) -> Option<RhythmLeaf> {
        match self.node {
            RhythmNode::Leaf(leaf) => Some(leaf),
            RhythmNode::Branch(_) => None,
        }
    }

    /// Collects the note leaves in order of time.
    pub fn collect_slots(&self) -> Vec<NoteSlot> {
        let mut slots = Vec::new();
        self.visit_leaves(0, &[], 0, &mut |visited| {
            let VisitedLeaf { leaf, start_tick, span_ticks, siblings, sibling_index } = visited;
            if let RhythmLeaf::Note { pitch, tied } = leaf {
                let is_note =
                    |sibling: &Self| matches!(sibling.as_leaf(), Some(RhythmLeaf::Note { .. }));
                slots.push(NoteSlot {
                    offset: ticks_to_beats(start_tick),
                    duration: ticks_to_beats(span_ticks),
                    pitch,
                    tied,
                    on_beat: sibling_index == 0 || start_tick % TICKS_PER_QUARTER == 0,
                    closes_branch: sibling_index + 1 == siblings.len()
                        && siblings.iter().all(is_note),
                });
            }
        });
        slots
    }

    /// Calls `visitor` on each leaf in order of time. This tree starts at `start_tick`, and is
    /// `siblings[sibling_index]` unless it is the root.
    fn visit_leaves(
        &self,
        start_tick: i64,
        siblings: &[Self],
        sibling_index: usize,
        visitor: &mut impl FnMut(VisitedLeaf),
    ) {
        match &self.node {
            &RhythmNode::Leaf(leaf) => {
                visitor(VisitedLeaf {
                    leaf,
                    start_tick,
                    span_ticks: self.span_ticks,
                    siblings,
                    sibling_index,
                });
            }
            RhythmNode::Branch(children) => {
                let mut child_start = start_tick;
                for (index, child) in children.iter().enumerate() {
                    child.visit_leaves(child_start, children, index, visitor);
                    child_start += child.span_ticks;
                }
            }
        }
    }
}

/// Divides `span_ticks` into the spans of `child_count` children, or returns `None` if that
/// division is not allowed.
///
/// Undotted notes divide in two down to the 32nd note, and in three down to the sextuplet 16th
/// note. Triplets only divide in two. Dotted notes divide in three and, from the dotted half note
/// up, also in two. Bars such as 5/4 and 7/8 divide unevenly, as 3+2 and 4+3.
fn divide_span(span_ticks: i64, child_count: usize) -> Option<impl Iterator<Item = i64>> {
    // This is 1 for a triplet, 3 for an undotted note, and 9 or 27 for a dotted note or compound
    // bar.
    let odd_factor = span_ticks >> span_ticks.trailing_zeros();
    let first_span = match (odd_factor, child_count) {
        (1, 2) if span_ticks >= 8 => span_ticks / 2,
        (3, 2) if span_ticks >= 6 => span_ticks / 2,
        (3, 3) if span_ticks >= 12 => span_ticks / 3,
        (9 | 27, 2) if span_ticks >= 72 && span_ticks / odd_factor >= 8 => span_ticks / 2,
        (9 | 27, 3) => span_ticks / 3,
        (1 | 3 | 9 | 27, _) => return None,
        (_, 2) => {
            let unit_count = odd_factor / 3;
            (unit_count + 1) / 2 * (span_ticks / unit_count)
        }
        _ => return None,
    };
    let last_span = span_ticks - first_span * (child_count as i64 - 1);
    Some(
        (1..=child_count)
            .map(move |number| if number < child_count { first_span } else { last_span }),
    )
}
