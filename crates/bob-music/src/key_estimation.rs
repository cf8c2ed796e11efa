//! Estimates the key of a piece whose file does not state it reliably.

use crate::{Chart, Key, KeySource, Mode, Note, NoteName, Part, TimedNote};

/// Temperley's major key profile: the probability that each semitone above the tonic is present in
/// a passage.
const MAJOR_PROFILE: [f64; 12] =
    [0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400];
/// Temperley's minor key profile.
const MINOR_PROFILE: [f64; 12] =
    [0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330];

/// An empty key signature is treated as a placeholder if the estimated key's scale covers a
/// fraction of the total duration that is larger by more than this margin.
const PLACEHOLDER_MARGIN: f64 = 0.04;
/// The number of notes and chords that is required to override a key signature.
const MIN_OBSERVATION_COUNT: usize = 16;
/// The weight of a chord tone's duration, relative to that of a note.
const CHORD_TONE_WEIGHT: f64 = 0.1;
/// The tonic evidence of the final note. The evidence of all chord roots sums to at most 1.
const FINAL_NOTE_EVIDENCE: f64 = 0.15;
/// The weight of the tonic evidence in a key's score, relative to that of the profile.
const TONIC_EVIDENCE_WEIGHT: f64 = 0.15;

impl Chart {
    /// Sets the key of every bar, estimating it from `parts` and the chords if no bar has one.
    ///
    /// Unless `is_key_explicit`, a single major key is treated as only a key signature. Given
    /// enough evidence it is replaced by its relative minor or, if the signature is empty, by any
    /// key.
    pub fn resolve_keys<N: TimedNote>(&mut self, parts: &[Part<N>], is_key_explicit: bool) {
        let stated_key = self.bars.iter().find_map(|bar| bar.key);
        let is_only_signature = |key: Key| {
            !is_key_explicit
                && key.mode == Mode::Major
                && self.bars.iter().all(|bar| bar.key.is_none_or(|other| other == key))
        };
        let mut current_key = stated_key.unwrap_or_default();
        if stated_key.is_none_or(is_only_signature) {
            current_key = KeyEvidence::from_piece(self, parts).choose_key(stated_key);
            self.key_source = KeySource::Estimated(stated_key);
            for bar in &mut self.bars {
                bar.key = None;
            }
        }
        for bar in &mut self.bars {
            current_key = *bar.key.get_or_insert(current_key);
        }
    }

    /// Returns the key at each note of `line`, using only the chords and the preceding notes.
    ///
    /// If the chart's key is stated, no estimate is needed and the stated keys are returned.
    pub fn estimate_keys_incrementally(&self, line: &[Note]) -> Vec<Key> {
        let KeySource::Estimated(signature) = self.key_source else {
            return line.iter().map(|note| self.find_key_at(note.onset)).collect();
        };
        let mut evidence = KeyEvidence::from_chords(self);
        let mut keys = Vec::with_capacity(line.len());
        for note in line {
            keys.push(evidence.choose_key(signature));
            evidence.add_note(note);
        }
        keys
    }
}

/// The pitch-class statistics from which a key is estimated.
#[derive(Default)]
struct KeyEvidence {
    /// The weighted duration of each pitch class, in beats.
    durations: [f64; 12],
    /// The evidence that each pitch class is the tonic, from the chord roots and the final note.
    tonic_evidence: [f64; 12],
    /// The number of notes and chord changes that have been added.
    observation_count: usize,
}

impl KeyEvidence {
    /// Collects the evidence of the chords of `chart`.
    fn from_chords(chart: &Chart) -> Self {
        let mut evidence = Self { observation_count: chart.chords.len(), ..Self::default() };
        for (change, duration) in chart.iter_chord_spans() {
            let Some(chord) = &change.chord else { continue };
            for pitch_class in chord.chord_tones().iter() {
                evidence.durations[usize::from(pitch_class)] +=
                    CHORD_TONE_WEIGHT * duration.to_f64();
            }
            evidence.tonic_evidence[usize::from(chord.root.pitch_class())] +=
                duration.to_f64() / chart.length().to_f64();
        }
        evidence
    }

    /// Collects the evidence of the chords of `chart` and of the notes of all pitched `parts`.
    fn from_piece<N: TimedNote>(chart: &Chart, parts: &[Part<N>]) -> Self {
        let mut evidence = Self::from_chords(chart);
        let pitched_parts = parts.iter().filter(|part| !part.instrument.is_drum_kit);
        for part in pitched_parts.clone() {
            for note in &part.notes {
                evidence.add_note(note);
            }
        }
        // Of the notes that end last, the lowest is the most likely tonic.
        let final_note = pitched_parts.filter_map(|part| part.notes.last()).max_by_key(|note| {
            (note.end().to_f64().round() as i64, std::cmp::Reverse(note.pitch()))
        });
        if let Some(note) = final_note {
            evidence.tonic_evidence[usize::from(note.pitch() % 12)] += FINAL_NOTE_EVIDENCE;
        }
        evidence
    }

    /// Adds the duration of `note`, clamped so that no single note is negligible or dominant.
    fn add_note(&mut self, note: &impl TimedNote) {
        self.durations[usize::from(note.pitch() % 12)] +=
            (note.end() - note.start()).to_f64().clamp(0.1, 2.0);
        self.observation_count += 1;
    }

    /// Returns `signature`, or the most likely key if it is `None` or the evidence overrides it.
    fn choose_key(&self, signature: Option<Key>) -> Key {
        let best_key = self.find_most_likely_key();
        let Some(stated_key) = signature else { return best_key };
        let is_placeholder = stated_key.signature() == 0
            && self.measure_scale_coverage(best_key) - self.measure_scale_coverage(stated_key)
                > PLACEHOLDER_MARGIN;
        let is_overridden = self.observation_count >= MIN_OBSERVATION_COUNT
            && (is_placeholder || best_key.signature() == stated_key.signature());
        if is_overridden { best_key } else { stated_key }
    }

    /// Computes each pitch class's fraction of the total duration.
    fn compute_distribution(&self) -> [f64; 12] {
        let total = self.durations.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.durations.map(|duration| duration / total)
    }

    /// Returns the major or minor key with the highest score, or C major if there is no evidence.
    fn find_most_likely_key(&self) -> Key {
        if self.observation_count == 0 {
            return Key::default();
        }
        let distribution = self.compute_distribution();
        let score_key = |key: Key| {
            let tonic = usize::from(key.tonic.pitch_class());
            let profile = if key.mode == Mode::Major { MAJOR_PROFILE } else { MINOR_PROFILE };
            let profile_score: f64 =
                (0..12).map(|degree| profile[degree] * distribution[(tonic + degree) % 12]).sum();
            profile_score + TONIC_EVIDENCE_WEIGHT * self.tonic_evidence[tonic]
        };
        // Signatures range from six flats to five sharps.
        let keys = (0..12).flat_map(|pitch_class| {
            [Mode::Major, Mode::Minor].map(|mode| Key {
                tonic: NoteName::from_fifths_window(mode as i32 - 6, pitch_class),
                mode,
            })
        });
        // `max_by` returns the last maximum, so reversing makes C major win a tie.
        keys.rev()
            .map(|key| (key, score_key(key)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or_else(Key::default, |(key, _)| key)
    }

    /// Measures the fraction of the total duration that is in the scale of `key`.
    fn measure_scale_coverage(&self, key: Key) -> f64 {
        let distribution = self.compute_distribution();
        key.scale_pitch_classes()
            .iter()
            .map(|pitch_class| distribution[usize::from(pitch_class)])
            .sum()
    }
}
