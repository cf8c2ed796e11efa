//! Macros with which the writers append formatted text to a `String`.

/// Appends formatted text to a `String`. Unlike `write!`, it has no result to handle.
macro_rules! append_text {
    ($output:expr, $($arguments:tt)*) => {{
        use std::fmt::Write as _;
        write!($output, $($arguments)*).expect("writing to a String cannot fail");
    }};
}

/// Appends formatted text and a line feed to a `String`.
macro_rules! append_line {
    ($output:expr, $($arguments:tt)*) => {{
        use std::fmt::Write as _;
        writeln!($output, $($arguments)*).expect("writing to a String cannot fail");
    }};
}

pub(crate) use {append_line, append_text};
