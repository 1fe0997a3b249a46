//! The index that finds points by place.

mod buckets;
mod crowd;
mod grid;
mod nearest;
mod pairs;
mod tree;

use std::{
    fmt,
    sync::{Mutex, OnceLock, PoisonError},
    vec,
};

use self::{
    grid::{Grid, Points, Position},
    pairs::KnownPairs,
};
use super::{
    KeyMap, Map, SpatialKey,
    churn::Churn,
    point::{is_between, is_finite},
};
use crate::base::entity::{Entity, Mirror};

/// Finds the entities near a point, in a box, or near each other. An [`Index`](super::Index) leads here.
///
/// A point that is not finite is never found, and finds nothing.
pub struct SpatialIndex<P> {
    cell: f32,
    points: Points<P>,
    /// The first search that needs it fills it. Moves keep it up, unless they are too many.
    grid: OnceLock<Grid<P>>,
    /// A grid that is out of date, kept for its memory.
    spare: Mutex<Option<Grid<P>>>,
    churn: Churn,
    pairs: KnownPairs,
}

impl<P> Map for SpatialIndex<P> {
    fn bytes(&self) -> usize {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let grid = self.grid.get().or(spare.as_ref());
        grid.map_or(0, Grid::bytes) + self.points.bytes() + self.pairs.bytes()
    }

    fn empty(cell: f32) -> Self {
        Self {
            cell,
            points: Mirror::new(),
            grid: OnceLock::new(),
            spare: Mutex::new(None),
            churn: Churn::new(),
            pairs: KnownPairs::default(),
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
            self.grid().within(center, radius.into(), &mut found);
            found.sort_unstable();
        }
        found.into_iter()
    }

    /// The entities in the box from `min` to `max`, edges included, ascending.
    ///
    /// Its bounds may be infinite. It is empty if one is NaN, or if `min` is above `max` on any axis.
    pub fn in_rect(
        &self,
        min: P,
        max: P,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + Clone + use<P> {
        let (corners, mut found) = ([min, max].map(P::coordinates), Vec::new());
        if is_between(corners[0], corners) {
            self.grid().in_box(corners, &mut found);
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
        self.nearest_where(center, count, |_| true)
    }

    /// Like [`nearest`](Self::nearest), among the entities that `passes` accepts.
    ///
    /// It is asked at most once about each entity. About which, and in what order, can differ between runs.
    pub fn nearest_where(
        &self,
        center: P,
        count: usize,
        passes: impl FnMut(Entity) -> bool,
    ) -> vec::IntoIter<Entity> {
        let count = count.min(self.points.len());
        if count == 0 || !is_finite(center) {
            return Vec::new().into_iter();
        }
        let found = nearest::find(self.grid(), center, count, passes);
        Vec::from_iter(found.into_iter().map(|(_, entity)| entity)).into_iter()
    }

    /// Each two entities that are at most `distance` apart, once, the lower first. The pairs ascend.
    ///
    /// The time grows with the points and the pairs, whatever the width of a cell. A negative or NaN
    /// distance gives none.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component)]
    /// struct Tile(#[index(spatial, cell = 4.0)] [i32; 2]);
    ///
    /// let mut world = World::new();
    /// let [a, _, c] = [[0, 0], [9, 9], [1, 1]].map(|at| world.spawn(Tile(at)).id());
    /// assert!(world.index::<Tile>().by_0().pairs_within(1.5).eq([(a, c)]));
    /// ```
    pub fn pairs_within(
        &self,
        distance: f32,
    ) -> impl Iterator<Item = (Entity, Entity)> + Clone + use<P> {
        self.pairs.within(&self.points, distance)
    }

    #[inline]
    fn grid(&self) -> &Grid<P> {
        self.grid.get_or_init(|| {
            let spare = (self.spare.lock().unwrap_or_else(PoisonError::into_inner)).take();
            let mut grid = spare.unwrap_or_else(|| Grid::new(self.cell));
            grid.refill(&self.points);
            grid
        })
    }

    #[cold]
    fn set_grid_aside(&mut self) {
        self.spare = Mutex::new(self.grid.take());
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
        if let Some(grid) = self.grid.get() {
            grid.warm(&self.points, rows);
        }
    }

    #[inline]
    fn put(&mut self, entity: Entity, key: Option<&P>) {
        if self.agrees(entity, key) {
            return;
        }
        let point = key.copied().filter(|&point| is_finite(point));
        self.pairs.note_move(entity, self.points.len());
        let needs_pass = self.churn.count();
        match self.grid.get_mut() {
            Some(grid) if !needs_pass => return grid.put(&mut self.points, entity, point),
            Some(_) => self.set_grid_aside(),
            None => {}
        }
        match (self.points.get_mut(entity), point) {
            (Some((known, _)), Some(point)) => *known = point,
            _ => _ = (self.points).set(entity, point.map(|point| (point, Position::new(0)))),
        }
    }

    #[inline]
    fn settle(&mut self) {
        self.churn.end_round(self.points.len() / 2);
    }
}

impl<P> fmt::Debug for SpatialIndex<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpatialIndex")
            .field("points", &self.points.len())
            .field("cell", &self.cell)
            .finish_non_exhaustive()
    }
}
