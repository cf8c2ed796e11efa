//! Parsing of ABC information fields, such as `M:6/8`, and of their values.

use bob_music::{Beats, LengthLimitError, MAX_BAR_COUNT, Meter};
use unscanny::Scanner;

use super::lexer::scan_integer;
use crate::error::{ReadError, Result, quote_excerpt};
use crate::remark::LineRemarks;

/// The maximum nesting depth of parentheses in a `P:` header.
const MAX_PART_ORDER_DEPTH: usize = 16;

/// An information field, either on its own line or inline in square brackets.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// The letter before the colon.
    pub(super) name: char,
    /// The trimmed text after the colon.
    pub(super) value: &'a str,
}

/// Parses a field line such as `K:G`. A `%%` directive is returned as an `I:` field. Returns `None`
/// if `line` is not a field.
pub(super) fn parse_field_line(line: &str) -> Option<Field<'_>> {
    let name = match line.as_bytes() {
        [b'%', b'%', ..] => 'I',
        // `A:|` and `g::` are a note followed by a repeat sign.
        [b'A'..=b'G' | b'a'..=b'g' | b'z', b':', b'|' | b':', ..] => return None,
        [name, b':', ..] if name.is_ascii_alphabetic() || *name == b'+' => char::from(*name),
        _ => return None,
    };
    Some(Field { name, value: strip_comment(&line[2..]) })
}

/// Returns the trimmed text of `line` before its first unescaped `%`.
pub(super) fn strip_comment(line: &str) -> &str {
    let is_escaped = |index: usize| {
        line[..index].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    };
    let comment_start =
        line.match_indices('%').map(|(index, _)| index).find(|&index| !is_escaped(index));
    line[..comment_start.unwrap_or(line.len())].trim()
}

/// Parses the first time signature in an `M:` value, since some files list several or give only a
/// numerator. Returns `Ok(None)` for free meter.
pub(super) fn parse_meter(value: &str, remarks: &mut LineRemarks) -> Result<Option<Meter>> {
    let first_word = value.split_whitespace().next().unwrap_or("none");
    if first_word.to_ascii_lowercase().starts_with(['n', 'f']) {
        return Ok(None);
    }
    let meter = value.parse().or_else(|error| {
        let in_quarter_notes = format!("{first_word}/4");
        value
            .split(|character: char| !character.is_ascii_digit() && character != '/')
            .chain([first_word, in_quarter_notes.as_str()])
            .find_map(|candidate| candidate.parse::<Meter>().ok())
            .inspect(|meter| {
                remarks.add(format_args!("read the meter {} as {meter}", quote_excerpt(value)))
            })
            .ok_or(error)
    })?;
    Ok(Some(meter))
}

/// Parses an `L:` value, which is a fraction of a whole note, and converts it to quarter notes.
pub(super) fn parse_unit_length(value: &str) -> Result<Beats> {
    match value.parse::<Beats>() {
        Ok(whole_notes) if whole_notes > Beats::ZERO => Ok(whole_notes * 4),
        _ => Err(ReadError::from_invalid_text(
            "unit note length",
            value,
            "a positive fraction such as 1/8",
        )),
    }
}

/// Parses a `Q:` value as quarter notes per minute. Accepts `1/4=120`, `"Lively" 3/8=60`, or a bare
/// number, which counts notes of `unit_length`. Any other value gives `None` and a remark.
pub(super) fn parse_tempo(
    value: &str,
    unit_length: Beats,
    remarks: &mut LineRemarks,
) -> Option<f64> {
    let tempo = parse_metronome_mark(value, unit_length).filter(|&tempo| tempo > 0.0);
    if tempo.is_none() && !value.is_empty() {
        remarks.add(format_args!(
            "ignored the tempo {}: expected a metronome mark such as 1/4=120",
            quote_excerpt(&value.replace('"', ""))
        ));
    }
    tempo
}

fn parse_metronome_mark(value: &str, unit_length: Beats) -> Option<f64> {
    let unquoted_text: String = value.split('"').step_by(2).collect();
    let (beat_text, rate_text) = unquoted_text.split_once('=').unwrap_or(("", &unquoted_text));
    let rate: f64 =
        rate_text.trim_matches(|character: char| !character.is_ascii_digit()).parse().ok()?;
    let parse_length = |word: &str| match word.strip_prefix(['C', 'L']) {
        Some(unit_count) => Some(unit_length.to_f64() * unit_count.parse().unwrap_or(1.0)),
        None => word.parse::<Beats>().ok().map(|whole_notes| 4.0 * whole_notes.to_f64()),
    };
    let beat_length: f64 = beat_text.split_whitespace().map(parse_length).sum::<Option<f64>>()?;
    Some(rate * if beat_length > 0.0 { beat_length } else { unit_length.to_f64() })
}

/// Expands a `P:` header such as `A(BC)2` to the sequence of part labels. A value with any other
/// syntax is treated as a comment, and gives an empty sequence and a remark.
pub(super) fn parse_part_order(value: &str, remarks: &mut LineRemarks) -> Result<Vec<char>> {
    let mut labels = Vec::new();
    let mut group_starts = Vec::new();
    // The index in `labels` of the last label or group, to which a repeat count applies.
    let mut operand_start = 0;
    let mut scanner = Scanner::new(value);
    while !scanner.done() {
        if let Some(repeat_count) = scan_integer(&mut scanner) {
            let operand = labels.split_off(operand_start);
            if labels.len() + operand.len() * repeat_count as usize > MAX_BAR_COUNT {
                return Err(LengthLimitError.into());
            }
            labels.extend(operand.repeat(repeat_count as usize));
            operand_start = operand_start.min(labels.len());
            continue;
        }
        match scanner.eat() {
            Some(label @ 'A'..='Z') => {
                operand_start = labels.len();
                labels.push(label);
            }
            Some('(') if group_starts.len() == MAX_PART_ORDER_DEPTH => {
                return Err(ReadError::new_over_limit(format!(
                    "part order {} is nested too deeply: expected at most {MAX_PART_ORDER_DEPTH} \
                     levels of parentheses",
                    quote_excerpt(value)
                )));
            }
            Some('(') => group_starts.push(labels.len()),
            Some(')') => operand_start = group_starts.pop().unwrap_or(0).min(labels.len()),
            Some('.' | ' ') => {}
            _ => {
                remarks.add(format_args!(
                    "ignored the part order {}: expected labels and counts such as A2(BC)3",
                    quote_excerpt(value)
                ));
                return Ok(Vec::new());
            }
        }
    }
    Ok(labels)
}
