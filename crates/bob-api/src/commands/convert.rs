//! Reading music, and converting it to another format.

use std::path::Path;
use std::sync::Arc;

use crate::context::TaskContext;
use crate::error::{Result, UsageError};
use crate::input::corpus::Corpus;
use crate::input::parts::retain_part;
use crate::input::source::Input;
use crate::output::export::ExportOptions;
use crate::output::format::OutputFormat;
use crate::output::music_writer::MusicWriter;
use crate::piece::{ExportMode, MusicPiece, Tune};
use crate::results::music::MusicSet;

/// Options for [`read_music`] and [`convert_music`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The title or number of the one tune to read. By default, every tune is read.
    pub piece: Option<String>,
    /// The name or number of the one part to keep, or [`Self::ALL_PARTS`]. By default, a table has
    /// only the top line and any other format has every part.
    pub part: Option<String>,
    /// Whether to write out repeats, endings and jumps.
    pub unfolds_repeats: bool,
}

impl ReadOptions {
    /// The value of `part` that puts every part in a table.
    pub const ALL_PARTS: &str = "all";

    fn read_corpus<'a>(&self, inputs: &[Input], context: &'a TaskContext) -> Result<Corpus<'a>> {
        Corpus::read_notes(inputs, context)?.select_piece(self.piece.as_deref())
    }

    fn build_piece(&self, mut tune: Tune) -> Result<MusicPiece> {
        let mut mode = ExportMode::MelodyOnly;
        match self.part.as_deref() {
            Some(Self::ALL_PARTS) => mode = ExportMode::AllParts,
            Some(part) => retain_part(&mut tune.music, part)?,
            None => {}
        }
        if self.unfolds_repeats {
            tune.music.unfold_repeats()?;
        }
        Ok(MusicPiece { tune, mode })
    }
}

/// Reads MusicXML, MIDI, ABC, kern, iReal Pro, RomanText, Weimar solos, tables of notes or text charts.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if a path does not exist, if nothing can be
/// read, or if `options.piece` does not identify one tune.
pub fn read_music(
    inputs: &[Input],
    options: &ReadOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    let corpus = options.read_corpus(inputs, context)?;
    let input_files = corpus.input_files.clone();
    Ok(MusicSet::new(corpus.map_tunes(|tune| options.build_piece(tune))?, input_files))
}

/// Reads `inputs`, writes them to `output`, and returns the number of tunes written.
///
/// It gives the same files as saving the result of [`read_music`], but uses less memory, because each
/// tune is freed as soon as it is encoded.
///
/// # Errors
///
/// Fails as [`read_music`] and [`Export::save_to`](crate::Export::save_to) do.
pub fn convert_music(
    inputs: &[Input],
    output: &Path,
    options: &ReadOptions,
    export_options: ExportOptions,
    context: &TaskContext,
) -> Result<usize> {
    let writer = MusicWriter::new(output, export_options)?;
    let corpus = options.read_corpus(inputs, context)?;
    if corpus.tune_count() > 1 && !writer.is_multi_piece() {
        let listing = corpus.format_listing();
        return Err(UsageError::PieceRequiredForOutput { path: output.to_owned(), listing }.into());
    }
    let input_files = corpus.input_files.clone();
    // A single recording is streamed to its file instead of being encoded in memory.
    if corpus.tune_count() == 1 && writer.encoder.format == OutputFormat::Wav {
        let pieces = corpus.map_tunes(|tune| options.build_piece(tune).map(Arc::new))?;
        writer.save_pieces(&pieces, &input_files, context)?;
        return Ok(pieces.len());
    }
    let encoded = corpus
        .map_tunes(|tune| writer.encoder.encode_piece(options.build_piece(tune)?, context))?;
    writer.write_encoded(&encoded, &input_files)?;
    Ok(encoded.len())
}
