//! Rows of notation for the page: the two that follow a jam, and all the rows of a take.

mod live_rows;
mod rows;

pub(crate) use live_rows::LiveNotation;
pub(crate) use rows::{engrave_blank_rows, engrave_take};
