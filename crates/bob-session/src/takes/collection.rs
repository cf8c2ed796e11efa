//! Lists takes and licks, and looks them up by name.

use std::path::{Path, PathBuf};

use bob_storage::path::get_stem;
use bob_storage::{DataDirectory, Take};
use rayon::prelude::*;

use crate::error::{Result, SessionError};
use crate::protocol::{ItemKind, TakeCollection, TakeListing, TakeSummary};

const UNREADABLE_TITLE: &str = "Cannot be read";

pub(crate) fn list_takes(directory: &DataDirectory) -> TakeListing {
    let summarise_collection = |collection| -> Vec<_> {
        let paths = list_paths(directory, collection);
        paths.par_iter().map(|path| summarise_take(directory, collection, path)).collect()
    };
    let mut takes = summarise_collection(TakeCollection::Takes);
    takes.sort_by(|left, right| {
        (&right.start_time, &right.name).cmp(&(&left.start_time, &left.name))
    });
    TakeListing { takes, licks: summarise_collection(TakeCollection::Licks) }
}

/// Returns the path of the file in `collection` whose stem is `name`. The name is matched against
/// the listing, so it cannot refer to a file outside the collection.
pub(crate) fn find_take_path(
    directory: &DataDirectory,
    collection: TakeCollection,
    name: &str,
) -> Result<PathBuf> {
    let path = list_paths(directory, collection).into_iter().find(|path| get_stem(path) == name);
    path.ok_or_else(|| SessionError::not_found(ItemKind::Take, name))
}

fn list_paths(directory: &DataDirectory, collection: TakeCollection) -> Vec<PathBuf> {
    let collection_directory = match collection {
        TakeCollection::Takes => directory.takes_directory(),
        TakeCollection::Licks => directory.licks_directory(),
    };
    Take::list_paths(directory.storage(), &collection_directory)
}

fn summarise_take(
    directory: &DataDirectory,
    collection: TakeCollection,
    path: &Path,
) -> TakeSummary {
    let name = get_stem(path);
    let Ok(take) = Take::load(directory.storage(), path) else {
        let title = UNREADABLE_TITLE.to_owned();
        return TakeSummary { collection, name, title, start_time: None, bar_count: 0 };
    };
    TakeSummary {
        collection,
        name,
        start_time: take.parse_start_time().map(|time| time.to_string()),
        bar_count: take.performance.chart.bars.len(),
        title: take.performance.chart.title,
    }
}
