//! The test signal, its encodings, and assertions on decoded recordings.

use std::f64::consts::TAU;
use std::io::Cursor;

use bob_audio::{AudioError, AudioLimits, AudioRemark, decode_mono};

pub const SAMPLE_RATE: u32 = 16_000;
pub const SWEEP_SECONDS: f64 = 2.0;

/// The files in `fixtures/`, which each hold the sweep.
pub const FIXTURE_NAMES: [&str; 10] = [
    "constant.mp3",
    "variable.mp3",
    "untagged.mp3",
    "sweep.aac",
    "sweep.m4a",
    "sweep.flac",
    "sweep.ogg",
    "sweep.opus",
    "sweep.webm",
    "opus.mp4",
];

pub fn read_fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Returns the value of a rising sine sweep, whose phase identifies the time.
pub fn compute_sweep(seconds: f64) -> f64 {
    0.4 * (TAU * (200.0 * seconds + 100.0 * seconds * seconds)).sin()
}

pub fn generate_sweep() -> Vec<i16> {
    let rate = f64::from(SAMPLE_RATE);
    let times = (0..(SWEEP_SECONDS * rate) as u32).map(|index| f64::from(index) / rate);
    times.map(|seconds| (compute_sweep(seconds) * 32768.0) as i16).collect()
}

pub fn convert_to_floats(samples: &[i16]) -> Vec<f32> {
    samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect()
}

/// Encodes a WAV file with a 44-byte header.
pub fn encode_wav(sample_rate: u32, channels: &[&[i16]]) -> Vec<u8> {
    let frames =
        (0..channels[0].len()).map(|index| channels.iter().map(move |samples| samples[index]));
    let data: Vec<_> = frames.flatten().flat_map(i16::to_le_bytes).collect();
    let (length, frame_bytes) = (data.len() as u32, 2 * channels.len() as u16);
    [
        b"RIFF".as_slice(),
        &(length + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0",
        &(channels.len() as u16).to_le_bytes(),
        &sample_rate.to_le_bytes(),
        &(sample_rate * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        b"\x10\0data",
        &length.to_le_bytes(),
        &data,
    ]
    .concat()
}

/// Encodes a mono RF64 file whose `ds64` chunk declares `data_length`.
pub fn encode_rf64(samples: &[i16], data_length: u64) -> Vec<u8> {
    let wav = encode_wav(SAMPLE_RATE, &[samples]);
    let lengths = [data_length + 72, data_length, data_length / 2].map(u64::to_le_bytes).concat();
    let header = b"RF64\xFF\xFF\xFF\xFFWAVEds64\x1C\0\0\0";
    [header.as_slice(), &lengths, &[0; 4], &wav[12..40], &[0xFF; 4], &wav[44..]].concat()
}

/// Encodes a mono AIFF file whose header declares `data_length`.
pub fn encode_aiff(samples: &[i16], data_length: u32) -> Vec<u8> {
    let data: Vec<_> = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    [
        b"FORM".as_slice(),
        &(data_length + 46).to_be_bytes(),
        b"AIFFCOMM\0\0\0\x12\0\x01",
        &(data_length / 2).to_be_bytes(),
        // 16 bits, and 16 kHz as an 80-bit float.
        b"\0\x10\x40\x0C\xFA\0\0\0\0\0\0\0SSND",
        &(data_length + 8).to_be_bytes(),
        &[0; 8],
        &data,
    ]
    .concat()
}

/// Encodes a mono CAF file whose data chunk declares `chunk_length`.
pub fn encode_caf(samples: &[i16], chunk_length: i64) -> Vec<u8> {
    let data: Vec<_> = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    [
        b"caff\0\x01\0\0desc\0\0\0\0\0\0\0\x20".as_slice(),
        &f64::from(SAMPLE_RATE).to_be_bytes(),
        b"lpcm",
        &[0, 2, 1, 1, 16].map(u32::to_be_bytes).concat(),
        b"data",
        &chunk_length.to_be_bytes(),
        &[0; 4],
        &data,
    ]
    .concat()
}

#[derive(Debug, Default)]
pub struct Recording {
    /// The rate of each run of blocks that have the same rate.
    pub sample_rates: Vec<u32>,
    pub samples: Vec<f32>,
    pub remarks: Vec<AudioRemark>,
}

pub fn decode_bytes(bytes: &[u8]) -> Result<Recording, AudioError> {
    let limits = AudioLimits { sample_rates: 4_000..=768_000, max_hours: 1 };
    let mut recording = Recording::default();
    let remarks = decode_mono(Cursor::new(bytes), &limits, |sample_rate, samples| {
        recording.sample_rates.push(sample_rate);
        recording.samples.extend_from_slice(samples);
    })?;
    recording.sample_rates.dedup();
    Ok(Recording { remarks, ..recording })
}

impl Recording {
    pub fn get_duration_seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.sample_rates[0])
    }

    /// Asserts that 0.2 s of the sweep, from `sweep_seconds`, are later by `expected_delay` seconds.
    #[track_caller]
    pub fn assert_delay(
        &self,
        name: &str,
        sweep_seconds: f64,
        expected_delay: f64,
        tolerance: f64,
    ) {
        let rate = f64::from(self.sample_rates[0]);
        let to_index = |seconds: f64| (seconds * rate).round() as usize;
        let indices = to_index(sweep_seconds)..to_index(sweep_seconds + 0.2);
        let reference: Vec<_> = indices.map(|index| compute_sweep(index as f64 / rate)).collect();
        let measure_error = |start: usize| -> f64 {
            let pairs = self.samples[start..].iter().zip(&reference).step_by(7);
            pairs.map(|(&actual, expected)| (f64::from(actual) - expected).powi(2)).sum()
        };
        let expected_start = sweep_seconds + expected_delay;
        let starts = to_index(expected_start - 0.1)..to_index(expected_start + 0.1);
        let errors = starts.map(|start| (measure_error(start), start));
        let (error, start) = errors.min_by(|first, second| first.0.total_cmp(&second.0)).unwrap();
        let mean_error = error / (reference.len() / 7) as f64;
        // The power of the sweep is 0.08.
        assert!(mean_error < 0.02, "{name}: the mean squared error is {mean_error}");
        let delay = start as f64 / rate - sweep_seconds;
        assert!((delay - expected_delay).abs() <= tolerance, "{name}: the delay is {delay} s");
    }
}
