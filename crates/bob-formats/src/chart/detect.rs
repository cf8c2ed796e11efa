//! The rule that distinguishes a text chart from other plain text.

use std::borrow::Cow;

use super::header::Field;
use super::line::{Line, classify_lines, collect_symbols};
use super::symbol::{is_chord, is_degree_chord, parse_letter_chord};

/// The number of words above which a line is prose instead of a title or a section name.
const MAX_LABEL_WORD_COUNT: usize = 8;
/// The maximum number of lines of other text for each line of chords.
const MAX_TEXT_LINES_PER_MUSIC_LINE: usize = 3;
/// The minimum number of chords in a chart that has neither bar lines nor headers.
const MIN_BARE_CHORD_COUNT: usize = 3;

/// Returns whether `text` consists mainly of chords. Prose, lyrics and tables do not, even if they
/// have a `|` or a `Title:` line.
pub(crate) fn is_text_chart(text: &str) -> bool {
    let Ok(lines) = classify_lines(text) else { return false };
    let has_field = |is_match: fn(Field) -> bool| {
        lines.iter().any(|(_, line)| matches!(line, Line::Header(field, _) if is_match(*field)))
    };
    let has_key = has_field(|field| field == Field::Key);
    let has_header = has_field(|field| field != Field::Unsupported);
    let (mut music_count, mut text_count, mut prose_count) = (0, 0, 0);
    let (mut total_chord_count, mut has_bar_lines) = (0, false);
    let has_rule = text.contains("---");
    let is_plain_chart = has_header
        && lines.iter().all(|(_, line)| match line {
            Line::Bars(text) => !(has_rule && text.contains("---")),
            _ => !matches!(line, Line::Chords(_) | Line::Text(_)),
        });
    for (_, line) in &lines {
        match *line {
            // The rule under the heading of a table, or a string of guitar tablature.
            Line::Bars(text) if has_rule && text.contains("---") => prose_count += 2,
            Line::Bars(text) | Line::Chords(text) => {
                let is_barred = matches!(line, Line::Bars(_));
                let is_csv_row = text.contains(',') && !text.contains(' ');
                let symbols = collect_symbols(text);
                let is_evidence = |symbol: &&Cow<str>| {
                    let is_plausible = if is_degree_chord(symbol) {
                        has_key
                    } else {
                        is_barred
                            || has_header
                            || (symbol.starts_with(char::is_uppercase) && !is_csv_row)
                    };
                    is_plausible && is_chord(symbol)
                };
                let min_chord_count = symbols.len().div_ceil(2).max(1);
                let max_chord_count = if is_plain_chart { min_chord_count } else { symbols.len() };
                let chord_count = symbols.iter().filter(is_evidence).take(max_chord_count).count();
                if chord_count >= min_chord_count {
                    // With only headers and bars, one line of chords is enough.
                    if is_plain_chart {
                        return true;
                    }
                    music_count += 1;
                    total_chord_count += chord_count;
                    has_bar_lines |= is_barred;
                } else if !symbols.is_empty() {
                    text_count += 1;
                }
            }
            Line::Text(text) => {
                let word_count = text.split_whitespace().count();
                let is_sentence = word_count > 3 && text.ends_with('.');
                text_count += 1;
                prose_count += usize::from(is_sentence || word_count > MAX_LABEL_WORD_COUNT);
            }
            Line::Blank | Line::Header(..) | Line::Section(_) => {}
        }
    }
    let has_grid = text.contains("{start_of_grid") || text.contains("{sog");
    let is_mainly_music =
        music_count >= prose_count && MAX_TEXT_LINES_PER_MUSIC_LINE * music_count >= text_count;
    music_count > 0
        && (has_bar_lines || has_header || total_chord_count >= MIN_BARE_CHORD_COUNT)
        && (has_grid || is_mainly_music)
}

/// Returns whether `text` has any bar line, chord line or header. If such a text is in no other
/// format, the chart reader can say best what is wrong with it.
pub(crate) fn has_chart_syntax(text: &str) -> bool {
    let is_chart_line = |line: Line| match line {
        Line::Header(field, _) => !matches!(field, Field::Description | Field::Unsupported),
        Line::Chords(text) => {
            text.split_whitespace().all(|word| parse_letter_chord(word).is_some())
                && text.contains(' ')
        }
        _ => line.is_music(),
    };
    !text.trim_start().starts_with('<')
        && !text.contains('\0')
        && classify_lines(text)
            .is_ok_and(|lines| lines.iter().any(|(_, line)| is_chart_line(*line)))
}
