//! The samples that a synthesiser plays: the built-in SoundFont, optionally overridden by another.

use std::fmt;
use std::sync::{Arc, LazyLock};

use bob_music::Instrument;
use rustysynth::{SoundFont, SoundFontError};

use crate::general_midi::has_preset;
use crate::loudness::compute_trim_gains;
use crate::sf2_validation::{validate_regions, validate_zone_indices};
use crate::solo_instrument::{SOLO_INSTRUMENTS, SoloInstrument};

/// The length of the RIFF header: the `RIFF` tag, the size and the form type.
const RIFF_HEADER_BYTES: usize = 12;

/// The offset of the version chunk, which is the first in the `INFO` list.
const VERSION_CHUNK_OFFSET: usize = 24;

/// The start of the version chunk of an SF3 file: the tag, a size of 4 and the major version 3.
const SF3_VERSION_PREFIX: &[u8] = b"ifil\x04\0\0\0\x03\0";

/// The SoundFont that the build script generates. It is parsed on first use.
static BUILT_IN_FONT: LazyLock<Arc<SoundFont>> = LazyLock::new(|| {
    let mut bytes: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bank.sf2"));
    Arc::new(SoundFont::new(&mut bytes).expect("the built-in SoundFont must be valid"))
});

/// A set of instruments. Cloning it is cheap, because the samples are shared.
///
/// The default is the built-in SoundFont. That also supplies every instrument that a custom SoundFont
/// lacks.
#[derive(Clone, Default)]
pub struct SoundBank {
    custom_font: Option<Arc<SoundFont>>,
    /// The gain that matches each instrument of `custom_font` to the built-in loudness.
    trim_gains: Arc<[(Instrument, f32)]>,
}

/// The reason why a file could not be loaded as a [`SoundBank`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SoundBankError {
    /// The file does not start with the header of a SoundFont.
    #[error("not a SoundFont: expected an .sf2 file, which has a RIFF header of type sfbk")]
    NotSoundFont,
    /// The file is in the SF3 format, whose compressed samples are not supported.
    #[error("unsupported compressed SoundFont (SF3): expected an uncompressed SF2 file")]
    Compressed,
    /// The file is truncated or inconsistent. The text describes the defect.
    #[error("malformed SoundFont: {0}")]
    Malformed(String),
}

impl SoundBank {
    /// Parses `bytes` as a SoundFont 2 file, and measures the loudness of its instruments.
    ///
    /// # Errors
    ///
    /// Returns an error if `bytes` is not a SoundFont, is compressed or is malformed.
    pub fn from_sf2_bytes(bytes: &[u8]) -> Result<Self, SoundBankError> {
        if !bytes.starts_with(b"RIFF") || bytes.get(8..RIFF_HEADER_BYTES) != Some(b"sfbk") {
            return Err(SoundBankError::NotSoundFont);
        }
        if bytes
            .get(VERSION_CHUNK_OFFSET..)
            .is_some_and(|tail| tail.starts_with(SF3_VERSION_PREFIX))
        {
            return Err(SoundBankError::Compressed);
        }
        validate_zone_indices(&bytes[RIFF_HEADER_BYTES..]).map_err(SoundBankError::Malformed)?;
        let mut reader = bytes;
        let font = SoundFont::new(&mut reader).map_err(|error| match error {
            SoundFontError::UnsupportedSampleFormat => SoundBankError::Compressed,
            SoundFontError::IoError(_) => SoundBankError::Malformed(format!(
                "unexpected end of file after {} bytes",
                bytes.len()
            )),
            error => SoundBankError::Malformed(error.to_string()),
        })?;
        validate_regions(&font).map_err(SoundBankError::Malformed)?;
        let font = Arc::new(font);
        let trim_gains = compute_trim_gains(&font, &BUILT_IN_FONT).into();
        Ok(Self { custom_font: Some(font), trim_gains })
    }

    /// Iterates over those of [`SOLO_INSTRUMENTS`] that the bank has. The default instrument is first.
    pub fn iter_solo_instruments(&self) -> impl Iterator<Item = &'static SoloInstrument> {
        SOLO_INSTRUMENTS.iter().filter(|solo| {
            self.list_fonts().into_iter().any(|font| has_preset(font, solo.instrument()))
        })
    }

    /// Returns the gain that matches `instrument` to the built-in loudness. It is 1 unless the
    /// instrument comes from a custom SoundFont.
    pub(crate) fn find_trim_gain(&self, instrument: Instrument) -> f32 {
        self.trim_gains
            .iter()
            .find(|(other, _)| *other == instrument)
            .map_or(1.0, |(_, gain)| *gain)
    }

    /// Returns the user's SoundFont, or `None` for the default bank.
    pub(crate) fn custom_font(&self) -> Option<&Arc<SoundFont>> {
        self.custom_font.as_ref()
    }

    /// Returns the built-in SoundFont. The first call in a process parses it.
    pub(crate) fn built_in_font() -> &'static Arc<SoundFont> {
        &BUILT_IN_FONT
    }

    /// Returns the SoundFonts in order of precedence.
    fn list_fonts(&self) -> Vec<&SoundFont> {
        match &self.custom_font {
            Some(custom_font) => vec![custom_font, &BUILT_IN_FONT],
            None => vec![&BUILT_IN_FONT],
        }
    }
}

/// Lists the names of the SoundFonts, in order of precedence.
impl fmt::Debug for SoundBank {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = self.list_fonts().into_iter().map(|font| font.get_info().get_bank_name());
        formatter.debug_list().entries(names).finish()
    }
}
