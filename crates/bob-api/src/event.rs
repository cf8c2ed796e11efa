//! The events that a running call reports.

use std::fmt;

use bob_viewpoints::{SelectionStep, Viewpoint};

use crate::error::Error;
use crate::warning::Warning;

/// A notification that a [`TaskContext`](crate::TaskContext) passes to its event handler.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum TaskEvent<'a> {
    /// A stage has started or advanced. Events from different threads may arrive out of order.
    Progress {
        /// The running stage.
        stage: Stage,
        /// The units of work that are done. See [`Stage`] for the unit.
        completed: usize,
        /// The units of work in the stage.
        total: usize,
    },
    /// The running stage has ended, whether or not it succeeded.
    StageEnded,
    /// Viewpoint selection has taken a step or finished.
    Selection(SelectionEvent<'a>),
    /// Something was assumed or left out.
    Warning(&'a Warning),
    /// A file or a tune failed, and the call continues without it.
    Skipped(&'a Error),
    /// A file failed, but the call needs only one tune and found it in another file.
    SkippedUnneeded(&'a Error),
}

/// A long-running part of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Counting the contexts of a style's melodies. The unit is a note.
    Counting,
    /// Fitting the weights of a style. The unit is a note.
    Learning,
    /// Predicting melodies. The unit is a note.
    Predicting,
    /// Classifying melodies. The unit is a note.
    Classifying,
    /// Sampling new melodies. The unit is a run of the sampler.
    Composing,
    /// Cross-validating viewpoints. The unit is a candidate, and the count restarts at each step.
    SelectingViewpoints,
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Counting => "Counting",
            Self::Learning => "Learning",
            Self::Predicting => "Predicting",
            Self::Classifying => "Classifying",
            Self::Composing => "Composing",
            Self::SelectingViewpoints => "Choosing viewpoints",
        })
    }
}

/// Progress of stepwise viewpoint selection. Its `Display` text is one line of the selection log.
#[derive(Debug, Clone, Copy)]
pub enum SelectionEvent<'a> {
    /// A viewpoint was added or removed.
    Step(&'a SelectionStep),
    /// Selection ended with these viewpoints.
    Finished(&'a [Viewpoint]),
}

impl fmt::Display for SelectionEvent<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(SelectionStep { viewpoint, is_removal, mean_surprise_bits }) => {
                let sign = if *is_removal { '-' } else { '+' };
                write!(formatter, "{sign} {viewpoint:<24} {mean_surprise_bits:.4} bits")
            }
            Self::Finished(viewpoints) => {
                let names: Vec<_> = viewpoints.iter().map(ToString::to_string).collect();
                write!(formatter, "Chose --viewpoints {}", names.join(","))
            }
        }
    }
}
