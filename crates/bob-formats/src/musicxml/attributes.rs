//! Parsing of the divisions, transposition, key and meter in an `<attributes>` element.

use bob_music::{Beats, Key, Meter, Mode};
use roxmltree::Node;

use super::xml::{ElementExt, create_value_error};
use crate::error::Result;

/// The interval from written to sounding pitch.
#[derive(Clone, Copy, Default)]
pub(super) struct TranspositionInterval {
    pub(super) semitones: i32,
    /// The same interval as steps on the line of fifths, which determines the spelling.
    pub(super) fifths: i32,
}

/// Parses a `<divisions>` element, which must be a positive number.
pub(super) fn parse_divisions(element: Node) -> Result<f64> {
    let divisions: f64 = element.parse_text()?;
    if divisions.is_normal() && divisions > 0.0 {
        Ok(divisions)
    } else {
        Err(create_value_error(element, "a number greater than 0"))
    }
}

/// Parses a `<transpose>` element. If its `<diatonic>` is missing or inconsistent with its
/// `<chromatic>`, the interval is spelled as -5 to 6 fifths.
pub(super) fn parse_transposition(element: Node) -> Result<TranspositionInterval> {
    let chromatic = element.parse_child::<f64>("chromatic")?.unwrap_or(0.0);
    let semitones = chromatic.clamp(-127.0, 127.0).round() as i32;
    let fifths = element
        .parse_child::<i8>("diatonic")?
        .map(|steps| 7 * semitones - 12 * i32::from(steps))
        .filter(|fifths| fifths.abs() <= 7)
        .unwrap_or((7 * semitones + 5).rem_euclid(12) - 5);
    let octaves = i32::from(element.parse_child::<i8>("octave-change")?.unwrap_or(0));
    Ok(TranspositionInterval { semitones: semitones + 12 * octaves, fifths })
}

/// Parses a `<key>` element. Returns `None` if it has no valid `<fifths>`.
pub(super) fn parse_key(element: Node) -> Option<Key> {
    let signature: i8 = element.find_child("fifths")?.parse_text().ok()?;
    let mode = element.find_child("mode").and_then(|mode| Mode::from_name(mode.trimmed_text()));
    Some(Key::from_signature(signature.into(), mode.unwrap_or_default()))
}

/// Parses a `<time>` element. A composite signature becomes one meter of the same total length.
/// Returns `Ok(None)` if there is no such meter.
pub(super) fn parse_meter(element: Node) -> Result<Option<Meter>> {
    let mut meters: Vec<Meter> = Vec::new();
    for (numerator, denominator) in
        element.find_children("beats").zip(element.find_children("beat-type"))
    {
        meters
            .push(format!("{}/{}", numerator.trimmed_text(), denominator.trimmed_text()).parse()?);
    }
    if let [meter] = meters[..] {
        return Ok(Some(meter));
    }
    Ok(Meter::from_bar_length(meters.iter().fold(Beats::ZERO, |sum, meter| sum + meter.length())))
}
