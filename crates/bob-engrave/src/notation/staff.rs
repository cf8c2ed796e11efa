//! Conversion of a monophonic line to staff events, with note values, accidentals, ties and beams.

use std::ops::Range;

use bob_music::notation::{Symbol, assign_voices, round_to_notatable};
use bob_music::{
    Bar, Beats, Chart, Key, Note, NoteFunction, NoteName, classify_note_functions, spell_notes,
};

use super::beam_groups::assign_beam_groups;
use super::clef::Clef;
use super::event::{Notehead, StaffEvent};
use super::font::Glyph;

/// The contents of one staff, over a range of bars.
pub(super) struct Staff {
    pub clef: Clef,
    pub events_by_measure: Vec<Vec<StaffEvent>>,
    /// The changes of soloist, sorted by time.
    pub soloist_entries: Vec<SoloistEntry>,
}

/// The time at which a named soloist starts to play on a staff.
pub(super) struct SoloistEntry {
    pub time: Beats,
    pub name: String,
}

impl Staff {
    /// Builds the events for the bars at `bar_indices`. `notes` and `chart` must be at written pitch,
    /// and `notes` must not overlap.
    pub fn new(
        mut notes: Vec<Note>,
        chart: &Chart,
        bar_indices: Range<usize>,
        has_bass_clef: bool,
    ) -> Self {
        for note in &mut notes {
            note.voice = 0;
        }
        spell_notes(&mut notes, chart);
        let functions = classify_note_functions(&notes, chart);
        let voice = assign_voices(&notes).swap_remove(0);
        // The voice has rounded onsets, so the original note is found by its rounded onset.
        let find_function = |note: &Note| {
            let end = notes.partition_point(|other| round_to_notatable(other.onset) <= note.onset);
            functions[end - 1]
        };
        let bars = &chart.bars[bar_indices];
        let visible_notes = match (bars.first(), bars.last()) {
            (Some(first), Some(last)) => Note::slice_overlapping(&notes, first.start, last.end()),
            _ => &[],
        };
        let clef = Clef::select_for_notes(visible_notes, has_bass_clef);
        let events_by_measure = bars
            .iter()
            .map(|bar| build_events(&voice.build_symbols(bar, &[]), bar, clef, find_function))
            .collect();
        Self { clef, events_by_measure, soloist_entries: Vec::new() }
    }

    /// Removes the rests that end after `time`.
    pub fn remove_rests_after(&mut self, time: Beats) {
        for events in &mut self.events_by_measure {
            events.retain(|event| event.notehead.is_some() || event.onset + event.duration <= time);
        }
    }
}

/// Converts the `symbols` of `bar` to events. A full bar of rests becomes one whole-bar rest.
fn build_events(
    symbols: &[Symbol],
    bar: &Bar,
    clef: Clef,
    find_function: impl Fn(&Note) -> NoteFunction,
) -> Vec<StaffEvent> {
    if let Some(first_symbol) = symbols.first()
        && bar.length == bar.meter.length()
        && symbols.iter().all(|symbol| symbol.notes.is_empty())
    {
        return vec![StaffEvent {
            duration: bar.length,
            note_value: Beats::new(4, 1),
            is_dotted: false,
            tuplet: None,
            is_bar_rest: true,
            ..build_event(first_symbol, None)
        }];
    }
    let mut accidentals = AccidentalState { key: bar.key.unwrap_or_default(), history: Vec::new() };
    let mut events = Vec::with_capacity(symbols.len());
    for symbol in symbols {
        let Some(note) = symbol.notes.first() else {
            events.push(build_event(symbol, None));
            continue;
        };
        let name = note.spelling.unwrap_or_default();
        let step = clef.compute_step(note);
        let mut accidental = None;
        if symbol.starts_notes() {
            accidental = accidentals.resolve_accidental(name, step);
        } else if symbol.onset == round_to_notatable(bar.start) {
            accidentals.record_tied_note(name);
        }
        let notehead = Notehead {
            step,
            accidental,
            function: find_function(note),
            is_tied_to_previous: !symbol.starts_notes(),
            is_tied_to_next: !symbol.ends_notes() || (note.open_tie && note.end() == bar.end()),
            has_fermata: note.fermata && symbol.ends_notes(),
        };
        events.push(build_event(symbol, Some(notehead)));
    }
    assign_beam_groups(&mut events, bar);
    events
}

/// Builds an unbeamed event. The stem of a note below the middle line points up.
fn build_event(symbol: &Symbol, notehead: Option<Notehead>) -> StaffEvent {
    StaffEvent {
        onset: symbol.onset,
        duration: symbol.duration,
        note_value: symbol.note_value,
        is_dotted: symbol.dot_count > 0,
        tuplet: symbol.tuplet,
        notehead,
        is_bar_rest: false,
        is_stem_up: notehead.is_none_or(|notehead| notehead.step < 0),
        is_beamed_to_previous: false,
        is_beamed_to_next: false,
    }
}

/// The key and the earlier notes of one bar, which determine whether a note needs an accidental.
struct AccidentalState {
    key: Key,
    /// The name and the step of each note so far. The step is `None` for a note that is tied from
    /// the previous bar, since its accidental does not apply to later notes.
    history: Vec<(NoteName, Option<i32>)>,
}

impl AccidentalState {
    /// Records a note, and returns its accidental if it needs one. An accidental applies to its step
    /// until the end of the bar. A cautionary one is added if the letter's previous note in the bar,
    /// in any octave, had a different alteration.
    fn resolve_accidental(&mut self, name: NoteName, step: i32) -> Option<Glyph> {
        let letter = name.letter();
        let iter_same_letter =
            || self.history.iter().rev().filter(|(earlier, _)| earlier.letter() == letter);
        let implied_sharp_count = iter_same_letter()
            .find(|(_, earlier_step)| *earlier_step == Some(step))
            .map_or(self.key.count_sharps_on(letter), |(earlier, _)| earlier.sharp_count());
        let needs_cautionary =
            iter_same_letter().next().is_some_and(|(earlier, _)| *earlier != name);
        self.history.push((name, Some(step)));
        if implied_sharp_count != name.sharp_count() || needs_cautionary {
            Some(Glyph::select_accidental(name.sharp_count()))
        } else {
            None
        }
    }

    /// Records a note that is tied from the previous bar.
    fn record_tied_note(&mut self, name: NoteName) {
        self.history.push((name, None));
    }
}
