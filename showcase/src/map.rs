//! A picture of the whole city, for when too much is in view to draw it building by building.
//!
//! It is painted once. After that `QueryChanges` tells which pixels to paint again, whether the
//! cause was the simulation, an edit or a seek.

use pagemark::all::*;

use crate::{
    components::{Building, Lot},
    geometry::{Area, Cell},
    palette::{self, Colour},
    terrain::Terrain,
};

/// The last has a pixel for each block.
const LEVELS: usize = 4;

/// With more new pixels than this, it is quicker to treat all as new.
const MOST_REPAINTED: usize = 5_000;

/// The city from above.
#[derive(Resource)]
#[resource(unsaved)]
pub struct Map {
    /// The first has a pixel for each cell, and each of the others is half as wide as the one before.
    pub levels: Vec<Picture>,
    /// The cells that the last frame painted, or `None` if that may be any of them.
    pub repainted: Option<Vec<Cell>>,
    /// Where each building was painted, by `Entity::index`.
    painted_at: Vec<Cell>,
    is_new: bool,
}

/// A square of pixels.
#[derive(PartialEq)]
pub struct Picture {
    /// The width and the height.
    pub side: i32,
    /// Row by row.
    pub pixels: Vec<Colour>,
}

impl Picture {
    /// The colour of a pixel.
    pub fn get(&self, [x, y]: Cell) -> Colour {
        self.pixels[(y * self.side + x) as usize]
    }

    fn set(&mut self, [x, y]: Cell, colour: Colour) {
        self.pixels[(y * self.side + x) as usize] = colour;
    }

    fn area(&self) -> Area {
        Area::between([0; 2], [self.side - 1; 2])
    }
}

impl Map {
    /// The bare ground.
    pub(crate) fn of(terrain: &Terrain) -> Self {
        let blank = |level| {
            let side = terrain.side() >> level;
            let pixels = vec![palette::WATER; (side * side) as usize];
            Picture { side, pixels }
        };
        let mut levels: Vec<_> = (0..LEVELS).map(blank).collect();
        let all = terrain.area();
        let ground = terrain
            .blocks_in(all)
            .map(|(area, zone)| (area, palette::of_zone(zone)));
        for (area, colour) in ground.chain(terrain.roads_in(all).map(|it| (it, palette::ROAD))) {
            area.within(all)
                .cells()
                .for_each(|at| levels[0].set(at, colour));
        }
        Self {
            levels,
            repainted: None,
            painted_at: Vec::new(),
            is_new: true,
        }
    }

    /// Makes a pixel the average of the four below it.
    fn shrink(&mut self, level: usize, at @ [x, y]: Cell) {
        let below = &self.levels[level - 1];
        let four = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[i, j]| below.get([2 * x + i, 2 * y + j]));
        // Squares, since light adds up that way. A plain mean would turn the city to mud.
        let average = |channel: usize| {
            let squares = four.iter().map(|it| f32::from(it[channel]).powi(2));
            (squares.sum::<f32>() / 4.0).sqrt() as u8
        };
        self.levels[level].set(at, [0, 1, 2, 3].map(average));
    }
}

pub(crate) fn repaint(
    changes: QueryChanges<(&Lot, &Building)>,
    terrain: Res<Terrain>,
    mut map: ResMut<Map>,
) {
    let is_first = std::mem::take(&mut map.is_new);
    let mut cells = Vec::new();
    // Erasing goes first, since a lot may have a new owner. An updated entity may be elsewhere:
    // an id that was undone is handed out again.
    for entity in changes
        .left()
        .chain(changes.updated().map(|(entity, _)| entity))
    {
        let at = map.painted_at[entity.index()];
        map.levels[0].set(at, palette::of_zone(terrain.zone_at(at)));
        cells.push(at);
    }
    for (entity, (lot, building)) in changes.entered().chain(changes.updated()) {
        if map.painted_at.len() <= entity.index() {
            map.painted_at.resize(entity.index() + 1, [0; 2]);
        }
        map.painted_at[entity.index()] = lot.at;
        map.levels[0].set(lot.at, palette::of_roof(lot.at, *building));
        cells.push(lot.at);
    }

    let repainted = (!is_first && cells.len() <= MOST_REPAINTED).then(|| {
        cells.sort_unstable();
        cells.dedup();
        cells
    });
    for level in 1..LEVELS {
        match &repainted {
            Some(cells) => cells
                .iter()
                .for_each(|at| map.shrink(level, at.map(|it| it >> level))),
            None => map.levels[level]
                .area()
                .cells()
                .for_each(|at| map.shrink(level, at)),
        }
    }
    map.repainted = repainted;
}
