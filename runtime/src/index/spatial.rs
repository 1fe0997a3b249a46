//! The index that finds points near a point: a grid of which only the occupied cells exist.

mod nearest;

use std::{array, collections::hash_map::Entry, fmt};

use super::{
    KeyMap, SpatialKey,
    members::Members,
    point::{is_finite, squared_distance},
    pyramid::{Block, Pyramid},
    seeded::{self, SeededMap},
};
use crate::entity::Entity;

/// Far more than the relative error of a few `f64` operations. Searches widen by it, so that the
/// test of each point's distance alone decides.
const ROUNDING: f64 = 1e-9;

/// Finds the entities near a point. An [`Index`](super::Index) leads here.
///
/// A point that is not finite is never found, and finds nothing.
pub struct SpatialIndex<P> {
    cells_per_unit: f64,
    cells: SeededMap<Block, Vec<(P, Entity)>>,
    occupied: Pyramid<P>,
    /// Each entity's point, and its place in that point's cell.
    points: Members<(P, u32)>,
}

impl<P> SpatialIndex<P> {
    #[doc(hidden)]
    #[must_use]
    pub fn empty(cell: f32) -> Self {
        Self {
            cells_per_unit: f64::from(cell).recip(),
            cells: seeded::new_map(),
            occupied: Pyramid::new(),
            points: Members::new(),
        }
    }
}

impl<P: SpatialKey> SpatialIndex<P> {
    /// The entities at most `radius` from `center`, ascending.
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
            self.occupied.for_each_cell(low, high, |cell| {
                // No branch on the distance, which would be mispredicted at every other point.
                let (points, mut len) = (self.points_in(cell), found.len());
                found.resize(len + points.len(), Entity::PLACEHOLDER);
                for &(point, entity) in points {
                    found[len] = entity;
                    len += usize::from(squared_distance(point, center) <= radius * radius);
                }
                found.truncate(len);
            });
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

    /// Coordinates in cells from the grid's corner. What is beyond the grid lies on its edge, so
    /// this keeps the order along each axis and stretches no distance.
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
        let place = points.len() as u32;
        points.push((point, entity));
        if let Some((_, old)) = self.points.insert(entity, (point, place)) {
            self.leave(old);
        }
    }

    /// Removes the entry that `points` used to name.
    fn leave(&mut self, (point, place): (P, u32)) {
        let cell = self.cell_at(point.coordinates());
        let Entry::Occupied(mut entry) = self.cells.entry(cell) else {
            unreachable!("each point is in its cell");
        };
        let points = entry.get_mut();
        points.swap_remove(place as usize);
        if let Some(&(_, moved)) = points.get(place as usize) {
            self.points.get_mut(moved).expect("it is in a cell").1 = place;
        }
        if points.is_empty() {
            entry.remove();
            self.occupied.vacate(cell);
            seeded::shrink_if_sparse(&mut self.cells);
        } else if points.capacity() / 8 > points.len().max(4) {
            points.shrink_to(points.len() * 2);
        }
    }
}

impl<P: SpatialKey> KeyMap<P> for SpatialIndex<P> {
    #[inline]
    fn agrees(&self, entity: Entity, key: Option<&P>) -> bool {
        self.points.get(entity).map(|(point, _)| point) == key.filter(|&&point| is_finite(point))
    }

    #[inline]
    fn put(&mut self, entity: Entity, key: Option<&P>) {
        let Some(&point) = key.filter(|&&point| is_finite(point)) else {
            if let Some(old) = self.points.remove(entity) {
                self.leave(old);
            }
            return;
        };
        let cell = self.cell_at(point.coordinates());
        match self.points.get(entity) {
            Some(&(old, _)) if old == point => {}
            Some(&(old, place)) if self.cell_at(old.coordinates()) == cell => {
                self.points.insert(entity, (point, place));
                let points = self.cells.get_mut(&cell);
                points.expect("each point is in its cell")[place as usize].0 = point;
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
