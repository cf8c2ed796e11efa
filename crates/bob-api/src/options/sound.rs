//! Options for the instruments and levels of BoB and the band.

use std::path::{Path, PathBuf};

use bob_music::Role;
use bob_storage::StorageError;
use bob_synth::{LEVEL_RANGE, SoloInstrument, SoundBank, SynthSettings};

use super::checks::check_range;
use crate::error::{Error, InputError, Result, UsageError};
use crate::option_name::OptionName;

/// Options for the instruments and levels of BoB and the band.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SoundOptions {
    /// A General MIDI SoundFont to use instead of the built-in sounds.
    pub soundfont: Option<PathBuf>,
    /// BoB's instrument, from [`SOLO_INSTRUMENTS`](crate::SOLO_INSTRUMENTS). It defaults to the alto
    /// saxophone.
    pub instrument: Option<&'static SoloInstrument>,
    /// Levels from 0 to 1.5. A role that is not listed has the level 1.
    pub levels: Vec<(Role, f32)>,
}

impl SoundOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a level is out of range.
    pub fn validate(&self) -> Result<()> {
        for &(_, level) in &self.levels {
            check_range(OptionName::Levels, level, LEVEL_RANGE)?;
        }
        Ok(())
    }

    /// Returns the instrument and the levels without loading a sound bank, for an external
    /// synthesiser that has its own sounds.
    pub fn to_settings(&self) -> SynthSettings {
        let mut settings = SynthSettings::default();
        if let Some(instrument) = self.instrument {
            settings.solo_instrument = instrument;
        }
        for &(role, level) in &self.levels {
            settings.levels[role as usize] = level;
        }
        settings
    }

    /// Returns the settings with the SoundFont loaded.
    ///
    /// # Errors
    ///
    /// Fails if a level is out of range, if the SoundFont is unreadable, or if the bank lacks
    /// `instrument`.
    pub fn load_settings(&self) -> Result<SynthSettings> {
        self.validate()?;
        let mut settings = self.to_settings();
        if let Some(path) = &self.soundfont {
            settings.bank = load_sound_bank(path)?;
        }
        // Listing the instruments loads the built-in samples, so it is skipped for the default one.
        if let Some(instrument) = self.instrument {
            let available: Vec<_> =
                settings.bank.iter_solo_instruments().map(|offered| offered.name).collect();
            if !available.contains(&instrument.name) {
                let instrument = instrument.display_name;
                return Err(UsageError::InstrumentUnavailable { instrument, available }.into());
            }
        }
        Ok(settings)
    }
}

fn load_sound_bank(path: &Path) -> Result<SoundBank> {
    let to_storage_error = |error| StorageError::from_read_error(path, error);
    // A SoundFont has no size limit, so a device or a pipe could be read without end.
    if !path.metadata().map_err(to_storage_error)?.is_file() {
        return Err(Error::with_location(InputError::NotRegularFile, path.display()));
    }
    let bytes = std::fs::read(path).map_err(to_storage_error)?;
    SoundBank::from_sf2_bytes(&bytes).map_err(|error| Error::with_location(error, path.display()))
}
