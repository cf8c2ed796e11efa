//! WAV, RF64 and AIFF: finding the actual extent of the samples.
//!
//! A recorder that crashes or writes to a pipe leaves a length that is zero, stale or a
//! placeholder. Each segment therefore gets a new header, with only the format and data chunks.

use std::io;
use std::ops::Range;

use super::scanner::{Scanner, is_chunk_id, parse_big_endian, parse_little_endian};
use crate::segment::{Extent, Segment};
use crate::signature::Container;

/// Writers that cannot seek declare a length near 2³¹ or 2³².
const MIN_PLACEHOLDER_LENGTH: u64 = 0x7E00_0000;

/// Up to this many unrecognised bytes after the declared data are padding, and not samples.
const MAX_PADDING_BYTES: u64 = 4096;

/// The chunks of one WAV or AIFF file.
struct Form {
    header: [u8; 12],
    is_aiff: bool,
    /// The declared end of the outermost chunk.
    declared_end: u64,
    /// The format chunk, with its header.
    format: Range<u64>,
    /// The body of the data chunk.
    data: Range<u64>,
    declared_data_length: u64,
}

/// Returns a segment for each of the concatenated files from `start`.
pub(super) fn find_segments(scanner: &mut Scanner, mut start: u64) -> io::Result<Vec<Segment>> {
    let mut segments = Vec::new();
    while let Some(form) = Form::parse(scanner, start)? {
        segments.push(form.build_segment());
        start = form.declared_end.max(form.data.end);
        if scanner.read_at(start, 1)? == [0] {
            start += 1;
        }
    }
    Ok(segments)
}

impl Form {
    fn parse(scanner: &mut Scanner, start: u64) -> io::Result<Option<Self>> {
        let Some(header) = scanner.read_array::<12>(start)? else { return Ok(None) };
        let is_aiff = match Container::detect(&header) {
            Some(Container::Aiff) => true,
            Some(Container::Wav) => false,
            _ => return Ok(None),
        };
        let mut form = Self {
            header,
            is_aiff,
            declared_end: 0,
            format: 0..0,
            data: 0..0,
            declared_data_length: 0,
        };
        form.declared_end = start + 8 + form.parse_length(&header[4..8]);
        let mut rf64_data_length = None;
        let mut offset = start + 12;
        while form.format.is_empty() || form.data.start == 0 {
            let Some(chunk) = scanner.read_array::<8>(offset)? else { return Ok(None) };
            let body = offset + 8;
            let mut length = form.parse_length(&chunk[4..]);
            match &chunk[..4] {
                b"ds64" => {
                    let Some(lengths) = scanner.read_array::<16>(body)? else { return Ok(None) };
                    form.declared_end =
                        parse_little_endian(&lengths[..8]).saturating_add(start + 8);
                    rf64_data_length = Some(parse_little_endian(&lengths[8..]));
                }
                b"fmt " | b"COMM" => {
                    form.format = offset..scanner.file_length().min(body + length + length % 2)
                }
                b"data" | b"SSND" => {
                    form.declared_data_length = rf64_data_length.unwrap_or(length);
                    form.data = body..form.find_data_end(scanner, body)?;
                    length = form.data.end - body;
                }
                _ => {}
            }
            offset = body + length;
            // Some writers omit the pad byte after a chunk of odd length.
            if length % 2 == 1 && !is_chunk_id(scanner.read_at(offset, 1)?) {
                offset += 1;
            }
        }
        Ok(Some(form))
    }

    fn parse_length(&self, bytes: &[u8]) -> u64 {
        if self.is_aiff { parse_big_endian(bytes) } else { parse_little_endian(bytes) }
    }

    /// Returns whether the declared length of the data includes no samples.
    fn is_declared_empty(&self) -> bool {
        self.declared_data_length <= if self.is_aiff { 8 } else { 0 }
    }

    /// Returns the declared end of the data at `body` if it is plausible, or the end of the file.
    fn find_data_end(&self, scanner: &mut Scanner, body: u64) -> io::Result<u64> {
        let file_length = scanner.file_length();
        let end = body.saturating_add(self.declared_data_length);
        if end >= file_length {
            return Ok(file_length);
        }
        for offset in [end, end + self.declared_data_length % 2] {
            let Some(next) = scanner.read_array::<8>(offset)? else { break };
            let is_chunk = is_chunk_id(&next[..4])
                && offset + 8 + self.parse_length(&next[4..]) <= file_length;
            let markers: [&[u8]; 4] = [b"ID3", b"APETAGEX", b"RIFF", b"RF64"];
            if is_chunk || markers.iter().any(|marker| next.starts_with(marker)) {
                return Ok(end);
            }
        }
        let is_padding = file_length - end <= MAX_PADDING_BYTES && !self.is_declared_empty();
        Ok(if is_padding { end } else { file_length })
    }

    fn build_segment(&self) -> Segment {
        let data_length = self.data.end - self.data.start;
        let (form_header, data_header) = if self.is_aiff {
            // The demuxer requires the data chunk to fit in the outermost one.
            let max_length = u64::from(u32::MAX - (1 << 16));
            let length = data_length.min(max_length) as u32;
            (*b"FORM\xFF\xFF\xFF\xFF", [*b"SSND", length.to_be_bytes()])
        } else {
            // The demuxer takes the maximum to mean an unknown length.
            let length = u32::try_from(data_length).unwrap_or(u32::MAX);
            (*b"RIFF\xFF\xFF\xFF\xFF", [*b"data", length.to_le_bytes()])
        };
        let is_placeholder =
            self.is_declared_empty() || self.declared_data_length >= MIN_PLACEHOLDER_LENGTH;
        let is_wrong = !is_placeholder && self.declared_data_length != data_length;
        Segment {
            extents: vec![
                Extent::Literal([&form_header, &self.header[8..]].concat()),
                Extent::File(self.format.clone()),
                Extent::Literal(data_header.concat()),
                Extent::File(self.data.clone()),
            ],
            declared_length_ratio: is_wrong
                .then(|| self.declared_data_length as f64 / data_length.max(1) as f64),
            ..Segment::default()
        }
    }
}
