//! Warnings about input that a reader dropped, guessed or skipped.

use std::fmt;

use crate::error::{Location, ReadError, Result};

/// The maximum number of distinct messages that a [`RemarkCollector`] stores.
const MAX_REMARK_COUNT: usize = 20;

/// A warning about input that was dropped, guessed or skipped in a piece that was still read.
///
/// It is displayed as `location`, `message` and, if it was repeated, `occurrence_count`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Remark {
    /// The position of the first occurrence in the input.
    pub location: Location,
    /// The offending input and what the reader did with it, without `location`.
    pub message: String,
    /// The number of occurrences of `message`, which is at least 1.
    pub occurrence_count: usize,
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.location, self.message)?;
        if self.occurrence_count > 1 {
            write!(formatter, " ({} times)", self.occurrence_count)?;
        }
        Ok(())
    }
}

/// The treatment of invalid input that an earlier release accepted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Strictness {
    /// The input is an error. This applies to everything that is newly typed or imported.
    #[default]
    Strict,
    /// The input is read as that release read it, with a remark. This applies to stored files.
    Tolerant,
}

/// Collects the remarks on one piece. It allocates nothing until the first remark.
#[derive(Debug, Clone, Default)]
pub(crate) struct RemarkCollector {
    remarks: Vec<Remark>,
    /// The number of occurrences whose message did not fit in `remarks`.
    omitted_count: usize,
    strictness: Strictness,
}

impl RemarkCollector {
    /// Creates a collector whose [`Self::tolerate_error`] follows `strictness`.
    pub(crate) fn from_strictness(strictness: Strictness) -> Self {
        Self { strictness, ..Self::default() }
    }

    pub(crate) fn is_tolerant(&self) -> bool {
        self.strictness == Strictness::Tolerant
    }

    /// Adds `error` as a remark at `location` if the collector is tolerant. Otherwise returns it.
    pub(crate) fn tolerate_error(&mut self, location: Location, error: ReadError) -> Result<()> {
        if !self.is_tolerant() {
            return Err(error);
        }
        self.add(location, format_args!("tolerated an error: {}", error.message));
        Ok(())
    }

    /// Adds a remark. A repeated `message` is counted and keeps its first `location`, and distinct
    /// messages beyond [`MAX_REMARK_COUNT`] are only counted.
    pub(crate) fn add(&mut self, location: Location, message: impl fmt::Display) {
        let message = message.to_string();
        if let Some(remark) = self.remarks.iter_mut().find(|remark| remark.message == message) {
            remark.occurrence_count += 1;
        } else if self.remarks.len() < MAX_REMARK_COUNT {
            self.remarks.push(Remark { location, message, occurrence_count: 1 });
        } else {
            self.omitted_count += 1;
        }
    }

    /// Returns the remarks in the order of their first occurrence. If any were omitted, a last
    /// remark gives their number.
    pub(crate) fn into_remarks(mut self) -> Vec<Remark> {
        if self.omitted_count > 0 {
            self.remarks.push(Remark {
                location: Location::Unknown,
                message: format!("further remarks omitted: {}", self.omitted_count),
                occurrence_count: 1,
            });
        }
        self.remarks
    }
}

/// A [`RemarkCollector`] for a reader that parses one line at a time.
#[derive(Debug, Default)]
pub(crate) struct LineRemarks {
    /// The number of the line that is being parsed.
    pub(crate) line_number: usize,
    pub(crate) collector: RemarkCollector,
}

impl LineRemarks {
    /// Adds a remark on the current line.
    pub(crate) fn add(&mut self, message: impl fmt::Display) {
        self.add_at(self.line_number, message);
    }

    /// Adds a remark on the line `line_number`.
    pub(crate) fn add_at(&mut self, line_number: usize, message: impl fmt::Display) {
        self.collector.add(Location::Line(line_number), message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn add_merges_repeated_messages_at_their_first_location() {
        let mut remarks = RemarkCollector::default();
        remarks.add(Location::Line(2), "a");
        remarks.add(Location::Bar(3), "b");
        remarks.add(Location::Line(9), "a");
        let lines: Vec<_> = remarks.into_remarks().iter().map(Remark::to_string).collect();
        assert_eq!(lines, ["line 2: a (2 times)", "bar 3: b"]);
    }

    #[test]
    fn add_only_counts_messages_beyond_the_limit() {
        let mut remarks = RemarkCollector::default();
        for number in 1..=MAX_REMARK_COUNT + 5 {
            remarks.add(Location::Line(number), number);
        }
        let remarks = remarks.into_remarks();
        assert_eq!(remarks.len(), MAX_REMARK_COUNT + 1);
        assert_eq!(remarks[MAX_REMARK_COUNT].to_string(), "further remarks omitted: 5");
    }
}
