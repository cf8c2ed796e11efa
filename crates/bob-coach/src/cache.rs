//! A cache of each take's quantised notes, since quantisation is most of the cost of a report.
//!
//! A cache file that is missing, stale, corrupt or unwritable only costs time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use bob_music::{Beats, Note, PlayedNote};
use bob_storage::Storage;
use bob_transcribe::{BeatGrid, quantise_with_sources};

/// The hash of the input, then each note's index in the input, notated onset and duration.
type CacheEntry = (u64, Vec<(usize, f64, f64)>);

/// Returns the result of [`quantise_with_sources`], from the file at `cache_path` if that is valid.
pub(crate) fn quantise_with_cache(
    line: &[PlayedNote],
    grid: &BeatGrid,
    storage: &dyn Storage,
    cache_path: &Path,
) -> Vec<(PlayedNote, Note)> {
    let input_hash = hash_input(line, grid);
    if let Some(notes) = read_cached_notes(line, storage, cache_path, input_hash) {
        return notes;
    }
    let notes = quantise_with_sources(line, grid);
    let records = notes.iter().map(|(played, note)| {
        let index = line.partition_point(|other| other.onset < played.onset);
        (index, note.onset.to_f64(), note.duration.to_f64())
    });
    let entry: CacheEntry = (input_hash, records.collect());
    if let Ok(bytes) = serde_json::to_vec(&entry) {
        let _ = storage.write_cache(cache_path, &bytes);
    }
    notes
}

/// The hash includes the release, because the quantiser may change with it.
fn hash_input(line: &[PlayedNote], grid: &BeatGrid) -> u64 {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    format!("{grid:?}").hash(&mut hasher);
    for note in line {
        [note.onset, note.duration].map(|beats| beats.to_f64().to_bits()).hash(&mut hasher);
    }
    hasher.finish()
}

fn read_cached_notes(
    line: &[PlayedNote],
    storage: &dyn Storage,
    cache_path: &Path,
    input_hash: u64,
) -> Option<Vec<(PlayedNote, Note)>> {
    let bytes = storage.read(cache_path).ok()?;
    let (cached_hash, records): CacheEntry = serde_json::from_slice(&bytes).ok()?;
    if cached_hash != input_hash {
        return None;
    }
    let decode_record = |(index, onset, duration): (usize, f64, f64)| {
        let played = *line.get(index)?;
        let note = Note::new(Beats::from_f64(onset), Beats::from_f64(duration), played.pitch);
        Some((played, Note { velocity: played.velocity, ..note }))
    };
    records.into_iter().map(decode_record).collect()
}
