//! The notes of one clip: a transposed and time-stretched part of a solo, and its accompaniment.

use bob_band::{Band, BarContext, Groove};
use bob_music::{Performance, PlayedNote, Role, Seconds, SeededRng};
use rand::RngExt;

use crate::articulation::ClipNote;
use crate::signal::{sample_log_uniform, sample_normal};

pub const CLIP_SECONDS: f32 = 16.0;
/// The velocity of a note whose `level_db` is zero, and the increase for each decibel.
pub const NOMINAL_VELOCITY: f32 = 84.0;
pub const VELOCITY_PER_DECIBEL: f32 = 2.5;

/// A mapping from a solo's time and pitch to a clip's.
pub struct Excerpt<'a> {
    solo: &'a Performance,
    /// The time in the solo at which the clip starts.
    start_seconds: Seconds,
    /// The ratio of the clip's durations to the solo's.
    time_stretch: f64,
    transposition_semitones: f32,
}

impl<'a> Excerpt<'a> {
    /// Starts at a random note in the first 80% of `solo`, and transposes it to about `mean_pitch`.
    pub fn new(
        solo: &'a Performance,
        mean_pitch: f32,
        time_stretch: f32,
        rng: &mut SeededRng,
    ) -> Self {
        let notes = &solo.parts[0].notes;
        let pitch_sum: f32 = notes.iter().map(|note| f32::from(note.pitch)).sum();
        let first_onset = notes[rng.random_range(0..notes.len() * 4 / 5)].onset;
        Self {
            solo,
            start_seconds: solo.chart.tempo_map.beats_to_seconds(first_onset),
            time_stretch: time_stretch.into(),
            transposition_semitones: (mean_pitch - pitch_sum / notes.len() as f32).round(),
        }
    }

    /// Maps `note` to the clip, transposed by `semitones`. Returns `None` if it starts outside the
    /// clip.
    fn convert_note(&self, note: &PlayedNote, semitones: f32) -> Option<ClipNote> {
        let to_clip_seconds = |beat| {
            let solo_seconds = self.solo.chart.tempo_map.beats_to_seconds(beat);
            ((solo_seconds - self.start_seconds) * self.time_stretch).to_f64() as f32
        };
        let start_seconds = to_clip_seconds(note.onset);
        (0.0..CLIP_SECONDS).contains(&start_seconds).then_some(ClipNote {
            start_seconds,
            end_seconds: to_clip_seconds(note.onset + note.duration),
            pitch: f32::from(note.pitch) + semitones,
            level_db: (f32::from(note.velocity) - NOMINAL_VELOCITY) / VELOCITY_PER_DECIBEL,
        })
    }

    /// Returns the soloist's notes, with a random initial silence, tuning, dynamic range, legato
    /// and rate of repeated pitches.
    pub fn generate_solo_line(&self, is_voice: bool, rng: &mut SeededRng) -> Vec<ClipNote> {
        let entry_seconds =
            if rng.random_bool(0.3) { 0.0 } else { sample_log_uniform(rng, 0.1..5.0) };
        let tuning_semitones: f32 = rng.random_range(-0.5..0.5);
        let intonation_deviation = if is_voice { 0.18 } else { 0.07 };
        let max_legato_gap = sample_log_uniform(rng, 0.02..0.25) * self.time_stretch as f32;
        let dynamics_scale: f32 = rng.random_range(0.3..1.1);
        let repeat_probability = rng.random_range(0.0..if is_voice { 0.25 } else { 0.12 });
        let min_inter_onset = if is_voice { 0.1 } else { 0.04 };

        let mut notes: Vec<_> = self.solo.parts[0]
            .notes
            .iter()
            .filter_map(|note| self.convert_note(note, self.transposition_semitones))
            .filter(|note| {
                note.start_seconds >= entry_seconds && (28.0..100.0).contains(&note.pitch)
            })
            .collect();
        notes.dedup_by(|next, note| next.start_seconds - note.start_seconds < min_inter_onset);
        for index in 0..notes.len() {
            let next_start = notes.get(index + 1).map_or(f32::INFINITY, |next| next.start_seconds);
            let intended_pitch = if index > 0 && rng.random_bool(repeat_probability) {
                notes[index - 1].pitch
            } else {
                notes[index].pitch + tuning_semitones
            };
            let note = &mut notes[index];
            note.pitch = intended_pitch + intonation_deviation * sample_normal(rng);
            note.level_db = (dynamics_scale * note.level_db).clamp(-16.0, 8.0);
            note.end_seconds = if next_start - note.end_seconds < max_legato_gap {
                next_start
            } else {
                note.end_seconds.max(note.start_seconds + 0.04).min(next_start)
            };
        }
        notes
    }

    /// Returns the notes of BoB's band over the solo's chart, in the soloist's transposed key.
    pub fn generate_band_notes(&self, rng: &mut SeededRng) -> Vec<(Role, ClipNote)> {
        let chart = &self.solo.chart;
        let tempo = chart.compute_mean_tempo() / self.time_stretch;
        let groove = Groove { tempo, feel: chart.feel.unwrap_or_default() };
        // Whole octaves are removed, so that the band stays in its usual register.
        let band_semitones = (self.transposition_semitones + 4.0).rem_euclid(12.0) - 4.0;
        let mut band = Band::default();
        let mut notes = Vec::new();
        for (bar_index, bar) in chart.bars.iter().enumerate() {
            let context = BarContext {
                chords: chart.iter_bar_chords(bar).collect(),
                next_chord: chart.find_chord_at(bar.end()),
                ..BarContext::new(*bar, groove, bar_index, chart.bars.len())
            };
            for (role, note) in band.play_bar(&context, rng) {
                let semitones = if role == Role::Drums { 0.0 } else { band_semitones };
                if let Some(note) = self.convert_note(&note, semitones) {
                    notes.push((role, note));
                }
            }
        }
        notes
    }
}
