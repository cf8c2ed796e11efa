//! A chart that repeats indefinitely.

use std::ops::Range;

use bob_music::{Bar, Beats, Chart, Chord, ChorusLayout, ChorusTiming, Feel, PlayedBeats};
use bob_solo_model::HarmonicContext;
use bob_transcribe::BeatGrid;

/// A chart with fewer bars than this is repeated to at least twice this length, so that events that
/// occur once per chorus are not too frequent.
const MIN_CHORUS_BARS: usize = 4;

/// A pickup that is played once, followed by a chorus that repeats indefinitely.
///
/// A bar index counts from 0, including the pickup, and keeps increasing through every chorus.
#[derive(Debug, Clone, PartialEq)]
pub struct Form {
    /// The pickup, followed by one chorus in each key of the modulation cycle.
    chart: Chart,
    layout: ChorusLayout,
    /// If the chorus is a loop over part of a tune, the numbers of its bars in that tune.
    bar_numbers: Option<Range<usize>>,
}

impl Form {
    /// Creates a form from an unfolded `chart`. A short first bar is the pickup, and an empty chart
    /// becomes bars of 4/4.
    pub fn new(chart: Chart) -> Self {
        let pickup_bar_count = chart.has_pickup().into();
        Self::from_chart_with_pickup(chart, pickup_bar_count)
    }

    /// Creates a form whose chorus starts after the first `pickup_bar_count` bars of the unfolded
    /// `chart`. The pickup is shortened if it would leave no bar for the chorus.
    pub fn from_chart_with_pickup(mut chart: Chart, pickup_bar_count: usize) -> Self {
        // Any positive length ensures that the chart has a bar.
        chart.extend_to_length(Beats::new(1, 1000));
        chart.join_split_bars();
        // The last bar is often shortened by the length of the pickup, but must be full in a loop.
        if let Some(last_bar) = chart.bars.last_mut()
            && last_bar.is_short()
        {
            last_bar.length = last_bar.meter.length();
            last_bar.missing_length = Beats::ZERO;
        }
        let pickup_bar_count = pickup_bar_count.min(chart.bars.len() - 1);
        let chorus_bar_count = chart.bars.len() - pickup_bar_count;
        let form = Self {
            chart,
            layout: ChorusLayout::new(pickup_bar_count, chorus_bar_count),
            bar_numbers: None,
        };
        if chorus_bar_count >= MIN_CHORUS_BARS {
            return form;
        }
        let repeated_bar_count = (2 * MIN_CHORUS_BARS).next_multiple_of(chorus_bar_count);
        Self {
            chart: form.extract_first_bars(pickup_bar_count + repeated_bar_count),
            layout: ChorusLayout::new(pickup_bar_count, repeated_bar_count),
            bar_numbers: None,
        }
    }

    /// Returns a form that repeats only `bars`, which are indices in the first chorus.
    ///
    /// # Panics
    ///
    /// Panics if `bars` extends beyond [`Self::chart`].
    pub fn with_loop(&self, bars: Range<usize>) -> Self {
        let first_number = self.compute_bar_number(bars.start);
        let bar_numbers = Some(first_number..first_number + bars.len());
        Self { bar_numbers, ..Self::from_chart_with_pickup(self.chart.select_bars(bars), 0) }
    }

    /// Returns a form in which each chorus is `semitones` above the previous one.
    pub fn with_modulation(&self, semitones: i32) -> Self {
        let first_chorus_bars = self.layout.compute_chorus_bars(0);
        let mut chart = self.extract_first_bars(first_chorus_bars.end);
        let chorus = self.chart.select_bars(first_chorus_bars);
        // Each key is reached by the smallest interval, so that pinned notes stay in range.
        let transpositions =
            (1..).map(|chorus_index| (chorus_index * semitones + 6).rem_euclid(12) - 6);
        for transposition in transpositions.take_while(|&transposition| transposition != 0) {
            append_chart(&mut chart, chorus.transpose_by(transposition));
        }
        Self { chart, ..self.clone() }
    }

    /// Returns this form with `feel` instead of the chart's own.
    pub fn with_feel(mut self, feel: Feel) -> Self {
        self.chart.feel = Some(feel);
        self
    }

    /// Returns this form with its pickup replaced by `pickup_bars`, such as the opening bars of a
    /// solo.
    pub fn with_pickup_bars(&self, pickup_bars: &[Bar]) -> Self {
        let mut chart = Chart { bars: Vec::new(), chords: Vec::new(), ..self.chart.clone() };
        // The new pickup changes the bar indices that the names refer to.
        chart.section_names.clear();
        let cycle = self.chart.select_bars(self.cycle_layout().compute_chorus_bars(0));
        for bar in pickup_bars {
            chart.push_bar(Bar { key: Some(cycle.initial_key()), ..*bar });
        }
        append_chart(&mut chart, cycle);
        Self {
            chart,
            layout: ChorusLayout::new(pickup_bars.len(), self.chorus_bar_count()),
            bar_numbers: None,
        }
    }

    /// Returns the chart of the pickup, followed by the bars that repeat.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Returns the chart's feel, or swing if it has none.
    pub fn feel(&self) -> Feel {
        self.chart.feel.unwrap_or_default()
    }

    /// Returns the layout that locates a bar index within the choruses.
    pub fn chorus_layout(&self) -> ChorusLayout {
        self.layout
    }

    /// Computes the start of the first chorus and the length of each, in beats.
    pub fn compute_chorus_timing(&self) -> ChorusTiming {
        self.layout.to_timing(&self.chart)
    }

    /// Returns the number of bars before the first chorus.
    pub fn pickup_bar_count(&self) -> usize {
        self.layout.pickup_bar_count()
    }

    /// Returns the number of bars in each chorus.
    pub fn chorus_bar_count(&self) -> usize {
        self.layout.chorus_bar_count()
    }

    /// Returns the bar indices of the chorus that contains bar `bar_index`, or those of the first
    /// chorus for a pickup bar.
    pub fn find_chorus_bars(&self, bar_index: usize) -> Range<usize> {
        self.layout.find_chorus_bars(bar_index)
    }

    /// Returns the index of the corresponding bar in the first chorus. A pickup bar maps to itself.
    pub fn map_to_first_chorus(&self, bar_index: usize) -> usize {
        self.layout.map_to_first_chorus(bar_index)
    }

    /// Computes the number that is displayed for bar `bar_index`. A pickup bar is 0, each chorus
    /// counts from 1, and the bars of a loop keep their numbers in the whole tune.
    pub fn compute_bar_number(&self, bar_index: usize) -> usize {
        let numbers = self.bar_numbers.clone().unwrap_or(1..self.chorus_bar_count() + 1);
        self.layout
            .locate_bar(bar_index)
            .map_or(0, |position| numbers.start + position.index_in_chorus % numbers.len())
    }

    /// Returns bar `bar_index`, with its `start` measured from the start of the first bar.
    pub fn resolve_bar(&self, bar_index: usize) -> Bar {
        let (bar, time_offset) = self.find_chart_bar(bar_index);
        Bar { start: bar.start + time_offset, ..*bar }
    }

    /// Returns the index of the bar that contains `time`, in quarter notes. A time during the
    /// count-in gives 0.
    pub fn find_bar_index(&self, time: PlayedBeats) -> usize {
        self.cycle_layout().find_bar_index(&self.chart, time.to_written())
    }

    /// Iterates over `(onset, chord)` for the chord that sounds at the start of bar `bar_index`,
    /// and then for each change inside it.
    pub fn iter_bar_chords(
        &self,
        bar_index: usize,
    ) -> impl Iterator<Item = (Beats, Option<&Chord>)> {
        let (bar, time_offset) = self.find_chart_bar(bar_index);
        self.chart.iter_bar_chords(bar).map(move |(onset, chord)| (onset + time_offset, chord))
    }

    /// Builds a chart of the first `bar_count` bars.
    pub fn extract_first_bars(&self, bar_count: usize) -> Chart {
        self.extract_bars(0..bar_count)
    }

    /// Builds a chart of `bars`, in which the first of them starts at time zero.
    pub fn extract_bars(&self, bars: Range<usize>) -> Chart {
        let cycle_layout = self.cycle_layout();
        self.chart.select_bars(bars.map(|bar_index| cycle_layout.map_to_first_chorus(bar_index)))
    }

    /// Returns the start of bar `bar_index`.
    pub(crate) fn find_bar_start(&self, bar_index: usize) -> Beats {
        self.resolve_bar(bar_index).start
    }

    /// Returns the chord at the start of bar `bar_index`, or `None` if no chord sounds there.
    pub(crate) fn find_first_chord(&self, bar_index: usize) -> Option<&Chord> {
        let (bar, _) = self.find_chart_bar(bar_index);
        self.chart.find_chord_at(bar.start)
    }

    /// Builds the jazz model's view of the form, or returns `None` unless every bar has a
    /// quarter-note pulse and a whole number of beats.
    pub(crate) fn build_harmonic_context(&self, tempo: f64) -> Option<HarmonicContext> {
        HarmonicContext::from_chart(&self.chart, self.pickup_bar_count(), tempo)
    }

    /// Builds the grid on which notes in `bars` are quantised.
    pub(crate) fn build_beat_grid(&self, bars: Range<usize>, tempo: f64) -> BeatGrid {
        let bars: Vec<_> = bars.map(|bar_index| self.resolve_bar(bar_index)).collect();
        BeatGrid::new(&bars, tempo, self.feel().is_swung())
    }

    /// Returns the layout in which all repeating bars of `chart` count as one chorus. It differs
    /// from `layout` only if the form modulates.
    fn cycle_layout(&self) -> ChorusLayout {
        ChorusLayout::new(self.pickup_bar_count(), self.chart.bars.len() - self.pickup_bar_count())
    }

    /// Returns the bar of `chart` that bar `bar_index` repeats, and the time from that bar to the
    /// repetition.
    fn find_chart_bar(&self, bar_index: usize) -> (&Bar, Beats) {
        let cycle_layout = self.cycle_layout();
        let bar = &self.chart.bars[cycle_layout.map_to_first_chorus(bar_index)];
        (bar, cycle_layout.compute_time_offset(&self.chart, bar_index))
    }
}

/// Appends the bars and chords of `suffix` to `chart`.
fn append_chart(chart: &mut Chart, suffix: Chart) {
    let time_offset = chart.length();
    for bar in suffix.bars {
        chart.push_bar(bar);
    }
    for change in suffix.chords {
        chart.push_chord_change(change.onset + time_offset, change.chord);
    }
}
