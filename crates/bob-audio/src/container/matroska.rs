//! WebM and Matroska: dividing a file at concatenated streams and at damaged elements.
//!
//! The demuxer cannot resynchronise, so a new segment starts at the first cluster after the damage,
//! with a copy of the stream's header.

use std::io;
use std::ops::Range;

use super::scanner::{Scanner, parse_big_endian};
use crate::segment::{Extent, Segment, Start};

const EBML_ID: u64 = 0x1A45_DFA3;
const SEGMENT_ID: u64 = 0x1853_8067;
const CLUSTER_ID: u64 = 0x1F43_B675;
const INFO_ID: u64 = 0x1549_A966;
const TRACKS_ID: u64 = 0x1654_AE6B;

/// Timestamp, Position, PrevSize, SimpleBlock, BlockGroup, CRC-32 and Void.
const CLUSTER_CHILD_IDS: [u64; 7] = [0xE7, 0xA7, 0xAB, 0xA3, 0xA0, 0xBF, 0xEC];

/// SeekHead, Cues, Tags, Chapters and Attachments, which are not needed for decoding.
const METADATA_IDS: [u64; 5] = [0x114D_9B74, 0x1C53_BB6B, 0x1254_C367, 0x1043_A770, 0x1941_A469];

/// The header of a Segment element of unknown size.
const SEGMENT_HEADER: [u8; 12] = *b"\x18\x53\x80\x67\x01\xFF\xFF\xFF\xFF\xFF\xFF\xFF";

/// Returns a segment for each run of intact elements from `offset`.
pub(super) fn find_segments(scanner: &mut Scanner, mut offset: u64) -> io::Result<Vec<Segment>> {
    let mut segments = Vec::new();
    let mut headers = Vec::new();
    let mut start = Start::NewStream;
    // The offset of the first cluster of the current run.
    let mut run_offset = None;
    loop {
        let element = parse_element(scanner.read_at(offset, 12)?, offset);
        let is_complete =
            element.as_ref().is_some_and(|(_, body)| body.end <= scanner.file_length());
        offset = match element {
            Some((SEGMENT_ID, body)) => body.start,
            Some((CLUSTER_ID, body)) => {
                run_offset.get_or_insert(offset);
                body.start
            }
            Some((EBML_ID, body)) if is_complete && run_offset.is_none() => {
                let segment_header = Extent::Literal(SEGMENT_HEADER.to_vec());
                headers = vec![Extent::File(offset..body.end), segment_header];
                start = Start::NewStream;
                body.end
            }
            Some((INFO_ID | TRACKS_ID, body)) if is_complete => {
                if run_offset.is_none() && headers.len() < 4 {
                    headers.push(Extent::File(offset..body.end));
                }
                body.end
            }
            Some((id, body))
                if is_complete
                    && (CLUSTER_CHILD_IDS.contains(&id) || METADATA_IDS.contains(&id)) =>
            {
                body.end
            }
            element => {
                let is_stream_end = offset == scanner.file_length()
                    || is_complete && matches!(element, Some((EBML_ID, _)));
                let next_offset =
                    if is_stream_end { offset } else { find_next_run(scanner, offset + 1)? };
                if let Some(run_offset) = run_offset.take() {
                    let extents = [&headers[..], &[Extent::File(run_offset..offset)]].concat();
                    let is_resumed = scanner.read_at(next_offset, 4)? == to_id_bytes(CLUSTER_ID);
                    let is_truncated = !is_stream_end && !is_resumed;
                    segments.push(Segment { extents, start, is_truncated, ..Segment::default() });
                    start = Start::AtTimestamp;
                }
                if next_offset == scanner.file_length() {
                    return Ok(segments);
                }
                next_offset
            }
        };
    }
}

/// Returns the offset of the first cluster or stream from `offset`, or else the length of the file.
fn find_next_run(scanner: &mut Scanner, mut offset: u64) -> io::Result<u64> {
    while let Some(id) = scanner.read_array::<4>(offset)? {
        if [CLUSTER_ID, EBML_ID].contains(&parse_big_endian(&id)) {
            return Ok(offset);
        }
        offset += 1;
    }
    Ok(scanner.file_length())
}

fn to_id_bytes(id: u64) -> [u8; 4] {
    (id as u32).to_be_bytes()
}

/// Returns the ID and the body of the element at `offset`, whose first bytes are `header`.
fn parse_element(header: &[u8], offset: u64) -> Option<(u64, Range<u64>)> {
    let (id, rest) = split_variable_integer(header)?;
    let (size, _) = split_variable_integer(rest)?;
    let body = offset + (id.len() + size.len()) as u64;
    let length = parse_big_endian(size) ^ 1 << (7 * size.len());
    Some((parse_big_endian(id), body..body + length))
}

/// Splits `bytes` after an integer whose leading zeros give its length.
fn split_variable_integer(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let first_byte = bytes.first().filter(|&&byte| byte != 0)?;
    bytes.split_at_checked(first_byte.leading_zeros() as usize + 1)
}
