//! The errors of this crate.

mod general;
mod input;
mod option;
mod output;
mod usage;

pub use general::{Error, Result};
pub use input::InputError;
pub use option::{OptionError, ValueError};
pub use output::OutputError;
pub use usage::{Requirement, UsageError};
