//! Predictions as rows with IDyOM's columns, from which both the CSV file and the table are built.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use bob_formats::note_table::escape_cell;
use bob_viewpoints::{Alphabet, Melody, Prediction, Target};
use rayon::prelude::*;

use crate::table::{Column, Table, push_text, widen_decimal};

/// The number of melodies whose CSV text is in memory at once.
const CSV_BATCH_MELODIES: usize = 64;

/// The estimated length of a numeric CSV cell, for reserving memory.
const CELL_BYTES: usize = 8;

/// A view of some predictions as one row for each note.
pub(super) struct PredictionRows<'a> {
    pub melodies: &'a [Melody],
    pub predictions: &'a [Prediction],
    pub alphabets: &'a [Alphabet],
}

#[derive(Clone, Copy)]
enum Cell {
    /// The name of the row's melody.
    MelodyName,
    Integer(usize),
    Float(f32),
}

impl PredictionRows<'_> {
    pub(super) fn uses_slices(&self) -> bool {
        self.melodies[0].encoding.uses_slices
    }

    pub(super) fn write_csv(&self, writer: &mut impl Write) -> io::Result<()> {
        let names: Vec<_> = self.create_columns().into_iter().map(|(name, _)| name).collect();
        writeln!(writer, "{}", names.join(","))?;
        let indices: Vec<_> = (0..self.melodies.len()).collect();
        for batch in indices.chunks(CSV_BATCH_MELODIES) {
            let texts: Vec<_> =
                batch.par_iter().map(|&index| self.format_csv_rows(index, names.len())).collect();
            for text in texts {
                writer.write_all(text.as_bytes())?;
            }
        }
        Ok(())
    }

    fn format_csv_rows(&self, melody_index: usize, column_count: usize) -> String {
        let name = escape_cell(&self.melodies[melody_index].name);
        let row_bytes = name.len() + CELL_BYTES * column_count;
        let mut text =
            String::with_capacity(self.predictions[melody_index].note_count() * row_bytes);
        let mut integer_buffer = NumBuffer::new();
        let mut float_buffer = zmij::Buffer::new();
        self.visit_rows(melody_index, |row| {
            for cell in row {
                text += match *cell {
                    Cell::MelodyName => &name,
                    Cell::Integer(value) => value.format_into(&mut integer_buffer),
                    Cell::Float(value) => float_buffer.format(value),
                };
                text.push(',');
            }
            text.pop();
            text.push('\n');
        });
        text
    }

    pub(super) fn to_table(&self) -> Table {
        let empty_columns = self.create_columns();
        let add_melody = |mut columns: Vec<(String, Column)>, melody_index: usize| {
            let melody_name = &self.melodies[melody_index].name;
            self.visit_rows(melody_index, |row| {
                for ((_, column), &cell) in columns.iter_mut().zip(row) {
                    push_cell(column, cell, melody_name);
                }
            });
            columns
        };
        let indices = (0..self.melodies.len()).into_par_iter();
        let batches: Vec<_> = indices.fold(|| empty_columns.clone(), add_melody).collect();
        let mut columns = empty_columns;
        for batch in batches {
            for ((_, column), (_, rows)) in columns.iter_mut().zip(batch) {
                append_column(column, rows);
            }
        }
        Table { columns }
    }

    /// Returns the name of each column, with an empty column of its type.
    fn create_columns(&self) -> Vec<(String, Column)> {
        let integer = |name: &str| (name.to_owned(), Column::Integer(Vec::new()));
        let float = |name: &str| (name.to_owned(), Column::Float(Vec::new()));
        let mut columns = vec![
            integer("melody.id"),
            ("melody.name".to_owned(), Column::Text(Vec::new())),
            integer("note.id"),
            integer("cpitch"),
            float("probability"),
            float("ic"),
            float("entropy"),
        ];
        if self.uses_slices() {
            columns.extend([integer("voice"), integer("slice.id"), float("slice.ic")]);
        }
        for target in self.itemised_alphabets().iter().map(Alphabet::target) {
            if target != Target::Pitch {
                columns.push(float(to_value_column(target)));
            }
            columns.push(float(&format!("{}.ic", target.name())));
            columns.push(float(&format!("{}.entropy", target.name())));
        }
        if !self.predictions[0].targets[0].distributions.is_empty() {
            for alphabet in self.alphabets {
                let prefix = to_value_column(alphabet.target());
                for value in alphabet.to_values() {
                    columns.push(float(&format!("{prefix}.{}", value as f32)));
                }
            }
        }
        columns
    }

    /// Calls `visit` with the cells of each note of one melody, in the order of the columns.
    fn visit_rows(&self, melody_index: usize, mut visit: impl FnMut(&[Cell])) {
        use Cell::{Float, Integer, MelodyName};

        let melody = &self.melodies[melody_index];
        let prediction = &self.predictions[melody_index];
        let mut row = Vec::new();
        for (slice_id, slice) in (1..).zip(melody.iter_slices()) {
            for index in slice.clone() {
                let note = &melody.notes[index];
                let surprise = prediction.sum_note_surprise(index);
                row.clear();
                row.extend([
                    Integer(melody_index + 1),
                    MelodyName,
                    Integer(index + 1),
                    Integer(note.pitch.into()),
                    Float((-surprise).exp2() as f32),
                    Float(surprise as f32),
                    Float(prediction.sum_note_entropy(index) as f32),
                ]);
                if self.uses_slices() {
                    let slice_surprise: f64 =
                        slice.clone().map(|index| prediction.sum_note_surprise(index)).sum();
                    let voice = note.voice.into();
                    row.extend([Integer(voice), Integer(slice_id), Float(slice_surprise as f32)]);
                }
                for (alphabet, target) in self.itemised_alphabets().iter().zip(&prediction.targets)
                {
                    match alphabet.target() {
                        Target::Onset => {
                            let inter_onset =
                                note.compute_inter_onset(melody.notes[..index].last());
                            row.push(Float(inter_onset.to_f64() as f32));
                        }
                        Target::Duration => row.push(Float(note.duration.to_f64() as f32)),
                        Target::Pitch => {}
                    }
                    row.extend([
                        Float(target.surprise_bits[index]),
                        Float(target.entropy_bits[index]),
                    ]);
                }
                for target in &prediction.targets {
                    let value_count = target.distributions.len() / melody.notes.len();
                    let distribution = &target.distributions[index * value_count..][..value_count];
                    row.extend(distribution.iter().copied().map(Float));
                }
                visit(&row);
            }
        }
    }

    /// Returns the alphabets of the targets that get their own columns: all, unless pitch is alone.
    fn itemised_alphabets(&self) -> &[Alphabet] {
        match self.alphabets {
            [Alphabet::Pitches(_)] => &[],
            alphabets => alphabets,
        }
    }
}

/// Returns the name of the column that holds each note's own value of `target`.
fn to_value_column(target: Target) -> &'static str {
    match target {
        Target::Onset => "bioi",
        Target::Duration => "dur",
        Target::Pitch => "cpitch",
    }
}

fn push_cell(column: &mut Column, cell: Cell, melody_name: &str) {
    match (column, cell) {
        (Column::Text(runs), Cell::MelodyName) => push_text(runs, melody_name),
        (Column::Integer(values), Cell::Integer(value)) => values.push(value as i64),
        (Column::Float(values), Cell::Float(value)) => values.push(widen_decimal(value)),
        _ => unreachable!("visit_rows and create_columns disagree on the type of a column"),
    }
}

fn append_column(column: &mut Column, rows: Column) {
    match (column, rows) {
        (Column::Text(runs), Column::Text(rows)) => runs.extend(rows),
        (Column::Integer(values), Column::Integer(rows)) => values.extend(rows),
        (Column::Float(values), Column::Float(rows)) => values.extend(rows),
        _ => unreachable!("every batch starts from the same empty columns"),
    }
}
