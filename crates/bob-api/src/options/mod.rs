//! Groups of options that several commands share.

pub(crate) mod beat;
pub(crate) mod checks;
pub(crate) mod choice;
pub(crate) mod engine;
pub(crate) mod folds;
pub(crate) mod melody;
pub(crate) mod model;
pub(crate) mod pins;
pub(crate) mod selection;
pub(crate) mod solo;
pub(crate) mod sound;
