//! An encoder of the SoundFont 2 format.

use std::ops::RangeInclusive;

use crate::recording::{Recording, SAMPLE_RATE_HZ};

/// The numbers of the generators that the encoder uses, from the SoundFont 2 specification.
mod generator_id {
    pub const VIBRATO_DEPTH: u16 = 6;
    pub const PAN: u16 = 17;
    pub const VIBRATO_DELAY: u16 = 23;
    pub const VIBRATO_RATE: u16 = 24;
    pub const HOLD: u16 = 35;
    pub const DECAY: u16 = 36;
    pub const SUSTAIN: u16 = 37;
    pub const RELEASE: u16 = 38;
    pub const INSTRUMENT: u16 = 41;
    pub const KEY_RANGE: u16 = 43;
    pub const VELOCITY_RANGE: u16 = 44;
    pub const SAMPLE_ID: u16 = 53;
    pub const SAMPLE_MODES: u16 = 54;
    pub const EXCLUSIVE_CLASS: u16 = 57;
}

/// The number of zero samples that the format requires after each recording.
const PADDING_SAMPLE_COUNT: usize = 46;

/// The length of the name field of a record, in 16-bit words.
const NAME_WORD_COUNT: usize = 10;

/// The length of a sample header after its name, in 16-bit words.
const SAMPLE_HEADER_WORD_COUNT: usize = 13;

/// The sample type of a mono recording.
const MONO_SAMPLE_TYPE: u16 = 1;

/// The frequency that the format represents as zero cents.
const REFERENCE_FREQUENCY_HZ: f32 = 8.176;

/// A modulator table that contains only its terminal record.
const EMPTY_MODULATOR_TABLE: [u8; 10] = [0; 10];

/// An instrument, and the programs that select it.
pub struct Preset {
    pub bank: u16,
    /// The General MIDI program numbers, counted from 0.
    pub programs: Vec<u16>,
    pub zones: Vec<Zone>,
}

/// A recording, with the keys and velocities that trigger it.
pub struct Zone {
    pub key_range: RangeInclusive<u8>,
    pub velocity_range: RangeInclusive<u8>,
    pub recording: Recording,
    pub generators: Vec<Generator>,
}

/// A synthesis parameter of a [`Zone`].
#[derive(Clone, Copy)]
pub enum Generator {
    /// The time for which the volume envelope stays at its peak.
    HoldSeconds(f32),
    /// The time in which the decay phase would fall by 100 dB.
    DecaySeconds(f32),
    /// The attenuation at which the decay phase stops.
    SustainAttenuationDb(f32),
    /// The time in which the release phase would fall by 100 dB.
    ReleaseSeconds(f32),
    /// The time from the start of a note to the start of its vibrato.
    VibratoDelaySeconds(f32),
    VibratoRateHz(f32),
    VibratoDepthCents(f32),
    /// The stereo position, from -0.5 on the left to 0.5 on the right.
    Pan(f32),
    /// A note stops the other notes of the same class, as the sounds of a hi-hat do. Zero is no class.
    ExclusiveClass(u8),
}

impl Generator {
    /// Returns the generator's number and its amount in the format's units.
    fn to_record(self) -> [u16; 2] {
        let to_cents = |ratio: f32| 1200.0 * ratio.log2();
        let (id, amount) = match self {
            Self::VibratoDepthCents(cents) => (generator_id::VIBRATO_DEPTH, cents),
            Self::Pan(position) => (generator_id::PAN, 1000.0 * position),
            Self::VibratoDelaySeconds(seconds) => (generator_id::VIBRATO_DELAY, to_cents(seconds)),
            Self::VibratoRateHz(hertz) => {
                (generator_id::VIBRATO_RATE, to_cents(hertz / REFERENCE_FREQUENCY_HZ))
            }
            Self::HoldSeconds(seconds) => (generator_id::HOLD, to_cents(seconds)),
            Self::DecaySeconds(seconds) => (generator_id::DECAY, to_cents(seconds)),
            Self::SustainAttenuationDb(decibels) => (generator_id::SUSTAIN, 10.0 * decibels),
            Self::ReleaseSeconds(seconds) => (generator_id::RELEASE, to_cents(seconds)),
            Self::ExclusiveClass(class) => (generator_id::EXCLUSIVE_CLASS, class.into()),
        };
        [id, amount.round() as i16 as u16]
    }
}

/// The body of a chunk that consists of records of little-endian 16-bit words.
#[derive(Default)]
struct RecordTable {
    bytes: Vec<u8>,
    record_count: u16,
}

impl RecordTable {
    fn push_record(&mut self, words: &[u16]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.record_count += 1;
    }

    /// Appends a record that has an empty name field followed by `words`.
    fn push_named_record(&mut self, words: &[u16]) {
        self.push_record(&[&[0; NAME_WORD_COUNT], words].concat());
    }
}

/// The tables that define the presets and instruments. A record refers to the first of its children
/// in the next table, by index.
#[derive(Default)]
struct PresetTables {
    preset_headers: RecordTable,
    preset_zones: RecordTable,
    preset_generators: RecordTable,
    instruments: RecordTable,
    instrument_zones: RecordTable,
    instrument_generators: RecordTable,
}

impl PresetTables {
    /// Appends a preset header and its only zone, which has `generator` as its only generator.
    fn push_preset(&mut self, program: u16, bank: u16, generator: [u16; 2]) {
        let zone_index = self.preset_zones.record_count;
        self.preset_headers.push_named_record(&[program, bank, zone_index, 0, 0, 0, 0, 0, 0]);
        self.preset_zones.push_record(&[self.preset_generators.record_count, 0]);
        self.preset_generators.push_record(&generator);
    }

    /// Appends an instrument, to which the subsequently appended zones belong.
    fn push_instrument(&mut self) {
        self.instruments.push_named_record(&[self.instrument_zones.record_count]);
    }

    /// Appends `zone`, whose recording is at `sample_index`, to the latest instrument.
    fn push_zone(&mut self, zone: &Zone, sample_index: usize) {
        let encode_range =
            |range: &RangeInclusive<u8>| u16::from_le_bytes([*range.start(), *range.end()]);
        let generators = &mut self.instrument_generators;
        self.instrument_zones.push_record(&[generators.record_count, 0]);
        generators.push_record(&[generator_id::KEY_RANGE, encode_range(&zone.key_range)]);
        generators.push_record(&[generator_id::VELOCITY_RANGE, encode_range(&zone.velocity_range)]);
        for generator in &zone.generators {
            generators.push_record(&generator.to_record());
        }
        let is_looped = zone.recording.loop_range.is_some();
        generators.push_record(&[generator_id::SAMPLE_MODES, is_looped.into()]);
        generators.push_record(&[generator_id::SAMPLE_ID, sample_index as u16]);
    }

    /// Appends to each table the terminal record that marks the end of its last real record.
    fn push_terminal_records(&mut self) {
        self.push_preset(0, 0, [0, 0]);
        self.push_instrument();
        self.instrument_zones.push_record(&[self.instrument_generators.record_count, 0]);
        self.instrument_generators.push_record(&[0, 0]);
    }
}

/// Encodes `presets` as a SoundFont 2.01 file. Identical recordings are stored only once.
pub fn encode_sound_font(presets: &[Preset]) -> Vec<u8> {
    let mut tables = PresetTables::default();
    let mut recordings: Vec<&Recording> = Vec::new();
    for preset in presets {
        let instrument_index = tables.instruments.record_count;
        for &program in &preset.programs {
            tables.push_preset(program, preset.bank, [generator_id::INSTRUMENT, instrument_index]);
        }
        tables.push_instrument();
        for zone in &preset.zones {
            let existing_index = recordings.iter().position(|&other| *other == zone.recording);
            let sample_index = existing_index.unwrap_or_else(|| {
                recordings.push(&zone.recording);
                recordings.len() - 1
            });
            tables.push_zone(zone, sample_index);
        }
    }
    tables.push_terminal_records();

    let (sample_data, sample_headers) = encode_samples(&recordings);
    let info_chunks = [encode_chunk("ifil", &[2, 0, 1, 0]), encode_chunk("INAM", b"BoB\0")];
    let preset_chunks = [
        encode_chunk("phdr", &tables.preset_headers.bytes),
        encode_chunk("pbag", &tables.preset_zones.bytes),
        encode_chunk("pmod", &EMPTY_MODULATOR_TABLE),
        encode_chunk("pgen", &tables.preset_generators.bytes),
        encode_chunk("inst", &tables.instruments.bytes),
        encode_chunk("ibag", &tables.instrument_zones.bytes),
        encode_chunk("imod", &EMPTY_MODULATOR_TABLE),
        encode_chunk("igen", &tables.instrument_generators.bytes),
        encode_chunk("shdr", &sample_headers.bytes),
    ];
    let body = [
        b"sfbk".to_vec(),
        encode_list("INFO", &info_chunks),
        encode_list("sdta", &[encode_chunk("smpl", &sample_data)]),
        encode_list("pdta", &preset_chunks),
    ];
    encode_chunk("RIFF", &body.concat())
}

/// Returns the concatenated 16-bit samples of `recordings`, and the table of their headers.
fn encode_samples(recordings: &[&Recording]) -> (Vec<u8>, RecordTable) {
    let mut sample_data = Vec::new();
    let mut headers = RecordTable::default();
    for recording in recordings {
        let start = sample_data.len() / size_of::<i16>();
        let length = recording.samples.len();
        let padded = recording.samples.iter().chain(&[0.0; PADDING_SAMPLE_COUNT]);
        sample_data.extend(padded.flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()));

        let loop_range = recording.loop_range.clone().unwrap_or(0..length);
        let double_words = [
            start,
            start + length,
            start + loop_range.start,
            start + loop_range.end,
            SAMPLE_RATE_HZ as usize,
        ];
        let mut words: Vec<u16> =
            double_words.iter().flat_map(|&value| [value as u16, (value >> 16) as u16]).collect();
        let root_key = recording.pitch.round();
        let correction_cents = (100.0 * (root_key - recording.pitch)).round() as i8;
        let tuning = u16::from_le_bytes([root_key as u8, correction_cents as u8]);
        let linked_sample_index = 0;
        words.extend([tuning, linked_sample_index, MONO_SAMPLE_TYPE]);
        headers.push_named_record(&words);
    }
    headers.push_named_record(&[0; SAMPLE_HEADER_WORD_COUNT]);
    (sample_data, headers)
}

/// Encodes a RIFF chunk. `id` must have four characters, and `body` an even length.
fn encode_chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

/// Encodes a RIFF `LIST` chunk of `list_type` that contains the encoded `chunks`.
fn encode_list(list_type: &str, chunks: &[Vec<u8>]) -> Vec<u8> {
    encode_chunk("LIST", &[list_type.as_bytes(), &chunks.concat()].concat())
}
