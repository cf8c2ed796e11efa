//! Segmentation of frame-level estimates into notes.

use std::f32::consts::TAU;

use bob_music::{Pitch, PlayedNote, Seconds, TempoMap};

use super::onset_features::FrameSummary;
use super::spectrum::{ANALYSIS_SAMPLE_RATE, FRAME_DELAY_HOPS, HOP_SAMPLES};

/// An onset must be the peak of the onset probability within this many frames on each side.
pub const PEAK_RADIUS_FRAMES: usize = 4;
/// The probability that must surround an onset. The F-measure is highest slightly below 0.5.
const ONSET_THRESHOLD: f32 = 0.42;
/// A note ends when it has been absent for more than this many frames.
const RELEASE_TIMEOUT_FRAMES: usize = 10;
/// The total vote weight that a note needs to be reported while it sounds, and after it ends. A
/// frame with full confidence has a weight of 1.
const MIN_PROVISIONAL_WEIGHT: f32 = 0.75;
const MIN_FINAL_WEIGHT: f32 = 0.15;
/// A note's pitch and level are taken from at most this many frames at its start.
const MAX_VOTE_COUNT: usize = 80;
/// The mean level is taken over about this many notes.
const LEVEL_AVERAGE_NOTE_COUNT: f32 = 200.0;
/// The velocity of a note at the mean level, and its increase with level.
const MEAN_VELOCITY: f32 = 84.0;
const VELOCITY_PER_DECIBEL: f32 = 2.5;
const FRAME_SECONDS: Seconds = Seconds(HOP_SAMPLES as f64 / ANALYSIS_SAMPLE_RATE as f64);

/// A note that was detected in audio.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DetectedNote {
    /// The onset, measured from the first sample.
    pub start_seconds: Seconds,
    /// The release, measured from the first sample.
    pub end_seconds: Seconds,
    /// The nearest pitch in the instrument's own tuning.
    pub pitch: Pitch,
    /// A MIDI velocity, from the note's level relative to the player's other notes.
    pub velocity: u8,
}

impl DetectedNote {
    /// Converts the note's times from seconds to quarter notes with `tempo_map`.
    pub fn to_played_note(&self, tempo_map: &TempoMap) -> PlayedNote {
        let onset = tempo_map.seconds_to_beats(self.start_seconds);
        let duration = tempo_map.seconds_to_beats(self.end_seconds) - onset;
        PlayedNote::new(onset, duration, self.pitch, self.velocity)
    }
}

/// The outputs of both networks for one frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct ScoredFrame {
    pub summary: FrameSummary,
    pub onset_probability: f32,
}

/// One frame's contribution to a note's pitch.
#[derive(Clone, Copy)]
struct PitchVote {
    pitch: f32,
    weight: f32,
}

/// A note that has started and not yet ended.
#[derive(Clone)]
struct ActiveNote {
    start_seconds: Seconds,
    end_seconds: Seconds,
    votes: Vec<PitchVote>,
    peak_magnitude: f32,
    /// The number of frames since the soloist was last detected.
    absent_frame_count: usize,
}

impl ActiveNote {
    fn total_weight(&self) -> f32 {
        self.votes.iter().map(|vote| vote.weight).sum()
    }
}

/// A weighted circular mean of the notes' offsets from equal temperament. A semitone is a full
/// turn.
#[derive(Clone, Default)]
struct TuningEstimator {
    sine_sum: f32,
    cosine_sum: f32,
    weight_sum: f32,
}

impl TuningEstimator {
    fn add_pitch(&mut self, pitch: f32, weight: f32) {
        const DECAY: f32 = 0.98;
        let (sine, cosine) = (TAU * pitch).sin_cos();
        self.sine_sum = DECAY * self.sine_sum + weight * sine;
        self.cosine_sum = DECAY * self.cosine_sum + weight * cosine;
        self.weight_sum = DECAY * self.weight_sum + weight;
    }

    /// Returns the offset in semitones. It shrinks towards zero if the notes are few or
    /// inconsistent.
    fn estimate_offset(&self) -> f32 {
        self.sine_sum.atan2(self.cosine_sum + 0.3 * self.weight_sum + 15.0) / TAU
    }
}

/// Starts a note at each onset, and estimates its pitch and velocity when it ends.
#[derive(Clone)]
pub struct NoteSegmenter {
    next_frame_seconds: Seconds,
    active_note: Option<ActiveNote>,
    tuning: TuningEstimator,
    mean_decibels: f32,
    /// The number of notes in `mean_decibels`, up to [`LEVEL_AVERAGE_NOTE_COUNT`].
    averaged_note_count: f32,
}

impl NoteSegmenter {
    /// Creates a segmenter for frames that lag the input by `delay_seconds`.
    pub fn new(delay_seconds: Seconds) -> Self {
        Self {
            next_frame_seconds: -delay_seconds - FRAME_DELAY_HOPS as f64 * FRAME_SECONDS,
            active_note: None,
            tuning: TuningEstimator::default(),
            mean_decibels: 0.0,
            averaged_note_count: 0.0,
        }
    }

    /// Processes the frame at index [`PEAK_RADIUS_FRAMES`] of `window`, and returns the note that
    /// it ends, if any.
    pub fn process_frame(&mut self, window: &[ScoredFrame]) -> Option<DetectedNote> {
        let mut ended_note = None;
        if let Some(offset) = detect_onset(window) {
            let start_seconds =
                (self.next_frame_seconds + FRAME_SECONDS * f64::from(offset)).max(Seconds::ZERO);
            ended_note = self.finish_note().map(|note| DetectedNote {
                end_seconds: note.end_seconds.min(start_seconds),
                ..note
            });
            self.active_note = Some(ActiveNote {
                start_seconds,
                end_seconds: start_seconds + FRAME_SECONDS,
                votes: Vec::new(),
                peak_magnitude: 0.0,
                absent_frame_count: 0,
            });
        }
        self.next_frame_seconds += FRAME_SECONDS;

        let FrameSummary { pitch, confidence, magnitude } = window[PEAK_RADIUS_FRAMES].summary;
        let Some(note) = &mut self.active_note else { return ended_note };
        if note.votes.len() < MAX_VOTE_COUNT {
            // The first frames have less weight, because they may still contain the previous note.
            let ramp = ((note.votes.len() + 1) as f32 / 4.0).min(1.0);
            note.votes.push(PitchVote { pitch, weight: ramp * confidence * confidence });
            note.peak_magnitude = note.peak_magnitude.max(magnitude);
        }
        if confidence > 0.5 {
            note.end_seconds = self.next_frame_seconds.max(note.end_seconds);
            note.absent_frame_count = 0;
        } else {
            note.absent_frame_count += 1;
        }
        if note.absent_frame_count > RELEASE_TIMEOUT_FRAMES {
            self.finish_note()
        } else {
            ended_note
        }
    }

    /// Returns whether there is an active note with enough evidence for its pitch to be reported.
    pub fn has_reliable_pitch(&self) -> bool {
        self.active_note.as_ref().is_some_and(|note| note.total_weight() > MIN_PROVISIONAL_WEIGHT)
    }

    /// Ends the active note. Returns `None` if there is none, or if it has too little evidence.
    pub fn finish_note(&mut self) -> Option<DetectedNote> {
        let mut note = self.active_note.take()?;
        let total_weight = note.total_weight();
        if total_weight <= MIN_FINAL_WEIGHT {
            return None;
        }
        let median_pitch = find_median_pitch(&mut note.votes, total_weight)?;
        self.tuning.add_pitch(median_pitch, total_weight.min(20.0));

        // A magnitude is the square root of an amplitude, so the factor is 40.
        let decibels = 40.0 * note.peak_magnitude.max(1e-6).log10();
        self.averaged_note_count = (self.averaged_note_count + 1.0).min(LEVEL_AVERAGE_NOTE_COUNT);
        self.mean_decibels += (decibels - self.mean_decibels) / self.averaged_note_count;
        let velocity = MEAN_VELOCITY + VELOCITY_PER_DECIBEL * (decibels - self.mean_decibels);
        Some(DetectedNote {
            start_seconds: note.start_seconds,
            end_seconds: note.end_seconds,
            pitch: (median_pitch - self.estimate_tuning()).round() as Pitch,
            velocity: velocity.clamp(20.0, 127.0) as u8,
        })
    }

    /// Returns the instrument's offset above concert pitch, in semitones.
    pub fn estimate_tuning(&self) -> f32 {
        self.tuning.estimate_offset()
    }
}

/// Sorts `votes` by pitch, and returns their weighted median, or `None` if there are no votes.
fn find_median_pitch(votes: &mut [PitchVote], total_weight: f32) -> Option<f32> {
    votes.sort_unstable_by(|a, b| a.pitch.total_cmp(&b.pitch));
    let mut remaining_weight = total_weight / 2.0;
    for vote in votes {
        remaining_weight -= vote.weight;
        if remaining_weight <= 0.0 {
            return Some(vote.pitch);
        }
    }
    None
}

/// Returns the onset's offset in frames from index [`PEAK_RADIUS_FRAMES`] of `window`, or `None` if
/// no note starts at that frame.
fn detect_onset(window: &[ScoredFrame]) -> Option<f32> {
    const CENTRE: usize = PEAK_RADIUS_FRAMES;
    let get_probability = |index: usize| window[index].onset_probability;
    let smooth_probability = |index: usize| {
        get_probability(index - 1) + 1.5 * get_probability(index) + get_probability(index + 1)
    };
    let total: f32 = (CENTRE - 3..=CENTRE + 3).map(get_probability).sum();
    let peak = smooth_probability(CENTRE);
    let is_onset = total > ONSET_THRESHOLD
        && (1..CENTRE).all(|index| smooth_probability(index) < peak)
        && (CENTRE + 1..2 * CENTRE).all(|index| smooth_probability(index) <= peak);
    if !is_onset {
        return None;
    }
    let first_moment: f32 = (CENTRE - 2..=CENTRE + 2)
        .map(|index| (index as f32 - CENTRE as f32) * get_probability(index))
        .sum();
    Some(first_moment / total)
}
