//! Reader and writer for MusicXML, uncompressed or in an `.mxl` archive.

mod archive;
mod attributes;
mod bar_remarks;
mod chord_timing;
mod constants;
mod expression;
mod harmony;
mod measure;
mod measure_repeat;
mod measure_style;
mod navigation;
mod note;
mod padding;
mod read;
mod write;
mod write_note;
mod xml;

pub use archive::compress_document;
pub(crate) use archive::extract_document;
pub(crate) use harmony::find_kind_suffix;
pub(crate) use read::read_score;
pub use write::write_score;
