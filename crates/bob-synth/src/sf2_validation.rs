//! Checks for the defects in a SoundFont that `rustysynth` does not detect and would panic on.

use std::ops::RangeInclusive;

use rustysynth::SoundFont;

/// The size of a record in a zone (bag) table or a generator table.
const RECORD_BYTES: usize = 4;

const VALID_SAMPLE_RATES_HZ: RangeInclusive<i32> = 1..=400_000;
const VALID_SCALE_TUNINGS_CENTS: RangeInclusive<i32> = 0..=1200;
const VALID_COARSE_TUNINGS_SEMITONES: RangeInclusive<i32> = -120..=120;

/// One chunk of a RIFF file.
struct RiffChunk<'a> {
    id: &'a [u8],
    body: &'a [u8],
}

/// Iterates over the consecutive chunks in `bytes`, and stops at the first that is truncated.
fn iter_chunks(mut bytes: &[u8]) -> impl Iterator<Item = RiffChunk<'_>> {
    std::iter::from_fn(move || {
        let id = bytes.split_off(..4)?;
        let size = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        Some(RiffChunk { id, body: bytes.split_off(..size as usize)? })
    })
}

/// Checks that every preset zone and instrument zone starts inside its generator table.
///
/// `riff_body` is the file without its RIFF header. The error describes the first invalid zone. A
/// file that has no `pdta` list passes, because the parser rejects it.
pub fn validate_zone_indices(riff_body: &[u8]) -> Result<(), String> {
    let Some(tables) = iter_chunks(riff_body).find_map(|chunk| chunk.body.strip_prefix(b"pdta"))
    else {
        return Ok(());
    };
    let find_records = |id: &str| {
        iter_chunks(tables)
            .find(|chunk| chunk.id == id.as_bytes())
            .map_or_default(|chunk| chunk.body.as_chunks::<RECORD_BYTES>().0)
    };
    for (zone_table, generator_table) in [("pbag", "pgen"), ("ibag", "igen")] {
        let generator_count = find_records(generator_table).len();
        for (zone_index, zone) in find_records(zone_table).iter().enumerate() {
            let generator_index = usize::from(u16::from_le_bytes([zone[0], zone[1]]));
            if generator_index >= generator_count {
                return Err(format!(
                    "invalid generator index {generator_index} in zone {zone_index} of the \
                     {zone_table} chunk: expected less than {generator_count}"
                ));
            }
        }
    }
    Ok(())
}

/// Checks that no sample of `font` would be played backwards, or so fast that the playback position
/// skips over its loop. The error describes the first invalid value.
pub fn validate_regions(font: &SoundFont) -> Result<(), String> {
    for region in font.get_instruments().iter().flat_map(|instrument| instrument.get_regions()) {
        let sample_rate = font.get_sample_headers()[region.get_sample_id()].get_sample_rate();
        validate_range("sample rate", sample_rate, VALID_SAMPLE_RATES_HZ)?;
        validate_range("scale tuning", region.get_scale_tuning(), VALID_SCALE_TUNINGS_CENTS)?;
        validate_range("coarse tuning", region.get_coarse_tune(), VALID_COARSE_TUNINGS_SEMITONES)?;
    }
    Ok(())
}

/// Checks that `value` is in `valid_range`. The error calls the value `name`.
fn validate_range(name: &str, value: i32, valid_range: RangeInclusive<i32>) -> Result<(), String> {
    if valid_range.contains(&value) {
        return Ok(());
    }
    let (min, max) = valid_range.into_inner();
    Err(format!("invalid {name} {value}: expected {min} to {max}"))
}
