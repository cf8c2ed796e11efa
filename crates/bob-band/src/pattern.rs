//! Rhythmic patterns, and their adaptation to a bar of any meter.
//!
//! A pattern has one space-separated *cell* for each pulse. A cell has one symbol for each
//! subdivision: two or four for a quarter note, and three or six for a dotted quarter note. `.` is
//! a rest and `-` holds the previous note; each instrument defines its other symbols. `|` separates
//! the bars of a two-bar pattern.
//!
//! A *pulse layout* has one `bool` for each pulse, which is true if the pulse divides in three.

use std::ops::Range;

use bob_music::{PlayedBeats, SeededRng, sample_weighted_index};

use crate::bar_state::BarState;

/// The patterns from which one instrument chooses.
///
/// A set must have patterns in 4/4, 3/4, 7/8 and 6/8. A bar in another meter uses a pattern of its
/// own if the set has one, and otherwise concatenates patterns in those four meters.
#[derive(Clone, Copy)]
pub(crate) enum PatternSet {
    /// One pattern is used for a whole section.
    PerSection(&'static [&'static str]),
    /// A pattern is sampled for each bar. A higher target density favours patterns with more notes.
    PerBar(&'static [&'static str]),
}

/// One note of a pattern, with its times in quarter notes after swing is applied.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PatternNote {
    pub(crate) symbol: char,
    pub(crate) start: PlayedBeats,
    pub(crate) end: PlayedBeats,
    /// Whether at least one `-` follows the symbol.
    pub(crate) is_held: bool,
    pub(crate) pulse_index: usize,
    /// Whether the note is on the last subdivision of its pulse, and so anticipates the next pulse.
    pub(crate) is_anticipation: bool,
}

impl PatternNote {
    /// Creates a held note for `span`, which starts with pulse `pulse_index`.
    pub(crate) fn from_held_span(
        symbol: char,
        span: Range<PlayedBeats>,
        pulse_index: usize,
    ) -> Self {
        Self {
            symbol,
            start: span.start,
            end: span.end,
            is_held: true,
            pulse_index,
            is_anticipation: false,
        }
    }
}

/// The cells of a pattern, one for each pulse.
type PatternCells = Vec<&'static str>;

impl PatternSet {
    /// Chooses a pattern for the bar and returns its notes in order, without any that are too fast
    /// to play at the bar's tempo.
    pub(crate) fn generate_notes(self, state: &BarState, rng: &mut SeededRng) -> Vec<PatternNote> {
        let missing_pulses =
            std::iter::repeat_n(state.context.bar.meter.is_compound(), state.missing_pulse_count);
        let layout: Vec<bool> =
            missing_pulses.chain(state.pulses.iter().map(|pulse| pulse.is_ternary)).collect();
        let cells = self.choose_pattern(&layout, state, rng).unwrap_or_else(|| {
            group_pulses(&layout)
                .into_iter()
                .flat_map(|group| self.adapt_pattern(group, state, rng))
                .collect()
        });
        let mut notes: Vec<PatternNote> = Vec::new();
        let played_cells = cells.iter().skip(state.missing_pulse_count);
        for (pulse_index, (pulse, cell)) in state.pulses.iter().zip(played_cells).enumerate() {
            let subdivision_count = cell.len();
            for (index, symbol) in cell.chars().enumerate() {
                let start = pulse.compute_subdivision_time(index, subdivision_count);
                let end = pulse.compute_subdivision_time(index + 1, subdivision_count);
                // In a cell of sixteenth notes, an even index needs only the speed of eighth notes.
                let pulse_fraction =
                    if subdivision_count > 3 && index % 2 == 0 { 2.0 } else { 1.0 }
                        / subdivision_count as f64;
                match (symbol, notes.last_mut()) {
                    ('-', Some(last)) if (last.end - start).abs() < PlayedBeats(1e-6) => {
                        last.end = end;
                        last.is_held = true;
                    }
                    ('-' | '.', _) => {}
                    _ if index > 0
                        && !state.is_playable(pulse_fraction * (pulse.end - pulse.start)) => {}
                    _ => {
                        let is_anticipation = index + 1 == subdivision_count;
                        notes.push(PatternNote {
                            symbol,
                            start,
                            end,
                            is_held: false,
                            pulse_index,
                            is_anticipation,
                        });
                    }
                }
            }
        }
        notes
    }

    /// Chooses a pattern for the pulse layout `group`. If none matches, a longer pattern is
    /// shortened to its first cells and its last cell.
    fn adapt_pattern(self, group: &[bool], state: &BarState, rng: &mut SeededRng) -> PatternCells {
        if let Some(cells) = self.choose_pattern(group, state, rng) {
            return cells;
        }
        let longer_layout: &[bool] = match group {
            [true, ..] => &[true; 2],
            [.., true] => &[false, false, true],
            _ => &[false; 4],
        };
        let mut cells = self
            .choose_pattern(longer_layout, state, rng)
            .expect("every pattern set has patterns in 4/4, 7/8 and 6/8");
        cells.drain((group.len() - 1).max(1)..cells.len() - usize::from(group.len() > 1));
        cells
    }

    /// Chooses one of the patterns that have the pulse layout `layout`, or returns `None` if none
    /// has.
    fn choose_pattern(
        self,
        layout: &[bool],
        state: &BarState,
        rng: &mut SeededRng,
    ) -> Option<PatternCells> {
        let (Self::PerSection(patterns) | Self::PerBar(patterns)) = self;
        let candidates: Vec<PatternCells> = patterns
            .iter()
            .filter_map(|pattern| pattern.split('|').cycle().nth(state.context.index_in_chorus % 2))
            .map(|bar| bar.split_whitespace().collect::<PatternCells>())
            .filter(|cells| cells.iter().map(|cell| cell.len() % 3 == 0).eq(layout.iter().copied()))
            .collect();
        let index = match self {
            Self::PerSection(_) => {
                (state.energy.section_variation * candidates.len() as f64) as usize
            }
            Self::PerBar(_) => {
                let compute_weight = |cells: &PatternCells| {
                    let symbols = cells.iter().flat_map(|cell| cell.chars());
                    let note_count = symbols.filter(|symbol| !matches!(symbol, '.' | '-')).count();
                    (state.compute_target_density() * note_count as f64).exp()
                };
                sample_weighted_index(
                    &candidates.iter().map(compute_weight).collect::<Vec<_>>(),
                    rng,
                )?
            }
        };
        candidates.into_iter().nth(index)
    }
}

/// Splits the pulse layout of a long bar into its conventional groups: five pulses as 3+2, six as
/// 3+3, seven as 4+3, and ternary pulses in pairs.
fn group_pulses(mut layout: &[bool]) -> Vec<&[bool]> {
    let mut groups = Vec::new();
    while !layout.is_empty() {
        let group_size = match (layout.len(), layout) {
            (pulse_count, [true, ..]) => pulse_count.min(2),
            (4 | 5, [.., true]) => 2,
            (4 | 7.., _) => 4,
            (pulse_count, _) => pulse_count.min(3),
        };
        let (group, remainder) = layout.split_at(group_size);
        groups.push(group);
        layout = remainder;
    }
    groups
}
