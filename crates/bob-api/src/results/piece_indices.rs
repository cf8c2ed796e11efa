//! Selecting some of the pieces of a result by index.

use crate::error::{InputError, Result};

/// Clones the `items` at `indices`, in that order. Fails if `indices` is empty or out of range.
pub(super) fn clone_at_indices<T: Clone>(items: &[T], indices: &[usize]) -> Result<Vec<T>> {
    if indices.is_empty() || indices.iter().any(|&index| index >= items.len()) {
        let indices = indices.to_vec();
        return Err(InputError::InvalidPieceIndices { indices, piece_count: items.len() }.into());
    }
    Ok(indices.iter().map(|&index| items[index].clone()).collect())
}
