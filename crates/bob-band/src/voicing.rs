//! Piano voicings that include the third and seventh and minimise voice movement.

use bob_music::{Chord, Key, Pitch, SeededRng};
use rand::RngExt;

use crate::bar_state::BarState;

/// The lowest pitch at which a voicing sounds clear.
const MIN_PITCH: Pitch = 50;
/// The highest pitch of an ordinary voicing, which keeps it below most of the soloist's range.
const MAX_PITCH: Pitch = 74;
/// The bass note of a spread voicing is in the octave from this pitch up.
const MIN_SPREAD_BASS_PITCH: Pitch = 43;
/// The highest pitch of a spread voicing.
const MAX_SPREAD_PITCH: Pitch = 79;
/// A spread voicing that spans fewer semitones than this is penalised.
const MIN_SPREAD_SEMITONES: u8 = 19;
/// The probability that repeating the previous voicing is penalised.
const VARIATION_PROBABILITY: f64 = 0.25;

/// The kind of voicing that a style uses.
#[derive(Clone, Copy)]
pub(crate) struct VoicingOptions {
    /// Whether ninths and thirteenths are added, and the root is left to the bass.
    pub(crate) adds_tensions: bool,
    /// Whether the voicing is open and includes the chord's bass note.
    pub(crate) is_spread: bool,
}

/// Chooses the voicing of `chord` with the best voice leading from `previous_voicing`. Both are in
/// ascending order.
pub(crate) fn choose_voicing(
    chord: &Chord,
    previous_voicing: &[Pitch],
    options: VoicingOptions,
    state: &BarState,
    rng: &mut SeededRng,
) -> Vec<Pitch> {
    let pitch_classes =
        choose_pitch_classes(chord, options.adds_tensions, state.context.bar.key, rng);
    let candidates = enumerate_voicings(&pitch_classes, chord, options.is_spread);
    // The register rises with the energy level and changes with each section.
    let centre_pitch = 56.0 + 5.0 * state.energy.level + 5.0 * state.energy.section_variation;
    let penalises_repeat = rng.random_bool(VARIATION_PROBABILITY);
    candidates
        .into_iter()
        .map(|voicing| {
            let repeat_cost =
                if penalises_repeat && voicing == previous_voicing { 12.0 } else { 0.0 };
            let is_too_narrow =
                options.is_spread && voicing[voicing.len() - 1] - voicing[0] < MIN_SPREAD_SEMITONES;
            let width_cost = if is_too_narrow { 6.0 } else { 0.0 };
            let cost = compute_voicing_cost(&voicing, previous_voicing, centre_pitch)
                + repeat_cost
                + width_cost
                + rng.random_range(0.0..2.0);
            (cost, voicing)
        })
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .map_or_default(|(_, voicing)| voicing)
}

/// Chooses up to four pitch classes for `chord`: the third, the seventh, the ninth or root, and the
/// fifth or an upper tension.
fn choose_pitch_classes(
    chord: &Chord,
    adds_tensions: bool,
    key: Option<Key>,
    rng: &mut SeededRng,
) -> Vec<u8> {
    let root = chord.root.pitch_class();
    // A tension that the symbol does not specify must not contradict the key, as a ninth on iii
    // would.
    let can_add = |degree: u8| {
        adds_tensions
            && key.is_none_or(|key| !key.contains_pitch(root) || key.contains_pitch(root + degree))
    };
    let find_specified_tension = |degrees: &[u8]| {
        degrees
            .iter()
            .copied()
            .find(|&degree| chord.tensions.contains(degree) && Some(degree) != chord.third)
    };
    let has_unaltered_triad = chord.fifth == Some(7) && chord.third.is_some();

    // A major triad gains a sixth, and any other a minor seventh.
    let implied_seventh = if chord.third == Some(4) { 9 } else { 10 };
    let adds_seventh = has_unaltered_triad && chord.bass.is_none() && can_add(implied_seventh);
    let seventh = chord.seventh.or(adds_seventh.then_some(implied_seventh));

    let adds_ninth = can_add(2) && has_unaltered_triad && seventh.is_some();
    let ninth_or_root =
        find_specified_tension(&[1, 3, 2]).unwrap_or(if adds_ninth { 2 } else { 0 });

    let adds_thirteenth = can_add(9)
        && has_unaltered_triad
        && chord.is_dominant()
        && ninth_or_root == 2
        && rng.random_bool(0.7);
    let altered_fifth = chord.fifth.filter(|&fifth| fifth != 7);
    let upper_degree = altered_fifth
        .or_else(|| find_specified_tension(&[9, 8, 6, 5]))
        .or(if adds_thirteenth { Some(9) } else { chord.fifth });

    let mut degrees: Vec<u8> =
        [chord.third, seventh, Some(ninth_or_root), upper_degree].into_iter().flatten().collect();
    degrees.sort_unstable();
    degrees.dedup();
    degrees.into_iter().map(|degree| (degree + root) % 12).collect()
}

/// Enumerates the close and drop-2 voicings of `pitch_classes` that are in range. If `is_spread`,
/// each also has the bass note of `chord` at the bottom.
fn enumerate_voicings(pitch_classes: &[u8], chord: &Chord, is_spread: bool) -> Vec<Vec<Pitch>> {
    let is_included = |pitch: &Pitch| pitch_classes.contains(&(pitch % 12));
    let mut voicings = Vec::new();
    for bottom_pitch in (MIN_PITCH..MAX_PITCH).filter(is_included) {
        let close_voicing: Vec<Pitch> =
            (bottom_pitch..bottom_pitch + 12).filter(is_included).collect();
        if let [first, second, third, fourth] = close_voicing[..] {
            voicings.push(vec![third - 12, first, second, fourth]);
        }
        voicings.push(close_voicing);
    }
    let max_pitch = if is_spread { MAX_SPREAD_PITCH } else { MAX_PITCH };
    voicings.retain(|voicing| voicing[0] >= MIN_PITCH && voicing[voicing.len() - 1] <= max_pitch);
    if is_spread {
        let bass_pitch = MIN_SPREAD_BASS_PITCH
            + (chord.bass_pitch_class() + 12 - MIN_SPREAD_BASS_PITCH % 12) % 12;
        voicings.retain(|voicing| voicing[0] >= bass_pitch + 3);
        for voicing in &mut voicings {
            voicing.insert(0, bass_pitch);
        }
    }
    voicings
}

/// Computes the cost of `voicing` from its movement since `previous_voicing`, the distance of its
/// mean from `centre_pitch`, and its undesirable intervals.
fn compute_voicing_cost(voicing: &[Pitch], previous_voicing: &[Pitch], centre_pitch: f64) -> f64 {
    let total_movement: u32 = voicing
        .iter()
        .filter_map(|pitch| {
            previous_voicing.iter().map(|previous| u32::from(pitch.abs_diff(*previous))).min()
        })
        .sum();
    let top_movement = voicing
        .last()
        .zip(previous_voicing.last())
        .map_or(0, |(top, previous_top)| top.abs_diff(*previous_top));
    let mean_pitch =
        voicing.iter().map(|&pitch| f64::from(pitch)).sum::<f64>() / voicing.len() as f64;
    let has_semitone_at_top = matches!(voicing, [.., second, top] if top - second == 1);
    let has_low_second =
        voicing.array_windows().any(|&[lower, upper]| lower < 54 && upper - lower < 3);
    let has_minor_ninth = voicing.iter().any(|pitch| voicing.contains(&(pitch + 13)));
    let violation_count =
        u8::from(has_semitone_at_top) + u8::from(has_low_second) + u8::from(has_minor_ninth);
    f64::from(total_movement)
        + 0.4 * f64::from(top_movement)
        + 0.12 * (mean_pitch - centre_pitch).powi(2)
        + 7.0 * f64::from(violation_count)
}
