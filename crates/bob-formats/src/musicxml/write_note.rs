//! Writing of the `<note>` elements of one voice.

use bob_music::notation::Symbol;
use bob_music::{Bar, Beats, Note};

use super::constants::{FORTE_VELOCITY, NOTE_TYPES, SHORTEST_NOTES_PER_QUARTER};
use crate::macros::{append_line, append_text};

/// Writes the symbols of one voice in order, and tracks its slur across bars.
pub(super) struct NoteWriter {
    /// The number of the voice within its staff, from 1. It is also the number of the voice's slurs.
    voice_number: usize,
    /// The length of one unit of `<duration>`.
    division_length: Beats,
    is_in_slur: bool,
}

impl NoteWriter {
    pub(super) fn new(voice_number: usize, division_length: Beats) -> Self {
        Self { voice_number, division_length, is_in_slur: false }
    }

    /// Writes one `<note>` element for a rest, or one for each note of `symbol`.
    pub(super) fn write_symbol(&mut self, output: &mut String, symbol: &Symbol, bar: &Bar) {
        let duration =
            format!("<duration>{}</duration>", symbol.duration.count_steps(self.division_length));
        let voice = format!("<voice>{}</voice>", self.voice_number);
        let note_value = format_note_value(symbol);
        // These notations apply to the whole symbol, and are attached to its first note.
        let mut symbol_notations = format_tuplet_notations(symbol);

        if symbol.notes.is_empty() {
            let fills_bar = symbol.duration == bar.length && bar.length == bar.meter.length();
            if fills_bar && symbol.tuplet.is_none() {
                append_line!(output, r#"<note><rest measure="yes"/>{duration}{voice}</note>"#);
            } else {
                let notations = wrap_notations(&symbol_notations);
                append_line!(
                    output,
                    "<note><rest/>{duration}{voice}{note_value}{notations}</note>"
                );
            }
            return;
        }
        self.append_phrase_notations(&mut symbol_notations, symbol);
        if symbol.has_fermata() {
            symbol_notations += "<fermata/>";
        }
        for (index, note) in symbol.notes.iter().enumerate() {
            let dynamics = format_dynamics_attribute(note.velocity);
            let chord = if index > 0 { "<chord/>" } else { "" };
            let pitch = format_pitch(note);
            let ties = format_ties("tie", symbol, note);
            let mut notations = format_ties("tied", symbol, note);
            if index == 0 {
                notations += &symbol_notations;
            }
            let notations = wrap_notations(&notations);
            append_line!(
                output,
                "<note{dynamics}>{chord}{pitch}{duration}{ties}{voice}{note_value}{notations}</note>"
            );
        }
    }

    /// Appends the slur endpoints of `symbol` to `notations`. A phrase end with no open slur is
    /// written as a breath mark.
    fn append_phrase_notations(&mut self, notations: &mut String, symbol: &Symbol) {
        let starts_phrase = symbol.starts_phrase();
        let ends_phrase = symbol.ends_phrase();
        if self.is_in_slur && (starts_phrase || ends_phrase) {
            append_text!(notations, r#"<slur type="stop" number="{}"/>"#, self.voice_number);
        } else if ends_phrase {
            notations.push_str("<articulations><breath-mark/></articulations>");
        }
        if ends_phrase {
            self.is_in_slur = false;
        } else if starts_phrase {
            self.is_in_slur = true;
            append_text!(notations, r#"<slur type="start" number="{}"/>"#, self.voice_number);
        }
    }
}

/// Formats the `<type>`, `<dot>` and `<time-modification>` elements of `symbol`.
fn format_note_value(symbol: &Symbol) -> String {
    let shortest_note = Beats::new(1, SHORTEST_NOTES_PER_QUARTER);
    let note_type = NOTE_TYPES[symbol.note_value.count_steps(shortest_note).ilog2() as usize];
    let mut elements =
        format!("<type>{note_type}</type>{}", "<dot/>".repeat(symbol.dot_count.into()));
    if let Some(tuplet) = symbol.tuplet {
        append_text!(
            elements,
            "<time-modification><actual-notes>{}</actual-notes><normal-notes>{}</normal-notes></time-modification>",
            tuplet.actual_notes,
            tuplet.normal_notes
        );
    }
    elements
}

/// Formats the `<tuplet>` elements for a `symbol` that starts or ends a tuplet.
fn format_tuplet_notations(symbol: &Symbol) -> String {
    let mut notations = String::new();
    if let Some(tuplet) = symbol.tuplet {
        if tuplet.index == 0 {
            notations += r#"<tuplet type="start"/>"#;
        }
        if tuplet.index + 1 == tuplet.symbol_count {
            notations += r#"<tuplet type="stop"/>"#;
        }
    }
    notations
}

/// Formats a `tag` element for each tie that ends or starts on `note` in `symbol`.
fn format_ties(tag: &str, symbol: &Symbol, note: &Note) -> String {
    let mut elements = String::new();
    if !symbol.starts_notes() {
        append_text!(elements, r#"<{tag} type="stop"/>"#);
    }
    if !symbol.ends_notes() || note.open_tie {
        append_text!(elements, r#"<{tag} type="start"/>"#);
    }
    elements
}

fn format_pitch(note: &Note) -> String {
    let name = note.spelling.unwrap_or_default();
    format!(
        "<pitch><step>{}</step><alter>{}</alter><octave>{}</octave></pitch>",
        name.letter(),
        name.sharp_count(),
        name.compute_octave(note.pitch)
    )
}

/// Formats `velocity` as a `dynamics` attribute, or as an empty string if it is the default.
fn format_dynamics_attribute(velocity: u8) -> String {
    if velocity == Note::MEZZO_FORTE {
        return String::new();
    }
    format!(r#" dynamics="{:.1}""#, f64::from(velocity) * 100.0 / FORTE_VELOCITY)
}

/// Wraps `children` in a `<notations>` element, or returns an empty string if there are none.
fn wrap_notations(children: &str) -> String {
    if children.is_empty() { String::new() } else { format!("<notations>{children}</notations>") }
}
