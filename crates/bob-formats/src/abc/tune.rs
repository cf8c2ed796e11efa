//! Assembly of one ABC tune from its fields and voices.

use std::ops::Range;

use bob_music::{Beats, Chart, Key, PlayedBeats, Score, TempoMap};
use unscanny::Scanner;

use super::chord_symbols::{parse_chord_symbols, select_chords};
use super::fields::{Field, parse_part_order, parse_tempo};
use super::music_line::parse_until_inline_field;
use super::settings::VoiceSettings;
use super::text_encoding::unescape_text;
use super::voice::{Section, VoiceBuilder};
use crate::chart_editing::add_unsorted_chords;
use crate::directions::{extend_endings, pair_coda_signs};
use crate::error::{ReadError, Result, quote_excerpt};
use crate::piece::Music;
use crate::remark::LineRemarks;

const MAX_VOICE_COUNT: usize = 256;

/// The state of a tune that is being parsed.
#[derive(Default)]
pub(super) struct TuneBuilder {
    pub(super) remarks: LineRemarks,
    reference_number: usize,
    /// Holds the title and the feel. The bars are stored in the voices until parsing ends.
    chart: Chart,
    /// The settings with which each new voice starts.
    header_settings: VoiceSettings,
    is_in_body: bool,
    /// The header's `Q:` value, which cannot be parsed until the unit note length is known, and its
    /// line number.
    header_tempo: (String, usize),
    /// Each tempo change, as its time in quarter notes and its tempo in quarter notes per minute.
    tempos: Vec<(PlayedBeats, f64)>,
    /// The section labels from the `P:` header, in playing order.
    part_order: Vec<char>,
    part_order_line_number: usize,
    voices: Vec<VoiceBuilder>,
    /// The header's `V:` values, which are applied once the key is known, and their line numbers.
    pending_voice_fields: Vec<(String, usize)>,
    current_voice_index: usize,
    /// The start of the last section that began before any `V:` field. New voices start there.
    new_voice_start_time: Beats,
}

impl TuneBuilder {
    /// Creates an empty tune. An `X:` field overrides `reference_number`.
    pub(super) fn new(reference_number: usize, header_settings: VoiceSettings) -> Self {
        Self { reference_number, header_settings, ..Self::default() }
    }

    pub(super) fn reference_number(&self) -> usize {
        self.reference_number
    }

    pub(super) fn title(&self) -> &str {
        &self.chart.title
    }

    /// Returns whether a `K:` field or a music line has ended the header.
    pub(super) fn is_in_body(&self) -> bool {
        self.is_in_body
    }

    /// Parses one `line` of music, including its inline fields.
    pub(super) fn parse_music_line(&mut self, line: &str) -> Result<()> {
        if !self.is_in_body {
            self.remarks
                .add("the music starts before any K: field, and was read with no key signature");
            self.begin_body()?;
        }
        let mut scanner = Scanner::new(line);
        while let Some(field) = parse_until_inline_field(
            &mut scanner,
            &mut self.voices[self.current_voice_index],
            &mut self.remarks,
        )? {
            self.apply_field(field)?;
        }
        Ok(())
    }

    /// Applies `field` to the header or, once the body has begun, to the current voice.
    pub(super) fn apply_field(&mut self, field: Field) -> Result<()> {
        if field.name == 'T' && self.chart.title.is_empty() {
            self.chart.title = unescape_text(field.value).into_owned();
            Ok(())
        } else if !self.is_in_body {
            self.apply_header_field(field)
        } else if field.name == 'V' {
            self.select_voice(field.value)
        } else {
            self.apply_body_field(field)
        }
    }

    fn apply_header_field(&mut self, field: Field) -> Result<()> {
        let Field { name, value } = field;
        match name {
            'X' => self.reference_number = value.parse().unwrap_or(self.reference_number),
            'R' => self.chart.feel = value.parse().ok(),
            'Q' => self.header_tempo = (value.to_owned(), self.remarks.line_number),
            'P' => {
                self.part_order = parse_part_order(value, &mut self.remarks)?;
                self.part_order_line_number = self.remarks.line_number;
            }
            'V' => self.pending_voice_fields.push((value.to_owned(), self.remarks.line_number)),
            'K' => {
                self.header_settings.apply_field(field, &mut self.remarks)?;
                self.begin_body()?;
            }
            _ => self.header_settings.apply_field(field, &mut self.remarks)?,
        }
        Ok(())
    }

    fn apply_body_field(&mut self, field: Field) -> Result<()> {
        let voice = &mut self.voices[self.current_voice_index];
        let is_default_voice = voice.part.name.is_empty();
        match (field.name, field.value.as_bytes()) {
            ('Q', _) => {
                if let Some(tempo) = parse_tempo(
                    field.value,
                    voice.settings.resolve_unit_length(),
                    &mut self.remarks,
                ) {
                    self.tempos.push(((voice.start_time + voice.time).to_played(), tempo));
                }
            }
            ('P', &[label @ b'A'..=b'Z']) if !self.part_order.is_empty() => {
                voice.start_section(char::from(label))?;
                if is_default_voice {
                    self.new_voice_start_time = voice.time;
                }
            }
            ('K', _) => voice.clear_accidentals(),
            _ => {}
        }
        voice.settings.apply_field(field, &mut self.remarks)?;
        // Fields between the header and the first `V:` field or note apply to every voice.
        if is_default_voice && voice.time == Beats::ZERO {
            self.header_settings = voice.settings;
        }
        Ok(())
    }

    /// Ends the header and creates the initial voices.
    fn begin_body(&mut self) -> Result<()> {
        self.is_in_body = true;
        // The unit note length is fixed here, so that a later change of meter does not affect it.
        let unit_length = self.header_settings.resolve_unit_length();
        self.header_settings.unit_length = Some(unit_length);
        let current_line_number = self.remarks.line_number;
        let (tempo_text, tempo_line_number) = &self.header_tempo;
        self.remarks.line_number = *tempo_line_number;
        if let Some(tempo) = parse_tempo(tempo_text, unit_length, &mut self.remarks) {
            self.tempos.push((PlayedBeats::ZERO, tempo));
        }
        for (value, line_number) in std::mem::take(&mut self.pending_voice_fields) {
            self.remarks.line_number = line_number;
            self.select_voice(&value)?;
        }
        self.remarks.line_number = current_line_number;
        if self.voices.is_empty() {
            self.voices.push(VoiceBuilder::new("1", self.header_settings, Beats::ZERO));
        }
        self.current_voice_index = 0;
        Ok(())
    }

    /// Makes the voice in the `V:` field's `value` current, creating it if necessary.
    fn select_voice(&mut self, value: &str) -> Result<()> {
        let (id, properties) = value.split_once(char::is_whitespace).unwrap_or((value, ""));
        self.current_voice_index = match self.voices.iter().position(|voice| voice.id == id) {
            Some(index) => index,
            None if self.voices.len() == MAX_VOICE_COUNT => {
                return Err(ReadError::new_over_limit(format!(
                    "voice {} exceeds the limit of {MAX_VOICE_COUNT} voices in a tune",
                    quote_excerpt(id)
                )));
            }
            None => {
                let voice = VoiceBuilder::new(id, self.header_settings, self.new_voice_start_time);
                self.voices.push(voice);
                self.voices.len() - 1
            }
        };
        let voice = &mut self.voices[self.current_voice_index];
        voice.settings.apply_clef_properties(properties, &mut self.remarks);
        if let Some(name) = parse_voice_name(properties) {
            voice.part.name = name;
        } else if voice.part.name.is_empty() {
            voice.part.name = id.to_owned();
        }
        Ok(())
    }

    /// Combines the voices into a score. The bars come from the longest voice that starts at time
    /// zero, and the chords from the first voice that has any.
    pub(super) fn take_music(&mut self) -> Result<Music> {
        for voice in &mut self.voices {
            voice.finish_parsing()?;
        }
        // `max_by_key` returns the last maximum, so the order is reversed to prefer the first.
        let longest_voice = self
            .voices
            .iter_mut()
            .rev()
            .max_by_key(|voice| (voice.start_time == Beats::ZERO, voice.chart.length()))
            .expect("begin_body creates at least one voice");
        let mut chart = Chart {
            bars: std::mem::take(&mut longest_voice.chart.bars),
            tempo_map: TempoMap::new(std::mem::take(&mut self.tempos)),
            ..self.chart.clone()
        };
        extend_endings(&mut chart.bars);
        pair_coda_signs(&mut chart.bars);
        chart.section_order =
            build_section_order(&longest_voice.sections, &self.part_order, chart.bars.len());
        let has_section =
            |label: char| longest_voice.sections.iter().any(|section| section.label == label);
        for label in
            ('A'..='Z').filter(|&label| self.part_order.contains(&label) && !has_section(label))
        {
            self.remarks.add_at(
                self.part_order_line_number,
                format_args!(
                    "ignored {label} in the part order, because no P:{label} field starts that part"
                ),
            );
        }

        let symbols_by_voice = self
            .voices
            .iter()
            .map(|voice| parse_chord_symbols(&voice.quoted_texts, &mut self.remarks))
            .collect();
        let chords = select_chords(symbols_by_voice, chart.length(), &mut self.remarks);
        add_unsorted_chords(&mut chart, chords);
        let is_key_explicit = chart.initial_key() != Key::default();
        let parts = self.voices.drain(..).map(|voice| voice.part).collect();
        Music::from_parsed_score(Score { chart, parts }, is_key_explicit)
    }
}

/// Returns the value of `name="..."` or `nm="..."` in the `properties` of a `V:` field, if present.
fn parse_voice_name(properties: &str) -> Option<String> {
    let padded_properties = format!(" {properties}");
    [" name=\"", " nm=\""].iter().find_map(|prefix| {
        let (_, remainder) = padded_properties.split_once(prefix)?;
        let (name, _) = remainder.split_once('"')?;
        Some(unescape_text(name).into_owned())
    })
}

/// Returns the ranges of bars to play: those before the first section, then the first section with
/// each label in `part_order`. The result is empty if no label matches one of `sections`.
fn build_section_order(
    sections: &[Section],
    part_order: &[char],
    bar_count: usize,
) -> Vec<Range<usize>> {
    let compute_label_index = |label: char| label as usize - 'A' as usize;
    let mut ranges_by_label = [const { None }; 26];
    for (index, section) in sections.iter().enumerate() {
        let end = sections.get(index + 1).map_or(bar_count, |next| next.first_bar_index);
        ranges_by_label[compute_label_index(section.label)]
            .get_or_insert(section.first_bar_index..end);
    }
    let mut ranges: Vec<Range<usize>> = part_order
        .iter()
        .filter_map(|&label| ranges_by_label[compute_label_index(label)].clone())
        .collect();
    if !ranges.is_empty() {
        ranges.insert(0, 0..sections[0].first_bar_index);
    }
    ranges.retain(|range| !range.is_empty());
    ranges
}
