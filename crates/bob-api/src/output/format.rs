//! Output formats and their file extensions.

use std::path::Path;

use bob_storage::path::get_extension;

use crate::error::{OutputError, Result};

/// A file format for results. [`Export::FORMATS`](crate::Export::FORMATS) lists each result's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputFormat {
    /// A table, `.csv`.
    Csv,
    /// ABC notation, `.abc`.
    Abc,
    /// A standard MIDI file, `.mid` or `.midi`.
    Midi,
    /// MusicXML, `.musicxml` or `.xml`.
    MusicXml,
    /// Compressed MusicXML, `.mxl`.
    Mxl,
    /// A page of scores or plots, `.html`.
    Html,
    /// A score or plots, `.svg`.
    Svg,
    /// A chord chart or a report, `.txt`.
    Text,
    /// Audio, `.wav`.
    Wav,
    /// JSON, `.json`.
    Json,
    /// A player file, `.bob`.
    Player,
    /// A style file, `.style`.
    Style,
}

impl OutputFormat {
    /// Returns the format's extensions without their dots. The usual one is first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &["csv"],
            Self::Abc => &["abc"],
            Self::Midi => &["mid", "midi"],
            Self::MusicXml => &["musicxml", "xml"],
            Self::Mxl => &["mxl"],
            Self::Html => &["html"],
            Self::Svg => &["svg"],
            Self::Text => &["txt"],
            Self::Wav => &["wav"],
            Self::Json => &["json"],
            Self::Player => &["bob"],
            Self::Style => &["style"],
        }
    }

    /// Returns the one of `formats` that has the extension of `path`, ignoring case.
    ///
    /// # Errors
    ///
    /// Returns [`OutputError::UnsupportedExtension`] if there is none.
    pub fn from_path(path: &Path, formats: &[Self]) -> Result<Self> {
        let extension = get_extension(path);
        let found = formats.iter().find(|format| format.extensions().contains(&extension.as_str()));
        found.copied().ok_or_else(|| {
            let expected = list_extensions(formats);
            OutputError::UnsupportedExtension { path: path.to_owned(), expected }.into()
        })
    }
}

/// Lists the extensions of `formats` for an error message.
pub(crate) fn list_extensions(formats: &[OutputFormat]) -> String {
    let extensions = formats.iter().flat_map(|format| format.extensions());
    let dotted: Vec<_> = extensions.map(|extension| format!(".{extension}")).collect();
    let prefix = if dotted.len() > 1 { "one of " } else { "" };
    format!("{prefix}{}", dotted.join(", "))
}
