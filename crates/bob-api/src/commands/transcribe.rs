//! Transcribing recordings and MIDI takes.

use std::path::Path;
use std::slice;

use bob_formats::Music;
use bob_jam::{Form, Solo};
use bob_music::{Chart, Note, Part, PlayedBeats, PlayedNote, Score, TempoMap};
use bob_transcribe::{BeatGrid, OnlineQuantiser, extract_solo_line, quantise_with_sources};

use crate::context::TaskContext;
use crate::error::{Error, InputError, Result, UsageError};
use crate::input::beat::END_OVERRUN_BEATS;
use crate::input::solos::{AlignedSolo, align_solo, read_solos};
use crate::input::source::Input;
use crate::options::solo::SoloOptions;
use crate::output::export::ExportOptions;
use crate::output::music_writer::{MusicContent, MusicWriter, check_music_output};
use crate::piece::{ExportMode, MusicPiece, Tune};
use crate::results::music::MusicSet;
use crate::warning::WarningKind;

/// Options for [`transcribe_takes`] and [`transcribe_to_file`].
#[derive(Debug, Clone, Default)]
pub struct TranscribeOptions {
    /// Which takes to read, and over which chart.
    pub solo: SoloOptions,
    /// Whether to finalise each beat one beat after it ends, as a live jam does.
    pub is_live: bool,
}

impl TranscribeOptions {
    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        self.solo.validate()
    }
}

/// Transcribes each recording or MIDI take in `input`. Each has one soloist.
///
/// A take with no steady beat gives a warning, and its notes keep the times at which they were played.
///
/// # Errors
///
/// An unreadable take is skipped. The call fails if the options are invalid or no take can be read.
pub fn transcribe_takes(
    input: &Input,
    options: &TranscribeOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    options.validate()?;
    let solo_options = options.solo.with_tempo_as_hint();
    let (takes, form) = read_solos(slice::from_ref(input), &solo_options, context)?;
    let input_files = takes.input_files.clone();
    let transcriber =
        Transcriber { solo_options, form, is_live: options.is_live, requires_beat: false, context };
    Ok(MusicSet::new(takes.map_tunes(|tune| transcriber.transcribe_tune(tune))?, input_files))
}

/// Transcribes each take in `input`, writes them to `output`, and returns the number written.
///
/// If `output` is in a notation format, a take with no steady beat is skipped.
///
/// # Errors
///
/// Fails as [`transcribe_takes`] and [`Export::save_to`](crate::Export::save_to) do, and if `output`
/// is a chord chart.
pub fn transcribe_to_file(
    input: &Input,
    output: &Path,
    options: &TranscribeOptions,
    export_options: ExportOptions,
    context: &TaskContext,
) -> Result<usize> {
    options.validate()?;
    // The name is checked before the recordings are tracked, and again once their number is known.
    check_music_output(output, MusicContent::Notes, 1, export_options)?;
    let solo_options = options.solo.with_tempo_as_hint();
    let (takes, form) = read_solos(slice::from_ref(input), &solo_options, context)?;
    check_music_output(output, MusicContent::Notes, takes.tune_count().max(1), export_options)?;

    let input_files = takes.input_files.clone();
    let writer = MusicWriter::new(output, export_options)?;
    let requires_beat = writer.encoder.is_notation();
    let transcriber =
        Transcriber { solo_options, form, is_live: options.is_live, requires_beat, context };
    let encoded = takes.map_tunes(|tune| {
        writer.encoder.encode_piece(transcriber.transcribe_tune(tune)?, context)
    })?;
    writer.write_encoded(&encoded, &input_files)?;
    Ok(encoded.len())
}

/// The settings that all takes of one call share.
struct Transcriber<'a> {
    solo_options: SoloOptions,
    form: Option<Form>,
    is_live: bool,
    /// Whether a take with no steady beat is an error instead of a warning.
    requires_beat: bool,
    context: &'a TaskContext,
}

impl Transcriber<'_> {
    fn transcribe_tune(&self, tune: Tune) -> Result<MusicPiece> {
        let form = self.form.as_ref();
        let aligned = align_solo(tune.clone(), form, true, &self.solo_options, self.context);
        let AlignedSolo { solo, form, tempo_map, .. } = match aligned {
            Err(Error::Usage(UsageError::NoSteadyBeat { tempo })) if !self.requires_beat => {
                self.context.report_warning(&tune.location, WarningKind::Unquantised { tempo });
                return Ok(MusicPiece { tune, mode: ExportMode::MelodyOnly });
            }
            aligned => aligned?,
        };
        let last_bar_index =
            form.find_bar_index((solo.find_end_time() - END_OVERRUN_BEATS).max(PlayedBeats::ZERO));
        let bars = form.extract_first_bars(last_bar_index + 1);
        let mut chart = Chart { title: tune.name.clone(), tempo_map, ..bars };

        let (played_notes, notes): (Vec<_>, Vec<_>) =
            self.quantise_solo(solo, &chart).into_iter().unzip();
        let end = notes.last().ok_or(InputError::EmptyMelody)?.end();
        let onset_seconds =
            played_notes.iter().map(|note| chart.tempo_map.beats_to_seconds(note.onset)).collect();
        chart.extend_to_length(end);
        let mean_tempo = chart.tempo_map.compute_mean_tempo(end.to_played());
        chart.tempo_map = TempoMap::from_tempo(mean_tempo.round());

        let parts = vec![Part { name: "Solo".to_owned(), notes, ..Part::default() }];
        let music = Music::Score(Score { chart, parts });
        Ok(MusicPiece {
            tune: Tune { music, tap_seconds: None, ..tune },
            mode: ExportMode::Transcribed { onset_seconds },
        })
    }

    /// Pairs each note as it was played with the note as it is written.
    fn quantise_solo(&self, solo: Solo, chart: &Chart) -> Vec<(PlayedNote, Note)> {
        let line = match solo {
            Solo::Written(line) => {
                return line.into_iter().map(|note| (PlayedNote::from(&note), note)).collect();
            }
            Solo::Played(notes) => extract_solo_line(&notes),
        };
        let grid = BeatGrid::from_chart(chart);
        if !self.is_live {
            return quantise_with_sources(&line, &grid);
        }
        let mut quantiser = OnlineQuantiser::new(&grid);
        quantiser.finalise_beats(&line, &grid, PlayedBeats::INFINITY);
        quantiser.quantise_line(&line, &grid)
    }
}
