//! Decoding intact, concatenated, damaged and mislabelled recordings.

mod common;

use bob_audio::{AudioError, AudioRemark, has_audio_header};
use bob_music::Seconds;
use common::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The tolerance of an exact time, in seconds. A lossy codec can shift the phase by one sample.
const EXACT: f64 = 7e-5;

/// Returns the encoder delay that remains in the fixture `name` because it does not declare it.
fn get_undeclared_delay(name: &str) -> f64 {
    if name == "untagged.mp3" { 1105.0 / 16_000.0 } else { 0.0 }
}

fn find_offsets(bytes: &[u8], pattern: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(bytes, pattern).collect()
}

fn encode_id3_tag(body: &[u8]) -> Vec<u8> {
    let length = [21, 14, 7, 0].map(|shift| (body.len() >> shift) as u8 & 0x7F);
    [b"ID3\x03\0\0".as_slice(), &length, body].concat()
}

#[test]
fn every_format_is_recognised_and_decoded_without_declared_encoder_delay() {
    for name in FIXTURE_NAMES {
        let bytes = read_fixture(name);
        assert!(has_audio_header(&bytes), "{name}");
        let recording = decode_bytes(&bytes).unwrap();
        assert_eq!(recording.remarks, [], "{name}");
        recording.assert_delay(name, 0.2, get_undeclared_delay(name), EXACT);
        recording.assert_delay(name, 1.6, get_undeclared_delay(name), EXACT);
        let padding_seconds =
            recording.get_duration_seconds() - SWEEP_SECONDS - get_undeclared_delay(name);
        assert!((0.0..0.08).contains(&padding_seconds), "{name}: {padding_seconds}");
    }
}

#[test]
fn text_is_not_recognised_as_audio() {
    for text in [b"\xFF\xFE|\0 \0C\0 \0|\0".as_slice(), b"caffeine blues", b"FORM: AABA | C |", b""]
    {
        assert!(!has_audio_header(text));
    }
}

#[test]
fn mp4_edit_list_gives_the_delay() {
    let mut bytes = read_fixture("sweep.m4a");
    let media_time_offset = find_offsets(&bytes, b"elst")[0] + 16;
    bytes[media_time_offset..][..4].copy_from_slice(&2112_u32.to_be_bytes());
    decode_bytes(&bytes).unwrap().assert_delay("m4a", 1.0, -1088.0 / 16_000.0, EXACT);
}

#[test]
fn itunes_tag_gives_the_delay_without_an_edit_list() {
    let encode_box =
        |name: &[u8], body: &[u8]| [&(body.len() as u32 + 8).to_be_bytes(), name, body].concat();
    let item = [
        encode_box(b"mean", b"\0\0\0\0com.apple.iTunes"),
        encode_box(b"name", b"\0\0\0\0iTunSMPB"),
        encode_box(b"data", b"\0\0\0\x01\0\0\0\0 00000000 00000840 00000000 0000000000007D00"),
    ];
    let list = encode_box(b"ilst", &encode_box(b"----", &item.concat()));
    let user_data = encode_box(b"udta", &encode_box(b"meta", &[&[0; 4], &list[..]].concat()));
    // The new movie box goes last, so that the offsets of the samples stay valid.
    let mut bytes = read_fixture("sweep.m4a");
    let [movie, edits, old_user_data] =
        [b"moov", b"edts", b"udta"].map(|name| find_offsets(&bytes, name)[0]);
    bytes[edits..][..4].copy_from_slice(b"free");
    bytes[movie..][..4].copy_from_slice(b"free");
    bytes.extend(encode_box(b"moov", &[&bytes[movie + 4..old_user_data - 4], &user_data].concat()));
    decode_bytes(&bytes).unwrap().assert_delay("m4a", 1.0, -1088.0 / 16_000.0, EXACT);
}

#[test]
fn webm_from_a_browser_has_clusters_of_unknown_size() {
    let mut bytes = read_fixture("sweep.webm");
    let expected = decode_bytes(&bytes).unwrap().samples;
    bytes.truncate(*find_offsets(&bytes, b"\x1C\x53\xBB\x6B").last().unwrap());
    for offset in
        [b"\x18\x53\x80\x67", b"\x1F\x43\xB6\x75"].map(|id| find_offsets(&bytes, id)).concat()
    {
        let size_bytes = bytes[offset + 4].leading_zeros() as usize + 1;
        bytes[offset + 4..][..size_bytes].fill(0xFF);
        bytes[offset + 4] >>= size_bytes - 1;
    }
    let recording = decode_bytes(&bytes).unwrap();
    assert!(recording.samples == expected);
    assert_eq!(recording.remarks, []);
}

#[test]
fn concatenated_files_are_read_to_the_end() {
    for name in FIXTURE_NAMES {
        let bytes = read_fixture(name);
        let single_count = decode_bytes(&bytes).unwrap().samples.len();
        let recording = decode_bytes(&bytes.repeat(3)).unwrap();
        assert_eq!(recording.remarks, [], "{name}");
        // Nothing marks where a raw AAC stream starts, so its later delays stay.
        let delay_count = if name == "sweep.aac" { 1024 } else { 0 };
        assert_eq!(recording.samples.len(), 3 * single_count + 2 * delay_count, "{name}");
        let start =
            2.0 * (single_count + delay_count) as f64 / f64::from(recording.sample_rates[0]);
        recording.assert_delay(name, 1.5, start + get_undeclared_delay(name), EXACT);
    }
}

#[test]
fn sample_rate_and_channels_can_change_between_streams() {
    let chained = [read_fixture("sweep.ogg"), read_fixture("sweep.opus")].concat();
    let recording = decode_bytes(&chained).unwrap();
    assert_eq!((recording.sample_rates, recording.samples.len()), (vec![16_000, 48_000], 128_000));

    let sweep = generate_sweep();
    let joined = [encode_wav(8_000, &[&sweep]), encode_wav(SAMPLE_RATE, &[&sweep, &sweep])];
    let recording = decode_bytes(&joined.concat()).unwrap();
    assert_eq!(recording.sample_rates, [8_000, SAMPLE_RATE]);
    assert!(recording.samples == convert_to_floats(&sweep).repeat(2));
}

#[test]
fn tags_between_streams_are_neither_audio_nor_damage() {
    let mp3 = read_fixture("constant.mp3");
    // The body of the tag consists of valid frames.
    let id3v2 = encode_id3_tag(&mp3[2000..4000]);
    let id3v1 = [b"TAG".as_slice(), &[b' '; 125]].concat();
    let recording = decode_bytes(&[&mp3[..], &id3v1, &id3v2, &mp3, &id3v1].concat()).unwrap();
    assert_eq!((recording.get_duration_seconds(), recording.remarks), (4.0, vec![]));

    let aac = read_fixture("sweep.aac");
    let recording = decode_bytes(&[&id3v2[..], &aac, &id3v2, &aac].concat()).unwrap();
    assert!(recording.samples == decode_bytes(&aac.repeat(2)).unwrap().samples);
    assert_eq!(recording.remarks, []);
}

#[test]
fn mp3_is_read_past_its_declared_frame_count() {
    let mut bytes = read_fixture("variable.mp3");
    let count_offset = find_offsets(&bytes, b"Xing")[0] + 8;
    bytes[count_offset..][..4].copy_from_slice(&20_u32.to_be_bytes());
    let recording = decode_bytes(&bytes).unwrap();
    assert!(recording.get_duration_seconds() > 1.96);
    assert!(matches!(recording.remarks[..], [AudioRemark::WrongLength { .. }]));
}

#[test]
fn damage_is_reported_and_later_audio_keeps_its_time() {
    // Opus has no checksum and accepts most bytes, so only Ogg and WebM show its damage.
    for name in FIXTURE_NAMES.into_iter().filter(|&name| name != "opus.mp4") {
        let mut bytes = read_fixture(name);
        let offset = bytes.len() * if name == "sweep.ogg" { 80 } else { 50 } / 100;
        bytes[offset..][..250].fill(0x55);
        let recording = decode_bytes(&bytes).unwrap();
        let [AudioRemark::Damaged { start, duration, .. }] = recording.remarks[..] else {
            panic!("{name}: {:?}", recording.remarks);
        };
        assert!(start > Seconds(0.4) && duration < Seconds(0.8), "{name}: {start}, {duration}");
        let tolerance = match name {
            // With a variable bit rate and no frame count, the gap is an estimate.
            "untagged.mp3" | "sweep.aac" => 0.08,
            "sweep.webm" => 0.002,
            _ => EXACT,
        };
        recording.assert_delay(name, 0.2, get_undeclared_delay(name), EXACT);
        recording.assert_delay(name, 1.65, get_undeclared_delay(name), tolerance);
    }
}

#[test]
fn ogg_page_after_a_lost_one_keeps_its_time() {
    let bytes = read_fixture("sweep.opus");
    let pages = find_offsets(&bytes, b"OggS");
    // Pages 0 and 1 are headers, and each other page lasts 0.2 s.
    let mut without_first_page = bytes.clone();
    without_first_page[pages[2] + 50] ^= 1;
    let without_fourth_page = [&bytes[..pages[5]], &bytes[pages[6]..]].concat();
    for (bytes, seconds) in [(without_first_page, 0.25), (without_fourth_page, 0.85)] {
        let recording = decode_bytes(&bytes).unwrap();
        recording.assert_delay("opus", seconds, 0.0, EXACT);
        assert!(matches!(recording.remarks[..], [AudioRemark::Damaged { section_count: 1, .. }]));
    }
}

#[test]
fn damaged_sections_share_one_remark() {
    let mut bytes = read_fixture("sweep.opus");
    for page_index in [4, 7] {
        let offset = find_offsets(&bytes, b"OggS")[page_index];
        bytes[offset + 50] ^= 1;
    }
    let messages: Vec<_> =
        decode_bytes(&bytes).unwrap().remarks.iter().map(|remark| remark.to_string()).collect();
    let expected =
        "the audio has 2 damaged sections, the first at 0.40 s; 0.40 s were replaced with silence";
    assert_eq!(messages, [expected]);
}

#[test]
fn truncated_file_is_read_as_far_as_it_goes() {
    for name in FIXTURE_NAMES {
        let bytes = read_fixture(name);
        let recording = decode_bytes(&bytes[..bytes.len() * 9 / 10]).unwrap();
        recording.assert_delay(name, 0.5, get_undeclared_delay(name), EXACT);
        let declares_end = !["untagged.mp3", "sweep.aac"].contains(&name);
        assert_eq!(recording.remarks.len(), declares_end.into(), "{name}: {:?}", recording.remarks);
    }
}

#[test]
fn declared_pcm_length_is_a_hint() {
    let sweep = generate_sweep();
    let encode_with_length = |length: u32| {
        let mut wav = encode_wav(SAMPLE_RATE, &[&sweep]);
        wav[4..8].copy_from_slice(&length.saturating_add(36).to_le_bytes());
        wav[40..44].copy_from_slice(&length.to_le_bytes());
        wav
    };
    // Each file has the duration that it declares, if that is wrong and is not a placeholder.
    let files = [
        (encode_with_length(64_000), None),
        (encode_with_length(0), None),
        (encode_with_length(0x8000_0000), None),
        (encode_with_length(u32::MAX), None),
        (encode_with_length(16_000), Some(0.5)),
        (encode_with_length(96_000), Some(3.0)),
        (encode_rf64(&sweep, 64_000), None),
        (encode_rf64(&sweep, 0), None),
        (encode_aiff(&sweep, 64_000), None),
        (encode_aiff(&sweep, 0), None),
        (encode_aiff(&sweep, 96_000), Some(3.0)),
        (encode_caf(&sweep, 64_004), None),
        (encode_caf(&sweep, -1), None),
        (encode_caf(&sweep, 32_004), Some(1.0)),
    ];
    for (index, (bytes, expected_seconds)) in files.into_iter().enumerate() {
        assert!(has_audio_header(&bytes), "file {index}");
        let recording = decode_bytes(&bytes).unwrap();
        assert!(recording.samples == convert_to_floats(&sweep), "file {index}");
        let declared_seconds = recording.remarks.first().map(|remark| match remark {
            AudioRemark::WrongLength { declared, .. } => (declared.0 * 100.0).round() / 100.0,
            _ => panic!("file {index}: {remark}"),
        });
        assert_eq!(declared_seconds, expected_seconds, "file {index}");
    }
}

#[test]
fn chunks_and_tags_after_the_data_are_not_samples() {
    let sweep = generate_sweep();
    let chunk = [b"LIST".as_slice(), &9000_u32.to_le_bytes(), &[1; 9000]].concat();
    for suffix in [chunk, encode_id3_tag(&[1; 9000]), vec![0; 100]] {
        for file in [encode_wav(SAMPLE_RATE, &[&sweep]), encode_rf64(&sweep, 64_000)] {
            let recording = decode_bytes(&[file, suffix.clone()].concat()).unwrap();
            assert!(recording.samples == convert_to_floats(&sweep));
            assert_eq!(recording.remarks, []);
        }
    }
}

#[test]
fn mix_is_the_exact_mean_of_ordinary_channels() {
    let sweep = generate_sweep();
    let reversed: Vec<_> = sweep.iter().rev().copied().collect();
    let leakage: Vec<_> = sweep.iter().map(|sample| -sample / 10).collect();
    let recording = decode_bytes(&encode_wav(SAMPLE_RATE, &[&sweep, &reversed, &leakage])).unwrap();
    let [first, second, third] =
        [&sweep, &reversed, &leakage].map(|samples| convert_to_floats(samples));
    let means = (0..sweep.len()).map(|index| (first[index] + second[index] + third[index]) / 3.0);
    assert!(recording.samples.into_iter().eq(means));
    assert_eq!(recording.remarks, []);
}

#[test]
fn channels_in_antiphase_do_not_cancel() {
    let silence = vec![0; 5 * SAMPLE_RATE as usize];
    let left = [&silence[..], &generate_sweep(), &silence, &generate_sweep()].concat();
    // The second sweep is in phase.
    let mut right = left.clone();
    right[..2 * silence.len()].iter_mut().for_each(|sample| *sample = -*sample);
    let recording = decode_bytes(&encode_wav(SAMPLE_RATE, &[&left, &right])).unwrap();
    assert!(recording.samples == convert_to_floats(&left));
    assert!(matches!(recording.remarks[..], [AudioRemark::Antiphase { channel_index: 1, .. }]));
}

#[test]
fn opposite_dc_offsets_are_not_antiphase() {
    let recording = decode_bytes(&encode_wav(SAMPLE_RATE, &[&[500; 9000], &[-500; 9000]])).unwrap();
    assert_eq!(recording.remarks, []);
}

#[test]
fn errors_name_the_cause() {
    let get_error = |bytes: &[u8]| decode_bytes(bytes).unwrap_err();
    assert_eq!(get_error(&encode_wav(SAMPLE_RATE, &[&[]])), AudioError::NoSamples);
    assert_eq!(
        get_error(&encode_wav(1000, &[&[0; 10]])).to_string(),
        "unsupported sample rate 1000 Hz: expected 4000 to 768000 Hz"
    );
    let mut gsm = encode_wav(SAMPLE_RATE, &[&[0; 10]]);
    gsm[20] = 0x31;
    assert!(matches!(get_error(&gsm), AudioError::Unsupported { .. }));
    assert!(matches!(get_error(&read_fixture("sweep.ogg")[..200]), AudioError::Malformed { .. }));

    let limits = bob_audio::AudioLimits { sample_rates: 4_000..=48_000, max_hours: 0 };
    let file = std::io::Cursor::new(read_fixture("sweep.flac"));
    let result = bob_audio::decode_mono(file, &limits, |_, _| {});
    assert_eq!(result, Err(AudioError::TooLong { max_hours: 0 }));
}

#[test]
fn mutated_files_do_not_panic() {
    let samples = &generate_sweep()[..3000];
    let mut files = FIXTURE_NAMES.map(read_fixture).to_vec();
    files.push(encode_wav(SAMPLE_RATE, &[samples, samples]));
    files.extend([
        encode_rf64(samples, 6000),
        encode_aiff(samples, 6000),
        encode_caf(samples, 6004),
    ]);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for file in &files {
        for _ in 0..100 {
            let mut bytes = file.clone();
            for _ in 0..rng.random_range(1..6) {
                let end = [64, 1000, bytes.len()][rng.random_range(0..3)];
                bytes[rng.random_range(0..end)] = [0, 0xFF, rng.random()][rng.random_range(0..3)];
            }
            if rng.random_bool(0.2) {
                bytes.truncate(rng.random_range(0..bytes.len()));
            }
            let _ = decode_bytes(&bytes);
        }
    }
}
