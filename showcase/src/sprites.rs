//! The shapes of things. The view is from above and a little from the south, so walls show.

use crate::{
    components::{Building, Kind, Look, Pose},
    geometry::{Area, Bounds, Cell, Point, towards},
    palette::{self, Colour, LIGHT, SHADE, faded, mix},
};

/// The most cells by which a shape reaches beyond the cell that it stands in.
pub const OVERHANG: i32 = 2;

const FLOOR_HEIGHT: f32 = 0.075;
const WINDOW_SPACING: f32 = 0.19;

/// Four corners to fill.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// In order around it.
    pub corners: [Point; 4],
    /// That of the first two corners, and that of the last two.
    pub colours: [Colour; 2],
}

impl Quad {
    /// A box of one colour.
    pub fn flat(bounds: Bounds, colour: Colour) -> Self {
        Self::shaded(bounds, [colour; 2])
    }

    fn shaded(Bounds { min, max }: Bounds, colours: [Colour; 2]) -> Self {
        let corners = [min, [max[0], min[1]], max, [min[0], max[1]]];
        Self { corners, colours }
    }
}

pub fn road(quads: &mut Vec<Quad>, road: Area, is_close: bool) {
    let bounds = road.bounds();
    quads.push(Quad::flat(bounds, palette::ROAD));
    if is_close {
        let [width, height] = bounds.size();
        let along = if width > height {
            [1.0, 0.0]
        } else {
            [0.0, 1.0]
        };
        for step in [-2.1, -0.7, 0.7, 2.1] {
            let dash = Bounds::around(
                towards(bounds.centre(), along, step),
                towards([0.035; 2], along, 0.3),
            );
            quads.push(Quad::flat(dash, palette::MARKING));
        }
    }
}

pub fn vehicle_part(quads: &mut Vec<Quad>, pose: &Pose, look: Look) {
    // Half of the length, half of the width at the back and at the front, and their colours.
    let (length, [back, front], colours) = match look {
        Look::Car(paint) => (0.42, [0.22, 0.21], [paint; 2]),
        Look::Cabin => (0.19, [0.16, 0.18], [faded(SHADE, 110), faded(SHADE, 220)]),
        Look::Lorry(paint) => (0.2, [0.25, 0.23], [paint; 2]),
        Look::Trailer => (
            0.48,
            [0.26; 2],
            [mix(palette::TRAILER, SHADE, 0.2), palette::TRAILER],
        ),
        Look::Headlights => (0.65, [0.17, 0.42], [faded(LIGHT, 120), faded(LIGHT, 0)]),
    };
    let corners = [
        [-length, -back],
        [-length, back],
        [length, front],
        [length, -front],
    ];
    let corners = corners.map(|corner| pose.locate(corner));
    quads.push(Quad { corners, colours });
}

/// The box around a building's roof and wall.
pub fn outline(at: Cell, building: Building) -> Bounds {
    let reach = match building.kind {
        Kind::Tree => [0.24 + 0.05 * f32::from(building.floors), 0.25],
        Kind::Home => [0.37, 0.29],
        Kind::Shop | Kind::Tower => [0.4, 0.33],
        Kind::Workshop => [0.46, 0.33],
    };
    let mut bounds = Bounds::around([at[0] as f32 + 0.5, at[1] as f32 + 0.58], reach);
    bounds.min[1] -= wall_height(building);
    bounds
}

fn wall_height(building: Building) -> f32 {
    0.13 + FLOOR_HEIGHT * f32::from(building.floors)
}

pub fn building(quads: &mut Vec<Quad>, at: Cell, building: Building, is_close: bool) {
    let colour = palette::of_roof(at, building);
    let whole = outline(at, building);
    if building.kind == Kind::Tree {
        return tree(quads, whole, colour);
    }
    let (mut roof, mut wall) = (whole, whole);
    roof.max[1] -= wall_height(building);
    wall.min[1] = roof.max[1];
    quads.push(Quad::shaded(
        wall,
        [0.45, 0.72].map(|it| mix(colour, SHADE, it)),
    ));
    quads.push(Quad::flat(roof, colour));
    if is_close {
        // The far slope of a pitched roof, or the inside of a flat one's parapet.
        let inner = match building.kind {
            Kind::Home | Kind::Workshop => Bounds {
                max: [roof.max[0], roof.centre()[1]],
                ..roof
            },
            _ => Bounds::around(roof.centre(), roof.size().map(|it| it / 2.0 - 0.08)),
        };
        quads.push(Quad::flat(inner, mix(colour, SHADE, 0.16)));
        windows(quads, at, wall);
    }
}

fn tree(quads: &mut Vec<Quad>, bounds @ Bounds { min, max }: Bounds, colour: Colour) {
    let middle = bounds.centre()[0];
    let (tip, foot) = ([middle, min[1]], [middle, max[1]]);
    for (side, shade) in [(min[0], 0.0), (max[0], 0.3)] {
        quads.push(Quad {
            corners: [tip, tip, [side, max[1] - 0.1], foot],
            colours: [shade, shade + 0.15].map(|it| mix(colour, SHADE, it)),
        });
    }
}

fn windows(quads: &mut Vec<Quad>, at: Cell, wall: Bounds) {
    let mut quirks = palette::quirks(at);
    for row in 0..(wall.size()[1] / WINDOW_SPACING) as u8 {
        for column in [-0.22, 0.0, 0.22] {
            if quirks.u8(..5) < 2 {
                let centre = [
                    wall.centre()[0] + column,
                    wall.max[1] - WINDOW_SPACING * (f32::from(row) + 0.55),
                ];
                quads.push(Quad::flat(
                    Bounds::around(centre, [0.055, 0.04]),
                    faded(LIGHT, 215),
                ));
            }
        }
    }
}
