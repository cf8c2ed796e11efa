//! The patterns and parameters of each feel. [`crate::pattern`] defines the pattern notation.

mod ballad;
mod bossa;
mod funk;
mod parameters;
mod straight;
mod swing;

use bob_music::Feel;

pub(crate) use parameters::Style;

/// Returns the style in which the band plays `feel`.
pub(crate) fn select_style(feel: Feel) -> &'static Style {
    match feel {
        // A jazz waltz uses the swing patterns in 3/4.
        Feel::Swing | Feel::Waltz => &swing::STYLE,
        Feel::Ballad => &ballad::STYLE,
        Feel::Bossa => &bossa::STYLE,
        Feel::Funk => &funk::STYLE,
        Feel::Straight => &straight::STYLE,
    }
}
