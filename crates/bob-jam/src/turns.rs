//! Assigns each bar to the warm-up, the player or BoB.

use std::ops::Range;

/// A turn whose end is not yet known is assumed to last this many more bars.
const OPEN_ENDED_TURN_BARS: usize = 1000;

/// The soloist of a bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// The player solos before trading starts. The pickup is also part of the warm-up.
    WarmUp,
    /// The player plays a call.
    Player,
    /// BoB plays an answer.
    Bob,
}

/// The division of a jam's bars into a warm-up and alternating turns.
#[derive(Debug, Clone)]
pub(crate) struct TurnSchedule {
    /// The index of the first bar after the warm-up.
    pub(crate) first_trading_bar: usize,
    pub(crate) bob_first: bool,
    pub(crate) lengths: TurnLengths,
}

/// The rule that determines where each turn ends.
#[derive(Debug, Clone)]
pub(crate) enum TurnLengths {
    /// Every turn has this many bars.
    Fixed(usize),
    /// Free trading. Holds the sorted indices of the bars, past or planned, at which the soloist
    /// changes.
    Free(Vec<usize>),
}

impl TurnSchedule {
    /// Returns the soloist of bar `bar_index`.
    pub(crate) fn find_turn(&self, bar_index: usize) -> Turn {
        let Some(trading_bar_index) = bar_index.checked_sub(self.first_trading_bar) else {
            return Turn::WarmUp;
        };
        let turn_index = match &self.lengths {
            TurnLengths::Fixed(turn_bars) => trading_bar_index / turn_bars,
            TurnLengths::Free(changes) => changes.partition_point(|&change| change <= bar_index),
        };
        if (turn_index % 2 == 0) == self.bob_first { Turn::Bob } else { Turn::Player }
    }

    /// Returns the bar indices of the turn that contains bar `bar_index`, even if the jam ends
    /// before the turn does.
    pub(crate) fn find_full_turn_bars(&self, bar_index: usize) -> Range<usize> {
        let Some(trading_bar_index) = bar_index.checked_sub(self.first_trading_bar) else {
            return 0..self.first_trading_bar;
        };
        match &self.lengths {
            TurnLengths::Fixed(turn_bars) => {
                let start = bar_index - trading_bar_index % turn_bars;
                start..start + turn_bars
            }
            TurnLengths::Free(changes) => {
                let (past, planned) =
                    changes.split_at(changes.partition_point(|&change| change <= bar_index));
                let start = past.last().copied().unwrap_or(self.first_trading_bar);
                let end = planned.first().copied().unwrap_or(bar_index + OPEN_ENDED_TURN_BARS);
                start..end
            }
        }
    }

    /// Returns the index of the bar that BoB's bar `bar_index` answers, which is one turn length
    /// earlier.
    pub(crate) fn find_call_bar(&self, bar_index: usize) -> usize {
        bar_index.saturating_sub(self.find_full_turn_bars(bar_index).len())
    }

    pub(crate) fn is_free_trading(&self) -> bool {
        matches!(self.lengths, TurnLengths::Free(_))
    }

    /// In free trading, replaces all changes of soloist after `change_bars[0]` with `change_bars`,
    /// which must be sorted and not empty. It has no effect if turns have a fixed length.
    pub(crate) fn schedule_changes(&mut self, change_bars: &[usize]) {
        if let TurnLengths::Free(changes) = &mut self.lengths {
            changes.truncate(changes.partition_point(|&change| change <= change_bars[0]));
            changes.extend(change_bars);
        }
    }
}
