//! The configuration that stays fixed for the lifetime of a session.

use std::path::PathBuf;

use bob_engrave::Transposition;
use bob_jam::{Engine, Form};
use bob_synth::SynthSettings;

use crate::protocol::PracticeOptions;
use crate::tunes::BuiltInTunes;

/// The configuration of a [`Session`](crate::Session).
pub struct SessionConfig {
    /// The built-in charts and example solos.
    pub built_in_tunes: BuiltInTunes,
    /// The tune that the user named. If it is `None`, the initial tune is the built-in blues.
    pub tune: Option<Form>,
    /// The page's initial practice options, and those of every MIDI jam.
    pub practice: PracticeOptions,
    /// The path of the player file in storage. The file need not exist.
    pub player_path: PathBuf,
    /// The absolute form of `player_path`, which each take records. The driver resolves it,
    /// because that depends on the working directory.
    pub absolute_player_path: PathBuf,
    /// A seed that overrides the one supplied with each connection and request.
    pub seed: Option<u64>,
    /// The engine that generates BoB's answers.
    pub engine: Engine,
    /// The sound bank, BoB's instrument and the levels. A MIDI jam uses only the levels.
    pub synth_settings: SynthSettings,
    /// The page's initial transposition. If it is `None`, the page restores its last one.
    pub transposition: Option<Transposition>,
}

impl SessionConfig {
    /// Returns the tune that the user named, or else the built-in blues.
    pub fn initial_tune(&self) -> &Form {
        self.tune.as_ref().unwrap_or(self.built_in_tunes.blues())
    }
}
