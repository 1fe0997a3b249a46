//! The id allocator as a snapshot has it, and ids as serde sees them.

use std::{fmt, num::NonZeroU32};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, Unexpected},
};

use super::{
    Directory, Entity, Location,
    directory::{IdSlot, VACANT},
};
use crate::base::memory::LargeVec;

/// In a format that people read, an id is a string such as `"2v1"`, since many readers of JSON
/// would round its 64 bits. In any other it is the number from [`Entity::to_bits`].
impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{}v{}", self.index(), self.generation()))
        } else {
            serializer.serialize_u64(self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            // Under `flatten` and `untagged`, serde says this of binary formats too.
            deserializer.deserialize_any(Id)
        } else {
            deserializer.deserialize_u64(Id)
        }
    }
}

struct Id;

impl de::Visitor<'_> for Id {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity id")
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Entity, E> {
        Entity::try_from_bits(bits)
            .ok_or_else(|| E::invalid_value(Unexpected::Unsigned(bits), &self))
    }

    /// Some formats give a number in the signed type if it fits there.
    fn visit_i64<E: de::Error>(self, bits: i64) -> Result<Entity, E> {
        let invalid = |_| E::invalid_value(Unexpected::Signed(bits), &Self);
        self.visit_u64(bits.try_into().map_err(invalid)?)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity, E> {
        let parse = || {
            let (index, generation) = text.split_once('v')?;
            let generation: NonZeroU32 = generation.parse().ok()?;
            Some(Entity::new(index.parse().ok()?, generation.get()))
        };
        parse().ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// Why some lists of ids are not those of any world.
pub(crate) enum BadId {
    Repeated(Entity),
    OutOfRange(Entity),
    RetiredOutOfRange(u32),
}

impl Directory {
    /// The ids to hand out next, last first.
    pub fn free_ids(&self) -> &[Entity] {
        &self.free
    }

    /// The indexes that are neither free nor among the `live` entities: those whose generations are
    /// used up, and those that commands hold.
    pub fn retired(&self, live: usize) -> Vec<u32> {
        if live + self.free.len() == self.slots.len() {
            return Vec::new();
        }
        let mut unused: Vec<bool> = (self.slots.iter())
            .map(|slot| slot.generation == VACANT)
            .collect();
        self.free.iter().for_each(|id| unused[id.index()] = false);
        (0..).zip(unused).filter(|it| it.1).map(|it| it.0).collect()
    }

    /// The directory of the entities of `tables`. The lists must name each index up to their total
    /// length once, so a large id cannot ask for a large directory.
    pub fn load<'a>(
        tables: impl Iterator<Item = &'a [Entity]> + Clone,
        free: Vec<Entity>,
        retired: &[u32],
    ) -> Result<Self, BadId> {
        const UNSEEN: IdSlot = IdSlot {
            generation: VACANT,
            location: Location { table: 0, row: 0 },
        };
        let count = tables.clone().map(<[_]>::len).sum::<usize>() + free.len() + retired.len();
        let count = count.min(Entity::PLACEHOLDER.index());
        if let Some(&index) = retired.iter().find(|&&index| index as usize >= count) {
            return Err(BadId::RetiredOutOfRange(index));
        }
        let mut slots = LargeVec::new();
        slots.resize(count, UNSEEN);

        let mut fill = |entity: Entity, generation, location| {
            let slot = (slots.get_mut(entity.index())).ok_or(BadId::OutOfRange(entity))?;
            if *slot != UNSEEN {
                return Err(BadId::Repeated(entity));
            }
            *slot = IdSlot {
                generation,
                location,
            };
            Ok(())
        };
        for (entities, table) in tables.zip(0..) {
            for (&entity, row) in entities.iter().zip(0..) {
                fill(entity, entity.generation(), Location { table, row })?;
            }
        }
        let retired = retired.iter().map(|&index| Entity::new(index, u32::MAX));
        for entity in free.iter().copied().chain(retired) {
            fill(entity, VACANT, Location::NOWHERE)?;
        }

        let mut directory = Self::default();
        (directory.slots, directory.free) = (slots, free);
        Ok(directory)
    }
}
