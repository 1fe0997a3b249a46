//! The filters that narrow an index.

use std::any::TypeId;

use crate::{
    base::entity::Entity,
    component::{Component, DISABLED, Tracked, TypeKey},
    query::{Allow, FilterFields, Or, With, Without},
    world::TypeReader,
};

/// The second parameter of an [`Index`](super::Index): [`With`], [`Without`], [`Or`],
/// [`Allow`], or a derived struct or a tuple of up to 15 filters that must all pass.
///
/// Like a query, an index leaves out [`Disabled`](crate::entity::Disabled) entities unless its filter
/// names that type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot filter an index or a total",
    label = "not `With`, `Without`, `Or` or a tuple of them",
    note = "for `Added` or `Changed`, give an index's results to `iter_many` of a query with that filter; a total follows changes by itself, so leave them out of its `Filter`; an `Indexer` goes third, as in `Index<T, (), MyIndexer>`"
)]
pub trait IndexFilter: Membership {}

/// The methods of [`IndexFilter`]. Users cannot name this trait, which seals that one.
pub trait Membership: 'static {
    /// Appends the types whose presence the filter asks about.
    fn list_types(types: &mut Vec<TypeKey>);

    /// Whether it mentions `Disabled`.
    fn names_disabled() -> bool;

    /// Whether a live entity passes, leaving aside the rule for disabled ones. It reads no value.
    fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool;
}

macro_rules! presence_filter {
    ($filter:ident, $present:literal) => {
        impl<T: Component> IndexFilter for $filter<T> {}

        impl<T: Component> Membership for $filter<T> {
            fn list_types(types: &mut Vec<TypeKey>) {
                types.push(TypeKey::of::<T>());
            }

            #[inline]
            fn names_disabled() -> bool {
                TypeId::of::<T>() == DISABLED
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

impl<T: Component> IndexFilter for Allow<T> {}

impl<T: Component> Membership for Allow<T> {
    fn list_types(_: &mut Vec<TypeKey>) {}

    #[inline]
    fn names_disabled() -> bool {
        With::<T>::names_disabled()
    }

    #[inline]
    fn passes<Of: Tracked>(_: TypeReader<'_, Of>, _: Entity) -> bool {
        true
    }
}

#[diagnostic::do_not_recommend]
impl<F: FilterFields<Tuple: IndexFilter> + 'static> IndexFilter for F {}

#[diagnostic::do_not_recommend]
impl<F: FilterFields<Tuple: Membership> + 'static> Membership for F {
    fn list_types(types: &mut Vec<TypeKey>) {
        F::Tuple::list_types(types);
    }

    #[inline]
    fn names_disabled() -> bool {
        F::Tuple::names_disabled()
    }

    #[inline]
    fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool {
        F::Tuple::passes(reader, entity)
    }
}

macro_rules! tuple_filter {
    ($($F:ident $_U:ident $_place:tt),*) => {
        tuple_filter!(@for ($($F,)*), true &&, $($F)*);
        tuple_filter!(@for Or<($($F,)*)>, false ||, $($F)*);
    };
    (@for $filter:ty, $if_empty:literal $combine:tt, $($F:ident)*) => {
        impl<$($F: IndexFilter),*> IndexFilter for $filter {}

        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<$($F: Membership),*> Membership for $filter {
            fn list_types(types: &mut Vec<TypeKey>) {
                $($F::list_types(types);)*
            }

            #[inline]
            fn names_disabled() -> bool {
                false $(|| $F::names_disabled())*
            }

            #[inline]
            fn passes<Of: Tracked>(reader: TypeReader<'_, Of>, entity: Entity) -> bool {
                $if_empty $($combine $F::passes(reader, entity))*
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_filter);
