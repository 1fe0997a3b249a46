//! Finds the row of one entity in a query.
#![expect(unsafe_code, reason = "binds fetches to tables")]

use super::{
    QueryData, QueryEntityError, QueryFilter,
    data::{At, Fetch, SCATTERED},
    plan::Routes,
    scope::Scope,
    select,
};
use crate::base::entity::{Entity, Locator, NoSuchEntity};

/// A scope, with copies of the pointers that lead from an id to its row. A loop keeps those in
/// registers, where it would load them again after each write.
pub(crate) struct Finder<'w, 's, D, F> {
    scope: Scope<'w, 's, D, F>,
    locator: Locator<'w>,
    routes: Routes<'s>,
}

impl<D, F> Clone for Finder<'_, '_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, F> Copy for Finder<'_, '_, D, F> {}

impl<'w, 's, D: QueryData, F: QueryFilter> Finder<'w, 's, D, F> {
    #[inline]
    pub fn new(scope: Scope<'w, 's, D, F>) -> Self {
        Self {
            scope,
            locator: scope.context.storage.directory().locator(),
            routes: scope.plan().routes(),
        }
    }

    #[inline]
    pub fn scope(&self) -> Scope<'w, 's, D, F> {
        self.scope
    }

    #[inline]
    pub fn read_only(self) -> Finder<'w, 's, D::ReadOnly, F> {
        Finder {
            scope: self.scope.read_only(),
            locator: self.locator,
            routes: self.routes,
        }
    }

    /// The row of an entity that the query has, and the fetch for its table.
    ///
    /// # Safety
    /// No item of this entity is in use, unless it is read-only.
    #[inline(always)]
    pub unsafe fn find(&self, entity: Entity) -> Result<(D::Fetch<'w>, At), QueryEntityError> {
        let location = self.locator.locate(entity);
        let location = location.ok_or(QueryEntityError::NotSpawned(NoSuchEntity { entity }))?;
        let mismatch = QueryEntityError::QueryDoesNotMatch(entity);
        // SAFETY: by the scope's (1), the plan has seen every table.
        let place = unsafe { self.routes.place_of(location.table) }.ok_or(mismatch)?;
        let at = At {
            row: location.row as usize,
            entity: Some(entity),
            only: false,
        };
        // SAFETY: the place is the table's.
        let fetch = unsafe { self.scope.bind_to(self.routes, location.table, place) };
        let fetch = fetch.filter(|fetch| fetch.has(at)).ok_or(mismatch)?;
        // SAFETY: the scope's invariants, and the caller's word.
        let passes = F::BY_TABLE
            || unsafe {
                select::row_passes(
                    &self.scope.plan().matches()[place].test,
                    self.scope.context,
                    location,
                )
            };
        if passes {
            Ok((fetch, at))
        } else {
            Err(mismatch)
        }
    }

    /// Fetches the only item that will be in use.
    ///
    /// # Safety
    /// The caller owns the access of `D` for as long as it uses the item, and no other item of
    /// the query is in use, unless it is read-only.
    #[inline(always)]
    pub unsafe fn get(&self, entity: Entity) -> Result<D::Item<'w>, QueryEntityError> {
        // SAFETY: by the caller's word, and `find` checked the row.
        unsafe {
            let (fetch, at) = self.find(entity)?;
            Ok(fetch.get::<SCATTERED>(At { only: true, ..at }))
        }
    }
}
