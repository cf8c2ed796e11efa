//! An engraver for monophonic lines.
//!
//! Engraving has four stages:
//!
//! 1. Each line of notes becomes a [`staff::Staff`] of events, with accidentals, ties and beams.
//! 2. Each bar, across all staves, becomes a [`measure::Measure`], which holds its spacing
//!    constraints. A [`passage::Passage`] holds the staves and the measures.
//! 3. A [`row::Row`] assigns x coordinates to a range of measures.
//! 4. The row is drawn on a [`canvas::Canvas`].
//!
//! Lengths are in tenths of a staff space, and y increases downwards from a staff's top line.

mod beam_groups;
mod beams;
mod canvas;
mod chord_symbol;
mod clef;
mod directions;
mod document;
mod event;
mod font;
mod geometry;
mod heading;
mod highlights;
mod line_breaks;
mod measure;
mod notes;
mod passage;
mod row;
mod row_drawing;
mod sheet;
mod signature;
mod spring;
mod staff;
mod staff_assignment;
mod stems;
mod system;
mod transposition;
mod tuplets;

pub use document::{render_html_head, render_sheets_svg};
pub use highlights::PatternHighlight;
pub use sheet::Sheet;
pub use system::{EngravedSystem, System};
pub use transposition::{ParseTranspositionError, Transposition};
