//! Places and boxes. The unit is the width of a building's lot, and y points south.

/// A place, or a direction.
pub type Point = [f32; 2];

/// A square of a grid, by its north-west corner.
pub type Cell = [i32; 2];

/// The unit square that a point is in.
pub fn cell_of(point: Point) -> Cell {
    point.map(|it| it.floor() as i32)
}

/// `from`, moved by `distance` times `direction`.
pub fn towards(from: Point, direction: Point, distance: f32) -> Point {
    [0, 1].map(|axis| from[axis] + direction[axis] * distance)
}

/// A box of cells, with both corners included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The north-west cell.
    pub min: Cell,
    /// The south-east cell.
    pub max: Cell,
}

impl Area {
    /// The box with these opposite corners.
    pub fn between(a: Cell, b: Cell) -> Self {
        Self {
            min: [0, 1].map(|axis| a[axis].min(b[axis])),
            max: [0, 1].map(|axis| a[axis].max(b[axis])),
        }
    }

    /// The cells that are also in `other`, which may be none.
    pub fn within(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    /// With `margin` more cells on each side.
    pub fn grown(self, margin: i32) -> Self {
        Self {
            min: self.min.map(|it| it - margin),
            max: self.max.map(|it| it + margin),
        }
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let row = move |y| (self.min[0]..=self.max[0]).map(move |x| [x, y]);
        (self.min[1]..=self.max[1]).flat_map(row)
    }

    /// The outer edges of its cells.
    pub fn bounds(self) -> Bounds {
        Bounds {
            min: self.min.map(|it| it as f32),
            max: self.max.map(|it| it as f32 + 1.0),
        }
    }
}

/// A box that need not keep to the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The north-west corner.
    pub min: Point,
    /// The south-east corner.
    pub max: Point,
}

impl Bounds {
    /// The box that reaches so far from `centre` along each axis.
    pub fn around(centre: Point, reach: Point) -> Self {
        Self {
            min: towards(centre, reach, -1.0),
            max: towards(centre, reach, 1.0),
        }
    }

    /// Edges included.
    pub fn contains(self, point: Point) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// The middle.
    pub fn centre(self) -> Point {
        [0, 1].map(|axis| (self.min[axis] + self.max[axis]) / 2.0)
    }

    /// The width and the height.
    pub fn size(self) -> Point {
        towards(self.max, self.min, -1.0)
    }

    /// The cells that it touches.
    pub fn area(self) -> Area {
        Area::between(cell_of(self.min), cell_of(self.max))
    }
}
