//! The members of one group, and the totals of runs of them.
//!
//! Up to `MOST_IN_LEAF` members are combined from left to right. More are cut in two at the highest bit
//! in which their entity indexes differ. So the shape, and with it the bracketing, depends only on who
//! the members are, and the height is at most 32.

use std::mem;

use crate::index::bytes;

const MOST_IN_LEAF: usize = 32;

pub(super) struct Tree<V> {
    /// `None` if it is out of date, and then so are those above it.
    total: Option<V>,
    shape: Shape<V>,
}

enum Shape<V> {
    /// Entity indexes, ascending.
    Leaf(Vec<u32>),
    Fork(Box<Fork<V>>),
}

struct Fork<V> {
    /// The lowest index that belongs in the second half. Its lowest set bit tells the halves apart.
    middle: u32,
    len: u32,
    halves: [Tree<V>; 2],
}

/// The `middle` of a fork whose halves have `a` and `b`, which differ.
fn middle_between(a: u32, b: u32) -> u32 {
    let bit = (a ^ b).ilog2();
    a.max(b) >> bit << bit
}

impl<V> Fork<V> {
    fn covers(&self, index: u32) -> bool {
        (index ^ self.middle) >> self.middle.trailing_zeros() <= 1
    }

    fn half_of(&mut self, index: u32) -> &mut Tree<V> {
        &mut self.halves[usize::from(index >= self.middle)]
    }
}

impl<V> Default for Tree<V> {
    fn default() -> Self {
        Self::leaf(Vec::new())
    }
}

impl<V> Tree<V> {
    fn leaf(members: Vec<u32>) -> Self {
        Self {
            total: None,
            shape: Shape::Leaf(members),
        }
    }

    fn fork(middle: u32, halves: [Self; 2]) -> Self {
        let len = (halves[0].len() + halves[1].len()) as u32;
        Self {
            total: None,
            shape: Shape::Fork(Box::new(Fork {
                middle,
                len,
                halves,
            })),
        }
    }

    #[inline]
    pub fn total(&self) -> Option<&V> {
        self.total.as_ref()
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.shape {
            Shape::Leaf(members) => members.len(),
            Shape::Fork(fork) => fork.len as usize,
        }
    }

    pub fn lowest(&self) -> Option<u32> {
        match &self.shape {
            Shape::Leaf(members) => members.first().copied(),
            Shape::Fork(fork) => fork.halves[0].lowest(),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.shape {
            Shape::Leaf(members) => bytes::of_vec(members),
            Shape::Fork(fork) => {
                size_of::<Fork<V>>() + fork.halves.iter().map(Self::bytes).sum::<usize>()
            }
        }
    }

    /// Replaces its members by `new`, which ascend, and reuses what memory it can.
    pub fn refill(&mut self, new: &[u32]) {
        self.total = None;
        if new.len() <= MOST_IN_LEAF {
            match &mut self.shape {
                Shape::Leaf(members) => new.clone_into(members),
                Shape::Fork(_) => *self = Self::leaf(new.to_vec()),
            }
            return;
        }
        let middle = middle_between(new[0], new[new.len() - 1]);
        if let Shape::Leaf(_) = self.shape {
            *self = Self::fork(middle, [mem::take(self), Self::default()]);
        }
        if let Shape::Fork(fork) = &mut self.shape {
            (fork.middle, fork.len) = (middle, new.len() as u32);
            let (low, high) = new.split_at(new.partition_point(|&index| index < middle));
            fork.halves[0].refill(low);
            fork.halves[1].refill(high);
        }
    }

    /// Marks the totals that a member's part goes into as out of date.
    #[inline]
    pub fn touch(&mut self, index: u32) {
        let mut tree = self;
        tree.total = None;
        while let Shape::Fork(fork) = &mut tree.shape {
            tree = fork.half_of(index);
            tree.total = None;
        }
    }

    /// Adds an index that it lacks.
    pub fn insert(&mut self, index: u32) {
        match &mut self.shape {
            Shape::Leaf(members) => {
                members.insert(members.partition_point(|&other| other < index), index);
                if members.len() > MOST_IN_LEAF {
                    let members = mem::take(members);
                    self.refill(&members);
                }
            }
            Shape::Fork(fork) if fork.covers(index) => {
                fork.len += 1;
                fork.half_of(index).insert(index);
            }
            Shape::Fork(fork) => {
                let middle = middle_between(fork.middle, index);
                let (old, new) = (mem::take(self), Self::leaf(vec![index]));
                *self = Self::fork(
                    middle,
                    if index < middle {
                        [new, old]
                    } else {
                        [old, new]
                    },
                );
            }
        }
        self.total = None;
    }

    /// Removes a member.
    pub fn remove(&mut self, index: u32) {
        self.total = None;
        match &mut self.shape {
            Shape::Leaf(members) => members.retain(|&other| other != index),
            Shape::Fork(fork) => {
                fork.len -= 1;
                fork.half_of(index).remove(index);
                if let Some(empty) = fork.halves.iter().position(|half| half.len() == 0) {
                    *self = mem::take(&mut fork.halves[1 - empty]);
                } else if let [Shape::Leaf(low), Shape::Leaf(high)] =
                    fork.halves.each_ref().map(|half| &half.shape)
                    && low.len() + high.len() <= MOST_IN_LEAF
                {
                    *self = Self::leaf([&low[..], high].concat());
                }
            }
        }
    }

    /// Works out the totals that are out of date, or with `ALL` every one. It must have a member.
    pub fn add_up<const ALL: bool>(
        &mut self,
        of_leaf: &impl Fn(&[u32]) -> V,
        combine: &impl Fn(&V, &V) -> V,
    ) -> &V {
        if ALL {
            self.total = None;
        }
        self.total.get_or_insert_with(|| match &mut self.shape {
            Shape::Leaf(members) => of_leaf(members),
            Shape::Fork(fork) => {
                let [low, high] = &mut fork.halves;
                combine(
                    low.add_up::<ALL>(of_leaf, combine),
                    high.add_up::<ALL>(of_leaf, combine),
                )
            }
        })
    }
}
