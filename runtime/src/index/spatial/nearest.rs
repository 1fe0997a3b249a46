//! The search for the nearest points: the blocks around the centre, at rising heights.

use std::collections::BinaryHeap;

use super::{ROUNDING, SpatialIndex};
use crate::{
    base::entity::Entity,
    index::{
        SpatialKey,
        point::{is_finite, squared_distance},
        pyramid::{Block, Pyramid, for_each_between},
    },
};

/// The bits of a squared distance, which order as it does, and whose it is.
type Candidate = (u64, Entity);

/// The `count` nearest points, in order. The index has at least so many.
pub(super) fn find<P: SpatialKey>(
    index: &SpatialIndex<P>,
    center: P,
    count: usize,
) -> Vec<Candidate> {
    if count == 0 || !is_finite(center) {
        return Vec::new();
    }
    let mut search = Search {
        index,
        center,
        on_grid: index.on_grid(center.coordinates()),
        count,
        best: BinaryHeap::with_capacity(count),
        limit: f64::INFINITY,
        pending: Vec::with_capacity(32),
    };
    // The top block holds every point, so the search ends there at the latest.
    for height in 0..=Pyramid::<P>::TOP {
        if search.look_around(height) {
            break;
        }
    }
    search.best.into_sorted_vec()
}

struct Search<'a, P> {
    index: &'a SpatialIndex<P>,
    center: P,
    on_grid: [f64; 3],
    count: usize,
    best: BinaryHeap<Candidate>,
    /// At least `count` points are known to be within this squared distance.
    limit: f64,
    /// A stack of blocks to visit, each with the least squared distance into it and its height.
    pending: Vec<(f64, usize, Block)>,
}

impl<P: SpatialKey> Search<'_, P> {
    /// Searches the centre's block and those that touch it. Returns whether that settles it.
    fn look_around(&mut self, height: usize) -> bool {
        let home = Pyramid::<P>::above(Block(self.on_grid.map(|at| at as u32)), height);
        let (mut low, mut high, mut margin) = (home, home, f64::INFINITY);
        let (last, width) = (
            Pyramid::<P>::above(Block([u32::MAX; 3]), height),
            Pyramid::<P>::width(height),
        );
        for axis in 0..P::AXES {
            low.0[axis] = home.0[axis].saturating_sub(1);
            high.0[axis] = home.0[axis].saturating_add(1).min(last.0[axis]);
            let inside = self.on_grid[axis] - f64::from(home.0[axis]) * width;
            margin = margin.min(width + inside.min(width - inside));
        }
        // The points of the height below will be met again.
        self.best.clear();
        for_each_between(low, high, |block| self.queue(height, block));
        self.put_nearest_on_top(0);
        while let Some((least, height, block)) = self.pending.pop() {
            if least <= self.limit {
                self.visit(height, block);
            }
        }
        self.limit < self.least_squared(margin)
    }

    fn visit(&mut self, height: usize, block: Block) {
        if height == 0 {
            for &(point, entity) in self.index.points_in(block) {
                self.offer(squared_distance(point, self.center), entity);
            }
        } else {
            let first = self.pending.len();
            let children = self.index.occupied.children(height, block);
            children.for_each(|child| self.queue(height - 1, child));
            self.put_nearest_on_top(first);
        }
    }

    #[inline]
    fn offer(&mut self, squared: f64, entity: Entity) {
        if squared > self.limit {
            return;
        }
        let candidate = (squared.to_bits(), entity);
        if self.best.len() < self.count {
            self.best.push(candidate);
        } else if let Some(mut worst) = self.best.peek_mut() {
            *worst = candidate.min(*worst);
        }
        if let Some(&(worst, _)) = self.best.peek().filter(|_| self.best.len() == self.count) {
            self.limit = f64::from_bits(worst);
        }
    }

    #[inline]
    fn queue(&mut self, height: usize, block: Block) {
        let width = Pyramid::<P>::width(height);
        let gap = |axis: usize| {
            let ahead = f64::from(block.0[axis]) * width - self.on_grid[axis];
            self.least_squared(ahead.max(-ahead - width))
        };
        let least = (0..P::AXES).map(gap).sum();
        if least <= self.limit {
            self.pending.push((least, height, block));
        }
    }

    fn put_nearest_on_top(&mut self, first: usize) {
        self.pending[first..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    }

    /// A lower bound on the square of a distance that measures `cells` on the grid.
    #[inline]
    fn least_squared(&self, cells: f64) -> f64 {
        // Coordinates on the grid are below 2^32, and so are off by less than this.
        const GRID_ERROR: f64 = 1e-5;
        let least = (cells - GRID_ERROR).max(0.0) * (1.0 - ROUNDING) / self.index.cells_per_unit;
        least * least
    }
}
