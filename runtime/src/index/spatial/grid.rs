//! The cells of a spatial index. Only the occupied ones exist.

use std::{
    array,
    collections::hash_map::Entry,
    mem,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::crowd::{Crowd, MOST_SCANNED, locate};
use crate::{
    base::{
        entity::{Entity, Mirror},
        memory::prefetch,
    },
    index::{
        bytes,
        point::{Point, is_between, squared_distance},
        pyramid::{Block, Pyramid},
        seeded::{self, SeededMap},
    },
    world::feed::BATCH,
};

/// Far more than the relative error of a few `f64` operations. A search widens its range of cells by
/// this, so that rounding never hides a point that passes the test of distance.
pub(super) const ROUNDING: f64 = 1e-9;

/// How many cells `within` looks up together: enough for a block of 3 by 3 by 3.
const CELLS_AT_ONCE: usize = 27;

/// A point's position in its cell. It is atomic because a search, which only borrows the index, can
/// be the one to fill the grid.
pub(super) type Position = AtomicU32;

/// Each entity's point, which is finite.
pub(super) type Points<P> = Mirror<(P, Position)>;

pub(super) struct Grid<P> {
    pub cells_per_unit: f64,
    cells: SeededMap<Block, Vec<(P, Entity)>>,
    /// An entry for each cell with more than `MOST_SCANNED` points.
    pub crowds: SeededMap<Block, Crowd>,
    pub occupied: Pyramid<P>,
}

impl<P> Grid<P> {
    pub fn new(cell: f32) -> Self {
        Self {
            cells_per_unit: f64::from(cell).recip(),
            cells: seeded::new_map(),
            crowds: seeded::new_map(),
            occupied: Pyramid::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let in_cells: usize = self.cells.values().map(bytes::of_vec).sum();
        let in_crowds: usize = self.crowds.values().map(Crowd::bytes).sum();
        let maps = bytes::of_map(&self.cells) + bytes::of_map(&self.crowds);
        maps + in_cells + in_crowds + self.occupied.bytes()
    }
}

impl<P: Point> Grid<P> {
    /// Replaces its points by `all`, and reuses the cells that stay occupied.
    pub fn refill(&mut self, all: &Points<P>) {
        self.cells.values_mut().for_each(Vec::clear);
        all.iter().for_each(|(entity, (point, position))| {
            let cell = self.cell_at(point.coordinates());
            let points = self.cells.entry(cell).or_insert_with(|| {
                self.occupied.occupy(cell);
                Vec::new()
            });
            position.store(points.len() as u32, Relaxed);
            points.push((*point, entity));
        });
        let mut crowds = seeded::new_map();
        self.cells.retain(|&cell, points| {
            if points.is_empty() {
                self.occupied.vacate(cell);
                return false;
            }
            if points.len() > MOST_SCANNED {
                let old = self.crowds.remove(&cell);
                crowds.insert(cell, old.map_or_else(Crowd::new, Crowd::refilled));
            }
            shrink_if_sparse(points);
            true
        });
        self.crowds = crowds;
        seeded::shrink_if_sparse(&mut self.cells);
    }

    /// Appends the entities at most `radius` from `center`, unsorted.
    #[inline]
    pub fn within(&self, center: P, radius: f64, found: &mut Vec<Entity>) {
        let [low, high] = [-radius, radius].map(|reach| {
            self.cell_at(center.coordinates().map(|at| at + reach * (1.0 + ROUNDING)))
        });
        // Cells are looked up and fetched several at a time, so that their misses overlap.
        let (mut cells, mut count) = ([Block([0; 3]); CELLS_AT_ONCE], 0);
        self.occupied.for_each_cell(low, high, |cell| {
            cells[count] = cell;
            count += 1;
            if count == CELLS_AT_ONCE {
                self.gather(&cells, center, radius, found);
                count = 0;
            }
        });
        self.gather(&cells[..count], center, radius, found);
    }

    /// Appends the entities in the box, which is not reversed, unsorted.
    pub fn in_box(&self, corners: [[f64; 3]; 2], found: &mut Vec<Entity>) {
        let [low, high] = corners.map(|corner| self.cell_at(corner));
        self.occupied.for_each_cell(low, high, |cell| {
            let points = self.points_in(cell);
            let is_cut = |axis: usize| [low.0[axis], high.0[axis]].contains(&cell.0[axis]);
            if points.len() > MOST_SCANNED
                && (0..P::AXES).any(is_cut)
                && let Some(tree) = self.crowds[&cell].tree_for_search(points)
            {
                return tree.in_box(corners, found);
            }
            let inside = points
                .iter()
                .filter(|(point, _)| is_between(point.coordinates(), corners));
            found.extend(inside.map(|&(_, entity)| entity));
        });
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
    pub fn on_grid(&self, coordinates: [f64; 3]) -> [f64; 3] {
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
    pub fn points_in(&self, cell: Block) -> &[(P, Entity)] {
        self.cells.get(&cell).map_or(&[], Vec::as_slice)
    }

    /// Gives the entity a new point, or none, here and in `all`.
    #[inline]
    pub fn put(&mut self, all: &mut Points<P>, entity: Entity, point: Option<P>) {
        let Some(point) = point else {
            if let Some((_, old)) = all.set(entity, None) {
                self.leave(all, old);
            }
            return;
        };
        let cell = self.cell_at(point.coordinates());
        match all.get_mut(entity) {
            Some((known, position)) if self.cell_at(known.coordinates()) == cell => {
                let old = mem::replace(known, point);
                let points = self.cells.get_mut(&cell);
                let points = points.expect("each point is in its cell");
                points[*position.get_mut() as usize].0 = point;
                if points.len() > MOST_SCANNED {
                    self.edit_crowd(cell, Some((old, entity)), Some((point, entity)));
                }
            }
            _ => self.enter(all, entity, point, cell),
        }
    }

    fn enter(&mut self, all: &mut Points<P>, entity: Entity, point: P, cell: Block) {
        let points = self.cells.entry(cell).or_default();
        if points.is_empty() {
            self.occupied.occupy(cell);
        }
        let position = Position::new(points.len() as u32);
        points.push((point, entity));
        if points.len() > MOST_SCANNED {
            self.edit_crowd(cell, None, Some((point, entity)));
        }
        if let Some((_, old)) = all.set(entity, Some((point, position))) {
            self.leave(all, old);
        }
    }

    #[inline(never)]
    fn edit_crowd(&mut self, cell: Block, old: Option<(P, Entity)>, new: Option<(P, Entity)>) {
        let crowd = self.crowds.entry(cell).or_insert_with(Crowd::new);
        crowd.edit(old.map(locate), new.map(locate));
    }

    /// Takes a point out of its cell. The caller has removed or replaced its entry in `all`.
    fn leave(&mut self, all: &mut Points<P>, (point, position): (P, Position)) {
        let position = position.into_inner();
        let cell = self.cell_at(point.coordinates());
        let Entry::Occupied(mut entry) = self.cells.entry(cell) else {
            unreachable!("each point is in its cell");
        };
        let points = entry.get_mut();
        let (removed, remaining) = (points.swap_remove(position as usize), points.len());
        if let Some(&(_, moved)) = points.get(position as usize) {
            *all.get_mut(moved).expect("it is in a cell").1.get_mut() = position;
        }
        if points.is_empty() {
            entry.remove();
            self.occupied.vacate(cell);
            seeded::shrink_if_sparse(&mut self.cells);
        } else {
            shrink_if_sparse(points);
        }
        if remaining > MOST_SCANNED {
            self.edit_crowd(cell, Some(removed), None);
        } else if remaining == MOST_SCANNED {
            self.crowds.remove(&cell);
            seeded::shrink_if_sparse(&mut self.crowds);
        }
    }

    /// Brings into the cache what `put` will need for these rows.
    #[inline]
    pub fn warm<'k>(&self, all: &Points<P>, rows: impl Iterator<Item = (Entity, Option<&'k P>)>)
    where
        P: 'k,
    {
        let cell_of = |point: &P| self.cell_at(point.coordinates());
        let mut moves = [None; BATCH];
        for (slot, (entity, new)) in moves.iter_mut().zip(rows) {
            let old = all.get(entity);
            let old =
                old.map(|(point, position)| (cell_of(point), position.load(Relaxed) as usize));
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
            all.prefetch(last);
        }
    }
}

#[inline]
fn shrink_if_sparse<T>(points: &mut Vec<T>) {
    if points.capacity() / 8 > points.len().max(4) {
        points.shrink_to(points.len() * 2);
    }
}
