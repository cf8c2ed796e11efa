//! Conversion of library errors to the package's exceptions.

use bob_api::{OptionName, OptionSyntax};
use pyo3::prelude::*;

pyo3::import_exception!(bob._errors, Error);
pyo3::import_exception!(bob._errors, OptionError);

/// Spells each option as its Python keyword.
pub struct KeywordSyntax;

impl OptionSyntax for KeywordSyntax {
    fn format_name(&self, option: OptionName) -> String {
        format!("`{}`", to_keyword(option))
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("`{}={value:?}`", to_keyword(option))
    }
}

/// Returns the Python keyword for `option`. `from` is a reserved word, so it gets an underscore.
pub fn to_keyword(option: OptionName) -> String {
    match option.external_name() {
        "from" => "from_".to_owned(),
        name => name.replace('-', "_"),
    }
}

/// Converts `error` to `bob.OptionError` if an option is invalid, and otherwise to `bob.Error`.
pub fn to_exception(error: bob_api::Error) -> PyErr {
    let message = error.format_message(&KeywordSyntax);
    match error {
        bob_api::Error::Option(_) => OptionError::new_err(message),
        _ => Error::new_err(message),
    }
}

/// Builds the `bob.OptionError` for an `option` whose `value` is not what is `expected`.
pub fn build_value_error(
    option: OptionName,
    value: impl ToString,
    expected: impl ToString,
) -> PyErr {
    let value = value.to_string();
    let expected = expected.to_string();
    to_exception(bob_api::OptionError::InvalidValue { option, value, expected }.into())
}
