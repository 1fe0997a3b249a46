//! Value indexes: entities found by the value of a component.
//!
//! A `Derived` keeps the maps of one index up to date from a change feed. The maps know nothing of the
//! world, and come in three kinds: hashed, ordered and spatial.

pub(crate) mod bytes;
mod churn;
mod filter;
mod groups;
mod hashed;
mod indexer;
mod key_table;
mod map;
mod order;
mod ordered;
mod point;
mod pyramid;
pub(crate) mod seeded;
mod spatial;
mod upkeep;

use std::{fmt, marker::PhantomData, ops::Deref};

pub use crate::base::entity::IndexEntities;
pub use filter::IndexFilter;
pub use groups::IndexError;
pub use hashed::{HashedIndex, HashedKey};
pub use indexer::{
    ByValue, Declared, Hashed, IndexKind, Indexed, Indexer, Ordered, Spatial, is_valid_cell,
};
pub use map::{KeyMap, Map, Opaque};
pub use order::{OrderedKey, require_total_order};
pub use ordered::OrderedIndex;
pub use point::SpatialKey;
pub use spatial::SpatialIndex;

use self::indexer::Maps;
use crate::{
    base::name::Name,
    component::Tracked,
    world::{World, derived::Derived},
};

/// Finds entities by the value of their `T`. It is a system parameter, and comes from
/// [`World::index`] too.
///
/// It holds the entities that pass the filter `F`, under the keys that `I` gives them: [`Declared`]
/// for the type's own `#[index]` attributes, [`ByValue`], or an [`Indexer`] of yours. It has the
/// methods of a [`HashedIndex`], [`OrderedIndex`] or [`SpatialIndex`] on the whole value or the
/// indexer's key, and a `by_field()` that returns one for each field with `#[index]`.
///
/// In a system it shows the world as that run began, so it may stand beside `Query<&mut T>`.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Component)]
/// struct Unit {
///     #[index]
///     team: u8,
///     hp: u32,
/// }
///
/// fn heal_blue(index: Index<Unit>, mut units: Query<&mut Unit>) {
///     for entity in index.by_team().get(&2) {
///         units.get_mut(entity).unwrap().hp += 1;
///     }
/// }
///
/// let mut world = World::new();
/// let blue = world.spawn(Unit { team: 2, hp: 5 }).id();
/// world.run_system_cached(heal_blue).unwrap();
/// assert_eq!(world.get::<Unit>(blue).unwrap().hp, 6);
/// ```
pub struct Index<'w, T: Tracked, F: IndexFilter = (), I: Indexer<T> = Declared> {
    maps: &'w Maps<T, I>,
    filter: PhantomData<fn() -> F>,
}

impl<'w, T: Tracked, F: IndexFilter, I: Indexer<T>> Index<'w, T, F, I> {
    #[inline]
    fn new(maps: &'w Maps<T, I>) -> Self {
        Self {
            maps,
            filter: PhantomData,
        }
    }
}

/// `Target` is itself a reference, so that results borrow the world and can outlive the `Index`.
impl<'w, T: Tracked, F: IndexFilter, I: Indexer<T>> Deref for Index<'w, T, F, I> {
    type Target = &'w Maps<T, I>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.maps
    }
}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> Clone for Index<'_, T, F, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> Copy for Index<'_, T, F, I> {}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> fmt::Debug for Index<'_, T, F, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (of, filter, keys) = (Name::of::<T>(), Name::of::<F>(), Name::of::<I>());
        write!(f, "Index<{of}, {filter}, {keys}>")
    }
}

impl World {
    /// The indexes that `T` declares with `#[index]`, as of now.
    ///
    /// The first call builds them. Later ones catch up, in time that grows with what has changed.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component, Clone, PartialEq, Eq, Hash)]
    /// #[index]
    /// struct PlayerId(u32);
    ///
    /// let mut world = World::new();
    /// let player = world.spawn(PlayerId(3)).id();
    /// assert_eq!(world.index::<PlayerId>().single(&PlayerId(3)), Ok(player));
    ///
    /// world.get_mut::<PlayerId>(player).unwrap().0 = 4;
    /// assert_eq!(world.index::<PlayerId>().get(&PlayerId(3)).len(), 0);
    /// ```
    ///
    /// # Panics
    /// If the running system has this index as a parameter, and has since changed a key of it.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn index<T: Indexed>(&self) -> Index<'_, T> {
        self.index_filtered()
    }

    /// Like [`index`](Self::index), for the entities that pass `F` and the keys that `I` gives.
    ///
    /// # Panics
    /// As `index` does.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn index_filtered<T: Tracked, F: IndexFilter, I: Indexer<T>>(&self) -> Index<'_, T, F, I> {
        Index::new(Derived::<T, Index<'static, T, F, I>>::current(self))
    }
}
