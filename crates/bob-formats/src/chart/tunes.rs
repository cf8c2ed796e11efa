//! The structure of a chart file that depends on several lines: where each tune starts, and which
//! letters are section names instead of chords.

use bob_music::Chord;

use super::header::Field;
use super::line::{
    Line, NumberedLine, collect_symbols, is_label_text, is_rehearsal_letter, trim_cell,
};
use super::symbol::is_chord;
use crate::error::Location;
use crate::remark::RemarkCollector;

/// Splits `lines` into tunes, of which there is at least one. A title after some bars starts a
/// tune, together with the headers directly above it.
pub(super) fn split_tunes<'a, 'b>(lines: &'a [NumberedLine<'b>]) -> Vec<&'a [NumberedLine<'b>]> {
    let last_music_index = lines.iter().rposition(|(_, line)| line.is_music()).unwrap_or(0);
    let mut tunes = Vec::new();
    let mut start_index = 0;
    let (mut has_music, mut has_title, mut has_bare_title) = (false, false, false);
    for (index, &(_, line)) in lines.iter().enumerate() {
        let starts_tune = has_music
            && match line {
                Line::Header(Field::Title, _) => has_title || index < last_music_index,
                // A bare title differs from a section name by the key or composer below it.
                Line::Text(_) if has_bare_title && index < last_music_index => {
                    lines[index - 1].1 == Line::Blank
                        && matches!(
                            lines[index + 1].1,
                            Line::Header(Field::Key | Field::Composer, _)
                        )
                }
                _ => false,
            };
        if starts_tune {
            let headers = lines[..index].iter().rev();
            let header_count = headers.take_while(|(_, l)| matches!(l, Line::Header(..))).count();
            tunes.push(&lines[start_index..index - header_count]);
            start_index = index - header_count;
            (has_music, has_title, has_bare_title) = (false, false, false);
        }
        has_bare_title |= !has_music && !has_title && matches!(line, Line::Text(_));
        has_title |= matches!(line, Line::Header(Field::Title, title) if !title.is_empty());
        has_music |= line.is_music();
    }
    tunes.push(&lines[start_index..]);
    tunes
}

/// Returns the `lines` of one tune with each unmarked section name as a [`Line::Section`], and with
/// a title that resembles chords as a [`Line::Text`].
pub(super) fn resolve_labels<'a>(
    lines: &[NumberedLine<'a>],
    remarks: &mut RemarkCollector,
) -> Vec<NumberedLine<'a>> {
    let has_bar_lines = lines.iter().any(|(_, line)| matches!(line, Line::Bars(_)));
    let has_letter_prefixes = has_letter_prefixes(lines);
    let has_certain_prefix = iter_prefixes(lines).any(is_label_text);
    let mut resolved_lines = Vec::with_capacity(lines.len());
    let mut is_first_line = true;
    let mut next_letter = b'A';
    for (index, &(line_number, line)) in lines.iter().enumerate() {
        let find_next_line =
            || lines[index + 1..].iter().map(|(_, line)| *line).find(|line| *line != Line::Blank);
        let resolved_line = match line {
            // Release 0.2.1 had no lines of chords, and read one such as `ii V I` as the title.
            Line::Chords(text)
                if remarks.is_tolerant()
                    && has_bar_lines
                    && !resolved_lines.iter().any(|(_, line): &NumberedLine| {
                        line.is_music() || matches!(line, Line::Text(_))
                    }) =>
            {
                remarks.add(Location::Line(line_number), "read a line of chords as text");
                Line::Text(text)
            }
            Line::Chords(text)
                if is_rehearsal_letter(text)
                    && match find_next_line() {
                        Some(Line::Bars(_)) => true,
                        // Above other chords, the letters must run in order from A.
                        Some(Line::Chords(chords)) => {
                            text.as_bytes()[0] <= next_letter && collect_symbols(chords).len() > 1
                        }
                        _ => false,
                    } =>
            {
                if !has_bar_lines {
                    let message = "read a letter on a line of its own as a section name";
                    remarks.add(Location::Line(line_number), message);
                }
                next_letter = next_letter.max(text.as_bytes()[0] + 1);
                Line::Section(text)
            }
            Line::Chords(text)
                if is_first_line
                    && has_bar_lines
                    && !collect_symbols(text).iter().all(|symbol| is_chord(symbol)) =>
            {
                Line::Text(text)
            }
            Line::Bars(text)
                if let Some((prefix, bars)) = split_prefix(text)
                    && (is_label_text(prefix)
                        || (has_letter_prefixes && is_rehearsal_letter(prefix))) =>
            {
                if !has_certain_prefix {
                    let message = "read the letter before the first bar line as a section name";
                    remarks.add(Location::Line(line_number), message);
                }
                resolved_lines.push((line_number, Line::Section(prefix)));
                Line::Bars(bars)
            }
            // Release 0.2.1 read any words before `:|` as a section name, unless all were chords.
            Line::Bars(text)
                if remarks.is_tolerant()
                    && let Some((prefix, bars)) = split_prefix(text)
                    && let Some(label) = prefix.strip_suffix(':')
                    && collect_symbols(label).iter().any(|symbol| {
                        symbol.parse::<Chord>().is_err() && !Chord::is_no_chord_symbol(symbol)
                    }) =>
            {
                remarks.add(
                    Location::Line(line_number),
                    "read the words before \":|\" as a section name",
                );
                resolved_lines.push((line_number, Line::Section(label)));
                Line::Bars(bars)
            }
            line => line,
        };
        is_first_line &= line == Line::Blank;
        resolved_lines.push((line_number, resolved_line));
    }
    resolved_lines
}

/// Splits `text` before its first bar line. Returns `None` if it starts with a bar line.
fn split_prefix(text: &str) -> Option<(&str, &str)> {
    let (prefix, bars) = text.split_at(text.find('|')?);
    (!trim_cell(prefix).is_empty()).then_some((prefix.trim(), bars))
}

fn iter_prefixes<'a>(lines: &[NumberedLine<'a>]) -> impl Iterator<Item = &'a str> {
    lines.iter().filter_map(|(_, line)| match line {
        Line::Bars(text) => split_prefix(text).map(|(prefix, _)| prefix),
        _ => None,
    })
}

/// Returns whether the letters before the first bar lines are section names. They must run in order
/// from A, and either change or occur in a chart whose other lines start with a bar line.
fn has_letter_prefixes(lines: &[NumberedLine]) -> bool {
    let mut next_letter = b'A';
    let mut has_other_evidence = false;
    for (_, line) in lines {
        let Line::Bars(text) = line else { continue };
        match split_prefix(text) {
            Some((prefix, bars)) if is_rehearsal_letter(prefix) => {
                let letter = prefix.as_bytes()[0];
                let is_closed = bars[1..]
                    .rsplit_once('|')
                    .is_some_and(|(_, last_cell)| collect_symbols(last_cell).is_empty());
                if letter > next_letter || !is_closed {
                    return false;
                }
                next_letter = next_letter.max(letter + 1);
                has_other_evidence |= is_label_text(prefix) || bars.starts_with("|:");
            }
            Some((prefix, _)) if !is_label_text(prefix) => return false,
            _ => has_other_evidence = true,
        }
    }
    has_other_evidence || next_letter > b'B'
}
