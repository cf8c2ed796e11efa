//! Vertical slices: the pitches that all voices sound at one onset.
//!
//! The notes that start in a slice are predicted one after another. Each is conditioned on those
//! already predicted and on those held over, so their probabilities multiply to give the slice's.

use bob_music::{Beats, Pitch, PitchClassSet};

use crate::event::Event;
use crate::symbol::{Symbol, hash_pair};

/// The maximum number of voices that are modelled in one piece.
pub const MAX_VOICES: usize = 8;

/// The number of the top voice. Voices are numbered in their order of prediction: the top voice,
/// the bass, and then the inner voices from the top down.
pub const TOP_VOICE: u8 = 0;

/// The number of the lowest voice, if there are at least two.
pub const BASS_VOICE: u8 = 1;

/// The number of the highest inner voice.
const FIRST_INNER_VOICE: u8 = 2;

/// Iterates over the numbers of `voice_count` voices, at most [`MAX_VOICES`], from the top down.
pub fn iter_voices_top_down(voice_count: usize) -> impl Iterator<Item = u8> {
    let voice_count = voice_count.min(MAX_VOICES) as u8;
    let bass: &[u8] = if voice_count > 1 { &[BASS_VOICE] } else { &[] };
    std::iter::once(TOP_VOICE).chain(FIRST_INNER_VOICE..voice_count).chain(bass.iter().copied())
}

/// The latest note of every voice.
#[derive(Debug, Clone, Copy, Default)]
pub struct VerticalSlice {
    voices: [VoiceState; MAX_VOICES],
}

/// The latest note of one voice, and the pitch before it.
#[derive(Debug, Clone, Copy, Default)]
pub struct VoiceState {
    onset: Beats,
    /// Zero until the voice has had a note.
    end: Beats,
    pub pitch: Pitch,
    /// Equal to `pitch` at the voice's first note.
    previous_pitch: Pitch,
}

impl VoiceState {
    /// Returns the pitch of this voice immediately before `note` starts.
    fn pitch_before(&self, note: &Event) -> Pitch {
        if self.onset == note.onset { self.previous_pitch } else { self.pitch }
    }

    /// Computes the interval by which this voice moves as `note` starts, in semitones.
    pub fn compute_motion(&self, note: &Event) -> i32 {
        i32::from(self.pitch) - i32::from(self.pitch_before(note))
    }
}

impl VerticalSlice {
    /// Records `note` as the latest note of its voice.
    pub fn push_note(&mut self, note: &Event) {
        let voice = &mut self.voices[usize::from(note.voice)];
        let previous_pitch = if voice.end == Beats::ZERO { note.pitch } else { voice.pitch };
        *voice =
            VoiceState { onset: note.onset, end: note.end(), pitch: note.pitch, previous_pitch };
    }

    /// Returns the voice numbered `voice`, or `None` unless it is known to sound as `note` starts.
    pub fn find_sounding_voice(&self, voice: u8, note: &Event) -> Option<&VoiceState> {
        Some(&self.voices[usize::from(voice)]).filter(|state| state.end > note.onset)
    }

    /// Returns the voice directly above that of `note`, or `None` if `note` is not in an inner voice
    /// or the voice above is silent.
    pub fn find_voice_above(&self, note: &Event) -> Option<&VoiceState> {
        let voice_above = match note.voice {
            TOP_VOICE | BASS_VOICE => return None,
            FIRST_INNER_VOICE => TOP_VOICE,
            voice => voice - 1,
        };
        self.find_sounding_voice(voice_above, note)
    }

    /// Iterates over the voices that are known to sound as `note` starts.
    fn iter_sounding_voices(&self, note: &Event) -> impl Iterator<Item = &VoiceState> {
        self.voices.iter().filter(|voice| voice.end > note.onset)
    }

    /// Returns the pitch classes that the other voices are known to sound as `note` starts, in
    /// semitones above `root`.
    pub fn collect_sonority(&self, note: &Event, root: Pitch) -> PitchClassSet {
        self.iter_sounding_voices(note).map(|voice| voice.pitch + 12 - root % 12).collect()
    }

    /// Returns the pitch classes of all voices immediately before `note`, in semitones above `root`.
    pub fn collect_previous_sonority(&self, note: &Event, root: Pitch) -> PitchClassSet {
        self.voices
            .iter()
            .filter(|voice| voice.end > Beats::ZERO)
            .map(|voice| voice.pitch_before(note) + 12 - root % 12)
            .collect()
    }

    /// Returns the pitch classes at which `note` would form parallel fifths or octaves with another
    /// voice.
    pub fn find_parallels(&self, note: &Event) -> PitchClassSet {
        let previous_pitch = self.voices[usize::from(note.voice)].pitch;
        let leaves_perfect_interval = |other: &&VoiceState| {
            other.compute_motion(note) != 0
                && matches!(previous_pitch.abs_diff(other.previous_pitch) % 12, 0 | 7)
        };
        self.iter_sounding_voices(note)
            .filter(leaves_perfect_interval)
            .map(|other| (i32::from(previous_pitch) + other.compute_motion(note)).rem_euclid(12))
            .map(|pitch_class| pitch_class as Pitch)
            .collect()
    }

    /// Hashes the latest two pitches of every voice.
    pub fn hash_state(&self) -> Symbol {
        self.voices
            .iter()
            .map(|voice| (Symbol::from(voice.pitch) << 8) | Symbol::from(voice.previous_pitch))
            .fold(0, hash_pair)
    }
}
