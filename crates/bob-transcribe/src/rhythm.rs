//! The rhythms of one beat, enumerated from a probabilistic grammar of rhythm trees.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

/// The resolution of onsets within a beat.
pub const TICKS_PER_BEAT: u8 = 24;
const HALF_BEAT_TICKS: u8 = TICKS_PER_BEAT / 2;
/// Rhythms whose probability under the grammar is no greater than this are not searched.
const MIN_PROBABILITY: f64 = 1e-7;

/// The productions for a tree node of one length.
struct GrammarRule {
    length_ticks: u8,
    /// The probability that a note starts at the node, given that it is a leaf.
    onset_probability: f64,
    /// The probabilities that the node splits in two and in three.
    split_probabilities: [f64; 2],
}

impl GrammarRule {
    const fn new(length_ticks: u8, onset_probability: f64, split_probabilities: [f64; 2]) -> Self {
        Self { length_ticks, onset_probability, split_probabilities }
    }
}

const SIMPLE_BEAT_GRAMMAR: &[GrammarRule] = &[
    GrammarRule::new(24, 0.45, [0.6, 0.08]),
    GrammarRule::new(12, 0.75, [0.22, 0.035]),
    GrammarRule::new(8, 0.88, [0.05, 0.0]),
    GrammarRule::new(6, 0.85, [0.04, 0.0]),
    GrammarRule::new(4, 0.93, [0.0, 0.0]),
    GrammarRule::new(3, 0.93, [0.0, 0.0]),
];
const COMPOUND_BEAT_GRAMMAR: &[GrammarRule] = &[
    GrammarRule::new(24, 0.55, [0.01, 0.7]),
    GrammarRule::new(12, 0.9, [0.0, 0.0]),
    GrammarRule::new(8, 0.78, [0.15, 0.0]),
    GrammarRule::new(4, 0.88, [0.03, 0.0]),
    GrammarRule::new(2, 0.95, [0.0, 0.0]),
];

/// A set of onsets within one beat.
#[derive(Debug)]
pub struct Rhythm {
    /// The onsets in ascending order.
    pub onset_ticks: Vec<u8>,
    /// The total probability of the trees that have these onsets.
    pub grammar_probability: f64,
}

/// All rhythms of one kind of beat.
#[derive(Debug)]
pub struct RhythmTable {
    /// Sorted by note count, then by descending probability. The first is the empty rhythm.
    pub rhythms: Vec<Rhythm>,
    /// For each note count, the index of the first rhythm that has at least that many notes.
    first_indices: Vec<usize>,
}

/// The rhythms of a beat that divides in two, such as a quarter note.
pub static SIMPLE_BEAT_RHYTHMS: LazyLock<RhythmTable> =
    LazyLock::new(|| RhythmTable::from_grammar(SIMPLE_BEAT_GRAMMAR));
/// The rhythms of a dotted beat.
pub static COMPOUND_BEAT_RHYTHMS: LazyLock<RhythmTable> =
    LazyLock::new(|| RhythmTable::from_grammar(COMPOUND_BEAT_GRAMMAR));

impl RhythmTable {
    fn from_grammar(grammar: &[GrammarRule]) -> Self {
        let decode_mask = |(mask, grammar_probability): (u32, f64)| Rhythm {
            onset_ticks: (0..TICKS_PER_BEAT).filter(|tick| mask >> tick & 1 == 1).collect(),
            grammar_probability,
        };
        let mut rhythms: Vec<_> =
            enumerate_onset_masks(TICKS_PER_BEAT, grammar).into_iter().map(decode_mask).collect();
        rhythms.sort_by(|a, b| {
            let by_note_count = a.onset_ticks.len().cmp(&b.onset_ticks.len());
            by_note_count.then(b.grammar_probability.total_cmp(&a.grammar_probability))
        });
        let max_note_count = rhythms[rhythms.len() - 1].onset_ticks.len();
        let first_indices = (0..=max_note_count + 1)
            .map(|count| rhythms.partition_point(|rhythm| rhythm.onset_ticks.len() < count))
            .collect();
        Self { rhythms, first_indices }
    }

    pub fn max_note_count(&self) -> usize {
        self.first_indices.len() - 2
    }

    /// Returns the indices of the rhythms whose note count is in `note_counts`.
    pub fn get_index_range(&self, note_counts: RangeInclusive<usize>) -> Range<usize> {
        self.first_indices[*note_counts.start()]..self.first_indices[note_counts.end() + 1]
    }
}

impl Rhythm {
    /// Returns the fraction of the player's swing delay that applies to this rhythm's note at
    /// `tick`. Sixteenths and triplets are played evenly.
    pub fn compute_swing_weight(&self, tick: u8) -> f64 {
        let weight_at_half_beat = match self.onset_ticks[..] {
            [HALF_BEAT_TICKS] | [0, HALF_BEAT_TICKS] => 1.0,
            [.., HALF_BEAT_TICKS] => 0.7,
            [HALF_BEAT_TICKS, ..] | [0, HALF_BEAT_TICKS, ..] => 0.5,
            _ => 0.0,
        };
        weight_at_half_beat * f64::from(tick.min(TICKS_PER_BEAT - tick))
            / f64::from(HALF_BEAT_TICKS)
    }

    /// Returns the ratio of how often the rhythm is notated to how often it is played.
    ///
    /// Transcribers treat a note between the eighths as imprecise timing unless it has a successor
    /// and a predecessor on the same subdivision. They also avoid short values, and favour the
    /// bebop turn of three sixteenth triplets and an eighth.
    pub fn compute_notation_bias(&self) -> f64 {
        let has_onset = |tick: u8| tick == TICKS_PER_BEAT || self.onset_ticks.contains(&tick);
        let mut no_successor_count = 0;
        let mut no_predecessor_count = 0;
        for &tick in self.onset_ticks.iter().filter(|tick| !tick.is_multiple_of(HALF_BEAT_TICKS)) {
            let subdivisions = [8, 6, 4, 3].into_iter().filter(|&step| tick.is_multiple_of(step));
            no_successor_count +=
                i32::from(!subdivisions.clone().any(|step| has_onset(tick + step)));
            no_predecessor_count +=
                i32::from(!subdivisions.clone().any(|step| has_onset(tick - step)));
        }
        let pattern_bias = match self.onset_ticks[..] {
            [0, 4, 8, 12] => 2.5,
            [0, 6] | [0, 6, 12] => 0.6,
            _ => 1.0,
        };
        let extra_note_count = self.onset_ticks.len().saturating_sub(2) as i32;
        let complexity_bias = 0.35_f64.powi(no_successor_count)
            * 0.55_f64.powi(no_predecessor_count)
            * 0.85_f64.powi(extra_note_count);
        pattern_bias * complexity_bias
    }
}

/// Returns the probability of each set of onsets in a node of `length_ticks`. Bit `n` of a key is
/// set if a note starts at tick `n`.
fn enumerate_onset_masks(length_ticks: u8, grammar: &[GrammarRule]) -> BTreeMap<u32, f64> {
    let rule = grammar
        .iter()
        .find(|rule| rule.length_ticks == length_ticks)
        .expect("the grammar has a rule for every node length that it produces");
    let [binary_probability, ternary_probability] = rule.split_probabilities;
    let leaf_probability = 1.0 - binary_probability - ternary_probability;
    let mut probabilities = BTreeMap::from([
        (0, leaf_probability * (1.0 - rule.onset_probability)),
        (1, leaf_probability * rule.onset_probability),
    ]);
    for (child_count, split_probability) in [(2, binary_probability), (3, ternary_probability)] {
        if split_probability == 0.0 {
            continue;
        }
        let child_ticks = length_ticks / child_count;
        let child_masks = enumerate_onset_masks(child_ticks, grammar);
        let mut combinations = vec![(0, split_probability)];
        for child_index in 0..child_count {
            let append_child = |(mask, probability): (u32, f64)| {
                child_masks.iter().map(move |(child_mask, child_probability)| {
                    (
                        mask | child_mask << (child_index * child_ticks),
                        probability * child_probability,
                    )
                })
            };
            combinations = combinations.into_iter().flat_map(append_child).collect();
        }
        for (mask, probability) in combinations {
            *probabilities.entry(mask).or_default() += probability;
        }
    }
    probabilities.retain(|_, probability| *probability > MIN_PROBABILITY);
    probabilities
}
