//! A range of bars with their staves and spacing constraints, before line breaking.

use std::ops::Range;

use bob_music::{Bar, Chart};

use super::measure::{LayoutMode, Measure};
use super::signature::BarPrefix;
use super::staff::Staff;

/// Consecutive bars of a chart at written pitch. Measure indices count from the first of these bars.
pub(super) struct Passage<'a> {
    pub chart: &'a Chart,
    /// The index in `chart` of the bar of measure 0.
    first_bar_index: usize,
    pub staves: Vec<Staff>,
    pub measures: Vec<Measure>,
    pub layout_mode: LayoutMode,
}

impl<'a> Passage<'a> {
    /// Creates a passage. There must be at least one of `staves`, and each must cover `bar_indices`.
    pub fn new(
        chart: &'a Chart,
        bar_indices: Range<usize>,
        staves: Vec<Staff>,
        layout_mode: LayoutMode,
    ) -> Self {
        let first_bar_index = bar_indices.start;
        let build_measure = |(measure_index, bar): (usize, &Bar)| {
            let events: Vec<_> =
                staves.iter().map(|staff| &staff.events_by_measure[measure_index][..]).collect();
            Measure::new(chart, bar, &events, layout_mode)
        };
        let measures = chart.bars[bar_indices].iter().enumerate().map(build_measure).collect();
        Self { chart, first_bar_index, staves, measures, layout_mode }
    }

    pub fn get_bar(&self, measure_index: usize) -> &'a Bar {
        &self.chart.bars[self.first_bar_index + measure_index]
    }

    /// Returns the bar before a measure, even if it is outside the passage. Returns `None` for the
    /// chart's first bar.
    pub fn get_previous_bar(&self, measure_index: usize) -> Option<&'a Bar> {
        self.chart.bars[..self.first_bar_index + measure_index].last()
    }

    pub fn build_prefix(
        &self,
        measure_index: usize,
        staff_index: usize,
        starts_row: bool,
    ) -> BarPrefix {
        let clef = self.staves[staff_index].clef;
        let previous_bar = self.get_previous_bar(measure_index);
        BarPrefix::new(self.get_bar(measure_index), previous_bar, clef, starts_row)
    }

    /// Returns the width of a measure's prefix, which is the same on every staff.
    pub fn compute_prefix_width(&self, measure_index: usize, starts_row: bool) -> f64 {
        self.build_prefix(measure_index, 0, starts_row).width
    }
}
