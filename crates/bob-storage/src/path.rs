//! File names and their components, as strings.

use std::path::Path;

/// Leaves room for a numeric suffix and an extension within the usual limit of 255 bytes.
const MAX_STEM_BYTES: usize = 180;

/// Returns the extension of `path` in lower case and without its dot, or an empty string.
pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the file name of `path` without its extension, or an empty string.
pub fn get_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the last component of `path`, or an empty string.
pub fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Converts `title` to a legal file name with no directory components. The result is never empty,
/// hidden, or mistakable for a command-line flag.
pub fn sanitize_file_name(title: &str) -> String {
    let options = sanitize_filename::Options { replacement: "_", ..Default::default() };
    // The library's list of control characters omits DEL.
    let printable = title.trim_end_matches(['.', ' ']).replace(char::is_control, "_");
    let legal = sanitize_filename::sanitize_with_options(printable, options);
    let truncated = &legal[..legal.floor_char_boundary(MAX_STEM_BYTES)];
    let name = truncated.trim_start_matches(['.', '-', ' ']).trim_end_matches(['.', ' ']);
    if name.is_empty() { "untitled".to_owned() } else { name.to_owned() }
}
