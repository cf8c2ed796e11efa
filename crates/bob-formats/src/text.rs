//! Plain-text formatting of counts and tables.

/// The width beyond which a long cell no longer widens its column, in characters.
const MAX_COLUMN_WIDTH: usize = 60;

/// Formats `count` with the singular or plural of `noun`, as in "1 bar" or "2 bars".
pub fn format_count(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "melody") => format!("{count} melodies"),
        _ => format!("{count} {noun}s"),
    }
}

/// Formats `header` and `rows` as lines of padded columns. The first `text_column_count` columns
/// are aligned left, and the numeric columns after them are aligned right.
pub fn align_columns(
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
    text_column_count: usize,
) -> String {
    let mut widths = vec![0; header.len()];
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width).min(MAX_COLUMN_WIDTH);
        }
    }
    let format_row = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < text_column_count {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        cells.collect::<Vec<_>>().join("  ")
    };
    rows.iter().map(format_row).collect::<Vec<_>>().join("\n")
}
