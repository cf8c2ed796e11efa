//! Parsing of the tempo and the feel from metronome marks and free text.

use std::ops::RangeInclusive;

use bob_music::{Beats, Feel};
use roxmltree::Node;

use super::bar_remarks::BarRemarks;
use super::note::parse_note_value;
use super::xml::ElementExt;
use crate::error::quote_excerpt;

/// The maximum number of words, other than [`FILLER_WORDS`], in a direction that names the feel.
const MAX_FEEL_WORDS: usize = 3;
/// The words that commonly surround the name of a feel.
const FILLER_WORDS: [&str; 9] =
    ["a", "with", "feel", "tempo", "medium", "up", "slow", "fast", "bpm"];
/// Derived words, each with the keyword of [`Feel`] that it stands for.
const DERIVED_WORDS: [(&str, &str); 11] = [
    ("swinging", "swing"),
    ("swingin", "swing"),
    ("jazzy", "jazz"),
    ("bluesy", "blues"),
    ("bebop", "bop"),
    ("hardbop", "bop"),
    ("funky", "funk"),
    ("bossanova", "bossa"),
    ("brazilian", "brazil"),
    ("cuban", "cuba"),
    ("afrocuban", "afro"),
];
/// The note symbols of a metronome mark that is typed as text, with their lengths in quarter notes.
const NOTE_SYMBOLS: [(&str, f64); 5] =
    [("♩", 1.0), ("♩.", 1.5), ("♪", 0.5), ("\u{ECA5}", 1.0), ("\u{ECA3}", 2.0)];
/// The numbers that are plausible as the rate of a metronome mark that is typed as text.
const TEXT_RATE_RANGE: RangeInclusive<f64> = 20.0..=600.0;

/// Returns the feel that the direction `text` names in whole words, or `None` if it names none.
pub(super) fn parse_feel_direction(text: &str) -> Option<Feel> {
    let text = text.to_lowercase();
    let words: Vec<_> = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| word.contains(char::is_alphabetic) && !FILLER_WORDS.contains(word))
        .map(|word| {
            DERIVED_WORDS.iter().find(|entry| entry.0 == word).map_or(word, |entry| entry.1)
        })
        .take(MAX_FEEL_WORDS + 1)
        .collect();
    let is_note_value = |word: &str| {
        ["8", "16", "eight", "six", "quaver"].iter().any(|prefix| word.starts_with(prefix))
    };
    match words[..] {
        _ if words.len() > MAX_FEEL_WORDS => None,
        ["no" | "not" | "non", "swing" | "swung", ..] => Some(Feel::Straight),
        ["straight", "ahead", ..] => Some(Feel::Swing),
        _ if words.iter().any(|word| word.starts_with("mute")) => None,
        ["even", next_word, ref other_words @ ..] if !is_note_value(next_word) => {
            Feel::find_in_words(&[next_word]).or(Feel::find_in_words(other_words))
        }
        _ => Feel::find_in_words(&words),
    }
}

/// Returns the swing feel if a `<sound>` element has a swing ratio. `<straight>` is no evidence of
/// the feel, because editors write it by default.
pub(super) fn parse_swing(sound: Node) -> Option<Feel> {
    let swing = sound.find_child("swing")?;
    let parse_share = |name| swing.parse_child::<u16>(name).ok().flatten();
    (parse_share("first")? > parse_share("second")?).then_some(Feel::Swing)
}

/// Returns the tempo of a `<metronome>` element in quarter notes per minute. Returns `None`, with a
/// remark, if the mark has no rate, as in a metric modulation.
pub(super) fn parse_metronome(element: Node, remarks: &mut BarRemarks) -> Option<f64> {
    let parse_beat_unit = |parent| parse_note_value(parent, "beat-unit", "beat-unit-dot");
    let rate_text = element.find_child("per-minute").map_or("", ElementExt::trimmed_text);
    let mut numbers = iter_numbers(rate_text);
    let (Some(beat_unit), Some(rate)) = (parse_beat_unit(element), numbers.next()) else {
        remarks.add("ignored a metronome mark that has no beat unit or no number per minute");
        return None;
    };
    if numbers.next().is_some() {
        remarks
            .add(format_args!("read the metronome range {} as {rate}", quote_excerpt(rate_text)));
    }
    let tied_units = element.find_children("beat-unit-tied").filter_map(parse_beat_unit);
    Some(tied_units.fold(beat_unit, |sum: Beats, unit| sum + unit).to_f64() * rate)
}

/// Returns the tempo of a metronome mark that is typed as `text`, such as "Swing ♩ = 132", in
/// quarter notes per minute.
pub(super) fn parse_tempo_text(text: &str) -> Option<f64> {
    let (unit_text, rate_text) = text.split_once('=')?;
    let (_, beat_length) =
        NOTE_SYMBOLS.iter().find(|(symbol, _)| unit_text.trim_end().ends_with(symbol))?;
    let rate = iter_numbers(rate_text).next().filter(|rate| TEXT_RATE_RANGE.contains(rate))?;
    Some(beat_length * rate)
}

/// Iterates over the positive numbers in `text`, which may have a decimal point or comma.
fn iter_numbers(text: &str) -> impl Iterator<Item = f64> {
    const SEPARATORS: [char; 2] = ['.', ','];
    text.split(|character: char| !character.is_ascii_digit() && !SEPARATORS.contains(&character))
        .filter_map(|token| token.trim_matches(SEPARATORS).replace(',', ".").parse().ok())
        .filter(|&number| number > 0.0)
}
