//! Builders of melodies, corpora and configurations for the integration tests.

#![allow(dead_code, reason = "each test file uses only some of these functions")]

use bob_music::{Bar, Beats, Chart, Key, Meter, Note, Pitch, create_rng};
use bob_viewpoints::{Melody, MelodyEncoding, ModelConfig, StyleModel, TOP_VOICE, TrainingInput};
use rand::RngExt;

/// Builds a chart in C major and 4/4 that lasts at least `length`.
pub fn build_chart(length: Beats) -> Chart {
    let mut chart = Chart::default();
    chart.push_bar(Bar { key: Some(Key::default()), ..Bar::from_meter(Meter::default()) });
    chart.extend_to_length(length);
    chart
}

/// Builds a voice with no rests from pairs of a pitch and a duration in eighth notes.
pub fn build_voice(notes: impl IntoIterator<Item = (Pitch, i64)>) -> Vec<Note> {
    let mut voice = Vec::new();
    let mut onset = Beats::ZERO;
    for (pitch, eighth_count) in notes {
        let note = Note::new(onset, Beats::EIGHTH * eighth_count, pitch);
        onset = note.end();
        voice.push(note);
    }
    voice
}

/// Builds a piece in C major from `voices`, which are ordered from the top down.
pub fn build_piece(voices: Vec<Vec<Note>>, encoding: MelodyEncoding) -> Melody {
    let chart = build_chart(voices[0].last().unwrap().end());
    Melody::new(String::new(), chart, voices, encoding)
}

/// Builds a melody in C major that has a quarter note for each of `pitches`.
pub fn build_melody(pitches: &[Pitch]) -> Melody {
    let voice = build_voice(pitches.iter().map(|&pitch| (pitch, 2)));
    build_piece(vec![voice], MelodyEncoding::default())
}

/// Builds a two-voice piece in which `melody` is doubled `interval` semitones below.
pub fn build_parallel_duet(melody: &Melody, interval: Pitch, encoding: MelodyEncoding) -> Melody {
    let upper = melody.extract_voice(TOP_VOICE);
    let lower = upper.iter().map(|note| Note { pitch: note.pitch - interval, ..*note }).collect();
    build_piece(vec![upper, lower], encoding)
}

/// Returns the pitch of each note of `melody`.
pub fn extract_pitches(melody: &Melody) -> Vec<Pitch> {
    melody.notes.iter().map(|note| note.pitch).collect()
}

/// Generates `melody_count` random walks over the C major scale. Each has `note_count` notes, and
/// moves by at most `max_step` scale steps at a time.
pub fn generate_corpus(melody_count: u64, note_count: usize, max_step: i32) -> Vec<Melody> {
    const SCALE: [Pitch; 11] = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77];
    const EIGHTH_COUNTS: [i64; 5] = [1, 1, 2, 2, 4];
    let generate_melody = |melody_index| {
        let mut rng = create_rng(max_step as u64, melody_index);
        let mut degree = 4;
        let notes = (0..note_count).map(|_| {
            degree = (degree + rng.random_range(-max_step..=max_step)).clamp(0, 10);
            (SCALE[degree as usize], EIGHTH_COUNTS[rng.random_range(0..EIGHTH_COUNTS.len())])
        });
        build_piece(vec![build_voice(notes)], MelodyEncoding::default())
    };
    (0..melody_count).map(generate_melody).collect()
}

/// Returns a reference to each of `melodies`.
pub fn to_references(melodies: &[Melody]) -> Vec<&Melody> {
    melodies.iter().collect()
}

/// Returns the default configuration of the learned method and that of the classical method.
pub fn list_preset_configs() -> [ModelConfig; 2] {
    [ModelConfig::default(), ModelConfig::idyom_preset()]
}

/// Returns `config` with the comma-separated `viewpoints`.
pub fn with_viewpoints(config: ModelConfig, viewpoints: &str) -> ModelConfig {
    let viewpoints = viewpoints.split(',').map(|text| text.parse().unwrap()).collect();
    ModelConfig { viewpoints, ..config }
}

/// Trains a style on `corpus`, with the vocabulary of `corpus` alone.
pub fn train_style(config: &ModelConfig, corpus: &[Melody]) -> StyleModel {
    let corpus = to_references(corpus);
    StyleModel::from_training(
        config,
        &config.build_vocabulary(&corpus),
        TrainingInput::new(&corpus),
    )
}
