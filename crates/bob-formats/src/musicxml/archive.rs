//! Reading and writing of the zip archive of an `.mxl` file.

use std::fmt::Display;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml::{decode_document, parse_document};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::limits::{MAX_FILE_BYTES, MAX_FILE_MEGABYTES};
use crate::remark::RemarkCollector;

const CONTAINER_PATH: &str = "META-INF/container.xml";
const SCORE_PATH: &str = "score.musicxml";
const MEDIA_TYPE: &str = "application/vnd.recordare.musicxml";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Extracts the MusicXML document, which is the first root file that the container lists. If the
/// container is unusable, it is the archive's only score, and `remarks` gets the cause.
pub(crate) fn extract_document(bytes: &[u8], remarks: &mut RemarkCollector) -> Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(create_archive_error)?;
    let cause = match find_root_file(&mut archive) {
        Ok(path) => return extract_entry(&mut archive, &path),
        Err(cause) => cause,
    };
    match &list_score_paths(&archive)[..] {
        [path] => {
            let message = format!("{CONTAINER_PATH} {cause}, so the archive's only score was read");
            remarks.add(Location::Unknown, message);
            extract_entry(&mut archive, path)
        }
        paths => Err(ReadError::new_malformed(format!(
            "{CONTAINER_PATH} {cause}, and the zip archive has {} .xml or .musicxml files: \
             expected compressed MusicXML with one score",
            paths.len()
        ))),
    }
}

/// Returns the path of the first root file in the container, or the reason why there is none.
fn find_root_file(archive: &mut Archive) -> std::result::Result<String, &'static str> {
    let bytes = extract_entry(archive, CONTAINER_PATH).map_err(|_| "is missing or unreadable")?;
    let text = decode_document(&bytes, &mut RemarkCollector::default());
    let container = parse_document(&text).map_err(|_| "is not valid XML")?;
    let root_file = container.descendants().find(|node| node.has_tag_name("rootfile"));
    let path = root_file.and_then(|node| node.attribute("full-path")).ok_or("lists no score")?;
    archive.index_for_name(path).map(|_| path.to_owned()).ok_or("lists a missing file")
}

/// Returns the paths of the entries that may be scores, omitting metadata and hidden files.
fn list_score_paths(archive: &Archive) -> Vec<String> {
    let is_score = |path: &String| {
        let path = path.to_lowercase();
        (path.ends_with(".xml") || path.ends_with(".musicxml"))
            && !path.split(['/', '\\']).any(|name| name == "meta-inf" || name.starts_with("._"))
    };
    archive.file_names().flatten().map(String::from).filter(is_score).collect()
}

/// Decompresses the entry at `path`. Fails if it is missing or exceeds [`MAX_FILE_BYTES`].
fn extract_entry(archive: &mut Archive, path: &str) -> Result<Vec<u8>> {
    let create_size_error = || {
        ReadError::new_over_limit(format!(
            "zip entry {} exceeds the limit of {MAX_FILE_MEGABYTES} MB when decompressed",
            quote_excerpt(path)
        ))
    };
    let entry = archive.by_name(path).map_err(|_| {
        ReadError::new_malformed(format!(
            "the zip archive has no readable entry {}: expected compressed MusicXML",
            quote_excerpt(path)
        ))
    })?;
    if entry.size() > MAX_FILE_BYTES as u64 {
        return Err(create_size_error());
    }
    // The declared size may be wrong, so the decompressed size is also limited.
    let mut contents = Vec::with_capacity(entry.size() as usize);
    entry
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut contents)
        .map_err(create_archive_error)?;
    if contents.len() > MAX_FILE_BYTES {
        return Err(create_size_error());
    }
    Ok(contents)
}

fn create_archive_error(cause: impl Display) -> ReadError {
    ReadError::new_malformed(format!("corrupt zip archive ({cause}): expected compressed MusicXML"))
}

/// Compresses the MusicXML `document` into the bytes of an `.mxl` file.
///
/// # Errors
///
/// Returns any error from the zip encoder.
pub fn compress_document(document: &str) -> std::io::Result<Vec<u8>> {
    let container = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><container><rootfiles><rootfile full-path="{SCORE_PATH}" media-type="{MEDIA_TYPE}+xml"/></rootfiles></container>"#
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents, method) in [
        ("mimetype", MEDIA_TYPE, CompressionMethod::Stored),
        (CONTAINER_PATH, &container, CompressionMethod::Deflated),
        (SCORE_PATH, document, CompressionMethod::Deflated),
    ] {
        archive.start_file(path, SimpleFileOptions::default().compression_method(method))?;
        archive.write_all(contents.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}
