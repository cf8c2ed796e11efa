//! The names, sizes and order of a network's input and output blocks.

use std::fmt::{self, Display};

/// A group of input or output units that encodes one feature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeatureBlock {
    /// The name that the feature extractor gives the block.
    pub name: String,
    /// The number of units in the block.
    pub size: usize,
}

impl Display for FeatureBlock {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} of size {}", self.name, self.size)
    }
}

/// The meaning of a network's input and output units.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeatureLayout {
    /// The name of the network, which is stored with its blocks and quoted in errors.
    pub network_name: String,
    /// The input blocks, in order. The bias unit precedes them and belongs to none.
    pub inputs: Vec<FeatureBlock>,
    /// The output blocks, in order.
    pub outputs: Vec<FeatureBlock>,
}

impl FeatureLayout {
    /// Creates a layout with no blocks.
    pub fn new(network_name: &str) -> Self {
        Self { network_name: network_name.to_owned(), inputs: Vec::new(), outputs: Vec::new() }
    }

    /// Returns the number of input units, excluding the bias unit.
    pub fn input_count(&self) -> usize {
        self.inputs.iter().map(|block| block.size).sum()
    }

    /// Returns the number of output units.
    pub fn output_count(&self) -> usize {
        self.outputs.iter().map(|block| block.size).sum()
    }
}

/// Receives the name and size of each block as a feature extractor emits it.
///
/// An extractor that is generic over this trait is its own description: running it with a
/// [`FeatureLayout`] yields the layout, and running it with [`NullRecorder`] adds no cost.
pub trait LayoutRecorder {
    /// Records the next block of `size` input units.
    fn record_input(&mut self, name: impl Display, size: usize);

    /// Records the next block of `size` output units.
    fn record_output(&mut self, name: impl Display, size: usize);
}

impl LayoutRecorder for FeatureLayout {
    fn record_input(&mut self, name: impl Display, size: usize) {
        self.inputs.push(FeatureBlock { name: name.to_string(), size });
    }

    fn record_output(&mut self, name: impl Display, size: usize) {
        self.outputs.push(FeatureBlock { name: name.to_string(), size });
    }
}

/// A [`LayoutRecorder`] that discards every block, for inference and training.
#[derive(Debug, Clone, Copy)]
pub struct NullRecorder;

impl LayoutRecorder for NullRecorder {
    #[inline(always)]
    fn record_input(&mut self, _name: impl Display, _size: usize) {}

    #[inline(always)]
    fn record_output(&mut self, _name: impl Display, _size: usize) {}
}
