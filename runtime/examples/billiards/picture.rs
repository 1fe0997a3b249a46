//! Draws the table as SVG.

use std::fmt::Write;

use crate::physics::{RADIUS, SIDE, SQUARES, Vector};

/// What the repair did to a ball.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Untouched,
    Rerun,
    Moved,
    Struck,
}

const LEGEND: [(Fate, &str, &str); 4] = [
    (Fate::Untouched, "#5d8f78", "untouched"),
    (Fate::Rerun, "#f2d16b", "re-run, to the same place"),
    (Fate::Moved, "#f0603c", "moved by the strike"),
    (Fate::Struck, "#ffffff", "struck"),
];

/// Table units to a pixel.
const SCALE: i64 = 1_500;

pub fn draw(balls: &[(Vector, Fate)]) -> Result<String, std::fmt::Error> {
    let [width, height] = SQUARES.map(|squares| squares * SIDE / SCALE);
    let (mut svg, full, radius) = (String::new(), height + 44, RADIUS / SCALE);
    writeln!(
        svg,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{full}">
<rect width="{width}" height="{full}" fill="#14201b"/>
<rect width="{width}" height="{height}" fill="#17402f"/>"##
    )?;
    for ((fate, colour, label), column) in LEGEND.into_iter().zip(0..) {
        let these = balls.iter().filter(|ball| ball.1 == fate);
        writeln!(svg, r#"<g fill="{colour}">"#)?;
        for (at, _) in these.clone() {
            let [x, y] = at.map(|along| along / SCALE);
            writeln!(svg, r#"<circle cx="{x}" cy="{y}" r="{radius}"/>"#)?;
        }
        let (x, y, count) = (20 + column * 300, height + 28, these.count());
        writeln!(
            svg,
            r#"<text x="{x}" y="{y}" font-family="sans-serif" font-size="17">{count} {label}</text></g>"#
        )?;
    }
    Ok(svg + "</svg>\n")
}
