//! Entity ids, and the directory that says where each entity lives.

mod by_index;
mod collections;
mod directory;
mod index_entities;
mod index_set;
#[cfg(feature = "serde")]
mod load;
mod mapping;
mod mirror;
mod peek;

use std::{error::Error, fmt, num::NonZeroU64};

pub(crate) use by_index::ByIndex;
pub use collections::{EntityHash, EntityHashMap, EntityHashSet, EntityHasher};
pub(crate) use directory::{Directory, IdUndo, Location, Locator};
pub use index_entities::IndexEntities;
pub(crate) use index_set::IndexSet;
#[cfg(feature = "serde")]
pub(crate) use load::BadId;
pub use mapping::{EntityMapper, MapEntities};
pub(crate) use mirror::Mirror;
pub(crate) use peek::{as_slice, peek};

/// The id of one thing in a [`World`](crate::World).
///
/// An id is an index and a generation. A despawn frees the index for reuse under the next
/// generation, so a stale id never names a newer entity. Ids order by index, then generation.
/// The exception is an id whose spawn [`rewind`](crate::World::rewind) has undone, which is handed
/// out again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(NonZeroU64);

static_assertions::assert_eq_size!(Option<Entity>, u64);

impl Entity {
    /// An id that no world hands out, for a field that is filled in later.
    pub const PLACEHOLDER: Self = Self::new(u32::MAX, Self::FIRST_GENERATION);

    pub(crate) const FIRST_GENERATION: u32 = 1;

    /// Generations start at 1, so the low half keeps the bits from being zero.
    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self::from_bits((index as u64) << 32 | generation as u64)
    }

    /// The first id that has `index`, or `None` for `u32::MAX`, which no entity has.
    #[inline]
    #[must_use]
    pub const fn from_raw_u32(index: u32) -> Option<Self> {
        match index {
            u32::MAX => None,
            _ => Some(Self::new(index, Self::FIRST_GENERATION)),
        }
    }

    /// The id as one number, which orders as the id does.
    #[inline]
    #[must_use]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The id that [`to_bits`](Self::to_bits) made `bits` from.
    ///
    /// # Panics
    /// If `to_bits` cannot have returned `bits`. Use [`try_from_bits`](Self::try_from_bits) on
    /// numbers from a file or a network.
    #[inline]
    #[must_use]
    #[track_caller]
    pub const fn from_bits(bits: u64) -> Self {
        Self::try_from_bits(bits).expect("these bits did not come from `Entity::to_bits`")
    }

    /// Like [`from_bits`](Self::from_bits), but `None` for a number that is no id.
    #[inline]
    #[must_use]
    pub const fn try_from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(id) if bits as u32 != 0 => Some(Self(id)),
            _ => None,
        }
    }

    /// The number that no other living entity has. Indexes are small and reused, so they suit an
    /// array kept beside the world.
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {
        (self.0.get() >> 32) as usize
    }

    /// The [`index`](Self::index) as a `u32`, which it always fits.
    #[inline]
    #[must_use]
    pub const fn index_u32(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    /// Tells apart the entities that have had this index. It counts from 1.
    #[inline]
    #[must_use]
    pub const fn generation(self) -> u32 {
        self.0.get() as u32
    }

    /// The next id with this index, unless its generations are used up.
    #[inline]
    pub(crate) const fn successor(self) -> Option<Self> {
        // The generation is the low half of the bits.
        Self::try_from_bits(self.to_bits().wrapping_add(1))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PLACEHOLDER {
            return f.pad("PLACEHOLDER");
        }
        f.pad(&format!("{}v{}", self.index(), self.generation()))
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The entity was despawned, a rewind has undone its spawn, or this world never spawned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoSuchEntity {
    /// The id that was asked for.
    pub entity: Entity,
}

impl fmt::Display for NoSuchEntity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entity = self.entity;
        write!(
            f,
            "entity {entity} does not exist: it was despawned, undone by a rewind, or not spawned in this world"
        )
    }
}

impl Error for NoSuchEntity {}
