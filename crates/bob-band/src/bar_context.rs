//! The band's input for one bar.

use bob_music::{Bar, Beats, Chord};

use crate::Groove;
use crate::intensity::MEDIUM_INTENSITY;

const PHRASE_BARS: usize = 4;
const SECTION_BARS: usize = 8;
/// A chorus of this length is treated as a blues, which is a single section.
const BLUES_CHORUS_BARS: usize = 12;

/// Everything that the band needs in order to play one bar.
#[derive(Debug, Clone)]
pub struct BarContext<'a> {
    /// The bar's start, length, meter and key.
    pub bar: Bar,
    /// `(onset, chord)` for the chord that sounds at the start of the bar, and for each change in
    /// it.
    pub chords: Vec<(Beats, Option<&'a Chord>)>,
    /// The chord at the start of the next bar. In the last bar of the tune, this is the result of
    /// [`choose_final_chord`](crate::choose_final_chord).
    pub next_chord: Option<&'a Chord>,
    /// The tempo and feel.
    pub groove: Groove,
    /// The number of bars since the start of the chorus. Two-bar patterns start on even indices.
    pub index_in_chorus: usize,
    /// The largest unit of the form that starts with this bar.
    pub start_boundary: FormBoundary,
    /// The largest unit of the form that ends with this bar.
    pub end_boundary: FormBoundary,
    /// Whether another soloist's turn starts after this bar.
    pub ends_turn: bool,
    /// The soloist's current intensity, from [`measure_intensity`](crate::measure_intensity).
    pub intensity: f64,
}

/// The largest unit of the form that a bar line delimits, in increasing order of size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FormBoundary {
    /// An ordinary bar line.
    Bar,
    /// The boundary of a four-bar phrase.
    Phrase,
    /// The boundary of an eight-bar section.
    Section,
    /// The boundary of a chorus.
    Chorus,
    /// The start or end of the whole tune.
    Tune,
}

impl BarContext<'_> {
    /// Creates the context of the bar at `index_in_chorus` in a chorus of `chorus_bar_count` bars,
    /// with no chords and medium intensity.
    pub fn new(bar: Bar, groove: Groove, index_in_chorus: usize, chorus_bar_count: usize) -> Self {
        Self {
            bar,
            chords: Vec::new(),
            next_chord: None,
            groove,
            index_in_chorus,
            start_boundary: classify_bar_line(index_in_chorus, chorus_bar_count),
            end_boundary: classify_bar_line(index_in_chorus + 1, chorus_bar_count),
            ends_turn: false,
            intensity: MEDIUM_INTENSITY,
        }
    }
}

/// Classifies the bar line before the bar at `index_in_chorus`. Any bars that remain at the end of
/// the chorus are a tag, and belong to the last phrase and section.
fn classify_bar_line(index_in_chorus: usize, chorus_bar_count: usize) -> FormBoundary {
    let section_bars =
        if chorus_bar_count == BLUES_CHORUS_BARS { BLUES_CHORUS_BARS } else { SECTION_BARS };
    let starts_unit = |unit_bars: usize| {
        index_in_chorus.is_multiple_of(unit_bars) && index_in_chorus + unit_bars <= chorus_bar_count
    };
    if index_in_chorus == 0 || index_in_chorus == chorus_bar_count {
        FormBoundary::Chorus
    } else if starts_unit(section_bars) {
        FormBoundary::Section
    } else if starts_unit(PHRASE_BARS) {
        FormBoundary::Phrase
    } else {
        FormBoundary::Bar
    }
}
