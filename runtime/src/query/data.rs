//! The types that a query can fetch.
#![expect(unsafe_code, reason = "makes references into columns")]

use std::{any::TypeId, marker::PhantomData, ops::Range};

use super::{
    Context,
    condition::Condition,
    plan::{Term, Usage},
};
use crate::{
    base::{entity::Entity, memory::Hint},
    component::{
        Component, Tracked, TypeKey,
        change::{Mode, Mut, Ref, Tracking},
        history::Keeps,
    },
    storage::{ColumnAddress, Part, SparseSet, Storage, Table, View},
};

/// The first parameter of a query: what it fetches for each entity.
///
/// | data | item | matches an entity that has |
/// |---|---|---|
/// | [`Entity`] | its id | anything |
/// | `&T`, [`Ref<T>`] | the same | a `T` |
/// | `&mut T` | [`Mut<T>`] | a `T` |
/// | [`Mut<T>`] | the same, and a [`Ref<T>`] when it is only read | a `T` |
/// | `Option<D>` | `Option` of `D`'s item | anything |
/// | [`Has<T>`](crate::Has) | `bool` | anything |
/// | [`AnyOf<(A, B, ..)>`](crate::AnyOf) | a tuple of `Option`s | what any member needs |
/// | a tuple of up to 15 | a tuple | what all members need |
/// | a struct with [the derive](macro@crate::queries::QueryData) | a struct with the same fields | what all fields need |
#[diagnostic::on_unimplemented(
    message = "a query cannot fetch `{Self}`",
    label = "not query data",
    note = "write `&T` or `&mut T`, with `#[derive(Component)]` on `T`; filters such as `With<T>` and `Changed<T>` go in the second parameter",
    note = "a tuple has at most 15 members; for more, nest tuples"
)]
pub trait QueryData: Sized + sealed::Sealed {
    /// What the query yields for one entity.
    type Item<'w>;

    /// The same data with `&T` for each `&mut T`.
    type ReadOnly: ReadOnlyQueryData;

    #[doc(hidden)]
    type Fetch<'w>: Fetch<'w, Item = Self::Item<'w>>;
}

/// Query data that writes nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` gives mutable access",
    note = "use `&T` here, or the `_mut` form of the method; take the items of `iter_many_mut` one at a time, with `fetch_next`"
)]
pub trait ReadOnlyQueryData: QueryData<ReadOnly = Self> {}

pub(super) mod sealed {
    /// The derive implements this too, so `check_read_only_form` takes
    /// no impl of `QueryData` on trust.
    pub trait Sealed {}
}

/// Makes sure that a plan for `D` serves its read-only form, and that this writes nothing. The compiler
/// works out both, so a query pays nothing.
///
/// # Panics
/// If `QueryData` was implemented by hand, and wrongly.
#[inline(always)]
pub(super) fn check_read_only_form<D: QueryData>() {
    fn outline<'w, F: Fetch<'w>>() -> TypeId {
        TypeId::of::<F::Outline>()
    }
    type ReadOnlyFetch<'w, D> = <<D as QueryData>::ReadOnly as QueryData>::Fetch<'w>;
    assert!(
        !ReadOnlyFetch::<D>::WRITES && outline::<D::Fetch<'_>>() == outline::<ReadOnlyFetch<D>>(),
        "the `ReadOnly` of this query's data must read the same components; derive `QueryData`"
    );
}

/// Query data that is bound to one table.
///
/// # Safety
/// A fetch uses only the components that `list_terms` reports, as it reports them. Two with the same
/// `Outline` have the same condition, and the same terms but for whether those write or read stamps.
pub unsafe trait Fetch<'w>: Copy {
    /// What it gives for a row.
    type Item;

    /// Stands for its terms and its condition.
    type Outline: 'static;

    /// How many terms `list_terms` adds.
    const TERMS: usize;

    /// Whether `has` is true for every row.
    const BY_TABLE: bool;

    /// Whether it writes any component.
    const WRITES: bool = false;

    /// Whether it writes a component that has a journal.
    const JOURNALS: bool = false;

    /// Whether it writes a component that has history.
    const KEEPS: bool = false;

    /// The rows of the smallest page that it writes in a table, or `usize::MAX`.
    const PAGE: usize = usize::MAX;

    /// Appends each mention of a component.
    fn list_terms(terms: &mut Vec<Term>);

    /// What an entity must have.
    fn condition() -> Condition;

    /// `None` if no row of the table has the data.
    ///
    /// # Safety
    /// `table` is of `context`, and `columns` has its column for each term, or null. If `SURE`, the
    /// table meets `condition`, but for its sparse components.
    unsafe fn bind<const SURE: bool>(
        context: Context<'w>,
        table: &'w Table,
        columns: &[ColumnAddress],
    ) -> Option<Self>;

    /// Whether the row has the data.
    #[inline(always)]
    fn has(&self, _at: ItemRow) -> bool {
        true
    }

    /// Whether each page that a write to `row` would stamp has the present stamp.
    ///
    /// # Safety
    /// The table has the row.
    #[inline(always)]
    unsafe fn pages_are_stamped(&self, _row: usize) -> bool {
        true
    }

    /// Starts loading what `get` would for some rows, which need not exist.
    #[inline(always)]
    fn prefetch(&self, _hint: Hint) {}

    /// Starts loading the entity's row number in each sparse set that it uses.
    #[inline(always)]
    fn prefetch_entry(_storage: &Storage, _entity: Entity) {}

    /// Starts loading a part of what a fetch would of a live entity, which is in `row` of its table. It
    /// does not bind, since that readies columns for writing.
    ///
    /// # Safety
    /// `columns` has the column of the entity's table for each term, or null. An `Exclusive` in `part`
    /// covers those that it writes.
    #[inline(always)]
    unsafe fn prefetch_item(
        _storage: &Storage,
        _columns: &[ColumnAddress],
        _part: Part,
        _entity: Entity,
        _row: usize,
    ) {
    }

    /// Readies the columns that it writes for some calls of `get`.
    ///
    /// # Safety
    /// See the variants of `Upcoming`.
    #[inline(always)]
    unsafe fn prepare(&self, _upcoming: Upcoming) {}

    /// Fetches a row.
    ///
    /// # Safety
    /// The table has the row, `has` is true for it, and its access is ours for `'w`. If `RUN`, `prepare`
    /// has covered it. If `at.only`, no earlier item of the query is used again, unless it is read-only.
    unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Self::Item;
}

/// The fetches that [`Fetch::prepare`] readies for.
#[derive(Clone)]
pub enum Upcoming {
    /// `get::<IN_RUN>` of these rows, at least one. The caller must own the access to them.
    Run(Range<usize>),
    /// This many of `get::<SCATTERED>`. The query must be exclusive, with no earlier item used again.
    Scattered(usize),
}

/// A row of a table, and its entity if that is known: a sparse component then need not load it.
#[derive(Clone, Copy)]
pub struct ItemRow {
    pub row: usize,
    pub entity: Option<Entity>,
    /// Whether no earlier item of the query is used again, unless it is read-only.
    pub only: bool,
    /// Whether [`Fetch::pages_are_stamped`] is known to be true for the row.
    pub in_stamped_pages: bool,
}

impl ItemRow {
    #[inline(always)]
    pub fn row(row: usize) -> Self {
        Self {
            row,
            entity: None,
            only: false,
            in_stamped_pages: false,
        }
    }
}

/// The table may lack the data.
pub(crate) const UNSURE: bool = false;
/// The table is one of the query's matches, and the data is not optional.
pub(crate) const MATCHED: bool = true;

/// The row is one of many neighbours that are fetched in turn.
pub(crate) const IN_RUN: bool = true;
/// The row is on its own.
pub(crate) const SCATTERED: bool = false;

#[derive(Clone, Copy)]
pub struct Ids<'w>(pub(super) &'w [Entity]);

impl sealed::Sealed for Entity {}
impl ReadOnlyQueryData for Entity {}

impl QueryData for Entity {
    type Item<'w> = Self;
    type ReadOnly = Self;
    type Fetch<'w> = Ids<'w>;
}

// SAFETY: it uses no component.
unsafe impl<'w> Fetch<'w> for Ids<'w> {
    type Item = Entity;
    type Outline = Entity;
    const TERMS: usize = 0;
    const BY_TABLE: bool = true;

    fn list_terms(_: &mut Vec<Term>) {}

    fn condition() -> Condition {
        Condition::ALWAYS
    }

    #[inline(always)]
    unsafe fn bind<const SURE: bool>(
        _: Context<'w>,
        table: &'w Table,
        _: &[ColumnAddress],
    ) -> Option<Self> {
        Some(Self(table.entities()))
    }

    #[inline(always)]
    fn prefetch(&self, hint: Hint) {
        hint.apply(self.0.as_ptr());
    }

    #[inline(always)]
    unsafe fn get<const RUN: bool>(&self, at: ItemRow) -> Entity {
        // SAFETY: the table has the row.
        at.entity
            .unwrap_or_else(|| unsafe { *self.0.get_unchecked(at.row) })
    }
}

/// One way to use a component.
///
/// # Safety
/// `get` does no more than `USAGE` says.
pub unsafe trait Use<T: Component> {
    /// What it gives.
    type Item<'w>;

    #[doc(hidden)]
    const USAGE: Usage;

    /// Fetches a row of the column.
    ///
    /// # Safety
    /// As for [`Fetch::get`].
    unsafe fn get<'w, const RUN: bool>(view: &View<'w, T>, at: ItemRow) -> Self::Item<'w>;
}

pub struct Reading;
pub struct ReadingStamps;
pub struct Writing;
pub struct Noticing;

// SAFETY: it only reads.
unsafe impl<T: Component> Use<T> for Reading {
    type Item<'w> = &'w T;
    const USAGE: Usage = Usage::Read;

    #[inline(always)]
    unsafe fn get<'w, const RUN: bool>(view: &View<'w, T>, at: ItemRow) -> &'w T {
        // SAFETY: the same contract.
        unsafe { view.get(at.row) }
    }
}

// SAFETY: it only reads.
unsafe impl<T: Tracked> Use<T> for ReadingStamps {
    type Item<'w> = Ref<'w, T>;
    const USAGE: Usage = Usage::ReadStamps;

    #[inline(always)]
    unsafe fn get<'w, const RUN: bool>(view: &View<'w, T>, at: ItemRow) -> Ref<'w, T> {
        // SAFETY: the same contract.
        unsafe { view.get_ref(at.row) }
    }
}

// SAFETY: it says that it writes.
unsafe impl<T: Component> Use<T> for Writing {
    type Item<'w> = Mut<'w, T>;
    const USAGE: Usage = Usage::Write;

    #[inline(always)]
    unsafe fn get<'w, const RUN: bool>(view: &View<'w, T>, at: ItemRow) -> Mut<'w, T> {
        // SAFETY: the same contract. A run of table rows is no run in a sparse set.
        unsafe {
            if RUN && !T::SPARSE {
                view.get_opened(at.row)
                    .with_stamped_bound(at.in_stamped_pages)
            } else {
                view.get_scattered(at.row, at.only)
            }
        }
    }
}

// SAFETY: it touches nothing.
unsafe impl<T: Component> Use<T> for Noticing {
    type Item<'w> = ();
    const USAGE: Usage = Usage::Presence;

    #[inline(always)]
    unsafe fn get<'w, const RUN: bool>(_: &View<'w, T>, _: ItemRow) -> Self::Item<'w> {}
}

/// The column of `T` that serves one table.
pub struct Values<'w, T, U> {
    view: View<'w, T>,
    /// For a sparse `T`: its set, and the table's entities.
    sparse: Option<(&'w SparseSet, &'w [Entity])>,
    usage: PhantomData<U>,
}

impl<T, U> Clone for Values<'_, T, U> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, U> Copy for Values<'_, T, U> {}

impl<'w, T: Component, U> Values<'w, T, U> {
    /// The end of the run from the first of the table's `rows`. A sparse value is a run of its own, as
    /// the order of a set is not the same after a rewind or a load, and so must not show.
    #[inline(always)]
    pub(super) fn end_of_run(&self, mut rows: Range<usize>) -> usize {
        let (start, end) = (rows.start, rows.end);
        match self.sparse.filter(|_| T::SPARSE) {
            Some((set, entities)) => (rows.find(|&row| set.row_of(entities[row]).is_some()))
                .map_or(end, |row| row.max(start + 1)),
            None => end,
        }
    }

    /// The column, and its rows for a run of the table's rows that have values.
    #[inline(always)]
    pub(super) fn in_column(&self, rows: Range<usize>) -> (View<'w, T>, Range<usize>) {
        let first = match self.sparse.filter(|_| T::SPARSE) {
            Some((set, entities)) => set
                .row_of(entities[rows.start])
                .expect("the run has values"),
            None => rows.start,
        };
        (self.view, first..first + rows.len())
    }
}

// SAFETY: its one term is `T`, used as `U` says.
unsafe impl<'w, T: Component, U: Use<T>> Fetch<'w> for Values<'w, T, U> {
    type Item = U::Item<'w>;
    type Outline = &'static T;
    const TERMS: usize = 1;
    const BY_TABLE: bool = !T::SPARSE;
    const WRITES: bool = matches!(U::USAGE, Usage::Write);
    const JOURNALS: bool = matches!(
        (U::USAGE, T::Tracking::MODE),
        (Usage::Write, Mode::Pages { .. })
    );
    const KEEPS: bool = matches!(
        (U::USAGE, T::Tracking::KEEPS),
        (Usage::Write, Keeps::Values | Keeps::Fields)
    );
    const PAGE: usize = match T::Tracking::MODE {
        Mode::Pages { shift } if Self::WRITES && !T::SPARSE => 1 << shift,
        _ => usize::MAX,
    };

    fn list_terms(terms: &mut Vec<Term>) {
        const {
            if Self::WRITES {
                crate::component::assert_mutable::<T>();
            }
        }
        terms.push(Term {
            key: TypeKey::of::<T>(),
            usage: U::USAGE,
        });
    }

    fn condition() -> Condition {
        Condition::Has(TypeKey::of::<T>())
    }

    #[inline(always)]
    unsafe fn bind<const SURE: bool>(
        context: Context<'w>,
        table: &'w Table,
        columns: &[ColumnAddress],
    ) -> Option<Self> {
        let (column, owners, sparse) = if T::SPARSE {
            let set = context.storage.sparse().find(TypeId::of::<T>())?;
            (set.column(), set.entities(), Some((set, table.entities())))
        } else {
            // SAFETY: the caller guarantees a column of the table or null, and not null if `SURE`.
            let column = unsafe {
                if SURE {
                    &*columns[0].0
                } else {
                    columns[0].0.as_ref()?
                }
            };
            (column, table.entities(), None)
        };
        // SAFETY: the column is of `T`: the caller guarantees that of `columns`, and the set was found by type.
        let mut view = unsafe { View::new(column, owners, context.window) };
        if U::USAGE == Usage::Write {
            view = view.for_writing(context.exclusive);
        }
        Some(Self {
            view,
            sparse,
            usage: PhantomData,
        })
    }

    #[inline(always)]
    fn has(&self, at: ItemRow) -> bool {
        !T::SPARSE
            || self.sparse.is_some_and(|(set, entities)| {
                set.row_of(at.entity.unwrap_or_else(|| entities[at.row]))
                    .is_some()
            })
    }

    #[inline(always)]
    unsafe fn pages_are_stamped(&self, row: usize) -> bool {
        // SAFETY: the column is the table's, so it has the row. Only a writer has a `PAGE`.
        Self::PAGE == usize::MAX || unsafe { self.view.page_is_stamped(row) }
    }

    #[inline(always)]
    fn prefetch(&self, hint: Hint) {
        if let Some((_, entities)) = self.sparse.filter(|_| T::SPARSE) {
            hint.apply(entities.as_ptr());
        } else if U::USAGE != Usage::Presence {
            self.view.prefetch(hint, U::USAGE == Usage::Write);
        }
    }

    #[inline(always)]
    fn prefetch_entry(storage: &Storage, entity: Entity) {
        if T::SPARSE
            && let Some(set) = storage.sparse().find(TypeId::of::<T>())
        {
            set.prefetch_row_number(entity);
        }
    }

    #[inline(always)]
    unsafe fn prefetch_item(
        storage: &Storage,
        columns: &[ColumnAddress],
        part: Part,
        entity: Entity,
        row: usize,
    ) {
        let found = if !T::SPARSE {
            // SAFETY: the caller guarantees a column of the table, or null.
            unsafe { columns[0].0.as_ref() }.map(|column| (column, row))
        } else if matches!(part, Part::Row) {
            let set = storage.sparse().find(TypeId::of::<T>());
            set.and_then(|set| Some((set.column(), set.row_of(entity)?)))
        } else {
            // A type has one set, which stays in the cache.
            None
        };
        let Some((column, row)) = found else { return };
        match U::USAGE {
            Usage::Presence => {}
            Usage::ReadStamps if matches!(part, Part::Row) => column.prefetch_row_as::<T>(row),
            // SAFETY: the same contract.
            _ => unsafe { View::<T>::prefetch_part(column, part, row, Self::WRITES) },
        }
    }

    #[inline(always)]
    unsafe fn prepare(&self, upcoming: Upcoming) {
        match upcoming {
            _ if !Self::WRITES => {}
            Upcoming::Run(_) if T::SPARSE => {}
            // SAFETY: `bind` readied the view. With history the item is not `Send`, so this is its thread.
            Upcoming::Run(rows) => unsafe { self.view.open(rows) },
            // SAFETY: the caller guarantees that the query is exclusive, and none of its `Mut`s is in use.
            Upcoming::Scattered(fetches) => unsafe { self.view.expect_scattered(fetches) },
        }
    }

    #[inline(always)]
    unsafe fn get<const RUN: bool>(&self, mut at: ItemRow) -> Self::Item {
        // SAFETY: the same contract. A sparse `T` has `sparse`, and `has` says that the set has
        // the row's entity.
        unsafe {
            if T::SPARSE {
                let (set, entities) = self.sparse.unwrap_unchecked();
                let entity = at.entity.unwrap_or_else(|| *entities.get_unchecked(at.row));
                at.row = set.row_of(entity).unwrap_unchecked();
            }
            U::get::<RUN>(&self.view, at)
        }
    }
}

// Other crates can implement traits for references to their own types, so these seals need bounds.
impl<T: Component> sealed::Sealed for &T {}
impl<T: Component> ReadOnlyQueryData for &T {}

impl<T: Component> QueryData for &T {
    type Item<'w> = &'w T;
    type ReadOnly = Self;
    type Fetch<'w> = Values<'w, T, Reading>;
}

impl<T> sealed::Sealed for Ref<'_, T> {}
impl<T: Tracked> ReadOnlyQueryData for Ref<'_, T> {}

impl<T: Tracked> QueryData for Ref<'_, T> {
    type Item<'w> = Ref<'w, T>;
    type ReadOnly = Self;
    type Fetch<'w> = Values<'w, T, ReadingStamps>;
}

impl<T: Component> sealed::Sealed for &mut T {}

impl<'a, T: Component> QueryData for &'a mut T {
    type Item<'w> = Mut<'w, T>;
    type ReadOnly = &'a T;
    type Fetch<'w> = Values<'w, T, Writing>;
}

impl<T: Component> sealed::Sealed for Mut<'_, T> {}

impl<'a, T: Tracked> QueryData for Mut<'a, T> {
    type Item<'w> = Mut<'w, T>;
    type ReadOnly = Ref<'a, T>;
    type Fetch<'w> = Values<'w, T, Writing>;
}
