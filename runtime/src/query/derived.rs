//! What the derives of query data and filters stand on. A derived struct acts as the tuple of its fields.
#![expect(unsafe_code, reason = "passes the contracts of `Fetch` on")]

use std::thread::{self, ThreadId};

use super::{
    Context, QueryData, QueryFilter, ReadOnlyQueryData,
    condition::Condition,
    data::{Fetch, ItemRow, Upcoming},
    filter::Filter,
    plan::Term,
};
use crate::{
    base::{entity::Entity, memory::Hint},
    storage::{ColumnAddress, Part, Storage, Table},
};

/// Lets an impl bind a type to a parameter, and give that as an associated type. The compiler then
/// allows a public struct to have fields of private types.
pub trait Identity {
    /// `Self`.
    type Same;
}

impl<T> Identity for T {
    type Same = T;
}

/// A struct that derives `QueryFilter`.
pub trait FilterFields {
    /// The tuple of its fields.
    type Tuple;
}

// The derive implements `QueryFilter` itself: a blanket impl would hide why `Changed<T>` is no filter.
#[diagnostic::do_not_recommend]
impl<F: FilterFields<Tuple: QueryFilter>> Filter for F {
    const BY_TABLE: bool = F::Tuple::BY_TABLE;

    fn condition() -> Condition {
        F::Tuple::condition()
    }
}

/// A struct that derives `QueryData`.
pub trait DataFields {
    /// The tuple of its fields.
    type Tuple;
}

/// What the fields of `D` yield.
pub type FieldItems<'w, D> = <<D as DataFields>::Tuple as QueryData>::Item<'w>;

type FieldFetches<'w, D> = <<D as DataFields>::Tuple as QueryData>::Fetch<'w>;

/// Makes the item of a derived struct.
pub trait Assemble: DataFields<Tuple: QueryData> {
    /// The item.
    type Whole<'w>;

    /// Moves the items of the fields into it.
    fn assemble<'w>(fields: FieldItems<'w, Self>) -> Self::Whole<'w>;
}

/// An item's type in terms of two lifetimes, so that a derived item can have both without a field for
/// the second.
pub trait FieldItem {
    /// [`QueryData::Item`].
    type Item<'w, 's>;
}

#[diagnostic::do_not_recommend]
impl<D: QueryData> FieldItem for D {
    type Item<'w, 's> = D::Item<'w>;
}

/// A field that a struct without `mutable` can have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not read-only query data",
    label = "in a struct without `mutable`",
    note = "to write through a field, put `#[query_data(mutable)]` on the struct; for a type parameter, add the bound `ReadOnlyQueryData`"
)]
pub trait ReadOnlyField {}

#[diagnostic::do_not_recommend]
impl<D: ReadOnlyQueryData> ReadOnlyField for D {}

/// Compiles only if the field `D` writes nothing.
pub const fn require_read_only<D: ReadOnlyField>() {}

/// Compiles only if the field `F` is a filter.
pub const fn require_filter<F: QueryFilter>() {}

/// The fetch of a derived struct.
pub struct Assembled<'w, D: Assemble> {
    fields: FieldFetches<'w, D>,
    /// The thread that bound it, if it writes to that thread's history beside other queries.
    home: Option<ThreadId>,
}

impl<D: Assemble> Clone for Assembled<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Assemble> Copy for Assembled<'_, D> {}

#[inline]
fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|&id| id)
}

impl<D: Assemble> Assembled<'_, D> {
    /// An iterator is `Send` if its item is. A derived item with history is not, but a hand-written
    /// `assemble` could use up the `Mut` and return one that is.
    #[inline(always)]
    fn check_thread(&self) {
        if Self::KEEPS && self.home.is_some_and(|home| home != this_thread()) {
            panic!(
                "a query that writes a type with `history` has left its thread; derive `QueryData`"
            );
        }
    }
}

// SAFETY: it has the terms of the fields, and gives `assemble` only their items.
unsafe impl<'w, D: Assemble> Fetch<'w> for Assembled<'w, D> {
    type Item = D::Whole<'w>;
    type Outline = <FieldFetches<'w, D> as Fetch<'w>>::Outline;
    const TERMS: usize = FieldFetches::<D>::TERMS;
    const BY_TABLE: bool = FieldFetches::<D>::BY_TABLE;
    const WRITES: bool = FieldFetches::<D>::WRITES;
    const JOURNALS: bool = FieldFetches::<D>::JOURNALS;
    const KEEPS: bool = FieldFetches::<D>::KEEPS;
    const PAGE: usize = FieldFetches::<D>::PAGE;

    fn list_terms(terms: &mut Vec<Term>) {
        FieldFetches::<D>::list_terms(terms);
    }

    fn condition() -> Condition {
        FieldFetches::<D>::condition()
    }

    #[inline(always)]
    unsafe fn bind<const SURE: bool>(
        context: Context<'w>,
        table: &'w Table,
        columns: &[ColumnAddress],
    ) -> Option<Self> {
        Some(Self {
            // SAFETY: the same contract.
            fields: unsafe { FieldFetches::<D>::bind::<SURE>(context, table, columns)? },
            home: (Self::KEEPS && context.exclusive.is_none()).then(this_thread),
        })
    }

    #[inline(always)]
    fn has(&self, at: ItemRow) -> bool {
        self.fields.has(at)
    }

    #[inline(always)]
    unsafe fn pages_are_stamped(&self, row: usize) -> bool {
        // SAFETY: the same contract.
        unsafe { self.fields.pages_are_stamped(row) }
    }

    #[inline(always)]
    fn prefetch(&self, hint: Hint) {
        self.fields.prefetch(hint);
    }

    #[inline(always)]
    fn prefetch_entry(storage: &Storage, entity: Entity) {
        FieldFetches::<D>::prefetch_entry(storage, entity);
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
        unsafe { FieldFetches::<D>::prefetch_item(storage, columns, part, entity, row) };
    }

    #[inline(always)]
    unsafe fn prepare(&self, upcoming: Upcoming) {
        self.check_thread();
        // SAFETY: the same contract.
        unsafe { self.fields.prepare(upcoming) };
    }

    #[inline(always)]
    unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Self::Item {
        self.check_thread();
        // SAFETY: the same contract.
        D::assemble(unsafe { self.fields.get::<RUN>(at) })
    }
}
