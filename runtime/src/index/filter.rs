//! The filters that narrow an index.

use std::any::TypeId;

use crate::{
    base::entity::Entity,
    component::{Component, Tracked},
    query::{Or, With, Without},
    world::TypeReader,
};

/// The second parameter of an [`Index`](super::Index): [`With`], [`Without`], [`Or`], or a tuple
/// of up to 15 filters that must all pass.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot filter an index",
    label = "not `With`, `Without`, `Or` or a tuple of them",
    note = "for `Added` or `Changed`, give the index's results to `iter_many` of a query with that filter; an `Indexer` goes third, as in `Index<T, (), MyIndexer>`"
)]
pub trait IndexFilter: Membership {}

/// The methods of [`IndexFilter`]. Users cannot name this trait, which seals that one.
pub trait Membership: 'static {
    /// Appends the types whose presence the filter asks about.
    fn list_types(types: &mut Vec<TypeId>);

    /// Whether a live entity passes. It reads no value.
    fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool;
}

macro_rules! presence_filter {
    ($filter:ident, $present:literal) => {
        impl<T: Component> IndexFilter for $filter<T> {}

        impl<T: Component> Membership for $filter<T> {
            fn list_types(types: &mut Vec<TypeId>) {
                types.push(TypeId::of::<T>());
            }

            #[inline]
            fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool {
                reader.has::<T>(entity) == $present
            }
        }
    };
}

presence_filter!(With, true);
presence_filter!(Without, false);

macro_rules! tuple_filter {
    ($($F:ident $_U:ident $_place:tt),*) => {
        tuple_filter!(@for ($($F,)*), true &&, $($F)*);
        tuple_filter!(@for Or<($($F,)*)>, false ||, $($F)*);
    };
    (@for $filter:ty, $if_empty:literal $combine:tt, $($F:ident)*) => {
        impl<$($F: IndexFilter),*> IndexFilter for $filter {}

        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<$($F: Membership),*> Membership for $filter {
            fn list_types(types: &mut Vec<TypeId>) {
                $($F::list_types(types);)*
            }

            #[inline]
            fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool {
                $if_empty $($combine $F::passes(reader, entity))*
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_filter);
