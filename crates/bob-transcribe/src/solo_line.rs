//! Separation of the solo from the rest of a keyboard performance.

use bob_music::{Pitch, PlayedBeats, PlayedNote, TimedNote, extract_top_line};

/// A hand's register is the median of this many of its notes on each side of a time.
const REGISTER_WINDOW_NOTE_COUNT: usize = 5;
/// The number of neighbouring notes or chords that a search for a related note examines.
const SEARCH_NOTE_COUNT: usize = 8;
/// Keys that are released within this time of each other belong to one hand's chord.
const RELEASE_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.12);
/// The gap below the top note of a chord, and of a dyad, at which that note belongs to the other
/// hand.
const CHORD_HAND_GAP_SEMITONES: u8 = 8;
const DYAD_HAND_GAP_SEMITONES: u8 = 17;
/// A grace note precedes its main note by less than this.
const MAX_GRACE_NOTE_BEATS: PlayedBeats = PlayedBeats(0.16);

/// Returns the top line of the right hand in `notes`, without grace notes.
///
/// The sustain pedal lengthens each note, at most until the next onset.
pub fn extract_solo_line(notes: &[PlayedNote]) -> Vec<PlayedNote> {
    let main_notes: Vec<_> = (0..notes.len())
        .filter(|&index| !is_grace_note(notes, index))
        .map(|index| notes[index])
        .collect();
    let tolerance = PlayedNote::CHORD_TOLERANCE_BEATS;
    let groups: Vec<_> = main_notes
        .chunk_by(|a, b| b.onset - a.onset < tolerance && a.end() > b.onset + tolerance)
        .map(OnsetGroup::from_notes)
        .collect();
    let registers = HandRegisters::from_groups(&groups);
    let mut right_hand: Vec<PlayedNote> = Vec::with_capacity(groups.len());
    for group in &groups {
        if registers.is_right_hand(group, right_hand.last()) {
            right_hand.push(group.top);
        }
    }
    let mut line = extract_top_line(&right_hand);
    let mut next_onset = PlayedBeats::INFINITY;
    for note in line.iter_mut().rev() {
        note.duration = (note.duration + note.pedal_duration).min(next_onset - note.onset);
        note.pedal_duration = PlayedBeats::ZERO;
        next_onset = note.onset;
    }
    line
}

/// Returns whether the note at `index` is an isolated short note that overlaps a longer one a step
/// away.
fn is_grace_note(notes: &[PlayedNote], index: usize) -> bool {
    let note = &notes[index];
    let is_within_fifth = |other: &&PlayedNote| other.pitch.abs_diff(note.pitch) <= 7;
    let mut later_notes = notes[index + 1..].iter().take(SEARCH_NOTE_COUNT).filter(is_within_fifth);
    let Some(main_note) = later_notes.next() else { return false };
    let lead_time = main_note.onset - note.onset;
    let mut earlier_notes = notes[..index].iter().rev().take(SEARCH_NOTE_COUNT);
    (1..=2).contains(&main_note.pitch.abs_diff(note.pitch))
        && lead_time < MAX_GRACE_NOTE_BEATS
        && note.end() > main_note.onset + PlayedBeats(0.01)
        && main_note.duration > 1.5 * note.duration
        && earlier_notes
            .find(is_within_fifth)
            .is_none_or(|previous| note.onset - previous.onset > 1.5 * lead_time)
        && later_notes.next().is_none_or(|next| next.onset - main_note.onset > 1.5 * lead_time)
}

/// Notes that start together.
struct OnsetGroup {
    top: PlayedNote,
    /// The highest note below `top`, if there is one.
    second: Option<PlayedNote>,
    /// Whether `top` was played by a different hand from the other notes.
    is_two_handed: bool,
}

impl OnsetGroup {
    fn from_notes(notes: &[PlayedNote]) -> Self {
        let find_highest_below = |limit: Pitch| {
            notes.iter().copied().filter(|note| note.pitch < limit).max_by_key(|note| note.pitch)
        };
        let top = find_highest_below(Pitch::MAX).unwrap_or(notes[0]);
        let second = find_highest_below(top.pitch);
        let hand_gap =
            if notes.len() == 2 { DYAD_HAND_GAP_SEMITONES } else { CHORD_HAND_GAP_SEMITONES };
        let is_two_handed = second.is_some_and(|second| {
            top.pitch - second.pitch >= hand_gap
                || (top.end() - second.end()).abs() > RELEASE_TOLERANCE_BEATS
        });
        Self { top, second, is_two_handed }
    }
}

/// A pitch that indicates a hand's register at one time.
struct RegisterSample {
    onset: PlayedBeats,
    pitch: Pitch,
}

/// Evidence of each hand's register over time. Each list is in order of onset.
#[derive(Default)]
struct HandRegisters {
    /// The lower and upper notes at times when both hands were playing.
    left: Vec<RegisterSample>,
    right: Vec<RegisterSample>,
    /// The notes that started alone, in either hand.
    single_notes: Vec<RegisterSample>,
}

impl HandRegisters {
    fn from_groups(groups: &[OnsetGroup]) -> Self {
        let mut registers = Self::default();
        for (index, OnsetGroup { top, second, is_two_handed }) in groups.iter().enumerate() {
            let is_held_below = |earlier: &PlayedNote| {
                earlier.pitch + 3 <= top.pitch
                    && earlier.end() > top.end().min(top.onset + PlayedBeats(0.5))
                    && top.onset - earlier.onset < PlayedNote::MAX_MASKING_BEATS
            };
            let left_hand_note = if *is_two_handed {
                *second
            } else {
                let earlier_groups = groups[..index].iter().rev().take(SEARCH_NOTE_COUNT);
                earlier_groups.map(|group| group.top).find(is_held_below)
            };
            let onset = top.onset;
            if let Some(left_hand_note) = left_hand_note {
                registers.left.push(RegisterSample { onset, pitch: left_hand_note.pitch });
                registers.right.push(RegisterSample { onset, pitch: top.pitch });
            }
            if second.is_none() {
                registers.single_notes.push(RegisterSample { onset, pitch: top.pitch });
            }
        }
        // Overlaps in fewer than 5% of the groups are treated as stuck keys, not as a second hand.
        if 20 * registers.left.len() < groups.len() {
            registers.left.clear();
            registers.right.clear();
        }
        registers
    }

    /// Returns whether the top of `group` belongs to the right hand, whose last note is `previous`.
    fn is_right_hand(&self, group: &OnsetGroup, previous: Option<&PlayedNote>) -> bool {
        let OnsetGroup { top, second, is_two_handed } = group;
        if *is_two_handed || (second.is_none() && self.left.is_empty()) {
            return true;
        }
        let pitch = i32::from(top.pitch);
        let left = compute_local_median(&self.left, top.onset);
        let right = compute_local_median(&self.right, top.onset);
        let Some((left, right)) = left.zip(right) else {
            let line_register = compute_local_median(&self.single_notes, top.onset);
            return line_register.is_none_or(|register| pitch > register - 5);
        };
        if second.is_some() {
            return pitch > (left + 5).max(right - 3);
        }
        let continues_line = previous.is_some_and(|previous| {
            previous.pitch.abs_diff(top.pitch) <= 5 && top.onset - previous.onset < PlayedBeats(1.2)
        });
        continues_line || pitch > left + (right - left) / 4
    }
}

/// Returns the median pitch of the `samples` around `onset`, or `None` if `samples` is empty.
fn compute_local_median(samples: &[RegisterSample], onset: PlayedBeats) -> Option<i32> {
    let centre = samples.partition_point(|sample| sample.onset < onset);
    let start = centre.saturating_sub(REGISTER_WINDOW_NOTE_COUNT);
    let end = (centre + REGISTER_WINDOW_NOTE_COUNT).min(samples.len());
    let mut pitches: Vec<_> =
        samples[start..end].iter().map(|sample| i32::from(sample.pitch)).collect();
    pitches.sort_unstable();
    pitches.get(pitches.len() / 2).copied()
}
