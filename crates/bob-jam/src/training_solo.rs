//! The solos on which a player model is trained.

use std::ops::Range;

use bob_band::{Groove, apply_phrasing};
use bob_modes::ObservedBar;
use bob_music::{Chart, Note, PlayedBeats, PlayedNote, TempoMap, TimedNote, create_rng};
use bob_solo_model::{HarmonicContext, PlayerMemory};
use bob_transcribe::{BeatGrid, extract_solo_line, quantise_line};

use crate::Form;

/// A note that is held less than this far past the last bar of a solo does not add another bar.
const END_OVERRUN_BEATS: PlayedBeats = PlayedBeats(0.25);
/// Two recordings of the same note have onsets that differ by less than this.
const SAME_ONSET_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.002);

/// The notes of one musician.
#[derive(Debug, Clone, PartialEq)]
pub enum Solo {
    /// A quantised monophonic line.
    Written(Vec<Note>),
    /// Unquantised notes, which may include chords and overlaps.
    Played(Vec<PlayedNote>),
}

impl Solo {
    /// Returns the time at which the last note ends, in quarter notes, or 0 if there are no notes.
    pub fn find_end_time(&self) -> PlayedBeats {
        self.collect_note_spans()
            .into_iter()
            .map(|span| span.end)
            .fold(PlayedBeats::ZERO, PlayedBeats::max)
    }

    /// Collects the start and end of each note, in quarter notes.
    pub(crate) fn collect_note_spans(&self) -> Vec<Range<PlayedBeats>> {
        match self {
            Self::Written(notes) => {
                notes.iter().map(|note| note.start()..TimedNote::end(note)).collect()
            }
            Self::Played(notes) => notes.iter().map(|note| note.start()..note.end()).collect(),
        }
    }
}

/// A solo with its chart, and the selection of its bars that training uses.
#[derive(Debug, Clone, PartialEq)]
pub struct TrainingSolo {
    /// The bars, chords and tempos, unfolded for the length of the solo.
    pub chart: Chart,
    /// The solo as a quantised monophonic line.
    pub written_notes: Vec<Note>,
    /// The solo as it was played. It is empty for a written solo.
    pub played_notes: Vec<PlayedNote>,
    /// The indices of the bars that training uses, in ascending order.
    pub selected_bars: Vec<usize>,
}

impl TrainingSolo {
    /// Creates a training solo with every bar selected. `form` is repeated for the length of
    /// `solo`, and a played solo is quantised with the tempos in `tempo_map`.
    pub fn new(solo: Solo, form: &Form, tempo_map: TempoMap) -> Self {
        let last_time = solo
            .collect_note_spans()
            .into_iter()
            .map(|span| {
                (span.end - END_OVERRUN_BEATS).max(span.start + PlayedNote::ANTICIPATION_BEATS)
            })
            .fold(PlayedBeats::ZERO, PlayedBeats::max);
        let chart =
            Chart { tempo_map, ..form.extract_first_bars(form.find_bar_index(last_time) + 1) };
        let selected_bars = (0..chart.bars.len()).collect();
        match solo {
            Solo::Written(written_notes) => {
                Self { chart, written_notes, played_notes: Vec::new(), selected_bars }
            }
            Solo::Played(played_notes) => {
                let written_notes =
                    quantise_line(&extract_solo_line(&played_notes), &BeatGrid::from_chart(&chart));
                Self { chart, written_notes, played_notes, selected_bars }
            }
        }
    }

    /// Deselects the bars that `other` selects, if both solos start with the same performance. For
    /// example, a take starts with its own warm-up.
    pub fn exclude_shared_bars(&mut self, other: &Self) {
        let is_same_note = |(note, other_note): &(&PlayedNote, &PlayedNote)| {
            note.pitch == other_note.pitch
                && (note.onset - other_note.onset).abs() < SAME_ONSET_TOLERANCE_BEATS
        };
        // A majority is enough, because a note tracker may have revised the last notes of a
        // warm-up.
        let shared_count =
            self.played_notes.iter().zip(&other.played_notes).take_while(is_same_note).count();
        if 2 * shared_count > self.played_notes.len().min(other.played_notes.len()) {
            self.selected_bars.retain(|&bar_index| !other.is_bar_selected(bar_index));
        }
    }

    /// Iterates over `(index, bar)` for each selected bar that has enough notes for training.
    pub fn iter_informative_bars(&self) -> impl Iterator<Item = (usize, ObservedBar)> {
        self.iter_selected_bars().filter(|(_, bar)| bar.is_informative())
    }

    /// Iterates over `(index, bar)` for each selected bar that is inside the chart.
    pub(crate) fn iter_selected_bars(&self) -> impl Iterator<Item = (usize, ObservedBar)> {
        self.selected_bars.iter().filter_map(|&bar_index| {
            Some((
                bar_index,
                ObservedBar::new(&self.written_notes, self.chart.bars.get(bar_index)?),
            ))
        })
    }

    pub(crate) fn is_bar_selected(&self, bar_index: usize) -> bool {
        self.selected_bars.binary_search(&bar_index).is_ok()
    }

    /// Adds the notes of the selected bars to `memory`. It does nothing if the jazz model does not
    /// support the chart's meters.
    pub(crate) fn train_memory(&self, memory: &mut PlayerMemory) {
        let chart = &self.chart;
        let tempo = chart.compute_mean_tempo();
        let Some(context) = HarmonicContext::from_chart(chart, chart.has_pickup().into(), tempo)
        else {
            return;
        };
        let notes = if self.played_notes.is_empty() {
            self.perform_written_notes(tempo)
        } else {
            extract_solo_line(&self.played_notes)
        };
        for note in notes {
            if self.is_bar_selected(
                chart.find_bar_index((note.onset + PlayedNote::ANTICIPATION_BEATS).to_written()),
            ) {
                memory.observe_note(&note, &context);
            } else {
                memory.reset_timing();
            }
        }
        memory.reset_timing();
    }

    /// Applies swing and dynamics at `tempo` to `written_notes`, with a fixed seed.
    fn perform_written_notes(&self, tempo: f64) -> Vec<PlayedNote> {
        let groove = Groove { tempo, feel: self.chart.feel.unwrap_or_default() };
        let mut rng = create_rng(0, 0);
        let mut notes = Vec::new();
        for bar in &self.chart.bars {
            let bar_notes = Note::slice_by_onset(&self.written_notes, bar.start, bar.end());
            notes.extend(apply_phrasing(bar_notes, bar, groove, &mut rng));
        }
        notes
    }
}
