//! Reader for Humdrum `**kern`. The format stores sounding pitch, so `*ITr` is not applied.

mod harmony;
mod read;
mod ties;
mod token;

pub(crate) use read::read_segments;
