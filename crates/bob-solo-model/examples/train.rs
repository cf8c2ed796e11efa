//! Retrains the built-in model on the Weimar solos that `solos.csv` marks `train`.
//!
//! ```sh
//! cargo run --release --example train -- WEIMAR crates/bob-solo-model/weimar.weights [PERFORMER...]
//! ```
//!
//! The solos of each named performer are held out, and the model is evaluated on them.

#[path = "../../bob-transcribe/examples/weimar/mod.rs"]
mod weimar;

use std::error::Error;
use std::fs;

use bob_solo_model::{HarmonicContext, SoloModel, TrainingSolo};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [weimar_directory, output_path, held_out_performers @ ..] = &arguments[..] else {
        let usage = "WEIMAR_DIRECTORY OUTPUT_FILE [PERFORMER...]";
        return Err(format!("invalid arguments {arguments:?}: expected {usage}").into());
    };
    let mut training_solos = Vec::new();
    let mut held_out_solos = Vec::new();
    for (performer, mut performance) in weimar::read_training_solos(weimar_directory.as_ref())? {
        let notes = performance.parts.remove(0).notes;
        let chart = &performance.chart;
        // The form starts at the first chord, after any pickup bars.
        let pickup_bar_count =
            chart.chords.first().map_or(0, |first| chart.find_bar_index(first.onset));
        let tempo = chart.compute_mean_tempo();
        let Some(context) = HarmonicContext::from_chart(chart, pickup_bar_count, tempo) else {
            continue;
        };
        let is_held_out = held_out_performers.contains(&performer);
        let solos = if is_held_out { &mut held_out_solos } else { &mut training_solos };
        solos.push(TrainingSolo { notes, context });
    }

    let model = SoloModel::train_on_solos(&training_solos);
    fs::write(output_path, model.to_bytes())?;
    for (label, solos) in [("learned", training_solos), ("held out", held_out_solos)] {
        if !solos.is_empty() {
            println!(
                "{} solos {label}: bits for gap, pitch, length and loudness {:.3?}",
                solos.len(),
                model.compute_cross_entropy(&solos)
            );
        }
    }
    Ok(())
}
