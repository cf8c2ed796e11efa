//! Real-valued time: [`PlayedBeats`] in quarter notes, and [`Seconds`] on a clock.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Sub, SubAssign};

use crate::Beats;

/// A performed position or length, in quarter notes. Unlike [`Beats`], it need not be on a grid.
///
/// It can be added to and compared with only its own type. A [`TempoMap`](crate::TempoMap) converts
/// it to and from [`Seconds`].
///
/// ```
/// use bob_music::{Beats, PlayedBeats, Seconds, TempoMap};
///
/// let time = PlayedBeats(2.5) + Beats::EIGHTH.to_played();
/// assert_eq!(TempoMap::from_tempo(90.0).beats_to_seconds(time), Seconds(2.0));
/// ```
///
/// Mixing it with seconds or with a bare number does not compile:
///
/// ```compile_fail,E0308
/// let _ = bob_music::PlayedBeats(1.0) + bob_music::Seconds(1.0);
/// ```
///
/// ```compile_fail,E0308
/// let _ = bob_music::PlayedBeats(1.0) < 2.0;
/// ```
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct PlayedBeats(pub f64);

/// A clock time or duration, in seconds. Unlike [`std::time::Duration`], it may be negative or
/// infinite.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct Seconds(pub f64);

impl PlayedBeats {
    /// Converts this value to the nearest written time.
    #[inline]
    pub fn to_written(self) -> Beats {
        Beats::from_f64(self.0)
    }

    /// Converts this length to seconds at a constant `tempo`, in quarter notes per minute.
    #[inline]
    pub fn to_seconds_at(self, tempo: f64) -> Seconds {
        Seconds(self.0 * 60.0 / tempo)
    }

    /// Rounds to the nearest whole quarter note.
    #[inline]
    pub fn round(self) -> Self {
        Self(self.0.round())
    }
}

impl Seconds {
    /// Converts this duration to beats at a constant `tempo`, in quarter notes per minute.
    #[inline]
    pub fn to_beats_at(self, tempo: f64) -> PlayedBeats {
        PlayedBeats(self.0 * tempo / 60.0)
    }

    /// Converts this value to a number of milliseconds.
    #[inline]
    pub fn to_milliseconds(self) -> f64 {
        self.0 * 1000.0
    }

    /// Computes the duration of `frame_count` audio frames at `sample_rate`, in hertz.
    #[inline]
    pub fn from_frames(frame_count: f64, sample_rate: impl Into<f64>) -> Self {
        Self(frame_count / sample_rate.into())
    }

    /// Converts this value to an unrounded number of audio frames at `sample_rate`, in hertz.
    #[inline]
    pub fn to_frames(self, sample_rate: impl Into<f64>) -> f64 {
        self.0 * sample_rate.into()
    }
}

impl Beats {
    /// Converts this written time to the performed time that matches it.
    #[inline]
    pub fn to_played(self) -> PlayedBeats {
        PlayedBeats(self.to_f64())
    }
}

impl From<Beats> for PlayedBeats {
    #[inline]
    fn from(beats: Beats) -> Self {
        beats.to_played()
    }
}

impl From<std::time::Duration> for Seconds {
    #[inline]
    fn from(duration: std::time::Duration) -> Self {
        Self(duration.as_secs_f64())
    }
}

/// Implements the binary operator `$trait` for `$left` and `$right` as `$body`.
macro_rules! impl_operator {
    ($trait:ident::$method:ident, |$a:ident: $left:ty, $b:ident: $right:ty| -> $output:ty $body:block) => {
        impl $trait<$right> for $left {
            type Output = $output;
            #[inline]
            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $body
            }
        }
    };
}

/// Implements the dimensionally valid operations of `$unit`. Each gives the same result as the
/// `f64` operation of that name.
macro_rules! impl_time_unit {
    ($unit:ident) => {
        impl $unit {
            /// The origin, or an empty length.
            pub const ZERO: Self = Self(0.0);
            /// A time that is later than every other.
            pub const INFINITY: Self = Self(f64::INFINITY);
            /// A time that is earlier than every other.
            pub const NEG_INFINITY: Self = Self(f64::NEG_INFINITY);

            /// Returns the number without its unit.
            #[inline]
            pub const fn to_f64(self) -> f64 {
                self.0
            }

            /// Returns the lesser of `self` and `other`, ignoring NaN.
            #[inline]
            pub fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }

            /// Returns the greater of `self` and `other`, ignoring NaN.
            #[inline]
            pub fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            /// Restricts this value to `min..=max`.
            ///
            /// # Panics
            ///
            /// Panics unless `min <= max`.
            #[inline]
            pub fn clamp(self, min: Self, max: Self) -> Self {
                Self(self.0.clamp(min.0, max.0))
            }

            /// Returns the absolute value.
            #[inline]
            pub fn abs(self) -> Self {
                Self(self.0.abs())
            }

            /// Returns the non-negative remainder of dividing this value by `period`.
            #[inline]
            pub fn rem_euclid(self, period: Self) -> Self {
                Self(self.0.rem_euclid(period.0))
            }

            /// Returns whether this value is neither infinite nor NaN.
            #[inline]
            pub fn is_finite(self) -> bool {
                self.0.is_finite()
            }

            /// Orders `self` and `other` as [`f64::total_cmp`] does.
            #[inline]
            pub fn total_cmp(&self, other: &Self) -> Ordering {
                self.0.total_cmp(&other.0)
            }
        }

        impl_operator!(Add::add, |a: $unit, b: $unit| -> $unit { $unit(a.0 + b.0) });
        impl_operator!(Sub::sub, |a: $unit, b: $unit| -> $unit { $unit(a.0 - b.0) });
        impl_operator!(Rem::rem, |a: $unit, b: $unit| -> $unit { $unit(a.0 % b.0) });
        impl_operator!(Mul::mul, |a: $unit, b: f64| -> $unit { $unit(a.0 * b) });
        impl_operator!(Mul::mul, |a: f64, b: $unit| -> $unit { $unit(a * b.0) });
        impl_operator!(Div::div, |a: $unit, b: f64| -> $unit { $unit(a.0 / b) });
        impl_operator!(Div::div, |a: $unit, b: $unit| -> f64 { a.0 / b.0 });

        impl AddAssign for $unit {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl SubAssign for $unit {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                self.0 -= other.0;
            }
        }

        impl Neg for $unit {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl Sum for $unit {
            #[inline]
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                Self(values.map(Self::to_f64).sum())
            }
        }

        /// Formats the number without its unit.
        impl fmt::Display for $unit {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(&self.0, formatter)
            }
        }

        impl fmt::Debug for $unit {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                fmt::Debug::fmt(&self.0, formatter)
            }
        }
    };
}

impl_time_unit!(PlayedBeats);
impl_time_unit!(Seconds);
