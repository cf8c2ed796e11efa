//! MP4: correcting the length of truncated data, and reading the edit lists.
//!
//! An edit list states the encoder delay, and the demuxer ignores it.

use std::io;
use std::ops::Range;

use super::scanner::{Scanner, parse_big_endian};
use crate::segment::{Extent, Segment};

/// Returns a segment for each of the concatenated files from `start`.
pub(super) fn find_segments(scanner: &mut Scanner, start: u64) -> io::Result<Vec<Segment>> {
    let file_length = scanner.file_length();
    let file_types = find_boxes(scanner, start..file_length, &[b"ftyp"])?;
    let bounds: Vec<_> =
        file_types.iter().map(|body| body.start - 8).chain([file_length]).collect();
    bounds.array_windows().map(|&[start, end]| build_segment(scanner, start..end)).collect()
}

fn build_segment(scanner: &mut Scanner, file: Range<u64>) -> io::Result<Segment> {
    let mut segment = Segment { is_seekable: true, ..Segment::from_range(file.clone()) };
    if let Some(data) = find_boxes(scanner, file.clone(), &[b"mdat"])?.pop()
        && data.end == file.end
        && scanner.read_at(data.start - 4, 4)? == b"mdat"
        && let Ok(length) = u32::try_from(file.end - data.start + 8)
    {
        segment.extents = vec![
            Extent::File(file.start..data.start - 8),
            Extent::Literal(length.to_be_bytes().to_vec()),
            Extent::File(data.start - 4..file.end),
        ];
    }
    for track in find_boxes(scanner, file, &[b"moov", b"trak"])? {
        let header = find_boxes(scanner, track.clone(), &[b"tkhd"])?.pop();
        let edit_list = find_boxes(scanner, track, &[b"edts", b"elst"])?.pop();
        let (Some(header), Some(edit_list)) = (header, edit_list) else { continue };
        let Some(header) = scanner.read_array::<24>(header.start)? else { continue };
        let track_id =
            parse_big_endian(if header[0] == 1 { &header[20..] } else { &header[12..16] });
        let byte_count = (edit_list.end - edit_list.start).min(256) as usize;
        if let Some(timestamp) = parse_edit_start(scanner.read_at(edit_list.start, byte_count)?) {
            segment.edit_starts.push((track_id as u32, timestamp));
        }
    }
    Ok(segment)
}

/// Returns the media time of the first edit that is not empty, from the body of an `elst` box.
fn parse_edit_start(body: &[u8]) -> Option<u64> {
    let field_bytes = if *body.first()? == 1 { 8 } else { 4 };
    let entries = body.get(8..)?.chunks_exact(2 * field_bytes + 4);
    let mut media_times = entries.map(|entry| &entry[field_bytes..2 * field_bytes]);
    // An empty edit has a negative media time.
    media_times.find(|time| time[0] < 0x80).map(parse_big_endian)
}

/// Returns the bodies of the boxes in `parent` whose nested types are `path`.
fn find_boxes(
    scanner: &mut Scanner,
    parent: Range<u64>,
    path: &[&[u8; 4]],
) -> io::Result<Vec<Range<u64>>> {
    let Some((&box_type, inner_path)) = path.split_first() else { return Ok(vec![parent]) };
    let mut bodies = Vec::new();
    let mut offset = parent.start;
    while let Some(header) = scanner.read_array::<16>(offset)? {
        let (body, length) = match parse_big_endian(&header[..4]) {
            0 => (offset + 8, u64::MAX),
            1 => (offset + 16, parse_big_endian(&header[8..])),
            length => (offset + 8, length),
        };
        offset = offset.saturating_add(length).min(parent.end);
        if offset < body {
            break;
        }
        if header[4..8] == *box_type {
            bodies.extend(find_boxes(scanner, body..offset, inner_path)?);
        }
    }
    Ok(bodies)
}
