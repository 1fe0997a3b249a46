//! Markdown tables that also line up in a terminal.

use std::fmt;

pub(super) fn write_table(
    f: &mut fmt::Formatter<'_>,
    header: &[&str],
    rows: &[Vec<String>],
) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    let header: Vec<_> = header.iter().map(ToString::to_string).collect();
    let widths: Vec<_> = (0..header.len())
        .map(|column| {
            let cells = rows.iter().chain([&header]).map(|row| &row[column]);
            cells.map(|cell| cell.chars().count()).fold(3, usize::max)
        })
        .collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();

    writeln!(f)?;
    for row in [&header, &rule].into_iter().chain(rows) {
        for (cell, width) in row.iter().zip(&widths) {
            write!(f, "| {cell:width$} ")?;
        }
        writeln!(f, "|")?;
    }
    Ok(())
}
