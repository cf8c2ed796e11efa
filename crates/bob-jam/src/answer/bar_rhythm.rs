//! The rhythm of one bar of a thesis answer, which is chosen before its pitches.

use bob_modes::RhythmTweak;
use bob_music::{Bar, Note, NoteSlot, RhythmTree, Seconds, SeededRng};

/// An embellishment never creates a note that is shorter than this.
const MIN_NOTE_SECONDS: Seconds = Seconds(0.085);

/// Randomly embellishes and simplifies `call_rhythm`, and returns its slots that fall inside `bar`.
/// Their offsets are measured from the start of the jam.
pub(super) fn vary_rhythm(
    call_rhythm: &RhythmTree,
    bar: &Bar,
    tempo: f64,
    rng: &mut SeededRng,
) -> Vec<NoteSlot> {
    let tweak = RhythmTweak {
        embellish_weight: 0.08,
        simplify_weight: 0.08,
        keep_weight: 0.84,
        min_leaf_duration: MIN_NOTE_SECONDS.to_beats_at(tempo).to_written(),
    };
    let clip_to_bar = |slot: NoteSlot| {
        let offset = bar.downbeat() + slot.offset;
        let duration = slot.duration.min(bar.end() - offset);
        (bar.start..bar.end()).contains(&offset).then_some(NoteSlot { offset, duration, ..slot })
    };
    tweak.tweak_tree(call_rhythm, rng).collect_slots().into_iter().filter_map(clip_to_bar).collect()
}

/// Ties the first of `slots` to `previous_note`, if that slot is tied in the call and the note ends
/// where it starts. Otherwise the slot becomes a new note. Returns whether the slot is tied.
pub(super) fn resolve_opening_tie(slots: &mut [NoteSlot], previous_note: Option<Note>) -> bool {
    let Some(first_slot) = slots.first_mut() else { return false };
    match previous_note {
        Some(note) if first_slot.tied && note.end() == first_slot.offset => {
            first_slot.pitch = note.pitch
        }
        _ => first_slot.tied = false,
    }
    first_slot.tied
}
