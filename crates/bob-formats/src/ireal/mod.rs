//! Reader for iReal Pro links, alone or in an exported HTML playlist.

mod link;
mod progression;

pub(crate) use link::read_links;
