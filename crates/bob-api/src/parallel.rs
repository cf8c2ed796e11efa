//! A parallel map that leaves the thread pool alone when there is nothing to share.

use rayon::prelude::*;

/// Maps `items` in order on all cores. A single item runs on the calling thread, which spares a short
/// command the cost of starting the global thread pool.
pub(crate) fn map_in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    function: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if items.len() == 1 {
        items.into_iter().map(function).collect()
    } else {
        items.into_par_iter().map(function).collect()
    }
}
