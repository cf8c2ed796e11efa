//! Retrains the note tracker's networks.
//!
//! ```sh
//! cargo run --release --example train_tracker -- WEIMAR crates/bob-transcribe/tracker.weights [CLIPS]
//! ```
//!
//! The training audio is entirely synthetic. The Weimar solos that `solos.csv` marks `train` are
//! rendered on randomly generated instruments and on BoB's own, in simulated rooms, and in some
//! clips over the band.

mod articulation;
mod clip;
mod excerpt;
mod instrument;
mod room;
mod signal;
mod synthesis;
#[path = "../weimar/mod.rs"]
mod weimar;

use std::error::Error;

use bob_music::create_rng;
use bob_transcribe::tracker::TrackerModel;

/// The number of 16-second clips for each network.
const DEFAULT_CLIP_COUNT: u64 = 3000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [weimar_directory, output_path, optional_arguments @ ..] = &arguments[..] else {
        let usage = "WEIMAR_DIRECTORY OUTPUT_FILE [CLIPS]";
        return Err(format!("invalid arguments {arguments:?}: expected {usage}").into());
    };
    let clip_count = match optional_arguments.first() {
        Some(text) => {
            text.parse().map_err(|_| format!("invalid CLIPS {text:?}: expected a whole number"))?
        }
        None => DEFAULT_CLIP_COUNT,
    };
    let solos = weimar::read_training_solos(weimar_directory.as_ref())?;
    let model = TrackerModel::train_on_clips(clip_count, |clip_index| {
        let (_, solo) = &solos[clip_index as usize % solos.len()];
        clip::generate_clip(solo, &mut create_rng(2, clip_index))
    });
    Ok(std::fs::write(output_path, model.to_bytes())?)
}
