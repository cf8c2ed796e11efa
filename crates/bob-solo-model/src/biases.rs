//! The caller's controls over sampling.

use std::ops::RangeInclusive;

use bob_music::{Pitch, PlayedBeats};

/// Adjustments to the model's logits, in nats, and constraints on the sampled pitches.
#[derive(Debug, Clone, PartialEq)]
pub struct SamplingBiases {
    /// Favours the interval patterns of the call, or avoids them if negative.
    pub call_imitation: f32,
    /// Penalises chord tones on a beat or at the end of a phrase.
    pub chord_tone_penalty: f32,
    /// Favours shorter inter-onset intervals.
    pub note_density: f32,
    /// The pitches that may be sampled.
    pub pitch_range: RangeInclusive<Pitch>,
    /// The motif that the answer should open with, if any.
    pub motif: Option<Motif>,
    /// The pitches of earlier answers. Long runs of them, or of the memory's recent notes, are
    /// penalised.
    pub previous_answer_pitches: Vec<Pitch>,
}

/// A rhythm and contour to open a phrase with. It only biases sampling, so it adapts to the chords.
#[derive(Debug, Clone, PartialEq)]
pub struct Motif {
    /// The distance from each note to the next, in quarter notes and in signed semitones.
    pub steps: Vec<(PlayedBeats, i32)>,
}
