//! The traits that choose the keys of a component, and the kind of index that holds them.

use super::{
    HashedIndex, HashedKey, KeyMap, Map, OrderedIndex, OrderedKey, SpatialIndex, SpatialKey,
};
use crate::{base::entity::Entity, component::Tracked};

/// Defines an index on `T` from outside, for a type that you do not own or a key that is computed.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Transform { x: f32, y: f32 }
/// struct Chunk;
///
/// impl Indexer<Transform> for Chunk {
///     type Key = (i32, i32);
///     type Kind = Hashed;
///
///     fn key(value: &Transform) -> (i32, i32) {
///         (value.x as i32 / 32, value.y as i32 / 32)
///     }
/// }
///
/// let mut world = World::new();
/// let oak = world.spawn(Transform { x: 40.0, y: 8.0 }).id();
/// assert_eq!(world.index_filtered::<Transform, (), Chunk>().single(&(1, 0)), Ok(oak));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not define an index on `{T}`",
    note = "implement `Indexer<{T}>` for it, or use `Declared` or `ByValue`"
)]
pub trait Indexer<T>: 'static {
    /// What entities are found by.
    type Key;

    /// [`Hashed`], [`Ordered`] or [`Spatial`].
    type Kind: IndexKind<T, Self::Key>;

    /// The width of a grid cell, best near the usual search radius. [`Spatial`] needs it to be
    /// positive and finite, and the other kinds ignore it. A program that uses an index with a bad
    /// one does not build, though `cargo check` passes.
    const CELL: f32 = 0.0;

    /// The key of a value. It must depend on the value alone.
    fn key(value: &T) -> Self::Key;
}

/// A kind of index that can file a `T` under a `K`: [`Hashed`], [`Ordered`] or [`Spatial`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of index",
    note = "write `type Kind = Hashed`, `Ordered` or `Spatial`"
)]
pub trait IndexKind<T, K>: Sealed<K> {
    /// What an [`Index`](super::Index) of this kind dereferences to.
    type Maps: Send + Sync + 'static;

    #[doc(hidden)]
    const NEEDS_CELL: bool = false;

    #[doc(hidden)]
    fn empty(cell: f32) -> Self::Maps;

    #[doc(hidden)]
    fn bytes(maps: &Self::Maps) -> usize;

    #[doc(hidden)]
    fn agrees(maps: &Self::Maps, entity: Entity, value: Option<&T>, key: impl Fn(&T) -> K) -> bool;

    #[doc(hidden)]
    fn put(maps: &mut Self::Maps, rows: &[(Entity, Option<&T>)], key: impl Fn(&T) -> K);

    #[doc(hidden)]
    fn settle(maps: &mut Self::Maps);
}

pub trait Sealed<K> {}

pub(super) type Maps<T, I> =
    <<I as Indexer<T>>::Kind as IndexKind<T, <I as Indexer<T>>::Key>>::Maps;

macro_rules! kind {
    ($(#[$doc:meta])* $kind:ident, $map:ident<K: $key:ident>, $needs_cell:literal) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $kind {}

        impl<K: $key + Send + Sync + 'static> Sealed<K> for $kind {}

        impl<T, K: $key + Send + Sync + 'static> IndexKind<T, K> for $kind {
            type Maps = $map<K>;
            const NEEDS_CELL: bool = $needs_cell;

            fn empty(cell: f32) -> $map<K> {
                $map::empty(cell)
            }

            fn bytes(map: &$map<K>) -> usize {
                map.bytes()
            }

            #[inline]
            fn agrees(map: &$map<K>, entity: Entity, value: Option<&T>, key: impl Fn(&T) -> K) -> bool {
                map.agrees(entity, value.map(key).as_ref())
            }

            #[inline]
            fn put(map: &mut $map<K>, rows: &[(Entity, Option<&T>)], key: impl Fn(&T) -> K) {
                let keyed = |&(entity, value): &(Entity, Option<&T>)| (entity, value.map(&key));
                let rows: Vec<_> = rows.iter().map(keyed).collect();
                map.put_all(rows.iter().map(|(entity, key)| (*entity, key.as_ref())));
            }

            fn settle(map: &mut $map<K>) {
                map.settle();
            }
        }
    };
}

kind!(
    /// The [`Indexer::Kind`] of a [`HashedIndex`].
    Hashed, HashedIndex<K: HashedKey>, false
);

kind!(
    /// The [`Indexer::Kind`] of an [`OrderedIndex`].
    Ordered, OrderedIndex<K: OrderedKey>, false
);

kind!(
    /// The [`Indexer::Kind`] of a [`SpatialIndex`]. It needs [`Indexer::CELL`].
    Spatial, SpatialIndex<K: SpatialKey>, true
);

/// The hashed index on the whole value of any `Clone + Eq + Hash` component.
#[derive(Debug)]
pub enum ByValue {}

impl<T: HashedKey + Tracked> Indexer<T> for ByValue {
    type Key = T;
    type Kind = Hashed;

    #[inline]
    fn key(value: &T) -> T {
        value.clone()
    }
}

/// The indexes that a component declares with `#[index]`.
#[derive(Debug)]
pub enum Declared {}

/// A component with `#[index]`, on itself or on a field. Only the derive implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares no index",
    label = "no `#[index]` on this type",
    note = "put `#[index]` on `{Self}` or on one of its fields, or name an indexer, as in `Index<{Self}, (), ByValue>`; in generic code, add the bound `Indexed`"
)]
pub trait Indexed: Tracked {
    /// Has a `by_field()` for each indexed field, and dereferences to the index of the whole value.
    type Maps: Send + Sync + 'static;

    #[doc(hidden)]
    fn empty() -> Self::Maps;

    #[doc(hidden)]
    fn bytes(maps: &Self::Maps) -> usize;

    #[doc(hidden)]
    fn agrees(maps: &Self::Maps, entity: Entity, value: Option<&Self>) -> bool;

    #[doc(hidden)]
    fn put(maps: &mut Self::Maps, rows: &[(Entity, Option<&Self>)]);

    #[doc(hidden)]
    fn settle(maps: &mut Self::Maps);
}

/// `Key` is `()` because the derive's code borrows each key straight from the component.
impl<T: Indexed> Indexer<T> for Declared {
    type Key = ();
    type Kind = AsDeclared;

    #[inline]
    fn key(_: &T) {}
}

pub enum AsDeclared {}

impl Sealed<()> for AsDeclared {}

impl<T: Indexed> IndexKind<T, ()> for AsDeclared {
    type Maps = T::Maps;

    fn empty(_: f32) -> T::Maps {
        T::empty()
    }

    fn bytes(maps: &T::Maps) -> usize {
        T::bytes(maps)
    }

    #[inline]
    fn agrees(maps: &T::Maps, entity: Entity, value: Option<&T>, _: impl Fn(&T)) -> bool {
        T::agrees(maps, entity, value)
    }

    #[inline]
    fn put(maps: &mut T::Maps, rows: &[(Entity, Option<&T>)], _: impl Fn(&T)) {
        T::put(maps, rows);
    }

    fn settle(maps: &mut T::Maps) {
        T::settle(maps);
    }
}

/// Whether `cell` can be the width of a grid's cells.
#[must_use]
pub const fn is_valid_cell(cell: f32) -> bool {
    cell > 0.0 && cell.is_finite()
}

/// These are doctests because a bad `CELL` fails only in a full build, and UI tests run `cargo check`.
#[cfg(doctest)]
mod cell {
    macro_rules! case {
        ($name:ident, $outcome:literal, $cell:literal) => {
            #[doc = concat!("```", $outcome, "
                use pagemark::prelude::*;
                #[derive(Component)]
                struct At([f32; 2]);
                impl Indexer<At> for At {
                    type Key = [f32; 2];
                    type Kind = Spatial;
                    ", $cell, "
                    fn key(at: &At) -> [f32; 2] { at.0 }
                }
                let _ = World::new().index_filtered::<At, (), At>();\n```")]
            struct $name;
        };
    }

    case!(Valid, "", "const CELL: f32 = 1.0;");
    case!(Missing, "compile_fail", "");
    case!(Negative, "compile_fail", "const CELL: f32 = -1.0;");
    case!(Infinite, "compile_fail", "const CELL: f32 = f32::INFINITY;");
    case!(NotANumber, "compile_fail", "const CELL: f32 = f32::NAN;");
}
