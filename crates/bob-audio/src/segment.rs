//! Segments: virtual files that each hold one intact stream with a correct header.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

/// Consecutive bytes of a [`Segment`].
#[derive(Clone)]
pub(crate) enum Extent {
    /// A byte range of the file.
    File(Range<u64>),
    /// Bytes that are not in the file, such as a corrected length.
    Literal(Vec<u8>),
}

impl Extent {
    fn byte_count(&self) -> u64 {
        match self {
            Self::File(range) => range.end.saturating_sub(range.start),
            Self::Literal(bytes) => bytes.len() as u64,
        }
    }
}

/// Where a segment starts on the timeline.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Start {
    /// It starts a stream, directly after the previous one.
    #[default]
    NewStream,
    /// It starts a stream whose first packets are lost. Its timestamps count from 0.
    NewStreamAtTimestamp,
    /// It continues the previous stream at its first timestamp.
    AtTimestamp,
    /// It continues the previous stream after a gap.
    AfterGap { seconds: f64 },
}

/// A virtual file for one demuxer.
#[derive(Default)]
pub(crate) struct Segment {
    pub extents: Vec<Extent>,
    pub start: Start,
    /// Whether the demuxer may seek, which it otherwise does only to estimate the duration.
    pub is_seekable: bool,
    /// Whether the stream's data after this segment is unreadable.
    pub is_truncated: bool,
    /// The declared length of the data divided by the actual length, if they differ.
    pub declared_length_ratio: Option<f64>,
    /// For each MP4 track ID, the timestamp at which its edit list starts.
    pub edit_starts: Vec<(u32, u64)>,
}

impl Segment {
    pub fn from_range(range: Range<u64>) -> Self {
        Self { extents: vec![Extent::File(range)], ..Self::default() }
    }
}

/// Reads the bytes of a segment from its file.
pub(crate) struct SegmentReader<'a, R> {
    file: &'a mut R,
    segment: &'a Segment,
    position: u64,
    /// The offset in the segment of the end of each extent.
    extent_ends: Vec<u64>,
}

impl<'a, R> SegmentReader<'a, R> {
    pub fn new(file: &'a mut R, segment: &'a Segment) -> Self {
        let extent_ends = segment.extents.iter().scan(0, |end, extent| {
            *end += extent.byte_count();
            Some(*end)
        });
        Self { file, segment, position: 0, extent_ends: extent_ends.collect() }
    }

    fn byte_count(&self) -> u64 {
        self.extent_ends.last().copied().unwrap_or(0)
    }
}

impl<R: Read + Seek> Read for SegmentReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let index = self.extent_ends.partition_point(|&end| end <= self.position);
        let Some(extent) = self.segment.extents.get(index) else { return Ok(0) };
        let remaining_count = self.extent_ends[index] - self.position;
        let read_count = match extent {
            Extent::Literal(bytes) => {
                (&bytes[bytes.len() - remaining_count as usize..]).read(buffer)?
            }
            Extent::File(range) => {
                self.file.seek(SeekFrom::Start(range.end - remaining_count))?;
                self.file.by_ref().take(remaining_count).read(buffer)?
            }
        };
        self.position += read_count as u64;
        Ok(read_count)
    }
}

impl<R> Seek for SegmentReader<'_, R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.byte_count().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl<R: Read + Seek + Send + Sync> MediaSource for SegmentReader<'_, R> {
    fn is_seekable(&self) -> bool {
        self.segment.is_seekable
    }

    fn byte_len(&self) -> Option<u64> {
        self.segment.is_seekable.then(|| self.byte_count())
    }
}
