//! Groups of arguments that several commands share. Each converts to its options in `bob_api`.
//!
//! The parsers here check only the syntax of a value. `bob_api` checks ranges and combinations.

mod choice;
mod engine;
mod export;
mod melody;
mod model;
mod solo;
mod sound;

pub use choice::{build_choice_parser, build_described_parser};
pub use engine::EngineArgs;
pub use export::ExportArgs;
pub use melody::{MelodyArgs, convert_paths};
pub use model::{ModelArgs, SelectionArgs};
pub use solo::SoloArgs;
pub use sound::SoundArgs;
