//! Exact musical time, as a fixed-point number of quarter notes.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};
use std::str::FromStr;

use crate::ParseError;

/// 2⁹·3³·5²·7·11·13, so that tuplets of up to 16 notes, and common nestings of them, are exact.
const TICKS_PER_QUARTER: i64 = 345_945_600;

/// A written position or length, in quarter notes.
///
/// Arithmetic saturates, so that extreme input reaches a length limit instead of overflowing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Beats(i64);

impl Beats {
    /// The start of a piece, or an empty length.
    pub const ZERO: Self = Self(0);
    /// The length of an eighth note.
    pub const EIGHTH: Self = Self(TICKS_PER_QUARTER / 2);
    /// The length of a quarter note.
    pub const QUARTER: Self = Self(TICKS_PER_QUARTER);

    /// Creates `numerator / denominator` quarter notes. `denominator` must be positive.
    pub fn new(numerator: i64, denominator: i64) -> Self {
        Self::QUARTER.scale_by(numerator, denominator)
    }

    /// Converts `quarters`, a number of quarter notes, to the nearest representable value.
    pub fn from_f64(quarters: f64) -> Self {
        Self((quarters * TICKS_PER_QUARTER as f64).round() as i64)
    }

    /// Converts this value to a floating-point number of quarter notes.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / TICKS_PER_QUARTER as f64
    }

    /// Multiplies this value by `numerator / denominator`. `denominator` must be positive.
    pub fn scale_by(self, numerator: i64, denominator: i64) -> Self {
        match self.0.checked_mul(numerator) {
            Some(product) => Self(product / denominator),
            None => Self((self.0 as f64 * numerator as f64 / denominator as f64) as i64),
        }
    }

    /// Removes the rounding error that accumulates when tuplets with no exact representation are
    /// summed. A value that is not very close to a multiple of 1/1920 quarter note is unchanged.
    pub fn remove_rounding_error(self) -> Self {
        const GRID: Beats = Beats(TICKS_PER_QUARTER / 1920);
        const MAX_ERROR_TICKS: u64 = 200;
        let nearest = self.round_to_multiple(GRID);
        if self.0.abs_diff(nearest.0) < MAX_ERROR_TICKS { nearest } else { self }
    }

    /// Divides this value by `step`, rounding down. `step` must be positive.
    pub fn count_steps(self, step: Self) -> i64 {
        self.0.div_euclid(step.0)
    }

    /// Returns the non-negative remainder of dividing this value by `step`.
    pub fn rem_euclid(self, step: Self) -> Self {
        Self(self.0.rem_euclid(step.0))
    }

    /// Returns whether `step`, which must not be zero, divides this value exactly.
    pub fn is_multiple_of(self, step: Self) -> bool {
        self.0 % step.0 == 0
    }

    /// Rounds to the nearest multiple of `step`. A value exactly halfway rounds up.
    pub fn round_to_multiple(self, step: Self) -> Self {
        step * (self + Self(step.0 / 2)).count_steps(step)
    }

    /// Returns the smallest multiple of `step` that is not less than this value.
    pub fn round_up_to_multiple(self, step: Self) -> Self {
        step * (self + Self(step.0 - 1)).count_steps(step)
    }

    /// Computes the greatest common divisor: the longest length that divides `self` and `other`.
    pub fn compute_gcd(self, other: Self) -> Self {
        let mut dividend = self.0.saturating_abs();
        let mut divisor = other.0.saturating_abs();
        while divisor != 0 {
            let remainder = dividend % divisor;
            dividend = divisor;
            divisor = remainder;
        }
        Self(dividend)
    }

    /// Returns the number of quarter notes as `(numerator, denominator)` in lowest terms.
    pub fn to_fraction(self) -> (i64, i64) {
        let divisor = self.compute_gcd(Self::QUARTER).0;
        (self.0 / divisor, TICKS_PER_QUARTER / divisor)
    }

    /// Returns the length of this note value with `dot_count` augmentation dots.
    pub fn with_dots(self, dot_count: u8) -> Self {
        self.scale_by((2 << dot_count) - 1, 1 << dot_count)
    }
}

impl Add for Beats {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Beats {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Beats {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Beats {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<i64> for Beats {
    type Output = Self;
    fn mul(self, factor: i64) -> Self {
        Self(self.0.saturating_mul(factor))
    }
}

/// Formats the value as an integer or a fraction in lowest terms, such as `3` or `7/2`.
impl fmt::Display for Beats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.to_fraction() {
            (integer, 1) => write!(formatter, "{integer}"),
            (numerator, denominator) => write!(formatter, "{numerator}/{denominator}"),
        }
    }
}

impl fmt::Debug for Beats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Parses an integer or a fraction with a positive denominator, such as `3` or `1/8`.
impl FromStr for Beats {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        match (numerator.trim().parse(), denominator.trim().parse()) {
            (Ok(numerator), Ok(denominator @ 1..)) => Ok(Self::new(numerator, denominator)),
            _ => Err(ParseError::new(
                "length",
                text,
                "a whole number or a fraction, such as 3 or 1/8",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tuplet_lengths_sum_exactly() {
        for note_count in 1..=16 {
            assert_eq!(Beats::new(1, note_count) * note_count, Beats::QUARTER);
        }
        assert_eq!((Beats::new(1, 17) * 17).remove_rounding_error(), Beats::QUARTER);
    }

    #[test]
    fn fractions_format_and_parse_in_lowest_terms() {
        assert_eq!(Beats::new(14, 4).to_string(), "7/2");
        assert_eq!("7/2".parse(), Ok(Beats::new(7, 2)));
        assert!("1/0".parse::<Beats>().is_err());
    }
}
