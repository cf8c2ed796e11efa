//! Time signatures.

use std::fmt;
use std::str::FromStr;

use crate::{Beats, ParseError};

/// A time signature. The default is 4/4.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Meter {
    numerator: u16,
    denominator: u16,
}

impl Default for Meter {
    fn default() -> Self {
        Self { numerator: 4, denominator: 4 }
    }
}

impl Meter {
    /// Creates a meter. Returns `None` unless `numerator` and `denominator` are both from 1 to 255.
    pub fn new(numerator: u32, denominator: u32) -> Option<Self> {
        let is_valid = |number| (1..256).contains(&number);
        (is_valid(numerator) && is_valid(denominator))
            .then_some(Self { numerator: numerator as u16, denominator: denominator as u16 })
    }

    /// Returns the meter with the smallest denominator, from 4 to 64, whose bars last `length`, or
    /// `None` if there is none.
    pub fn from_bar_length(length: Beats) -> Option<Self> {
        let denominator = [4, 8, 16, 32, 64]
            .into_iter()
            .find(|&denominator| length.is_multiple_of(Beats::new(4, denominator)))?;
        let numerator = length.count_steps(Beats::new(4, denominator));
        Self::new(numerator.try_into().ok()?, denominator as u32)
    }

    /// Returns the upper number of the time signature.
    pub fn numerator(self) -> u32 {
        self.numerator.into()
    }

    /// Returns the lower number of the time signature.
    pub fn denominator(self) -> u32 {
        self.denominator.into()
    }

    /// Returns the length of a full bar.
    pub fn length(self) -> Beats {
        Beats::new(4 * i64::from(self.numerator), self.denominator.into())
    }

    /// Returns whether the pulse is a dotted note, as in 6/8.
    pub fn is_compound(self) -> bool {
        self.denominator >= 8 && self.numerator.is_multiple_of(3)
    }

    /// Returns whether the pulse is a quarter note, so that eighth notes can swing.
    pub fn has_quarter_note_pulse(self) -> bool {
        matches!(self.denominator, 1 | 2 | 4)
    }

    /// Returns the time from one pulse to the next.
    pub fn pulse_length(self) -> Beats {
        if self.has_quarter_note_pulse() {
            Beats::QUARTER
        } else {
            Beats::new(4, self.denominator.into()) * if self.is_compound() { 3 } else { 2 }
        }
    }

    /// Iterates over the offsets of the pulses from the downbeat. There are four in 4/4, two in
    /// 6/8, and three in 7/8, which is grouped 2+2+3.
    pub fn iter_pulses(self) -> impl Iterator<Item = Beats> {
        let pulse_length = self.pulse_length();
        (0..self.length().count_steps(pulse_length).max(1)).map(move |index| pulse_length * index)
    }
}

/// Formats the meter as a fraction, such as `6/8`.
impl fmt::Display for Meter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.numerator, self.denominator)
    }
}

/// Parses `3/4`, `C`, `C|`, or an additive meter such as `2+2+3/8`.
impl FromStr for Meter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_meter(text.trim())
            .ok_or_else(|| ParseError::new("time signature", text, "a meter such as 4/4 or 6/8"))
    }
}

/// Parses a trimmed time signature. Returns `None` if `text` is invalid.
fn parse_meter(text: &str) -> Option<Meter> {
    /// Limits the terms of an additive meter, so that their sum cannot overflow.
    const MAX_TERM_COUNT: usize = 256;
    let parse_number =
        |digits: &str| digits.trim_matches([' ', '(', ')']).parse::<u8>().ok().map(u32::from);
    match text {
        "C" | "c" => Meter::new(4, 4),
        "C|" | "c|" => Meter::new(2, 2),
        fraction => {
            let (terms, denominator) = fraction.split_once('/')?;
            let numerator =
                terms.split('+').take(MAX_TERM_COUNT).map(parse_number).sum::<Option<u32>>()?;
            Meter::new(numerator, parse_number(denominator)?)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pulses_follow_meter_grouping() {
        let collect_pulses = |text: &str| {
            text.parse::<Meter>().unwrap().iter_pulses().map(Beats::to_f64).collect::<Vec<_>>()
        };
        assert_eq!(collect_pulses("C|"), [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(collect_pulses("6/8"), [0.0, 1.5]);
        assert_eq!(collect_pulses("2+2+3/8"), [0.0, 1.0, 2.0]);
    }
}
