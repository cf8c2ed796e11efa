//! Reviewing takes, and the licks that are cut from them.

mod collection;
mod export;
mod parts;
mod passage;

pub(crate) use collection::{find_take_path, list_takes};
pub(crate) use export::{export_passage, render_wav};
pub(crate) use parts::{identify_role, transcribe_solo_parts};
pub(crate) use passage::LoadedPassage;
