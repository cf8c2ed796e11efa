//! Music notation and plots, rendered as self-contained SVG and HTML.
//!
//! | task | layout | output |
//! |---|---|---|
//! | Engrave a whole score | [`Sheet`] | [`render_sheets_svg`], [`Sheet::render_html_section`] |
//! | Engrave a few bars for a live display | [`System`] | [`System::engrave_svg`] |
//! | Plot | [`SurprisePlot`], [`plot_curves`] | [`render_figures_svg`], [`render_figures_html`] |

#![warn(missing_docs)]

mod curves;
mod figure;
mod markup;
mod notation;
mod piano_roll;
mod surprise;

pub use curves::{Curve, CurvePanel, plot_curves};
pub use figure::{Figure, render_figures_html, render_figures_svg};
pub use notation::{
    EngravedSystem, ParseTranspositionError, PatternHighlight, Sheet, System, Transposition,
    render_html_head, render_sheets_svg,
};
pub use surprise::SurprisePlot;
