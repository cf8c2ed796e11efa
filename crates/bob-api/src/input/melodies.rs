//! Reading melodies for the viewpoint models.

use std::collections::HashMap;
use std::slice;

use bob_formats::Music;
use bob_jam::Solo;
use bob_music::{
    Chart, Note, Part, Performance, PlayedNote, Score, extract_other_voices, extract_top_line,
};
use bob_transcribe::{extract_solo_line, transcribe_performance};
use bob_viewpoints::{MAX_VOICES, Melody, MelodyEncoding};

use super::corpus::Corpus;
use super::parts::{extract_melody, retain_part};
use super::source::Input;
use crate::context::TaskContext;
use crate::error::{InputError, Result};
use crate::input_files::InputFiles;
use crate::options::melody::MelodyOptions;
use crate::piece::Tune;
use crate::warning::WarningKind;

/// Reads melodies, and records the files that they came from.
pub(crate) struct MelodyReader<'a> {
    options: &'a MelodyOptions,
    encoding: MelodyEncoding,
    /// Whether the voices below the melody are kept.
    keeps_other_voices: bool,
    context: &'a TaskContext,
    /// The files of every read so far.
    pub input_files: InputFiles,
}

impl<'a> MelodyReader<'a> {
    pub(crate) fn new(
        options: &'a MelodyOptions,
        encoding: MelodyEncoding,
        context: &'a TaskContext,
    ) -> Self {
        let input_files = InputFiles::default();
        Self { options, encoding, keeps_other_voices: encoding.uses_slices, context, input_files }
    }

    /// Keeps the voices below the melody even if the encoding does not model them.
    pub(crate) fn with_other_voices(self) -> Self {
        Self { keeps_other_voices: true, ..self }
    }

    /// Reads the melodies that the options select from `inputs`, in order of file name.
    pub(crate) fn read_melodies(&mut self, inputs: &[Input]) -> Result<Vec<Melody>> {
        let corpus = self.read_corpus(inputs)?.select_piece(self.options.piece.as_deref())?;
        self.convert_corpus(corpus)
    }

    /// Reads every melody in `inputs`, ignoring the `piece` option.
    pub(crate) fn read_all_melodies(&mut self, inputs: &[Input]) -> Result<Vec<Melody>> {
        let corpus = self.read_corpus(inputs)?;
        self.convert_corpus(corpus)
    }

    /// Reads one melody, and fails if the options select several from `input`.
    pub(crate) fn read_single_melody(&mut self, input: &Input) -> Result<Melody> {
        let corpus = self.read_corpus(slice::from_ref(input))?;
        let corpus = corpus.select_piece(self.options.piece.as_deref())?.require_single_tune()?;
        Ok(self.convert_corpus(corpus)?.remove(0))
    }

    fn read_corpus(&self, inputs: &[Input]) -> Result<Corpus<'a>> {
        Ok(Corpus::read_notes(inputs, self.context)?.sort_by_file_name())
    }

    /// Converts each tune of `corpus`, unless one of its files is an output of the context.
    fn convert_corpus(&mut self, corpus: Corpus) -> Result<Vec<Melody>> {
        let mut files = corpus.input_files.clone();
        let mut charts_by_name = None;
        if let Some(input) = &self.options.chords {
            let mut charts = self.read_corpus(slice::from_ref(input))?;
            charts.requires_all_tunes = corpus.requires_all_tunes;
            charts.used_names = Some(corpus.list_names().into_iter().collect());
            files.add_files(&charts.input_files);
            let named = charts.map_tunes(|tune| Ok((tune.name, tune.music.chart().clone())))?;
            charts_by_name = Some(HashMap::from_iter(named));
        }
        files.ensure_not_replaced(self.context.output_paths())?;
        self.input_files.add_files(&files);
        let input_name = corpus.input_name.clone();
        let converted =
            corpus.map_tunes(|tune| self.convert_tune(tune, charts_by_name.as_ref()))?;
        let note_count = converted.iter().map(|(_, omitted_count)| omitted_count).sum();
        if self.encoding.uses_slices && note_count > 0 {
            self.context
                .report_warning(&input_name, WarningKind::NotesOutsideVoices { note_count });
        }
        Ok(converted.into_iter().map(|(melody, _)| melody).collect())
    }

    /// Returns the melody of `tune`, and the number of pitched notes that its voices omit.
    fn convert_tune(
        &self,
        tune: Tune,
        charts_by_name: Option<&HashMap<String, Chart>>,
    ) -> Result<(Melody, usize)> {
        let Tune { name, location, music, .. } = tune;
        let (Score { mut chart, parts }, voices) = self.extract_voices(music)?;
        let pitched_parts = parts.iter().filter(|part| !part.instrument.is_drum_kit);
        let note_count: usize = pitched_parts.map(|part| part.notes.len()).sum();
        let omitted_count = note_count.saturating_sub(voices.iter().map(Vec::len).sum());
        if let Some(charts) = charts_by_name {
            // The chords are aligned at the first full bar of each chart.
            match charts.get(&name).map(|source| chart.with_chords_of(source, &voices[0])) {
                Some(Some(harmonised)) => chart = harmonised,
                Some(None) => self.context.report_warning(&location, WarningKind::ChordsMisaligned),
                None => self.context.report_warning(&location, WarningKind::ChordsNotFound),
            }
        }
        Ok((Melody::new(name, chart, voices, self.encoding), omitted_count))
    }

    /// Returns the score and its voices: the melody, and then the others if they are kept.
    fn extract_voices(&self, mut music: Music) -> Result<(Score, Vec<Vec<Note>>)> {
        if let Some(part) = &self.options.part {
            retain_part(&mut music, part)?;
        }
        if self.options.unfolds_repeats {
            music.unfold_repeats()?;
        }
        let (score, line) = match (extract_melody(&music)?, music) {
            (Solo::Written(line), Music::Score(score)) => (score, line),
            (Solo::Played(notes), Music::Performance(performance)) => {
                let line = extract_played_line(&notes, self.encoding.uses_slices);
                quantise_melody(&notes, line, performance, self.keeps_other_voices)
            }
            _ => unreachable!("a score has a written melody, and a performance a played one"),
        };
        if line.is_empty() {
            return Err(InputError::EmptyMelody.into());
        }
        let other_voices = if self.keeps_other_voices {
            extract_other_voices(&score.parts, &line)
        } else {
            Vec::new()
        };
        Ok((score, [line].into_iter().chain(other_voices).take(MAX_VOICES).collect()))
    }
}

/// Returns the solo line of a melody part's `notes`. That line omits low chords as the left hand's,
/// so if `uses_slices` is set and it does, the top line is returned instead, as for a score.
fn extract_played_line(notes: &[PlayedNote], uses_slices: bool) -> Vec<PlayedNote> {
    let solo_line = extract_solo_line(notes);
    let top_line = uses_slices.then(|| extract_top_line(notes));
    top_line.filter(|line| line.len() > solo_line.len()).unwrap_or(solo_line)
}

/// Quantises `performance`, whose melody part has `melody_notes`, and returns the score and its top
/// line. `solo_line` gets a part of its own, so that it is quantised the same way whether or not
/// the other voices are kept.
fn quantise_melody(
    melody_notes: &[PlayedNote],
    solo_line: Vec<PlayedNote>,
    mut performance: Performance,
    keeps_other_voices: bool,
) -> (Score, Vec<Note>) {
    if let Some(part) = performance.parts.iter_mut().find(|part| part.notes == melody_notes) {
        let mut solo_notes = solo_line.iter().peekable();
        part.notes.retain(|note| {
            let is_same = |solo: &&PlayedNote| solo.onset == note.onset && solo.pitch == note.pitch;
            solo_notes.next_if(is_same).is_none()
        });
    }
    performance.parts.retain(|part| keeps_other_voices && !part.notes.is_empty());
    performance.parts.insert(0, Part { notes: solo_line, ..Part::default() });
    let score = transcribe_performance(&performance);
    let line = extract_top_line(&score.parts[0].notes);
    (score, line)
}
