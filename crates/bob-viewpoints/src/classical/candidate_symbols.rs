//! The set of symbols that a viewpoint can assign to the next note.
//!
//! A linked viewpoint such as `cpint:dur` predicts pitch without knowing the note's duration. It
//! estimates each interval jointly with every duration, and marginalises over the durations. A
//! symbol therefore has two 32-bit halves: the low half is predicted, and the high half is
//! marginalised.

use super::symbol_classes::SymbolClasses;
use crate::symbol::Symbol;

/// The number of bits in each half of a symbol.
const HALF_BITS: u32 = 32;

/// The symbols that [`Ppm`](crate::Ppm) estimates: every pair of a predicted half and a marginalised
/// half.
#[derive(Debug, Clone, Default)]
pub struct CandidateSymbols {
    pub(super) predicted: SymbolClasses,
    pub(super) marginalised: SymbolClasses,
    /// A scratch buffer for the halves that are about to be grouped.
    pub(super) half_buffer: Vec<Symbol>,
}

/// The position of a symbol in a [`CandidateSymbols`].
#[derive(Debug, Clone, Copy)]
pub(super) struct SymbolIndex {
    /// The class index of the predicted half.
    pub class: usize,
    /// The index among all pairs of halves.
    pub pair: usize,
}

impl CandidateSymbols {
    /// Creates a set of plain `symbols`, with nothing to marginalise.
    pub fn from_symbols(symbols: &[u32]) -> Self {
        let symbols: Vec<_> = symbols.iter().map(|&symbol| symbol.into()).collect();
        Self {
            predicted: SymbolClasses::from_symbols(&symbols),
            marginalised: SymbolClasses::from_symbols(&[0]),
            half_buffer: Vec::new(),
        }
    }

    /// Returns the number of pairs of a predicted half and a marginalised half.
    pub(super) fn pair_count(&self) -> usize {
        self.predicted.symbols.len() * self.marginalised.symbols.len()
    }

    /// Returns the position of `symbol`, or `None` if it is not in the set.
    #[inline]
    pub(super) fn find_symbol(&self, symbol: Symbol) -> Option<SymbolIndex> {
        let class = self.predicted.find_class(to_low_half(symbol))?;
        let high_half = symbol >> HALF_BITS;
        let marginalised_class = match self.marginalised.symbols[..] {
            [only] if only == high_half => 0,
            [_] => return None,
            _ => self.marginalised.find_class(high_half)?,
        };
        let pair = class * self.marginalised.symbols.len() + marginalised_class;
        Some(SymbolIndex { class, pair })
    }
}

/// Returns the low 32 bits of `symbol`.
pub(super) fn to_low_half(symbol: Symbol) -> Symbol {
    symbol & 0xFFFF_FFFF
}

/// Combines the low 32 bits of `marginalised` and of `predicted` into one symbol.
pub(super) fn pack_halves(marginalised: Symbol, predicted: Symbol) -> Symbol {
    (marginalised << HALF_BITS) | to_low_half(predicted)
}
