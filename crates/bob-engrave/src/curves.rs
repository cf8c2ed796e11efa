//! A row of small line charts, each of two proportions against an integer count.

use crate::figure::{Figure, PLOT_LEFT, PLOT_RIGHT};

const PANEL_HEIGHT: f64 = 170.0;
const PANEL_GAP: f64 = 44.0;
/// The vertical axis extends at least to this value.
const MIN_AXIS_LIMIT: f64 = 0.3;
const CURVE_COLOURS: [&str; 2] = ["#2f6690", "#c4451c"];
/// The horizontal shift of each curve, which prevents their range bars from overlapping.
const CURVE_X_OFFSETS: [f64; 2] = [-2.0, 2.0];
const SELECTION_COLOUR: &str = "#f3ecdc";

/// A proportion that was measured over several runs, at each count from 1.
pub struct Curve {
    /// The label in the legend and the tooltips.
    pub name: &'static str,
    /// The minimum, mean and maximum over the runs. The first point is for a count of 1.
    pub points: Vec<[f64; 3]>,
    /// A threshold, which is drawn as a dashed horizontal line.
    pub threshold: f64,
}

/// One chart of the row that [`plot_curves`] draws.
pub struct CurvePanel {
    /// The text above the chart.
    pub title: String,
    /// The two curves, which must have the same number of points.
    pub curves: [Curve; 2],
    /// The count whose column is shaded.
    pub selected_count: usize,
}

/// The mapping from counts and proportions to the coordinates of one panel.
struct PanelAxes {
    left: f64,
    width: f64,
    bottom: f64,
    /// The horizontal distance between consecutive counts.
    column_width: f64,
    /// The limit of the vertical axis, as a whole number of tenths.
    limit_tenths: f64,
}

impl PanelAxes {
    fn compute_x(&self, count: usize) -> f64 {
        self.left + (count as f64 - 0.5) * self.column_width
    }

    fn compute_y(&self, proportion: f64) -> f64 {
        self.bottom - PANEL_HEIGHT * proportion * 10.0 / self.limit_tenths
    }
}

/// Plots `panels` side by side on a common vertical scale. `x_label` names the quantity counted.
pub fn plot_curves(title: &str, x_label: &str, panels: &[CurvePanel]) -> Figure {
    let mut figure = Figure::with_title(title);
    let max_proportion = panels
        .iter()
        .flat_map(|panel| &panel.curves)
        .flat_map(|curve| &curve.points)
        .map(|&[_min, _mean, max]| max)
        .fold(MIN_AXIS_LIMIT, f64::max);
    let limit_tenths = (max_proportion * 10.0).ceil();
    let bottom = figure.height + 28.0 + PANEL_HEIGHT;
    let width = (PLOT_RIGHT - PLOT_LEFT + PANEL_GAP) / panels.len() as f64 - PANEL_GAP;
    for (index, panel) in panels.iter().enumerate() {
        let left = PLOT_LEFT + index as f64 * (width + PANEL_GAP);
        let column_width = width / panel.curves[0].points.len() as f64;
        let axes = PanelAxes { left, width, bottom, column_width, limit_tenths };
        draw_axes(&mut figure, &axes, panel, x_label);
        for (index, curve) in panel.curves.iter().enumerate() {
            draw_curve(&mut figure, &axes, curve, CURVE_COLOURS[index], CURVE_X_OFFSETS[index]);
        }
    }
    draw_legend(&mut figure, panels.first().map_or(&[], |panel| &panel.curves), bottom);
    figure.height = bottom + 70.0;
    figure
}

/// Draws the title, the shaded column, the grid and the axis labels of `panel`.
fn draw_axes(figure: &mut Figure, axes: &PanelAxes, panel: &CurvePanel, x_label: &str) {
    let PanelAxes { left, width, bottom, column_width, limit_tenths } = *axes;
    let top = bottom - PANEL_HEIGHT;
    figure.draw_text("", (left, top - 10.0), &panel.title);
    let selection_left = axes.compute_x(panel.selected_count) - column_width / 2.0;
    let selection = [selection_left, top, column_width, PANEL_HEIGHT];
    figure.draw_rectangle(selection, SELECTION_COLOUR, "In use");
    for tenths in 0..=limit_tenths as u8 {
        let proportion = f64::from(tenths) / 10.0;
        let label = format!("{proportion:.1}");
        figure.draw_grid_line(left, left + width, axes.compute_y(proportion), &label);
    }
    for count in 1..=panel.curves[0].points.len() {
        figure.draw_text("centre", (axes.compute_x(count), bottom + 15.0), &count.to_string());
    }
    figure.draw_text("centre", (left + width / 2.0, bottom + 31.0), x_label);
}

/// Draws the range bars and the means of `curve`, the line through the means, and its threshold.
fn draw_curve(figure: &mut Figure, axes: &PanelAxes, curve: &Curve, colour: &str, x_offset: f64) {
    let mut polyline_points = String::new();
    for (count, &[min, mean, max]) in (1..).zip(&curve.points) {
        let x = axes.compute_x(count) + x_offset;
        let [min_y, mean_y, max_y] = [min, mean, max].map(|value| axes.compute_y(value));
        let tooltip = format!("{} {mean:.2}, from {min:.2} to {max:.2}", curve.name);
        figure.draw_rectangle([x - 0.5, max_y, 1.0, min_y - max_y], colour, &tooltip);
        figure.draw_rectangle([x - 2.5, mean_y - 2.5, 5.0, 5.0], colour, &tooltip);
        polyline_points += &format!("{x:.1},{mean_y:.1} ");
    }
    let PanelAxes { left, width, .. } = axes;
    let threshold_y = axes.compute_y(curve.threshold);
    figure.push_element(format_args!(
        r#"<g fill="none" stroke="{colour}"><polyline points="{polyline_points}"/><path stroke-dasharray="3 4" d="M{left:.1} {threshold_y:.1}h{width:.1}"/></g>"#
    ));
}

fn draw_legend(figure: &mut Figure, curves: &[Curve], panel_bottom: f64) {
    let baseline = panel_bottom + 54.0;
    for (index, (curve, colour)) in curves.iter().zip(CURVE_COLOURS).enumerate() {
        let x = PLOT_LEFT + 90.0 * index as f64;
        figure.draw_rectangle([x, panel_bottom + 46.0, 8.0, 8.0], colour, curve.name);
        figure.draw_text("", (x + 13.0, baseline), curve.name);
    }
    let caption = "Mean and range over the runs. Dashed: the limits. Shaded: the number in use.";
    figure.draw_text("right", (PLOT_RIGHT, baseline), caption);
}
