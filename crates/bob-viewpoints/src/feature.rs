//! Primitive viewpoints, and how their values are computed.

use bob_music::Pitch;

use crate::event::Event;
use crate::feature_context::{FeatureContext, Lookback};
use crate::target::Target;

/// A primitive viewpoint: one measurement of a note. It may depend on earlier notes, but never on
/// later ones. [`FEATURES`](crate::FEATURES) lists every feature.
#[derive(Debug)]
pub struct Feature {
    /// The name by which a viewpoint refers to the feature, such as `cpint`.
    pub name: &'static str,
    /// A one-line description for users.
    pub description: &'static str,
    /// The target of the note that the value depends on, or `None` if it depends only on attributes
    /// that are never predicted.
    pub target: Option<Target>,
    pub(crate) measurement: Measurement,
    pub(crate) lookback: Lookback,
}

/// Returns the value that a note's pitch is compared with, or `None` if it is undefined.
pub(crate) type ReferenceFn = fn(&Event, &FeatureContext) -> Option<i32>;

/// Returns a numeric property of a note, or `None` if it is undefined.
pub(crate) type NumberFn = fn(&Event, &FeatureContext) -> Option<f32>;

/// Returns a Boolean property of a note.
pub(crate) type TestFn = fn(&Event, &FeatureContext) -> bool;

/// How the value of a feature is computed.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Measurement {
    /// Compares the pitch with a reference. The reference is computed once for all candidate pitches.
    Pitch { find_reference: ReferenceFn, comparison: PitchComparison },
    /// Measures a number that does not depend on the note's pitch.
    Number(NumberFn),
    /// Evaluates a predicate. Such a feature can also select the notes of a thread.
    Test(TestFn),
}

/// How a pitch is compared with a reference.
///
/// The two common comparisons are variants, so that a loop over pitches makes no indirect calls.
#[derive(Debug, Clone, Copy)]
pub(crate) enum PitchComparison {
    /// The signed interval from the reference, in semitones.
    Interval,
    /// The interval from the reference, modulo 12.
    IntervalModOctave,
    /// A function of the pitch, the reference and the note's other attributes.
    Custom(fn(i32, i32, &Event) -> i32),
}

impl PitchComparison {
    /// Compares `pitch` with `reference`. `note` supplies every attribute except the pitch.
    pub fn compare_pitch(self, pitch: Pitch, reference: i32, note: &Event) -> u32 {
        let pitch = i32::from(pitch);
        let value = match self {
            Self::Interval => pitch - reference,
            Self::IntervalModOctave => (pitch - reference).rem_euclid(12),
            Self::Custom(compare) => compare(pitch, reference, note),
        };
        value as u32
    }
}

impl Feature {
    /// Returns whether the feature is a predicate, and so can select the notes of a thread.
    pub fn is_test(&self) -> bool {
        matches!(self.measurement, Measurement::Test(_))
    }

    /// Returns whether `note` passes this test feature.
    pub(crate) fn is_satisfied(&self, note: &Event, context: &FeatureContext) -> bool {
        self.measure_note(note, context) == Some(1)
    }

    /// Returns the bit pattern of the feature's value at `note`. Equal values have equal patterns.
    /// Returns `None` if the value is undefined, as the interval to the first note is.
    #[inline]
    pub(crate) fn measure_note(&self, note: &Event, context: &FeatureContext) -> Option<u32> {
        Some(match self.measurement {
            Measurement::Pitch { find_reference, comparison } => {
                comparison.compare_pitch(note.pitch, find_reference(note, context)?, note)
            }
            Measurement::Number(measure) => measure(note, context)?.to_bits(),
            Measurement::Test(test) => test(note, context).into(),
        })
    }
}

/// Compares addresses, because each feature exists exactly once, in [`FEATURES`](crate::FEATURES).
impl PartialEq for Feature {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
