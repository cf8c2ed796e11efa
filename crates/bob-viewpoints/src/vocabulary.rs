//! The attribute values that occur in a corpus.

use std::collections::{BTreeSet, HashSet};

use crate::alphabet::Alphabet;
use crate::event::Event;
use crate::melody::Melody;
use crate::target::Target;

/// The [`Alphabet`] of every target.
#[derive(Debug, Clone, PartialEq)]
pub struct Vocabulary {
    /// Indexed by [`Target`].
    alphabets: [Alphabet; 3],
    /// One note for each distinct combination of the attributes that are never predicted: key,
    /// meter and phrase boundaries.
    pub(crate) given_attribute_examples: Vec<Event>,
}

impl Vocabulary {
    /// Collects the values that occur in `melodies`.
    pub fn from_melodies(melodies: &[&Melody]) -> Self {
        let mut inter_onsets = BTreeSet::new();
        let mut durations = BTreeSet::new();
        let mut has_pitch = [false; 128];
        let mut given_attribute_examples = Vec::new();
        let mut seen_attributes = HashSet::new();
        let extract_attributes =
            |note: &Event| (note.key, note.meter, note.starts_phrase, note.ends_phrase);
        for melody in melodies {
            let mut previous = None;
            for note in &melody.notes {
                inter_onsets.insert(note.compute_inter_onset(previous));
                durations.insert(note.duration);
                has_pitch[usize::from(note.pitch)] = true;
                let attributes = extract_attributes(note);
                // Comparing with the previous note first avoids most hash lookups.
                if previous.map(extract_attributes) != Some(attributes)
                    && seen_attributes.insert(attributes)
                {
                    given_attribute_examples.push(*note);
                }
                previous = Some(note);
            }
        }
        let alphabets = [
            Alphabet::InterOnsets(inter_onsets.into_iter().collect()),
            Alphabet::Durations(durations.into_iter().collect()),
            Alphabet::Pitches((0..128).filter(|&pitch| has_pitch[usize::from(pitch)]).collect()),
        ];
        Self { alphabets, given_attribute_examples }
    }

    /// Replaces the pitch alphabet with all 128 MIDI pitches.
    pub fn with_every_pitch(mut self) -> Self {
        self.alphabets[Target::Pitch as usize] = Alphabet::Pitches((0..128).collect());
        self
    }

    /// Returns a copy of the alphabet of each of `targets`, in the same order.
    pub fn select_alphabets(&self, targets: &[Target]) -> Vec<Alphabet> {
        targets.iter().map(|&target| self.alphabet(target).clone()).collect()
    }

    /// Returns the alphabet of `target`.
    pub fn alphabet(&self, target: Target) -> &Alphabet {
        &self.alphabets[target as usize]
    }
}
