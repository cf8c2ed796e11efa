//! Enumeration of the maximal repeats of a sequence, using its suffix array.

use std::ops::Range;

/// A repeat with more occurrences is ignored. It is a texture, not a pattern, and scoring it would
/// take quadratic time.
const MAX_OCCURRENCE_COUNT: usize = 500;

/// The repeated substrings of a sequence that cannot be extended in either direction without losing
/// an occurrence.
pub struct MaximalRepeats {
    suffix_array: Vec<usize>,
    intervals: Vec<LcpInterval>,
}

/// A range of the suffix array whose suffixes have a common prefix.
struct LcpInterval {
    prefix_length: usize,
    ranks: Range<usize>,
}

/// One repeated substring. Its occurrences may overlap.
pub struct Repeat {
    /// The number of symbols in each occurrence.
    pub length: usize,
    /// The index of the first symbol of each occurrence, in ascending order.
    pub starts: Vec<usize>,
}

impl MaximalRepeats {
    /// Finds the maximal repeats of `symbols` that have at most [`MAX_OCCURRENCE_COUNT`] occurrences.
    pub fn from_symbols<T: Ord>(symbols: &[T]) -> Self {
        let suffix_array = build_suffix_array(symbols);
        let mut intervals = Vec::new();
        // The stack holds the prefix length and the first rank of each interval that has not ended.
        let mut stack: Vec<(usize, usize)> = Vec::new();
        for (rank, lcp) in build_lcp_array(symbols, &suffix_array).into_iter().enumerate() {
            let mut start_rank = rank;
            while let Some((prefix_length, first_rank)) = stack.pop_if(|(length, _)| *length > lcp)
            {
                intervals.push(LcpInterval { prefix_length, ranks: first_rank..rank + 1 });
                start_rank = first_rank;
            }
            if stack.last().map_or(0, |(length, _)| *length) < lcp {
                stack.push((lcp, start_rank));
            }
        }
        // Every interval is right-maximal. It is left-maximal if the preceding symbols differ.
        let find_preceding = |start: usize| Some(&symbols[start.checked_sub(1)?]);
        intervals.retain(|interval| {
            let starts = &suffix_array[interval.ranks.clone()];
            starts.len() <= MAX_OCCURRENCE_COUNT
                && starts.iter().any(|&start| find_preceding(start) != find_preceding(starts[0]))
        });
        Self { suffix_array, intervals }
    }

    /// Returns the number of repeats.
    pub fn len(&self) -> usize {
        self.intervals.len()
    }

    /// Returns the repeat at `index`, which must be less than [`Self::len`].
    pub fn extract_repeat(&self, index: usize) -> Repeat {
        let interval = &self.intervals[index];
        let mut starts = self.suffix_array[interval.ranks.clone()].to_vec();
        starts.sort_unstable();
        Repeat { length: interval.prefix_length, starts }
    }
}

/// Returns the start index of every suffix of `symbols` in lexicographic order, by prefix doubling.
fn build_suffix_array<T: Ord>(symbols: &[T]) -> Vec<usize> {
    let mut suffixes: Vec<usize> = (0..symbols.len()).collect();
    let (mut ranks, mut rank_count) = rank_suffixes(&mut suffixes, |start| &symbols[start]);
    let mut prefix_length = 1;
    while rank_count < symbols.len() {
        (ranks, rank_count) =
            rank_suffixes(&mut suffixes, |start| (ranks[start], ranks.get(start + prefix_length)));
        prefix_length *= 2;
    }
    suffixes
}

/// Sorts `suffixes` by `key`. Returns the dense rank of each suffix, indexed by its start, and the
/// number of distinct ranks.
fn rank_suffixes<K: Ord>(suffixes: &mut [usize], key: impl Fn(usize) -> K) -> (Vec<usize>, usize) {
    suffixes.sort_unstable_by_key(|&start| key(start));
    let mut ranks = vec![0; suffixes.len()];
    let mut rank_count = 0;
    for tied_suffixes in suffixes.chunk_by(|&a, &b| key(a) == key(b)) {
        for &start in tied_suffixes {
            ranks[start] = rank_count;
        }
        rank_count += 1;
    }
    (ranks, rank_count)
}

/// Returns the length of the longest common prefix (LCP) of each suffix in `suffix_array` and the
/// next, by Kasai's algorithm. The last element is zero.
fn build_lcp_array<T: Eq>(symbols: &[T], suffix_array: &[usize]) -> Vec<usize> {
    let mut ranks = vec![0; suffix_array.len()];
    for (rank, &start) in suffix_array.iter().enumerate() {
        ranks[start] = rank;
    }
    let mut lcp_array = vec![0; suffix_array.len()];
    let mut length = 0;
    for (start, &rank) in ranks.iter().enumerate() {
        length = suffix_array.get(rank + 1).map_or(0, |&next_start| {
            let unchecked = symbols[start + length..].iter().zip(&symbols[next_start + length..]);
            length + unchecked.take_while(|(a, b)| a == b).count()
        });
        lcp_array[rank] = length;
        length = length.saturating_sub(1);
    }
    lcp_array
}
