//! Size limits that apply to every format.

use bob_music::MAX_BAR_COUNT;

/// The maximum size of an input file in bytes, both before and after decompression.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// [`MAX_FILE_BYTES`] in the unit that error messages use.
pub(crate) const MAX_FILE_MEGABYTES: usize = MAX_FILE_BYTES >> 20;

/// The maximum length of a piece in quarter notes. Without this limit, a few bytes of input could
/// specify a note that needs an unbounded number of bars.
pub(crate) const MAX_PIECE_BEATS: i64 = 4 * MAX_BAR_COUNT as i64;
