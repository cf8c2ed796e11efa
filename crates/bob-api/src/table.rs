//! Columnar tables, for data frames and other numeric tools.

/// A table stored by column. Every column has the same number of rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    /// The name and values of each column, in order.
    pub columns: Vec<(String, Column)>,
}

/// The values of one column of a [`Table`].
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Strings, run-length encoded.
    Text(Vec<TextRun>),
    /// Whole numbers.
    Integer(Vec<i64>),
    /// Real numbers.
    Float(Vec<f64>),
}

/// Consecutive rows that have the same string.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextRun {
    /// The value of each row.
    pub text: String,
    /// The number of rows.
    pub row_count: usize,
}

impl Table {
    pub(crate) fn from_columns<'a>(columns: impl IntoIterator<Item = (&'a str, Column)>) -> Self {
        let columns = columns.into_iter().map(|(name, column)| (name.to_owned(), column));
        Self { columns: columns.collect() }
    }

    /// Returns the column called `name`, or `None` if there is none.
    pub fn find_column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(own_name, _)| own_name == name).map(|(_, column)| column)
    }

    /// Returns the number of rows.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| column.row_count())
    }
}

impl Column {
    /// Returns the number of rows.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Text(runs) => runs.iter().map(|run| run.row_count).sum(),
            Self::Integer(values) => values.len(),
            Self::Float(values) => values.len(),
        }
    }

    pub(crate) fn from_texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut runs = Vec::new();
        for text in texts {
            push_text(&mut runs, text.as_ref());
        }
        Self::Text(runs)
    }

    pub(crate) fn from_counts(counts: impl IntoIterator<Item = usize>) -> Self {
        Self::Integer(counts.into_iter().map(|count| count as i64).collect())
    }

    pub(crate) fn from_floats(values: impl IntoIterator<Item = f64>) -> Self {
        Self::Float(values.into_iter().collect())
    }
}

/// Appends one row to `runs`, extending the last run if it has the same text.
pub(crate) fn push_text(runs: &mut Vec<TextRun>, text: &str) {
    match runs.last_mut() {
        Some(run) if run.text == text => run.row_count += 1,
        _ => runs.push(TextRun { text: text.to_owned(), row_count: 1 }),
    }
}

/// Widens `value` to the `f64` nearest to its shortest decimal form.
///
/// A table then has the same numbers as the CSV file of the same result: 0.1 stays 0.1, where a cast
/// would give 0.10000000149.
pub(crate) fn widen_decimal(value: f32) -> f64 {
    zmij::Buffer::new().format(value).parse().unwrap_or(f64::NAN)
}
