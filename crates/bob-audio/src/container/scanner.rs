//! Buffered random access to a file.

use std::io::{self, Read, Seek, SeekFrom};

use memchr::memmem;

const BUFFER_BYTES: usize = 1 << 17;

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Reads short byte ranges of a file, at offsets that mostly increase.
pub(super) struct Scanner<'a> {
    file: &'a mut dyn ReadSeek,
    file_length: u64,
    buffer: Vec<u8>,
    buffer_offset: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a mut (impl Read + Seek)) -> io::Result<Self> {
        let file_length = file.seek(SeekFrom::End(0))?;
        Ok(Self { file, file_length, buffer: Vec::new(), buffer_offset: 0 })
    }

    pub fn file_length(&self) -> u64 {
        self.file_length
    }

    /// Returns `byte_count` bytes from `offset`, or fewer at the end of the file.
    pub fn read_at(&mut self, offset: u64, byte_count: usize) -> io::Result<&[u8]> {
        let Some(remaining_count) = self.file_length.checked_sub(offset) else { return Ok(&[]) };
        let byte_count = remaining_count.min(byte_count as u64);
        let buffer_end = self.buffer_offset + self.buffer.len() as u64;
        if offset < self.buffer_offset || offset + byte_count > buffer_end {
            self.buffer
                .resize(remaining_count.min(byte_count.max(BUFFER_BYTES as u64)) as usize, 0);
            self.buffer_offset = offset;
            self.file.seek(SeekFrom::Start(offset))?;
            self.file.read_exact(&mut self.buffer)?;
        }
        Ok(&self.buffer[(offset - self.buffer_offset) as usize..][..byte_count as usize])
    }

    /// Returns `N` bytes from `offset`, or `None` if the file ends before them.
    pub fn read_array<const N: usize>(&mut self, offset: u64) -> io::Result<Option<[u8; N]>> {
        Ok(self.read_at(offset, N)?.first_chunk().copied())
    }

    /// Returns the first offset of `pattern` from `offset`, or else the length of the file.
    pub fn find_pattern(&mut self, mut offset: u64, pattern: &[u8]) -> io::Result<u64> {
        let finder = memmem::Finder::new(pattern);
        while self.read_at(offset, pattern.len())?.len() == pattern.len() {
            let bytes = &self.buffer[(offset - self.buffer_offset) as usize..];
            if let Some(index) = finder.find(bytes) {
                return Ok(offset + index as u64);
            }
            offset += (bytes.len() + 1 - pattern.len()) as u64;
        }
        Ok(self.file_length)
    }
}

/// Parses a big-endian unsigned integer of up to 8 bytes.
pub(super) fn parse_big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Parses a little-endian unsigned integer of up to 8 bytes.
pub(super) fn parse_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Returns whether `bytes` can be the four-character ID of a chunk.
pub(super) fn is_chunk_id(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b" _-()".contains(byte))
}
