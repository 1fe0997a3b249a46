//! The search for the nearest points. It looks at the cells around the centre, and then at ever
//! larger blocks of the pyramid, until nothing further out can be nearer than what it has found.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    crowd::MOST_SCANNED,
    grid::{Grid, ROUNDING},
    tree::{Contents, Tree},
};
use crate::{
    base::entity::Entity,
    index::{
        SpatialKey,
        point::{squared_distance, squared_distance_in},
        pyramid::{Block, Pyramid, for_each_between},
    },
};

/// A squared distance and its entity. The distance is stored as bits, which sort as the number does.
type Candidate = (u64, Entity);

/// Up to `count` nearest points that pass, in order. `count` is at least 1, and `center` is finite.
pub(super) fn find<P: SpatialKey>(
    grid: &Grid<P>,
    center: P,
    count: usize,
    passes: impl FnMut(Entity) -> bool,
) -> Vec<Candidate> {
    let mut search = Search {
        grid,
        passes,
        searched: None,
        center,
        on_grid: grid.on_grid(center.coordinates()),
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

struct Search<'a, P, Passes> {
    grid: &'a Grid<P>,
    passes: Passes,
    /// The height and the corners of the blocks that the last `look_around` covered.
    searched: Option<(usize, Block, Block)>,
    center: P,
    on_grid: [f64; 3],
    count: usize,
    best: BinaryHeap<Candidate>,
    /// At least `count` points are known to be within this squared distance.
    limit: f64,
    /// A stack of blocks to visit, each with the least squared distance into it and its height.
    pending: Vec<(f64, usize, Block)>,
}

impl<P: SpatialKey, Passes: FnMut(Entity) -> bool> Search<'_, P, Passes> {
    /// Searches the centre's block and those that touch it. Returns whether every point outside
    /// them is too far away to matter.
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
        for_each_between(low, high, |block| self.queue(height, block));
        self.put_nearest_on_top(0);
        while let Some((least, height, block)) = self.pending.pop() {
            if least <= self.limit {
                self.visit(height, block);
            }
        }
        self.searched = Some((height, low, high));
        self.limit < self.least_squared(margin)
    }

    fn visit(&mut self, height: usize, block: Block) {
        if height == 0 {
            let points = self.grid.points_in(block);
            if points.len() > MOST_SCANNED
                && let Some(tree) = self.grid.crowds[&block].tree_for_search(points)
            {
                return self.visit_tree(tree);
            }
            for &(point, entity) in points {
                self.offer(squared_distance(point, self.center), entity);
            }
        } else {
            let first = self.pending.len();
            let children = self.grid.occupied.children(height, block);
            let searched = self.searched.filter(|searched| searched.0 == height - 1);
            let is_new =
                |child: &Block| searched.is_none_or(|(_, low, high)| !child.is_between(low, high));
            (children.filter(is_new)).for_each(|child| self.queue(height - 1, child));
            self.put_nearest_on_top(first);
        }
    }

    /// No point of `tree` sorts before this.
    #[inline]
    fn best_possible(&self, tree: &Tree) -> Candidate {
        let center = self.center.coordinates();
        let least = squared_distance_in(P::AXES, tree.nearest_to(center), center);
        (least.to_bits(), tree.lowest_entity)
    }

    /// Whether a point that sorts at or after `bound` can be among the nearest.
    #[inline]
    fn may_improve(&self, bound: Candidate) -> bool {
        f64::from_bits(bound.0) <= self.limit
            && (self.best.len() < self.count || Some(&bound) < self.best.peek())
    }

    /// Goes down to the most promising leaf, and then again from the most promising half that it
    /// has passed by.
    fn visit_tree(&mut self, root: &Tree) {
        let center = self.center.coordinates();
        // The heap has the bound of each half that was passed by, and its position in `passed`.
        let (mut passed, mut heap) = (Vec::with_capacity(32), BinaryHeap::with_capacity(32));
        let mut next = Some(root).filter(|root| self.may_improve(self.best_possible(root)));
        while let Some(tree) = next {
            match &tree.contents {
                Contents::Points(points) => {
                    for &(at, entity) in points {
                        self.offer(squared_distance_in(P::AXES, at, center), entity);
                    }
                    let best = heap.pop().filter(|&Reverse((it, _))| self.may_improve(it));
                    next = best.map(|Reverse((_, position))| passed[position]);
                }
                Contents::Halves(halves) => {
                    let bounds = halves.trees.each_ref().map(|half| self.best_possible(half));
                    let further = usize::from(bounds[0] < bounds[1]);
                    if self.may_improve(bounds[further]) {
                        heap.push(Reverse((bounds[further], passed.len())));
                        passed.push(&halves.trees[further]);
                    }
                    next = Some(&halves.trees[1 - further]);
                }
            }
        }
    }

    #[inline]
    fn offer(&mut self, squared: f64, entity: Entity) {
        #[cfg(test)]
        tests::OFFERS.set(tests::OFFERS.get() + 1);
        if squared > self.limit || !(self.passes)(entity) {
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
        let least = (cells - GRID_ERROR).max(0.0) * (1.0 - ROUNDING) / self.grid.cells_per_unit;
        least * least
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::index::{KeyMap, Map, SpatialIndex};

    thread_local! {
        pub static OFFERS: Cell<usize> = const { Cell::new(0) };
    }

    fn points_measured(index: &SpatialIndex<[f32; 2]>, center: [f32; 2]) -> usize {
        OFFERS.set(0);
        assert_eq!(index.nearest(center, 2).len(), 2);
        OFFERS.get()
    }

    #[test]
    fn a_search_measures_few_points_of_a_crowd_that_grows_and_moves() {
        let layouts: [fn(u32) -> [f32; 2]; 4] = [
            |_| [1.0; 2],
            |serial| [1.0, (serial % 3) as f32],
            |serial| [serial as f32 / 8_192.0, 1.0],
            |serial| [serial % 128, serial / 128].map(|at| at as f32 / 64.0),
        ];
        for layout in layouts {
            let mut index = SpatialIndex::empty(4.0);
            for serial in 0..6_000 {
                index.put(Entity::new(serial % 5_000, 1), Some(&layout(serial)));
                index.settle();
                if serial > 500 && serial % 50 == 0 {
                    for center in [layout(serial), layout(serial / 2), [1e30; 2]] {
                        assert!(points_measured(&index, center) < 200, "at {serial}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_crowd_that_all_moves_is_scanned_until_searches_pay_for_a_tree() {
        let mut index = SpatialIndex::empty(4.0);
        for (at, is_scanned) in [(1.0, false), (2.0, true)] {
            (0..1_000).for_each(|serial| index.put(Entity::new(serial, 1), Some(&[at; 2])));
            assert_eq!(points_measured(&index, [at; 2]) == 1_000, is_scanned);
        }
        assert!((0..40).any(|_| points_measured(&index, [2.0; 2]) < 100));
    }
}
