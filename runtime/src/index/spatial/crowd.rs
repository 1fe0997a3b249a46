//! Decides when a crowded cell is worth a tree.
//!
//! The first search builds the tree, so an index that is never asked for `nearest` or a box
//! pays nothing.
//! Edits then keep it up, until they have cost as much since the last search as building it did.

use std::sync::OnceLock;

use super::tree::{Located, Tree};
use crate::{
    base::{
        entity::Entity,
        sync::{AtomicU64, Ordering::Relaxed},
    },
    index::point::Point,
};

/// A cell with more points than this is a crowd.
pub(super) const MOST_SCANNED: usize = 128;

/// Building a tree costs about as much as editing it for one in this many of its points.
const POINTS_PER_EDIT: usize = 8;

/// A crowd whose points mostly move between searches gets a tree again only after this many scans,
/// which cost about as much as building it.
const SCANS_PER_BUILD: u64 = 32;

pub(super) struct Crowd {
    tree: OnceLock<Tree>,
    /// How many more edits without a search it takes to drop the tree.
    edits_left: AtomicU64,
    /// How many more searches must scan the cell before one builds the tree.
    scans_left: AtomicU64,
}

impl Crowd {
    pub fn new() -> Self {
        Self {
            tree: OnceLock::new(),
            edits_left: AtomicU64::new(u64::MAX),
            scans_left: AtomicU64::new(0),
        }
    }

    /// What it becomes when any of its points may have moved.
    pub fn refilled(self) -> Self {
        let was_searched = self.edits_left.load(Relaxed) < u64::MAX / 2;
        Self {
            tree: OnceLock::new(),
            scans_left: AtomicU64::new(if was_searched { SCANS_PER_BUILD } else { 0 }),
            ..self
        }
    }

    /// The tree of the cell's `points`, or `None` if this search should scan them.
    pub fn tree_for_search<P: Point>(&self, points: &[(P, Entity)]) -> Option<&Tree> {
        // Parallel searches share this cache line, so they write only what differs.
        let edits = (points.len() / POINTS_PER_EDIT) as u64;
        if self.edits_left.load(Relaxed) != edits {
            self.edits_left.store(edits, Relaxed);
        }
        let take_one = |left: u64| left.checked_sub(1);
        let scans = self.scans_left.fetch_update(Relaxed, Relaxed, take_one);
        let build = || Tree::new(&mut Vec::from_iter(points.iter().copied().map(locate)));
        scans.is_err().then(|| self.tree.get_or_init(build))
    }

    /// Takes in that the cell has lost the point `old`, gained `new`, or both.
    pub fn edit(&mut self, old: Option<Located>, new: Option<Located>) {
        let Some(edits_left) = self.edits_left.load(Relaxed).checked_sub(1) else {
            self.tree.take();
            self.scans_left.store(SCANS_PER_BUILD, Relaxed);
            return;
        };
        self.edits_left.store(edits_left, Relaxed);
        if let Some(tree) = self.tree.get_mut() {
            old.into_iter().for_each(|old| tree.remove(old));
            new.into_iter().for_each(|new| tree.insert(new));
        }
    }

    pub fn bytes(&self) -> usize {
        self.tree.get().map_or(0, Tree::bytes)
    }
}

#[inline]
pub(super) fn locate((point, entity): (impl Point, Entity)) -> Located {
    (point.coordinates(), entity)
}
