//! Parsing of the cells and bar lines of an iReal Pro progression.

use std::fmt;

use bob_music::{Bar, Beats, Chart, Chord, EndingPasses, Key, Meter, RepeatSigns};
use unscanny::Scanner;

use crate::chart_editing::{copy_chords_to_last_bar, try_push_bar};
use crate::directions::{
    apply_direction_text, extend_endings, pair_coda_signs, parse_repeat_count,
};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::remark::RemarkCollector;

const MAX_CUSTOM_QUALITY_BYTES: usize = 32;

/// Parses an unscrambled `progression` into the bars and chords of a chart in `key`.
pub(super) fn parse_progression(
    progression: &str,
    key: Option<Key>,
    remarks: &mut RemarkCollector,
) -> Result<Chart> {
    let mut parser =
        ProgressionParser { key, remarks: remarks.clone(), ..ProgressionParser::default() };
    let mut scanner = Scanner::new(progression);
    while let Some(symbol) = scanner.eat() {
        parser.parse_symbol(symbol, &mut scanner).map_err(|error| {
            error.with_default_location(Location::Bar(parser.chart.bars.len() + 1))
        })?;
    }
    parser.apply_bar_line('Z')?;
    *remarks = parser.remarks;
    if let Some((count, bar_number)) = parser.pending_repeat_count {
        remarks.add(
            Location::Bar(bar_number),
            format_args!("ignored the repeat count {count}x, which no repeat sign follows"),
        );
    }
    let mut chart = parser.chart;
    extend_endings(&mut chart.bars);
    pair_coda_signs(&mut chart.bars);
    Ok(chart)
}

/// One cell of the grid on which iReal Pro lays out a chart.
enum GridCell {
    Blank,
    /// A slash, which extends the previous chord.
    Slash,
    /// A chord, or `None` for "no chord".
    Chord(Option<Chord>),
    /// A sign that repeats this number of preceding bars, either one or two.
    BarRepeat(usize),
}

impl GridCell {
    fn is_blank(&self) -> bool {
        matches!(self, Self::Blank)
    }
}

/// The state of a progression that is being parsed.
#[derive(Default)]
struct ProgressionParser {
    chart: Chart,
    remarks: RemarkCollector,
    key: Option<Key>,
    meter: Meter,
    /// The cells since the last bar line.
    cells: Vec<GridCell>,
    /// The signs of the current bar.
    signs: RepeatSigns,
    is_in_intro: bool,
    /// A count such as "3x", which applies to the next closing repeat sign, and its bar number.
    pending_repeat_count: Option<(u8, usize)>,
    /// Whether the next bar is the second bar of a two-bar repeat.
    is_second_repeat_bar_pending: bool,
    previous_chord: Option<Chord>,
    previous_bar_line: char,
    /// The end times of the last two sections.
    section_ends: [Beats; 2],
}

impl ProgressionParser {
    /// Parses the construct that starts with `symbol`, which `scanner` has already consumed.
    fn parse_symbol(&mut self, symbol: char, scanner: &mut Scanner) -> Result<()> {
        match symbol {
            'A'..='G' | 'W' => {
                scanner.uneat();
                self.previous_chord = self.scan_chord(scanner)?;
                self.cells.push(GridCell::Chord(self.previous_chord.clone()));
            }
            'n' => self.cells.push(GridCell::Chord(None)),
            'p' => self.cells.push(GridCell::Slash),
            'x' => self.cells.push(GridCell::BarRepeat(1)),
            'r' => self.cells.push(GridCell::BarRepeat(2)),
            ' ' => self.cells.push(GridCell::Blank),
            '|' | '[' | ']' | '{' | '}' | 'Z' => self.apply_bar_line(symbol)?,
            'T' => self.meter = scan_meter(scanner)?,
            'N' => {
                let pass_number = scanner.eat().map_or_default(String::from);
                self.signs.ending = EndingPasses::parse_list(&pass_number);
            }
            '*' => self.is_in_intro = scanner.eat() == Some('i'),
            'S' => self.signs.segno = true,
            'Q' if self.is_bar_blank() => self.signs.coda = true,
            'Q' => self.signs.to_coda = true,
            '<' => {
                let text = self.scan_delimited(scanner, '>')?;
                self.apply_comment(text);
            }
            // An alternative chord, in parentheses, is not played.
            '(' => {
                self.scan_delimited(scanner, ')')?;
            }
            ')' | ',' | 'Y' | 'U' | 'f' | 's' | 'l' => {}
            _ => {
                return Err(ReadError::new_malformed(format!(
                    "unexpected character {symbol:?} before {}: expected an iReal Pro chord, bar \
                     line or sign",
                    quote_excerpt(scanner.after())
                )));
            }
        }
        Ok(())
    }

    /// Consumes text through `terminator`, and returns the text before it.
    fn scan_delimited<'a>(
        &mut self,
        scanner: &mut Scanner<'a>,
        terminator: char,
    ) -> Result<&'a str> {
        let contents = scanner.eat_until(terminator);
        if !scanner.eat_if(terminator) {
            let error = ReadError::new_malformed(format!(
                "unterminated text {}: expected a closing {terminator}",
                quote_excerpt(contents)
            ));
            self.remarks.tolerate_error(Location::Bar(self.chart.bars.len() + 1), error)?;
        }
        Ok(contents)
    }

    /// Adds a remark on the current bar.
    fn add_remark(&mut self, message: impl fmt::Display) {
        self.remarks.add(Location::Bar(self.chart.bars.len() + 1), message);
    }

    /// Applies a `text` that is a direction or a repeat count. Text that only contains one gets a
    /// remark.
    fn apply_comment(&mut self, text: &str) {
        // An asterisk and two digits set the vertical position of the text.
        let text = text.strip_prefix('*').and_then(|text| text.get(2..)).unwrap_or(text);
        apply_direction_text(&mut self.signs, text);
        if let Some(count) = parse_repeat_count(text) {
            self.pending_repeat_count = Some((count, self.chart.bars.len() + 1));
        } else if self.signs.jump.is_none()
            && text
                .split(' ')
                .any(|word| matches!(word, "D.C." | "D.S.") || parse_repeat_count(word).is_some())
        {
            self.add_remark(format_args!("did not follow the direction {}", quote_excerpt(text)));
        }
    }

    /// Appends the longest valid prefix of the free-text `quality` to the chord `symbol`.
    fn append_custom_quality(&mut self, symbol: &mut String, quality: &str) {
        let quality = quality.trim();
        // Without parentheses, a leading accidental would be parsed as part of the root.
        let format_suffix = |prefix: &str| {
            if prefix.starts_with(['b', '#']) {
                format!("({prefix})")
            } else {
                prefix.trim_end().to_owned()
            }
        };
        let valid_prefix = (0..=quality.len())
            .rev()
            .filter_map(|length| quality.get(..length))
            .find(|prefix| format!("{symbol}{}", format_suffix(prefix)).parse::<Chord>().is_ok())
            .unwrap_or_default();
        let written_symbol = quote_excerpt(&format!("{symbol}{quality}"));
        *symbol += &format_suffix(valid_prefix);
        if valid_prefix != quality {
            self.add_remark(format_args!("read the chord {written_symbol} as {symbol}"));
        }
    }

    /// Scans a chord symbol. The root `W` means the previous chord over a new bass note, and gives
    /// `Ok(None)` if there is no previous chord.
    fn scan_chord(&mut self, scanner: &mut Scanner) -> Result<Option<Chord>> {
        let start = scanner.cursor();
        scanner.eat();
        while scanner.eat_if(|character: char| "0123456789b#+-^ho".contains(character))
            || ["sus", "alt", "add", "min", "maj"].iter().any(|word| scanner.eat_if(*word))
        {
        }
        let mut symbol = scanner.from(start).to_owned();
        if let Some(quality) = scan_custom_quality(scanner) {
            self.append_custom_quality(&mut symbol, quality);
        }
        let bass_start = scanner.cursor();
        if scanner.eat_if('/') && scanner.eat_if(|letter| matches!(letter, 'A'..='G')) {
            scanner.eat_if(['b', '#']);
        }
        if symbol.starts_with('W') {
            let Some(previous_chord) = &self.previous_chord else {
                self.add_remark("read a bass note that follows no chord as N.C.");
                return Ok(None);
            };
            symbol = format!("{}{}", previous_chord.root, previous_chord.suffix());
        }
        symbol += scanner.from(bass_start).trim_end_matches('/');
        Ok(Some(symbol.parse()?))
    }

    fn is_bar_blank(&self) -> bool {
        self.cells.iter().all(GridCell::is_blank)
    }

    /// Ends the current bar with `bar_line`. Any bar line other than `|` also ends a section.
    fn apply_bar_line(&mut self, bar_line: char) -> Result<()> {
        self.flush_cells(bar_line)?;
        self.previous_bar_line = bar_line;
        if bar_line != '|' {
            self.end_section()?;
        }
        // A direction for the end of a bar is sometimes entered in the blank cells after it.
        if let Some(last_bar) = self.chart.bars.last_mut() {
            last_bar.signs.jump = self.signs.jump.take().or(last_bar.signs.jump);
            last_bar.signs.fine |= std::mem::take(&mut self.signs.fine);
            if bar_line == '}' {
                last_bar.signs.repeat_end =
                    Some(self.pending_repeat_count.take().map_or(2, |(count, _)| count));
            }
        }
        self.signs.repeat_start |= bar_line == '{';
        Ok(())
    }

    /// Converts the cells before `bar_line` to a bar. Blank cells between two plain bar lines extend
    /// the previous chord. Elsewhere they are only layout.
    fn flush_cells(&mut self, bar_line: char) -> Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        match (self.is_second_repeat_bar_pending, self.is_bar_blank()) {
            // The two-bar repeat has no cells for its second bar, so that bar is inserted.
            (true, false) => self.push_repeated_bar(2, RepeatSigns::default())?,
            (false, true) if self.previous_bar_line == '|' && bar_line == '|' => {
                self.cells.push(GridCell::Slash);
            }
            (false, true) => {
                self.cells.clear();
                return Ok(());
            }
            (true, true) | (false, false) => {}
        }
        let cells = std::mem::take(&mut self.cells);
        let signs = std::mem::take(&mut self.signs);
        self.is_second_repeat_bar_pending =
            cells.iter().any(|cell| matches!(cell, GridCell::BarRepeat(2)));
        let is_bar_repeat = |cell: &GridCell| matches!(cell, GridCell::BarRepeat(_));
        if cells.iter().any(is_bar_repeat)
            && cells.iter().any(|cell| matches!(cell, GridCell::Chord(_)))
        {
            self.add_remark(
                "the bar has both a repeat sign and chords, and only what comes first was read",
            );
        }
        match cells.iter().find(|cell| !cell.is_blank()) {
            Some(&GridCell::BarRepeat(distance)) => self.push_repeated_bar(distance, signs),
            Some(_) => self.push_chord_bar(&cells, signs),
            None => self.push_repeated_bar(2, signs),
        }
    }

    /// Completes any two-bar repeat, and moves a nearby jump to the last bar of the section.
    fn end_section(&mut self) -> Result<()> {
        if self.is_second_repeat_bar_pending {
            self.is_second_repeat_bar_pending = false;
            self.push_repeated_bar(2, RepeatSigns::default())?;
        }
        // The text of a jump often starts one or two bars early, so that it fits on the page.
        if let [.., third_last_bar, second_last_bar, last_bar] = &mut self.chart.bars[..] {
            for bar in [second_last_bar, third_last_bar] {
                if last_bar.signs.jump.is_some() || self.section_ends.contains(&bar.end()) {
                    break;
                }
                last_bar.signs.jump = bar.signs.jump.take();
            }
        }
        self.section_ends = [self.section_ends[1], self.chart.length()];
        Ok(())
    }

    fn push_empty_bar(&mut self, signs: RepeatSigns) -> Result<()> {
        let signs = RepeatSigns { intro: self.is_in_intro, ..signs };
        try_push_bar(&mut self.chart, Bar { key: self.key, signs, ..Bar::from_meter(self.meter) })
    }

    /// Appends a bar with the chords of the bar `distance` bars earlier.
    fn push_repeated_bar(&mut self, distance: usize, signs: RepeatSigns) -> Result<()> {
        if self.chart.bars.len() < distance {
            self.add_remark("a bar repeat sign has too few bars before it");
        }
        let source_index = self.chart.bars.len().saturating_sub(distance);
        let source_bar = self.chart.bars.get(source_index).copied().unwrap_or_default();
        self.push_empty_bar(signs)?;
        copy_chords_to_last_bar(&mut self.chart, &source_bar);
        Ok(())
    }

    /// Appends a bar with the chords in `cells`. The number of cells need not equal the number of
    /// beats, so each chord is moved to the proportionally nearest beat and lasts at least one beat.
    fn push_chord_bar(&mut self, cells: &[GridCell], signs: RepeatSigns) -> Result<()> {
        let bar_start = self.chart.length();
        self.push_empty_bar(signs)?;
        let leading_blank_count = cells.iter().take_while(|cell| cell.is_blank()).count();
        let cells = &cells[leading_blank_count..];
        let occupied_cells = cells.iter().enumerate().filter(|(_, cell)| !cell.is_blank());
        let occupied_count = occupied_cells.clone().count();
        let beat_count = select_beat_count(self.meter, occupied_count);

        let mut min_beat = 0;
        for (index, (cell_index, cell)) in occupied_cells.enumerate() {
            let nearest_beat = (2 * cell_index * beat_count + cells.len()) / (2 * cells.len());
            let max_beat = beat_count - (occupied_count - index);
            let beat = nearest_beat.clamp(min_beat, max_beat);
            min_beat = beat + 1;
            if let GridCell::Chord(chord) = cell {
                let offset = self.meter.length().scale_by(beat as i64, beat_count as i64);
                self.chart.push_chord_change(bar_start + offset, chord.clone());
            }
        }
        Ok(())
    }
}

/// Returns the number of equal beats into which to divide a bar of `meter`, which is at least
/// `min_count`. The meter's pulses are preferred if they are of equal length.
fn select_beat_count(meter: Meter, min_count: usize) -> usize {
    let has_equal_pulses = meter.has_quarter_note_pulse() || meter.is_compound();
    let pulse_count = meter.iter_pulses().count();
    if has_equal_pulses && pulse_count >= min_count {
        pulse_count
    } else {
        min_count.max(meter.numerator() as usize)
    }
}

/// Scans the two digits of a time signature: `34` is 3/4, and `12` is 12/8.
fn scan_meter(scanner: &mut Scanner) -> Result<Meter> {
    let text = match (scanner.eat(), scanner.eat()) {
        (Some('1'), Some('2')) => "12/8".to_owned(),
        (Some(numerator), Some(denominator)) => format!("{numerator}/{denominator}"),
        (Some(numerator), None) => format!("{numerator}/"),
        (None, _) => String::new(),
    };
    Ok(text.parse()?)
}

/// Scans a free-text chord quality between asterisks. Returns `None`, and consumes nothing, if the
/// next text is not one.
fn scan_custom_quality<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    let (quality, _) = scanner.after().strip_prefix('*')?.split_once('*')?;
    // An asterisk also starts a section mark such as `*B`.
    let is_section_mark = quality.starts_with(['A', 'B', 'C', 'D', 'V', 'v', 'i'])
        && !quality.starts_with("Add")
        && quality.contains([' ', ',']);
    if quality.len() > MAX_CUSTOM_QUALITY_BYTES
        || quality.contains(['|', '[', '{'])
        || is_section_mark
    {
        return None;
    }
    scanner.jump(scanner.cursor() + quality.len() + 2);
    Some(quality)
}
