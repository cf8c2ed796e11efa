//! Parsing of the lines of a RomanText analysis, such as `m3 IV b2.5 viio6 b3 D: I`.

use bob_music::{Bar, Beats, Chart, Chord, Key, Meter, Mode};

use super::numeral::{has_omitted_tension, parse_numeral};
use crate::chart_editing::{copy_chords_to_last_bar, try_push_bar};
use crate::decoding::iter_numbered_lines;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::Music;
use crate::remark::{LineRemarks, RemarkCollector};

/// Beat numbers are rounded to this many subdivisions, because thirds of a beat are written as
/// `.33` and `.66`.
const BEAT_SUBDIVISIONS: i64 = 24;

/// Returns whether `line` starts with a bar label such as `m12`.
pub(crate) fn is_bar_line(line: &str) -> bool {
    matches!(line.trim_start().as_bytes(), [b'm', b'0'..=b'9', ..])
}

/// Reads `text` as a chord chart in the first key of the analysis.
pub(crate) fn read_analysis(text: &str, remarks: &mut RemarkCollector) -> Result<Music> {
    let mut parser = AnalysisParser::default();
    parser.remarks.collector = std::mem::take(remarks);
    for (line_number, line) in iter_numbered_lines(text) {
        parser.remarks.line_number = line_number;
        parser
            .parse_line(line.trim())
            .map_err(|error| error.with_default_location(Location::Line(line_number)))?;
    }
    *remarks = parser.remarks.collector;
    // A modulation in the analysis does not change the key signature.
    let AnalysisParser { mut chart, initial_key, .. } = parser;
    for bar in &mut chart.bars {
        bar.key = initial_key;
    }
    Music::from_parsed_chart(chart)
}

/// An inclusive range of bar numbers as written in the file.
struct BarNumberRange {
    first: usize,
    last: usize,
}

/// The state of an analysis that is being parsed.
#[derive(Default)]
struct AnalysisParser {
    chart: Chart,
    remarks: LineRemarks,
    meter: Meter,
    current_key: Option<Key>,
    initial_key: Option<Key>,
    /// The file's number for each bar of `chart`.
    bar_numbers: Vec<usize>,
}

impl AnalysisParser {
    /// Parses a bar, a time signature or a title. Other metadata is ignored.
    fn parse_line(&mut self, line: &str) -> Result<()> {
        if is_bar_line(line) {
            return self.parse_bar(line);
        }
        // Some analyses have a capital or a space in a bar label, as in `m 12`.
        if let Some(bar) = line.strip_prefix(['m', 'M']).map(str::trim_start)
            && bar.starts_with(|first: char| first.is_ascii_digit())
        {
            return self.parse_bar(&format!("m{bar}"));
        }
        if let Some((name, value)) = line.split_once(':') {
            match name.trim_end().to_lowercase().as_str() {
                "sixth minor" | "seventh minor" => {
                    self.remarks.add(format_args!(
                        "ignored {}: a numeral's case selects the degree",
                        quote_excerpt(line)
                    ));
                }
                "time signature" | "timesignature" => {
                    self.meter = value.trim().trim_end_matches('?').parse()?
                }
                "title" => self.chart.title = value.trim().to_owned(),
                _ => {}
            }
        } else if line.contains(|character: char| character.is_ascii_alphanumeric()) {
            self.remarks.add(format_args!(
                "ignored {}: expected a bar such as m1 or a tag such as Note:",
                quote_excerpt(line)
            ));
        }
        Ok(())
    }

    /// Parses a `line` that defines one bar or copies several. Variant readings are ignored.
    fn parse_bar(&mut self, line: &str) -> Result<()> {
        let (label, contents) = line.split_once([' ', '\t', '=']).unwrap_or((line, ""));
        if label.contains("var") {
            return Ok(());
        }
        let target = parse_bar_label(label)?;
        let bar_number = target.first;
        // A letter, as in `m8a` and `m8b`, distinguishes the bars of endings.
        if let Some(&last_number) = self.bar_numbers.last()
            && bar_number <= last_number
            && !label.ends_with(char::is_alphabetic)
        {
            self.remarks.add(format_args!("read m{bar_number} as a new bar after m{last_number}"));
        }
        // The previous chord continues through any bars that the file omits.
        while let Some(&last_number) = self.bar_numbers.last()
            && last_number + 1 < bar_number
        {
            self.push_empty_bar(last_number + 1)?;
        }
        if let Some((_, source_label)) = line.split_once('=') {
            let source = parse_bar_label(source_label.trim())?;
            if source.last + target.first != target.last + source.first {
                self.remarks.add(format_args!(
                    "copied every source bar of {}, whose ranges differ in length",
                    quote_excerpt(line)
                ));
            }
            return self.copy_bars(source, bar_number);
        }
        self.push_empty_bar(bar_number)?;
        let mut offset = Beats::ZERO;
        // The last numeral since a beat or a key. After a key, a second numeral is a pivot chord.
        let mut previous_numeral = None;
        for word in contents.split_whitespace() {
            let token = if word.contains('|') || word == ":" {
                word.trim_matches(['|', ':'])
            } else {
                word
            };
            if token.is_empty() {
                continue;
            }
            if let Some(beat_offset) = self.parse_beat_offset(token) {
                offset = beat_offset;
                previous_numeral = None;
            } else if let Some(key_name) = token.strip_suffix(':') {
                self.set_key(key_name.trim_start_matches('?'))?;
                previous_numeral = None;
            } else if token != word && parse_numeral(token, Key::default()).is_none() {
                self.remarks
                    .add(format_args!("ignored {} next to a bar line", quote_excerpt(token)));
            } else {
                if let Some(numeral) = previous_numeral.replace(token)
                    && numeral != token
                {
                    self.remarks.add(format_args!(
                        "ignored {}, because its beat has a second chord",
                        quote_excerpt(numeral)
                    ));
                }
                self.add_chord(token, offset)?;
            }
        }
        Ok(())
    }

    fn push_empty_bar(&mut self, bar_number: usize) -> Result<()> {
        self.bar_numbers.push(bar_number);
        try_push_bar(&mut self.chart, Bar::from_meter(self.meter))
    }

    /// Converts a `token` such as `b2.5` to its offset from the downbeat. Returns `None` if it is
    /// not a beat number.
    fn parse_beat_offset(&self, token: &str) -> Option<Beats> {
        let beat_number = token.strip_prefix('b')?.parse::<f64>().ok()?;
        if !(1.0..1000.0).contains(&beat_number) {
            return None;
        }
        let has_dotted_beat = self.meter.is_compound() && self.meter.numerator() > 3;
        let beat_length =
            Beats::new(if has_dotted_beat { 12 } else { 4 }, self.meter.denominator().into());
        let subdivision_count = (BEAT_SUBDIVISIONS as f64 * (beat_number - 1.0)).round() as i64;
        Some(beat_length.scale_by(subdivision_count, BEAT_SUBDIVISIONS))
    }

    /// Sets the key for subsequent numerals. A lowercase `key_name` denotes a minor key.
    fn set_key(&mut self, key_name: &str) -> Result<()> {
        let mode = if key_name.starts_with(char::is_lowercase) { Mode::Minor } else { Mode::Major };
        let key: Key = key_name.replace('-', "b").parse()?;
        self.current_key = Some(Key { mode, ..key });
        self.initial_key = self.initial_key.or(self.current_key);
        Ok(())
    }

    /// Adds the chord for `numeral` at `offset` from the downbeat of the last bar.
    fn add_chord(&mut self, numeral: &str, offset: Beats) -> Result<()> {
        let create_error = |problem: &str| {
            ReadError::new_malformed(format!("chord {} {problem}", quote_excerpt(numeral)))
        };
        let key = self
            .current_key
            .ok_or_else(|| create_error("has no key: expected a key such as C: before it"))?;
        let chord = parse_numeral(numeral, key);
        if chord.is_none() && !Chord::is_no_chord_symbol(numeral) {
            let expected = "a numeral such as I, ii6/5 or V7/V";
            return Err(ReadError::from_invalid_text("Roman numeral", numeral, expected));
        }
        if has_omitted_tension(numeral) {
            self.remarks.add(format_args!(
                "read {} without its added or altered notes",
                quote_excerpt(numeral)
            ));
        }
        if offset >= self.meter.length() {
            return Err(create_error(&format!(
                "starts after the end of its bar: expected a beat within {}",
                self.meter
            )));
        }
        // Bar 0 is a pickup, which starts at its first chord.
        if self.bar_numbers == [0] && self.chart.chords.is_empty() {
            let length = self.meter.length() - offset;
            self.chart.bars.clear();
            self.chart.push_bar(Bar { length, ..Bar::from_meter(self.meter) });
        }
        let onset = self.chart.bars[self.chart.bars.len() - 1].downbeat() + offset;
        if onset < self.chart.chords.last().map_or(Beats::ZERO, |change| change.onset) {
            return Err(create_error(
                "starts before the previous chord: expected beats in increasing order",
            ));
        }
        self.chart.push_chord_change(onset, chord);
        Ok(())
    }

    /// Appends copies of the `source` bars, numbered from `first_number`, as in `m9-12 = m1-4`.
    fn copy_bars(&mut self, source: BarNumberRange, first_number: usize) -> Result<()> {
        let find_bar_index = |bar_number| {
            self.bar_numbers.iter().position(|&number| number == bar_number).ok_or_else(|| {
                ReadError::new_malformed(format!(
                    "cannot copy m{bar_number}: expected the number of an earlier bar"
                ))
            })
        };
        let source_indices = find_bar_index(source.first)?..=find_bar_index(source.last)?;
        for (bar_number, source_index) in (first_number..).zip(source_indices) {
            let source_bar = self.chart.bars[source_index];
            self.bar_numbers.push(bar_number);
            try_push_bar(&mut self.chart, source_bar)?;
            copy_chords_to_last_bar(&mut self.chart, &source_bar);
        }
        Ok(())
    }
}

/// Parses a `label` such as `m5`, `m5a` or `m5-8`.
fn parse_bar_label(label: &str) -> Result<BarNumberRange> {
    let parse_number = |text: &str| match text.trim_matches(char::is_alphabetic).parse::<u32>() {
        Ok(number) => Ok(number as usize),
        Err(_) => {
            Err(ReadError::from_invalid_text("bar number", label, "a label such as m5 or m5-8"))
        }
    };
    let (first_text, last_text) = label.split_once('-').unwrap_or((label, label));
    Ok(BarNumberRange { first: parse_number(first_text)?, last: parse_number(last_text)? })
}
