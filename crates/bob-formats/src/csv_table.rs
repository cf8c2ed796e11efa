//! CSV tables, with cells accessed by column name.

use csv::{Position, Reader, ReaderBuilder, StringRecord};
use memchr::memchr2_iter;

use crate::decoding::{decode_text, iter_numbered_lines};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::remark::RemarkCollector;

/// The exclusive upper bound on the magnitude of a numeric cell.
const MAX_MAGNITUDE: f64 = 1e9;
/// The number of leading lines that are searched for the header row.
const MAX_HEADER_LINE_COUNT: usize = 12;

/// A CSV table with a header row.
///
/// Column names are normalised to lowercase, with underscores in place of spaces.
pub struct CsvTable {
    column_names: StringRecord,
    records: Vec<StringRecord>,
    /// For each column, whether its numbers have a decimal comma.
    has_decimal_comma: Vec<bool>,
}

/// One data row of a [`CsvTable`].
pub struct CsvRow<'a> {
    table: &'a CsvTable,
    record: &'a StringRecord,
}

impl CsvTable {
    /// Parses `bytes` as a table whose header row is its first line.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::parse_with_columns`] does.
    pub fn parse_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse_with_columns(bytes, &[])
    }

    /// Parses `bytes` as text in any encoding and with any line endings.
    ///
    /// The header row is the first line that has all `expected_columns`, or else the first line of
    /// the file. The delimiter is whichever of comma, tab and semicolon is most frequent in it.
    /// Lines above it, blank rows and repetitions of it are skipped.
    ///
    /// # Errors
    ///
    /// Fails if one of `expected_columns` occurs twice, or if a row has a different number of
    /// columns from the header row.
    pub fn parse_with_columns(bytes: &[u8], expected_columns: &[&str]) -> Result<Self> {
        let text = decode_text(bytes, None, &mut RemarkCollector::default());
        Self::parse_text(&text, expected_columns)
    }

    /// Parses decoded `text` as [`Self::parse_with_columns`] does.
    pub(crate) fn parse_text(text: &str, expected_columns: &[&str]) -> Result<Self> {
        let header_line_number = find_header_line(text, expected_columns).unwrap_or(1);
        let lines: Vec<_> = iter_numbered_lines(text)
            .skip(header_line_number - 1)
            .map(|(_, line)| line.trim_matches(' '))
            .collect();
        let delimiter = detect_delimiter(lines.first().copied().unwrap_or_default());
        // Empty lines replace those above the header, so that line numbers are those of the file.
        let text = "\n".repeat(header_line_number - 1) + &lines.join("\n");
        let mut reader = create_reader(&text, delimiter);
        let header = reader.headers().map_err(convert_csv_error)?.clone();
        let column_names: StringRecord = header.iter().map(normalise_column_name).collect();
        for column in expected_columns {
            if column_names.iter().filter(|name| name == column).count() > 1 {
                let message = format!("duplicate column {column}: expected it only once");
                let location = Location::Line(header_line_number);
                return Err(ReadError::new_malformed(message).with_default_location(location));
            }
        }
        let mut records = Vec::new();
        for record in reader.into_records() {
            let mut record = record.map_err(convert_csv_error)?;
            if !record.as_slice().trim().is_empty() && record != header {
                skip_leading_empty_lines(&mut record, &text);
                check_column_count(&record, &header)?;
                records.push(record);
            }
        }
        let has_decimal_comma = detect_decimal_commas(&records, header.len(), delimiter);
        Ok(Self { column_names, records, has_decimal_comma })
    }

    /// Returns whether the table has a column with the normalised name `column`.
    pub fn has_column(&self, column: &str) -> bool {
        self.find_column_index(column).is_some()
    }

    fn find_column_index(&self, column: &str) -> Option<usize> {
        self.column_names.iter().position(|name| name == column)
    }

    /// Returns the data rows in file order.
    pub fn rows(&self) -> impl Iterator<Item = CsvRow<'_>> {
        self.records.iter().map(|record| CsvRow { table: self, record })
    }
}

impl<'a> CsvRow<'a> {
    /// Returns the trimmed text of the cell in `column`, or an empty string if the table has no
    /// such column.
    pub fn cell_text(&self, column: &str) -> &'a str {
        self.get_cell(self.table.find_column_index(column))
    }

    fn get_cell(&self, column_index: Option<usize>) -> &'a str {
        column_index.and_then(|index| self.record.get(index)).unwrap_or_default().trim()
    }

    /// Parses the cell in `column` as a number, with the decimal mark of that column.
    ///
    /// # Errors
    ///
    /// Fails, with the row's line number, unless the cell is a number of magnitude less than 1e9
    /// that has no thousands separator.
    pub fn parse_number(&self, column: &str) -> Result<f64> {
        let column_index = self.table.find_column_index(column);
        let text = self.get_cell(column_index);
        let has_decimal_comma =
            column_index.is_some_and(|index| self.table.has_decimal_comma[index]);
        let number: Option<f64> = if has_decimal_comma {
            text.replace(',', ".").parse().ok().filter(|_| !text.contains('.'))
        } else {
            text.parse().ok()
        };
        number.filter(|number| number.abs() < MAX_MAGNITUDE).ok_or_else(|| {
            let example = if has_decimal_comma { "1,5" } else { "1.5" };
            ReadError::new_malformed(format!(
                "invalid value {} in the {column} column: expected a number such as {example}",
                quote_excerpt(text)
            ))
            .with_default_location(self.location())
        })
    }

    /// Parses the cell in `column` as [`Self::parse_number`] does, unless it is empty or missing.
    pub(crate) fn parse_optional_number(&self, column: &str) -> Result<Option<f64>> {
        (!self.cell_text(column).is_empty()).then(|| self.parse_number(column)).transpose()
    }

    /// Returns the line on which the row starts.
    pub fn location(&self) -> Location {
        convert_position(self.record.position())
    }
}

/// Returns the number of the first line near the start of `text` that has all of `columns`, which
/// are normalised names. Returns `None` if there is none, or if `columns` is empty.
pub(crate) fn find_header_line(text: &str, columns: &[&str]) -> Option<usize> {
    let first_column = columns.first()?;
    let has_columns = |line: &str| {
        let mut reader = create_reader(line, detect_delimiter(line));
        let names: Vec<_> =
            reader.headers().into_iter().flatten().map(normalise_column_name).collect();
        columns.iter().all(|column| names.iter().any(|name| name == column))
    };
    // The substring test spares almost every line of other formats the cost of a CSV reader.
    iter_numbered_lines(text)
        .take(MAX_HEADER_LINE_COUNT)
        .find(|(_, line)| contains_ignoring_case(line, first_column) && has_columns(line))
        .map(|(line_number, _)| line_number)
}

/// Returns whether `text` contains `word`, ignoring ASCII case.
fn contains_ignoring_case(text: &str, word: &str) -> bool {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    let Some(initial) = word.first() else { return true };
    memchr2_iter(initial.to_ascii_lowercase(), initial.to_ascii_uppercase(), text).any(|start| {
        text.get(start..start + word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word))
    })
}

fn create_reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text.as_bytes())
}

fn normalise_column_name(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "_")
}

/// Moves the position of `record` past the empty lines of `text` that the `csv` crate includes in it.
fn skip_leading_empty_lines(record: &mut StringRecord, text: &str) {
    let Some(mut position) = record.position().cloned() else { return };
    let bytes = text.as_bytes().iter().skip(position.byte() as usize);
    position.set_line(position.line() + bytes.take_while(|&&byte| byte == b'\n').count() as u64);
    record.set_position(Some(position));
}

/// Fails if `record` lacks a column that `header` names, or has a value beyond its last column.
fn check_column_count(record: &StringRecord, header: &StringRecord) -> Result<()> {
    let is_empty_from =
        |row: &StringRecord, index| row.iter().skip(index).all(|cell| cell.trim().is_empty());
    if record.len() == header.len()
        || is_empty_from(record, header.len()) && is_empty_from(header, record.len())
    {
        return Ok(());
    }
    Err(ReadError::new_malformed(format!(
        "wrong number of columns: found {}, expected {} as in the header",
        record.len(),
        header.len()
    ))
    .with_default_location(convert_position(record.position())))
}

/// Returns whether each column of `records` has a number with a decimal comma. The comma of `1,250`
/// could be a thousands separator, so it counts only if `delimiter` is a semicolon, which
/// spreadsheets use where the comma is the decimal mark.
fn detect_decimal_commas(
    records: &[StringRecord],
    column_count: usize,
    delimiter: u8,
) -> Vec<bool> {
    let is_decimal = |(integer, fraction): (&str, &str)| {
        let is_ambiguous = fraction.len() == 3 && integer.len() <= 3 && integer != "0";
        format!("{integer}.{fraction}").parse::<f64>().is_ok()
            && (delimiter == b';' || !is_ambiguous)
    };
    let mut has_decimal_comma = vec![false; column_count];
    for record in records.iter().filter(|record| record.as_slice().contains(',')) {
        for (is_detected, cell) in has_decimal_comma.iter_mut().zip(record) {
            *is_detected = *is_detected || cell.trim().split_once(',').is_some_and(is_decimal);
        }
    }
    has_decimal_comma
}

/// Returns the most frequent delimiter in `header`. Ties prefer a comma, and then a tab.
fn detect_delimiter(header: &str) -> u8 {
    let count_occurrences =
        |delimiter: &u8| header.bytes().filter(|byte| byte == delimiter).count();
    b";\t,".iter().copied().max_by_key(count_occurrences).unwrap_or(b',')
}

fn convert_position(position: Option<&Position>) -> Location {
    position.map_or(Location::Unknown, |position| Location::Line(position.line() as usize))
}

fn convert_csv_error(error: csv::Error) -> ReadError {
    ReadError::new_malformed(format!("invalid CSV: {error}"))
        .with_default_location(convert_position(error.position()))
}
