//! MP3 and ADTS: dividing a file at concatenated streams and at damaged frame headers.
//!
//! These formats have no timestamps, and their demuxers accept any sync word, even in a tag's
//! picture. The duration of a gap is estimated from its length in bytes.

use std::io;
use std::ops::Range;

use super::scanner::{Scanner, parse_big_endian, parse_little_endian};
use crate::segment::{Extent, Segment, Start};

/// The number of consecutive frames that distinguishes audio from other bytes.
const SYNC_FRAME_COUNT: u64 = 3;

/// This many bytes of a frame include its header, and the frame count of any tag in it.
const FRAME_PREFIX_BYTES: usize = 54;

/// Up to this many unrecognised bytes at the end of a stream are padding or an unknown tag.
const MAX_PADDING_BYTES: u64 = 4096;

/// A declared frame count may lengthen the estimated gaps by at most this factor.
const MAX_ESTIMATE_CORRECTION: f64 = 4.0;

/// The properties that all frames of a stream share.
#[derive(Clone, Copy, PartialEq)]
struct Format {
    sample_rate: u32,
    samples_per_frame: u32,
    channel_count: u8,
}

struct Frame {
    format: Format,
    byte_count: u64,
    /// The frame count in the frame's Xing, Info or VBRI tag, or 0 if the tag has none. Such a tag
    /// starts a stream.
    declared_frame_count: Option<u64>,
}

/// Consecutive frames of one stream.
struct Run {
    range: Range<u64>,
    format: Format,
    declared_frame_count: Option<u64>,
    frame_count: u64,
    last_frame_offset: u64,
    /// The end of the tags that directly follow the run, or of the run if there are none.
    tags_end: u64,
}

/// Returns the segments of the streams from `offset`.
pub(super) fn find_segments(scanner: &mut Scanner, mut offset: u64) -> io::Result<Vec<Segment>> {
    let mut runs = Vec::<Run>::new();
    while offset < scanner.file_length() {
        if let Some(tag_length) = measure_tag(scanner, offset, runs.last())? {
            offset += tag_length;
            runs.last_mut().into_iter().for_each(|run| run.tags_end = offset);
        } else if let Some(run) = read_run(scanner, offset)? {
            offset = run.range.end;
            runs.push(run);
        } else {
            offset += 1;
        }
    }
    let streams = runs.chunk_by(Run::is_continued_by);
    let mut segments: Vec<_> = streams.flat_map(build_stream_segments).collect();
    if let (Some(run), Some(segment)) = (runs.last(), segments.last_mut()) {
        segment.is_truncated = scanner.file_length() > run.tags_end + MAX_PADDING_BYTES;
    }
    Ok(segments)
}

impl Run {
    fn has_tags(&self) -> bool {
        self.tags_end > self.range.end
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        // A tag separates MP3 files, but HTTP Live Streaming repeats one within an ADTS stream.
        let is_adts = self.format.samples_per_frame.is_multiple_of(1024);
        self.format == next.format
            && next.declared_frame_count.is_none()
            && (is_adts || !self.has_tags())
    }
}

/// Returns the segments of one stream, which are separated by damage.
fn build_stream_segments(runs: &[Run]) -> Vec<Segment> {
    let Format { sample_rate, samples_per_frame, .. } = runs[0].format;
    let frame_seconds = f64::from(samples_per_frame) / f64::from(sample_rate);
    let mut segments = vec![Segment::from_range(runs[0].range.clone())];
    for (run, gap_frames) in runs[1..].iter().zip(estimate_gap_frames(runs)) {
        match (gap_frames, segments.last_mut()) {
            (None, Some(segment)) => segment.extents.push(Extent::File(run.range.clone())),
            _ => segments.push(Segment {
                start: Start::AfterGap { seconds: gap_frames.unwrap_or(0.0) * frame_seconds },
                ..Segment::from_range(run.range.clone())
            }),
        }
    }
    segments
}

/// Returns the number of lost frames between each two `runs`, or `None` where a tag is between them.
fn estimate_gap_frames(runs: &[Run]) -> Vec<Option<f64>> {
    let frame_count = runs.iter().map(|run| run.frame_count as f64).sum::<f64>();
    let byte_count = runs.iter().map(|run| (run.range.end - run.range.start) as f64).sum::<f64>();
    let estimate_gap = |[run, next]: &[Run; 2]| {
        // The length in the last header before the gap may itself be damaged.
        let gap_bytes = (next.range.start - run.last_frame_offset) as f64;
        (!run.has_tags()).then(|| ((gap_bytes * frame_count / byte_count).round() - 1.0).max(0.0))
    };
    let mut gaps: Vec<_> = runs.array_windows().map(estimate_gap).collect();
    // At a variable bit rate the estimates are rough, so a plausible declared count corrects them.
    // That count excludes the frame with the tag.
    if let Some(declared_count) = runs[0].declared_frame_count {
        let lost_count = (declared_count + 1) as f64 - frame_count;
        let total = gaps.iter().flatten().map(|gap| gap.max(0.5)).sum::<f64>();
        if (0.0..=MAX_ESTIMATE_CORRECTION * total).contains(&lost_count) {
            gaps.iter_mut().flatten().for_each(|gap| *gap = gap.max(0.5) * lost_count / total);
        }
    }
    gaps
}

/// Returns the frames from `offset`, if there are enough, or they have a tag, or they end the file.
fn read_run(scanner: &mut Scanner, offset: u64) -> io::Result<Option<Run>> {
    let Some(first) = parse_frame(scanner.read_at(offset, FRAME_PREFIX_BYTES)?) else {
        return Ok(None);
    };
    let mut run = Run {
        range: offset..offset,
        format: first.format,
        declared_frame_count: first.declared_frame_count,
        frame_count: 0,
        last_frame_offset: offset,
        tags_end: offset,
    };
    while let Some(frame) = parse_frame(scanner.read_at(run.range.end, FRAME_PREFIX_BYTES)?)
        && frame.format == run.format
        && (frame.declared_frame_count.is_none() || run.frame_count == 0)
        && run.range.end + frame.byte_count <= scanner.file_length()
    {
        run.last_frame_offset = run.range.end;
        run.range.end += frame.byte_count;
        run.frame_count += 1;
    }
    run.tags_end = run.range.end;
    let is_audio = run.frame_count > 0 && run.declared_frame_count.is_some()
        || run.frame_count >= SYNC_FRAME_COUNT
        || run.range.end == scanner.file_length();
    Ok(is_audio.then_some(run))
}

fn parse_frame(prefix: &[u8]) -> Option<Frame> {
    match *prefix {
        [0xFF, second, ..] if second & 0xF6 == 0xF0 => parse_adts_frame(prefix),
        [0xFF, second, ..] if second & 0xE6 == 0xE2 => parse_mp3_frame(prefix),
        _ => None,
    }
}

fn parse_mp3_frame(prefix: &[u8]) -> Option<Frame> {
    const MPEG1_KILOBITS: [u32; 14] =
        [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG2_KILOBITS: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let header: [u8; 4] = *prefix.first_chunk()?;
    let is_mono = header[3] >> 6 == 3;
    let (rate_divisor, samples_per_frame, kilobits, side_info_bytes) = match header[1] >> 3 & 3 {
        3 => (1, 1152, MPEG1_KILOBITS, if is_mono { 17 } else { 32 }),
        2 => (2, 576, MPEG2_KILOBITS, if is_mono { 9 } else { 17 }),
        0 => (4, 576, MPEG2_KILOBITS, if is_mono { 9 } else { 17 }),
        _ => return None,
    };
    let bit_rate = 1000 * kilobits.get(usize::from(header[2] >> 4).checked_sub(1)?)?;
    let sample_rate = [44_100, 48_000, 32_000].get(usize::from(header[2] >> 2 & 3))? / rate_divisor;
    let padding_bytes = u32::from(header[2] >> 1 & 1);
    Some(Frame {
        format: Format {
            sample_rate,
            samples_per_frame,
            channel_count: if is_mono { 1 } else { 2 },
        },
        byte_count: (samples_per_frame / 8 * bit_rate / sample_rate + padding_bytes).into(),
        declared_frame_count: parse_declared_frame_count(prefix, 4 + side_info_bytes),
    })
}

fn parse_declared_frame_count(prefix: &[u8], xing_offset: usize) -> Option<u64> {
    let tag = prefix.get(xing_offset..xing_offset + 12)?;
    if tag.starts_with(b"Xing") || tag.starts_with(b"Info") {
        let has_count = tag[7] & 1 == 1;
        return Some(if has_count { parse_big_endian(&tag[8..]) } else { 0 });
    }
    let tag = prefix.get(36..54)?;
    tag.starts_with(b"VBRI").then(|| parse_big_endian(&tag[14..]))
}

fn parse_adts_frame(prefix: &[u8]) -> Option<Frame> {
    const SAMPLE_RATES: [u32; 13] = [
        96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025,
        8_000, 7_350,
    ];
    let header: [u8; 7] = *prefix.first_chunk()?;
    let format = Format {
        sample_rate: *SAMPLE_RATES.get(usize::from(header[2] >> 2 & 15))?,
        samples_per_frame: 1024 * (u32::from(header[6] & 3) + 1),
        channel_count: (header[2] & 1) << 2 | header[3] >> 6,
    };
    let byte_count = parse_big_endian(&header[3..6]) >> 5 & 0x1FFF;
    (byte_count > header.len() as u64).then_some(Frame {
        format,
        byte_count,
        declared_frame_count: None,
    })
}

/// Returns the length of the ID3 or APE tag at `offset`, which is after the run `previous`.
fn measure_tag(
    scanner: &mut Scanner,
    offset: u64,
    previous: Option<&Run>,
) -> io::Result<Option<u64>> {
    const ID3V1_BYTES: u64 = 128;
    const APE_HEADER_BYTES: u64 = 32;
    let header = scanner.read_at(offset, APE_HEADER_BYTES as usize)?;
    Ok(if header.starts_with(b"APETAGEX") && header.len() == APE_HEADER_BYTES as usize {
        let is_footer = header[23] & 0x20 == 0;
        Some(APE_HEADER_BYTES + if is_footer { 0 } else { parse_little_endian(&header[12..16]) })
    } else if header.starts_with(b"TAG") && previous.is_none_or(|run| run.tags_end == offset) {
        Some(ID3V1_BYTES)
    } else {
        parse_id3_length(header)
    })
}

/// Returns the length of the ID3v2 tag that starts with `header`.
pub(super) fn parse_id3_length(header: &[u8]) -> Option<u64> {
    let [b'I', b'D', b'3', 2..=4, _, flags, size @ ..] = *header.first_chunk::<10>()? else {
        return None;
    };
    let body_length = size.iter().fold(0, |length, &byte| length << 7 | u64::from(byte & 0x7F));
    let has_footer = flags & 0x10 != 0;
    size.is_ascii().then_some(body_length + if has_footer { 20 } else { 10 })
}
