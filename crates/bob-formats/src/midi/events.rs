//! Low-level parsing of the chunks of a MIDI file and the events of a track.

use super::constants::{meta, status};
use crate::error::{Location, ReadError, Result};

/// The minimum length of the header chunk's body.
const HEADER_BYTES: usize = 6;

/// A MIDI file that is split into its header fields and its unparsed tracks.
pub(super) struct MidiFile<'a> {
    pub(super) format: u16,
    /// The header's time division, which encodes ticks per quarter note or per SMPTE frame.
    pub(super) division: u16,
    pub(super) tracks: Vec<&'a [u8]>,
}

/// A channel message or a meta event.
pub(super) enum TrackEvent<'a> {
    /// A channel message. If it has one data byte, that byte is in both elements of `data`.
    Channel { status: u8, data: [u8; 2] },
    /// A meta event, whose `kind` is its type byte.
    Meta { kind: u8, data: &'a [u8] },
}

impl<'a> MidiFile<'a> {
    /// Splits `bytes` into chunks. Unknown chunks, and any bytes before the header or after the last
    /// track, are skipped.
    pub(super) fn parse_chunks(bytes: &'a [u8]) -> Result<Self> {
        let header_offset = bytes.windows(4).position(|id| id == b"MThd").ok_or_else(|| {
            ReadError::new_malformed("missing MIDI header: expected an MThd chunk")
        })?;
        let mut remainder = &bytes[header_offset..];
        let header = match take_chunk(&mut remainder) {
            Some((_, body)) if body.len() >= HEADER_BYTES => body,
            _ => {
                return Err(ReadError::new_malformed(format!(
                    "truncated MIDI header: expected an MThd chunk of at least {HEADER_BYTES} bytes"
                )));
            }
        };
        let read_u16 = |offset: usize| u16::from_be_bytes([header[offset], header[offset + 1]]);
        let track_count = usize::from(read_u16(2));
        let mut tracks = Vec::new();
        while tracks.len() < track_count || remainder.starts_with(b"MTrk") {
            let Some((id, body)) = take_chunk(&mut remainder) else {
                return Err(ReadError::new_malformed(format!(
                    "truncated file: expected a complete track (the header declares {track_count})"
                ))
                .with_default_location(Location::Track(tracks.len() + 1)));
            };
            if id == b"MTrk" {
                tracks.push(body);
            }
        }
        Ok(Self { format: read_u16(0), division: read_u16(4), tracks })
    }
}

/// Consumes one chunk from `bytes`, and returns its id and body. Returns `None` if it is truncated.
fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let id = bytes.split_off(..4)?;
    let length = u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?);
    Some((id, bytes.split_off(..length as usize)?))
}

/// Calls `handle_event` with the tick and the contents of each event in a track's `bytes`, and
/// returns the tick at which the track ends. Running status persists across meta events, because
/// real files depend on that.
#[inline]
pub(super) fn visit_events<'a>(
    mut bytes: &'a [u8],
    mut handle_event: impl FnMut(u64, TrackEvent<'a>),
) -> Result<u64> {
    let mut tick = 0;
    let mut running_status = 0;
    while !bytes.is_empty() {
        tick += take_variable_quantity(&mut bytes).ok_or_else(|| create_truncation_error(tick))?;
        let create_error = move || create_truncation_error(tick);
        let status = match *bytes.first().ok_or_else(create_error)? {
            status @ 0x80.. => {
                bytes = &bytes[1..];
                status
            }
            _ => running_status,
        };
        match status {
            status::NOTE_OFF..status::SYSEX => {
                running_status = status;
                // Program change (0xC0) and channel pressure (0xD0) have one data byte.
                let data = if status & 0xE0 == status::PROGRAM_CHANGE {
                    [*bytes.split_off_first().ok_or_else(create_error)?; 2]
                } else {
                    let (data, remainder) = bytes.split_first_chunk().ok_or_else(create_error)?;
                    bytes = remainder;
                    *data
                };
                if data[0] | data[1] > 0x7F {
                    return Err(create_data_byte_error(tick, data[0].max(data[1])));
                }
                handle_event(tick, TrackEvent::Channel { status, data });
            }
            status::META => {
                let kind = *bytes.split_off_first().ok_or_else(create_error)?;
                let data = take_length_prefixed(&mut bytes).ok_or_else(create_error)?;
                if kind == meta::END_OF_TRACK && bytes.iter().all(|&padding| padding == 0) {
                    break;
                }
                handle_event(tick, TrackEvent::Meta { kind, data });
            }
            status::SYSEX | status::SYSEX_ESCAPE => {
                take_length_prefixed(&mut bytes).ok_or_else(create_error)?;
            }
            // System real-time messages have no data bytes.
            0xF8.. => {}
            // There is no running status, so the data byte is in the position of a status byte.
            0 => return Err(create_status_byte_error(tick, bytes[0])),
            _ => return Err(create_status_byte_error(tick, status)),
        }
    }
    Ok(tick)
}

#[cold]
fn create_truncation_error(tick: u64) -> ReadError {
    ReadError::new_malformed(format!(
        "incomplete event at tick {tick}: expected a whole event before the end of the track"
    ))
}

#[cold]
fn create_data_byte_error(tick: u64, byte: u8) -> ReadError {
    ReadError::new_malformed(format!(
        "invalid data byte {byte:#04X} at tick {tick}: expected a value from 0x00 to 0x7F"
    ))
}

#[cold]
fn create_status_byte_error(tick: u64, byte: u8) -> ReadError {
    ReadError::new_malformed(format!(
        "invalid status byte {byte:#04X} at tick {tick}: expected a channel, meta or system \
         exclusive event"
    ))
}

/// Consumes a variable-length quantity from `bytes`. Returns `None` if it is truncated or longer
/// than four bytes.
#[inline]
fn take_variable_quantity(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for _ in 0..4 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7F);
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// Consumes a variable-length quantity and that many bytes. Returns `None` if either is truncated.
fn take_length_prefixed<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_variable_quantity(bytes)?;
    bytes.split_off(..length as usize)
}
