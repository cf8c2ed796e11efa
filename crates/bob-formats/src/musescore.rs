//! Recognition of MuseScore's own files, which are not read but can be exported as MusicXML.

use std::io::Cursor;

use zip::ZipArchive;

use crate::error::ReadError;

/// The root element of an uncompressed score.
const ROOT_TAG: &[u8] = b"<museScore";
/// The number of leading bytes that are searched for [`ROOT_TAG`].
const PROLOG_BYTES: usize = 256;

/// Returns an error with advice if `bytes` are a `.mscz` or `.mscx` file.
pub(crate) fn create_musescore_error(bytes: &[u8]) -> Option<ReadError> {
    let is_musescore = match ZipArchive::new(Cursor::new(bytes)) {
        Ok(archive) => archive.file_names().flatten().any(|name| name.ends_with(".mscx")),
        Err(_) => bytes.windows(ROOT_TAG.len()).take(PROLOG_BYTES).any(|tag| tag == ROOT_TAG),
    };
    is_musescore.then(|| {
        ReadError::new_unsupported(
            "MuseScore's own format is not supported: open the file in MuseScore, and export it \
             as MusicXML with File > Export",
        )
    })
}
