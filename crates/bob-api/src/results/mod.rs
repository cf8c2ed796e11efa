//! The results of the commands.

pub(crate) mod classification;
pub(crate) mod music;
pub(crate) mod patterns;
pub(crate) mod piece_indices;
pub(crate) mod player;
pub(crate) mod prediction_table;
pub(crate) mod predictions;
pub(crate) mod report;
pub(crate) mod style;
pub(crate) mod thesis;
