//! Demuxing and decoding the segments of a file.

use std::io::{ErrorKind, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_VORBIS};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use crate::codec::PacketDecoder;
use crate::container::find_segments;
use crate::error::AudioError;
use crate::remark::AudioRemark;
use crate::segment::{Segment, SegmentReader, Start};
use crate::signature::Container;
use crate::timeline::{AudioLimits, Timeline};

/// A stream is abandoned after this many consecutive errors from its demuxer.
const MAX_DEMUXER_ERRORS: usize = 64;

/// A damaged packet that declares a longer duration is taken to last as long as the previous one.
const MAX_PACKET_SECONDS: f64 = 1.0;

/// A browser stamps WebM packets with the wall clock, so only a longer jump is a gap.
const MATROSKA_JITTER_SECONDS: f64 = 0.1;

/// Other timestamps are exact, apart from rounding.
const TIMESTAMP_ERROR_SECONDS: f64 = 0.002;

/// Decodes `file`, and calls `on_samples` with the sample rate and each block of mono samples.
///
/// The sample rate can change between the streams of a chained or concatenated file.
///
/// # Errors
///
/// Fails if no sample can be decoded, or if the recording exceeds `limits`.
pub fn decode_mono(
    mut file: impl Read + Seek + Send + Sync,
    limits: &AudioLimits,
    mut on_samples: impl FnMut(u32, &[f32]),
) -> Result<Vec<AudioRemark>, AudioError> {
    let (container, segments) = find_segments(&mut file).map_err(AudioError::from_io)?;
    let mut decoder = FileDecoder {
        container,
        timeline: Timeline::new(limits, &mut on_samples),
        origin_seconds: None,
        declared_seconds: None,
        first_error: None,
    };
    for segment in &segments {
        let reader = Box::new(SegmentReader::new(&mut file, segment));
        let stream = MediaSourceStream::new(reader, Default::default());
        match catch_panic(|| Demuxer::open(stream)).flatten() {
            Ok(demuxer) => decoder.decode_segment(segment, demuxer)?,
            Err(error) => {
                decoder.record_error(error)?;
                decoder.timeline.report_truncation();
            }
        }
    }
    decoder.finish()
}

/// Calls `operation`, and returns an error if it panics, as Symphonia does on some malformed data.
fn catch_panic<T>(operation: impl FnOnce() -> T) -> Result<T, AudioError> {
    catch_unwind(AssertUnwindSafe(operation))
        .map_err(|_| AudioError::Malformed { reason: "the decoder panicked".to_owned() })
}

/// The audio track of a segment, and the decoder for its packets.
struct Demuxer<'a> {
    reader: Box<dyn FormatReader + 'a>,
    track: Track,
    decoder: PacketDecoder,
    /// The duration of a frame at the declared sample rate.
    frame_seconds: f64,
    /// The duration of a unit of the timestamps.
    tick_seconds: f64,
}

impl<'a> Demuxer<'a> {
    fn open(stream: MediaSourceStream<'a>) -> Result<Self, AudioError> {
        let reader = symphonia::default::get_probe()
            .probe(&Default::default(), stream, Default::default(), Default::default())
            .map_err(AudioError::from_symphonia)?;
        let track = reader.default_track(TrackType::Audio).ok_or(AudioError::NoTrack)?.clone();
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let parameters = parameters.ok_or(AudioError::NoTrack)?;
        let decoder = PacketDecoder::new(parameters)?;
        let frame_seconds = 1.0 / f64::from(decoder.sample_rate.max(1));
        let tick_seconds = track.time_base.map_or(frame_seconds, |time_base| {
            f64::from(time_base.numer.get()) / f64::from(time_base.denom.get())
        });
        Ok(Self { reader, track, decoder, frame_seconds, tick_seconds })
    }

    /// Returns the encoder delay that `segment` declares, or else the usual one for its codec.
    fn find_delay_seconds(&mut self, segment: &Segment) -> f64 {
        let edit =
            segment.edit_starts.iter().find(|&&(id, start)| id == self.track.id && start > 0);
        if let Some(&(_, start)) = edit {
            return start as f64 * self.tick_seconds;
        }
        let declared_frames = self.track.delay.filter(|&delay| delay > 0).map(u64::from);
        let frame_count = match self.decoder.codec {
            // The decoder applies the trims of the packets.
            CODEC_ID_VORBIS => Some(0),
            CODEC_ID_AAC => declared_frames.or_else(|| self.find_itunes_delay_frames()),
            _ => declared_frames,
        };
        frame_count.unwrap_or(self.decoder.default_delay_frames) as f64 * self.frame_seconds
    }

    /// Returns the delay in Apple's `iTunSMPB` tag, which is its second hexadecimal field.
    fn find_itunes_delay_frames(&mut self) -> Option<u64> {
        let metadata = self.reader.metadata();
        let tags = &metadata.current()?.media.tags;
        let tag = tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
        u64::from_str_radix(tag.raw.value.to_string().split_whitespace().nth(1)?, 16).ok()
    }

    /// Leaves an MP3 packet's delay to the timeline, and keeps a packet past the declared length.
    fn correct_mp3_trims(&self, packet: &mut Packet) {
        let padding = u64::from(self.track.padding.unwrap_or(0));
        let declared_end = self.track.num_frames.filter(|&count| count > 0);
        if declared_end.is_none_or(|end| packet.pts.get() >= (end + padding).cast_signed()) {
            packet.dur = packet.dur.saturating_add(packet.trim_end);
            packet.trim_end = Duration::ZERO;
        }
        packet.dur = packet.dur.saturating_add(packet.trim_start);
        packet.trim_start = Duration::ZERO;
    }
}

/// The state that the segments of a file share.
struct FileDecoder<'a> {
    container: Container,
    timeline: Timeline<'a>,
    /// The timestamp of the start of the current stream.
    origin_seconds: Option<f64>,
    /// The duration in the header of the current stream, with its delay.
    declared_seconds: Option<f64>,
    /// The error to return if nothing can be decoded.
    first_error: Option<AudioError>,
}

impl FileDecoder<'_> {
    fn decode_segment(
        &mut self,
        segment: &Segment,
        mut demuxer: Demuxer,
    ) -> Result<(), AudioError> {
        self.start_segment(segment, &mut demuxer)?;
        let is_intact = self.decode_packets(segment, &mut demuxer)?;
        if segment.is_truncated || !is_intact {
            self.timeline.report_truncation();
            self.declared_seconds = None;
        } else if let Some(ratio) = segment.declared_length_ratio {
            self.declared_seconds = Some(ratio * self.timeline.stream_seconds());
        }
        Ok(())
    }

    fn start_segment(
        &mut self,
        segment: &Segment,
        demuxer: &mut Demuxer,
    ) -> Result<(), AudioError> {
        match segment.start {
            Start::AtTimestamp => {}
            Start::AfterGap { seconds } => self.timeline.push_gap(seconds),
            Start::NewStream | Start::NewStreamAtTimestamp => {
                self.check_declared_length();
                let delay_seconds = demuxer.find_delay_seconds(segment);
                self.timeline.start_stream(delay_seconds)?;
                self.origin_seconds = (segment.start == Start::NewStreamAtTimestamp).then_some(0.0);
                let has_length = matches!(self.container, Container::Flac | Container::Mpeg);
                let frame_count = demuxer.track.num_frames.filter(|&count| has_length && count > 0);
                self.declared_seconds =
                    frame_count.map(|count| count as f64 * demuxer.frame_seconds + delay_seconds);
            }
        }
        Ok(())
    }

    /// Decodes the packets of `segment`, and returns whether the demuxer reached its end.
    fn decode_packets(
        &mut self,
        segment: &Segment,
        demuxer: &mut Demuxer,
    ) -> Result<bool, AudioError> {
        let mut channels = Vec::new();
        let mut error_count = 0;
        let mut previous_packet_seconds = 0.0;
        // Whether data is known to be missing before the next packet.
        let mut follows_damage =
            matches!(segment.start, Start::AtTimestamp | Start::NewStreamAtTimestamp);
        let mut previous_lead_seconds = 0.0;
        while error_count < MAX_DEMUXER_ERRORS {
            let result = match catch_panic(|| demuxer.reader.next_packet()) {
                Ok(result) => result,
                Err(error) => return self.record_error(error).map(|()| false),
            };
            let mut packet = match result {
                Ok(Some(packet)) if packet.track_id != demuxer.track.id => continue,
                Ok(Some(packet)) => packet,
                Ok(None) => return Ok(error_count == 0),
                Err(SymphoniaError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    // In the other containers, the search for segments has detected any truncation.
                    return Ok(error_count == 0 && self.container != Container::Mp4);
                }
                Err(error) => {
                    self.record_error(AudioError::from_symphonia(error))?;
                    (error_count, follows_damage) = (error_count + 1, true);
                    continue;
                }
            };
            error_count = 0;
            if self.container == Container::Mpeg {
                demuxer.correct_mp3_trims(&mut packet);
            }

            let lead_seconds = self.measure_lead_seconds(&packet, demuxer.tick_seconds);
            let has_gap = match self.container {
                // The timestamps only count the frames of the segment.
                Container::Mpeg => false,
                _ if follows_damage => true,
                Container::Flac => lead_seconds > TIMESTAMP_ERROR_SECONDS,
                // These timestamps have no checksum, so two of them must agree.
                Container::Matroska => {
                    lead_seconds.min(previous_lead_seconds) > MATROSKA_JITTER_SECONDS
                }
                _ => false,
            };
            if has_gap {
                self.timeline.push_gap(lead_seconds.max(0.0));
            }
            (previous_lead_seconds, follows_damage) =
                (if has_gap { 0.0 } else { lead_seconds }, false);

            match catch_panic(|| demuxer.decoder.decode_packet(&packet, &mut channels)).flatten() {
                Ok(sample_rate) => {
                    self.timeline.push_packet(sample_rate, &channels)?;
                    previous_packet_seconds =
                        channels.first().map_or(0, Vec::len) as f64 / f64::from(sample_rate);
                }
                Err(error) => {
                    self.record_error(error)?;
                    let seconds = packet.dur.get() as f64 * demuxer.tick_seconds;
                    let is_plausible = seconds > 0.0 && seconds <= MAX_PACKET_SECONDS;
                    self.timeline.push_gap(if is_plausible {
                        seconds
                    } else {
                        previous_packet_seconds
                    });
                }
            }
        }
        Ok(false)
    }

    /// Returns how far the timestamp of `packet` is ahead of the timeline.
    fn measure_lead_seconds(&mut self, packet: &Packet, tick_seconds: f64) -> f64 {
        let seconds = (packet.pts.get() as f64 + packet.trim_start.get() as f64) * tick_seconds;
        seconds - *self.origin_seconds.get_or_insert(seconds) - self.timeline.stream_seconds()
    }

    /// Keeps `error` in case nothing can be decoded, or returns it if the file is unreadable.
    fn record_error(&mut self, error: AudioError) -> Result<(), AudioError> {
        if matches!(error, AudioError::Io { .. }) {
            return Err(error);
        }
        self.first_error.get_or_insert(error);
        Ok(())
    }

    fn check_declared_length(&mut self) {
        if let Some(seconds) = self.declared_seconds.take() {
            self.timeline.report_declared_length(seconds);
        }
    }

    fn finish(mut self) -> Result<Vec<AudioRemark>, AudioError> {
        if self.timeline.get_position_seconds() == 0.0 {
            return Err(self.first_error.unwrap_or(AudioError::NoSamples));
        }
        self.check_declared_length();
        self.timeline.finish()
    }
}
