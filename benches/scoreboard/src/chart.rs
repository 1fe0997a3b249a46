//! Draws the charted rows as panels of bars.

use anyhow::Result;
use pagemark_harness::markdown::time;
use pagemark_workloads::names::FLOOR;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::rows::PEERS;
use crate::score::Score;
use crate::tables::columns;

const PANEL: (u32, u32) = (465, 216);
const COLUMNS: usize = 2;
const FOOTER: u32 = 34;
const LINE: i32 = 17;
const BARS_START: i32 = 182;
const LONGEST_BAR: f64 = 205.0;

// The chart brings its own background, so that it reads the same on light and dark pages.
const PAPER: RGBColor = RGBColor(246, 248, 250);
const INK: RGBColor = RGBColor(31, 35, 40);
const OURS: RGBColor = RGBColor(9, 105, 218);
const PEER: RGBColor = RGBColor(129, 139, 152);
const BARE: RGBColor = RGBColor(200, 207, 215);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(scores: &[Score]) -> Result<String> {
    let charted: Vec<_> = scores.iter().filter(|score| score.row.charted).collect();
    let rows = charted.len().div_ceil(COLUMNS);
    let (width, height) = (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32);
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (width, height + FOOTER)).into_drawing_area();
        page.fill(&PAPER)?;
        let (panels, footer) = page.split_vertically(height);
        for (area, score) in panels.split_evenly((rows, COLUMNS)).iter().zip(charted) {
            panel(area, score)?;
        }
        let note =
            "Time: shorter is better. Each panel has its own linear scale. The floor has no ECS.";
        footer.draw_text(
            note,
            &style(FontStyle::Normal, INK, HPos::Center),
            (width as i32 / 2, 16),
        )?;
        page.present()?;
    }
    Ok(svg)
}

fn panel(area: &Area, score: &Score) -> Result<()> {
    let title = score.row.name.replace('`', "");
    area.draw_text(
        &title,
        &style(FontStyle::Bold, INK, HPos::Left),
        (BARS_START, 22),
    )?;
    let longest = score
        .entries()
        .map(|(_, each)| each.seconds)
        .fold(0.0, f64::max);
    let bars = columns([score].into_iter()).into_iter();
    for (line, (name, measured)) in (0..).zip(bars.filter_map(|name| Some((name, score.of(name)?))))
    {
        let (label, ink, fill) = match name {
            FLOOR => (name.to_owned(), INK, BARE),
            _ if PEERS.contains(&name) => (name.to_owned(), INK, PEER),
            _ => (format!("pagemark, {name}"), OURS, OURS),
        };
        let y = 44 + line * LINE;
        let end = BARS_START + (measured.seconds / longest * LONGEST_BAR).ceil() as i32;
        area.draw_text(
            &label,
            &style(FontStyle::Normal, ink, HPos::Right),
            (BARS_START - 8, y),
        )?;
        area.draw(&Rectangle::new(
            [(BARS_START, y - 6), (end, y + 6)],
            fill.filled(),
        ))?;
        area.draw_text(
            &time(measured.seconds),
            &style(FontStyle::Normal, ink, HPos::Left),
            (end + 6, y),
        )?;
    }
    Ok(())
}

fn style(weight: FontStyle, ink: RGBColor, side: HPos) -> TextStyle<'static> {
    let font = FontDesc::new(FontFamily::SansSerif, 15.0, weight);
    font.color(&ink).pos(Pos::new(side, VPos::Center))
}
