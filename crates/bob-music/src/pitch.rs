//! Pitches and their spelled names.

use std::fmt;

/// A MIDI note number at sounding pitch, from 0 to 127. Middle C is 60.
pub type Pitch = u8;

const LETTERS_BY_FIFTHS: [char; 7] = ['F', 'C', 'G', 'D', 'A', 'E', 'B'];

/// Each accidental with its number of sharps. The first match wins, so longer spellings come first.
const ACCIDENTALS: [(&str, i8); 9] = [
    ("bb", -2),
    ("♭♭", -2),
    ("##", 2),
    ("b", -1),
    ("♭", -1),
    ("#", 1),
    ("♯", 1),
    ("♮", 0),
    ("", 0),
];

/// A letter with its accidental. It is stored as fifths above C, so that transposition is addition.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct NoteName(i8);

impl NoteName {
    /// Creates the name that is `fifths` above C. A name that would need more than a double
    /// accidental is replaced by its enharmonic equivalent from D♭ to F♯.
    pub fn from_fifths(fifths: i32) -> Self {
        let fifths =
            if (-15..=19).contains(&fifths) { fifths } else { (fifths + 5).rem_euclid(12) - 5 };
        Self(fifths as i8)
    }

    /// Creates `letter` with `sharp_count` sharps, or flats if negative. Returns `None` unless
    /// `letter` is from A to G, in either case.
    pub fn new(letter: char, sharp_count: i8) -> Option<Self> {
        let index =
            LETTERS_BY_FIFTHS.iter().position(|&known| known == letter.to_ascii_uppercase())?;
        Some(Self::from_fifths(index as i32 - 1 + 7 * i32::from(sharp_count)))
    }

    /// Parses a name such as `Bb` or `F♯` at the start of `text`, and returns it with the remaining
    /// text. Returns `None` if `text` does not start with a letter from A to G.
    pub fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let mut characters = text.chars();
        let letter = characters.next()?;
        let (remainder, sharp_count) =
            ACCIDENTALS.iter().find_map(|(accidental, sharp_count)| {
                Some((characters.as_str().strip_prefix(accidental)?, *sharp_count))
            })?;
        Some((Self::new(letter, sharp_count)?, remainder))
    }

    /// Returns the number of fifths above C, which is negative for F and for flats.
    pub fn fifths(self) -> i32 {
        self.0.into()
    }

    /// Returns the upper-case letter.
    pub fn letter(self) -> char {
        LETTERS_BY_FIFTHS[(self.0 + 1).rem_euclid(7) as usize]
    }

    /// Returns the number of sharps, or the negated number of flats.
    pub fn sharp_count(self) -> i8 {
        (self.0 + 1).div_euclid(7)
    }

    /// Returns the enharmonic equivalent that is twelve fifths away in the direction of C.
    pub(crate) fn to_enharmonic(self) -> Self {
        Self::from_fifths(self.fifths() - 12 * self.fifths().signum())
    }

    /// Returns this name, or its enharmonic equivalent if it has a double accidental.
    pub(crate) fn without_double_accidental(self) -> Self {
        if self.sharp_count().abs() > 1 { self.to_enharmonic() } else { self }
    }

    /// Returns the pitch class, from 0 for C to 11 for B.
    pub fn pitch_class(self) -> u8 {
        (self.fifths() * 7).rem_euclid(12) as u8
    }

    /// Returns the MIDI note number of this name in `octave`, where middle C is in octave 4. The
    /// result may be outside the range of [`Pitch`].
    pub fn to_midi_number(self, octave: i32) -> i32 {
        let natural_fifths = self.fifths() - 7 * i32::from(self.sharp_count());
        12 * (octave + 1) + (natural_fifths * 7).rem_euclid(12) + i32::from(self.sharp_count())
    }

    /// Computes the octave in which this name sounds as `pitch`. For example, middle C is B♯3.
    pub fn compute_octave(self, pitch: Pitch) -> i32 {
        (i32::from(pitch) - i32::from(self.sharp_count())).div_euclid(12) - 1
    }

    /// Returns the name of `pitch` whose fifths above C are in `min_fifths..min_fifths + 12`.
    pub fn from_fifths_window(min_fifths: i32, pitch: Pitch) -> Self {
        Self::from_fifths(min_fifths + (i32::from(pitch) * 7 - min_fifths).rem_euclid(12))
    }

    /// Returns the conventional jazz name of `pitch` when no key applies: D♭, E♭, F♯, A♭, B♭ or a
    /// natural.
    pub fn from_pitch(pitch: Pitch) -> Self {
        Self::from_fifths_window(-5, pitch)
    }
}

/// `{}` formats the name as `Bb`, and `{:#}` as `B♭`.
impl fmt::Display for NoteName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [flat, sharp] = if formatter.alternate() { ["♭", "♯"] } else { ["b", "#"] };
        let accidental = if self.sharp_count() > 0 { sharp } else { flat };
        write!(
            formatter,
            "{}{}",
            self.letter(),
            accidental.repeat(self.sharp_count().unsigned_abs().into())
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn b_sharp_and_c_flat_convert_across_octave_boundary() {
        let (b_sharp, _) = NoteName::parse_prefix("B#").unwrap();
        let (c_flat, remainder) = NoteName::parse_prefix("C♭7").unwrap();
        assert_eq!(b_sharp.to_midi_number(3), 60);
        assert_eq!(b_sharp.compute_octave(60), 3);
        assert_eq!(c_flat.to_midi_number(4), 59);
        assert_eq!(c_flat.compute_octave(59), 4);
        assert_eq!(remainder, "7");
        assert_eq!(format!("{c_flat} {b_sharp:#}"), "Cb B♯");
    }
}
