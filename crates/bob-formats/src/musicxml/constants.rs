//! The values from the MusicXML standard that the reader and the writer share.

/// The values of `<type>` in increasing order. Each is twice as long as the previous one.
pub(super) const NOTE_TYPES: [&str; 14] = [
    "1024th", "512th", "256th", "128th", "64th", "32nd", "16th", "eighth", "quarter", "half",
    "whole", "breve", "long", "maxima",
];
/// The number of notes of the shortest of [`NOTE_TYPES`] in a quarter note.
pub(super) const SHORTEST_NOTES_PER_QUARTER: i64 = 256;
/// The MIDI velocity of forte. A `dynamics` attribute is a percentage of this.
pub(super) const FORTE_VELOCITY: f64 = 90.0;
