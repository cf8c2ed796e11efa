//! The interface through which every result is encoded and saved.

use std::path::Path;

use bob_engrave::Transposition;
use bob_storage::{get_parent_directory, write_atomically};

use super::format::{OutputFormat, list_extensions};
use crate::context::TaskContext;
use crate::error::{OutputError, Result, UsageError};
use crate::input_files::InputFiles;

/// The formats in which a score is engraved.
pub(crate) const ENGRAVED_FORMATS: &[OutputFormat] = &[OutputFormat::Html, OutputFormat::Svg];

/// Options for encoding or saving a result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ExportOptions {
    /// The instrument for which an engraved score is written. Any other format must be at
    /// concert pitch, which is the default.
    pub transposition: Transposition,
}

impl ExportOptions {
    /// Fails if a transposition is requested for an output that cannot have one.
    pub(crate) fn check_transposition(self, is_transposable: bool) -> Result<()> {
        if !is_transposable && self.transposition != Transposition::Concert {
            return Err(UsageError::TranspositionUnsupported.into());
        }
        Ok(())
    }
}

/// A result that can be encoded as bytes or saved to a file.
pub trait Export {
    /// The formats that the result can be written in.
    const FORMATS: &'static [OutputFormat];

    /// Those of [`Self::FORMATS`] that [`ExportOptions::transposition`] applies to.
    const TRANSPOSABLE_FORMATS: &'static [OutputFormat] = &[];

    /// Returns the files that the result was computed from.
    fn input_files(&self) -> &InputFiles;

    /// Returns the contents of a file in `format`.
    ///
    /// # Errors
    ///
    /// Fails if `format` is not one of [`Self::FORMATS`], if it does not support `options`, or if it
    /// cannot hold the result.
    fn encode_as(
        &self,
        format: OutputFormat,
        options: ExportOptions,
        context: &TaskContext,
    ) -> Result<Vec<u8>>;

    /// Writes the result to `path` atomically, in the format of the path's extension.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::encode_as`] does, if `path` is one of [`Self::input_files`], or if the file
    /// cannot be written.
    fn save_to(&self, path: &Path, options: ExportOptions, context: &TaskContext) -> Result<()> {
        let format = Self::check_output(path, options)?;
        self.input_files().ensure_not_replaced(&[path])?;
        Ok(write_atomically(path, self.encode_as(format, options, context)?)?)
    }

    /// Checks that such a result could be saved to `path`, and returns the format. Call it before
    /// computing the result, to reject a wrong name early.
    ///
    /// # Errors
    ///
    /// Fails if the extension is unsupported, if the directory does not exist, or if the format does
    /// not support `options`.
    fn check_output(path: &Path, options: ExportOptions) -> Result<OutputFormat> {
        let format = OutputFormat::from_path(path, Self::FORMATS)?;
        get_parent_directory(path)?;
        check_format::<Self>(format, options)?;
        Ok(format)
    }
}

/// Checks that results of type `T` support `format` with `options`.
pub(crate) fn check_format<T: Export + ?Sized>(
    format: OutputFormat,
    options: ExportOptions,
) -> Result<()> {
    if !T::FORMATS.contains(&format) {
        let extension = format.extensions()[0];
        let expected = list_extensions(T::FORMATS);
        return Err(OutputError::UnsupportedFormat { extension, expected }.into());
    }
    options.check_transposition(T::TRANSPOSABLE_FORMATS.contains(&format))
}
