//! Dividing a file into segments.

mod caf;
mod matroska;
mod mp4;
mod mpeg;
mod ogg;
mod riff;
mod scanner;

use std::io::{self, Read, Seek};

use self::scanner::Scanner;
use crate::segment::Segment;
use crate::signature::{AUDIO_HEADER_BYTES, Container};

/// Returns the container of `file` and at least one segment.
pub(crate) fn find_segments(
    file: &mut (impl Read + Seek),
) -> io::Result<(Container, Vec<Segment>)> {
    let scanner = &mut Scanner::new(file)?;
    let mut start = 0;
    while let Some(tag_length) = mpeg::parse_id3_length(scanner.read_at(start, 10)?) {
        start += tag_length;
    }
    let header = scanner.read_at(start, AUDIO_HEADER_BYTES)?;
    let container = Container::detect(header).unwrap_or(Container::Mpeg);
    let mut segments = match container {
        Container::Wav | Container::Aiff => riff::find_segments(scanner, start)?,
        Container::Caf => vec![caf::build_segment(scanner, start)?],
        Container::Flac => find_flac_segments(scanner, start)?,
        Container::Mp4 => mp4::find_segments(scanner, start)?,
        Container::Ogg => ogg::find_segments(scanner, start)?,
        Container::Matroska => matroska::find_segments(scanner, start)?,
        Container::Mpeg => mpeg::find_segments(scanner, start)?,
    };
    if segments.is_empty() {
        // The demuxer's error will name the cause.
        segments.push(Segment::from_range(0..scanner.file_length()));
    }
    Ok((container, segments))
}

/// Returns a segment for each of the concatenated FLAC streams from `start`.
fn find_flac_segments(scanner: &mut Scanner, mut start: u64) -> io::Result<Vec<Segment>> {
    /// The stream marker, and the header of a STREAMINFO block that is not the last block.
    const STREAM_START: &[u8] = b"fLaC\0\0\0\x22";
    let mut segments = Vec::new();
    while start < scanner.file_length() {
        let end = scanner.find_pattern(start + 1, STREAM_START)?;
        segments.push(Segment { is_seekable: true, ..Segment::from_range(start..end) });
        start = end;
    }
    Ok(segments)
}
