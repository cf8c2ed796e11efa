//! Walking bass lines.
//!
//! Each bar is the minimum-cost path to the next bar's first note, found with the Viterbi
//! algorithm. Random noise is added to the costs, so that every chorus is different.

use bob_music::{Chord, Pitch, PitchClassSet, SeededRng};
use rand::RngExt;

/// The lowest note of a four-string bass (E1).
pub(crate) const MIN_BASS_PITCH: Pitch = 28;
/// The number of pitches in a walking line's range, from [`MIN_BASS_PITCH`] up.
const PITCH_COUNT: usize = 25;
/// A note's cost rises with the square of its distance from this pitch.
const CENTRE_PITCH: f64 = 39.0;
/// A cost that is high enough to exclude a path whenever another exists.
const PROHIBITIVE_COST: f64 = 100.0;
/// The upper bound of the noise that is added to each note's cost.
const MAX_COST_NOISE: f64 = 1.6;

/// The harmonic and metric constraints on the note of one beat.
#[derive(Clone, Copy)]
struct BeatConstraints {
    bass_pitch_class: u8,
    chord_tones: PitchClassSet,
    scale: PitchClassSet,
    /// Whether a chord starts on this beat, so that its bass note is required.
    is_chord_start: bool,
    /// Whether the next beat starts a chord or a bar.
    is_approach: bool,
    is_weak_beat: bool,
}

/// Returns one pitch for each of `chords`, which has one chord for each beat, and one more pitch
/// for `next_chord` if there is one.
///
/// The line starts on `start_pitch` if that is a tone of the first chord. If `must_end_on_root`,
/// the pitch for `next_chord` is its bass note even when the chord does not change.
pub(crate) fn find_walking_line(
    start_pitch: Option<Pitch>,
    chords: &[&Chord],
    next_chord: Option<&Chord>,
    must_end_on_root: bool,
    rng: &mut SeededRng,
) -> Vec<Pitch> {
    let constraints = build_constraints(chords, next_chord, must_end_on_root);
    // A line that starts above the centre is more likely to descend.
    let descent_bias = start_pitch.map_or(0.0, |pitch| (f64::from(pitch) - CENTRE_PITCH) / 20.0);
    let prefers_descent = rng.random_bool((0.5 + descent_bias).clamp(0.0, 1.0));

    let to_pitch = |index: usize| MIN_BASS_PITCH + index as Pitch;
    let first_beat = constraints[0];
    let required_start = start_pitch.filter(|&pitch| {
        first_beat.chord_tones.with_pitch(first_beat.bass_pitch_class).contains(pitch)
    });
    let mut costs: [f64; PITCH_COUNT] = std::array::from_fn(|index| match required_start {
        Some(pitch) if to_pitch(index) == pitch => 0.0,
        Some(_) => PROHIBITIVE_COST,
        None => compute_note_cost(to_pitch(index), first_beat),
    });
    let mut backpointers = Vec::new();
    for &[previous_beat, beat] in constraints.array_windows() {
        let best_paths: [(usize, f64); PITCH_COUNT] = std::array::from_fn(|to| {
            let (from, cost) = (0..PITCH_COUNT)
                .map(|from| {
                    let transition_cost = compute_transition_cost(
                        to_pitch(from),
                        to_pitch(to),
                        previous_beat,
                        prefers_descent,
                    );
                    (from, costs[from] + transition_cost)
                })
                .min_by(|(_, a), (_, b)| a.total_cmp(b))
                .expect("PITCH_COUNT is positive");
            (
                from,
                cost + compute_note_cost(to_pitch(to), beat)
                    + rng.random_range(0.0..MAX_COST_NOISE),
            )
        });
        costs = best_paths.map(|(_, cost)| cost);
        backpointers.push(best_paths.map(|(from, _)| from));
    }

    let mut index = (0..PITCH_COUNT)
        .min_by(|&a, &b| costs[a].total_cmp(&costs[b]))
        .expect("PITCH_COUNT is positive");
    let mut line = vec![to_pitch(index)];
    for predecessors in backpointers.iter().rev() {
        index = predecessors[index];
        line.push(to_pitch(index));
    }
    line.reverse();
    line
}

/// Builds the constraints of each beat, from the arguments of [`find_walking_line`].
fn build_constraints(
    chords: &[&Chord],
    next_chord: Option<&Chord>,
    must_end_on_root: bool,
) -> Vec<BeatConstraints> {
    let all_chords: Vec<&Chord> = chords.iter().copied().chain(next_chord).collect();
    let is_chord_start = |beat: usize| {
        beat == 0
            || (must_end_on_root && beat == chords.len())
            || all_chords[beat].bass_pitch_class() != all_chords[beat - 1].bass_pitch_class()
            || all_chords[beat].harmony_class() != all_chords[beat - 1].harmony_class()
    };
    all_chords
        .iter()
        .enumerate()
        .map(|(beat, chord)| BeatConstraints {
            bass_pitch_class: chord.bass_pitch_class(),
            chord_tones: chord.chord_tones(),
            scale: chord.select_scale(),
            is_chord_start: is_chord_start(beat),
            is_approach: beat + 1 < all_chords.len()
                && (is_chord_start(beat + 1) || beat + 1 == chords.len()),
            is_weak_beat: beat % 2 == 1 && beat < chords.len(),
        })
        .collect()
}

/// Computes the cost of moving from `from_pitch`, which is played on `from_beat`, to `to_pitch`.
fn compute_transition_cost(
    from_pitch: Pitch,
    to_pitch: Pitch,
    from_beat: BeatConstraints,
    prefers_descent: bool,
) -> f64 {
    let semitones = from_pitch.abs_diff(to_pitch);
    // A note outside the scale must resolve by a semitone.
    let is_unresolved =
        semitones != 1 && !from_beat.is_chord_start && !from_beat.scale.contains(from_pitch);
    let resolution_cost = if is_unresolved { PROHIBITIVE_COST } else { 0.0 };
    let direction_cost = if (to_pitch < from_pitch) == prefers_descent { 0.0 } else { 0.6 };
    let is_approach_note = from_beat.is_approach && !from_beat.is_chord_start;
    let interval_cost = match (semitones, is_approach_note) {
        (1, _) | (2, false) => 0.0,
        (2, true) => 0.6,
        // An approach from the target's fifth.
        (5 | 7, true) if (from_pitch + 12 - to_pitch % 12) % 12 == 7 => 0.5,
        (3 | 4, false) => 0.4,
        (5 | 7, false) => 1.0,
        (12, false) => 1.5,
        (0, _) => 3.0,
        (..=12, _) => 3.5,
        _ => 8.0,
    };
    interval_cost + direction_cost + resolution_cost
}

/// Computes the cost of playing `pitch` on `beat`, from its harmonic function and its register.
fn compute_note_cost(pitch: Pitch, beat: BeatConstraints) -> f64 {
    let harmonic_cost = if pitch % 12 == beat.bass_pitch_class {
        if beat.is_weak_beat && !beat.is_chord_start { 0.9 } else { 0.1 }
    } else if beat.is_chord_start {
        PROHIBITIVE_COST / 2.0
    } else if beat.chord_tones.contains(pitch) {
        0.2
    } else if beat.is_approach {
        0.5
    } else {
        match (beat.scale.contains(pitch), beat.is_weak_beat) {
            (true, true) => 0.5,
            (true, false) => 2.0,
            (false, true) => 1.8,
            (false, false) => 4.0,
        }
    };
    harmonic_cost + ((f64::from(pitch) - CENTRE_PITCH) / 12.0).powi(2)
}
