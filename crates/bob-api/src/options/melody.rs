//! Options that select the melodies to model.

use crate::input::source::Input;

/// Options that select the melodies to model from some inputs.
#[derive(Debug, Clone, Default)]
pub struct MelodyOptions {
    /// The title or number of the one tune to use. By default, every tune is used.
    pub piece: Option<String>,
    /// The name or number of the part to use. It defaults to the top line.
    pub part: Option<String>,
    /// Whether to write out repeats, endings and jumps first.
    pub unfolds_repeats: bool,
    /// Charts or RomanText analyses whose chords are added to the melodies of the same names.
    pub chords: Option<Input>,
}
