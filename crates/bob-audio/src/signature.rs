//! Recognising a recording by its first bytes.

/// The usual extensions of the supported files, in lower case.
pub const AUDIO_EXTENSIONS: [&str; 16] = [
    "wav", "rf64", "flac", "mp3", "aac", "ogg", "oga", "opus", "webm", "weba", "mka", "m4a", "aif",
    "aiff", "aifc", "caf",
];

/// The number of bytes that [`has_audio_header`] needs.
pub const AUDIO_HEADER_BYTES: usize = 12;

/// The format that the first bytes of a file indicate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Wav,
    Aiff,
    Caf,
    Flac,
    Mp4,
    Ogg,
    Matroska,
    /// MP3 or ADTS frames, or an ID3 tag, which usually precedes them.
    Mpeg,
}

impl Container {
    pub fn detect(header: &[u8]) -> Option<Self> {
        Some(match (header.get(..4)?, header.get(4..AUDIO_HEADER_BYTES)?) {
            (b"RIFF" | b"RF64" | b"BW64", [.., b'W', b'A', b'V', b'E']) => Self::Wav,
            (b"FORM", [.., b'A', b'I', b'F', _]) => Self::Aiff,
            (b"caff", [0, 1, ..]) => Self::Caf,
            (b"fLaC", _) => Self::Flac,
            ([0, 0, ..], [b'f', b't', b'y', b'p', ..]) => Self::Mp4,
            (b"OggS", [0, ..]) => Self::Ogg,
            ([0x1A, 0x45, 0xDF, 0xA3], _) => Self::Matroska,
            ([b'I', b'D', b'3', 2..=4], _) => Self::Mpeg,
            // MP3, then ADTS. The sync word alone would match a UTF-16 byte-order mark.
            ([0xFF, 0xE2 | 0xE3 | 0xF2 | 0xF3 | 0xFA | 0xFB, ..], _) => Self::Mpeg,
            ([0xFF, 0xF0 | 0xF1 | 0xF8 | 0xF9, ..], _) => Self::Mpeg,
            _ => return None,
        })
    }
}

/// Returns whether `header` is the start of a file in a supported container.
pub fn has_audio_header(header: &[u8]) -> bool {
    Container::detect(header).is_some()
}
