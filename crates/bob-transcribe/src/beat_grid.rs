//! The beats that notes are quantised against.

use bob_music::{Bar, Beats, Chart};

use crate::rhythm::{COMPOUND_BEAT_RHYTHMS, Rhythm, RhythmTable, SIMPLE_BEAT_RHYTHMS};

/// The beats, tempo and feel that the player played along to.
#[derive(Debug, Clone, PartialEq)]
pub struct BeatGrid {
    /// The start of each beat, followed by the end of the last.
    pub(crate) boundaries: Vec<Beats>,
    /// The tempo in quarter notes per minute.
    pub(crate) tempo: f64,
    pub(crate) is_swung: bool,
}

impl BeatGrid {
    /// Creates the grid of consecutive `bars` at `tempo` quarter notes per minute.
    ///
    /// A pickup is extended back to a whole bar, and one quarter note is added after the last bar.
    ///
    /// # Panics
    /// Panics if `bars` is empty.
    pub fn new(bars: &[Bar], tempo: f64, is_swung: bool) -> Self {
        let first_bar = bars[0];
        let full_first_bar = Bar {
            start: first_bar.downbeat(),
            length: first_bar.length + first_bar.missing_length,
            missing_length: Beats::ZERO,
            ..first_bar
        };
        let end = bars[bars.len() - 1].end();
        let boundaries = full_first_bar
            .iter_pulses()
            .chain(bars[1..].iter().flat_map(Bar::iter_pulses))
            .chain([end, end + Beats::QUARTER])
            .collect();
        Self { boundaries, tempo, is_swung }
    }

    /// Creates the grid of `chart` at its mean tempo. A chart with no feel is treated as swung.
    ///
    /// # Panics
    /// Panics if `chart` has no bars.
    pub fn from_chart(chart: &Chart) -> Self {
        let is_swung = chart.feel.unwrap_or_default().is_swung();
        Self::new(&chart.bars, chart.compute_mean_tempo(), is_swung)
    }

    pub(crate) fn iter_beats(&self) -> impl Iterator<Item = GridBeat> + Clone {
        let Self { tempo, is_swung, .. } = *self;
        self.boundaries.array_windows().map(move |&[start, end]| GridBeat {
            start,
            length: end - start,
            tempo,
            is_swung,
        })
    }
}

/// One beat of a [`BeatGrid`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct GridBeat {
    pub start: Beats,
    pub length: Beats,
    /// The tempo in quarter notes per minute.
    pub tempo: f64,
    pub is_swung: bool,
}

impl GridBeat {
    pub fn end(&self) -> Beats {
        self.start + self.length
    }

    /// Returns whether the beat divides in two. A dotted beat, which divides in three, is compound.
    pub fn is_simple(&self) -> bool {
        self.length.to_fraction().0 % 3 != 0
    }

    pub fn rhythm_table(&self) -> &'static RhythmTable {
        if self.is_simple() { &SIMPLE_BEAT_RHYTHMS } else { &COMPOUND_BEAT_RHYTHMS }
    }

    /// Returns [`Rhythm::compute_swing_weight`] for a quarter-note beat, and zero for any other.
    pub fn compute_swing_weight(&self, rhythm: &Rhythm, tick: u8) -> f64 {
        if self.length == Beats::QUARTER { rhythm.compute_swing_weight(tick) } else { 0.0 }
    }
}
