//! Parsing of a chart's lines of bars, with their repeat signs, endings and chords.

use bob_music::{Bar, Chart, Chord, EndingPasses, Key, Meter, RepeatSigns};

use super::header::parse_meter;
use super::line::trim_cell;
use super::symbol::{Notation, is_chord};
use super::token::{Token, split_tokens, split_unclosed_tokens};
use crate::chart_editing::{copy_chords_to_last_bar, try_push_bar};
use crate::directions::{apply_direction_text, parse_repeat_count};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::remark::RemarkCollector;

/// Appends lines of bars to a chart.
#[derive(Default)]
pub(super) struct BarParser {
    pub chart: Chart,
    pub meter: Meter,
    pub key: Option<Key>,
    pub notation: Notation,
    /// Whether the tune has a closing repeat sign, without which a bare number is not an ending.
    pub has_repeat_sign: bool,
    /// The signs that apply to the next bar.
    pub pending_signs: RepeatSigns,
    /// The number of the current line, from 1.
    pub line_number: usize,
    pub remarks: RemarkCollector,
    /// The index of the first bar of the last line of bars.
    line_start_index: usize,
    /// Whether the last bar came from `%%`, so that an empty bar after it is the same bar.
    is_after_two_bar_repeat: bool,
}

impl BarParser {
    /// Adds a remark on the current line.
    pub(super) fn add_remark(&mut self, message: impl std::fmt::Display) {
        self.remarks.add(Location::Line(self.line_number), message);
    }

    /// Fails with `error`, or adds it as a remark on the current line if the tune is tolerant.
    pub(super) fn tolerate_error(&mut self, error: ReadError) -> Result<()> {
        self.remarks.tolerate_error(Location::Line(self.line_number), error)
    }

    /// Returns the value of `result`. A tolerant tune replaces an error with the value of
    /// `parse_fallback`, if it has one.
    fn recover_value<T>(
        &mut self,
        result: Result<T>,
        parse_fallback: impl FnOnce() -> Option<T>,
    ) -> Result<T> {
        result.or_else(|error| match parse_fallback() {
            Some(value) => self.tolerate_error(error).map(|()| value),
            None => Err(error),
        })
    }

    /// Sets the meter of the next bars from the time signature `text`.
    pub(super) fn set_meter(&mut self, text: &str) -> Result<()> {
        self.meter = self.recover_value(parse_meter(text), || text.parse().ok())?;
        Ok(())
    }

    /// Parses a `line` of cells separated by `|`. A cell is a bar, a repeat count or, outside the
    /// outer bar lines, an annotation.
    pub(super) fn parse_bars(&mut self, line: &str) -> Result<()> {
        self.line_start_index = self.chart.bars.len();
        let last_index = line.matches('|').count();
        for (index, cell) in line.split('|').enumerate() {
            let is_outer_cell = index == 0 || index == last_index;
            let text = cell.trim();
            // A lone colon belongs to the bar line that it touches.
            let ends_repeat = (index < last_index || text.ends_with(" :"))
                && text.ends_with(':')
                && (text.len() > 1 || cell.starts_with(char::is_whitespace));
            self.pending_signs.repeat_start |=
                text.starts_with(':') && (text.len() > 1 || !ends_repeat);
            let text = trim_cell(text);
            if text.is_empty() && (is_outer_cell || !cell.starts_with(char::is_whitespace)) {
                continue;
            }
            // Between bar lines, `X7` is more likely a mistyped chord than a count.
            let follows_repeat =
                self.chart.bars.last().is_some_and(|bar| bar.signs.repeat_end.is_some());
            if let Some(count) = parse_repeat_count(text)
                && (is_outer_cell
                    || follows_repeat
                    || !text.starts_with('X')
                    || self.remarks.is_tolerant())
            {
                self.repeat_line(count, text)?;
                continue;
            }
            let bar_number = self.chart.bars.len() + 1;
            let is_annotation = is_outer_cell
                && !ends_repeat
                && match index {
                    0 => self.apply_leading_text(text),
                    _ => self.apply_trailing_text(text, cell.trim().starts_with('[')),
                }
                .or_else(|error| self.tolerate_error(error).map(|()| false))?;
            if !is_annotation {
                self.pending_signs.repeat_end = ends_repeat.then_some(2);
                self.split_bar_tokens(text)
                    .and_then(|tokens| self.parse_bar(tokens, index == last_index))
                    .map_err(|error| error.with_context(format_args!("bar {bar_number}")))?;
            }
        }
        Ok(())
    }

    /// Splits the `text` of a bar into tokens. A tolerant tune may have an unclosed delimiter, or a
    /// first word such as `D.7`, whose full stop is not a beat.
    fn split_bar_tokens<'a>(&mut self, text: &'a str) -> Result<Vec<Token<'a>>> {
        let (word, remainder) = text.split_once(' ').unwrap_or((text, ""));
        let is_dotted_symbol = self.remarks.is_tolerant()
            && word.contains('.')
            && !word.starts_with(char::is_numeric)
            && !EndingPasses::parse_list(word).is_empty();
        let text = if is_dotted_symbol { remainder } else { text };
        let mut tokens = self.recover_value(split_tokens(text), || split_unclosed_tokens(text))?;
        if is_dotted_symbol {
            tokens.insert(0, Token::Symbol(word.into()));
        }
        Ok(tokens)
    }

    /// Parses a `line` without bar lines, in which a chord is a bar unless the beats are marked.
    pub(super) fn parse_chords(&mut self, line: &str) -> Result<()> {
        self.line_start_index = self.chart.bars.len();
        let tokens = split_tokens(line)?;
        let has_beats = tokens.contains(&Token::Beat);
        let slots_per_bar = if has_beats { self.meter.numerator() as usize } else { 1 };
        let is_slot = |token: &Token| occupies_time(token) && !matches!(token, Token::Dash(_));
        if !tokens.iter().filter(|token| is_slot(token)).count().is_multiple_of(slots_per_bar) {
            let expected = "bar lines around the beats, as in \"| C / G / |\"";
            return Err(ReadError::from_invalid_text("chart line", line, expected));
        }
        self.add_remark(if has_beats {
            "counted beats to find the bars: the line has no bar lines"
        } else {
            "read each chord as a bar: the line has no bar lines"
        });
        let mut bars: Vec<Vec<Token>> = Vec::new();
        let mut slot_count = 0_usize;
        for token in tokens.into_iter().filter(|token| !matches!(token, Token::Dash(_))) {
            let starts_bar = is_slot(&token) && slot_count.is_multiple_of(slots_per_bar);
            slot_count += usize::from(is_slot(&token));
            match bars.last_mut() {
                Some(bar) if !starts_bar => bar.push(token),
                _ => bars.push(vec![token]),
            }
        }
        let bar_count = bars.len();
        for (line_bar_number, tokens) in (1..).zip(bars) {
            if !tokens.iter().any(occupies_time) {
                self.apply_annotations(tokens, false)?;
                continue;
            }
            let bar_number = self.chart.bars.len() + 1;
            self.parse_bar(tokens, line_bar_number == bar_count)
                .map_err(|error| error.with_context(format_args!("bar {bar_number}")))?;
        }
        Ok(())
    }

    /// Applies `text` before a line's first bar line if it is a time signature, the bar's number or
    /// an annotation. Returns `false` if it is a bar.
    fn apply_leading_text(&mut self, text: &str) -> Result<bool> {
        let is_nashville = self.notation.is_nashville();
        if is_time_signature(text) && (!is_nashville || parse_meter(text).is_ok()) {
            return self.set_meter(text).map(|()| true);
        }
        if !is_nashville && text.parse() == Ok(self.chart.bars.len() + 1) {
            return Ok(true);
        }
        let Some(tokens) = split_annotations(text) else { return Ok(false) };
        if let Some(Token::Ending(_, ending)) = tokens.first()
            && !self.has_repeat_sign
        {
            return Err(create_ending_error(ending));
        }
        self.apply_annotations(tokens, false).map(|()| true)
    }

    /// Applies `text` after a line's last bar line if it is a comment, a time signature, a jump or
    /// an annotation. Returns `false` if it is a bar.
    fn apply_trailing_text(&mut self, text: &str, is_bracketed: bool) -> Result<bool> {
        // `|.` is ChordPro's final bar line.
        if text == "." || text.starts_with("# ") || text.starts_with("// ") && !is_chord_list(text)
        {
            return Ok(true);
        }
        if is_time_signature(text) && !self.notation.is_nashville() {
            return self.set_meter(text).map(|()| true);
        }
        // Directions ignore punctuation, but `D C` and `% "Fine"` are bars.
        if !text.contains(['%', '"']) && !is_chord_list(text) && self.apply_direction(text, true) {
            return Ok(true);
        }
        if parse_repeat_phrase(text).is_some() || (is_bracketed && !is_chord_list(text)) {
            return self.apply_annotation(text, true).map(|()| true);
        }
        let Some(tokens) = split_annotations(text) else { return Ok(false) };
        self.apply_annotations(tokens, true).map(|()| true)
    }

    /// Applies `tokens` that are outside any bar, either after the last bar or before the next.
    fn apply_annotations(&mut self, tokens: Vec<Token>, is_after_bar: bool) -> Result<()> {
        for token in tokens {
            match token {
                Token::RepeatCount(count, text) => self.repeat_line(count, text)?,
                Token::Ending(passes, _) => self.pending_signs.ending = passes,
                Token::Quoted(text) | Token::Parenthesised(text) => {
                    self.apply_annotation(text, is_after_bar)?;
                }
                Token::Pin(text) => {
                    return Err(ReadError::from_invalid_text("pin", text, "a pin inside a bar"));
                }
                Token::Symbol(_) | Token::Beat | Token::Dash(_) | Token::BarRepeat(..) => {}
            }
        }
        Ok(())
    }

    /// Applies `text` in quotation marks or parentheses, or skips it with a remark.
    fn apply_annotation(&mut self, text: &str, is_after_bar: bool) -> Result<()> {
        if is_time_signature(text) && !self.notation.is_nashville() {
            let meter = self.meter;
            self.meter = self.recover_value(parse_meter(text), || Some(meter))?;
        } else if is_after_bar && let Some(count) = parse_repeat_phrase(text) {
            self.repeat_line(count, text)?;
        } else if !self.apply_direction(text, is_after_bar) {
            self.add_remark(format_args!("skipped the text {}", quote_excerpt(text)));
        }
        Ok(())
    }

    /// Applies `text` if it is a direction such as `Fine`, and returns whether it is. It belongs to
    /// the last bar if `is_after_bar`, and otherwise to the next.
    pub(super) fn apply_direction(&mut self, text: &str, is_after_bar: bool) -> bool {
        let mut signs = RepeatSigns::default();
        apply_direction_text(&mut signs, text);
        match self.chart.bars.last_mut() {
            Some(bar) if is_after_bar => apply_direction_text(&mut bar.signs, text),
            _ => apply_direction_text(&mut self.pending_signs, text),
        }
        signs != RepeatSigns::default()
    }

    /// Applies a repeat `count`, written as `text`, after the last line of bars.
    pub(super) fn repeat_line(&mut self, count: u8, text: &str) -> Result<()> {
        let bars = &mut self.chart.bars;
        if let Some(last_count) = bars.last_mut().and_then(|bar| bar.signs.repeat_end.as_mut()) {
            *last_count = count;
            return Ok(());
        }
        // The count closes an open repeat. Otherwise it applies to the bars since the line's start
        // or its last repeat.
        let closed_count =
            bars.iter().rposition(|bar| bar.signs.repeat_end.is_some()).map_or(0, |i| i + 1);
        let open_offset = bars[closed_count..].iter().rposition(|bar| bar.signs.repeat_start);
        let start_index = open_offset
            .map_or(closed_count.max(self.line_start_index), |offset| closed_count + offset);
        self.repeat_bars(start_index, count, text).or_else(|error| {
            self.tolerate_error(error)?;
            if let Some(bar) = self.chart.bars.last_mut() {
                bar.signs.repeat_end = Some(count);
            }
            Ok(())
        })
    }

    /// Encloses the bars from `start_index` in repeat signs, so that they are played `count` times.
    pub(super) fn repeat_bars(&mut self, start_index: usize, count: u8, text: &str) -> Result<()> {
        let bars = &mut self.chart.bars[start_index..];
        let has_inner_repeat =
            bars.iter().any(|bar| bar.signs.repeat_end.is_some() || !bar.signs.ending.is_empty());
        if bars.is_empty() || has_inner_repeat {
            let expected = "a count of one or more bars without repeats or endings of their own";
            return Err(ReadError::from_invalid_text("repeat count", text, expected));
        }
        bars[0].signs.repeat_start = true;
        bars[bars.len() - 1].signs.repeat_end = Some(count);
        Ok(())
    }

    /// Parses the `tokens` of one bar. If `ends_line`, a repeat count applies to the whole line.
    fn parse_bar(&mut self, mut tokens: Vec<Token>, ends_line: bool) -> Result<()> {
        self.apply_leading_number(&mut tokens)?;
        let has_chord = tokens.iter().any(|token| matches!(token, Token::Symbol(_)));
        let (mut pin, mut line_repeat) = (None, None);
        let mut slots = Vec::new();
        for token in tokens {
            match token {
                Token::Ending(passes, text) => {
                    if self.notation.is_nashville() && !self.has_repeat_sign {
                        self.tolerate_error(create_ending_error(text))?;
                    }
                    self.pending_signs.ending = passes;
                }
                Token::Pin(text) if pin.is_some() => {
                    return Err(ReadError::from_invalid_text("pin", text, "one pin in a bar"));
                }
                Token::Pin(text) => {
                    pin = Some(text.parse().map_err(|e| ReadError::from(e).with_token(text))?);
                }
                Token::RepeatCount(count, _) if self.pending_signs.repeat_end.is_some() => {
                    self.pending_signs.repeat_end = Some(count);
                }
                Token::RepeatCount(count, text) if ends_line => line_repeat = Some((count, text)),
                Token::RepeatCount(_, text) => {
                    let expected = "a count after a bar line, as in \"| C | G | x2\"";
                    self.tolerate_error(ReadError::from_invalid_text(
                        "repeat count",
                        text,
                        expected,
                    ))?;
                }
                Token::Parenthesised(text) if !has_chord && Chord::is_no_chord_symbol(text) => {
                    slots.push(Token::Symbol(text.into()));
                }
                Token::Parenthesised(text)
                    if !is_time_signature(text) && text.split_whitespace().all(is_chord) =>
                {
                    self.add_remark("skipped an alternative chord in parentheses");
                }
                Token::Quoted(text) | Token::Parenthesised(text) => {
                    self.apply_annotation(text, false)?;
                }
                Token::Symbol(_) | Token::Beat | Token::Dash(_) | Token::BarRepeat(..) => {
                    slots.push(token);
                }
            }
        }
        if self.remarks.is_tolerant() {
            self.remove_invalid_ending(&mut slots)?;
        }
        let signs = std::mem::take(&mut self.pending_signs);
        self.push_bar(Bar { key: self.key, pin, signs, ..Bar::from_meter(self.meter) }, &slots)?;
        line_repeat.map_or(Ok(()), |(count, text)| self.repeat_line(count, text))
    }

    /// Removes the first of a bar's `slots` if it is no chord but has or follows the number of an
    /// ending, as in `5` or `1.Xm`. Release 0.2.1 read such a word as an ending.
    fn remove_invalid_ending(&mut self, slots: &mut Vec<Token>) -> Result<()> {
        let Some(Token::Symbol(symbol)) = slots.first() else { return Ok(()) };
        let passes = [EndingPasses::parse_list(symbol), self.pending_signs.ending]
            .into_iter()
            .find(|passes| !passes.is_empty());
        let mut unused_remarks = RemarkCollector::default();
        if let Some(passes) = passes
            && symbol.parse::<Chord>().is_err()
            && !Chord::is_no_chord_symbol(symbol)
            && let Err(error) =
                self.notation.parse_chord(symbol, self.key, Location::Unknown, &mut unused_remarks)
        {
            self.tolerate_error(error)?;
            self.pending_signs.ending = passes;
            slots.remove(0);
        }
        Ok(())
    }

    /// Removes and applies a time signature, or an ending without a full stop, before a chord.
    fn apply_leading_number(&mut self, tokens: &mut Vec<Token>) -> Result<()> {
        let [Token::Symbol(text), others @ ..] = &tokens[..] else { return Ok(()) };
        if self.notation.is_nashville() || !others.iter().any(occupies_time) {
            return Ok(());
        }
        if is_time_signature(text) {
            self.meter = parse_meter(text)?;
        } else if self.has_repeat_sign && matches!(text.as_bytes(), [b'1'..=b'4']) {
            self.pending_signs.ending = EndingPasses::parse_list(text);
        } else {
            return Ok(());
        }
        tokens.remove(0);
        Ok(())
    }

    /// Appends `bar` with the chords, beats or bar repeat in `slots`.
    fn push_bar(&mut self, bar: Bar, slots: &[Token]) -> Result<()> {
        let are_beats = |slots: &[Token]| slots.iter().all(|slot| *slot == Token::Beat);
        if std::mem::take(&mut self.is_after_two_bar_repeat)
            && are_beats(slots)
            && let Some(last_bar) = self.chart.bars.last_mut()
        {
            *last_bar = Bar { pin: bar.pin, signs: bar.signs, ..*last_bar };
            return Ok(());
        }
        if let [Token::BarRepeat(bar_count, sign), others @ ..] = slots
            && are_beats(others)
        {
            return self.push_repeated_bars(bar, *bar_count, sign);
        }
        let bar_start = self.chart.length();
        try_push_bar(&mut self.chart, bar)?;
        let slot_count = count_slots(slots, self.meter);
        let beat_count = self.meter.numerator() as usize;
        if slot_count > beat_count
            && !slot_count.is_multiple_of(beat_count)
            && slots.contains(&Token::Beat)
        {
            let meter = self.meter;
            self.add_remark(format_args!("divided a bar of {meter} into {slot_count} equal beats"));
        }
        for (slot_index, slot) in (0..).zip(slots) {
            let chord = match slot {
                Token::Symbol(symbol) if Chord::is_no_chord_symbol(symbol) => None,
                Token::Symbol(symbol) => {
                    let location = Location::Line(self.line_number);
                    let result =
                        self.notation.parse_chord(symbol, self.key, location, &mut self.remarks);
                    Some(self.recover_value(result, || symbol.parse().ok())?)
                }
                Token::Dash(dash) if slots.len() > 1 && slots.len() != beat_count => {
                    let expected = "a chord or a dash for every beat, as in \"C - G -\"";
                    return Err(ReadError::from_invalid_text("dash", dash, expected));
                }
                Token::BarRepeat(_, sign) => {
                    let expected = "a bar with no other chords";
                    return Err(ReadError::from_invalid_text("repeat sign", sign, expected));
                }
                _ => continue,
            };
            let offset = self.meter.length().scale_by(slot_index, slot_count as i64);
            self.chart.push_chord_change(bar_start + offset, chord);
        }
        Ok(())
    }

    /// Appends copies of the last `bar_count` bars' chords, with the signs of `bar` around them.
    fn push_repeated_bars(&mut self, bar: Bar, bar_count: usize, sign: &str) -> Result<()> {
        let start_index = self.chart.bars.len().checked_sub(bar_count).ok_or_else(|| {
            ReadError::new_malformed(format!(
                "repeat sign {sign} has no previous bar: expected a chord symbol"
            ))
            .with_token(sign)
        })?;
        for offset in 0..bar_count {
            let mut signs = if offset == 0 { bar.signs } else { RepeatSigns::default() };
            signs.repeat_end = bar.signs.repeat_end.filter(|_| offset + 1 == bar_count);
            let source = self.chart.bars[start_index + offset];
            try_push_bar(&mut self.chart, Bar { signs, ..bar })?;
            copy_chords_to_last_bar(&mut self.chart, &source);
        }
        self.is_after_two_bar_repeat = bar_count == 2;
        Ok(())
    }
}

fn occupies_time(token: &Token) -> bool {
    matches!(token, Token::Symbol(_) | Token::Beat | Token::Dash(_) | Token::BarRepeat(..))
}

fn is_chord_list(text: &str) -> bool {
    text.split([' ', '/']).filter(|word| !word.is_empty()).all(is_chord)
}

/// Returns the tokens of `text` if none of them occupies time.
fn split_annotations(text: &str) -> Option<Vec<Token<'_>>> {
    split_tokens(text).ok().filter(|tokens| !tokens.iter().any(occupies_time))
}

/// Returns whether `text` is a fraction such as `3/4`, which may still be an invalid meter.
fn is_time_signature(text: &str) -> bool {
    text.contains('/') && text.parse::<Meter>().is_ok()
}

/// Parses a repeat count in words, such as `3 times`, `twice` or `play 4x`.
fn parse_repeat_phrase(text: &str) -> Option<u8> {
    let text = text.to_lowercase();
    match text.trim_start_matches("play").trim_start_matches("repeat").trim() {
        "twice" => Some(2),
        "" if text == "repeat" => Some(2),
        phrase => parse_repeat_count(&phrase.replace("times", "x")),
    }
}

fn create_ending_error(text: &str) -> ReadError {
    ReadError::from_invalid_text("ending", text, "a repeat sign \":|\" for it to belong to")
}

/// Returns the number of equal slots into which `tokens` divide a bar. With beat signs, a token
/// lasts at most one beat, unless the tokens match the dotted pulses of a compound `meter`.
fn count_slots(tokens: &[Token], meter: Meter) -> usize {
    let matches_pulses = meter.is_compound() && tokens.len() == meter.iter_pulses().count();
    if tokens.contains(&Token::Beat) && !matches_pulses {
        tokens.len().max(meter.numerator() as usize)
    } else {
        tokens.len()
    }
}
