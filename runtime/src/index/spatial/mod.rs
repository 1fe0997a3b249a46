//! The index that finds points near a point: a grid of which only the occupied cells exist.

mod crowd;
mod nearest;
mod tree;

use std::{array, collections::hash_map::Entry, fmt};

use self::crowd::{Crowd, MOST_SCANNED, locate};
use super::{
    KeyMap, Map, SpatialKey, bytes,
    point::{is_finite, squared_distance},
    pyramid::{Block, Pyramid},
    seeded::{self, SeededMap},
};
use crate::{
    base::{
        entity::{Entity, Mirror},
        memory::prefetch,
    },
    world::feed::BATCH,
};

/// Far more than the relative error of a few `f64` operations. A search widens its range of cells by
/// this, so that rounding never hides a point that passes the test of distance.
const ROUNDING: f64 = 1e-9;

/// How many cells `within` looks up together: enough for a block of 3 by 3 by 3.
const CELLS_AT_ONCE: usize = 27;

/// Finds the entities near a point. An [`Index`](super::Index) leads here.
///
/// A point that is not finite is never found, and finds nothing.
pub struct SpatialIndex<P> {
    cells_per_unit: f64,
    cells: SeededMap<Block, Vec<(P, Entity)>>,
    /// An entry for each cell with more than `MOST_SCANNED` points.
    crowds: SeededMap<Block, Crowd>,
    occupied: Pyramid<P>,
    /// Each entity's point, and its position in that point's cell.
    points: Mirror<(P, u32)>,
}

impl<P> Map for SpatialIndex<P> {
    fn bytes(&self) -> usize {
        let in_cells: usize = self.cells.values().map(bytes::of_vec).sum();
        let in_crowds: usize = self.crowds.values().map(Crowd::bytes).sum();
        let maps = bytes::of_map(&self.cells) + bytes::of_map(&self.crowds);
        maps + in_cells + in_crowds + self.occupied.bytes() + self.points.bytes()
    }

    fn empty(cell: f32) -> Self {
        Self {
            cells_per_unit: f64::from(cell).recip(),
            cells: seeded::new_map(),
            crowds: seeded::new_map(),
            occupied: Pyramid::new(),
            points: Mirror::new(),
        }
    }
}

impl<P: SpatialKey> SpatialIndex<P> {
    /// The entities at most `radius` from `center`, ascending.
    ///
    /// Distances are computed in `f64`. One that you compute in `f32` is often rounded down, and as
    /// a radius it then misses the point that it was measured to. To have that point, add a margin.
    pub fn within(
        &self,
        center: P,
        radius: f32,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + Clone + use<P> {
        let mut found = Vec::new();
        if is_finite(center) && radius >= 0.0 {
            let radius = f64::from(radius);
            let [low, high] = [-radius, radius].map(|reach| {
                self.cell_at(center.coordinates().map(|at| at + reach * (1.0 + ROUNDING)))
            });
            // Cells are looked up and fetched several at a time, so that their misses overlap.
            let (mut cells, mut count) = ([Block([0; 3]); CELLS_AT_ONCE], 0);
            self.occupied.for_each_cell(low, high, |cell| {
                cells[count] = cell;
                count += 1;
                if count == CELLS_AT_ONCE {
                    self.gather(&cells, center, radius, &mut found);
                    count = 0;
                }
            });
            self.gather(&cells[..count], center, radius, &mut found);
            found.sort_unstable();
        }
        found.into_iter()
    }

    /// The `count` entities nearest to `center`, by distance and then by entity. Fewer, if the
    /// index has fewer.
    pub fn nearest(
        &self,
        center: P,
        count: usize,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + Clone + use<P> {
        let found = nearest::find(self, center, count.min(self.points.len()));
        found.into_iter().map(|(_, entity)| entity)
    }

    /// Appends the entities of `cells` that are at most `radius` from `center`.
    #[inline]
    fn gather(&self, cells: &[Block], center: P, radius: f64, found: &mut Vec<Entity>) {
        const LINE: usize = 64;
        const MOST_LINES: usize = 8;
        let (mut lists, mut total) = ([&[][..]; CELLS_AT_ONCE], 0);
        for (list, &cell) in lists.iter_mut().zip(cells) {
            *list = self.points_in(cell);
        }
        let lists = &lists[..cells.len()];
        for &list in lists {
            total += list.len();
            let start = list.as_ptr().cast::<u8>();
            let lines = (start.addr() % LINE + size_of_val(list)).div_ceil(LINE);
            for line in 0..lines.min(MOST_LINES) {
                prefetch(start.wrapping_add(line * LINE));
            }
        }
        // No branch on the distance, which would be mispredicted at every other point.
        let mut len = found.len();
        found.resize(len + total, Entity::PLACEHOLDER);
        let slots = found.as_mut_slice();
        for &list in lists {
            for &(point, entity) in list {
                slots[len] = entity;
                len += usize::from(squared_distance(point, center) <= radius * radius);
            }
        }
        found.truncate(len);
    }

    /// Converts to cells from the grid's corner. A point beyond the grid is clamped to its edge, which
    /// never reorders points along an axis, and never moves two of them further apart.
    #[inline]
    fn on_grid(&self, coordinates: [f64; 3]) -> [f64; 3] {
        const ORIGIN: f64 = (1_u32 << 31) as f64;
        array::from_fn(|axis| {
            if axis < P::AXES {
                (coordinates[axis] * self.cells_per_unit + ORIGIN).clamp(0.0, u32::MAX.into())
            } else {
                0.0
            }
        })
    }

    #[inline]
    fn cell_at(&self, coordinates: [f64; 3]) -> Block {
        Block(self.on_grid(coordinates).map(|at| at as u32))
    }

    #[inline]
    fn points_in(&self, cell: Block) -> &[(P, Entity)] {
        self.cells.get(&cell).map_or(&[], Vec::as_slice)
    }

    fn enter(&mut self, entity: Entity, point: P) {
        let cell = self.cell_at(point.coordinates());
        let points = self.cells.entry(cell).or_default();
        if points.is_empty() {
            self.occupied.occupy(cell);
        }
        let position = points.len() as u32;
        points.push((point, entity));
        if points.len() > MOST_SCANNED {
            self.edit_crowd(cell, None, Some((point, entity)));
        }
        if let Some((_, old)) = self.points.set(entity, Some((point, position))) {
            self.leave(old);
        }
    }

    #[inline(never)]
    fn edit_crowd(&mut self, cell: Block, old: Option<(P, Entity)>, new: Option<(P, Entity)>) {
        let crowd = self.crowds.entry(cell).or_insert_with(Crowd::new);
        crowd.edit(old.map(locate), new.map(locate));
    }

    /// Takes a point out of its cell. The caller has removed or replaced its entry in `self.points`.
    fn leave(&mut self, (point, position): (P, u32)) {
        let cell = self.cell_at(point.coordinates());
        let Entry::Occupied(mut entry) = self.cells.entry(cell) else {
            unreachable!("each point is in its cell");
        };
        let points = entry.get_mut();
        let (removed, remaining) = (points.swap_remove(position as usize), points.len());
        if let Some(&(_, moved)) = points.get(position as usize) {
            self.points.get_mut(moved).expect("it is in a cell").1 = position;
        }
        if points.is_empty() {
            entry.remove();
            self.occupied.vacate(cell);
            seeded::shrink_if_sparse(&mut self.cells);
        } else if points.capacity() / 8 > points.len().max(4) {
            points.shrink_to(points.len() * 2);
        }
        if remaining > MOST_SCANNED {
            self.edit_crowd(cell, Some(removed), None);
        } else if remaining == MOST_SCANNED {
            self.crowds.remove(&cell);
            seeded::shrink_if_sparse(&mut self.crowds);
        }
    }
}

impl<P: SpatialKey> KeyMap<P> for SpatialIndex<P> {
    #[inline]
    fn prefetch(&self, entity: Entity) {
        self.points.prefetch(entity);
    }

    #[inline]
    fn agrees(&self, entity: Entity, key: Option<&P>) -> bool {
        self.points.get(entity).map(|(point, _)| point) == key.filter(|&&point| is_finite(point))
    }

    #[inline]
    fn warm<'k>(&self, rows: impl Iterator<Item = (Entity, Option<&'k P>)>)
    where
        P: 'k,
    {
        let cell_of = |point: &P| self.cell_at(point.coordinates());
        let mut moves = [None; BATCH];
        for (slot, (entity, new)) in moves.iter_mut().zip(rows) {
            let old = self.points.get(entity);
            let old = old.map(|(point, position)| (cell_of(point), *position as usize));
            *slot = Some((old, new.map(cell_of)));
        }
        let (mut movers, mut count) = ([&[][..]; BATCH], 0);
        for &(old, new) in moves.iter().flatten() {
            if let Some((cell, position)) = old {
                let points = self.points_in(cell);
                prefetch(points.as_ptr().wrapping_add(position));
                if new == Some(cell) {
                    continue;
                }
                prefetch(points.as_ptr_range().end.wrapping_sub(1));
                movers[count] = points;
                count += 1;
            }
            if let Some(cell) = new {
                prefetch(self.points_in(cell).as_ptr_range().end);
            }
        }
        // When a point leaves a cell, the cell's last point takes its position, and must be told.
        for &(_, last) in movers[..count].iter().filter_map(|points| points.last()) {
            self.points.prefetch(last);
        }
    }

    #[inline]
    fn put(&mut self, entity: Entity, key: Option<&P>) {
        let Some(&point) = key.filter(|&&point| is_finite(point)) else {
            if let Some((_, old)) = self.points.set(entity, None) {
                self.leave(old);
            }
            return;
        };
        let cell = self.cell_at(point.coordinates());
        match self.points.get(entity) {
            Some(&(old, _)) if old == point => {}
            Some(&(old, position)) if self.cell_at(old.coordinates()) == cell => {
                self.points.set(entity, Some((point, position)));
                let points = self.cells.get_mut(&cell);
                let points = points.expect("each point is in its cell");
                points[position as usize].0 = point;
                if points.len() > MOST_SCANNED {
                    self.edit_crowd(cell, Some((old, entity)), Some((point, entity)));
                }
            }
            _ => self.enter(entity, point),
        }
    }
}

impl<P> fmt::Debug for SpatialIndex<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpatialIndex")
            .field("points", &self.points.len())
            .field("cells", &self.cells.len())
            .finish_non_exhaustive()
    }
}
