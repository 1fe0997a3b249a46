//! Hash maps and sets of entities.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, Hasher},
    ops::{BitAnd, BitOr, BitXor, Deref, DerefMut, Index, Sub},
};

use super::Entity;

/// Hashes an id with one multiplication. It has no random seed, so the same edits give a map the same
/// order on every run, and it does not withstand ids that were chosen to collide.
#[derive(Clone, Copy, Debug, Default)]
pub struct EntityHash;

impl BuildHasher for EntityHash {
    type Hasher = EntityHasher;

    #[inline]
    fn build_hasher(&self) -> EntityHasher {
        EntityHasher(0)
    }
}

/// The hasher of [`EntityHash`].
#[derive(Clone, Debug, Default)]
pub struct EntityHasher(u64);

impl Hasher for EntityHasher {
    #[inline]
    fn write_u64(&mut self, bits: u64) {
        // The product's two halves are joined, so that both index and generation reach the low bits.
        let product = u128::from(self.0 ^ bits) * 0x9E37_79B9_7F4A_7C15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// A [`HashMap`] from entities, with a fast hash. It is serialized in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(transparent))]
pub struct EntityHashMap<V>(HashMap<Entity, V, EntityHash>);

/// A [`HashSet`] of entities, with a fast hash. It is serialized in ascending order, so equal sets
/// have equal checksums.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(transparent))]
pub struct EntityHashSet(HashSet<Entity, EntityHash>);

/// Makes `$name` act as the `$inner` that it wraps, whose elements are `$element`.
macro_rules! wrap_collection {
    ($name:ident $(<$V:ident>)?, $inner:ty, $element:ty) => {
        impl<$($V)?> $name<$($V)?> {
            /// An empty one, which has allocated nothing.
            #[must_use]
            pub const fn new() -> Self {
                Self(<$inner>::with_hasher(EntityHash))
            }

            /// An empty one with room for `entities`.
            #[must_use]
            pub fn with_capacity(entities: usize) -> Self {
                Self(<$inner>::with_capacity_and_hasher(entities, EntityHash))
            }

            /// The standard collection inside.
            #[must_use]
            pub fn into_inner(self) -> $inner {
                self.0
            }
        }

        impl<$($V)?> Default for $name<$($V)?> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$($V)?> Deref for $name<$($V)?> {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<$($V)?> DerefMut for $name<$($V)?> {
            #[inline]
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }

        impl<$($V)?> From<$inner> for $name<$($V)?> {
            fn from(inner: $inner) -> Self {
                Self(inner)
            }
        }

        impl<$($V,)? const N: usize> From<[$element; N]> for $name<$($V)?> {
            fn from(elements: [$element; N]) -> Self {
                Self::from_iter(elements)
            }
        }

        impl<$($V)?> FromIterator<$element> for $name<$($V)?> {
            fn from_iter<I: IntoIterator<Item = $element>>(elements: I) -> Self {
                Self(elements.into_iter().collect())
            }
        }

        impl<$($V,)? E> Extend<E> for $name<$($V)?>
        where
            $inner: Extend<E>,
        {
            fn extend<I: IntoIterator<Item = E>>(&mut self, elements: I) {
                self.0.extend(elements);
            }
        }

        impl<$($V)?> IntoIterator for $name<$($V)?> {
            type Item = $element;
            type IntoIter = <$inner as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a, $($V)?> IntoIterator for &'a $name<$($V)?> {
            type Item = <&'a $inner as IntoIterator>::Item;
            type IntoIter = <&'a $inner as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }
    };
}

wrap_collection!(EntityHashMap<V>, HashMap<Entity, V, EntityHash>, (Entity, V));
wrap_collection!(EntityHashSet, HashSet<Entity, EntityHash>, Entity);

impl<V> EntityHashMap<V> {
    /// Gives up the map for its entities.
    pub fn into_keys(self) -> impl ExactSizeIterator<Item = Entity> {
        self.0.into_keys()
    }

    /// Gives up the map for its values.
    pub fn into_values(self) -> impl ExactSizeIterator<Item = V> {
        self.0.into_values()
    }
}

impl<'a, V> IntoIterator for &'a mut EntityHashMap<V> {
    type Item = (&'a Entity, &'a mut V);
    type IntoIter = std::collections::hash_map::IterMut<'a, Entity, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<V> Index<&Entity> for EntityHashMap<V> {
    type Output = V;

    #[inline]
    fn index(&self, entity: &Entity) -> &V {
        &self.0[entity]
    }
}

macro_rules! set_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for &EntityHashSet {
            type Output = EntityHashSet;

            fn $method(self, other: Self) -> EntityHashSet {
                EntityHashSet($operator::$method(&self.0, &other.0))
            }
        }
    )*};
}

set_operators!(BitAnd bitand, BitOr bitor, BitXor bitxor, Sub sub);

// The order of iteration depends on past edits and on capacity, which must not show in a checksum.
#[cfg(feature = "serde")]
mod sorted {
    use serde::{Serialize, Serializer};

    use super::{EntityHashMap, EntityHashSet};

    impl<V: Serialize> Serialize for EntityHashMap<V> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut entries = Vec::from_iter(self);
            entries.sort_unstable_by_key(|&(&entity, _)| entity);
            serializer.collect_map(entries)
        }
    }

    impl Serialize for EntityHashSet {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut entities = Vec::from_iter(self.iter().copied());
            entities.sort_unstable();
            serializer.collect_seq(entities)
        }
    }
}
