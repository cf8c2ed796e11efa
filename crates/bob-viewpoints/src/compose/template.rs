//! Templates: the bars, the rhythm and the pitch constraints that are fixed before sampling.

use std::collections::BTreeMap;
use std::ops::{BitOr, RangeInclusive};

use bob_music::{Bar, Chart, Key, KeySource, Meter, Pitch, PitchSet, SeededRng, TempoMap};
use rand::seq::IndexedRandom;

use super::bar_rhythm::are_meters_compatible;
use super::rhythm_model::RhythmModel;
use crate::alphabet::Alphabet;
use crate::event::Event;
use crate::melody::Melody;
use crate::slice::{BASS_VOICE, TOP_VOICE};

/// The distance by which a voice may exceed the range of the voice that it is modelled on.
const RANGE_MARGIN_SEMITONES: i32 = 2;

/// The minimum size of a voice's range.
const MIN_RANGE_SEMITONES: i32 = 12;

/// A meter is rare if another has more than this many times as many melodies in the corpus.
const RARE_METER_RATIO: usize = 3;

/// A melody whose rhythm is fixed, with the set of allowed pitches for each note.
#[derive(Debug, Clone, PartialEq)]
pub struct MelodyTemplate {
    /// The bars, chords and rhythm. Its pitches are placeholders unless `has_source_pitches` is set.
    pub melody: Melody,
    /// Whether the template was made from an existing piece.
    pub has_source_pitches: bool,
    /// The allowed pitches of each note.
    pub(super) allowed_pitches: Vec<PitchSet>,
    /// The range of each voice, indexed by voice number.
    voice_ranges: Vec<PitchSet>,
}

/// The requirements for a template with a new rhythm. Anything unspecified is taken from a random
/// melody of the corpus.
#[derive(Debug, Clone, Default)]
pub struct TemplateOptions {
    /// The number of bars.
    pub bar_count: usize,
    /// The meter.
    pub meter: Option<Meter>,
    /// The key.
    pub key: Option<Key>,
    /// A chart of full bars in one meter. If it is present, the other fields are ignored.
    pub chart: Option<Chart>,
}

/// The reason why no rhythm could be generated from a corpus.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RhythmError {
    /// The corpus has no melody in the requested meter.
    #[error("the style has no melody in the meter {meter}: expected one of {available_meters}")]
    UnknownMeter {
        /// The requested meter.
        meter: Meter,
        /// The meters of the corpus, joined with commas.
        available_meters: String,
    },
    /// The bars of the corpus cannot be combined into a rhythm of the requested length.
    #[error("the style has too few bars to generate a rhythm of {bar_count} bars")]
    TooFewBars {
        /// The requested number of bars.
        bar_count: usize,
    },
}

impl MelodyTemplate {
    /// Creates a template that keeps the rhythm, key, range and final pitch class of `piece`.
    pub fn from_piece(piece: &Melody) -> Self {
        let melody = piece.with_global_key();
        let mut template = Self::new(compute_voice_ranges(&melody, 0), melody, true);
        template.pin_final_notes(|note| PitchSet::from_pitch_class(note.pitch));
        template
    }

    /// Creates a template with a new rhythm in the style of `corpus`.
    ///
    /// It ends on the tonic, or on the root of the last chord if that chord lacks the tonic.
    ///
    /// # Errors
    ///
    /// Returns an error if `corpus` has no melody in the requested meter, or too few bars.
    pub fn from_options(
        corpus: &[&Melody],
        options: &TemplateOptions,
        rng: &mut SeededRng,
    ) -> Result<Self, RhythmError> {
        let (meter, key, bar_count) = match &options.chart {
            Some(chart) => (Some(chart.bars[0].meter), Some(chart.initial_key()), chart.bars.len()),
            None => (options.meter, options.key, options.bar_count),
        };
        let Some(example) = choose_example(corpus, meter, key, rng) else {
            return Err(match meter {
                Some(meter) => {
                    let names: Vec<_> = count_meters(corpus).into_keys().collect();
                    RhythmError::UnknownMeter { meter, available_meters: names.join(", ") }
                }
                None => RhythmError::TooFewBars { bar_count },
            });
        };
        let mut chart = options.chart.clone().unwrap_or_else(|| build_chart(options, example));
        chart.key_source = KeySource::Stated;
        let voices = RhythmModel::from_corpus(corpus, chart.bars[0].meter, example.voice_count())
            .generate_voices(&chart.bars, rng)
            .ok_or(RhythmError::TooFewBars { bar_count })?;
        let transposition = compute_transposition(example.chart.initial_key(), chart.initial_key());
        let melody = Melody::new(String::new(), chart, voices, example.encoding);
        let mut template = Self::new(compute_voice_ranges(example, transposition), melody, false);
        template.pin_final_notes(|note| {
            let tonic = note.key.tonic.pitch_class();
            PitchSet::from_pitch_class(match note.chord {
                Some(chord) if !chord.degrees.contains(tonic + 12 - chord.root) => chord.root,
                _ => tonic,
            })
        });
        Ok(template)
    }

    /// Creates a template in which each note may have any pitch in the range of its voice.
    fn new(voice_ranges: Vec<PitchSet>, melody: Melody, has_source_pitches: bool) -> Self {
        let allowed_pitches =
            melody.notes.iter().map(|note| voice_ranges[usize::from(note.voice)]).collect();
        Self { melody, has_source_pitches, allowed_pitches, voice_ranges }
    }

    /// Pins the last note of the top voice and of the bass to the result of `select_pitches`.
    fn pin_final_notes(&mut self, select_pitches: impl Fn(&Event) -> PitchSet) {
        for voice in [TOP_VOICE, BASS_VOICE] {
            if let Some(index) = self.melody.notes.iter().rposition(|note| note.voice == voice) {
                self.pin_note(index, select_pitches(&self.melody.notes[index]));
            }
        }
    }

    /// Returns the indices of the top voice's notes among the notes of all voices.
    pub fn find_top_voice_indices(&self) -> Vec<usize> {
        (0..self.allowed_pitches.len())
            .filter(|&index| self.melody.notes[index].voice == TOP_VOICE)
            .collect()
    }

    /// Sets the range of the top voice, which replaces the pins of all its notes except the last.
    ///
    /// The last note keeps its pitch classes, unless `range` contains none of them.
    pub fn set_range(&mut self, range: RangeInclusive<Pitch>) {
        let range = PitchSet::from_range(range);
        let indices = self.find_top_voice_indices();
        let last_index = indices[indices.len() - 1];
        let final_pitches = self.allowed_pitches[last_index]
            .iter()
            .map(PitchSet::from_pitch_class)
            .fold(PitchSet::default(), BitOr::bitor);
        for index in indices {
            self.allowed_pitches[index] = range;
        }
        self.allowed_pitches[last_index] = (final_pitches & range).or_if_empty(range);
        self.voice_ranges[usize::from(TOP_VOICE)] = range;
    }

    /// Restricts the note at `note_index` to those of `pitches` that are in the range of its voice.
    /// If there are none, it is restricted to the one nearest that range.
    pub fn pin_note(&mut self, note_index: usize, pitches: PitchSet) {
        let range = self.voice_ranges[usize::from(self.melody.notes[note_index].voice)];
        let measure_distance =
            |pitch: &Pitch| range.iter().map(|in_range| in_range.abs_diff(*pitch)).min();
        let nearest = match pitches.iter().min_by_key(measure_distance) {
            Some(pitch) => PitchSet::from_iter([pitch]),
            None => PitchSet::default(),
        };
        self.allowed_pitches[note_index] = (pitches & range).or_if_empty(nearest);
    }

    /// Restricts the note at `note_index` to the pitch that it has in the source piece.
    pub fn pin_source_pitch(&mut self, note_index: usize) {
        self.pin_note(note_index, PitchSet::from_iter([self.melody.notes[note_index].pitch]));
    }

    /// Returns the pitches of `alphabet` that are allowed for some note or occur in the source piece.
    pub(super) fn restrict_alphabet(&self, alphabet: &Alphabet) -> Alphabet {
        let used =
            self.allowed_pitches.iter().copied().fold(self.collect_source_pitches(), BitOr::bitor);
        let pitches = alphabet.pitches().iter().copied().filter(|&pitch| used.contains(pitch));
        Alphabet::Pitches(pitches.collect())
    }

    /// Returns `alphabet` extended with the source pitches and the allowed pitches beyond its range.
    ///
    /// A pitch that is missing within its range is added only for a note that has no other option.
    pub(super) fn extend_alphabet(&self, alphabet: &Alphabet) -> Alphabet {
        let known: PitchSet = alphabet.pitches().iter().copied().collect();
        let lowest = known.iter().next().unwrap_or(0);
        let highest = known.iter().last().unwrap_or(0);
        let known_range = PitchSet::from_range(lowest..=highest);
        let select_required = |&allowed: &PitchSet| {
            if (allowed & known).is_empty() {
                allowed
            } else {
                allowed.without_pitches(known_range)
            }
        };
        let extended = self
            .allowed_pitches
            .iter()
            .map(select_required)
            .fold(known | self.collect_source_pitches(), BitOr::bitor);
        Alphabet::Pitches(extended.iter().collect())
    }

    /// Returns the pitches of the source piece, or the empty set if there is no source piece.
    fn collect_source_pitches(&self) -> PitchSet {
        if !self.has_source_pitches {
            return PitchSet::default();
        }
        self.melody.notes.iter().map(|note| note.pitch).collect()
    }

    /// Returns a copy of the template's melody whose notes have `pitches`.
    pub(super) fn build_melody(&self, pitches: &[Pitch]) -> Melody {
        let mut melody = self.melody.clone();
        for (note, &pitch) in melody.notes.iter_mut().zip(pitches) {
            note.pitch = pitch;
        }
        melody
    }
}

/// Builds a chart with no chords from `options`. `example` supplies the tempo, the feel, and the key
/// and meter if they are unspecified.
fn build_chart(options: &TemplateOptions, example: &Melody) -> Chart {
    let tempo_map = TempoMap::from_tempo(example.chart.compute_mean_tempo().round());
    let mut chart = Chart { tempo_map, feel: example.chart.feel, ..Chart::default() };
    let bar = Bar {
        key: Some(options.key.unwrap_or(example.chart.initial_key())),
        ..Bar::from_meter(options.meter.unwrap_or(example.notes[0].meter))
    };
    for _ in 0..options.bar_count {
        chart.push_bar(bar);
    }
    chart
}

/// Counts the melodies of `corpus` by the text form of their initial meter.
fn count_meters(corpus: &[&Melody]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for melody in corpus {
        *counts.entry(melody.notes[0].meter.to_string()).or_insert(0) += 1;
    }
    counts
}

/// Chooses a random melody of `corpus` that has a full bar and is compatible with `meter`. If
/// possible, it is minor if and only if `key` is. Returns `None` if no melody qualifies.
fn choose_example<'a>(
    corpus: &[&'a Melody],
    meter: Option<Meter>,
    key: Option<Key>,
    rng: &mut SeededRng,
) -> Option<&'a Melody> {
    let meter_counts = count_meters(corpus);
    let max_count = meter_counts.values().copied().max().unwrap_or(0);
    let has_suitable_meter = |melody: &&Melody| {
        let melody_meter = melody.notes[0].meter;
        match meter {
            Some(meter) => are_meters_compatible(meter, melody_meter),
            // A rare meter has too few bars to learn from, so it is used only on request.
            None => max_count <= RARE_METER_RATIO * meter_counts[&melody_meter.to_string()],
        }
    };
    let has_full_bar = |melody: &&Melody| melody.notes.iter().any(|note| note.bar >= 0);
    let mut examples: Vec<_> =
        corpus.iter().copied().filter(has_suitable_meter).filter(has_full_bar).collect();
    let has_same_mode = |melody: &&Melody| {
        key.is_none_or(|key| key.is_minor() == melody.chart.initial_key().is_minor())
    };
    if examples.iter().any(has_same_mode) {
        examples.retain(has_same_mode);
    }
    examples.choose(rng).copied()
}

/// Computes the interval from the tonic of `from` to the nearest tonic of `to`, from -6 to 5 semitones.
fn compute_transposition(from: Key, to: Key) -> i32 {
    (7 * (to.tonic.fifths() - from.tonic.fifths()) + 6).rem_euclid(12) - 6
}

/// Computes the allowed range of each voice: its range in `melody`, transposed by `transposition`
/// semitones and widened by a margin, so that it spans at least an octave.
fn compute_voice_ranges(melody: &Melody, transposition: i32) -> Vec<PitchSet> {
    let clamp_to_midi = |pitch: i32| pitch.clamp(0, 127) as Pitch;
    let compute_range = |voice: u8| {
        let pitches = melody
            .notes
            .iter()
            .filter(|note| note.voice == voice)
            .map(|note| i32::from(note.pitch) + transposition);
        let lowest = pitches.clone().min().unwrap_or(0);
        let highest = pitches.max().unwrap_or(0);
        let shortfall = MIN_RANGE_SEMITONES - (highest - lowest);
        let margin = RANGE_MARGIN_SEMITONES.max((shortfall + 1) / 2);
        PitchSet::from_range(clamp_to_midi(lowest - margin)..=clamp_to_midi(highest + margin))
    };
    (0..melody.voice_count() as u8).map(compute_range).collect()
}
