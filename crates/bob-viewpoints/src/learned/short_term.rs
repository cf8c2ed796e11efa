//! The counts of the melody so far, in a structure that a search can clone cheaply at every note.

use std::sync::Arc;

use super::count_table::{CountTable, ValueCount};
use super::observation::Observation;

/// The overlay is merged when the square of its size exceeds this multiple of the base's size.
///
/// The value is about twice the number of contexts that one note adds. It balances the cost of
/// cloning the overlay against that of merging it, so that a clone takes time proportional to the
/// square root of the melody's length.
const MERGE_THRESHOLD_FACTOR: usize = 128;

/// A copy-on-write [`CountTable`].
#[derive(Debug, Clone, Default)]
pub struct ShortTermCounts {
    /// The counts that clones share.
    base: Arc<CountTable>,
    /// The complete entries of every context that this clone has changed since the last merge.
    overlay: Option<CountTable>,
}

impl ShortTermCounts {
    /// Calls `read` with the entries of `context`. The most recent value comes first.
    pub fn read_entries<T>(&self, context: u32, read: impl FnOnce(&[ValueCount]) -> T) -> T {
        let table = match &self.overlay {
            Some(overlay) if overlay.has_context(context) => overlay,
            _ => &self.base,
        };
        table.read_entries(context, read)
    }

    /// Returns the shared table, which lacks the changes in the overlay.
    pub fn base_table(&self) -> &CountTable {
        &self.base
    }

    /// Counts `observations` in order.
    pub fn add_observations(&mut self, observations: &[Observation]) {
        if observations.is_empty() {
            return;
        }
        self.merge_large_overlay();
        if self.overlay.is_none()
            && let Some(unshared_base) = Arc::get_mut(&mut self.base)
        {
            for &observation in observations {
                unshared_base.add_most_recent(observation);
            }
            return;
        }
        let overlay = self.overlay.get_or_insert_default();
        for &observation in observations {
            if !overlay.has_context(observation.context()) {
                overlay.copy_context(observation.context(), &self.base);
            }
            overlay.add_most_recent(observation);
        }
    }

    /// Merges the overlay into the base if it exceeds the threshold. A shared base is cloned first.
    fn merge_large_overlay(&mut self) {
        let exceeds_threshold = |overlay: &mut CountTable| {
            overlay.context_count().pow(2) > MERGE_THRESHOLD_FACTOR * self.base.context_count()
        };
        if let Some(overlay) = self.overlay.take_if(exceeds_threshold) {
            let base = Arc::make_mut(&mut self.base);
            for context in overlay.iter_contexts() {
                base.copy_context(context, &overlay);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use bob_music::create_rng;
    use rand::RngExt;

    use super::*;

    const CONTEXT_NUMBERS: Range<u32> = 1..900;

    /// Spreads small integers over the whole range of contexts.
    fn hash_context(number: u32) -> u32 {
        number.wrapping_mul(0x9E37_79B9)
    }

    /// Returns the values and counts of every context.
    fn read_all_counts(counts: &ShortTermCounts) -> Vec<Vec<(u16, u32)>> {
        let to_pairs = |entries: &[ValueCount]| {
            entries.iter().map(|entry| (entry.value, entry.count)).collect()
        };
        CONTEXT_NUMBERS.map(|number| counts.read_entries(hash_context(number), to_pairs)).collect()
    }

    #[test]
    fn cloned_counts_match_unshared_counts() {
        let mut rng = create_rng(0, 0);
        let mut unshared = ShortTermCounts::default();
        let mut shared = ShortTermCounts::default();
        let mut snapshots = Vec::new();
        for _ in 0..200 {
            let observations: Vec<_> = (0..30)
                .map(|_| {
                    let context = hash_context(rng.random_range(CONTEXT_NUMBERS));
                    Observation::new(context, rng.random_range(0..9))
                })
                .collect();
            unshared.add_observations(&observations);
            shared.add_observations(&observations);
            snapshots.push((shared.clone(), read_all_counts(&unshared)));
        }
        for (snapshot, expected) in &snapshots {
            assert_eq!(read_all_counts(snapshot), *expected);
        }
    }
}
