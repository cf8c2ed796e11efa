//! General MIDI message numbers, and the lookup of a General MIDI instrument in a SoundFont.

use bob_music::Instrument;
use rustysynth::SoundFont;

/// The status byte of a control change message.
pub const CONTROL_CHANGE: i32 = 0xB0;
/// The status byte of a program change message.
pub const PROGRAM_CHANGE: i32 = 0xC0;

pub const VOLUME_CONTROLLER: i32 = 7;
pub const PAN_CONTROLLER: i32 = 10;
/// The controller of the high 7 bits of the expression.
pub const EXPRESSION_MSB_CONTROLLER: i32 = 11;
/// The controller of the low 7 bits of the expression.
pub const EXPRESSION_LSB_CONTROLLER: i32 = 43;
pub const REVERB_SEND_CONTROLLER: i32 = 91;

/// The default 14-bit expression, which is 127 in the high bits and 0 in the low bits.
pub const DEFAULT_EXPRESSION: f32 = 16_256.0;

/// The SoundFont bank number of the melodic instruments.
const MELODIC_BANK: i32 = 0;
/// The SoundFont bank number of the drum kits.
const DRUM_BANK: i32 = 128;

/// Returns whether `font` has a preset for `instrument`.
pub fn has_preset(font: &SoundFont, instrument: Instrument) -> bool {
    let bank = if instrument.is_drum_kit { DRUM_BANK } else { MELODIC_BANK };
    let program = i32::from(instrument.program);
    font.get_presets()
        .iter()
        .any(|preset| preset.get_bank_number() == bank && preset.get_patch_number() == program)
}
