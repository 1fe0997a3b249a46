//! Which cells of a grid are occupied, at every scale, so that a search skips empty space.

use std::{
    array,
    collections::hash_map::Entry,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::{
    bytes,
    point::Point,
    seeded::{self, SeededMap},
};
use crate::component::change::Bits;

/// The coordinates of a block among those of its height. At height 0 a block is one cell, and each block
/// above holds 64 of the height below. In a plane the third coordinate is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block(pub [u32; 3]);

impl Block {
    /// Whether it is in the box whose corners are `low` and `high`.
    #[inline]
    pub fn is_between(self, low: Self, high: Self) -> bool {
        (0..3).all(|axis| (low.0[axis]..=high.0[axis]).contains(&self.0[axis]))
    }
}

impl Hash for Block {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [x, y, z] = self.0.map(u128::from);
        hasher.write_u128(x | y << 32 | z << 64);
    }
}

/// Shows each block of the box whose corners are `low` and `high`.
#[inline]
pub(super) fn for_each_between(low: Block, high: Block, mut visit: impl FnMut(Block)) {
    let along = |axis: usize| u64::from(low.0[axis])..u64::from(high.0[axis]) + 1;
    for z in along(2) {
        for y in along(1) {
            along(0).for_each(|x| visit(Block([x as u32, y as u32, z as u32])));
        }
    }
}

pub(super) struct Pyramid<P> {
    /// For each height from 1, the occupied blocks, with a bit for each occupied child.
    levels: Vec<SeededMap<Block, u64>>,
    axes: PhantomData<P>,
}

impl<P> Pyramid<P> {
    pub fn bytes(&self) -> usize {
        bytes::of_vec(&self.levels) + self.levels.iter().map(bytes::of_map).sum::<usize>()
    }

    pub fn new() -> Self {
        Self {
            levels: Vec::new(),
            axes: PhantomData,
        }
    }
}

impl<P: Point> Pyramid<P> {
    /// A block is `1 << SHIFT` children wide.
    const SHIFT: usize = 6 / P::AXES;
    const WITHIN_PARENT: u32 = (1 << Self::SHIFT) - 1;
    /// The height at which one block holds every cell.
    pub const TOP: usize = 32_usize.div_ceil(Self::SHIFT);

    /// The width in cells of a block at `height`.
    #[inline]
    pub fn width(height: usize) -> f64 {
        (1_u64 << (height * Self::SHIFT)) as f64
    }

    /// The block that contains `block`, and is `heights` levels above it.
    #[inline]
    pub fn above(block: Block, heights: usize) -> Block {
        let shift = heights * Self::SHIFT;
        Block(block.0.map(|at| (u64::from(at) >> shift) as u32))
    }

    fn bit(block: Block) -> u64 {
        let offset = |axis: usize| (block.0[axis] & Self::WITHIN_PARENT) << (axis * Self::SHIFT);
        1 << (0..P::AXES).map(offset).sum::<u32>()
    }

    pub fn occupy(&mut self, cell: Block) {
        self.levels.resize_with(Self::TOP, seeded::new_map);
        let mut child = cell;
        for level in &mut self.levels {
            let parent = Self::above(child, 1);
            let children = level.entry(parent).or_default();
            *children |= Self::bit(child);
            if *children != Self::bit(child) {
                break;
            }
            child = parent;
        }
    }

    pub fn vacate(&mut self, cell: Block) {
        let mut child = cell;
        for level in &mut self.levels {
            let parent = Self::above(child, 1);
            let Entry::Occupied(mut children) = level.entry(parent) else {
                unreachable!("the blocks above an occupied cell are occupied");
            };
            *children.get_mut() &= !Self::bit(child);
            if *children.get() != 0 {
                break;
            }
            children.remove();
            seeded::shrink_if_sparse(level);
            child = parent;
        }
    }

    /// The occupied children of a block whose `height` is at least 1.
    #[inline]
    pub fn children(&self, height: usize, block: Block) -> impl Iterator<Item = Block> {
        let level = self.levels.get(height - 1);
        let children = level.and_then(|level| level.get(&block));
        Bits(children.copied().unwrap_or(0)).map(move |bit| {
            Block(array::from_fn(|axis| {
                let within = (bit >> (axis * Self::SHIFT)) as u32 & Self::WITHIN_PARENT;
                block.0[axis] << Self::SHIFT | within
            }))
        })
    }

    /// Shows every occupied cell of the box from `low` to `high`, and perhaps a few empty ones.
    #[inline]
    pub fn for_each_cell(&self, low: Block, high: Block, mut visit: impl FnMut(Block)) {
        /// For up to this many blocks, looking each one up is cheaper than descending from above.
        const MOST_TRIED: u128 = 36;
        let corners = |height| [low, high].map(|corner| Self::above(corner, height));
        let is_small = |&height: &usize| {
            let [low, high] = corners(height);
            let side = |axis: usize| u128::from(high.0[axis] - low.0[axis]) + 1;
            (0..P::AXES).map(side).product::<u128>() <= MOST_TRIED
        };
        let height = (0..Self::TOP).find(is_small).unwrap_or(Self::TOP);
        let [first, last] = corners(height);
        for_each_between(first, last, |block| match height {
            0 => visit(block),
            _ => self.descend(height, block, [low, high], &mut visit),
        });
    }

    fn descend(
        &self,
        height: usize,
        block: Block,
        cells: [Block; 2],
        visit: &mut impl FnMut(Block),
    ) {
        let [low, high] = cells.map(|corner| Self::above(corner, height - 1));
        let is_inside = |child: &Block| child.is_between(low, high);
        for child in self.children(height, block).filter(is_inside) {
            match height {
                1 => visit(child),
                _ => self.descend(height - 1, child, cells, visit),
            }
        }
    }
}
