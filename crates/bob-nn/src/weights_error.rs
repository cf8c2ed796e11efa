//! The reasons for rejecting a weights file.

use crate::layout::FeatureBlock;

/// An error from [`decode_weights`](crate::decode_weights).
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WeightsError {
    /// The bytes do not start with the signature of a weights file.
    #[error("not a weights file: expected the signature \"BOBW\" at byte 0")]
    MissingSignature,
    /// The file has a format version that this code cannot read.
    #[error("unsupported weights format version {actual}: expected version {expected}")]
    UnsupportedVersion {
        /// The version in the file.
        actual: u32,
        /// The version that this code reads.
        expected: u32,
    },
    /// The file holds different networks, or holds them in a different order.
    #[error("the weights file holds the networks {actual:?}: expected {expected:?}")]
    NetworkMismatch {
        /// The network names in the file.
        actual: Vec<String>,
        /// The network names of the caller's layouts.
        expected: Vec<String>,
    },
    /// A network was trained on a different feature layout.
    #[error(
        "the {network_name} network was trained on a different feature layout: {direction} block \
         {index} is {} in the weights file, but {} in the feature extractor; retrain the model",
        describe_block(.actual),
        describe_block(.expected)
    )]
    LayoutMismatch {
        /// The name of the network.
        network_name: String,
        /// Either `"input"` or `"output"`.
        direction: &'static str,
        /// The index of the first block that differs.
        index: usize,
        /// The block in the file, or `None` if the file has fewer blocks.
        actual: Option<FeatureBlock>,
        /// The block in the caller's layout, or `None` if that has fewer blocks.
        expected: Option<FeatureBlock>,
    },
    /// The dimensions of the layers do not match each other or the feature layout.
    #[error(
        "the {network_name} network has layers of {shapes:?} rows and columns: expected connected \
         layers with {input_count} inputs and {output_count} outputs"
    )]
    ShapeMismatch {
        /// The name of the network.
        network_name: String,
        /// The row count and padded column count of each layer in the file.
        shapes: [[usize; 2]; 3],
        /// The number of input units in the layout.
        input_count: usize,
        /// The number of output units in the layout.
        output_count: usize,
    },
    /// The file ends before its last network does.
    #[error("truncated weights file of {actual} bytes: expected at least {expected} bytes")]
    Truncated {
        /// The length of the file in bytes.
        actual: usize,
        /// The length needed to read the next field.
        expected: usize,
    },
    /// The file continues after its last network.
    #[error("weights file of {actual} bytes has trailing data: expected {expected} bytes")]
    TrailingBytes {
        /// The length of the file in bytes.
        actual: usize,
        /// The offset at which the last network ends.
        expected: usize,
    },
}

fn describe_block(block: &Option<FeatureBlock>) -> String {
    block.as_ref().map_or_else(|| "absent".to_owned(), FeatureBlock::to_string)
}
