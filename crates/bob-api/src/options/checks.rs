//! The checks from which each options struct builds its `validate` method.

use std::fmt::Display;
use std::ops::RangeInclusive;

use bob_music::Pitch;

use crate::error::{Error, OptionError, Requirement, Result, UsageError};
use crate::option_name::OptionName;

/// The highest MIDI note number.
pub(crate) const MAX_PITCH: Pitch = 127;

/// The largest bar number or bar count that an option accepts.
pub(crate) const MAX_BAR_NUMBER: usize = u16::MAX as usize;

/// The number of results that a command can make from one input.
pub(crate) const RESULT_COUNT_RANGE: RangeInclusive<usize> = 1..=10_000;

pub(crate) const SPAN_DESCRIPTION: &str = "a number or a range with 1 <= first <= last, as in 2-13";

/// An option and whether the caller set it.
pub(crate) type OptionPresence = (OptionName, bool);

pub(crate) fn describe_range(range: &RangeInclusive<impl Display>) -> String {
    format!("a number from {} to {}", range.start(), range.end())
}

pub(crate) fn is_valid_span(span: &RangeInclusive<usize>) -> bool {
    *span.start() >= 1 && !span.is_empty()
}

pub(crate) fn build_value_error(
    option: OptionName,
    value: impl Display,
    expected: impl Display,
) -> Error {
    let value = value.to_string();
    OptionError::InvalidValue { option, value, expected: expected.to_string() }.into()
}

/// Checks that `value` is in `range`. `None` passes, and NaN fails.
pub(crate) fn check_range<T: PartialOrd + Display>(
    option: OptionName,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<()> {
    match value.into() {
        Some(value) if !range.contains(&value) => {
            Err(build_value_error(option, value, describe_range(&range)))
        }
        _ => Ok(()),
    }
}

/// Checks that each span counts from 1 and runs forwards.
pub(crate) fn check_spans<'a>(
    option: OptionName,
    spans: impl IntoIterator<Item = &'a RangeInclusive<usize>>,
) -> Result<()> {
    match spans.into_iter().find(|span| !is_valid_span(span)) {
        Some(span) => Err(build_value_error(option, format_span(span), SPAN_DESCRIPTION)),
        None => Ok(()),
    }
}

/// Checks that `range` holds MIDI pitches and has the lower one first. `None` passes.
pub(crate) fn check_pitch_range(range: Option<&RangeInclusive<Pitch>>) -> Result<()> {
    match range {
        Some(range) if range.is_empty() || *range.end() > MAX_PITCH => Err(build_value_error(
            OptionName::PitchRange,
            format_span(range),
            "two MIDI pitches with the lower one first",
        )),
        _ => Ok(()),
    }
}

/// Checks that none of `others` is set together with `option`.
pub(crate) fn check_conflicts(
    (option, is_set): OptionPresence,
    others: &[OptionPresence],
) -> Result<()> {
    match find_first_set(others) {
        Some(other) if is_set => Err(OptionError::Conflict { option, other }.into()),
        _ => Ok(()),
    }
}

/// Checks that `dependency` is set if `option` is.
pub(crate) fn check_dependency(
    (option, is_set): OptionPresence,
    (dependency, has_dependency): OptionPresence,
) -> Result<()> {
    if is_set && !has_dependency {
        return Err(OptionError::MissingDependency { option, dependency }.into());
    }
    Ok(())
}

/// Returns [`UsageError::Inapplicable`] for the first of `options` that is set. The caller has found
/// that `required_option` does not have one of `required_values`.
pub(crate) fn reject_inapplicable(
    options: &[OptionPresence],
    required_option: OptionName,
    required_values: &'static [&'static str],
) -> Result<()> {
    let Some(option) = find_first_set(options) else { return Ok(()) };
    let requirement = Requirement { option: required_option, values: required_values };
    Err(UsageError::Inapplicable { option, value: None, requirement }.into())
}

fn find_first_set(options: &[OptionPresence]) -> Option<OptionName> {
    options.iter().find(|(_, is_set)| *is_set).map(|(option, _)| *option)
}

fn format_span(span: &RangeInclusive<impl Display>) -> String {
    format!("{}-{}", span.start(), span.end())
}
