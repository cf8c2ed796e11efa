//! Typed access to the keyword arguments of one call.

use std::path::PathBuf;
use std::str::FromStr;

use bob_api::values::parse_yes_no;
use bob_api::{Folds, Input, NamedChoice, OptionName, ValueError};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};

use crate::errors::{build_value_error, to_keyword};
use crate::inputs::{PythonInput, convert_inputs};

/// The keyword arguments that have not yet been read.
///
/// The package leaves out arguments that are `None`. It converts music to [`PythonInput`]s, and ranges,
/// lists and dictionaries to the option's text notation. Each `take_` method removes one argument, and
/// raises `bob.OptionError` if its value is invalid.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    /// Builds options from `arguments` with `read_options`, which must take every argument.
    pub fn read_all<T>(
        arguments: Bound<'py, PyDict>,
        read_options: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let keywords = Self(arguments);
        let options = read_options(&keywords)?;
        if !keywords.0.is_empty() {
            let message = format!("unexpected keyword arguments {}", keywords.0.keys());
            return Err(PyTypeError::new_err(message));
        }
        Ok(options)
    }

    fn take_value(&self, option: OptionName) -> PyResult<Option<Bound<'py, PyAny>>> {
        let keyword = to_keyword(option);
        let value = self.0.get_item(&keyword)?;
        if value.is_some() {
            self.0.del_item(&keyword)?;
        }
        Ok(value)
    }

    /// Takes `True` or `False`. A missing argument is `false`.
    pub fn take_switch(&self, option: OptionName) -> PyResult<bool> {
        let Some(value) = self.take_value(option)? else { return Ok(false) };
        value.extract().map_err(|_| build_value_error(option, value, "True or False"))
    }

    /// Takes a boolean, or `"yes"` or `"no"`.
    pub fn take_yes_no(&self, option: OptionName) -> PyResult<Option<bool>> {
        self.take_parsed(option, parse_yes_no)
    }

    pub fn take_count(&self, option: OptionName) -> PyResult<Option<usize>> {
        self.take_number(option, "a whole number that is not negative")
    }

    pub fn take_seed(&self) -> PyResult<Option<u64>> {
        self.take_number(OptionName::Seed, "a whole number from 0 to 2**64 - 1")
    }

    pub fn take_f32(&self, option: OptionName) -> PyResult<Option<f32>> {
        self.take_number(option, "a number")
    }

    pub fn take_f64(&self, option: OptionName) -> PyResult<Option<f64>> {
        self.take_number(option, "a number")
    }

    /// Takes a number, or a string that holds one. A boolean is not a number here.
    fn take_number<T>(&self, option: OptionName, expected: &str) -> PyResult<Option<T>>
    where
        T: FromPyObjectOwned<'py> + FromStr,
    {
        let Some(value) = self.take_value(option)? else { return Ok(None) };
        let number = if value.is_instance_of::<PyString>() {
            value.to_string().parse().ok()
        } else if value.is_instance_of::<PyBool>() {
            None
        } else {
            value.extract().ok()
        };
        number.map(Some).ok_or_else(|| build_value_error(option, value, expected))
    }

    /// Takes any value as its text, so that a piece or a part can be given by number.
    pub fn take_text(&self, option: OptionName) -> PyResult<Option<String>> {
        Ok(self.take_value(option)?.map(|value| value.to_string()))
    }

    pub fn take_path(&self, option: OptionName) -> PyResult<Option<PathBuf>> {
        let Some(value) = self.take_value(option)? else { return Ok(None) };
        value.extract().map(Some).map_err(|_| build_value_error(option, value, "a path"))
    }

    /// Takes a value in the text notation that `parse` reads.
    pub fn take_parsed<T>(
        &self,
        option: OptionName,
        parse: impl Fn(&str) -> Result<T, ValueError>,
    ) -> PyResult<Option<T>> {
        let Some(text) = self.take_text(option)? else { return Ok(None) };
        parse(&text).map(Some).map_err(|error| build_value_error(option, text, error.expected))
    }

    /// Takes a comma-separated list of the values that `parse` reads. A missing argument is empty.
    pub fn take_list<T>(
        &self,
        option: OptionName,
        parse: impl Fn(&str) -> Result<T, ValueError>,
    ) -> PyResult<Vec<T>> {
        let items = self.take_parsed(option, |text| text.split(',').map(&parse).collect())?;
        Ok(items.unwrap_or_default())
    }

    /// Takes the name of a key, a meter or a feel. `expected` describes the valid names.
    pub fn take_named<T: FromStr>(
        &self,
        option: OptionName,
        expected: &str,
    ) -> PyResult<Option<T>> {
        self.take_parsed(option, |text| text.parse().map_err(|_| ValueError::new(expected)))
    }

    pub fn take_choice<T: NamedChoice>(&self, option: OptionName) -> PyResult<Option<T>> {
        self.take_parsed(option, T::from_choice_name)
    }

    pub fn take_input(&self, option: OptionName) -> PyResult<Option<Input>> {
        let Some(value) = self.take_value(option)? else { return Ok(None) };
        Ok(Some(value.extract::<PythonInput>()?.into()))
    }

    /// Takes a list of inputs. A missing argument is empty.
    pub fn take_inputs(&self, option: OptionName) -> PyResult<Vec<Input>> {
        let Some(value) = self.take_value(option)? else { return Ok(Vec::new()) };
        Ok(convert_inputs(value.extract()?))
    }

    /// Takes a list of pairs of a name and a label, or else a count, `"loo"` or a path.
    pub fn take_folds(&self) -> PyResult<Option<Folds>> {
        let option = OptionName::Folds;
        let Some(value) = self.take_value(option)? else { return Ok(None) };
        if value.is_instance_of::<PyList>() {
            return Ok(Some(Folds::Labels(value.extract()?)));
        }
        let folds = Folds::from_str(&value.to_string());
        folds.map(Some).map_err(|error| build_value_error(option, value, error.expected))
    }
}
