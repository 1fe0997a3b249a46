//! The ground, which never changes: a grid of blocks, with roads between them.

use pagemark::all::*;
use serde::{Deserialize, Serialize};

use crate::geometry::{Area, Cell};

/// The width of a block in cells. The outermost ring of them is left for roads.
pub const BLOCK: i32 = 8;

/// Every so many roads, one crosses parks, and bridges the river if it runs north.
const AVENUE: i32 = 5;

/// The ground of a block.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Zone {
    Sea,
    River,
    Park,
    Streets,
}

/// A square of blocks. A junction has the coordinates of the block to its south-east.
#[derive(Resource, Serialize, Deserialize)]
pub struct Terrain {
    pub(crate) blocks: i32,
    /// Row by row.
    pub(crate) zones: Vec<Zone>,
}

impl Terrain {
    /// The width and the height, in cells.
    pub fn side(&self) -> i32 {
        self.blocks * BLOCK
    }

    /// All cells.
    pub fn area(&self) -> Area {
        Area::between([0; 2], [self.side() - 1; 2])
    }

    pub(crate) fn zone(&self, block: Cell) -> Zone {
        if block.iter().all(|it| (0..self.blocks).contains(it)) {
            self.zones[(block[1] * self.blocks + block[0]) as usize]
        } else {
            Zone::Sea
        }
    }

    pub(crate) fn zone_at(&self, cell: Cell) -> Zone {
        self.zone(cell.map(|it| it.div_euclid(BLOCK)))
    }

    /// Whether a building may stand there.
    pub fn is_lot(&self, cell: Cell) -> bool {
        matches!(self.zone_at(cell), Zone::Park | Zone::Streets)
            && cell.iter().all(|it| (1..BLOCK - 1).contains(&(it % BLOCK)))
    }

    /// Whether a road leaves the junction in that direction.
    pub fn has_road(&self, [x, y]: Cell, [east, south]: Cell) -> bool {
        let (line, sides) = if south == 0 {
            (y, [y - 1, y].map(|y| [x + east.min(0), y]))
        } else {
            (x, [x - 1, x].map(|x| [x, y + south.min(0)]))
        };
        sides.into_iter().any(|block| match self.zone(block) {
            Zone::Streets => true,
            Zone::Park => line % AVENUE == 0,
            Zone::River => line % AVENUE == 0 && east == 0,
            Zone::Sea => false,
        })
    }

    /// The blocks that `area` touches, each with its cells.
    pub(crate) fn blocks_in(&self, area: Area) -> impl Iterator<Item = (Area, Zone)> {
        blocks_of(area).map(|block| (cells_of(block), self.zone(block)))
    }

    /// The roads along the north and west of those blocks, each with the junctions at its ends.
    pub(crate) fn roads_in(&self, area: Area) -> impl Iterator<Item = Area> {
        blocks_of(area)
            .flat_map(|junction| [(junction, [1, 0]), (junction, [0, 1])])
            .filter(|&(junction, direction)| self.has_road(junction, direction))
            .map(|(junction, direction)| Area {
                min: junction.map(|it| it * BLOCK - 1),
                max: [0, 1].map(|axis| (junction[axis] + direction[axis]) * BLOCK),
            })
    }
}

pub(crate) fn cells_of(block: Cell) -> Area {
    let min = block.map(|it| it * BLOCK);
    Area::between(min, min.map(|it| it + BLOCK - 1))
}

fn blocks_of(area: Area) -> impl Iterator<Item = Cell> {
    let [min, max] = [area.min, area.max].map(|cell| cell.map(|it| it.div_euclid(BLOCK)));
    Area { min, max }.cells()
}
