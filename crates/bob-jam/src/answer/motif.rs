//! Extracts a motif from the call and develops it.

use bob_music::{PlayedBeats, PlayedNote, SeededRng};
use bob_solo_model::Motif;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// An inter-onset interval of at least this length ends a phrase.
const PHRASE_GAP_BEATS: PlayedBeats = PlayedBeats(1.3);
/// A shorter phrase is not used as the source of a motif.
const MIN_PHRASE_NOTES: usize = 3;
/// The maximum number of intervals in the figure that a sequence repeats.
const MAX_SEQUENCE_INTERVALS: usize = 3;

/// A technique of motivic development.
///
/// A motif has only relative times and pitches. It starts wherever the answer's line leads, so it
/// is also displaced in the bar and transposed to the new chords.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum MotifDevelopment {
    /// Repeats the opening of one of the call's phrases.
    RestateOpening,
    /// Repeats the last notes of the call.
    RestateEnding,
    /// Plays a short figure twice, a whole tone apart.
    Sequence,
    /// Inverts the intervals of an opening.
    Invert,
    /// Repeats an opening, and then its last two intervals.
    Extend,
    /// Uses no motif.
    NoMotif,
}

/// Samples developments without replacement, so that each is used once before any is used again.
#[derive(Debug, Clone, Default)]
pub(super) struct DevelopmentPool {
    unused: Vec<MotifDevelopment>,
}

impl DevelopmentPool {
    /// Removes and returns a random development, first refilling the pool if it is empty.
    pub(super) fn draw_development(&mut self, rng: &mut SeededRng) -> MotifDevelopment {
        if self.unused.is_empty() {
            self.unused = MotifDevelopment::ALL.to_vec();
        }
        self.unused.swap_remove(rng.random_range(0..self.unused.len()))
    }
}

impl MotifDevelopment {
    const ALL: [Self; 6] = [
        Self::RestateOpening,
        Self::RestateEnding,
        Self::Sequence,
        Self::Invert,
        Self::Extend,
        Self::NoMotif,
    ];

    /// Applies this development to three or four intervals of `call`. Returns `None` for
    /// [`Self::NoMotif`], and for a sequence if `call` has fewer than two notes.
    pub(super) fn build_motif(self, call: &[PlayedNote], rng: &mut SeededRng) -> Option<Motif> {
        let phrases: Vec<_> = call
            .chunk_by(|note, next| next.onset - note.onset < PHRASE_GAP_BEATS)
            .filter(|phrase| phrase.len() >= MIN_PHRASE_NOTES)
            .collect();
        let phrase = if self == Self::RestateEnding { phrases.last() } else { phrases.choose(rng) };
        // Each step is an inter-onset interval in beats and a pitch interval in semitones.
        let phrase_steps: Vec<(PlayedBeats, i32)> = phrase
            .copied()
            .unwrap_or(call)
            .array_windows()
            .map(|[note, next]| {
                (next.onset - note.onset, i32::from(next.pitch) - i32::from(note.pitch))
            })
            .collect();
        let step_count = phrase_steps.len().min(rng.random_range(3..=4));
        let opening = &phrase_steps[..step_count];
        let steps = match self {
            Self::RestateOpening => opening.to_vec(),
            Self::RestateEnding => phrase_steps[phrase_steps.len() - step_count..].to_vec(),
            Self::Sequence => {
                let figure = &opening[..step_count.min(MAX_SEQUENCE_INTERVALS)];
                let &(gap_beats, _) = phrase_steps.get(MAX_SEQUENCE_INTERVALS).or(figure.last())?;
                let figure_semitones: i32 = figure.iter().map(|&(_, semitones)| semitones).sum();
                let transposition = if rng.random() { 2 } else { -2 };
                [figure, &[(gap_beats, transposition - figure_semitones)], figure].concat()
            }
            Self::Invert => opening.iter().map(|&(beats, semitones)| (beats, -semitones)).collect(),
            Self::Extend => [opening, &opening[step_count.saturating_sub(2)..]].concat(),
            Self::NoMotif => return None,
        };
        Some(Motif { steps })
    }
}
