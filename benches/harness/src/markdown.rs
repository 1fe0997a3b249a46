//! Markdown tables that also line up in a terminal.

use std::fmt;

/// Writes a blank line and a table, or nothing if there are no rows.
pub fn write_table(f: &mut impl fmt::Write, header: &[&str], rows: &[Vec<String>]) -> fmt::Result {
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

/// Shows a time in the unit that suits it.
pub fn time(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", three_digits(seconds * scale))
}

/// Shows a number with as many decimals as three digits leave room for.
pub fn three_digits(number: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&n| number < n).count();
    format!("{number:.decimals$}")
}
