//! Builders of MusicXML test input.

use std::io::{Cursor, Write};

use bob_music::Score;

use crate::common::read_score;

/// Builds a partwise document. Each of `parts` lists the contents of its measures.
pub fn build_document(parts: &[&[&str]]) -> String {
    let mut document =
        "<?xml version=\"1.0\"?>\n<!DOCTYPE score-partwise PUBLIC \"a\" \"b\">\n<score-partwise>"
            .to_owned();
    for measures in parts {
        document += "<part>";
        for contents in *measures {
            document += &format!("<measure number=\"X1\">{contents}</measure>\n");
        }
        document += "</part>";
    }
    document + "</score-partwise>"
}

/// Reads a document with one part that has these `measures`.
pub fn read_measures(measures: &[&str]) -> Score {
    read_score(build_document(&[measures]))
}

/// Builds a `<note>` with a `pitch` such as `C4`, followed by `extra_children`.
pub fn build_note(pitch: &str, duration: u32, extra_children: &str) -> String {
    let (step, octave) = pitch.split_at(1);
    format!(
        "<note><pitch><step>{step}</step><octave>{octave}</octave></pitch><duration>{duration}</duration>{extra_children}</note>"
    )
}

pub fn build_whole_note(pitch: &str) -> String {
    build_note(pitch, 4, "")
}

pub fn build_text_direction(text: &str) -> String {
    format!("<direction><direction-type><words>{text}</words></direction-type></direction>")
}

/// Builds a zip archive from the path and the contents of each of `entries`.
pub fn build_archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in entries {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Builds a `<harmony>` with the natural `root`, followed by `extra_children`.
pub fn build_harmony(root: char, kind: &str, extra_children: &str) -> String {
    format!(
        "<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{extra_children}</harmony>"
    )
}

pub fn build_triad(root: char) -> String {
    build_harmony(root, "major", "")
}

pub fn build_rest(duration: u32) -> String {
    format!("<note><rest/><duration>{duration}</duration></note>")
}

/// Builds `<attributes>` that contain the measure style `style`.
pub fn build_measure_style(style: &str) -> String {
    format!("<attributes><measure-style>{style}</measure-style></attributes>")
}
