//! The instruments of the built-in SoundFont, assembled from the recordings in the sample crates.

use std::ops::RangeInclusive;

use crate::recording::Recording;
use crate::sf2::{Generator, Preset, Zone};

const MELODIC_BANK: u16 = 0;
const DRUM_BANK: u16 = 128;

/// The number of equal velocity ranges into which each drum is divided.
const DRUM_VELOCITY_BAND_COUNT: u8 = 32;
const VELOCITIES_PER_BAND: u8 = 128 / DRUM_VELOCITY_BAND_COUNT;

/// A sample crate's lookup function, from a file name to the file's bytes.
type SampleLookup = fn(&str) -> Option<&'static [u8]>;

/// Builds every preset of the built-in SoundFont.
pub fn build_presets() -> Vec<Preset> {
    vec![
        build_piano(),
        build_double_bass(),
        build_electric_bass(),
        build_alto_saxophone(),
        build_tenor_saxophone(),
        build_trumpet(),
        build_trombone(),
        build_vibraphone(),
        build_guitar(),
        build_drum_kit(),
    ]
}

/// Decodes the FLAC file whose name, without its extension, is `file_stem`.
fn load_recording(find_file: SampleLookup, file_stem: &str) -> Recording {
    let file_name = format!("{file_stem}.flac");
    let bytes = find_file(&file_name)
        .unwrap_or_else(|| panic!("the sample crate has no file named {file_name}"));
    Recording::from_flac(bytes)
}

/// Formats the MIDI `key` as the sample crates do, such as `C#4` for 61.
fn format_note_name(key: u8) -> String {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    format!("{}{}", NAMES[usize::from(key % 12)], key / 12 - 1)
}

/// Pairs each of `recorded_keys`, which must be ascending, with the range of keys nearest to it.
fn assign_key_ranges(recorded_keys: &[u8]) -> impl Iterator<Item = (u8, RangeInclusive<u8>)> {
    recorded_keys.iter().enumerate().map(|(index, &key)| {
        let lowest = recorded_keys[..index].last().map_or(0, |below| below.midpoint(key) + 1);
        let highest = recorded_keys.get(index + 1).map_or(127, |&above| key.midpoint(above));
        (key, lowest..=highest)
    })
}

/// Builds a grand piano with three velocity layers, for the acoustic and the bright piano programs.
fn build_piano() -> Preset {
    let mut zones = Vec::new();
    for (key, key_range) in assign_key_ranges(&[36, 42, 48, 54, 60, 66, 72, 78, 84]) {
        for (layer, velocity_range) in [("pp", 0..=50), ("mf", 51..=95), ("f", 96..=127)] {
            let file_stem = format!("grand_{}_{layer}", format_note_name(key));
            // The recordings fade out after one second, so a loop with a slow decay extends them.
            let recording = load_recording(ferrosintesis_samples_grand::get, &file_stem)
                .with_measured_pitch(key)
                .with_loop(0.5..0.88)
                .with_trimmed_attack(0.1, 0.002);
            let generators = vec![
                Generator::HoldSeconds(0.6),
                Generator::DecaySeconds(12.0),
                Generator::SustainAttenuationDb(96.0),
                Generator::ReleaseSeconds(0.45),
            ];
            zones.push(Zone {
                key_range: key_range.clone(),
                velocity_range,
                recording,
                generators,
            });
        }
    }
    Preset { bank: MELODIC_BANK, programs: vec![0, 1], zones }
}

/// Builds a pizzicato double bass. The crate's other recordings of it are omitted, because
/// sympathetic vibration of the open strings makes their pitch unstable.
fn build_double_bass() -> Preset {
    let instrument = DecayingInstrument {
        program: 32,
        recorded_keys: &[28, 34, 40, 56],
        target_rms: 0.22,
        release_seconds: 0.25,
    };
    instrument.build_preset(|key| {
        let file_stem = format!("pizzbass_{}", format_note_name(key));
        load_recording(ferrosintesis_samples_strings::get, &file_stem)
            .with_root_key(key)
            .with_trimmed_attack(0.3, 0.006)
    })
}

fn build_electric_bass() -> Preset {
    let instrument = DecayingInstrument {
        program: 33,
        recorded_keys: &[28, 32, 36, 38],
        target_rms: 0.23,
        release_seconds: 0.12,
    };
    instrument.build_preset(|key| {
        let file_stem = format!("fingerbass_{}", format_note_name(key));
        load_recording(ferrosintesis_samples_bass::get, &file_stem)
            .with_root_key(key)
            .with_trimmed_attack(0.2, 0.003)
    })
}

fn build_guitar() -> Preset {
    let instrument = DecayingInstrument {
        program: 24,
        recorded_keys: &[47, 52, 58, 64, 70, 76],
        target_rms: 0.27,
        release_seconds: 0.3,
    };
    instrument.build_preset(|key| {
        let file_stem = format!("nylon_{}", format_note_name(key));
        load_recording(ferrosintesis_samples_orchestral::get, &file_stem)
            .with_measured_pitch(key)
            .with_trimmed_attack(0.2, 0.003)
    })
}

fn build_vibraphone() -> Preset {
    let instrument = DecayingInstrument {
        program: 11,
        recorded_keys: &[60, 64, 71, 77, 84],
        target_rms: 0.27,
        release_seconds: 1.2,
    };
    instrument.build_preset(|key| {
        // The files are named one octave below their sounding pitch.
        let file_stem = format!("vibes_{}", format_note_name(key - 12));
        load_recording(ferrosintesis_samples_orchestral2::get, &file_stem)
            .with_measured_pitch(key)
            .with_trimmed_attack(0.2, 0.003)
    })
}

/// A plucked or struck instrument, whose notes decay while they are held.
struct DecayingInstrument {
    /// The General MIDI program number, counted from 0.
    program: u16,
    /// The MIDI keys that have a recording, in ascending order.
    recorded_keys: &'static [u8],
    /// The RMS amplitude to which the start of each recording is normalised.
    target_rms: f32,
    release_seconds: f32,
}

impl DecayingInstrument {
    /// Builds a preset with one velocity layer. `load_key` returns the recording of a key.
    fn build_preset(&self, load_key: fn(u8) -> Recording) -> Preset {
        let build_zone = |(key, key_range)| Zone {
            key_range,
            velocity_range: 0..=127,
            recording: load_key(key).with_loop(0.2..0.48).with_normalised_level(self.target_rms),
            generators: vec![
                Generator::HoldSeconds(0.3),
                Generator::DecaySeconds(10.0),
                Generator::SustainAttenuationDb(96.0),
                Generator::ReleaseSeconds(self.release_seconds),
            ],
        };
        let zones = assign_key_ranges(self.recorded_keys).map(build_zone).collect();
        Preset { bank: MELODIC_BANK, programs: vec![self.program], zones }
    }
}

/// Builds an alto saxophone. Recordings of the other saxophones extend both ends of its range.
fn build_alto_saxophone() -> Preset {
    build_wind_preset(65, &[40, 44, 48, 52, 57, 61, 65, 69, 73, 77, 81, 84, 88], |key, layer| {
        let size = match key {
            ..44 => "bar",
            44..57 => "ten",
            57..84 => "alt",
            _ => "sop",
        };
        load_saxophone(size, key, layer)
    })
}

fn build_tenor_saxophone() -> Preset {
    build_wind_preset(66, &[44, 48, 52, 56, 60, 64, 68, 72, 76], |key, layer| {
        load_saxophone("ten", key, layer)
    })
}

/// Loads `key` in the dynamic `layer`, on the saxophone that the file names abbreviate as `size`.
fn load_saxophone(size: &str, key: u8, layer: &str) -> Recording {
    let file_stem = format!("sax_{size}_{}_{layer}", format_note_name(key));
    load_recording(ferrosintesis_samples_sax::get, &file_stem)
}

fn build_trumpet() -> Preset {
    build_wind_preset(56, &[53, 60, 67, 74, 81], |key, layer| load_brass("trumpet", key, layer))
}

fn build_trombone() -> Preset {
    build_wind_preset(57, &[46, 53, 60, 65], |key, layer| load_brass("trombone", key, layer))
}

/// Loads `key` in the dynamic `layer`, on the brass instrument called `instrument_name`.
fn load_brass(instrument_name: &str, key: u8, layer: &str) -> Recording {
    // The files are named one octave below their sounding pitch.
    let file_stem = format!("{instrument_name}_{}_{layer}", format_note_name(key - 12));
    load_recording(ferrosintesis_samples_orchestral::get, &file_stem)
}

/// Builds a sustained instrument with delayed vibrato. `load_key` returns the recording of one of
/// `recorded_keys` in the dynamic layer `p` or `f`.
fn build_wind_preset(
    program: u16,
    recorded_keys: &[u8],
    load_key: fn(u8, &str) -> Recording,
) -> Preset {
    let mut zones = Vec::new();
    for (key, key_range) in assign_key_ranges(recorded_keys) {
        for (layer, velocity_range) in [("p", 0..=69), ("f", 70..=127)] {
            let recording = load_key(key, layer)
                .with_measured_pitch(key)
                .with_loop(0.24..0.41)
                .with_trimmed_attack(0.4, 0.015)
                .with_normalised_level(0.27);
            let generators = vec![
                Generator::HoldSeconds(0.25),
                Generator::DecaySeconds(30.0),
                Generator::SustainAttenuationDb(5.0),
                Generator::ReleaseSeconds(0.15),
                Generator::VibratoDelaySeconds(0.35),
                Generator::VibratoRateHz(5.2),
                Generator::VibratoDepthCents(11.0),
            ];
            zones.push(Zone {
                key_range: key_range.clone(),
                velocity_range,
                recording,
                generators,
            });
        }
    }
    Preset { bank: MELODIC_BANK, programs: vec![program], zones }
}

/// One drum or cymbal of the kit.
struct Drum {
    /// The General MIDI percussion key.
    key: u8,
    /// The prefix of the file names. Those of the hi-hat start with `hh`.
    name: &'static str,
    /// The recorded velocity layers that are used for soft, medium and loud strokes.
    layers: [u8; 3],
    /// The number of alternative (round-robin) recordings that are used from each layer.
    variant_count: u8,
    /// The duration to which the recordings are truncated.
    max_seconds: f32,
    /// See [`Generator::Pan`].
    pan: f32,
}

#[rustfmt::skip]
const DRUMS: [Drum; 11] = [
    Drum { key: 36, name: "kick", layers: [1, 2, 3], variant_count: 3, max_seconds: 0.4, pan: 0.0 },
    Drum { key: 37, name: "sidestick", layers: [1, 2, 3], variant_count: 3, max_seconds: 0.3, pan: -0.1 },
    Drum { key: 38, name: "snare", layers: [1, 3, 5], variant_count: 3, max_seconds: 0.5, pan: -0.1 },
    Drum { key: 42, name: "hhc", layers: [1, 2, 3], variant_count: 3, max_seconds: 0.25, pan: -0.3 },
    Drum { key: 43, name: "tomlo", layers: [2, 3, 3], variant_count: 1, max_seconds: 0.6, pan: 0.25 },
    Drum { key: 44, name: "hhp", layers: [1, 2, 3], variant_count: 3, max_seconds: 0.3, pan: -0.3 },
    Drum { key: 46, name: "hho", layers: [2, 2, 2], variant_count: 1, max_seconds: 1.0, pan: -0.3 },
    Drum { key: 48, name: "tomhi", layers: [2, 3, 3], variant_count: 1, max_seconds: 0.6, pan: -0.05 },
    Drum { key: 49, name: "crash", layers: [2, 2, 2], variant_count: 1, max_seconds: 2.8, pan: -0.2 },
    Drum { key: 51, name: "ride", layers: [1, 2, 3], variant_count: 3, max_seconds: 1.2, pan: 0.3 },
    Drum { key: 53, name: "ridebell", layers: [2, 2, 2], variant_count: 1, max_seconds: 1.2, pan: 0.3 },
];

fn build_drum_kit() -> Preset {
    let mut zones = Vec::new();
    for drum in &DRUMS {
        zones.extend((0..DRUM_VELOCITY_BAND_COUNT).map(|band| build_drum_zone(drum, band)));
    }
    Preset { bank: DRUM_BANK, programs: vec![0], zones }
}

/// Builds the zone of `drum` for the velocity band at index `band`.
fn build_drum_zone(drum: &Drum, band: u8) -> Zone {
    let lowest_velocity = VELOCITIES_PER_BAND * band;
    let layer = match lowest_velocity {
        ..48 => drum.layers[0],
        48..80 => drum.layers[1],
        _ => drum.layers[2],
    };
    // Adjacent bands use different variants, so that consecutive strokes rarely sound identical.
    let variant = band % drum.variant_count + 1;
    let find_file = |file_name: &str| {
        ferrosintesis_samples_drumkit::get(file_name)
            .or_else(|| ferrosintesis_samples_drumkit2::get(file_name))
    };
    let recording = load_recording(find_file, &format!("{}_vl{layer}_rr{variant}", drum.name))
        .with_root_key(drum.key)
        .with_trimmed_attack(0.2, 0.003)
        .with_max_duration(drum.max_seconds);
    let is_hi_hat = drum.name.starts_with("hh");
    Zone {
        key_range: drum.key..=drum.key,
        velocity_range: lowest_velocity..=lowest_velocity + (VELOCITIES_PER_BAND - 1),
        recording,
        generators: vec![
            Generator::ReleaseSeconds(30.0),
            Generator::Pan(drum.pan),
            Generator::ExclusiveClass(is_hi_hat.into()),
        ],
    }
}
