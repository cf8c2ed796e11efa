//! Incremental construction of the notes and bars of one ABC voice.

use std::ops::Range;

use bob_music::{
    Bar, Beats, Chart, EndingPasses, Key, LengthLimitError, MAX_NOTE_COUNT, Note, NoteName, Part,
    Pitch, RepeatSigns,
};

use super::chord_symbols::QuotedText;
use super::lexer::compute_letter_index;
use super::settings::{AccidentalScope, VoiceSettings};
use crate::chart_editing::try_push_bar;
use crate::error::{ReadError, Result};
use crate::midi_values::validate_pitch;

const MAX_TUPLET_DEPTH: usize = 8;
/// The maximum number of notes of the previous chord that are searched for a tie.
const MAX_TIE_SEARCH_NOTES: usize = 32;
/// The maximum number of notes of a chord that a following tie, slur or broken rhythm modifies.
const MAX_MODIFIED_CHORD_NOTES: usize = 128;

/// A note as written, before the key signature, tuplets and transposition are applied.
#[derive(Clone, Copy)]
pub(super) struct NoteToken {
    pub(super) letter: char,
    pub(super) octave: i32,
    /// The sharp count of the note's own accidental, if it has one.
    pub(super) accidental: Option<i8>,
    pub(super) length: Beats,
    pub(super) is_tied: bool,
}

/// A section that a `P:` field in the body labels.
pub(super) struct Section {
    pub(super) label: char,
    pub(super) first_bar_index: usize,
}

/// An accidental that has occurred in the current bar.
struct BarAccidental {
    letter_index: usize,
    octave: i32,
    sharp_count: i8,
}

/// An unfinished tuplet of `actual_notes` in the time of `normal_notes`.
#[derive(PartialEq)]
struct OpenTuplet {
    onset: Beats,
    actual_notes: i64,
    normal_notes: i64,
    remaining_note_count: i64,
}

/// The state of the `&` operator, which rewinds time to add another layer of notes.
#[derive(Default)]
struct OverlayState {
    layer_index: u8,
    /// The start of a multi-bar overlay, or `None` if layers start at the current bar.
    start_time: Option<Beats>,
    /// The latest end time of the finished layers.
    end_time: Beats,
}

/// The state of a voice that is being parsed.
#[derive(Default)]
pub(super) struct VoiceBuilder {
    pub(super) id: String,
    pub(super) part: Part<Note>,
    pub(super) settings: VoiceSettings,
    /// Holds the finished bars of this voice.
    pub(super) chart: Chart,
    pub(super) quoted_texts: Vec<QuotedText>,
    pub(super) sections: Vec<Section>,
    /// The time in the tune at which the voice starts. All its other times are relative to this
    /// until [`Self::finish_parsing`] is called.
    pub(super) start_time: Beats,
    /// The onset of the next event.
    pub(super) time: Beats,
    /// The signs of the current bar.
    pub(super) signs: RepeatSigns,
    /// Holds the velocity, fermata and phrase marks for the next note.
    pub(super) next_note: Note,
    accidentals: Vec<BarAccidental>,
    tuplets: Vec<OpenTuplet>,
    /// The numerator and denominator by which a broken rhythm scales the next event's length.
    broken_rhythm_ratio: Option<(i64, i64)>,
    /// The indices in `part.notes` of the last event's notes.
    last_event_notes: Range<usize>,
    last_event_length: Beats,
    overlay: OverlayState,
    /// Whether the last repeat sign ended a repeat without starting another.
    is_after_repeat_end: bool,
    /// The index of the bar after the last double bar line that follows such a sign. A repeat with
    /// no opening sign starts there.
    implicit_repeat_start: Option<usize>,
}

impl VoiceBuilder {
    pub(super) fn new(id: &str, settings: VoiceSettings, start_time: Beats) -> Self {
        Self {
            id: id.to_owned(),
            settings,
            start_time,
            next_note: Note::new(Beats::ZERO, Beats::ZERO, 0),
            ..Self::default()
        }
    }

    /// Adds a note, a chord or, if `tokens` is empty, a rest. Time advances by `length`, scaled by
    /// any tuplets and broken rhythm.
    pub(super) fn add_event(&mut self, tokens: &[NoteToken], length: Beats) -> Result<()> {
        let (numerator, denominator) = self.take_length_ratio();
        let first_note_index = self.part.notes.len();
        for token in tokens.iter().filter(|token| token.length > Beats::ZERO) {
            let (pitch, name) = self.resolve_pitch(token)?;
            let duration = token.length.scale_by(numerator, denominator);
            if duration > Beats::ZERO {
                self.part.notes.push(Note {
                    onset: self.time,
                    duration,
                    pitch,
                    spelling: Some(name),
                    voice: self.overlay.layer_index,
                    open_tie: token.is_tied,
                    ..self.next_note
                });
            }
        }
        if self.part.notes.len() > MAX_NOTE_COUNT {
            return Err(LengthLimitError.into());
        }
        self.part.instrument.is_drum_kit |= self.settings.is_percussion;
        self.next_note =
            Note { fermata: false, starts_phrase: false, ends_phrase: false, ..self.next_note };
        self.last_event_notes = first_note_index..self.part.notes.len();
        self.last_event_length = length.scale_by(numerator, denominator);
        self.time = (self.time + self.last_event_length).remove_rounding_error();
        Ok(())
    }

    /// Returns the numerator and denominator that scale the next event, and counts that event
    /// against the open tuplets and the broken rhythm.
    fn take_length_ratio(&mut self) -> (i64, i64) {
        let (mut numerator, mut denominator) = self.broken_rhythm_ratio.take().unwrap_or((1, 1));
        for tuplet in &mut self.tuplets {
            numerator = numerator.saturating_mul(tuplet.normal_notes);
            denominator = denominator.saturating_mul(tuplet.actual_notes);
            tuplet.remaining_note_count -= 1;
        }
        self.tuplets.retain(|tuplet| tuplet.remaining_note_count > 0);
        (numerator, denominator)
    }

    /// Returns the sounding pitch and name of `token`, and records its accidental. A note without
    /// an accidental takes that of a note tied to it, of an earlier note in the bar, or of the key
    /// signature, in that order.
    fn resolve_pitch(&mut self, token: &NoteToken) -> Result<(Pitch, NoteName)> {
        let letter_index = compute_letter_index(token.letter);
        let octave = token.octave;
        let sharp_count = token
            .accidental
            .or_else(|| self.find_tied_accidental(token))
            .or_else(|| self.find_bar_accidental(letter_index, octave))
            .unwrap_or(self.settings.key_signature[letter_index]);
        if token.accidental.is_some() {
            self.accidentals
                .retain(|other| other.letter_index != letter_index || other.octave != octave);
            self.accidentals.push(BarAccidental { letter_index, octave, sharp_count });
        }
        let (midi_number, name) = self.compute_sounding_pitch(token, sharp_count);
        Ok((validate_pitch(midi_number)?, name))
    }

    /// Returns the MIDI note number and the name that `token` sounds with `sharp_count` sharps.
    fn compute_sounding_pitch(&self, token: &NoteToken, sharp_count: i8) -> (i32, NoteName) {
        let name = NoteName::new(token.letter, sharp_count).unwrap_or_default();
        let midi_number =
            name.to_midi_number(token.octave) + self.settings.transposition_semitones();
        (midi_number, self.settings.transpose_name(name))
    }

    /// Returns the sharp count with which `token` continues a tie from the last event, if any.
    fn find_tied_accidental(&self, token: &NoteToken) -> Option<i8> {
        let last_notes = &self.part.notes[self.last_event_notes.clone()];
        let iter_tied_notes =
            || last_notes.iter().take(MAX_TIE_SEARCH_NOTES).filter(|note| note.open_tie);
        if iter_tied_notes().count() == 0 {
            return None;
        }
        (-2..=2).find(|&sharp_count| {
            let (midi_number, name) = self.compute_sounding_pitch(token, sharp_count);
            iter_tied_notes().any(|note| {
                i32::from(note.pitch) == midi_number && note.spelling.unwrap_or_default() == name
            })
        })
    }

    /// Returns the sharp count of the bar's latest accidental that applies to a note, if any.
    fn find_bar_accidental(&self, letter_index: usize, octave: i32) -> Option<i8> {
        let is_in_scope = |accidental: &&BarAccidental| match self.settings.accidental_scope {
            AccidentalScope::AllOctaves => accidental.letter_index == letter_index,
            AccidentalScope::SameOctave => {
                accidental.letter_index == letter_index && accidental.octave == octave
            }
            AccidentalScope::SingleNote => false,
        };
        self.accidentals.iter().rfind(is_in_scope).map(|accidental| accidental.sharp_count)
    }

    pub(super) fn clear_accidentals(&mut self) {
        self.accidentals.clear();
    }

    /// Iterates over the notes of the last event. There are none if it was a rest.
    pub(super) fn iter_last_notes_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.part.notes[self.last_event_notes.clone()].iter_mut().take(MAX_MODIFIED_CHORD_NOTES)
    }

    /// Starts a tuplet of `actual_notes` in the time of `normal_notes`, which applies to the next
    /// `note_count` events. Omitted parameters take the standard's defaults.
    pub(super) fn open_tuplet(
        &mut self,
        actual_notes: i64,
        normal_notes: Option<i64>,
        note_count: Option<i64>,
    ) -> Result<()> {
        if self.tuplets.len() == MAX_TUPLET_DEPTH {
            return Err(ReadError::new_over_limit(format!(
                "tuplet ({actual_notes} is nested too deeply: expected at most {MAX_TUPLET_DEPTH} \
                 levels"
            )));
        }
        let is_compound_meter = self
            .settings
            .meter
            .is_some_and(|meter| meter.numerator() > 3 && meter.numerator().is_multiple_of(3));
        let default_normal_notes = match actual_notes {
            2 | 4 | 8 => 3,
            3 | 6 => 2,
            _ if is_compound_meter => 3,
            _ => 2,
        };
        let tuplet = OpenTuplet {
            onset: self.time,
            actual_notes: actual_notes.max(1),
            normal_notes: normal_notes.unwrap_or(default_normal_notes).max(1),
            remaining_note_count: note_count.unwrap_or(actual_notes),
        };
        // The new tuplet ends any that has too few notes left to contain it, and replaces a
        // duplicate of itself.
        self.tuplets.retain(|outer| {
            outer.remaining_note_count >= tuplet.remaining_note_count && *outer != tuplet
        });
        self.tuplets.push(tuplet);
        Ok(())
    }

    /// Applies `>` or `<`. If `is_first_longer`, the last event gains `dot_count` dots and the next
    /// is shortened to compensate. Otherwise the roles are reversed.
    pub(super) fn apply_broken_rhythm(&mut self, dot_count: usize, is_first_longer: bool) {
        let denominator = 1 << dot_count.min(4);
        let long_numerator = 2 * denominator - 1;
        let first_numerator = if is_first_longer { long_numerator } else { 1 };
        let second_numerator = if is_first_longer { 1 } else { long_numerator };
        let min_duration = Beats::new(1, 512);
        for note in self.iter_last_notes_mut() {
            note.duration = note.duration.scale_by(first_numerator, denominator).max(min_duration);
        }
        let scaled_length = self.last_event_length.scale_by(first_numerator, denominator);
        self.time = self.time - self.last_event_length + scaled_length;
        self.last_event_length = scaled_length;
        self.broken_rhythm_ratio = Some((second_numerator, denominator));
    }

    /// Applies `(&`, which sets the time to which later layers rewind.
    pub(super) fn begin_multi_bar_overlay(&mut self) {
        self.overlay.start_time = Some(self.time);
    }

    /// Applies `&`, which rewinds to the start of the overlay or of the current bar.
    pub(super) fn begin_overlay_layer(&mut self) {
        self.overlay.end_time = self.overlay.end_time.max(self.time);
        self.overlay.layer_index = self.overlay.layer_index.saturating_add(1);
        self.time = self.overlay.start_time.unwrap_or(self.chart.length());
        self.last_event_notes = 0..0;
        self.last_event_length = Beats::ZERO;
    }

    /// Ends any overlay, and advances to the end of its longest layer.
    pub(super) fn end_overlay(&mut self) {
        self.time = self.time.max(self.overlay.end_time);
        self.overlay = OverlayState::default();
    }

    /// Returns whether the current bar contains any events.
    pub(super) fn is_inside_bar(&self) -> bool {
        self.time > self.chart.length()
    }

    /// Adds a coda sign, which means "to coda" after an event of the bar and "coda" before any.
    pub(super) fn add_coda_sign(&mut self) {
        if self.is_inside_bar() {
            self.signs.to_coda = true;
        } else {
            self.signs.coda = true;
        }
    }

    /// Appends the current bar to the chart, unless it is empty.
    pub(super) fn close_bar(&mut self) -> Result<()> {
        if self.overlay.start_time.is_none() {
            self.end_overlay();
        }
        self.clear_accidentals();
        let length = self.time - self.chart.length();
        if length <= Beats::ZERO {
            return Ok(());
        }
        let settings = &self.settings;
        let bar = Bar {
            length,
            key: settings.key.map(|key| Key { tonic: settings.transpose_name(key.tonic), ..key }),
            signs: std::mem::take(&mut self.signs),
            ..Bar::from_meter(settings.meter.unwrap_or_default())
        };
        try_push_bar(&mut self.chart, bar)
    }

    /// Applies a bar line `token` such as `|`, `:|`, `::` or `|]`.
    pub(super) fn apply_bar_line(&mut self, token: &str) -> Result<()> {
        self.close_bar()?;
        let mut closing_colons = token.len() - token.trim_start_matches(':').len();
        let mut opening_colons = token.len() - token.trim_end_matches(':').len();
        if closing_colons == token.len() {
            closing_colons /= 2;
            opening_colons /= 2;
        }
        let bars = &mut self.chart.bars;
        if closing_colons > 0 {
            // A single bar after the double bar line is the pickup of a repeat that began earlier.
            if let Some(start) = self.implicit_repeat_start
                && start + 1 < bars.len()
            {
                bars[start].signs.repeat_start = true;
            }
            if let Some(last_bar) = bars.last_mut() {
                last_bar.signs.repeat_end = Some(closing_colons.min(254) as u8 + 1);
            }
        }
        if closing_colons + opening_colons > 0 {
            self.is_after_repeat_end = opening_colons == 0;
            self.implicit_repeat_start = None;
        } else if self.is_after_repeat_end && matches!(token, "||" | "|]" | "[|") {
            self.implicit_repeat_start = Some(bars.len());
        }
        self.signs.repeat_start |= opening_colons > 0;
        Ok(())
    }

    pub(super) fn start_ending(&mut self, passes: EndingPasses) -> Result<()> {
        self.close_bar()?;
        self.signs.ending = passes;
        Ok(())
    }

    pub(super) fn start_section(&mut self, label: char) -> Result<()> {
        self.close_bar()?;
        // A voice that starts with its own `P:` field covers the tune from the beginning.
        if self.chart.bars.is_empty() {
            self.start_time = Beats::ZERO;
        }
        self.sections.push(Section { label, first_bar_index: self.chart.bars.len() });
        Ok(())
    }

    /// Closes the last bar, and makes the onsets of notes and chords relative to the tune's start.
    pub(super) fn finish_parsing(&mut self) -> Result<()> {
        self.end_overlay();
        for note in &mut self.part.notes {
            note.onset += self.start_time;
        }
        for quoted in &mut self.quoted_texts {
            quoted.onset += self.start_time;
        }
        self.close_bar()
    }
}
