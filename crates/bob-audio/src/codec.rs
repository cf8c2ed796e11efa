//! Decoding packets to samples.

use opus_pure::{MAX_PACKET_SAMPLES, OpusMSDecoder};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::Packet;

use crate::error::AudioError;

const OPUS_SAMPLE_RATE: u32 = 48_000;

/// The delay of libopus, in frames, for a stream that declares none.
const OPUS_DELAY_FRAMES: u16 = 312;

/// The least delay of any AAC encoder, in frames, for a stream that declares none.
const AAC_DELAY_FRAMES: u64 = 1024;

/// A lossy codec can overshoot full scale, but only a damaged packet exceeds this amplitude.
const MAX_LOSSY_AMPLITUDE: f32 = 16.0;

/// The decoder of one track.
pub(crate) struct PacketDecoder {
    backend: Backend,
    pub codec: AudioCodecId,
    /// The declared sample rate, or 0.
    pub sample_rate: u32,
    /// The encoder delay, in frames, unless the container declares another.
    pub default_delay_frames: u64,
}

enum Backend {
    Symphonia { decoder: Box<dyn AudioDecoder>, has_unchecked_packets: bool },
    Opus { decoder: OpusMSDecoder, gain: f32, interleaved: Vec<f32> },
}

impl PacketDecoder {
    pub fn new(parameters: &AudioCodecParameters) -> Result<Self, AudioError> {
        let default_delay_frames = match parameters.codec {
            CODEC_ID_OPUS => return Self::new_opus(parameters),
            CODEC_ID_AAC => AAC_DELAY_FRAMES,
            // An MP3 stream without a tag may have been cut from a longer one, and then has no delay.
            _ => 0,
        };
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &Default::default())
            .map_err(AudioError::from_symphonia)?;
        let has_unchecked_packets = [CODEC_ID_MP3, CODEC_ID_AAC].contains(&parameters.codec);
        let sample_rate = decoder.codec_params().sample_rate.unwrap_or(0);
        let backend = Backend::Symphonia { decoder, has_unchecked_packets };
        Ok(Self { backend, codec: parameters.codec, sample_rate, default_delay_frames })
    }

    fn new_opus(parameters: &AudioCodecParameters) -> Result<Self, AudioError> {
        let header =
            parameters.extra_data.as_deref().and_then(|data| data.strip_prefix(b"OpusHead"));
        // The fields are those of RFC 7845, section 5.1. CAF has no such header.
        let (channel_count, pre_skip, gain, mapping_family) = match header {
            Some(
                header @ &[version, channel_count, _, _, _, _, _, _, _, _, mapping_family, ..],
            ) => {
                // Version 0 is MP4's variant, which is big-endian.
                let parse = if version == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
                let pre_skip = parse([header[2], header[3]]);
                let gain = parse([header[8], header[9]]).cast_signed();
                (channel_count.into(), pre_skip, gain, mapping_family)
            }
            _ => (
                parameters.channels.as_ref().map_or(2, |channels| channels.count()),
                OPUS_DELAY_FRAMES,
                0,
                0,
            ),
        };
        let decoder = OpusMSDecoder::new(OPUS_SAMPLE_RATE as i32, channel_count, mapping_family)
            .map_err(|error| AudioError::Unsupported { reason: format!("opus: {error}") })?;
        let backend = Backend::Opus {
            decoder,
            gain: 10f32.powf(f32::from(gain) / (20.0 * 256.0)),
            interleaved: vec![0.0; MAX_PACKET_SAMPLES * channel_count],
        };
        Ok(Self {
            backend,
            codec: CODEC_ID_OPUS,
            sample_rate: OPUS_SAMPLE_RATE,
            default_delay_frames: pre_skip.into(),
        })
    }

    /// Replaces `channels` with the samples of `packet`, less its trims, and returns their rate.
    pub fn decode_packet(
        &mut self,
        packet: &Packet,
        channels: &mut Vec<Vec<f32>>,
    ) -> Result<u32, AudioError> {
        match &mut self.backend {
            Backend::Symphonia { decoder, has_unchecked_packets } => {
                let buffer = decoder.decode(packet).map_err(AudioError::from_symphonia)?;
                buffer.copy_to_vecs_planar(channels);
                if *has_unchecked_packets && !channels.iter().all(|samples| is_in_range(samples)) {
                    let reason = format!("a sample exceeds {MAX_LOSSY_AMPLITUDE} times full scale");
                    return Err(AudioError::Malformed { reason });
                }
                Ok(buffer.spec().rate())
            }
            Backend::Opus { decoder, gain, interleaved } => {
                let frame_count =
                    opus_pure::packet::samples_48k(&packet.data).map_err(AudioError::from_opus)?;
                let frame_count = decoder
                    .decode(&packet.data, frame_count.min(MAX_PACKET_SAMPLES), interleaved)
                    .map_err(AudioError::from_opus)?
                    .saturating_sub(packet.trim_end.get() as usize);
                channels.resize(decoder.channels(), Vec::new());
                for (index, samples) in channels.iter_mut().enumerate() {
                    let frames = interleaved.chunks_exact(decoder.channels()).take(frame_count);
                    samples.clear();
                    samples.extend(frames.map(|frame| frame[index] * *gain));
                }
                Ok(OPUS_SAMPLE_RATE)
            }
        }
    }
}

/// Returns whether every sample is finite and plausible. It does not exit early, so it vectorises.
fn is_in_range(samples: &[f32]) -> bool {
    samples.iter().fold(true, |is_valid, sample| is_valid & (sample.abs() <= MAX_LOSSY_AMPLITUDE))
}
