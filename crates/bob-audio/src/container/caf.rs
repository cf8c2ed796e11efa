//! CAF: correcting the length of the data chunk.

use std::io;

use super::scanner::{Scanner, is_chunk_id, parse_big_endian};
use crate::segment::{Extent, Segment};

const CHUNK_HEADER_BYTES: u64 = 12;

/// The data chunk starts with an edit count of this size.
const EDIT_COUNT_BYTES: u64 = 4;

/// Returns the file from `start`. Its data extends to the end unless another chunk follows it.
pub(super) fn build_segment(scanner: &mut Scanner, start: u64) -> io::Result<Segment> {
    let file_length = scanner.file_length();
    let mut segment = Segment { is_seekable: true, ..Segment::from_range(start..file_length) };
    let mut offset = start + 8;
    while let Some(header) = scanner.read_array::<12>(offset)? {
        let body = offset + CHUNK_HEADER_BYTES;
        let declared_length = parse_big_endian(&header[4..]);
        let end = body.saturating_add(declared_length);
        if !header.starts_with(b"data") {
            offset = end;
            continue;
        }
        let has_next_chunk = scanner.read_array::<12>(end)?.is_some_and(|next| {
            is_chunk_id(&next[..4]) && parse_big_endian(&next[4..]) <= file_length - end
        });
        if end != file_length && !has_next_chunk {
            let length = file_length - body;
            segment.extents = vec![
                Extent::File(start..offset + 4),
                Extent::Literal(length.to_be_bytes().to_vec()),
                Extent::File(body..file_length),
            ];
            // A length of -1 means that it is unknown.
            segment.declared_length_ratio = (EDIT_COUNT_BYTES + 1..u64::MAX)
                .contains(&declared_length)
                .then(|| declared_length as f64 / length.max(1) as f64);
        }
        break;
    }
    Ok(segment)
}
