//! The drawing surface for plots, and its rendering as SVG and HTML documents.

use std::fmt::Display;

use crate::markup::{append_markup, escape_text};

const FIGURE_WIDTH: f64 = 1000.0;
/// The x coordinate of the left edge of the plot area.
pub(crate) const PLOT_LEFT: f64 = 52.0;
/// The x coordinate of the right edge of the plot area.
pub(crate) const PLOT_RIGHT: f64 = FIGURE_WIDTH - 12.0;
pub(crate) const TITLE_BASELINE: f64 = 28.0;
const TITLE_HEIGHT: f64 = 36.0;

const STYLESHEET: &str = "text{font:11px system-ui,sans-serif;fill:#675f53}\
    .title{font:600 16px Georgia,serif;fill:#22201d}.right{text-anchor:end}.centre{text-anchor:middle}\
    .rule{stroke:#e4ddd0}.barline{stroke:#c9c0af}";

/// A plot, stored as SVG elements. All figures have the same width, and their heights vary.
#[derive(Debug, Clone, Default)]
pub struct Figure {
    /// The height so far. A plot increases it as it adds rows.
    pub(crate) height: f64,
    elements: String,
}

impl Figure {
    pub(crate) fn with_title(title: &str) -> Self {
        let mut figure = Self { height: TITLE_HEIGHT, ..Self::default() };
        figure.draw_text("title", (PLOT_LEFT, TITLE_BASELINE), title);
        figure
    }

    pub(crate) fn push_element(&mut self, element: impl Display) {
        append_markup(&mut self.elements, element);
        self.elements.push('\n');
    }

    pub(crate) fn draw_text(&mut self, class: &str, (x, y): (f64, f64), text: &str) {
        self.push_element(format_args!(
            r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#,
            escape_text(text)
        ));
    }

    pub(crate) fn draw_line(&mut self, class: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        self.push_element(format_args!(
            r#"<path class="{class}" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"/>"#
        ));
    }

    /// Draws a horizontal grid line at `y` from `left` to `right`, with `label` to its left.
    pub(crate) fn draw_grid_line(&mut self, left: f64, right: f64, y: f64, label: &str) {
        self.draw_line("rule", (left, y), (right, y));
        self.draw_text("right", (left - 6.0, y + 4.0), label);
    }

    /// Draws a rectangle that is filled with `colour`, and shows `tooltip` on hover.
    pub(crate) fn draw_rectangle(
        &mut self,
        [x, y, width, height]: [f64; 4],
        colour: &str,
        tooltip: &str,
    ) {
        self.push_element(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="1" fill="{colour}"><title>{}</title></rect>"#,
            escape_text(tooltip)
        ));
    }
}

/// Renders `figures`, stacked vertically, as one SVG document.
pub fn render_figures_svg(figures: &[Figure]) -> String {
    let mut groups = String::new();
    let mut height = 0.0;
    for figure in figures {
        append_markup(
            &mut groups,
            format_args!("<g transform=\"translate(0 {height:.0})\">\n{}</g>\n", figure.elements),
        );
        height += figure.height;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{FIGURE_WIDTH}\" height=\"{height:.0}\" viewBox=\"0 0 {FIGURE_WIDTH} {height:.0}\">\n\
         <style>{STYLESHEET}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fffdf8\"/>\n{groups}</svg>\n"
    )
}

/// Renders `figures` as an HTML document, below the plain text of `title` and `introduction`. The
/// browser lays out only the visible figures, so the document may contain thousands.
pub fn render_figures_html(title: &str, introduction: &str, figures: &[Figure]) -> String {
    let render_figure = |Figure { height, elements }: &Figure| {
        format!(
            "<figure style=\"aspect-ratio:{FIGURE_WIDTH}/{height:.0}\"><svg viewBox=\"0 0 {FIGURE_WIDTH} {height:.0}\">\n{elements}</svg></figure>\n"
        )
    };
    let title = escape_text(title);
    let introduction = escape_text(introduction);
    let figures_html: String = figures.iter().map(render_figure).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>body{{max-width:1100px;margin:2rem auto;padding:0 1rem;background:#fffdf8;font:15px/1.4 system-ui,sans-serif}}\
         h1{{font-family:Georgia,serif}}p{{white-space:pre-line}}\
         figure{{margin:0;content-visibility:auto;break-inside:avoid}}{STYLESHEET}</style>\n\
         <h1>{title}</h1>\n<p>{introduction}</p>\n{figures_html}</html>\n"
    )
}
