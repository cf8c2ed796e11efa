//! A user's choice of instruments and levels.

use bob_music::{Feel, Instrument, Role};

use crate::solo_instrument::{SOLO_INSTRUMENTS, SoloInstrument};
use crate::sound_bank::SoundBank;
use crate::synthesiser::Synthesiser;

/// The settings from which a [`Synthesiser`] is created.
#[derive(Debug, Clone)]
pub struct SynthSettings {
    /// The samples of all instruments.
    pub bank: SoundBank,
    /// The instrument of [`Role::Bob`].
    pub solo_instrument: &'static SoloInstrument,
    /// The level of each role, in the order of [`Role::ALL`]. See [`Synthesiser::set_level`].
    pub levels: [f32; Role::ALL.len()],
}

impl Default for SynthSettings {
    fn default() -> Self {
        Self {
            bank: SoundBank::default(),
            solo_instrument: &SOLO_INSTRUMENTS[0],
            levels: [1.0; Role::ALL.len()],
        }
    }
}

impl SynthSettings {
    /// Returns the instrument that `role` plays in a tune that has `feel`.
    pub fn select_instrument(&self, role: Role, feel: Feel) -> Instrument {
        match role {
            Role::Bob => self.solo_instrument.instrument(),
            _ => role.select_instrument(feel),
        }
    }

    /// Creates a synthesiser with these settings, and with the instruments for `feel`.
    ///
    /// # Panics
    ///
    /// Panics if `sample_rate` is outside [`SAMPLE_RATE_RANGE`](crate::SAMPLE_RATE_RANGE).
    pub fn create_synthesiser(&self, sample_rate: u32, feel: Feel) -> Synthesiser {
        let mut synthesiser = Synthesiser::with_bank(sample_rate, &self.bank);
        for (role, level) in Role::ALL.into_iter().zip(self.levels) {
            synthesiser.set_instrument(role, self.select_instrument(role, feel).program);
            synthesiser.set_level(role, level);
        }
        synthesiser
    }
}
