//! Errors in options that can be detected without reading any input.

use std::fmt::Display;

use crate::option_name::{FieldSyntax, OptionName, OptionSyntax};

/// Text that is not a valid value for an option.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}")]
pub struct ValueError {
    /// A description of the valid values.
    pub expected: String,
}

impl ValueError {
    /// Creates an error from a description of the valid values.
    pub fn new(expected: impl Display) -> Self {
        Self { expected: expected.to_string() }
    }
}

/// An option that is invalid whatever the input is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.format_message(&FieldSyntax))]
#[non_exhaustive]
pub enum OptionError {
    /// The value of an option is malformed or out of range.
    InvalidValue {
        /// The option that has the value.
        option: OptionName,
        /// The value, as text.
        value: String,
        /// A description of the valid values.
        expected: String,
    },
    /// Two options that exclude each other are both set.
    Conflict {
        /// The first option.
        option: OptionName,
        /// The option that it excludes.
        other: OptionName,
    },
    /// An option is set without another that it depends on.
    MissingDependency {
        /// The option that is set.
        option: OptionName,
        /// The option that must also be set.
        dependency: OptionName,
    },
    /// Neither of two options is set, and one of them is required.
    MissingAlternative {
        /// The first alternative.
        option: OptionName,
        /// The second alternative.
        other: OptionName,
    },
    /// The list of inputs is empty.
    NoInputs,
}

impl OptionError {
    /// Formats the message with each option spelled in `syntax`.
    pub fn format_message(&self, syntax: &dyn OptionSyntax) -> String {
        let name = |option: &OptionName| syntax.format_name(*option);
        match self {
            Self::InvalidValue { option, value, expected } => {
                format!("invalid value '{value}' for {}: expected {expected}", name(option))
            }
            Self::Conflict { option, other } => {
                format!("{} cannot be used with {}", name(option), name(other))
            }
            Self::MissingDependency { option, dependency } => {
                format!("{} requires {}", name(option), name(dependency))
            }
            Self::MissingAlternative { option, other } => {
                format!("either {} or {} is required", name(option), name(other))
            }
            Self::NoInputs => "no input was given; expected at least one".to_owned(),
        }
    }

    /// Returns the first option that the error names, or `None` for [`OptionError::NoInputs`].
    pub fn option_name(&self) -> Option<OptionName> {
        match self {
            Self::InvalidValue { option, .. }
            | Self::Conflict { option, .. }
            | Self::MissingDependency { option, .. }
            | Self::MissingAlternative { option, .. } => Some(*option),
            Self::NoInputs => None,
        }
    }
}
