//! A hash table of the number of occurrences of each value in each context.

use prefetch_index::prefetch_index;

use super::observation::Observation;

/// The bit of [`Slot::payload`] that marks the other bits as the index of a list.
const LIST_FLAG: u32 = 1 << 31;

/// The increase in an inline [`Slot::payload`] for each occurrence.
const COUNT_UNIT: u32 = 1 << 16;

const INITIAL_SLOT_COUNT: usize = 64;

/// The number of observations whose memory is prefetched together.
const PREFETCH_BATCH_SIZE: usize = 64;

/// A hash table from contexts to value counts, with linear probing.
///
/// Most contexts have one value, which is stored inline in the slot. The slots of the others point
/// to a list. Contexts are 32-bit hashes and are not verified: in a table of a million contexts, one
/// lookup in 4,000 collides and returns the counts of another context.
#[derive(Debug, Clone)]
pub struct CountTable {
    slots: Vec<Slot>,
    context_count: usize,
    /// Each list is a header, whose `count` is the list's length, followed by the entries. Its
    /// capacity is its length rounded up to a power of two, and is at least 2.
    lists: Vec<ValueCount>,
}

/// The entry of one context in the hash table.
#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    /// Zero if the slot is empty. The context 0 is stored as 1.
    context: u32,
    /// A 15-bit count above a 16-bit value or, with [`LIST_FLAG`], the index of a list's header.
    payload: u32,
}

/// The number of occurrences of one value in a context.
#[derive(Debug, Clone, Copy, Default)]
#[repr(Rust, packed(2))]
pub struct ValueCount {
    pub value: u16,
    /// Zero if every occurrence has been removed.
    pub count: u32,
}

impl Slot {
    /// Returns the index of the header of the slot's list, or `None` if its entry is inline.
    fn list_start(self) -> Option<usize> {
        self.payload.checked_sub(LIST_FLAG).map(|start| start as usize)
    }

    /// Returns the inline entry. It is meaningless if the slot points to a list.
    fn inline_entry(self) -> ValueCount {
        ValueCount { value: self.payload as u16, count: self.payload / COUNT_UNIT }
    }
}

impl Default for CountTable {
    fn default() -> Self {
        Self {
            slots: vec![Slot::default(); INITIAL_SLOT_COUNT],
            context_count: 0,
            lists: Vec::new(),
        }
    }
}

impl CountTable {
    /// Calls `read` with the entries of `context`, which are empty if it has not occurred.
    pub fn read_entries<T>(&self, context: u32, read: impl FnOnce(&[ValueCount]) -> T) -> T {
        let slot = self.slots[self.find_slot(context)];
        let inline_entries = [slot.inline_entry()];
        read(match slot.list_start() {
            Some(start) => &self.lists[start + 1..][..self.lists[start].count as usize],
            None => &inline_entries[..usize::from(slot.payload >= COUNT_UNIT)],
        })
    }

    /// Returns whether `context` has a slot, even one with no counts.
    pub fn has_context(&self, context: u32) -> bool {
        self.slots[self.find_slot(context)].context != 0
    }

    /// Returns the number of contexts that have a slot.
    pub fn context_count(&self) -> usize {
        self.context_count
    }

    /// Iterates over the contexts that have a slot, in slot order.
    pub fn iter_contexts(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().map(|slot| slot.context).filter(|&context| context != 0)
    }

    /// Replaces the entries of `context` with its entries in `source`, which must have at least as
    /// many.
    pub fn copy_context(&mut self, context: u32, source: &Self) {
        let slot_index = self.insert_context(context);
        let source_slot = source.slots[source.find_slot(context)];
        let Some(source_start) = source_slot.list_start() else {
            self.slots[slot_index].payload = source_slot.payload;
            return;
        };
        let list = &source.lists[source_start..][..source.allocated_length(source_start)];
        match self.slots[slot_index].list_start() {
            Some(start) if self.allocated_length(start) == list.len() => {
                self.lists[start..][..list.len()].copy_from_slice(list);
            }
            _ => {
                self.slots[slot_index].payload = LIST_FLAG + self.lists.len() as u32;
                self.lists.extend_from_slice(list);
            }
        }
    }

    /// Prefetches the slot of `context`. Prefetching many contexts in a row overlaps their cache
    /// misses.
    pub fn prefetch_slot(&self, context: u32) {
        prefetch_index(&self.slots, self.compute_home_index(context));
    }

    /// Prefetches the list of `context`. It reads the slot, so it should follow
    /// [`Self::prefetch_slot`] after a delay.
    pub fn prefetch_list(&self, context: u32) {
        let start = self.slots[self.compute_home_index(context)].payload.saturating_sub(LIST_FLAG);
        prefetch_index(&self.lists, start as usize);
    }

    /// Calls `update`, such as [`Self::add_observation`], for each of `observations`, with prefetching.
    pub fn apply_updates(
        &mut self,
        observations: &[Observation],
        update: impl Fn(&mut Self, Observation),
    ) {
        for batch in observations.chunks(PREFETCH_BATCH_SIZE) {
            for observation in batch {
                self.prefetch_slot(observation.context());
            }
            for observation in batch {
                self.prefetch_list(observation.context());
            }
            for &observation in batch {
                update(self, observation);
            }
        }
    }

    /// Counts `observation`. Entries are kept sorted by value, so the table's contents do not depend
    /// on the order of the observations.
    pub fn add_observation(&mut self, observation: Observation) {
        let slot_index = self.insert_context(observation.context());
        self.increment_sorted(slot_index, observation);
    }

    /// Counts `observation`, and swaps its entry to the front. A table must not mix this method with
    /// those that keep the entries sorted.
    pub fn add_most_recent(&mut self, observation: Observation) {
        let slot_index = self.insert_context(observation.context());
        let Some(start) = self.increment_inline(slot_index, observation) else { return };
        let value = observation.value();
        let offset = match self.entries_mut(start).iter().position(|entry| entry.value == value) {
            Some(offset) => offset,
            None => self.append_entry(slot_index, start, value),
        };
        // Appending may have moved the list.
        let entries = self.entries_mut(self.slots[slot_index].list_start().unwrap_or(start));
        entries[offset].count += observation.count();
        entries.swap(0, offset);
    }

    /// Does the same as [`Self::add_observation`], but only if the context already has a slot.
    pub fn add_if_present(&mut self, observation: Observation) {
        let slot_index = self.find_slot(observation.context());
        if self.slots[slot_index].context != 0 {
            self.increment_sorted(slot_index, observation);
        }
    }

    /// Reverses [`Self::add_observation`]. The slot and the entry remain, even with a count of zero.
    pub fn remove_observation(&mut self, observation: Observation) {
        let slot_index = self.find_slot(observation.context());
        let slot = self.slots[slot_index];
        let value = observation.value();
        if let Some(start) = slot.list_start() {
            let entries = self.entries_mut(start);
            if let Some(entry) = entries.iter_mut().find(|entry| entry.value == value) {
                entry.count = entry.count.saturating_sub(observation.count());
            }
        } else if slot.inline_entry().value == value {
            let count = slot.inline_entry().count.saturating_sub(observation.count());
            self.slots[slot_index].payload = count * COUNT_UNIT + u32::from(value);
        }
    }

    /// Allocates a slot for `context` unless it has one, and returns the slot's index.
    pub fn insert_context(&mut self, context: u32) -> usize {
        let mut slot_index = self.find_slot(context);
        if self.slots[slot_index].context == 0 {
            if self.grow_if_full() {
                slot_index = self.find_slot(context);
            }
            self.slots[slot_index].context = context.max(1);
            self.context_count += 1;
        }
        slot_index
    }

    /// Counts `observation` in the slot at `slot_index`, keeping the entries sorted by value.
    fn increment_sorted(&mut self, slot_index: usize, observation: Observation) {
        let Some(start) = self.increment_inline(slot_index, observation) else { return };
        let value = observation.value();
        let entries = self.entries_mut(start);
        let offset = entries.iter().position(|entry| entry.value >= value).unwrap_or(entries.len());
        if let Some(entry) = entries.get_mut(offset)
            && entry.value == value
        {
            entry.count += observation.count();
            return;
        }
        self.append_entry(slot_index, start, value);
        // Appending may have moved the list.
        let start = self.slots[slot_index].list_start().unwrap_or(start);
        let tail = &mut self.entries_mut(start)[offset..];
        tail.copy_within(..tail.len() - 1, 1);
        tail[0] = ValueCount { value, count: observation.count() };
    }

    /// Counts `observation` inline in the slot at `slot_index` if it fits, and returns `None`.
    /// Otherwise returns the start of the slot's list, creating it if necessary, and counts nothing.
    fn increment_inline(&mut self, slot_index: usize, observation: Observation) -> Option<usize> {
        let slot = &mut self.slots[slot_index];
        if slot.list_start().is_none() {
            let entry = slot.inline_entry();
            let count = entry.count + observation.count();
            let is_only_value = slot.payload < COUNT_UNIT || entry.value == observation.value();
            if is_only_value && count < LIST_FLAG / COUNT_UNIT {
                slot.payload = count * COUNT_UNIT + u32::from(observation.value());
                return None;
            }
            let header = ValueCount { value: 0, count: 1 };
            slot.payload = LIST_FLAG + self.lists.len() as u32;
            self.lists.extend([header, entry, ValueCount::default()]);
        }
        slot.list_start()
    }

    /// Returns the entries of the list whose header is at `start`.
    fn entries_mut(&mut self, start: usize) -> &mut [ValueCount] {
        let length = self.lists[start].count as usize;
        &mut self.lists[start + 1..][..length]
    }

    /// Returns the capacity of the list at `start`, plus 1 for its header.
    fn allocated_length(&self, start: usize) -> usize {
        1 + (self.lists[start].count as usize).next_power_of_two().max(2)
    }

    /// Appends `value` with a count of zero to the list at `start`, and returns its offset among the
    /// entries. If the list is at capacity, it is moved and the slot at `slot_index` is updated.
    fn append_entry(&mut self, slot_index: usize, mut start: usize, value: u16) -> usize {
        let length = self.entries_mut(start).len();
        if length > 1 && length.is_power_of_two() {
            let old_start = start;
            start = self.lists.len();
            self.lists.extend_from_within(old_start..=old_start + length);
            self.lists.resize(start + 1 + 2 * length, ValueCount::default());
            self.slots[slot_index].payload = LIST_FLAG + start as u32;
        }
        self.lists[start].count += 1;
        self.lists[start + 1 + length] = ValueCount { value, count: 0 };
        length
    }

    /// Returns the index of the slot that holds `context`, or of the empty slot where it belongs.
    fn find_slot(&self, context: u32) -> usize {
        let mut index = self.compute_home_index(context);
        while ![0, context.max(1)].contains(&self.slots[index].context) {
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
        index
    }

    /// Computes the index at which probing for `context` starts.
    fn compute_home_index(&self, context: u32) -> usize {
        ((u64::from(context) * self.slots.len() as u64) >> 32) as usize
    }

    /// Rehashes into a larger table if the load factor is exceeded, and returns whether it did.
    fn grow_if_full(&mut self) -> bool {
        // A large table has a higher load factor and grows by less, because memory then matters more
        // than speed.
        let (max_load_tenths, added_slot_count) = match self.context_count {
            ..0x2_0000 => (4, 6 * self.context_count),
            0x2_0000..0x10_0000 => (6, self.context_count),
            _ => (8, self.context_count / 2),
        };
        let is_full = 10 * self.context_count > max_load_tenths * self.slots.len();
        if is_full {
            let slot_count = self.slots.len() + added_slot_count;
            let old_slots = std::mem::replace(&mut self.slots, vec![Slot::default(); slot_count]);
            for slot in old_slots {
                if slot.context != 0 {
                    let index = self.find_slot(slot.context);
                    self.slots[index] = slot;
                }
            }
        }
        is_full
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns each value of `context` with its count.
    fn read_counts(table: &CountTable, context: u32) -> Vec<(u16, u32)> {
        table.read_entries(context, |entries| {
            entries.iter().map(|entry| (entry.value, entry.count)).collect()
        })
    }

    #[test]
    fn counts_are_exact_beyond_inline_capacity() {
        let mut table = CountTable::default();
        for _ in 0..100_000 {
            table.add_observation(Observation::new(7, 5));
        }
        for value in [9, 2, 9, 4, 1] {
            table.add_observation(Observation::new(7, value));
        }
        for _ in 0..99_999 {
            table.remove_observation(Observation::new(7, 5));
        }
        assert_eq!(read_counts(&table, 7), [(1, 1), (2, 1), (4, 1), (5, 1), (9, 2)]);
    }

    #[test]
    fn add_if_present_ignores_absent_contexts() {
        let mut table = CountTable::default();
        table.insert_context(7);
        table.add_if_present(Observation::new(7, 3));
        table.add_if_present(Observation::new(8, 3));
        assert_eq!(read_counts(&table, 7), [(3, 1)]);
        assert_eq!(read_counts(&table, 8), []);
    }
}
