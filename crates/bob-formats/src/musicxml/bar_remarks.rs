//! Remarks on the bar that is being read.

use std::fmt::Display;

use crate::error::Location;
use crate::remark::RemarkCollector;

/// Adds remarks to `collector` at the location of one bar.
pub(super) struct BarRemarks<'a> {
    pub(super) collector: &'a mut RemarkCollector,
    /// The index of the bar in written order, from 0.
    pub(super) bar_index: usize,
}

impl BarRemarks<'_> {
    /// Adds `message` at the current bar.
    pub(super) fn add(&mut self, message: impl Display) {
        self.collector.add(Location::Bar(self.bar_index + 1), message);
    }
}
