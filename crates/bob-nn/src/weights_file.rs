//! The weights file format.
//!
//! Integers are little-endian `u32`s. A list is its length followed by its items, and a string is
//! a list of UTF-8 bytes.
//!
//! | field | content |
//! |---|---|
//! | signature | The bytes `BOBW` |
//! | version | [`WEIGHTS_FORMAT_VERSION`] |
//! | layouts | A list with each network's name, list of input blocks and list of output blocks. A block is a name and a size. |
//! | layers | Three for each network. A layer is its row count, its row length in groups of 8 weights, and its rows. A row is an `f32` scale and an `i8` for each weight. |

use wide::bytemuck::cast_slice;
use wide::f32x8;

use crate::layer::{LANE_COUNT, Layer};
use crate::layout::{FeatureBlock, FeatureLayout};
use crate::network::Network;
use crate::weights_error::WeightsError;

const SIGNATURE: &[u8] = b"BOBW";

/// The format version that [`encode_weights`] writes and [`decode_weights`] accepts.
pub const WEIGHTS_FORMAT_VERSION: u32 = 1;

/// Encodes `networks` as a weights file whose header holds their `layouts`.
///
/// Weights are quantised to 8 bits, so each may change by up to 1/254 of the largest magnitude in
/// its row.
pub fn encode_weights<const N: usize>(
    layouts: &[FeatureLayout; N],
    networks: [&Network; N],
) -> Vec<u8> {
    let mut bytes = SIGNATURE.to_vec();
    bytes.extend(WEIGHTS_FORMAT_VERSION.to_le_bytes());
    write_size(&mut bytes, N);
    for layout in layouts {
        write_string(&mut bytes, &layout.network_name);
        write_blocks(&mut bytes, &layout.inputs);
        write_blocks(&mut bytes, &layout.outputs);
    }
    for layer in networks.iter().flat_map(|network| &network.layers) {
        write_layer(&mut bytes, layer);
    }
    bytes
}

/// Decodes a weights file, and returns one network for each of `layouts`.
///
/// # Errors
/// Fails if `bytes` is not exactly one weights file of the current version, or if the layouts in
/// its header differ from `layouts` in the name, size or order of any block.
pub fn decode_weights<const N: usize>(
    bytes: &[u8],
    layouts: &[FeatureLayout; N],
) -> Result<[Network; N], WeightsError> {
    let networks = decode_networks(bytes, layouts)?;
    Ok(networks.try_into().expect("decode_networks returns one network for each layout"))
}

fn decode_networks(bytes: &[u8], layouts: &[FeatureLayout]) -> Result<Vec<Network>, WeightsError> {
    if !bytes.starts_with(SIGNATURE) {
        return Err(WeightsError::MissingSignature);
    }
    let mut reader = ByteReader { bytes, offset: SIGNATURE.len() };
    let version = reader.read_u32()?;
    if version != WEIGHTS_FORMAT_VERSION {
        let expected = WEIGHTS_FORMAT_VERSION;
        return Err(WeightsError::UnsupportedVersion { actual: version, expected });
    }
    check_layouts(&reader.read_list(ByteReader::read_layout)?, layouts)?;

    let mut networks = Vec::with_capacity(layouts.len());
    for layout in layouts {
        networks.push(reader.read_network(layout)?);
    }
    if reader.offset < bytes.len() {
        return Err(WeightsError::TrailingBytes { actual: bytes.len(), expected: reader.offset });
    }
    Ok(networks)
}

/// Reports the first difference between the layouts in a file and those that the caller expects.
fn check_layouts(actual: &[FeatureLayout], expected: &[FeatureLayout]) -> Result<(), WeightsError> {
    let [actual_names, expected_names]: [Vec<String>; 2] = [actual, expected]
        .map(|layouts| layouts.iter().map(|layout| layout.network_name.clone()).collect());
    if actual_names != expected_names {
        return Err(WeightsError::NetworkMismatch {
            actual: actual_names,
            expected: expected_names,
        });
    }
    for (actual, expected) in actual.iter().zip(expected) {
        check_blocks(&expected.network_name, "input", &actual.inputs, &expected.inputs)?;
        check_blocks(&expected.network_name, "output", &actual.outputs, &expected.outputs)?;
    }
    Ok(())
}

fn check_blocks(
    network_name: &str,
    direction: &'static str,
    actual: &[FeatureBlock],
    expected: &[FeatureBlock],
) -> Result<(), WeightsError> {
    let block_count = actual.len().max(expected.len());
    match (0..block_count).find(|&index| actual.get(index) != expected.get(index)) {
        None => Ok(()),
        Some(index) => Err(WeightsError::LayoutMismatch {
            network_name: network_name.to_owned(),
            direction,
            index,
            actual: actual.get(index).cloned(),
            expected: expected.get(index).cloned(),
        }),
    }
}

/// Checks that layers with these row and column counts connect the inputs of `layout` to its
/// outputs. Each layer has one extra row for the bias unit.
fn check_shapes(shapes: [[usize; 2]; 3], layout: &FeatureLayout) -> Result<(), WeightsError> {
    let input_count = layout.input_count();
    let output_count = layout.output_count();
    let [_, hidden_size] = shapes[0];
    let expected_shapes = [
        [input_count + 1, hidden_size],
        [hidden_size + 1, hidden_size],
        [hidden_size + 1, output_count.next_multiple_of(LANE_COUNT)],
    ];
    if hidden_size == 0 || shapes != expected_shapes {
        let network_name = layout.network_name.clone();
        return Err(WeightsError::ShapeMismatch {
            network_name,
            shapes,
            input_count,
            output_count,
        });
    }
    Ok(())
}

fn write_size(bytes: &mut Vec<u8>, size: usize) {
    bytes.extend((size as u32).to_le_bytes());
}

fn write_string(bytes: &mut Vec<u8>, text: &str) {
    write_size(bytes, text.len());
    bytes.extend(text.as_bytes());
}

fn write_blocks(bytes: &mut Vec<u8>, blocks: &[FeatureBlock]) {
    write_size(bytes, blocks.len());
    for block in blocks {
        write_string(bytes, &block.name);
        write_size(bytes, block.size);
    }
}

fn write_layer(bytes: &mut Vec<u8>, layer: &Layer) {
    write_size(bytes, layer.row_count());
    write_size(bytes, layer.vectors_per_row);
    for row in layer.weights.chunks(layer.vectors_per_row).map(cast_slice::<_, f32>) {
        // The lower bound avoids a division by zero in a row of zeros.
        let max_magnitude = row.iter().fold(1e-9, |max: f32, weight| max.max(weight.abs()));
        let scale = max_magnitude / f32::from(i8::MAX);
        bytes.extend(scale.to_le_bytes());
        bytes.extend(row.iter().map(|weight| (weight / scale).round() as i8 as u8));
    }
}

/// A cursor over a weights file. Every read fails with [`WeightsError::Truncated`] at its end.
struct ByteReader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> ByteReader<'a> {
    fn read_bytes(&mut self, length: usize) -> Result<&'a [u8], WeightsError> {
        let end = self.offset.saturating_add(length);
        let Some(field) = self.bytes.get(self.offset..end) else {
            return Err(WeightsError::Truncated { actual: self.bytes.len(), expected: end });
        };
        self.offset = end;
        Ok(field)
    }

    fn read_u32(&mut self) -> Result<u32, WeightsError> {
        let field = self.read_bytes(size_of::<u32>())?;
        Ok(u32::from_le_bytes(field.as_chunks().0[0]))
    }

    fn read_size(&mut self) -> Result<usize, WeightsError> {
        Ok(self.read_u32()? as usize)
    }

    fn read_string(&mut self) -> Result<String, WeightsError> {
        let length = self.read_size()?;
        Ok(String::from_utf8_lossy(self.read_bytes(length)?).into_owned())
    }

    fn read_list<T>(
        &mut self,
        read_item: impl Fn(&mut Self) -> Result<T, WeightsError>,
    ) -> Result<Vec<T>, WeightsError> {
        let item_count = self.read_size()?;
        (0..item_count).map(|_| read_item(self)).collect()
    }

    fn read_block(&mut self) -> Result<FeatureBlock, WeightsError> {
        Ok(FeatureBlock { name: self.read_string()?, size: self.read_size()? })
    }

    fn read_layout(&mut self) -> Result<FeatureLayout, WeightsError> {
        Ok(FeatureLayout {
            network_name: self.read_string()?,
            inputs: self.read_list(Self::read_block)?,
            outputs: self.read_list(Self::read_block)?,
        })
    }

    fn read_network(&mut self, layout: &FeatureLayout) -> Result<Network, WeightsError> {
        let layers = [self.read_layer()?, self.read_layer()?, self.read_layer()?];
        check_shapes(layers.each_ref().map(|layer| [layer.row_count, layer.column_count]), layout)?;
        Ok(Network { layers: layers.each_ref().map(QuantisedLayer::to_layer) })
    }

    fn read_layer(&mut self) -> Result<QuantisedLayer<'a>, WeightsError> {
        let row_count = self.read_size()?;
        let column_count = self.read_size()?.saturating_mul(LANE_COUNT);
        let row_length = column_count.saturating_add(size_of::<f32>());
        let rows = self.read_bytes(row_count.saturating_mul(row_length))?;
        Ok(QuantisedLayer { row_count, column_count, rows })
    }
}

/// A layer as the file stores it.
struct QuantisedLayer<'a> {
    row_count: usize,
    column_count: usize,
    /// For each row, an `f32` scale and `column_count` signed bytes.
    rows: &'a [u8],
}

impl QuantisedLayer<'_> {
    fn to_layer(&self) -> Layer {
        let vectors_per_row = self.column_count / LANE_COUNT;
        let mut weights = Vec::with_capacity(self.row_count * vectors_per_row);
        for row in self.rows.chunks_exact(size_of::<f32>() + self.column_count) {
            let (scale, values) = row.split_first_chunk().expect("each row starts with its scale");
            let scale = f32::from_le_bytes(*scale);
            let dequantise_vector = |vector: &[u8; LANE_COUNT]| {
                f32x8::from_array(vector.map(|byte| f32::from(byte as i8) * scale))
            };
            weights.extend(values.as_chunks().0.iter().map(dequantise_vector));
        }
        Layer { vectors_per_row, weights }
    }
}

#[cfg(test)]
mod tests;
