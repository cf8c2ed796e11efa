//! Splitting of an ABC file into tunes, and of a tune into fields and music lines.

use std::borrow::Cow;

use super::fields::{parse_field_line, strip_comment};
use super::free_text::{ends_section, is_prose, split_trailing_prose};
use super::lexer::is_note_letter;
use super::settings::VoiceSettings;
use super::tune::TuneBuilder;
use crate::decoding::iter_numbered_lines;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::Piece;
use crate::remark::LineRemarks;

/// Reads every tune in `text`.
pub(crate) fn read_tunes(text: &str) -> Vec<Piece> {
    let lines: Vec<(usize, &str)> =
        iter_numbered_lines(text).map(|(line_number, line)| (line_number, line.trim())).collect();
    let mut tune_starts: Vec<usize> =
        (0..lines.len()).filter(|&index| lines[index].1.starts_with("X:")).collect();
    if tune_starts.is_empty() {
        tune_starts = find_unnumbered_tunes(&lines);
    }
    let mut header_remarks = LineRemarks::default();
    let default_settings = parse_file_header(&lines[..tune_starts[0]], &mut header_remarks);

    let mut pieces = Vec::with_capacity(tune_starts.len());
    for (tune_index, &start) in tune_starts.iter().enumerate() {
        let end = tune_starts.get(tune_index + 1).copied().unwrap_or(lines.len());
        let mut tune = TuneBuilder::new(tune_index + 1, default_settings);
        tune.remarks.collector = header_remarks.collector.clone();
        let parse_result = parse_tune_lines(&lines[start..end], &mut tune);
        pieces.push(Piece {
            number: tune.reference_number(),
            title: tune.title().to_owned(),
            music: parse_result.and_then(|()| tune.take_music()),
            remarks: tune.remarks.collector.into_remarks(),
        });
    }
    pieces
}

/// Returns the index of the first line of each tune in a file that has no `X:` fields. A title
/// starts a new tune if it follows a blank line and the previous tune has a key.
fn find_unnumbered_tunes(lines: &[(usize, &str)]) -> Vec<usize> {
    let mut tune_starts = vec![0];
    let mut has_key = false;
    for (index, (_, line)) in lines.iter().enumerate() {
        if has_key && line.starts_with("T:") && lines[index - 1].1.is_empty() {
            tune_starts.push(index);
            has_key = false;
        }
        has_key |= line.starts_with("K:");
    }
    // A last title with no key is a subtitle or free text.
    tune_starts.truncate((tune_starts.len() - usize::from(!has_key)).max(1));
    tune_starts
}

/// Returns the defaults that the `lines` before the first tune set for every tune.
fn parse_file_header(lines: &[(usize, &str)], remarks: &mut LineRemarks) -> VoiceSettings {
    let mut settings = VoiceSettings::default();
    for &(line_number, line) in lines {
        remarks.line_number = line_number;
        let Some(field) = parse_field_line(line) else { continue };
        // The file header may contain free text that resembles a field, so it has no errors.
        let mut updated_settings = settings;
        if field.name != 'K' && updated_settings.apply_field(field, remarks).is_ok() {
            settings = updated_settings;
        } else {
            remarks.add(format_args!("ignored {} before the first X: field", quote_excerpt(line)));
        }
    }
    settings
}

/// Passes the fields and the music in the numbered `lines` of one tune to `tune`.
fn parse_tune_lines(lines: &[(usize, &str)], tune: &mut TuneBuilder) -> Result<()> {
    let mut is_in_typeset_block = false;
    let mut is_in_free_text = false;
    let mut is_in_history = false;
    let mut is_after_section = false;
    let mut remaining_lines = lines.iter().peekable();
    while let Some(&(line_number, line)) = remaining_lines.next() {
        tune.remarks.line_number = line_number;
        let add_location =
            |error: ReadError| error.with_default_location(Location::Line(line_number));
        is_in_typeset_block =
            line.starts_with("%%begin") || (is_in_typeset_block && !line.starts_with("%%end"));
        if is_in_typeset_block {
            continue;
        }
        // A blank line ends a tune's body. Later lines are free text, unless they contain a bar
        // line or are fields that affect the notes.
        if line.is_empty() {
            is_in_free_text = tune.is_in_body();
            continue;
        }
        match parse_field_line(line) {
            Some(_) if is_in_free_text && !line.starts_with(['K', 'M', 'L', 'V', 'P']) => {}
            Some(field) => {
                is_in_history = field.name == 'H';
                tune.apply_field(field).map_err(add_location)?;
            }
            None if line.starts_with(['%', '#']) => {}
            None if !tune.is_in_body() && !is_first_music_line(line) => {
                // ABC 1.6 lets an `H:` field continue over several lines.
                if !is_in_history {
                    tune.remarks.add(format_args!(
                        "ignored {} in the header: expected a field such as T:Title",
                        quote_excerpt(line)
                    ));
                }
            }
            None if is_in_free_text && is_prose(line, !line.contains('|')) => {}
            None if is_in_free_text && !line.contains('|') => {
                tune.remarks.add(format_args!(
                    "ignored {}, because a blank line ends the tune",
                    quote_excerpt(line)
                ));
            }
            None if !line.contains('|') && is_prose(strip_comment(line), is_after_section) => {
                add_prose_remark(line, &mut tune.remarks);
            }
            None => {
                if is_in_free_text {
                    tune.remarks.add("read the music after a blank line as part of the same tune");
                }
                is_in_free_text = false;
                let mut last_segment = strip_comment(line);
                let mut music_line = Cow::from(last_segment);
                while let Some((_, next_line)) =
                    remaining_lines.next_if(|(_, next_line)| is_wrapped(last_segment, next_line))
                {
                    last_segment = strip_comment(next_line);
                    music_line.to_mut().push_str(last_segment);
                }
                let (music, prose) = split_trailing_prose(&music_line);
                if !prose.is_empty() {
                    add_prose_remark(prose, &mut tune.remarks);
                } else if is_after_section
                    && !music.contains('|')
                    && music.starts_with(char::is_alphabetic)
                    && remaining_lines.peek().is_none_or(|(_, next_line)| next_line.is_empty())
                {
                    tune.remarks.add(format_args!(
                        "read {}, which follows a section and has no bar line, as music",
                        quote_excerpt(music)
                    ));
                }
                is_after_section = ends_section(music);
                tune.parse_music_line(music).map_err(add_location)?;
            }
        }
    }
    if !tune.is_in_body() {
        let first_line_number = lines.first().map_or(1, |&(line_number, _)| line_number);
        return Err(ReadError::new_malformed(
            "missing K: field: expected a key such as K:G to end the tune's header",
        )
        .with_default_location(Location::Line(first_line_number)));
    }
    Ok(())
}

fn add_prose_remark(prose: &str, remarks: &mut LineRemarks) {
    remarks.add(format_args!("ignored {}, which is text and not music", quote_excerpt(prose)));
}

/// Returns whether `line`, which is in a tune's header, is music. A line that starts with a field
/// letter and a space is a field with a missing colon.
fn is_first_music_line(line: &str) -> bool {
    line.contains('|') && !matches!(line.as_bytes(), [b'H'..=b'W', b' ', ..])
}

/// Returns whether an editor or a mail program has wrapped `line` onto `next_line`, either inside a
/// chord or between a note and its length.
fn is_wrapped(line: &str, next_line: &str) -> bool {
    let is_inside_chord = line
        .rfind(['[', ']', '|', '"'])
        .and_then(|index| line[index..].strip_prefix('['))
        .is_some_and(|contents| !contents.starts_with(|first: char| first.is_ascii_digit()));
    let is_before_length = next_line.starts_with(|first| matches!(first, '0'..='9' | '/'))
        && line.ends_with(|last| is_note_letter(last) || matches!(last, 'z' | ',' | '\'' | '/'));
    (is_inside_chord || is_before_length) && parse_field_line(next_line).is_none()
}
