//! The practice report: a player's timing, note choice and playing modes, and how they change.
//!
//! [`Report::load`] analyses a player's file and takes, and [`Report::render`] formats the result
//! in any [`ReportFormat`].

#![warn(missing_docs)]

mod analysis;
mod cache;
mod curves;
mod error;
mod format;
mod html;
mod json;
mod loading;
mod metrics;
mod mode_summary;
mod report;
mod statistics;
mod text;
mod turns;

pub use curves::plot_mode_curves;
pub use error::ReportError;
pub use format::ReportFormat;
pub use loading::ReportSources;
pub use report::Report;
