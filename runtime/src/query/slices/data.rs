//! The query data that can be fetched a slice at a time.
#![expect(unsafe_code, reason = "makes slices of columns")]

use std::ops::Range;

use crate::{
    base::entity::Entity,
    component::Component,
    query::{
        AnyOf, Has, QueryData,
        data::{Fetch, IN_RUN, ItemRow},
    },
    storage::SliceMut,
};

/// Query data for [`Query::slices`](crate::Query::slices).
///
/// | data | slices |
/// |---|---|
/// | [`Entity`] | `&[Entity]` |
/// | `&T` | `&[T]` |
/// | `&mut T` | [`SliceMut<T>`] |
/// | [`Has<T>`] | one `bool` for the whole run |
/// | `Option<D>`, [`AnyOf`] and tuples | the same, made of their members' slices |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be fetched as slices",
    label = "not slice data",
    note = "for `Ref<T>`, fetch `&T` and filter on `Changed<T>` or `Added<T>`; in generic code, add the bound `SliceData`"
)]
pub trait SliceData: QueryData + Sealed {
    /// What the query yields for one run of rows.
    type Slices<'w>;

    /// Whether it has no sparse component, so that `end_of_run` is always `rows.end`.
    #[doc(hidden)]
    const IN_TABLES: bool;

    /// Where the run from `rows.start` must end: after that row, and at `rows.end` at the latest.
    /// `Fetch::has` is the same for all rows of a run.
    #[doc(hidden)]
    fn end_of_run(fetch: &Self::Fetch<'_>, rows: Range<usize>) -> usize;

    /// # Safety
    /// The table has `rows`, at least one, and their access is ours for `'w`. They have the data,
    /// and `end_of_run` allows them all.
    #[doc(hidden)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> Self::Slices<'w>;
}

/// `QueryData` does not seal `SliceData`, since other crates derive it.
pub trait Sealed {}

impl Sealed for Entity {}
impl<T: Component> Sealed for &T {}
impl<T: Component> Sealed for &mut T {}
impl<T> Sealed for Has<T> {}
impl<D> Sealed for Option<D> {}
impl<T> Sealed for AnyOf<T> {}

impl SliceData for Entity {
    type Slices<'w> = &'w [Self];
    const IN_TABLES: bool = true;

    #[inline(always)]
    fn end_of_run(_: &Self::Fetch<'_>, rows: Range<usize>) -> usize {
        rows.end
    }

    #[inline(always)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> &'w [Self] {
        &fetch.0[rows]
    }
}

impl<T: Component> SliceData for &T {
    type Slices<'w> = &'w [T];
    const IN_TABLES: bool = !T::SPARSE;

    #[inline(always)]
    fn end_of_run(fetch: &Self::Fetch<'_>, rows: Range<usize>) -> usize {
        fetch.end_of_run(rows)
    }

    #[inline(always)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> &'w [T] {
        let (view, rows) = fetch.in_column(rows);
        // SAFETY: the caller guarantees that these rows exist and are ours to read.
        unsafe { &*view.slice(rows) }
    }
}

impl<T: Component> SliceData for &mut T {
    type Slices<'w> = SliceMut<'w, T>;
    const IN_TABLES: bool = !T::SPARSE;

    #[inline(always)]
    fn end_of_run(fetch: &Self::Fetch<'_>, rows: Range<usize>) -> usize {
        fetch.end_of_run(rows)
    }

    #[inline(always)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> SliceMut<'w, T> {
        let (view, rows) = fetch.in_column(rows);
        // SAFETY: the same contract, and `bind` readied the view. With history the iterator is
        // not `Send`, so this is its thread.
        unsafe { SliceMut::new(view, rows) }
    }
}

impl<T: Component> SliceData for Has<T> {
    type Slices<'w> = bool;
    const IN_TABLES: bool = !T::SPARSE;

    #[inline(always)]
    fn end_of_run(fetch: &Self::Fetch<'_>, mut rows: Range<usize>) -> usize {
        let Some(values) = fetch.0.filter(|_| T::SPARSE) else {
            return rows.end;
        };
        let (first, end) = (values.has(ItemRow::row(rows.start)), rows.end);
        rows.find(|&row| values.has(ItemRow::row(row)) != first)
            .unwrap_or(end)
    }

    #[inline(always)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> Self::Slices<'w> {
        // SAFETY: the same contract, and all rows of a run give the same answer.
        unsafe { fetch.get::<IN_RUN>(ItemRow::row(rows.start)) }
    }
}

impl<D: SliceData> SliceData for Option<D> {
    type Slices<'w> = Option<D::Slices<'w>>;
    const IN_TABLES: bool = D::IN_TABLES;

    #[inline(always)]
    fn end_of_run(fetch: &Self::Fetch<'_>, rows: Range<usize>) -> usize {
        let end = rows.end;
        (fetch.as_ref()).map_or(end, |fetch| D::end_of_run(fetch, rows))
    }

    #[inline(always)]
    unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> Self::Slices<'w> {
        let fetch = fetch
            .as_ref()
            .filter(|fetch| fetch.has(ItemRow::row(rows.start)))?;
        // SAFETY: the same contract, and all rows of a run have the data if the first does.
        Some(unsafe { D::slices(fetch, rows) })
    }
}

macro_rules! tuple_slices {
    ($($D:ident $_U:ident $index:tt),*) => {
        impl<$($D),*> Sealed for ($($D,)*) {}

        #[allow(unused, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($D: SliceData),*> SliceData for ($($D,)*) {
            type Slices<'w> = ($($D::Slices<'w>,)*);
            const IN_TABLES: bool = true $(&& $D::IN_TABLES)*;

            #[inline(always)]
            fn end_of_run(fetch: &Self::Fetch<'_>, mut rows: Range<usize>) -> usize {
                $(rows.end = $D::end_of_run(&fetch.$index, rows.clone());)*
                rows.end
            }

            #[inline(always)]
            unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> Self::Slices<'w> {
                // SAFETY: the same contract.
                unsafe { ($($D::slices(&fetch.$index, rows.clone()),)*) }
            }
        }

        impl<$($D: SliceData),*> SliceData for AnyOf<($($D,)*)> {
            type Slices<'w> = ($(Option<$D::Slices<'w>>,)*);
            const IN_TABLES: bool = true $(&& $D::IN_TABLES)*;

            #[inline(always)]
            fn end_of_run(fetch: &Self::Fetch<'_>, rows: Range<usize>) -> usize {
                <($(Option<$D>,)*)>::end_of_run(&fetch.0, rows)
            }

            #[inline(always)]
            unsafe fn slices<'w>(fetch: &Self::Fetch<'w>, rows: Range<usize>) -> Self::Slices<'w> {
                // SAFETY: the same contract.
                unsafe { <($(Option<$D>,)*)>::slices(&fetch.0, rows) }
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_slices);
