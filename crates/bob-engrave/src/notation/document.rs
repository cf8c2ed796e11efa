//! Rendering of sheets as self-contained SVG and HTML documents.

use std::collections::BTreeSet;

use super::canvas::Canvas;
use super::font::{FONT_FAMILIES, fit_font_size, measure_text, render_definitions};
use super::geometry::{SHEET_WIDTH, SvgLength};
use super::sheet::Sheet;
use crate::markup::{escape_attribute, escape_text};

const PAGE_MARGIN: f64 = 40.0;
const TITLE_FONT_SIZE: f64 = 34.0;
const ROW_GAP: f64 = 6.0;

/// The colours of the note functions. They are from Okabe and Ito's palette, which is
/// distinguishable with colour vision deficiency.
const FUNCTION_COLOURS_CSS: &str = ".coloured .colour{fill:#0072b2}.coloured .approach{fill:#009e73}\
    .coloured .outside{fill:#d55e00}";

/// Renders `sheets`, stacked vertically, as one SVG document.
pub fn render_sheets_svg(sheets: &[Sheet]) -> String {
    let mut canvas = Canvas::default();
    for sheet in sheets {
        canvas.append_below(&sheet.draw_with_title(), PAGE_MARGIN);
    }
    let rows = sheets.iter().flat_map(|sheet| &sheet.rows);
    let max_row_width = rows.map(|row| row.width).fold(SHEET_WIDTH, f64::max);
    let width = (max_row_width + 2.0 * PAGE_MARGIN).round();
    let height = (canvas.find_bottom() + PAGE_MARGIN).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"-{PAGE_MARGIN} 0 {width} {height}\" font-family=\"{FONT_FAMILIES}\">\n\
         <style>{FUNCTION_COLOURS_CSS}</style>\n{}\n<rect class=\"paper\" x=\"-{PAGE_MARGIN}\" width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        render_definitions(&canvas.used_glyphs),
        canvas.svg
    )
}

/// Renders the start of an HTML document with `title`. The caller appends the output of
/// [`Sheet::render_html_section`] for each sheet.
pub fn render_html_head(title: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{}</title>\n\
         <style>@page{{margin:15mm}}body{{max-width:{SHEET_WIDTH}px;margin:2rem auto;padding:0 1rem;background:#fff;color:#000;font-family:{FONT_FAMILIES}}}\
         h1{{margin:0;font-weight:400;text-align:center;overflow-wrap:anywhere;break-after:avoid}}\
         section{{margin-bottom:3rem}}svg{{display:block;overflow:visible;break-inside:avoid}}.heading{{break-after:avoid}}\
         @media screen{{section+section{{content-visibility:auto;contain-intrinsic-height:auto 600px}}}}\
         @media print{{body,section{{margin:0;padding:0}}section+section{{margin-top:2rem}}}}{FUNCTION_COLOURS_CSS}</style>\n",
        escape_text(title)
    )
}

impl Sheet {
    /// Renders the sheet as a `<section>`, to follow [`render_html_head`]. Each row is a separate
    /// `<svg>` element, so that a printed page never breaks inside a row.
    pub fn render_html_section(&self) -> String {
        let canvases = self.rows.iter().map(|row| &row.canvas).chain([&self.heading]);
        let glyphs: BTreeSet<_> = canvases.flat_map(|canvas| &canvas.used_glyphs).collect();
        let compute_height = |canvas: &Canvas| canvas.find_bottom().ceil() + ROW_GAP;
        let mut html = format!(
            "<section class=\"{}\">\n<h1>{}</h1>\n<svg class=\"heading\" viewBox=\"0 0 {SHEET_WIDTH} {}\">{}{}</svg>\n",
            self.css_class(),
            escape_text(&self.title),
            compute_height(&self.heading),
            render_definitions(glyphs),
            self.heading.svg
        );
        let title = escape_attribute(&self.title);
        for (row_number, row) in (1..).zip(&self.rows) {
            html += &format!(
                "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{title}, row {row_number}\">{}</svg>\n",
                SvgLength(row.width),
                compute_height(&row.canvas),
                row.canvas.svg
            );
        }
        html + "</section>\n"
    }

    fn css_class(&self) -> &'static str {
        if self.has_function_colours { "coloured" } else { "plain" }
    }

    /// Draws the centred title, the heading and all rows on one canvas.
    fn draw_with_title(&self) -> Canvas {
        let mut canvas = Canvas::default();
        canvas.push_markup(format_args!(r#"<g class="{}">"#, self.css_class()));
        let font_size = fit_font_size(&self.title, TITLE_FONT_SIZE, SHEET_WIDTH);
        let title_x = (SHEET_WIDTH - measure_text(&self.title, font_size)) / 2.0;
        canvas.draw_text("title", &self.title, (title_x, TITLE_FONT_SIZE), font_size);
        canvas.append_below(&self.heading, 0.0);
        for row in &self.rows {
            canvas.append_below(&row.canvas, ROW_GAP);
        }
        canvas.push_markup("</g>");
        canvas
    }
}
