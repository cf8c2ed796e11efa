//! A multilayer perceptron with sparse inputs and two rectified hidden layers.
//!
//! A feature extractor reports its named blocks of inputs and outputs to a [`LayoutRecorder`]. The
//! resulting [`FeatureLayout`] sizes a new [`Network`], and [`encode_weights`] stores it in the
//! header of the weights file. [`decode_weights`] rejects a file whose layout differs from the
//! extractor's, so weights cannot be applied to features that were reordered or resized.

#![warn(missing_docs)]

mod layer;
mod layout;
mod network;
mod softmax;
mod weights_error;
mod weights_file;

pub use layout::{FeatureBlock, FeatureLayout, LayoutRecorder, NullRecorder};
pub use network::{ForwardPass, Network, SparseActivations};
pub use softmax::softmax;
pub use weights_error::WeightsError;
pub use weights_file::{WEIGHTS_FORMAT_VERSION, decode_weights, encode_weights};
