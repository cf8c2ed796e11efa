//! Pieces of music that a call has read or made.

use std::path::Path;
use std::sync::Arc;

use bob_formats::Music;
use bob_formats::note_list::{NoteListMetadata, RawNote, read_note_list};
use bob_music::{Part, PlayedBeats, TEMPO_RANGE_BPM};

use super::piece_indices::clone_at_indices;
use crate::context::TaskContext;
use crate::error::{Error, OptionError, OutputError, Result};
use crate::input_files::InputFiles;
use crate::option_name::OptionName;
use crate::options::checks::check_range;
use crate::output::export::{ENGRAVED_FORMATS, Export, ExportOptions, check_format};
use crate::output::format::OutputFormat;
use crate::output::music_encoder::{MUSIC_FORMATS, MusicEncoder};
use crate::output::music_writer::{MusicContent, MusicWriter, check_music_output};
use crate::parallel::map_in_parallel;
use crate::piece::{ExportMode, MusicPiece, NoteRow, Tune};
use crate::table::{Column, Table, TextRun};

/// One piece as plain lists of notes, for [`MusicSet::from_note_lists`].
#[derive(Debug, Clone, Default)]
pub struct NoteList {
    /// The title, key, meter, tempo, pickup and chords.
    pub metadata: NoteListMetadata,
    /// The notes of each part, with times in quarter notes.
    pub parts: Vec<Part<RawNote>>,
}

/// One or more pieces of music. Cloning it shares the pieces.
///
/// `{}` in the path given to [`Export::save_to`] stands for each piece's name, and gives a file for
/// each. Without it, only CSV, ABC and HTML hold more than one piece.
#[derive(Debug, Clone)]
pub struct MusicSet {
    pieces: Vec<Arc<MusicPiece>>,
    pub(crate) surprise_bits: Vec<f64>,
    pub(crate) seed: Option<u64>,
    pub(crate) summary_lines: Vec<String>,
    input_files: InputFiles,
}

/// The notes of one piece, for a table.
struct PieceNotes<'a> {
    name: &'a str,
    part_labels: Vec<String>,
    rows: Vec<NoteRow>,
}

impl MusicSet {
    pub(crate) fn new(
        pieces: impl IntoIterator<Item = MusicPiece>,
        input_files: InputFiles,
    ) -> Self {
        Self {
            pieces: pieces.into_iter().map(Arc::new).collect(),
            surprise_bits: Vec::new(),
            seed: None,
            summary_lines: Vec::new(),
            input_files,
        }
    }

    /// Creates a piece from each of `lists`. A piece is a score if all its times are simple fractions
    /// of a quarter note, and otherwise a performance.
    ///
    /// # Errors
    ///
    /// Fails if `lists` is empty, or if any note or metadata is invalid.
    pub fn from_note_lists(lists: &[NoteList]) -> Result<Self> {
        if lists.is_empty() {
            return Err(OptionError::NoInputs.into());
        }
        let mut pieces = Vec::new();
        for NoteList { metadata, parts } in lists {
            check_range(OptionName::Tempo, metadata.tempo, TEMPO_RANGE_BPM)?;
            let music = read_note_list(parts, metadata)
                .map_err(|error| Error::with_location(error, &metadata.title))?;
            pieces.push(MusicPiece::from_music(music));
        }
        Ok(Self::new(pieces, InputFiles::default()))
    }

    /// Returns the pieces. There is at least one.
    pub fn pieces(&self) -> &[Arc<MusicPiece>] {
        &self.pieces
    }

    /// Returns, for each piece, a generated melody's mean surprise in bits a note, or a
    /// harmonisation's total surprise in bits given its melody. It is empty for other music.
    pub fn surprise_bits(&self) -> &[f64] {
        &self.surprise_bits
    }

    /// Returns the seed that reproduces the music, or `None` if no random choice was made.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Describes how the music was made. It is empty for music that was only read or selected.
    pub fn format_summary(&self) -> String {
        self.summary_lines.join("\n")
    }

    /// Returns the pieces at `indices`, in that order.
    ///
    /// # Errors
    ///
    /// Fails if `indices` is empty or has an index past the last piece.
    pub fn select_pieces(&self, indices: &[usize]) -> Result<Self> {
        let bits = indices.iter().filter_map(|&index| self.surprise_bits.get(index).copied());
        Ok(Self {
            pieces: clone_at_indices(&self.pieces, indices)?,
            surprise_bits: bits.collect(),
            seed: self.seed,
            summary_lines: Vec::new(),
            input_files: self.input_files.clone(),
        })
    }

    /// Returns a copy in which the only piece is called `name`, or `None` if there are several.
    pub fn with_piece_name(&self, name: String) -> Option<Self> {
        let [piece] = self.pieces() else { return None };
        let mut piece = MusicPiece::clone(piece);
        piece.tune.name = name;
        Some(Self::new([piece], self.input_files.clone()))
    }

    /// Converts each piece to a performance. For a trade, that includes the swing and the band.
    pub fn to_performances(&self) -> Self {
        let convert_piece = |piece: &Arc<MusicPiece>| {
            let music = Music::Performance(MusicPiece::clone(piece).into_performance());
            let mode = match &piece.mode {
                ExportMode::Traded(band) => ExportMode::Traded(band.clone()),
                _ => ExportMode::AllParts,
            };
            MusicPiece { tune: Tune { music, ..piece.tune.clone() }, mode }
        };
        let pieces = self.pieces.iter().map(convert_piece);
        Self { seed: self.seed, ..Self::new(pieces, self.input_files.clone()) }
    }

    /// Builds a table with a row for each pitched note, and the columns `piece`, `note`, `onset`,
    /// `duration`, `seconds`, `pitch`, `velocity` and `part`. Unlike the CSV file, it is not rounded.
    ///
    /// # Errors
    ///
    /// A piece that has no melody is skipped. It is an error if every piece is.
    pub fn to_note_table(&self, context: &TaskContext) -> Result<Table> {
        let results = map_in_parallel(self.pieces.iter().collect(), |piece| {
            let rows = piece
                .list_note_rows()
                .map_err(|error| Error::with_location(error, &piece.tune.location))?;
            Ok(PieceNotes { name: piece.name(), part_labels: piece.list_part_labels(), rows })
        });
        let pieces = context.collect_successes(results)?;
        let rows = || pieces.iter().flat_map(|piece| &piece.rows);
        let names = pieces
            .iter()
            .map(|piece| TextRun { text: piece.name.to_owned(), row_count: piece.rows.len() });
        let part_labels = pieces
            .iter()
            .flat_map(|piece| piece.rows.iter().map(|row| &piece.part_labels[row.part_index]));
        Ok(Table::from_columns([
            ("piece", Column::Text(names.collect())),
            ("note", Column::from_counts(pieces.iter().flat_map(|piece| 1..=piece.rows.len()))),
            ("onset", Column::from_floats(rows().map(|row| row.note.onset.to_f64()))),
            ("duration", Column::from_floats(rows().map(|row| row.note.duration.to_f64()))),
            ("seconds", Column::from_floats(rows().map(|row| row.onset_seconds.to_f64()))),
            ("pitch", Column::from_counts(rows().map(|row| row.note.pitch.into()))),
            ("velocity", Column::from_counts(rows().map(|row| row.note.velocity.into()))),
            ("part", Column::from_texts(part_labels)),
        ]))
    }

    /// Builds a table with a row for each chord change, and the columns `piece`, `bar` (counted from
    /// 1), `onset`, `duration` and `chord`.
    pub fn to_chord_table(&self) -> Table {
        let mut names = Vec::new();
        let mut bar_numbers = Vec::new();
        let mut onsets = Vec::new();
        let mut durations = Vec::new();
        let mut symbols = Vec::new();
        for piece in &self.pieces {
            let chart = piece.music().chart();
            for (change, duration) in chart.iter_chord_spans() {
                names.push(piece.name());
                bar_numbers.push(chart.find_bar_index(change.onset) + 1);
                onsets.push(change.onset.to_f64());
                durations.push(duration.to_f64());
                symbols.push(change.chord.as_ref().map_or("N.C.", |chord| &chord.symbol));
            }
        }
        Table::from_columns([
            ("piece", Column::from_texts(names)),
            ("bar", Column::from_counts(bar_numbers)),
            ("onset", Column::Float(onsets)),
            ("duration", Column::Float(durations)),
            ("chord", Column::from_texts(symbols)),
        ])
    }

    /// Builds a table with a row for each piece, and the columns `piece`, `title`, `key`, `meter`,
    /// `tempo` and `bars`. It also has `bits` unless [`Self::surprise_bits`] is empty.
    pub fn to_piece_table(&self) -> Table {
        let charts = || self.pieces.iter().map(|piece| piece.music().chart());
        let meters = charts().map(|chart| chart.bars.first().copied().unwrap_or_default().meter);
        let tempos = charts().map(|chart| chart.tempo_map.find_tempo_at(PlayedBeats::ZERO));
        let mut table = Table::from_columns([
            ("piece", Column::from_texts(self.pieces.iter().map(|piece| piece.name()))),
            ("title", Column::from_texts(charts().map(|chart| &chart.title))),
            ("key", Column::from_texts(charts().map(|chart| chart.initial_key().to_string()))),
            ("meter", Column::from_texts(meters.map(|meter| meter.to_string()))),
            ("tempo", Column::from_floats(tempos)),
            ("bars", Column::from_counts(charts().map(|chart| chart.bars.len()))),
        ]);
        if !self.surprise_bits.is_empty() {
            table.columns.push(("bits".to_owned(), Column::Float(self.surprise_bits.clone())));
        }
        table
    }
}

impl Export for MusicSet {
    const FORMATS: &'static [OutputFormat] = MUSIC_FORMATS;
    const TRANSPOSABLE_FORMATS: &'static [OutputFormat] = ENGRAVED_FORMATS;

    fn input_files(&self) -> &InputFiles {
        &self.input_files
    }

    fn encode_as(
        &self,
        format: OutputFormat,
        options: ExportOptions,
        context: &TaskContext,
    ) -> Result<Vec<u8>> {
        check_format::<Self>(format, options)?;
        let encoder = MusicEncoder { format, transposition: options.transposition };
        encoder.check_capacity(self.pieces.len())?;
        let pieces = encoder.encode_pieces(&self.pieces, context)?;
        let mut bytes = Vec::new();
        encoder.write_pieces(&mut bytes, &pieces).map_err(OutputError::from_encoder)?;
        Ok(bytes)
    }

    fn save_to(&self, path: &Path, options: ExportOptions, context: &TaskContext) -> Result<()> {
        MusicWriter::new(path, options)?.save_pieces(&self.pieces, &self.input_files, context)
    }

    fn check_output(path: &Path, options: ExportOptions) -> Result<OutputFormat> {
        check_music_output(path, MusicContent::Any, 1, options)?;
        OutputFormat::from_path(path, MUSIC_FORMATS)
    }
}
