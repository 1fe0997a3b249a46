//! Query data that is made of other query data.
#![expect(unsafe_code, reason = "passes the contracts of `Fetch` on")]

use std::marker::PhantomData;

use super::{
    Context,
    condition::Condition,
    data::{
        Fetch, ItemRow, Noticing, QueryData, ReadOnlyQueryData, UNSURE, Upcoming, Values,
        sealed::Sealed,
    },
    plan::Term,
};
use crate::{
    base::{entity::Entity, memory::Hint},
    component::Component,
    storage::{ColumnAddress, Part, Storage, Table},
};

impl<D> Sealed for Option<D> {}
impl<D: ReadOnlyQueryData> ReadOnlyQueryData for Option<D> {}

impl<D: QueryData> QueryData for Option<D> {
    type Item<'w> = Option<D::Item<'w>>;
    type ReadOnly = Option<D::ReadOnly>;
    type Fetch<'w> = Option<D::Fetch<'w>>;
}

// SAFETY: it has the terms of `F`, and fetches through it only where `has` allows.
unsafe impl<'w, F: Fetch<'w>> Fetch<'w> for Option<F> {
    type Item = Option<F::Item>;
    type Outline = Option<F::Outline>;
    const TERMS: usize = F::TERMS;
    const BY_TABLE: bool = true;
    const WRITES: bool = F::WRITES;
    const JOURNALS: bool = F::JOURNALS;
    const KEEPS: bool = F::KEEPS;
    const PAGE: usize = F::PAGE;

    fn list_terms(terms: &mut Vec<Term>) {
        F::list_terms(terms);
    }

    fn condition() -> Condition {
        Condition::ALWAYS
    }

    #[inline(always)]
    unsafe fn bind<const SURE: bool>(
        context: Context<'w>,
        table: &'w Table,
        columns: &[ColumnAddress],
    ) -> Option<Self> {
        // SAFETY: the same contract.
        Some(unsafe { F::bind::<UNSURE>(context, table, columns) })
    }

    #[inline(always)]
    unsafe fn pages_are_stamped(&self, row: usize) -> bool {
        // SAFETY: the same contract.
        self.is_none_or(|fetch| unsafe { fetch.pages_are_stamped(row) })
    }

    #[inline(always)]
    fn prefetch(&self, hint: Hint) {
        if let Some(fetch) = self {
            fetch.prefetch(hint);
        }
    }

    #[inline(always)]
    fn prefetch_entry(storage: &Storage, entity: Entity) {
        F::prefetch_entry(storage, entity);
    }

    #[inline(always)]
    unsafe fn prefetch_item(
        storage: &Storage,
        columns: &[ColumnAddress],
        part: Part,
        entity: Entity,
        row: usize,
    ) {
        // SAFETY: the same contract.
        unsafe { F::prefetch_item(storage, columns, part, entity, row) };
    }

    #[inline(always)]
    unsafe fn prepare(&self, upcoming: Upcoming) {
        if let Some(fetch) = self {
            // SAFETY: the same contract.
            unsafe { fetch.prepare(upcoming) };
        }
    }

    #[inline(always)]
    unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Self::Item {
        match self {
            // SAFETY: the same contract, and `has` was checked.
            Some(fetch) if fetch.has(at) => Some(unsafe { fetch.get::<RUN>(at) }),
            _ => None,
        }
    }
}

impl<T: ?Sized> Sealed for PhantomData<T> {}
impl<T: ?Sized> ReadOnlyQueryData for PhantomData<T> {}

/// Fetches nothing. It lets a derived struct have a parameter that no other field uses.
impl<T: ?Sized> QueryData for PhantomData<T> {
    type Item<'w> = ();
    type ReadOnly = Self;
    type Fetch<'w> = ();
}

/// Query data: whether the entity has a `T`. It does not borrow the `T`.
#[derive(Debug)]
pub struct Has<T>(PhantomData<T>);

impl<T> Sealed for Has<T> {}
impl<T: Component> ReadOnlyQueryData for Has<T> {}

impl<T: Component> QueryData for Has<T> {
    type Item<'w> = bool;
    type ReadOnly = Self;
    type Fetch<'w> = IsSome<Values<'w, T, Noticing>>;
}

#[derive(Clone, Copy)]
pub struct IsSome<F>(pub(super) Option<F>);

// SAFETY: it has the terms of `F`, and fetches nothing.
unsafe impl<'w, F: Fetch<'w>> Fetch<'w> for IsSome<F> {
    type Item = bool;
    type Outline = IsSome<F::Outline>;
    const TERMS: usize = F::TERMS;
    const BY_TABLE: bool = true;

    fn list_terms(terms: &mut Vec<Term>) {
        F::list_terms(terms);
    }

    fn condition() -> Condition {
        Condition::ALWAYS
    }

    #[inline(always)]
    unsafe fn bind<const SURE: bool>(
        context: Context<'w>,
        table: &'w Table,
        columns: &[ColumnAddress],
    ) -> Option<Self> {
        // SAFETY: the same contract.
        Some(Self(unsafe { F::bind::<UNSURE>(context, table, columns) }))
    }

    #[inline(always)]
    fn prefetch_entry(storage: &Storage, entity: Entity) {
        F::prefetch_entry(storage, entity);
    }

    #[inline(always)]
    unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> bool {
        self.0.is_some_and(|fetch| fetch.has(at))
    }
}

/// Query data: an `Option` of each member of the tuple `T`, for entities that have at least one.
#[derive(Debug)]
pub struct AnyOf<T>(PhantomData<T>);

impl<T> Sealed for AnyOf<T> {}

/// A tuple of optional fetches, of which a row must have one.
#[derive(Clone, Copy)]
pub struct AtLeastOne<T>(pub(super) T);

macro_rules! tuple_data {
    ($($D:ident $F:ident $index:tt),*) => {
        impl<$($D),*> Sealed for ($($D,)*) {}
        impl<$($D: ReadOnlyQueryData),*> ReadOnlyQueryData for ($($D,)*) {}

        impl<$($D: QueryData),*> QueryData for ($($D,)*) {
            type Item<'w> = ($($D::Item<'w>,)*);
            type ReadOnly = ($($D::ReadOnly,)*);
            type Fetch<'w> = ($($D::Fetch<'w>,)*);
        }

        // SAFETY: it has the terms of its members in order, and gives each its own columns.
        #[allow(unused, clippy::unused_unit, reason = "for the empty tuple and the last member")]
        unsafe impl<'w, $($F: Fetch<'w>),*> Fetch<'w> for ($($F,)*) {
            type Item = ($($F::Item,)*);
            type Outline = ($($F::Outline,)*);
            const TERMS: usize = 0 $(+ $F::TERMS)*;
            const BY_TABLE: bool = true $(&& $F::BY_TABLE)*;
            const WRITES: bool = false $(|| $F::WRITES)*;
            const JOURNALS: bool = false $(|| $F::JOURNALS)*;
            const KEEPS: bool = false $(|| $F::KEEPS)*;
            const PAGE: usize = {
                let mut least = usize::MAX;
                $(if $F::PAGE < least {
                    least = $F::PAGE;
                })*
                least
            };

            fn list_terms(terms: &mut Vec<Term>) {
                $($F::list_terms(terms);)*
            }

            fn condition() -> Condition {
                Condition::All(vec![$($F::condition()),*])
            }

            #[inline(always)]
            unsafe fn bind<const SURE: bool>(context: Context<'w>, table: &'w Table, mut columns: &[ColumnAddress]) -> Option<Self> {
                Some(($({
                    let own;
                    (own, columns) = columns.split_at($F::TERMS);
                    // SAFETY: the same contract.
                    unsafe { $F::bind::<SURE>(context, table, own)? }
                },)*))
            }

            #[inline(always)]
            fn has(&self, at: ItemRow) -> bool {
                true $(&& self.$index.has(at))*
            }

            #[inline(always)]
            unsafe fn pages_are_stamped(&self, row: usize) -> bool {
                // SAFETY: the same contract.
                unsafe { true $(&& self.$index.pages_are_stamped(row))* }
            }

            #[inline(always)]
            fn prefetch(&self, hint: Hint) {
                $(self.$index.prefetch(hint);)*
            }

            #[inline(always)]
            fn prefetch_entry(storage: &Storage, entity: Entity) {
                $($F::prefetch_entry(storage, entity);)*
            }

            #[inline(always)]
            unsafe fn prefetch_item(storage: &Storage, mut columns: &[ColumnAddress], part: Part, entity: Entity, row: usize) {
                $(
                    let own;
                    (own, columns) = columns.split_at($F::TERMS);
                    // SAFETY: the same contract.
                    unsafe { $F::prefetch_item(storage, own, part, entity, row) };
                )*
            }

            #[inline(always)]
            unsafe fn prepare(&self, upcoming: Upcoming) {
                // SAFETY: the same contract.
                unsafe { $(self.$index.prepare(upcoming.clone());)* }
            }

            #[inline(always)]
            unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Self::Item {
                // SAFETY: the same contract.
                unsafe { ($(self.$index.get::<RUN>(at),)*) }
            }
        }

        impl<$($D: ReadOnlyQueryData),*> ReadOnlyQueryData for AnyOf<($($D,)*)> {}

        impl<$($D: QueryData),*> QueryData for AnyOf<($($D,)*)> {
            type Item<'w> = ($(Option<$D::Item<'w>>,)*);
            type ReadOnly = AnyOf<($($D::ReadOnly,)*)>;
            type Fetch<'w> = AtLeastOne<($(Option<$D::Fetch<'w>>,)*)>;
        }

        // SAFETY: it only narrows the rows of the tuple inside.
        #[allow(unused, reason = "for the empty tuple")]
        unsafe impl<'w, $($F: Fetch<'w>),*> Fetch<'w> for AtLeastOne<($(Option<$F>,)*)> {
            type Item = ($(Option<$F::Item>,)*);
            type Outline = AtLeastOne<($($F::Outline,)*)>;
            const TERMS: usize = <($($F,)*)>::TERMS;
            const BY_TABLE: bool = <($($F,)*)>::BY_TABLE;
            const WRITES: bool = <($($F,)*)>::WRITES;
            const JOURNALS: bool = <($($F,)*)>::JOURNALS;
            const KEEPS: bool = <($($F,)*)>::KEEPS;
            const PAGE: usize = <($($F,)*)>::PAGE;

            fn list_terms(terms: &mut Vec<Term>) {
                <($($F,)*)>::list_terms(terms);
            }

            fn condition() -> Condition {
                Condition::Any(vec![$($F::condition()),*])
            }

            #[inline(always)]
            unsafe fn bind<const SURE: bool>(context: Context<'w>, table: &'w Table, columns: &[ColumnAddress]) -> Option<Self> {
                // SAFETY: the same contract.
                let members = unsafe { <($(Option<$F>,)*)>::bind::<UNSURE>(context, table, columns)? };
                (false $(|| members.$index.is_some())*).then_some(Self(members))
            }

            #[inline(always)]
            fn has(&self, at: ItemRow) -> bool {
                false $(|| self.0.$index.is_some_and(|fetch| fetch.has(at)))*
            }

            #[inline(always)]
            unsafe fn pages_are_stamped(&self, row: usize) -> bool {
                // SAFETY: the same contract.
                unsafe { self.0.pages_are_stamped(row) }
            }

            #[inline(always)]
            fn prefetch(&self, hint: Hint) {
                self.0.prefetch(hint);
            }

            #[inline(always)]
            fn prefetch_entry(storage: &Storage, entity: Entity) {
                <($($F,)*)>::prefetch_entry(storage, entity);
            }

            #[inline(always)]
            unsafe fn prefetch_item(storage: &Storage, columns: &[ColumnAddress], part: Part, entity: Entity, row: usize) {
                // SAFETY: the same contract.
                unsafe { <($($F,)*)>::prefetch_item(storage, columns, part, entity, row) };
            }

            #[inline(always)]
            unsafe fn prepare(&self, upcoming: Upcoming) {
                // SAFETY: the same contract.
                unsafe { self.0.prepare(upcoming) }
            }

            #[inline(always)]
            unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Self::Item {
                // SAFETY: the same contract.
                unsafe { self.0.get::<RUN>(at) }
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_data);
