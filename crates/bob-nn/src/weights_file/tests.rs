//! Round trips of the weights file, and rejection of malformed or mismatched files.

use bob_music::create_rng;

use super::*;
use crate::layout::LayoutRecorder;

fn create_layout(network_name: &str) -> FeatureLayout {
    let mut layout = FeatureLayout::new(network_name);
    layout.record_input("interval", 3);
    layout.record_input("tempo", 3);
    layout.record_output("class", 5);
    layout
}

fn create_layouts() -> [FeatureLayout; 2] {
    ["pitch", "onset"].map(create_layout)
}

fn create_networks() -> [Network; 2] {
    let rng = &mut create_rng(1, 0);
    create_layouts().map(|layout| Network::new(&layout, 16, rng))
}

fn create_weights_file() -> Vec<u8> {
    encode_weights(&create_layouts(), create_networks().each_ref())
}

/// Returns the error from decoding the test file after `modify_layout` changes the second layout.
fn decode_with_modified_layout(modify_layout: impl FnOnce(&mut FeatureLayout)) -> WeightsError {
    let mut layouts = create_layouts();
    modify_layout(&mut layouts[1]);
    decode_weights(&create_weights_file(), &layouts).unwrap_err()
}

#[test]
fn round_trip_preserves_weights_within_half_a_quantisation_step() {
    let decoded = decode_weights(&create_weights_file(), &create_layouts()).unwrap();
    for (original, decoded) in create_networks().iter().zip(&decoded) {
        for (original, decoded) in original.layers.iter().zip(&decoded.layers) {
            assert_eq!(original.vectors_per_row, decoded.vectors_per_row);
            assert_eq!(original.row_count(), decoded.row_count());
            let [original_rows, decoded_rows] = [original, decoded]
                .map(|layer| layer.weights.chunks(layer.vectors_per_row).map(cast_slice::<_, f32>));
            for (original_row, decoded_row) in original_rows.zip(decoded_rows) {
                let step = original_row.iter().map(|w| w.abs()).fold(0.0, f32::max) / 127.0;
                for (expected, actual) in original_row.iter().zip(decoded_row) {
                    assert!((actual - expected).abs() <= 0.501 * step, "{actual} {expected}");
                }
            }
        }
    }
}

#[test]
fn round_trip_preserves_zero_weights() {
    let layouts = [create_layout("pitch")];
    let [mut network, _] = create_networks();
    network.scale_weights(0.0);
    assert_eq!(decode_weights(&encode_weights(&layouts, [&network]), &layouts), Ok([network]));
}

#[test]
fn decode_weights_rejects_missing_signature() {
    let result = decode_weights(&create_weights_file()[4..], &create_layouts());
    assert_eq!(result, Err(WeightsError::MissingSignature));
}

#[test]
fn decode_weights_rejects_other_version() {
    let mut bytes = create_weights_file();
    bytes[SIGNATURE.len()] = 2;
    let error = decode_weights(&bytes, &create_layouts()).unwrap_err();
    assert_eq!(error.to_string(), "unsupported weights format version 2: expected version 1");
}

#[test]
fn decode_weights_rejects_reordered_blocks_of_equal_size() {
    assert_eq!(
        decode_with_modified_layout(|layout| layout.inputs.swap(0, 1)).to_string(),
        "the onset network was trained on a different feature layout: input block 0 is \
         \"interval\" of size 3 in the weights file, but \"tempo\" of size 3 in the feature \
         extractor; retrain the model"
    );
}

#[test]
fn decode_weights_rejects_resized_blocks_with_equal_total() {
    let error = decode_with_modified_layout(|layout| {
        layout.inputs[0].size += 1;
        layout.inputs[1].size -= 1;
    });
    std::assert_matches!(error, WeightsError::LayoutMismatch { direction: "input", index: 0, .. });
}

#[test]
fn decode_weights_rejects_added_or_removed_block() {
    std::assert_matches!(
        decode_with_modified_layout(|layout| layout.record_output("extra", 1)),
        WeightsError::LayoutMismatch { direction: "output", index: 1, actual: None, .. }
    );
    std::assert_matches!(
        decode_with_modified_layout(|layout| layout.inputs.truncate(1)),
        WeightsError::LayoutMismatch { direction: "input", index: 1, expected: None, .. }
    );
}

#[test]
fn decode_weights_rejects_reordered_or_missing_network() {
    let bytes = create_weights_file();
    std::assert_matches!(
        decode_weights(&bytes, &["onset", "pitch"].map(create_layout)),
        Err(WeightsError::NetworkMismatch { .. })
    );
    std::assert_matches!(
        decode_weights(&bytes, &[create_layout("pitch")]),
        Err(WeightsError::NetworkMismatch { .. })
    );
}

#[test]
fn decode_weights_rejects_layers_that_contradict_the_header() {
    let mut layouts = create_layouts();
    layouts[0].record_input("extra", 1);
    let bytes = encode_weights(&layouts, create_networks().each_ref());
    std::assert_matches!(
        decode_weights(&bytes, &layouts),
        Err(WeightsError::ShapeMismatch { input_count: 7, .. })
    );
}

#[test]
fn decode_weights_rejects_every_truncation() {
    let bytes = create_weights_file();
    for length in SIGNATURE.len()..bytes.len() {
        std::assert_matches!(
            decode_weights(&bytes[..length], &create_layouts()),
            Err(WeightsError::Truncated { actual, .. }) if actual == length
        );
    }
}

#[test]
fn decode_weights_rejects_trailing_bytes() {
    let mut bytes = create_weights_file();
    let expected = bytes.len();
    bytes.push(0);
    let result = decode_weights(&bytes, &create_layouts());
    assert_eq!(result, Err(WeightsError::TrailingBytes { actual: expected + 1, expected }));
}

#[test]
fn corrupting_any_byte_causes_no_panic() {
    let original = create_weights_file();
    for offset in 0..original.len() {
        for value in [0, u8::MAX] {
            let mut bytes = original.clone();
            bytes[offset] = value;
            for network in decode_weights(&bytes, &create_layouts()).iter().flatten() {
                assert_eq!(network.evaluate_dense(&[1.0; 6]).outputs().len(), LANE_COUNT);
            }
        }
    }
}
