//! The General MIDI note numbers of the drums.

use bob_music::{Pitch, PlayedBeats};

pub(crate) const KICK: Pitch = 36;
pub(crate) const SIDE_STICK: Pitch = 37;
pub(crate) const SNARE: Pitch = 38;
pub(crate) const HI_HAT: Pitch = 42;
pub(crate) const LOW_TOM: Pitch = 43;
pub(crate) const PEDAL_HI_HAT: Pitch = 44;
pub(crate) const OPEN_HI_HAT: Pitch = 46;
pub(crate) const HIGH_TOM: Pitch = 48;
pub(crate) const CRASH: Pitch = 49;
pub(crate) const RIDE: Pitch = 51;
pub(crate) const RIDE_BELL: Pitch = 53;

/// The duration of a drum's MIDI note. It does not affect how long the drum sounds.
pub(crate) const STROKE_BEATS: PlayedBeats = PlayedBeats(0.1);

/// One stroke on a drum, before humanisation.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DrumStroke {
    /// The onset, in quarter notes.
    pub(crate) time: PlayedBeats,
    pub(crate) drum: Pitch,
    pub(crate) velocity: f64,
}
