//! Observations of a value in a context, and the coalescing of duplicates before they are counted.

/// The greatest count that fits inline in a slot of a count table.
const MAX_INLINE_COUNT: u64 = (1 << 15) - 1;

/// The number of entries in the cache of [`coalesce_observations`].
const CACHE_SIZE: usize = 1 << 13;

/// The number of observations that [`coalesce_observations`] processes for each call of its callback.
const CHUNK_SIZE: usize = 256;

/// A number of occurrences of a value in a context.
///
/// It is packed into one word, so that it is copied in one instruction: 32 bits of context, 16 of
/// value and 16 of count, from the most significant down.
#[derive(Debug, Clone, Copy, Default)]
pub struct Observation(u64);

impl Observation {
    /// Creates one occurrence of `value` in `context`.
    pub fn new(context: u32, value: u16) -> Self {
        Self((u64::from(context) << 32) | (u64::from(value) << 16) | 1)
    }

    pub fn context(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn value(self) -> u16 {
        (self.0 >> 16) as u16
    }

    pub fn count(self) -> u32 {
        (self.0 as u16).into()
    }
}

/// Merges duplicate observations in `lists`, and passes the results to `on_batch` in several batches.
///
/// Every input must have a count of 1. The totals are preserved, but some duplicates may remain.
/// Each observation stays in a direct-mapped cache until a different one evicts it. The frequent
/// observations, which are the slowest to count, are therefore mostly merged.
pub fn coalesce_observations<'a>(
    lists: impl Iterator<Item = &'a [Observation]>,
    mut on_batch: impl FnMut(&[Observation]),
) {
    let mut cache = vec![Observation::default(); CACHE_SIZE];
    let mut evicted = [Observation::default(); CHUNK_SIZE];
    for chunk in lists.flat_map(|list| list.chunks(CHUNK_SIZE)) {
        let mut evicted_count = 0;
        for &observation in chunk {
            let index =
                (observation.context() ^ u32::from(observation.value())) as usize % CACHE_SIZE;
            let cached = cache[index];
            // The difference is small only if the contexts and values match and the count has room
            // to grow. The outcome is unpredictable, so the update is branchless.
            let is_hit = cached.0.wrapping_sub(observation.0) < MAX_INLINE_COUNT - 1;
            cache[index] =
                Observation(std::hint::select_unpredictable(is_hit, cached.0 + 1, observation.0));
            evicted[evicted_count] = cached;
            evicted_count += usize::from(!is_hit & (cached.count() > 0));
        }
        on_batch(&evicted[..evicted_count]);
    }
    cache.retain(|observation| observation.count() > 0);
    on_batch(&cache);
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use bob_music::create_rng;
    use rand::RngExt;

    use super::*;

    /// Sums the counts of `observations` for each context and value.
    fn sum_counts(observations: &[Observation]) -> BTreeMap<(u32, u16), u32> {
        let mut totals = BTreeMap::new();
        for observation in observations {
            *totals.entry((observation.context(), observation.value())).or_insert(0) +=
                observation.count();
        }
        totals
    }

    #[test]
    fn coalescing_preserves_total_counts() {
        let mut rng = create_rng(0, 0);
        let rare: Vec<_> = (0..50_000)
            .map(|_| Observation::new(rng.random_range(0..20_000), rng.random_range(0..3)))
            .collect();
        let frequent = vec![Observation::new(0, 0); 70_000];
        let lists = [&rare[..], &frequent];
        let mut coalesced = Vec::new();
        coalesce_observations(lists.into_iter(), |batch| coalesced.extend_from_slice(batch));
        assert_eq!(sum_counts(&coalesced), sum_counts(&lists.concat()));
        assert!(coalesced.len() < rare.len());
    }
}
