//! Parsing of a text chart's tunes, with their headers, titles and sections.

use bob_music::{Bar, Feel, PlayedBeats, RepeatSigns, Score, TempoMap};

use super::bars::BarParser;
use super::header::{Field, is_tempo_description, parse_tempo};
use super::line::{Line, NumberedLine, classify_lines, collect_symbols, split_section_count};
use super::tunes::{resolve_labels, split_tunes};
use crate::directions::{
    apply_direction_text, extend_endings, pair_coda_signs, parse_repeat_count,
};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::{Music, Piece};
use crate::remark::{RemarkCollector, Strictness};

/// The maximum number of words in a section name that is neither marked nor conventional.
const MAX_SECTION_WORD_COUNT: usize = 3;
/// The maximum number of words in a composer's name that has no header.
const MAX_COMPOSER_WORD_COUNT: usize = 8;

/// Reads each tune of `text` as a score with no parts. If there is only one tune, its error is the
/// error of the whole file.
pub(crate) fn read_charts(text: &str, strictness: Strictness) -> Result<Vec<Piece>> {
    let lines = classify_lines(text)?;
    let read_numbered_tune = |(number, lines)| {
        let piece = read_tune(number, lines, Strictness::Strict);
        if piece.music.is_ok() || strictness == Strictness::Strict {
            return piece;
        }
        read_tune(number, lines, strictness)
    };
    let pieces: Vec<_> = (1..).zip(split_tunes(&lines)).map(read_numbered_tune).collect();
    match &pieces[..] {
        [Piece { music: Err(error), .. }] => Err(error.clone()),
        _ => Ok(pieces),
    }
}

/// Reads all of `text` as one tune.
pub(crate) fn read_chart(text: &str) -> Result<Music> {
    read_tune(1, &classify_lines(text)?, Strictness::Strict).music
}

fn read_tune(number: usize, lines: &[NumberedLine], strictness: Strictness) -> Piece {
    let mut parser = TuneParser::default();
    parser.bars.remarks = RemarkCollector::from_strictness(strictness);
    let lines = resolve_labels(lines, &mut parser.bars.remarks);
    parser.record_conventions(&lines);
    let result = parser.parse_lines(&lines);
    let remarks = std::mem::take(&mut parser.bars.remarks);
    let title = parser.bars.chart.title.clone();
    match result.and_then(|()| parser.into_music()) {
        Ok(music) => Piece::new(number, Ok(music)).with_remarks(remarks),
        Err(error) => Piece { title, ..Piece::new(number, Err(error)) },
    }
}

/// Fails if a jump refers to a sign that none of `bars` has, since the chart would then be played
/// in an unintended order. If `remarks` is tolerant, the jump is removed instead.
fn validate_jumps(bars: &mut [Bar], remarks: &mut RemarkCollector) -> Result<()> {
    let has_segno = bars.iter().any(|bar| bar.signs.segno);
    let has_fine = bars.iter().any(|bar| bar.signs.fine);
    let has_to_coda = bars.iter().any(|bar| bar.signs.to_coda);
    let has_coda = bars.iter().any(|bar| bar.signs.coda);
    for (bar_number, bar) in (1..).zip(bars) {
        let Some(jump) = bar.signs.jump else { continue };
        let missing_sign = if jump.to_segno && !has_segno {
            "Segno"
        } else if jump.al_fine && !has_fine {
            "Fine"
        } else if jump.al_coda && !has_to_coda {
            "To Coda"
        } else if jump.al_coda && !has_coda {
            "Coda"
        } else {
            continue;
        };
        let location = Location::Bar(bar_number);
        let error = ReadError::new_malformed(format!(
            "jump \"{jump}\" has no target: expected a bar marked \"{missing_sign}\""
        ));
        remarks.tolerate_error(location, error.with_default_location(location))?;
        bar.signs.jump = None;
    }
    Ok(())
}

/// The section whose bars are being parsed.
struct OpenSection<'a> {
    /// The name with any repeat count, as it was typed.
    label: &'a str,
    line_number: usize,
    start_index: usize,
}

/// The state of a tune that is being parsed.
#[derive(Default)]
struct TuneParser<'a> {
    bars: BarParser,
    /// Each tempo change, as its time in quarter notes and its tempo in quarter notes per minute.
    tempos: Vec<(PlayedBeats, f64)>,
    section: Option<OpenSection<'a>>,
    has_bar_lines: bool,
}

impl<'a> TuneParser<'a> {
    /// Records the properties of all the `lines` that affect the meaning of each.
    fn record_conventions(&mut self, lines: &[NumberedLine]) {
        for &(_, line) in lines {
            match line {
                Line::Header(Field::Key, value) => self.bars.notation.record_key(value),
                Line::Bars(text) | Line::Chords(text) => {
                    self.has_bar_lines |= matches!(line, Line::Bars(_));
                    self.bars.has_repeat_sign |= text.contains(":|");
                    let notation = &mut self.bars.notation;
                    if !notation.may_change_with(text) {
                        continue;
                    }
                    for cell in text.split('|') {
                        if notation.may_change_with(cell) {
                            for symbol in collect_symbols(cell) {
                                notation.record_symbol(&symbol);
                            }
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn parse_lines(&mut self, lines: &[NumberedLine<'a>]) -> Result<()> {
        for (index, &(line_number, line)) in lines.iter().enumerate() {
            self.bars.line_number = line_number;
            match line {
                Line::Blank => Ok(()),
                Line::Header(field, value) => {
                    self.apply_header(field, value).or_else(|error| self.bars.tolerate_error(error))
                }
                Line::Section(label) => self.start_section(label),
                Line::Bars(text) => self.bars.parse_bars(text),
                Line::Chords(text) => self.bars.parse_chords(text),
                Line::Text(text) => self.apply_text(text, &lines[index + 1..]),
            }
            .map_err(|error| error.with_default_location(Location::Line(line_number)))?;
        }
        self.end_section()?;
        let mut later_bars = self.bars.chart.bars.iter().enumerate().rev();
        if let Some((index, bar)) =
            later_bars.find(|(_, bar)| bar.signs.repeat_start || bar.signs.repeat_end.is_some())
            && bar.signs.repeat_end.is_none()
        {
            let message = "ignored a repeat sign \"|:\" that no \":|\" closes";
            self.bars.remarks.add(Location::Bar(index + 1), message);
        }
        let bars = &mut self.bars.chart.bars;
        extend_endings(bars);
        pair_coda_signs(bars);
        validate_jumps(bars, &mut self.bars.remarks)
    }

    /// Applies a header. One with an empty `value` is ignored.
    fn apply_header(&mut self, field: Field, value: &str) -> Result<()> {
        let bars = &mut self.bars;
        match field {
            _ if value.is_empty() => {}
            Field::Title => {
                let previous_title = std::mem::replace(&mut bars.chart.title, value.to_owned());
                if !previous_title.is_empty() {
                    let excerpt = quote_excerpt(&previous_title);
                    bars.add_remark(format_args!("replaced the earlier title {excerpt}"));
                }
            }
            Field::Composer => bars.chart.composer = value.to_owned(),
            Field::Key => bars.key = Some(bars.notation.parse_key(value)?),
            Field::Meter => bars.set_meter(value)?,
            Field::Style if value.parse::<Feel>().is_err() => {
                bars.add_remark(format_args!("ignored the unknown style {}", quote_excerpt(value)));
            }
            Field::Feel | Field::Style => {
                let feel = value.parse().map_err(|e| ReadError::from(e).with_token(value))?;
                let previous_feel = bars.chart.feel.replace(feel);
                if !bars.chart.bars.is_empty() && previous_feel != Some(feel) {
                    bars.add_remark(format_args!("applied the feel {feel} to the whole tune"));
                }
            }
            Field::Tempo => return self.apply_tempo(value),
            Field::Description => {}
            Field::Unsupported => {
                bars.add_remark(format_args!("ignored the header {}", quote_excerpt(value)));
            }
        }
        Ok(())
    }

    fn apply_tempo(&mut self, value: &str) -> Result<()> {
        let tempo = parse_tempo(value)?;
        let chart = &mut self.bars.chart;
        chart.feel = chart.feel.or(tempo.feel);
        if let Some(bpm) = tempo.bpm {
            // Bars before the first tempo header keep the default tempo.
            if self.tempos.is_empty() && !chart.bars.is_empty() {
                let default_bpm = TempoMap::default().find_tempo_at(PlayedBeats::ZERO);
                self.tempos.push((PlayedBeats::ZERO, default_bpm));
            }
            self.tempos.push((chart.length().to_played(), bpm));
        } else if tempo.feel.is_none() {
            let excerpt = quote_excerpt(value);
            self.bars.add_remark(format_args!("set no tempo from {excerpt}, which has no number"));
        }
        Ok(())
    }

    /// Applies a line of `text` by its position: as the title, feel or composer above the bars, and
    /// as a direction or a section name among them. Other text is skipped with a remark.
    fn apply_text(&mut self, text: &'a str, later_lines: &[NumberedLine]) -> Result<()> {
        let chart = &mut self.bars.chart;
        let is_above_bars = chart.bars.is_empty() && self.section.is_none();
        let is_below_section_name =
            self.section.as_ref().is_some_and(|section| section.start_index == chart.bars.len());
        let word_count = text.split_whitespace().count();
        let next_line = later_lines.iter().map(|(_, line)| *line).find(|line| *line != Line::Blank);
        if text.starts_with('[') && !text.ends_with(']') {
            self.bars.add_remark("skipped a line of lyrics, whose chords have no lengths");
        } else if is_above_bars && chart.title.is_empty() {
            chart.title = text.to_owned();
        } else if is_above_bars && is_tempo_description(text) {
            return self.apply_tempo(text);
        } else if is_above_bars
            && chart.composer.is_empty()
            && word_count <= MAX_COMPOSER_WORD_COUNT
        {
            let name = text.strip_prefix('(').and_then(|t| t.strip_suffix(')')).unwrap_or(text);
            let prefixes = ["by ", "By ", "Music by ", "music by "];
            let after_prefix = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
            chart.composer = after_prefix.unwrap_or(name).to_owned();
        } else if let Some(count) = parse_repeat_count(text) {
            return self.bars.repeat_line(count, text);
        } else if self.bars.apply_direction(text, !text.eq_ignore_ascii_case("segno")) {
            return Ok(());
        } else if self.has_bar_lines
            && !is_below_section_name
            && word_count <= MAX_SECTION_WORD_COUNT
            && next_line.is_some_and(|line| matches!(line, Line::Bars(_) | Line::Header(..)))
        {
            self.bars.add_remark(format_args!("read {} as a section name", quote_excerpt(text)));
            return self.start_section(text);
        } else {
            self.bars.add_remark("skipped a line of text");
        }
        Ok(())
    }

    fn start_section(&mut self, label: &'a str) -> Result<()> {
        self.end_section()?;
        // The name "Coda" acts as a coda sign.
        let mut signs = RepeatSigns::default();
        apply_direction_text(&mut signs, label);
        self.bars.pending_signs.coda |= signs.coda;
        self.bars.pending_signs.segno |= signs.segno;
        let (line_number, start_index) = (self.bars.line_number, self.bars.chart.bars.len());
        self.section = Some(OpenSection { label, line_number, start_index });
        Ok(())
    }

    /// Stores the name of the open section, and applies its repeat count.
    fn end_section(&mut self) -> Result<()> {
        let Some(OpenSection { label, line_number, start_index }) = self.section.take() else {
            return Ok(());
        };
        let (name, count) = split_section_count(label);
        let location = Location::Line(line_number);
        if start_index == self.bars.chart.bars.len() {
            let excerpt = quote_excerpt(name);
            let message = format_args!("skipped the section {excerpt}, which has no bars");
            self.bars.remarks.add(location, message);
            return Ok(());
        }
        self.bars.chart.section_names.insert(start_index, name.to_owned());
        count
            .map_or(Ok(()), |count| self.bars.repeat_bars(start_index, count, label))
            .or_else(|error| self.bars.remarks.tolerate_error(location, error))
            .map_err(|error| error.with_default_location(location))
    }

    fn into_music(self) -> Result<Music> {
        let mut chart = self.bars.chart;
        chart.tempo_map = TempoMap::new(self.tempos);
        if chart.bars.is_empty() {
            return Err(ReadError::new_empty(
                "the chart has no bars: expected bars such as \"| C7 | F7 |\"",
            ));
        }
        if chart.has_chords() {
            return Music::from_parsed_chart(chart);
        }
        // A chart whose bars are all N.C. is valid. It gives a drums-only accompaniment for free
        // improvisation.
        Ok(Music::Score(Score { chart, parts: Vec::new() }))
    }
}
