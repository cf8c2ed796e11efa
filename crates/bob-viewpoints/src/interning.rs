//! Interning of values in a short list.

/// Returns the index of `item` in `list`, appending it first if it is absent.
pub(crate) fn find_or_insert<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|existing| *existing == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
