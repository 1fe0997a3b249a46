//! What is drawn over the city: marks on the map, figures, and messages.

use macroquad::prelude::*;
use pagemark_city::{
    TICKS_PER_SECOND,
    districts::District,
    geometry::Area,
    scene::{Changes, Detail},
    terrain::Terrain,
    words::grouped,
};

use crate::{
    app::App,
    dock::{self, Dock},
    meter::{self, Meter},
    ui::*,
};

const WIDTH: f32 = 250.0;
const LINE: f32 = 20.0;
const GRAPH: f32 = 36.0;

/// A line of a panel.
enum Line<'a> {
    Title(String),
    Heading(&'a str),
    Text(String),
    Figure(&'a str, String),
    Graph(&'a Meter),
}

pub fn mark_map(ui: &Ui, app: &App, districts: &[District], marquee: Option<Area>) {
    let outline = |Rect { x, y, w, h }, thickness, colour| {
        draw_rectangle_lines(x, y, w, h, thickness, colour)
    };
    if app.city.scene().detail == Detail::Map {
        let largest = districts.iter().map(|it| it.census.residents).max();
        let is_notable = |it: &&District| Some(it.census.residents * 50) > largest;
        let whole = app.city.world().resource::<Terrain>().area().bounds();
        for district in districts.iter().filter(is_notable) {
            let rect = app.camera.screen_rect(district.area.bounds());
            outline(rect, 2.0, INK.with_alpha(0.08));
            let width = ui.width(district.name, STRONG).max(54.0) + 16.0;
            if width < rect.w {
                // The outer districts are mostly sea.
                let middle = rect
                    .center()
                    .lerp(app.camera.screen_rect(whole).center(), 0.13);
                rounded(
                    Rect::new(middle.x - width / 2.0, middle.y - 20.0, width, 40.0),
                    8.0,
                    PANEL.with_alpha(0.78),
                );
                ui.centred(district.name, middle - Vec2::Y * 8.0, STRONG);
                ui.centred(
                    &grouped(district.census.residents as usize),
                    middle + Vec2::Y * 9.0,
                    SMALL.coloured(AMBER),
                );
            }
        }
    }
    if let Some(selection) = app.city.selection() {
        let Rect { x, y, w, h } = app.camera.screen_rect(selection.bounds);
        outline(Rect::new(x - 5.0, y - 5.0, w + 10.0, h + 10.0), 5.0, INK);
    }
    if let Some(area) = marquee {
        let (rect, colour) = (
            app.camera.screen_rect(area.bounds()),
            dock::colour_of(app.tool),
        );
        draw_rectangle(rect.x, rect.y, rect.w, rect.h, colour.with_alpha(0.25));
        outline(rect, 4.0, colour);
    }
}

/// Returns where they and the dock are.
pub fn panels(ui: &Ui, app: &App, districts: &[District], meter: &Meter, dock: &Dock) -> [Rect; 3] {
    let room = dock.panel.y - MARGIN;
    let left = panel(ui, Vec2::splat(MARGIN), room, &frame_lines(app, meter));
    let mut right = Rect::default();
    if screen_width() > 3.0 * WIDTH {
        let corner = vec2(screen_width() - WIDTH - MARGIN, MARGIN);
        right = panel(ui, corner, room, &place_lines(app, districts));
    }
    if get_time() < app.notice.until {
        notice(ui, app, dock);
    }
    [left, right, dock.panel]
}

fn frame_lines<'a>(app: &App, meter: &'a Meter) -> Vec<Line<'a>> {
    let (world, history, times) = (app.city.world(), app.city.history(), meter.mean());
    let Changes {
        moved,
        altered,
        built,
        demolished,
    } = app.changes;
    let moments = history.moments();
    let seconds = (moments[moments.len() - 1].tick - moments[0].tick) / u64::from(TICKS_PER_SECOND);
    let [held, budget] = [world.history_bytes(), history.budget()].map(|bytes| bytes / 1_000_000);
    vec![
        Line::Title(format!(
            "{} entities",
            grouped(world.entity_count() as usize)
        )),
        Line::Heading("CHANGED IN THIS FRAME"),
        Line::Figure("Vehicles and parts", grouped(moved)),
        Line::Figure("Buildings altered", grouped(altered)),
        Line::Figure(
            "Built / demolished",
            format!("{} / {}", grouped(built), grouped(demolished)),
        ),
        Line::Heading("TIME"),
        Line::Figure("Updating the city", format!("{:.1} ms", times.city)),
        Line::Graph(meter),
        Line::Figure("Painting", format!("{:.1} ms", times.painting)),
        Line::Figure("Frame to frame", format!("{:.1} ms", times.frame)),
        Line::Figure("History", format!("{seconds} s,  {held} / {budget} MB")),
    ]
}

/// The district in the middle of the screen, and the selection.
fn place_lines(app: &App, districts: &[District]) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Some(District { name, census, .. }) = district_in_view(app, districts) {
        lines.push(Line::Title(name.to_string()));
        let figures = [
            ("Residents", census.residents),
            ("Jobs", census.jobs),
            ("Buildings", census.buildings),
            ("Trees", census.trees),
        ];
        lines.extend(figures.map(|(label, count)| Line::Figure(label, grouped(count as usize))));
    }
    if let Some(selection) = app.city.selection() {
        lines.extend([
            Line::Heading("SELECTED  ·  Delete removes it"),
            Line::Text(format!(
                "A {}, entity {}",
                selection.name,
                grouped(selection.entity.index())
            )),
            Line::Text(selection.detail),
        ]);
    }
    lines
}

fn district_in_view<'a>(app: &App, districts: &'a [District]) -> Option<&'a District> {
    let centre = app.camera.centre.into();
    districts
        .iter()
        .find(|it| it.area.bounds().contains(centre))
}

/// Leaves out the lines that would reach below `room`.
fn panel(ui: &Ui, corner: Vec2, room: f32, mut lines: &[Line]) -> Rect {
    let height_of = |line: &Line| match line {
        Line::Title(_) | Line::Heading(_) => LINE + 7.0,
        Line::Text(_) | Line::Figure(..) => LINE,
        Line::Graph(_) => GRAPH,
    };
    let height = |lines: &[Line]| lines.iter().map(height_of).sum::<f32>() + LINE;
    while let [rest @ .., last] = lines
        && (corner.y + height(lines) > room || matches!(last, Line::Heading(_)))
    {
        lines = rest;
    }
    if lines.is_empty() {
        return Rect::default();
    }
    let rect = Rect::new(corner.x, corner.y, WIDTH, height(lines));
    rounded(rect, 12.0, PANEL);
    let (mut top, inner) = (corner + vec2(MARGIN, LINE / 2.0), WIDTH - 2.0 * MARGIN);
    for line in lines {
        let at = top + Vec2::Y * height_of(line) / 2.0;
        match line {
            Line::Title(text) => ui.text(text, at, TITLE),
            Line::Heading(text) => ui.text(text, at + Vec2::Y * 4.0, SMALL.coloured(ACCENT)),
            Line::Text(text) => ui.text(text, at, BODY),
            Line::Figure(label, value) => {
                ui.text(label, at, BODY.coloured(DIM));
                ui.right_aligned(value, at + Vec2::X * inner, STRONG);
            }
            Line::Graph(meter) => graph(meter, Rect::new(top.x, top.y + 3.0, inner, GRAPH - 6.0)),
        }
        top.y += height_of(line);
    }
    rect
}

/// The time of each update. A full bar is a frame at 60 Hz.
fn graph(meter: &Meter, rect: Rect) {
    rounded(rect, 3.0, RAISED);
    let width = rect.w / meter::FRAMES as f32;
    for (age, times) in meter.frames.iter().rev().enumerate() {
        let share = times.city * 60.0 / 1e3;
        let (x, height) = (
            rect.right() - width * (age + 1) as f32,
            rect.h * share.min(1.0),
        );
        draw_rectangle(
            x,
            rect.bottom() - height,
            width,
            height,
            if share > 1.0 { AMBER } else { ACCENT },
        );
    }
}

fn notice(ui: &Ui, app: &App, dock: &Dock) {
    let style = STRONG.coloured(if app.notice.is_failure { DANGER } else { INK });
    let lines = ui.wrap(&app.notice.text, dock.panel.w - 2.0 * MARGIN, style);
    let width = lines
        .iter()
        .map(|line| ui.width(line, style))
        .fold(0.0, f32::max)
        + 2.0 * MARGIN;
    let height = lines.len() as f32 * LINE + MARGIN;
    let rect = Rect::new(
        (screen_width() - width) / 2.0,
        dock.panel.y - height - 8.0,
        width,
        height,
    );
    rounded(rect, 10.0, PANEL);
    for (index, line) in lines.iter().enumerate() {
        let y = rect.y + MARGIN / 2.0 + (index as f32 + 0.5) * LINE;
        ui.centred(line, vec2(rect.center().x, y), style);
    }
}
