//! Encoding pieces of music in each format.

use std::io::{self, Cursor, Seek, Write};
use std::sync::Arc;

use bob_engrave::{Sheet, Transposition, render_html_head, render_sheets_svg};
use bob_formats::{Music, abc, chart, midi, musicxml, note_table};
use bob_music::{Part, PlayedNote, Role, Score};
use bob_synth::{SynthSettings, write_wav};
use bob_transcribe::transcribe_performance;

use super::format::OutputFormat::{self, Abc, Csv, Html, Midi, MusicXml, Mxl, Svg, Text, Wav};
use crate::context::TaskContext;
use crate::error::{Error, OutputError, Result};
use crate::parallel::map_in_parallel;
use crate::piece::{ExportMode, MusicPiece, Tune};
use crate::warning::WarningKind;

pub(crate) const MUSIC_FORMATS: &[OutputFormat] =
    &[Csv, Abc, Midi, MusicXml, Mxl, Html, Svg, Text, Wav];

/// One piece in some format, without the header that a file of several pieces has once.
pub(crate) struct EncodedPiece {
    pub name: String,
    bytes: Vec<u8>,
}

/// Encodes pieces in one of [`MUSIC_FORMATS`].
#[derive(Clone, Copy)]
pub(crate) struct MusicEncoder {
    pub format: OutputFormat,
    pub transposition: Transposition,
}

impl MusicEncoder {
    /// Returns whether one file can hold several pieces.
    pub(crate) fn is_multi_piece(self) -> bool {
        matches!(self.format, Csv | Abc | Html)
    }

    /// Returns whether the format needs quantised rhythms.
    pub(crate) fn is_notation(self) -> bool {
        matches!(self.format, Abc | MusicXml | Mxl | Html | Svg)
    }

    /// Checks that one file can hold `tune_count` pieces.
    pub(crate) fn check_capacity(self, tune_count: usize) -> Result<()> {
        if tune_count != 1 && !self.is_multi_piece() {
            let extension = self.format.extensions()[0];
            return Err(OutputError::TooManyTunes { extension, tune_count }.into());
        }
        Ok(())
    }

    /// Encodes `pieces` in parallel, and skips those that the format cannot hold.
    pub(crate) fn encode_pieces(
        self,
        pieces: &[Arc<MusicPiece>],
        context: &TaskContext,
    ) -> Result<Vec<EncodedPiece>> {
        context.collect_successes(map_in_parallel(pieces.iter().collect(), |piece| {
            context.check_cancelled()?;
            self.encode_piece(MusicPiece::clone(piece), context)
                .map_err(|error| Error::with_location(error, &piece.tune.location))
        }))
    }

    pub(crate) fn encode_piece(
        self,
        piece: MusicPiece,
        context: &TaskContext,
    ) -> Result<EncodedPiece> {
        let name = piece.tune.name.clone();
        let bytes = match self.format {
            Csv => {
                let rows = piece.list_note_rows()?;
                let notes = rows.into_iter().map(|row| (row.note, row.onset_seconds));
                let mut bytes = Vec::new();
                note_table::write_rows(&mut bytes, &name, notes)
                    .map_err(OutputError::from_encoder)?;
                bytes
            }
            Midi => midi::write_performance(&piece.into_performance()),
            Wav => {
                check_has_notes(&piece)?;
                let mut cursor = Cursor::new(Vec::new());
                write_piece_wav(&piece, &mut cursor).map_err(OutputError::from_encoder)?;
                cursor.into_inner()
            }
            Abc => abc::write_tune(&notate_tune(piece.tune, context)).into_bytes(),
            MusicXml => musicxml::write_score(&notate_tune(piece.tune, context)).into_bytes(),
            Mxl => {
                let document = musicxml::write_score(&notate_tune(piece.tune, context));
                musicxml::compress_document(&document).map_err(OutputError::from_encoder)?
            }
            Html => self.engrave_tune(piece.tune, context).render_html_section().into_bytes(),
            Svg => render_sheets_svg(&[self.engrave_tune(piece.tune, context)]).into_bytes(),
            Text if !piece.tune.music.is_chart() => return Err(OutputError::NoChordsToWrite.into()),
            Text => chart::write_chart(piece.tune.music.chart()).into_bytes(),
            format => unreachable!("{format:?} is not in MUSIC_FORMATS"),
        };
        Ok(EncodedPiece { name, bytes })
    }

    /// Writes `pieces` as one file, with the headers that the format needs.
    pub(crate) fn write_pieces(
        self,
        writer: &mut impl Write,
        pieces: &[EncodedPiece],
    ) -> io::Result<()> {
        for (number, EncodedPiece { name, bytes }) in (1..).zip(pieces) {
            let header = match (self.format, number) {
                (Csv, 1) => note_table::HEADER.to_owned(),
                (Html, 1) => render_html_head(name),
                (Abc, 1) => abc::format_reference_line(number),
                (Abc, _) => format!("\n{}", abc::format_reference_line(number)),
                _ => String::new(),
            };
            writer.write_all(header.as_bytes())?;
            writer.write_all(bytes)?;
        }
        Ok(())
    }

    fn engrave_tune(self, tune: Tune, context: &TaskContext) -> Sheet {
        let location = tune.location.clone();
        let sheet = Sheet::new(&notate_tune(tune, context), self.transposition);
        if sheet.hidden_note_count > 0 {
            let kind = WarningKind::NotesHidden { note_count: sheet.hidden_note_count };
            context.report_warning(&location, kind);
        }
        sheet
    }
}

/// Converts `tune` to a titled score, quantising it if it is a performance.
fn notate_tune(tune: Tune, context: &TaskContext) -> Score {
    let mut score = match tune.music {
        Music::Score(score) => score,
        Music::Performance(performance) => transcribe_performance(&performance),
    };
    if score.parts.iter().any(|part| part.instrument.is_drum_kit) {
        context.report_warning(&tune.location, WarningKind::DrumsOmitted);
    }
    if score.chart.title.is_empty() {
        score.chart.title = tune.name;
    }
    score
}

/// Fails if `piece` is a chord chart, which has nothing to render as audio.
pub(super) fn check_has_notes(piece: &MusicPiece) -> Result<(), OutputError> {
    let has_parts = match piece.music() {
        Music::Score(score) => !score.parts.is_empty(),
        Music::Performance(performance) => !performance.parts.is_empty(),
    };
    if has_parts { Ok(()) } else { Err(OutputError::NoNotesToRender) }
}

/// Renders a trade with its band and its instruments, and any other piece with the default sounds.
pub(super) fn write_piece_wav(piece: &MusicPiece, writer: impl Write + Seek) -> io::Result<()> {
    if let ExportMode::Traded(band) = &piece.mode {
        return write_wav(writer, &band.performance, Role::ALL, &band.settings)
            .map_err(io::Error::other);
    }
    let performance = piece.clone().into_performance();
    let choose_role = |part: &Part<PlayedNote>| {
        if part.instrument.is_drum_kit { Role::Drums } else { Role::Player }
    };
    let roles = performance.parts.iter().map(choose_role);
    write_wav(writer, &performance, roles, &SynthSettings::default()).map_err(io::Error::other)
}
