//! A partition of candidates into equivalence classes by their symbol.

use crate::symbol::{FIBONACCI_MULTIPLIER, Symbol};

/// The value of an empty slot. It is never a valid index into `symbols`.
const EMPTY_SLOT: u32 = u32::MAX;

/// The minimum number of hash table slots for each candidate.
const SLOTS_PER_CANDIDATE: usize = 4;

/// Candidates grouped by symbol. It is rebuilt at every note, so it reuses its buffers.
#[derive(Debug, Clone, Default)]
pub struct SymbolClasses {
    /// The symbol of each class, in order of first occurrence.
    pub symbols: Vec<Symbol>,
    /// The class index of each candidate.
    pub candidate_classes: Vec<u32>,
    /// The number of candidates in each class.
    pub class_sizes: Vec<f32>,
    /// A hash table of class indices, with linear probing. Its length is a power of two.
    slots: Vec<u32>,
}

impl SymbolClasses {
    /// Groups the candidates that have the symbols `candidate_symbols`.
    pub fn from_symbols(candidate_symbols: &[Symbol]) -> Self {
        let mut classes = Self::default();
        classes.group_candidates(candidate_symbols);
        classes
    }

    /// Replaces the classes with those of `candidate_symbols`.
    pub fn group_candidates(&mut self, candidate_symbols: &[Symbol]) {
        // A viewpoint such as `cpitch` has the same symbols at every note, so nothing changes.
        let current_symbols =
            self.candidate_classes.iter().map(|&class| &self.symbols[class as usize]);
        if !self.slots.is_empty() && current_symbols.eq(candidate_symbols) {
            return;
        }
        self.symbols.clear();
        self.class_sizes.clear();
        self.candidate_classes.clear();
        self.slots.clear();
        let slot_count = (SLOTS_PER_CANDIDATE * candidate_symbols.len()).next_power_of_two();
        self.slots.resize(slot_count, EMPTY_SLOT);
        for &symbol in candidate_symbols {
            let slot = self.find_slot(symbol);
            if self.slots[slot] == EMPTY_SLOT {
                self.slots[slot] = self.symbols.len() as u32;
                self.symbols.push(symbol);
                self.class_sizes.push(0.0);
            }
            let class = self.slots[slot];
            self.class_sizes[class as usize] += 1.0;
            self.candidate_classes.push(class);
        }
    }

    /// Returns the index of the class of `symbol`, or `None` if no candidate has that symbol.
    pub fn find_class(&self, symbol: Symbol) -> Option<usize> {
        match self.slots[self.find_slot(symbol)] {
            EMPTY_SLOT => None,
            class => Some(class as usize),
        }
    }

    /// Returns the index of the slot that holds `symbol`, or of the empty slot where it belongs.
    fn find_slot(&self, symbol: Symbol) -> usize {
        let mask = self.slots.len() - 1;
        // A viewpoint's symbols may differ only in their lowest or highest bits, so they are mixed.
        let mut slot = (symbol.wrapping_mul(FIBONACCI_MULTIPLIER) >> 40) as usize & mask;
        while self.symbols.get(self.slots[slot] as usize).is_some_and(|&stored| stored != symbol) {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
