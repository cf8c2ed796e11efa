//! Loading of the Weimar Jazz Database solos that the built-in models may be trained on.

use std::error::Error;
use std::fs;
use std::path::Path;

use bob_formats::{CsvTable, Music, weimar};
use bob_music::Performance;

/// Reads each solo that `solos.csv` in `directory` marks `train`, and returns it with its
/// performer.
pub fn read_training_solos(directory: &Path) -> Result<Vec<(String, Performance)>, Box<dyn Error>> {
    let read_file = |name: &str| {
        let path = directory.join(name);
        fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    };
    let catalogue = read_file("solos.csv")?;
    let table = CsvTable::parse_bytes(&catalogue)?;
    let mut solos = Vec::new();
    for row in table.rows().filter(|row| row.cell_text("split") == "train") {
        let id = row.cell_text("id");
        let melody = read_file(&format!("melody/{id}.csv"))?;
        let beats = read_file(&format!("beats/{id}_beattrack.csv"))?;
        let tables =
            weimar::SoloTables { id, melody: &melody, beats: &beats, catalogue: Some(&catalogue) };
        if let Music::Performance(solo) = weimar::read_solo(tables)? {
            solos.push((row.cell_text("performer").to_owned(), solo));
        }
    }
    Ok(solos)
}
