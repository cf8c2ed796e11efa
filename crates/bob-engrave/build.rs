//! Generates `font.rs` from Verovio's data: the outlines of the Leland music font, and the advance
//! widths of the ASCII characters in Times.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::Path;

use roxmltree::{Document, Node};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The Standard Music Font Layout (SMuFL) code points that `src/notation/font.rs` can request.
const REQUIRED_CODE_POINTS: [RangeInclusive<u32>; 12] = [
    0xE044..=0xE044, // repeat dot
    0xE047..=0xE048, // segno and coda
    0xE050..=0xE054, // G clefs
    0xE062..=0xE066, // F clefs
    0xE080..=0xE089, // time signature digits
    0xE0A0..=0xE0A4, // noteheads
    0xE1D5..=0xE1E7, // quarter note to augmentation dot
    0xE240..=0xE24F, // flags
    0xE260..=0xE264, // accidentals
    0xE4C0..=0xE4C0, // fermata
    0xE4E2..=0xE4ED, // rests
    0xE880..=0xE889, // tuplet digits
];

/// The advance width of a character that the text font lacks.
const DEFAULT_ADVANCE_EMS: f64 = 0.5;

/// The bounding box and the advance width of a glyph, in ems, with y increasing upwards.
struct GlyphMetrics {
    left: f64,
    bottom: f64,
    width: f64,
    height: f64,
    /// The advance width, which is zero if the font specifies none.
    advance: f64,
}

impl GlyphMetrics {
    /// Returns the advance width. If the font specifies none, the side bearings are assumed equal.
    fn resolve_advance(&self) -> f64 {
        if self.advance > 0.0 { self.advance } else { self.width + 2.0 * self.left }
    }
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let source = generate_outline_table()? + &generate_advance_table()?;
    std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("font.rs"), source)?;
    Ok(())
}

/// Generates the source of `OUTLINES`, sorted by code point.
fn generate_outline_table() -> Result<String> {
    let mut source = String::from("static OUTLINES: &[Outline] = &[\n");
    for (code_point, metrics) in read_metrics("Leland.xml")? {
        if !REQUIRED_CODE_POINTS.iter().any(|range| range.contains(&code_point)) {
            continue;
        }
        let resource_path = format!("Leland/{code_point:04X}.xml");
        let document = Document::parse(read_resource(&resource_path)?)?;
        let path_data = document
            .descendants()
            .find_map(|node| node.attribute("d"))
            .ok_or_else(|| format!("{resource_path}: expected a path with a d attribute"))?;
        let GlyphMetrics { left, bottom, width, height, .. } = metrics;
        let bounds_ems = [left, -bottom - height, left + width, -bottom];
        writeln!(
            source,
            "Outline {{ code_point: {code_point}, bounds_ems: {bounds_ems:?}, path_data: {path_data:?} }},"
        )?;
    }
    Ok(source + "];\n")
}

/// Generates the source of `ASCII_ADVANCES_EMS`, indexed by character code.
fn generate_advance_table() -> Result<String> {
    let metrics = read_metrics("text/Times.xml")?;
    let advances: Vec<f64> = (0..128)
        .map(|code| metrics.get(&code).map_or(DEFAULT_ADVANCE_EMS, GlyphMetrics::resolve_advance))
        .collect();
    Ok(format!("static ASCII_ADVANCES_EMS: [f64; 128] = {advances:?};\n"))
}

fn read_resource(path: &str) -> Result<&'static str> {
    let file = verovioxide_data::resource_dir().get_file(path);
    let text = file.and_then(|file| file.contents_utf8());
    Ok(text.ok_or_else(|| format!("{path}: expected a UTF-8 file in verovioxide-data"))?)
}

/// Reads the metrics of every glyph in the font at `path`, keyed by code point.
fn read_metrics(path: &str) -> Result<BTreeMap<u32, GlyphMetrics>> {
    let parse_attribute = |node: Node, name| node.attribute(name)?.parse::<f64>().ok();
    let document = Document::parse(read_resource(path)?)?;
    let units_per_em = parse_attribute(document.root_element(), "units-per-em")
        .ok_or_else(|| format!("{path}: expected a numeric units-per-em attribute"))?;
    let parse_glyph = |node: Node| {
        let code_point = u32::from_str_radix(node.attribute("c")?, 16).ok()?;
        let parse_ems = |name| parse_attribute(node, name).unwrap_or(0.0) / units_per_em;
        let metrics = GlyphMetrics {
            left: parse_ems("x"),
            bottom: parse_ems("y"),
            width: parse_ems("w"),
            height: parse_ems("h"),
            advance: parse_ems("h-a-x"),
        };
        Some((code_point, metrics))
    };
    Ok(document.root_element().children().filter_map(parse_glyph).collect())
}
