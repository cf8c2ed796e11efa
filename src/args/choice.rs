//! Parsers for enumerated values, whose names the help and the shell completions list.

use bob_api::NamedChoice;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// Builds a parser for the names of `T`.
pub fn build_choice_parser<T: NamedChoice>() -> impl TypedValueParser<Value = T> {
    build_described_parser(&[])
}

/// Builds a parser for the names of `T`, with `descriptions` of its values for `--help`.
pub fn build_described_parser<T: NamedChoice>(
    descriptions: &[(T, &'static str)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let possible_values = T::CHOICES.iter().map(|&(name, value)| {
        let aliases = T::ALIASES.iter().filter(|alias| alias.1 == value).map(|alias| alias.0);
        let possible_value = PossibleValue::new(name).aliases(aliases);
        match descriptions.iter().find(|(described, _)| *described == value) {
            Some((_, description)) => possible_value.help(description),
            None => possible_value,
        }
    });
    PossibleValuesParser::new(possible_values).try_map(|name| T::from_choice_name(&name))
}
