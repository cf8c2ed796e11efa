//! Generation of new melodies in a style, by each of the methods in Conklin's paper.

mod bar_rhythm;
mod composer;
mod copy_detector;
mod motif_sampler;
mod options;
mod pitch_sequence;
mod rhythm_model;
mod template;

pub use composer::{Composer, Composition};
pub use options::{ChainStart, GenerationOptions, Sampler};
pub use template::{MelodyTemplate, RhythmError, TemplateOptions};
