//! A k-d tree of the points of one crowded cell.
//!
//! Each node knows the box around its points and its lowest entity, so a search can skip it by
//! distance, and among equal distances by entity. A node whose halves grow too unequal is built
//! again, which keeps the height logarithmic.

use std::{array, cmp::Ordering, mem};

use crate::{
    base::entity::Entity,
    index::{bytes, point::is_between},
};

/// Coordinates, which are finite, and whose they are.
pub(super) type Located = ([f64; 3], Entity);

const MOST_IN_LEAF: usize = 16;

pub(super) struct Tree {
    /// The corners of the smallest box around the points.
    low: [f64; 3],
    high: [f64; 3],
    pub lowest_entity: Entity,
    len: usize,
    pub contents: Contents,
}

pub(super) enum Contents {
    Points(Vec<Located>),
    Halves(Box<Halves>),
}

pub(super) struct Halves {
    pub trees: [Tree; 2],
    /// The second tree has the points that are not before `pivot` along `axis`.
    pivot: Located,
    axis: usize,
}

/// Ties go by the other axes before the entity, so that a split cuts at most one pile of equal points.
#[inline]
fn compare_along(axis: usize, a: &Located, b: &Located) -> Ordering {
    let key = |(at, entity): &Located| (at[axis], *at, *entity);
    key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal)
}

impl Tree {
    const EMPTY: Self = Self {
        low: [f64::INFINITY; 3],
        high: [f64::NEG_INFINITY; 3],
        lowest_entity: Entity::PLACEHOLDER,
        len: 0,
        contents: Contents::Points(Vec::new()),
    };

    pub fn new(points: &mut [Located]) -> Self {
        let mut tree = Self::around(points);
        tree.contents = if points.len() <= MOST_IN_LEAF {
            Contents::Points(points.to_vec())
        } else {
            let width = |axis: usize| tree.high[axis] - tree.low[axis];
            let wider = |a, b| if width(b) > width(a) { b } else { a };
            let (axis, middle) = (wider(wider(0, 1), 2), points.len() / 2);
            let pivot = *points
                .select_nth_unstable_by(middle, |a, b| compare_along(axis, a, b))
                .1;
            let trees = <[_; 2]>::from(points.split_at_mut(middle)).map(Self::new);
            Contents::Halves(Box::new(Halves { trees, pivot, axis }))
        };
        tree
    }

    /// A node that describes `points`, but does not hold them.
    fn around(points: &[Located]) -> Self {
        let mut tree = Self::EMPTY;
        for &(at, entity) in points {
            tree.include([at, at], entity, 1);
        }
        tree
    }

    #[inline]
    fn include(&mut self, [low, high]: [[f64; 3]; 2], lowest_entity: Entity, len: usize) {
        self.low = array::from_fn(|axis| self.low[axis].min(low[axis]));
        self.high = array::from_fn(|axis| self.high[axis].max(high[axis]));
        if self.len == 0 || lowest_entity < self.lowest_entity {
            self.lowest_entity = lowest_entity;
        }
        self.len += len;
    }

    /// The place in its box that is nearest to `center`.
    #[inline]
    pub fn nearest_to(&self, center: [f64; 3]) -> [f64; 3] {
        array::from_fn(|axis| center[axis].max(self.low[axis]).min(self.high[axis]))
    }

    /// Appends the entities in the box with these corners.
    pub fn in_box(&self, corners: [[f64; 3]; 2], found: &mut Vec<Entity>) {
        let [low, high] = corners;
        if (0..3).any(|axis| self.high[axis] < low[axis] || high[axis] < self.low[axis]) {
            return;
        }
        match &self.contents {
            Contents::Points(points) => {
                let inside = points.iter().filter(|&&(at, _)| is_between(at, corners));
                found.extend(inside.map(|&(_, entity)| entity));
            }
            Contents::Halves(halves) => {
                halves.trees.iter().for_each(|it| it.in_box(corners, found))
            }
        }
    }

    pub fn insert(&mut self, point: Located) {
        self.edit_leaf_of(&point, &|points| points.push(point));
    }

    pub fn remove(&mut self, point: Located) {
        self.edit_leaf_of(&point, &|points| points.retain(|it| it.1 != point.1));
    }

    /// Edits the leaf where `point` belongs, and brings the nodes above it up to date.
    fn edit_leaf_of(&mut self, point: &Located, edit: &dyn Fn(&mut Vec<Located>)) {
        let (summary, is_balanced) = match &mut self.contents {
            Contents::Points(points) => {
                edit(points);
                (Self::around(points), points.len() <= 2 * MOST_IN_LEAF)
            }
            Contents::Halves(halves) => {
                let side = compare_along(halves.axis, point, &halves.pivot).is_ge();
                halves.trees[usize::from(side)].edit_leaf_of(point, edit);
                let mut both = Self::EMPTY;
                for half in &halves.trees {
                    both.include([half.low, half.high], half.lowest_entity, half.len);
                }
                let smaller = halves.trees[0].len.min(halves.trees[1].len);
                let is_balanced = smaller * 4 >= both.len && both.len > MOST_IN_LEAF / 2;
                (both, is_balanced)
            }
        };
        let old = mem::replace(self, summary);
        if is_balanced {
            self.contents = old.contents;
        } else {
            let mut points = Vec::with_capacity(self.len);
            old.append_to(&mut points);
            *self = Self::new(&mut points);
        }
    }

    fn append_to(&self, all: &mut Vec<Located>) {
        match &self.contents {
            Contents::Points(points) => all.extend(points),
            Contents::Halves(halves) => halves.trees.iter().for_each(|it| it.append_to(all)),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.contents {
            Contents::Points(points) => bytes::of_vec(points),
            Contents::Halves(halves) => {
                size_of::<Halves>() + halves.trees.iter().map(Self::bytes).sum::<usize>()
            }
        }
    }
}
