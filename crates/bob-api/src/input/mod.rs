//! Reading: from paths and in-memory values to tunes, solos and melodies.

pub(crate) mod audio;
pub(crate) mod beat;
pub(crate) mod corpus;
pub(crate) mod files;
mod input_warnings;
pub(crate) mod melodies;
pub(crate) mod parts;
pub(crate) mod solos;
pub(crate) mod source;
