//! One playable tune, and the parsing of tune files.

use std::path::{Path, PathBuf};

use bob_engrave::Transposition;
use bob_formats::{
    Format, Music, Piece, ReadError, Strictness, chart, read_pieces_with_strictness,
};
use bob_jam::Form;
use bob_music::Chord;
use bob_storage::path::{get_file_name, get_stem};

use crate::error::{Result, SessionError};
use crate::protocol::{ChartPreview, ErrorInfo, TuneSummary};
use crate::views::{build_chart_view, describe_chart};

/// The file name, and so the default title, of a text that has not been stored.
pub(super) const UNTITLED: &str = "Untitled";
/// Each character of iReal Pro's chord encoding, with the sign that it displays.
const IREAL_SIGNS: [(char, &str); 5] = [('^', "Δ"), ('h', "ø"), ('o', "°"), ('b', "♭"), ('#', "♯")];

/// A tune that can be played.
pub(crate) struct Tune {
    /// An identifier that is stable between runs.
    pub id: String,
    pub form: Form,
    /// The file in the data directory, or `None` unless the musician imported the tune.
    pub path: Option<PathBuf>,
    /// The content of that file if it is a text chart, which can be edited in place.
    pub source_text: Option<String>,
}

/// The content of a tune file.
pub(super) struct ParsedTunes {
    /// The playable tunes. There is at least one.
    pub tunes: Vec<Tune>,
    /// The reason that each other tune was skipped.
    pub errors: Vec<SessionError>,
    /// The reader's remarks on the playable tunes, each after the title of its first tune.
    pub remarks: Vec<String>,
}

impl Tune {
    /// Creates a tune that has no file in the data directory.
    pub fn from_form(id: &str, form: &Form) -> Self {
        Self { id: id.to_owned(), form: form.clone(), path: None, source_text: None }
    }

    pub fn to_summary(&self) -> TuneSummary {
        let chart = self.form.chart();
        TuneSummary {
            id: self.id.clone(),
            title: chart.title.clone(),
            description: describe_chart(chart),
            file_name: self.path.as_deref().map(get_file_name),
        }
    }

    /// Returns the tune as a text chart. The pickup is omitted, because a text chart would repeat
    /// it in every chorus.
    pub fn to_chart_text(&self) -> String {
        if let Some(text) = &self.source_text {
            return text.clone();
        }
        chart::write_chart(&self.form.extract_bars(self.form.find_chorus_bars(0)))
    }
}

/// Parses `text` without storing it.
pub(crate) fn preview_chart(text: &str) -> Result<ChartPreview> {
    let ParsedTunes { tunes, errors, remarks } =
        parse_tunes(Path::new(UNTITLED), text.as_bytes(), Strictness::Strict)?;
    let chart = build_chart_view(&tunes[0].form, 0, 0.0, Transposition::Concert);
    let errors = errors.iter().map(ErrorInfo::from).collect();
    Ok(ChartPreview { chart, tune_count: tunes.len(), errors, remarks })
}

/// Parses `bytes` as the content of the file at `path`, which supplies the ids and the default
/// title. If no tune is playable, returns the first tune's error.
pub(super) fn parse_tunes(
    path: &Path,
    bytes: &[u8],
    strictness: Strictness,
) -> Result<ParsedTunes> {
    let format = Format::detect_from_bytes(bytes);
    // A readable text of no detected format is a chart with few valid chords.
    let is_text_chart = matches!(format, Some(Format::TextChart) | None);
    let source_text = str::from_utf8(bytes).ok().filter(|_| is_text_chart);
    let mut tunes = Vec::new();
    let mut errors = Vec::new();
    let mut remarks = Vec::new();
    let pieces =
        read_pieces_with_strictness(bytes, strictness).map_err(SessionError::UnreadableChart)?;
    let common_remark_count = Piece::count_common_remarks(&pieces);
    for (number, piece) in (1..).zip(pieces) {
        let title = if piece.title.is_empty() { get_stem(path) } else { piece.title };
        let form = match extract_form(piece.music, title) {
            Ok(form) if format == Some(Format::IReal) => convert_ireal_symbols(&form),
            Ok(form) => form,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let new_remarks = &piece.remarks[if tunes.is_empty() { 0 } else { common_remark_count }..];
        remarks
            .extend(new_remarks.iter().map(|remark| format!("{}: {remark}", form.chart().title)));
        tunes.push(Tune {
            id: format!("{}/{number}", get_file_name(path)),
            form,
            path: Some(path.to_owned()),
            source_text: source_text.map(str::to_owned),
        });
    }
    if tunes.is_empty() {
        return Err(errors.swap_remove(0));
    }
    Ok(ParsedTunes { tunes, errors, remarks })
}

/// Returns one chorus of `music`, named `title`.
fn extract_form(music: std::result::Result<Music, ReadError>, title: String) -> Result<Form> {
    let add_title = |error| SessionError::UnreadableTune { title: title.clone(), error };
    let music = music.map_err(add_title)?;
    if !music.is_chart() {
        return Err(SessionError::MissingChords { title });
    }
    let mut chorus = music.chart().extract_chorus().map_err(|error| add_title(error.into()))?;
    chorus.title = title;
    Ok(Form::new(chorus))
}

/// Returns `form` with its chord symbols as iReal Pro displays them: `Bh7` as Bø7, and `Eb^7` as
/// E♭Δ7. A symbol is unchanged if its converted text would parse as a different chord.
pub fn convert_ireal_symbols(form: &Form) -> Form {
    let mut chart = form.chart().clone();
    for chord in chart.chords.iter_mut().filter_map(|change| change.chord.as_mut()) {
        let mut converted = chord.clone();
        for (code, sign) in IREAL_SIGNS {
            converted.symbol = converted.symbol.replace(code, sign);
        }
        if converted.symbol.parse::<Chord>().is_ok_and(|parsed| parsed == converted) {
            *chord = converted;
        }
    }
    Form::from_chart_with_pickup(chart, form.pickup_bar_count())
}
