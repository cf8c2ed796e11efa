//! The instruments on which BoB can play its solos.

use bob_music::{Instrument, Pitch};

/// An instrument for BoB's solos.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SoloInstrument {
    /// The identifier in options and stored settings, such as `tenor`.
    pub name: &'static str,
    /// The name that is shown to users, such as `Tenor saxophone`.
    pub display_name: &'static str,
    /// The General MIDI program number, counted from 0.
    pub program: u8,
    /// The lowest and highest sounding pitches of a solo.
    pub pitch_range: [Pitch; 2],
}

/// Every solo instrument. The first is the default.
///
/// [`SoundBank::iter_solo_instruments`](crate::SoundBank::iter_solo_instruments) returns those that
/// a particular bank can play.
pub static SOLO_INSTRUMENTS: [SoloInstrument; 14] = [
    SoloInstrument::new("alto", "Alto saxophone", 65, [49, 80]),
    SoloInstrument::new("tenor", "Tenor saxophone", 66, [44, 75]),
    SoloInstrument::new("soprano", "Soprano saxophone", 64, [56, 87]),
    SoloInstrument::new("baritone", "Baritone saxophone", 67, [37, 68]),
    SoloInstrument::new("trumpet", "Trumpet", 56, [54, 82]),
    SoloInstrument::new("muted-trumpet", "Muted trumpet", 59, [54, 82]),
    SoloInstrument::new("trombone", "Trombone", 57, [43, 72]),
    SoloInstrument::new("clarinet", "Clarinet", 71, [50, 86]),
    SoloInstrument::new("flute", "Flute", 73, [60, 93]),
    SoloInstrument::new("vibraphone", "Vibraphone", 11, [53, 89]),
    SoloInstrument::new("guitar", "Acoustic guitar", 24, [45, 81]),
    SoloInstrument::new("jazz-guitar", "Jazz guitar", 26, [45, 81]),
    SoloInstrument::new("piano", "Piano", 0, [53, 91]),
    SoloInstrument::new("electric-piano", "Electric piano", 4, [53, 89]),
];

impl SoloInstrument {
    const fn new(
        name: &'static str,
        display_name: &'static str,
        program: u8,
        pitch_range: [Pitch; 2],
    ) -> Self {
        Self { name, display_name, program, pitch_range }
    }

    /// Returns the General MIDI instrument.
    pub fn instrument(&self) -> Instrument {
        Instrument { program: self.program, is_drum_kit: false }
    }
}
