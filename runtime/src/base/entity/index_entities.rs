//! The iterator that indexes return. It is in this layer so that queries can recognise it, and peek.

use std::{
    collections::{BTreeSet, btree_set},
    fmt,
    iter::FusedIterator,
    slice,
};

use super::Entity;

/// The entities that have one key, ascending.
#[derive(Clone)]
#[must_use = "an iterator does nothing until it is consumed"]
pub struct IndexEntities<'a>(Walk<'a>);

#[derive(Clone)]
enum Walk<'a> {
    One(Option<Entity>),
    Array(slice::Iter<'a, Entity>),
    Tree(btree_set::Iter<'a, Entity>),
}

impl<'a> IndexEntities<'a> {
    #[inline]
    pub(crate) fn of_one(only: Option<Entity>) -> Self {
        Self(Walk::One(only))
    }

    #[inline]
    pub(crate) fn of_array(array: &'a [Entity]) -> Self {
        Self(Walk::Array(array.iter()))
    }

    #[inline]
    pub(crate) fn of_tree(tree: &'a BTreeSet<Entity>) -> Self {
        Self(Walk::Tree(tree.iter()))
    }

    /// The entities that are left, if they are in an array.
    #[inline]
    pub(super) fn as_slice(&self) -> Option<&'a [Entity]> {
        match &self.0 {
            Walk::Array(array) => Some(array.as_slice()),
            Walk::One(_) | Walk::Tree(_) => None,
        }
    }
}

impl Iterator for IndexEntities<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        match &mut self.0 {
            Walk::One(only) => only.take(),
            Walk::Array(array) => array.next().copied(),
            Walk::Tree(tree) => tree.next().copied(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            Walk::One(only) => only.iter().size_hint(),
            Walk::Array(array) => array.size_hint(),
            Walk::Tree(tree) => tree.size_hint(),
        }
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }
}

impl DoubleEndedIterator for IndexEntities<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity> {
        match &mut self.0 {
            Walk::One(only) => only.take(),
            Walk::Array(array) => array.next_back().copied(),
            Walk::Tree(tree) => tree.next_back().copied(),
        }
    }
}

impl ExactSizeIterator for IndexEntities<'_> {}
impl FusedIterator for IndexEntities<'_> {}

impl fmt::Debug for IndexEntities<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
