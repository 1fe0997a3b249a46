//! What a `QueryChanges` can follow.

use crate::{
    component::Component,
    query::{Allow, FilterFields, Or, QueryFilter, ReadOnlyQueryData, TrackedFetch, With, Without},
};

/// The first parameter of a [`QueryChanges`](super::QueryChanges): read-only query data whose
/// components are [`Tracked`](crate::Tracked). [`Has`](crate::Has) takes any component.
pub trait ChangesData: ReadOnlyQueryData<Fetch<'static>: TrackedFetch> {}

impl<D: ReadOnlyQueryData<Fetch<'static>: TrackedFetch>> ChangesData for D {}

/// The second parameter of a [`QueryChanges`](super::QueryChanges): [`With`], [`Without`], [`Or`],
/// [`Allow`], or a derived struct or a tuple of those.
pub trait ChangesFilter: QueryFilter + ByPresence {}

impl<F: QueryFilter + ByPresence> ChangesFilter for F {}

/// Users cannot name this trait, which seals [`ChangesFilter`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot filter a `QueryChanges`",
    label = "not `With`, `Without`, `Or` or a tuple of them",
    note = "for `Added` or `Changed`, put the component in the data: `entered` and `updated` then tell of it"
)]
pub trait ByPresence {}

impl<T: Component> ByPresence for With<T> {}
impl<T: Component> ByPresence for Without<T> {}
impl<T: Component> ByPresence for Allow<T> {}

#[diagnostic::do_not_recommend]
impl<F: FilterFields<Tuple: ByPresence>> ByPresence for F {}

macro_rules! tuple_filter {
    ($($F:ident $_U:ident $_index:tt),*) => {
        impl<$($F: ByPresence),*> ByPresence for ($($F,)*) {}
        impl<$($F: ByPresence),*> ByPresence for Or<($($F,)*)> {}
    };
}

crate::base::tuples::for_each_tuple!(tuple_filter);
