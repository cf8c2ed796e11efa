//! Ogg: dividing a file at chained streams and at lost pages.
//!
//! The demuxer gives the page after a lost one the lost page's timestamps. A segment that starts
//! with that page, after a copy of the stream's header pages, gets the correct ones.

use std::io;
use std::ops::Range;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::scanner::{Scanner, parse_little_endian};
use crate::segment::{Extent, Segment, Start};

const CAPTURE_PATTERN: &[u8] = b"OggS";
const PAGE_HEADER_BYTES: usize = 27;

/// A page whose checksum is correct.
struct Page {
    range: Range<u64>,
    is_first: bool,
    is_last: bool,
    granule_position: i64,
    serial_number: u64,
    sequence_number: u64,
}

/// Consecutive pages of one stream.
struct Run {
    /// The header pages of the stream.
    headers: Range<u64>,
    /// The offset of the run's first page after the headers.
    offset: u64,
    start: Start,
    has_audio: bool,
    last_page: Page,
}

/// Returns a segment for each run of consecutive pages from `start`.
pub(super) fn find_segments(scanner: &mut Scanner, start: u64) -> io::Result<Vec<Segment>> {
    let mut segments = Vec::new();
    let Some(first_page) = find_page(scanner, start)? else { return Ok(segments) };
    let mut run = Run::from_first_page(first_page);
    while let Some(page) = find_page(scanner, run.last_page.range.end)? {
        let previous = &run.last_page;
        if page.is_first && !previous.is_first {
            segments.push(run.build_last_segment(page.range.start));
            run = Run::from_first_page(page);
            continue;
        }
        let follows_damage = page.range.start > previous.range.end;
        let follows_missing_page = page.serial_number == previous.serial_number
            && page.sequence_number != previous.sequence_number + 1;
        if !run.has_audio && page.granule_position == 0 {
            (run.headers.end, run.offset) = (page.range.end, page.range.end);
        } else if !run.has_audio && follows_damage {
            (run.start, run.offset) = (Start::NewStreamAtTimestamp, page.range.start);
        } else if run.has_audio && (follows_damage || follows_missing_page) {
            segments.push(run.build_segment());
            (run.start, run.offset) = (Start::AtTimestamp, page.range.start);
        }
        run.has_audio |= page.granule_position > 0;
        run.last_page = page;
    }
    segments.push(run.build_last_segment(scanner.file_length()));
    Ok(segments)
}

impl Run {
    fn from_first_page(page: Page) -> Self {
        let (headers, offset) = (page.range.clone(), page.range.end);
        Self { headers, offset, start: Start::NewStream, has_audio: false, last_page: page }
    }

    fn build_segment(&self) -> Segment {
        let ranges = [self.headers.clone(), self.offset..self.last_page.range.end];
        Segment {
            extents: ranges.map(Extent::File).into(),
            start: self.start,
            ..Segment::default()
        }
    }

    /// Builds the last segment of a stream whose bytes end at `stream_end`.
    fn build_last_segment(&self, stream_end: u64) -> Segment {
        let is_truncated = !self.last_page.is_last && self.last_page.range.end < stream_end;
        Segment { is_truncated, ..self.build_segment() }
    }
}

/// Returns the first intact page from `offset`.
fn find_page(scanner: &mut Scanner, mut offset: u64) -> io::Result<Option<Page>> {
    loop {
        offset = scanner.find_pattern(offset, CAPTURE_PATTERN)?;
        let Some(mut header) = scanner.read_array::<PAGE_HEADER_BYTES>(offset)? else {
            return Ok(None);
        };
        let table_offset = offset + PAGE_HEADER_BYTES as u64;
        let lacing_values = scanner.read_at(table_offset, header[26].into())?;
        let length: usize = lacing_values.iter().map(|&value| 1 + usize::from(value)).sum();
        let expected_checksum = parse_little_endian(&header[22..26]);
        header[22..26].fill(0);
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(&header);
        checksum.process_buf_bytes(scanner.read_at(table_offset, length)?);
        if u64::from(checksum.crc()) == expected_checksum {
            return Ok(Some(Page {
                range: offset..table_offset + length as u64,
                is_first: header[5] & 2 != 0,
                is_last: header[5] & 4 != 0,
                granule_position: parse_little_endian(&header[6..14]).cast_signed(),
                serial_number: parse_little_endian(&header[14..18]),
                sequence_number: parse_little_endian(&header[18..22]),
            }));
        }
        offset += 1;
    }
}
