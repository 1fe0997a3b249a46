//! A query together with its access to a world.
#![expect(unsafe_code, reason = "turns borrows of a query into borrows of rows")]

use std::{borrow::Borrow, fmt};

#[cfg(feature = "rayon")]
use super::QueryParIter;
use super::{
    QueryData, QueryEntityError, QueryFilter, QueryIter, QueryManyIter, QuerySingleError,
    QuerySlices, ReadOnlyQueryData, SliceData,
    data::{Fetch, ItemRow, SCATTERED, Upcoming},
    scope::{Routes, Scope},
    select,
};
use crate::base::{
    entity::{Entity, Locator, NoSuchEntity},
    name::Name,
};

/// What the read-only form of `D` yields.
pub(super) type ReadItem<'w, D> = <<D as QueryData>::ReadOnly as QueryData>::Item<'w>;

/// Access to the data `D` of the entities that pass the filter `F`. It is a system parameter.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Velocity(f32);
/// # #[derive(Component)] struct Frozen;
/// fn fly(mut bodies: Query<(&mut Position, &Velocity), Without<Frozen>>) {
///     for (mut position, velocity) in &mut bodies {
///         position.0 += velocity.0;
///     }
/// }
///
/// let mut world = World::new();
/// let ball = world.spawn((Position(1.0), Velocity(2.0))).id();
/// world.run_system_once(fly).unwrap();
/// assert_eq!(world.get::<Position>(ball).unwrap().0, 3.0);
/// ```
pub struct Query<'w, 's, D: QueryData, F: QueryFilter = ()> {
    /// Invariant: the access of `D` is ours for `'w`.
    scope: Scope<'w, 's, D, F>,
    // Copies of the pointers that lead from an id to its row. A loop keeps these in registers, where it
    // would load them again after each write.
    locator: Locator<'w>,
    routes: Routes<'s>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// # Safety
    /// The access of `D` is ours for `'w`.
    #[inline]
    pub(crate) unsafe fn new(scope: Scope<'w, 's, D, F>) -> Self {
        Self {
            scope,
            locator: scope.context.storage.directory().locator(),
            routes: Routes::of(scope.plan()),
        }
    }

    #[inline(always)]
    pub(super) fn scope(&self) -> Scope<'w, 's, D, F> {
        self.scope
    }

    /// The stamps by which it reads and writes.
    #[inline]
    pub(crate) fn window(&self) -> crate::base::tick::Window {
        self.scope.context.window
    }

    /// A read-only query over the same entities.
    #[inline]
    #[must_use]
    pub fn as_readonly(&self) -> Query<'_, 's, D::ReadOnly, F> {
        Query {
            scope: self.scope.read_only(),
            locator: self.locator,
            routes: self.routes,
        }
    }

    /// A shorter query over the same entities, to pass on without giving this one up.
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> Query<'_, 's, D, F> {
        Query { ..*self }
    }

    /// Reads every item.
    #[inline(always)]
    pub fn iter(&self) -> QueryIter<'_, 's, D::ReadOnly, F> {
        self.as_readonly().into_iter()
    }

    /// Visits every item.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> QueryIter<'_, 's, D, F> {
        self.reborrow().into_iter()
    }

    /// Reads every run of neighbouring rows, as [slices](SliceData) of equal length.
    ///
    /// A run is a whole table, unless a filter or a sparse component breaks it up. So with
    /// [`Changed`](crate::Changed), this gives the changed runs.
    #[inline]
    pub fn slices(&self) -> QuerySlices<'_, 's, D::ReadOnly, F>
    where
        D::ReadOnly: SliceData,
    {
        self.as_readonly().into_slices()
    }

    /// Visits every run of neighbouring rows, as [slices](SliceData) of equal length. A write to one
    /// marks all its rows at once.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Velocity(f32);
    /// fn fly(mut bodies: Query<(&mut Position, &Velocity)>) {
    ///     for (mut positions, velocities) in bodies.slices_mut() {
    ///         for (position, velocity) in positions.iter_mut().zip(velocities) {
    ///             position.0 += velocity.0;
    ///         }
    ///     }
    /// }
    ///
    /// let mut world = World::new();
    /// let ball = world.spawn((Position(1.0), Velocity(2.0))).id();
    /// world.run_system_cached(fly).unwrap();
    /// assert_eq!(world.get::<Position>(ball).unwrap().0, 3.0);
    /// ```
    #[inline]
    pub fn slices_mut(&mut self) -> QuerySlices<'_, 's, D, F>
    where
        D: SliceData,
    {
        self.reborrow().into_slices()
    }

    /// Reads every item, on several threads.
    #[cfg(feature = "rayon")]
    pub fn par_iter(&self) -> QueryParIter<'_, 's, D::ReadOnly, F> {
        self.as_readonly().into_par_iter()
    }

    /// Visits every item, on several threads.
    #[cfg(feature = "rayon")]
    pub fn par_iter_mut(&mut self) -> QueryParIter<'_, 's, D, F> {
        self.reborrow().into_par_iter()
    }

    /// Reads the items of `entities`, in their order.
    #[inline]
    pub fn iter_many<I: IntoIterator<Item: Borrow<Entity>>>(
        &self,
        entities: I,
    ) -> QueryManyIter<'_, 's, D::ReadOnly, F, I::IntoIter> {
        self.as_readonly().into_many(entities)
    }

    /// Visits the items of `entities`, in their order and one at a time.
    #[inline]
    pub fn iter_many_mut<I: IntoIterator<Item: Borrow<Entity>>>(
        &mut self,
        entities: I,
    ) -> QueryManyIter<'_, 's, D, F, I::IntoIter> {
        self.reborrow().into_many(entities)
    }

    /// Reads the item of one entity.
    ///
    /// # Errors
    /// If the entity does not exist or does not match.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<ReadItem<'_, D>, QueryEntityError> {
        self.as_readonly().into_item(entity)
    }

    /// The item of one entity.
    ///
    /// # Errors
    /// If the entity does not exist or does not match.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Result<D::Item<'_>, QueryEntityError> {
        self.reborrow().into_item(entity)
    }

    /// Reads the items of several entities, of which some may be the same.
    ///
    /// # Errors
    /// If an entity does not exist or does not match.
    #[inline]
    pub fn get_many<const N: usize>(
        &self,
        entities: [Entity; N],
    ) -> Result<[ReadItem<'_, D>; N], QueryEntityError> {
        self.as_readonly().into_read_items(entities)
    }

    /// The items of several entities at once.
    ///
    /// # Errors
    /// If an entity is listed twice, does not exist or does not match.
    #[inline]
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'_>; N], QueryEntityError> {
        self.reborrow().into_items(entities)
    }

    /// Reads the only item.
    ///
    /// # Errors
    /// If there are none or several.
    #[inline]
    pub fn single(&self) -> Result<ReadItem<'_, D>, QuerySingleError> {
        self.as_readonly().into_single()
    }

    /// The only item.
    ///
    /// # Errors
    /// If there are none or several.
    #[inline]
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, QuerySingleError> {
        self.reborrow().into_single()
    }

    /// How many items there are. It fetches none.
    #[inline]
    #[must_use]
    pub fn count(&self) -> usize {
        self.iter().len()
    }

    /// Whether there is no item.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        // SAFETY: `&self` rules out mutable items.
        unsafe { self.scope.is_empty() }
    }

    /// Whether there is an item for `entity`.
    #[inline]
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_ok()
    }

    #[cfg(feature = "rayon")]
    pub(super) fn into_par_iter(self) -> QueryParIter<'w, 's, D, F> {
        // SAFETY: the invariant, and `self` is given up.
        unsafe { QueryParIter::new(self.scope) }
    }

    #[inline]
    pub(super) fn into_slices(self) -> QuerySlices<'w, 's, D, F>
    where
        D: SliceData,
    {
        // SAFETY: the invariant, and `self` is given up.
        unsafe { QuerySlices::new(self.scope) }
    }

    #[inline]
    pub(super) fn into_many<I: IntoIterator<Item: Borrow<Entity>>>(
        self,
        entities: I,
    ) -> QueryManyIter<'w, 's, D, F, I::IntoIter> {
        QueryManyIter::new(self, entities.into_iter())
    }

    #[inline(always)]
    pub(super) fn into_item(self, entity: Entity) -> Result<D::Item<'w>, QueryEntityError> {
        let (fetch, at) = self.find(entity)?;
        // SAFETY: the invariant, `find` checked the row, and `self` is given up.
        Ok(unsafe { fetch.get::<SCATTERED>(ItemRow { only: true, ..at }) })
    }

    /// The item of the first of `entities` that has one.
    #[inline]
    pub(super) fn into_first_item(
        self,
        mut entities: impl Iterator<Item = Entity>,
    ) -> Option<D::Item<'w>> {
        // Only the copy that succeeds makes an item.
        entities.find_map(|entity| Self { ..self }.into_item(entity).ok())
    }

    /// The row of an entity that the query has, and the fetch for its table.
    #[inline(always)]
    fn find(&self, entity: Entity) -> Result<(D::Fetch<'w>, ItemRow), QueryEntityError> {
        let location = self.locator.locate(entity);
        let location = location.ok_or(QueryEntityError::NotSpawned(NoSuchEntity { entity }))?;
        let (scope, row) = (self.scope, location.row as usize);
        let mismatch = QueryEntityError::QueryDoesNotMatch(entity);
        // SAFETY: by the scope's (1), the plan has seen every table.
        let index = unsafe { self.routes.match_of(location.table) }.ok_or(mismatch)?;
        let mut at = ItemRow::row(row);
        at.entity = Some(entity);
        // SAFETY: `index` is that of the table's match.
        let fetch = unsafe { scope.bind_to(self.routes, location.table, index) };
        let fetch = fetch.filter(|fetch| fetch.has(at)).ok_or(mismatch)?;
        // SAFETY: the scope's invariants keep other writers away. No item of ours can write either, as
        // making one gives up the query.
        let passes = F::BY_TABLE
            || unsafe { select::row_passes(&scope.plan().matches()[index], scope.context, row) };
        if passes {
            Ok((fetch, at))
        } else {
            Err(mismatch)
        }
    }

    #[inline]
    pub(super) fn into_items<const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w>; N], QueryEntityError> {
        let mut sorted = entities;
        sorted.sort_unstable();
        if let Some(&[twice, _]) = sorted.array_windows().find(|[a, b]| a == b) {
            return Err(QueryEntityError::AliasedMutability(twice));
        }
        let mut rows = [None; N];
        for (found, entity) in rows.iter_mut().zip(entities) {
            let (fetch, _) = found.insert(self.find(entity)?);
            if self.scope.context.exclusive.is_some() {
                // SAFETY: the query is exclusive, and no item has been made yet.
                unsafe { fetch.prepare(Upcoming::Scattered(N)) };
            }
        }
        Ok(rows.map(|found| {
            let (fetch, at) = found.expect("all were found above");
            // SAFETY: the invariant, `self` is given up, and the entities differ.
            unsafe { fetch.get::<SCATTERED>(at) }
        }))
    }

    #[inline]
    pub(crate) fn into_single(self) -> Result<D::Item<'w>, QuerySingleError> {
        let name = self.scope.plan().name();
        let mut items = self.into_iter();
        let first = items.next().ok_or(QuerySingleError::NoEntities(name))?;
        if items.next().is_some() {
            Err(QuerySingleError::MultipleEntities(name))
        } else {
            Ok(first)
        }
    }
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter> Query<'w, '_, D, F> {
    /// A second query for all of `'w`, which is harmless as items that only read may alias.
    #[inline(always)]
    pub(super) fn copy(&self) -> Self {
        Self { ..*self }
    }

    #[inline]
    pub(super) fn into_read_items<const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w>; N], QueryEntityError> {
        let mut items = [const { None }; N];
        for (item, entity) in items.iter_mut().zip(entities) {
            *item = Some(self.copy().into_item(entity)?);
        }
        Ok(items.map(|item| item.expect("all were found above")))
    }
}

impl<'w, 's, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, 's, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, 's, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the invariant, and `self` is given up.
        unsafe { QueryIter::new(self.scope) }
    }
}

impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a Query<'_, 's, D, F> {
    type Item = ReadItem<'a, D>;
    type IntoIter = QueryIter<'a, 's, D::ReadOnly, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a mut Query<'_, 's, D, F> {
    type Item = D::Item<'a>;
    type IntoIter = QueryIter<'a, 's, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (data, filter) = (Name::of::<D>(), Name::of::<F>());
        f.debug_struct(&format!("Query<{data}, {filter}>"))
            .field("matches", &self.iter().len())
            .finish()
    }
}
