//! The bars and phrases that modes are fitted to (sections 4.4 and 6.6.1).

use bob_music::{Bar, Note, NoteSlot, Pitch, RhythmTree};

use crate::histogram::Histograms;

/// The fewest notes that a segment needs to be used for fitting (section 5.2.1).
const MIN_INFORMATIVE_NOTE_COUNT: usize = 2;

/// The way of counting a note that is tied over several leaves of a rhythm tree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TiePolicy {
    /// Counts the note once for each leaf, as if it were repeated. The thesis does this.
    #[default]
    AsRepeats,
    /// Counts the note once, so that a unison always means a re-articulated note.
    Merged,
}

impl TiePolicy {
    /// Returns whether `slot` counts as a note.
    pub fn is_counted(self, slot: &NoteSlot) -> bool {
        self == Self::AsRepeats || !slot.tied
    }

    /// Builds notes with the rhythm of `slots`, taking the next of `pitches` for each counted slot.
    ///
    /// Under `AsRepeats`, adjacent slots with equal pitches are tied, unless the original rhythm
    /// re-articulated a pitch there. If `pitches` runs out, the last pitch continues.
    pub fn build_notes(
        self,
        slots: &[NoteSlot],
        pitches: impl IntoIterator<Item = Pitch>,
    ) -> Vec<Note> {
        let mut pitches = pitches.into_iter();
        let mut notes: Vec<Note> = Vec::new();
        let mut previous_slot_pitch = None;
        for slot in slots {
            let held_pitch = notes.last().map_or(slot.pitch, |last| last.pitch);
            let pitch = if self.is_counted(slot) {
                pitches.next().unwrap_or(held_pitch)
            } else {
                held_pitch
            };
            let was_repeated = previous_slot_pitch == Some(slot.pitch);
            previous_slot_pitch = Some(slot.pitch);
            let is_rearticulated = !slot.tied && (was_repeated || self == Self::Merged);
            match notes.last_mut() {
                Some(last)
                    if last.pitch == pitch && last.end() == slot.offset && !is_rearticulated =>
                {
                    last.duration += slot.duration;
                }
                _ => notes.push(Note::new(slot.offset, slot.duration, pitch)),
            }
        }
        notes
    }
}

/// The counted notes of a bar or a phrase, and their histograms.
#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// The last pitch before the segment, if there is one.
    pub previous_pitch: Option<Pitch>,
    /// The slots that count as notes.
    pub slots: Vec<NoteSlot>,
    /// The histograms of `slots`.
    pub histograms: Histograms,
}

impl Segment {
    /// Creates a segment from those `slots` that count under `tie_policy`.
    pub fn new(
        previous_pitch: Option<Pitch>,
        mut slots: Vec<NoteSlot>,
        tie_policy: TiePolicy,
    ) -> Self {
        slots.retain(|slot| tie_policy.is_counted(slot));
        let histograms =
            Histograms::from_pitches(previous_pitch, slots.iter().map(|slot| slot.pitch));
        Self { previous_pitch, slots, histograms }
    }

    /// Returns whether the segment has the two notes that fitting needs (section 5.2.1).
    pub fn is_informative(&self) -> bool {
        self.slots.len() >= MIN_INFORMATIVE_NOTE_COUNT
    }
}

/// One bar of a quantised line, as a rhythm tree.
#[derive(Debug, Clone, PartialEq)]
pub struct ObservedBar {
    /// The bar's rhythm and pitches.
    pub tree: RhythmTree,
    /// The last pitch before the bar, if there is one.
    pub previous_pitch: Option<Pitch>,
}

impl ObservedBar {
    /// Extracts `bar` from a monophonic `line`.
    pub fn new(line: &[Note], bar: &Bar) -> Self {
        let earlier_notes = &line[..line.partition_point(|note| note.onset < bar.start)];
        let previous_pitch = earlier_notes.last().map(|note| note.pitch);
        Self { tree: RhythmTree::from_bar(line, bar), previous_pitch }
    }

    /// Counts the bar's notes under `tie_policy`.
    pub fn to_segment(&self, tie_policy: TiePolicy) -> Segment {
        Segment::new(self.previous_pitch, self.tree.collect_slots(), tie_policy)
    }

    /// Returns whether the tree has at least two pitched leaves.
    pub fn is_informative(&self) -> bool {
        self.tree.collect_slots().len() >= MIN_INFORMATIVE_NOTE_COUNT
    }
}
