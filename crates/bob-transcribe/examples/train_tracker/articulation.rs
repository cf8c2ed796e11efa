//! The pitch and level contours of slurred notes.

use bob_music::SeededRng;
use rand::RngExt;

use crate::instrument::{InstrumentFamily, SyntheticInstrument};
use crate::signal::{apply_smoothstep, sample_log_uniform, sample_normal};

/// A note to synthesise. Times are measured from the start of the clip.
#[derive(Debug, Clone, Copy)]
pub struct ClipNote {
    pub start_seconds: f32,
    pub end_seconds: f32,
    /// A fractional MIDI note number.
    pub pitch: f32,
    /// The level relative to a medium dynamic.
    pub level_db: f32,
}

/// A note with its expressive parameters and its transition from the previous note.
pub struct ArticulatedNote {
    pub note: ClipNote,
    glide_seconds: f32,
    /// The initial pitch offset, and the time in which it decays.
    scoop_semitones: f32,
    scoop_seconds: f32,
    /// The pitch offset at the end of the note.
    fall_semitones: f32,
    /// The depth and width of the drop in level at the transition.
    dip_db: f32,
    dip_seconds: f32,
    vibrato_semitones: f32,
    /// The duration of a voiced consonant before the note. A sung note's onset is that of its
    /// vowel.
    pub consonant_seconds: f32,
    /// The change in level over the note.
    swell_db: f32,
}

impl ArticulatedNote {
    /// Samples the articulation of the note at `index` in `slur`.
    pub fn new(
        instrument: &SyntheticInstrument,
        slur: &[ClipNote],
        index: usize,
        rng: &mut SeededRng,
    ) -> Self {
        let note = slur[index];
        let is_voice = instrument.family == InstrumentFamily::Voice;
        let duration = note.end_seconds - note.start_seconds;
        let is_repeated = index > 0 && (slur[index - 1].pitch - note.pitch).abs() < 0.5;
        let scoop_factor = if index == 0 || is_repeated { 1.0 } else { 0.4 };
        let has_scoop = rng.random_bool(instrument.scoop_probability * scoop_factor);
        let scoop_depth = sample_log_uniform(rng, 0.3..if is_voice { 3.0 } else { 1.6 });
        // Most scoops start below the note.
        let scoop_semitones = scoop_depth * if rng.random_bool(0.15) { 0.6 } else { -1.0 };
        let has_fall =
            index + 1 == slur.len() && rng.random_bool(instrument.scoop_probability / 2.0);
        let dip_db = sample_log_uniform(rng, if is_repeated { 5.0..25.0 } else { 0.5..18.0 });
        Self {
            note,
            glide_seconds: (instrument.glide_seconds * sample_log_uniform(rng, 0.6..1.7))
                .min(0.7 * duration),
            scoop_semitones: if has_scoop { scoop_semitones } else { 0.0 },
            scoop_seconds: sample_log_uniform(rng, 0.04..0.2).min(0.5 * duration),
            fall_semitones: if has_fall { -sample_log_uniform(rng, 0.3..2.5) } else { 0.0 },
            dip_db: if index > 0 { dip_db } else { 0.0 },
            dip_seconds: sample_log_uniform(rng, 0.008..if is_voice { 0.045 } else { 0.028 }),
            consonant_seconds: if is_voice && rng.random_bool(0.45) {
                sample_log_uniform(rng, 0.03..0.12)
            } else {
                0.0
            },
            vibrato_semitones: instrument.vibrato_semitones * sample_log_uniform(rng, 0.4..1.3),
            swell_db: if instrument.family == InstrumentFamily::Plucked {
                0.0
            } else {
                (4.0 * sample_normal(rng) - 1.0) * (2.0 * duration).min(1.0)
            },
        }
    }
}

/// The control values of a slur at one time.
#[derive(Default)]
pub struct ContourPoint {
    pub pitch: f32,
    pub level_db: f32,
    pub vibrato_semitones: f32,
}

/// Returns the contour of `slur` at `time`. Each note's vibrato fades in over
/// `vibrato_onset_seconds`.
pub fn evaluate_contour(
    slur: &[ArticulatedNote],
    time: f32,
    vibrato_onset_seconds: f32,
) -> ContourPoint {
    let current = slur.partition_point(|entry| entry.note.start_seconds <= time).saturating_sub(1);
    let neighbours = &slur[current.saturating_sub(1)..(current + 2).min(slur.len())];
    let mut point = ContourPoint::default();
    for (index, entry) in neighbours.iter().enumerate() {
        let note = entry.note;
        let age = time - note.start_seconds;
        let duration = note.end_seconds - note.start_seconds;
        let fall_progress = (time - note.end_seconds) / (0.25 * duration).min(0.1) + 1.0;
        let pitch = note.pitch
            + entry.scoop_semitones * (1.0 - apply_smoothstep(age / entry.scoop_seconds))
            + entry.fall_semitones * apply_smoothstep(fall_progress);
        let level_db = note.level_db + entry.swell_db * (age / duration).clamp(0.0, 1.0);
        let vibrato_semitones =
            entry.vibrato_semitones * apply_smoothstep(age / vibrato_onset_seconds);
        let crossfade =
            if index == 0 { 1.0 } else { apply_smoothstep(age / entry.glide_seconds + 0.5) };
        point.pitch += crossfade * (pitch - point.pitch);
        point.level_db += crossfade * (level_db - point.level_db);
        point.vibrato_semitones += crossfade * (vibrato_semitones - point.vibrato_semitones);
    }
    let compute_dip = |entry: &ArticulatedNote| {
        let distance = (time - entry.note.start_seconds) / entry.dip_seconds + 0.4;
        entry.dip_db * (-distance.powi(2)).exp()
    };
    point.level_db -= neighbours.iter().map(compute_dip).sum::<f32>();
    point
}

/// Returns how far a consonant closes the mouth at `time`, from 0 to 1.
pub fn compute_consonant_closure(slur: &[ArticulatedNote], time: f32) -> f32 {
    match slur.get(slur.partition_point(|entry| entry.note.start_seconds + 0.015 < time)) {
        Some(next) if next.consonant_seconds > 0.0 => {
            let lead_time = next.note.start_seconds - time;
            apply_smoothstep((next.consonant_seconds - lead_time) / 0.02 + 1.0)
                * apply_smoothstep(lead_time / 0.03 + 0.5)
        }
        _ => 0.0,
    }
}
