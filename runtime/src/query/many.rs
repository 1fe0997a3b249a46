//! Iteration over the rows of listed entities.

use std::{borrow::Borrow, fmt, iter};

use super::{Query, QueryData, QueryEntityError, QueryFilter, ReadOnlyQueryData, ahead::IdList};
use crate::base::{entity::Entity, name::Name};

/// For each entity of a list, its item or the reason that it has none.
///
/// A list can name an entity twice, so mutable items are lent one at a time by
/// [`fetch_next`](Self::fetch_next). With read-only data this is also an [`Iterator`].
///
/// It loads rows ahead of their use if the list is a slice (also `copied` or `cloned`), a `Vec` or the
/// entities of an index's key. It never takes an id from the list before that id's turn.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QueryManyIter<'w, 's, D: QueryData, F: QueryFilter, I> {
    query: Query<'w, 's, D, F>,
    list: IdList<I>,
}

/// A [`QueryManyIter`] that skips the entities without an item.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QueryManyMatchedIter<'w, 's, D: QueryData, F: QueryFilter, I>(
    QueryManyIter<'w, 's, D, F, I>,
);

/// A [`QueryManyIter`] that panics at an entity without an item.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QueryManyUnwrappedIter<'w, 's, D: QueryData, F: QueryFilter, I>(
    QueryManyIter<'w, 's, D, F, I>,
);

impl<'w, 's, D: QueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>>
    QueryManyIter<'w, 's, D, F, I>
{
    #[inline]
    pub(super) fn new(query: Query<'w, 's, D, F>, ids: I) -> Self {
        let list = IdList::new(ids);
        Self { query, list }
    }

    /// The answer for the next entity, which must be given up before the one after.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<Result<D::Item<'_>, QueryEntityError>> {
        let entity = self.list.next(self.query.scope())?;
        Some(self.query.get_mut(entity))
    }

    /// Skips the entities that do not exist or do not match.
    pub fn matched(self) -> QueryManyMatchedIter<'w, 's, D, F, I> {
        QueryManyMatchedIter(self)
    }

    /// Panics at an entity that does not exist or does not match.
    pub fn unwrapped(self) -> QueryManyUnwrappedIter<'w, 's, D, F, I> {
        QueryManyUnwrappedIter(self)
    }
}

impl<D: QueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>>
    QueryManyMatchedIter<'_, '_, D, F, I>
{
    /// The next item, which must be given up before the one after.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<D::Item<'_>> {
        let QueryManyIter { query, list } = &mut self.0;
        let scope = query.scope();
        (query.reborrow()).into_first_item(iter::from_fn(|| list.next(scope)))
    }
}

impl<D: QueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>>
    QueryManyUnwrappedIter<'_, '_, D, F, I>
{
    /// The next item, which must be given up before the one after.
    ///
    /// # Panics
    /// If the next entity has none.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<D::Item<'_>> {
        self.0.fetch_next().map(expect_item)
    }
}

#[inline]
fn expect_item<T>(answer: Result<T, QueryEntityError>) -> T {
    answer.unwrap_or_else(|error| panic!("{error}; use `matched()` to skip such entities"))
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>> Iterator
    for QueryManyIter<'w, '_, D, F, I>
{
    type Item = Result<D::Item<'w>, QueryEntityError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let entity = self.list.next(self.query.scope())?;
        Some(self.query.copy().into_item(entity))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.list.size_hint()
    }
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>> Iterator
    for QueryManyMatchedIter<'w, '_, D, F, I>
{
    type Item = D::Item<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.find_map(Result::ok)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.0.size_hint().1)
    }
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter, I: Iterator<Item: Borrow<Entity>>> Iterator
    for QueryManyUnwrappedIter<'w, '_, D, F, I>
{
    type Item = D::Item<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(expect_item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

macro_rules! debug_by_name {
    ($($name:ident),*) => {$(
        impl<D: QueryData, F: QueryFilter, I> fmt::Debug for $name<'_, '_, D, F, I> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (data, filter) = (Name::of::<D>(), Name::of::<F>());
                write!(f, "{}<{data}, {filter}>", stringify!($name))
            }
        }
    )*};
}

debug_by_name!(QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter);
