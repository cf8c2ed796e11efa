//! One fully connected layer, and its sparse matrix-vector product.

use bob_music::SeededRng;
use rand::RngExt;
use wide::bytemuck::{cast_slice, cast_slice_mut};
use wide::f32x8;

/// The number of values in one SIMD vector.
pub(crate) const LANE_COUNT: usize = 8;

/// A weight matrix with one row for each input unit, including the bias unit.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Layer {
    /// The length of a row in SIMD vectors. Rows are padded to a whole number of vectors.
    pub vectors_per_row: usize,
    /// The weights in row-major order.
    pub weights: Vec<f32x8>,
}

impl Layer {
    /// Creates a layer whose weights are uniformly distributed in `-max_weight..max_weight`.
    pub fn with_random_weights(
        row_count: usize,
        column_count: usize,
        max_weight: f32,
        rng: &mut SeededRng,
    ) -> Self {
        let vectors_per_row = column_count.div_ceil(LANE_COUNT);
        let sample_vector = |_| {
            f32x8::from_array(std::array::from_fn(|_| max_weight * rng.random_range(-1.0..1.0)))
        };
        let weights = (0..row_count * vectors_per_row).map(sample_vector).collect();
        Self { vectors_per_row, weights }
    }

    pub fn row_count(&self) -> usize {
        self.weights.len() / self.vectors_per_row
    }

    /// Returns the weighted sum for each output unit, given the non-zero `(unit, value)` inputs.
    pub fn compute_sums(&self, inputs: &[(u32, f32)]) -> Vec<f32x8> {
        let mut sums = vec![f32x8::ZERO; self.vectors_per_row];
        sum_weighted_rows(cast_slice(&self.weights), inputs, cast_slice_mut(&mut sums));
        sums
    }
}

/// Sets `sums` to the sum of the rows of `weights` that `inputs` selects, each times its value.
///
/// The order of the additions does not depend on the vector width, so the result is identical on
/// every processor.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn sum_weighted_rows(weights: &[f32], inputs: &[(u32, f32)], sums: &mut [f32]) {
    let mut column = 0;
    while column < sums.len() {
        column += match sums.len() - column {
            64.. => sum_column_block::<64>(weights, inputs, sums, column),
            32.. => sum_column_block::<32>(weights, inputs, sums, column),
            16.. => sum_column_block::<16>(weights, inputs, sums, column),
            _ => sum_column_block::<8>(weights, inputs, sums, column),
        };
    }
}

/// Computes `WIDTH` of the `sums`, starting at `first_column`, and returns `WIDTH`.
///
/// `WIDTH` is small enough for the accumulators to stay in registers.
#[inline(always)]
fn sum_column_block<const WIDTH: usize>(
    weights: &[f32],
    inputs: &[(u32, f32)],
    sums: &mut [f32],
    first_column: usize,
) -> usize {
    let mut accumulators = [0.0; WIDTH];
    for &(unit, value) in inputs {
        let row = &weights[unit as usize * sums.len() + first_column..][..WIDTH];
        for (accumulator, weight) in accumulators.iter_mut().zip(row) {
            *accumulator += weight * value;
        }
    }
    sums[first_column..][..WIDTH].copy_from_slice(&accumulators);
    WIDTH
}
