//! Parsing of the parts of a `<note>` element that do not depend on the position in the measure.

use bob_music::{Beats, Note, NoteName, Pitch};
use roxmltree::Node;

use super::attributes::TranspositionInterval;
use super::constants::{FORTE_VELOCITY, NOTE_TYPES, SHORTEST_NOTES_PER_QUARTER};
use super::xml::{ElementExt, create_missing_child_error};
use crate::error::{ReadError, Result};
use crate::midi_values::validate_pitch;

const MAX_DOT_COUNT: usize = 4;

/// The notes of a document that only show a rhythm, so that their pitches are meaningless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PlaceholderNotes {
    Slashes,
    /// iReal Pro's diamonds as well, in a chart that was edited in another program.
    SlashesAndDiamonds,
    /// Every note, in a chart that iReal Pro exported.
    All,
}

impl PlaceholderNotes {
    /// Selects the placeholders from the `<identification>` under the score's `root`.
    pub(super) fn detect(root: Node) -> Self {
        let identification = root.find_child("identification");
        let find_texts = |name| {
            let elements = identification
                .into_iter()
                .flat_map(|node| node.descendants())
                .filter(move |node| node.has_tag_name(name));
            elements.map(ElementExt::trimmed_text)
        };
        let mentions_ireal = |text: &str| text.contains("iReal");
        if find_texts("software").next().is_some() && find_texts("software").all(mentions_ireal) {
            Self::All
        } else if find_texts("software").chain(find_texts("rights")).any(mentions_ireal) {
            Self::SlashesAndDiamonds
        } else {
            Self::Slashes
        }
    }

    /// Returns whether a note whose `<notehead>` is `notehead` is a placeholder.
    pub(super) fn contains_notehead(self, notehead: &str) -> bool {
        match self {
            Self::Slashes => notehead == "slash",
            Self::SlashesAndDiamonds => matches!(notehead, "slash" | "diamond"),
            Self::All => true,
        }
    }
}

/// Parses a `<pitch>` element, and returns its sounding pitch and name under `transposition`. A
/// microtone is rounded to the nearest semitone.
pub(super) fn parse_pitch(
    element: Node,
    transposition: TranspositionInterval,
) -> Result<(Pitch, NoteName)> {
    let alteration = element.parse_child::<f64>("alter")?.unwrap_or(0.0);
    let sharp_count = alteration.clamp(-12.0, 12.0).round() as i32;
    let step: char =
        element.parse_child("step")?.ok_or_else(|| create_missing_child_error(element, "step"))?;
    let octave: i8 = element
        .parse_child("octave")?
        .ok_or_else(|| create_missing_child_error(element, "octave"))?;
    let natural = NoteName::new(step, 0).ok_or_else(|| {
        ReadError::new_malformed(format!(
            "invalid value \"{step}\" in <step>: expected a letter from A to G"
        ))
    })?;
    let midi_number = natural.to_midi_number(octave.into()) + sharp_count + transposition.semitones;
    let name = NoteName::from_fifths(natural.fifths() + 7 * sharp_count + transposition.fifths);
    Ok((validate_pitch(midi_number)?, name))
}

/// Applies the ties, fermatas, slurs and breath marks in a `<notations>` element to `note`.
pub(super) fn apply_notations(element: Node, note: &mut Note) {
    for child in element.iter_elements() {
        match (child.local_name(), child.attribute("type")) {
            ("tied", Some("start" | "continue")) => note.open_tie = true,
            ("fermata", _) => note.fermata = true,
            ("slur", Some("start")) => note.starts_phrase = true,
            ("slur", Some("stop")) => note.ends_phrase = true,
            ("articulations", _) => {
                note.ends_phrase |= child
                    .iter_elements()
                    .any(|mark| matches!(mark.local_name(), "breath-mark" | "caesura"));
            }
            _ => {}
        }
    }
}

/// Converts the `text` of a `dynamics` attribute to a MIDI velocity. Returns `None` if it is not a
/// number.
pub(super) fn parse_dynamics_percentage(text: &str) -> Option<u8> {
    let percentage: f64 = text.parse().ok()?;
    Some(((percentage * FORTE_VELOCITY / 100.0).round() as u8).clamp(1, 127))
}

/// Returns the length that the `type_tag` and `dot_tag` children of `element` specify, or `None` if
/// the type is missing or unknown.
pub(super) fn parse_note_value(element: Node, type_tag: &str, dot_tag: &str) -> Option<Beats> {
    let type_name = element.find_child(type_tag)?.trimmed_text();
    let type_index = NOTE_TYPES.iter().position(|&name| name == type_name)?;
    let dot_count = element.find_children(dot_tag).count().min(MAX_DOT_COUNT) as u8;
    Some(Beats::new(1 << type_index, SHORTEST_NOTES_PER_QUARTER).with_dots(dot_count))
}

/// Returns the duration that the type, dots and `time_modification` of a `<note>` imply, or `None`
/// if any of them is invalid.
pub(super) fn compute_notated_duration(
    element: Node,
    time_modification: Option<Node>,
) -> Option<Beats> {
    let parse_note_count = |tag| {
        let Some(time_modification) = time_modification else { return Some(1) };
        let count: u16 = time_modification.find_child(tag)?.parse_text().ok()?;
        if count > 0 { Some(i64::from(count)) } else { None }
    };
    let note_value = parse_note_value(element, "type", "dot")?;
    Some(note_value.scale_by(parse_note_count("normal-notes")?, parse_note_count("actual-notes")?))
}
