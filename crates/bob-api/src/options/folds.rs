//! The division of a corpus into folds for cross-validation.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use bob_formats::note_table::strip_formula_guard;
use bob_formats::{CsvTable, Location};
use bob_storage::read_file;
use bob_viewpoints::{Melody, assign_folds};

use super::checks::build_value_error;
use crate::error::{Error, InputError, Result, ValueError};
use crate::input_files::InputFiles;
use crate::option_name::OptionName;

const COUNT_DESCRIPTION: &str = "a whole number from 1, loo, or a CSV file";

/// How a corpus is divided for cross-validation. The default is 10 folds.
///
/// It parses from a number, from `loo` or `full` for [`Folds::LEAVE_ONE_OUT`], or from a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Folds {
    /// This many random folds, or one for each melody if there are fewer melodies.
    Count(usize),
    /// A CSV file with the columns `name` and `fold`, read as [`Folds::Labels`].
    File(PathBuf),
    /// Pairs of a melody's name and its fold's label, which is any non-empty text. A name may have a
    /// file extension, and names that are not in the corpus are ignored.
    Labels(Vec<(String, String)>),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Count(10)
    }
}

impl FromStr for Folds {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match (text, text.parse::<usize>()) {
            ("loo" | "full", _) => Ok(Self::LEAVE_ONE_OUT),
            (_, Ok(count)) => Ok(Self::Count(count)),
            _ if text.parse::<f64>().is_ok() => Err(ValueError::new(COUNT_DESCRIPTION)),
            _ => Ok(Self::File(text.into())),
        }
    }
}

impl Folds {
    /// One fold for each melody.
    pub const LEAVE_ONE_OUT: Self = Self::Count(usize::MAX);

    pub(crate) fn validate(&self) -> Result<()> {
        match self {
            Self::Count(0) => Err(build_value_error(OptionName::Folds, 0, COUNT_DESCRIPTION)),
            _ => Ok(()),
        }
    }

    pub(crate) fn list_files(&self) -> InputFiles {
        match self {
            Self::File(path) => InputFiles::from_paths([path]),
            _ => InputFiles::default(),
        }
    }

    /// Returns the fold index of each melody. `seed` matters only for [`Folds::Count`].
    pub(crate) fn assign_melodies(&self, melodies: &[Melody], seed: u64) -> Result<Vec<usize>> {
        match self {
            Self::Count(count) => Ok(assign_folds(melodies.len(), *count, seed)),
            Self::File(path) => assign_from_csv(&read_file(path)?, melodies)
                .map_err(|error| Error::with_location(error, path.display())),
            Self::Labels(labels) => {
                let rows = labels.iter().map(|(name, label)| FoldRow {
                    name: name.trim(),
                    label: label.trim(),
                    location: Location::Unknown,
                });
                assign_from_rows(rows, melodies)
            }
        }
    }
}

/// One row of a table of folds.
struct FoldRow<'a> {
    name: &'a str,
    label: &'a str,
    location: Location,
}

fn assign_from_csv(bytes: &[u8], melodies: &[Melody]) -> Result<Vec<usize>> {
    let table = CsvTable::parse_with_columns(bytes, &["fold", "name"])?;
    if !table.has_column("name") || !table.has_column("fold") {
        return Err(InputError::MissingFoldColumns.into());
    }
    let rows = table.rows().map(|row| FoldRow {
        name: strip_formula_guard(row.cell_text("name")),
        label: row.cell_text("fold"),
        location: row.location(),
    });
    assign_from_rows(rows, melodies)
}

/// Numbers the labels in order of first appearance, and looks each melody up by name or file stem.
fn assign_from_rows<'a>(
    rows: impl Iterator<Item = FoldRow<'a>>,
    melodies: &[Melody],
) -> Result<Vec<usize>> {
    let mut fold_by_label = HashMap::new();
    let mut fold_by_name = HashMap::new();
    for FoldRow { name, label, location } in rows {
        if label.is_empty() {
            return Err(InputError::EmptyFoldLabel { location, name: name.to_owned() }.into());
        }
        let next_fold = fold_by_label.len();
        let fold = *fold_by_label.entry(label).or_insert(next_fold);
        if *fold_by_name.entry(name).or_insert(fold) != fold {
            return Err(InputError::ConflictingFolds { location, name: name.to_owned() }.into());
        }
    }
    let fold_by_stem: HashMap<_, _> = fold_by_name
        .iter()
        .filter_map(|(name, &fold)| Some((Path::new(name).file_stem()?.to_str()?, fold)))
        .collect();
    let find_fold = |melody: &Melody| {
        let name = melody.name.trim();
        let fold = fold_by_name.get(name).or_else(|| fold_by_stem.get(name));
        fold.copied().ok_or_else(|| InputError::MissingFold { name: name.to_owned() }.into())
    };
    melodies.iter().map(find_fold).collect()
}
