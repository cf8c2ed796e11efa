//! Parsing of Humdrum records. Each line is one point in time, with one field per spine.

use std::collections::HashMap;

use bob_music::{
    Bar, Beats, Chart, Key, Meter, Mode, Note, Part, PlayedBeats, RepeatSigns, Score, TempoMap,
};

use super::harmony::{ChordNotation, ChordTimeline};
use super::ties::TieTracker;
use super::token::{count_signature_sharps, parse_key, parse_note_token, parse_rhythm};
use crate::chart_editing::{add_unsorted_chords, try_push_bar};
use crate::decoding::iter_numbered_lines;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::{Music, Piece};
use crate::remark::LineRemarks;

const MAX_SPINE_COUNT: usize = 512;

/// Reads each segment of `text` as a piece. A segment ends when all its spines are terminated.
pub(crate) fn read_segments(text: &str) -> Vec<Piece> {
    let lines: Vec<(usize, &str)> = iter_numbered_lines(text)
        .map(|(line_number, line)| (line_number, line.trim_end()))
        .filter(|(_, line)| !line.is_empty())
        .collect();
    let mut pieces = Vec::new();
    let mut remaining_lines = &lines[..];
    while !has_only_comments(remaining_lines) {
        let terminator_index = remaining_lines.iter().position(|(_, line)| is_terminator(line));
        // Reference records after the last segment belong to that segment.
        let end = match terminator_index {
            Some(index) if !has_only_comments(&remaining_lines[index + 1..]) => index + 1,
            _ => remaining_lines.len(),
        };
        let mut remarks = LineRemarks::default();
        let music = read_segment(&remaining_lines[..end], &mut remarks);
        pieces.push(Piece::new(pieces.len() + 1, music).with_remarks(remarks.collector));
        remaining_lines = &remaining_lines[end..];
    }
    pieces
}

fn has_only_comments(lines: &[(usize, &str)]) -> bool {
    lines.iter().all(|(_, line)| line.starts_with('!'))
}

/// Returns whether `line` terminates every spine.
fn is_terminator(line: &str) -> bool {
    line.starts_with("*-") && line.split('\t').all(|field| field == "*-")
}

/// Reads the numbered, non-empty `lines` of one segment. A final bar line (`==`) is accepted in
/// place of the spine terminators.
fn read_segment(lines: &[(usize, &str)], remarks: &mut LineRemarks) -> Result<Music> {
    let mut parser = SegmentParser::default();
    let mut fields = Vec::new();
    for &(line_number, line) in lines {
        parser.remarks.line_number = line_number;
        fields.clear();
        // Fields are short, so an array pattern is faster than the search for a single `char`.
        fields.extend(line.split(['\t']).map(str::trim));
        parser
            .parse_record(line, &mut fields)
            .map_err(|error| error.with_default_location(Location::Line(line_number)))?;
    }
    let has_final_bar_line = lines
        .iter()
        .rfind(|(_, line)| !line.starts_with('!'))
        .is_some_and(|(_, line)| line.starts_with("=="));
    if !parser.spines.is_empty() && !has_final_bar_line {
        let (last_line_number, last_line) = lines[lines.len() - 1];
        return Err(ReadError::new_malformed(format!(
            "truncated file after {}: expected *- to terminate every spine",
            quote_excerpt(last_line)
        ))
        .with_default_location(Location::Line(last_line_number)));
    }
    parser.into_music(remarks)
}

/// One column of the file.
#[derive(Clone, Copy, Default)]
struct Spine {
    /// The index of the spine's part, or `None` if the spine is not `**kern`.
    part_index: Option<usize>,
    /// The notation of the spine that supplies the chords, or `None` for any other spine.
    chord_notation: Option<ChordNotation>,
    /// Whether the spine is `**recip`, which has only durations.
    is_rhythm: bool,
    /// The end time of the spine's latest note or rest.
    end_time: Beats,
}

/// A section that a label such as `*>A` starts.
struct Section<'a> {
    label: &'a str,
    first_bar_index: usize,
}

/// A note on which a slur starts or ends.
struct SlurEndpoint {
    part_index: usize,
    note_index: usize,
    starts_slur: bool,
    ends_slur: bool,
}

/// The state of a segment that is being parsed.
#[derive(Default)]
struct SegmentParser<'a> {
    chart: Chart,
    parts: Vec<Part<Note>>,
    spines: Vec<Spine>,
    /// The onset of the next data record.
    time: Beats,
    meter: Meter,
    key: Option<Key>,
    /// Whether the file names a key, and not only a key signature.
    is_key_explicit: bool,
    current_bar: Bar,
    /// Each tempo change, as its time in quarter notes and its tempo in quarter notes per minute.
    tempos: Vec<(PlayedBeats, f64)>,
    sections: Vec<Section<'a>>,
    /// The section labels in playing order.
    expansion_list: Vec<&'a str>,
    expansion_list_line_number: usize,
    slur_endpoints: Vec<SlurEndpoint>,
    ties: TieTracker,
    /// The chords, or `None` if no spine has chord symbols.
    chord_timeline: Option<ChordTimeline>,
    remarks: LineRemarks,
}

impl<'a> SegmentParser<'a> {
    /// Parses one `line`, whose tab-separated `fields` the caller has already split.
    fn parse_record(&mut self, line: &'a str, fields: &mut Vec<&'a str>) -> Result<()> {
        if line.starts_with('!') {
            if self.chart.title.is_empty()
                && let Some(record) = line.strip_prefix("!!!OTL")
                && let Some((_, title)) = record.split_once(':')
            {
                self.chart.title = html_escape::decode_html_entities(title).into_owned();
            }
            return Ok(());
        }
        if self.spines.is_empty() && line.starts_with("**") {
            *fields = line.split_whitespace().collect();
            self.spines.resize(fields.len(), Spine::default());
        }
        // Some files align their spines with several consecutive tabs.
        if fields.len() != self.spines.len() {
            fields.retain(|field| !field.is_empty());
        }
        if fields.len() != self.spines.len() {
            return Err(ReadError::new_malformed(format!(
                "wrong number of fields in {}: found {}, expected {} (one per spine)",
                quote_excerpt(line),
                fields.len(),
                self.spines.len()
            )));
        }
        match line.as_bytes()[0] {
            b'*' => self.parse_interpretations(fields),
            b'=' => self.apply_bar_line(fields[0]),
            _ => self.parse_data_record(fields),
        }
    }

    /// Adds the notes and chords in `fields`, and advances to the next time at which an event ends.
    /// A record with a grace note takes no time.
    fn parse_data_record(&mut self, fields: &[&str]) -> Result<()> {
        let mut has_event = false;
        let mut has_grace_note = false;
        let mut chord = None;
        for (spine_index, &field) in fields.iter().enumerate() {
            if matches!(field, "." | "") {
                continue;
            }
            let spine = self.spines[spine_index];
            let duration = if let Some(part_index) = spine.part_index {
                if spine.end_time > self.time {
                    self.remarks.add(
                        "a note or rest starts before the previous one in its spine has ended",
                    );
                }
                let earlier_spines = self.spines[..spine_index].iter();
                let voice =
                    earlier_spines.filter(|spine| spine.part_index == Some(part_index)).count();
                Some(self.parse_data_field(field, part_index, voice.min(255) as u8)?)
            } else if let Some(notation) = spine.chord_notation {
                chord = chord.or(notation.parse_chord(field, &mut self.remarks));
                notation.parse_duration(field)?
            } else if spine.is_rhythm {
                parse_rhythm(field)?
            } else {
                None
            };
            let Some(duration) = duration else { continue };
            self.spines[spine_index].end_time = (self.time + duration).remove_rounding_error();
            has_event = true;
            has_grace_note |= duration == Beats::ZERO;
        }
        if let Some(timeline) = &mut self.chord_timeline {
            if has_event {
                timeline.add_timed_record(self.time, chord);
            } else {
                if chord.is_some() {
                    self.remarks
                        .add("estimated the onset of a chord on a line with no note or rest");
                }
                timeline.add_untimed_record(chord);
            }
        }
        if has_event && !has_grace_note {
            if self.time == self.chart.length() {
                self.current_bar.meter = self.meter;
                self.current_bar.key = self.key;
            }
            let end_times = self.spines.iter().map(|spine| spine.end_time);
            self.time = end_times.filter(|&end| end > self.time).min().unwrap_or(self.time);
        }
        Ok(())
    }

    /// Adds the note or chord in `field` to a part, and returns the duration of its first token.
    fn parse_data_field(&mut self, field: &str, part_index: usize, voice: u8) -> Result<Beats> {
        let notes = &mut self.parts[part_index].notes;
        let mut first_duration = None;
        for text in field.split_ascii_whitespace() {
            let token = parse_note_token(text)?;
            let duration = token.duration.or(first_duration).ok_or_else(|| {
                ReadError::new_malformed(format!(
                    "missing duration in {}: expected a note value, as in 4c",
                    quote_excerpt(text)
                ))
            })?;
            first_duration.get_or_insert(duration);
            if token.lacks_pitch {
                self.remarks.add(format_args!(
                    "read {}, which has no pitch, as a rest",
                    quote_excerpt(text)
                ));
            }
            if let Some(note) = token.note
                && duration > Beats::ZERO
            {
                if token.starts_slur || token.ends_slur {
                    self.slur_endpoints.push(SlurEndpoint {
                        part_index,
                        note_index: notes.len(),
                        starts_slur: token.starts_slur,
                        ends_slur: token.ends_slur,
                    });
                }
                let note = Note { onset: self.time, duration, voice, ..note };
                self.ties.add_note(part_index, &note, token.ends_tie, self.remarks.line_number);
                notes.push(note);
            }
        }
        Ok(first_duration.unwrap_or_default())
    }

    /// Appends the current bar to the chart, unless it is empty.
    fn close_bar(&mut self) -> Result<()> {
        if let Some(timeline) = &mut self.chord_timeline {
            timeline.end_span(self.time);
        }
        let length = self.time - self.chart.length();
        if length > Beats::ZERO {
            try_push_bar(&mut self.chart, Bar { length, ..std::mem::take(&mut self.current_bar) })?;
        }
        Ok(())
    }

    fn apply_bar_line(&mut self, token: &str) -> Result<()> {
        self.close_bar()?;
        if (token.contains(":|") || token.contains(":!"))
            && let Some(last_bar) = self.chart.bars.last_mut()
        {
            last_bar.signs.repeat_end = Some(2);
        }
        self.current_bar.signs.repeat_start |= token.contains("|:") || token.contains("!:");
        Ok(())
    }

    /// Parses an interpretation record, which may terminate, split, add, join or exchange spines.
    fn parse_interpretations(&mut self, fields: &[&'a str]) -> Result<()> {
        let mut new_spines: Vec<Spine> = Vec::with_capacity(fields.len());
        let mut pending_exchange_index = None;
        for (index, &field) in fields.iter().enumerate() {
            let mut spine = self.spines[index];
            match field {
                "*-" => {}
                "*^" => new_spines.extend([spine, spine]),
                "*+" => new_spines.extend([spine, Spine::default()]),
                "*v" if index > 0 && fields[index - 1] == "*v" => {
                    if let Some(joined_spine) = new_spines.last_mut() {
                        joined_spine.end_time = joined_spine.end_time.max(spine.end_time);
                    }
                }
                "*x" => {
                    let new_index = new_spines.len();
                    new_spines.push(spine);
                    match pending_exchange_index.take() {
                        Some(other_index) => new_spines.swap(other_index, new_index),
                        None => pending_exchange_index = Some(new_index),
                    }
                }
                _ => {
                    if field.starts_with("**") {
                        self.start_spine(&mut spine, field);
                    } else if let Some(text) = field.strip_prefix('*')
                        && (spine.part_index.is_some()
                            || (self.parts.is_empty() && spine.chord_notation.is_some()))
                    {
                        self.apply_tandem_interpretation(spine.part_index, text)?;
                    }
                    new_spines.push(spine);
                }
            }
        }
        let spine_count = new_spines.len().max(self.parts.len());
        if spine_count > MAX_SPINE_COUNT {
            return Err(ReadError::new_over_limit(format!(
                "too many spines: found {spine_count}, expected at most {MAX_SPINE_COUNT}"
            )));
        }
        self.spines = new_spines;
        Ok(())
    }

    /// Sets the type of `spine` from its exclusive interpretation `name`. A spine of pitches or
    /// chords that is not read gets a remark.
    fn start_spine(&mut self, spine: &mut Spine, name: &str) {
        let chord_notation = ChordNotation::from_interpretation(name);
        spine.is_rhythm = name == "**recip";
        if name == "**kern" {
            spine.part_index = Some(self.parts.len());
            self.parts.push(Part::default());
        } else if chord_notation.is_some() && self.chord_timeline.is_none() {
            spine.chord_notation = chord_notation;
            self.chord_timeline = Some(ChordTimeline::default());
        } else if chord_notation.is_some()
            || matches!(name, "**harm" | "**rhrm" | "**mens" | "**pitch")
        {
            self.remarks.add(format_args!("ignored a {name} spine"));
        }
    }

    /// Applies an instrument, tempo, meter, key, expansion list or section label. `text` excludes
    /// the leading asterisk. Other interpretations are ignored.
    fn apply_tandem_interpretation(
        &mut self,
        part_index: Option<usize>,
        text: &'a str,
    ) -> Result<()> {
        if let Some(instrument) = text.strip_prefix('I')
            && let Some(part_index) = part_index
        {
            let part = &mut self.parts[part_index];
            if let Some(name) = instrument.strip_prefix('"') {
                part.name = name.to_owned();
            } else if instrument.starts_with(char::is_lowercase) && part.name.is_empty() {
                part.name = instrument.to_owned();
            }
        } else if let Some(tempo_text) = text.strip_prefix("MM") {
            match tempo_text.parse() {
                Ok(tempo) => self.tempos.push((self.time.to_played(), tempo)),
                Err(_) => self.remarks.add(format_args!(
                    "ignored the tempo {}: expected a number such as 120",
                    quote_excerpt(tempo_text)
                )),
            }
        } else if let Some(meter_text) = text.strip_prefix('M') {
            match meter_text.parse() {
                Ok(meter) => self.meter = meter,
                // `*M?` and `*MX` mean an unknown meter and no meter.
                Err(_) if !meter_text.starts_with(|first: char| first.is_ascii_digit()) => {}
                Err(_) => self.remarks.add(format_args!(
                    "ignored the meter {}: expected one such as 3/4",
                    quote_excerpt(meter_text)
                )),
            }
        } else if let Some(signature_text) = text.strip_circumfix("k[", ']') {
            let signature = count_signature_sharps(signature_text);
            if self.key.is_none_or(|key| key.signature() != signature) {
                self.key = Some(Key::from_signature(signature, Mode::Major));
            }
        } else if let Some(key) = parse_key(text) {
            self.key = Some(key);
            self.is_key_explicit = true;
        } else if let Some(labels) = text.strip_circumfix(">[", ']') {
            self.expansion_list = labels.split(',').map(str::trim).collect();
            self.expansion_list_line_number = self.remarks.line_number;
        } else if let Some(label) = text.strip_prefix('>')
            && !label.contains('[')
            && self.sections.last().is_none_or(|section| section.label != label)
        {
            self.close_bar()?;
            self.sections.push(Section { label, first_bar_index: self.chart.bars.len() });
        }
        Ok(())
    }

    fn into_music(mut self, remarks: &mut LineRemarks) -> Result<Music> {
        self.close_bar()?;
        self.apply_expansion_list()?;
        // Slurs are used as phrase marks in a piece that has none.
        if !self.parts.iter().flat_map(|part| &part.notes).any(|note| note.starts_phrase) {
            for endpoint in self.slur_endpoints {
                let note = &mut self.parts[endpoint.part_index].notes[endpoint.note_index];
                note.starts_phrase = endpoint.starts_slur;
                note.ends_phrase = endpoint.ends_slur;
            }
        }
        let mut chart = Chart { tempo_map: TempoMap::new(self.tempos), ..self.chart };
        add_unsorted_chords(&mut chart, self.chord_timeline.unwrap_or_default().chords);
        let mut score = Score { chart, parts: self.parts };
        *remarks = self.remarks;
        self.ties.resolve_unmatched_ends(&mut score, remarks)?;
        // Spines are ordered from the lowest staff to the highest.
        score.parts.reverse();
        Music::from_parsed_score(score, self.is_key_explicit)
    }

    /// Replaces the repeat signs with an expansion list such as `*>[A,A,B]`, unless they give the
    /// same order. A list that is empty or has an unknown label is ignored.
    fn apply_expansion_list(&mut self) -> Result<()> {
        let mut ranges_by_label = HashMap::new();
        for (index, section) in self.sections.iter().enumerate() {
            let next_section = self.sections.get(index + 1);
            let end = next_section.map_or(self.chart.bars.len(), |next| next.first_bar_index);
            ranges_by_label.insert(section.label, section.first_bar_index..end);
        }
        let listed_ranges: Option<Vec<_>> =
            self.expansion_list.iter().map(|label| ranges_by_label.get(label).cloned()).collect();
        if let Some(label) =
            self.expansion_list.iter().find(|&label| !ranges_by_label.contains_key(label))
        {
            self.remarks.add_at(
                self.expansion_list_line_number,
                format_args!(
                    "ignored the expansion list, because no section has the label {}",
                    quote_excerpt(label)
                ),
            );
        }
        let Some(listed_ranges) = listed_ranges.filter(|ranges| !ranges.is_empty()) else {
            return Ok(());
        };
        let mut expanded_chart = self.chart.clone();
        expanded_chart.section_order = std::iter::once(0..self.sections[0].first_bar_index)
            .chain(listed_ranges)
            .filter(|range| !range.is_empty())
            .collect();
        for bar in &mut expanded_chart.bars {
            bar.signs = RepeatSigns::default();
        }
        if expanded_chart.compute_bar_runs()? != self.chart.compute_bar_runs()? {
            self.chart = expanded_chart;
        }
        Ok(())
    }
}
