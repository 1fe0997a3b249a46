//! The types that narrow a query.

use std::marker::PhantomData;

use super::condition::Condition;
use crate::component::{Component, Tracked, TypeKey, change::Signal};

/// The second parameter of a query: [`With`], [`Without`], [`Added`], [`Changed`], [`Or`],
/// [`Allow`](crate::queries::Allow), or a tuple of up to 15 filters that must all pass. A struct of
/// filters can [derive it](macro@crate::queries::QueryFilter).
///
/// A filter leaves rows out, and never changes the order of the rest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    label = "not a filter",
    note = "filters are `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>`, `Or<(..)>` and tuples of them; data such as `&T` goes in the first parameter",
    note = "a tuple has at most 15 members; for more, nest tuples"
)]
pub trait QueryFilter: Filter {}

/// The hidden side of [`QueryFilter`], which seals it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    note = "filters are `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>`, `Or<(..)>` and tuples of them"
)]
pub trait Filter {
    /// Whether all rows of a table get the same answer, for good.
    const BY_TABLE: bool;

    /// What the filter asks.
    fn condition() -> Condition;
}

macro_rules! filter {
    ($(#[$doc:meta])* $name:ident<T: $bound:ident>, $by_table:expr, $condition:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<T>(PhantomData<T>);

        impl<T: $bound> QueryFilter for $name<T> {}

        impl<T: Component> Filter for $name<T> {
            const BY_TABLE: bool = $by_table;

            fn condition() -> Condition {
                $condition(TypeKey::of::<T>())
            }
        }
    };
}

filter!(
    /// Passes the entities that have a `T`.
    With<T: Component>, !T::SPARSE, Condition::Has
);

filter!(
    /// Passes the entities that have no `T`.
    Without<T: Component>, !T::SPARSE, Condition::Lacks
);

filter!(
    /// Passes the entities that gained their `T` since the reader last looked.
    Added<T: Tracked>, false, |key| Condition::Newer(key, Signal::Added)
);

filter!(
    /// Passes the entities whose `T` was added or written since the reader last looked.
    ///
    /// With `change = "indexed"` on `T`, the time this takes grows with the number of changes.
    /// Otherwise it scans a stamp per row, in each table where any `T` was borrowed for writing.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component)]
    /// #[component(change = "indexed")]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// let crowd: Vec<Entity> = world.spawn_batch((0..1_000).map(|_| Health(10))).collect();
    /// world.clear_trackers();
    /// world.get_mut::<Health>(crowd[7]).unwrap().0 -= 1;
    ///
    /// let mut hurt = world.query_filtered::<Entity, Changed<Health>>();
    /// assert_eq!(hurt.iter(&world).collect::<Vec<_>>(), [crowd[7]]);
    /// ```
    Changed<T: Tracked>, false, |key| Condition::Newer(key, Signal::Changed)
);

/// Passes the entities that pass any filter of the tuple `T`.
#[derive(Debug)]
pub struct Or<T>(PhantomData<T>);

macro_rules! tuple_filter {
    ($($F:ident $_U:ident $_index:tt),*) => {
        tuple_filter!(@for ($($F,)*), All, $($F)*);
        tuple_filter!(@for Or<($($F,)*)>, Any, $($F)*);
    };
    (@for $filter:ty, $combine:ident, $($F:ident)*) => {
        impl<$($F: QueryFilter),*> QueryFilter for $filter {}

        impl<$($F: Filter),*> Filter for $filter {
            const BY_TABLE: bool = true $(&& $F::BY_TABLE)*;

            fn condition() -> Condition {
                Condition::$combine(vec![$($F::condition()),*])
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_filter);
