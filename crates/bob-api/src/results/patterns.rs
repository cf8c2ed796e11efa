//! The significant repeats in some melodies.

use std::ops::Range;
use std::path::PathBuf;

use bob_engrave::{PatternHighlight, Sheet, Transposition, render_html_head, render_sheets_svg};
use bob_formats::note_table::escape_cell;
use bob_formats::text::format_count;
use bob_music::{Chart, Part, Score};
use bob_viewpoints::{Event, Melody, Pattern, TOP_VOICE};
use serde_json::{Value, json};

use super::piece_indices::clone_at_indices;
use crate::context::TaskContext;
use crate::error::Result;
use crate::input_files::InputFiles;
use crate::output::export::{ENGRAVED_FORMATS, Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;
use crate::table::{Column, Table};

const LETTER_COUNT: usize = 26;

/// The significant repeats in some melodies.
///
/// They are written as a marked score in HTML or SVG, a CSV table of notes, or JSON.
#[derive(Debug, Clone)]
pub struct PatternResults {
    pub(crate) melodies: Vec<Melody>,
    pub(crate) patterns: Vec<Vec<Pattern>>,
    pub(crate) input_files: InputFiles,
}

/// One note of one occurrence of a pattern.
struct PatternRow<'a> {
    melody: &'a Melody,
    pattern: &'a Pattern,
    rank: usize,
    occurrence_number: usize,
    note_number: usize,
    note: &'a Event,
}

impl PatternResults {
    /// Returns the melodies that were searched. There is at least one.
    pub fn melodies(&self) -> &[Melody] {
        &self.melodies
    }

    /// Returns the patterns of each of [`Self::melodies`], with the most significant first.
    pub fn patterns(&self) -> &[Vec<Pattern>] {
        &self.patterns
    }

    /// Checks each of `paths` as [`Export::check_output`] does, and returns the options to save each
    /// with. A transposition applies to the scores among them, and is an error if there is none.
    pub fn check_outputs(paths: &[PathBuf], options: ExportOptions) -> Result<Vec<ExportOptions>> {
        let mut has_score = false;
        let mut path_options = Vec::new();
        for path in paths {
            let format = Self::check_output(path, ExportOptions::default())?;
            let is_score = ENGRAVED_FORMATS.contains(&format);
            has_score |= is_score;
            path_options.push(if is_score { options } else { ExportOptions::default() });
        }
        options.check_transposition(has_score)?;
        Ok(path_options)
    }

    /// Returns the patterns of the melodies at `indices`, in that order.
    ///
    /// # Errors
    ///
    /// Fails if `indices` is empty or has an index past the last melody.
    pub fn select_pieces(&self, indices: &[usize]) -> Result<Self> {
        Ok(Self {
            melodies: clone_at_indices(&self.melodies, indices)?,
            patterns: clone_at_indices(&self.patterns, indices)?,
            input_files: self.input_files.clone(),
        })
    }

    /// Lists each melody's patterns, one to a line.
    pub fn format_summary(&self) -> String {
        let mut lines = Vec::new();
        for (melody, patterns) in self.iter_pieces() {
            lines.push(format!("{}: {}", melody.name, format_count(patterns.len(), "pattern")));
            for (rank, pattern) in patterns.iter().enumerate() {
                let bars: Vec<_> = pattern
                    .starts
                    .iter()
                    .map(|&note| find_bar_number(melody, note).to_string())
                    .collect();
                let caption = format_caption(patterns, rank);
                lines.push(format!("  {caption}, from bars {}", bars.join(", ")));
            }
        }
        lines.join("\n")
    }

    /// Formats every occurrence of every pattern as one line of JSON, without a line break.
    pub fn format_json(&self) -> String {
        let pieces = self.iter_pieces().map(|(melody, patterns)| {
            let patterns: Vec<_> =
                (0..patterns.len()).map(|rank| pattern_to_json(melody, patterns, rank)).collect();
            json!({ "name": melody.name, "patterns": patterns })
        });
        json!({ "pieces": pieces.collect::<Vec<_>>() }).to_string()
    }

    /// Builds a table with a row for each note of each occurrence, and the columns and values of the
    /// CSV file: `piece`, `pattern`, `level`, `bits`, `occurrence`, `note`, `onset` and `pitch`.
    pub fn to_table(&self) -> Table {
        let all_rows = self.list_rows();
        let rows = || all_rows.iter();
        let round_bits = |row: &PatternRow| format_bits(row.pattern).parse().unwrap_or(f64::NAN);
        Table::from_columns([
            ("piece", Column::from_texts(rows().map(|row| &row.melody.name))),
            ("pattern", Column::from_texts(rows().map(|row| format_label(row.rank)))),
            ("level", Column::from_texts(rows().map(|row| row.pattern.level.name()))),
            ("bits", Column::from_floats(rows().map(round_bits))),
            ("occurrence", Column::from_counts(rows().map(|row| row.occurrence_number))),
            ("note", Column::from_counts(rows().map(|row| row.note_number))),
            ("onset", Column::from_floats(rows().map(|row| row.note.onset.to_f64()))),
            ("pitch", Column::from_counts(rows().map(|row| row.note.pitch.into()))),
        ])
    }

    fn iter_pieces(&self) -> impl Iterator<Item = (&Melody, &[Pattern])> {
        self.melodies.iter().zip(self.patterns.iter().map(Vec::as_slice))
    }

    fn list_rows(&self) -> Vec<PatternRow<'_>> {
        let mut rows = Vec::new();
        for (melody, patterns) in self.iter_pieces() {
            for (rank, pattern) in patterns.iter().enumerate() {
                for (occurrence_number, indices) in (1..).zip(pattern.iter_occurrences()) {
                    rows.extend(indices.map(|index| PatternRow {
                        melody,
                        pattern,
                        rank,
                        occurrence_number,
                        note_number: index + 1,
                        note: &melody.notes[index],
                    }));
                }
            }
        }
        rows
    }

    fn format_csv(&self) -> String {
        let mut csv = "piece,pattern,level,bits,occurrence,note,onset,pitch\n".to_owned();
        let rows = self.list_rows();
        for pattern_rows in rows.chunk_by(|a, b| std::ptr::eq(a.pattern, b.pattern)) {
            let PatternRow { melody, pattern, rank, .. } = pattern_rows[0];
            let prefix = format!(
                "{},{},{},{}",
                escape_cell(&melody.name),
                format_label(rank),
                pattern.level.name(),
                format_bits(pattern)
            );
            for PatternRow { occurrence_number, note_number, note, .. } in pattern_rows {
                let onset = note.onset.to_f64();
                csv +=
                    &format!("{prefix},{occurrence_number},{note_number},{onset},{}\n", note.pitch);
            }
        }
        csv
    }

    fn engrave_sheets(&self, transposition: Transposition) -> Vec<Sheet> {
        let engrave_sheet = |(melody, patterns): (&Melody, &[Pattern])| {
            let highlights: Vec<_> = patterns
                .iter()
                .enumerate()
                .map(|(rank, pattern)| PatternHighlight {
                    name: format_label(rank),
                    caption: format_caption(patterns, rank),
                    occurrences: pattern.iter_occurrences().collect(),
                })
                .collect();
            let chart = Chart { title: melody.name.clone(), ..melody.chart.clone() };
            let parts = vec![Part { notes: melody.extract_voice(TOP_VOICE), ..Part::default() }];
            Sheet::with_patterns(&Score { chart, parts }, transposition, &highlights)
        };
        self.iter_pieces().map(engrave_sheet).collect()
    }
}

impl Export for PatternResults {
    const FORMATS: &'static [OutputFormat] =
        &[OutputFormat::Html, OutputFormat::Svg, OutputFormat::Csv, OutputFormat::Json];
    const TRANSPOSABLE_FORMATS: &'static [OutputFormat] = ENGRAVED_FORMATS;

    fn input_files(&self) -> &InputFiles {
        &self.input_files
    }

    fn encode_as(
        &self,
        format: OutputFormat,
        options: ExportOptions,
        _context: &TaskContext,
    ) -> Result<Vec<u8>> {
        check_format::<Self>(format, options)?;
        let text = match format {
            OutputFormat::Html => {
                let sheets = self.engrave_sheets(options.transposition);
                let sections: String = sheets.iter().map(Sheet::render_html_section).collect();
                render_html_head("Patterns") + &sections
            }
            OutputFormat::Svg => render_sheets_svg(&self.engrave_sheets(options.transposition)),
            OutputFormat::Csv => self.format_csv(),
            _ => self.format_json() + "\n",
        };
        Ok(text.into_bytes())
    }
}

fn pattern_to_json(melody: &Melody, patterns: &[Pattern], rank: usize) -> Value {
    let occurrence_to_json = |indices: Range<usize>| {
        let notes = melody.notes[indices.clone()].iter();
        json!({
            "first_note": indices.start + 1,
            "last_note": indices.end,
            "bar": find_bar_number(melody, indices.start),
            "notes": notes.map(|note| (note.onset.to_f64(), note.pitch)).collect::<Vec<_>>(),
        })
    };
    let pattern = &patterns[rank];
    json!({
        "name": format_label(rank),
        "level": pattern.level.name(),
        "length": pattern.note_count,
        "bits": pattern.significance_bits,
        "within": list_enclosing_labels(patterns, rank),
        "occurrences": pattern.iter_occurrences().map(occurrence_to_json).collect::<Vec<_>>(),
    })
}

/// Describes the pattern at `rank` in one line.
fn format_caption(patterns: &[Pattern], rank: usize) -> String {
    let Pattern { level, note_count, starts, significance_bits } = &patterns[rank];
    let mut caption = format!(
        "{}: {note_count} notes, {} times, {}, {significance_bits:.0} bits",
        format_label(rank),
        starts.len(),
        level.name()
    );
    let enclosing_labels = list_enclosing_labels(patterns, rank);
    if !enclosing_labels.is_empty() {
        caption += &format!(", within {}", enclosing_labels.join(" and "));
    }
    caption
}

/// Lists the labels of the patterns that contain the one at `rank`.
fn list_enclosing_labels(patterns: &[Pattern], rank: usize) -> Vec<String> {
    (0..patterns.len())
        .filter(|&outer_rank| patterns[rank].is_within(&patterns[outer_rank]))
        .map(format_label)
        .collect()
}

/// Labels the ranks from 0 as A to Z, then A2 to Z2, and so on.
fn format_label(rank: usize) -> String {
    let letter = char::from(b'A' + (rank % LETTER_COUNT) as u8);
    match rank / LETTER_COUNT {
        0 => letter.to_string(),
        cycle => format!("{letter}{}", cycle + 1),
    }
}

/// Formats the significance of `pattern` to the precision of the table.
fn format_bits(pattern: &Pattern) -> String {
    format!("{:.2}", pattern.significance_bits)
}

/// Returns the bar, counted from 1, that contains the note at `note_index`.
fn find_bar_number(melody: &Melody, note_index: usize) -> usize {
    melody.chart.find_bar_index(melody.notes[note_index].onset) + 1
}
