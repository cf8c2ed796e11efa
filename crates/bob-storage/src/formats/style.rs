//! The `.style` format: JSON that holds a model's configuration and all its training melodies.
//!
//! The file holds melodies rather than counts, because counting them is as fast as reading counts
//! would be, and lets any later release open the file.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use bob_music::{Beats, Chart, KeySource, Note, TempoMap};
use bob_viewpoints::{
    MAX_VOICES, Melody, MelodyEncoding, MixerWeights, ModelConfig, ProgressCallback, TrainingInput,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chart::{StoredChart, validate_monophonic};
use super::envelope::{Envelope, InvalidField, decode_file, ensure_valid};
use super::model_config::StoredModelConfig;
use crate::error::{FileKind, FormatError, StorageError};
use crate::storage::Storage;

/// Enough for about a hundred million notes.
const MAX_STYLE_BYTES: usize = 2 << 30;
/// Fitted weights are far smaller than this, so a larger one indicates corruption.
const MAX_WEIGHT_MAGNITUDE: f32 = 100.0;

/// The contents of a `.style` file.
#[derive(Clone)]
pub struct StyleFile {
    /// The model to train on the melodies.
    pub config: ModelConfig,
    /// The training melodies. There is at least one.
    pub melodies: Vec<Melody>,
    /// Previously fitted weights, which only save time. They are fitted again if their fingerprint
    /// does not match the model.
    pub weights: Vec<MixerWeights>,
}

#[derive(Serialize, Deserialize)]
struct StoredStyle {
    #[serde(rename = "options")]
    config: StoredModelConfig,
    #[serde(rename = "weights")]
    weights: Vec<StoredWeights>,
    #[serde(rename = "melodies")]
    melodies: Vec<StoredMelody>,
}

#[derive(Serialize, Deserialize)]
struct StoredWeights {
    /// A 64-bit hash in hexadecimal.
    #[serde(rename = "fingerprint")]
    fingerprint: String,
    #[serde(rename = "values")]
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredMelody {
    #[serde(rename = "name")]
    name: String,
    #[serde(rename = "chart")]
    chart: StoredChart,
    #[serde(rename = "key_is_judged")]
    is_key_estimated: bool,
    /// The key signature of the source file, if the key was estimated.
    #[serde(rename = "signature")]
    source_signature: Option<String>,
    /// The melody, followed by any other voices from the top down.
    #[serde(rename = "voices")]
    voices: Vec<StoredVoice>,
}

#[derive(Serialize, Deserialize)]
struct StoredVoice {
    /// The fraction of a quarter note that `rests` and `durations` are multiples of.
    #[serde(rename = "unit")]
    unit: String,
    /// The gap before each note, from the end of the previous note or from the start.
    #[serde(rename = "rests")]
    rests: Vec<i64>,
    #[serde(rename = "durations")]
    durations: Vec<i64>,
    #[serde(rename = "pitches")]
    pitches: Vec<u8>,
    #[serde(rename = "phrase_starts")]
    phrase_start_indices: Vec<usize>,
    #[serde(rename = "phrase_ends")]
    phrase_end_indices: Vec<usize>,
    #[serde(rename = "fermatas")]
    fermata_indices: Vec<usize>,
}

impl StyleFile {
    /// Reads the style file at `path`.
    pub fn load(storage: &dyn Storage, path: &Path) -> Result<Self, StorageError> {
        let bytes = storage.read_with_limit(path, MAX_STYLE_BYTES)?;
        Self::from_bytes(&bytes).map_err(|error| StorageError::new(path, error))
    }

    /// Decodes the contents of a `.style` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        decode_file(FileKind::Style, bytes, StoredStyle::into_style_file)
    }

    /// Streams the contents of a `.style` file to `writer`, which should be buffered.
    pub fn write_json(&self, writer: impl Write) -> io::Result<()> {
        let encode_weights = |weights: &MixerWeights| StoredWeights {
            fingerprint: format!("{:016x}", weights.fingerprint),
            values: weights.values.clone(),
        };
        let stored = StoredStyle {
            config: StoredModelConfig::from_config(&self.config),
            weights: self.weights.iter().map(encode_weights).collect(),
            melodies: self.melodies.par_iter().map(StoredMelody::from_melody).collect(),
        };
        Ok(serde_json::to_writer(writer, &Envelope::new(FileKind::Style, &stored))?)
    }

    /// Returns references to the melodies, which is the form that the models take.
    pub fn borrow_melodies(&self) -> Vec<&Melody> {
        self.melodies.iter().collect()
    }

    /// Combines `melodies`, which come from [`Self::borrow_melodies`], with the stored weights.
    pub fn build_training_input<'a>(
        &'a self,
        melodies: &'a [&'a Melody],
        progress: ProgressCallback<'a>,
    ) -> TrainingInput<'a> {
        TrainingInput { stored_weights: &self.weights, progress, ..TrainingInput::new(melodies) }
    }

    /// Returns the same melodies under `config`. They are copied only if `config` differs and the
    /// style is shared.
    pub fn with_config(self: Arc<Self>, config: ModelConfig) -> Arc<Self> {
        if config == self.config {
            return self;
        }
        let mut style = Arc::unwrap_or_clone(self);
        let encoding = config.melody_encoding();
        if encoding != style.config.melody_encoding() {
            style
                .melodies
                .par_iter_mut()
                .for_each(|melody| *melody = melody.with_encoding(encoding).into_owned());
        }
        Arc::new(Self { config, ..style })
    }
}

impl StoredStyle {
    fn into_style_file(self) -> Result<StyleFile, InvalidField> {
        let config = self.config.into_config()?;
        ensure_valid!(!self.melodies.is_empty(), "melodies is empty; expected at least one");
        let encoding = config.melody_encoding();
        let melodies = self.melodies.into_par_iter().map(|melody| melody.into_melody(encoding));
        let weights = self.weights.into_iter().map(StoredWeights::into_weights);
        Ok(StyleFile {
            config,
            melodies: melodies.collect::<Result<_, _>>()?,
            weights: weights.collect::<Result<_, _>>()?,
        })
    }
}

impl StoredWeights {
    fn into_weights(self) -> Result<MixerWeights, InvalidField> {
        for value in &self.values {
            ensure_valid!(
                value.abs() < MAX_WEIGHT_MAGNITUDE,
                "invalid weight {value}; expected a magnitude below {MAX_WEIGHT_MAGNITUDE}"
            );
        }
        let fingerprint = u64::from_str_radix(&self.fingerprint, 16)?;
        Ok(MixerWeights { fingerprint, values: self.values })
    }
}

impl StoredMelody {
    fn from_melody(melody: &Melody) -> Self {
        let chart = &melody.chart;
        // A performance has a tempo for every beat, but a style needs only their mean.
        let tempo_map = TempoMap::from_tempo(chart.compute_mean_tempo());
        let voices = melody.extract_all_voices();
        Self {
            name: melody.name.clone(),
            chart: StoredChart::from_chart(&Chart { tempo_map, ..chart.clone() }),
            is_key_estimated: chart.key_source != KeySource::Stated,
            source_signature: match chart.key_source {
                KeySource::Estimated(Some(key)) => Some(key.to_string()),
                _ => None,
            },
            voices: voices.iter().map(|notes| StoredVoice::from_notes(notes)).collect(),
        }
    }

    fn into_melody(self, encoding: MelodyEncoding) -> Result<Melody, InvalidField> {
        let mut chart = self.chart.into_chart()?;
        if self.is_key_estimated {
            let signature = self.source_signature.map(|key| key.parse()).transpose()?;
            chart.key_source = KeySource::Estimated(signature);
        }
        let name = self.name;
        let voices: Vec<_> =
            self.voices.into_iter().map(StoredVoice::into_notes).collect::<Result<_, _>>()?;
        ensure_valid!(
            (1..=MAX_VOICES).contains(&voices.len()),
            "melody {name:?} has {} voices; expected 1 to {MAX_VOICES}",
            voices.len()
        );
        for notes in &voices {
            ensure_valid!(
                notes.last().is_some_and(|last| last.onset < chart.length()),
                "melody {name:?} has a voice that is empty or extends past its last bar"
            );
        }
        Ok(Melody::new(name, chart, voices, encoding))
    }
}

impl StoredVoice {
    fn from_notes(notes: &[Note]) -> Self {
        let times = notes.iter().flat_map(|note| [note.onset, note.duration]);
        let unit = times.fold(Beats::QUARTER, Beats::compute_gcd);
        let previous_ends = std::iter::once(Beats::ZERO).chain(notes.iter().map(Note::end));
        let rests = notes.iter().zip(previous_ends).map(|(note, end)| note.onset - end);
        let find_indices = |has_mark: fn(&Note) -> bool| {
            (0..notes.len()).filter(|&index| has_mark(&notes[index])).collect()
        };
        Self {
            unit: unit.to_string(),
            rests: rests.map(|rest| rest.count_steps(unit)).collect(),
            durations: notes.iter().map(|note| note.duration.count_steps(unit)).collect(),
            pitches: notes.iter().map(|note| note.pitch).collect(),
            phrase_start_indices: find_indices(|note| note.starts_phrase),
            phrase_end_indices: find_indices(|note| note.ends_phrase),
            fermata_indices: find_indices(|note| note.fermata),
        }
    }

    fn into_notes(self) -> Result<Vec<Note>, InvalidField> {
        let unit: Beats = self.unit.parse()?;
        let note_count = self.pitches.len();
        ensure_valid!(
            self.rests.len() == note_count && self.durations.len() == note_count,
            "a voice has {note_count} pitches, {} rests and {} durations; expected equal counts",
            self.rests.len(),
            self.durations.len()
        );
        let marked = [&self.phrase_start_indices, &self.phrase_end_indices, &self.fermata_indices];
        for &index in marked.into_iter().flatten() {
            ensure_valid!(
                index < note_count,
                "a phrase mark or fermata refers to note index {index}, but the voice has {note_count} notes"
            );
        }

        let mut notes = Vec::with_capacity(note_count);
        let mut end = Beats::ZERO;
        for index in 0..note_count {
            let onset = end + unit * self.rests[index];
            end = onset + unit * self.durations[index];
            notes.push(Note::new(onset, end - onset, self.pitches[index]));
        }
        for index in self.phrase_start_indices {
            notes[index].starts_phrase = true;
        }
        for index in self.phrase_end_indices {
            notes[index].ends_phrase = true;
        }
        for index in self.fermata_indices {
            notes[index].fermata = true;
        }
        validate_monophonic(&notes)?;
        Ok(notes)
    }
}
