//! Single bars in staff notation, with each note's function marked.

use bob_engrave::{System, Transposition};
use bob_jam::TrainingSolo;
use bob_music::notation::needs_bass_clef;
use bob_music::{NoteFunction, classify_note_functions};

use super::markup::{FUNCTION_LABELS, concat_map, escape_html};

/// The width in the engraver's units. A dense bar is wider, and is scaled down to fit.
const SYSTEM_WIDTH: f64 = 470.0;
/// The letter under a note of each function, so that colour is not the only indicator.
const FUNCTION_LETTERS: [&str; 4] = ["", "c", "a", "o"];

pub(super) fn render_bar_notation(
    solo: &TrainingSolo,
    bar_index: usize,
    caption: &str,
    transposition: Transposition,
) -> String {
    let TrainingSolo { chart, written_notes, .. } = solo;
    let mut system = System::new(chart, written_notes, bar_index..bar_index + 1, SYSTEM_WIDTH);
    let uses_bass_clef = transposition == Transposition::Concert && needs_bass_clef(written_notes);
    system.transposition = if uses_bass_clef { Transposition::Bass } else { transposition };
    let engraved = system.engrave_svg();

    let bar = &chart.bars[bar_index];
    let semitones = transposition.semitones();
    let mut letters = String::new();
    let mut note_descriptions = Vec::new();
    for (note, function) in written_notes.iter().zip(classify_note_functions(written_notes, chart))
    {
        if !(bar.start..bar.end()).contains(&note.onset) {
            continue;
        }
        if function != NoteFunction::ChordTone {
            let onset = note.onset.to_f64();
            let position = engraved.cursor_positions.iter().find(|(time, _)| *time >= onset - 1e-6);
            let left_percent = 100.0 * position.map_or(0.0, |(_, x)| x / engraved.width);
            let letter = FUNCTION_LETTERS[function as usize];
            letters += &format!("<span style=\"left:{left_percent:.1}%\">{letter}</span>");
        }
        let key = chart.find_key_at(note.onset);
        let written_pitch = note.transpose_in_key(key, semitones).pitch;
        let note_name = key.transpose_by(semitones).spell_pitch(written_pitch);
        let (function_name, _) = FUNCTION_LABELS[function as usize];
        note_descriptions.push(format!("{note_name:#} {}", function_name.to_lowercase()));
    }
    format!(
        "<figure><div class=\"staff\" role=\"img\" aria-label=\"{}\">{}{letters}</div><figcaption>{}</figcaption></figure>",
        note_descriptions.join(", "),
        engraved.svg,
        escape_html(caption)
    )
}

pub(super) fn render_notation_legend() -> String {
    let items = concat_map(NoteFunction::ALL, |function| {
        let (name, _) = FUNCTION_LABELS[function as usize];
        let letter = FUNCTION_LETTERS[function as usize];
        format!("<li><b class=\"head {}\"></b> <em>{letter}</em> {name}</li>", function.name())
    });
    format!("<ul class=\"key\">{items}</ul>\n")
}
