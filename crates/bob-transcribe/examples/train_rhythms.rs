//! Retrains the quantiser's rhythm prior on the Weimar solos that `solos.csv` marks `train`.
//!
//! ```sh
//! cargo run --release --example train_rhythms -- WEIMAR crates/bob-transcribe/rhythms.txt
//! ```

mod weimar;

use std::error::Error;

use bob_transcribe::{BeatGrid, RhythmPrior};

/// The quantiser is evaluated on this performer's solos, so they are excluded from training.
const HELD_OUT_PERFORMER: &str = "Charlie Parker";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [weimar_directory, output_path] = &arguments[..] else {
        let usage = "WEIMAR_DIRECTORY OUTPUT_FILE";
        return Err(format!("invalid arguments {arguments:?}: expected {usage}").into());
    };
    let mut training_data = Vec::new();
    for (performer, solo) in weimar::read_training_solos(weimar_directory.as_ref())? {
        let has_quarter_beats =
            solo.chart.bars.iter().all(|bar| bar.meter.has_quarter_note_pulse());
        if performer != HELD_OUT_PERFORMER && has_quarter_beats {
            let onsets = solo.parts[0].notes.iter().map(|note| note.onset).collect();
            training_data.push((onsets, BeatGrid::from_chart(&solo.chart)));
        }
    }
    let prior = RhythmPrior::train_on_onsets(&training_data);
    Ok(std::fs::write(output_path, prior.to_string())?)
}
