//! The contexts in which a player's choices are counted, as in an n-gram model.

use crate::attribute::{NoteAttribute, decode_inter_onset, decode_pitch};
use crate::harmonic_context::{HarmonicContext, compute_degree};
use crate::note_event::{ContextObservation, MAX_CONTEXT_COUNT, NoteEvent};
use crate::note_history::{NoteHistory, ValueCounts};
use crate::ticks::{classify_inter_onset, compute_beat_phase, is_on_beat};

/// The indices of the pitch contexts that condition on the last interval and on the last two.
pub const ONE_INTERVAL_CONTEXT_INDEX: usize = 1;
pub const TWO_INTERVAL_CONTEXT_INDEX: usize = 2;
/// Replaces an interval for which the history is too short.
pub const UNKNOWN_INTERVAL: i64 = 99;

/// A mapping from a candidate to the value that is counted for it.
#[derive(Clone, Copy)]
pub enum Projection {
    /// The candidate's index.
    Identity,
    /// The coarse class of an inter-onset interval.
    CoarseClass,
    /// The beat phase of the onset that an inter-onset interval leads to.
    NextPhase,
    /// The MIDI note number of a pitch.
    AbsolutePitch,
    /// The semitones from this pitch class up to a pitch, modulo 12.
    DegreeAbove(u8),
}

impl Projection {
    /// Sets each of `values` to the projection of the candidate with that index.
    pub fn project_candidates(self, lowest_pitch: i64, onset_tick: i64, values: &mut [u8]) {
        for (candidate, value) in values.iter_mut().enumerate() {
            *value = self.project_candidate(lowest_pitch, onset_tick, candidate);
        }
    }

    /// Returns the value of `candidate`. `lowest_pitch` is the pitch of candidate 0.
    #[inline]
    fn project_candidate(self, lowest_pitch: i64, onset_tick: i64, candidate: usize) -> u8 {
        let value = match self {
            Self::Identity => candidate as i64,
            Self::CoarseClass => classify_inter_onset(decode_inter_onset(candidate)),
            Self::NextPhase => compute_beat_phase(onset_tick + decode_inter_onset(candidate)),
            Self::AbsolutePitch => (lowest_pitch + candidate as i64).clamp(0, 127),
            Self::DegreeAbove(root) => compute_degree(lowest_pitch + candidate as i64, root),
        };
        value as u8
    }
}

/// A condition under which the values of an attribute are counted.
#[derive(Clone, Copy)]
pub struct CountContext {
    /// Names the counted value and its conditions in the feature layout, as in `value|conditions`.
    pub name: &'static str,
    /// A non-zero hash of the attribute, the context's index and the values of its conditions.
    pub hash: u32,
    pub projection: Projection,
}

impl CountContext {
    /// Pads the contexts of an attribute that has fewer than [`MAX_CONTEXT_COUNT`].
    const UNUSED: Self = Self { name: "", hash: 0, projection: Projection::Identity };

    pub fn is_used(&self) -> bool {
        self.hash != 0
    }
}

/// Returns the contexts of `attribute` for `note`, followed by unused entries.
pub fn compute_contexts(
    attribute: NoteAttribute,
    history: &NoteHistory,
    note: &NoteEvent,
    harmony: &HarmonicContext,
) -> [CountContext; MAX_CONTEXT_COUNT] {
    use Projection::{AbsolutePitch, CoarseClass, DegreeAbove, Identity, NextPhase};

    let beat = harmony.find_beat_at(note.onset_tick);
    let on_beat = i64::from(is_on_beat(note.onset_tick));
    // The coarse classes of the last inter-onset intervals, and the last pitch intervals.
    let rhythm = [1, 2, 3].map(|lag| {
        history.get_note(lag).map_or(-1, |note| classify_inter_onset(note.inter_onset_ticks))
    });
    let intervals = [1, 2, 3].map(|lag| history.compute_interval(lag).unwrap_or(UNKNOWN_INTERVAL));

    let mut contexts = [CountContext::UNUSED; MAX_CONTEXT_COUNT];
    let mut index = 0;
    let mut add_context = |name, conditions: &[i64], projection| {
        let mix_hash = |hash: u32, &value: &i64| {
            (hash.rotate_left(13) ^ value as u32).wrapping_mul(0x9E37_79B1)
        };
        let hash = [attribute as i64, index as i64].iter().chain(conditions).fold(1, mix_hash) | 1;
        contexts[index] = CountContext { name, hash, projection };
        index += 1;
    };
    match attribute {
        NoteAttribute::InterOnset => {
            add_context("ticks", &[], Identity);
            add_context("class|rhythm1", &rhythm[..1], CoarseClass);
            add_context("class|rhythm2", &rhythm[..2], CoarseClass);
            add_context("class|rhythm3", &rhythm, CoarseClass);
            add_context("next_phase", &[], NextPhase);
            add_context("ticks|phase", &[compute_beat_phase(note.onset_tick)], Identity);
            add_context("class|beat,on_beat", &[beat.beat_in_bar.into(), on_beat], CoarseClass);
            add_context("class|intervals2", &intervals[..2], CoarseClass);
            add_context("next_phase|rhythm1,on_beat", &[rhythm[0], on_beat], NextPhase);
        }
        NoteAttribute::Pitch => {
            let last_pitch = history.last_pitch();
            let own_class = classify_inter_onset(note.inter_onset_ticks);
            let quality = i64::from(beat.chord.quality);
            let root = beat.chord.root;
            add_context("interval", &[], Identity);
            add_context("interval|intervals1", &intervals[..1], Identity);
            add_context("interval|intervals2", &intervals[..2], Identity);
            add_context("interval|intervals3", &intervals, Identity);
            add_context("pitch", &[], AbsolutePitch);
            add_context("interval|pitch", &[last_pitch], Identity);
            add_context("interval|pitch,intervals1", &[last_pitch, intervals[0]], Identity);
            add_context("interval|rhythm1,class", &[rhythm[0], own_class], Identity);
            add_context("degree|quality,on_beat", &[quality, on_beat], DegreeAbove(root));
            add_context("pitch_class|quality,root", &[quality, root.into()], DegreeAbove(0));
        }
        NoteAttribute::Duration | NoteAttribute::Velocity => {
            let own_class = classify_inter_onset(note.inter_onset_ticks);
            add_context("value|class", &[own_class], Identity);
            add_context("value|class,on_beat", &[own_class, on_beat], Identity);
        }
    }
    contexts
}

/// Returns the hash of each context of `attribute`, with the value that `note` has in it.
pub fn compute_observations(
    attribute: NoteAttribute,
    history: &NoteHistory,
    note: &NoteEvent,
    harmony: &HarmonicContext,
) -> [ContextObservation; MAX_CONTEXT_COUNT] {
    let candidate = attribute.encode_value(history, note);
    let lowest_pitch = decode_pitch(history, 0);
    compute_contexts(attribute, history, note, harmony).map(|context| {
        let value = context.projection.project_candidate(lowest_pitch, note.onset_tick, candidate);
        (context.hash, value)
    })
}

/// Counts the values that `notes` had in each of `contexts`, which must be a prefix of the result
/// of [`compute_contexts`] for `attribute`.
pub fn count_observations<'a>(
    attribute: NoteAttribute,
    notes: impl Iterator<Item = &'a NoteEvent>,
    contexts: &[CountContext],
) -> Vec<ValueCounts> {
    let mut counts_by_context = vec![[0; _]; contexts.len()];
    for note in notes {
        let observations = note.observations[attribute as usize].iter().zip(contexts);
        for ((&(hash, value), context), counts) in observations.zip(&mut counts_by_context) {
            // The mask removes the bounds check.
            counts[usize::from(value & 127)] += u16::from(hash == context.hash);
        }
    }
    counts_by_context
}
