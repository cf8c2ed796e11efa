//! A rhythm section that accompanies a chart one bar at a time, and the phrasing of a solo line.
//!
//! Describe each bar in a [`BarContext`] and pass it to [`Band::play_bar`], which returns the notes
//! of the bass, piano and drums. [`apply_phrasing`] gives a written solo line swing, articulation
//! and dynamics that suit the same [`Groove`].
//!
//! Unless an item says otherwise, times are in quarter notes from the start of the chart.

#![warn(missing_docs)]

mod band;
mod bar_context;
mod bar_state;
mod bass;
mod drum_fill;
mod drum_kit;
mod drums;
mod energy;
mod final_chord;
mod groove;
mod intensity;
mod pattern;
mod phrasing;
mod piano;
mod pulse;
mod style;
mod voicing;
mod walking_bass;

pub use band::Band;
pub use bar_context::{BarContext, FormBoundary};
pub use drums::generate_count_in;
pub use final_chord::choose_final_chord;
pub use groove::Groove;
pub use intensity::measure_intensity;
pub use phrasing::apply_phrasing;
